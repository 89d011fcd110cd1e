package cli

import (
	"context"
	"errors"
	"io"

	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/report"
)

// reportTraces reads each trace to its end, and reports on them and then on their faults.
func reportTraces(ctx context.Context, out output, sources []source, options report.Options) error {
	if options.WhatIf || options.CriticalPath {
		return errors.New("a pipeline trace does not say why instructions wait, so it has no what-if or critical path")
	}
	if err := out.protect(); err != nil {
		return err
	}
	var subjects []*report.Subject
	for _, s := range sources {
		// A bad filter is refused before the long read.
		if _, err := filter.Compile(options.Filter, s.trace.Info()); err != nil {
			return err
		}
		s.trace.Extend(ctx)
		subjects = append(subjects, &report.Subject{File: s.name, Source: s.trace})
	}
	if err := out.write(func(w io.Writer) error { return report.Write(w, subjects, options) }); err != nil {
		return err
	}
	var flaws []error
	for _, s := range subjects {
		flaws = append(flaws, s.Flaws())
	}
	return errors.Join(flaws...)
}
