package execute

import (
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/process"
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
		{"jal jalr", "j b jal bal jr jalr", meaning{class: jumps}},

		{"fence fence.i fence.tso wfi", "nop ssnop ehb sync", computing(alu.Add)},
		{"ecall", "syscall", performing((*core).systemCall)},
		{"", "halt", performing(func(c *core, _ *instruction) { c.Exit(0) })},
		{"ebreak unimp", "break", performing(func(c *core, _ *instruction) { c.Failf("the program reached a trap instruction") })},
		{"", "teq teqi", trapping(alu.Equal)},
		{"", "tne tnei", trapping(alu.Unequal)},
		{"", "tlt tlti", trapping(alu.Less)},
		{"", "tge tgei", trapping(alu.AtLeast)},
		{"", "tltu tltiu", trapping(alu.Below)},
		{"", "tgeu tgeiu", trapping(alu.NotBelow)},

		{"csrrw csrrwi", "", exchanging(func(_, b uint64) uint64 { return b })},
		{"csrrs csrrsi", "", exchanging(func(a, b uint64) uint64 { return a | b })},
		{"csrrc csrrci", "", exchanging(func(a, b uint64) uint64 { return a &^ b })},
	}
}

// trapping fails if a test holds. Assemblers put a code in Extra to say what was being checked.
func trapping(test func(a, b uint64) uint64) meaning {
	const overflowCode, divisionCode = 6, 7
	return performing(func(c *core, in *instruction) {
		switch {
		case test(c.in[0], c.in[1]+in.Imm) == 0:
		case in.Extra == overflowCode:
			c.Fail(overflow())
		case in.Extra == divisionCode:
			c.Failf("division by zero")
		default:
			c.Failf("the trap's condition holds")
		}
	})
}

// exchanging reads CSRs[Imm], and writes it with f of that and a+Extra.
func exchanging(f func(old, operand uint64) uint64) meaning {
	return performing(func(c *core, in *instruction) {
		r, operand := &assemble.CSRs[in.Imm], c.in[0]+in.Extra
		switch {
		case r.Counts:
			if c.out[0] = c.Exe.Narrow(uint64(c.Steps-1) >> r.Shift); f(c.out[0], operand) != c.out[0] {
				c.Failf("%s cannot be written", r.Name)
			}
		case r.Bits > 0:
			fcsr, mask := c.Regs[process.FCSRReg], uint64(1)<<r.Bits-1
			c.out[0] = fcsr >> r.Shift & mask
			c.Set(process.FCSRReg, fcsr&^(mask<<r.Shift)|f(c.out[0], operand)&mask<<r.Shift)
		default:
			plain := process.PlainCSRs + assemble.Reg(in.Imm)
			c.out[0] = c.Regs[plain]
			c.Set(plain, f(c.out[0], operand))
		}
	})
}
