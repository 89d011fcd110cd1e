package grammar

import (
	"testing"

	"github.com/pipescope/pipescope/parse/syntax"
)

func TestDemangledOperands(t *testing.T) {
	for _, c := range []struct {
		syntax     syntax.Syntax
		text, want string
	}{
		{syntax.Intel, "call void g<float>(float const*, int)@PLT", "call =void g<float>(float const*, int)"},
		{syntax.Intel, "jne f(int) [clone .cold]", "jne =f(int) [clone .cold]"},
		{syntax.Intel, "mov eax, DWORD PTR ns::B<int, 3>::v[rip+4]", "mov eax | dword[b:rip d:ns::B<int, 3>::v+4]"},
		{syntax.Intel, "mov QWORD PTR [rdi], OFFSET FLAT:vtable for A+16", "mov qword[b:rdi] | #vtable for A+16"},
		{syntax.Intel, "lea rdi, [rip + A::~A()]", "lea rdi | [b:rip d:A::~A()]"},
		{syntax.Intel, "mov edi, OFFSET FLAT:operator delete(void*)", "mov edi | #operator delete(void*)"},
		{syntax.ATT, "movl (anonymous namespace)::n(%rip), %eax", "movl [b:rip d:(anonymous namespace)::n] | eax"},
		{syntax.AArch64, "add x0, x0, :lo12:f(int)::count", "add x0 | x0 | =%lo12(f(int)::count)"},
		{syntax.RISCV, "lw a0, %lo(ns::n)(a5)", "lw a0 | [b:a5 d:%lo(ns::n)]"},
		{syntax.RISCV, "call f(int)", "call =f(int)"},
	} {
		if in, err := Instruction(c.syntax, c.text); err != nil {
			t.Errorf("%s: %v", c.text, err)
		} else if got := sketch(in); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}
