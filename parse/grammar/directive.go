package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

type Argument struct {
	Value *syntax.Expr // nil where it is left out, as in .p2align 4,,10
	Count *syntax.Expr // the 10 of .word 0:10; nil where not written
	Span  syntax.Span
}

// SplitDirective returns a directive's name in lower case, with its dot, and the text of its
// arguments. The assignment `size = 8` has the name .set, and is its own arguments.
func SplitDirective(text string) (name, arguments string) {
	if IsAssignment(text) {
		return ".set", text
	}
	end := chars.NameEnd(text, 0)
	return strings.ToLower(text[:end]), text[chars.SkipSpace(text, end):]
}

// Directive parses a directive. Its arguments are expressions and strings, with or
// without commas between them; @progbits and %function are symbols, sigil and all. An error
// is a *SpanError.
func Directive(text string) (name string, arguments []Argument, err error) {
	name, rest := SplitDirective(text)
	l := &lowering{quotesText: true, start: len(text) - len(rest)}
	parse := parseSpacedArguments
	if IsAssignment(text) || nextComma(rest, 0) < len(rest) {
		parse = parseArguments
	}
	// Each part between commas is parsed alone, so that a long list needs few shapes.
	for l.start < len(text) && l.err == nil {
		end := nextComma(text, l.start)
		if l.text = text[:end]; chars.SkipSpace(text, l.start) == end {
			arguments = append(arguments, Argument{Span: syntax.Span{From: end, To: end}})
		} else {
			arguments = append(arguments, parse(l)...)
		}
		l.start = chars.SkipSpace(text, end+1)
	}
	if l.err != nil {
		return name, nil, l.err
	}
	return name, arguments, nil
}

// nextComma returns the index of the first comma outside quotes from at on, or the text's length.
func nextComma(text string, at int) int {
	for at < len(text) && text[at] != ',' {
		at = chars.QuotedEnd(text, at)
	}
	return at
}

// Expr parses one expression. An error is a *SpanError.
func Expr(text string) (*syntax.Expr, error) {
	l := &lowering{text: text, quotesText: true}
	value := parseExpression(l)
	if l.err != nil {
		return nil, l.err
	}
	return value, nil
}

var (
	parseExpression = grammar(lexicon{nameStarts: "$"}, (*expression).lower)
	parseArguments  = grammar(lexicon{nameStarts: "$"}, (*argumentList).lower)
	// In a directive with no commas at all, `.word 1 -2` has two arguments.
	parseSpacedArguments = grammar(lexicon{nameStarts: "$", startsOperand: endsValue}, (*argumentList).lower)
)

func endsValue(token string) bool { return chars.IsNamePart(token[len(token)-1]) || token[0] == '\'' }

// IsAssignment matches `name = value`.
func IsAssignment(text string) bool {
	end := chars.NameEnd(text, chars.Skip(text, 0, func(c byte) bool { return c == '@' }))
	at := chars.SkipSpace(text, end)
	return end > 0 && chars.ByteAt(text, at) == '=' && chars.ByteAt(text, at+1) != '='
}

type argumentList struct {
	Items []*argument `parser:"(@@ (',' | '=')?)+"`
}

type argument struct {
	Pos, EndPos lexer.Position
	Type        lexer.Token `parser:"  ('@' | '%' | '#') @Name (?! '(')"`
	Value       *expression `parser:"| '#'? @@"`
	Count       *expression `parser:"  (':' @@)?"`
}

func (list *argumentList) lower(l *lowering) []Argument {
	arguments := make([]Argument, len(list.Items))
	for i, item := range list.Items {
		span := l.between(item.Pos, item.EndPos)
		arguments[i] = Argument{Span: span, Value: item.Value.lower(l), Count: item.Count.lower(l)}
		if item.Value == nil {
			arguments[i].Value = &syntax.Expr{Kind: syntax.Symbol, Text: l.text[span.From:span.To]}
		}
	}
	return arguments
}

// LabelEnd returns the index of the colon of the label that code starts with, or -1.
func LabelEnd(code string) int {
	end := chars.Skip(code, 0, func(c byte) bool { return chars.IsNamePart(c) || c == '@' || c == '?' })
	if chars.ByteAt(code, 0) == '"' {
		end = chars.StringEnd(code, 0)
	}
	if end <= 0 {
		return -1
	}
	colon := chars.SkipSpace(code, end)
	if chars.ByteAt(code, colon) != ':' || chars.ByteAt(code, colon+1) == ':' {
		return -1
	}
	return colon
}

func WithoutLabels(code string) string {
	for end := LabelEnd(code); end > 0; end = LabelEnd(code) {
		code = code[chars.SkipSpace(code, end+1):]
	}
	return code
}
