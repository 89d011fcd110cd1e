package listing

// Each disassembler has its own way to print where a branch goes. All become the absolute
// address in hexadecimal, which is some statement's Address:
//
//	jne 1180 <f+0x10>     jne 0x1180 <f+16>     b.ne .+0xffffffffffffffe4     s_branch 65530

import (
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// instruction returns a row's text as an assembler would take it, and the symbol by which the
// row names its target.
func (l layout) instruction(syntax syntax.Syntax, r row) (text, symbol string) {
	switch l.style {
	case goStyle:
		return goInstruction(syntax, r), r.symbol
	case gpuStyle:
		return gpuInstruction(r), ""
	}
	text = withoutComment(syntax, r.text)
	open := strings.IndexByte(text, '<')
	if open < 1 || !chars.IsSpace(text[open-1]) {
		return text, ""
	}
	text, symbol = chars.Trim(text[:open]), strings.TrimSuffix(text[open+1:], ">")
	switch target := chars.LastOperand(text); {
	case strings.HasPrefix(target, "0x"):
		return text, symbol
	case chars.All(target, chars.IsHex):
		return retarget(text, "0x"+target), symbol
	case isSymbolized(symbol):
		return text + " " + symbol, ""
	}
	return text, ""
}

// gpuInstruction makes a target absolute. It is printed as 16 bits that count words.
func gpuInstruction(r row) string {
	// A register in another bank is followed by its full number: v2 /*v258*/.
	for before, rest, noted := strings.Cut(r.text, " /*"); noted; before, rest, noted = strings.Cut(r.text, " /*") {
		_, after, _ := strings.Cut(rest, "*/")
		r.text = before + after
	}
	words, err := strconv.ParseInt(chars.LastOperand(r.text), 0, 32)
	if err != nil || !strings.HasPrefix(r.text, "s_branch") && !strings.HasPrefix(r.text, "s_cbranch") && !strings.HasPrefix(r.text, "s_call") {
		return r.text
	}
	return retarget(r.text, hex(r.address+4+4*uint64(int16(words))))
}

// goInstruction makes a relative target absolute, or in an object file takes it from the
// relocation after it: [1:5]R_CALL:main.f.
func goInstruction(notation syntax.Syntax, r row) string {
	text, relocation, relocated := strings.Cut(r.text, "]R_")
	if relocated {
		text = text[:max(0, strings.LastIndexByte(text, '['))]
	}
	text = chars.Trim(text)
	offset, relative := strings.CutPrefix(chars.LastOperand(text), ".+")
	if mnemonic := grammar.Mnemonic(notation, text); notation == syntax.RISCV {
		relative = chars.HasWord(" j jal beq bne blt bge bgt ble ", strings.TrimRight(mnemonic, "uz"))
	}
	relative = relative && r.decoded == ""
	if kind, symbol, _ := strings.Cut(chars.Trim(relocation), ":"); symbol != "" && chars.HasWord(" CALL CALLARM64 RISCV_JAL ", kind) {
		return retarget(text, quoteSymbol(symbol))
	}
	distance, err := strconv.ParseUint(strings.TrimPrefix(offset, "-"), 0, 64)
	if !relative || err != nil {
		return text
	}
	if offset[0] == '-' {
		distance = -distance
	}
	return retarget(text, hex(r.address+distance))
}

// withoutComment cuts a row's text at its comment. What stands in <> is a symbol.
func withoutComment(notation syntax.Syntax, text string) string {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '<':
			return text[:i+strings.LastIndexByte(text[i:], '>')+1]
		case c == ';', c == '/' && chars.ByteAt(text, i+1) == '/', c == '#' && (notation != syntax.AArch64 || chars.IsSpace(chars.ByteAt(text, i+1))):
			return chars.Trim(text[:i])
		}
	}
	return chars.Trim(text)
}

// isSymbolized matches the labels of llvm-objdump --symbolize-operands.
func isSymbolized(name string) bool { return grammar.Numbered(name, "L") }

// retarget replaces an instruction's last operand.
func retarget(text, target string) string {
	return text[:len(text)-len(chars.LastOperand(text))] + target
}

func hex(address uint64) string { return "0x" + strconv.FormatUint(address, 16) }

// quoteSymbol quotes a name that would not otherwise be read as one.
func quoteSymbol(name string) string {
	if chars.All(name, chars.IsNamePart) && chars.IsNameStart(name[0]) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `\"`) + `"`
}
