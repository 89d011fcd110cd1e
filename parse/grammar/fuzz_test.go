package grammar

import (
	"errors"
	"fmt"
	"testing"

	"github.com/pipescope/pipescope/parse/syntax"
)

func FuzzInstruction(f *testing.F) {
	for _, c := range instructionCases {
		f.Add(c.text)
	}
	f.Add("mov eax, [rax*0]")
	f.Add("mov eax, ns::B<int>::f(int) const::{lambda()#1}::v[abi:cxx11][rip]")
	f.Fuzz(func(t *testing.T, text string) {
		within := func(span syntax.Span) {
			if span.From < 0 || span.From > span.To || span.To > len(text) {
				t.Fatalf("span %v in %d bytes", span, len(text))
			}
		}
		for notation := syntax.ATT; notation <= syntax.AMDGPU; notation++ {
			in, err := Instruction(notation, text)
			if fault, ok := errors.AsType[*syntax.SpanError](err); ok {
				within(fault.Span)
				continue
			}
			for _, operand := range in.Operands {
				within(operand.Span)
				operand.Value.Constant()
			}
			sketch(in)
		}
	})
}

func BenchmarkParseInstruction(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		if _, err := Instruction(syntax.ATT, fmt.Sprintf("movss 0x%x(%%rdi,%%rax,4), %%xmm%d", i, i%16)); err != nil {
			b.Fatal(err)
		}
	}
}
