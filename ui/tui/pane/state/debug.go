package state

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/dialog"
	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/seek"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

func debuggingKeys() []pane.Binding {
	keys := []pane.Binding{
		{Back: widget.Keys(","), Keys: widget.Keys("."), Meaning: "step an instruction, over calls", Hint: "instruction", Rank: 2, Go: stepOver},
		{Keys: widget.Keys("O"), Meaning: "step out of the call", Hint: "out", Rank: 3, Do: func(s *session.Session) { s.Do(seek.StepOut) }},
		{Keys: widget.Keys("a"), Meaning: "watch a register or address", Hint: "watch", Rank: 3, Do: askWatch},
		{Keys: widget.Keys("R"), Meaning: "run back to what wrote a value", Hint: "who wrote", Rank: 3, Do: askWriter},
	}
	for i := range keys {
		keys[i].Group, keys[i].Anywhere, keys[i].When = pane.Time, true, (*session.Session).ReadsInput
	}
	return keys
}

func stepOver(s *session.Session, way int) {
	lines := s.Breaks.Lines
	s.Do(seek.StepOver(seek.Direction(way), func(r *sim.Record) bool { return lines[r.Inst.Line] }))
}

const examples = "a register, a label or an address"

func askWatch(s *session.Session) {
	hint := examples
	if len(s.Watches) > 0 {
		hint += "; " + strings.Join(s.Watches, " or ") + " again to stop"
	}
	dialog.Ask(s.Desk, "Watch", hint, "", func(text string) error {
		if strings.TrimSpace(text) == "" {
			return nil
		}
		return s.Side().ToggleWatch(text)
	})
}

// askWriter offers what the selected instruction reads, so that enter follows a wrong value to its source.
func askWriter(s *session.Session) {
	hint, usual := examples, ""
	if r := s.Frame.Record; r != nil {
		usual = operandOf(r)
	}
	if usual != "" {
		hint = usual + ", or any " + strings.TrimPrefix(examples, "a ")
	}
	dialog.Ask(s.Desk, "What wrote", hint, "", func(text string) error {
		if text = cmp.Or(strings.TrimSpace(text), usual); text == "" {
			return nil
		}
		return s.Side().RunBackToWrite(text)
	})
}

// operandOf names where an instruction's value came from: the address of a load, or else its first register.
func operandOf(r *sim.Record) string {
	if r.Inst.Has(isa.MayLoad) && r.Address != 0 {
		return fmt.Sprintf("%#x", r.Address)
	}
	registers := machines.ArchOf(r.Inst.Syntax.Syntax).Load().Registers
	for _, address := range []bool{false, true} {
		for _, read := range r.Inst.Reads {
			if reg := &registers[read.Reg]; read.Address == address && !reg.Constant {
				return cmp.Or(r.Inst.Syntax.Text[read.Span.From:read.Span.To], reg.Name)
			}
		}
	}
	return ""
}

// drawPlace shows the selected instruction and the watched values, and returns the area that is left.
func drawPlace(a canvas.Area, s *session.Session) canvas.Area {
	var lines []canvas.Line
	if r := s.Frame.Record; r != nil {
		progress := "has finished"
		if r.Squashed {
			progress = "is squashed"
		} else if r.End == sim.Never || s.Frame.Cycle < r.End-1 {
			progress = "has yet to finish"
		}
		lines = append(lines, canvas.Line{widget.Accent.Of("▸ "), widget.Strong.Of(r.Inst.Text), widget.Muted.Of(", on " + r.Inst.Place() + ", " + progress)})
	}
	for _, l := range s.Watched() {
		lines = append(lines, append(canvas.Line{widget.Accent.Of("◉ "), widget.Strong.Of(l.Name), widget.Muted.Of(" = ")}, valuesAt(l, s)...))
	}
	top, rest := a.SplitY(min(len(lines), a.H/3))
	top.From(1).Lines(lines)
	return rest
}

// valuesAt finds a location among the rows of the program's state, which leave out words that are zero.
func valuesAt(l session.Location, s *session.Session) (line canvas.Line) {
	for _, t := range s.Frame.Tables {
		value := slices.Index(t.Columns, "value")
		for _, row := range t.Rows {
			if t.Role != sim.State || !shows(row, l, s.Setup.WordBytes) {
				continue
			}
			style := widget.Plain
			if row.Changed {
				style = widget.Changed
			}
			if address, _ := strconv.ParseUint(row.Cells[0], 0, 64); address > l.From {
				line = append(line, widget.Muted.Of(fmt.Sprintf("+%d: ", address-l.From)))
			}
			line = append(line, style.Of(row.Cells[value]+"  "))
		}
	}
	if line == nil {
		return canvas.Line{widget.Muted.Of("not among the rows below")}
	}
	return line
}

func shows(row sim.Row, l session.Location, wordBytes uint64) bool {
	if address, err := strconv.ParseUint(row.Cells[0], 0, 64); err == nil {
		return address < l.To && l.From < address+wordBytes
	}
	return slices.ContainsFunc(strings.Fields(row.Cells[0]), func(name string) bool {
		return strings.EqualFold(strings.TrimPrefix(name, "$"), strings.TrimPrefix(l.Register, "$"))
	})
}
