package isa

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Where an operand stands, counted with the destination first.
const (
	anyOperand  = -1
	destination = 0
	fourth      = 3
)

// role is a family of mnemonics, by how they begin, and one of their operands.
type role struct {
	arch     Arch
	operand  int
	prefixes string
}

// addends are the operands that an instruction adds to.
var addends = []role{
	{X86, anyOperand, "adds addp vadds vaddp paddb paddw paddd paddq vpaddb vpaddw vpaddd vpaddq"},
	{X86, destination, "vfmadd231 vfnmadd231 vpdpbusd vpdpwssd vdpbf16ps"},
	{AArch64, anyOperand, "fadd"},
	{AArch64, destination, "fmla fmls mla mls sdot udot smlal umlal saba uaba sadalp uadalp"},
	{AArch64, fourth, "fmadd fmsub madd msub"},
	{RISCV, anyOperand, "fadd vfadd vadd"},
	{RISCV, destination, "vfmacc vmacc vfwmacc vwmacc"},
	{RISCV, fourth, "fmadd"},
	{MIPS, anyOperand, "add.s add.d"},
}

// merged are the operands that an instruction reads only to keep their upper lanes.
var merged = []role{
	{X86, destination, "cvtsi2s cvtss2sd cvtsd2ss sqrts rcpss rsqrtss rounds"},
	{X86, 1, "vcvtsi2s vcvtusi2s vcvtss2sd vcvtsd2ss vsqrts vrcpss vrsqrtss vrounds"},
}

// AddsTo reports whether the result is this operand plus something else.
func (in *Instruction) AddsTo(read Access) bool { return in.plays(addends, read) }

// OnlyMerges reports whether an operand is read only to keep lanes that scalar code ignores.
func (in *Instruction) OnlyMerges(read Access) bool { return in.plays(merged, read) }

func (in *Instruction) plays(roles []role, read Access) bool {
	operands := in.Syntax.Operands
	position := slices.IndexFunc(operands, func(o syntax.Operand) bool { return o.Span.From <= read.Span.From && read.Span.To <= o.Span.To })
	if position < 0 {
		return false
	}
	if in.Syntax.Syntax == syntax.ATT {
		position = len(operands) - 1 - position
	}
	return slices.ContainsFunc(roles, func(r role) bool {
		return r.arch == ArchOf(in.Syntax.Syntax) && (r.operand == anyOperand || r.operand == position) &&
			slices.ContainsFunc(strings.Fields(r.prefixes), func(prefix string) bool { return strings.HasPrefix(in.Syntax.Mnemonic, prefix) })
	})
}
