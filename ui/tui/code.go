package tui

import (
	"fmt"
	"slices"
	"sort"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// code is the source, with what each line costs and which registers are live across it.
type code struct {
	line     int // the cursor, which goes wherever the selection does
	list         // among the lines shown
	followed sim.Seq
	jumped   bool // the cursor has followed the selection since it was drawn
	operand  int  // of the cursor's line, from 1; 0 is none
}

// codeRow is a line of the file, or what stands above it: the name of the included file that starts
// there, or the phi nodes at the head of the block that does.
type codeRow struct {
	line  int
	above canvas.Span
}

const (
	costsWidth  = 22
	widestLine  = 56
	bothLenses  = 150 // the width from which costs and live ranges both show
	remarkWidth = 44
)

func (c *code) follow(selected *sim.Record) {
	if selected != nil && selected.Seq != c.followed {
		c.followed = selected.Seq
		c.goTo(selected.Inst.Line)
		c.jumped = true
	}
}

func (c *code) goTo(line int) {
	if c.line != line {
		c.line, c.operand = line, 0
	}
}

// move goes from instruction to instruction.
func (c *code) move(s scene, lines int) {
	l, way := s.listing.value, clamp(lines, -1, 1)
	if l == nil {
		return
	}
	for line := c.line + way; lines != 0 && line >= 1 && line < len(l.statements); line += way {
		if l.isInstruction(line) {
			c.goTo(line)
			lines -= way
		}
	}
}

// rows lays out the lines in view.
func (c *code) rows(s scene, height int, withPhis bool) (rows []codeRow) {
	shown := s.listing.value.shown
	if c.cursor = sort.SearchInts(shown, c.line); c.jumped {
		c.centre(height)
		c.jumped = false
	}
	first, end := c.show(len(shown), height)
	cursor := 0
	for _, line := range shown[first:end] {
		if include := s.listing.value.program.File.IncludeAt(line); include != nil && line == include.First {
			rows = append(rows, codeRow{line, strong.Of("── " + include.Name + " ──")})
		}
		if phis := s.flow.value.phisAt(line); withPhis && phis != "" {
			rows = append(rows, codeRow{line, canvas.Style{Ink: violet}.Of("φ " + phis)})
		}
		if rows = append(rows, codeRow{line: line}); line == c.line {
			cursor = len(rows)
		}
	}
	rows = rows[max(0, cursor-height):]
	return rows[:min(len(rows), height)]
}

func (c *code) draw(a canvas.Area, s scene) {
	l := s.listing.value
	if l == nil || a.H < 2 {
		a.Centre(a.H/2, s.listing.standIn())
		return
	}
	ranges := s.registers || a.W >= bothLenses
	rows := c.rows(s, a.H-1, ranges)
	scrollbar(a.Sub(0, 1, a.W, a.H-1), c.top, len(l.shown))
	numbers := 2 + len(decimal(len(l.statements)-1))
	if l.program.Profiled {
		numbers += len(" 100.0%")
	}
	margin, rest := a.Sub(0, 0, a.W-1, a.H).SplitX(numbers + 2)
	text, rest := rest.SplitX(min(s.textWidth+14, widestLine, rest.W*9/20))
	costs, lanes := rest.SplitX(rest.W)
	if a.W >= bothLenses {
		costs, lanes = rest.SplitX(costsWidth + remarkWidth)
	} else if ranges {
		costs, lanes = rest.SplitX(0)
	}
	drawCostHeadings(costs, s)
	lights := s.flow.value.lights(c.line, c.operand)
	for i, row := range rows {
		y := 1 + i
		if row.above.Text != "" {
			text.Text(1, y, row.above)
			continue
		}
		a.Row(y).OnClick(func(int, int) { c.goTo(row.line) })
		c.drawMargin(margin.Row(y), s, row.line)
		if l.isInstruction(row.line) {
			c.drawText(text.Sub(0, y, text.W-1, 1), s, row.line, lights[row.line])
			drawCosts(costs.Row(y), s, row.line)
		} else {
			c.drawText(a.Sub(margin.W, y, text.W+costs.W-1, 1), s, row.line, lights[row.line])
		}
	}
	s.flow.value.draw(lanes, rows, c.line)
}

// drawMargin shows a line's breakpoint, share of samples and number, and a bar if it is on
// the path being simulated.
func (c *code) drawMargin(a canvas.Area, s scene, line int) {
	if statement := s.listing.value.statement(line); statement != nil && statement.Percent > 0 {
		share := float64(statement.Percent) / 100
		a.Right(len("  100.0%"), 0, heatStyle(4*share).Of(fmt.Sprintf("%.1f%%", 100*share)))
	}
	number := muted
	if line == c.line {
		number = chosen
		a.Set(1, 0, '▸', keycap)
	}
	a.Right(a.W-2, 0, number.Of(decimal(s.listing.value.program.File.Where(line).Line)))
	if s.breaks.lines[line] {
		a.Set(0, 0, '●', warning)
	}
	if s.lineTotal(line).Count > 0 {
		a.Set(a.W-1, 0, '┃', busy)
	}
}

func (c *code) drawText(a canvas.Area, s scene, line int, lights []light) {
	l := s.listing.value
	text, start := l.text(line)
	style, slots := muted, s.slots[line]
	switch {
	case line == c.line:
		style = strong
	case slices.ContainsFunc(slots, s.filter.MatchCode):
		style = plain
	case l.statement(line) != nil && !l.isInstruction(line):
		style = accent
	}
	if start >= 0 && canvas.Width(text) > a.W {
		text = text[:min(len(text), start+len(l.statement(line).Text))] // without its comment
	}
	a.Text(0, 0, style.Of(text))
	if start < 0 {
		return
	}
	for _, light := range lights {
		if from, to := start+light.From, start+light.To; to <= len(text) {
			a.Sub(canvas.Width(text[:from]), 0, canvas.Width(text[from:to]), 1).Restyle(func(canvas.Style) canvas.Style { return light.style })
		}
	}
}

// showLine goes to the timeline, at the next run of the cursor's line or else the last.
func (m *model) showLine() {
	s, line := m.side(), m.scene().line()
	if s.lineTotal(line).Count == 0 {
		m.notice = "This line does not run in this simulation. Press r to choose a region."
		return
	}
	if m.tab = timelineTab; s.frame.Record == nil || s.frame.Record.Inst.Line != line {
		s.do(seek.Nearest(breakpoints{lines: map[int]bool{line: true}}.target(s.info)))
	}
}
