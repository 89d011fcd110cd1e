package source

// A semicolon separates statements for GNU as, and starts a comment for WinMIPS64, NASM,
// Apple's arm64 assembler and most slides. Unless a file's name or directives tell which it is
// for, that is judged once for the whole file, by whether what follows semicolons reads as code or
// as prose.

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/detect"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/source/cpp"
	"github.com/pipescope/pipescope/parse/syntax"
)

func semicolonsStartComments(f *syntax.File, lines iter.Seq[cpp.Line]) bool {
	if f.Flags.Semicolon == syntax.SemicolonSeparates {
		return false
	}
	notation, gnu, other := f.Syntax, true, false
	if notation == syntax.Intel {
		gnu, other = intelAssembler(f.Name, lines)
	}
	if notation == syntax.AMDGPU || other && !gnu {
		return true
	}
	if isNamedForPreprocessor(f.Name) && notation != syntax.AArch64 && notation != syntax.MIPS {
		return false
	}
	scanner := scanner{syntax: notation, semicolonComments: true}
	code, prose, macros := 0, 0, map[string]bool{}
	for numbered := range lines {
		line := numbered.Text
		if header, ok := strings.CutPrefix(chars.Trim(line), ".macro"); ok {
			name, _ := cutName(chars.Trim(header))
			macros[name] = true
		}
		if numbered.Comment || !strings.ContainsAny(line, ";*") {
			continue
		}
		if numbered.Changed && strings.Contains(line, ";") && !strings.Contains(f.Lines[numbered.Number-1], ";") {
			return false // a macro of the C preprocessor's has no other way to part its statements
		}
		before := ""
		for p := range scanner.pieces(line, numbered.Number) {
			if p.kind != syntax.Comment {
				before = p.text
				continue
			}
			mark := strings.TrimRight(line[:min(p.column-1, len(line))], " \t")
			switch {
			case !strings.HasSuffix(mark, ";"):
			case !gnu && !strings.HasSuffix(mark, before+";"): // set apart from the code, as a comment is
				prose++
			case before == "" || !macros[p.text[:chars.NameEnd(p.text, 0)]] && isProse(notation, p.text) && !isTerse(before, mark, p.text) && !decodes(f, p.text):
				prose++
			default:
				code++
			}
		}
		if code+prose >= detect.Enough {
			break
		}
	}
	// A tie goes to code: a comment taken for code is an error, but code taken for a comment is lost.
	return prose > code
}

// intelAssembler looks for signs that a file in Intel's syntax is for GNU as, and for signs that
// it is for NASM or MASM.
func intelAssembler(name string, lines iter.Seq[cpp.Line]) (gnu, other bool) {
	other = chars.HasWord(" .asm .nasm .masm .yasm ", strings.ToLower(filepath.Ext(name)))
	for line := range lines {
		code, _, _ := strings.Cut(line.Text, ";")
		if gnu = strings.Contains(code, ".intel_syntax"); gnu {
			break
		}
		other = other || isUndotted(grammar.WithoutLabels(chars.Trim(code)))
	}
	return gnu, other
}

// decodes reports whether a comment is in fact an instruction, and names no label as prose might
// seem to: "negq %rsi", but not "loop back".
func decodes(f *syntax.File, comment string) bool {
	first, _, _ := strings.Cut(comment, ";")
	in, err := grammar.Instruction(f.Syntax, chars.Trim(first))
	return err == nil && f.Flags.Decodes != nil && f.Syntax != syntax.MIPS && f.Flags.Decodes(in) &&
		(f.Syntax == syntax.AArch64 || len(in.Operands) == 0 || detect.Clues("op "+chars.LastOperand(in.Text)) != detect.Any)
}

// isTerse matches `rep; stosb` and `save a0; restore a1`: a word or two, set as a program
// sets its separators.
func isTerse(before, mark, text string) bool {
	first, _, _ := strings.Cut(text, ";")
	word, rest := chars.FirstWord(chars.Trim(first))
	return grammar.IsX86Prefix(before) ||
		strings.HasSuffix(mark, before+";") && chars.All(word, chars.IsNamePart) && !strings.ContainsAny(rest, " =")
}

// isProse reports whether the text after a semicolon does not read as a statement.
func isProse(notation syntax.Syntax, text string) bool {
	scanner := scanner{syntax: notation, semicolonComments: true}
	for p := range scanner.pieces(" "+strings.TrimLeft(text, "; \t"), 1) {
		return p.kind != syntax.Comment && !isStatement(notation, grammar.WithoutLabels(p.text))
	}
	return false
}

func isStatement(notation syntax.Syntax, code string) bool {
	mnemonic, operands := chars.FirstWord(strings.ToLower(code))
	switch {
	case code == "" || code[0] == '.' && chars.IsLetter(chars.ByteAt(code, 1)):
		return true
	case !chars.All(mnemonic, chars.IsNamePart):
		return false
	case operands == "":
		return chars.HasWord(" nop ret retq leave ecall ebreak syscall fence mret wfi hlt cld cdq cqo cltq cqto vzeroupper pause lfence mfence sfence cpuid rdtsc isb lock rep ", mnemonic)
	}
	in, err := grammar.Instruction(notation, code)
	if err != nil || len(in.Operands) == 0 {
		return false
	}
	if len(in.Operands) > strings.Count(operands, ",")+1 {
		// Without commas, `add t0 t0 1` is code and `add t0 to t1` is not.
		return detect.MnemonicClue(mnemonic) != detect.Any && !slices.ContainsFunc(in.Operands[:len(in.Operands)-1], func(o syntax.Operand) bool {
			return o.Kind != syntax.Word || !o.Sigil && !grammar.IsRISCRegister(o.Name)
		})
	}
	if len(in.Operands) == 1 {
		return mnemonic[0] == 'j' && len(mnemonic) <= 4 && mnemonic != "jump" || strings.HasPrefix(mnemonic, "b.") ||
			chars.HasWord(" b bl br blr beq bne call tail ret push pop pushq popq inc dec incl decl incq decq neg not mflo mfhi ", mnemonic)
	}
	return detect.Clues("op "+operands) != detect.Any || strings.Contains(operands, `\`)
}
