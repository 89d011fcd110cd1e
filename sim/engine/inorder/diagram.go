package inorder

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

// diagram shows the core during a cycle:
//
//	front end
//	issue ─▶ ports ─▶ memory
//	retire ◀─ in flight
func (e *Engine) diagram(cycle sim.Cycle) sim.Table {
	issue := sim.Part{ID: "issue", Title: "Issue"}
	slots := sim.Lane{Kind: sim.Queue, Capacity: e.model.Core.Dispatch.Width}
	flying, retiring := sim.Lane{Kind: sim.Queue}, sim.Lane{Kind: sim.Queue}
	sketch := e.model.NewSketch(cycle)
	for seq := sim.Seq(e.records.First); int64(seq) < e.records.Next; seq++ {
		r := e.record(seq)
		if r.End == sim.Never || r.Squashed {
			if wait := r.WaitAt(cycle); wait != nil {
				sketch.Wait(wait)
				microarch.Stall(&issue, wait.Cause)
			}
			continue
		}
		op, issued, retired := e.model.Ops[r.Slot], r.Stages[microarch.Issue].At, r.Stages[microarch.Retire].At
		if issued == cycle {
			slots.Tokens, slots.Used = append(slots.Tokens, r.Token()), min(slots.Used+op.Slots, slots.Capacity)
		}
		if retired == cycle {
			retiring.Tokens = append(retiring.Tokens, r.Token())
		} else if retired > cycle {
			flying.Tokens = append(flying.Tokens, r.Token())
			sketch.Run(r, issued, sim.Cycle(op.Parts[0].Latency))
			if op.Load != microarch.NoPart {
				sketch.Load(r, issued, retired)
			}
		}
	}
	issue.Lanes, flying.Used = []sim.Lane{slots}, len(flying.Tokens)
	d := &sim.Diagram{Plan: sim.Flow}
	d.Add(e.feed.Part(cycle), issue)
	d.Connect("front end", "issue", slots.First())
	sketch.AddBackEnd(d, "issue", 1, nil, &e.misses)
	d.Add(sim.Part{ID: "retire", Title: "Retire", Band: 1, Lanes: []sim.Lane{retiring}},
		sim.Part{ID: "in flight", Title: "In flight", Band: 1, Column: 1, Lanes: []sim.Lane{flying}})
	d.Connect("issue", "in flight", slots.First())
	d.Connect("in flight", "retire", retiring.First())
	return d.Table("Core")
}
