package main

import (
	"regexp"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/decode"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
)

// instructionSets are named as their folders are.
var instructionSets = map[string]*instructionSet{
	"x86":     &x86Set,
	"aarch64": &aarch64Set,
	"riscv":   &riscvSet,
}

// instructionSet is all that the generator must be told about one instruction set. Texts
// here are only candidates: LLVM's assembler has the last word on each.
type instructionSet struct {
	*decode.Dialect
	assemblers []string    // for llvm.Start
	printers   [][]printer // by dialect
	registers  func() []register
	preferred  []string // whole registers to make samples of, in this order
	models     []modelName

	// operands lists ways to fill in an opcode's operands.
	operands func(g *generator, op *llvm.Opcode, plain operands) []operands
	// lines holds instructions, by dialect, that LLVM accepts but never prints.
	lines [][]string
	// spellings lists other ways to write a seed, or instructions much like it.
	spellings func(seed *sample) []string
	// dimensions lists the parts of a seed that may change its form.
	dimensions func(g *generator, seed *sample) []dimension
	// tests lists the questions to ask of a seed's numbers, besides their range.
	tests func(seed *sample, slot int) []table.Test
	// limited matches mnemonics whose dimensions reach both ends of their numbers' ranges.
	limited *regexp.Regexp

	// flow corrects LLVM's flags.
	flow func(g *generator, s *sample, flagged isa.Flow) isa.Flow
	// bytes is the size of a sample's access to memory, or 0.
	bytes func(g *generator, s *sample) int
	// amend adds what the architecture does and LLVM's description leaves out.
	amend func(g *generator, s *sample, form *table.Form, b *table.Binding)
	names opcodeNames
}

// printer is one of LLVM's ways to print.
type printer struct {
	dialect int
	aliases bool
}

// opcodeNames sorts opcodes by LLVM's names for them.
type opcodeNames struct {
	multiply, divide, system, nop, halt *regexp.Regexp
	float                               *regexp.Regexp // multiplies or divides in floating point
	ordered                             *regexp.Regexp // nothing may move across it
}

// modelName says how to present a scheduling model.
type modelName struct {
	cpu    string // the CPU that it describes
	prefix string // of its units' names
	title  string
}
