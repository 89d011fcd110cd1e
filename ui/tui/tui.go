// Package tui is the explorer's root: one Bubble Tea model that routes, and the list of panes.
//
// A key goes to the dialog if one is open, and else through the bindings to an action, which
// changes a pane's state, queues a motion on a session, or starts a task. Then the motions are
// applied and a frame is fetched, off the drawing goroutine, and the pane draws it:
//
//	key ─▶ action ─▶ motions ─▶ seek.Cursor ─▶ seek.Frame ─▶ pane ─▶ canvas
//	          └────▶ task ─▶ update
package tui

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/ui/interrupt"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// Run shows one document, two to compare, or with none the lessons, until the user leaves. A
// document that cannot be opened is an error before the terminal is touched. If standard input is
// not the terminal, keys are read from the terminal all the same. A signal that ends it is an
// interrupt.Error.
func Run(documents ...session.Document) error {
	tuneRuntime()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	m := newModel(ctx, termenv.NewOutput(os.Stdout, termenv.WithTTY(true)).EnvColorProfile(), panes())
	if err := m.start(documents...); err != nil {
		return err
	}
	// The renderer writes on a clock, and the default one would use all of a key's 16 ms.
	const fps = 120
	signalled, catcher := interrupt.Catch(ctx)
	err := runSuspendable(m, catcher, tea.WithContext(signalled), tea.WithoutSignalHandler(), tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(fps))
	err = cmp.Or(catcher.Release(), err)
	cancel()
	m.StopExporting()
	for _, told := range m.editor.Rescue() {
		fmt.Fprintln(os.Stderr, "pipescope:", syntax.Printable(told))
	}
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
