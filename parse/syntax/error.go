package syntax

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Error is a fault in a user's file. It prints as a compiler's does: the place, the
// message, the line with a caret, and a hint where there is one.
type Error struct {
	File         string
	Line, Column int // from 1, but in machine code, where File names the place; the column counts bytes of Source, and is 0 if unknown
	Source       string
	Message      string
	Hint         string
	Included     bool     // File is not the one that the user named
	Sought       []string // the paths at which a missing file was looked for
}

// Place names the error's line as File.NameLines does.
func (e *Error) Place() string {
	if e.Line == 0 {
		return Printable(e.File)
	} else if e.Included {
		return fmt.Sprintf("%s:%d", Printable(filepath.Base(e.File)), e.Line)
	}
	return fmt.Sprintf("line %d", e.Line)
}

// shownAround is how many characters of a long line are shown on each side of the fault.
const shownAround = 100

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(Printable(Place{e.File, e.Line}.String()) + ":")
	if e.Column > 0 && e.Line > 0 {
		fmt.Fprintf(&b, "%d:", e.Column)
	}
	b.WriteString(" " + Printable(e.Message))
	if e.Source != "" {
		at := min(max(e.Column-1, 0), len(e.Source))
		before, after := []rune(Printable(e.Source[:at])), []rune(Printable(e.Source[at:]))
		if len(before) > shownAround {
			before = append([]rune("…"), before[len(before)-shownAround:]...)
		}
		if room := 2*shownAround - len(before); len(after) > room {
			after = append(after[:room], '…')
		}
		b.WriteString("\n  " + string(before) + string(after))
		if e.Column > 0 {
			b.WriteString("\n  " + strings.Repeat(" ", len(before)) + "^")
		}
	}
	if e.Hint != "" {
		b.WriteString("\n" + Printable(e.Hint))
	}
	return b.String()
}

// SpanError is a fault in a piece of text whose place in a file is not yet known.
type SpanError struct {
	Span    Span
	Message string
	Hint    string
	Sought  []string // see Error
}

func (e *SpanError) Error() string { return e.Message }

// Faultf returns a fault at the start of its statement.
func Faultf(format string, args ...any) *SpanError { return Span{}.Faultf(format, args...) }

// Faultf returns a fault in a part of a statement.
func (s Span) Faultf(format string, args ...any) *SpanError {
	return &SpanError{Span: s, Message: fmt.Sprintf(format, args...)}
}

func (e *SpanError) Hinted(hint string) *SpanError {
	e.Hint = hint
	return e
}

// ErrorAt places err in the statement that starts at line and column. A *SpanError in it
// narrows the column and gives the hint.
func (f *File) ErrorAt(line, column int, err error) *Error {
	at := f.Where(line)
	placed := &Error{File: at.File, Line: at.Line, Column: column, Message: err.Error(), Included: f.IsIncluded(line)}
	if line >= 1 && line <= len(f.Lines) {
		placed.Source = f.Lines[line-1]
	}
	if inner, ok := errors.AsType[*SpanError](err); ok {
		placed.Column += inner.Span.From
		placed.Hint, placed.Sought = inner.Hint, inner.Sought
	}
	return placed
}

// SplitHint separates an error's first line, which is its message, from the hint that follows.
func SplitHint(err error) (message, hint string) {
	message, hint, _ = strings.Cut(err.Error(), "\n")
	return message, hint
}
