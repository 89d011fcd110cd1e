package execute

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
)

func step(t *testing.T, s sim.Stream) sim.Op {
	t.Helper()
	var op sim.Op
	if !s.Fetch(&op) {
		t.Fatal("nothing to fetch")
	}
	if err := s.Execute(&op); err != nil {
		t.Fatal(err)
	}
	return op
}

// rows lists a table's rows, with a star on those that changed.
func rows(s sim.Stream, title string) string {
	var all []string
	for _, table := range s.Tables() {
		for _, row := range table.Rows {
			if table.Title == title {
				all = append(all, strings.Join(strings.Fields(strings.Join(row.Cells[:max(1, len(row.Cells)-1)], " ")), " ")+strings.Repeat("*", int(alu.Truth(row.Changed))))
			}
		}
	}
	return strings.Join(all, ", ")
}

// Wrong paths from anywhere, late commits and clones change nothing that a program does.
func TestWrongPathsLeaveNoTrace(t *testing.T) {
	for _, c := range samples(t) {
		im, input := image(t, c.text, Options{}), NewInput(strings.NewReader(c.input))
		plain := im.Stream(input)
		if err := drain(plain); err != nil {
			t.Fatal(err)
		}
		r, s := rand.New(rand.NewPCG(1, 2)), im.Stream(input)
		var waiting []sim.Seq
		for op := new(sim.Op); s.Fetch(op); {
			s.Execute(op)
			right := op.Seq
			waiting = append(waiting, right)
			for range r.IntN(3) {
				s.Redirect(r.Int32N(int32(len(s.Code()))))
				for n := r.IntN(30); n > 0 && s.Fetch(op); n-- {
					if err := s.Execute(op); err != nil {
						t.Fatal(err)
					}
				}
			}
			for len(waiting) > r.IntN(40) {
				i := r.IntN(len(waiting))
				s.Commit(waiting[i])
				waiting = append(waiting[:i], waiting[i+1:]...)
			}
			if s.astray {
				s.Squash(right)
			}
			if r.IntN(20) == 0 {
				abandoned := s
				s = s.Clone().(*Stream)
				drain(abandoned)
			}
		}
		for _, seq := range waiting {
			s.Commit(seq)
		}
		plain.Tick()
		s.Tick()
		if diff := cmp.Diff(plain.Result(), s.Result()) + cmp.Diff(plain.Tables(), s.Tables(), cmpopts.IgnoreFields(sim.Table{}, "LookUp")); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}

func TestTablesShowOnlyWhatIsCommitted(t *testing.T) {
	s := image(t, source("li t0, 1 / li t0, 2 / sw t0, 64(zero) / li t1, 3"), Options{}).Stream(nil)
	for range 4 {
		step(t, s)
	}
	for _, c := range []struct {
		commit            sim.Seq
		registers, memory string
	}{
		{1, "x5 t0 2*, x6 t1 0", ""},
		{3, "x5 t0 2, x6 t1 3*", ""},
		{2, "x5 t0 2, x6 t1 3", "0x40 2*"},
	} {
		s.Tick()
		s.Commit(c.commit)
		if registers, memory := rows(s, "Registers"), rows(s, "Memory"); registers != c.registers || memory != c.memory {
			t.Errorf("after #%d: %q and %q", c.commit, registers, memory)
		}
	}
}

func TestFaultsAndOutputWaitForCommit(t *testing.T) {
	s := image(t, source("main: li a7, 1 / ecall / lw a0, 0(zero) / nop"), Options{}).Stream(nil)
	for range 3 {
		step(t, s)
	}
	if s.Fetch(new(sim.Op)) || s.Result().Output != "" {
		t.Errorf("it went past the fault, or printed %q early", s.Result().Output)
	}
	if err := errors.Join(s.Commit(0), s.Commit(1)); err != nil || rows(s, "Console") != "0*" || s.Commit(2) == nil {
		t.Errorf("got %v, and the console %q", err, rows(s, "Console"))
	}
}

func TestWaitingForInputCanBeRetried(t *testing.T) {
	input := NewInput(nil)
	s := image(t, source(`.data / f: .asciz "%d %d" / .text / main: la a0, f / addi a1, sp, -4 / addi a2, sp, -8 / call scanf / lw t0, -4(sp) / lw t1, -8(sp) / sub a0, t0, t1 / call exit`), Options{}).Stream(input)
	typed := []string{"4", "9\n", "7\n"}
	for op := new(sim.Op); s.Fetch(op); s.Commit(op.Seq) {
		for errors.Is(s.Execute(op), sim.ErrNeedsInput) {
			input.Feed(typed[0])
			typed = typed[1:]
		}
	}
	if status := s.Result().Status; status != 42 {
		t.Errorf("status %d", status)
	}
}

func TestMeaningIsAFunctionOfTheValuesSupplied(t *testing.T) {
	s := image(t, source("sub a0, a1, a2"), Options{Init: []string{"a1=9", "a2=2"}}).Stream(nil)
	var op sim.Op
	if s.Fetch(&op); op.In[0] != 9 || op.In[1] != 2 {
		t.Fatalf("read %v", op.In)
	}
	op.In[1] = 5
	if s.Execute(&op); op.Out[0] != 4 {
		t.Errorf("computed %d", op.Out[0])
	}
}

func TestPseudoInstructionsShowTheirExpansion(t *testing.T) {
	var got []string
	for _, in := range image(t, source("main: mv a0, a1 / li a0, 0x12345 / call puts / ret"), Options{}).Code() {
		got = append(got, in.Text+" < "+in.Pseudo)
	}
	want := []string{"addi a0, a1, 0 < mv a0, a1", "lui a0, 0x12 < li a0, 0x12345", "addi a0, a0, 837 < li a0, 0x12345", "auipc ra, %pcrel_hi(puts) < call puts",
		"jalr ra, %pcrel_lo(puts)(ra) < call puts", "ret < ", "ecall < puts (built in)", "jalr zero, 0(ra) < puts (built in)"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryRISCVFormHasAMeaning(t *testing.T) {
	forms, _ := assemble.RISCVPatterns(true)
	for _, form := range forms {
		for name := range strings.FieldsSeq(form.Mnemonics) {
			if _, ok := riscvMeanings()[name]; !ok {
				t.Errorf("%s has no meaning", name)
			}
		}
	}
}

func TestEveryMIPSFormHasAMeaning(t *testing.T) {
	for _, name := range mips.Opcodes() {
		if _, ok := lookUp(mipsMeanings(), name, "rd"); !ok {
			t.Errorf("%s has no meaning", name)
		}
	}
}

func TestTheConsoleShowsWhatWasTypedAndTheOutputDoesNot(t *testing.T) {
	const show = "li a7, 1 / ecall"
	s := image(t, source("li a0, 7 / "+show+" / li a7, 5 / ecall / addi a0, a0, 1 / "+show), Options{}).Stream(NewInput(strings.NewReader("41\n")))
	if err := drain(s); err != nil || s.Result().Output != "742" {
		t.Fatalf("printed %q (%v)", s.Result().Output, err)
	}
	if got := rows(s, "Console"); !strings.HasPrefix(got, "741, 42") {
		t.Errorf("the console has %q", got)
	}
}
