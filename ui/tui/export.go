package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/report"
	"github.com/pipescope/pipescope/ui/save"
)

// Exporting asks for a format, the cycles and a file, and honours the filter.

func (m *model) pickExport() {
	about := map[string]string{
		"text": "the report, with its timeline", "json": "every figure and record, for scripts",
		"markdown": "tables for notes or a bug report", "csv": "the diagram, for a spreadsheet",
		"html": "one page that steps and explains in a browser", "svg": "the diagram, for a slide",
		"kanata": "a log for pipeline viewers",
	}
	var choices, worksheets []choice
	for _, format := range report.Formats() {
		options := report.Options{Format: format.Name, Timeline: true, Filter: m.filterText}
		blank := options
		blank.Blank = true
		choices = append(choices, choice{name: format.Name, detail: about[format.Name], choose: func() { m.askExportCycles(options, format.Extension) }})
		if blank.Check() == nil {
			worksheets = append(worksheets, choice{name: format.Name + " worksheet", detail: "the diagram with its cells left blank", choose: func() { m.askExportCycles(blank, format.Extension) }})
		}
	}
	m.pick("Export", append(choices, worksheets...))
}

func (m *model) askExportCycles(options report.Options, extension string) {
	s, shown := m.side(), m.side().timeline.axis
	text := fmt.Sprintf("%d-%d", shown.left, max(shown.left, min(shown.left+shown.span(), s.frame.Extent.End)-1))
	m.ask("Export cycles", "FIRST-LAST, or nothing for all", text, func(text string) (err error) {
		if options.Cycles, err = report.ParseRange(strings.TrimSpace(text)); err != nil {
			return err
		}
		name, _, _ := strings.Cut(filepath.Base(s.Name), ".")
		m.ask("Export to", "a file", name+"-timeline"+extension, func(path string) error {
			if path = strings.TrimSpace(path); path == "" {
				return errors.New("type the name of a file")
			}
			if typed := filepath.Ext(path); typed != "" && !strings.EqualFold(typed, extension) {
				return fmt.Errorf("the format is %s, so end the name with %s", options.Format, extension)
			}
			m.export(s, path, options, false)
			return nil
		})
		return nil
	})
}

func (m *model) export(s *session, path string, options report.Options, overwrite bool) {
	subject := &report.Subject{File: s.Name, Source: s.source, Experiments: s.experiments.value}
	if s.job != nil {
		if subject.Job, subject.Analysis = s.job, s.analysis.value; !s.analysis.ready {
			m.notice = "The run is still being analysed. Export it when the verdict shows."
			return
		}
	}
	target, work, input := save.Target{Path: path, Overwrite: overwrite, Inputs: m.inputs()}, s.work, s.input
	m.start(m.ctx, "exporting", func(ctx context.Context) update {
		err := target.Check()
		if err == nil {
			err = m.save(ctx, target, subject, work, input, options)
		}
		return func() {
			switch {
			case errors.Is(err, fs.ErrExist) && !overwrite:
				m.ask(path+" exists. Overwrite it?", "yes or no", "", func(answer string) error {
					if m.notice = "Not exported."; slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
						m.export(s, path, options, true)
					}
					return nil
				})
			case err == nil && subject.Flaws() != nil:
				m.notice = "Exported to " + path + ", but the log has faults, which G shows."
			case err == nil:
				m.notice = "Exported to " + path + "."
			case ctx.Err() == nil:
				m.err = err
			}
		}
	})
}

// inputs lists the files that any side was read from.
func (m *model) inputs() (paths []string) {
	for _, s := range m.sides {
		if paths = append(paths, s.Name); s.workload != nil {
			paths = append(paths, report.Inputs(s.workload)...)
		}
	}
	return paths
}

// save does not stop at the part that has been read or simulated so far. It reads a trace to its
// end, and simulates as much of an unfinished run as the export needs.
func (m *model) save(ctx context.Context, target save.Target, subject *report.Subject, work job.Workload, input *execute.Input, options report.Options) (err error) {
	if subject.Job == nil {
		subject.Source.Extend(ctx)
	} else if subject.Source.Extent().Err == nil {
		if subject.Source, err = job.OnDemand(ctx, work, input); err != nil {
			return err
		}
	}
	subject.Source = cancellable{subject.Source, ctx}
	m.saving.Lock()
	defer m.saving.Unlock()
	return target.Save(func(w io.Writer) error {
		return cmp.Or(report.Write(w, []*report.Subject{subject}, options), ctx.Err())
	})
}

// cancellable is a source that has no more records once its context has ended.
type cancellable struct {
	sim.Source
	ctx context.Context
}

func (c cancellable) Records(from sim.Seq, n int) []sim.Record {
	if c.ctx.Err() != nil {
		return nil
	}
	return c.Source.Records(from, n)
}
