package prepare

// Arithmetic sets sticky flags, as for overflow, by ORing them in as it retires. It therefore
// does not wait for earlier arithmetic, but an instruction that reads the flags waits for all
// of it:
//
//	fdiv.d fa0, fa0, fa1 ──┐
//	fadd.d fa2, fa2, fa3 ──┴─▶ frflags a0
//
// An engine knows only each cell's last writer, so each instruction that accrues is given a
// made-up unit of its own, and a read of the flags takes in all of those.

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
)

// accrualUnits bounds the made-up units of one register. Instructions that far apart share one.
const accrualUnits = 32

// followStatus adds the dependences through rounding modes and sticky flags, in code that
// sets the one or reads the other.
func (b *builder) followStatus(plans []plan) {
	if !b.Core.Renamer.ByUnits {
		return
	}
	read, written := map[isa.RegUnit]bool{}, map[isa.Reg]bool{}
	for slot := range plans {
		if in := plans[slot].Instruction; in.Has(isa.SideEffects) {
			for _, access := range in.Reads {
				read[access.Units[len(access.Units)-1]] = true
			}
			for _, access := range in.Writes {
				written[access.Reg] = true
			}
		}
	}
	accruals, next := map[isa.Reg][]isa.RegUnit{}, isa.RegUnit(b.isa.RegUnits)
	turns := map[isa.Reg]int{}
	for slot := range plans {
		p := &plans[slot]
		if written[p.Rounding] {
			in := p.ownAccesses()
			in.Reads = append(in.Reads, isa.Access{Reg: p.Rounding, Units: b.isa.Registers[p.Rounding].Units})
			p.Timing.Reads = append(slices.Clip(p.Timing.Reads), spec.ReadTiming{})
		}
		if flags := p.Accrues; flags != 0 && read[b.flagsUnit(flags)] {
			if len(accruals[flags]) < accrualUnits {
				accruals[flags], next = append(accruals[flags], next), next+1
			}
			in := p.ownAccesses()
			in.Writes = append(in.Writes, isa.Access{Reg: flags, Units: []isa.RegUnit{accruals[flags][turns[flags]%accrualUnits]}})
			p.Timing.Writes = append(p.Timing.Writes, spec.WriteTiming{Latency: p.Latency})
			turns[flags]++
		}
	}
	for slot := range plans {
		if p := &plans[slot]; len(accruals) > 0 && p.Has(isa.SideEffects) {
			in := p.ownAccesses()
			b.takeIn(in.Reads, accruals, 0)
			b.takeIn(in.Writes, accruals, in.Accrues)
		}
	}
}

// takeIn widens the accesses to sticky flags, but for one register's, to their made-up units.
func (b *builder) takeIn(accesses []isa.Access, accruals map[isa.Reg][]isa.RegUnit, except isa.Reg) {
	for i, a := range accesses {
		if units := accruals[a.Reg]; units != nil && a.Reg != except && slices.Contains(a.Units, b.flagsUnit(a.Reg)) {
			accesses[i].Units = slices.Concat(a.Units, units)
		}
	}
}

func (b *builder) flagsUnit(reg isa.Reg) isa.RegUnit {
	units := b.isa.Registers[reg].Units
	return units[len(units)-1]
}

// ownAccesses gives a plan a private copy of its instruction, whose accesses it may change.
func (p *plan) ownAccesses() *isa.Instruction {
	own := *p.Instruction.Instruction
	own.Reads, own.Writes = slices.Clone(own.Reads), slices.Clone(own.Writes)
	p.Instruction = standIn(p.Instruction, &own)
	return &own
}
