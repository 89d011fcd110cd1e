package session

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

// Update is a change to the model, made for work that ran in the background. Only the
// model runs one.
type Update func()

// Task is work in the background that the footer shows and Esc cancels.
type Task struct {
	Label    string
	Progress func() float64 // from 0 to 1; negative if not known
	cancel   context.CancelFunc
	started  time.Time
}

const (
	// patience is how long a task runs before the footer shows it.
	patience = 150 * time.Millisecond
	// heartbeat is how often progress is redrawn.
	heartbeat = 80 * time.Millisecond
)

// workshop is the work in hand.
type workshop struct {
	Context context.Context // ends with the explorer
	Updates chan Update     // for the model to run
	Seeking *Task           // a fetch that is taking long; or nil
	Beats   int             // counts the redraws of progress
	tasks   []*Task
	opening *Task // of a subject that is not a variant of a side
	beating bool
}

// send has the model run a change. It may be called from any goroutine.
func (d *Desk) send(change Update) {
	select {
	case d.Updates <- change:
	case <-d.Context.Done():
	}
}

// later has the model run a change once some time has passed.
func (d *Desk) later(delay time.Duration, change Update) {
	time.AfterFunc(delay, func() { d.send(change) })
}

// Start runs work in the background, and then the update that it returns.
func (d *Desk) Start(ctx context.Context, label string, work func(context.Context) Update) *Task {
	ctx, cancel := context.WithCancel(ctx)
	t := &Task{Label: label, cancel: cancel, started: time.Now(), Progress: func() float64 { return -1 }}
	d.tasks = append(d.tasks, t)
	go func() {
		defer d.rescue()
		finish := work(ctx)
		d.send(func() {
			d.tasks = slices.DeleteFunc(d.tasks, func(other *Task) bool { return other == t })
			finish()
			cancel()
		})
	}()
	d.beat()
	return t
}

// stop cancels a task, if there is one.
func (t *Task) stop() {
	if t != nil {
		t.cancel()
	}
}

// beat keeps the screen moving while there is work in hand.
func (d *Desk) beat() {
	if d.beating || len(d.tasks) == 0 && d.Seeking == nil {
		return
	}
	d.beating = true
	d.later(heartbeat, func() {
		d.beating = false
		d.Beats++
		for _, s := range d.Sides {
			s.stale = s.stale || s.extending
		}
		d.beat()
	})
}

// rescue moves a goroutine's panic into the model, where Bubble Tea restores the terminal
// before reporting it.
func (d *Desk) rescue() {
	if cause := recover(); cause != nil {
		stack := debug.Stack()
		d.send(func() { panic(fmt.Sprintf("%v\n\n%s", cause, stack)) })
	}
}

// CancelWork stops all work in hand.
func (d *Desk) CancelWork() {
	for _, t := range d.tasks {
		t.cancel()
	}
	if d.Seeking != nil {
		d.Seeking.cancel()
		for _, s := range d.Sides {
			s.pending = nil
		}
	}
}

// LongestTask returns the work that the footer shows, or nil.
func (d *Desk) LongestTask() *Task {
	for _, t := range append([]*Task{d.Seeking}, d.tasks...) {
		if t != nil && time.Since(t.started) > patience {
			return t
		}
	}
	return nil
}

// Idle reports whether all work is done and shown.
func (d *Desk) Idle() bool {
	return len(d.tasks) == 0 && d.Seeking == nil && !slices.ContainsFunc(d.Sides, func(s *Session) bool { return s.stale || len(s.pending) > 0 })
}
