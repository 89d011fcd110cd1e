//go:build judge

package schedule

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/job"
)

func x86() dialect {
	return dialect{
		name: "x86_64", options: job.Options{CPU: "skylake"},
		function: ".globl {name}|.type {name},@function|{name}: push %rbx|lea {offset}(%rdi),%rsi|mov $77,%eax|mov $-5,%rcx|mov $1234,%edx|movq %rax,%xmm0|movq %rcx,%xmm1|movq %rdx,%xmm2|cmp %eax,%edx|" +
			"{body}|{loop}|{body}|test {r},{r}|js .L{name}s|{body}|.L{name}s: {body}|movups {x},(%rdi)|mov {r},%rax|pop %rbx|ret",
		choices: commonChoices(map[string][]string{
			"r": {"%rax", "%rcx", "%rdx"}, "e": {"%eax", "%ecx", "%edx"}, "b": {"%al", "%ch", "%dl"}, "x": {"%xmm0", "%xmm1", "%xmm2"}, "p": {"%rdi", "%rsi"},
			"loop": {
				"mov ${trips},%ebx|.L{name}l: {body}|dec %ebx|jne .L{name}l", "mov ${trips},%ebx|.L{name}l: {body}|sub $1,%rbx|jnz .L{name}l",
				"xor %ebx,%ebx|.L{name}l: add (%rdi,%rbx,8),{r}|add $1,%rbx|{body}|mov {r},8(%rsi,%rbx,8)|cmp ${trips},%rbx|jne .L{name}l",
				"mov ${trips},%ebx|mov $6,%r11d|.L{name}l: {body}|add $1,%ebx|cmp %r11d,%ebx|jl .L{name}l",
			},
			"instruction": {
				"add {r},{r}", "imul {e},{e}", "xor {e},{e}", "mov {r},{r}", "mov {e},{e}", "mov {b},{b}", "movzbl {b},{e}", "lea 3({r},{r},2),{r}", "mov ${byte},{e}", "not {r}", "cqo", "bswap {r}",
				"cmp {r},{r}|adc {r},{r}", "cmp {e},{e}|inc {r}|setc {b}", "test {r},{r}|cmovs {r},{r}", "cmp {r},{r}|shl %cl,{r}|sbb {e},{e}", "sub {r},{r}|rol ${small},{r}|setz {b}", "mul {r}", "xchg {r},{r}",
				"mov {byte}({p}),{r}", "movzbl {byte}({p}),{e}", "mov {r},{byte}({p})", "mov {b},{byte}({p})", "add {e},{offset}({p})", "add ${step},{p}", "lea {step}({p}),%rsi", "push {r}|pop {r}",
				"mov {r},-8(%rsp)|mov -8(%rsp),{r}", "lock|incl ({p})", "movups {byte}({p}),{x}", "movups {x},{byte}({p})", "movsd {x},{x}", "movsd {offset}({p}),{x}", "movhps {offset}({p}),{x}",
				"cvtsi2sd {r},{x}", "paddd {x},{x}", "pxor {x},{x}", "pshufd $27,{x},{x}", "movq {x},{r}", "pinsrw $1,{e},{x}", "cvtss2sd {x},{x}",
			},
		}),
	}
}

func aarch64() dialect {
	return dialect{
		name: "aarch64", options: job.Options{CPU: "cortex-a55"},
		function: ".globl {name}|.type {name},%function|{name}: add x1,x0,#8|mov x2,#77|mov x3,#-5|mov x4,#1234|dup v0.2d,x2|dup v1.2d,x3|dup v2.2d,x4|cmp x2,x3|" +
			"{body}|{loop}|{body}|tbz x{n},#1,.L{name}s|{body}|.L{name}s: {body}|str q{v},[x0]|mov x0,x{n}|ret",
		choices: commonChoices(map[string][]string{
			"n": {"2", "3", "4"}, "v": {"0", "1", "2"}, "p": {"x0", "x1"},
			"loop": {
				"mov x5,#{trips}|.L{name}l: {body}|subs x5,x5,#1|b.ne .L{name}l", "mov w5,#{trips}|.L{name}l: sub w5,w5,#1|{body}|cbnz w5,.L{name}l",
				"mov x5,#{trips}|mov x6,#6|.L{name}l: {body}|add x5,x5,#1|cmp x5,x6|b.lo .L{name}l",
				"mov x5,x0|mov x6,#{trips}|add x6,x5,x6,lsl #3|.L{name}l: ldr x{n},[x5]|add x5,x5,#8|{body}|str x{n},[x5,#{offset}]|cmp x6,x5|b.ne .L{name}l",
			},
			"instruction": {
				"add x{n},x{n},x{n},lsl #{small}", "madd w{n},w{n},w{n},w{n}", "mov w{n},w{n}", "mov x{n},#{byte}", "movk x{n},#9,lsl #16", "bfi x{n},x{n},#4,#8", "eor x{n},x{n},x{n}",
				"cmp x{n},x{n}", "adds w{n},w{n},w{n}", "csel x{n},x{n},x{n},lt", "adc x{n},x{n},x{n}", "ccmp x{n},#3,#4,ne",
				"ldr x{n},[{p},#{offset}]", "ldrb w{n},[{p},#{byte}]", "str x{n},[{p},#{offset}]", "strh w{n},[{p},#{offset}]", "ldp x2,x3,[{p},#{offset}]", "stp x{n},x{n},[{p},#{offset}]",
				"ldr x{n},[{p}],#{step}", "str w{n},[{p},#{step}]!", "add {p},{p},#8", "ldr q{v},[{p},#{offset}]", "str q{v},[{p},#{offset}]", "ldr s{v},[{p}]", "ld1 { v{v}.s }[1],[{p}]", "st1 { v0.2d, v1.2d },[{p}]",
				"add v{v}.4s,v{v}.4s,v{v}.4s", "mla v{v}.4s,v{v}.4s,v{v}.4s", "mov v{v}.s[1],w{n}", "fmov x{n},d{v}", "fmov d{v},x{n}", "xtn2 v{v}.8h,v{v}.4s", "bsl v{v}.16b,v{v}.16b,v{v}.16b",
			},
		}),
	}
}

// run links functions f0, f1... with a driver that prints what each computes, and runs that.
func (d dialect) run(t *testing.T, functions []string) []string {
	t.Helper()
	dir := t.TempDir()
	driver := `#include <stdio.h>
static unsigned long buffer[2048];
static void try(unsigned long f(void *)) {
	for (int i = 0; i < 2048; i++) buffer[i] = i * 0x9e3779b97f4a7c15;
	unsigned long sum = f(buffer + 1024);
	for (int i = 0; i < 2048; i++) sum = sum * 31 + buffer[i] + (buffer[i] >> 32);
	printf("%lx\n", sum);
}
int main(void) {`
	for i := range functions {
		driver += fmt.Sprintf("unsigned long f%d(void *); try(f%[1]d);\n", i)
	}
	for name, text := range map[string]string{"main.c": driver + "}", "f.s": strings.Join(functions, "") + `.section .note.GNU-stack,""` + "\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := "./a.out"
	if d.name == "aarch64" {
		run = "qemu-aarch64 ./a.out"
	}
	cmd := exec.Command("sh", "-c", d.name+"-linux-gnu-gcc -static main.c f.s && timeout 20 "+run)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.Fields(string(out))
}

func TestRandomFunctionsRunTheSame(t *testing.T) {
	for _, d := range []dialect{x86(), aarch64()} {
		t.Run(d.name, func(t *testing.T) {
			var before, after []string
			for seed := range 5 * *programs {
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				source := d.generate(random, fmt.Sprint("f", seed))
				before, after = append(before, source), append(after, scramble(t, source, d.options, random))
			}
			want, got := d.run(t, before), d.run(t, after)
			for seed := range before {
				if got[seed] != want[seed] || before[seed] == after[seed] {
					t.Fatalf("seed %d: got %s, want %s\n%s\nbecame\n%s", seed, got[seed], want[seed], before[seed], after[seed])
				}
			}
		})
	}
}
