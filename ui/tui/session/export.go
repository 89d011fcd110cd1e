package session

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/report"
	"github.com/pipescope/pipescope/ui/save"
)

// Export writes a report on the session to a file. If one is there and may not be overwritten,
// it calls exists instead.
func (s *Session) Export(target save.Target, options report.Options, exists func()) {
	if s.Simulated() && (!s.Analysis.Ready || s.Analysis.Value.Partial) {
		s.Notice = "The run is still being analysed. Export it when the verdict shows."
		return
	}
	for _, side := range s.Sides {
		if target.Inputs = append(target.Inputs, side.Name); side.plan != nil {
			target.Inputs = append(target.Inputs, report.Inputs(side.plan)...)
		}
	}
	subject := &report.Subject{File: s.Name, Job: s.Setup, Analysis: s.Analysis.Value, Source: s.source, Changes: s.Advice.Value, Experiments: s.Experiments.Value}
	s.Start(s.Context, "exporting", func(ctx context.Context) Update {
		err := s.export(ctx, target, subject, options)
		return func() {
			switch {
			case errors.Is(err, fs.ErrExist) && !target.Overwrite:
				exists()
			case err == nil && subject.Flaws() != nil:
				s.Notice = "Exported to " + target.Path + ", but the log has faults, which G shows."
			case err == nil:
				s.Notice = "Exported to " + target.Path + "."
			case ctx.Err() == nil:
				s.Err = err
			}
		}
	})
}

// export does not stop at the part that has been read or simulated so far. It reads a trace to its
// end, and simulates as much of an unfinished run as the export needs.
func (s *Session) export(ctx context.Context, target save.Target, subject *report.Subject, options report.Options) (err error) {
	if err := target.Check(); err != nil {
		return err
	}
	if !s.Simulated() {
		subject.Source.Extend(ctx)
	} else if subject.Source.Extent().Err == nil {
		if subject.Source, err = job.OnDemand(ctx, s.work, s.input); err != nil {
			return err
		}
	}
	subject.Source = cancellable{subject.Source, ctx}
	s.saving.Lock()
	defer s.saving.Unlock()
	return target.Save(func(w io.Writer) error {
		return cmp.Or(report.Write(w, []*report.Subject{subject}, options), ctx.Err())
	})
}

// StopExporting waits for an export that is being put in place, and lets no other begin.
func (d *Desk) StopExporting() { d.saving.Lock() }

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
