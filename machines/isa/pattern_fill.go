package isa

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// fill writes one instruction of an expansion.
func (m *Matcher) fill(template, op string, in *syntax.Instruction) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(template, "{")
		b.WriteString(before)
		if !found {
			return strings.TrimSpace(b.String())
		}
		var field string
		field, template, _ = strings.Cut(rest, "}")
		switch index, part, _ := strings.Cut(field, "."); index {
		case "op":
			b.WriteString(op)
		case "*":
			b.WriteString(strings.TrimSpace(in.Text[in.Span.To:]))
		default:
			b.WriteString(m.part(in, &in.Operands[index[0]-'0'], part))
		}
	}
}

// part spells a piece of an operand.
func (m *Matcher) part(in *syntax.Instruction, op *syntax.Operand, part string) string {
	e := op.Value
	if op.Kind == syntax.Memory {
		e = cmp.Or(op.Address.Displacement, &syntax.Expr{})
	}
	switch part {
	case "":
		return TextOf(in, op)
	case "base":
		return m.part(in, op.Address.Base, "")
	case "offset":
		return e.String()
	case "next":
		return m.NextRegister(op)
	}
	value, known := m.Constant(e)
	switch {
	case part == "single" || part == "low" || part == "high":
		if e.Kind == syntax.Float {
			return floatPart(e.Float, part)
		}
		if known {
			return floatPart(float64(value), part)
		}
	case known:
		return m.numberPart(value, part)
	case part == "negative":
		return "-(" + e.String() + ")"
	}
	return "%" + part + "(" + e.String() + ")"
}

// numberPart splits a number so that lui of hi plus the signed lo, or lui of top with the
// unsigned lower, makes 32 bits of it. Upper is all the bits above lower.
func (m *Matcher) numberPart(value int64, part string) string {
	lo := value << (64 - m.LowBits) >> (64 - m.LowBits)
	switch part {
	case "hi":
		return fmt.Sprintf("%#x", uint32(value-lo)>>m.LowBits)
	case "top":
		return fmt.Sprintf("%#x", uint32(value)>>m.LowBits)
	case "lower":
		return fmt.Sprintf("%#x", value&(1<<m.LowBits-1))
	case "lo":
		value = lo
	case "upper":
		value >>= m.LowBits
	case "negative":
		value = -value
	}
	return strconv.FormatInt(value, 10)
}

// floatPart gives the bits of a single, or the low or high word of a double.
func floatPart(value float64, part string) string {
	bits := uint32(math.Float64bits(value))
	switch part {
	case "single":
		bits = math.Float32bits(float32(value))
	case "high":
		bits = uint32(math.Float64bits(value) >> 32)
	}
	return fmt.Sprintf("%#x", bits)
}
