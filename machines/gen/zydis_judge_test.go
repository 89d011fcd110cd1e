package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

var x86Judge = flag.String("x86-judge", "", "a program to ask instead of testdata/zydis.c, which shows what it must print")

// opinion is what Zydis says of an encoding.
type opinion struct {
	Mnemonic        string
	Privileged      bool
	Tested, Changed uint32 // bits of eflags
	Operands        []struct {
		Register, Base, Index    string `json:",omitzero"`
		Reads, Writes, Sometimes bool   `json:",omitzero"`
		Bits                     int
	}
}

func askZydis(t *testing.T, specimens []specimen) []*opinion {
	program := *x86Judge
	if program == "" {
		program = filepath.Join(t.TempDir(), "zydis")
		if output, err := exec.Command("cc", "-o", program, "testdata/zydis.c", "-lZydis").CombinedOutput(); err != nil {
			t.Fatalf("the package libzydis-dev is needed: %v\n%s", err, output)
		}
	}
	var input strings.Builder
	for _, s := range specimens {
		fmt.Fprintf(&input, "%x\n", s.code)
	}
	command := exec.Command(program)
	command.Stdin = strings.NewReader(input.String())
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var opinions []*opinion
	if err := json.Unmarshal([]byte("["+strings.Join(strings.Fields(string(output)), ",")+"]"), &opinions); err != nil || len(opinions) != len(specimens) {
		t.Fatalf("%d answers to %d questions: %v", len(opinions), len(specimens), err)
	}
	return opinions
}

func TestEffectsAgainstZydis(t *testing.T) {
	type judged struct {
		Line    string
		Opinion *opinion
	}
	answers := judge.For(t)
	for _, c := range corpora[:2] {
		t.Run(c.name, func(t *testing.T) {
			forms := judge.Value(answers, t, c.name, func() (forms []judged) {
				specimens := judge.Sample(newOracle(t, c).specimens(t), 3+8*c.dialect) // Intel's syntax repeats the forms.
				for i, o := range askZydis(t, specimens) {
					forms = append(forms, judged{specimens[i].Syntax.Text, o})
				}
				return forms
			})
			d := newDifferences(zydisExcuses)
			for _, form := range forms {
				switch decoded, err := c.decode(form.Line); {
				case err != nil:
					t.Errorf("%s: %v", form.Line, err)
				case form.Opinion == nil:
					d.unknown[decoded[0].Syntax.Mnemonic] = true
				default:
					d.add(specimen{Instruction: decoded[0]}, form.Opinion.differences(c.arch.Load(), decoded[0]))
				}
			}
			d.report(t, len(forms))
		})
	}
}

// zydisExcuses were each looked up in Intel's or AMD's manual.
var zydisExcuses = []excuse{
	{`NOOP`, "misses a"}, // it accesses nothing
	{`PF2I|PI2F|PFRCPr|PFRSQRTr|PSWAPD`, "misses a read of mm"}, // the destination is only written
	{`V(CMP|FPCLASS)[PS]H`, "misses a read of k"},               // likewise
	{`VPTEST[Yr]|VTESTP`, "replaces what may be kept"},          // the other flags are cleared
	{`BS[FR]`, "invents a read"},                                // the destination is kept for a source of 0
	{`XLAT`, "invents a read"},                                  // al is the index
	{`(CMPS|SCAS|INS|OUTS)[BWLQ]`, "invents a write"},           // the pointers step
	{`VP2INTERSECT|VZEROALL`, "invents a write"},                // it writes a pair, or all
	{`PUSH2|POP2`, "has the wrong size"},                        // it moves two registers
	{`FFREE`, "misses a read"},                                  // it only marks the register empty
	{`RDSSP`, "invents a read"},                                 // with no shadow stack, it keeps the destination
	{`XAM_F|TST_F`, "misses a write of st"},                     // it only examines
	{`MOVDIR64B|ENQCMD`, "has the wrong base"},                  // pipescope does not say where it stores
}

// x86Undescribed holds the opcodes that enter or serve the system, its guests or an accelerator.
// It is enough that they are pinned.
var x86Undescribed = regexp.MustCompile(`^(SYS|[ILE]RET|UIRET|RETI?16|FAR|RSM|INT|UD1|INV|VM(CALL|CLEAR|FUNC|LAUNCH|PTR|RE[AS]|SAVE|WRITE|XO)|SEAM|TDCALL|` +
	`ENCL|GETSEC|RMP|PSMASH|PBNDKB|U?[RW][DR]MSR|CLFLUSH|CLWB|RSTORSSP|MONITOR|MWAIT|L?LWP|XABORT|XBEGIN|X(CRYPT|SHA|STORE)|MONTMUL|` +
	`CL(I|AC)$|ST(I|AC)$|TESTUI|[LS]MSW|L[GI]DT|LAR|LSL|LDTILECFG|TILERELEASE|V(GATHER|SCATTER)PF|F?X(SAVE|RSTOR))`)

func (o *opinion) differences(set *isa.ISA, in *isa.Instruction) []string {
	switch undescribed := o.Privileged || x86Undescribed.MatchString(in.Opcode); {
	case !undescribed:
		return append(o.registerDifferences(set, in), o.memoryDifferences(set, in)...)
	case !in.Has(isa.SideEffects) && in.Flow == isa.Next:
		return []string{"is not pinned"}
	}
	return nil
}

// unitEffects is what Zydis says of each register unit: it is needed, it may change, and some
// of its old value may stay.
type unitEffects struct{ reads, writes, keeps map[isa.RegUnit]bool }

func (o *opinion) unitEffects(set *isa.ISA) unitEffects {
	e := unitEffects{map[isa.RegUnit]bool{}, map[isa.RegUnit]bool{}, map[isa.RegUnit]bool{}}
	mark := func(set map[isa.RegUnit]bool, when bool, units ...isa.RegUnit) {
		for _, unit := range units {
			set[unit] = set[unit] || when
		}
	}
	named := func(name string) *isa.Register { return &set.Registers[set.Names[name]] }
	flagsSometimes := false
	for _, operand := range o.Operands {
		r := named(operand.Register)
		flagsSometimes = flagsSometimes || strings.HasSuffix(operand.Register, "flags") && operand.Sometimes
		if r.Class == isa.FlagRegs {
			continue
		}
		merges := operand.Writes && operand.Bits < r.Bits && r.Class == isa.VectorRegs && o.Mnemonic[0] != 'v'
		mark(e.reads, true, slices.Concat(named(operand.Base).Units, named(operand.Index).Units)...)
		mark(e.reads, operand.Reads, r.Units...)
		mark(e.writes, operand.Writes, r.Units...)
		mark(e.keeps, operand.Sometimes || merges, r.Units...)
	}
	const carry, others, direction = 0x001, 0x8d4, 0x400
	for unit, bits := range map[isa.RegUnit]uint32{named("eflags").Units[0]: carry, named("eflags").Units[1]: others, named("df").Units[0]: direction} {
		mark(e.reads, o.Tested&bits != 0, unit)
		mark(e.writes, o.Changed&bits != 0, unit)
		mark(e.keeps, o.Changed&bits != 0 && (flagsSometimes || o.Changed&bits != bits), unit)
	}
	return e
}

func (o *opinion) registerDifferences(set *isa.ISA, in *isa.Instruction) (kinds []string) {
	theirs, reads, writes := o.unitEffects(set), unitsOf(in.Reads), map[isa.RegUnit]bool{}
	for _, write := range in.Writes { // Zydis names the x87 stack as it is before a pop.
		if r := &set.Registers[write.Reg]; r.Class == isa.FloatRegs {
			write.Units = r.Units
		}
		maps.Copy(writes, unitsOf([]isa.Access{write}))
	}
	if in.Opcode == "XCH_F" {
		for _, shift := range in.Shifts {
			reads[shift.From], writes[shift.To] = true, true
		}
	}
	for _, read := range in.Reads { // A rotation by 0 keeps the flags, which Zydis does not say.
		if read.Unawaited && strings.HasPrefix(in.Opcode, "R") {
			maps.Copy(theirs.keeps, unitsOf([]isa.Access{read}))
		}
	}
	for reg := range set.Registers {
		r := &set.Registers[reg]
		// Zydis is silent on most uses of the other control and status registers.
		if int(r.Whole) != reg || r.Class == isa.SpecialRegs && r.Name != "df" {
			continue
		}
		// The sources do not agree on how to say that a write clears the upper part.
		lowest, what := r.Units, strings.TrimRight(r.Name, "0123456789()")
		if r.Class == isa.VectorRegs || r.Class == isa.GeneralRegs {
			lowest = r.Units[:1]
		}
		note := func(kind string, units []isa.RegUnit, differs func(isa.RegUnit) bool) {
			if slices.ContainsFunc(units, differs) {
				kinds = append(kinds, kind+" "+what)
			}
		}
		note("misses a read of", r.Units, func(u isa.RegUnit) bool { return theirs.reads[u] && !reads[u] })
		note("misses a write of", r.Units, func(u isa.RegUnit) bool { return theirs.writes[u] && !writes[u] })
		note("replaces what may be kept of", r.Units, func(u isa.RegUnit) bool { return theirs.keeps[u] && !theirs.reads[u] && !reads[u] })
		note("invents a read of", lowest, func(u isa.RegUnit) bool { return reads[u] && !theirs.reads[u] && !theirs.keeps[u] })
		note("invents a write of", lowest, func(u isa.RegUnit) bool { return writes[u] && !theirs.writes[u] })
	}
	return kinds
}

func (o *opinion) memoryDifferences(set *isa.ISA, in *isa.Instruction) (kinds []string) {
	for _, store := range []bool{false, true} {
		what, trait := "load", isa.MayLoad
		if store {
			what, trait = "store", isa.MayStore
		}
		ours := slices.DeleteFunc(slices.Clone(in.Memory), func(m isa.MemoryOperand) bool { return store && !m.Store || !store && !m.Load })
		var theirs []isa.MemoryOperand
		for _, operand := range o.Operands {
			if operand.Base != "" && (store && operand.Writes || !store && operand.Reads) {
				theirs = append(theirs, isa.MemoryOperand{Base: set.Names[operand.Base], Size: operand.Bits / 8})
			}
		}
		switch {
		case strings.Contains(in.Opcode, "PREFETCH") || in.Opcode == "CLDEMOTE": // Zydis counts a hint as a load.
		case len(ours) < len(theirs), len(theirs) > 0 && !in.Has(trait) && in.Flow == isa.Next:
			kinds = append(kinds, "misses a "+what)
		case len(ours) > len(theirs) && !in.Has(isa.SideEffects):
			kinds = append(kinds, "invents a "+what)
		case len(ours) > len(theirs):
		case !slices.EqualFunc(ours, theirs, func(a, b isa.MemoryOperand) bool { return a.Base == b.Base }):
			kinds = append(kinds, "has the wrong base for a "+what)
		case !slices.EqualFunc(ours, theirs, func(a, b isa.MemoryOperand) bool { return a.Size == b.Size || a.Size == 0 }):
			kinds = append(kinds, "has the wrong size of "+what)
		}
	}
	return kinds
}
