package cpp

import (
	"errors"
	"slices"
	"strings"
)

// substitution puts a call's arguments into a macro's body.
type substitution struct {
	*macro
	p                   *preprocessor
	arguments, expanded [][]token
	depth               int
	owesSpace           bool // an empty argument had a space before it
}

func (s *substitution) apply(body []token) (out []token, err error) {
	leftEmpty, afterArgument := false, false
	for i := 0; i < len(body); i++ {
		pasted := body[i].text == "##" && i+1 < len(body)
		if pasted {
			i++
		}
		t := body[i]
		var operand []token
		if operand, i, err = s.operand(body, i, pasted); err == nil {
			err = s.p.spend(operand...)
		}
		if err != nil {
			return nil, err
		}
		isArgument, from := slices.Contains(s.parameters, t.text), len(out)
		switch last := len(out) - 1; {
		case pasted && last >= 0 && out[last].text == "," && s.variadic && t.text == s.parameters[len(s.parameters)-1]:
			if out = append(out, operand...); len(operand) == 0 {
				out = out[:last] // GNU's `, ## __VA_ARGS__`
			}
		case pasted && !leftEmpty && len(operand) > 0:
			joined := tokenize(out[last].text + operand[0].text)
			if len(joined) > 0 {
				joined[0].spaced, joined[0].edge = out[last].spaced, out[last].edge
			}
			if err := s.p.spend(joined...); err != nil {
				return nil, err
			}
			out = append(append(out[:last], joined...), operand[1:]...)
		case len(operand) > 0:
			out = append(out, operand...)
			out[from].spaced, out[from].edge = t.spaced && !pasted || s.owesSpace, isArgument || afterArgument
			s.owesSpace = false
		default:
			s.owesSpace = s.owesSpace || t.spaced && !pasted
		}
		leftEmpty, afterArgument = len(operand) == 0 && (!pasted || leftEmpty), isArgument
	}
	return out, nil
}

// operand returns what stands for body[i], and the index of the last token that this takes.
func (s *substitution) operand(body []token, i int, pasted bool) (_ []token, last int, err error) {
	next := ""
	if i+1 < len(body) {
		next = body[i+1].text
	}
	if n := slices.Index(s.parameters, next); body[i].text == "#" && n >= 0 {
		return []token{{text: quote(s.arguments[n])}}, i + 1, nil
	}
	if body[i].text == "__VA_OPT__" && s.variadic && next == "(" {
		end := closingBracket(body, i+1)
		if end < 0 || s.depth > MaxNesting {
			return nil, i, errors.New("__VA_OPT__ has no closing bracket")
		}
		if len(s.arguments[len(s.arguments)-1]) == 0 {
			return nil, end, nil
		}
		inner := *s
		inner.depth++
		tokens, err := inner.apply(body[i+2 : end])
		return tokens, end, err
	}
	n := slices.Index(s.parameters, body[i].text)
	switch {
	case n < 0:
		return body[i : i+1], i, nil
	case pasted || next == "##":
		return s.arguments[n], i, nil
	case s.expanded[n] == nil:
		s.expanded[n], err = s.p.expand(s.arguments[n], nil, s.depth+1)
	}
	return s.expanded[n], i, err
}

// closingBracket returns the index of the bracket that closes the one at open, or -1.
func closingBracket(tokens []token, open int) int {
	for i, depth := open, 0; i < len(tokens); i++ {
		switch tokens[i].text {
		case "(":
			depth++
		case ")":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// quote is the # operator.
func quote(argument []token) string {
	argument = slices.Clone(argument)
	for i, t := range argument {
		if argument[i].edge = false; t.text[0] == '"' || t.text[0] == '\'' {
			argument[i].text = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(t.text)
		}
	}
	return `"` + spell(argument) + `"`
}
