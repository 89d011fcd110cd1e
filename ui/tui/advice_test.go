package tui

import (
	"testing"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/tui/session"
)

func loopOn(cpu, code string) session.Document {
	return session.Document{Name: "loop.s", Data: []byte(code), Options: job.Options{CPU: cpu}}
}

func TestTheBestChangeFollowsTheAnswer(t *testing.T) {
	e := explore(t, 80, 24, loopOn("haswell", "L: addss (%rdi),%xmm0\naddq $4,%rdi\ncmpq %rdi,%rsi\njne L\n"))
	e.shows("Try: split the sum at line 1 into 4 accumulators").press("4").shows("Change the code", "-ffast-math")
}

func TestAKeySetsWhatHangsOnData(t *testing.T) {
	e := explore(t, 80, 24, loopOn("skylake", "L: movq (%rdi),%rdi\ntestb $1,%dil\nje M\nincq %rax\nM: decq %rsi\njne L\n"))
	e.shows("if mispredicted", "pipescope record").press("5", "pgup", "pgup")
	e.press("x").shows("line.1.served=L2", "cache misses served by L2").press("x").shows("served=L3").press("x").shows("served=memory").press("x").hides("served=")
	e.press("down", "down", "x").shows("line.3.mispredicted=0.5", "mispredicted branches").press("x").hides("mispredicted=")
}
