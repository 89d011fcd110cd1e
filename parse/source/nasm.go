package source

// NASM and MASM write their directives without a dot. Those that stand around a loop on a web
// page, or in MSVC's output, are read as their GNU counterparts.

import (
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/parse/detect"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

const undottedData = " db dw dd dq dt do dy dz resb resw resd resq incbin "

// isUndotted reports whether code is a directive that only NASM or MASM has.
func isUndotted(code string) bool {
	keyword, rest := chars.FirstWord(strings.ToLower(strings.Trim(code, "[]")))
	kind, _ := chars.FirstWord(rest)
	return strings.HasPrefix(keyword, "%") || chars.HasWord(undottedData+"section segment global public extern extrn bits default times .code ", keyword) ||
		chars.HasWord(undottedData+"equ proc endp segment ", kind) && keyword != "call" && keyword != "jmp"
}

// asGNU respells the directives of NASM's preprocessor that GNU as has too.
func asGNU(p piece) piece {
	name, _ := chars.FirstWord(p.text)
	gnu, ok := map[string]string{
		"%if": ".if", "%ifdef": ".ifdef", "%ifndef": ".ifndef", "%ifidn": ".ifc", "%ifnidn": ".ifnc", "%elif": ".elseif", "%else": ".else", "%endif": ".endif",
		"%rep": ".rept", "%endrep": ".endr", "%include": ".include", "%undef": ".unreq", "%error": ".error", "%fatal": ".error", "%warning": ".warning",
	}[strings.ToLower(name)]
	if ok {
		p.text = gnu + p.text[len(name):]
	}
	return p
}

// undotted reads a statement if it is such a directive.
func (r *sourceReader) undotted(p piece) (handled bool, err error) {
	if p.text[0] == '[' {
		p.text = strings.Trim(p.text, "[]") // [bits 64]
	}
	first, rest := chars.FirstWord(p.text)
	second, value := chars.FirstWord(rest)
	keyword, kind := strings.ToLower(first), strings.ToLower(second)
	procedure, _, opens := strings.Cut(strings.ReplaceAll(p.text, "\t", " ")+" ", " PROC ")
	switch {
	case keyword == "call" || keyword == "jmp":
		return false, nil // whatever the target is called
	case keyword == "%assign":
		n, err := r.evaluate(value)
		if err == nil {
			err = r.alias(second, fmt.Sprint(n))
		}
		return true, err
	case (keyword == "%define" || keyword == "%xdefine") && chars.All(second, chars.IsNamePart):
		if r.defined[second] = true; value == "" {
			return true, nil
		}
		return true, r.alias(second, value)
	case strings.HasPrefix(keyword, "%"), kind == "macro" && detect.MnemonicClue(keyword) == detect.Any,
		chars.HasWord(" if ife ifdef ifndef ifb ifnb rept repeat while for forc irp ", keyword):
		return true, &syntax.SpanError{Message: "NASM's and MASM's own macros are not supported, nor MASM's conditionals", Hint: "assemble the file, and open the object file"}
	case keyword == "include":
		if strings.EqualFold(rest, "listing.inc") { // MSVC's, which only defines npad
			return true, nil
		}
		return true, r.include(p, rest)
	case kind == "equ":
		return true, r.alias(first, value)
	case opens || kind == "proc" && value == "" && detect.MnemonicClue(keyword) == detect.Any:
		if p.text = first; opens {
			p.text = chars.Trim(procedure)
		}
		r.emit(syntax.Label, p)
		return true, nil
	case keyword == "section" || keyword == "segment":
		p.text = ".section " + second
	case keyword == "global" || keyword == "public":
		p.text = ".globl " + rest
	case keyword == "bits":
		p.text = ".code" + rest
	case keyword == "use16" || keyword == "use32" || keyword == "use64":
		p.text = ".code" + keyword[len("use"):]
	case keyword == "times" && !repeatsData(rest):
		p.text = value
		return true, r.repeat(second, []piece{p})
	case chars.HasWord(undottedData+"times ", keyword) || chars.HasWord(undottedData+"times ", kind) && value != "":
		if !chars.HasWord(undottedData+"times ", keyword) {
			r.emit(syntax.Label, piece{text: first, line: p.line, column: p.column})
		}
		p.text = ".byte 0"
	case keyword == "end":
		r.ended = true
		return true, nil
	case chars.HasWord(" extern extrn default org align alignb npad includelib ", keyword),
		chars.HasWord(" SEGMENT ENDS ENDP endp ", chars.LastOperand(p.text)):
		return true, nil
	default:
		return false, nil
	}
	r.emit(syntax.Directive, p)
	return true, nil
}

// repeatsData reports whether what follows times is data, however its count is written.
func repeatsData(text string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if chars.HasWord(undottedData, word) {
			return true
		}
	}
	return false
}
