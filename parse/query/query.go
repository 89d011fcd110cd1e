// Package query parses the language of filters.
package query

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// MaxBytes bounds a filter, and so how deeply it nests.
const MaxBytes = 4096

// Any is an expression that selects instructions: any one of its alternatives. `not` binds
// tightest, then `and`, which may be left out, then `or`.
type Any struct {
	Alternatives []*All `parser:"@@ (('or' | '||' | '|') @@)*"`
}

// All holds if all its factors do.
type All struct {
	Factors []*Factor `parser:"@@ (('and' | '&&' | '&')? @@)*"`
}

// Factor has one of its fields set.
type Factor struct {
	Not   *Factor `parser:"  ('not' | '!') @@"`
	Group *Any    `parser:"| '(' @@ ')'"`
	Term  *Term   `parser:"| (?! 'and' | 'or') @@"`
}

// Term is a word alone, or a key, a relation and a value: wait>3.
type Term struct {
	Key      *Word  `parser:"@@"`
	Relation string `parser:"( @Relation"`
	Value    *Word  `parser:"  @@ )?"`
}

// Word is a word or a quoted phrase.
type Word struct {
	Pos    lexer.Position
	Bare   string `parser:"  @Word"`
	Quoted string `parser:"| @Quoted"`
}

// Text returns the word without its quotes.
func (w *Word) Text() string {
	if w.Quoted != "" {
		return w.Quoted[1 : len(w.Quoted)-1]
	}
	return w.Bare
}

func (w *Word) Fault(message, hint string) *syntax.SpanError {
	return &syntax.SpanError{Span: syntax.Span{From: w.Pos.Offset, To: w.Pos.Offset + len(w.Bare) + len(w.Quoted)}, Message: message, Hint: hint}
}

var filterParser = sync.OnceValue(func() *participle.Parser[Any] {
	const letter = `[^\s():<>=!&|"]`
	return participle.MustBuild[Any](
		participle.Lexer(lexer.MustSimple([]lexer.SimpleRule{
			{Name: "space", Pattern: `\s+`},
			{Name: "Quoted", Pattern: `"[^"]*"|'[^']*'`},
			{Name: "Relation", Pattern: `[<>!=]=|[:<>=]`},
			{Name: "Punctuation", Pattern: `&&?|\|\|?|[()!]`},
			// The brackets of 8(%rsp) and st(1), and the colons of shop::total, are part of the word.
			{Name: "Word", Pattern: `(?:st|` + letter + `*\d)\([^\s()]*\)|` + letter + `+(?:::` + letter + `+)*`},
		})),
		participle.CaseInsensitive("Word"),
		participle.UseLookahead(0),
	)
})

// Parse parses a filter that is not blank. An error is a *SpanError.
func Parse(text string) (*Any, error) {
	if len(text) > MaxBytes {
		return nil, &syntax.SpanError{Message: fmt.Sprintf("the filter is longer than the limit of %d bytes", MaxBytes)}
	}
	filter, err := filterParser().ParseString("", text)
	fault, failed := errors.AsType[participle.Error](err)
	if !failed {
		return filter, err
	}
	at := fault.Position().Offset
	word, _ := chars.FirstWord(text[at:])
	problem := &syntax.SpanError{Span: syntax.Span{From: at, To: at + len(word)}, Message: fmt.Sprintf("unexpected %q", word)}
	switch lower := strings.ToLower(word); {
	case word == "" && strings.Count(text, "(") > strings.Count(text, ")"):
		problem.Message = `a ")" is missing`
	case word == "":
		problem.Message = "the filter ends too soon"
	case word[0] == '"':
		problem.Message = "this quote is never closed"
	case lower == "and" || lower == "or":
		problem.Hint = "for the instruction, write op:" + lower
	}
	return nil, problem
}
