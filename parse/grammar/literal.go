package grammar

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// parseNumber reads a token that starts with a digit: an integer, a floating-point number or
// a reference to a numbered label.
func parseNumber(text string) (*syntax.Expr, error) {
	body, last := text[:len(text)-1], text[len(text)-1]|0x20
	if (last == 'b' || last == 'f') && chars.All(body, chars.IsDigit) {
		return &syntax.Expr{Kind: syntax.Symbol, Text: strings.ToLower(text)}, nil
	}
	digits, base := text, 0
	switch {
	case last == 'h':
		digits, base = body, 16
	case chars.All(text, chars.IsDigit) && strings.ContainsAny(text, "89"):
		base = 10
	case last == 'l' || last == 'u':
		digits = strings.TrimRight(text, "uUlL") // from C headers
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err == nil {
		return &syntax.Expr{Kind: syntax.Integer, Int: int64(n)}, nil
	}
	if errors.Is(err, strconv.ErrRange) && !strings.ContainsAny(text, ".+-") {
		return nil, fmt.Errorf("%s does not fit in 64 bits", text)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return nil, fmt.Errorf("%s is not a number", text)
	}
	return &syntax.Expr{Kind: syntax.Float, Float: f}, nil
}

// Literals yields the start and end of each number and string in a statement.
func Literals(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for at, end := 0, 0; at < len(text); at = end {
			c := text[at]
			if end = chars.QuotedEnd(text, at); chars.IsDigit(c) {
				end = numberEnd(text, at)
			} else if chars.IsNamePart(c) {
				end = chars.NameEnd(text, at)
			}
			if (c == '"' || chars.IsDigit(c)) && !yield(at, end) {
				return
			}
		}
	}
}
