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
	"sync"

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
	usual := sync.OnceValue(func() outcome { return try(im, input) })
	if line, remark = checkPadding(im, o, input); remark == nil {
		line, remark = checkMachine(im, o, input, usual)
	}
	if remark == nil {
		line, remark = checkAddresses(im, o, input, usual)
	}
	return line, remark
}

// outcome is a run as far as it is compared.
type outcome struct {
	*execute.Trial
	output string
}

func try(im *execute.Image, input *execute.Input) outcome {
	var output strings.Builder
	t := im.Probe(input, &output)
	t.RunTo(Steps)
	return outcome{t, output.String()}
}

// agree reports whether two outputs are the same as far as both go.
func agree(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// checkAddresses remarks on the first output that differs where another dialect that fits would put the program.
func checkAddresses(im *execute.Image, o execute.Options, input *execute.Input, usual func() outcome) (line int, remark *syntax.Error) {
	for _, o.MapOf = range im.Rivals {
		if im.Bare || o.MapOf.MemoryMap == im.Dialect.MemoryMap || usual().output == "" {
			continue
		}
		moved, err := execute.Load(im.File, o)
		if err != nil {
			continue
		}
		// A program that fails over there is not written for it.
		if other := try(moved, input); other.Err == nil && !agree(usual().output, other.output) {
			return remarkAt(im, &im.File.Statements[firstToPrintOtherThan(other.output, im, input)],
				im.Dialect.Differs(&o.MapOf.Profile, "the addresses of code and data, which change what is printed here"))
		}
	}
	return 0, nil
}

// firstToPrintOtherThan returns the statement at which a program's output parts from a text.
func firstToPrintOtherThan(text string, im *execute.Image, input *execute.Input) (statement int) {
	var output strings.Builder
	for t := im.Probe(input, &output); t.Running() && t.Steps < Steps; output.Reset() {
		statement = t.Statement()
		finish(t)
		var same bool
		if text, same = strings.CutPrefix(text, output.String()); !same {
			break
		}
	}
	return statement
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
	if padded, packed := try(layouts[0], input), try(layouts[1], input); sameResult(im, padded, packed) && sameLoads(padded, packed) {
		return 0, nil
	}
	return remarkAt(im, im.OffBoundary, im.Dialect.Differs(&rival.Profile, "the padding that aligns data such as this, which changes the result"))
}

// sameLoads compares the registers of a program that prints nothing, but for the addresses of its data.
func sameLoads(s, t outcome) bool {
	data := assemble.Span{From: s.Exe.Dialect.Data, To: max(s.Exe.Heap, t.Exe.Heap) + assemble.MaxMemory}
	for r := range assemble.HiReg {
		if x, y := s.Regs[r], t.Regs[r]; s.output == "" && x != y && !(data.Holds(x) && data.Holds(y)) {
			return false
		}
	}
	return true
}

// checkMachine tries the other byte order or width.
func checkMachine(im *execute.Image, o execute.Options, input *execute.Input, usual func() outcome) (line int, remark *syntax.Error) {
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
	if err != nil || other.BigEndian == im.BigEndian && other.WordBytes == im.WordBytes || sameResult(im, usual(), try(other, input)) {
		return 0, nil
	}
	statement, ok := firstDifference(im, other, input)
	if !ok {
		return 0, nil
	}
	return remarkAt(im, &im.File.Statements[statement], fmt.Sprintf("the result depends on %s; say which with %s", what, how))
}

// sameResult compares what two runs print and how they end or, for snippets, their registers.
func sameResult(im *execute.Image, s, t outcome) bool {
	switch {
	case s.Regs[process.RemarkedReg] != t.Regs[process.RemarkedReg]: // one has printed only part of a value
		return false
	case s.Running() || t.Running():
		return agree(s.output, t.output)
	case im.Bare:
		return sameValues(im, s.Trial, t.Trial, 0, assemble.FloatRegs)
	}
	return s.output == t.output && s.Status() == t.Status() && (s.Err == nil) == (t.Err == nil)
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
