package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/report"
)

func whyCommand() *cli.Command {
	var flags simFlags
	var cycle int64
	return &cli.Command{
		Name:      "why",
		ArgsUsage: "FILE SEQ",
		Usage:     "Explain why one instruction waited, back to the root cause",
		Description: `Explain why one instruction waited, back to the root cause.

SEQ counts instructions from 0 in the order fetched, as the timeline numbers
them. In a file with several regions it is the first's, unless --region says.`,
		ArgValidator: arguments(2, 2),
		Flags: append(flags.all(""),
			&cli.Int64Flag{Name: "cycle", HideDefault: true, Destination: &cycle, Usage: "explain cycle `N`, rather than the longest wait"},
		),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			seq, err := strconv.ParseUint(strings.TrimPrefix(cmd.Args().Get(1), "#"), 10, 62)
			if err != nil {
				return fmt.Errorf("%q is not an instruction's number; `pipescope report --timeline` shows them", cmd.Args().Get(1))
			}
			file, options, err := flags.source(cmd.Args().First())
			if err != nil {
				return err
			}
			plan, err := file.plan(options)
			if err != nil {
				return err
			}
			first, err := plan.First()
			if err != nil {
				return err
			}
			s := report.Subject{File: plan.Program.File.Name, Job: first.About()}
			if s.Source, err = job.OnDemand(ctx, first, execute.NewInput(os.Stdin)); err != nil {
				return err
			}
			records := s.Source.Records(sim.Seq(seq), 1)
			if len(records) == 0 {
				return fmt.Errorf("the run has no instruction #%d; its last is #%d", seq, s.Source.Extent().Records-1)
			}
			if !cmd.IsSet("cycle") {
				cycle = int64(sim.Never)
			}
			in := records[0].Inst
			_, err = fmt.Printf("%s\n#%d  %s  (%s)\n\n%s", s.Title(), seq, in.Text, in.Place(), explain.Why(s.Source, sim.Seq(seq), sim.Cycle(cycle)))
			return err
		},
	}
}
