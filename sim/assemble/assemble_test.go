package assemble

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/binary/encoding"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

func TestEveryMachineInstructionHasAnEncoding(t *testing.T) {
	has := func(table *encoding.Table, name string) bool {
		return slices.ContainsFunc([]int{0, 1, 2, 3, 4}, func(operands int) bool { return table.Has(name, operands) })
	}
	for _, name := range mips.Opcodes() {
		if !has(encoding.MIPS(), name) && !hasWord("seq sne sgt sge sle seqi snei sgti sgei slei subi subui dsubi dsubui", name) { // DLX's
			t.Errorf("MIPS %s has no encoding", name)
		}
	}
	forms, _ := RISCVPatterns(true)
	for _, form := range forms {
		for name := range strings.FieldsSeq(form.Mnemonics) {
			if !has(encoding.RISCV(true), name) && !has(encoding.RISCV(false), name) {
				t.Errorf("RISC-V %s has no encoding", name)
			}
		}
	}
}

func TestAPseudoInstructionIsTheSameRepeatedAndExecuted(t *testing.T) {
	sameBothWays(t, `.attribute arch, "rv64g"; .equ BIG, SMALL << 40; .equ SMALL, 3; .data; word: .word 1; .text; main:
		li a0, 0x100000000; li a0, 0xffffffff; li a0, 0x123456789abcdef0; li a0, 0x7fffffff; li a0, 0x12000; li a0, BIG; la a0, word; la a0, 8; lla a0, 0x12345
		lga a0, word; lw a0, word; lw a0, 8; lw a0, 0x10010004; sw a0, word, t0; fld fa0, word, t0; seq a0, a1, a2; sge a0, a1, a2; sleu a0, a1, a2
		li a0, word; li a0, word+4; li a0, %lo(word); li a0, SMALL; li a0, -1`)
	const extensions = "sext.b a0, a1; sext.h a0, a1; zext.h a0, a1; zext.w a0, a1; addw a0, a0, a0"
	sameBothWays(t, extensions)
	sameBothWays(t, "main:; .L2:; "+extensions+"; bnez a0, .L2; ret")
	sameBothWays(t, `.attribute arch, "rv64g_zba_zbb"; main:; `+extensions)
	sameBothWays(t, "main:; "+extensions+"; .option push; .option arch, +zbb; sext.b a0, a1; .option pop; sext.b a0, a1")
	sameBothWays(t, "f: call f; call t0, f; tail f")
	sameBothWays(t, "1: call 1f; 1: tail 1b")
	sameBothWays(t, "f: jump f, t2; call t0,f; call f+4; call f@plt")
	sameBothWays(t, ".globl _start; _start:; .option norelax; call _start; jump _start, t2")
}

func sameBothWays(t *testing.T, text string) {
	t.Helper()
	file, err := parse.Read("test.s", []byte(strings.ReplaceAll(text, "; ", "\n")), syntax.RISCV)
	if err == nil {
		err = SettleDialect(file)
	}
	if err != nil {
		t.Fatal(err)
	}
	x, err := Assemble(file, Options{BuiltIn: func(string) bool { return false }})
	if err != nil {
		t.Fatal(err)
	}
	p, _ := program.Load(x.File)
	listing, err := x.Listing(p)
	if err != nil {
		t.Fatal(err)
	}
	var executed, repeated []string
	for _, in := range listing {
		executed = append(executed, fmt.Sprint(in.Line, in.Opcode))
	}
	for _, statement := range p.Operations() {
		parts, err := p.Decode(statement)
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range parts {
			repeated = append(repeated, fmt.Sprint(x.File.Statements[statement].Line, part.Opcode))
		}
	}
	if !slices.Equal(executed, repeated) {
		t.Errorf("executed: %s\nrepeated: %s", executed, repeated)
	}
}

func TestWhatCannotBeEncodedIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"main: c.addi a0, 32":                           "do not fit in c.addi",
		"main: c.lw t0, 0(a0)":                          "do not fit in c.lw",
		"main: c.beqz t0, main":                         "do not fit in c.beqz",
		"main: amoadd.w a0, a1, 4(a2)":                  "do not fit in amoadd.w",
		"main: j 1f\n.skip 0x100000\n1: ret":            "1f is 1048580 bytes away, which jal cannot reach",
		"main: c.nop\naddi a0, a1, 99\nj main+4":        "is not the address of an instruction",
		"main: ext $t0, $t1, 4, 40":                     "do not fit in ext",
		"main: beqz $t0, end\n.space 0x20000\nend: nop": "which beqz cannot reach",
		".option pop\nmain: ret":                        "no .option push",
	} {
		if _, err := assembled(t, text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}

func TestAFarCallGoesThroughARegister(t *testing.T) {
	x, err := assembled(t, ".option rvc\nmain: call near\nnear: call distant\n.skip 0x100000\ndistant: ret", Options{})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, in := range x.Instructions {
		names = append(names, in.Code.Name)
	}
	if got, want := strings.Join(names, " "), "c.jal auipc jalr c.jr"; got != want || x.Instructions[0].Extra != x.Instructions[1].Address {
		t.Errorf("got %s, returning to %#x; want %s", got, x.Instructions[0].Extra, want)
	}
}

// Each branch here is put out of reach by the lengthening of the next, so an exact layout of each
// would take a thousand layouts.
func TestAChainOfLengthenedBranchesEnds(t *testing.T) {
	var b strings.Builder
	b.WriteString(".option rvc\nmain: beqz a0, to0\n")
	for i := range 1000 {
		fmt.Fprintf(&b, ".skip 250\nbeqz a0, to%d\nto%d:\n", i+1, i)
	}
	b.WriteString(".skip 300\nto1000: ret\n")
	x, err := assembled(t, b.String(), Options{})
	if err != nil || slices.ContainsFunc(x.Instructions, func(in Instruction) bool { return in.Code.Name == "" }) {
		t.Errorf("not all was encoded (%v)", err)
	}
}

// Each layout here lengthens just one more branch, however wide a margin it leaves.
func TestLayoutsAreBounded(t *testing.T) {
	var b strings.Builder
	b.WriteString(".option rvc\nmain: bnez a0, from0\nfrom0: beqz a0, end\nto0:\n")
	for i := 1; i < 100; i++ {
		fmt.Fprintf(&b, "from%d: beqz a0, over%[1]d\nto%[1]d: .skip (to%d-from%[2]d-2)*200\nover%[1]d: nop\n", i, i-1)
	}
	x, err := assembled(t, b.String()+"end: ret\n", Options{})
	if err != nil || slices.ContainsFunc(x.Instructions, func(in Instruction) bool { return in.Code.Name == "" }) {
		t.Fatalf("not all was encoded (%v)", err)
	}
	if first := x.Instructions[0]; first.parts != 2 {
		t.Errorf("the first branch is still %s, so the layouts went on", first.Code.Name)
	}
}

func TestAProgramThatChangesItsCodeMayKeepInstructionsAsData(t *testing.T) {
	x, err := assembled(t, "main: fence.i\n.data\naddi a0, a0, 1", Options{})
	if err != nil || len(x.Instructions) != 1 || len(x.Data) != 1 || x.Data[0].Bytes != "\x13\x05\x15\x00" {
		t.Errorf("got %v (%v)", x, err)
	}
}

func TestOnlyTheLastLayoutHasErrors(t *testing.T) {
	// Until the branch has its four bytes, main+8 is in the middle of the last xori.
	if _, err := assembled(t, ".option rvc\nmain: beqz a0, 1f\nxori a0, a1, 1\nxori a0, a1, 1\nj main+8\n.skip 300\n1: ret", Options{}); err != nil {
		t.Error(err)
	}
}

func TestErrorsAreBounded(t *testing.T) {
	_, err := assembled(t, "main: ret\n"+strings.Repeat("addi a0, a0\n", 500), Options{})
	if got := strings.Count(err.Error(), "wrong number"); got != MaxErrors || !strings.Contains(err.Error(), "too many errors") {
		t.Errorf("%d errors are listed, want %d and a remark", got, MaxErrors)
	}
}
