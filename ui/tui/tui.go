// Package tui is the explorer.
//
// One Bubble Tea model routes keys, through the table in keys.go, to small actions. An action
// changes the model, queues a motion on a session, or starts a task. Then the motions are
// applied and a frame is fetched, off the drawing goroutine, and the panes draw it:
//
//	key ─▶ action ─▶ motions ─▶ seek.Cursor ─▶ seek.Frame ─▶ panes ─▶ canvas
//	          └────▶ task ─▶ update
//
// A pane is a plain struct that draws a scene into a rectangle. None knows which engine or
// instruction set it shows.
package tui

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"runtime/debug"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/interrupt"
)

// Config says what to explore: one document, two to compare, or none for the lessons.
type Config struct {
	Documents []Document
}

// Document is a source file to simulate, or a trace.
type Document struct {
	Name    string
	Path    string // the file to watch; empty if there is none
	Data    []byte
	Options job.Options
	Trace   sim.Source // if set, it is shown and nothing is simulated
}

// Run shows the explorer until the user leaves it. A document that cannot be opened is an
// error before the terminal is touched. If standard input is not the terminal, keys are
// read from the terminal all the same. A signal that ends it is an interrupt.Error.
func Run(config Config) error {
	tuneRuntime()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	m := newModel(ctx, termenv.NewOutput(os.Stdout, termenv.WithTTY(true)).EnvColorProfile())
	if err := m.open(config); err != nil {
		return err
	}
	// The renderer writes on a clock, and the default one would use all of a key's 16 ms.
	const fps = 120
	signalled, catcher := interrupt.Catch(ctx)
	err := runSuspendable(m, catcher, tea.WithContext(signalled), tea.WithoutSignalHandler(), tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(fps))
	err = cmp.Or(catcher.Release(), err)
	cancel()
	m.saving.Lock() // an export that is being put in place must not be left half done
	return err
}

// tuneRuntime trades a little throughput for the explorer's limits. Most of the heap is
// checkpoints, which the collector would by default leave room to double; and with a thread
// to spare, a key does not wait for a background simulation to be preempted.
func tuneRuntime() {
	const heapGrowth, leastThreads = 50, 4
	debug.SetGCPercent(heapGrowth)
	runtime.GOMAXPROCS(max(leastThreads, runtime.GOMAXPROCS(0)))
}

// open shows the documents, or a picker where there is a choice to make first.
func (m *model) open(config Config) error {
	if len(config.Documents) == 0 {
		m.home = m.pickLesson
	}
	for _, document := range config.Documents {
		s, err := read(document)
		if err != nil {
			return err
		}
		if len(config.Documents) == 1 && s.isLibrary() {
			m.listRegionsOf(s)
		} else if s, err = s.start(); err == nil {
			m.show(len(m.sides), s)
		} else {
			return err
		}
		m.watchInputs(s, nil, launched)
	}
	return nil
}
