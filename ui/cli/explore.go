package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/ui/report"
	"github.com/pipescope/pipescope/ui/tui"
	"github.com/pipescope/pipescope/ui/tui/session"
)

func exploreCommand() *cli.Command {
	var flags simFlags
	var edit bool
	return &cli.Command{
		Name:      "pipescope",
		ArgsUsage: "[FILE|-]...",
		Usage:     "See what a processor does with a piece of assembly, cycle by cycle",
		Description: `pipescope shows what a processor does with a piece of assembly, cycle by cycle,
and why each instruction waits.

FILE is assembly, a listing, a binary, a pipeline trace, or C, C++, Rust or Go
to compile. Two files, or two machines, are compared; RISC-V or MIPS sources
that use each other's labels are linked. With no file it offers lessons; with
output piped it prints the report.`,
		UsageText: `  pipescope dot.s
  pipescope dot.c --cflags '-O3 -ffast-math' --region dot.c:12
  pipescope ./a.out --region dot --cpu skylake --cpu znver4
  pipescope homework.s --cpu five-stage --set forwarding=false`,
		ArgValidator: arguments(0, syntax.MaxIncludes),
		Flags: append(flags.all("; give two to compare"),
			&cli.BoolFlag{Local: true, Name: "edit", Destination: &edit, Usage: "start in the editor, even if the file has errors or there is none"}),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			paths := cmd.Args().Slice()
			if len(paths) == 0 && !isTerminal(os.Stdin) {
				paths = []string{standardInput}
			}
			if err := misspeltCommand(cmd, paths); err != nil {
				return err
			}
			switch explores := isTerminal(os.Stdout) && len(flags.cpus) <= 2 && !slices.Contains(flags.cpus, allMachines); {
			case explores && edit && len(paths) == 0:
				return tui.Run(documentsOf(source{name: "untitled.s"}, &flags, true)...)
			case explores && len(paths) == 1 && isNewSource(paths[0], edit):
				if hint := suggestFile(paths[0]); hint != "" && !edit {
					return fmt.Errorf("there is no file %s; %s\nto start a new file of that name, add --edit", paths[0], hint)
				}
				return tui.Run(documentsOf(source{name: paths[0], path: paths[0]}, &flags, true)...)
			case explores:
				return explore(ctx, paths, &flags, edit)
			case edit:
				return errors.New("--edit needs a terminal, and at most two machines")
			case len(paths) == 0:
				return cli.ShowRootCommandHelp(cmd)
			}
			return writeReport(ctx, output{otherwise: os.Stdout}, paths, &flags, report.Options{Format: "text"})
		},
	}
}

func explore(ctx context.Context, paths []string, flags *simFlags, edit bool) error {
	return flags.withInputs(paths, func(sources []source) error {
		if len(sources)*len(flags.cpus) > 2 {
			return reportRuns(ctx, output{otherwise: os.Stdout}, sources, flags, report.Options{Format: "text"})
		}
		var documents []session.Document
		for _, s := range sources {
			isEmpty := len(sources) == 1 && s.path != "" && len(bytes.TrimSpace(s.data)) == 0
			documents = append(documents, documentsOf(s, flags, edit || isEmpty)...)
		}
		defer flags.compilers.Stop()
		return tui.Run(documents...)
	})
}

// documentsOf returns a source on each machine.
func documentsOf(s source, flags *simFlags, edit bool) (documents []session.Document) {
	for _, options := range flags.each() {
		document := session.Document{Name: s.name, Path: s.path, Data: s.data, Recording: s.recording, Options: options, Edit: edit}
		if s.trace != nil {
			document.Trace = s.trace
		}
		documents = append(documents, document)
	}
	return documents
}

// isNewSource reports whether a path names a file to be written: one that is not in its folder yet and,
// unless the editor was asked for, is named like assembly.
func isNewSource(path string, edit bool) bool {
	_, err := os.Lstat(path)
	folder, folderErr := os.Stat(filepath.Dir(path))
	named := slices.Contains([]string{".s", ".asm"}, strings.ToLower(filepath.Ext(path)))
	return path != standardInput && errors.Is(err, fs.ErrNotExist) && folderErr == nil && folder.IsDir() && (edit || named)
}

// suggestFile asks whether a missing file is a slip for another in its folder, or returns "".
func suggestFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return syntax.Suggest(filepath.Base(path), slices.Values(names))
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
