package dataflow_test

import (
	"testing"

	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
)

func TestOnlyWhatIsCertainIsApart(t *testing.T) {
	for _, c := range []struct {
		name, source string // the first instruction and the last are compared
		apart        bool
	}{
		{"neighbours", "sw t0,0(a0)|lw t1,4(a0)", true},
		{"a byte of the word", "sw t0,0(a0)|lb t1,3(a0)", false},
		{"two bases", "sw t0,0(a0)|lw t1,4(a1)", false},
		{"a copy and a step", "sw t0,0(a0)|mv a1,a0|addi a1,a1,8|lw t1,-4(a1)", true},
		{"a step back to it", "sw t0,0(a0)|addi a0,a0,4|lw t1,-4(a0)", false},
		{"a base that changes", "sw t0,0(a0)|add a0,a0,a1|lw t1,4(a0)", false},
		{"a reload, which a store may have changed", "sd a0,0(a0)|sd t0,0(a1)|ld a0,0(a0)|lw t1,8(a0)", false},
		{"an unknown instruction", "sw t0,0(a0)|frob a0|lw t1,4(a0)", false},
		{"a stepped index", "mov %eax,(%rdi,%rcx,4)|inc %rcx|mov (%rdi,%rcx,4),%edx", true},
		{"another scale", "mov %eax,(%rdi,%rcx,4)|mov 64(%rdi,%rcx,8),%edx", false},
		{"part of the base is written", "mov %eax,(%rbx)|mov $1,%bh|mov 8(%rbx),%edx", false},
		{"a segment", "mov %eax,(%rdi)|mov %fs:8(%rdi),%edx", false},
	} {
		p := load(t, c.source)
		code, _ := p.Instructions(p.Blocks[0])
		pieces := make([][]*program.Instruction, len(code))
		for i := range code {
			pieces[i] = code[i : i+1]
		}
		places := dataflow.New(p, dataflow.Cautious).Places(pieces, nil)
		if first, last := places[0], places[len(places)-1]; first.Apart(last) != c.apart || last.Apart(first) != c.apart || !first.Store || !last.Load {
			t.Errorf("%s: got %+v and %+v", c.name, first, last)
		}
	}
}
