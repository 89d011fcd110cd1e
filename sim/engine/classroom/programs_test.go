package classroom_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
	"github.com/pipescope/pipescope/sim/execute"
)

func TestStaleReads(t *testing.T) {
	const chain = "li a0, 1 / li a0, 2 / mv t0, a0 / mv t1, a0 / mv t2, a0"
	for _, c := range []struct{ settings, code, want, note string }{
		{"", chain, "t0=2 t1=2 t2=2", ""},
		{"forwarding=false", chain, "t0=9 t1=1 t2=2", "first stale read: a0 is still 9, since the 2 from line 2 has not arrived"},
		{"", "lw a0, 0(a1) / mv t0, a0 / mv t1, a0", "t0=9 t1=7", "first stale read: a0 is still 9, since the 7 from line 1 has not arrived"},
		{"", "lw a0, 0(a1) / sw a0, 4(a1) / lw t0, 4(a1)", "t0=7", ""},
		{"", "li a0, 0 / beqz a0, L / li t0, 1 / L: nop", "t0=1", "first stale read: a0 is still 9, since the 0 from line 1 has not arrived"},
		// The miss holds mv in ID for as long as the multiplication takes.
		{"dcache.size=64", "mul a0, a0, a0 / lw t1, 0(a1) / nop / mv t0, a0", "t0=81 t1=7", ""},
	} {
		o := on("five-stage hazard_detection=false " + c.settings)
		o.Init = []string{"a0=9", "a1=256", "256=7"}
		job := open(t, "test.s", lines(c.code), o)
		note := ""
		for _, r := range slices.Backward(finish(t, job).records) {
			if r.Note != "" {
				note = r.Note
			}
		}
		stream := job.Stream(nil).(*execute.Stream)
		if err := must(job.About().StartOn(stream)).Advance(classroom.Forever, discard); !errors.Is(err, sim.ErrFinished) {
			t.Fatal(err)
		}
		var got []string
		for _, register := range stream.Result().Registers {
			if register.Name[0] == 't' {
				got = append(got, register.Name+"="+register.Value)
			}
		}
		if strings.Join(got, " ") != c.want || note != c.note {
			t.Errorf("%s with %q: got %v and %q, want %s and %q", c.code, c.settings, got, note, c.want, c.note)
		}
	}
}

// A run that stops for input has the same records as one that had it all along.
func TestInput(t *testing.T) {
	source := lines("main: li a7, 5 / ecall / addi a0, a0, 1 / li a7, 1 / ecall")
	for _, cpu := range classroomMachines {
		job := open(t, "test.s", source, on(cpu+" issue.width=2"))
		var want, got sim.Records
		must(job.Start(execute.NewInput(strings.NewReader("41\n")))).Advance(classroom.Forever, want.Add)

		input := execute.NewInput(nil)
		stream := job.Stream(input).(*execute.Stream)
		e := must(job.About().StartOn(stream))
		for range 2 {
			if err := e.Advance(classroom.Forever, got.Add); !errors.Is(err, sim.ErrNeedsInput) {
				t.Fatalf("%s: got %v", cpu, err)
			}
		}
		input.Feed("41\n")
		if err := e.Advance(classroom.Forever, got.Add); !errors.Is(err, sim.ErrFinished) || stream.Result().Output != "42" {
			t.Fatalf("%s: got %v, and the output %q", cpu, err, stream.Result().Output)
		}
		if diff := cmp.Diff(outcome{must(job.Run(nil)), want.List}.story(), outcome{must(job.Run(nil)), got.List}.story()); diff != "" || len(got.List) != 5 {
			t.Errorf("%s: %d records\n%s", cpu, len(got.List), diff)
		}
	}
}

func TestFaultEndsTheRunAtItsLine(t *testing.T) {
	source := lines(".text / main: mul t1, t2, t2 / lw t0, 0(zero) / li a0, 1")
	for _, cpu := range classroomMachines {
		var all sim.Records
		err := must(open(t, "test.s", source, on(cpu)).Start(nil)).Advance(1000, all.Add)
		if err == nil || !strings.HasPrefix(err.Error(), "test.s:3:") || len(all.List) != 2 || all.List[1].Note == "" {
			t.Errorf("%s: got %v after %+v", cpu, err, all.List)
		}
	}
}

func TestFaultOnAWrongPathIsNone(t *testing.T) {
	source := lines(".text / main: mul t1, t2, t2 / beqz t1, L / lw t0, 0(zero) / L: nop")
	for _, cpu := range classroomMachines {
		run := simulate(t, source, on(cpu+" branch.predictor=not-taken"))
		if !run.records[2].Squashed || run.count("mispredictions") != 1 {
			t.Errorf("%s: %v, with %d mispredictions", cpu, run.story(), run.count("mispredictions"))
		}
	}
}

func TestStaleDoubleInARegisterPair(t *testing.T) {
	o := on("five-stage hazard_detection=false")
	o.Init = []string{"$f2=1.5"}
	run := simulate(t, lines("add.d $f2, $f2, $f2 / mov.d $f4, $f2"), o)
	if got, want := run.records[1].Note, "first stale read: $f2 is still 1.5, since the 3.0 from line 1 has not arrived"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
