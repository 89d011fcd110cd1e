package process

import (
	"cmp"
	"slices"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim/assemble"
)

// New returns a program's state before its first instruction. An integer that is put in memory by
// a setting takes wordBytes. The state is only to be cloned, which goroutines may do at once.
func New(x *assemble.Executable, wordBytes uint8) Process {
	p := Process{Exe: x, Memory: Memory{directories: map[uint64]*directory{}}}
	for _, l := range x.Labels {
		if l.Name == "tohost" && x.Dialect.Arch != mips.Arch {
			p.ToHost = l.Address
		} else if l.Name == "fromhost" {
			p.FromHost = l.Address
		}
	}
	if x.BigEndian {
		p.Memory.flip = 7
	}
	contents := x.Data
	if !x.Dialect.Textbook { // whose code has a memory of its own
		contents = slices.Concat(x.Code, x.Data)
	}
	for _, d := range contents {
		for i := range d.Count {
			p.Memory.pokeBytes(d.Address+i*uint64(len(d.Bytes)), d.Bytes)
		}
	}
	if p.Regs[BreakReg] = x.Heap; !x.Bare && !x.Dialect.Textbook {
		p.startRegisters()
	}
	for _, s := range x.Initial {
		switch {
		case s.Reg == assemble.ZeroReg:
			p.Memory.poke(s.Address, int(cmp.Or(s.Size, wordBytes)), s.Bits)
		case s.Reg < assemble.FloatRegs:
			p.Set(s.Reg, x.Narrow(s.Bits))
		case s.Size == 4:
			p.Set(s.Reg, p.Box(s.Bits))
		case x.Pairs && s.Reg%2 == 0:
			p.SetPair(s.Reg, s.Bits)
		default:
			p.Set(s.Reg, s.Bits)
		}
	}
	return p.Clone()
}

func (p *Process) startRegisters() {
	x, d, c := p.Exe, p.Exe.Dialect, p.Exe.Dialect.Convention
	p.Regs[c.SP], p.Regs[c.GP], p.Regs[c.Link] = d.SP, d.GP, x.Text.To
	if !d.GNU {
		return
	}
	// One argument, with an empty name: on the stack for _start, and in registers for main.
	word := uint64(x.WordBytes)
	p.Memory.poke(d.SP, int(word), 1)
	p.Memory.poke(d.SP+word, int(word), d.SP+4*word)
	if x.EntersMain {
		p.Regs[c.First], p.Regs[c.First+1] = 1, d.SP+word
	}
	if d.Arch == mips.Arch && x.Entry >= 0 && x.Instructions != nil {
		const t9 = 25 // position-independent code finds $gp from it
		p.Regs[t9] = x.Instructions[x.Entry].Address
	}
}
