package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim/rewrite/schedule"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// scheduling steps through the list scheduler's choices for one block: its dependency graph,
// the ready list, and why the first on it was picked.
type scheduling struct {
	board
	block  int // blocks on from the one with the selected line
	choice int
	graph  list
}

func (p *scheduling) move(_ scene, choices int) { p.choice += choices }

// blocks lists the plans that had a choice to make, and the index of the one with a line.
func blocks(result *schedule.Result, line int) (plans []*schedule.Plan, regions []*schedule.Region, holding int) {
	for _, region := range result.Regions {
		for _, plan := range region.Plans {
			if len(plan.Nodes) < 2 {
				continue
			}
			if plan.Nodes[0].Line <= line {
				holding = len(plans)
			}
			plans, regions = append(plans, plan), append(regions, region)
		}
	}
	return plans, regions, holding
}

func (p *scheduling) draw(a canvas.Area, s scene) {
	if !s.rescheduled.ready {
		a.Centre(a.H/2, s.rescheduled.standIn())
		return
	}
	plans, regions, holding := blocks(s.rescheduled.value, s.line())
	if len(plans) == 0 {
		a.Centre(a.H/2, plain.Of("No block here has instructions to put in order."))
		return
	}
	p.block = clamp(holding+p.block, 0, len(plans)-1) - holding
	plan, region := plans[holding+p.block], regions[holding+p.block]
	choices := plan.Choices()
	p.choice = clamp(p.choice, 0, len(choices)-1)
	choice := choices[p.choice]

	top, reason := a.SplitY(a.H - 4)
	graph, side := top.SplitX(clamp(top.W*3/5, 0, 2*leastColumn))
	graph = graph.Sub(1, 0, graph.W-1, graph.H)
	title := "Dependencies"
	if s.plainMemory {
		title = "In plain memory"
	}
	titled(graph, title, fmt.Sprintf("%s, block %d of %d", region.Name, holding+p.block+1, len(plans)))
	p.drawGraph(graph.Sub(0, 1, graph.W, graph.H-1), plan, choices[:p.choice+1])
	p.show(side, []card{readyList(plan, choice), edgesOf(plan, choice.Ready[0].Node), outcome(s.rescheduled.value, plan), newOrder(plan)})

	heading(reason, strong.Of(fmt.Sprintf("Choice %d of %d, for cycle %d", p.choice+1, len(choices), choice.Cycle)))
	reason.Sub(1, 1, a.W-2, reason.H-1).Lines(canvas.Line{plain.Of(plan.Explain(choice))}.Wrap(a.W-2, 0))
}

func edgeStyle(kind schedule.EdgeKind) canvas.Style {
	return canvas.Style{Ink: edgeColors[kind]}
}

// drawGraph shows the nodes in source order. The picked node's edges are all drawn, and the
// others' where they carry a value.
func (p *scheduling) drawGraph(a canvas.Area, plan *schedule.Plan, made []schedule.Choice) {
	choice := made[len(made)-1]
	picked := choice.Ready[0].Node
	p.graph.cursor = picked
	first, end := p.graph.show(len(plan.Nodes), a.H-1)
	var arcs []arc
	for _, e := range plan.Edges {
		switch {
		case (e.From < first || e.From >= end) && (e.To < first || e.To >= end):
		case e.From == picked || e.To == picked:
			arcs = append(arcs, arc{e.From - first, e.To - first, edgeStyle(e.Kind).With(canvas.Bold)})
		case e.Kind == schedule.Data:
			arcs = append(arcs, arc{e.From - first, e.To - first, border})
		}
	}
	const gutter, figures = mostLanes + 1, len(" 100  place")
	drawArcs(a.Sub(0, 1, gutter, a.H-1), arcs)
	a.Right(a.W, 0, muted.Of("height  place"))
	for node := first; node < end; node++ {
		row, style, state := a.Row(1+node-first).From(gutter), plain, plain.Of("")
		place := slices.IndexFunc(made, func(c schedule.Choice) bool { return c.Ready[0].Node == node })
		switch {
		case node == picked:
			style, state = chosen, better.Of(decimal(place+1))
		case place >= 0:
			style, state = muted, muted.Of(decimal(place+1))
		case slices.ContainsFunc(choice.Ready, func(c schedule.Candidate) bool { return c.Node == node }):
			state = busy.Of("ready")
		}
		line := fmt.Sprintf("%*d ", len(decimal(plan.Nodes[end-1].Line)), plan.Nodes[node].Line)
		row.Sub(0, 0, row.W-figures, 1).Text(0, 0, muted.Of(line), style.Of(plan.Nodes[node].Text))
		row.Right(row.W-len("  place"), 0, plain.Of(decimal(plan.Nodes[node].Height)))
		row.Right(row.W, 0, state)
	}
}

func readyList(plan *schedule.Plan, choice schedule.Choice) card {
	const most = 6
	var lines []canvas.Line
	for i, c := range choice.Ready[:min(most, len(choice.Ready))] {
		line := canvas.Line{plain.Of("  "), plain.Of(plan.Nodes[c.Node].Text)}
		if i == 0 {
			line[0] = keycap.Of("▸ ")
		}
		if c.Stall > 0 {
			line = append(line, producer.Of(fmt.Sprintf(" +%d for %s", c.Stall, c.On)))
		}
		lines = append(lines, line)
	}
	return textCard(fmt.Sprintf("Ready: %d, best first", len(choice.Ready)), 0, lines)
}

func edgesOf(plan *schedule.Plan, node int) card {
	const most = 6
	var lines []canvas.Line
	edges := slices.Concat(plan.Nodes[node].In, plan.Nodes[node].Out)
	for _, i := range edges[:min(most, len(edges))] {
		e := plan.Edges[i]
		other := "before line " + decimal(plan.Nodes[e.To].Line)
		if e.To == node {
			other = "after line " + decimal(plan.Nodes[e.From].Line)
		}
		lines = append(lines, canvas.Line{plain.Of(other + ": "), edgeStyle(e.Kind).Of(strings.TrimSpace(e.Kind.String() + " " + e.On)), muted.Of(" +" + decimal(e.Latency))})
	}
	return textCard(fmt.Sprintf("Its edges: %d", len(edges)), 0, lines)
}

func outcome(result *schedule.Result, plan *schedule.Plan) card {
	var lines []canvas.Line
	add := func(texts []string) {
		for _, text := range texts {
			lines = append(lines, canvas.Line{plain.Of(strings.TrimSpace(text))})
		}
	}
	own := *result
	own.Plain = nil // here a key stands for the flag that the summary would name
	add(own.Summary())
	if gains := result.PlainGains(); gains != nil {
		lines = append(lines, canvas.Line{keycap.Of("V"), plain.Of(" shows plain memory's gain:")})
		add(gains)
	}
	return textCard("Outcome", 0, lines)
}

// newOrder is where the search ended, which started from the list scheduler's order.
func newOrder(plan *schedule.Plan) card {
	var lines []canvas.Line
	for _, text := range plan.Code() {
		lines = append(lines, canvas.Line{plain.Of(text)})
	}
	return textCard("Fastest of "+words.Count(plan.Trials, "order"), 0, lines)
}
