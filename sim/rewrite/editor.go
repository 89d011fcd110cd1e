package rewrite

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Line is a source line with one instruction on it, cut into its parts.
type Line struct {
	Head    string // indentation and labels
	Code    string // as written, with any aliases
	Comment string // with the space before it
}

func (l Line) String() string { return l.Head + l.Code + l.Comment }

// Editor gathers changes to a file. Its arguments always refer to the file as it was read.
type Editor struct {
	file    *syntax.File
	raw     []string
	newline string
	changed map[int][]string // by line number: what stands in its place
	before  map[int][]string
	after   map[int][]string
	names   map[string]bool // in lower case: every label and other word, once NewLabel has been called
}

// NewEditor starts with no changes.
func NewEditor(file *syntax.File) *Editor {
	e := &Editor{file: file, raw: file.RawLines(), newline: "\n", changed: map[int][]string{}, before: map[int][]string{}, after: map[int][]string{}}
	if len(e.raw) > 0 && strings.HasSuffix(e.raw[0], "\r\n") {
		e.newline = "\r\n"
	}
	return e
}

// Raw returns a line as it was written, without its end.
func (e *Editor) Raw(line int) string { return strings.TrimRight(e.raw[line-1], "\r\n") }

// OnLine returns the statements that share a line with one, itself included.
func (e *Editor) OnLine(statement int) []syntax.Statement {
	statements := e.file.Statements
	from, to := statement, statement+1
	for from > 0 && statements[from-1].Line == statements[statement].Line {
		from--
	}
	for to < len(statements) && statements[to].Line == statements[statement].Line {
		to++
	}
	return statements[from:to]
}

// Line cuts up the line of an instruction. It reports false if that cannot safely be edited:
// the instruction comes from a macro, or shares the line with another or with part of a
// block comment.
func (e *Editor) Line(statement int) (Line, bool) {
	s := &e.file.Statements[statement]
	if s.Kind != syntax.Operation || s.Expanded || e.file.Listing {
		return Line{}, false
	}
	raw, shown := e.Raw(s.Line), e.file.Lines[s.Line-1]
	end := len(strings.TrimRight(shown, " "))
	for _, other := range e.OnLine(statement) {
		switch {
		case other.Kind == syntax.Comment && other.Column > s.Column:
			end = min(end, len(strings.TrimRight(shown[:other.Column-1], " #;/*")))
		case other != *s && (other.Kind != syntax.Label || other.Column > s.Column):
			return Line{}, false
		}
	}
	if strings.HasPrefix(shown[s.Column-1:], strings.ReplaceAll(s.Text, "\t", " ")) {
		end = s.Column - 1 + len(s.Text)
	}
	// Columns count bytes of the shown line, which has plain spaces and signs for typeset ones.
	if end > len(raw) || strings.ContainsFunc(raw[:end], func(r rune) bool { return r >= utf8.RuneSelf }) {
		raw = shown
	}
	return Line{raw[:s.Column-1], raw[s.Column-1 : end], raw[end:]}, e.SelfContained(s.Line)
}

// SelfContained reports whether a line can move without opening or closing a block comment.
func (e *Editor) SelfContained(line int) bool {
	text := e.file.Lines[line-1]
	opens, closes := strings.Index(text, "/*"), strings.Index(text, "*/")
	return opens < 0 && closes < 0 || 0 <= opens && opens < closes && strings.Count(text, "/*") == strings.Count(text, "*/")
}

// Indent returns the white space that brings a new instruction into line with this one.
func (l Line) Indent() string {
	if strings.Contains(l.Head, "\t") && strings.TrimSpace(l.Head) != "" {
		return "\t"
	}
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, l.Head)
}

// Replace puts any number of lines in place of one.
func (e *Editor) Replace(line int, with ...string) { e.changed[line] = with }

// InsertBefore adds lines above one, after any already added there.
func (e *Editor) InsertBefore(line int, lines ...string) {
	e.before[line] = append(e.before[line], lines...)
}

// InsertAfter adds lines below one, after any already added there.
func (e *Editor) InsertAfter(line int, lines ...string) {
	e.after[line] = append(e.after[line], lines...)
}

// Editable reports whether Line can cut up the line of an instruction.
func (e *Editor) Editable(statement int) bool {
	_, ok := e.Line(statement)
	return ok
}

// InsertAt adds lines between an editable instruction and any labels on its line, so that branches
// to those run the new lines too.
func (e *Editor) InsertAt(statement int, lines ...string) {
	line, _ := e.Line(statement)
	if labels := strings.TrimRight(line.Head, " \t"); labels != "" {
		lines = slices.Insert(lines, 0, labels)
	}
	e.Replace(e.file.Statements[statement].Line, append(lines, line.Indent()+line.Code+line.Comment)...)
}

// NewLabel returns a label like the one wanted that the file neither defines nor refers to.
func (e *Editor) NewLabel(wanted string) string {
	if e.names == nil {
		e.names = map[string]bool{}
		for _, s := range e.file.Statements {
			if s.Kind == syntax.Comment {
				continue
			}
			for word := range strings.FieldsFuncSeq(strings.ToLower(s.Text), func(r rune) bool { return strings.ContainsRune(" \t,()[]+-*@:=", r) }) {
				e.names[word] = true
			}
		}
	}
	name := wanted
	for n := 2; e.names[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	e.names[strings.ToLower(name)] = true
	return name
}

// Text returns the source with the changes made.
func (e *Editor) Text() string {
	var b strings.Builder
	for i, raw := range e.raw {
		line := i + 1
		middle, changed := e.changed[line]
		if !changed && e.before[line] == nil && e.after[line] == nil {
			b.WriteString(raw)
			continue
		}
		if !changed {
			middle = []string{e.Raw(line)}
		}
		if lines := slices.Concat(e.before[line], middle, e.after[line]); len(lines) > 0 {
			b.WriteString(strings.Join(lines, e.newline) + raw[len(e.Raw(line)):])
		}
	}
	return b.String()
}
