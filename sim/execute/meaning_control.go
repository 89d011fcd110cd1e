package execute

import (
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/trap"
)

func controlDefinitions() []definition {
	branching := func(test func(a, b uint64) uint64) meaning { return meaning{class: branches, compute: test} }
	likely := func(test func(a, b uint64) uint64) meaning {
		return meaning{class: branches, compute: test, annuls: true}
	}
	return []definition{
		{"beq", "beq beqz bc1f", branching(alu.Equal)},
		{"bne", "bne bnez bc1t", branching(alu.Unequal)},
		{"blt", "bltz bltzal", branching(alu.Less)},
		{"bge", "bgez bgezal", branching(alu.AtLeast)},
		{"bltu", "", branching(alu.Below)},
		{"bgeu", "", branching(alu.NotBelow)},
		{"", "bgtz", branching(alu.Greater)},
		{"", "blez", branching(alu.AtMost)},
		{"", "beql beqzl bc1fl", likely(alu.Equal)},
		{"", "bnel bnezl bc1tl", likely(alu.Unequal)},
		{"", "bltzl", likely(alu.Less)},
		{"", "bgezl", likely(alu.AtLeast)},
		{"", "bgtzl", likely(alu.Greater)},
		{"", "blezl", likely(alu.AtMost)},
		{"jal jalr", "j b jal bal jr jr.hb jalr", meaning{class: jumps}},

		{"fence fence.i fence.tso", "nop ssnop ehb sync synci pref", computing(alu.Add)},
		{"ecall", "syscall", performing((*core).systemCall)},
		{"", "halt", performing(func(c *core, _ *instruction) { c.Exit(0) })},
		{"ebreak/pauses", "", performing(func(*core, *instruction) {})}, // only a debugger would stop
		{"ebreak", "break", stopping(sim.Breakpoint)},
		{"unimp", "", stopping(sim.IllegalInstruction)},
		{"", "teq teqi", trapping(alu.Equal)},
		{"", "tne tnei", trapping(alu.Unequal)},
		{"", "tlt tlti", trapping(alu.Less)},
		{"", "tge tgei", trapping(alu.AtLeast)},
		{"", "tltu tltiu", trapping(alu.Below)},
		{"", "tgeu tgeiu", trapping(alu.NotBelow)},

		{"csrrw csrrwi", "", exchanging(true, func(_, b uint64) uint64 { return b })},
		{"csrrs csrrsi", "", exchanging(false, func(a, b uint64) uint64 { return a | b })},
		{"csrrc csrrci", "", exchanging(false, func(a, b uint64) uint64 { return a &^ b })},
		{"", "mfc0", performing(func(c *core, in *instruction) { c.out[0] = trap.ReadCP0(&c.Process, in.Imm) })},
		{"", "mtc0", performing(func(c *core, in *instruction) { trap.WriteCP0(&c.Process, in.Imm, c.in[0]) })},
		{"", "rdhwr", performing((*core).readHardware)},
		{"", "eret", returning(trap.ReturnFromException)},
		{"uret", "", returning(trap.ReturnFromUser)},
		{"mret", "", returning(trap.ReturnFromMachine)},
		{"wfi", "", performing((*core).waitForInterrupt)},
	}
}

// readHardware gives one of the registers that MIPS lets a user's program read.
func (c *core) readHardware(in *instruction) {
	const processor, cacheStep, cycles, cyclesPerCount, thread = 0, 1, 2, 3, 29
	switch in.Imm {
	case processor, cacheStep:
	case cycles:
		c.out[0] = alu.Extend32(uint64(c.Now()))
	case cyclesPerCount:
		c.out[0] = 1
	case thread:
		c.out[0] = c.Regs[process.ThreadReg]
	default:
		c.Raise(sim.IllegalInstruction, 0, syntax.Faultf("there is no hardware register %d", in.Imm))
	}
}

// stopping is an instruction that always traps.
func stopping(cause sim.Trap) meaning {
	return performing(func(c *core, _ *instruction) {
		c.Raise(cause, 0, syntax.Faultf("the program reached a trap instruction"))
	})
}

// trapping fails if a test holds. Assemblers put a code in Extra to say what was being checked.
func trapping(test func(a, b uint64) uint64) meaning {
	const overflowCode, divisionCode = 6, 7
	return performing(func(c *core, in *instruction) {
		switch {
		case test(c.in[0], c.in[1]+in.Imm) == 0:
		case in.Extra == overflowCode:
			c.overflow()
		case in.Extra == divisionCode:
			c.Raise(sim.Breakpoint, 0, syntax.Faultf("division by zero")) // the simulators check with a break
		default:
			c.Raise(sim.TrapCondition, 0, syntax.Faultf("the trap's condition holds"))
		}
	})
}

// exchanging reads the CSR numbered Imm, and writes it with f of that and a+Extra. One that sets or clears bits
// does not write if its operand is x0 or the constant 0.
func exchanging(alwaysWrites bool, f func(old, operand uint64) uint64) meaning {
	return performing(func(c *core, in *instruction) {
		var update func(uint64) uint64
		if alwaysWrites || in.Sources[0] != assemble.ZeroReg || in.Extra != 0 {
			update = func(old uint64) uint64 { return f(old, c.in[0]+in.Extra) }
		}
		c.out[0] = trap.Exchange(&c.Process, in.Imm, update)
	})
}
