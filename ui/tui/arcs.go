package tui

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// arc joins two rows of a list, in a gutter to its left:
//
//	╭─ mulsd %xmm1, %xmm0
//	╰▸ addsd %xmm0, %xmm1
type arc struct {
	from, to int
	style    canvas.Style
}

const (
	mostLanes  = 6
	mostBlamed = 64 // instructions drawn of a long chain
)

// lanes gives each arc the innermost lane that is free along it, shortest arcs first, and
// returns the width of the gutter.
func lanes(arcs []arc) (lane []int, width int) {
	length := func(a arc) int { return max(a.from-a.to, a.to-a.from) }
	slices.SortStableFunc(arcs, func(a, b arc) int { return length(a) - length(b) })
	lane = make([]int, len(arcs))
	for i, a := range arcs {
		var taken [mostLanes]bool
		for j, b := range arcs[:i] {
			if max(min(a.from, a.to), min(b.from, b.to)) < min(max(a.from, a.to), max(b.from, b.to)) {
				taken[lane[j]] = true
			}
		}
		lane[i] = slices.Index(append(taken[:mostLanes-1], false), false)
		width = max(width, lane[i]+2)
	}
	return lane, width
}

// drawArcs draws arcs against an area's right edge.
func drawArcs(a canvas.Area, arcs []arc) {
	lane, _ := lanes(arcs)
	tip := a.W - 1
	// Where arcs meet, a faint one gives way.
	for _, faint := range []bool{true, false} {
		for i, arc := range arcs {
			if x := tip - 1 - lane[i]; arc.from != arc.to && faint == (arc.style == border) {
				from, to := clamp(arc.from, -1, a.H), clamp(arc.to, -1, a.H)
				a.Path(arc.style, image.Pt(tip, from), image.Pt(x, from), image.Pt(x, to), image.Pt(tip, to))
			}
		}
	}
	for _, arc := range arcs {
		if arc.style != border || a.At(tip, arc.to) != '▸' {
			a.Set(tip, arc.to, '▸', arc.style)
		}
		if arc.from == arc.to {
			a.Set(tip-1, arc.to, '↻', arc.style)
		}
	}
}

// limitedCode is the code with the verdict's lines marked and its chains as arcs. If it has
// more than a number of instructions, those that the verdict names are kept first.
func limitedCode(s scene, a *explain.Analysis, widest, most int) card {
	blamed, notes := map[int]sim.Cause{}, map[int]string{}
	var edges []explain.Dependence
	for _, limit := range slices.Backward(a.Verdict) {
		edges = append(edges, limit.Chain...)
		for _, line := range limit.Lines {
			for _, slot := range s.slots[line] {
				blamed[slot], notes[slot] = limit.Cause, "◀ "+present.Meaning(limit.Cause)
			}
		}
	}
	slots := slices.Sorted(maps.Keys(blamed))
	slots = withNeighbours(s, slots[:min(len(slots), mostBlamed)], most)
	var arcs []arc
	for _, edge := range edges {
		thing := s.info.Things[edge.On]
		if from, to := sort.SearchInts(slots, int(edge.From)), sort.SearchInts(slots, int(edge.To)); min(from, to) < len(slots) {
			arcs = append(arcs, arc{from, to, causeStyle(thing.Kind).With(canvas.Bold)})
		}
		notes[int(edge.From)] = fmt.Sprintf("+%d %s", edge.Latency, thing.Name)
	}
	_, gutter := lanes(arcs)
	numbers, width := len(decimal(s.job.Program.File.OwnLines())), 0
	for _, slot := range slots {
		numbers = max(numbers, canvas.Width(s.info.Code[slot].Number()))
		width = max(width, instruction(s.info.Code[slot].Text, s.mnemonicWidth).Width()+canvas.Width(notes[slot]))
	}
	return card{width: min(widest, gutter+numbers+width+2), height: fixedHeight(1 + len(slots)), shrinks: len(slots) > most, draw: func(area canvas.Area) {
		note := ""
		if shown := min(len(slots), area.H-1); shown < len(s.info.Code) {
			note = fmt.Sprintf("%d of %s", shown, words.Count(len(s.info.Code), "instruction"))
		}
		titled(area, "Where", note)
		drawArcs(area.Sub(0, 1, gutter, area.H-1), arcs)
		for y, slot := range slots {
			row, in := area.Row(1+y).From(gutter), s.info.Code[slot]
			row.Right(numbers, 0, muted.Of(in.Number()))
			end := row.Text(numbers+1, 0, instruction(in.Text, s.mnemonicWidth)...)
			if cause, ok := blamed[slot]; ok {
				row.From(numbers).Emphasise(canvas.Bold)
				note := " " + notes[slot]
				if end+1+canvas.Width(note) > row.W {
					note = " " + strings.Fields(note)[0]
				}
				row.Text(min(end+1, row.W-canvas.Width(note)), 0, causeStyle(cause).Of(note))
			} else {
				row.Restyle(func(canvas.Style) canvas.Style { return muted })
			}
		}
	}}
}

// withNeighbours adds to some slots the nearest that pass the filter, up to a number in all.
func withNeighbours(s scene, slots []int, most int) []int {
	centres := slices.Clone(slots)
	if len(centres) == 0 {
		centres = []int{0}
	}
	for away := 0; away < most; away++ {
		for _, centre := range centres {
			for _, slot := range []int{centre - away, centre + away} {
				if len(slots) < most && slot >= 0 && slot < len(s.info.Code) && !slices.Contains(slots, slot) && s.filter.MatchCode(slot) {
					slots = append(slots, slot)
				}
			}
		}
	}
	slices.Sort(slots)
	return slots
}
