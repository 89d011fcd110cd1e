package program

import (
	"iter"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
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

// Mentions counts the times that each word, in lower case, stands in an instruction or a
// directive, debugging data aside. 1b and 1f also count as "1:".
func (p *Program) Mentions() map[string]int {
	mentions := map[string]int{}
	for _, i := range slices.Concat(p.outline.operations, p.outline.directives) {
		for word := range words(p.File.Statements[i].Text) {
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
	return isNumber(word[:last]) && strings.ContainsAny(word[last:], "bfBF")
}

// labelsNamed yields the labels among code that a statement's operands or arguments name, each
// with whether a number is added to it.
func (p *Program) labelsNamed(statement int) iter.Seq2[int, bool] {
	s := &p.File.Statements[statement]
	_, text := firstWord(s.Text)
	if s.Kind == syntax.Directive {
		_, text = grammar.SplitDirective(s.Text)
	}
	return func(yield func(label int, offset bool) bool) {
		for word, rest := range words(text) {
			if s.Syntax == syntax.ATT && word != "$" {
				word = strings.TrimPrefix(word, "$")
			}
			if isNumber(word[:1]) && !isLocalReference(word) {
				continue
			}
			if label := p.outline.findLabel(word, statement); label != nowhere && !yield(label, addsNumber(rest)) {
				return
			}
		}
	}
}

func addsNumber(text string) bool {
	text = strings.TrimLeft(text, " \t")
	number := strings.TrimLeft(text, "+- \t")
	word, _, _ := strings.Cut(number, ")")
	return number != text && number != "" && isNumber(number[:1]) && !isLocalReference(word)
}
