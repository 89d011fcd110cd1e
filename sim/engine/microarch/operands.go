package microarch

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

// findResources lists the kinds of write in the code.
func (b *builder) findResources(plans []plan) {
	for slot := range plans {
		for _, write := range plans[slot].Timing.Writes {
			if !slices.Contains(b.resources, write.Resource) {
				b.resources = append(b.resources, write.Resource)
			}
		}
	}
	b.noAdvances = make([]int32, len(b.resources))
}

// advances lays out an operand's bypasses by kind of write. The first that fits counts.
func (b *builder) advances(bypasses []spec.Advance) []int32 {
	if len(bypasses) == 0 {
		return b.noAdvances
	}
	cycles := make([]int32, len(b.resources))
	for i, resource := range b.resources {
		if at := slices.IndexFunc(bypasses, func(a spec.Advance) bool { return a.Resource == 0 || a.Resource == resource }); at >= 0 {
			cycles[i] = int32(bypasses[at].Cycles)
		}
	}
	return cycles
}

// addReads gives each operand to the parts that need it.
func (b *builder) addReads(op *Op, p *plan) {
	valueReader, addressReader := op.Result, op.Result
	if op.Load != NoPart {
		addressReader = op.Load
	}
	if op.Parts[op.Result].Role == StoreAddress {
		valueReader = op.StoreData
	}
	for i, access := range p.Instruction.Reads {
		timing := p.Timing.Reads[i]
		if timing.Ignored {
			continue
		}
		read, cells := Read{Advances: b.advances(timing.Advances), On: b.register(access.Reg)}, b.cells.covering(b.atomsRead(access))
		synced := b.isa.Registers[access.Reg].Whole == p.syncs
		for index := range op.Parts {
			part := &op.Parts[index]
			needs := int8(index) == valueReader
			if p.split && access.Address {
				needs = int8(index) == addressReader || int8(index) == op.StoreAddress
			}
			if needs && synced {
				part.after |= 1 // the stack sync is the first part
			}
			if read.Part = int8(index); needs || synced && part.Role == StackSync {
				op.Reads = read.AppendEach(op.Reads, cells)
			}
		}
	}
}

func (b *builder) addShifts(op *Op, p *plan) {
	for _, shift := range b.shifts(p) {
		op.Shifts = append(op.Shifts, isa.Shift[Cell]{From: b.cells.of[atom(shift.From)], To: b.cells.of[atom(shift.To)]})
	}
}

func (b *builder) addWrites(op *Op, p *plan) {
	op.FirstWrite = op.Parts[op.Result].Latency
	for i, timing := range p.Timing.Writes {
		if timing.Ignored {
			continue
		}
		cells := b.cells.covering(b.atomsWritten(p, i))
		write := Write{
			Latency: int32(timing.Latency), Resource: uint16(slices.Index(b.resources, timing.Resource)), Result: uint16(i),
			Loaded: op.Load == op.Result && !p.Instruction.Writes[i].Address,
		}
		// Of two writes to one register, the slower stands.
		if len(cells) > 0 && slices.ContainsFunc(op.Writes, func(earlier Write) bool { return earlier.Latency > write.Latency && earlier.Cell == cells[0] }) {
			continue
		}
		for _, write.Cell = range cells {
			op.Writes = append(op.Writes, write)
		}
		op.FirstWrite = min(op.FirstWrite, write.Latency)
		if whole := b.mergedInto(p, i); whole != 0 {
			// The old value is needed only in the last cycle, to be merged.
			merge := Read{Advances: b.advances([]spec.Advance{{Cycles: max(0, timing.Latency-1)}}), On: b.register(whole), Part: op.Result}
			op.Reads = merge.AppendEach(op.Reads, b.cells.covering(b.atomsOf(whole))[:1])
		} else if i == 0 && p.falseDependency && len(cells) > 0 {
			op.Reads = Read{Advances: b.noAdvances, On: b.register(p.Instruction.Writes[i].Reg), Part: op.Result}.AppendEach(op.Reads, cells[:1])
		}
	}
}

// arrangeReads finishes the reads, once all are known.
func (op *Op) arrangeReads() {
	slices.SortStableFunc(op.Reads, func(a, b Read) int { return int(a.Part - b.Part) })
	for i := range op.Reads {
		read := &op.Reads[i]
		read.Lead = op.Parts[read.Part].Lead
		read.Again = slices.ContainsFunc(op.Reads[:i], func(earlier Read) bool { return earlier.On == read.On })
		read.Loaded = op.Load != NoPart && op.Load != op.Result && (read.Part == op.Load || op.Parts[op.Load].after>>read.Part&1 != 0)
	}
}

func (b *builder) addSteps(op *Op) {
	for i, part := range op.Parts {
		for j, earlier := range op.Parts[:i] {
			if on := b.Things.OwnPart[earlier.Role]; part.after>>j&1 != 0 {
				op.Steps = append(op.Steps, Step{Part: int8(i), After: int8(j), Why: Why(b.Info.Things[on].Kind, on)})
			}
		}
	}
}

func (b *builder) register(reg isa.Reg) sim.ThingID {
	id, ok := b.registers[reg]
	if !ok {
		id = b.Info.Intern(sim.Thing{Name: b.isa.Registers[reg].Name, Kind: sim.Register})
		b.registers[reg] = id
	}
	return id
}
