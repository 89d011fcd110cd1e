package shape

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Conditions are AArch64's, with the names that SVE gives them.
var Conditions = []string{
	"eq", "ne", "cs", "hs", "cc", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "nv",
	"none", "any", "nlast", "last", "first", "nfrst", "pmore", "plast", "tcont", "tstop",
}

// IsCondition reports whether a word is one of Conditions.
func IsCondition(word string) bool { return slices.Contains(Conditions, word) }

var roundingModes = []string{"rne", "rtz", "rdn", "rup", "rmm", "dyn"}

// isTarget reports whether the last operand is where a direct branch goes. Outside x86 a label
// may have a register's name, so only the mnemonic can tell.
func (s *Shape) isTarget(o *syntax.Operand) bool {
	if o.Kind != syntax.Word && o.Kind != syntax.Immediate || o.Indirect {
		return false
	}
	name := s.in.Mnemonic
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	switch s.in.Syntax {
	case syntax.ATT:
		return !o.Sigil && starts("j", "call", "loop", "xbegin")
	case syntax.Intel:
		return s.regs.Operand(o.Name) == 0 && starts("j", "call", "loop", "xbegin")
	case syntax.AArch64:
		return name == "b" || name == "bl" || starts("b.", "bc.", "cb", "tbz", "tbnz") || name[0] == 'b' && IsCondition(name[1:])
	}
	name = strings.TrimPrefix(name, "c.")
	return slices.Contains([]string{"j", "jal", "call", "tail"}, name) || starts("beq", "bne", "blt", "bge", "bgt", "ble")
}
