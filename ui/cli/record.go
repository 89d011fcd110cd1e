package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/native"
	"github.com/pipescope/pipescope/sim/recording/qemu"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/interrupt"
	"github.com/pipescope/pipescope/ui/report"
	"github.com/pipescope/pipescope/ui/save"
)

// recorder is a way of recording.
type recorder struct {
	takes  func(path string) bool
	record func(context.Context, *capture.Job) (capture.Outcome, error)
	limit  int64 // unless the user gives one
	// seesPrints is whether it calls Job.Prints.
	seesPrints bool
}

// recorderFor returns the first recorder that takes a program. The last takes any, and says what
// it needs if it cannot record here.
func recorderFor(path string) (r recorder) {
	for _, r = range []recorder{
		{qemu.Takes, qemu.Record, qemu.DefaultLimit, false},
		{nil, native.Record, capture.DefaultLimit, true},
	} {
		if r.takes == nil || r.takes(path) {
			break
		}
	}
	return r
}

func recordCommand() *cli.Command {
	var options capture.Options
	out, programArguments := save.Target{Private: true}, 1
	return &cli.Command{
		Name:      "record",
		ArgsUsage: "[flags] -- PROGRAM [ARGS]",
		Usage:     "Run a real program, and keep its path and addresses to step through",
		Description: `Run a Linux program as it is, and record the path and addresses of a call of one
function, or of the whole run. Its input, output and exit status are its own.

With -o the recording is saved. Otherwise the explorer opens on it or, with no
terminal, its report goes to standard error. Ctrl-C keeps what was recorded.
A recording holds no values, but its addresses and branches can betray data, so
only its owner may read it.`,
		UsageText: `  pipescope record --function lookup -- ./server --bench
  pipescope record --function main.parse --skip 10 --calls 5 -o parse.rec -- ./tool big.json
  pipescope record -o sort.rec -- sort -n numbers.txt`,
		StopOnNthArg: &programArguments,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "function", Destination: &options.Function, Usage: "record a call of `NAME`, and all that it calls"},
			&cli.Int64Flag{Name: "skip", Destination: &options.Skip, HideDefault: true, Validator: notNegative, Usage: "pass over the function's first `N` calls"},
			&cli.Int64Flag{Name: "calls", Destination: &options.Calls, Value: 1, Validator: upTo(recording.MaxWindows), Usage: "record `N` calls"},
			&cli.Int64Flag{Name: "limit", Destination: &options.Limit, Value: capture.DefaultLimit, Validator: upTo(capture.MaxLimit), Usage: "record about `N` instructions at most"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Destination: &out.Path, Usage: "save to `FILE`, and exit as the program did"},
			&cli.BoolFlag{Name: "force", Destination: &out.Overwrite, Usage: "let --output replace a file that is not a recording"},
		},
		ArgValidator: func(ctx context.Context, cmd *cli.Command) error {
			if arguments(1, math.MaxInt)(ctx, cmd) != nil {
				return fmt.Errorf("usage: %s %s", cmd.FullName(), cmd.ArgsUsage)
			}
			return nil
		},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if options.Function == "" && (cmd.IsSet("function") || cmd.IsSet("skip") || cmd.IsSet("calls")) {
				return errors.New("--function needs a name, and --skip and --calls need --function")
			}
			job := &capture.Job{Options: options, Args: cmd.Args().Slice(), Files: [3]*os.File{os.Stdin, os.Stdout, os.Stderr}}
			var err error
			if job.Path, err = findProgram(job.Args[0]); err != nil {
				return err
			}
			if !cmd.IsSet("limit") {
				job.Limit = recorderFor(job.Path).limit
			}
			if cmd.IsSet("output") {
				return recordAndSave(ctx, job, out)
			}
			return recordAndExplore(ctx, job)
		},
	}
}

func notNegative(n int64) error {
	if n < 0 {
		return errors.New("it takes a number from 0 up")
	}
	return nil
}

// findProgram seeks a program as a shell does.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if failure, ok := errors.AsType[*exec.Error](err); ok && !errors.Is(err, exec.ErrDot) {
		cause := failure.Err
		if inner, ok := errors.AsType[*fs.PathError](cause); ok {
			cause = inner.Err
		}
		if _, err := exec.LookPath("./" + name); err == nil {
			return "", fmt.Errorf("cannot run %s: %w\nto run the one in this folder, write ./%[1]s", name, cause)
		}
		return "", fmt.Errorf("cannot run %s: %w", name, cause)
	}
	return path, nil
}

func recordAndSave(ctx context.Context, job *capture.Job, out save.Target) error {
	out.Inputs = append([]string{job.Path}, job.Args[1:]...)
	out.Overwrite = out.Overwrite || mayBeReplaced(out.Path)
	if err := checkBeforeRunning(out); err != nil {
		return err
	}
	var outcome capture.Outcome
	err := out.Save(func(w io.Writer) (err error) {
		outcome, _, err = record(ctx, job, w)
		return err
	})
	if err != nil {
		return err
	}
	if isTerminal(os.Stderr) {
		printError(fmt.Errorf("recorded %s; to explore them, run: pipescope %s", words.Count(outcome.Timed, "instruction"), out.Path))
	}
	return exitAs(outcome.Exit)
}

// mayBeReplaced reports whether a file is empty or a recording.
func mayBeReplaced(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 64))
	return err == nil && (len(head) == 0 || recording.Is(head))
}

// checkBeforeRunning finds what would keep a recording from being saved, while no run is lost by it.
func checkBeforeRunning(out save.Target) error {
	if out.Path == "" || out.Path == "-" {
		return errors.New("--output needs a file's name, since standard output is the program's")
	}
	if err := out.Check(); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is not a recording; --force replaces it", out.Path)
	} else if err != nil {
		return err
	}
	info, err := os.Stat(out.Path)
	if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	var probe *os.File
	if err == nil {
		probe, err = os.OpenFile(out.Path, os.O_WRONLY, 0)
	} else if probe, err = os.CreateTemp(filepath.Dir(out.Path), ".pipescope"); err == nil {
		defer os.Remove(probe.Name())
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", out.Path, errors.Unwrap(err))
	}
	return probe.Close()
}

// recordAndExplore leaves standard output to the program, unless that is the terminal. With no
// terminal it reports on standard error.
func recordAndExplore(ctx context.Context, job *capture.Job) error {
	folder, err := os.MkdirTemp("", "pipescope")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	file, err := os.OpenFile(filepath.Join(folder, filepath.Base(job.Path)+".rec"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	outcome, caught, err := record(ctx, job, file)
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	} else if caught != 0 && caught != syscall.SIGINT {
		return interrupt.Error(caught)
	}
	if !isTerminal(os.Stdout) {
		os.Stdout.Close() // so that what reads it can end
		os.Stdout = os.Stderr
	}
	if isTerminal(os.Stdout) {
		return explore(ctx, []string{file.Name()}, &simFlags{}, false)
	}
	ctx, catcher := interrupt.Catch(ctx)
	err = writeReport(ctx, output{otherwise: os.Stdout}, []string{file.Name()}, &simFlags{}, report.Options{Format: "text"})
	if err = cmp.Or(catcher.Release(), err, os.RemoveAll(folder)); err != nil {
		return err
	}
	return exitAs(outcome.Exit)
}

// record runs a job to the program's end, and prints the recording's notes. It also returns the signal
// that ended the recording, or 0.
func record(ctx context.Context, job *capture.Job, out io.Writer) (capture.Outcome, syscall.Signal, error) {
	job.Out = out
	r := recorderFor(job.Path)
	ctx, attendant := attend(ctx, job, r.seesPrints)
	outcome, err := r.record(ctx, job)
	attendant.leave()
	printNotes(outcome.Notes)
	return outcome, attendant.caught, err
}
