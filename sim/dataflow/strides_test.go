package dataflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
)

func pathOf(t testing.TB, source string) (*isa.ISA, *program.Path) {
	t.Helper()
	p := load(t, source)
	regions, _ := p.Regions("")
	path, err := p.Path(regions[0])
	if err != nil {
		t.Fatal(err)
	}
	return p.ISA, path
}

// meetings lists, as load<store@iterations back, the latest store that each load overlaps.
func meetings(set *isa.ISA, path *program.Path) (found []string) {
	const now = 20
	strides, _ := dataflow.Strides(set, path)
	n := len(path.Code)
	for slot, in := range path.Code {
		load := strides[slot]
		for seq := now*n + slot - 1; seq >= 0 && in.Has(isa.MayLoad); seq-- {
			store := strides[seq%n]
			distance := int64(load.Start-store.Start) + now*load.Step - int64(seq/n)*store.Step
			if path.Code[seq%n].Has(isa.MayStore) && -int64(load.Size) < distance && distance < int64(store.Size) {
				found = append(found, fmt.Sprintf("%d<%d@%d", in.Line, path.Code[seq%n].Line, now-seq/n))
				break
			}
		}
	}
	return found
}

func TestStrides(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"one place", "addl $1,(%rdi)", "1<1@1"},
		{"a new place each time", "addl $1,(%rdi)|add $4,%rdi", ""},
		{"other pointers", "mov (%rsi),%eax|mov %eax,(%rdi)", ""},
		{"a recurrence", "movsd -16(%rdi,%rax,8),%xmm0|movsd %xmm0,(%rdi,%rax,8)|inc %rax", "1<2@2"},
		{"copies and lea", "lea 8(%rdi),%rsi|mov %eax,(%rsi)|mov %rdi,%rdx|mov 8(%rdx),%ebx|mov %rsi,%rdi", "4<2@0"},
		{"a step that is not known", "mov (%rdi),%eax|add %rsi,%rdi|mov %eax,(%rdi)", "1<3@1"},
		{"push and pop", "push %rax|push %rbx|pop %rcx|pop %rdx", "3<2@0 4<1@0"},
		{"a loaded pointer", "mov 8(%rbx),%rax|addl $1,(%rax)", "2<2@1"},
		{"a counter in memory", "movslq -4(%rbp),%rax|mov -4(%rdi,%rax,4),%ecx|mov %ecx,(%rdi,%rax,4)|addl $1,-4(%rbp)", "1<4@1 2<3@1 4<4@1"},
		{"an address from data", "movzbl (%rsi),%eax|mov %ecx,(%rdi,%rax,4)|mov (%rdi,%rax,4),%edx|inc %rsi", "3<2@0"},
		{"a list", "mov 8(%rdi),%eax|mov (%rdi),%rdi|mov %eax,8(%rdi)", "1<3@1"},
		{"symbols", "mov x(%rip),%eax|mov %eax,y(%rip)|mov y(%rip),%ebx", "3<2@0"},
		{"a call changes pointers", "mov %eax,(%rdi)|mov %eax,(%rbx)|call g|mov (%rdi),%eax|mov (%rbx),%eax", "5<2@0"},
		{"write-back", "ldr x1,[x0],#8|str x1,[x0]|str x1,[x2,#8]!|ldr x3,[x2]", "1<2@1 4<3@0"},
		{"shifted index", "add x3,x0,x1,lsl #2|ldr w4,[x3,#-4]|str w4,[x0,x1,lsl #2]|add x1,x1,#1", "2<3@1"},
		{"RISC-V", "slli t0,a1,3|add t0,t0,a0|ld t1,-8(t0)|sd t1,0(t0)|addiw a1,a1,1", "3<4@1"},
		{"scalable vectors", "vle8.v v8,(a0)|vse8.v v8,(a0)|vle8.v v9,(a1)", "1<2@1"},
		{"a scatter and a gather", "vsuxei8.v v8,(a0),v1|vluxei8.v v9,(a0),v2", ""},
		{"a named step", ".equ N,2*4|ld t1,-N(a0)|sd t1,0(a0)|addi a0,a0,N", "2<3@1"},
		{"MIPS", "L.D F0,8(R1)|S.D F0,0(R1)|DADDUI R1,R1,#-8", "1<2@1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := strings.Join(meetings(pathOf(t, c.source)), " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAssumptions(t *testing.T) {
	for source, want := range map[string][]string{
		"mov (%rdi),%eax|mov %eax,4(%rdi)": nil,
		"movzbl (%rsi),%eax|incl (%rdi,%rax,4)|inc %rsi": {
			"Addresses that cannot be compared are assumed not to overlap: stored to on line 2, loaded from on line 1.",
			"The address stored to on line 2 depends on data, and is assumed to be new in each iteration.",
		},
	} {
		if _, got := dataflow.Strides(pathOf(t, source)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", source, got)
		}
	}
}

func BenchmarkStrides(b *testing.B) {
	for _, copies := range []int{2, 2000} {
		isa, path := pathOf(b, strings.Repeat("mov (%rsi,%rax,4),%ecx|imul %ecx,%edx|mov %edx,(%rdi,%rax,4)|inc %rax|", copies))
		b.Run(fmt.Sprint(len(path.Code)), func(b *testing.B) {
			for b.Loop() {
				dataflow.Strides(isa, path)
			}
		})
	}
}
