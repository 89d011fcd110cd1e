package origin

// .loc gives only the innermost line of inlined code. The calls that led there are in the DWARF that a
// compiler spells out as data, after the code. So those sections are assembled here, with a
// statement's number for the address of a label in the code.

import (
	"debug/dwarf"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// codeStart keeps the first statement clear of the addresses that mark discarded code.
const codeStart = 16

// inlinedCalls returns a function that lists the calls through which a statement was inlined, from
// the innermost.
func inlinedCalls(file *syntax.File, paths []string) func(statement int) []object.Place {
	a := assembler{file: file, symbols: map[string]int64{}}
	if a.pass(); a.sections["info"] != nil {
		a.pass() // now that every label is known
	}
	s := a.sections
	data, err := dwarf.New(s["abbrev"], nil, nil, s["info"], nil, nil, s["ranges"], s["str"])
	if err != nil {
		return func(int) []object.Place { return nil }
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		data.AddSection(".debug_"+name, s[name]) // which only keeps it
	}
	at := object.InlinedCalls(data, paths)
	return func(statement int) []object.Place { return at(uint64(codeStart + statement)) }
}

type assembler struct {
	file     *syntax.File
	symbols  map[string]int64
	sections map[string][]byte // by what follows "debug_"
}

func (a *assembler) pass() {
	a.sections = map[string][]byte{}
	section := ""
	for i := range a.file.Statements {
		switch s := &a.file.Statements[i]; {
		case s.Kind == syntax.Label && section == "":
			a.symbols[s.Text] = int64(codeStart + i)
		case s.Kind == syntax.Label:
			a.symbols[s.Text] = int64(len(a.sections[section]))
		case s.Kind == syntax.Directive:
			switch name, arguments := grammar.SplitDirective(s.Text); name {
			case ".section", ".text", ".data", ".bss", ".previous":
				section = debugSection(arguments)
			case ".set": // for Mach-O, distances are given names
				if at := strings.IndexAny(arguments, ",="); at > 0 && section != "" {
					a.symbols[chars.Trim(arguments[:at])] = a.value(arguments[at+1:])
				}
			default:
				if section != "" {
					a.sections[section] = a.appendData(a.sections[section], name, arguments)
				}
			}
		}
	}
}

// debugSection returns the short name of a section that inlined calls are read from, or "".
func debugSection(arguments string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(arguments, "__DWARF,"), ",")
	name, debugging := strings.CutPrefix(strings.Trim(name, `"._ `), "debug_")
	if name == "str_offs" { // Mach-O's names are short
		name = "str_offsets"
	}
	if !debugging || !chars.HasWord(" info abbrev str ranges addr line_str str_offsets rnglists ", name) {
		return ""
	}
	return name
}

func (a *assembler) appendData(data []byte, directive, arguments string) []byte {
	const mostZeros = 64
	switch directive {
	case ".string", ".asciz", ".ascii":
		text, _ := cutString(arguments)
		if data = append(data, text...); directive != ".ascii" {
			data = append(data, 0)
		}
		return data
	case ".zero", ".space":
		return append(data, make([]byte, min(max(a.value(arguments), 0), mostZeros))...)
	}
	for argument := range strings.SplitSeq(arguments, ",") {
		switch value := a.value(argument); directive {
		case ".uleb128":
			data = binary.AppendUvarint(data, uint64(value))
		case ".sleb128":
			for ; value < -64 || value >= 64; value >>= 7 {
				data = append(data, byte(value)|0x80)
			}
			data = append(data, byte(value)&0x7f)
		default:
			data = binary.LittleEndian.AppendUint64(data, uint64(value))[:len(data)+a.size(directive)]
		}
	}
	return data
}

// size is the bytes in each value of a directive; 0 if it is not one of data.
func (a *assembler) size(directive string) int {
	switch directive {
	case ".byte":
		return 1
	case ".word":
		if a.file.Syntax == syntax.ATT || a.file.Syntax == syntax.Intel {
			return 2
		}
		return 4
	case ".2byte", ".short", ".value", ".half", ".hword":
		return 2
	case ".4byte", ".long", ".secrel32":
		return 4
	case ".8byte", ".quad", ".xword", ".dword":
		return 8
	}
	return 0
}

// value adds up numbers and labels, which is all that compilers write here. A name that is not
// known, such as a variable's, counts as 0.
func (a *assembler) value(text string) (sum int64) {
	for text = chars.Trim(text); text != ""; {
		end := 1 + strings.IndexAny(text[1:]+"+", "+-")
		term := strings.Trim(text[:end], "+- \t()")
		value, known := a.symbols[term]
		if !known {
			number, _ := strconv.ParseUint(term, 0, 64)
			value = int64(number)
		}
		if text[0] == '-' {
			value = -value
		}
		sum, text = sum+value, text[end:]
	}
	return sum
}
