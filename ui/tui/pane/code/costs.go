package code

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// lineTotal adds up the runs and waits of a line's instructions.
func lineTotal(s *session.Session, line int) (total sim.SlotSummary) {
	for _, slot := range s.Slots[line] {
		one := s.Frame.Total.Slot(slot)
		total.Count = max(total.Count, one.Count)
		for cause, cycles := range one.Waited {
			total.Waited[cause] += cycles
		}
	}
	return total
}

// addsOf is the analysis's Adds, or nil until that is known.
func addsOf(s *session.Session) func(slot int) float64 {
	if a := s.Analysis.Value; a != nil && (!a.NeedsPath() || s.TracePath()) {
		return a.Adds(s.Critical.Value.Path)
	}
	return nil
}

// lineAdds is the cycles that each run of a line adds to the whole run.
func (c *view) lineAdds(s *session.Session, line int) (cycles float64) {
	for _, slot := range s.Slots[line] {
		if c.adds != nil {
			cycles += c.adds(slot)
		}
	}
	return cycles
}

// meanCycles fits a figure in five cells.
func meanCycles(mean float64) string {
	if mean >= 999.95 {
		return words.Roughly(int64(mean))
	}
	return fmt.Sprintf("%.1f", mean)
}

// lineCost adds up what a line's instructions ask of the machine.
func lineCost(s *session.Session, line int) (total sim.Cost) {
	for _, slot := range s.Slots[line] {
		cost := s.Info.Costs[slot]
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
	addsEnd    = 19
	waitEnd    = 25
)

// leastUnits is the narrowest column in which units are worth listing.
const leastUnits = 12

func drawCostHeadings(a canvas.Area, s *session.Session) {
	count := "µops"
	if !s.Repeats() {
		count = "runs"
	}
	for end, name := range map[int]string{nowEnd: "now", countEnd: count, latencyEnd: "lat", addsEnd: "adds", waitEnd: "wait"} {
		a.Sub(0, 0, end, 1).Right(end, 0, widget.Muted.Of(name))
	}
	if a.W >= costsWidth+leastUnits {
		a.Text(costsWidth+1, 0, widget.Muted.Of("units"))
	}
}

// wholeUnits is as much of a list of units as fits without cutting a name, and how many more there are.
func wholeUnits(list string, room int) string {
	if canvas.Width(list) <= room {
		return list
	}
	list, _, _ = strings.Cut(list, "(")
	names := strings.Split(strings.TrimSpace(list), ", ")
	for shown := len(names); shown > 0; shown-- {
		text := strings.Join(names[:shown], ", ")
		if shown < len(names) {
			text += fmt.Sprintf(" +%d", len(names)-shown)
		}
		if canvas.Width(text) <= room {
			return text
		}
	}
	return ""
}

func (c *view) drawCosts(a canvas.Area, s *session.Session, line int) {
	var notes canvas.Line
	var units string
	for _, r := range c.remarksOn(s, line) {
		notes = append(notes, remarkStyles[r.Kind].Of(r.Brief+"  "))
	}
	if len(s.Slots[line]) > 0 {
		total, cost := lineTotal(s, line), lineCost(s, line)
		count := fmt.Sprint(cost.MicroOps)
		if !s.Repeats() {
			count = words.Roughly(total.Count)
		}
		a.Right(nowEnd, 0, cellOn(s, line))
		a.Right(countEnd, 0, widget.Plain.Of(count))
		a.Right(latencyEnd, 0, widget.Plain.Of(fmt.Sprint(cost.Latency)))
		if adds := c.lineAdds(s, line); adds >= 0.05 {
			a.Right(addsEnd, 0, widget.Strong.Of(meanCycles(adds)))
		}
		if mean, cause := present.MeanWait(&total); mean >= 0.05 {
			a.Right(waitEnd+2, 0, widget.CauseStyle(cause).Of(meanCycles(mean)+" "+string(cause.Letter())))
		}
		if a.W >= costsWidth+leastUnits {
			units = present.Units(s.Info, cost)
		}
	}
	a = a.From(costsWidth + 1)
	if origin := c.listing.Value.program.File.OriginAt(line); origin.Line > 0 && !isExcerpt(s) && !c.listing.Value.hasSource {
		place := fmt.Sprintf(" %s:%d ", origin.File, origin.Line)
		if canvas.Width(place) > a.W/2 {
			place = fmt.Sprintf(" :%d ", origin.Line)
		}
		a = a.Sub(0, 0, a.Right(a.W, 0, widget.Accent.Of(place)), 1)
	}
	x := a.Text(0, 0, notes...)
	a.Text(x, 0, widget.Muted.Of(wholeUnits(units, a.W-x)))
}

// cellOn is the timeline's cell, in this cycle, for the oldest run of a line in flight.
func cellOn(s *session.Session, line int) canvas.Span {
	for i := range s.Frame.Nearby {
		if r := &s.Frame.Nearby[i]; r.Inst.Line == line {
			if cell := present.CellAt(s.Info, r, s.Frame.Cycle); cell.Text != "" {
				return widget.CellStyle(s.Info, cell).With(canvas.Bold).Of(cell.Text)
			}
		}
	}
	return canvas.Span{}
}

func (c *view) remarksOn(s *session.Session, line int) []job.Remark {
	return slices.Concat(s.Remarks()[line], c.flow.remarks[line])
}

var remarkStyles = [...]canvas.Style{job.Fact: widget.Accent, job.Notable: widget.Keycap, job.Omission: widget.Changed, job.Warning: widget.Warning}

// lineName is exact, so that it can be typed in a setting.
func lineName(file *syntax.File, line int) string {
	if file.HasPlaces() {
		return file.Key(line)
	}
	return widget.LineName(file, line)
}

// drawDetails says all that is known of the cursor's line.
func drawDetails(a canvas.Area, s *session.Session) {
	c := viewOf(s)
	l, line := c.listing.Value, c.line
	if l == nil || line < 1 || line >= len(l.statements) {
		return
	}
	text, _ := l.text(line)
	a = widget.Heading(a, widget.Strong.Of(lineName(l.program.File, line)), widget.Plain.Of("  "+program.Tidy(text)))
	var paragraphs []canvas.Line
	add := func(line ...canvas.Span) {
		if canvas.Line(line).Width() > 0 {
			paragraphs = append(paragraphs, line)
		}
	}
	add(c.flow.describeOperand(line, c.operand)...)
	for _, r := range c.remarksOn(s, line) {
		add(remarkStyles[r.Kind].Of(r.Full))
	}
	if origin := l.program.File.OriginAt(line); origin.Text != "" {
		add(widget.Accent.Of(strings.TrimSpace(sourceLine(origin))))
	}
	if slots := s.Slots[line]; len(slots) > 0 && s.Info.Code[slots[0]].Pseudo != "" {
		var parts []string
		for _, slot := range slots {
			parts = append(parts, s.Info.Code[slot].Text)
		}
		add(widget.Muted.Of("Expands to "), widget.Plain.Of(strings.Join(parts, "; ")))
	}
	add(c.describeWaits(s, line)...)
	add(c.flow.describeLive(line)...)
	add(c.flow.describePressure()...)
	if units := present.Units(s.Info, lineCost(s, line)); units != "" {
		add(widget.Muted.Of("Units: "), widget.Plain.Of(units))
	}
	widget.Paragraphs(a, paragraphs...)
}

func (c *view) describeWaits(s *session.Session, line int) canvas.Line {
	total := lineTotal(s, line)
	if total.Count == 0 {
		return canvas.Line{widget.Muted.Of("It does not run in this simulation.")}
	}
	words := canvas.Line{widget.Plain.Of("Runs " + words.Count(total.Count, "time"))}
	lead := ", waiting on average: "
	for cause, cycles := range total.Waited {
		if mean := present.Ratio(cycles, total.Count); mean >= 0.05 && sim.Cause(cause) != sim.Order {
			words = append(words, widget.Plain.Of(lead), widget.CauseStyle(sim.Cause(cause)).Of(fmt.Sprintf("%.1f %s", mean, present.Meaning(sim.Cause(cause)))))
			lead = ", "
		}
	}
	if adds := c.lineAdds(s, line); adds >= 0.05 {
		words = append(words, widget.Plain.Of(". Each run adds "), widget.Strong.Of(fmt.Sprintf("%.1f cycles", adds)), widget.Plain.Of(" to the whole"))
	}
	return append(words, widget.Plain.Of("."))
}
