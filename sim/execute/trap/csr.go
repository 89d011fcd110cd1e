package trap

import (
	"slices"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Where RISC-V's control and status registers are kept.
const (
	ustatus = process.ControlRegs + iota
	uie
	utvec
	uscratch
	uepc
	ucause
	utval
	uip
	sscratch
	mstatus
	mie
	mtvec
	mscratch
	mepc
	mcause
	mtval
	mcounteren
	userMode
	cycleOffset // what mcycle has more than the instructions executed
	instretOffset
	tohost
)

// csr is a register that holds the bits of a mask. One with no reg reads as zero, and ignores writes.
type csr struct {
	name   string
	number uint64
	reg    assemble.Reg
	mask   uint64
}

const whole = 1<<64 - 1

var csrs = [...]csr{
	{"ustatus", 0x000, ustatus, userEnable | userWasEnabled}, {"uie", 0x004, uie, whole}, {"utvec", 0x005, utvec, whole},
	{"uscratch", 0x040, uscratch, whole}, {"uepc", 0x041, uepc, whole}, {"ucause", 0x042, ucause, whole},
	{"utval", 0x043, utval, whole}, {"uip", 0x044, uip, whole}, {"sscratch", 0x140, sscratch, whole},
	{"mstatus", 0x300, mstatus, machineStatusField}, {"mie", 0x304, mie, 0x888}, {"mtvec", 0x305, mtvec, whole &^ 2},
	{"mcounteren", 0x306, mcounteren, 7}, {"mscratch", 0x340, mscratch, whole}, {"mepc", 0x341, mepc, whole &^ 1},
	{"mcause", 0x342, mcause, whole}, {"mtval", 0x343, mtval, whole}, {"tohost", 0x51e, tohost, whole},
	{name: "misa", number: 0x301}, {name: "mip", number: 0x344},
	// There is no supervisor to delegate to, no translation, no protection and no debugger's trigger.
	{name: "medeleg", number: 0x302}, {name: "mideleg", number: 0x303}, {name: "satp", number: 0x180}, {name: "stvec", number: 0x105},
	{name: "pmpcfg0", number: 0x3a0}, {name: "pmpaddr0", number: 0x3b0}, {name: "mstatush", number: 0x310}, {name: "mcountinhibit", number: 0x320},
	{name: "tselect", number: 0x7a0}, {name: "tdata1", number: 0x7a1}, {name: "tdata2", number: 0x7a2},
	{name: "mvendorid", number: 0xf11}, {name: "marchid", number: 0xf12}, {name: "mimpid", number: 0xf13}, {name: "mhartid", number: 0xf14},
}

// Exchange returns the control and status register of a number. Unless update is nil, it also stores
// what that makes of it.
func Exchange(p *process.Process, number uint64, update func(old uint64) uint64) uint64 {
	// A number's top two bits say whether it is read-only, and the next two which mode it needs.
	switch {
	case update != nil && number>>10 == 3:
		p.Raise(sim.IllegalInstruction, 0, syntax.Faultf("the control register %#x cannot be written", number))
	case InUserMode(p) && number>>8&3 != 0:
		p.Raise(sim.IllegalInstruction, 0, syntax.Faultf("the control register %#x is out of reach in user mode", number))
	case number >= 1 && number <= 3: // fflags, frm and fcsr
		return exchangeField(p, process.FCSRReg, [...]uint{0, 5, 0}[number-1], [...]uint64{0x1f, 7, 0xff}[number-1], update)
	case number&^0x82 == 0xb00, number&^0x82 == 0xc00, number&^0x80 == 0xc01:
		return exchangeCounter(p, number, update)
	default:
		if i := slices.IndexFunc(csrs[:], func(r csr) bool { return r.number == number }); i >= 0 {
			return csrs[i].exchange(p, update)
		}
		p.Raise(sim.IllegalInstruction, 0, syntax.Faultf("the control register %#x is not supported", number))
	}
	return 0
}

func exchangeField(p *process.Process, reg assemble.Reg, shift uint, mask uint64, update func(uint64) uint64) uint64 {
	old := p.Regs[reg] >> shift & mask
	if update != nil {
		p.Set(reg, p.Regs[reg]&^(mask<<shift)|update(old)&mask<<shift)
	}
	return old
}

// exchangeCounter accesses cycle, time or instret, or the high half of one. All count instructions.
func exchangeCounter(p *process.Process, number uint64, update func(uint64) uint64) uint64 {
	offset := [...]assemble.Reg{cycleOffset, process.SleptReg, instretOffset}[number&3]
	value, shift := uint64(p.Steps-1)+p.Regs[offset], number&0x80/4
	old := p.Exe.Narrow(value >> shift)
	if mask := p.Exe.AddressMask << shift; update != nil {
		p.Set(offset, (value&^mask|update(old)<<shift&mask)-uint64(p.Steps))
	}
	return old
}

func (r *csr) exchange(p *process.Process, update func(uint64) uint64) uint64 {
	old := r.derived(p)
	if r.reg == 0 {
		return old
	}
	old |= exchangeField(p, r.reg, 0, r.mask, update)
	if update != nil {
		if mode := p.Regs[mstatus] & wasMachine; mode != 0 && mode != wasMachine {
			p.Set(mstatus, p.Regs[mstatus]&^wasMachine) // a mode that the hart lacks
		}
		p.Attend()
	}
	return old
}

// derived returns the bits of a register that follow from other state.
func (r *csr) derived(p *process.Process) (bits uint64) {
	width := 8 * uint64(p.Exe.WordBytes)
	switch r.name {
	case "misa":
		for _, extension := range "IMAFDCU" {
			bits |= 1 << (extension - 'A')
		}
		bits |= width / 32 << (width - 2)
	case "mstatus":
		if bits = width / 64 << 33; p.Regs[mstatus]&floatState == floatState { // user mode is as wide
			bits |= 1 << (width - 1)
		}
	case "mip":
		for t := sim.SoftwareInterrupt; t <= sim.TimerInterrupt; t++ {
			if Next(p, t) <= p.Now() {
				bits |= 1 << (riscvCodes[t] + inMachineMode)
			}
		}
	}
	return p.Exe.Narrow(bits)
}
