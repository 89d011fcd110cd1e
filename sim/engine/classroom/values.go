package classroom

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
)

func (m *Model) Name(operand *Operand) string { return m.info.Things[operand.Thing].Name }

// Input returns the value of one of an instruction's Reads. In a repeated region, which has
// no values, it is the register's name in brackets.
func (m *Model) Input(f *Flight, read int) string {
	access := f.Inst.Reads[read]
	if !f.Op.Valued || read >= len(f.Op.In) {
		return "[" + m.spelling(f.Inst, access) + "]"
	}
	return m.Format(access.Reg, f.Op.In[read])
}

// Result returns the name and value of an instruction's result, as far as it has them. One that fills two
// registers, as that of MIPS's mult does, is written as in "hi:lo" and "0:42".
func (m *Model) Result(f *Flight) (name, value string) {
	if len(f.Form.Writes) == 0 {
		return "", ""
	}
	first, last := &f.Form.Writes[0], &f.Form.Writes[len(f.Form.Writes)-1]
	if name, value = m.written(f, first); last.Access == first.Access || first.Class != isa.SpecialRegs || last.Class != isa.SpecialRegs {
		return name, value
	}
	lowName, low := m.written(f, last)
	return name + ":" + lowName, strings.TrimSuffix(value+":"+low, ":")
}

func (m *Model) written(f *Flight, write *Operand) (name, value string) {
	if f.Op.Valued && write.Access < len(f.Op.Out) {
		value = m.Format(f.Inst.Writes[write.Access].Reg, f.Op.Out[write.Access])
	}
	return m.Name(write), value
}

// Stored returns the value that a store stores.
func (m *Model) Stored(f *Flight) string {
	for i, access := range f.Inst.Reads {
		if !access.Address {
			return m.Input(f, i)
		}
	}
	return ""
}

// Address returns the address of an instruction's access, if it is real.
func (f *Flight) Address() string {
	if !f.Op.Valued || f.Op.Size == 0 {
		return ""
	}
	return fmt.Sprintf("%#x", f.Op.Address)
}

// Mnemonic returns the instruction's first word.
func (f *Flight) Mnemonic() string {
	mnemonic, _, _ := strings.Cut(f.Inst.Text, " ")
	return mnemonic
}

// largestDecimal is the magnitude above which an integer is more likely an address or a mask.
const largestDecimal = 1 << 20

// Integer writes a small number in decimal, and any other as Hex does.
func Integer(bits uint64) string {
	if n := int64(bits); -largestDecimal <= n && n <= largestDecimal {
		return strconv.FormatInt(n, 10)
	}
	return Hex(bits)
}

// Hex writes an address or a mask, less the upper half if that only repeats the sign.
func Hex(bits uint64) string {
	if int64(bits) == int64(int32(bits)) {
		bits = uint64(uint32(bits))
	}
	return fmt.Sprintf("%#x", bits)
}

// Format writes a register's bits as the number that they most likely are.
func (m *Model) Format(reg isa.Reg, bits uint64) string {
	if m.isa.Registers[reg].Class != isa.FloatRegs {
		return Integer(bits)
	}
	value := math.Float64frombits(bits)
	if upper := uint32(bits >> 32); upper == 0 || upper == math.MaxUint32 {
		value = float64(math.Float32frombits(uint32(bits))) // a single, bare or NaN-boxed
	}
	text := strconv.FormatFloat(value, 'g', 6, 64)
	if !strings.ContainsAny(text, ".eNI") {
		text += ".0"
	}
	return text
}
