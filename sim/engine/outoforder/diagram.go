package outoforder

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

// diagram shows the core during a cycle:
//
//	front end
//	rename ─▶ scheduler ─▶ ports ─▶ memory
//	retire ◀─ reorder buffer
func (e *Engine) diagram(cycle sim.Cycle) sim.Table {
	var stall sim.Wait // of the next instruction in line
	if e.stalls.Next > e.dispatcher.firstStall {
		why := e.stalls.Last().event
		stall = sim.Wait{Cause: why.Cause(), On: why.On()}
	}
	d := &sim.Diagram{Plan: sim.Flow}
	rename := e.renamePart(cycle, stall)
	dispatched := rename.Lanes[0].First()
	d.Add(e.feed.Part(cycle), rename, e.schedulerPart(stall))
	d.Connect("front end", "rename", dispatched)
	d.Connect("rename", "scheduler", dispatched)

	var queues []sim.Lane
	for _, buffer := range e.buffersOf(microarch.MemoryQueue) {
		lane := e.bufferLane(buffer, stall, func(in *instruction) bool { return in.occupies(buffer, false) })
		lane.Name = strings.Replace(lane.Name, " queue", "s", 1)
		queues = append(queues, lane)
	}
	e.sketch(cycle).AddBackEnd(d, "scheduler", 2, queues, &e.misses)

	retire := e.retirePart()
	d.Add(retire, e.reorderPart(cycle, stall))
	d.Connect("rename", "reorder buffer", dispatched)
	d.Connect("reorder buffer", "retire", retire.Lanes[0].First())
	return d.Table("Core")
}

func (e *Engine) buffersOf(kind microarch.BufferKind) (buffers []int32) {
	for i, buffer := range e.model.Buffers {
		if buffer.Kind == kind {
			buffers = append(buffers, int32(i))
		}
	}
	return buffers
}

// tokens lists the instructions in the window that pass a test.
func (e *Engine) tokens(passes func(*instruction) bool) (tokens []sim.Token) {
	for seq := e.oldest; seq < e.next(); seq++ {
		if in := e.instruction(seq); passes(in) {
			token := in.Token()
			if e.wrong.branch != sim.Nobody && seq > e.wrong.branch {
				token.Tag = "wrong path"
			}
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// bufferLane is a buffer, which is full if it has no room left, or too little for the next instruction.
func (e *Engine) bufferLane(index int32, stall sim.Wait, holds func(*instruction) bool) sim.Lane {
	buffer, state := &e.model.Buffers[index], &e.buffers.states[index]
	return sim.Lane{
		Kind: sim.Queue, Name: e.model.Info.Things[buffer.Thing].Name, Tokens: e.tokens(holds), Used: int(state.used()), Capacity: int(buffer.Size),
		Alarm: state.room <= 0 && buffer.Size > 1 || stall.Cause == sim.Buffer && stall.On == buffer.Thing,
	}
}

func (e *Engine) renamePart(cycle sim.Cycle, stall sim.Wait) sim.Part {
	slots := sim.Lane{Kind: sim.Queue, Capacity: e.model.Core.Dispatch.Width}
	slots.Tokens = e.tokens(func(in *instruction) bool { return in.dispatched.at == cycle })
	for _, token := range slots.Tokens {
		slots.Used = min(slots.Used+e.instruction(token.Seq).op.Slots, slots.Capacity)
	}
	part := sim.Part{ID: "rename", Title: "Rename", Lanes: []sim.Lane{slots}}
	microarch.Stall(&part, stall.Cause)
	for _, buffer := range e.buffersOf(microarch.RegisterFile) {
		if lane := e.bufferLane(buffer, stall, func(*instruction) bool { return false }); lane.Capacity > 0 {
			lane.Kind, lane.Name = sim.Meter, strings.NewReplacer(" registers", "", "PRF", "", "Integer", "Int", "Fp", "FP").Replace(lane.Name)
			part.AddLane(lane, "no register")
		}
	}
	return part
}

// schedulerPart has a lane for each queue. Where there is only one, or none, it holds all that wait to issue.
func (e *Engine) schedulerPart(stall sim.Wait) sim.Part {
	part, queues := sim.Part{ID: "scheduler", Title: "Scheduler", Column: 1}, e.buffersOf(microarch.SchedulerQueue)
	waits := func(in *instruction) bool { return !in.Squashed && in.unstarted > 0 }
	if len(queues) == 1 {
		lane := e.bufferLane(queues[0], stall, waits)
		lane.Name = ""
		part.AddLane(lane, "full")
		return part
	}
	for _, queue := range queues {
		lane := e.bufferLane(queue, stall, func(in *instruction) bool { return in.occupies(queue, true) })
		lane.Name = strings.TrimSuffix(lane.Name, " queue")
		part.AddLane(lane, "full")
	}
	unqueued := func(op *microarch.Op) bool { return op != nil && !slices.ContainsFunc(queues, op.Holds) }
	if e.model.Moves || slices.ContainsFunc(e.model.Ops, unqueued) {
		lane := sim.Lane{Kind: sim.Queue, Tokens: e.tokens(func(in *instruction) bool { return waits(in) && unqueued(in.op) })}
		if lane.Used = len(lane.Tokens); len(queues) > 0 {
			lane.Name = "other"
		}
		part.AddLane(lane, "")
	}
	return part
}

func (e *Engine) sketch(cycle sim.Cycle) *microarch.Sketch {
	sketch := e.model.NewSketch(cycle)
	for seq := e.oldest; seq < e.next(); seq++ {
		in := e.instruction(seq)
		if in.Squashed {
			continue
		}
		if in.unissued > 0 {
			sketch.Wait(e.recordSoFar(seq).WaitAt(cycle))
		}
		for _, p := range in.parts {
			if p.issued == sim.Never {
				continue
			}
			sketch.Run(&in.Record, p.issued, sim.Cycle(p.latency))
			if p.index == in.op.Load {
				sketch.Load(&in.Record, p.issued, p.issued+sim.Cycle(min(p.latency, in.op.LoadLatency)+p.late))
			}
		}
	}
	return sketch
}

func (e *Engine) retirePart() sim.Part {
	slots := sim.Lane{Kind: sim.Queue, Capacity: e.model.Core.Retire.Width}
	for seq := e.kept(); seq < e.oldest; seq++ {
		if in := e.instruction(seq); !in.Squashed {
			if slots.Tokens = append(slots.Tokens, in.Token()); !in.op.Fused {
				slots.Used++
			}
		}
	}
	return sim.Part{ID: "retire", Title: "Retire", Band: 1, Lanes: []sim.Lane{slots}}
}

// reorderPart keeps what is squashed in this cycle, so that it is seen to go.
func (e *Engine) reorderPart(cycle sim.Cycle, stall sim.Wait) sim.Part {
	part := sim.Part{ID: "reorder buffer", Title: "Reorder buffer", Band: 1, Column: 1}
	for _, buffer := range e.buffersOf(microarch.ReorderBuffer) {
		lane := e.bufferLane(buffer, stall, func(in *instruction) bool {
			return in.dispatched.at != sim.Never && (!in.Squashed || in.End == cycle)
		})
		lane.Name = ""
		part.AddLane(lane, "full")
	}
	return part
}
