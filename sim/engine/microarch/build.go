package microarch

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

// build turns finished plans into Ops and Costs.
func (b *builder) build(plans []plan) error {
	b.findCells(plans)
	b.findResources(plans)
	for slot := range plans {
		for _, use := range plans[slot].Uses {
			b.units.reserved[use.Unit] = b.units.reserved[use.Unit] || use.Reserved
		}
	}
	b.Ops, b.Info.Costs = make([]Op, len(plans)), make([]sim.Cost, len(plans))
	for slot := range plans {
		p, op := &plans[slot], &b.Ops[slot]
		*op = Op{
			Inst: b.Info.Code[slot], ID: b.newOpID(), Slots: p.MicroOps,
			BeginGroup: p.BeginGroup, EndGroup: p.EndGroup, RetireOutOfOrder: p.RetireOutOfOrder || b.Core.Retire.AnyOrder,
			LoadBarrier: p.LoadBarrier, StoreBarrier: p.StoreBarrier,
			Zeroes: p.ZeroIdiom, Fused: p.fused, Override: p.line, vector: b.movesVectors(p), widens: b.widens(p),
			Remark: p.remark, serial: b.Executes && p.Kind == isa.System,
		}
		op.Room = b.room(op)
		b.addParts(op, p)
		b.addReads(op, p)
		b.addShifts(op, p)
		b.addWrites(op, p)
		op.findLeads()
		op.arrangeReads()
		b.addSteps(op)
		if !b.Core.InOrder {
			b.addShares(op, p)
			b.addMove(op, p)
		}
		b.Info.Costs[slot] = b.cost(op)
		b.Info.Costs[slot].Remark, b.Info.Costs[slot].Relax = p.remark, p.relax
	}
	if !b.Executes {
		b.chargeWastedSlots()
	}
	idle := b.NewPool()
	for slot := range b.Ops {
		for _, part := range b.Ops[slot].Parts {
			if !idle.Free(part.Class) {
				return &sim.InstructionError{Inst: b.Ops[slot].Inst, Err: errors.New("this could never issue: the machine's groups have too few units between them")}
			}
		}
	}
	return nil
}

func (b *builder) newOpID() int {
	b.OpIDs++
	return b.OpIDs - 1
}

// room returns the slots that must be left in a cycle for an instruction to be dispatched.
func (b *builder) room(op *Op) int {
	switch width := b.Core.Dispatch.Width; {
	case op.Fused:
		return 0
	case op.BeginGroup:
		return width
	default:
		return max(1, min(op.Slots, width))
	}
}

func (b *builder) addParts(op *Op, p *plan) {
	add := func(role Role, uses []spec.UnitUse, latency int, after int8) int8 {
		overlapping := p.PartlyOverlapping
		if p.reshaped || role == StackSync {
			uses, overlapping = b.units.usesOf(uses)
		}
		part := Part{Role: role, Class: b.class(uses, overlapping), Latency: int32(latency)}
		part.Immediate = p.IssueAtDispatch || latency == 0 && len(part.Class.Claims) == 0
		if after != NoPart {
			part.after = 1 << after
		}
		op.Parts, op.Uses = append(op.Parts, part), op.Uses+part.Class.Uses()
		return int8(len(op.Parts) - 1)
	}
	if p.syncs != 0 {
		add(StackSync, b.uses(b.Core.Renamer.StackSync), 1, NoPart)
	}
	op.Result, op.Load, op.StoreAddress, op.StoreData = NoPart, NoPart, NoPart, NoPart
	if !p.split {
		op.Result = add(Operate, p.Uses, p.Latency, NoPart)
		if p.loads() {
			op.Load, op.LoadLatency = op.Result, int32(min(p.Latency, b.Core.LoadLatency))
		}
		if p.stores() {
			op.StoreAddress, op.StoreData = op.Result, op.Result
		}
		op.markStarters(op.Result)
		return
	}

	if p.loads() {
		if op.LoadLatency = int32(p.loadLatency); !p.operates {
			op.LoadLatency = int32(p.Latency)
		}
		op.Load = add(Load, p.load, int(op.LoadLatency), NoPart)
		op.Result = op.Load
	}
	if p.stores() {
		op.StoreAddress = add(StoreAddress, p.address, 1, NoPart)
	}
	if p.operates {
		op.Result = add(Operate, p.Uses, p.Latency, op.Load)
	}
	if p.stores() {
		op.StoreData = add(StoreData, p.data, 1, op.Result)
	}
	if op.Result == NoPart {
		op.Result = op.StoreAddress
		op.Parts[op.StoreData].Latency = int32(p.Latency)
		op.markStarters(op.StoreAddress, op.StoreData)
	} else {
		op.markStarters(op.Result)
	}
}

func (op *Op) markStarters(starters ...int8) {
	for _, i := range starters {
		op.Parts[i].Starts = true
	}
	op.Starters = int8(len(starters))
}

// findLeads works out how far ahead of the issue stage each part runs.
func (op *Op) findLeads() {
	for i := range slices.Backward(op.Parts) {
		part := &op.Parts[i]
		for _, later := range op.Parts[i+1:] {
			if later.after>>i&1 != 0 && !part.Starts && (later.Starts || later.Lead > 0) {
				part.Lead = max(part.Lead, later.Lead+part.Latency)
			}
		}
	}
}

// class returns the one Class for a list of claims.
func (b *builder) class(uses []spec.UnitUse, overlapping bool) *Class {
	key := []byte{byte(Bit(overlapping))}
	for _, use := range uses {
		for _, n := range [...]int{use.Unit, use.Cycles, use.Count, int(Bit(use.Reserved))} {
			key = binary.AppendUvarint(key, uint64(n))
		}
	}
	class := b.classes[string(key)]
	if class == nil {
		class = b.units.class(uses, overlapping)
		class.ID = len(b.Classes)
		b.classes[string(key)], b.Classes = class, append(b.Classes, class)
	}
	return class
}

// addMove prepares a copy that one of LLVM's register files may eliminate.
func (b *builder) addMove(op *Op, p *plan) {
	reads, writes := p.Instruction.Reads, p.Instruction.Writes
	if !p.EliminableMove || len(reads) != len(writes) || len(writes) == 0 || len(writes) > 2 {
		return
	}
	move := &Move{}
	move.File, _ = b.renaming(writes[0].Reg)
	for i, read := range reads {
		w := len(writes) - 1 - i
		fromFile, from := b.renaming(read.Reg)
		toFile, to := b.renaming(writes[w].Reg)
		if _, whole := b.renaming(to.As); move.File < 0 || fromFile != move.File || toFile != move.File || !whole.EliminateMoves || b.mergedInto(p, w) != 0 {
			return
		}
		move.Copies = append(move.Copies, Copy{
			Source: b.cells.covering(b.atomsRead(read)),
			From:   b.cells.covering(b.atomsOf(from.As)),
			To:     b.cells.covering(b.atomsOf(to.As)),
		})
	}
	move.Eliminated = &Op{
		Inst: op.Inst, ID: b.newOpID(), Slots: op.Slots, Load: NoPart, StoreAddress: NoPart, StoreData: NoPart, Starters: 1, Remark: eliminated,
		Parts:  []Part{{Class: b.class(nil, false), Starts: true, Immediate: true}},
		Shares: op.Shares[:1], UntilRetire: op.Shares[:1], Buffers: 1 << op.Shares[0].Buffer,
	}
	op.Move = move
}

func (b *builder) cost(op *Op) sim.Cost {
	result := &op.Parts[op.Result]
	cost := sim.Cost{MicroOps: op.Slots, Latency: int(result.Latency)}
	if op.Load != NoPart && op.Load != op.Result {
		cost.Latency += int(op.LoadLatency)
	}
	demand := func(on sim.ThingID, amount int) {
		if i := slices.IndexFunc(cost.Demands, func(d sim.Demand) bool { return d.On == on }); i >= 0 {
			cost.Demands[i].Amount += float64(amount)
		} else if amount > 0 {
			cost.Demands = append(cost.Demands, sim.Demand{On: on, Amount: float64(amount)})
		}
	}
	for _, part := range op.Parts {
		for _, claim := range part.Class.Claims {
			switch {
			case op.Move != nil && !b.Core.RegisterFiles[op.Move.File].ZeroMovesOnly: // it is nearly always eliminated
			case claim.reserved:
				demand(claim.On, int(claim.Cycles)*b.Info.Things[claim.On].Capacity)
			default:
				demand(claim.On, int(claim.Cycles))
			}
		}
	}
	demand(b.Things.DispatchWidth, op.Slots)
	if !b.Core.InOrder && b.Core.Retire.Width > 0 && !op.Fused {
		demand(b.Things.RetireWidth, 1)
	}
	return cost
}
