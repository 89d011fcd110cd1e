package classroom_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
)

// busyLoop is an endless loop of some copies of a body with a load, a store, a stall, and a
// branch that goes both ways.
func busyLoop(copies int) string {
	const body = `
	andi t1, t0, 252
	add  t1, t1, s0
	lw   t2, 0(t1)
	add  t2, t2, t0
	sw   t2, 0(t1)
	andi t3, t0, 12
	addi t0, t0, 4
	bnez t3, 1f
	mul  t4, t2, t2
1:`
	return ".data\narray: .space 256\n.text\nmain: la s0, array\nloop:" + strings.Repeat(body, copies) + "j loop\n"
}

func discard(*sim.Record) {}

func warmEngine(tb testing.TB, machine string, copies int) sim.Engine {
	e := must(open(tb, "busy.s", busyLoop(copies), on(machine)).Start(nil))
	if err := e.Advance(20000, discard); err != nil {
		tb.Fatal(err)
	}
	return e
}

func TestCyclesDoNotAllocate(t *testing.T) {
	for _, cpu := range classroomMachines {
		e := warmEngine(t, cpu+" branch.predictor=2-bit icache.size=64 dcache.size=64", 1)
		if n := testing.AllocsPerRun(10, func() { e.Advance(e.Now()+1000, discard) }); n > 0 {
			t.Errorf("%s allocates %v times in 1000 cycles", cpu, n)
		}
	}
}

// BenchmarkCycle reports the time for one cycle of an executing program.
func BenchmarkCycle(b *testing.B) {
	for _, machine := range append(classroomMachines, "five-stage branch.predictor=2-bit icache.size=64 dcache.size=128", "five-stage hazard_detection=false") {
		for _, copies := range []int{1, 1000} {
			b.Run(fmt.Sprint(machine, "/copies=", copies), func(b *testing.B) {
				e := warmEngine(b, machine, copies)
				b.ResetTimer()
				if err := e.Advance(e.Now()+sim.Cycle(b.N), discard); err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}

func BenchmarkClone(b *testing.B) {
	for _, cpu := range classroomMachines {
		b.Run(cpu, func(b *testing.B) {
			for e := warmEngine(b, cpu, 1); b.Loop(); {
				e.Clone()
			}
		})
	}
}

func BenchmarkTables(b *testing.B) {
	for _, cpu := range classroomMachines {
		b.Run(cpu, func(b *testing.B) {
			for e := warmEngine(b, cpu, 1); b.Loop(); {
				e.Tables()
			}
		})
	}
}

// BenchmarkSeekWithLargeCaches reports the time to show a cycle that is picked at random, while a
// program sweeps all 262,144 lines of a cache, and the memory that the run's checkpoints hold.
func BenchmarkSeekWithLargeCaches(b *testing.B) {
	const sweep = `.data
array: .space 1048576
.text
main: la t0, array
	li t1, 262144
loop: lw t2, 0(t0)
	addi t1, t1, -1
	addi t0, t0, 4
	bnez t1, loop
`
	for _, size := range []string{"0", "1048576"} {
		b.Run("size="+size, func(b *testing.B) {
			run := must(open(b, "sweep.s", sweep, on("five-stage dcache.line=4 dcache.penalty=1 dcache.size="+size)).Run(nil))
			run.Extend(context.Background())
			random := rand.New(rand.NewPCG(1, 1))
			for b.Loop() {
				run.Tables(sim.Cycle(random.Int64N(int64(run.Extent().End))))
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB")
			runtime.KeepAlive(run)
		})
	}
}
