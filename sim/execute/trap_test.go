package execute_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func lines(text string) []byte { return []byte(strings.ReplaceAll(text, " / ", "\n") + "\n") }

func typed(text string) *execute.Input { return execute.NewInput(strings.NewReader(text)) }

func runAlone(source []byte, input string, o execute.Options) (string, error) {
	var out strings.Builder
	_, err := execute.Run(context.Background(), must(parse.Read("test.s", source, syntax.RISCV, syntax.MIPS)), o, typed(input), &out, &out)
	return out.String(), err
}

// onMachine takes a machine's name, followed by its settings.
func onMachine(source []byte, machine string, o job.Options) job.Workload {
	words := strings.Fields(machine)
	o.CPU, o.Settings, o.Execute = words[0], words[1:], true
	return must(must(job.Open("test.s", source, o)).First())
}

var classroomPipelines = []string{
	"five-stage", "five-stage issue.width=2 branch.predictor=taken", "five-stage branch.predictor=none forwarding=false dcache.size=64",
	"scoreboard", "scoreboard issue.width=2", "tomasulo", "tomasulo-rob", "tomasulo-rob issue.width=4",
	"winmips64", "edumips64", "ripes", "single-cycle",
}

// Every pipeline prints what running does, flushes at each trap, and gives the same records however
// late its input arrives.
func TestTrapsInEveryPipeline(t *testing.T) {
	for _, c := range []struct {
		name, input, want string
		traps             int
	}{
		{"mips-exceptions", "", "12 4 5 13 9 9", 5},
		{"mips-keyboard", "abcq", "ABC3", 7},
		{"rars-keyboard", "xyzq", "xyzq", 3},
		{"rars-timer", "", "0x000000040x80000004100x80000004200x8000000430", 4},
		{"machine-mode", "", "0x000000030x000000020x000000080x000000070x80000007", 5},
	} {
		source, machines := must(os.ReadFile("testdata/traps/"+c.name+".s")), classroomPipelines
		if got, err := runAlone(source, c.input, execute.Options{}); got != c.want || err != nil {
			t.Errorf("%s printed %q (%v), want %q", c.name, got, err, c.want)
			continue
		}
		if !strings.HasPrefix(c.name, "mips") {
			machines = append([]string{"sifive-u74", "sifive-p670"}, machines...)
		}
		for _, machine := range machines {
			t.Run(c.name+" on "+machine, func(t *testing.T) {
				w := onMachine(source, machine, job.Options{})
				records, traps := simtest.Check(t, must(w.Start(typed(c.input)))), 0
				for _, r := range records {
					if r.Trap != sim.NoTrap {
						traps++
						if machine != "single-cycle" { // which has nothing to flush
							checkFlush(t, records, r.Seq)
						}
					}
				}
				input, rest := execute.NewInput(nil), c.input
				stream := w.Stream(input).(*execute.Stream)
				var late sim.Records
				for e := must(w.About().StartOn(stream)); errors.Is(e.Advance(math.MaxInt32, late.Add), sim.ErrNeedsInput); rest = rest[1:] {
					input.Feed(rest[:1])
				}
				if got := stream.Result().Output; got != c.want || traps != c.traps || fmt.Sprint(late.List) != fmt.Sprint(records) {
					t.Errorf("printed %q with %d traps; %d records, and %d with late input", got, traps, len(records), len(late.List))
				}
			})
		}
	}
}

// checkFlush holds that the handler starts only once what followed the trap has gone.
func checkFlush(t *testing.T, records []sim.Record, trap sim.Seq) {
	next := trap + 1
	for records[next].Squashed {
		next++
	}
	handler := &records[next]
	blames := len(handler.Waits) > 0 && handler.Waits[0].By == trap && handler.Waits[0].Cause == sim.Branch
	if start := handler.Stages[0].At; !blames && next == trap+1 || start < records[next-1].End && next > trap+1 {
		t.Errorf("#%d traps, but its handler starts in cycle %d after %+v", trap, start, handler.Waits)
	}
}

// A loop's sum is the same whichever of its instructions an interrupt follows.
func TestAnInterruptAnywhere(t *testing.T) {
	const program = ".text / main: la t0, h / csrw mtvec, t0 / li t0, 0x80 / csrw mie, t0 / csrsi mstatus, 8 / li s0, 0x2004000 / li t0, %d / sw t0, 0(s0) / li s1, 4 / " +
		"loop: mul t1, s1, s1 / sw t1, 0(sp) / jal add / nop / addi s1, s1, -1 / bnez s1, loop / nop / li a7, 1 / ecall / li a7, 10 / ecall / " +
		"add: lw t2, 0(sp) / add a0, a0, t2 / ret / nop / h: csrw mie, zero / addi a0, a0, 100 / mret"
	for _, machine := range append([]string{
		"five-stage branch.delay_slot=true", "five-stage branch.delay_slot=true branch.resolve=MEM issue.width=2", "five-stage memory.ports=1 icache.size=64",
		"tomasulo-rob speculation=false",
	}, classroomPipelines...) {
		for tick := 12; tick < 23; tick++ {
			t.Run(fmt.Sprint(machine, " at ", tick), func(t *testing.T) {
				w := onMachine(lines(fmt.Sprintf(program, tick)), machine, job.Options{})
				stream := w.Stream(nil).(*execute.Stream)
				e := must(w.About().StartOn(stream))
				simtest.Check(t, e)
				if e.Advance(math.MaxInt32, func(*sim.Record) {}); stream.Result().Output != "130" {
					t.Errorf("printed %q", stream.Result().Output)
				}
			})
		}
	}
}

func TestWhyNamesTheTrap(t *testing.T) {
	source := lines(".text / main: teq $0, $0 / nop / nop / nop / nop / .ktext 0x80000180 / li $v0, 10 / syscall")
	run := must(onMachine(source, "five-stage", job.Options{}).Run(nil))
	run.Extend(context.Background())
	for seq, want := range map[sim.Seq]string{
		0: "It traps on a trap instruction, and flushes the pipeline.",
		3: "It is in IF (fetch), and will be flushed by a trap instruction at #0 teq.",
		4: "It cannot go on until #0 teq, which meets a trap instruction, has flushed the pipeline",
	} {
		if got := explain.Why(run, seq, 4).String(); !strings.Contains(got, want) {
			t.Errorf("#%d: got %s", seq, got)
		}
	}
}

func TestExceptionInADelaySlot(t *testing.T) {
	source := lines(".text / main: la $s0, here / here: b away / teq $0, $0 / away: nop / nop / .ktext 0x80000180 / " +
		"mfc0 $a0, $14 / subu $a0, $a0, $s0 / li $v0, 1 / syscall / mfc0 $a0, $13 / li $v0, 34 / syscall")
	const want = "00x80000034"
	if got, err := runAlone(source, "", execute.Options{DelaySlot: true}); got != want || err != nil {
		t.Errorf("printed %q (%v), want %q", got, err, want)
	}
	simtest.Check(t, must(onMachine(source, "five-stage branch.delay_slot=true", job.Options{}).Start(nil)))
}

func TestTrapsThatNoHandlerTakes(t *testing.T) {
	for source, want := range map[string]string{
		".text / main: la t0, h / csrw t0, utvec / lw t0, 0(zero) / h: nop":                              "4:1: bad address", // ustatus is clear
		".text / main: la t0, h / csrw mtvec, t0 / h: lw t0, 0(zero)":                                    "4:4: bad address",
		".text / main: lui $t0, 0xffff / p: lw $t1, 0($t0) / beqz $t1, p":                                "waits for a key, but its input has ended",
		".text / main: lui $t0, 0xffff / li $t1, 2 / sw $t1, 0($t0) / p: j p / .ktext 0x80000180 / eret": "waits for a key, but its input has ended",
		".text / main: lui $t0, 0xffff / lw $t1, 256($t0)":                                               "no device answers",
		".text / main: mfc0 $t0, $3":                                                                     "coprocessor 0 has no register 3",
		".text / main: csrw cycle, t0":                                                                   "cannot be written",
	} {
		if _, err := runAlone(lines(source), "", execute.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

// SPIM zeroes the register of a load that traps, so only the causes are compared.
func TestCausesAgainstSPIM(t *testing.T) {
	source := must(os.ReadFile("testdata/traps/mips-exceptions.s"))
	want := judge.For(t).Shell(t, "spim -noexception -file a.s 2>/dev/null | tail -n 1 | cut -d ' ' -f 1-5", "", judge.Files{"a.s": string(source)})
	if got := must(runAlone(source, "", execute.Options{})); len(want) < 9 || !strings.HasPrefix(got, strings.TrimSpace(want)+" ") {
		t.Errorf("printed %q, and SPIM %q", got, want)
	}
}
