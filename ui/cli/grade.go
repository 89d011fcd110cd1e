package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/sim/grade"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/interrupt"
	"github.com/pipescope/pipescope/ui/report"
)

func gradeCommand() *cli.Command {
	var format, dialect string
	var worker bool
	return &cli.Command{
		Name:      "grade",
		ArgsUsage: "SPEC.toml SUBMISSION...",
		Usage:     "Mark students' programs against a file of cases",
		Description: `Mark students' RISC-V or MIPS programs against a file of cases, such as:

  format = 1

  [[case]]
  name = "doubles"
  stdin = "21\n"
  output = "42"

A case can also set and check registers and memory, call one function, check the
calling convention, and bound cycles or instructions: see docs/grading.md.

A submission is a file, or a folder that holds one program. A folder of several,
named alone, is the class. The exit status is 0 if every submission could be
graded, whatever its marks.`,
		UsageText: `  pipescope grade lab3.toml handins/*
  pipescope grade lab3.toml handins --format csv > marks.csv`,
		ArgValidator: func(ctx context.Context, cmd *cli.Command) error {
			if worker {
				return nil
			}
			return arguments(2, math.MaxInt)(ctx, cmd)
		},
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Value: "text", Destination: &format, Usage: "print `text|csv|json`"},
			&cli.StringFlag{Name: "dialect", Destination: &dialect, Usage: "the `NAME` of the course's dialect, in place of the grading file's"},
			&cli.BoolFlag{Name: "worker", Destination: &worker, Hidden: true},
		},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if worker {
				return grade.Work(os.Stdin, os.Stdout)
			}
			write, ok := map[string]report.GradeWriter{"text": report.WriteGradeText, "csv": report.WriteGradeCSV, "json": report.WriteGradeJSON}[format]
			if !ok {
				return fmt.Errorf("--format takes text, csv or json, not %q", format)
			}
			spec, err := grade.ReadSpec(cmd.Args().First(), dialect)
			if err != nil {
				return err
			}
			results, err := gradeAll(ctx, spec, cmd.Args().Tail())
			if err != nil {
				return err
			}
			out := bufio.NewWriter(os.Stdout)
			return cmp.Or(write(out, spec, results), out.Flush(), ungraded(results))
		},
	}
}

func gradeAll(ctx context.Context, spec *grade.Spec, paths []string) ([]grade.Result, error) {
	submissions, err := spec.Submissions(paths)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, catcher := interrupt.Catch(ctx)
	results, err := spec.Grade(ctx, submissions, func(ctx context.Context) *exec.Cmd {
		return exec.CommandContext(ctx, self, "grade", "--worker")
	})
	return results, cmp.Or(catcher.Release(), err)
}

func ungraded(results []grade.Result) error {
	var paths []string
	for _, r := range results {
		if r.Error != "" {
			paths = append(paths, r.Path)
		}
	}
	if paths == nil {
		return nil
	}
	return fmt.Errorf("%s could not be graded", words.Few(paths))
}
