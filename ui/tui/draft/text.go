// Package draft is a source file while it is edited: its lines, the changes that can be undone, and
// where each line has gone. It keeps every byte that a change does not touch.
package draft

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/words"
)

// The limits within which a change takes less than a frame.
const (
	MaxLines = 100_000
	MaxBytes = 8 << 20
)

// Text is one version of a file. It never changes, so work in the background may read it.
type Text struct {
	lines []*line // the last, and only that, has no end; it is empty if the file ends in a newline
	mark  string  // the byte-order mark, if there is one
	size  int     // in bytes of UTF-8
}

type line struct {
	text, end string
	first     *line // its earliest version
}

func newLine(text, end string) *line {
	l := &line{text: text, end: end}
	l.first = l
	return l
}

// becomes returns the line's next version.
func (l *line) becomes(text, end string) *line { return &line{text, end, l.first} }

// ID is the same for a line in every version of a text, however it is moved or typed in.
type ID struct{ first *line }

const utf8Mark, littleMark, bigMark = "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"

// Parse cuts a file into lines where the assembler does. It refuses one that could not be written
// back as it is.
func Parse(data []byte) (Text, error) {
	if err := checkSize(len(data), bytes.Count(data, []byte("\n"))); err != nil {
		return Text{}, err
	}
	decoded, err := syntax.Decode(data)
	if err != nil {
		return Text{}, err
	}
	t := Text{size: len(decoded)}
	for _, mark := range []string{utf8Mark, littleMark, bigMark} {
		if bytes.HasPrefix(data, []byte(mark)) {
			t.mark = mark
		}
	}
	for _, raw := range (&syntax.File{Text: decoded}).RawLines() {
		text := strings.TrimRight(raw, "\r\n")
		t.lines = append(t.lines, newLine(text, raw[len(text):]))
	}
	if len(t.lines) == 0 || t.lines[len(t.lines)-1].end != "" {
		t.lines = append(t.lines, newLine("", ""))
	}
	if !bytes.Equal(t.Bytes(), data) {
		return Text{}, errors.New("it is not valid in the encoding that its byte-order mark names")
	}
	return t, checkSize(t.size, t.Len()-1)
}

func checkSize(bytes, lineEnds int) error {
	if bytes > MaxBytes || lineEnds > MaxLines {
		return fmt.Errorf("the editor's limit is %s lines and %d MiB", words.Thousands(int64(MaxLines)), MaxBytes>>20)
	}
	return nil
}

// Len counts the lines, with the empty one that follows a final newline.
func (t Text) Len() int { return len(t.lines) }

func (t Text) IsEmpty() bool { return t.size == 0 }

// Line is a line without its end. Rows count from 0.
func (t Text) Line(row int) string { return t.lines[row].text }

func (t Text) ID(row int) ID { return ID{t.lines[row].first} }

// Is reports whether no change at all lies between two versions, not even a swap of equal lines.
func (t Text) Is(other Text) bool { return &t.lines[0] == &other.lines[0] }

// Equal reports whether two texts would make the same file.
func (t Text) Equal(other Text) bool {
	return t.mark == other.mark && t.size == other.size &&
		slices.EqualFunc(t.lines, other.lines, func(a, b *line) bool { return a == b || a.text == b.text && a.end == b.end })
}

// String is the text as decoded.
func (t Text) String() string {
	var b strings.Builder
	b.Grow(t.size)
	for _, l := range t.lines {
		b.WriteString(l.text)
		b.WriteString(l.end)
	}
	return b.String()
}

// Bytes is the file, in the encoding that it came in.
func (t Text) Bytes() []byte {
	to := encoding.Nop
	switch t.mark {
	case littleMark:
		to = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bigMark:
		to = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	encoded, _ := to.NewEncoder().String(t.String()) // UTF-16 has every character
	return []byte(t.mark + encoded)
}

// newline is the end that a new line gets: that of the file's first.
func (t Text) newline() string {
	for _, end := range []string{"\r\n", "\r"} {
		if strings.HasSuffix(t.lines[0].end, end) {
			return end
		}
	}
	return "\n"
}

// spliced returns the text with some lines, from a row on, in place of others.
func (t Text) spliced(row int, out, in []*line) Text {
	t.lines = slices.Concat(t.lines[:row], in, t.lines[row+len(out):])
	for _, l := range out {
		t.size -= len(l.text) + len(l.end)
	}
	for _, l := range in {
		t.size += len(l.text) + len(l.end)
	}
	return t
}

// Kept yields the rows, in an earlier version and in this, of each line that is in both and is not
// blank now.
func (t Text) Kept(earlier Text) iter.Seq2[int, int] {
	return func(yield func(was, is int) bool) {
		rows := make(map[*line]int, earlier.Len())
		for row, l := range earlier.lines {
			rows[l.first] = row
		}
		for row, l := range t.lines {
			if was, ok := rows[l.first]; ok && strings.TrimSpace(l.text) != "" && !yield(was, row) {
				return
			}
		}
	}
}
