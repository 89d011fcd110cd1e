package grade

// Submissions are graded by worker processes, one for each core, so that one which exhausts the
// assembler's memory or time, or crashes it, takes no other with it. A worker reads an assignment,
// and then a submission's path at a time, and answers each with a Result; all are lines of JSON.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// What a worker allows itself. The counted limits keep every known submission far within these.
const (
	workerMemory = 1 << 30
	workerTime   = 20 * time.Second     // to assemble, and for each case
	timePerStep  = 5 * time.Microsecond // more for a case
)

// Paths travel as bytes, since they need not be UTF-8.
type assignment struct {
	Path, Data []byte
	Dialect    string
}

type answer struct {
	Result
	Last bool // the worker has had to give up, and ends
}

// Grade marks the submissions. Command must make a process that calls Work.
func (s *Spec) Grade(ctx context.Context, submissions []string, command func(context.Context) *exec.Cmd) ([]Result, error) {
	results := make([]Result, len(submissions))
	var next atomic.Int64
	var all sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(submissions)) {
		all.Go(func() {
			w := &worker{spec: s}
			defer w.stop()
			for i := next.Add(1) - 1; i < int64(len(results)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				result, err := w.grade(submissions[i], func() *exec.Cmd { return command(ctx) })
				if err != nil {
					result = s.ungraded(err)
				}
				results[i], results[i].Path = result, submissions[i]
			}
		})
	}
	all.Wait()
	return results, ctx.Err()
}

func (s *Spec) ungraded(err error) Result {
	f := failure("source", fmt.Errorf("it could not be graded: %w", err))
	r := Result{Error: f.Reason}
	s.failRest(&r, f)
	return r
}

// worker is a process that is started when it is needed.
type worker struct {
	spec     *Spec
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
	stderr   bytes.Buffer
}

func (w *worker) start(process *exec.Cmd) (err error) {
	if w.requests, err = process.StdinPipe(); err != nil {
		return err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	w.stderr.Reset()
	w.answers, process.Stderr = json.NewDecoder(answers), &w.stderr
	if err = process.Start(); err == nil {
		w.process = process
		w.send(assignment{[]byte(w.spec.path), w.spec.data, w.spec.dialect})
	}
	return err
}

// send leaves a failure to be seen in the lack of an answer.
func (w *worker) send(message any) { json.NewEncoder(w.requests).Encode(message) }

func (w *worker) grade(submission string, command func() *exec.Cmd) (Result, error) {
	if w.process == nil {
		if err := w.start(command()); err != nil {
			return Result{}, err
		}
	}
	w.send([]byte(submission))
	var a answer
	if w.answers.Decode(&a) != nil {
		err := w.stop()
		complaint, _, _ := strings.Cut(w.stderr.String(), "\n")
		return Result{}, fmt.Errorf("pipescope stopped (%v) %s", err, complaint)
	}
	if a.Last {
		w.stop()
	}
	return a.Result, nil
}

func (w *worker) stop() (err error) {
	if w.process != nil {
		w.requests.Close()
		err, w.process = w.process.Wait(), nil
	}
	return err
}

// Work is a worker's life. The process must end when it returns.
func Work(requests io.Reader, answers io.Writer) error {
	runtime.GOMAXPROCS(2) // the second is for the collector, and for watching the first
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(workerMemory / 2) // so that garbage is not held against a submission
	in, out := json.NewDecoder(requests), json.NewEncoder(answers)
	var task assignment
	if err := in.Decode(&task); err != nil {
		return err
	}
	s, err := parseSpec(string(task.Path), task.Data, task.Dialect)
	for err == nil {
		var path []byte
		if err = in.Decode(&path); err != nil {
			break
		}
		a := s.gradeWithin(string(path), workerMemory, workerTime)
		if err = out.Encode(a); a.Last {
			break
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// gradeWithin grades one submission, or leaves that unfinished once it takes too much memory or time.
// Time is counted in ticks, so that none passes while the process is suspended.
func (s *Spec) gradeWithin(path string, memory uint64, patience time.Duration) (a answer) {
	progress := make(chan Result, len(s.Cases)+1)
	go s.gradeOne(path, progress)
	const tick = 50 * time.Millisecond
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for left := patience; len(a.Cases) < len(s.Cases); {
		select {
		case a.Result = <-progress:
			if len(a.Cases) < len(s.Cases) {
				left = patience + time.Duration(s.Cases[len(a.Cases)].maxSteps)*timePerStep
			}
		case <-ticker.C:
			var used runtime.MemStats
			runtime.ReadMemStats(&used)
			if left -= tick; left < 0 || used.HeapAlloc+used.StackInuse > memory {
				a.Last = true
				s.failRest(&a.Result, because("limit", "the program takes far more time or memory to assemble and run than one for this assignment should"))
			}
		}
	}
	return a
}

// gradeOne sends the result so far once the submission is assembled, and after each case.
func (s *Spec) gradeOne(path string, progress chan<- Result) {
	var r Result
	program, err := s.assemble(path)
	switch {
	case unreadable(err):
		r = s.ungraded(err)
	case err != nil:
		s.failRest(&r, failure("source", err))
	default:
		for _, note := range slices.Concat(program.File.Notes, program.Notes) {
			r.Notes = append(r.Notes, because("", note).Reason)
		}
	}
	for progress <- r; len(r.Cases) < len(s.Cases); progress <- r {
		r.Cases = append(slices.Clip(r.Cases), program.grade(&s.Cases[len(r.Cases)]))
	}
}
