package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/rewrite/schedule"
)

func scheduleCommand() *cli.Command {
	var flags simFlags
	var options schedule.Options
	return &cli.Command{
		Name:      "schedule",
		ArgsUsage: "FILE",
		Usage:     "Print the source, reordered to stall less",
		Description: `Print the source, reordered to stall less. What changed goes to standard error.

Instructions move within their blocks, values move to dead registers, and delay
slots are filled. Each order is timed on the machine, and only a faster one is
kept. FILE itself is not changed.

Assembly does not show which loads and stores are volatile or atomic, so they
keep their order unless --plain-memory is given or the code is for a classroom
machine.`,
		UsageText:    "  pipescope schedule dot.s --cpu cortex-a55 --unroll 4 > faster.s",
		ArgValidator: arguments(1, 1),
		Flags: append(flags.machine(""),
			&cli.StringFlag{Name: "region", Destination: &flags.Region, Usage: "change only a function's, loop's or marked region's `NAME`, or lines FIRST-LAST"},
			&cli.IntFlag{Name: "unroll", Value: 1, Destination: &options.Unroll, Usage: "first unroll each counted loop `N` times"},
			&cli.BoolFlag{Name: "plain-memory", Destination: &options.PlainMemory, Usage: "the code has no volatile or atomic accesses, so those that cannot overlap may change places"},
		),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if options.Unroll < 1 || options.Unroll > schedule.MaxUnroll {
				return fmt.Errorf("--unroll takes a number from 1 to %d", schedule.MaxUnroll)
			}
			w, err := flags.open(cmd.Args().First())
			if err != nil {
				return err
			}
			result, err := schedule.Rewrite(ctx, w, options)
			if err != nil {
				return err
			}
			return printRewrite(result.Text, result.Summary())
		},
	}
}

// printRewrite sends the source to standard output, and what changed to standard error.
func printRewrite(text string, summary []string) error {
	err := printSource(text)
	for _, line := range summary {
		fmt.Fprintln(os.Stderr, syntax.Printable(line))
	}
	return err
}
