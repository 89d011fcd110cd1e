package assemble

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/binary/encoding"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

func assembled(t *testing.T, text string, o Options) (*Executable, error) {
	t.Helper()
	return assembledIn(t, "", text, o)
}

func assembledIn(t *testing.T, endian, text string, o Options) (*Executable, error) {
	t.Helper()
	file, err := parse.Read("test.s", []byte(text), syntax.RISCV, syntax.MIPS)
	if err != nil {
		t.Fatal(err)
	}
	file.Flags.Dialect, file.Flags.Endian = "gnu", endian
	o.BuiltIn = func(string) bool { return false }
	return Assemble(file, o)
}

// agree holds the text of a program to the bytes that a judge's command prints for it.
func agree(t *testing.T, answers *judge.Answers, command, text, endian string) {
	t.Helper()
	x, err := assembledIn(t, endian, text, Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := answers.Shell(t, command, "", judge.Files{"a.s": text}) + "\x00\x00\x00\x00"
	wrong := 0
	for _, in := range x.Instructions {
		ours, theirs := x.InMemory(uint64(in.Code.Word), int(in.Code.Size)), want[in.Address-x.Text.From:][:in.Code.Size]
		if ours != theirs || in.Code.Name == "" {
			t.Errorf("%s at %#x is % x, want % x", x.File.Statements[in.Statement].Text, in.Address, ours, theirs)
			if wrong++; wrong == 5 {
				t.FailNow()
			}
		}
	}
	for _, d := range x.Code {
		if !strings.HasPrefix(want[d.Address-x.Text.From:], strings.Repeat(d.Bytes, int(d.Count))) {
			t.Errorf("the text differs in the piece at %#x", d.Address)
		}
	}
	t.Logf("%d instructions agree", len(x.Instructions))
}

// examples decodes each encoding with operands at their edges, and at random.
func examples(table *encoding.Table) (all []encoding.Decoded) {
	r, rounds := rand.New(rand.NewPCG(3, 4)), 6
	if judge.Full() {
		rounds = 60
	}
	edges := []uint32{0, 0xffffffff, 0x80009000, 0x7fff6fff}
	for round := range len(edges) + rounds {
		for _, code := range table.Examples(func() uint32 {
			if round < len(edges) {
				return edges[round]
			}
			return r.Uint32()
		}) {
			if d, ok := table.Decode(code.Word, 0); ok {
				all = append(all, d)
			}
		}
	}
	return all
}

// lines writes instructions, giving each target a label that is as far away.
type lines struct {
	strings.Builder
	grain, labels, distant int64
}

func (l *lines) add(text string, d encoding.Decoded) {
	at := strings.LastIndex(text, " 0x")
	if at < 0 || hasWord("lui auipc andi ori xori", d.Mnemonic) {
		fmt.Fprintln(l, text)
		return
	}
	distance := d.Operands[len(d.Operands)-1] / l.grain * l.grain
	if far := distance%8192 != distance; far && l.distant < 4 && distance < 1<<20 {
		l.distant++
	} else {
		distance %= 8192
	}
	if distance%256 >= 248 {
		distance -= 8 // GNU as starts a forward branch long, and leaves it so if only its own length puts it out of reach
	}
	if l.labels++; distance > 0 {
		fmt.Fprintf(l, "%s to%d\n.skip %d\nto%[2]d:\n", text[:at], l.labels, max(0, distance-max(int64(d.Size), l.grain)))
	} else {
		fmt.Fprintf(l, "to%d:\n.skip %d\n%s to%[1]d\n", l.labels, -distance, text[:at])
	}
}

// explicitly spells a compressed instruction by its own name.
func explicitly(d encoding.Decoded) string {
	name := strings.TrimSuffix(d.Name, encoding.Hint)
	operands := strings.Split(strings.TrimPrefix(d.Text(), d.Mnemonic), ",")
	switch {
	case name == "c.nop":
		operands = nil
	case d.Mnemonic == "jal":
		operands = operands[1:]
	case d.Mnemonic == "jalr":
		operands = []string{" " + strings.Trim(operands[1][2:], "()")}
	case name == "c.mv" && d.Mnemonic == "addi":
		operands = operands[:2]
	case len(operands) == 3 && name != "c.addi4spn":
		operands = slices.Delete(operands, 1, 2)
	}
	return name + strings.Join(operands, ",")
}

const gnuRISCVCommand = "riscv64-linux-gnu-as -march=rv%sg a.s && riscv64-linux-gnu-ld -m elf%[1]slriscv --no-relax -Ttext=0x400000 -Tdata=0x10010000 -o b a.out && " +
	"riscv64-linux-gnu-objcopy -O binary -j .text b c && cat c"

func TestRISCVCodeIsGNUs(t *testing.T) {
	answers := judge.For(t)
	for _, bits := range []string{"32", "64"} {
		for _, c := range []string{"", "c"} {
			l := lines{grain: int64(4 - 2*len(c))}
			fmt.Fprintf(&l, ".attribute arch, \"rv%sg%s_zba_zbb_zbc_zbs_zbkb_zbkx\"\n.option norelax\n.globl _start\n_start:\n", bits, c)
			var zicond strings.Builder
			for i, d := range examples(encoding.RISCV(bits == "64")) {
				switch text := d.Text(); {
				case strings.HasPrefix(text, "csr"):
					d.Operands[1] = int64(CSRs[i%len(CSRs)].Number)
				case strings.HasPrefix(text, "czero"):
					fmt.Fprintln(&zicond, text)
					continue
				case text == "sret", d.Mnemonic == "fence" && slices.Contains(d.Operands, 0), hasWord("fcvt.d.s fcvt.d.w fcvt.d.wu", d.Mnemonic) && len(d.Operands) == 3:
					continue // it is only decoded, or GNU as has no way to write it
				}
				if l.add(d.Text(), d); d.Size == 2 && c != "" {
					l.add(explicitly(d), d)
				}
			}
			l.WriteString(strings.ReplaceAll(riscvPseudoLines, "; ", "\n"))
			agree(t, answers, fmt.Sprintf(gnuRISCVCommand, bits), l.String(), "")
			// Zicond is newer than Debian 12's GNU as.
			agree(t, answers, "llvm-mc-22 -triple riscv"+bits+" -mattr=+zicond -filetype obj a.s | llvm-objcopy-22 -O binary -j .text - -", ".text\n"+zicond.String(), "")
		}
	}
}

// riscvPseudoLines are pseudo-instructions, alignment, and branches on each side of their reach.
const riscvPseudoLines = `nop; li a0, 0; li a0, 31; li a0, -33; li t0, 0x1f000; li sp, 0x1000; mv a0, a1; mv zero, a1; not a0, a0; neg a0, a1
seqz a0, a1; snez a0, a1; sltz a0, a1; sgtz a0, a1; sgt a0, a1, a2; zext.b a0, a0; add a0, a0, 4; and a0, a0, 4; sll a0, a0, 4; ror a0, a1, 3; bset a0, a1, 3
la a0, word; lw a0, word; sw a0, word, t0; fld fa0, word, t0; lui a0, %hi(word); addi a0, a0, %lo(word); lw a0, %lo(word)(a0)
add a0, a1, a0; and a0, a1, a0; fmv.d fa0, fa1; fneg.s fa0, fa1; fabs.d fa0, fa1; fgt.s a0, fa0, fa1; csrr a0, mstatus; csrw mtvec, a0; frflags a0; fsrm a0; rdcycle a0
here: beqz a0, here; bnez t0, here; blez a0, here; bgt a0, a1, here; bleu a0, a1, here; j here; jal here; jal ra, here; jal zero, here; call here; tail here; jump here, t0
ret; jr a0; jalr a0; jalr ra, a0; jalr zero, 0(ra); jr 0(a0); jalr 0(a0); jr a0, 4; fence; fence.i; fence rw, w
.option push; .option arch, -zba, -zbb; sext.b a0, a0; sext.h a0, a1; zext.h a0, a0; .option norvc; addi a0, a0, 1; .option pop; addi a0, a0, 1
.balign 16; nop; .balign 8; .word 0x12345678; .string "abc"
beqz a0, 1f; .skip 248; 1: beqz a0, 1f; .skip 256; 1: beqz a0, 1f; .skip 4084; 1: beqz a0, 1f; .skip 4092; 1: bltu a0, a1, 1f; .skip 4096
1: .skip 4096; bge a0, a1, 1b; 1: .skip 4100; bgt a0, a1, 1b; j 1f; .skip 2040; 1: j 1f; .skip 2048; 1: nop
beqz a0, 1f; beqz a0, 2f; .skip 248; nop; 1: .skip 8; 2: nop
.data; word: .word 1
`

func TestMIPSCodeIsGNUs(t *testing.T) {
	answers, known := judge.For(t), mips.Opcodes()
	for _, order := range []string{"EL", "EB"} {
		l := lines{grain: 4}
		l.WriteString(".section .text\n.set noreorder\n.set noat\n.globl __start\n__start:\n")
		for _, d := range examples(encoding.MIPS()) {
			text, operands := d.Text(), append(d.Operands, 0, 0, 0, 0)
			divides, end := hasWord("div divu ddiv ddivu", d.Mnemonic), operands[2]+operands[3]
			switch {
			case !slices.Contains(known, d.Mnemonic), (divides || d.Mnemonic == "mult") && len(d.Operands) == 3, hasWord("mfc0 mtc0", d.Mnemonic) && len(d.Operands) == 3,
				d.Mnemonic == "syscall" && operands[0] > 0xffff:
				continue // it is only decoded, or only the books write it so
			case hasWord("ext ins", d.Mnemonic) && end > 32, hasWord("dextm dextu", d.Mnemonic) && end > 64, strings.HasPrefix(text, "jalr $ra"),
				d.Mnemonic == "jalr" && operands[0] == operands[1], hasWord("bltzal bgezal", d.Mnemonic) && operands[0] == 31:
				continue // its effect is undefined
			case divides:
				text = strings.Replace(text, " ", " $zero, ", 1)
			case hasWord("mulu dmul dmulu dmuh dmuhu mod modu dmod dmodu", d.Mnemonic):
				text = ".set mips64r6\n" + text + "\n.set mips64r2"
			}
			// The names of some registers depend on the calling convention.
			for number, name := range strings.Fields(encoding.MIPSRegisters)[8:16] {
				text = strings.ReplaceAll(text, name, fmt.Sprint("$", 8+number))
			}
			l.add(text, d)
		}
		l.WriteString("dsll $2, $3, 40\ndsra $2, $3, 63\ndrotr $2, $3, 32\ndext $2, $3, 40, 8\ndext $2, $3, 8, 40\ndins $2, $3, 40, 8\ndins $2, $3, 8, 40\n" +
			"move $2, $3\nnot $2, $3\nnegu $2, $3\nli $2, -5\nli $2, 0x8000\nli $2, 0x12345678\nl.d $f2, 8($4)\nlui $2, %hi(__start+0x8000)\nori $2, $2, %lo(__start+0x8000)\n.word 1\n")
		command := fmt.Sprintf("p=mips64-linux-gnuabi64; $p-as -%s -mips64r2 --no-warn a.s && $p-ld -%[1]s -Ttext=0x400000 -o b a.out && $p-objcopy -O binary -j .text b c && cat c", order)
		agree(t, answers, command, l.String(), map[string]string{"EB": "big"}[order])
	}
}
