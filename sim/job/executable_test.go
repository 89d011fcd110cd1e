package job

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/linked/elftest"
)

func TestAnExecutableIsListedForAPipeline(t *testing.T) {
	// No model has figures for that fence, and the word after the call is no instruction.
	binary := []byte(elftest.Program{Source: `.attribute arch, "rv64gc" / _start: li a0, 2 / loop: addi a0, a0, -1 / bnez a0, loop / ` +
		"fence iorw, ow / li a0, 7 / li a7, 93 / ecall / .word 0xffffffff"}.Build(t))
	for _, o := range []Options{{}, {CPU: "sifive-u74"}, {CPU: "five-stage", Region: "_start"}} {
		if o.Executes(binary) {
			t.Errorf("%+v should look for loops", o)
		}
	}
	for _, o := range []Options{{Execute: true}, {CPU: "tomasulo"}, {CPU: "sifive-u74", Execute: true}} {
		plan, err := Open("a.out", binary, o)
		if err != nil || !o.Executes(binary) {
			t.Fatalf("%+v is not executed (%v)", o, err)
		}
		w, err := plan.First()
		if err == nil {
			_, err = w.Start(nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		var places []string
		s := w.Stream(nil).(*execute.Stream)
		for op := new(sim.Op); s.Fetch(op); s.Commit(op.Seq) {
			s.Execute(op)
			places = append(places, s.Code()[op.Slot].Place()+" "+s.Code()[op.Slot].Text)
		}
		if len(places) != 9 || places[4] != "_start+0x4 bne a0, zero, +0x2" || s.Result().Status != 7 {
			t.Errorf("%+v ends with %d after\n%s", o, s.Result().Status, strings.Join(places, "\n"))
		}
	}
}

func TestFlagsMayNotContradictAnExecutable(t *testing.T) {
	binary := []byte(elftest.Program{Source: `.attribute arch, "rv64gc" / _start: li a7, 93 / ecall`}.Build(t))
	for _, c := range []struct {
		flags     syntax.Flags
		delaySlot bool
		refused   string
	}{
		{flags: syntax.Flags{Dialect: "gnu", Endian: "little", Bits: 64}},
		{flags: syntax.Flags{Dialect: "venus"}, refused: "--dialect venus"},
		{flags: syntax.Flags{Endian: "big"}, refused: "--endian big"},
		{flags: syntax.Flags{Bits: 32}, refused: "--bits 32"},
		{delaySlot: true, refused: "--delay-slot"},
	} {
		file, err := ReadFile("a.out", binary, c.flags)
		if err == nil {
			_, err = execute.Load(file, execute.Options{DelaySlot: c.delaySlot})
		}
		if (err != nil) != (c.refused != "") || err != nil && !strings.Contains(err.Error(), c.refused) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
