// Package unstated finds where a program's result depends on something that its source does not say:
// the byte order on MIPS, the width of the registers on RISC-V, the padding between data, or its addresses.
//
// It assembles the program the other way, and runs both for a while. Only if they print or end
// differently does it step them side by side, to find the first line at which their values part. So a
// program that copies a string a word at a time is left in peace.
package unstated

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Steps is how far the two are compared.
const Steps = 200_000

// Check returns a remark at the line where the result comes to depend on what is unstated, or nil.
// It takes only the input that has been recorded, and writes no file.
func Check(im *execute.Image, o execute.Options, input *execute.Input) (line int, remark *syntax.Error) {
	for _, check := range []func(*execute.Image, execute.Options, *execute.Input) (int, *syntax.Error){checkPadding, checkMachine, checkAddresses} {
		if line, remark := check(im, o, input); remark != nil {
			return line, remark
		}
	}
	return 0, nil
}

// checkAddresses remarks on the first output that differs where another dialect that fits would put the program.
func checkAddresses(im *execute.Image, o execute.Options, input *execute.Input) (line int, remark *syntax.Error) {
	for _, o.MapOf = range im.Rivals {
		if im.Bare || o.MapOf.MemoryMap == im.Dialect.MemoryMap {
			continue
		}
		other, err := execute.Load(im.File, o)
		if err != nil {
			continue
		}
		var first, second strings.Builder
		t := other.Probe(input, &second)
		t.RunTo(Steps)
		s := im.Probe(input, &first)
		s.RunTo(t.Steps)
		// A program that fails over there is not written for it.
		if t.Err != nil || strings.HasPrefix(first.String(), second.String()) || strings.HasPrefix(second.String(), first.String()) {
			continue
		}
		first.Reset()
		statement := 0
		for s = im.Probe(input, &first); s.Running() && s.Steps < Steps; {
			printed := first.Len()
			statement = s.Statement()
			if finish(s); !strings.HasPrefix(second.String()[printed:], first.String()[printed:]) {
				break
			}
		}
		return remarkAt(im, &im.File.Statements[statement], im.Dialect.Differs(&o.MapOf.Profile, "the addresses of code and data, which change what is printed here"))
	}
	return 0, nil
}

func remarkAt(im *execute.Image, s *syntax.Statement, text string) (line int, remark *syntax.Error) {
	return s.Line, im.File.ErrorAt(s.Line, s.Column, errors.New(text))
}

// checkPadding remarks on the first datum that the dialects which fit lay out differently.
func checkPadding(im *execute.Image, o execute.Options, input *execute.Input) (line int, remark *syntax.Error) {
	rival := im.PaddingRival()
	if rival == nil {
		return 0, nil
	}
	var layouts [2]*execute.Image
	for i, padding := range []assemble.Padding{assemble.Padded, assemble.Packed} {
		var err error
		o.Padding = padding
		if layouts[i], err = execute.Load(im.File, o); err != nil {
			return 0, nil
		}
	}
	if sameResult(layouts[0], layouts[1], input) && sameLoads(layouts[0], layouts[1], input) {
		return 0, nil
	}
	return remarkAt(im, im.OffBoundary, im.Dialect.Differs(&rival.Profile, "the padding that aligns data such as this, which changes the result"))
}

// sameLoads compares the registers of a program that prints nothing, but for the addresses of its data.
func sameLoads(a, b *execute.Image, input *execute.Input) bool {
	var output strings.Builder
	s, t := a.Probe(input, &output), b.Probe(input, &output)
	s.RunTo(Steps)
	t.RunTo(Steps)
	data := assemble.Span{From: a.Dialect.Data, To: max(a.Heap, b.Heap) + assemble.MaxMemory}
	for r := range assemble.HiReg {
		if x, y := s.Regs[r], t.Regs[r]; output.Len() == 0 && x != y && !(data.Holds(x) && data.Holds(y)) {
			return false
		}
	}
	return true
}

// checkMachine tries the other byte order or width.
func checkMachine(im *execute.Image, o execute.Options, input *execute.Input) (line int, remark *syntax.Error) {
	file := *im.File
	what, how := "", ""
	switch d := im.Dialect; {
	case file.Executable != "" || d.Textbook || file.Flags.Dialect != "" && !d.GNU:
		return 0, nil
	case file.Syntax == syntax.MIPS && file.Flags.Endian == "" && d.Key != "mars":
		file.Flags.Endian, what, how = "big", "the byte order, which is taken to be little-endian", "--endian little or --endian big"
	case file.Syntax == syntax.RISCV && !im.WidthShown && im.WordBytes == 4 && !d.Only32:
		file.Flags.Bits, what, how = 64, "the width of the registers, which is taken to be 32 bits", "--bits 32 or --bits 64"
		// What a literal such as 0xffffffff means depends on the width too.
		file.Statements, file.Idioms, file.Notes = slices.Clone(file.Statements), maps.Clone(file.Idioms), nil
		if assemble.SettleDialect(&file) != nil {
			return 0, nil
		}
	default:
		return 0, nil
	}
	other, err := execute.Load(&file, o)
	if err != nil || other.BigEndian == im.BigEndian && other.WordBytes == im.WordBytes || sameResult(im, other, input) {
		return 0, nil
	}
	statement, ok := firstDifference(im, other, input)
	if !ok {
		return 0, nil
	}
	return remarkAt(im, &im.File.Statements[statement], fmt.Sprintf("the result depends on %s; say which with %s", what, how))
}

// sameResult compares what two runs print and how they end or, for snippets, their registers.
func sameResult(a, b *execute.Image, input *execute.Input) bool {
	var first, second strings.Builder
	s, t := a.Probe(input, &first), b.Probe(input, &second)
	s.RunTo(Steps)
	t.RunTo(Steps)
	switch {
	case s.Regs[process.RemarkedReg] != t.Regs[process.RemarkedReg]: // one has printed only part of a value
		return false
	case s.Running() || t.Running():
		n := min(first.Len(), second.Len())
		return first.String()[:n] == second.String()[:n]
	case a.Bare:
		return sameValues(a, s, t, 0, assemble.FloatRegs)
	}
	return first.String() == second.String() && s.Status() == t.Status() && (s.Err == nil) == (t.Err == nil)
}

// sameValues compares some registers. Addresses of code may differ, since li may be longer in one.
func sameValues(im *execute.Image, s, t *execute.Trial, from, to assemble.Reg) bool {
	for r := from; r < to; r++ {
		if a, b := s.Regs[r], t.Regs[r]; a != b && !(a-1 < s.Exe.Text.To && b-1 < t.Exe.Text.To && s.Exe.Text.To != t.Exe.Text.To && min(a, b) >= im.Text.From) {
			return false
		}
	}
	return true
}

// firstDifference steps two runs a statement at a time, and returns the first after which they differ.
func firstDifference(a, b *execute.Image, input *execute.Input) (statement int, ok bool) {
	const at = 1 // MIPS's assembler keeps parts of values there
	var first, second strings.Builder
	s, t := a.Probe(input, &first), b.Probe(input, &second)
	for s.Running() && t.Running() && s.Steps < Steps {
		statement = s.Statement()
		finish(s)
		finish(t)
		from := assemble.Reg(0)
		if a.File.Syntax == syntax.MIPS {
			from = at + 1
		}
		if !sameValues(a, s, t, from, assemble.HiReg) {
			return statement, true
		}
		// Text that was stored as a number reaches no register. A number in hexadecimal is only longer.
		if a.File.Syntax == syntax.MIPS && first.String() != second.String() {
			return statement, true
		}
		first.Reset()
		second.Reset()
	}
	return 0, false
}

// finish executes the rest of a statement.
func finish(t *execute.Trial) {
	for statement := t.Statement(); t.Running() && t.Statement() == statement && t.Steps < Steps; {
		t.RunTo(t.Steps + 1)
	}
}
