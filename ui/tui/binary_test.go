package tui

import (
	"testing"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest/judge"
	"github.com/pipescope/pipescope/ui/tui/session"
)

func TestThePickerReadsABinarysOtherFunctions(t *testing.T) {
	object := judge.For(t).Shell(t, "as a.s -o out && cat out", "", judge.Files{"a.s": `
.globl first, second
first: dec %rdi
jne first
ret
second: imul %rax, %rax
dec %rdi
jne second
ret
`})
	e := explore(t, 80, 24, session.Document{Name: "a.o", Data: []byte(object), Options: job.Options{CPU: "skylake", Region: "first"}}).hides("imul")
	e.press("r").shows("10 bytes, not read yet").press("second", "enter").shows("imul", "3.00 cycles/iteration")
	e.press("r").shows("6 bytes, not read yet").hides("10 bytes").press("first", "enter").hides("imul")
}
