package parse

import (
	"iter"
	"strings"

	"github.com/pipescope/pipescope/parse/cpp"
)

// piece is a comment, or the code between two separators with any labels before it.
type piece struct {
	text         string
	line, column int
	kind         StatementKind // Operation stands for all code; a Label is a demangled one
	expanded     bool
	inMacro      bool // its place is the call's
}

// from returns the rest of a piece, starting at text[at] or the next byte that is not a space.
func (p piece) from(at int) piece {
	at = skipSpace(p.text, at)
	if !p.inMacro {
		p.column += shownLength(p.text[:at])
	}
	p.text = p.text[at:]
	return p
}

// shownLength is how many bytes of File.Lines stand for text.
func shownLength(text string) int {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' && text[i] != '\t' {
			return len(Printable(text))
		}
	}
	return len(text)
}

// scanner cuts the lines of a source file at comments and statement separators.
type scanner struct {
	syntax            Syntax
	semicolonComments bool
	openComment       int    // the line on which an unclosed /* stands
	blockEnd          string // the directive that closes the metadata being skipped
}

// piecesOf cuts a line that may have been through the C preprocessor.
func (s *scanner) piecesOf(line cpp.Line) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		if line.Comment {
			if text := trim(line.Text); text != "" {
				yield(piece{text: text, line: line.Number, column: 1, kind: Comment})
			}
			return
		}
		for p := range s.pieces(line.Text, line.Number) {
			if line.Changed {
				p.column, p.inMacro, p.expanded = 1, true, p.kind != Comment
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
			from = min(skipSpace(line, from), to)
			text := trim(line[from:to])
			if text != "" && !yield(piece{text: text, line: number, column: column + shownLength(line[at:from]), kind: kind}) {
				return
			}
			if next < len(line) {
				column += shownLength(line[at:next])
			}
			at = next
		}
	}
}

// blankInnerComments turns to spaces the block comments that have code on both sides.
func blankInnerComments(line string) string {
	var b strings.Builder
	copied, start := 0, skipSpace(line, 0)
	for at := start; at < len(line); at = quotedEnd(line, at) {
		if !strings.HasPrefix(line[at:], "/*") {
			continue
		}
		length := strings.Index(line[at+len("/*"):], "*/")
		if length < 0 {
			break
		}
		end := at + len("/**/") + length
		if at > start && skipSpace(line, end) < len(line) {
			b.WriteString(line[copied:at] + strings.Repeat(" ", shownLength(line[at:end])))
			copied = end
		}
		at = end - 1
	}
	return b.String() + line[copied:]
}

// skips reports whether a line is no assembly at all: a GPU kernel's metadata, or the fence
// around a block of Markdown.
func (s *scanner) skips(line string) bool {
	word, _ := firstWord(trim(line))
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
func (s *scanner) next(line string, at, number int) (kind StatementKind, from, to, next int) {
	if s.openComment != 0 {
		length := strings.Index(line[at:], "*/")
		if length < 0 {
			return Comment, at, len(line), len(line)
		}
		s.openComment = 0
		return Comment, at, at + length, at + length + len("*/")
	}
	if at == 0 && !isSpace(line[0]) && line[0] != '.' && labelEnd(line) < 0 {
		if end := demangledLabelEnd(line); end > 0 {
			return Label, 0, end, end + 1
		}
	}
	for i := at; i < len(line); i = quotedEnd(line, i) {
		c := line[i]
		if c != '/' && c != ';' && c != '#' {
			continue
		}
		code := trim(line[at:i])
		switch {
		case c == '/' && byteAt(line, i+1) == '*':
			s.openComment = number
			return Operation, at, i, i + len("/*")
		case c == ';' && !s.semicolonComments && (at > 0 || code != "" || !isProse(s.syntax, line[i+1:])):
			return Operation, at, i, i + 1
		case c == '/' && byteAt(line, i+1) != '/', c == '#' && s.isImmediate(code, line[i+1:]):
		case code != "":
			return Operation, at, i, i
		default:
			return Comment, skip(line, i, func(mark byte) bool { return mark == c }), len(line), len(line)
		}
	}
	return Operation, at, len(line), len(line)
}

// isImmediate reports whether a # between some code and the rest of the line starts an operand
// rather than a comment.
func (s *scanner) isImmediate(code, rest string) bool {
	if isDigit(byteAt(rest, 0)) && byteAt(rest, skip(rest, 0, isDigit)) == '}' {
		return true // part of a demangled {lambda()#1}
	}
	if code == "" || rest == "" || code[len(code)-1] == ':' {
		return false
	}
	awaited := code[len(code)-1] == ','
	switch s.syntax {
	case AArch64:
		return awaited || !isSpace(rest[0]) && rest[0] != '#'
	case RISCV, MIPS:
		return awaited && !isSpace(rest[0]) && !strings.HasPrefix(withoutLabels(code), ".")
	}
	return false
}

// labelEnd returns the index of the colon of the label that code starts with, or -1.
func labelEnd(code string) int {
	end := skip(code, 0, func(c byte) bool { return isNamePart(c) || c == '@' || c == '?' })
	if byteAt(code, 0) == '"' {
		end = stringEnd(code, 0)
	}
	if end <= 0 {
		return -1
	}
	colon := skipSpace(code, end)
	if byteAt(code, colon) != ':' || byteAt(code, colon+1) == ':' {
		return -1
	}
	return colon
}

func withoutLabels(code string) string {
	for end := labelEnd(code); end > 0; end = labelEnd(code) {
		code = code[skipSpace(code, end+1):]
	}
	return code
}
