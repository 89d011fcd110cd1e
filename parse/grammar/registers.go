package grammar

// How registers are spelt, as far as the grammars and the detection of syntax need to know.
// Which of them exist is the instruction set's business. Names here are in lower case.

import (
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
)

// Numbered reports whether name is one of the stems followed by a number.
func Numbered(name string, stems ...string) bool {
	for _, stem := range stems {
		if number, ok := strings.CutPrefix(name, stem); ok && chars.All(number, chars.IsDigit) {
			return true
		}
	}
	return false
}

func isX86Vector(name string) bool { return Numbered(name, "xmm", "ymm", "zmm") }

// IsX86Register matches the registers that an address can hold.
func IsX86Register(name string) bool {
	return len(name) == 3 && (name[0] == 'r' || name[0] == 'e') && chars.HasWord(" ax bx cx dx si di bp sp ip iz ", name[1:]) ||
		Numbered(strings.TrimSuffix(name, "d"), "r") || isX86Vector(name)
}

// IsRISCVName matches the names that the calling convention gives to registers.
func IsRISCVName(name string) bool {
	return chars.HasWord(" zero ra sp gp tp fp ", name) || Numbered(name, "a", "t", "s", "fa", "ft", "fs")
}

// IsRISCRegister matches the registers of RISC-V and of MIPS.
func IsRISCRegister(name string) bool {
	return IsRISCVName(name) || Numbered(name, "x", "f", "r", "v") || name[0] == '$'
}
