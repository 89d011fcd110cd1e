package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/ui/report"
)

func liveCommand() *cli.Command {
	var flags simFlags
	var format string
	return &cli.Command{
		Name:      "live",
		ArgsUsage: "FILE",
		Usage:     "Show live registers, where values come from, and register pressure",
		Description: `Show live registers, where values come from, and register pressure.

Each block is headed by the registers live into it and its phi nodes, where
values from several paths meet. Each instruction shows the registers in use,
its last uses and its dead writes. Calls follow the calling convention.`,
		ArgValidator: arguments(1, 1),
		Flags: append(flags.machine(""),
			&cli.StringFlag{Name: "region", Destination: &flags.Region, Usage: "only the function with this `NAME`, or that holds this label or these lines"},
			&cli.StringFlag{Name: "format", Value: "text", Destination: &format, Usage: "print `text|json`"},
		),
		Action: func(_ context.Context, cmd *cli.Command) error {
			write, ok := map[string]report.LiveWriter{"text": report.WriteLiveText, "json": report.WriteLiveJSON}[format]
			if !ok {
				return fmt.Errorf("--format takes text or json, not %q", format)
			}
			p, functions, err := openFunctions(cmd.Args().First(), &flags)
			if err != nil {
				return err
			}
			// A function that is not understood is left out, and hides none of the others.
			var understood []*dataflow.Liveness
			var faults []error
			analyser := dataflow.New(p, dataflow.Conventional)
			for _, f := range functions {
				if l := analyser.Liveness(f); l.Err == nil {
					understood = append(understood, l)
				} else {
					faults = append(faults, l.Err)
				}
			}
			if understood != nil {
				err = write(os.Stdout, p, understood)
			}
			return errors.Join(distinct(faults), err)
		},
	}
}

// openFunctions reads a file, and returns the functions that hold the regions asked for.
func openFunctions(path string, flags *simFlags) (*program.Program, []*program.Function, error) {
	flags.WholeBinary = true
	p, options, err := flags.read(path)
	if err == nil && (options.CPU != "" || options.Settings != nil) { // the machine may have delay slots
		var w *job.Plan
		if w, err = job.Prepare(p, options); err == nil {
			p = w.Program
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if options.Region == "" && len(p.Functions) > 0 {
		return p, p.Functions, nil
	}
	regions, err := p.Regions(options.Region)
	var functions []*program.Function
	for _, region := range regions {
		functions = append(functions, region.Function)
	}
	return p, slices.Compact(functions), err
}
