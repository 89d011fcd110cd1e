package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
)

// The list scheduler goes forwards through time, and at each step picks one of the nodes whose
// predecessors have all been placed. It only estimates when each could start: a node waits for
// its edges' latencies, and for a share of each unit that it demands. The simulator has the
// last word.

// Choice is one step of the list scheduler.
type Choice struct {
	Cycle  int         // in which the picked node is expected to start, from 0
	Ready  []Candidate // best first; the first was picked
	Reason Rule        // that put it ahead of the second
}

// Candidate is a node whose predecessors have all been placed.
type Candidate struct {
	Node  int
	Stall int    // cycles before it could start
	On    string // the register or unit that it would wait for
}

// Rule is a way to prefer one candidate to another.
type Rule uint8

const (
	OnlyChoice Rule = iota
	Soonest
	CriticalPath
	BusiestUnit
	MostWaiting
	SourceOrder
)

// String completes "It was picked because".
func (r Rule) String() string {
	return [...]string{
		"nothing else is ready", "it can start soonest", "the longest path to the end starts with it",
		"it needs the unit with the most work left", "the most instructions wait for it", "it came first in the source",
	}[r]
}

// strategies are the lists of rules that are tried. Source order breaks the last tie.
var strategies = [][]Rule{
	{Soonest, CriticalPath, MostWaiting},
	{Soonest, BusiestUnit, CriticalPath},
	{Soonest},
	{CriticalPath, Soonest},
}

// Choices returns the list scheduler's steps through the plan's graph, under the rules that did best.
func (p *Plan) Choices() []Choice {
	_, choices := p.list(p.rules)
	return choices
}

func (g *Graph) Explain(c Choice) string {
	picked := c.Ready[0]
	var b strings.Builder
	fmt.Fprintf(&b, "Cycle %d: %s, because %s", c.Cycle, g.Nodes[picked.Node].Text, c.Reason)
	if c.Reason == CriticalPath {
		fmt.Fprintf(&b, " (%d cycles, against %d)", g.Nodes[picked.Node].Height, g.Nodes[c.Ready[1].Node].Height)
	}
	if picked.Stall > 0 {
		fmt.Fprintf(&b, "; it still waits %s for %s", words.Count(picked.Stall, "cycle"), picked.On)
	}
	return b.String() + "."
}

type lister struct {
	*Graph
	now      int
	start    []int // by node, once placed
	unplaced []int // by node: its firm predecessors yet to be placed
	// busy and left are, by thing, the time until which it is taken, and the time yet to be asked of it.
	busy, left []float64
}

func (g *Graph) list(rules []Rule) (order []int, choices []Choice) {
	l := lister{Graph: g, start: make([]int, len(g.Nodes)), unplaced: make([]int, len(g.Nodes)), busy: make([]float64, len(g.things)), left: make([]float64, len(g.things))}
	var ready []int
	for i, node := range g.Nodes {
		for _, e := range node.In {
			if !g.Edges[e].Soft {
				l.unplaced[i]++
			}
		}
		for _, demand := range node.demands {
			l.left[demand.On] += l.share(demand)
		}
		if l.start[i] = -1; l.unplaced[i] == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		choice := l.choose(ready, rules)
		picked := choice.Ready[0].Node
		order, choices = append(order, picked), append(choices, choice)
		ready = append(slices.DeleteFunc(ready, func(node int) bool { return node == picked }), l.place(picked, choice.Cycle)...)
	}
	return order, choices
}

func (l *lister) share(demand sim.Demand) float64 {
	return demand.Amount / float64(max(1, l.things[demand.On].Capacity))
}

func (l *lister) choose(ready []int, rules []Rule) Choice {
	var c Choice
	for _, node := range ready {
		c.Ready = append(c.Ready, l.candidate(node))
	}
	decide := func(a, b Candidate) (int, Rule) {
		for _, rule := range rules {
			if order := cmp.Compare(l.merit(b, rule), l.merit(a, rule)); order != 0 {
				return order, rule
			}
		}
		return a.Node - b.Node, SourceOrder
	}
	slices.SortFunc(c.Ready, func(a, b Candidate) int {
		order, _ := decide(a, b)
		return order
	})
	if c.Cycle = l.now + c.Ready[0].Stall; len(c.Ready) > 1 {
		_, c.Reason = decide(c.Ready[0], c.Ready[1])
	}
	return c
}

func (l *lister) candidate(node int) Candidate {
	c := Candidate{Node: node}
	wait := func(until int, on string) {
		if until-l.now > c.Stall {
			c.Stall, c.On = until-l.now, on
		}
	}
	for _, i := range l.Nodes[node].In {
		if e := l.Edges[i]; l.start[e.From] >= 0 {
			wait(l.start[e.From]+e.Latency, cmp.Or(e.On, e.Kind.String()))
		}
	}
	for _, demand := range l.Nodes[node].demands {
		wait(int(l.busy[demand.On]+1e-6), l.things[demand.On].Name)
	}
	return c
}

func (l *lister) merit(c Candidate, rule Rule) (merit float64) {
	node := &l.Nodes[c.Node]
	switch rule {
	case Soonest:
		return float64(-c.Stall)
	case CriticalPath:
		return float64(node.Height)
	case MostWaiting:
		return float64(len(node.Out))
	}
	for _, demand := range node.demands {
		if l.things[demand.On].Kind == sim.Unit {
			merit = max(merit, l.left[demand.On])
		}
	}
	return merit
}

// place starts a node, and returns those that it makes ready.
func (l *lister) place(node, cycle int) (ready []int) {
	l.start[node], l.now = cycle, cycle
	for _, demand := range l.Nodes[node].demands {
		l.busy[demand.On] = max(l.busy[demand.On], float64(cycle)) + l.share(demand)
		if l.left[demand.On] -= l.share(demand); l.things[demand.On].Kind == sim.Width {
			l.now = max(l.now, int(l.busy[demand.On]+1e-6))
		}
	}
	for _, i := range l.Nodes[node].Out {
		if e := l.Edges[i]; !e.Soft {
			if l.unplaced[e.To]--; l.unplaced[e.To] == 0 {
				ready = append(ready, e.To)
			}
		}
	}
	return ready
}
