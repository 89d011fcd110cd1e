package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/program/ties"
	"github.com/pipescope/pipescope/sim/rewrite"
)

// The books unroll as if the count were a multiple of the factor. Here the loop as written
// runs until what is left of the count is one, and then hands over:
//
//	Loop:      xor  t0, x1, x2        x1 steps by 8 to x2, so a multiple of 4 trips is left
//	           andi t0, t0, 31        just when they agree in their low 5 bits
//	           beqz t0, Loop_x4
//	           ...                    the body as written
//	           bne  x1, x2, Loop
//	           j    Loop_done
//	Loop_x4:   ...                    four bodies, with one update of x1 and one test
//	           bne  x1, x2, Loop_x4
//	Loop_done:
//
// Where no such test can be made, each copy keeps its own exit, which is right for any count.

const (
	MaxUnroll = 32
	// maxUnrolled bounds an unrolled loop's instructions, and so keeps its branches in range.
	maxUnrolled = 512
	// guardBytes is the most that a guard and its jumps add.
	guardBytes = 128
	// growth is the most times longer that unrolling makes a loop, its guard included.
	growth = 2 * MaxUnroll
)

type unrolling struct {
	*scheduler
	region *program.Region
	times  int
	graph  *Graph
	items  []item
	body   []item // those before the branch
	branch item
	slot   []item // its delay slot, if it has one

	label    string // of the unrolled loop
	unrolled *program.Region
	exits    string // why each copy keeps its exit, if it does
}

func (s *scheduler) unrollAndRun(ctx context.Context, times int) (*Result, error) {
	var loops []*unrolling
	var notes []string
	for _, region := range s.regions {
		if u, why := s.newUnrolling(region, times); u != nil {
			loops = append(loops, u)
		} else {
			notes = append(notes, fmt.Sprintf("%s is not unrolled: %s.", region.Name, why))
		}
	}
	for {
		result, slower, err := s.runUnrolled(ctx, loops)
		if err != nil {
			return nil, err
		}
		if slower == nil {
			result.Notes = append(notes, result.Notes...)
			return result, nil
		}
		for _, u := range slower {
			notes = append(notes, fmt.Sprintf("%s is not unrolled: it would be no faster.", u.region.Name))
		}
		loops = slices.DeleteFunc(loops, func(u *unrolling) bool { return slices.Contains(slower, u) })
	}
}

// runUnrolled unrolls some loops and schedules the outcome. It also returns those that gained nothing.
func (s *scheduler) runUnrolled(ctx context.Context, loops []*unrolling) (result *Result, slower []*unrolling, err error) {
	s.Editor = rewrite.NewEditor(s.File)
	for _, u := range loops {
		u.write()
	}
	next, err := s.reopen(s.Editor.Text(), loops)
	if err != nil {
		return nil, nil, err
	}
	if result, err = next.run(ctx); err != nil {
		return nil, nil, err
	}
	for _, u := range loops {
		gains, err := u.measure(ctx, next, result)
		if err != nil {
			return nil, nil, err
		}
		if !gains {
			slower = append(slower, u)
		} else if u.exits != "" {
			result.Notes = append(result.Notes, fmt.Sprintf("Each copy of %s keeps its exit, because %s.", u.region.Name, u.exits))
		}
	}
	return result, slower, nil
}

// reopen makes a scheduler for the unrolled text.
func (s *scheduler) reopen(text string, loops []*unrolling) (*scheduler, error) {
	if len(loops) == 0 {
		return s, nil
	}
	options := s.w.Options
	options.Region = ""
	w, err := job.Open(s.File.Name, []byte(text), options)
	if err != nil {
		return nil, err
	}
	next, err := newScheduler(w, s.plain)
	if err != nil {
		return nil, err
	}
	if next.only, next.hasty = s.only, s.hasty; s.only {
		next.regions = nil
	}
	for _, u := range loops {
		found, err := next.Regions(u.label)
		if err != nil {
			return nil, err
		}
		u.unrolled = found[0]
		next.regions = append(slices.DeleteFunc(next.regions, func(r *program.Region) bool { return r.Loop == u.unrolled.Loop }), u.unrolled)
	}
	return next, nil
}

// measure gives the unrolled loop's Region its figures for one trip of the loop as written.
func (u *unrolling) measure(ctx context.Context, next *scheduler, result *Result) (gains bool, err error) {
	at := slices.IndexFunc(result.Regions, func(r *Region) bool { return r.Loop && r.Line == u.unrolled.FirstLine })
	if at < 0 {
		return false, nil
	}
	r := result.Regions[at]
	if r.After == 0 {
		if r.After, err = next.pace(ctx, u.unrolled); err != nil {
			return false, err
		}
	}
	for _, other := range result.Regions[:at] {
		if other.Loop && other.Name == u.region.Name && u.exits == "" {
			other.Name += ", for trips left over"
		}
	}
	r.Name, r.Unrolled, r.After = u.region.Name, u.times, r.After/float64(u.times)
	r.Before, err = u.pace(ctx, u.region)
	return r.After < r.Before, err
}

func (s *scheduler) pace(ctx context.Context, region *program.Region) (float64, error) {
	job, err := s.w.RepeatAlone(region)
	if err != nil {
		return 0, err
	}
	return figure(ctx, job)
}

// newUnrolling returns nil, and why, for a region that cannot be unrolled.
func (s *scheduler) newUnrolling(region *program.Region, times int) (*unrolling, string) {
	b := s.FirstBlock(region)
	if b == nil || b.Target != b || b.Flow != isa.Branch || region.Size != s.BlockRegion(b).Size {
		return nil, "it is not a loop of one block that ends in a conditional branch"
	}
	if region.Size*times > maxUnrolled {
		return nil, fmt.Sprintf("it would have more than %d instructions", maxUnrolled)
	}
	if b.Function.NarrowTable {
		return nil, "its function has a jump table whose entries might overflow"
	}
	if tie := s.Ties.At(b.Last); tie != ties.Untied {
		return nil, tie.String()
	}
	stretches := s.cut(b)
	items := stretches[0].items()
	at := slices.IndexFunc(items, func(it item) bool { return it.Statement() == b.Last })
	if len(stretches) > 1 || at < 0 || slices.ContainsFunc(items, s.resistsCopying) {
		return nil, "it holds a call, a macro, a directive or another thing that cannot be copied"
	}
	u := &unrolling{scheduler: s, region: region, times: times, items: items, body: items[:at], branch: items[at], slot: items[at+1:]}
	if inverse, _ := s.ISA.Inverted(u.branch.Syntax.Mnemonic); inverse == "" {
		return nil, "its branch has no opposite"
	}
	if branch := u.branch.Last(); branch.Delayed && !s.hasOwnSlot(branch) {
		return nil, "the assembler fills its delay slot"
	}
	if !s.room.Take(b, int64(times), guardBytes) {
		return nil, "more code there might put a label out of a branch's reach"
	}
	var groups []group
	for _, it := range items[:at+1] {
		groups = append(groups, group{it})
	}
	u.graph = s.buildGraph(&stretch{block: b, groups: groups, closed: true, liveIn: stretches[0].liveIn, liveOut: s.LiveAt(b.Last)}, groups)
	return u, ""
}

func (s *scheduler) resistsCopying(it item) bool {
	return s.Stays(it.Item) || it.Any(func(in *program.Instruction) bool {
		return in.Instruction == nil || s.ISA.IsExclusive(in.Instruction) || it.Code[0].Pseudo == "" && s.ISA.Anchors.Has(in.Syntax.Mnemonic)
	})
}

func (u *unrolling) write() {
	name := u.graph.stretch.block.Label
	if name == "" || strings.ContainsAny(name[:1], "0123456789") || strings.ContainsAny(name, " (<") {
		name = ".Lloop"
	}
	if u.Ties.Mentions["__text"] > 0 && !strings.HasPrefix(name, "L") { // in Mach-O, any other label starts a piece that the linker may move
		name = "L" + name
	}
	u.label = u.Editor.NewLabel(fmt.Sprintf("%s_x%d", name, u.times))
	done := u.Editor.NewLabel(name + "_done")
	var lines []string
	var count *count
	if count, u.exits = u.findCount(); count == nil {
		lines = u.writeWithExits(done)
	} else {
		lines = u.writeCounted(count, u.Editor.NewLabel(name+"_x1"), done)
	}
	closing := u.indented(append([]string{u.retargeted(u.label, false)}, texts(u.slot)...))
	u.Editor.InsertAfter(u.items[len(u.items)-1].Line(), slices.Concat(lines, closing, []string{done + ":"})...)
}

// writeWithExits makes the loop as written the first copy, and returns the others.
func (u *unrolling) writeWithExits(done string) []string {
	u.Editor.InsertBefore(u.items[0].Line(), u.label+":")
	line, _ := u.Editor.Line(u.branch.Statement())
	line.Code = u.retargeted(done, true)
	u.Editor.Replace(u.branch.Line(), line.String())
	middle := slices.Concat(texts(u.body), []string{line.Code}, texts(u.slot))
	return u.indented(append(slices.Repeat(middle, u.times-2), texts(u.body)...))
}

// writeCounted puts the guard at the top of the loop as written, and returns what follows that.
func (u *unrolling) writeCounted(c *count, single, done string) []string {
	first, _ := u.Editor.Line(u.items[0].Statement())
	guard := c.guard(u.label, single)
	top := append([]string{cmp.Or(first.Head, "\t") + guard[0]}, u.indented(guard[1:])...)
	if c.ordered {
		top = append(top, single+":")
	}
	u.Editor.Replace(u.items[0].Line(), append(top, u.indented([]string{first.Code + first.Comment})...)...)
	return slices.Concat(u.indented(u.delayed(u.ISA.JumpFor(u.Compiled())+" "+done)), []string{u.label + ":"}, u.indented(c.copies()))
}

func (u *unrolling) indented(texts []string) (lines []string) {
	like, _ := u.Editor.Line(u.branch.Statement())
	for _, text := range texts {
		lines = append(lines, cmp.Or(like.Indent(), "\t")+text)
	}
	return lines
}

// delayed gives a branch a nop for its delay slot, if the loop's own has a slot.
func (u *unrolling) delayed(texts ...string) []string {
	if len(u.slot) > 0 {
		return append(texts, "nop")
	}
	return texts
}

// retargeted returns the loop's branch with another target, and perhaps the opposite sense.
func (u *unrolling) retargeted(label string, invert bool) string {
	in, text := u.branch.Syntax, u.branch.Text
	text = text[:in.Operands[len(in.Operands)-1].Span.From] + label
	if inverse, _ := u.ISA.Inverted(in.Mnemonic); invert {
		if text[in.Span.From] < 'a' {
			inverse = strings.ToUpper(inverse)
		}
		text = text[:in.Span.From] + inverse + text[in.Span.To:]
	}
	return text
}

func texts(items []item) (texts []string) {
	for _, it := range items {
		texts = append(texts, it.Text)
	}
	return texts
}
