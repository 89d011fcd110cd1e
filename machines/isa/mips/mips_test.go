package mips

import (
	"errors"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

func decodeMIPS(t *testing.T, text string) ([]*isa.Instruction, error) {
	t.Helper()
	in, err := grammar.Instruction(syntax.MIPS, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return Arch.Load().Decode(in)
}

func TestMIPSReadsAndWrites(t *testing.T) {
	names := func(accesses []isa.Access) string {
		var list []string
		for _, access := range accesses {
			list = append(list, Arch.Load().Registers[access.Reg].Name+strings.Repeat("+", len(access.Units)-1))
		}
		return strings.Join(list, " ")
	}
	for _, c := range []struct {
		text, reads, writes string
		kind                isa.Kind
		flow                isa.Flow
	}{
		{"L.D F6,34(R2)", "R2", "F6", isa.MemoryLoad, isa.Next},
		{"LD F0,X(R1)", "R1", "F0", isa.MemoryLoad, isa.Next},
		{"SD 0(R1),F4", "F4 R1", "", isa.MemoryStore, isa.Next},
		{"DADDUI R1,R1,#-8", "R1", "R1", isa.IntALU, isa.Next},
		{"MULTD F0,F2,F4", "F2 F4", "F0", isa.FloatMultiply, isa.Next},
		{"DIV R2,R3,R4", "R3 R4", "R2", isa.IntDivide, isa.Next},
		{"BNEZ R1,Loop", "R1", "", isa.Control, isa.Branch},
		{"sub $2,$1,$3", "$1 $3", "$2", isa.IntALU, isa.Next},
		{"add.d $f0,$f2,$f4", "$f2+ $f4+", "$f0+", isa.FloatAdd, isa.Next},
		{"add.d $f0,$f1,$f4", "$f1 $f4", "$f0", isa.FloatAdd, isa.Next},
		{"madd $t0,$t1", "$t0 $t1 hi lo", "hi lo", isa.IntMultiply, isa.Next},
		{"div $0,$4,$5", "$4 $5", "hi lo", isa.IntDivide, isa.Next},
		{"movn $t0,$t1,$t2", "$t0 $t1 $t2", "$t0", isa.IntALU, isa.Next},
		{"c.lt.s 3,$f1,$f2", "$f1 $f2", "$fcc3", isa.FloatAdd, isa.Next},
		{"bc1t $L3", "$fcc0", "", isa.Control, isa.Branch},
		{"jal a0", "", "$ra", isa.Control, isa.Call},
		{"j $31", "$31", "", isa.Control, isa.Return},
		{"jr $t0", "$t0", "", isa.Control, isa.Jump},
	} {
		decoded, err := decodeMIPS(t, c.text)
		if err != nil || len(decoded) != 1 {
			t.Errorf("%s: %d instructions, %v", c.text, len(decoded), err)
			continue
		}
		if in := decoded[0]; names(in.Reads) != c.reads || names(in.Writes) != c.writes || in.Kind != c.kind || in.Flow != c.flow {
			t.Errorf("%s reads %q, writes %q, kind %d, flow %d", c.text, names(in.Reads), names(in.Writes), in.Kind, in.Flow)
		}
	}
}

func TestMIPSExpansions(t *testing.T) {
	for text, want := range map[string]string{
		"li $t0, 0x12348765":  "lui $t0, 0x1234; ori $t0, $t0, 0x8765",
		"la $a0, msg":         "lui $a0, %hi(msg); addiu $a0, $a0, %lo(msg)",
		"lw $t0, xs+4($t1)":   "lui $at, %hi(xs+4); addu $at, $at, $t1; lw $t0, %lo(xs+4)($at)",
		"ble $t0, 10, done":   "addiu $at, $zero, 10; slt $at, $at, $t0; beq $at, $zero, done",
		"subu $sp, 16":        "addiu $sp, $sp, -16",
		"addi $t0, $0, 70000": "lui $at, 0x1; ori $at, $at, 0x1170; add $t0, $0, $at",
		"rem $a0, $s1, $t0":   "teq $t0, $zero, 7; div $s1, $t0; mfhi $a0",
	} {
		decoded, err := decodeMIPS(t, text)
		var parts []string
		for _, in := range decoded {
			parts = append(parts, in.Syntax.Text)
		}
		if got := strings.Join(parts, "; "); got != want {
			t.Errorf("%s is %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestMIPSErrors(t *testing.T) {
	for text, want := range map[string]string{
		"adid $t0, $t0, 1":  "did you mean add",
		"add $t0":           "wrong number of operands",
		"add $t0, $t10, $2": "expected an integer register, not $t10",
		"sll $t0, $t0, 32":  "expected a number from 0 to 31",
		"lw $t0, $t1":       "expected an address",
	} {
		_, err := decodeMIPS(t, text)
		if e, ok := errors.AsType[*syntax.SpanError](err); !ok || !strings.Contains(e.Message+" "+e.Hint, want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// Every pseudo-instruction must come down to machine instructions, whose flow is what FlowOf
// promised.
func TestEveryMIPSPatternExpands(t *testing.T) {
	samples := map[string]string{"r": "$t1", "$0": "$0", "f": "$f2", "any": "x", "label": "x", "mem": "4($sp)", "far": "x($sp)",
		"zero": "0", "u5": "3", "i16": "-3", "u16": "40000", "i32": "-70000", "u32": "0x80001000", "i64": "0x123456789abc"}
	for _, pattern := range append(spellings(), pseudos()...) {
		var operands []string
		for shape := range strings.FieldsSeq(pattern.Operands) {
			operands = append(operands, samples[shape])
		}
		for name := range strings.FieldsSeq(pattern.Mnemonics) {
			mnemonic, op, _ := strings.Cut(name, ":")
			if pattern.Operands == "*" {
				if tables().plain()[op] == nil {
					t.Errorf("%s stands for the unknown %s", mnemonic, op)
				}
				continue
			}
			text := mnemonic + " " + strings.Join(operands, ", ")
			decoded, err := decodeMIPS(t, text)
			if err != nil {
				t.Errorf("%s: %v", text, err)
			} else if flow := decoded[len(decoded)-1].Flow; flow != Arch.Load().FlowOf(mnemonic) {
				t.Errorf("%s has flow %d", text, flow)
			}
		}
	}
}
