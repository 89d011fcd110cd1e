package survey

// The grammar reads numbers and strings as GNU as does, and caches by text. So what a dialect
// reads in another way is written out here, once, in the grammar's spelling.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Clues that respelling removes, and so leaves in syntax.File.Idioms.
const (
	unicodeEscapes = "unicode-escapes"
	bitPatterns    = "bit-patterns"
	longNegatives  = "long-negatives" // addi a0, a0, 0xfffffff0
)

// Settle rewrites a file's literals as its dialect reads them, and adds a note for each line at
// which another dialect that fits would do something else. It does nothing for a compiler's output.
func Settle(file *syntax.File, profiles []*Profile) (*Survey, error) {
	if file.Flags.Dialect == "" && slices.ContainsFunc(file.Statements, isCompilers) {
		return nil, nil // it may be large, and leaves no doubt
	}
	literals := findLiterals(file)
	s := Of(file)
	c := s.Choose(profiles)
	doubts := s.doubts(c)
	told := map[string]bool{}
	tell := func(what string, line int, differs func(*Profile) bool) {
		if !told[what] {
			told[what], doubts = true, append(doubts, c.doubtAbout(what, line, differs)...)
		}
	}
	edits := map[*syntax.Statement][]literal{}
	for _, l := range literals {
		line, applies := l.in.Line, false
		switch l.kind {
		case leadingZero:
			applies = c.Decimal
			tell("whether a number that starts with 0 is octal", line, func(p *Profile) bool { return p.Decimal != c.Decimal })
		case topBit:
			// Where the dialects that fit disagree, it stays what it looks like.
			disputed := slices.ContainsFunc(c.Rivals, func(p *Profile) bool { return !p.Literals32 })
			if applies = c.Literals32 && s.Wide && !disputed; c.Literals32 && s.Wide && !applies && !told[topBit] {
				told[topBit], doubts = true, append(doubts, doubt{line, "this constant is taken as positive; under --dialect " + c.Key + " it is negative"})
			} else if s.Wide && !c.Literals32 {
				tell("whether this constant is negative", line, func(p *Profile) bool { return p.Literals32 })
			}
		case longNegatives:
			applies = c.Literals32
		case bitPatterns:
			applies = c.BitPatterns
		case unicodeEscapes:
			if applies = c.UnicodeEscapes; applies && l.meant == "" {
				return nil, file.ErrorAt(line, l.in.Column, syntax.Span{From: l.from}.Faultf(`\u must be followed by four hexadecimal digits`))
			}
		}
		if applies {
			edits[l.in] = append(edits[l.in], l)
		}
	}
	for statement, literals := range edits {
		respell(statement, literals)
	}
	slices.SortStableFunc(doubts, func(a, b doubt) int { return cmp.Compare(a.line, b.line) })
	for _, d := range doubts {
		file.Notes = append(file.Notes, syntax.Printable(file.Where(d.line).String())+": "+d.text)
	}
	return s, nil
}

func isCompilers(s syntax.Statement) bool {
	name, _, _ := strings.Cut(strings.Replace(s.Text, "\t", " ", 1), " ")
	return s.Kind == syntax.Directive && compilers.Has(name)
}

// Kinds of literal that are no clue, since every dialect takes them.
const (
	leadingZero = "leading zero"
	topBit      = "top bit" // a constant from 2^31 to 2^32
)

// literal is a number or an escape that dialects read in different ways.
type literal struct {
	in       *syntax.Statement
	from, to int
	kind     string
	meant    string // by the dialects that differ from GNU as; empty if it is malformed
}

// findLiterals also notes the clues that they give.
func findLiterals(file *syntax.File) (found []literal) {
	for i := range file.Statements {
		s := &file.Statements[i]
		if s.Kind != syntax.Operation && s.Kind != syntax.Directive {
			continue
		}
		for from, to := range grammar.Literals(s.Text) {
			if s.Text[from] == '"' {
				found = append(found, escapesIn(s, from, to)...)
			} else if kind, meant := readNumber(s, from, to); kind != "" {
				found = append(found, literal{s, from, to, kind, meant})
			}
		}
	}
	for _, l := range found {
		if l.kind != leadingZero && l.kind != topBit {
			file.NoteIdiom(l.kind, l.in.Line)
		}
	}
	return found
}

func readNumber(s *syntax.Statement, from, to int) (kind, meant string) {
	text := s.Text[from:to]
	if len(text) < 3 {
		return "", "" // 07 is the same in both bases
	}
	name := grammar.Mnemonic(s.Syntax, s.Text)
	if digits := strings.TrimLeft(text, "0"); text[0] == '0' && len(digits) > 1 && strings.Trim(digits, "01234567") == "" {
		return leadingZero, digits
	}
	value, err := strconv.ParseUint(text, 0, 32)
	if name == "c.lui" && err == nil && value != 0 && value%(1<<12) == 0 {
		return bitPatterns, strconv.FormatUint(value>>12, 10) // Ripes gives it the whole value
	}
	if err != nil || s.Syntax != syntax.RISCV || s.Kind != syntax.Operation || to != len(s.Text) && s.Text[to] != '(' || !strings.Contains(" \t,", s.Text[max(from-1, 0):from]) {
		return "", ""
	}
	has12Bits := to < len(s.Text) || isa.Words("addi addiw andi ori xori slti sltiu").Has(name)
	switch {
	case has12Bits && value > math.MaxInt32:
		return longNegatives, strconv.Itoa(int(int32(value)))
	case has12Bits && text[0] == '0' && value >= 1<<11 && value < 1<<12:
		return bitPatterns, strconv.Itoa(int(value) - 1<<12)
	case name == "li" && value > math.MaxInt32 && text[0] == '0' && len(text) == len("0x80000000"):
		return topBit, strconv.Itoa(int(int32(value)))
	}
	return "", ""
}

// escapesIn finds each \u in a string, and spells its bytes in octal.
func escapesIn(s *syntax.Statement, from, to int) (found []literal) {
	for at := from; at < to-1; at++ {
		if s.Text[at] != '\\' {
			continue
		}
		if at++; s.Text[at] != 'u' {
			continue
		}
		l := literal{in: s, from: at - 1, to: min(at+5, to), kind: unicodeEscapes}
		if code, err := strconv.ParseUint(s.Text[at+1:l.to], 16, 16); err == nil && l.to == at+5 {
			for _, b := range []byte(string(rune(code))) {
				l.meant += fmt.Sprintf(`\%03o`, b)
			}
		}
		found = append(found, l)
	}
	return found
}

func respell(s *syntax.Statement, literals []literal) {
	var b strings.Builder
	copied := 0
	for _, l := range literals {
		b.WriteString(s.Text[copied:l.from] + l.meant)
		copied = l.to
	}
	s.Text = b.String() + s.Text[copied:]
}
