package source

import (
	"iter"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/source/cpp"
	"github.com/pipescope/pipescope/parse/syntax"
)

// piece is a comment, or the code between two separators with any labels before it.
type piece struct {
	text         string
	line, column int
	kind         syntax.StatementKind // Operation stands for all code; a Label is a demangled one
	expanded     bool
	inMacro      bool // its place is the call's
}

// from returns the rest of a piece, starting at text[at] or the next byte that is not a space.
func (p piece) from(at int) piece {
	at = chars.SkipSpace(p.text, at)
	if !p.inMacro {
		p.column += syntax.ShownLength(p.text[:at])
	}
	p.text = p.text[at:]
	return p
}

// scanner cuts the lines of a source file at comments and statement separators.
type scanner struct {
	syntax            syntax.Syntax
	semicolonComments bool
	openComment       int    // the line on which an unclosed /* stands
	blockEnd          string // the directive that closes the metadata being skipped
}

// piecesOf cuts a line that may have been through the C preprocessor.
func (s *scanner) piecesOf(line cpp.Line) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		if line.Comment {
			if text := chars.Trim(line.Text); text != "" {
				yield(piece{text: text, line: line.Number, column: 1, kind: syntax.Comment})
			}
			return
		}
		for p := range s.pieces(line.Text, line.Number) {
			if line.Changed {
				p.column, p.inMacro, p.expanded = 1, true, p.kind != syntax.Comment
			}
			if !yield(p) {
				return
			}
		}
	}
}

func (s *scanner) pieces(line string, number int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		if s.skips(line) {
			return
		}
		if s.openComment == 0 && strings.Contains(line, "/*") {
			line = blankInnerComments(line)
		}
		column, at := 1, 0
		for at < len(line) {
			kind, from, to, next := s.next(line, at, number)
			from = min(chars.SkipSpace(line, from), to)
			text := chars.Trim(line[from:to])
			if text != "" && !yield(piece{text: text, line: number, column: column + syntax.ShownLength(line[at:from]), kind: kind}) {
				return
			}
			if next < len(line) {
				column += syntax.ShownLength(line[at:next])
			}
			at = next
		}
	}
}

// blankInnerComments turns to spaces the block comments that have code on both sides.
func blankInnerComments(line string) string {
	var b strings.Builder
	copied, start := 0, chars.SkipSpace(line, 0)
	for at := start; at < len(line); at = chars.QuotedEnd(line, at) {
		if !strings.HasPrefix(line[at:], "/*") {
			continue
		}
		length := strings.Index(line[at+len("/*"):], "*/")
		if length < 0 {
			break
		}
		end := at + len("/**/") + length
		if at > start && chars.SkipSpace(line, end) < len(line) {
			b.WriteString(line[copied:at] + strings.Repeat(" ", syntax.ShownLength(line[at:end])))
			copied = end
		}
		at = end - 1
	}
	return b.String() + line[copied:]
}

// skips reports whether a line is no assembly at all: a GPU kernel's metadata, or the fence
// around a block of Markdown.
func (s *scanner) skips(line string) bool {
	word, _ := chars.FirstWord(chars.Trim(line))
	if s.blockEnd != "" {
		if word == s.blockEnd {
			s.blockEnd = ""
		}
		return s.blockEnd != ""
	}
	if strings.HasPrefix(word, ".amd") && (strings.HasSuffix(word, "_metadata") || word == ".amd_kernel_code_t") {
		s.blockEnd = ".end_" + word[1:]
	}
	return strings.HasPrefix(word, "```")
}

// next finds the piece line[from:to] that follows line[at], and where the one after it starts.
func (s *scanner) next(line string, at, number int) (kind syntax.StatementKind, from, to, next int) {
	if s.openComment != 0 {
		length := strings.Index(line[at:], "*/")
		if length < 0 {
			return syntax.Comment, at, len(line), len(line)
		}
		s.openComment = 0
		return syntax.Comment, at, at + length, at + length + len("*/")
	}
	if at == 0 && !chars.IsSpace(line[0]) && line[0] != '.' && grammar.LabelEnd(line) < 0 {
		if end := grammar.DemangledLabelEnd(line); end > 0 {
			return syntax.Label, 0, end, end + 1
		}
	}
	for i := at; i < len(line); i = chars.QuotedEnd(line, i) {
		c := line[i]
		if c != '/' && c != ';' && c != '#' {
			continue
		}
		code := chars.Trim(line[at:i])
		switch {
		case c == '/' && chars.ByteAt(line, i+1) == '*':
			s.openComment = number
			return syntax.Operation, at, i, i + len("/*")
		case c == ';' && !s.semicolonComments && (at > 0 || code != "" || !isProse(s.syntax, line[i+1:])):
			return syntax.Operation, at, i, i + 1
		case c == '/' && chars.ByteAt(line, i+1) != '/', c == '#' && s.isImmediate(code, line[i+1:]):
		case code != "":
			return syntax.Operation, at, i, i
		default:
			return syntax.Comment, chars.Skip(line, i, func(mark byte) bool { return mark == c }), len(line), len(line)
		}
	}
	return syntax.Operation, at, len(line), len(line)
}

// isImmediate reports whether a # between some code and the rest of the line starts an operand
// rather than a comment.
func (s *scanner) isImmediate(code, rest string) bool {
	if chars.IsDigit(chars.ByteAt(rest, 0)) && chars.ByteAt(rest, chars.Skip(rest, 0, chars.IsDigit)) == '}' {
		return true // part of a demangled {lambda()#1}
	}
	if code == "" || rest == "" || code[len(code)-1] == ':' {
		return false
	}
	awaited := code[len(code)-1] == ','
	switch s.syntax {
	case syntax.AArch64:
		return awaited || !chars.IsSpace(rest[0]) && rest[0] != '#'
	case syntax.RISCV, syntax.MIPS:
		// The books that write #size do not write $t0.
		return awaited && chars.StartsOperand(rest) && !(chars.IsLetter(rest[0]) && strings.Contains(code, "$")) && !strings.HasPrefix(grammar.WithoutLabels(code), ".")
	}
	return false
}
