package rewrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// otherMode matches the directives after which instructions read as they did, but obey rules that
// are not modelled: MIPS's 16-bit encodings, bundles, pairs of registers on RV32, and the first MIPS
// processors' lack of interlocks.
var otherMode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\.(bundle_align_mode|(set|module)\s+(arch=)?(mips16|micromips|mips[123]\b|r[234]000)|attribute.*"rv32.*_z(dinx|ilsd))`)
})

// Unsupported says why no part of a file can safely be rewritten, or returns "".
func Unsupported(p *program.Program) string {
	if line := p.File.Conditional; line != 0 {
		return fmt.Sprintf("%s is a conditional for the C preprocessor, so which code runs is not known; use the preprocessor's output", p.File.NameLines(line))
	}
	for _, s := range p.File.Statements {
		if s.Kind == syntax.Directive && otherMode().MatchString(strings.ToLower(s.Text)) {
			return fmt.Sprintf("%s chooses a variant of the instruction set whose rules are not known", p.File.NameLines(s.Line))
		}
	}
	if p.ISA.Arch == isa.MIPS && p.Compiled() && mayLackInterlocks(p.Mentions()) {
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
