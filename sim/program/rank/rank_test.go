package rank_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/program/rank"
)

// load reads source in which | stands for a line end.
func load(t testing.TB, source string) *program.Program {
	t.Helper()
	file, err := parse.Read("t.s", []byte(strings.ReplaceAll(source, "|", "\n")))
	if err != nil {
		t.Fatal(err)
	}
	p, _ := program.Load(file)
	return p
}

func names(regions []*program.Region) string {
	var all []string
	for _, r := range regions {
		all = append(all, strings.TrimPrefix(r.Name, "f "))
	}
	return strings.Join(all, ", ")
}

// sum is a loop over an array, up to the address in rsi.
func sum(label string) string {
	return fmt.Sprintf("%s: add (%%rdi),%%eax|add $4,%%rdi|cmp %%rsi,%%rdi|jne %[1]s|", label)
}

func TestOrder(t *testing.T) {
	const (
		countDown = ".La: add (%rdx),%eax|add $4,%rdx|xor %eax,%ebx|dec %ecx|jne .La|"
		heading   = "Samples: 9K of event 'cycles', 4000 Hz, Event count (approx.): 9000, [percent: local period]|"
	)
	for _, c := range []struct{ name, source, selector, want string }{
		{"equals keep their order", "f:|" + sum(".La") + sum(".Lb") + "ret", "", ".La, .Lb"},
		{"nesting", "f:|" + sum(".La") + ".Lo: mov %r8,%rdi|" + sum(".Lb") + "dec %ecx|jne .Lo|ret", "", ".Lb, .La"},
		{"alignment", "f:|.La: xor (%rdi),%al|not %al|inc %rdi|test $7,%dil|jne .La|" + sum(".Lb") + "ret", "", ".Lb, .La"},
		{"a masked count", "f:|and $3,%ecx|" + countDown + sum(".Lb") + "ret", "", ".Lb, .La"},
		{"a small constant count", "f:|mov $3,%ecx|" + countDown + sum(".Lb") + "ret", "", ".Lb, .La"},
		{"a large one", "f:|" + sum(".Lb") + "mov $3000,%ecx|" + countDown + "ret", "", ".La, .Lb"},
		{"vectors", "f:|" + sum(".La") + ".Lb: paddd (%rdi),%xmm0|add $16,%rdi|cmp %rdx,%rdi|jne .Lb|ret", "", ".Lb, .La"},
		{"a remainder of bytes", "f:|.La: xor (%rdi),%rax|add $8,%rdi|cmp %rdx,%rdi|jne .La|.Lb: xor (%rdi),%al|inc %rdi|cmp %rsi,%rdi|jne .Lb|ret", "", ".La, .Lb"},
		{"a matrix", "f:|.Lo:" + strings.Repeat("imul (%rdx),%ebx|", 20) + sum(".La") + "dec %r8|jne .Lo|ret", "", ".La"},
		{"unrolling", "f:|" + sum(".La") + ".Lb: add (%rdi),%eax|add 4(%rdi),%eax|add $8,%rdi|cmp %rdx,%rdi|jne .Lb|ret", "", ".Lb, .La"},
		{"an error path", "f:|test %eax,%eax|je .Lb|.La: call g|inc %ebx|inc %ebx|dec %ebp|jne .La|call abort|" + sum(".Lb") + "ret", "", ".Lb, .La"},
		{"a busy outer loop", "f:|.Lo:" + strings.Repeat("imul (%rdx),%ebx|", 40) + "mov $2,%ecx|" + countDown + "dec %r8|jne .Lo|ret", "", ".Lo, .La"},
		{"a loop with many rare cases", "f:|.La: mov (%rdx),%rdx|js .Lrare|test %rdx,%rdx|jne .La|.Lb:" + strings.Repeat("imul (%rdi),%ebx|", 110) + "add $4,%rdi|cmp %rsi,%rdi|jne .Lb|ret|.Lrare: call g|" + strings.Repeat("inc %ebx|", 400) + "jmp .La", "", ".Lb, .La"},
		{"a few calls in a busy loop", "f:|.Lo:" + strings.Repeat("imul (%rdx),%ebx|", 40) + ".La: call g|dec %ebp|jne .La|dec %r12|jne .Lo|ret", "", ".Lo, .La"},
		{"a sweep until it converges", "f:|.Lo:" + strings.Repeat("imul (%rdx),%ebx|", 20) + sum(".La") + "test %eax,%eax|jne .Lo|ret", "", ".La"},
		{"a search in a thin loop", "f:|.Lo: mov (%rdi),%eax|mov %r8d,%ecx|" + strings.Repeat("inc %r9|", 8) + ".La: xor %edx,%edx|div %ecx|mov %ecx,%eax|mov %edx,%ecx|test %edx,%edx|jne .La|add $4,%rdi|cmp %rsi,%rdi|jne .Lo|ret", "", ".La"},
		{"a copied tail is no nest", "f:|je .Lc|.La:" + strings.Repeat("inc %ebx|", 26) + "js .Lc|.Lb:" + strings.Repeat("inc %eax|", 22) + ".Lc: dec %edx|jne .Lb|dec %ecx|jne .La|ret", "", ".La, .Lb"},
		{"a function that a loop calls", "f:|" + sum(".La") + ".Lb: call g|dec %ebx|jne .Lb|ret|g:|" + sum(".Lc") + "ret", "", "g .Lc, .La, .Lb"},
		{"a stub", ".globl f,g,h|f: mov %edx,%edx|jmp g|g: call h|ret|h:|" + sum(".La") + "ret", "f", "h .La, f"},
		{"more than a stub", "f:" + strings.Repeat("imul %eax,%eax|", 100) + "call g|ret|g:|" + sum(".La") + "ret", "f", "f"},
		{"AArch64", "f:|and x2,x2,#3|.La: ldr w3,[x0],#4|add w4,w4,w3|eor w5,w5,w4|subs x2,x2,#1|b.ne .La|.Lb: ldr w3,[x0],#4|add w4,w4,w3|cmp x0,x1|b.ne .Lb|ret", "", ".Lb, .La"},
		{"RISC-V", "f:|li a2,3|.La: lw a3,0(a0)|addi a0,a0,4|add a4,a4,a3|addi a2,a2,-1|bnez a2,.La|.Lb: lw a3,0(a0)|addi a0,a0,4|add a4,a4,a3|bne a0,a1,.Lb|ret", "", ".Lb, .La"},
		{"a profile", " Percent :\tSource code & Disassembly|         : 5    0000000000001170 <f>:|    0.10 :   1170:   dec %ebx|    0.00 :   1172:   jne 1170 <f>|" +
			"   30.00 :   1174:   dec %ecx|    0.00 :   1176:   jne 1174 <f+0x4>|   69.90 :   1178:   dec %edx|    0.00 :   117a:   jne 1178 <f+0x8>", "", "0x1178, 0x1174"},
		{"shares of each function", heading + "g() a.out|Percent|             0000000000001000 <g>:| 60.00    0:   dec    %rdi|             ↑ jne    0| 40.00       ← ret|" +
			heading + "h() a.out|Percent|             0000000000002000 <h>:|100.00    0:   dec    %rdi|             ↑ jne    0|             ← ret", "", "g .L0, h .L0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := load(t, c.source)
			plain, err := p.Regions(c.selector)
			if err != nil {
				t.Fatal(err)
			}
			if got := names(rank.Regions(p, p.Scope(c.selector), plain)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestADeepNestKeepsItsInnermostLoop(t *testing.T) {
	const depth = 5000
	var tops, ends strings.Builder
	for i := range depth {
		fmt.Fprintf(&tops, ".L%d: inc %%eax|", i)
		fmt.Fprintf(&ends, "dec %%ecx|jne .L%d|", depth-1-i)
	}
	p := load(t, "f:|"+tops.String()+ends.String()+"ret")
	plain, err := p.Regions("")
	if err != nil {
		t.Fatal(err)
	}
	if got := names(rank.Regions(p, p.Scope(""), plain)); got != ".L4999" {
		t.Errorf("got %q", got)
	}
}

func TestMarkedRegionsKeepTheirOrder(t *testing.T) {
	p := load(t, "f:|# LLVM-MCA-BEGIN z|nop|# LLVM-MCA-END|# LLVM-MCA-BEGIN a|"+sum(".La")+"# LLVM-MCA-END|ret")
	if got := names(rank.All(p, nil)); got != "z, a, .La, f" || p.Scope("") != nil {
		t.Errorf("got %q, and the scope %v", got, p.Scope(""))
	}
}

func TestTheFunctionAskedForLeadsTheList(t *testing.T) {
	p := load(t, "f:|.La: call g|dec %ebx|jne .La|ret|g:|"+sum(".Lb")+"ret")
	for selector, want := range map[string]string{"": "g .Lb, .La, f, g", "f": ".La, g .Lb, f, g"} {
		if got := names(rank.All(p, p.Scope(selector))); got != want {
			t.Errorf("for %q got %q, want %q", selector, got, want)
		}
	}
}

func BenchmarkAll(b *testing.B) {
	for _, functions := range []int{1000, 10_000} {
		var text strings.Builder
		for i := range functions {
			fmt.Fprintf(&text, "g%d:|%s.Lo%[1]d: call g0|%[3]sdec %%ebx|jne .Lo%[1]d|ret|", i, sum(fmt.Sprint(".La", i)), sum(fmt.Sprint(".Lb", i)))
		}
		p := load(b, text.String())
		b.Run(fmt.Sprint(functions), func(b *testing.B) {
			for b.Loop() {
				rank.All(p, nil)
			}
		})
	}
}
