//go:build unix

package tui

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/recording/rectest"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// reportCPU adds the processor time used from now on, which a busy machine does not inflate.
func reportCPU(b *testing.B) (report func()) {
	used := func() int64 {
		var usage syscall.Rusage
		syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	start := used()
	return func() { b.ReportMetric(float64(used()-start)/1e6/float64(b.N), "cpu-ms/op") }
}

// BenchmarkKey times a key on a short run and in the middle of a 10-million-cycle one.
// ns/op is until its frame has arrived; worst-redraw-ms is the longest that any key took to
// put something on the screen.
func BenchmarkKey(b *testing.B) {
	tuneRuntime()
	long := dot(b)
	long.Options.Iterations = 2_500_000
	for _, run := range []struct {
		name     string
		document session.Document
	}{{"400-cycles", dot(b)}, {"10M-cycles", long}} {
		e := explore(b, 200, 50, run.document)
		end := e.Side().Frame.Extent.End
		for _, key := range []struct{ name, tab, key string }{
			{"step", "1", "right"}, {"rewind", "1", "left"}, {"select", "1", "down"}, {"stall", "1", "n"}, {"far", "1", ""},
			{"machine", "2", "left"}, {"pressure", "3", "right"}, {"code", "5", "right"},
		} {
			b.Run(run.name+"/"+key.name, func(b *testing.B) {
				e.press(key.tab, ":", fmt.Sprint(end/2), "enter")
				random, press := rand.New(rand.NewPCG(1, 2)), keyNamed(key.key)
				defer reportCPU(b)()
				var worst time.Duration
				for b.Loop() {
					if cycle := e.Side().Frame.Cycle; key.key == "" || cycle < end/8 || cycle > end*7/8 {
						e.Side().Do(seek.GoTo(end/4 + sim.Cycle(random.Int64N(int64(end/2)))))
					}
					start := time.Now()
					e.Update(press)
					worst = max(worst, time.Since(start))
					e.settle()
				}
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(worst)/1e6, "worst-redraw-ms")
				b.ReportMetric(float64(memory.Sys)/1e6, "MB")
			})
		}
	}
}

// BenchmarkRecording times the first figures of a recording of 100 million instructions and then, once
// all of it is simulated, a step and a jump. MB is all that the process has taken by then.
func BenchmarkRecording(b *testing.B) {
	tuneRuntime()
	file := rectest.Loop{Passes: 18_000_000, Stride: 64, Spread: 1 << 16, Skips: 0.1}.Bytes()
	b.Run("first-figures", func(b *testing.B) {
		for b.Loop() {
			ctx, cancel := context.WithCancel(b.Context())
			e := explorer{newModel(ctx, termenv.Ascii, panes()), b}
			if err := e.Open(recorded(b, file)); err != nil {
				b.Fatal(err)
			}
			e.Update(tea.WindowSizeMsg{Width: 200, Height: 50})
			e.until(func() bool { return e.has("cycles so far") })
			cancel()
		}
	})
	e := explorer{newModel(b.Context(), termenv.Ascii, panes()), b}
	if err := e.Open(recorded(b, file)); err != nil {
		b.Fatal(err)
	}
	for e.Update(tea.WindowSizeMsg{Width: 200, Height: 50}); !e.Idle(); {
		e.Update(<-e.Updates) // with no time limit
	}
	e.press("1")
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"jump", "step"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if name == "jump" {
					e.Side().Do(seek.GoTo(sim.Cycle(random.Int64N(int64(e.Side().Frame.Extent.End)))))
				}
				e.press("right")
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "MB")
		})
	}
}

func BenchmarkDraw(b *testing.B) {
	e := explore(b, 200, 50, dot(b))
	e.painter = canvas.NewPainter(termenv.ANSI256)
	for i, t := range e.tabs() {
		b.Run(t.Name, func(b *testing.B) {
			e.press(fmt.Sprint(i + 1))
			defer reportCPU(b)()
			for b.Loop() {
				e.draw()
			}
		})
	}
}

func BenchmarkFirstScreen(b *testing.B) {
	document := dot(b)
	defer reportCPU(b)()
	for b.Loop() {
		explore(b, 80, 24, document)
	}
}

// BenchmarkDialog times keys in the help, in a list of 10,000 loops, and after a long paste.
func BenchmarkDialog(b *testing.B) {
	library := dot(b)
	library.Data = nil
	for i := range 10_000 {
		library.Data = fmt.Appendf(library.Data, ".globl f%d\nf%[1]d:\n.L%[1]d:\ndecq %%rax\njne .L%[1]d\nret\n", i)
	}
	run := func(name string, e explorer, keys ...tea.KeyMsg) {
		b.Run(name, func(b *testing.B) {
			defer reportCPU(b)()
			for i := 0; b.Loop(); i++ {
				e.Update(keys[i%len(keys)])
			}
		})
	}
	run("help", explore(b, 200, 50, dot(b)), keyNamed("?"), keyNamed("esc"))
	run("move", explore(b, 200, 50, library), keyNamed("down"))
	run("search", explore(b, 200, 50, library), keyNamed("1"), keyNamed("backspace"))
	run("paste", explore(b, 200, 50, dot(b)).press("/"), tea.KeyMsg{Type: tea.KeyRunes, Runes: slices.Repeat([]rune("x"), 100_000), Paste: true}, keyNamed("ctrl+w"))
}
