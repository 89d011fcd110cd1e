package parse

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// These inputs have parts that the reader works out or names: addresses, instructions or labels.
func TestWhatIsWorkedOut(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"objdump -F": {
			"0000000000001000 <f> (File Offset: 0x1000):|    1000:\tff c8 \tdec %eax|    1002:\t75 fc \tjne 1000 <f> (File Offset: 0x1000)",
			"1000 f:|1000 dec %eax [ffc8]|1002 jne 0x1000 <f> [75fc]",
		},
		"objdump -F --prefix-addresses": {
			"0000000000001000 <f> (File Offset: 0x1000) dec %eax|0000000000001002 <f+0x2> (File Offset: 0x1002) jne 0000000000001000 <f> (File Offset: 0x1000)",
			"1000 f:|1000 dec %eax|1002 jne 0x0000000000001000 <f>",
		},
		"sections without addresses": {
			"<g>:|\tc3 \tret|Disassembly of section .text:|<f>:|\teb fe \tjmp <f>", "0 g:|0 ret [c3]|40 .section .text|40 f:|40 jmp 0x40 <f> [ebfe]",
		},
		"go tool objdump's padding": {
			"TEXT main.f(SB) /a.go|  a.go:3\t0x10\t\td65f03c0\t\tRET // ret|  a.go:3\t0x14\t\t00000000\t\t?\t|  a.go:3\t0x18\t\taa1f03e2\t\tMOVD ZR, R2 // mov x2, xzr",
			"10 main.f:|10 ret [c0035fd6] {a.go 3 }|18 mov x2, xzr [e2031faa] {a.go 3 }",
		},
		"objdump --no-addresses": {
			"<g>:|\t48 b8 01 02 03 04 05 \tmovabs $0x807060504030201,%rax|\t06 07 08 |<f>:|\t90 \tnop|\tff c8 \tdec %eax|\t75 fc \tjne <f+0x1>|\teb 00 \tjmp <g>",
			"0 g:|0 movabs $0x807060504030201,%rax [48b80102030405060708]|a f:|a nop [90]|b dec %eax [ffc8]|d jne 0xb <f+0x1> [75fc]|f jmp 0x0 <g> [eb00]",
		},
		"AArch64 with neither addresses nor bytes": {
			"a:  file format elf64-littleaarch64|<f>:|\tadd\tx0, x0, #0x1|\tsubs\tx1, x1, #0x1|\tb.ne\t<f+0x4>  // b.any",
			"0 f:|0 add x0, x0, #0x1|4 subs x1, x1, #0x1|8 b.ne 0x4 <f+0x4>",
		},
		"go tool objdump, which cuts up what it does not know": {
			"TEXT main.f(SB) /a.go|  a.go:3\t0x10\t\tc4\t\t?|  a.go:3\t0x11\t\te2f9\t\tLOOP 0xc|  a.go:3\t0x13\t\tf7c348ffc975\t\tTESTL $0x75c9ff48, BX|" +
				"  a.go:4\t0x19\t\tf6\t\t?|  a.go:5\t0x1a\t\t4889c3\t\tMOVQ AX, BX",
			"10 main.f:|10 shlxq %rax, %rbx, %rax [c4e2f9f7c3] {a.go 3 }|15 decq %rcx [48ffc9] {a.go 3 }|18 jne 0x10 [75f6] {a.go 3 }|1a movq %rax, %rbx [4889c3] {a.go 5 }",
		},
		"go tool objdump, whose tabs became spaces": {
			"TEXT main.f(SB) /a.go|  a.go:3  0x10  4889c3  MOVQ AX, BX|  a.go:4  0x13  c3  RET",
			"10 main.f:|10 movq %rax, %rbx [4889c3] {a.go 3 }|13 retq [c3] {a.go 4 }",
		},
		"go tool objdump, with a row that ends as its bytes do": {
			"TEXT main.f(SB) /a.go|  a.go:3 0x10 d503201f NOOP d503201f\t|  a.go:4\t0x14\t\td65f03c0\t\tRET",
			"10 main.f:|10 nop [1f2003d5] {a.go 3 }|14 ret [c0035fd6] {a.go 4 }",
		},
		"MASM's anonymous labels": {
			".code|@@: dec rdx|jz SHORT @f|jnz @B|@@:|ret",
			"0 .code|0 .L@1:|0 dec rdx|0 jz SHORT .L@2|0 jnz .L@1|0 .L@2:|0 ret",
		},
		"a slide": {
			"40 addi x1, x1, -1|44 bne x1, x0, 40 # again|48 beq x1, x0, 72|...|72 lw x4, 48(x7)",
			"0 .L40:|0 addi x1, x1, -1|0 bne x1, x0, .L40|0 again|0 beq x1, x0, .L72|0 .L72:|0 lw x4, 48(x7)",
		},
		"a slide in hexadecimal": {
			"0x4c: addi x1, x1, -1|0x50: bne x1, x0, 0x4C|0x54: j 0x100",
			"0 .L4c:|0 addi x1, x1, -1|0 bne x1, x0, .L4c|0 j .Lend|0 .Lend:",
		},
		"a slide whose first address starts with a letter": {
			"a0 addi x1, x1, -1|a4 bne x1, x0, a0", "0 .La0:|0 addi x1, x1, -1|0 bne x1, x0, .La0",
		},
		"a slide that counts words": {
			"40 beq $1, $3, 7|44 and $12, $2, $5|72 lw $4, 48($7)", "0 beq $1, $3, .L72|0 and $12, $2, $5|0 .L72:|0 lw $4, 48($7)",
		},
		"local labels": {"1: addi x1, x1, -1|2: bnez x1, 1b", "0 1:|0 addi x1, x1, -1|0 2:|0 bnez x1, 1b"},
	} {
		f, err := Read("f", []byte(strings.ReplaceAll(test.text, "|", "\n")))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(strings.Split(test.want, "|"), rows(f)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if _, err := Read("f", []byte("40 addi x1, x1, -1\n44 bne x1, x0, -40")); err == nil || !strings.Contains(err.Error(), "no line that is shown") {
		t.Errorf("a branch to before the slide gives %v", err)
	}
}
