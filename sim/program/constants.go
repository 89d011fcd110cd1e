package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// constants holds the symbols that a file sets once, to a number. An instruction's form, and a
// pseudo-instruction's expansion, depend on their values.
type constants map[string]constant

type constant struct {
	value        int64
	known, again bool // it is not known if it is set again, or to something other than a number
}

// Redefines reports whether the file sets a symbol more than once.
func (p *Program) Redefines(symbol string) bool { return p.constants[symbol].again }

func findConstants(file *syntax.File) constants {
	c := constants{}
	for i := range file.Statements {
		if s := &file.Statements[i]; s.Kind == syntax.Directive {
			if name, rest := grammar.SplitDirective(s.Text); (name == ".set" || name == ".equ" || name == ".equiv") && strings.ContainsAny(rest, ",= \t") {
				c.define(s.Text)
			}
		}
	}
	return c
}

func (c constants) define(directive string) {
	_, arguments, err := grammar.Directive(directive)
	if err != nil || len(arguments) != 2 || arguments[0].Value == nil || arguments[1].Value == nil {
		return
	}
	name := arguments[0].Value.Text
	_, again := c[name]
	value, err := arguments[1].Value.Eval(c.resolve)
	c[name] = constant{value, !again && err == nil, again}
}

func (c constants) resolve(e *syntax.Expr) (int64, error) {
	if symbol := c[e.Text]; symbol.known && e.Kind == syntax.Symbol {
		return symbol.value, nil
	}
	return 0, errors.ErrUnsupported
}

// fold returns an instruction with numbers in place of constant expressions.
func (c constants) fold(in *syntax.Instruction) *syntax.Instruction {
	if len(c) == 0 {
		return in
	}
	folded := *in
	folded.Operands = slices.Clone(in.Operands)
	for i := range folded.Operands {
		operand := &folded.Operands[i]
		if value := c.number(operand.Value); value != nil {
			if operand.Value = value; operand.Kind == syntax.Word {
				operand.Kind, operand.Name = syntax.Immediate, ""
			}
		}
		if operand.Address == nil {
			continue
		}
		if value := c.number(operand.Address.Displacement); value != nil {
			address := *operand.Address
			address.Displacement, operand.Address = value, &address
		}
	}
	return &folded
}

func (c constants) number(e *syntax.Expr) *syntax.Expr {
	if e == nil {
		return nil
	}
	value, err := e.Eval(c.resolve)
	if err != nil {
		return nil
	}
	return &syntax.Expr{Kind: syntax.Integer, Int: value}
}
