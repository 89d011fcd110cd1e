package cpp

// The expression of an #if is C's, in 64 bits. Its operators bind in another order than the
// assembler's, and it has unsigned numbers and ?:, so it is read here.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

type number struct {
	value    int64
	unsigned bool
}

func truth(holds bool) number { return number{value: syntax.Truth(holds)} }

func (p *preprocessor) evaluate(tokens []token) (bool, error) {
	e := evaluator{p: p}
	// The operand of defined is a name, and must not be expanded.
	tokens = slices.Clone(tokens)
	for i, t := range tokens {
		if t.text == "defined" {
			if operand := slices.IndexFunc(tokens[i+1:], token.isName); operand >= 0 {
				tokens[i+1+operand].painted = true
			}
		}
	}
	if e.tokens, e.err = p.expand(tokens, nil, 0); e.err != nil {
		return false, e.err
	}
	n := e.expression(0, true)
	if len(e.tokens) > 0 {
		e.fail("an operator")
	}
	return n.value != 0, e.err
}

type evaluator struct {
	p      *preprocessor
	tokens []token
	depth  int
	err    error
}

func (e *evaluator) peek() string {
	if len(e.tokens) == 0 || e.err != nil {
		return ""
	}
	return e.tokens[0].text
}

func (e *evaluator) take(text string) bool {
	found := text != "" && e.peek() == text
	if found {
		e.tokens = e.tokens[1:]
	}
	return found
}

func (e *evaluator) fail(wanted string) {
	e.err = cmp.Or(e.err, fmt.Errorf("#if expects %s before %s", wanted, cmp.Or(e.peek(), "the end of the line")))
}

func (e *evaluator) expect(text string) {
	if !e.take(text) {
		e.fail(text)
	}
}

// levels has the operators, from the loosest.
var levels = [...][]string{{"?"}, {"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

// expression reads operators of a level or tighter. An operand that C would not evaluate is
// not live, and may divide by zero.
func (e *evaluator) expression(least int, live bool) number {
	if e.depth++; e.depth > MaxNesting {
		e.err = cmp.Or(e.err, fmt.Errorf("the expression nests deeper than the limit of %d", MaxNesting))
		return number{}
	}
	defer func() { e.depth-- }()
	left := e.operand(live)
	for {
		op := e.peek()
		level := slices.IndexFunc(levels[:], func(ops []string) bool { return slices.Contains(ops, op) })
		if level < least || !e.take(op) {
			return left
		}
		holds := left.value != 0
		if op == "?" {
			yes := e.expression(0, live && holds)
			e.expect(":")
			no := e.expression(0, live && !holds)
			left = number{map[bool]int64{true: yes.value, false: no.value}[holds], yes.unsigned || no.unsigned}
			continue
		}
		right := e.expression(level+1, live && (op != "&&" || holds) && (op != "||" || !holds))
		if right.value == 0 && (op == "/" || op == "%") {
			if right.value = 1; live {
				e.err = cmp.Or(e.err, errors.New("division by zero in #if"))
			}
		}
		left = apply(op, left, right)
	}
}

func (e *evaluator) operand(live bool) number {
	text := e.peek()
	switch {
	case e.take("("):
		n := e.expression(0, live)
		e.expect(")")
		return n
	case e.take("!"):
		return truth(e.expression(len(levels), live).value == 0)
	case e.take("~"):
		return apply("^", e.expression(len(levels), live), number{value: -1})
	case e.take("-"), e.take("+"):
		return apply(text, number{}, e.expression(len(levels), live))
	case e.take("defined"):
		return e.defined()
	case e.take("__has_include"):
		return e.hasInclude()
	case text != "" && isNameStart(text[0]):
		e.take(text)
		return number{}
	}
	n, ok := literal(text)
	if !ok {
		e.fail("a whole number")
	}
	e.take(text)
	return n
}

func (e *evaluator) defined() number {
	bracketed := e.take("(")
	name, err := macroName(e.tokens)
	if e.err = cmp.Or(e.err, err); e.take(name) && bracketed {
		e.expect(")")
	}
	return truth(e.p.isDefined(name))
}

func (e *evaluator) hasInclude() number {
	end := closingBracket(e.tokens, 0)
	if e.peek() != "(" || end < 0 {
		e.fail("a file's name in brackets")
		return number{}
	}
	request, err := e.p.request(e.tokens[1:end])
	if e.tokens, e.err = e.tokens[end+1:], err; err == nil {
		_, err = e.p.Open(request)
	}
	return truth(err == nil)
}

func literal(text string) (number, bool) {
	if inside, ok := strings.CutPrefix(text, "'"); ok {
		c, _, rest, err := strconv.UnquoteChar(strings.Replace(inside, `\0'`, `\000'`, 1), '\'')
		return number{value: int64(c)}, err == nil && rest == "'"
	}
	digits := strings.TrimRight(text, "uUlL")
	n, err := strconv.ParseUint(digits, 0, 64)
	return number{int64(n), int64(n) < 0 || strings.ContainsAny(text[len(digits):], "uU")}, err == nil
}

func apply(op string, a, b number) number {
	switch op {
	case "&&", "||":
		return number{value: syntax.ApplyBinary(op, a.value, b.value)}
	case "<<", ">>":
		b.unsigned = a.unsigned // a shift has the type of its left side
	}
	unsigned, x, y := a.unsigned || b.unsigned, uint64(a.value), uint64(b.value)
	switch {
	case strings.Contains("== != <= >=", op):
		// Flipping the sign bits orders unsigned numbers as signed ones.
		flip := syntax.Truth(unsigned) << 63
		return truth(syntax.ApplyBinary(op, a.value^flip, b.value^flip) != 0)
	case op == "/" && unsigned:
		return number{int64(x / y), true}
	case op == "%" && unsigned:
		return number{int64(x % y), true}
	case op == ">>" && !unsigned: // the assembler's shifts in zeros
		return number{value: a.value >> y}
	}
	return number{syntax.ApplyBinary(op, a.value, b.value), unsigned}
}
