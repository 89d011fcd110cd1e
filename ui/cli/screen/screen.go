// Package screen stands between a simulated program's output and a terminal.
package screen

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Writer returns what a simulated program writes to. Closing it leaves out open.
func Writer(out io.Writer, terminal bool) io.WriteCloser {
	return &screen{out: out, verbatim: !terminal}
}

// screen lets a program, which may be a stranger's, draw on a terminal and do nothing else to it:
// not retitle it, fill its clipboard, or have it type an answer into the shell. Any other control
// character becomes U+FFFD, which leaves the rest of its sequence as plain text.
type screen struct {
	out      io.Writer
	verbatim bool   // out is a file or a pipe
	held     []byte // the start of a sequence or a character, which the next write may finish
	err      error
}

// longestSequence is enough for two 24-bit colours and a few styles.
const longestSequence = 96

// drawing matches the sequences of ECMA-48 that set colours (m), move the cursor (A-H, d, f) or
// blank the screen or a line (J, K), and those that save and restore the cursor. It leaves out 3J,
// which erases the scrollback.
var drawing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\x1b(\[[0-9;:]*m|\[[0-9;]*[A-Hdf]|\[[012]?[JK]|\[[su]|[78])`)
})

// movesCursor lists the control characters that pass. NUL, which a terminal ignores, passes too.
const movesCursor = "\b\t\n\v\f\r\x00"

func (s *screen) Write(data []byte) (int, error) {
	if s.verbatim {
		s.send(data)
	} else {
		s.send(s.filter(append(s.held, data...), true))
	}
	return len(data), s.err
}

// Close shows what is held, and returns the first error of any write.
func (s *screen) Close() error {
	s.send(s.filter(s.held, false))
	return s.err
}

func (s *screen) send(data []byte) {
	if s.err == nil && len(data) > 0 {
		_, s.err = s.out.Write(data)
	}
}

// filter returns what is safe to show. If more may come, it holds back an unfinished end.
func (s *screen) filter(text []byte, more bool) (safe []byte) {
	for len(text) > 0 && !(more && unfinished(text)) {
		r, size := utf8.DecodeRune(text)
		var sequence []byte
		if r == '\x1b' {
			sequence = drawing().Find(text[:min(len(text), longestSequence)])
		}
		switch {
		case sequence != nil:
			safe, size = append(safe, sequence...), len(sequence)
		case unicode.IsControl(r) && !strings.ContainsRune(movesCursor, r):
			safe = utf8.AppendRune(safe, utf8.RuneError)
		default:
			safe = utf8.AppendRune(safe, r)
		}
		text = text[size:]
	}
	s.held = text
	return safe
}

// unfinished reports whether all of a text is the start of one character or sequence.
func unfinished(text []byte) bool {
	if parameters, ok := bytes.CutPrefix(text, []byte("\x1b[")); ok {
		return len(text) < longestSequence && len(bytes.TrimLeft(parameters, "0123456789;:")) == 0
	}
	return string(text) == "\x1b" || !utf8.FullRune(text)
}
