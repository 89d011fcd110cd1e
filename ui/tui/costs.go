package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
)

// lineTotal adds up the runs and waits of a line's instructions.
func (s *session) lineTotal(line int) (total sim.SlotSummary) {
	for _, slot := range s.slots[line] {
		if slot < len(s.frame.Total.Slots) {
			one := &s.frame.Total.Slots[slot]
			total.Count = max(total.Count, one.Count)
			for cause, cycles := range one.Waited {
				total.Waited[cause] += cycles
			}
		}
	}
	return total
}

// lineCost adds up what a line's instructions ask of the machine.
func (s *session) lineCost(line int) (total sim.Cost) {
	for _, slot := range s.slots[line] {
		cost := s.info.Costs[slot]
		total.MicroOps, total.Latency = total.MicroOps+cost.MicroOps, total.Latency+cost.Latency
		total.Remark = cost.Remark
		for _, demand := range cost.Demands {
			if i := slices.IndexFunc(total.Demands, func(d sim.Demand) bool { return d.On == demand.On }); i >= 0 {
				total.Demands[i].Amount += demand.Amount
			} else {
				total.Demands = append(total.Demands, demand)
			}
		}
	}
	return total
}

// The columns at which the costs end.
const (
	nowEnd     = 3
	countEnd   = 9
	latencyEnd = 13
	waitEnd    = 19
)

func drawCostHeadings(a canvas.Area, s scene) {
	count := "µops"
	if s.job.Iterations == 0 {
		count = "runs"
	}
	for end, name := range map[int]string{nowEnd: "now", countEnd: count, latencyEnd: "lat", waitEnd: "wait"} {
		a.Sub(0, 0, end, 1).Right(end, 0, muted.Of(name))
	}
	a.Text(costsWidth+1, 0, muted.Of("units"))
}

func drawCosts(a canvas.Area, s scene, line int) {
	var notes canvas.Line
	for _, r := range s.remarksOn(line) {
		notes = append(notes, remarkStyles[r.Kind].Of(r.Brief+"  "))
	}
	if len(s.slots[line]) > 0 {
		total, cost := s.lineTotal(line), s.lineCost(line)
		count := decimal(cost.MicroOps)
		if s.job.Iterations == 0 {
			count = compact(total.Count)
		}
		a.Right(nowEnd, 0, s.cellOn(line))
		a.Right(countEnd, 0, plain.Of(count))
		a.Right(latencyEnd, 0, plain.Of(decimal(cost.Latency)))
		if mean, cause := present.MeanWait(&total); mean >= 0.05 {
			a.Right(waitEnd+2, 0, causeStyle(cause).Of(fmt.Sprintf("%.1f %c", mean, cause.Letter())))
		}
		notes = append(notes, muted.Of(present.Units(s.info, cost)))
	}
	a = a.From(costsWidth + 1)
	if origin := s.listing.value.origin(line); origin.Line > 0 {
		place := fmt.Sprintf(" %s:%d ", filepath.Base(origin.File), origin.Line)
		if canvas.Width(place) > a.W/2 {
			place = fmt.Sprintf(" :%d ", origin.Line)
		}
		a = a.Sub(0, 0, a.Right(a.W, 0, accent.Of(place)), 1)
	}
	a.Text(0, 0, notes...)
}

// cellOn is the timeline's cell, in this cycle, for the oldest run of a line in flight.
func (s scene) cellOn(line int) canvas.Span {
	for i := range s.frame.Nearby {
		if r := &s.frame.Nearby[i]; r.Inst.Line == line {
			if cell := present.CellAt(s.info, r, s.frame.Cycle); cell.Text != "" {
				return cellStyle(s.info, cell).With(canvas.Bold).Of(cell.Text)
			}
		}
	}
	return canvas.Span{}
}

func (s *session) remarksOn(line int) []job.Remark {
	return slices.Concat(s.remarks.value[line], s.flow.value.remarksOn(line))
}

var remarkStyles = [...]canvas.Style{job.Fact: accent, job.Notable: keycap, job.Omission: changed, job.Warning: warning}

// drawDetails says all that is known of the cursor's line.
func (c *code) drawDetails(a canvas.Area, s scene) {
	l, line := s.listing.value, c.line
	if l == nil || line < 1 || line >= len(l.statements) {
		return
	}
	text, _ := l.text(line)
	heading(a, strong.Of(capitalised(l.program.File.NameLines(line))), plain.Of("  "+program.Tidy(text)))
	var paragraphs []canvas.Line
	add := func(line ...canvas.Span) {
		if canvas.Line(line).Width() > 0 {
			paragraphs = append(paragraphs, line)
		}
	}
	add(s.flow.value.describeOperand(line, c.operand)...)
	for _, r := range s.remarksOn(line) {
		add(remarkStyles[r.Kind].Of(r.Full))
	}
	if origin := l.origin(line); origin.Line > 0 || origin.Text != "" {
		add(accent.Of(fmt.Sprintf("%s:%d  ", origin.File, origin.Line)), plain.Of(program.Tidy(origin.Text)))
	}
	if slots := s.slots[line]; len(slots) > 0 && s.info.Code[slots[0]].Pseudo != "" {
		var parts []string
		for _, slot := range slots {
			parts = append(parts, s.info.Code[slot].Text)
		}
		add(muted.Of("Expands to "), plain.Of(strings.Join(parts, "; ")))
	}
	add(describeWaits(s, line)...)
	add(s.flow.value.describeLive(line)...)
	add(s.flow.value.describePressure()...)
	a.Sub(1, 1, a.W-2, a.H-1).Lines(wrap(paragraphs, a.W-2))
}

func describeWaits(s scene, line int) canvas.Line {
	total := s.lineTotal(line)
	if total.Count == 0 {
		return canvas.Line{muted.Of("It does not run in this simulation.")}
	}
	words := canvas.Line{plain.Of("Runs " + words.Count(total.Count, "time"))}
	lead := ", waiting on average: "
	for cause, cycles := range total.Waited {
		if mean := present.Ratio(cycles, total.Count); mean >= 0.05 && sim.Cause(cause) != sim.Order {
			words = append(words, plain.Of(lead), causeStyle(sim.Cause(cause)).Of(fmt.Sprintf("%.1f %s", mean, present.Meaning(sim.Cause(cause)))))
			lead = ", "
		}
	}
	return append(words, plain.Of("."))
}
