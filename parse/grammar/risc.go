package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// riscOperands is the grammar of RISC-V and MIPS operands. It takes every dialect at once:
// commas are optional or doubled as in MARS and SPIM, and an immediate may have the textbooks' #.
type riscOperands struct {
	Operands []*riscOperand `parser:"','* (@@ ','*)+"`
}

type riscOperand struct {
	Pos, EndPos lexer.Position
	List        *registerList `parser:"  @@"`
	Hash        bool          `parser:"| @'#'?"`
	Value       *expression   `parser:"  @@"`
	Base        lexer.Token   `parser:"  ('(' @Name ')')?"`
	Lane        *expression   `parser:"  ('[' @@ ']')?"`
}

func (list *riscOperands) lower(l *lowering) []syntax.Operand { return lowerAll(l, list.Operands) }

func (node *riscOperand) lower(l *lowering) (operand syntax.Operand) {
	switch {
	case node.List != nil:
		operand = node.List.lower(l)
	case present(node.Base):
		operand = syntax.Operand{Kind: syntax.Memory, Address: &syntax.Address{Base: l.optionalWord(node.Base), Displacement: node.Value.lower(l)}}
	case node.Hash:
		operand = syntax.Operand{Kind: syntax.Immediate, Sigil: true, Value: node.Value.lower(l)}
	default:
		if base, ok := bracketedRegister(node.Value); ok {
			operand = syntax.Operand{Kind: syntax.Memory, Address: &syntax.Address{Base: l.optionalWord(base)}}
		} else if operand = l.value(node.Value); strings.HasSuffix(operand.Name, ".t") && Numbered(strings.TrimSuffix(operand.Name, ".t"), "v") {
			operand.Name, operand.Suffix = strings.TrimSuffix(operand.Name, ".t"), ".t"
		}
	}
	operand.Span, operand.Lane = l.between(node.Pos, node.EndPos), node.Lane.lower(l)
	return operand
}

// joinAddress reads `lw a0 4 sp` as Ripes does, to which brackets are only spaces. With a symbol
// in the middle a store is GNU's, whose last register is a temporary; Ripes lets any store name one.
func joinAddress(mnemonic string, operands []syntax.Operand) []syntax.Operand {
	if len(operands) != 3 || !chars.HasWord(" lb lbu lh lhu lw lwu ld sb sh sw sd ", mnemonic) || operands[2].Kind != syntax.Word || !IsRISCRegister(operands[2].Value.Text) {
		return operands
	}
	offset, base := operands[1], operands[2]
	if offset.Kind == syntax.Memory && mnemonic[0] == 's' {
		return operands[:2]
	}
	if _, constant := offset.Value.Constant(); !constant {
		return operands
	}
	span := syntax.Span{From: offset.Span.From, To: base.Span.To}
	return []syntax.Operand{operands[0], {Kind: syntax.Memory, Span: span, Address: &syntax.Address{Base: &base, Displacement: offset.Value}}}
}

// bracketedRegister matches (a0), which the grammar takes for an expression.
func bracketedRegister(e *expression) (lexer.Token, bool) {
	if t := e.First; len(e.Rest) == 0 && t.Inner != nil && len(t.Signs) == 0 && !present(t.Function) {
		name, ok := t.Inner.name()
		return name, ok && IsRISCRegister(name.Value)
	}
	return lexer.Token{}, false
}
