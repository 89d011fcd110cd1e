package ties

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// otherMode matches the directives after which instructions read as they did, but obey rules that
// are not modelled: MIPS's 16-bit encodings, bundles, pairs of registers on RV32, and the first MIPS
// processors' lack of interlocks.
var otherMode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\.(bundle_align_mode|(set|module)\s+(arch=)?(mips16|micromips|mips[123]\b|r[234]000)|attribute.*"rv32.*_z(dinx|ilsd))`)
})

// CountsBytes returns the line of an instruction that reaches code or data by counting bytes, or 0.
// If there is one, no code may move and none may be added.
func (t *Ties) CountsBytes() int {
	if t.p.OffsetLine != 0 {
		return t.p.OffsetLine
	}
	for _, s := range t.p.File.Statements {
		if s.Kind == syntax.Operation {
			if in, err := grammar.Instruction(s.Syntax, s.Text); err == nil && t.p.ISA.CountsBytes(in) {
				return s.Line
			}
		}
	}
	return 0
}

// Unsupported says why no part of a file can safely be rewritten, or returns "".
func (t *Ties) Unsupported() string {
	if line := t.p.File.Conditional; line != 0 {
		return fmt.Sprintf("%s is a conditional, so other code may be assembled than is seen here; use the preprocessor's output, or remove it", t.p.File.NameLines(line))
	}
	for _, s := range t.p.File.Statements {
		if s.Kind == syntax.Directive && otherMode().MatchString(strings.ToLower(s.Text)) {
			return fmt.Sprintf("%s chooses a variant of the instruction set whose rules are not known", t.p.File.NameLines(s.Line))
		}
	}
	if t.p.ISA.Arch == isa.MIPS && t.p.Compiled() && mayLackInterlocks(t.Mentions) {
		return "the code may be for an early MIPS, which does not wait for every result; if it is not, add .module arch=mips32"
	}
	return ""
}

// mayLackInterlocks looks for signs of the architecture, which clang does not name. MIPS I does not
// wait for a load, and MIPS I to III do not wait for HI, LO or the floating-point unit.
func mayLackInterlocks(mentions map[string]int) bool {
	has := func(words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return mentions[word] > 0 })
	}
	sinceIV := has("mips4 mips32 mips32r2 mips64 mips64r2 mul madd msub movn movz movt movf clz ext ins dext seb seh rotr mthc1")
	sinceII := has("xx teq ll ldc1 sdc1 daddu daddiu")
	return !sinceIV && (has("mfhi mflo mtc1 mfc1 dmtc1 dmfc1 bc1t bc1f") || !sinceII && has("lb lbu lh lhu lw lwl lwc1"))
}
