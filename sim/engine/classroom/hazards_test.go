package classroom_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestWaits holds who waits, when, for what and for whom. A / separates lines.
func TestWaits(t *testing.T) {
	const (
		loadUse    = "lw t0, 0(a0) / add t1, t0, t0"
		sameResult = "fmul.d f0, f1, f2 / fadd.d f0, f1, f2"
		taken      = "beq x0, x0, L / nop / nop / nop / L: nop"
	)
	for _, c := range []struct{ name, machine, code, want string }{
		{"load-use", "five-stage", loadUse + " / nop", "#1 4-5 RAW t0 #0 / #2 4-5 program order #1"},
		{"no register", "five-stage", "lw x0, 0(a0) / add t1, x0, x0", ""},
		{"whole-cycle registers", "five-stage forwarding=false split_cycle=false", loadUse, "#1 4-7 RAW t0 #0"},
		{"last operand", "five-stage", "fmul.d f0, f1, f1 / fadd.d f2, f1, f1 / fadd.d f3, f2, f0", "#2 5-10 RAW f0 #0"},
		{"divider", "five-stage latency.fdiv=5", "fdiv.d f0, f1, f2 / fdiv.d f3, f1, f2", "#1 4-8 structural divider #0"},
		{"pipelined divider", "five-stage pipelined.divider=true", "fdiv.d f0, f1, f2 / fdiv.d f3, f1, f2", ""},
		{"overtaking write", "five-stage", sameResult, "#1 4-6 WAW f0 #0 / #1 10-11 structural MEM stage #0"},
		{"any second write", "five-stage waw=always", sameResult, "#1 4-10 WAW f0 #0"},
		{"one port", "five-stage memory.ports=1", "lw t0, 0(a0) / nop / nop / nop", "#3 4-5 structural memory port #0"},
		{"slow memory", "five-stage latency.load=3", "lw t0, 0(a0) / nop", "#1 5-7 structural memory port #0"},
		{"slow line", "five-stage line.1.latency=5", loadUse, "#1 4-8 RAW t0 #0"},
		{"two accesses", "five-stage issue.width=2", "lw t0, 0(a0) / lw t1, 0(a0)", "#1 3-4 structural load/store slot #0"},
		{"late branch", "five-stage branch.resolve=MEM", taken, "#1 squashed / #2 squashed / #3 squashed / #4 2-5 control branch prediction #0"},
		{"right guess", "five-stage branch.resolve=MEM branch.predictor=taken", taken, ""},
		{"cold target buffer", "five-stage branch.predictor=taken branch.target_buffer=4", taken, "#1 squashed / #2 2-3 control branch prediction #0"},
		{"no guess", "five-stage branch.predictor=none", "bne x0, x0, L / nop / L: nop", "#1 2-3 control branch outcome #0"},
		{"delay slot", "five-stage branch.delay_slot=true", "beq $0, $0, L / nop / nop / L: nop", ""},
		{"short delay slot", "five-stage branch.delay_slot=true branch.resolve=EX", "beq $0, $0, L / nop / nop / L: nop", "#2 squashed / #3 3-4 control branch prediction #0"},
		{"fetch miss", "five-stage icache.size=64 icache.line=8 icache.penalty=3", "add a0, a1, a2 / nop / nop", "#0 2-5 instruction cache / #2 7-10 instruction cache"},
		{"load miss", "five-stage dcache.size=64 dcache.penalty=3", loadUse, "#0 5-8 data cache / #1 4-5 RAW t0 #0 / #1 5-8 program order #0"},
		{"write-through", "five-stage dcache.size=64 dcache.write=through dcache.penalty=3 dcache.write_penalty=2", "sw t0, 0(a0) / sw t0, 4(a0)",
			"#0 5-8 data cache / #0 8-10 write to memory / #1 5-10 program order #0 / #1 11-13 write to memory"},
		{"second level", "five-stage dcache.size=16 dcache.penalty=2 l2.size=256 l2.penalty=5", "lw t0, 0(a0) / lw t1, 16(a0)",
			"#0 5-7 data cache / #0 7-12 L2 cache / #1 5-12 program order #0 / #1 13-15 data cache"},
		{"code and data at one address", "five-stage icache.size=16 icache.penalty=1 dcache.size=16 dcache.penalty=1 l2.size=256 l2.penalty=2", "lw t0, 0(zero)",
			"#0 2-3 instruction cache / #0 3-5 L2 cache / #0 8-9 data cache / #0 9-11 L2 cache"},
		{"store miss", "five-stage dcache.size=64 dcache.write_allocate=false", "sw t0, 0(a0)", ""},

		{"unit", "scoreboard", loadUse, "#1 2-5 structural integer unit #0"},
		{"second write", "scoreboard", sameResult, "#1 2-14 WAW f0 #0"},
		{"write after read", "scoreboard", "fdiv.d f0, f2, f4 / fadd.d f6, f0, f8 / fmul.d f8, f2, f2", "#1 3-44 RAW f0 #0 / #2 15-45 WAR f8 #1"},
		{"two products", "scoreboard", "mul $t0, $t1, $t1 / mul $t2, $t1, $t1", ""},
		{"through memory", "scoreboard units.memory=2", "sw t0, 0(a0) / lw t1, 0(a0)", "#1 3-5 RAW memory #0"},

		{"renamed", "tomasulo", sameResult, ""},
		{"bus", "tomasulo", "fadd.d f0, f1, f2 / add t0, t1, t2", "#1 4-5 structural common data bus #0"},
		{"station", "tomasulo stations.add=1", "fadd.d f0, f1, f2 / fadd.d f3, f1, f2", "#1 2-5 structural pool of add stations #0"},
		{"same address", "tomasulo", "mul t0, t1, t1 / sw t0, 0(a0) / lw t1, 0(a0) / lw t2, 4(a0)", "#1 4-13 RAW t0 #0 / #2 4-14 RAW memory #1"},
		{"unknown address", "tomasulo", "mul a0, t1, t1 / sw t0, 8(a0) / lw t1, 0(a1)", "#1 3-13 RAW a0 #0 / #2 4-13 RAW memory #1"},
		{"behind a branch", "tomasulo", "mul t0, t1, t1 / bnez t0, L / L: fadd.d f0, f1, f2", "#1 3-13 RAW t0 #0 / #2 4-14 control branch prediction #1"},
		{"miss", "tomasulo dcache.size=64 dcache.penalty=3", loadUse, "#0 3-6 data cache / #1 3-8 RAW t0 #0"},

		{"commit", "tomasulo-rob", sameResult, "#1 6-13 program order #0 / #1 13-14 structural commit width #0"},
		{"full", "tomasulo-rob buffer.reorder=1", sameResult, "#1 2-14 structural reorder buffer #0"},
		{"recovery at commit", "tomasulo-rob", taken, "#1 squashed / #2 squashed / #3 2-4 control branch prediction #0"},
		{"recovery at once", "tomasulo-rob branch.resolve=execute", taken, "#1 squashed / #2 2-3 control branch prediction #0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := simulate(t, lines(c.code), on(c.machine)).story()
			if diff := cmp.Diff(c.want, strings.Join(got, " / ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func lines(code string) string { return strings.ReplaceAll(code, " / ", "\n") + "\n" }

func TestIndependentLineWaitsForNoEarlierIteration(t *testing.T) {
	for machine, want := range map[string]int{"five-stage": 44, "five-stage line.1.independent=true": 17} {
		o := on(machine)
		o.Iterations = 10
		if got := simulate(t, "fadd.d f0, f0, f1\n", o).cycles(); got != want {
			t.Errorf("%s: %d cycles, want %d", machine, got, want)
		}
	}
}

// Each thing's Relax is a setting that the machine takes, and that makes its loop faster.
func TestRelaxRelieves(t *testing.T) {
	for _, c := range []struct{ machine, code, thing string }{
		{"five-stage", "add t0, t1, t2", "issue width"},
		{"five-stage", "fdiv.d f0, f1, f2", "divider"},
		{"five-stage memory.ports=1", "lw t0, 0(a0)", "memory port"},
		{"five-stage forwarding=false", "add t0, t0, t0", "t0"},
		{"five-stage", "L: add t0, t1, t2 / j L", "branch prediction"},
		{"five-stage issue.width=2 issue.pairing=alu-memory", "add t0, t1, t2", "ALU/branch slot"},
		{"five-stage dcache.size=16", "lw t0, 0(a0) / lw t1, 16(a0)", "data cache"},
		{"five-stage icache.size=4 icache.line=4", "add t0, t1, t2 / add t3, t1, t2", "instruction cache"},
		{"scoreboard", "add t0, t1, t2 / add t3, t1, t2", "integer unit"},
		{"tomasulo", "fmul.d f0, f1, f2", "pool of multiply stations"},
		{"tomasulo issue.width=2 stations.integer=8", "add t0, t1, t2", "common data bus"},
		{"tomasulo-rob buffer.reorder=2", "add t0, t1, t2", "reorder buffer"},
	} {
		o := on(c.machine)
		o.Iterations = 10
		job := open(t, "test.s", lines(c.code), o)
		before, after := finish(t, job), 0
		for _, thing := range before.Info().Things {
			if thing.Name == c.thing {
				after = finish(t, must(job.With(thing.Relax...))).cycles()
			}
		}
		if after == 0 || after >= before.cycles() {
			t.Errorf("%s: relaxing %s takes %d cycles to %d", c.machine, c.thing, before.cycles(), after)
		}
	}
}

// The multiplier has its turn for MEM before the branch's unit does, so it is held once more in the cycle of the squash.
func TestASquashedInstructionWaitsNoLongerThanItLives(t *testing.T) {
	run := simulate(t, "beq t0, t0, end\nmul t1, t2, t3\nend: nop\n", on("five-stage memory.priority=multiplier branch.resolve=EX latency.int=4 latency.mul=1"))
	mul := run.records[1]
	if !mul.Squashed || mul.End != 7 || len(mul.Waits) != 1 || mul.Waits[0].From != 5 || mul.Waits[0].To != 7 {
		t.Errorf("mul ends at %d, with the waits %+v", mul.End, mul.Waits)
	}
}
