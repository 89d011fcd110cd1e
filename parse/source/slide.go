package source

// Textbooks and slides print an address before each instruction:
//
//	40 beq x1, x0, 72
//	44 and x12, x2, x5
//	. . .
//	72 lw x4, 50(x7)
//
// That is source all the same, to be assembled and run. The addresses serve only as its labels.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// slide is the addresses of a file's lines.
type slide struct {
	lines     []int    // that have one, in order
	digits    []string // as bareDigits gives them
	addresses []int64
}

// bareDigits returns a number without what marks its base, or "" if it is none.
func bareDigits(word string) (digits string, hexadecimal bool) {
	word = strings.ToLower(word)
	digits = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(word, "0x"), "hex"), "h")
	if !strings.ContainsAny(word, "0123456789") || len(digits) > 15 || !chars.All(digits, chars.IsHex) {
		return "", false
	}
	return strings.TrimLeft(digits[:len(digits)-1], "0") + digits[len(digits)-1:], digits != word || !chars.All(digits, chars.IsDigit)
}

// cutAddresses returns the lines without their addresses, if every instruction has one.
func cutAddresses(lines []string) (s slide, bare []string, ok bool) {
	hexadecimal, colons := false, false
	blanked := map[int]int{} // by line: how many bytes
	for i, line := range lines {
		text := chars.Trim(line)
		word, rest := chars.FirstWord(text)
		digits, marked := bareDigits(strings.TrimSuffix(word, ":"))
		switch colon := strings.HasSuffix(word, ":"); {
		case text != "" && strings.Trim(text, ". …⋮") == "":
			blanked[i] = len(line)
		case digits != "" && (chars.IsLetter(chars.ByteAt(rest, 0)) || grammar.LabelEnd(rest) > 0):
			// A disassembler follows its colon with a tab or a column of spaces, and names its targets.
			if code, _, _ := strings.Cut(rest, "#"); colon && (text != word+" "+rest || strings.Contains(code, "\t")) || strings.Contains(code, " <") {
				return s, nil, false
			}
			s.lines, s.digits, blanked[i] = append(s.lines, i+1), append(s.digits, digits), strings.Index(line, word)+len(word)
			hexadecimal, colons = hexadecimal || marked, colons || colon
		case text != "" && !syntax.HasPrefix(text, "#", "//", ";", "```", ".text") && !(colon && rest == ""):
			return s, nil, false
		}
	}
	steps := s.count(16)
	if !hexadecimal && s.count(10) < steps {
		s.count(16)
	} else if !hexadecimal {
		steps = s.count(10)
	}
	// With colons they could as well be GNU's local labels.
	if len(s.lines) == 0 || !slices.IsSorted(s.addresses) || colons && 2*steps < len(s.lines) {
		return s, nil, false
	}
	bare = slices.Clone(lines)
	for i, width := range blanked {
		bare[i] = strings.Repeat(" ", width) + bare[i][width:]
	}
	return s, bare, true
}

// count reads the addresses in a base, and returns how many are one word after the last.
func (s *slide) count(base int) (steps int) {
	s.addresses = make([]int64, len(s.digits))
	for i, digits := range s.digits {
		if s.addresses[i], _ = strconv.ParseInt(digits, base, 64); i > 0 && s.addresses[i] == s.addresses[i-1]+4 {
			steps++
		}
	}
	return steps
}

// ReadSlide reads source whose lines start with their addresses, if they do.
func ReadSlide(f *syntax.File, lines []string, allowed []syntax.Syntax) (taken bool, err error) {
	s, bare, taken := cutAddresses(lines)
	if !taken {
		return false, nil
	}
	if err := readAll(f, bare, allowed); err != nil {
		return true, err
	}
	spelt, wanted := map[string]int{}, make([]bool, len(s.lines)+1)
	for row, digits := range s.digits {
		spelt[digits] = row
	}
	for i := range f.Statements {
		statement := &f.Statements[i]
		row, listed := slices.BinarySearch(s.lines, statement.Line)
		if statement.Kind != syntax.Operation || !listed {
			continue
		}
		statement.Expanded = true // so that no rewrite moves it from its address
		operand := chars.LastOperand(statement.Text)
		digits, _ := bareDigits(strings.TrimLeft(operand, "#-+"))
		to, named := spelt[digits]
		if digits == "" || !isBranch(grammar.Mnemonic(f.Syntax, statement.Text)) || !chars.IsDigit(strings.TrimLeft(operand, "#-+")[0]) && !named {
			continue
		}
		if !named || strings.ContainsAny(operand, "-+") {
			if to, err = s.byOffset(f, statement, row); err != nil {
				return true, f.ErrorAt(statement.Line, statement.Column, err)
			}
		}
		statement.Text, wanted[to] = strings.TrimSuffix(statement.Text, operand)+s.label(to), true
	}
	s.addLabels(f, wanted)
	return true, nil
}

func isBranch(mnemonic string) bool {
	return syntax.HasPrefix(mnemonic, "beq", "bne", "blt", "bge", "bgt", "ble", "bc1", "b.", "cbz", "cbnz", "tbz", "tbnz", "j") && !syntax.HasPrefix(mnemonic, "jalr", "jr") ||
		chars.HasWord(" b bl bal call ", mnemonic)
}

// byOffset finds where a branch goes whose operand is no address. Books count in bytes or halfwords from
// the branch, or in words from what follows it. One that leads to no line shown leaves the code.
func (s slide) byOffset(f *syntax.File, branch *syntax.Statement, row int) (to int, err error) {
	operand, from := chars.LastOperand(branch.Text), s.addresses[row]
	offset, _ := strconv.ParseInt(strings.TrimPrefix(operand, "#"), 0, 32)
	readings := map[syntax.Syntax][]int64{
		syntax.RISCV: {from + offset, from + 2*offset}, syntax.MIPS: {from + 4 + 4*offset, from + 4 + offset}, syntax.AArch64: {from + offset, from + 4*offset},
	}[f.Syntax]
	to, where := len(s.lines), "out of the code shown"
	for _, address := range readings {
		if at, listed := slices.BinarySearch(s.addresses, address); listed && offset != 0 {
			to, where = at, "to "+s.digits[at]
			break
		}
	}
	if to == len(s.lines) && offset < 0 {
		return 0, syntax.Faultf("this branch goes back to no line that is shown").Hinted("give the address of its target, or a label")
	}
	f.Notes = append(f.Notes, fmt.Sprintf("no line has the address %s, so the branch on line %d is taken to go %s", syntax.Printable(operand), branch.Line, where))
	return to, nil
}

// label names a row, or with one past the last the end.
func (s slide) label(row int) string {
	if row == len(s.lines) {
		return ".Lend"
	}
	return ".L" + s.digits[row]
}

func (s slide) addLabels(f *syntax.File, wanted []bool) {
	var all []syntax.Statement
	add := func(row, line int) {
		if wanted[row] {
			all, wanted[row] = append(all, syntax.Statement{Kind: syntax.Label, Text: s.label(row), Line: line, Column: 1, Syntax: f.Syntax, Expanded: true}), false
		}
	}
	for _, statement := range f.Statements {
		if row, listed := slices.BinarySearch(s.lines, statement.Line); listed {
			add(row, statement.Line)
		}
		all = append(all, statement)
	}
	add(len(s.lines), s.lines[len(s.lines)-1])
	f.Statements = all
}
