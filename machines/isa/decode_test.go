package isa_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/internal/decode"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/aarch64"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

func decodeText(syntax syntax.Syntax, text string) ([]*isa.Instruction, error) {
	in, err := grammar.Instruction(syntax, text)
	if err != nil {
		return nil, err
	}
	return machines.ArchOf(syntax).Load().Decode(in)
}

func mustDecode(t testing.TB, syntax syntax.Syntax, text string) *isa.Instruction {
	t.Helper()
	parts, err := decodeText(syntax, text)
	if err != nil || len(parts) != 1 {
		t.Fatalf("%s: %d instructions, %v", text, len(parts), err)
	}
	return parts[0]
}

// effects writes "reads > writes", with an implicit register in brackets.
func effects(in *isa.Instruction) string {
	var words []string
	for _, accesses := range [][]isa.Access{in.Reads, in.Writes} {
		for _, a := range accesses {
			name := machines.ArchOf(in.Syntax.Syntax).Load().Registers[a.Reg].Name
			if a.Span == (syntax.Span{}) {
				name = "(" + name + ")"
			}
			words = append(words, name)
		}
		words = append(words, ">")
	}
	return strings.Join(words[:len(words)-1], " ")
}

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		syntax                syntax.Syntax
		text, opcode, effects string
		size                  int
	}{
		{syntax.ATT, "addl $1, %eax", "ADD32ri8", "eax > eax (eflags)", 3},
		{syntax.ATT, "add $1000, %eax", "ADD32i32", "eax > eax (eflags)", 5},
		{syntax.ATT, "add $0xffffffff, %r9d", "ADD32ri8", "r9d > r9d (eflags)", 4},
		{syntax.ATT, "mov $0x123456789, %rbx", "MOV64ri", "> rbx", 10},
		{syntax.ATT, "sal %cl, %sil", "SHL8rCL", "sil cl (eflags) > sil (eflags)", 3},
		{syntax.ATT, "divq (%r12)", "DIV64m", "r12 (rax) (rdx) > (rax) (rdx) (eflags)", 4},
		{syntax.ATT, "lea x(%rip), %rdi", "LEA64r", "> rdi", 7},
		{syntax.ATT, "push %r12", "PUSH64r", "r12 (rsp) > (rsp)", 2},
		{syntax.ATT, "repz ret", "RET64", "(rsp) > (rsp)", 2},
		{syntax.ATT, "rep stosq", "STOSQ", "(rdi) (rax) (rdi) (df) (rcx) > (rdi) (rcx)", 3},
		{syntax.ATT, "data16 cs nopw 0x100(%rax,%rax,1)", "NOOPW", "rax rax >", 11},
		{syntax.ATT, "notrack jmp *%rax", "JMP64r", "rax >", 3},
		{syntax.ATT, "lock xadd %eax, (%rbp)", "XADD32rm", "rbp eax > eax (eflags)", 5},
		{syntax.ATT, "in (%dx), %al", "IN8rr", "dx > al", 1},
		{syntax.ATT, "vpaddd %ymm9, %ymm10, %ymm1", "VPADDDYrr", "ymm10 ymm9 > ymm1", 5},
		{syntax.ATT, "vpaddd 64(%rdi), %ymm17, %ymm1", "VPADDDZ256rm", "ymm17 rdi > ymm1", 7},
		{syntax.ATT, "vpgatherdd (%rax,%zmm2,4), %zmm1{%k1}", "VPGATHERDDZrm", "zmm1 k1 rax zmm2 > zmm1 k1", 7},
		{syntax.Intel, "movsx rdx, ecx", "MOVSX64rr32", "ecx > rdx", 3},
		{syntax.Intel, "mov edi, OFFSET FLAT:.LC0", "MOV32ri", "> edi", 5},
		{syntax.Intel, "MOV EAX, [RBX]", "MOV32rm", "rbx > eax", 2},
		{syntax.Intel, "vpaddd zmm0{k1}{z},zmm1,DWORD BCST [rax]", "VPADDDZrmbkz", "k1 zmm1 rax > zmm0", 6},
		{syntax.AArch64, "cmp x0, #1", "SUBSXri", "x0 > (nzcv)", 4},
		{syntax.AArch64, "mov x0, #-5", "MOVNXi", "> x0", 4},
		{syntax.AArch64, "mov w0, 0x55555555", "ORRWri", "> w0", 4},
		{syntax.AArch64, "mov x0, #0x200000002", "ORRXri", "> x0", 4},
		{syntax.AArch64, "mov x29, sp", "ADDXri", "sp > x29", 4},
		{syntax.AArch64, "ldr x0, [x1, -8]", "LDURXi", "x1 > x0", 4},
		{syntax.AArch64, "ld2 {v31.4s, v0.4s}, [x0], x2", "LD2Twov4s_POST", "x0 x2 > v31 v0 x0", 4},
		{syntax.AArch64, "mla.2s v0, v1, v2[1]", "MLAv2i32_indexed", "d0 d1 v2 > d0", 4},
		{syntax.AArch64, "fmov v0.d[1], x1", "FMOVXDHighr", "v0 x1 > v0", 4},
		{syntax.AArch64, "ld1w z0.s, p0/z, [x0, x1, lsl 2]", "LD1W", "p0 x0 x1 > z0", 4},
		{syntax.AArch64, "ptrue p0.d, all", "PTRUE_D", "(vg) > p0", 4},
		{syntax.AArch64, "bl x1", "BL", "(sp) > (x30)", 4},
		{syntax.RISCV, "add a0, a1, a0", "C_ADD", "a1 a0 > a0", 2},
		{syntax.RISCV, "add a0, a0, 100", "ADDI", "a0 > a0", 4},
		{syntax.RISCV, "ADDI X5, X0, SIZE", "ADDI", "zero > t0", 4},
		{syntax.RISCV, "beq a0, zero, s1", "C_BEQZ", "a0 zero >", 2},
		{syntax.RISCV, "fsd f2, 8(x1)", "FSD", "ft2 ra >", 4},
		{syntax.RISCV, "andi t0, t0, 0xffffff00", "ANDI", "t0 > t0", 4},
		{syntax.RISCV, "vadd.vv v1, v2, v3, v0.t", "VADD_VV", "v1 v2 v3 v0 (vl) (vtype) > v1", 4},
		{syntax.RISCV, "vsetvli t0, a0, e32", "VSETVLI", "a0 > t0 (vl) (vtype)", 4},
	} {
		in := mustDecode(t, c.syntax, c.text)
		if got := effects(in); in.Opcode != c.opcode || got != c.effects || in.Size != c.size {
			t.Errorf("%s is %s, %s, in %d bytes; want %s, %s, in %d", c.text, in.Opcode, got, in.Size, c.opcode, c.effects, c.size)
		}
	}
}

func TestDecodeKindFlowAndTraits(t *testing.T) {
	for _, c := range []struct {
		syntax syntax.Syntax
		text   string
		kind   isa.Kind
		flow   isa.Flow
		traits isa.Traits
	}{
		{syntax.ATT, "xor %eax, %eax", isa.IntALU, isa.Next, isa.ZeroIdiom},
		{syntax.ATT, "xor %eax, %ebx", isa.IntALU, isa.Next, 0},
		{syntax.ATT, "movaps %xmm1, %xmm2", isa.FloatAdd, isa.Next, isa.Move | isa.Vector},
		{syntax.ATT, "comisd %xmm1, %xmm2", isa.FloatAdd, isa.Next, isa.Vector},
		{syntax.ATT, "xchg %eax, (%rdi)", isa.MemoryLoad, isa.Next, isa.MayLoad | isa.MayStore | isa.SideEffects},
		{syntax.ATT, "fmul %st(1), %st", isa.FloatMultiply, isa.Next, isa.SideEffects},
		{syntax.ATT, "bnd jz .L1", isa.Control, isa.Branch, 0},
		{syntax.AArch64, "br x16", isa.Control, isa.Jump, 0},
		{syntax.AArch64, "brk #1", isa.System, isa.Halt, isa.SideEffects},
		{syntax.RISCV, "mulhu a0, a1, a2", isa.IntMultiply, isa.Next, 0},
		{syntax.RISCV, "remw a0, a1, a2", isa.IntDivide, isa.Next, 0},
		{syntax.RISCV, "feq.s a0, f1, f2", isa.FloatAdd, isa.Next, 0},
		{syntax.RISCV, "fnmsub.d f0, f1, f2, f3, rtz", isa.FloatMultiply, isa.Next, 0},
		{syntax.RISCV, "fsqrt.d f0, f1", isa.FloatDivide, isa.Next, 0},
		{syntax.RISCV, "lbu a0, (a1)", isa.MemoryLoad, isa.Next, isa.MayLoad},
		{syntax.RISCV, "sc.w a0, a2, (a1)", isa.MemoryStore, isa.Next, isa.MayStore | isa.SideEffects},
		{syntax.RISCV, "mv a0, a1", isa.IntALU, isa.Next, isa.Move},
		{syntax.RISCV, "nop", isa.NoOperation, isa.Next, 0},
		{syntax.RISCV, "ecall", isa.System, isa.Next, isa.SideEffects},
		{syntax.RISCV, "jal ra, f", isa.Control, isa.Call, 0},
		{syntax.RISCV, "jal x0, f", isa.Control, isa.Jump, 0},
		{syntax.RISCV, "jalr x0, 0(x1)", isa.Control, isa.Return, 0},
		{syntax.RISCV, "tail f", isa.Control, isa.Jump, 0},
	} {
		if in := mustDecode(t, c.syntax, c.text); in.Kind != c.kind || in.Flow != c.flow || in.Traits != c.traits {
			t.Errorf("%s has kind %d, flow %d, traits %b; want %d, %d, %b", c.text, in.Kind, in.Flow, in.Traits, c.kind, c.flow, c.traits)
		}
	}
}

func TestFlowOfMnemonics(t *testing.T) {
	for arch, flows := range map[*isa.Arch]map[string]isa.Flow{
		x86.Arch:     {"jnae": isa.Branch, "jmpq": isa.Jump, "call": isa.Call, "ret": isa.Return, "ud2": isa.Halt, "add": isa.Next, "nonsense": isa.Next},
		aarch64.Arch: {"b.any": isa.Branch, "bne": isa.Branch, "tbz": isa.Branch, "b": isa.Jump, "blr": isa.Call, "bic": isa.Next},
		riscv.Arch:   {"bgtu": isa.Branch, "b": isa.Jump, "call": isa.Call, "ret": isa.Return, "bset": isa.Next},
	} {
		for mnemonic, want := range flows {
			if got := arch.Load().FlowOf(mnemonic); got != want {
				t.Errorf("%s %s has flow %d, want %d", arch, mnemonic, got, want)
			}
		}
	}
}

func TestDecodeMemory(t *testing.T) {
	x, a, r := x86.Arch.Load().Names, aarch64.Arch.Load().Names, riscv.Arch.Load().Names
	for _, c := range []struct {
		syntax syntax.Syntax
		text   string
		want   []isa.MemoryOperand
	}{
		{syntax.ATT, "lea 8(%rax), %rbx", nil},
		{syntax.ATT, "addw %ax, t+6(%rdi,%rsi,2)", []isa.MemoryOperand{{Base: x["rdi"], Index: x["rsi"], Scale: 2, Symbol: "t", Displacement: 6, Size: 2, Load: true, Store: true}}},
		{syntax.ATT, "pushq %fs:40", []isa.MemoryOperand{
			{Segment: x["fs"], Scale: 1, Displacement: 40, Size: 8, Load: true},
			{Base: x["rsp"], Scale: 1, Displacement: -8, Size: 8, Store: true},
		}},
		{syntax.Intel, "vmovups [rax-32], ymm1", []isa.MemoryOperand{{Base: x["rax"], Scale: 1, Displacement: -32, Size: 32, Store: true}}},
		{syntax.AArch64, "ldrsh x1, [x0, w3, sxtw #1]", []isa.MemoryOperand{{Base: a["x0"], Index: a["w3"], Scale: 2, Size: 2, Load: true}}},
		{syntax.AArch64, "stp q0, q1, [sp, #-32]!", []isa.MemoryOperand{{Base: a["sp"], Scale: 1, Displacement: -32, Size: 32, Store: true}}},
		{syntax.AArch64, "ld2 {v0.s, v1.s}[1], [x0], #8", []isa.MemoryOperand{{Base: a["x0"], Scale: 1, Size: 8, Load: true}}},
		{syntax.AArch64, "st1w {z0.s}, p0, [x0, #2, mul vl]", []isa.MemoryOperand{{Base: a["x0"], Scale: 1, Symbol: "2*vl", Store: true}}},
		{syntax.RISCV, "sh a0, %lo(x)(a1)", []isa.MemoryOperand{{Base: r["a1"], Scale: 1, Symbol: "%lo(x)", Size: 2, Store: true}}},
	} {
		if got := mustDecode(t, c.syntax, c.text).Memory; !slices.Equal(got, c.want) {
			t.Errorf("%s accesses %+v, want %+v", c.text, got, c.want)
		}
	}
}

func TestWritesCoverOnlyWhatTheyReplace(t *testing.T) {
	for _, c := range []struct {
		syntax       syntax.Syntax
		text, reg    string
		replaced, of int // units of reg
	}{
		{syntax.ATT, "mov %bl, %ah", "rax", 1, 4},
		{syntax.ATT, "mov %bx, %ax", "rax", 2, 4},
		{syntax.ATT, "mov %ebx, %eax", "rax", 4, 4},
		{syntax.ATT, "movaps %xmm1, %xmm0", "zmm0", 1, 3},
		{syntax.ATT, "vmovaps %xmm1, %xmm0", "zmm0", 3, 3},
		{syntax.ATT, "vzeroupper", "zmm0", 2, 3},
		{syntax.ATT, "inc %eax", "eflags", 1, 2},
		{syntax.ATT, "neg %eax", "eflags", 2, 2},
		{syntax.AArch64, "ldr b0, [x1]", "z0", 6, 6},
	} {
		set := machines.ArchOf(c.syntax).Load()
		units, replaced := set.Registers[set.Names[c.reg]].Units, 0
		for _, write := range mustDecode(t, c.syntax, c.text).Writes {
			for _, unit := range write.Units {
				if slices.Contains(units, unit) {
					replaced++
				}
			}
		}
		if replaced != c.replaced || len(units) != c.of {
			t.Errorf("%s replaces %d of %s's %d units, want %d of %d", c.text, replaced, c.reg, len(units), c.replaced, c.of)
		}
	}
}

// A rewrite renames a register by its span, so equal registers must not be confused.
func TestSpansOfEqualRegisters(t *testing.T) {
	in := mustDecode(t, syntax.ATT, "vpsubd %xmm0, %xmm0, %XMM0")
	got := []syntax.Span{in.Reads[0].Span, in.Reads[1].Span, in.Writes[0].Span}
	if want := []syntax.Span{{From: 15, To: 19}, {From: 8, To: 12}, {From: 22, To: 26}}; !slices.Equal(got, want) {
		t.Errorf("spans are %v, want %v", got, want)
	}
}

func TestRISCVPseudos(t *testing.T) {
	for text, want := range map[string]string{
		"li a0, -2048":      "li a0, -2048",
		"li a0, 4096":       "lui a0, 0x1",
		"li a0, 0x7fffffff": "lui a0, 0x80000; addiw a0, a0, -1",
		"li a0, 0xffffffff": "addi a0, zero, -1; srli a0, a0, 32",
		"la t0, f1":         "auipc t0, %pcrel_hi(f1); addi t0, t0, %pcrel_lo(f1)",
		"lw a0, x+4":        "auipc a0, %pcrel_hi(x+4); lw a0, %pcrel_lo(x+4)(a0)",
		"fsd f0, x, t1":     "auipc t1, %pcrel_hi(x); fsd f0, %pcrel_lo(x)(t1)",
		"sw a0, 100":        "sw a0, 100(zero)",
		"sle a0, a1, a2":    "slt a0, a2, a1; xori a0, a0, 1",
		"b done":            "j done",
	} {
		parts, err := decodeText(syntax.RISCV, text)
		var texts []string
		for _, part := range parts {
			texts = append(texts, part.Syntax.Text)
		}
		if got := strings.Join(texts, "; "); got != want {
			t.Errorf("%s is %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestLoadImmediateBuildsItsValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Int64().Draw(t, "value") << rapid.IntRange(0, 63).Draw(t, "shift")
		parts, err := decodeText(syntax.RISCV, "li a0, "+strconv.FormatInt(want, 10))
		if err != nil || len(parts) > 8 {
			t.Fatalf("%d instructions, %v", len(parts), err)
		}
		var got int64
		for _, part := range parts {
			n, _ := part.Syntax.Operands[len(part.Syntax.Operands)-1].Value.Constant()
			got = map[string]int64{
				"li": n, "lui": int64(int32(n << 12)), "addi": got + n, "addiw": int64(int32(got + n)),
				"slli": got << (n & 63), "srli": int64(uint64(got) >> (n & 63)),
			}[part.Syntax.Mnemonic]
		}
		if got != want {
			t.Fatalf("it builds %#x, not %#x", got, want)
		}
	})
}

func TestDecodeErrors(t *testing.T) {
	for _, c := range []struct {
		syntax         syntax.Syntax
		text, at, want string
	}{
		{syntax.ATT, "addd %eax, %ebx", "addd", `instruction "addd" did you mean add?`},
		{syntax.ATT, "mvoq %rax, %rbx", "mvoq", "did you mean movq?"},
		{syntax.ATT, "mov (%rxa), %ebx", "%rxa", `unknown register "rxa" did you mean rax?`},
		{syntax.ATT, "addss %xmm0, %eax", "%xmm0, %eax", "does not take the operands xmm, r32 it takes xmm, xmm; mem, xmm"},
		{syntax.ATT, "inc (%rax)", "(%rax)", "does not take"},
		{syntax.ATT, "shl %bl, %eax", "bl", "cannot take bl here it takes cl"},
		{syntax.Intel, "add eax, byte ptr [rax]", "eax, byte ptr [rax]", "r32, byte mem"},
		{syntax.AArch64, "add x0, x1, x32", "x32", "unknown register"},
		{syntax.AArch64, "mul z0.s, p0/m, z1.s, z2.s", "z1", "needs z0 again"},
		{syntax.AArch64, "ldr x0, [x1, #-264]", "[x1, #-264]", "it takes -256 to 32760"},
		{syntax.RISCV, "addi a0, a0, 2048", "2048", "it takes -2048 to 2047"},
		{syntax.RISCV, "add a0, a1, tO", "tO", "did you mean t0?"},
		{syntax.RISCV, "lw t0, t1", "t0, t1", "it takes x, offset(x)"},
		{syntax.RISCV, "la a0", "a0", "it takes register, imm; register, label"},
		{syntax.RISCV, "subi a0, a1, 5000", "subi", "this stands for addi a0, a1, -5000"},
		{syntax.RISCV, "sub", "sub", "needs operands"},
	} {
		_, err := decodeText(c.syntax, c.text)
		fault, ok := errors.AsType[*syntax.SpanError](err)
		if !ok || c.text[fault.Span.From:fault.Span.To] != c.at || !strings.Contains(fault.Message+" "+fault.Hint, c.want) {
			t.Errorf("%s: got %#v, want %q at %q", c.text, err, c.want, c.at)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, text := range []string{
		"lock addl $1, %fs:8(%rax,%rbx,2)", "vaddps zmm0{k1}{z},zmm1,DWORD BCST [rax]", "ld4 {v30.4s - v1.4s}, [x0], x2",
		"ldr w1, [x0, w3, sxtw 2]", "vsetvli t0, a0, e32, m2", "li a0, 1<<40", "sw a0, x, t0", "in (%dx), %al", "b.ne 1f",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, notation := range []syntax.Syntax{syntax.ATT, syntax.Intel, syntax.AArch64, syntax.RISCV} {
			parts, err := decodeText(notation, text)
			if _, placed := errors.AsType[*syntax.SpanError](err); !placed && len(parts) == 0 {
				t.Errorf("%s: no instructions, and %v", notation, err)
			}
		}
	})
}

func BenchmarkOpenX86(b *testing.B) {
	for b.Loop() {
		decode.Open(x86.Arch.Tables, &x86.Dialect)
	}
}

func BenchmarkDecode(b *testing.B) {
	for syntax, text := range map[syntax.Syntax]string{syntax.ATT: "mov 8(%rdi,%rax,4), %ecx", syntax.AArch64: "ldr x0, [x1, #8]", syntax.RISCV: "addi a0, a0, 8"} {
		b.Run(fmt.Sprint(machines.ArchOf(syntax)), func(b *testing.B) {
			for b.Loop() {
				mustDecode(b, syntax, text)
			}
		})
	}
}
