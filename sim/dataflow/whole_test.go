package dataflow_test

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/dataflow"
)

func TestAcrossCalls(t *testing.T) {
	for _, c := range []struct{ name, source, live, dead string }{ // at the first instruction
		{"a caller keeps a temporary", "f: nop|ret|main: li t0,1|li t1,2|call f|mv a0,t0|call exit", "t0", "t1"},
		{"a callee reads one", "main: nop|call f|mv a0,t1|call exit|f: mv t1,t0|ret", "t0", "t1"},
		{"through a tail call", "f: nop|j g|main: call g|call f|mv a0,t3|call exit|g: li t4,0|ret", "t3", "t4"},
		{"a library keeps none", "main: nop|call puts|mv a0,t0|call exit", "a2", "t0"},
		{"an argument that is passed on", "f: nop|ret|main: call f|call printf|call exit", "a2", "t0"},
		{"but not one that the callee writes", "f: beqz a0,1f|li a2,0|1: ret|main: call f|call printf|call exit", "a3", "a2"},
		{"unless the caller reads it", "f: beqz a0,1f|li a2,0|1: ret|main: call f|mv a0,a2|call exit", "a2", "t0"},
		{"a call through a register", "main: nop|jalr s0|li t0,0|call exit", "t0", "t1"},
	} {
		p := load(t, `.attribute arch,"rv64i"|.ident "GCC"|`+c.source)
		live := dataflow.New(p, dataflow.CautiousWhole).AcrossCalls().Before(0)
		for name := range strings.FieldsSeq(c.live + " " + c.dead) {
			if got := live.Has(p.ISA.Registers[p.ISA.Names[name]].Units...); got != (name == c.live) {
				t.Errorf("%s: %s is live: %v", c.name, name, got)
			}
		}
	}
}
