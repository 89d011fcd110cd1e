package classroom

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
)

// Tokens lists the instructions that are in the machine during the cycle shown, and pass a test.
func (d *Dynamic) Tokens(passes func(*Flight) bool, note func(*Flight) string) (tokens []sim.Token) {
	for f := range d.Shown() {
		if (f.End == sim.Never || f.End >= d.now) && f.Begin() != sim.Never && passes(f) {
			token := f.Token()
			if note != nil {
				token.Tag = note(f)
			}
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// Entered returns an instruction that entered a stage in the cycle shown, or sim.Nobody.
func (d *Dynamic) Entered(stage uint8) sim.Seq {
	lane := sim.Lane{Tokens: d.Tokens(func(f *Flight) bool { return f.Stages[stage].At == d.Shows() }, nil)}
	return lane.First()
}

// Awaited reports whether an instruction waits for a thing in the cycle shown.
func (d *Dynamic) Awaited(thing sim.ThingID) bool {
	return d.Tokens(func(f *Flight) bool { w := f.WaitAt(d.Shows()); return w != nil && w.On == thing }, nil) != nil
}

// IssuePart has a place for each instruction that can issue in a cycle. One that cannot waits there.
func (d *Dynamic) IssuePart() sim.Part {
	part := sim.Part{ID: "issue", Title: "Issue", Lanes: slices.Repeat([]sim.Lane{{Kind: sim.Seat}}, d.Width)}
	tokens := d.Tokens(func(f *Flight) bool { return f.Stage < 0 || f.Stages[0].At == d.Shows() }, nil)
	for i, token := range tokens[:min(len(tokens), d.Width)] {
		if part.Lanes[i].Tokens = []sim.Token{token}; d.At(token.Seq).Stage < 0 {
			part.Alarm, part.Note = true, "stalled"
		}
	}
	return part
}

// RegisterPart shows, for each register that is still to be written, the tag of its writer.
func (d *Dynamic) RegisterPart(tag func(*Flight) string) sim.Part {
	written, last := d.writtenRegisters(), d.lastWriters()
	lane := sim.Lane{Kind: sim.Tags, Capacity: len(written), Note: "all ready"}
	for _, register := range written {
		if f := last[register]; f != nil && f.End == sim.Never {
			token := f.Token()
			token.Tag = d.registers[register].name + "←" + tag(f)
			lane.Tokens = append(lane.Tokens, token)
		}
	}
	return sim.Part{ID: "registers", Title: "Registers", Lanes: []sim.Lane{lane}}
}

// Progress says whose results an instruction lacks, or else for how many more cycles it executes.
func (d *Dynamic) Progress(f *Flight, tag func(*Flight) string) string {
	if j, k := d.TagColumns(f, tag); j != "" || k != "" {
		return "←" + strings.Trim(j+","+k, ",")
	}
	if left := d.Remaining(f); left != "" && left != "0" {
		return left + " left"
	}
	return ""
}

// Holds reports whether an instruction has a seat at the end of the cycle shown, or gave it up in that cycle.
func (d *Dynamic) Holds(f *Flight, seat int) bool {
	return d.seats[seat].Holder == f.Seq && d.seats[seat].FreeAt >= d.now
}
