package assemble

import (
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/binary/encoding"
	"github.com/pipescope/pipescope/parse/syntax"
)

// A RISC-V branch or jump has a short form and longer ones, and which it needs depends on the sizes
// of all that it crosses. So each starts at its shortest, and the program is laid out again with
// those that did not reach made longer. Nothing shrinks, so this ends.

// reach is how long a statement's branch or jump has to be.
type reach uint8

const (
	shortest     reach = iota
	uncompressed       // four bytes
	far                // two instructions
)

// exactLayouts is how many layouts lengthen only what must be. One lengthening can cause another, so
// after that, what is anywhere near its limit is lengthened too. That settles any program but one whose
// padding is worked out from the sizes of its branches, so after thriftyLayouts everything is lengthened.
const exactLayouts, thriftyLayouts = 8, 12

// relaxation is what earlier layouts have found.
type relaxation struct {
	reaches map[int]reach // by statement
	layouts int
	grew    bool // in this layout
}

// Encodings is the table of the program's instruction set.
func (x *Executable) Encodings() *encoding.Table {
	if x.File.Syntax == syntax.MIPS {
		return encoding.MIPS()
	}
	return encoding.RISCV(x.WordBytes == 8)
}

// numbered gives an instruction's operands as numbers, if they are all known. Its target is taken to
// be a distance away.
func (a *assembler) numbered(it *item, distance int64) (in encoding.Instruction, known bool) {
	in, known = encoding.Instruction{Mnemonic: it.Syntax.Mnemonic + it.ordering, Address: it.address()}, true
	add := func(op *syntax.Operand, e *syntax.Expr) {
		value, ok := a.front.number(in.Mnemonic, op)
		if !ok && e != nil {
			value, ok = a.constant(e)
			known = known && ok
		}
		if it.shift != 0 && len(in.Operands) == 1 {
			value &= 1<<(32-it.shift) - 1
		}
		in.Operands = append(in.Operands, value)
	}
	for i := range it.Syntax.Operands {
		switch op := &it.Syntax.Operands[i]; {
		case op.Kind == syntax.Memory && op.Address.Base != nil:
			offset := &syntax.Operand{Kind: syntax.Immediate}
			if strings.HasSuffix(in.Mnemonic, "xc1") {
				offset = isa.IndexOf(op.Address)
			}
			add(offset, op.Address.Displacement)
			add(op.Address.Base, nil)
		case op.Value != nil && op.Value == it.label:
			in.Operands = append(in.Operands, int64(in.Address)+distance)
		default:
			add(op, op.Value)
		}
	}
	return in, known
}

// fits returns an instruction's code in a size.
func (a *assembler) fits(it *item, size uint8, distance int64) (encoding.Code, bool) {
	in, known := a.numbered(it, distance)
	code, ok := a.Encodings().Encode(in, func(c encoding.Code) bool {
		name, isHint := strings.CutSuffix(c.Name, encoding.Hint)
		return c.Size == size && (size == 4 || name == it.compressed || it.compressed == anyCompressed && !isHint)
	})
	return code, ok && known
}

// measure gives an instruction its size.
func (a *assembler) measure(it *item) error {
	it.Code.Size = 4
	if it.compressed == "" || it.label != nil && a.reaches[it.statement] != shortest && !it.skips {
		return nil
	}
	if _, ok := a.fits(it, 2, 0); ok {
		it.Code.Size = 2
	} else if it.compressed != anyCompressed {
		return syntax.Faultf("these operands do not fit in %s", it.compressed).Hinted(
			"a compressed instruction has few bits for its number, and most reach only s0, s1 and a0 to a5; write " + it.Syntax.Mnemonic)
	}
	return nil
}

// encode gives a linked instruction its code, or asks for a longer form of it.
func (a *assembler) encode(it *item, in *Instruction, distance int64) error {
	a.here, a.linked = it.site, true
	code, ok := a.fits(it, it.Code.Size, distance)
	if longer := it.longer(); longer != shortest {
		if ok && a.layouts >= exactLayouts {
			_, ok = a.fits(it, it.Code.Size, 4*distance)
		}
		if (!ok || a.layouts >= thriftyLayouts) && a.reaches[it.statement] < longer {
			a.reaches[it.statement], a.grew = longer, true
			return nil
		}
	}
	if ok {
		in.Code = code
		return nil
	}
	numbers, _ := a.numbered(it, distance)
	switch {
	case a.Bare || a.Dialect.Textbook || it.numbers[0].Has(func(e *syntax.Expr) bool { return e.Op == "gp_rel" }):
		// The books' instructions and numbers run as written, and so does data that is far from $gp.
	case !a.Encodings().Has(numbers.Mnemonic, len(numbers.Operands)):
		return syntax.Faultf("there is no such %s on a %d-bit machine", numbers.Mnemonic, 8*a.WordBytes)
	case it.label != nil:
		return a.atSymbol(syntax.Faultf("%s is %d bytes away, which %s cannot reach", it.label, distance, numbers.Mnemonic).Hinted(
			"put the address in a register with la, and jump to that"), it, it.label)
	default:
		return syntax.Faultf("these operands do not fit in %s", numbers.Mnemonic)
	}
	return nil
}

// longer is the next form of a branch or jump, or shortest if it has none.
func (it *item) longer() reach {
	switch {
	case it.label != nil && it.Code.Size == 2:
		return uncompressed
	case it.lengthens:
		return far
	}
	return shortest
}

// gatherCode adds, to the data in the text, no-ops where it is aligned and runs of instructions.
func (a *assembler) gatherCode() {
	for _, s := range a.sections {
		for _, gap := range s.padding {
			a.Code = append(a.Code, a.front.noOps(s.base+gap.From, gap.To-gap.From)...)
		}
	}
	var run []byte
	for slot, in := range a.Instructions {
		run = append(run, a.InMemory(uint64(in.Code.Word), int(in.Code.Size))...)
		if end := in.Address + uint64(in.Code.Size); slot+1 == len(a.Instructions) || a.Instructions[slot+1].Address != end {
			a.Code, run = append(a.Code, Datum{end - uint64(len(run)), 1, string(run)}), run[:0]
		}
	}
}
