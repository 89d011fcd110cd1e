package assemble

import (
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// survey is the clues that a source gives to its dialect and register width.
type survey struct {
	file                          *syntax.File
	directives, mnemonics, labels map[string]bool
	localLabels, numberedLabels   bool // a compiler's .L3 or $L3; 1:
	noReorder                     bool
	lettered                      int  // instructions that name registers R1 or F1, less those that use a $
	wide, wideFloats              bool // it says that its registers have 64 bits, or shows it

	calls           int     // system calls
	numbers         []int64 // of those whose block loads a7 or $v0 with a constant
	numberedInA0    bool
	numberedInPlace bool // syscall 5
	a7, a0          *syntax.Expr
}

func surveyOf(file *syntax.File) *survey {
	s := &survey{file: file, directives: map[string]bool{}, mnemonics: map[string]bool{}, labels: map[string]bool{}}
	for i := range file.Statements {
		switch statement := &file.Statements[i]; statement.Kind {
		case syntax.Label:
			s.label(statement.Text)
		case syntax.Directive:
			s.directive(grammar.SplitDirective(statement.Text))
		case syntax.Operation:
			// What does not parse is reported when it is assembled.
			if in, err := grammar.Instruction(statement.Syntax, statement.Text); err == nil {
				s.instruction(in)
			}
		}
	}
	return s
}

func (s *survey) label(name string) {
	s.labels[name], s.a7, s.a0 = true, nil, nil
	s.numberedLabels = s.numberedLabels || isNumbered(name)
	stem := strings.TrimRight(name, "0123456789_")
	s.localLabels = s.localLabels || stem != name && slices.Contains([]string{".L", ".LC", ".LBB", "$L", "$LC", "$BB"}, stem)
}

func isNumbered(label string) bool { return label != "" && strings.Trim(label, "0123456789") == "" }

func (s *survey) directive(name, arguments string) {
	s.directives[name] = true
	switch name {
	case ".attribute":
		s.wide = s.wide || strings.Contains(arguments, `"rv64`)
	case ".section":
		s.wide = s.wide || strings.HasPrefix(arguments, ".mdebug.abi64") || strings.HasPrefix(arguments, ".mdebug.abiN32")
	case ".set", ".module":
		s.noReorder = s.noReorder || arguments == "noreorder"
		s.wideFloats = s.wideFloats || arguments == "fp=64"
	}
}

func (s *survey) instruction(in *syntax.Instruction) {
	s.mnemonics[in.Mnemonic] = true
	if in.Syntax == syntax.MIPS && mips.IsTextbook(in) {
		s.lettered++
	} else if strings.Contains(in.Text, "$") {
		s.lettered--
	}
	s.wide = s.wide || needs64Bits(in)
	switch operands := in.Operands; {
	case in.Mnemonic == "ecall" || in.Mnemonic == "syscall" || in.Mnemonic == "trap":
		s.calls++
		s.numberedInA0 = s.numberedInA0 || s.a0 != nil
		s.numberedInPlace = s.numberedInPlace || len(operands) > 0
		if s.a7 != nil {
			number, _ := s.a7.Constant()
			s.numbers = append(s.numbers, number)
		}
	case in.Mnemonic[0] == 'b' || in.Mnemonic[0] == 'j' || in.Mnemonic == "call" || in.Mnemonic == "ret":
		s.a7, s.a0 = nil, nil
	case len(operands) > 0:
		switch name := operands[0].Name; {
		case name == "a7" || name == "x17" || in.Syntax == syntax.MIPS && (name == "v0" || name == "2"):
			s.a7 = loadedConstant(in)
		case name == "a0" || name == "x10":
			s.a0 = loadedConstant(in)
		}
	}
}

// loadedConstant returns the value of li, or of its spelling with the zero register; else nil.
func loadedConstant(in *syntax.Instruction) *syntax.Expr {
	operands := in.Operands
	if in.Mnemonic == "li" && len(operands) == 2 ||
		len(operands) == 3 && slices.Contains([]string{"addi", "addiu", "ori"}, in.Mnemonic) && slices.Contains([]string{"zero", "x0", "0"}, operands[1].Name) {
		return operands[len(operands)-1].Value
	}
	return nil
}

func needs64Bits(in *syntax.Instruction) bool {
	name := in.Mnemonic
	if in.Syntax == syntax.MIPS {
		// To MARS and SPIM, ld and sd move a pair of words.
		return name[0] == 'd' && !strings.HasPrefix(name, "div") || name == "lwu"
	}
	if len(in.Operands) > 1 {
		value, _ := in.Operands[len(in.Operands)-1].Value.Constant()
		if name == "li" && (value < math.MinInt32 || value > math.MaxUint32) || value >= 32 && hasWord("slli srli srai sll srl sra", name) {
			return true
		}
	}
	name = withoutOrdering(strings.TrimPrefix(name, "c."))
	if strings.HasPrefix(name, "fcvt.") {
		return strings.Contains(name, ".l")
	}
	return hasWord(rv64Only, name) || strings.HasPrefix(name, "amo") && strings.HasSuffix(name, ".d")
}

func hasWord(list isa.Words, word string) bool { return list.Has(word) }

func hasAny(set map[string]bool, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return set[word] })
}

func (s *survey) entry() string {
	for _, name := range []string{"_start", "__start", "main"} {
		if s.labels[name] {
			return name
		}
	}
	return ""
}

func (s *survey) compiled() bool {
	return hasAny(s.directives, ".file .ident .cfi_startproc .abicalls") || s.localLabels && hasAny(s.mnemonics, "ret jr j tail") ||
		s.directives[".type"] && s.directives[".size"]
}

// bare reports whether it is a snippet, with no sections, no entry point and no dialect named.
func (s *survey) bare() bool {
	return s.file.Flags.Dialect == "" && s.entry() == "" && !hasAny(s.directives, ".text .data .code .section .bss .rodata .rdata")
}

func (s *survey) dialect() *Dialect {
	if d := DialectOf(s.file.Flags.Dialect, s.file.Syntax); d != nil {
		return d
	}
	return DialectOf(s.guess(), s.file.Syntax)
}

func (s *survey) guess() string {
	gnu := s.compiled() || hasAny(s.directives, ".type .pushsection .option .module")
	// Macros have been expanded by now, so only the text shows whose they were.
	marsMacros := strings.Contains(s.file.Text, ".end_macro") || strings.Contains(s.file.Text, ".eqv")
	if s.file.Syntax == syntax.MIPS {
		return s.mipsDialect(gnu, marsMacros)
	}
	switch {
	case len(s.numbers) == 0 && s.numberedInA0 && !gnu && !s.labels["_start"]:
		return "venus"
	case marsMacros:
		return "rars"
	case gnu || s.directives[".section"] || s.labels["_start"]:
		return "gnu"
	case s.numberedLabels || hasAny(s.directives, ".equ .zero .bss .2byte .4byte .long .short"):
		return "ripes"
	}
	return "rars"
}

func (s *survey) mipsDialect(gnu, marsMacros bool) string {
	const firstLinuxCall, firstMARSCall = 4000, 30
	highest := slices.Max(append(s.numbers, 0))
	switch {
	case gnu || s.directives[".section"] || highest > firstLinuxCall:
		return "gnu"
	case s.numberedInPlace && (s.lettered > 0 || s.wide || s.directives[".code"]):
		return "edumips64"
	case s.lettered > 0 || s.mnemonics["halt"] || hasAny(s.directives, ".code .word16 .word32 .word64") || s.wide && s.calls == 0:
		return "winmips64"
	case marsMacros || highest >= firstMARSCall || hasAny(s.mnemonics, "subi subiu"):
		return "mars"
	}
	return "spim"
}

// Runnable is false for compiler output that has functions but no entry point.
func Runnable(p *program.Program) bool {
	if p.File.Listing || p.ISA.Classroom == nil {
		return false
	}
	s := surveyOf(p.File)
	return s.entry() != "" || !s.compiled() || s.calls > 0
}
