package grammar

import (
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

const (
	nameToken lexer.TokenType = iota + 1
	numberToken
	stringToken
	characterToken
	registerToken
	operatorToken
	punctuationToken
)

// lexicon is participle's lexer for operands. It is written by hand because a lexer made of
// regular expressions costs more to build than a short run takes.
type lexicon struct {
	registerSigil byte   // starts a Register token
	nameStarts    string // may start a name, besides letters, _ and .
	demangled     bool   // names may be C++'s or Rust's, as Compiler Explorer shows them
	// startsOperand, where commas are optional, tells whether a spaced sign or parenthesis
	// begins a new operand rather than continuing the previous token's expression.
	startsOperand func(previous string) bool
}

func (lexicon) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Name": nameToken, "Number": numberToken, "String": stringToken,
		"Character": characterToken, "Register": registerToken, "Operator": operatorToken,
		"Punctuation": punctuationToken,
	}
}

func (x lexicon) Lex(_ string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	return &tokenizer{lexicon: x, text: string(text)}, err
}

func (x lexicon) LexString(_, text string) (lexer.Lexer, error) {
	return &tokenizer{lexicon: x, text: text}, nil
}

type tokenizer struct {
	lexicon
	text     string
	at       int
	depth    int
	count    int
	previous string
}

func (t *tokenizer) Next() (lexer.Token, error) {
	from := chars.SkipSpace(t.text, t.at)
	token := lexer.Token{Type: lexer.EOF, Pos: lexer.Position{Offset: from}}
	if from == len(t.text) {
		return token, nil
	}
	if t.count++; t.count > syntax.MaxTokens {
		return token, &syntax.SpanError{Span: syntax.Span{From: from, To: from}, Message: fmt.Sprintf("this is longer than the limit of %d numbers, names and operators", syntax.MaxTokens)}
	}
	if from > t.at && t.impliesComma(from) {
		token.Type, token.Value = punctuationToken, ","
		t.at = from
		return token, nil
	}
	token.Type, t.at = t.scan(from)
	if t.at < 0 {
		return token, &syntax.SpanError{Span: syntax.Span{From: from, To: len(t.text)}, Message: "this quote is never closed"}
	}
	token.Value = t.text[from:t.at]
	t.previous = token.Value
	switch token.Value {
	case "(", "[", "{":
		if t.depth++; t.depth > syntax.MaxNesting {
			return token, &syntax.SpanError{Span: syntax.Span{From: from, To: t.at}, Message: fmt.Sprintf("brackets nest deeper than the limit of %d", syntax.MaxNesting)}
		}
	case ")", "]", "}":
		t.depth--
	}
	return token, nil
}

// impliesComma reports whether the space before text[at] stands for a comma, as in `addi t0 t0 -1`.
func (t *tokenizer) impliesComma(at int) bool {
	if t.startsOperand == nil || t.depth > 0 || t.previous == "" || !strings.Contains("+-(%", t.text[at:at+1]) {
		return false
	}
	attached := at+1 < len(t.text) && !chars.IsSpace(t.text[at+1])
	return attached && t.startsOperand(t.previous)
}

// scan returns the type and end of the token at text[from]; the end is -1 for an open quote.
func (t *tokenizer) scan(from int) (lexer.TokenType, int) {
	text := t.text
	c, next := text[from], chars.ByteAt(text, from+1)
	switch {
	case chars.IsDigit(c), c == '.' && chars.IsDigit(next):
		return numberToken, numberEnd(text, from)
	case t.demangled && t.previous != "%" && (chars.IsNameStart(c) || strings.HasPrefix(text[from:], anonymousNamespace)):
		return nameToken, decoratedEnd(text, from, demangledEnd(text, from))
	case chars.IsNameStart(c), strings.IndexByte(t.nameStarts, c) >= 0:
		return nameToken, decoratedEnd(text, from, chars.NameEnd(text, from+1))
	case c == t.registerSigil && chars.IsLetter(next):
		return registerToken, chars.NameEnd(text, from+1)
	case c == '"':
		return stringToken, chars.StringEnd(text, from)
	case c == '\'':
		return characterToken, chars.CharacterEnd(text, from)
	}
	if from+2 <= len(text) && precedence(text[from:from+2]) > 0 {
		return operatorToken, from + 2
	}
	if precedence(text[from:from+1]) > 0 {
		return operatorToken, from + 1
	}
	return punctuationToken, from + 1
}

// decoratedEnd extends the name text[from:end] where @ is part of it, as on Windows, rather than
// the start of a relocation: __real@3f800000, $LL4@dot.
func decoratedEnd(text string, from, end int) int {
	if chars.ByteAt(text, end) == '@' && (chars.IsDigit(chars.ByteAt(text, end+1)) || strings.HasPrefix(text[from:], "$l")) {
		return chars.NameEnd(text, end+1)
	}
	return end
}

// numberEnd takes in any letters too, so that 1b, 0FFh and 1to8 are each one token.
func numberEnd(text string, from int) int {
	exponent := byte('e')
	if chars.ByteAt(text, from+1)|0x20 == 'x' {
		exponent = 'p'
	}
	end := chars.NameEnd(text, from)
	if sign := chars.ByteAt(text, end); (sign == '+' || sign == '-') && text[end-1]|0x20 == exponent && chars.IsDigit(chars.ByteAt(text, end+1)) {
		return chars.NameEnd(text, end+1)
	}
	return end
}
