//go:build linux && amd64

package native

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// singleStep steps a program's own code to its end, and shows the thread before each step. A
// repeated string instruction takes a step for each element.
func singleStep(t *testing.T, command []string, before func(*tracee, *registers)) {
	job, _ := newJob(t, capture.Options{}, command...)
	var err error
	fixed := inOneLayout(func() {
		th := &tracee{}
		if th.tid, err = launch(job); err != nil {
			return
		}
		defer kill(th.tid)
		// It is not used, but libraries then lie where they do in a recording.
		var a *arena
		if a, err = newArena(th.tid); err != nil {
			return
		}
		defer a.unmap()
		for regs := new(registers); th.err == nil && !t.Failed(); {
			th.get(regs)
			before(th, regs)
			th.request(unix.PTRACE_SINGLESTEP, 0, 0)
			if _, status, _ := wait(th.tid); !status.Stopped() {
				return
			}
		}
		err = th.err
	})
	if skipIfForbidden(t, err); err != nil {
		t.Fatal(err)
	} else if !fixed {
		t.Skip("addresses cannot be kept from changing from run to run")
	}
}

// specimenCommand has it use all that this processor has.
func specimenCommand(t testing.TB) []string {
	command := []string{specimen(t)}
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI2 {
		if command = append(command, "avx2"); cpu.X86.HasAVX512F {
			command = append(command, "avx512")
		}
	}
	return command
}

// visible is what a signal's handler could see of some registers. Stepping leaves its flags in %r11
// at a system call, and the specimen starts on a stack that it does not use.
func visible(regs registers) registers {
	const resumeFlag = 1 << 16
	regs.Orig_rax, regs.Eflags = 0, regs.Eflags&^(trapFlag|resumeFlag)
	if regs.R11&^0xfff == 0 {
		regs.R11 &^= trapFlag
	}
	return regs
}

func TestThePathIsThatOfSingleStepping(t *testing.T) {
	var want []uint64
	command := specimenCommand(t)
	singleStep(t, command, func(_ *tracee, regs *registers) { want = append(want, regs.Rip) })
	got := recorded(t, capture.Options{}, command...)
	var path []uint64
	for r := range timed(t, got.File, got.Windows...) {
		path = append(path, r.Address)
	}
	if diff := cmp.Diff(slices.Compact(want), path); diff != "" || got.Ran != int64(len(path)) || got.behaviour != alone(t, command...) {
		t.Errorf("%d ran, and it %v\n%s", got.Ran, got.Exit, diff)
	}
}

// A signal may come at any instruction of a copy. So the specimen's copies are stepped, and left after
// a random number of steps, when the registers must be some that stepping the original gave.
func TestAThreadCanLeaveTheCacheAnywhere(t *testing.T) {
	var want []registers
	command := specimenCommand(t)
	singleStep(t, command, func(_ *tracee, regs *registers) { want = append(want, visible(*regs)) })
	job, _ := newJob(t, capture.Options{}, command...)
	tr := &tracer{job: job, threads: map[int]*thread{}}
	leaves, places := 0, map[uint64]bool{}
	inOneLayout(func() {
		tr.pid, _ = launch(job)
		defer kill(tr.pid)
		th, err := tr.openImage()
		random, cache, rest := rand.New(rand.NewPCG(1, 2)), tr.image.cache, want
		for ; err == nil && th.err == nil; leaves++ {
			var entry uint64
			entry, err = cache.Entry(th.regs.Rip, true)
			th.regs.Orig_rax = noSystemCall
			th.log.Enter(&th.regs, entry)
			th.set(&th.regs)
			trapped := false
			for steps := 1 + random.IntN(60); steps > 0 && !trapped; steps-- {
				th.request(unix.PTRACE_SYSEMU_SINGLESTEP, 0, 0)
				_, status, _ := wait(th.tid)
				trapped = status.StopSignal() == systemCallStop
			}
			th.get(&th.regs)
			trap := translate.NoTrap
			if places[th.regs.Rip] = true; trapped {
				trap = cache.TrapAt(&th.regs, th.log, true)
			} else {
				cache.Leave(&th.regs, th.log)
			}
			if tr.left(th); trap == translate.SystemCall {
				if th.regs.Orig_rax == unix.SYS_EXIT_GROUP {
					break
				}
				th.regs.Rip, th.regs.Rax = th.regs.Rip-translate.SystemCallBytes, th.regs.Orig_rax
				th.set(&th.regs)
				for end := th.regs.Rip + translate.SystemCallBytes; th.regs.Rip != end && th.err == nil; th.get(&th.regs) {
					th.request(unix.PTRACE_SINGLESTEP, 0, 0)
					wait(th.tid)
				}
			}
			at := slices.Index(rest[:min(len(rest), 100)], visible(th.regs))
			if at < 0 {
				t.Errorf("after\n%x\nit left with\n%x", rest[0], visible(th.regs))
				break
			}
			rest = rest[at:]
		}
		if tr.stopRecording(""); err != nil || th.err != nil || len(rest) > 100 {
			t.Errorf("%d steps from the end: %v, %v", len(rest), err, th.err)
		}
	})
	<-tr.result
	tr.image.unmap()
	var path, wantPath []uint64
	f := open(t, job)
	for r := range timed(t, f, f.Windows...) {
		path = append(path, r.Address)
	}
	for _, regs := range want {
		wantPath = append(wantPath, regs.Rip)
	}
	if diff := cmp.Diff(slices.Compact(wantPath), slices.Compact(path)); diff != "" {
		t.Error(diff)
	}
	t.Logf("left %d times, at %d places", leaves, len(places))
}

func TestAddressesAreThoseThatInstructionsTouch(t *testing.T) {
	// Each is a mode, an offset in the specimen's data, and a size. Its stack ends at 4000, and its %fs is at 1000.
	cases := map[string]string{
		"accesses": "m1c:2 l20:8,s3ff0:8 s3fe8:8 l3fe8:8,s3ff0:8 l3ff0:8 l100:10,s200:10 s20a:0 s202:16 m30:8 l7:1 l1013:8 l1028:4 l1:1 p80:1 l3ff8:8",
		"vectors":  "l31c:4,l2f4:4,l30c:4 l300:8 l3ff8:8",
	}
	command := specimenCommand(t)
	if len(command) == 1 {
		delete(cases, "vectors")
	}
	for function, want := range cases {
		got := recorded(t, capture.Options{Function: function}, command...)
		var instructions []string
		for r := range timed(t, got.File, got.Windows...) {
			var accesses []string
			for _, a := range r.Touched {
				if offset := a.Address - 0x1000_0000; offset < 0x4000 {
					mode := map[recording.Mode]string{recording.Load: "l", recording.Store: "s", recording.Load | recording.Store: "m", recording.Prefetch: "p"}[a.Mode]
					accesses = append(accesses, fmt.Sprintf("%s%x:%d", mode, offset, a.Size))
				}
			}
			if accesses != nil {
				instructions = append(instructions, strings.Join(accesses, ","))
			}
		}
		if got := strings.Join(instructions, " "); got != want {
			t.Errorf("%s touches\n%s, not\n%s", function, got, want)
		}
	}
}
