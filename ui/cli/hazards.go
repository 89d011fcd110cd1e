package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/sim/hazard"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/ui/report"
)

func hazardsCommand() *cli.Command {
	flags := simFlags{kernels: true}
	var fix bool
	var rules hazard.Options
	var wave, format string
	return &cli.Command{
		Name:      "hazards",
		ArgsUsage: "FILE",
		Usage:     "Find the waits that AMD GPU code lacks, or insert them",
		Description: `Find the waits that AMD GPU code lacks, or insert them.

The exit status is 1 if there is a finding, or with --fix, one that it could
not mend. The rules were confirmed against LLVM 22, not on a GPU.`,
		UsageText: `  pipescope hazards kernel.s --cpu gfx942
  pipescope hazards kernel.s --fix > mended.s`,
		ArgValidator: arguments(1, 1),
		Flags: append(flags.choice(""),
			&cli.StringFlag{Name: "wave", Destination: &wave, Usage: "the wave size, `32|64`, if not the file's or the target's own"},
			&cli.BoolFlag{Name: "fix", Destination: &fix, Usage: "print the source with the least that mends it"},
			&cli.BoolFlag{Name: "strict", Destination: &rules.LongNops, Usage: "also find s_nops longer than needed"},
			repeated(&rules.Ignore, "ignore", "leave out a `RULE`, as named in brackets after its findings"),
			&cli.StringFlag{Name: "format", Value: "text", Destination: &format, Usage: "the findings as `text|json`"},
		),
		Action: func(_ context.Context, cmd *cli.Command) error {
			switch {
			case format != "text" && format != "json":
				return fmt.Errorf("--format takes text or json, not %q", format)
			case fix && format == "json":
				return errors.New("--fix prints source, so it cannot go with --format json")
			case wave != "" && wave != "32" && wave != "64":
				return fmt.Errorf("--wave takes 32 or 64, not %q", wave)
			case wave != "":
				flags.Settings = append(flags.Settings, "wave="+wave)
			}
			if err := checkRules(rules.Ignore); err != nil {
				return err
			}
			p, options, err := flags.read(cmd.Args().First())
			if err != nil {
				return err
			}
			gpu, err := job.GPU(p, options)
			if err != nil {
				return err
			}
			checked := report.Hazards{File: p.File, GPU: gpu}
			if fix {
				err = fixHazards(&checked, p, rules)
			} else if checked.Findings, err = hazard.Check(p, gpu, rules); err == nil && format == "json" {
				err = checked.WriteJSON(os.Stdout)
			} else if err == nil {
				err = checked.WriteText(os.Stdout)
			}
			if err == nil && len(checked.Findings) > 0 {
				return exitStatus(1)
			}
			return err
		},
	}
}

func checkRules(names []string) error {
	known := hazard.Rules()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("--ignore: there is no rule %q\nthe rules are %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// fixHazards prints the mended source, and on standard error what is left.
func fixHazards(checked *report.Hazards, p *program.Program, rules hazard.Options) error {
	mended, err := hazard.Fix(p, checked.GPU, rules)
	if err != nil {
		return err
	}
	if err := printSource(mended.Text); err != nil {
		return err
	}
	checked.Findings, checked.Inserted = mended.Left, mended.Inserted
	return checked.WriteText(os.Stderr)
}
