package schedule

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/dataflow"
)

// Graph is a stretch's dependency graph. Any order that keeps its firm edges computes the same.
type Graph struct {
	Nodes []Node // in source order
	Edges []Edge // by To; From is always earlier

	stretch *stretch
	things  []sim.Thing // that the nodes' demands are on
}

// Node is an instruction, or several that are glued and move as one.
type Node struct {
	Text    string // after any renaming
	Line    int
	Latency int
	Height  int   // cycles on the longest path from it to the end
	In, Out []int // indexes of Edges

	group group
	dataflow.Effect
	demands []sim.Demand
	// crossed is the node's form on the other side of the node update, if it may go there.
	crossed    *item
	update     int
	fitsSlot   bool // it is a single machine instruction
	observable bool // a device, another thread or a signal handler may see when it accesses memory
}

// Edge says that one node must come before another.
type Edge struct {
	From, To int
	Kind     EdgeKind
	On       string // the register, if there is one
	Latency  int    // least cycles between their starts
	// Soft marks an edge between an induction update and an access, which may change places
	// if the access's offset changes too.
	Soft bool
}

// EdgeKind is why an order must be kept.
type EdgeKind uint8

const (
	Data     EdgeKind = iota // a read after a write
	Anti                     // a write after a read
	Output                   // a write after a write
	Memory                   // two accesses that may touch one place
	Volatile                 // two accesses that cannot conflict, but may be volatile or atomic
	Barrier                  // a branch, or an instruction that nothing may cross
)

func (k EdgeKind) String() string {
	return [...]string{"data", "anti", "output", "memory", "volatile", "barrier"}[k]
}

// unitHistory is what has touched a register unit since its last write that matters.
type unitHistory struct {
	writer     int // -1 if that was before the stretch
	readers    []int
	deadWrites []int // these need no order among themselves, which frees x86 from its flags
}

func (s *scheduler) buildGraph(st *stretch, groups []group) *Graph {
	g := &Graph{Nodes: make([]Node, len(groups)), stretch: st}
	for i, group := range groups {
		g.Nodes[i] = Node{Text: strings.Join(tidied(group), "; "), Line: group[0].Line(), group: group, Effect: s.EffectOf(group.code()...)}
		g.Nodes[i].fitsSlot = st.nop != nil && len(group.code()) == 1 && s.ISA.FitsDelaySlot(group[0].Syntax, group[0].Code[0].Instruction)
	}
	s.findCrossings(g)
	liveAfter, places := g.liveAfter(), s.places(g)
	history := map[isa.RegUnit]*unitHistory{}
	for i := range g.Nodes {
		s.addRegisterEdges(g, i, history, liveAfter[i])
		s.addMemoryEdges(g, i, places)
	}
	for i := range st.movable() {
		if last := len(g.Nodes) - 1; st.closed && !slices.ContainsFunc(g.Nodes[i].Out, func(e int) bool { return !g.Edges[e].Soft }) {
			g.add(Edge{From: i, To: last, Kind: Barrier})
		}
	}
	return g
}

// liveAfter returns what is live after each node, in source order.
func (g *Graph) liveAfter() []dataflow.Set {
	sets, live := make([]dataflow.Set, len(g.Nodes)), slices.Clone(g.stretch.liveOut)
	for i, node := range slices.Backward(g.Nodes) {
		if i >= g.stretch.movable() {
			sets[i] = node.Writes
			continue
		}
		sets[i] = slices.Clone(live)
		node.Undo(live)
	}
	return sets
}

func (s *scheduler) addRegisterEdges(g *Graph, to int, history map[isa.RegUnit]*unitHistory, liveAfter dataflow.Set) {
	link := func(kind EdgeKind, unit isa.RegUnit, from ...int) {
		for _, from := range from {
			if from >= 0 && from != to {
				g.add(Edge{From: from, To: to, Kind: kind, On: s.namers[g.stretch.block.Function].Spelling(unit), Soft: s.mayCross(g, from, to, unit)})
			}
		}
	}
	of := func(unit isa.RegUnit) *unitHistory {
		if history[unit] == nil {
			history[unit] = &unitHistory{writer: -1}
		}
		return history[unit]
	}
	for unit := range g.Nodes[to].Reads.Units() {
		h := of(unit)
		link(Data, unit, h.writer)
		h.readers = append(h.readers, to)
	}
	for unit := range g.Nodes[to].Writes.Units() {
		h := of(unit)
		if link(Anti, unit, h.readers...); !liveAfter.Has(unit) {
			h.deadWrites = append(h.deadWrites, to)
			continue
		}
		if link(Output, unit, h.deadWrites...); len(h.readers) == 0 {
			link(Output, unit, h.writer)
		}
		*h = unitHistory{writer: to}
	}
}

// add keeps one edge of each kind between two nodes, however many units they share.
func (g *Graph) add(e Edge) {
	for _, i := range g.Nodes[e.To].In {
		if known := &g.Edges[i]; known.From == e.From && known.Kind == e.Kind {
			known.Soft = known.Soft && e.Soft
			return
		}
	}
	g.Nodes[e.From].Out, g.Nodes[e.To].In = append(g.Nodes[e.From].Out, len(g.Edges)), append(g.Nodes[e.To].In, len(g.Edges))
	g.Edges = append(g.Edges, e)
}

// holds reports whether a firm edge runs from one node to another.
func (g *Graph) holds(from, to int) bool {
	return slices.ContainsFunc(g.Nodes[to].In, func(e int) bool { return g.Edges[e].From == from && !g.Edges[e].Soft })
}

// allows reports whether an order keeps every firm edge.
func (g *Graph) allows(order []int) bool {
	position := positions(order)
	return !slices.ContainsFunc(g.Edges, func(e Edge) bool { return !e.Soft && position[e.From] > position[e.To] })
}

func positions(order []int) []int {
	position := make([]int, len(order))
	for at, node := range order {
		position[node] = at
	}
	return position
}

func (g *Graph) sourceOrder() []int {
	order := make([]int, len(g.Nodes))
	for i := range order {
		order[i] = i
	}
	return order
}

// crosses reports whether a node is on the other side of its induction update.
func (g *Graph) crosses(node int, position []int) bool {
	n := &g.Nodes[node]
	return n.crossed != nil && (node < n.update) != (position[node] < position[n.update])
}

// fillsSlot reports whether a node could run in the closing branch's delay slot, were it last.
func (g *Graph) fillsSlot(node int) bool {
	n := &g.Nodes[node]
	return n.fitsSlot && !slices.ContainsFunc(n.Out, func(e int) bool { return g.Edges[e].Kind != Barrier && !g.Edges[e].Soft })
}

// items lays the nodes out in an order, with the offsets that it calls for. With fill, the
// last movable node goes into the delay slot.
func (g *Graph) items(order []int, fill bool) (items []item) {
	position := positions(order)
	for _, i := range order {
		if n := &g.Nodes[i]; g.crosses(i, position) {
			items = append(items, *n.crossed)
		} else {
			items = append(items, n.group...)
		}
	}
	switch last := len(items) - 1; {
	case fill:
		items[last-1], items[last] = items[last], items[last-1]
	case g.stretch.nop != nil:
		items = append(items, *g.stretch.nop)
	}
	return items
}

// Number writes the node's line as a column of line numbers has it.
func (n *Node) Number() string { return n.group[0].Code[0].File.Number(n.Line) }
