package execute

import (
	"bytes"
	"io"
	"sync"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/execute/system"
)

// Input is a program's standard input. It is recorded, so that any number of runs and
// replays read the same bytes. It is safe for concurrent use.
type Input struct {
	*typed
	files files.Log // what they read from files is recorded too
}

// typed is the text of an input.
type typed struct {
	mu     sync.Mutex
	reader io.Reader
	data   []byte
	closed bool
}

// NewInput records what programs ask of r, and reads no further ahead than one Read gives.
// With a nil r, a program that reads waits for Feed or Close.
func NewInput(r io.Reader) *Input { return &Input{typed: &typed{reader: r}} }

// Again returns the same text for a program that has changed, which reads and writes its files anew.
func (in *Input) Again() *Input { return &Input{typed: in.typed, files: files.Log{Dry: in.files.Dry}} }

// Dry returns the same text for a program whose writes reach no file.
func (in *Input) Dry() *Input { return &Input{typed: in.typed, files: files.Log{Dry: true}} }

// SharesText reports whether what is fed to one input reaches the other too.
func (in *Input) SharesText(other *Input) bool { return in.typed == other.typed }

// Feed adds text that the user typed.
func (in *Input) Feed(text string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.closed {
		in.data = append(in.data, text...)
	}
}

// Close marks the end of the input.
func (in *Input) Close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
}

// soFar returns the input that has been recorded, which will wait for more and never get it.
// A run that has it writes no file.
func (in *Input) soFar() *Input {
	if in == nil {
		return &Input{typed: &typed{}, files: files.Log{Dry: true}}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return &Input{typed: &typed{data: in.data, closed: in.closed}, files: files.Log{Dry: true}}
}

// line returns the bytes from an offset through the next line feed, but no more than limit.
// They are empty at the end of the input. Handing out a line at a time, as a terminal does,
// keeps a run independent of how its input arrived.
func (in *Input) line(offset, limit int, beforeWaiting func() error) ([]byte, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for searched := offset; ; {
		end := min(len(in.data), offset+limit)
		if i := bytes.IndexByte(in.data[searched:end], '\n'); i >= 0 {
			return in.data[offset : searched+i+1], nil
		}
		if in.closed || end == offset+limit {
			return in.data[offset:end], nil
		}
		searched = end
		if err := beforeWaiting(); err != nil {
			return nil, err
		}
		if err := in.fill(); err != nil {
			return nil, err
		}
	}
}

func (in *Input) fill() error {
	if in.reader == nil {
		return sim.ErrNeedsInput
	}
	if len(in.data) > system.MaxInput {
		return syntax.Faultf("the program has read more than the limit of %d MiB of input", system.MaxInput>>20)
	}
	var chunk [4096]byte
	n, err := in.reader.Read(chunk[:])
	in.data = append(in.data, chunk[:n]...)
	in.closed = err != nil
	if err == io.EOF {
		return nil
	}
	return err
}

// StartsLine reports whether the byte at an offset that has been read is the first of a line.
func (in *Input) StartsLine(offset int) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return offset == 0 || in.data[offset-1] == '\n'
}
