package grammar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// gpuOperands is the grammar of AMDGPU operands. Modifiers follow the operands, and commas
// are optional throughout, so only the instruction set can tell a flag such as glc from a
// symbol.
//
//	v[0:3], -|v4|, sext(s5)           Words named v[0:3], v4 and s5; neg, abs and sext are Decorations
//	[v10, v12]                        a List
//	offset:16 op_sel:[0,1]            Modifiers, with a Value and with Items
//	vmcnt(0) hwreg(HW_REG_MODE, 0, 4) Modifiers with Items, the first of which is the Value
//	:: v_dual_mov_b32 v1, v2          a Modifier named DualIssue: a mnemonic as Value, and its Items
type gpuOperands struct {
	Operands []*gpuOperand `parser:"','? (@@ (',' | '&' | '|' (?= Name '('))?)+"`
	Partner  lexer.Token   `parser:"(':' ':' @Name"`
	Second   []*gpuOperand `parser:" (@@ ','?)+)?"`
}

// DualIssue names the modifier that holds the second instruction of a pair.
const DualIssue = "::"

type gpuOperand struct {
	Pos, EndPos lexer.Position
	Key         lexer.Token   `parser:"  @Name ':' (?! ':')"`
	Argument    *gpuOperand   `parser:"  @@"`
	List        []*gpuOperand `parser:"| '[' (@@ ','?)+ ']'"`
	Negated     bool          `parser:"| @'-'?"`
	Source      *gpuSource    `parser:"  ( @@"`
	Absolute    *gpuAbsolute  `parser:"  | '|' @@ '|' )"`
	Value       *expression   `parser:"| @@"`
}

// gpuSource is a name with brackets after it: a range of registers, or a call.
type gpuSource struct {
	Name      lexer.Token   `parser:"@Name"`
	First     *expression   `parser:"( '[' @@"`
	Last      *expression   `parser:"  (':' @@)? ']'"`
	Arguments []*gpuOperand `parser:"| '(' (@@ ','?)+ ')' )"`
}

// gpuAbsolute is what stands between bars, where an expression would take the second for its own.
type gpuAbsolute struct {
	Source *gpuSource `parser:"  @@"`
	Term   *term      `parser:"| @@"`
}

// sourceModifiers are the calls that only decorate their operand.
var sourceModifiers = []string{"abs", "neg", "sext", "lit", "lit64"}

func (list *gpuOperands) lower(l *lowering) []syntax.Operand {
	operands := lowerAll(l, list.Operands)
	if present(list.Partner) {
		operands = append(operands, syntax.Operand{
			Kind: syntax.Modifier, Name: DualIssue, Span: l.span(list.Partner),
			Value: &syntax.Expr{Kind: syntax.Symbol, Text: l.keyword(list.Partner)}, Items: lowerAll(l, list.Second),
		})
	}
	return operands
}

func (node *gpuOperand) lower(l *lowering) (operand syntax.Operand) {
	span := l.between(node.Pos, node.EndPos)
	switch {
	case node.Value != nil:
		operand = gpuValue(l, node.Value)
	case node.Argument != nil:
		argument := node.Argument.lower(l)
		operand = syntax.Operand{Kind: syntax.Modifier, Name: l.keyword(node.Key), Value: argument.Value, Items: argument.Items}
	case node.List != nil:
		operand = syntax.Operand{Kind: syntax.List, Items: lowerAll(l, node.List)}
	case node.Source != nil:
		operand = node.Source.lower(l, span)
	case node.Absolute.Source != nil:
		operand = decorated(node.Absolute.Source.lower(l, span), "abs")
	default:
		operand = decorated(gpuValue(l, &expression{First: node.Absolute.Term}), "abs")
	}
	if node.Negated && node.Value == nil {
		operand = decorated(operand, "neg")
	}
	operand.Span = span
	return operand
}

// gpuValue lowers an expression, which may be a negated register or an image's dimension, 2D.
func gpuValue(l *lowering, e *expression) syntax.Operand {
	if t := e.First; len(e.Rest) == 0 && !present(t.Variant) {
		switch name := l.keyword(t.Atom); {
		case t.Atom.Type == nameToken && slices.Equal(t.Signs, []string{"-"}):
			word := decorated(l.word(t.Atom), "neg")
			word.Value = e.lower(l)
			return word
		case t.Atom.Type == numberToken && chars.ByteAt(name, 1) == 'd':
			return l.word(t.Atom)
		}
	}
	return l.value(e)
}

func (node *gpuSource) lower(l *lowering, span syntax.Span) syntax.Operand {
	name := l.keyword(node.Name)
	if node.Arguments != nil {
		items := lowerAll(l, node.Arguments)
		if len(items) == 1 && slices.Contains(sourceModifiers, name) {
			return decorated(items[0], name)
		}
		return syntax.Operand{Kind: syntax.Modifier, Name: name, Value: items[0].Value, Items: items}
	}
	first := registerNumber(l, node.First, span)
	last := first
	if node.Last != nil {
		last = registerNumber(l, node.Last, span)
	}
	if first == last {
		return syntax.Operand{Kind: syntax.Word, Name: fmt.Sprint(name, first)}
	}
	return syntax.Operand{Kind: syntax.Word, Name: fmt.Sprintf("%s[%d:%d]", name, first, last)}
}

func registerNumber(l *lowering, e *expression, span syntax.Span) int64 {
	number, ok := e.lower(l).Constant()
	if !ok {
		l.fail(span, "the register numbers in %s are not known constants", strings.TrimSpace(l.text[span.From:span.To]))
	}
	return number
}

func decorated(operand syntax.Operand, name string) syntax.Operand {
	operand.Decorations = append(operand.Decorations, syntax.Operand{Kind: syntax.Modifier, Name: name})
	return operand
}
