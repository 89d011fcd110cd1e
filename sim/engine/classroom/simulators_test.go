package classroom_test

import (
	"slices"
	"strings"
	"testing"
)

// The figures are those that WinMIPS64 and EduMIPS64 give for these programs. The stalls are in
// the order of their Statistics windows.
func TestCyclesAndStallsOfTheMIPS64Simulators(t *testing.T) {
	for _, c := range []struct {
		name, machine, code string
		cycles              int
		stalls              []int64
	}{
		{"an instruction waits inside its unit", "winmips64", "mul.d f2,f0,f0; add.d f4,f2,f2; daddi r1,r0,1; daddi r2,r0,1", 15, []int64{6, 0, 0, 0, 0, 0}},
		{"what needs a waiting one stays in ID", "winmips64", "mul.d f2,f0,f0; add.d f4,f2,f2; s.d f4,0(r0); daddi r1,r0,1", 18, []int64{14, 0, 0, 1, 0, 0}},
		{"WAR", "winmips64", "mul.d f2,f0,f0; add.d f4,f2,f6; l.d f6,0(r0)", 15, []int64{6, 0, 6, 0, 0, 0}},
		{"WAW", "winmips64", "mul.d f2,f0,f0; l.d f2,0(r0); add.d f4,f2,f2", 17, []int64{7, 5, 0, 1, 0, 0}},
		{"a load's WAW in ID is called RAW", "winmips64", "mul.d f2,f0,f0; add.d f4,f2,f2; l.d f4,0(r0)", 17, []int64{12, 2, 0, 1, 0, 0}},
		{"a move's WAW in ID is not", "winmips64", "mul.d f2,f0,f0; add.d f4,f2,f2; mtc1 r1,f4", 17, []int64{6, 8, 0, 1, 0, 0}},
		{"the multiplier wins MEM", "winmips64", "mul.d f2,f0,f0; nop; nop; add.d f4,f0,f0; nop; nop; nop; daddi r1,r0,1", 15, []int64{0, 0, 0, 3, 0, 0}},
		{"a comparison does not stall its branch", "winmips64", "c.eq.d f0,f0; bc1t end; nop; end: nop", 9, []int64{0, 0, 0, 0, 1, 0}},
		{"the divider", "winmips64", "daddi r1,r0,1; ddiv r2,r1,r1; ddiv r3,r1,r1; dadd r4,r2,r3", 55, []int64{22, 0, 0, 1, 0, 0}},
		{"no forwarding", "winmips64 forwarding=false", "ld r1,0(r0); dmul r2,r1,r1; sd r2,0(r0)", 18, []int64{10, 0, 0, 0, 0, 0}},
		{"the target buffer", "winmips64 branch.predictor=btb", "daddi r1,r0,4; loop: daddi r1,r1,-1; bnez r1,loop", 22, []int64{4, 0, 0, 0, 2, 2}},
		{"the delay slot", "winmips64 branch.delay_slot=true", "daddi r1,r0,4; loop: daddi r1,r1,-1; bnez r1,loop; nop", 22, []int64{4, 0, 0, 0, 0, 0}},
		{"no forwarding", "edumips64", "ld r1,0(r0); dadd r2,r1,r1; sd r2,0(r0)", 12, []int64{4, 0, 0, 0}},
		{"only an integer store takes its value late", "edumips64 forwarding=true", "ld r1,0(r0); sd r1,8(r0); l.d f0,0(r0); s.d f0,8(r0)", 10, []int64{1, 0, 0, 0}},
		{"RAW and then WAW", "edumips64 forwarding=true", "add.d f2,f0,f0; mov.d f2,f2", 11, []int64{3, 1, 0, 0}},
		{"two loads of one register", "edumips64 forwarding=true", "l.d f2,0(r0); l.d f2,8(r0); ld r1,0(r0); ld r1,8(r0)", 10, []int64{0, 1, 0, 0}},
		{"the divider", "edumips64 forwarding=true", "daddi r1,r0,1; dmtc1 r1,f0; cvt.d.l f2,f0; div.d f4,f2,f2; div.d f6,f2,f2", 55, []int64{0, 0, 23, 0}},
		{"integer multiplication takes a cycle", "edumips64 forwarding=true", "dmult r1,r1; mflo r2; movz r2,r3,r4", 8, []int64{0, 0, 0, 0}},
		{"a bubble waits behind its branch", "edumips64 forwarding=true", "add.d f2,f0,f0; add.d f4,f0,f0; nop; j end; nop; end: nop", 13, []int64{0, 0, 0, 2}},
	} {
		t.Run(c.machine+"/"+c.name, func(t *testing.T) {
			o := simulate(t, ".data\n.space 16\n.code\n"+strings.ReplaceAll(c.code, "; ", "\n")+"\nhalt\n", on(c.machine))
			var stalls []int64
			for _, event := range o.Total().Counters.Events {
				if strings.Contains(event.Name, "stalls") {
					stalls = append(stalls, event.Value)
				}
			}
			if o.cycles() != c.cycles || !slices.Equal(stalls, c.stalls) {
				t.Errorf("%d cycles and stalls %v, want %d and %v\n%s", o.cycles(), stalls, c.cycles, c.stalls, strings.Join(o.story(), "\n"))
			}
		})
	}
}

// The figures are those of Ripes's 5-stage processor, with and without forwarding, and of its
// single-cycle one.
func TestCyclesOfRipes(t *testing.T) {
	for code, want := range map[string][3]int{
		"lw t0, 0(gp); sw t0, 4(gp); mul t1, t0, t0; div t2, t1, t1": {9, 12, 4},
		"li t0, 2; loop: addi t0, t0, -1; bnez t0, loop; nop":        {12, 18, 6},
		"li a7, 1; ecall; addi t0, a0, 1":                            {9, 9, 3},
		"li a7, 10; ecall; nop":                                      {8, 8, 2},
		"li a7, 10; sw zero, 0(gp); ecall":                           {8, 8, 3},
		"li a7, 10; sw zero, 0(gp); sw zero, 0(gp); ecall":           {8, 8, 4},
		"li a7, 10; sw zero, 0(gp); sw zero, 0(gp); nop; ecall":      {11, 11, 5},
	} {
		for i, machine := range []string{"ripes", "ripes forwarding=false", "single-cycle"} {
			if o := simulate(t, ".text\nmain:\n"+strings.ReplaceAll(code, "; ", "\n"), on(machine)); o.cycles() != want[i] {
				t.Errorf("%s takes %d cycles on %s, want %d", code, o.cycles(), machine, want[i])
			}
		}
	}
}

func TestOnlyAMissStallsTheSingleCycleMachine(t *testing.T) {
	o := simulate(t, ".text\nmain:\nlw t0, 0(gp)\nadd t1, t0, t0\nlw t2, 4(gp)\n", on("single-cycle icache.size=64 icache.penalty=3 dcache.size=64 dcache.penalty=5"))
	want := []string{"#0 1-4 instruction cache", "#0 4-9 data cache"}
	if !slices.Equal(o.story(), want) || !slices.Equal(o.column("execution"), []int{9, 10, 11}) {
		t.Errorf("waits %q, and runs in %v", o.story(), o.column("execution"))
	}
}
