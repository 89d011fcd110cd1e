package survey

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// width is the evidence on the size of registers.
type width struct {
	declared     int  // bits
	needed       bool // by an instruction or a shift
	manyWide     bool // several constants need 64 bits
	wideConstant int  // the line of one that 32 bits cannot hold
	firstWide    int  // the line of the first such
	narrowLink   bool // it saves a return address in 32 bits
}

// declare notes a directive's arguments, if they have one of the words for a width.
func (w *width) declare(arguments, narrow string, wide ...string) {
	if strings.Contains(arguments, narrow) {
		w.declared = 32
	} else if slices.ContainsFunc(wide, func(word string) bool { return strings.Contains(arguments, word) }) {
		w.declared = 64
	}
}

func (w *width) measure(in *syntax.Instruction, line int) {
	w.needed = w.needed || needs64Bits(in)
	if in.Syntax != syntax.RISCV || len(in.Operands) != 2 {
		return
	}
	w.narrowLink = w.narrowLink || in.Mnemonic == "sw" && isa.Words("ra x1").Has(in.Operands[0].Name) && strings.Contains(in.Text, "(sp)")
	if value, _ := in.Operands[1].Value.Constant(); in.Mnemonic == "li" && (value < math.MinInt32 || value > math.MaxUint32) {
		w.manyWide, w.wideConstant = w.manyWide || w.wideConstant != 0 && !w.narrowLink, line
		w.firstWide = cmp.Or(w.firstWide, line)
	}
}

// concludeWidth leaves wideConstant set only if nothing else decides the width.
func (s *Survey) concludeWidth() {
	if s.declared == 0 && s.File.Syntax == syntax.RISCV {
		s.declared = s.File.Flags.Bits
	}
	if s.WidthShown = s.declared != 0 || s.needed || s.manyWide || s.narrowLink; s.WidthShown {
		s.wideConstant = 0
	}
	s.Wide = s.declared == 64 || s.declared == 0 && (s.needed || s.manyWide) || s.wideConstant != 0
}

// fitWidth discounts the constants if the dialect has only 32 bits.
func (s *Survey) fitWidth(p *Profile) {
	if p.Only32 {
		s.manyWide, s.wideConstant = false, 0
		s.concludeWidth()
	}
}

func needs64Bits(in *syntax.Instruction) bool {
	name := in.Mnemonic
	if in.Syntax == syntax.MIPS {
		// To MARS and SPIM, ld and sd move a pair of words.
		return name[0] == 'd' && !strings.HasPrefix(name, "div") || name == "lwu"
	}
	if len(in.Operands) > 1 && isa.Words("slli srli srai sll srl sra").Has(name) {
		count, _ := in.Operands[len(in.Operands)-1].Value.Constant()
		return count >= 32
	}
	name = strings.TrimPrefix(name, "c.")
	switch operation, formats, _ := strings.Cut(name, "."); {
	case operation == "fcvt":
		return strings.Contains(name, ".l")
	case operation == "lr" || operation == "sc" || strings.HasPrefix(operation, "amo"):
		return strings.HasPrefix(formats, "d")
	}
	return rv64Only.Has(name) || strings.HasSuffix(name, ".uw")
}

const rv64Only isa.Words = "ld sd lwu addiw addw subw slliw srliw sraiw sllw srlw sraw mulw divw divuw remw remuw negw sext.w zext.w " +
	"fmv.x.d fmv.d.x ldsp sdsp clzw ctzw cpopw rolw rorw roriw packw"
