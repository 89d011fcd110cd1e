package syntax

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pipescope/pipescope/parse/internal/chars"
)

// splitLines yields each line with its end: LF, CRLF or CR.
func splitLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			for body := len(strings.TrimRight(line, "\r\n")); ; {
				end := strings.IndexByte(line[:body], '\r') + 1
				if end == 0 {
					break
				}
				if !yield(line[:end]) {
					return
				}
				line, body = line[end:], body-end
			}
			if !yield(line) {
				return
			}
		}
	}
}

// Plain undoes what slides, web pages and terminals do to code: odd spaces, dashes and quotes,
// invisible characters and colours. Strings keep their bytes.
func Plain(text string) string {
	var b strings.Builder
	for line := range splitLines(text) {
		body := strings.TrimRight(line, "\r\n")
		b.WriteString(untypeset(body) + line[len(body):])
	}
	return b.String()
}

func untypeset(line string) string {
	var b strings.Builder
	for at := 0; at < len(line); {
		r, size := utf8.DecodeRuneInString(line[at:])
		switch {
		case r == '"':
			size = chars.QuotedEnd(line, at) - at
			b.WriteString(line[at : at+size])
		case r == '\x1b' && colourEnd(line, at) > 0:
			size = colourEnd(line, at) - at
		case r == '\t':
			b.WriteByte('\t')
		case unicode.IsSpace(r):
			b.WriteByte(' ')
		case strings.ContainsRune("−‐‑‒–—", r):
			b.WriteByte('-')
		case strings.ContainsRune("‘’", r):
			b.WriteByte('\'')
		case strings.ContainsRune("“”„", r):
			b.WriteByte('"')
		case strings.ContainsRune("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad\x1a", r):
		default:
			b.WriteString(line[at : at+size])
		}
		at += size
	}
	return b.String()
}

// colourEnd returns the index after the terminal's colour sequence at line[at], or -1.
func colourEnd(line string, at int) int {
	end := chars.Skip(line, at+2, func(c byte) bool { return chars.IsDigit(c) || c == ';' })
	if chars.ByteAt(line, at+1) != '[' || chars.ByteAt(line, end) != 'm' {
		return -1
	}
	return end + 1
}
