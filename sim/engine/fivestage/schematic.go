package fivestage

// The book's signals say what the clock's next edge will do, and the engine's records what the last
// one did. So PCWrite is 0 in the cycle in which the hazard is seen, one before the timeline's stall:
//
//	cycle           1  2  3  4  5
//	lw  t0, 0(a0)   IF ID EX ME WB
//	add t1, t0, t0     IF ID .. EX
//	PCWrite         1  1  0  1  1
//
// A copy of the pipeline makes the next cycle's moves, to find out.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
	"github.com/pipescope/pipescope/sim/wiring"
)

// pipeSketch is a sketch of a pipeline.
type pipeSketch struct {
	*sketch
	e, next *Engine
	cycle   sim.Cycle
	all     [stageWB + 1][]*classroom.Flight // by stage, oldest first; only long units make more than one
	in      [stageWB + 1]*classroom.Flight   // the one of those that has the wires
}

func (e *Engine) schematic() sim.Table {
	p := &pipeSketch{sketch: newSketch(&e.Core, e.resolves), e: e, next: e, cycle: e.Shows()}
	if p.forwards = e.spec.Forwarding; !e.Paused() {
		p.next = new(Engine)
		p.next.Rehearse(&e.Core)
		p.next.copyStages(e)
		p.next.Move()
	}
	p.seat()
	deciding := p.in[e.resolves]
	redirects, trapping := p.redirects(deciding), p.trapping()
	for stage := range p.in {
		p.Steps = append(p.Steps, p.stepIn(stage))
	}
	fetched := p.in[stageIF]
	p.fetch(fetched, !redirects && trapping == nil && p.followed(fetched))
	p.keepPC(fetched)
	p.decodeStage()
	p.executeStage()
	p.branch(p.in[min(e.resolves, stageEX)], deciding, trapping, redirects)
	p.memoryStage()
	p.writeBack(p.in[stageWB])
	p.carryDestinations()
	p.interlocks(redirects || trapping != nil)
	return p.Table(datapathTitle)
}

// seat finds who is in each stage. The wires go to the one that has most use for them.
func (p *pipeSketch) seat() {
	for f := range p.e.Shown() {
		stage := f.StageAt(p.cycle)
		if stage < 0 {
			continue
		}
		p.all[stage] = append(p.all[stage], f)
		if p.in[stage] == nil || p.claim(f, stage) > p.claim(p.in[stage], stage) {
			p.in[stage] = f
		}
	}
}

func (p *pipeSketch) claim(f *classroom.Flight, stage int) int {
	switch {
	case stage == p.resolves && f.Form.Control:
		return 4
	case stage == stageEX && f.Stages[stageEX].At == p.cycle:
		return 3
	case stage == stageEX && p.progress(f) == 1, stage == stageMEM && f.Form.Accesses():
		return 2
	case stage == stageEX && p.leaves(f, stage), stage > stageEX && writes(f):
		return 1
	}
	return 0
}

// later returns an instruction as it is in the next cycle.
func (p *pipeSketch) later(f *classroom.Flight) *classroom.Flight { return p.next.At(f.Seq) }

func (p *pipeSketch) flushed(f *classroom.Flight) bool { return f != nil && p.later(f).Squashed }

func (p *pipeSketch) leaves(f *classroom.Flight, stage int) bool {
	return f != nil && !p.flushed(f) && p.later(f).Stage > stage
}

func (p *pipeSketch) stays(f *classroom.Flight, stage int) bool {
	return f != nil && !p.flushed(f) && p.later(f).Stage == stage
}

// progress counts an instruction's cycles of work in its unit, this one included.
func (p *pipeSketch) progress(f *classroom.Flight) sim.Cycle {
	for _, use := range p.later(f).Uses {
		if use.Unit == p.e.routes[f.Slot].unit.thing {
			return max(0, p.cycle+1-use.From)
		}
	}
	return 0
}

// redirects is PCSrc: a branch is decided in this cycle, and fetch has not gone its way.
func (p *pipeSketch) redirects(f *classroom.Flight) bool {
	if !p.leaves(f, p.resolves) || !f.Form.Control || f.Traps() {
		return false
	}
	if p.e.spec.Branch.Predictor == "none" {
		return f.Op.Taken
	}
	return p.e.Misguessed(f) || p.flushed(p.in[stageIF])
}

// trapping returns the instruction whose trap is taken at the end of this cycle, if any.
func (p *pipeSketch) trapping() *classroom.Flight {
	for _, f := range p.all[stageMEM] {
		if f.Traps() && p.leaves(f, stageMEM) {
			return f
		}
	}
	return nil
}

// followed reports whether fetch goes on to the address after an instruction's.
func (p *pipeSketch) followed(f *classroom.Flight) bool {
	if !p.leaves(f, stageIF) || f.EndsGroup {
		return false
	}
	before := p.e.Find(f.Seq - 1) // a branch may be decided before its delay slot is even fetched
	return !p.diverted(f) || f.Traps() || f.Wrong || before != nil && p.e.Misguessed(before)
}

func (p *pipeSketch) stepIn(stage int) sim.Step {
	f := p.in[stage]
	step := p.step(p.e.Stages[stage].Name, f)
	switch {
	case f == nil && p.e.outsideRun(stage):
		step.State = "empty"
	case f == nil:
		step.State, step.Alarm = "bubble", true
	case p.flushed(f):
		step.State, step.Alarm = "flushed", true
	case stage == p.resolves && f.Inst.Flow == isa.Branch && p.leaves(f, stage) && !f.Stale:
		step.State = outcome(f)
	case step.Cause == sim.Cache:
		step.State, step.Alarm = "miss", true
	case step.Cause != sim.NoCause:
		step.State, step.Alarm = "stalled", true
	case f.Traps() && stage >= stageEX:
		step.State, step.Alarm = "traps", true
	case f.Stale && stage <= stageEX && stage > stageIF:
		step.State, step.Alarm = "stale", true
	case stage == stageIF && f.EndsGroup:
		step.State = "guess" // the predictor turns fetch elsewhere
	}
	return step
}

// reads lists an operand's places in its instruction's Form.Reads: one for each register unit.
func (o *operand) reads() (places []int) {
	if o.user == nil {
		return nil
	}
	for i, read := range o.user.Form.Reads {
		if read.Access == o.read {
			places = append(places, i)
		}
	}
	return places
}

// source returns the stage from which an operand is forwarded in this cycle, or 0.
func (p *pipeSketch) source(o *operand) int {
	for _, i := range o.reads() {
		if from, _, forwarded := p.e.bypass(o.user, i); forwarded && p.forwards {
			return max(from, stageMEM) // a long unit's result may be waiting to enter it
		}
	}
	return 0
}

// lacks reports whether an operand's value is yet to be made.
func (p *pipeSketch) lacks(o *operand) bool {
	return p.e.spec.HazardDetection && slices.ContainsFunc(o.reads(), func(i int) bool {
		producer := p.e.Find(o.user.Sources[i])
		return producer != nil && producer.Ready > p.cycle && !producer.Passed(stageWB, p.cycle+1)
	})
}

// forwarded labels a wire that operands are forwarded on.
func forwarded(operands ...operand) string {
	var labels []string
	for _, o := range operands {
		labels = append(labels, naming(o.name, "=", o.value))
	}
	return strings.Join(slices.Compact(labels), ", ")
}

func (p *pipeSketch) decodeStage() {
	f := p.in[stageID]
	operands := p.operandsOf(f)
	inFile := operands
	for port := range inFile {
		inFile[port].value = p.inRegisters(&operands[port])
	}
	p.decode(f, inFile)
	p.wire(wiring.Controls, when(p.leaves(f, stageID), f), "")
	if p.resolves != stageID {
		return
	}
	if p.jumpOf(f).fromRegister {
		p.part(wiring.Comparator, "reg")
		p.wire(wiring.EarlyJump, when(!p.lacks(&operands[0]), f), operands[0].value)
	} else {
		p.part(wiring.Comparator, "cmp")
	}
	var taken []operand
	for port, o := range operands {
		decides := f != nil && f.Form.Control
		if decides && p.source(&o) != 0 {
			taken = append(taken, o)
		}
		p.wire(wiring.Compare[port], when(decides && p.source(&o) == 0 && !p.lacks(&o), o.user), "")
	}
	if p.forwards {
		p.wire(wiring.ForwardToID, when(taken != nil, f), forwarded(taken...))
	}
}

// inRegisters is what the register file gives for an operand, which is marked if a newer value is on its way.
func (p *pipeSketch) inRegisters(o *operand) string {
	if o.user == nil || !o.user.Op.Valued {
		return ""
	}
	held := p.e.Format(o.user.Inst.Reads[o.read].Reg, p.e.Committed(o.user, o.read))
	for _, i := range o.reads() {
		switch producer := p.e.awaited(o.user, i); {
		case producer == nil:
		case !producer.Passed(stageWB, p.cycle+1):
			return held + " old"
		case !p.forwards: // it is being written, and cannot be read in the same cycle
			return "old"
		}
	}
	return held
}

func (p *pipeSketch) executeStage() {
	f := p.in[stageEX]
	operands, starting, unit := p.operandsOf(f), f, "ALU"
	if f != nil {
		u := p.e.routes[f.Slot].unit
		if u != &p.e.integer {
			unit = p.e.Info().Things[u.thing].Name
		}
		if u != &p.e.integer && p.progress(f) > 1 || f.Form.Control && p.resolves == stageID {
			operands, starting = [2]operand{}, nil // it has had them already
		}
	}
	for port := range operands {
		if p.lacks(&operands[port]) {
			operands[port].value = ""
		}
	}
	if p.forwards {
		p.forwardingUnit(operands)
	}
	p.supply(starting, operands)
	p.compute(f, operands, unit)
	finished := when(f != nil && p.progress(f) >= f.Form.Latency, f)
	if i := slices.IndexFunc(p.all[stageEX], func(f *classroom.Flight) bool { return p.leaves(f, stageEX) }); i >= 0 && !p.leaves(f, stageEX) && finished == nil {
		finished = p.all[stageEX][i]
	}
	p.result(finished)
	p.longUnits()
}

func (p *pipeSketch) forwardingUnit(operands [2]operand) {
	p.part(wiring.Forwarder, "Forwarding unit")
	p.part(wiring.MuxA, "")
	p.part(wiring.MuxB, "")
	for port, o := range operands {
		from := p.source(&o)
		p.wire(wiring.Latched[port], when(from == 0, o.user), "")
		p.wire(wiring.FromMEM[port], when(from == stageMEM, o.user), forwarded(o))
		p.wire(wiring.FromWB[port], when(from == stageWB, o.user), forwarded(o))
		p.signal(wiring.Forwarder, "Forward"+"AB"[port:port+1], bit(from == stageMEM)+bit(from == stageWB))
		p.wire(wiring.Choose[port], when(from != 0, o.user), "")
	}
}

// longUnits lists what is in the units beside the ALU, if the code has any use for them.
func (p *pipeSketch) longUnits() {
	if !slices.ContainsFunc(p.e.routes, func(r route) bool { return r.unit != &p.e.integer }) {
		return
	}
	part := p.part(wiring.LongUnits, "Long units")
	for _, f := range p.all[stageEX] {
		u := p.e.routes[f.Slot].unit
		if u == &p.e.integer {
			continue
		}
		token := sim.Token{Seq: f.Seq, Tag: fmt.Sprintf("%s%d", u.letter, min(p.progress(f), f.Form.Latency))}
		if w := f.WaitAt(p.cycle); w != nil {
			token.Cause = w.Cause
		}
		part.Tokens = append(part.Tokens, token)
	}
}

func (p *pipeSketch) memoryStage() {
	f := p.in[stageMEM]
	data := p.operandsOf(f)[1]
	bypassed := p.forwards && p.e.spec.Store.Data != "EX"
	p.access(f, f != nil && !p.stays(f, stageMEM), bypassed && p.source(&data) != 0)
	if bypassed {
		p.wire(wiring.ForwardToMEM, when(p.source(&data) != 0, f), forwarded(data))
	}
}

// carryDestinations takes the number of each result's register along with its instruction.
func (p *pipeSketch) carryDestinations() {
	carry := func(wire wiring.Wire, stage int) {
		user, name := p.destination(p.in[stage])
		p.wire(wire, user, name)
	}
	if p.book.Destination != nil {
		for _, wire := range wiring.KeepFields {
			p.wire(wire, p.in[stageID], "")
		}
		p.chooseDestination(p.in[stageEX], wiring.KeptFields, wiring.ChosenDestination)
	} else {
		carry(wiring.DestinationInID, stageID)
		carry(wiring.DestinationInEX, stageEX)
	}
	carry(wiring.DestinationInMEM, stageMEM)
	carry(wiring.DestinationInWB, stageWB)
}

// interlocks are the pipeline registers, and what holds or clears them.
func (p *pipeSketch) interlocks(redirects bool) {
	fetched, decoded := p.in[stageIF], p.in[stageID]
	held := when(p.stays(decoded, stageID), decoded)
	for stage, id := range [...]sim.PartID{wiring.IFID, wiring.IDEX, wiring.EXMEM, wiring.MEMWB} {
		p.part(id, string(id)).Alarm = p.flushed(p.in[stage]) || stage <= stageID && held != nil
		if flushes := p.flushed(p.in[stage]); stage < p.resolves || flushes && stage < stageMEM {
			p.Signals = append(p.Signals, sim.Signal{Name: p.e.Stages[stage].Name + ".Flush", Value: bit(flushes), At: wiring.IFID, Asserted: flushes, Alarm: flushes})
		}
	}
	holdsPC := !redirects && !p.flushed(fetched) && !p.leaves(fetched, stageIF)
	writesPC := bit(!holdsPC)
	if fetched == nil && held == nil && p.e.outsideRun(stageIF) {
		writesPC = dontCare
	}
	p.Signals = append(p.Signals,
		sim.Signal{Name: "PCWrite", Value: writesPC, At: wiring.PC, Alarm: writesPC == "0"},
		sim.Signal{Name: "IF/IDWrite", Value: bit(held == nil), At: wiring.Hazards, Alarm: held != nil})
	if !p.e.spec.HazardDetection {
		return
	}
	unit := p.part(wiring.Hazards, "Hazard unit")
	switch unit.Alarm = held != nil; {
	case held != nil:
		unit.Note = "stall"
		if w := p.later(held).WaitAt(p.cycle + 1); w != nil && w.Cause != sim.Order {
			unit.Note = p.e.stall(w)
		}
	case decoded != nil && decoded.WaitAt(p.cycle) != nil:
		unit.Note = "stall ends"
	default:
		unit.Note = "no stall"
	}
	p.wire(wiring.HoldPC, when(holdsPC, held), "")
	p.wire(wiring.HoldIFID, held, "")
	p.wire(wiring.MakeBubble, when(!p.stays(p.in[stageEX], stageEX) || len(p.next.in[stageMEM]) == 0, held), "")
}
