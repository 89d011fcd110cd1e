package grammar

import (
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/syntax"
)

// armOperands is the grammar of AArch64 operands, in GNU's and Apple's spellings.
type armOperands struct {
	Operands []*armOperand `parser:"@@ (',' @@)*"`
}

type armOperand struct {
	Pos, EndPos lexer.Position
	Address     []*armOperand `parser:"( '[' @@ (',' @@)* ']'"`
	List        *registerList `parser:"| @@"`
	Shift       *armShift     `parser:"| @@"`
	Sigil       string        `parser:"| @('#' | '=')?"`
	Relocation  lexer.Token   `parser:"  (':' @Name ':')?"`
	Value       *expression   `parser:"  @@"`
	Last        *expression   `parser:"  (':' @@)? )"` // of a range of SME slices
	Lane        []*armOperand `parser:"('[' @@ (',' @@)* ']')?"`
	WriteBack   bool          `parser:"@'!'?"`
}

type armShift struct {
	Name   lexer.Token `parser:"@('lsl' | 'lsr' | 'asr' | 'ror' | 'msl' | 'mul' | 'uxtb' | 'uxth' | 'uxtw' | 'uxtx' | 'sxtb' | 'sxth' | 'sxtw' | 'sxtx')"`
	Amount *expression `parser:"(?! Operator) '#'? @@"`
}

// registerList is {v0.4s, v1.4s} or {v0.4s - v3.4s}.
type registerList struct {
	Ranges []*registerRange `parser:"'{' (@@ (',' @@)*)? '}'"`
}

type registerRange struct {
	First lexer.Token   `parser:"@Name"`
	Slice []*armOperand `parser:"('[' @@ (',' @@)* ']')?"` // of an SME tile
	Last  lexer.Token   `parser:"('-' @Name)?"`
}

func (list *armOperands) lower(l *lowering) []syntax.Operand { return lowerAll(l, list.Operands) }

func (node *armOperand) lower(l *lowering) (operand syntax.Operand) {
	switch {
	case node.Address != nil:
		operand = syntax.Operand{Kind: syntax.Memory, Address: armAddress(l, lowerAll(l, node.Address))}
		operand.Address.PreIndex = node.WriteBack
	case node.List != nil:
		operand = node.List.lower(l)
	case node.Shift != nil:
		operand = syntax.Operand{Kind: syntax.Modifier, Name: l.keyword(node.Shift.Name), Value: node.Shift.Amount.lower(l)}
	default:
		operand = node.lowerValue(l)
	}
	if lane := lowerAll(l, node.Lane); len(lane) == 1 {
		operand.Lane = lane[0].Value
	} else if lane != nil {
		operand.Items = lane
	}
	if node.WriteBack && operand.Kind != syntax.Memory {
		operand.Suffix += "!"
	}
	operand.Span = l.between(node.Pos, node.EndPos)
	return operand
}

func (node *armOperand) lowerValue(l *lowering) syntax.Operand {
	e := node.Value
	if node.Sigil != "" || present(node.Relocation) {
		value := e.lower(l)
		if present(node.Relocation) {
			value = &syntax.Expr{Kind: syntax.Relocation, Op: l.keyword(node.Relocation), Left: value}
		} else if node.Sigil == "=" {
			value = &syntax.Expr{Kind: syntax.Relocation, Op: "literal", Left: value}
		}
		return syntax.Operand{Kind: syntax.Immediate, Sigil: node.Sigil == "#", Value: value}
	}
	// The grammar takes a governing predicate, p0/m, for a division.
	if len(e.Rest) == 1 && e.Rest[0].Operator.Value == "/" && e.First.isName() && Numbered(e.First.Atom.Value, "p", "pn") && e.Rest[0].Term.isName() {
		word := l.word(e.First.Atom)
		word.Suffix = "/" + l.keyword(e.Rest[0].Term.Atom)
		return word
	}
	operand := splitArrangement(l.value(e))
	if name := operand.Name; len(name) == 4 && (name[:3] == "uxt" || name[:3] == "sxt") {
		return syntax.Operand{Kind: syntax.Modifier, Name: name}
	}
	return operand
}

// splitArrangement moves the .4s of v0.4s to the suffix.
func splitArrangement(word syntax.Operand) syntax.Operand {
	stem, arrangement, ok := strings.Cut(word.Name, ".")
	if ok && (stem == "za" || Numbered(stem, "v", "z", "p", "pn") || Numbered(strings.TrimRight(stem, "hv"), "za")) {
		word.Name, word.Suffix = stem, "."+arrangement
	}
	return word
}

// armAddress sorts what stands between brackets: a base, then an offset or an index, then
// modifiers.
func armAddress(l *lowering, parts []syntax.Operand) *syntax.Address {
	address := &syntax.Address{Base: &parts[0]}
	if parts[0].Kind != syntax.Word {
		l.fail(parts[0].Span, "an address starts with a register")
	}
	for i := 1; i < len(parts); i++ {
		part := &parts[i]
		switch {
		case part.Kind == syntax.Modifier:
			address.Modifiers = append(address.Modifiers, *part)
		case i > 1 || part.Kind != syntax.Word && part.Kind != syntax.Immediate:
			l.fail(part.Span, "an address has a base, then an offset or an index, then a shift")
		case part.Kind == syntax.Word && (Numbered(part.Name, "x", "w", "z") || part.Name == "xzr" || part.Name == "wzr" || part.Name == "fp" || part.Name == "lr"):
			address.Index = part
		default:
			address.Displacement = part.Value
		}
	}
	return address
}

// lower writes out ranges, which wrap from register 31 to 0.
func (list *registerList) lower(l *lowering) syntax.Operand {
	const registers = 32
	var items []syntax.Operand
	for _, r := range list.Ranges {
		item := splitArrangement(l.word(r.First))
		item.Items = lowerAll(l, r.Slice)
		items = append(items, item)
		if !present(r.Last) {
			continue
		}
		last := splitArrangement(l.word(r.Last))
		stem := strings.TrimRight(item.Name, "0123456789")
		from, err1 := strconv.ParseUint(item.Name[len(stem):], 10, 5)
		to, err2 := strconv.ParseUint(strings.TrimPrefix(last.Name, stem), 10, 5)
		if err1 != nil || err2 != nil || last.Suffix != item.Suffix {
			l.fail(syntax.Span{From: item.Span.From, To: last.Span.To}, "this is not a range of registers")
			continue
		}
		for from != to {
			from = (from + 1) % registers
			last.Name = stem + strconv.FormatUint(from, 10)
			items = append(items, last)
		}
	}
	return syntax.Operand{Kind: syntax.List, Items: items}
}
