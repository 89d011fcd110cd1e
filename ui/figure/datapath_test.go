package figure

import (
	"context"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/wiring"
	"github.com/pipescope/pipescope/ui/present"
)

// These have long values, and use every wire.
const (
	busyRISCV = ".data\nv: .word 0x12345678, -5\n.text\nmain: la s10, v\nli s11, 2\nloop: lw t0, 0(s10)\nsw t0, 4(s10)\nmul t1, t0, t0\nadd t2, t0, s10\n" +
		"add t3, t2, t0\nadd t3, t2, t3\nsub t4, t3, t2\njal leaf\naddi s11, s11, -1\nbne s11, zero, loop\nli a7, 10\necall\nleaf: ret\n"
	trapping = "main: la t0, h\ncsrw utvec, t0\ncsrsi ustatus, 1\nlw t2, 1(t0)\nnop\nh: nop\n"
	busyMIPS = ".data\nv: .word 0x12345678, -5\n.text\nmain: la $s0, v\nli $s1, 2\nloop: lw $t0, 0($s0)\nsw $t0, 4($s0)\nmult $t0, $t0\nmflo $t1\n" +
		"addu $t3, $t1, $t0\njal leaf\naddi $s1, $s1, -1\nbne $s1, $zero, loop\nli $v0, 10\nsyscall\nleaf: jr $ra\n"
)

func finishedRun(t testing.TB, source, machine string) *sim.Run {
	words := strings.Fields(machine)
	plan, err := job.Open("a.s", []byte(source), job.Options{CPU: words[0], Settings: words[1:]})
	if err != nil {
		t.Fatal(err)
	}
	work, err := plan.First()
	if err != nil {
		t.Fatal(err)
	}
	run, err := work.Run(nil)
	if err != nil {
		t.Fatal(err)
	}
	run.Extend(context.Background())
	return run
}

func datapathAt(run *sim.Run, cycle sim.Cycle, size image.Point) (*sim.Diagram, *Figure) {
	tables := run.Tables(cycle)
	d := tables[slices.IndexFunc(tables, func(t sim.Table) bool { return t.Role == sim.Schematic })].Diagram
	find := func(seq sim.Seq) *sim.Record { return &run.Records(seq, 1)[0] }
	return d, Lay(d, Scene{Info: run.Info(), Cycle: cycle, Selected: sim.Nobody, Find: find}, size)
}

func TestTheDatapathsTextsHaveTheirOwnCells(t *testing.T) {
	used := map[wiring.Wire]bool{}
	for _, machine := range []string{
		"five-stage", "five-stage forwarding=false", "five-stage hazard_detection=false", "five-stage branch.resolve=MEM branch.predictor=taken",
		"five-stage dcache.size=64 icache.size=64", "ripes", "winmips64", "single-cycle", "single-cycle dcache.size=64 icache.size=64",
	} {
		for _, source := range []string{busyRISCV, busyMIPS, trapping} {
			run := finishedRun(t, source, machine)
			for _, size := range []image.Point{{LeastDatapathWidth, 23}, {120, 23}, {137, 25}, {120, 27}, {250, 60}} {
				var boxes []image.Rectangle
				for cycle := run.Info().FirstCycle; cycle < min(run.Extent().End, 120); cycle++ {
					d, f := datapathAt(run, cycle, size)
					for _, link := range d.Links {
						used[wiring.Of(&link)] = used[wiring.Of(&link)] || link.Seq != sim.Nobody
					}
					if fault := misplaced(d, f, size, &boxes); fault != "" {
						t.Fatalf("%s at %v, cycle %d: %s", machine, size, cycle, fault)
					}
				}
			}
		}
	}
	for wire := range routes(true, true) {
		if !used[wire] {
			t.Errorf("nothing used %v", wire)
		}
	}
}

// misplaced says what is wrong with a figure, given the boxes of the cycles before.
func misplaced(d *sim.Diagram, f *Figure, size image.Point, boxes *[]image.Rectangle) string {
	var now []image.Rectangle
	for _, box := range f.Boxes {
		now = append(now, box.Rectangle)
	}
	if *boxes != nil && !slices.Equal(*boxes, now) {
		return "the boxes have moved"
	}
	*boxes = now
	taken := map[image.Point]string{}
	for _, label := range f.Labels {
		for x := range present.Width(label.Text) {
			cell := label.At.Add(image.Pt(x, 0))
			if other, written := taken[cell]; written && other != label.Text || !cell.In(image.Rectangle{Max: f.Size}) || f.Size.X > size.X || f.Size.Y > size.Y {
				return label.Text + " is outside, or over " + other
			}
			taken[cell] = label.Text
		}
	}
	for _, s := range d.Signals {
		if !slices.ContainsFunc(f.Labels, func(l Label) bool { return l.Text == s.Name+"="+s.Value }) {
			return s.Name + " is not whole"
		}
	}
	return ""
}

func TestADatapathThatDoesNotFitIsNotDrawn(t *testing.T) {
	for machine, least := range map[string]image.Point{"five-stage": {114, 23}, "single-cycle": {114, 20}} {
		run := finishedRun(t, busyRISCV, machine)
		for short, fits := range map[image.Point]bool{{}: true, {1, 0}: false, {0, 1}: false} {
			if _, f := datapathAt(run, 3, least.Sub(short)); (f != nil) != fits {
				t.Errorf("%s at %v: drawn is %v", machine, least.Sub(short), f != nil)
			}
		}
	}
}

func TestRegDstHasItsMultiplexerWhereThereIsRoom(t *testing.T) {
	for machine, lines := range map[string]int{"five-stage": 27, "single-cycle": 23} {
		run := finishedRun(t, busyMIPS, machine)
		_, with := datapathAt(run, 3, image.Pt(120, lines))
		_, without := datapathAt(run, 3, image.Pt(120, lines-1))
		if len(with.Boxes) != len(without.Boxes)+1 || with.Size.Y != lines {
			t.Errorf("%s has %d boxes in %d lines, and %d in fewer", machine, len(with.Boxes), with.Size.Y, len(without.Boxes))
		}
	}
}

func TestALongNumberKeepsItsLowDigits(t *testing.T) {
	for text, want := range map[string]string{"0x123456789abcdef0": "0x…abcdef0", "0x10010004 old": "0x…004 old", "-1.2345e+100": "-1.2345e+…", "7": "7"} {
		if got := squeeze(text, 10); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func BenchmarkDatapathStep(b *testing.B) {
	run, cycle := finishedRun(b, busyRISCV, "five-stage"), sim.Cycle(0)
	for b.Loop() {
		cycle = cycle%(run.Extent().End-1) + 1
		datapathAt(run, cycle, image.Pt(200, 40))
	}
}
