package isa_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/aarch64"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/parse/syntax"
)

// allEffects adds to effects the accesses to memory, the status registers and the pin.
func allEffects(in *isa.Instruction) string {
	registers := machines.ArchOf(in.Syntax.Syntax).Load().Registers
	words := []string{effects(in)}
	note := func(when bool, word ...any) {
		if when {
			words = append(words, fmt.Sprint(word...))
		}
	}
	for _, m := range in.Memory {
		note(m.Load, "load:", m.Size)
		note(m.Store, "store:", m.Size)
	}
	note(in.Rounding != 0, "rounds:", registers[in.Rounding].Name)
	note(in.Accrues != 0, "accrues:", registers[in.Accrues].Name)
	note(in.Has(isa.SideEffects), "pinned")
	return strings.Join(words, " ")
}

// LLVM's description of each of these is wrong or incomplete.
func TestAmendedEffects(t *testing.T) {
	for syntax, cases := range map[syntax.Syntax]map[string]string{
		syntax.ATT: {
			"vextractf32x8 $1, %zmm0, (%rdi)": "rdi zmm0 > store:32",
			"vmaskmovps %xmm0, %xmm1, (%rdi)": "rdi xmm1 xmm0 > store:16",
			"vmaskmovdqu %xmm0, %xmm1":        "xmm1 xmm0 (rdi) > store:16 pinned",
			"{nf} andn (%rdi), %eax, %ebx":    "eax rdi > ebx load:4",
			"movdir64b (%rsi), %rdi":          "rdi rsi > load:64 store:0 pinned",
			"cmpxchg %ebx, %ecx":              "ecx ebx (eax) > ecx (eax) (eflags)",
			"cqto":                            "(rax) > (rdx)",
			"stc":                             "> (eflags) pinned",
			"bts %eax, (%rdi)":                "rdi eax (eflags) > (eflags) load:4 store:4 pinned",
			"addsd %xmm1, %xmm0":              "xmm0 xmm1 (mxcsr) > xmm0 accrues:mxcsr",
			"vldmxcsr (%rsp)":                 "rsp > (mxcsr) load:4 pinned",
			"v4fmaddps (%rax), %zmm4, %zmm0":  "zmm0 zmm4 rax (mxcsr) > zmm0 load:16 accrues:mxcsr pinned",
			"fsubr %st, %st(2)":               "(fpcw) (st(0)) st(2) > (fpsw) st(2) accrues:fpsw pinned",
			"fst %st(3)":                      "(fpcw) (st(0)) > (fpsw) st(3) accrues:fpsw pinned",
			"fcmovb %st(1), %st":              "(st(0)) st(1) (eflags) > (fpsw) (st(0)) accrues:fpsw pinned",
			"emms":                            "> pinned",
		},
		syntax.AArch64: {
			"mrs x0, NZCV":                             "(nzcv) > x0 pinned",
			"mrs x0, tpidr_el0":                        "(sysreg) > x0 pinned",
			"mrs x0, rndr":                             "(sysreg) > x0 (nzcv) pinned",
			"msr s3_3_c4_c4_0, x0":                     "x0 > (fpcr) pinned",
			"sysl x0, #0, c0, c0, #0":                  "> x0 pinned",
			"ctermeq x0, x1":                           "x0 x1 (nzcv) > (nzcv)",
			"fmul z0.s, z1.s, z2.s":                    "z1 z2 (fpcr) > z0 accrues:fpsr",
			"sqadd v0.4s, v1.4s, v2.4s":                "v1 v2 > v0 accrues:fpsr",
			"sqadd z0.s, z1.s, z2.s":                   "z1 z2 > z0",
			"ldaxr w0, [x1]":                           "x1 > w0 load:4 pinned",
			"swpp x0, x1, [x2]":                        "x0 x1 x2 > x0 x1 load:16 store:16 pinned",
			"ldtadd x0, x1, [x2]":                      "x0 x2 > x1 load:8 store:8 pinned",
			"stzg x0, [x1]":                            "x0 x1 > store:0 pinned",
			"st1w {z0.s, z8.s}, pn8, [x0, x1, lsl #2]": "z0 z8 p8 x0 x1 > store:0 pinned",
		},
		syntax.RISCV: {
			"fadd.d fa0, fa1, fa2":       "fa1 fa2 > fa0 rounds:frm accrues:fflags",
			"fadd.d fa0, fa1, fa2, dyn":  "fa1 fa2 > fa0 rounds:frm accrues:fflags",
			"fadd.d fa0, fa1, fa2, rtz":  "fa1 fa2 > fa0 accrues:fflags",
			"fsgnj.d fa0, fa1, fa2":      "fa1 fa2 > fa0",
			"frcsr a0":                   "(frm) (fflags) > a0 pinned",
			"fsflags a0":                 "a0 > (fflags) pinned",
			"csrsi 0x009, 1":             "(vxsat) > (vxsat) pinned",
			"csrrs a0, vl, zero":         "zero (vl) > a0 pinned",
			"csrw mscratch, a0":          "a0 > (csr) pinned",
			"vle8ff.v v8, (a0)":          "a0 (vl) (vtype) > v8 (vl) load:0",
			"vsmul.vv v8, v1, v2":        "v1 v2 (vl) (vtype) (vxrm) > v8 accrues:vxsat",
			"vsetvli zero, zero, e8, m1": "zero (vl) > zero (vl) (vtype) pinned",
		},
	} {
		for text, want := range cases {
			if got := allEffects(mustDecode(t, syntax, text)); got != want {
				t.Errorf("%s: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestX87Stack(t *testing.T) {
	set := x86.Arch.Load()
	top := set.Registers[set.Names["st0"]].Units[0]
	// The stack starts as abcdefgh, and a result is *.
	for text, want := range map[string]string{
		"fadd %st(2), %st": "*bcdefgh", "fadd %st, %st(2)": "ab*defgh", "faddp %st, %st(2)": "b*defgha", "faddp": "*cdefgha",
		"fld %st(3)": "*abcdefg", "fildl (%rax)": "*abcdefg", "fstpl (%rax)": "bcdefgha", "fstp %st(1)": "*cdefgha",
		"fxch": "bacdefgh", "fxch %st(5)": "fbcdeagh", "fxch %st(0)": "abcdefgh", "fucompp": "cdefghab", "fcomip %st(1), %st": "bcdefgha",
		"fsincos": "**bcdefg", "fyl2x": "*cdefgha", "fprem": "*bcdefgh", "fdecstp": "habcdefg", "ffreep %st(0)": "bcdefgha",
	} {
		in, held := mustDecode(t, syntax.ATT, text), make([]byte, set.RegUnits)
		copy(held[top:], "abcdefgh")
		isa.ApplyShifts(in.Shifts, held)
		for _, write := range in.Writes {
			held[write.Units[0]] = '*'
		}
		if got := string(held[top : top+isa.StackDepth]); got != want {
			t.Errorf("%s leaves %s, want %s", text, got, want)
		}
	}
}

func TestModelledKeepsLLVMsMistakes(t *testing.T) {
	if in := mustDecode(t, syntax.ATT, "cltd").Modelled(); effects(in) != "(eax) > (edx) (eax)" {
		t.Errorf("cltd is %s", effects(in))
	}
	if in := mustDecode(t, syntax.ATT, "vextracti32x8 $1, %zmm0, (%rdi)"); !in.Has(isa.MayStore) || in.Modelled().Has(isa.MayStore) {
		t.Errorf("the traits are %b, and %b as modelled", in.Traits, in.Modelled().Traits)
	}
}

// A new LLVM brings new opcodes, with new gaps. These rules hold for every form.
func TestEveryFormAccountsForItsOperands(t *testing.T) {
	accessesNothing := regexp.MustCompile(`^(lea|adr|nop|cldemote|prf|rprf|cbo\.)|prefetch|(gather|scatter)pf`)
	for _, arch := range []*isa.Arch{x86.Arch, aarch64.Arch, riscv.Arch} {
		tables, checked := table.Open(arch.Tables), 0
		var visit func(mnemonic, shape string, link int)
		visit = func(mnemonic, shape string, link int) {
			if link < 0 {
				node := tables.Nodes.At(^link)
				visit(mnemonic, shape, int(node.Yes))
				visit(mnemonic, shape, int(node.No))
				return
			}
			form := tables.Forms.At(link)
			binding, traits, opcode := tables.Bindings.At(form.Binding), form.Traits, tables.Text(form.Opcode)
			if checked++; form.Flow != isa.Next || accessesNothing.MatchString(mnemonic) {
				return
			}
			addresses := slices.ContainsFunc([]string{"mem", "[x", "[z", "offset("}, func(mark string) bool { return strings.Contains(shape, mark) })
			if addresses && len(binding.Memory) == 0 && traits&isa.SideEffects == 0 {
				t.Errorf("%s %s (%s) has an address, but no access", mnemonic, shape, opcode)
			}
			for _, m := range binding.Memory {
				if m.Load && traits&isa.MayLoad == 0 || m.Store && traits&isa.MayStore == 0 {
					t.Errorf("%s %s (%s) has an access that its traits lack", mnemonic, shape, opcode)
				}
			}
			hint := form.Kind == isa.NoOperation || arch == riscv.Arch && !strings.Contains(shape, "v")
			if len(binding.Writes) == 0 && traits&(isa.MayStore|isa.SideEffects) == 0 && !hint && mnemonic != "cmp" && mnemonic != "cmn" {
				t.Errorf("%s %s (%s) does nothing", mnemonic, shape, opcode)
			}
		}
		for i := range tables.Mnemonics[0].Len() {
			mnemonic := tables.Mnemonics[0].At(i)
			for _, entry := range mnemonic.Entries {
				visit(mnemonic.Name, tables.Text(entry.Shape), int(entry.Root))
			}
		}
		if checked < 2000 {
			t.Errorf("%s has only %d forms", arch, checked)
		}
	}
}
