package isa_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

func decodeLast(t *testing.T, syntax syntax.Syntax, text string) (*isa.ISA, *isa.Instruction) {
	t.Helper()
	set := machines.ArchOf(syntax).Load()
	parsed, err := grammar.Instruction(syntax, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	parts, err := set.Decode(parsed)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return set, parts[len(parts)-1]
}

func TestSums(t *testing.T) {
	for syntax, cases := range map[syntax.Syntax]map[string]string{
		syntax.ATT: {
			"leaq 8(%rdi,%rax,4),%rdx": "rdx=1*rdi+4*rax+8", "subl $3,%eax": "eax=1*eax+-3 narrow", "addq %rax,8(%rdi)": "[]=1*[]+1*rax+0",
			"popq %rbx": "rbx=1*[]+0; rsp=1*rsp+8", "imulq $24,%rax,%rcx": "rcx=24*rax+0", "leaq x(%rip),%rax": "rax=x+0",
			"addb $1,%al": "", "movq %xmm0,%rax": "", "shlq %cl,%rax": "", "imulq %rcx,%rax": "", "imulq %rcx": "", "movq %fs,%rax": "", "addq x,%rax": "",
		},
		syntax.Intel: {"add rdi, 16": "rdi=1*rdi+16", "mov rax, OFFSET x": "rax=x+0"},
		syntax.AArch64: {
			"add x0,x1,w2,sxtw #3": "x0=1*x1+8*w2+0 narrow", "sub x0,x0,#1,lsl #12": "x0=1*x0+-4096", "ldp x0,x1,[sp],#16": "sp=1*sp+16",
			"str w1,[x0,#-4]!": "[]=1*w1+0 narrow; x0=1*x0+-4", "add x0,x1,x2,lsr #3": "", "add x0,x1,w2,uxtb": "", "add v0.2d,v0.2d,v1.2d": "", "mov x0,v0.d[1]": "",
		},
		syntax.RISCV: {"sh2add a0,a1,a2": "a0=4*a1+1*a2+0", "addiw a0,a0,-1": "a0=1*a0+-1 narrow", "li a7,10": "a7=10", "sd a0,8(sp)": "[]=1*a0+0", "sll a0,a1,a2": ""},
		syntax.MIPS:  {"DADDUI R1,R1,#-8": "R1=1*R1+-8", "move $t0,$t1": "$t0=1*$t1+0", "or $t0,$t1,$t2": ""},
	} {
		for text, want := range cases {
			set, in := decodeLast(t, syntax, text)
			name := func(reg isa.Reg) string {
				if reg == isa.InMemory {
					return "[]"
				}
				return set.Registers[reg].Name
			}
			var sums []string
			for _, sum := range set.Sums(in) {
				text := name(sum.To) + "="
				for _, term := range sum.Terms {
					text += fmt.Sprintf("%d*%s+", term.Scale, name(term.Reg))
				}
				if sum.Symbol != "" {
					text += sum.Symbol + "+"
				}
				if text += fmt.Sprint(sum.Constant); sum.Narrow {
					text += " narrow"
				}
				sums = append(sums, text)
			}
			if got := strings.Join(sums, "; "); got != want {
				t.Errorf("%s: got %q, want %q", text, got, want)
			}
		}
	}
}

// The sizes are the registers written and then read, under e32,m2.
func TestGroups(t *testing.T) {
	for text, want := range map[string]string{
		"vadd.vv v8,v4,v6,v0.t": "2 2 2 2 1", "vwadd.wv v8,v4,v2": "4 4 2", "vnsrl.wi v8,v4,3": "2 4", "vmseq.vv v0,v4,v6": "1 2 2",
		"vredsum.vs v1,v4,v2": "1 2 1", "vzext.vf2 v8,v1": "2 1", "vmerge.vvm v8,v4,v6,v0": "2 2 2 1", "vmand.mm v1,v2,v3": "1 1 1",
		"vle64.v v8,(a0)": "4", "vlseg3e16.v v8,(a0)": "3", "vluxei8.v v8,(a0),v2": "2 1", "vs4r.v v8,(a0)": "1 1 1 1", "vl2re32.v v8,(a0)": "1 1", "vmv2r.v v8,v4": "1 1 1 1", "vmv.x.s a0,v8": "1",
		"vsext.vf4 v8,v1": "2 1", "vsse32.v v8,(a0),a1": "2", "vsub.vv v8,v4,v6": "2 2 2", "vfncvt.f.f.w v8,v4": "2 4",
	} {
		set, in := decodeLast(t, syntax.RISCV, text)
		in = set.Vectors.Grouped(in, isa.VectorType{Eighths: 16, SEW: 32})
		var sizes []string
		for _, access := range slices.Concat(in.Writes, in.Reads) {
			if set.Registers[access.Reg].Class == isa.VectorRegs {
				sizes = append(sizes, fmt.Sprint(len(access.Units)))
			}
		}
		if got := strings.Join(sizes, " "); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestWithOffset(t *testing.T) {
	for _, c := range []struct {
		syntax     syntax.Syntax
		text, want string
		offset     int64
	}{
		{syntax.ATT, "movl %eax, (%rdi,%rcx,4)", "movl %eax, -8(%rdi,%rcx,4)", -8},
		{syntax.Intel, "mov DWORD PTR [rdi+4*rcx+12], eax", "mov DWORD PTR [rdi+rcx*4-8], eax", -8},
		{syntax.AArch64, "ldr x0, [x1]", "ldr x0, [x1, #4088]", 4088},
		{syntax.AArch64, "ldr x0, [x1]", "", 4089},
		{syntax.AArch64, "ldp x0, x2, [x1]", "", 4},
		{syntax.AArch64, "ldr x0, [x1], #8", "", 8},
		{syntax.RISCV, "lw a0, 4(a1)", "", 2048},
	} {
		set, in := decodeLast(t, c.syntax, c.text)
		m := in.Memory[0]
		m.Displacement = c.offset
		if got, _ := set.WithOffset(in.Syntax, m); got != c.want {
			t.Errorf("%s at %d: got %q, want %q", c.text, c.offset, got, c.want)
		}
	}
}
