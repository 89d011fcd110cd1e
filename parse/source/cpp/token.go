package cpp

import (
	"errors"
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
)

// token is a name, a number, a quoted text or a sign.
type token struct {
	text    string
	spaced  bool // white space or a comment stands before it
	painted bool // it names a macro that was being expanded when it was met, so it never expands
	edge    bool // an expansion starts or ends before it
	// ends, in a token with no text, is the macro whose expansion is over.
	ends *macro
}

func (t token) isName() bool { return t.text != "" && isNameStart(t.text[0]) }

func isNameStart(c byte) bool { return chars.IsNameStart(c) && c != '.' }
func isNamePart(c byte) bool  { return isNameStart(c) || chars.IsDigit(c) }

// longSigns are the signs of several characters that mean something here.
var longSigns = [...]string{"##", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "..."}

func tokenLength(text string) int {
	n, c := 1, text[0]
	switch {
	case isNameStart(c):
		return chars.Skip(text, 1, isNamePart)
	case chars.IsDigit(c) || c == '.' && len(text) > 1 && chars.IsDigit(text[1]):
		for n < len(text) && (isNamePart(text[n]) || text[n] == '.' || (text[n] == '+' || text[n] == '-') && strings.Contains("eEpP", text[n-1:n])) {
			n++
		}
	case c == '"' || c == '\'': // a quote that is never closed takes the rest of the line
		for ; n < len(text) && text[n] != c; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		return min(n+1, len(text))
	default:
		for _, sign := range longSigns {
			if strings.HasPrefix(text, sign) {
				return len(sign)
			}
		}
	}
	return n
}

// tokenize cuts up a text of one line.
func tokenize(text string) []token {
	l, _ := (&reader{Source: &Source{Lines: []string{text}}}).logicalLine()
	return l.tokens
}

// spell writes tokens out, with a space where there was one or where two would run together.
func spell(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && (t.spaced || t.edge && runTogether(tokens[i-1].text, t.text)) {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}

func runTogether(left, right string) bool {
	a, b := left[len(left)-1], right[0]
	return isNamePart(a) && isNamePart(b) || a == b && strings.Contains("+-<>&|=/", right[:1]) || a == '/' && b == '*'
}

// reader is a file being read.
type reader struct {
	*Source
	next       int // index into Lines
	conditions []condition
}

func (r *reader) done() bool { return r.next == len(r.Lines) }

// logicalLine is lines joined by backslashes, or by a comment that runs over their ends.
type logicalLine struct {
	number   int    // of the line that has its first token
	text     string // empty unless it is one line
	tokens   []token
	comments []Line
}

// spliced returns the next line, with those that backslashes join to it.
func (r *reader) spliced() string {
	var joined strings.Builder
	for {
		line := r.Lines[r.next]
		r.next++
		body, continues := strings.CutSuffix(strings.TrimRight(line, " \t"), `\`)
		if !continues || r.done() {
			if joined.Len() == 0 {
				return line
			}
			return joined.String() + line
		}
		joined.WriteString(body)
	}
}

func (r *reader) logicalLine() (logicalLine, error) {
	first := r.next
	number := r.First + first
	l, text, spaced := logicalLine{number: number}, r.spliced(), false
	comment := func(text string) {
		l.comments = append(l.comments, Line{Text: text, Number: number, Changed: true, Comment: true})
	}
	for text != "" {
		switch {
		case text[0] == ' ' || text[0] == '\t':
			text, spaced = text[1:], true
		case strings.HasPrefix(text, "//"):
			comment(strings.TrimLeft(text, "/"))
			text = ""
		case strings.HasPrefix(text, "/*"):
			opened := number
			inside, after, closed := strings.Cut(text[len("/*"):], "*/")
			for comment(inside); !closed; comment(inside) {
				if r.done() {
					return l, &Error{opened, errors.New("this comment has no closing */")}
				}
				number = r.First + r.next
				inside, after, closed = strings.Cut(r.spliced(), "*/")
			}
			text, spaced = after, true
		default:
			if l.tokens == nil {
				l.number = number
			}
			n := tokenLength(text)
			l.tokens = append(l.tokens, token{text: text[:n], spaced: spaced})
			text, spaced = text[n:], false
		}
	}
	if r.next == first+1 {
		l.text = r.Lines[first]
	}
	return l, nil
}

// continuation returns the tokens of the next line that has any, for a macro's call that runs
// over lines. With onlyBracket, it takes the line only if it starts with (.
func (r *reader) continuation(onlyBracket bool) []token {
	for from := r.next; !r.done(); {
		l, err := r.logicalLine()
		if err != nil || len(l.tokens) > 0 && onlyBracket && l.tokens[0].text != "(" {
			r.next = from
			return nil
		}
		if len(l.tokens) > 0 {
			l.tokens[0].spaced = true
			return l.tokens
		}
	}
	return nil
}
