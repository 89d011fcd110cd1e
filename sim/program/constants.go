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

// Assignment returns the name and the value that a statement sets, if it is .set or one of its like.
func Assignment(s *syntax.Statement) (name string, value *syntax.Expr) {
	if s.Kind != syntax.Directive {
		return "", nil
	}
	if directive, rest := grammar.SplitDirective(s.Text); directive != ".set" && directive != ".equ" && directive != ".equiv" || !strings.ContainsAny(rest, ",= \t") {
		return "", nil
	}
	_, arguments, _ := grammar.Directive(s.Text)
	if len(arguments) != 2 || arguments[0].Value == nil || arguments[0].Value.Kind != syntax.Symbol {
		return "", nil
	}
	return arguments[0].Value.Text, arguments[1].Value
}

func findConstants(file *syntax.File) constants {
	c, waiting := constants{}, map[string]*syntax.Expr{}
	for i := range file.Statements {
		if name, e := Assignment(&file.Statements[i]); e != nil {
			_, again := c[name]
			value, err := e.Eval(c.resolve)
			c[name] = constant{value, !again && err == nil, again}
			if delete(waiting, name); err != nil && !again {
				waiting[name] = e
			}
		}
	}
	// A symbol may be set from one that is set later.
	var settle syntax.Resolver
	settle = func(symbol *syntax.Expr) (int64, error) {
		if e := waiting[symbol.Text]; e != nil {
			delete(waiting, symbol.Text)
			value, err := e.Eval(settle)
			c[symbol.Text] = constant{value: value, known: err == nil}
		}
		return c.resolve(symbol)
	}
	for name := range waiting {
		_, _ = settle(&syntax.Expr{Kind: syntax.Symbol, Text: name}) // what is not a number stays unknown
	}
	return c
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
