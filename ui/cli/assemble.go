package cli

import (
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/machinecode"
)

func assembleCommand() *cli.Command {
	var flags syntax.Flags
	var format string
	var data bool
	var options execute.Options
	return &cli.Command{
		Name:      "assemble",
		ArgsUsage: "FILE...",
		Usage:     "Print a RISC-V or MIPS program's machine code",
		Description: `Assemble a RISC-V or MIPS program as run does, and print its machine code or all
of its errors.

A listing has the address and code of each instruction and datum. The other formats
are an image of the text: hex is a 32-bit word on each line, logisim is the same
for a ROM or RAM of Logisim's to load, and binary is the bytes themselves.`,
		UsageText: `  pipescope assemble fib.s
  pipescope assemble fib.s --format logisim > rom.txt
  pipescope assemble fib.s --format logisim --data > ram.txt`,
		ArgValidator: arguments(1, syntax.MaxIncludes),
		Flags: append(sourceFlags(&flags),
			&cli.StringFlag{Name: "format", Value: "listing", Destination: &format, Usage: "the `FORMAT`: " + machinecode.Formats},
			&cli.BoolFlag{Name: "data", Destination: &data, Usage: "make the image of the data, instead of the text"},
			&cli.BoolFlag{Name: "delay-slot", Destination: &options.DelaySlot, Usage: "put a nop after each branch and jump of GNU MIPS source that leaves its slots to the assembler"},
		),
		Action: func(_ context.Context, cmd *cli.Command) error {
			switch {
			case format == "binary" && isTerminal(os.Stdout):
				return errors.New("--format binary is not for a terminal; send it to a file with > FILE")
			case format == "listing" && data:
				return errors.New("a listing already has the data; --data is for the other formats")
			}
			file, err := readProgram(cmd.Args().Slice(), flags)
			if err != nil {
				return err
			}
			if file.Executable != "" {
				return errors.New(file.Name + " is already machine code, and assemble takes source\ngive it the .s file; to list this one's code use objdump -d, and to execute it use pipescope run")
			}
			printNotes(file.Notes)
			if options, err = job.WithLesson(file, options); err != nil {
				return err
			}
			x, err := execute.Link(file, options)
			if err != nil {
				return err
			}
			if x.Bare { // what was assumed of a snippet decides its code
				printNotes(x.Notes)
			}
			return machinecode.Write(os.Stdout, x, format, data)
		},
	}
}
