package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
)

// ExprKind is the shape of an expression's node.
type ExprKind uint8

const (
	Integer ExprKind = iota
	Float
	Symbol
	String
	Unary      // Op applied to Left
	Binary     // Left Op Right
	Relocation // %hi(Left), :lo12:Left or Left@PLT; Op is the lower-case name without sigils
)

// Expr is an assembler's constant expression.
type Expr struct {
	Kind        ExprKind
	Int         int64
	Float       float64
	Text        string // a Symbol's name in its own case (1b and 1f too); a String's bytes
	Op          string
	Left, Right *Expr
}

// Has reports whether any part of an expression, which may be nil, matches.
func (e *Expr) Has(match func(*Expr) bool) bool {
	return e != nil && (match(e) || e.Left.Has(match) || e.Right.Has(match))
}

// HasExpr reports whether any part of any operand matches.
func (in *Instruction) HasExpr(match func(*Expr) bool) bool {
	return slices.ContainsFunc(in.Operands, func(o Operand) bool {
		return o.Value.Has(match) || o.Address != nil && o.Address.Displacement.Has(match)
	})
}

// Resolver gives the value of a Symbol or a Relocation node.
type Resolver func(*Expr) (int64, error)

// Eval computes an integer expression as GNU as does, where a true comparison is -1. With a
// nil resolver, symbols are errors.
func (e *Expr) Eval(resolve Resolver) (int64, error) {
	switch e.Kind {
	case Integer:
		return e.Int, nil
	case Symbol, Relocation:
		if resolve == nil {
			return 0, fmt.Errorf("%s is not a constant", e)
		}
		return resolve(e)
	case Float, String:
		return 0, fmt.Errorf("%s is not an integer", e)
	}
	left, err := e.Left.Eval(resolve)
	if err != nil {
		return 0, err
	}
	if e.Kind == Unary {
		return applyUnary(e.Op, left), nil
	}
	right, err := e.Right.Eval(resolve)
	if err != nil {
		return 0, err
	}
	if right == 0 && (e.Op == "/" || e.Op == "%") {
		return 0, errors.New("division by zero")
	}
	return ApplyBinary(e.Op, left, right), nil
}

// Constant returns the value of an integer expression that has no symbols. An expression that
// was left out (nil) is 0.
func (e *Expr) Constant() (value int64, ok bool) {
	if e == nil {
		return 0, true
	}
	value, err := e.Eval(func(*Expr) (int64, error) { return 0, errors.ErrUnsupported })
	return value, err == nil
}

func applyUnary(op string, a int64) int64 {
	switch op {
	case "-":
		return -a
	case "~":
		return ^a
	}
	return Truth(a == 0)
}

func ApplyBinary(op string, a, b int64) int64 {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return a % b
	case "<<":
		return a << uint64(b)
	case ">>":
		return int64(uint64(a) >> uint64(b))
	case "|":
		return a | b
	case "&":
		return a & b
	case "^":
		return a ^ b
	case "&&":
		return Truth(a != 0 && b != 0)
	case "||":
		return Truth(a != 0 || b != 0)
	case "!=", "<>":
		return -Truth(a != b)
	}
	return -Truth(a < b && op[0] == '<' || a > b && op[0] == '>' || a == b && strings.HasSuffix(op, "="))
}

func Truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// String writes the expression back, with relocations as %name(operand).
func (e *Expr) String() string {
	switch e.Kind {
	case Integer:
		return strconv.FormatInt(e.Int, 10)
	case Float:
		text := strconv.FormatFloat(e.Float, 'g', -1, 64)
		if chars.All(strings.TrimPrefix(text, "-"), chars.IsDigit) {
			text += ".0"
		}
		return text
	case Symbol:
		return e.Text
	case String:
		return strconv.Quote(e.Text)
	case Unary:
		return e.Op + e.Left.operand()
	case Relocation:
		return "%" + e.Op + "(" + e.Left.String() + ")"
	}
	return e.Left.operand() + e.Op + e.Right.operand()
}

// operand brackets every inner operation, since assemblers and C disagree on precedence.
func (e *Expr) operand() string {
	if e.Kind == Binary {
		return "(" + e.String() + ")"
	}
	return e.String()
}
