package microarch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/sim"
)

// Sketch gathers the parts of a diagram that every real core has: its ports, and the levels of
// memory that serve its loads.
type Sketch struct {
	model     *Model
	cycle     sim.Cycle
	running   map[sim.ThingID][]sim.Token // by unit
	contended map[sim.ThingID]bool
	loading   [sim.Levels][]sim.Token
}

// NewSketch starts on a cycle.
func (m *Model) NewSketch(cycle sim.Cycle) *Sketch {
	return &Sketch{model: m, cycle: cycle, running: map[sim.ThingID][]sim.Token{}, contended: map[sim.ThingID]bool{}}
}

// Run puts an instruction in the units that it took in a cycle, for work of some latency.
func (s *Sketch) Run(r *sim.Record, issued, latency sim.Cycle) {
	for _, use := range r.Uses {
		token := r.Token()
		token.Age = int(s.cycle - issued)
		if use.From == issued && s.cycle < issued+max(latency, sim.Cycle(use.Cycles)) && !slices.Contains(s.running[use.Unit], token) {
			s.running[use.Unit] = append(s.running[use.Unit], token)
		}
	}
}

// Load puts a load in the level that serves it, until its value arrives.
func (s *Sketch) Load(r *sim.Record, issued, arrives sim.Cycle) {
	if s.cycle < arrives {
		token, level := r.Token(), sim.L1
		if token.Age = int(s.cycle - issued); s.model.Meets && r.Served > sim.L1 {
			level, token.Tag = r.Served, fmt.Sprint(arrives-s.cycle, " left")
		}
		s.loading[level] = append(s.loading[level], token)
	}
}

// Wait notes the units that keep an instruction waiting, if any do.
func (s *Sketch) Wait(w *sim.Wait) {
	if w != nil && w.Cause == sim.Unit {
		s.contended[w.On] = true
		for _, member := range s.model.Info.Things[w.On].Members {
			s.contended[member] = true
		}
	}
}

func inOrderOfStart(tokens []sim.Token) []sim.Token {
	slices.SortStableFunc(tokens, func(a, b sim.Token) int { return cmp.Compare(b.Age, a.Age) })
	return tokens
}

// Started returns an instruction that has entered some pipes in this cycle, or sim.Nobody.
func Started(pipes []sim.Lane) sim.Seq {
	for _, lane := range pipes {
		if n := len(lane.Tokens); lane.Kind == sim.Pipe && n > 0 && lane.Tokens[n-1].Age == 0 {
			return lane.Tokens[n-1].Seq
		}
	}
	return sim.Nobody
}

// AddBackEnd adds the ports that the code can use, fed by a part, and memory beyond them if the code has accesses.
func (s *Sketch) AddBackEnd(d *sim.Diagram, feeder sim.PartID, column int, queues []sim.Lane, misses *Misses) {
	m := s.model
	ports := sim.Part{ID: "ports", Title: "Ports", Column: column}
	for _, unit := range m.Units.Claimed() {
		ports.AddLane(sim.Lane{Kind: sim.Pipe, Name: m.Info.Things[unit].Name, Tokens: inOrderOfStart(s.running[unit]), Alarm: s.contended[unit]}, "contended")
	}
	if len(ports.Lanes) == 0 {
		ports.Lanes = []sim.Lane{{Kind: sim.Remark, Note: "none needed"}}
	}
	d.Add(ports)
	d.Connect(feeder, ports.ID, Started(ports.Lanes))

	memory := sim.Part{ID: "memory", Title: "Memory", Column: column + 1}
	if slices.ContainsFunc(m.Ops, func(op *Op) bool { return op != nil && op.Load != NoPart }) {
		s.addLevels(&memory, misses)
	}
	for _, queue := range queues {
		memory.AddLane(queue, "full")
	}
	if len(memory.Lanes) > 0 {
		d.Add(memory)
		d.Connect(ports.ID, memory.ID, Started(memory.Lanes))
	}
}

func (s *Sketch) addLevels(memory *sim.Part, misses *Misses) {
	m := s.model
	for level := sim.L1; level < sim.Levels; level++ {
		if level == sim.L1 || m.Meets && misses.Has(level) {
			name := level.String()
			if level == sim.DRAM {
				name = "DRAM"
			}
			memory.AddLane(sim.Lane{Kind: sim.Pipe, Name: name, Tokens: inOrderOfStart(s.loading[level])}, "")
		}
	}
	if used, room := misses.InFlight(s.cycle), m.Core.L1D.Misses; m.Meets && room > 0 {
		memory.AddLane(sim.Lane{Kind: sim.Meter, Name: "misses", Used: used, Capacity: room, Alarm: used == room}, "full")
	}
}

// Stall marks the part that takes instructions in, when the next cannot pass it for a cause.
func Stall(part *sim.Part, cause sim.Cause) {
	switch cause {
	case sim.NoCause, sim.Width:
	case sim.FrontEnd, sim.Branch:
		part.Alarm, part.Note = true, "starved"
	default:
		part.Alarm, part.Note = true, "stalled"
	}
}
