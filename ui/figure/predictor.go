package figure

// A predictor is drawn as the state machine of the counter that was last trained, over each branch's history:
//
//	╭ 00 ───────╮ t  ╭ 01 ───────╮ t  ╭ 10 ───╮ t  ╭ 11 ─────╮
//	│ strongly  │───▶│  weakly   │───▶│ weakly│───▶│ strongly│─╮t
//	│ not taken │◀───│ not taken │◀───│ taken │◀───│  taken  │◀╯
//	╰───────────╯ n  ╰───────────╯ n  ╰───────╯ n  ╰─────────╯

import (
	"fmt"
	"image"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/closeup"
	"github.com/pipescope/pipescope/ui/present"
)

const machineLines = 6 // the heading, the states and the last move

type predictorFigure struct {
	Figure
	*closeup.Predictor
	Scene
}

func layPredictor(p *closeup.Predictor, scene Scene, size image.Point) *Figure {
	const around, widest = 4, 132 // a box's borders and headings, and the legend; room for all that is remembered
	room := size.Y - machineLines - around
	if size.X < leastCloseup || room < 1 {
		return nil
	}
	f := &predictorFigure{Predictor: p, Scene: scene}
	f.Size = image.Pt(min(size.X, widest), machineLines+around+max(1, min(room, conditionals(scene.Info, room))))
	detail := fmt.Sprintf("%s, %d counters", p.Name, p.Entries)
	if p.HistoryBits > 0 {
		detail += fmt.Sprintf(", history %0*b", p.HistoryBits, p.History)
	}
	var runs, wrongs int64
	for _, b := range p.Branches {
		runs, wrongs = runs+b.Runs, wrongs+b.Wrongs
	}
	f.heading("Branch predictor", detail, fmt.Sprintf("%d of %d wrong", wrongs, runs))
	f.drawStates()
	f.drawMove(image.Pt(1, machineLines-1))
	f.drawBranches(image.Rect(1, machineLines, f.Size.X-1, f.Size.Y-1))
	at := image.Pt(1, f.Size.Y-1)
	f.explain(&at, "t", toned(Active), "taken")
	f.explain(&at, "n", toned(Active), "not taken")
	f.explain(&at, "T N", toned(Alarm), "the same, but guessed wrongly")
	return &f.Figure
}

// conditionals counts the code's conditional branches, up to a limit.
func conditionals(info *sim.Info, most int) (n int) {
	for _, in := range info.Code {
		if n += btoi(in.Flow == isa.Branch); n == most {
			break
		}
	}
	return n
}

func (f *predictorFigure) drawStates() {
	const loop, widestState, widestGap = 3, 17, 8
	names := [][2]string{{"strongly", "not taken"}, {"weakly", "not taken"}, {"weakly", "taken"}, {"strongly", "taken"}}
	if f.Bits == 1 {
		names = [][2]string{{"guess", "not taken"}, {"guess", "taken"}}
	}
	n, room := len(names), f.Size.X-2-2*loop
	width := min(widestState, max(len("not taken")+2, (room-4*(n-1))/n))
	gap := min(widestGap, (room-n*width)/(n-1))
	state := f.InitialState
	if f.Last != nil {
		state = f.Last.To
	}
	// arrow draws the move from a state on an outcome, lit if it was the last.
	arrow := func(from int, taken bool, label image.Point, points ...image.Point) {
		look, letter := toned(Idle), Quiet
		if m := f.Last; m != nil && int(m.From) == from && m.Taken == taken {
			look.Tone, letter = Marked, Marked
		}
		f.Wires = append(f.Wires, Wire{Points: points, Arrow: true, Look: look})
		f.write(label, 1, "nt"[btoi(taken):][:1], letter)
	}
	for i, name := range names {
		r := image.Rect(0, 1, width, 5).Add(image.Pt(1+loop+i*(width+gap), 0))
		title, border, text := fmt.Sprintf("%0*b", f.Bits, i), Idle, Quiet
		if i == int(state) {
			title, border, text = title+" ●", Marked, Heading
		}
		f.box(r, title, border)
		f.centre(r, 2, name[0], text)
		f.centre(r, 3, name[1], text)
		left, right := r.Min.X-1, r.Max.X
		if i == 0 {
			arrow(i, false, image.Pt(left-2, 3), image.Pt(left, 3), image.Pt(left-1, 3), image.Pt(left-1, 2), image.Pt(left, 2))
		} else {
			arrow(i, false, image.Pt(left-gap/2, 4), image.Pt(left, 3), image.Pt(left-gap+1, 3))
		}
		if i == n-1 {
			arrow(i, true, image.Pt(right+2, 2), image.Pt(right, 2), image.Pt(right+1, 2), image.Pt(right+1, 3), image.Pt(right, 3))
		} else {
			arrow(i, true, image.Pt(right+(gap-1)/2, 1), image.Pt(right, 2), image.Pt(right+gap-1, 2))
		}
	}
}

func (f *predictorFigure) drawMove(at image.Point) {
	m := f.Last
	if m == nil {
		f.write(at, f.Size.X-2, "No branch has resolved yet. Every counter starts here.", Quiet)
		return
	}
	verdict, tone := "Right guess", Active
	if m.Guessed != m.Taken {
		verdict, tone = "Wrong guess", Alarm
	}
	move := fmt.Sprintf("%0*b → %0*b", f.Bits, m.From, f.Bits, m.To)
	if m.From == m.To {
		move = fmt.Sprintf("still %0*b", f.Bits, m.To)
	}
	at.X = f.write(at, f.Size.X, verdict, tone)
	f.write(at, f.Size.X-1-at.X, fmt.Sprintf(" %s: %s was %s. Counter %d: %s.",
		when(m.Cycle, f.Cycle), f.Info.Code[m.Slot].Place(), [...]string{"not taken", "taken"}[btoi(m.Taken)], m.Counter, move), Plain)
}

// drawBranches gives each branch a line, and turns to the page with the last to resolve.
func (f *predictorFigure) drawBranches(r image.Rectangle) {
	const counterRoom, wrongRoom = len("counter  state  "), len("  999/9999")
	rows, branches, title := r.Dy()-3, f.Branches, "Branches"
	if len(branches) > rows {
		last := slices.IndexFunc(branches, func(b closeup.Branch) bool { return b.Slot == f.Last.Slot })
		first := min(last/rows*rows, len(branches)-rows)
		branches, title = branches[first:first+rows], fmt.Sprintf("Branches %d-%d of %d", first+1, first+rows, len(branches))
	}
	inside := f.box(r, title, Idle)
	text := min(inside.Dx()*3/8, 40)
	counter, history, wrong := inside.Min.X+2+text, inside.Min.X+2+text+counterRoom, inside.Max.X-wrongRoom
	f.write(inside.Min.Add(image.Pt(2, 0)), text, "branch", Quiet)
	f.write(image.Pt(counter, inside.Min.Y), counterRoom, "counter  state", Quiet)
	f.write(image.Pt(history, inside.Min.Y), wrong-history, "earlier → later", Quiet)
	f.write(image.Pt(inside.Max.X-len("wrong"), inside.Min.Y), wrongRoom, "wrong", Quiet)
	for i, b := range branches {
		y, in, tone := inside.Min.Y+1+i, f.Info.Code[b.Slot], Plain
		if b.Slot == f.Last.Slot {
			tone = Heading
			f.write(image.Pt(inside.Min.X, y), 1, "▶", tone)
		}
		f.write(image.Pt(inside.Min.X+2, y), text-1, fmt.Sprintf("%s: %s", in.Place(), in.Text), tone)
		f.write(image.Pt(counter, y), counterRoom, fmt.Sprintf("%7d  %0*b", b.Counter, f.Bits, b.State), Plain)
		share := fmt.Sprintf("%d/%d", b.Wrongs, b.Runs)
		if len(share) >= wrongRoom {
			share = present.Percent(present.Ratio(b.Wrongs, b.Runs))
		}
		f.write(image.Pt(inside.Max.X-len(share), y), wrongRoom, share, Plain)
		shown := int(min(b.Runs, closeup.Remembered, int64(wrong-history)))
		for run := range shown {
			taken, missed := b.Taken>>(shown-1-run)&1, b.Wrong>>(shown-1-run)&1
			f.write(image.Pt(history+run, y), 1, "ntNT"[taken+2*missed:][:1], [...]Tone{Active, Alarm}[missed])
		}
	}
}
