package ties

import (
	"iter"
	"strings"
	"unicode"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// words yields the names and numbers in a statement's text, each with the text that follows it.
// A quoted name is yielded whole, and then in its parts.
func words(text string) iter.Seq2[string, string] {
	separates := func(r rune) bool { return strings.ContainsRune(" \t,()[]{}+-*/%@:#=\"<>&|^~!", r) }
	return func(yield func(word, rest string) bool) {
		for text != "" {
			end := strings.IndexFunc(text, separates)
			if end < 0 {
				end = len(text)
			}
			word, rest := text[:end], text[end:]
			if text[0] == '"' {
				word, rest, _ = strings.Cut(text[1:], `"`)
			}
			if word != "" && !yield(word, rest) {
				return
			}
			text = text[max(1, end):]
		}
	}
}

func countMentions(p *program.Program) map[string]int {
	mentions := map[string]int{}
	for i, s := range p.File.Statements {
		if p.RoleOf(i) != program.Operation && (s.Kind != syntax.Directive || p.SectionAt(i).DescribesCode) {
			continue
		}
		for word := range words(s.Text) {
			if word = strings.ToLower(word); isLocalReference(word) {
				mentions[word[:len(word)-1]+":"]++
			}
			if mentions[word]++; word[0] == '$' { // AT&T's sigil, or part of a MIPS label
				mentions[word[1:]]++
			}
		}
	}
	return mentions
}

// isLocalReference matches 1b and 1f.
func isLocalReference(word string) bool {
	last := len(word) - 1
	return grammar.Numbered(word[:last], "") && strings.ContainsAny(word[last:], "bfBF")
}

// labelsNamed yields the labels among code that a statement's operands or arguments name, each
// with whether a number is added to it.
func (t *Ties) labelsNamed(statement int) iter.Seq2[int, bool] {
	s := &t.p.File.Statements[statement]
	text := strings.TrimLeftFunc(s.Text, func(r rune) bool { return r != ' ' && r != '\t' })
	if s.Kind == syntax.Directive {
		_, text = grammar.SplitDirective(s.Text)
	}
	return func(yield func(label int, offset bool) bool) {
		for word, rest := range words(text) {
			if s.Syntax == syntax.ATT && word != "$" {
				word = strings.TrimPrefix(word, "$")
			}
			if unicode.IsDigit(rune(word[0])) && !isLocalReference(word) {
				continue
			}
			if label := t.p.FindLabel(word, statement); label != program.Nowhere && !yield(label, addsNumber(rest)) {
				return
			}
		}
	}
}

func addsNumber(text string) bool {
	text = strings.TrimLeft(text, " \t")
	number := strings.TrimLeft(text, "+- \t")
	word, _, _ := strings.Cut(number, ")")
	return number != text && number != "" && unicode.IsDigit(rune(number[0])) && !isLocalReference(word)
}
