package screen

import (
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/muesli/termenv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/interrupt"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// Terminal is the person at a running program. It implements realtime.Onlooker, and is the program's input.
//
// The picture lies just below the text, with the cursor left where the text ends. More text wipes the
// picture, and the next frame draws it again further down. So both stay in the scrollback.
type Terminal struct {
	in, out *os.File
	typing  bool // the input is a terminal too

	typed   chan []byte // what the read in progress gets; nil if there is none
	unread  []byte
	ended   bool
	painter *canvas.Painter
	last    sim.Picture

	mu      sync.Mutex  // guards the rest, which a signal's handler also uses
	cooked  *term.State // what to go back to, while keys are taken one at a time
	lines   int         // of the picture that is showing
	signals chan os.Signal
}

func NewTerminal(in, out *os.File, typing bool) *Terminal {
	return &Terminal{in: in, out: out, typing: typing}
}

// receive waits for input, or only looks for some.
func (t *Terminal) receive(wait bool) {
	if len(t.unread) > 0 || t.ended {
		return
	}
	if t.typed == nil {
		typed := make(chan []byte, 1)
		t.typed = typed
		go func() {
			chunk := make([]byte, 4096)
			n, _ := t.in.Read(chunk)
			typed <- chunk[:n]
		}()
	}
	if wait || len(t.typed) > 0 {
		t.unread, t.typed = <-t.typed, nil
		t.ended = len(t.unread) == 0
	}
}

// Read lets the user edit a line, as usual.
func (t *Terminal) Read(data []byte) (int, error) {
	t.takeKeys(false)
	if t.receive(true); t.ended {
		return 0, io.EOF
	}
	n := copy(data, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

// Key waits only for a pipe or a file, so that those give the same run each time.
func (t *Terminal) Key() (key byte, pressed, more bool) {
	t.takeKeys(true)
	if t.receive(!t.typing); t.ended || len(t.unread) == 0 {
		return 0, false, !t.ended
	}
	key, t.unread = t.unread[0], t.unread[1:]
	return key, true, true
}

func (t *Terminal) Wait(d time.Duration) { time.Sleep(d) }

// takeKeys switches between keys, which come at once and are not echoed, and lines.
func (t *Terminal) takeKeys(on bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case on && t.typing && t.cooked == nil:
		if state, err := term.GetState(t.in.Fd()); err == nil {
			t.tidyOnSignal()
			t.cooked = state
			_ = term.SetState(t.in.Fd(), byKeys(*state)) // failing that, keys come with the end of their line
		}
	case !on && t.cooked != nil:
		_ = term.SetState(t.in.Fd(), t.cooked)
		t.cooked = nil
	}
}

// tidyOnSignal leaves the terminal as it was if the run is interrupted, which is how a game ends.
func (t *Terminal) tidyOnSignal() {
	if t.signals != nil {
		return
	}
	t.signals = make(chan os.Signal, 1)
	interrupt.Notify(t.signals)
	go func() {
		if s, ok := <-t.signals; ok {
			t.mu.Lock() // and for good, so that nothing more is drawn
			t.tidy()
			os.Exit(interrupt.Error(s.(syscall.Signal)).Status())
		}
	}()
}

func (t *Terminal) tidy() {
	if t.cooked != nil {
		_ = term.SetState(t.in.Fd(), t.cooked)
	}
	if t.lines > 0 {
		io.WriteString(t.out, strings.Repeat("\n", t.lines+1))
	}
	t.cooked, t.lines = nil, 0
}

// Close leaves the cursor below the picture.
func (t *Terminal) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tidy(); t.signals != nil {
		signal.Stop(t.signals)
		close(t.signals)
	}
}

// Show draws a picture, unless it is showing already.
func (t *Terminal) Show(p sim.Picture) {
	const linesOfText = 2
	t.mu.Lock()
	defer t.mu.Unlock()
	width, height, err := term.GetSize(t.out.Fd())
	if err != nil || width == 0 || t.lines > 0 && slices.Equal(p.Pixels, t.last.Pixels) {
		return
	}
	if t.tidyOnSignal(); t.painter == nil {
		t.painter = canvas.NewPainter(termenv.NewOutput(t.out).EnvColorProfile())
	}
	var c canvas.Canvas
	fit := widget.FitPicture(p, width, height-linesOfText)
	fit.Draw(c.Reset(fit.Columns, fit.Lines))
	// Going down and back up makes room without losing the column, before the place is saved.
	const down, up, save, restore = "\x1bD", "\x1bM", "\x1b7", "\x1b8"
	io.WriteString(t.out, strings.Repeat(down, fit.Lines)+strings.Repeat(up, fit.Lines)+save+"\n"+c.Render(t.painter)+restore)
	t.lines, t.last = fit.Lines, p
}

// Above returns a writer of text that goes above the picture.
func (t *Terminal) Above(out io.Writer) io.Writer { return above{t, out} }

type above struct {
	*Terminal
	text io.Writer
}

func (a above) Write(data []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.lines > 0 {
		io.WriteString(a.out, "\x1b[J")
		a.lines = 0
	}
	return a.text.Write(data)
}
