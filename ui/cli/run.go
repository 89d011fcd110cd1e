package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/unstated"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/cli/screen"
)

func runCommand() *cli.Command {
	var options execute.Options
	var flags syntax.Flags
	return &cli.Command{
		Name:      "run",
		ArgsUsage: "FILE... [-- ARGUMENT...]",
		Usage:     "Execute a RISC-V or MIPS program",
		Description: `Execute a RISC-V or MIPS program, with no pipeline. Standard input, output and
the exit status are the program's; a fault exits with status 2. Several files are
linked, and share only the labels that they name with .globl.

The dialect is guessed, unless --dialect names it: gnu, rars, venus, ripes, mars,
spim, winmips64 or edumips64. The program has no access to files, except those
under --files. On a terminal it runs in real time, with its keyboard and display.`,
		UsageText:    "  echo 12 | pipescope run fib.s\n  pipescope run wc.s --files . -- notes.txt\n  pipescope run snake.s --display 32x32@gp",
		ArgValidator: arguments(1, syntax.MaxIncludes),
		Flags: append(append(sourceFlags(&flags),
			repeated(&options.Init, "init", "start with `REG=VALUE` or ADDRESS=VALUE"),
			&cli.BoolFlag{Name: "delay-slot", Destination: &options.DelaySlot, Usage: "run the instruction after each branch and jump"},
			maxSteps(&options.MaxSteps),
		), surroundingFlags(&options.Surroundings)...),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			paths := cmd.Args().Slice()
			// The library drops the --. One that comes before every file only ends the flags.
			if dashes := slices.Index(os.Args, "--"); dashes >= 0 && len(os.Args[dashes+1:]) < len(paths) {
				paths, options.Arguments = paths[:len(paths)-len(os.Args[dashes+1:])], append(options.Arguments, os.Args[dashes+1:]...)
			}
			flags.HasArguments = len(options.Arguments) > 0
			file, err := readProgram(paths, flags)
			if err != nil {
				return err
			}
			printNotes(file.Notes)
			if options, err = job.WithLesson(file, options); err != nil {
				return err
			}
			status, err := runProgram(ctx, file, options)
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		},
	}
}

// runProgram connects a program to the standard streams.
func runProgram(ctx context.Context, file *syntax.File, options execute.Options) (status int, err error) {
	im, err := execute.Load(file, options)
	if err != nil {
		return 0, err
	}
	stdin, out, errs := io.Reader(os.Stdin), io.Writer(os.Stdout), io.Writer(os.Stderr)
	if isTerminal(os.Stdout) {
		t := screen.NewTerminal(os.Stdin, os.Stdout, isTerminal(os.Stdin))
		defer t.Close()
		options.Onlooker, stdin, out, errs = t, t, t.Above(out), t.Above(errs)
	}
	var midLine bool
	if shareFile(os.Stdout, os.Stderr) {
		out, errs = lineWatcher{out, &midLine}, lineWatcher{errs, &midLine}
	}
	stdout, stderr := screen.Writer(out, isTerminal(os.Stdout)), screen.Writer(errs, isTerminal(os.Stderr))
	input := execute.NewInput(stdin)
	status, err = im.Run(ctx, input, stdout, stderr, options.Onlooker)
	err = cmp.Or(err, stdout.Close())
	_, remark := unstated.Check(im, options, input)
	if midLine && (remark != nil || err != nil) {
		fmt.Fprintln(stderr)
	}
	if remark != nil {
		fmt.Fprintln(stderr, remark)
	}
	return status, cmp.Or(err, stderr.Close())
}

func shareFile(a, b *os.File) bool {
	first, _ := a.Stat()
	second, _ := b.Stat()
	return os.SameFile(first, second)
}

// lineWatcher notes whether the last write left a line unfinished, so that a message can start its own.
type lineWatcher struct {
	io.Writer
	midLine *bool
}

func (w lineWatcher) Write(data []byte) (int, error) {
	if len(data) > 0 {
		*w.midLine = data[len(data)-1] != '\n'
	}
	return w.Writer.Write(data)
}
