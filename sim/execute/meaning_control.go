package execute

import "slices"

func controlDefinitions() []definition {
	branching := func(test func(a, b uint64) uint64) meaning { return meaning{class: branches, compute: test} }
	likely := func(test func(a, b uint64) uint64) meaning {
		return meaning{class: branches, compute: test, annuls: true}
	}
	return []definition{
		{"beq", "beq beqz bc1f", branching(equal)},
		{"bne", "bne bnez bc1t", branching(unequal)},
		{"blt", "bltz bltzal", branching(less)},
		{"bge", "bgez bgezal", branching(atLeast)},
		{"bltu", "", branching(below)},
		{"bgeu", "", branching(notBelow)},
		{"", "bgtz", branching(greater)},
		{"", "blez", branching(atMost)},
		{"", "beql beqzl bc1fl", likely(equal)},
		{"", "bnel bnezl bc1tl", likely(unequal)},
		{"", "bltzl", likely(less)},
		{"", "bgezl", likely(atLeast)},
		{"", "bgtzl", likely(greater)},
		{"", "blezl", likely(atMost)},
		{"jal jalr", "j b jal bal jr jalr", meaning{class: jumps}},

		{"fence fence.i fence.tso wfi", "nop ssnop ehb sync", computing(add)},
		{"ecall", "syscall", performing((*core).systemCall)},
		{"", "halt", performing(func(c *core, _ *instruction) { c.exit(0) })},
		{"ebreak unimp", "break", performing(func(c *core, _ *instruction) { c.fail(faultf("the program reached a trap instruction")) })},
		{"", "teq teqi", trapping(equal)},
		{"", "tne tnei", trapping(unequal)},
		{"", "tlt tlti", trapping(less)},
		{"", "tge tgei", trapping(atLeast)},
		{"", "tltu tltiu", trapping(below)},
		{"", "tgeu tgeiu", trapping(notBelow)},

		{"csrrw csrrwi", "", exchanging(func(_, b uint64) uint64 { return b })},
		{"csrrs csrrsi", "", exchanging(func(a, b uint64) uint64 { return a | b })},
		{"csrrc csrrci", "", exchanging(func(a, b uint64) uint64 { return a &^ b })},
	}
}

// trapping fails if a test holds. Assemblers put a code in extra to say what was being checked.
func trapping(test func(a, b uint64) uint64) meaning {
	const overflowCode, divisionCode = 6, 7
	return performing(func(c *core, in *instruction) {
		switch {
		case test(c.in[0], c.in[1]+in.imm) == 0:
		case in.extra == overflowCode:
			c.fail(overflow())
		case in.extra == divisionCode:
			c.fail(faultf("division by zero"))
		default:
			c.fail(faultf("the trap's condition holds"))
		}
	})
}

// csr is a RISC-V control and status register: a field of fcsr, a counter, or a plain value.
type csr struct {
	name        string
	number      uint64
	shift, bits uint8 // within fcsr
	counts      bool  // instructions executed, shifted
}

var csrs = [...]csr{
	{name: "fflags", number: 0x001, bits: 5},
	{name: "frm", number: 0x002, shift: 5, bits: 3},
	{name: "fcsr", number: 0x003, bits: 8},
	{name: "cycle", number: 0xc00, counts: true},
	{name: "time", number: 0xc01, counts: true},
	{name: "instret", number: 0xc02, counts: true},
	{name: "mcycle", number: 0xb00, counts: true},
	{name: "minstret", number: 0xb02, counts: true},
	{name: "cycleh", number: 0xc80, counts: true, shift: 32},
	{name: "timeh", number: 0xc81, counts: true, shift: 32},
	{name: "instreth", number: 0xc82, counts: true, shift: 32},
	{name: "ustatus", number: 0x000}, {name: "uie", number: 0x004}, {name: "utvec", number: 0x005},
	{name: "uscratch", number: 0x040}, {name: "uepc", number: 0x041}, {name: "ucause", number: 0x042},
	{name: "utval", number: 0x043}, {name: "uip", number: 0x044}, {name: "sscratch", number: 0x140},
	{name: "mstatus", number: 0x300}, {name: "mie", number: 0x304}, {name: "mtvec", number: 0x305},
	{name: "mscratch", number: 0x340}, {name: "mepc", number: 0x341}, {name: "mcause", number: 0x342},
	{name: "mtval", number: 0x343}, {name: "mip", number: 0x344}, {name: "mhartid", number: 0xf14},
}

func csrNamed(name string) int {
	return slices.IndexFunc(csrs[:], func(r csr) bool { return r.name == name })
}

func csrNumbered(number int64) int {
	return slices.IndexFunc(csrs[:], func(r csr) bool { return r.number == uint64(number) })
}

// exchanging reads csrs[imm], and writes it with f of that and a+extra.
func exchanging(f func(old, operand uint64) uint64) meaning {
	return performing(func(c *core, in *instruction) {
		r, operand := &csrs[in.imm], c.in[0]+in.extra
		switch {
		case r.counts:
			if c.out[0] = c.image.narrow(uint64(c.steps-1) >> r.shift); f(c.out[0], operand) != c.out[0] {
				c.fail(faultf("%s cannot be written", r.name))
			}
		case r.bits > 0:
			fcsr, mask := c.regs[fcsrReg], uint64(1)<<r.bits-1
			c.out[0] = fcsr >> r.shift & mask
			c.set(fcsrReg, fcsr&^(mask<<r.shift)|f(c.out[0], operand)&mask<<r.shift)
		default:
			plain := plainCSRs + reg(in.imm)
			c.out[0] = c.regs[plain]
			c.set(plain, f(c.out[0], operand))
		}
	})
}
