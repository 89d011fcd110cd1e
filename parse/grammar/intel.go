package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/syntax"
)

// intelOperands is the grammar of x86 operands in Intel syntax.
type intelOperands struct {
	Operands []*intelOperand `parser:"@@ (',' @@)*"`
}

type intelOperand struct {
	Pos, EndPos lexer.Position
	Stack       lexer.Token   `parser:"( @'st'"`
	Slot        lexer.Token   `parser:"  '(' @Number ')'"`
	Rounding    *decoration   `parser:"| @@"`
	Offset      *expression   `parser:"| 'offset' ('flat' ':')? @@"`
	Wrapped     *intelValue   `parser:"| '[' (?= Name 'ptr') @@ ']'"` // gcc's call [QWORD PTR 8[rax]]
	Value       *intelValue   `parser:"| ('short' (?= Name | Number))? @@ )"`
	Decorations []*decoration `parser:"@@*"`
}

type intelValue struct {
	Size     lexer.Token     `parser:"( @Name (?= 'ptr' | 'bcst')"`
	Kind     string          `parser:"  @Name"`
	BareSize lexer.Token     `parser:"| @('byte' | 'word' | 'dword' | 'qword') (?= '[') )?"`
	Segment  lexer.Token     `parser:"(@Name ':')?"`
	Outside  *expression     `parser:"( @@?"`
	Brackets []*intelBracket `parser:"  @@* )!"`
}

type intelBracket struct {
	Segment  lexer.Token `parser:"'[' (@Name ':')?"`
	Relative lexer.Token `parser:"(@'rel' (?= Name))?"`
	Sum      *expression `parser:"@@ ']'"`
}

func (list *intelOperands) lower(l *lowering) []syntax.Operand {
	operands := make([]syntax.Operand, 0, len(list.Operands))
	for _, node := range list.Operands {
		span := l.undecorated(node.Pos, node.EndPos, node.Decorations)
		var operand syntax.Operand
		switch {
		case present(node.Slot):
			operand = l.x86Word(node.Stack, node.Slot)
		case node.Rounding != nil:
			operand = node.Rounding.lower(l)
		case node.Offset != nil:
			operand = syntax.Operand{Kind: syntax.Immediate, Sigil: true, Value: node.Offset.lower(l)}
		case node.Wrapped != nil:
			operand = node.Wrapped.lower(l, span)
		default:
			operand = node.Value.lower(l, span)
		}
		operand.Span = span
		operands = decorate(l, operands, operand, node.Decorations)
	}
	return operands
}

func (v *intelValue) lower(l *lowering, span syntax.Span) syntax.Operand {
	address := &syntax.Address{Segment: l.optionalWord(v.Segment), Broadcast: v.Kind == "bcst"}
	switch {
	case present(v.BareSize):
		address.Size = l.keyword(v.BareSize)
	case v.Kind != "":
		address.Size = l.keyword(v.Size)
	case address.Segment == nil && len(v.Brackets) == 0:
		return l.value(v.Outside)
	}
	address.Displacement = v.Outside.lower(l)
	for _, bracket := range v.Brackets {
		if present(bracket.Segment) {
			address.Segment = l.optionalWord(bracket.Segment)
		}
		if present(bracket.Relative) {
			address.Base = &syntax.Operand{Kind: syntax.Word, Name: "rip", Span: l.span(bracket.Relative)}
		}
		bracket.addTo(l, address, span)
	}
	// Without a scale, either register may have been meant as the index.
	if base, index := address.Base, address.Index; index != nil && base != nil && address.Scale == 0 &&
		(index.Name == "rsp" || index.Name == "esp" || isX86Vector(base.Name)) {
		address.Base, address.Index = index, base
	} else if index == nil && base != nil && isX86Vector(base.Name) {
		address.Base, address.Index = nil, base
	}
	dropZeroIndex(address)
	return syntax.Operand{Kind: syntax.Memory, Address: address}
}

// addTo sorts the addends between brackets into base, index and displacement.
func (b *intelBracket) addTo(l *lowering, address *syntax.Address, span syntax.Span) {
	first, rest, negative := b.Sum.First, b.Sum.Rest, false
	for {
		n := 0
		for n < len(rest) && rest[n].Operator.Value != "+" && rest[n].Operator.Value != "-" {
			n++
		}
		addToAddress(address, l, &expression{First: first, Rest: rest[:n]}, negative, span)
		if n == len(rest) {
			return
		}
		first, negative, rest = rest[n].Term, rest[n].Operator.Value == "-", rest[n+1:]
	}
}

func addToAddress(a *syntax.Address, l *lowering, addend *expression, negative bool, span syntax.Span) {
	register, scale := scaledRegister(l, addend)
	switch {
	case register == nil && negative:
		a.Displacement = sum(a.Displacement, signed("-", addend.lower(l)))
	case register == nil:
		a.Displacement = sum(a.Displacement, addend.lower(l))
	case negative:
		l.fail(register.Span, "an address cannot subtract a register")
	case scale == nil && a.Base == nil:
		a.Base = register
	case a.Index != nil:
		l.fail(register.Span, "an address has at most a base and one index")
	default:
		if a.Index = register; scale != nil {
			l.setScale(a, scale.lower(l), span)
		}
	}
}

// scaledRegister matches rax, rax*4 and 4*rax.
func scaledRegister(l *lowering, addend *expression) (register *syntax.Operand, scale *term) {
	isRegister := func(t *term) bool { return t.isName() && IsX86Register(strings.ToLower(l.spelling(t.Atom))) }
	name := addend.First
	if len(addend.Rest) == 1 && addend.Rest[0].Operator.Value == "*" {
		if scale = addend.Rest[0].Term; !isRegister(name) {
			name, scale = scale, name
		}
	} else if len(addend.Rest) > 0 {
		return nil, nil
	}
	if !isRegister(name) {
		return nil, nil
	}
	return l.optionalWord(name.Atom), scale
}
