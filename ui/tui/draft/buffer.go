package draft

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Position is a place between two characters. Rows count from 0, and the offset is in bytes.
type Position struct{ Row, Offset int }

// Buffer is a text, the cursor in it, and the changes that can be undone and redone.
type Buffer struct {
	Text
	Cursor       Position
	done, undone []change
	run          run // what the last change would be continued by
}

// change is one step of undo.
type change struct {
	row           int
	out, in       []*line
	before, after Position  // the cursor
	marks         [2]string // the byte-order mark, before and after
}

// run is a kind of change of which several in a row are undone together.
type run uint8

const (
	single run = iota
	typing
	erasing
)

// Replace puts text, whose lines end in \n, in place of that between two positions, and the cursor
// at a position in the result. Past the limits it changes nothing.
func (b *Buffer) Replace(from, to Position, text string, cursor Position) error {
	first, last := b.lines[from.Row], b.lines[to.Row]
	if err := checkSize(b.size+len(text), b.Len()-1+strings.Count(text, "\n")-(to.Row-from.Row)); err != nil && text != "" {
		return err
	}
	var in []*line
	for piece := range strings.SplitSeq(first.text[:from.Offset]+text+last.text[to.Offset:], "\n") {
		in = append(in, newLine(piece, b.newline()))
	}
	// A line that is split or joined stays itself only if its text does. Otherwise there is no
	// telling yet which part matters, and Match decides later.
	kind, final := single, len(in)-1
	switch in[final].end = last.end; {
	case final == 0 && first == last:
		in[0].first, kind = first.first, runOf(first.text[from.Offset:to.Offset], text)
	case in[final].text == last.text && last.text != "":
		in[final].first = last.first
	case in[0].text == first.text:
		in[0].first = first.first
	}
	if final > 0 && first.end != "" {
		in[0].end = first.end
	}
	b.apply(from.Row, to.Row+1, in, cursor, kind)
	return nil
}

// runOf tells a change of one character from a larger one.
func runOf(removed, inserted string) run {
	switch {
	case utf8.RuneCountInString(removed+inserted) != 1:
		return single
	case inserted == "":
		return erasing
	}
	return typing
}

// Insert types or pastes text at the cursor. Its lines get the file's own ends.
func (b *Buffer) Insert(text string) error {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if text == " " || text == "\t" { // typing is undone by words
		b.run = single
	}
	return b.Replace(b.Cursor, b.Cursor, text, b.Cursor.After(text))
}

// After is where a text that starts at the position ends.
func (p Position) After(text string) Position {
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		return Position{p.Row + strings.Count(text, "\n"), len(text) - i - 1}
	}
	return Position{p.Row, p.Offset + len(text)}
}

// MoveLine swaps the cursor's line with the one above, for -1, or below, for 1.
func (b *Buffer) MoveLine(way int) {
	upper := min(b.Cursor.Row, b.Cursor.Row+way)
	if upper < 0 || upper+1 >= b.Len() || upper+2 == b.Len() && b.Line(upper+1) == "" {
		return
	}
	above, below := b.lines[upper], b.lines[upper+1]
	swapped := []*line{below.becomes(below.text, above.end), above.becomes(above.text, below.end)}
	b.apply(upper, upper+2, swapped, Position{b.Cursor.Row + way, b.Cursor.Offset}, single)
}

// Load takes up another version of the file, as a change that can be undone.
func (b *Buffer) Load(text Text) {
	if text.Equal(b.Text) {
		return
	}
	in, cursor := slices.Clone(text.lines), Position{Row: min(b.Cursor.Row, text.Len()-1)}
	match := NewMatch(b.texts(), text.texts())
	for was, is := range match.Complete() {
		if is == Gone {
			continue
		}
		if in[is] = b.lines[was].becomes(in[is].text, in[is].end); was == b.Cursor.Row {
			cursor.Row = is
		}
	}
	b.apply(0, b.Len(), in, cursor, single)
	b.mark, b.done[len(b.done)-1].marks[1] = text.mark, text.mark
}

func (t Text) texts() []string {
	texts := make([]string, t.Len())
	for row, l := range t.lines {
		texts[row] = l.text
	}
	return texts
}

// apply puts lines in place of those from one row up to another.
func (b *Buffer) apply(from, to int, in []*line, cursor Position, kind run) {
	c := change{from, slices.Clone(b.lines[from:to]), in, b.Cursor, cursor, [2]string{b.mark, b.mark}}
	if last := len(b.done) - 1; kind != single && kind == b.run && b.done[last].after == b.Cursor {
		b.done[last].in, b.done[last].after = in, cursor
	} else {
		b.done = append(b.done, c)
	}
	b.Text, b.Cursor, b.undone, b.run = b.spliced(from, c.out, in), cursor, nil, kind
}

// EndRun has the next change be undone apart from the last.
func (b *Buffer) EndRun() { b.run = single }

// Undo takes back the last change, and reports whether there was one.
func (b *Buffer) Undo() bool { return b.reverse(&b.done, &b.undone) }

// Redo makes again the change that was last undone, and reports whether there was one.
func (b *Buffer) Redo() bool { return b.reverse(&b.undone, &b.done) }

// reverse does the opposite of the change on top of one stack, and puts that on the other.
func (b *Buffer) reverse(from, to *[]change) bool {
	last := len(*from) - 1
	if last < 0 {
		return false
	}
	c := (*from)[last]
	*from, *to = (*from)[:last], append(*to, change{c.row, c.in, c.out, c.after, c.before, [2]string{c.marks[1], c.marks[0]}})
	b.Text, b.Cursor, b.run = b.spliced(c.row, c.in, c.out), c.before, single
	b.mark = c.marks[0]
	return true
}
