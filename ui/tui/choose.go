package tui

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/words"
)

// The pickers that change what is simulated.

// listRegionsOf makes a library's regions the list that is shown until one is chosen.
func (m *model) listRegionsOf(s subject) {
	m.library, m.home = &s, func() { m.pickRegionOf(s) }
}

// pickRegionOf lists the regions in the background, as a library has thousands.
func (m *model) pickRegionOf(s subject) {
	m.start(m.ctx, "finding loops", func(ctx context.Context) update {
		choices := m.regionChoices(s)
		return func() {
			if ctx.Err() == nil {
				m.pick("Functions and loops of "+filepath.Base(s.Name), choices)
			}
		}
	})
}

func (m *model) regionChoices(s subject) (choices []choice) {
	choose := func(region *program.Region) func() {
		return func() {
			m.load(&m.loading, func() (subject, error) { return s.in(region) }, func(chosen subject) {
				m.show(m.focus, chosen)
			})
		}
	}
	if s.workload.Executes {
		choices = append(choices, choice{name: "the whole program", detail: "executed from its start", current: s.executes(), choose: choose(nil)})
	}
	for _, region := range hottestFirst(s.workload.Program.All()) {
		c := choice{name: region.Name, value: "function", choose: choose(region), current: s.job != nil && s.job.Region != nil && s.job.Name == region.Name}
		switch {
		case region.Loop != nil && region.Loop.Innermost:
			c.value = "inner loop"
		case region.Loop != nil:
			c.value = "outer loop"
		case region.Blocks() == nil:
			c.value = "marked"
		}
		c.detail = words.Count(region.Size, "instruction") + ", " + s.program.File.NameRange(region.FirstLine, region.LastLine)
		if region.Percent > 0 {
			c.detail = fmt.Sprintf("%.1f%% of samples, %s", region.Percent, c.detail)
		}
		choices = append(choices, c)
	}
	return choices
}

// hottestFirst puts loops before functions, each by a profile's samples if there are any.
func hottestFirst(regions []*program.Region) []*program.Region {
	promise := func(r *program.Region) float32 {
		if r.Loop != nil {
			return r.Percent + 100
		}
		return r.Percent
	}
	return slices.SortedStableFunc(slices.Values(regions), func(a, b *program.Region) int { return cmp.Compare(promise(b), promise(a)) })
}

// pickMachine offers the machines that run the code, each family once, and hands the chosen
// one's subject to use.
func (m *model) pickMachine(title string, use func(func() (subject, error))) {
	s := m.side().subject
	var choices []choice
	for _, family := range machines.Families() {
		if !slices.Contains(family[0].Archs, s.program.ISA.Arch) {
			continue
		}
		for _, entry := range family {
			c := choice{name: entry.Name, current: entry.Name == s.job.Machine.Name}
			c.choose = func() { use(func() (subject, error) { return s.on(entry.Name) }) }
			if entry.Name != family[0].Name {
				c.detail = "the figures of " + family[0].Name
			}
			c.about = sync.OnceValue(func() string {
				machine, err := entry.Load(s.Options.LikeLLVMMCA)
				if err != nil {
					return err.Error()
				}
				return machine.Description
			})
			choices = append(choices, c)
		}
	}
	m.pick(title, choices)
}

// pickSetting lists the machine's settings. Choosing one of a few values moves it on to the
// next; any other is typed. The list stays open, under a headline that shows the result.
func (m *model) pickSetting(query field, at list) {
	s := m.side()
	var p *picker
	change := func(setting string) {
		m.dialog = p
		m.load(&s.loading, func() (subject, error) { return s.with(setting) }, func(variant subject) {
			if m.succeed(s, variant); m.dialog == p {
				m.pickSetting(p.query, p.list)
			}
		})
	}
	var choices []choice
	for _, setting := range s.job.Machine.Settings() {
		choices = append(choices, choice{
			name: setting.Key, value: setting.Value, detail: setting.Doc,
			current: slices.ContainsFunc(s.Options.Settings, func(set string) bool { return strings.HasPrefix(set, setting.Key+"=") }),
			choose: func() {
				if values := setting.Choices; len(values) > 0 {
					change(setting.Key + "=" + values[(slices.Index(values, setting.Value)+1)%len(values)])
					return
				}
				m.ask(setting.Key+" =", setting.Allowed+"; now "+setting.Value+"; leave empty for the default", "", func(text string) error {
					change(strings.TrimSuffix(setting.Key+"="+strings.TrimSpace(text), "="))
					return nil
				})
			},
		})
	}
	p = m.pick("Settings of "+s.job.Machine.Name, choices)
	p.query = query
	p.search()
	p.list = at
}
