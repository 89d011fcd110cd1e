package execute

import (
	"bufio"
	"io"
	"sort"
	"sync"

	"github.com/pipescope/pipescope/sim/execute/realtime"
)

// transcript is the output of a stream and all its clones. A replay writes what is already
// there, and so adds nothing.
type transcript struct {
	*Input
	mu     sync.Mutex
	text   []byte
	echoes []echo
	heard  int // bytes of input echoed
	remark string
}

// echo is a piece of input, and its place in the input and in the output.
type echo struct {
	text            []byte
	offset, printed int
}

func (t *transcript) Write(offset int, text string, _ bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := len(t.text) - offset; known < len(text) {
		t.text = append(t.text, text[known:]...)
	}
}

func (t *transcript) Remark(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remark = text
}

func (t *transcript) remarked() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.remark
}

// Line notes the input that it hands out for the first time, to be echoed.
func (t *transcript) Line(offset, limit, printed int) ([]byte, error) {
	text, err := t.line(offset, limit, func() error { return nil })
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := max(0, t.heard-offset); known < len(text) && printed >= 0 {
		t.echoes, t.heard = append(t.echoes, echo{text[known:], offset + known, printed}), offset+len(text)
	}
	return text, err
}

// screen returns the end of what a terminal would show, input included, once so much has been
// printed and read.
func (t *transcript) screen(printed, consumed int) []byte {
	const mostBytes, mostEchoes = 64 << 10, 4 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	end := sort.Search(len(t.echoes), func(i int) bool { return t.echoes[i].offset >= consumed })
	var screen []byte
	from := max(0, printed-mostBytes)
	for _, e := range t.echoes[max(0, end-mostEchoes):end] {
		if from <= e.printed && e.printed <= printed {
			screen = append(append(screen, t.text[from:e.printed]...), e.text...)
			from = e.printed
		}
	}
	return append(screen, t.text[from:printed]...)
}

func (t *transcript) prefix(length uint64) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text[:length]
}

// terminal is the standard streams. An error in writing comes out at the next flush.
type terminal struct {
	*Input
	stdout *bufio.Writer
	stderr io.Writer
}

func (t *terminal) Write(_ int, text string, isError bool) {
	if isError {
		t.stdout.Flush()
		io.WriteString(t.stderr, text)
		return
	}
	t.stdout.WriteString(text)
}

func (t *terminal) Remark(text string) { t.Write(0, "pipescope: "+text+"\n", true) }

// Line shows the prompt before it waits.
func (t *terminal) Line(offset, limit, _ int) ([]byte, error) {
	return t.line(offset, limit, t.stdout.Flush)
}

// watched is a terminal that also shows the program's screen before it waits.
type watched struct {
	*terminal
	pacer *realtime.Pacer
}

func (w watched) Line(offset, limit, _ int) ([]byte, error) {
	return w.line(offset, limit, func() error {
		w.pacer.Show()
		return w.stdout.Flush()
	})
}
