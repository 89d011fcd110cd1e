package detect

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/syntax"
)

// foreignText tells what else a line that is no instruction may be, with better advice than
// a near spelling.
var foreignText = [...]struct {
	syntaxes      Set
	pattern, hint string
}{
	{Any, `[0-9a-f] <.+>$`, "this is a disassembler's row without its address; copy the column of addresses too"},
	{Any, `\((SB|FP)\)`, goHint},
	{X86, `^[A-Z]+ .*\b(AX|BX|CX|DX|SI|DI|X\d+)\)`, goHint},
	{Any, `\) *\{$|^(int|void|float|double|static|fn|func|package|template) `, "this looks like source code; compile it first, as in cc -O2 -S -o - x.c | pipescope -"},
	{Any, `^"|%%[a-z]`, "this looks like inline assembly; compile it first, with cc -S"},
	{X86, `(?i)^(push|pop|call|ret|leave)l\b|^(push|pop) +%?e[a-z]{2}$`, "this looks like 32-bit x86, and only x86-64 is supported"},
	{AArch64, `(?i)\br([0-9]|1[0-5])\b`, "this looks like 32-bit Arm, and only AArch64 is supported"},
}

const goHint = "this looks like Go's own assembly; build it and open the binary, or use go tool objdump -gnu"

var foreignPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, foreign := range foreignText {
		patterns = append(patterns, regexp.MustCompile(foreign.pattern))
	}
	return patterns
})

// InstructionError places the reason why a statement is not understood.
func InstructionError(f *syntax.File, s *syntax.Statement, err error) *syntax.Error {
	placed := f.ErrorAt(s.Line, s.Column, err)
	text := strings.Join(strings.Fields(s.Text), " ")
	for i, foreign := range foreignText {
		if foreign.syntaxes&(1<<s.Syntax) != 0 && foreignPatterns()[i].MatchString(text) {
			placed.Hint = foreign.hint
			break
		}
	}
	return placed
}
