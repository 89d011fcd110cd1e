package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/ui/report"
	"github.com/pipescope/pipescope/ui/tui"
	"github.com/pipescope/pipescope/ui/tui/session"
)

func exploreCommand() *cli.Command {
	var flags simFlags
	return &cli.Command{
		Name:      "pipescope",
		ArgsUsage: "[FILE|-]...",
		Usage:     "See what a processor does with a piece of assembly, cycle by cycle",
		Description: `pipescope shows what a processor does with a piece of assembly, cycle by cycle,
and why each instruction waits.

FILE is assembly, a listing, a binary or a pipeline trace. Two files, or two
machines, are compared; RISC-V or MIPS sources that use each other's labels are
linked. With no file it offers lessons; with output piped it prints the report.`,
		UsageText: `  pipescope dot.s
  gcc -O3 -march=native -S -o - dot.c | pipescope -
  pipescope ./a.out --region dot --cpu skylake --cpu znver4
  pipescope homework.s --cpu five-stage --set forwarding=false`,
		ArgValidator: arguments(0, syntax.MaxIncludes),
		Flags:        flags.all("; give two to compare"),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			paths := cmd.Args().Slice()
			if len(paths) == 0 && !isTerminal(os.Stdin) {
				paths = []string{standardInput}
			}
			if err := misspeltCommand(cmd, paths); err != nil {
				return err
			}
			switch {
			case isTerminal(os.Stdout) && len(flags.cpus) <= 2 && !slices.Contains(flags.cpus, allMachines):
				return explore(ctx, paths, &flags)
			case len(paths) == 0:
				return cli.ShowRootCommandHelp(cmd)
			}
			return writeReport(ctx, output{otherwise: os.Stdout}, paths, &flags, report.Options{Format: "text"})
		},
	}
}

func explore(ctx context.Context, paths []string, flags *simFlags) error {
	return flags.withInputs(paths, func(sources []source) error {
		if len(sources)*len(flags.cpus) > 2 {
			return reportRuns(ctx, output{otherwise: os.Stdout}, sources, flags, report.Options{Format: "text"})
		}
		var documents []session.Document
		for _, s := range sources {
			for _, options := range flags.each() {
				document := session.Document{Name: s.name, Path: s.path, Data: s.data, Recording: s.recording, Options: options}
				if s.trace != nil {
					document.Trace = s.trace
				}
				documents = append(documents, document)
			}
		}
		return tui.Run(documents...)
	})
}

// misspeltCommand catches a first argument that is no file, but nearly a command.
func misspeltCommand(root *cli.Command, paths []string) error {
	if len(paths) == 0 || paths[0] == standardInput {
		return nil
	}
	if _, err := os.Stat(paths[0]); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands {
		names = append(names, cmd.Name)
	}
	if hint := syntax.Suggest(paths[0], slices.Values(names)); hint != "" {
		return fmt.Errorf("there is no file or command %q; %s", paths[0], hint)
	}
	return nil
}
