package trace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/pipescope/pipescope/parse/syntax"
)

// lines reads a log a line at a time, and keeps what is wrong with it.
type lines struct {
	name       string
	text       *bufio.Reader
	end        byte // of a line
	mixed      bool // a program's own output, with lines of any length, may lie among the records
	source     io.Reader
	read, size int64 // of the source
	number     int   // of the last line
	partial    bool  // the last line has no end
	err        error
	flaws      []error // the first flawsListed
	unlisted   int
}

func newLines(name string, source io.Reader, size int64) (*lines, error) {
	l := &lines{name: name, source: source, size: size, end: '\n'}
	text, err := decompress(l)
	if err != nil {
		return nil, err
	}
	l.text = bufio.NewReaderSize(text, MaxLineBytes)
	head := l.head()
	// Among other output, a lone \r may be a progress bar's.
	if l.mixed = !isKanata(head); !bytes.Contains(head, []byte("\n")) && bytes.Contains(head, []byte("\r")) && (!l.mixed || hasO3Record(head)) {
		l.end = '\r'
	}
	return l, nil
}

// Read counts the bytes of the source.
func (l *lines) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	l.read += int64(n)
	return n, err
}

func (l *lines) progress() float64 {
	if l.size == 0 {
		return -1
	}
	return min(1, float64(l.read)/float64(l.size))
}

func (l *lines) head() []byte {
	head, _ := l.text.Peek(HeadBytes) // next meets the same error again
	return head
}

var errCutOff = errors.New("the log is cut off")

// next returns a line without its end, valid until the next call. The error is io.EOF at the end.
func (l *lines) next() ([]byte, error) {
	if l.err != nil {
		return nil, l.err
	}
	line, err := l.text.ReadSlice(l.end)
	for l.mixed && err == bufio.ErrBufferFull {
		line, err = l.text.ReadSlice(l.end)
	}
	if len(line) > 0 {
		l.number++
	}
	switch l.err = err; {
	case err == nil, err == io.EOF && len(line) > 0:
		l.partial = err != nil
		return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")), nil
	case err == bufio.ErrBufferFull:
		l.err = fmt.Errorf("the line is longer than the limit of %d MiB, so the log is read no further", MaxLineBytes>>20)
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		l.err = fmt.Errorf("the log was compressed with a window over the limit of %d MiB; pipe it through zstd -d --long=31", zstd.MaxWindowSize>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		l.err = errCutOff
	case err != io.EOF:
		l.err = fmt.Errorf("the log cannot be read past this line: %w", err)
	}
	return nil, l.err
}

// flawsListed keeps a log that is wrong throughout from flooding the terminal.
const flawsListed = 5

// flaw notes a fault at the last line. Reading goes on, so that one bad line does not cost the
// rest of the run.
func (l *lines) flaw(format string, args ...any) {
	if len(l.flaws) == flawsListed {
		l.unlisted++
		return
	}
	l.flaws = append(l.flaws, l.errorHere(fmt.Sprintf(format, args...)))
}

// skip notes that the last line cannot be used, and why.
func (l *lines) skip(format string, args ...any) {
	if l.partial {
		l.flaw("%v", errCutOff)
	} else {
		l.flaw(format+", so the line is skipped", args...)
	}
}

func (l *lines) errorHere(message string) error {
	return &syntax.Error{File: l.name, Line: max(1, l.number), Message: message}
}

// faults lists what is wrong with a log whose reading has ended with an error. It is nil for a
// sound one.
func (l *lines) faults(ended error) error {
	faults := slices.Clone(l.flaws)
	if l.unlisted > 0 {
		faults = append(faults, fmt.Errorf("and %d more", l.unlisted))
	}
	if ended != io.EOF {
		faults = append(faults, l.errorHere(ended.Error()))
	}
	return errors.Join(faults...)
}

// fields cuts a line at a separator.
type fields struct {
	rest      []byte
	separator byte
	bad       bool // a number was not one
}

func (f *fields) word() []byte {
	for i, c := range f.rest {
		if c == f.separator {
			word := f.rest[:i]
			f.rest = f.rest[i+1:]
			return word
		}
	}
	word := f.rest
	f.rest = nil
	return word
}

// name reads a word without the spaces that pad it, as Verilog's output does.
func (f *fields) name() []byte { return bytes.TrimSpace(f.word()) }

// number reads a decimal integer of up to 18 digits, so that sums of a few cannot overflow.
func (f *fields) number() (n int64) {
	digits, negative := bytes.CutPrefix(f.name(), []byte("-"))
	f.bad = f.bad || len(digits) == 0 || len(digits) > 18
	for _, c := range digits {
		f.bad = f.bad || c < '0' || c > '9'
		n = 10*n + int64(c-'0')
	}
	if negative {
		return -n
	}
	return n
}
