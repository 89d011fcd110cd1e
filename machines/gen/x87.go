package main

// LLVM's compiler works on made-up x87 registers, and puts them on the stack as its last step.
// Its real opcodes therefore say next to nothing, and are described here from Intel's manual.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
)

// x87Effect is what a family of opcodes does to the stack. A place is 0, 1, or i for the
// register operand. Those that a push writes are named as they are after it.
type x87Effect struct {
	opcodes       *regexp.Regexp
	reads, writes string
	pushes        int
}

func x87Row(opcodes, reads, writes string, pushes int) x87Effect {
	return x87Effect{regexp.MustCompile("^(" + opcodes + ")$"), reads, writes, pushes}
}

const x87Arithmetic = `(ADD|SUBR?|MUL|DIVR?)`

var x87Effects = []x87Effect{
	x87Row(x87Arithmetic+`_FI?\d+m|(CHS|ABS|SQRT)_F|FSIN|FCOS|FRNDINT|F2XM1`, "0", "0", 0),
	x87Row(x87Arithmetic+`_FST0r|CMOV\w+_F`, "0i", "0", 0),
	x87Row(x87Arithmetic+`_FrST0`, "0i", "i", 0),
	x87Row(x87Arithmetic+`_FPrST0`, "0i", "i", -1),
	x87Row(`FSCALE|FPREM1?`, "01", "0", 0),
	x87Row(`FPATAN|FYL2X(P1)?`, "01", "1", -1),
	x87Row(`FPTAN|FSINCOS|FXTRACT`, "0", "01", 1),

	x87Row(`I?LD_F(\d+m|0|1)|FBLDm|FLD(PI|L2[ET]|LG2|LN2)`, "", "0", 1),
	x87Row(`LD_Frr`, "i", "0", 1),
	x87Row(`ST_Frr`, "0", "i", 0),
	x87Row(`ST_FPrr`, "0", "i", -1),
	x87Row(`I?ST_F\d+m|FI?COM\d+m|(TST|XAM)_F`, "0", "", 0),
	x87Row(`I?STT?_FP\d+m|FBSTPm|FI?COMP\d+m`, "0", "", -1),

	x87Row(`U?COM_F(ST0|I)?r`, "0i", "", 0),
	x87Row(`COMP_FST0r|U?COM_FI?Pr`, "0i", "", -1),
	x87Row(`FCOMPP|UCOM_FPPr`, "01", "", -2),

	x87Row(`XCH_F|FFREE|MMX_EMMS`, "", "", 0), // The decoder adds the exchange.
	x87Row(`FINCSTP|FFREEP`, "", "", -1),
	x87Row(`FDECSTP`, "", "", 1),
}

// x87ResetsStatus holds the opcodes that replace the status word. The others only add to it.
var x87ResetsStatus = regexp.MustCompile(`^(FNINIT|FNCLEX|FLDENV|FRSTOR|FSAVE)`)

func x87Amend(g *generator, s *sample, form *table.Form, b *table.Binding) {
	if g.implicit(b.Writes, "fpsw") != nil && !x87ResetsStatus.MatchString(s.Opcode.Name) {
		form.Accrues = g.regs.Names["fpsw"]
	}
	row := slices.IndexFunc(x87Effects, func(e x87Effect) bool { return e.opcodes.MatchString(s.Opcode.Name) })
	if row < 0 {
		return
	}
	onStack := func(r *table.Register) bool { return r.Class == isa.FloatRegs }
	g.disown(s, b.Reads, onStack)
	g.disown(s, b.Writes, onStack)
	// The register operand is LLVM's first.
	var operand table.Access
	if i := slices.IndexFunc(b.Reads, func(a table.Access) bool { return a.Operand == 1 }); i >= 0 {
		operand = table.Access{Slot: b.Reads[i].Slot, Reg: b.Reads[i].Reg}
	}
	add := func(list *[]table.Access, places string) {
		for _, place := range places {
			if place == 'i' {
				*list = append(*list, operand)
			} else {
				*list = append(*list, table.Access{Slot: table.Implicit, Reg: g.regs.Names["st"+string(place)]})
			}
		}
	}
	effect := &x87Effects[row]
	add(&b.Reads, effect.reads)
	add(&b.Writes, effect.writes)
	form.Pushes = effect.pushes
	if strings.HasPrefix(s.Opcode.Name, "CMOV") {
		g.touch(&b.Reads, "eflags").Only = x86FlagsTested(s)
	}
}
