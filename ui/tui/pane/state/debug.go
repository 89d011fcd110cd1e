package state

import (
	"cmp"
	"fmt"
	"slices"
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

func stepOver(s *session.Session, way int) { s.Do(seek.StepOver(seek.Direction(way), s.Breaks.StopAt)) }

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
	hint, usual := examples, operandOf(s.Frame.Record)
	if usual.Name != "" {
		hint = usual.Name + ", or any " + strings.TrimPrefix(examples, "a ")
	}
	dialog.Ask(s.Desk, "What wrote", hint, "", func(text string) error {
		now := s.Side() // a save may have replaced the run meanwhile
		l, err := now.Called(usual.Name, usual.Location)
		if strings.TrimSpace(text) != "" {
			l, err = now.Locate(text)
		} else if usual.Name == "" {
			return nil
		}
		if err == nil {
			now.RunBackToWrite(l)
		}
		return err
	})
}

// operandOf names where an instruction's value came from: the bytes that a load read, or else its first
// register. If an access failed, it is the register that gave the address.
func operandOf(r *sim.Record) session.Location {
	if r == nil {
		return session.Location{}
	}
	accessed := r.Address != 0 && len(r.Inst.Memory) > 0
	if accessed && r.Inst.Has(isa.MayLoad) {
		loaded := sim.Location{From: r.Address, To: r.Address + uint64(max(1, r.Inst.Memory[0].Size))}
		return session.Location{Name: fmt.Sprintf("%#x", r.Address), Location: loaded}
	}
	registers := machines.ArchOf(r.Inst.Syntax.Syntax).Load().Registers
	for _, address := range []bool{!accessed, accessed} {
		for _, read := range r.Inst.Reads {
			if reg := &registers[read.Reg]; read.Address == address && !reg.Constant {
				name := cmp.Or(r.Inst.Syntax.Text[read.Span.From:read.Span.To], reg.Name)
				return session.Location{Name: name, Location: sim.Location{Register: reg.Name}}
			}
		}
	}
	return session.Location{}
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

// valuesAt gives what a location holds, each value after the first with its offset.
func valuesAt(l session.Location, s *session.Session) (line canvas.Line) {
	i := slices.IndexFunc(s.Frame.Tables, func(t sim.Table) bool { return t.LookUp != nil })
	if i < 0 {
		return nil
	}
	for n, row := range s.Frame.Tables[i].LookUp(l.Location) {
		style := widget.Plain
		if row.Changed {
			style = widget.Changed
		}
		if n > 0 {
			line = append(line, widget.Muted.Of("  +"+row.Cells[0]+": "))
		}
		line = append(line, style.Of(row.Cells[1]))
	}
	return line
}
