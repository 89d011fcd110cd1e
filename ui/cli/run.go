package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/cli/screen"
)

func runCommand() *cli.Command {
	var options execute.Options
	var flags syntax.Flags
	return &cli.Command{
		Name:      "run",
		ArgsUsage: "FILE...",
		Usage:     "Execute a RISC-V or MIPS program",
		Description: `Execute a RISC-V or MIPS program, with no pipeline. Standard input, output and
the exit status are the program's; a fault exits with status 2. Several files are
linked, and share only the labels that they name with .globl.

The dialect is guessed, unless --dialect names it: gnu, rars, venus, ripes, mars,
spim, winmips64 or edumips64. The program has no access to files.`,
		UsageText:    "  echo 12 | pipescope run fib.s",
		ArgValidator: arguments(1, syntax.MaxIncludes),
		Flags: append(sourceFlags(&flags),
			repeated(&options.Init, "init", "start with `REG=VALUE` or ADDRESS=VALUE"),
			&cli.BoolFlag{Name: "delay-slot", Destination: &options.DelaySlot, Usage: "run the instruction after each branch and jump"},
			maxSteps(&options.MaxSteps),
		),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			file, err := readProgram(cmd.Args().Slice(), flags)
			if err != nil {
				return err
			}
			for _, note := range file.Notes {
				printError(errors.New(note))
			}
			if options, err = job.WithLesson(file, options); err != nil {
				return err
			}
			stdout, stderr := screen.Writer(os.Stdout, isTerminal(os.Stdout)), screen.Writer(os.Stderr, isTerminal(os.Stderr))
			status, err := execute.Run(ctx, file, options, execute.NewInput(os.Stdin), stdout, stderr)
			if err = cmp.Or(err, stdout.Close(), stderr.Close()); err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		},
	}
}
