package source

// The classroom's simulators take some lines that GNU as does not.

import (
	"iter"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/source/cpp"
	"github.com/pipescope/pipescope/parse/syntax"
)

// hasTextbookComments reports whether MIPS source has the comments of WinMIPS64 and EduMIPS64: whether
// the user says so, or it has a statement that no other assembler takes. What follows a semicolon is left out.
//
// This must be known before there are statements, so it sees the text with no macro expanded: R1 may yet
// turn out to be an .eqv for $t0. The dialect is therefore chosen later, by sim/assemble/survey.
func hasTextbookComments(f *syntax.File, lines iter.Seq[cpp.Line]) bool {
	if f.Flags.Dialect != "" {
		return f.Flags.Semicolon == syntax.SemicolonComments
	}
	scanner := scanner{syntax: syntax.MIPS, semicolonComments: true}
	sections, lettered := false, false
	for line := range lines {
		for p := range scanner.piecesOf(line) {
			if p.kind != syntax.Operation {
				continue
			}
			name, operands := chars.FirstWord(strings.ToLower(grammar.WithoutLabels(p.text)))
			first := operands[:chars.NameEnd(operands, 0)]
			sections = sections || name == ".text" || name == ".data"
			lettered = lettered || grammar.Numbered(first, "r") && strings.Contains(operands, ",") && name[0] != '.' && !strings.Contains(operands, "$")
			if sections && lettered || chars.HasWord(" "+syntax.TextbookDirectives+" ", name) || name == "halt" && operands == "" {
				return true
			}
		}
	}
	return false
}

// asInclude turns a comment into a directive if it is EduMIPS64's `#include lib.s`.
func (r *sourceReader) asInclude(comment piece, line string) piece {
	code, _, _ := strings.Cut(line, ";")
	name, ok := strings.CutPrefix(chars.Trim(code), "#include ")
	if name = chars.Trim(name); !ok || name == "" || name[0] == '<' || checkIncludable(name, name) != nil {
		return comment
	}
	r.file.NoteIdiom("#include", comment.line)
	return piece{text: `.include "` + name + `"`, line: comment.line, column: comment.column - 1, kind: syntax.Operation, expanded: true}
}

// startsStatement reports whether what follows a section's name is the next statement, as in
// `.data .word64 5`, and not the section's address.
func startsStatement(section, rest string) bool {
	return grammar.LabelEnd(rest) > 0 || rest != "" && (section == ".code" && !chars.IsDigit(rest[0]) || rest[0] == '.' && chars.IsLetter(chars.ByteAt(rest, 1)))
}

// readOddLabel emits a label that only Venus's rules allow, as `the-end:` or a disassembler's
// `<main>:`, and returns the rest of the piece.
func (r *sourceReader) readOddLabel(p piece) piece {
	if r.syntax != syntax.RISCV && r.syntax != syntax.MIPS || grammar.LabelEnd(p.text) > 0 {
		return p
	}
	written, _, ok := strings.Cut(p.text, ":")
	name := written
	if inner, angled := strings.CutPrefix(written, "<"); angled && strings.HasSuffix(inner, ">") {
		name = inner[:len(inner)-1]
	}
	if !ok || name == "" || !chars.IsNameStart(name[0]) || !chars.All(name, func(c byte) bool { return chars.IsNamePart(c) || c == '-' }) {
		return p
	}
	if r.oddLabels == nil {
		r.oddLabels = map[string]string{}
	}
	if r.oddLabels[written] = name; strings.Contains(name, "-") {
		r.oddLabels[written] = `"` + name + `"`
		r.file.NoteIdiom("odd-labels", p.line)
	}
	label := p
	label.text = name
	r.emit(syntax.Label, label)
	return p.from(len(written) + 1)
}

// respellOddLabels writes the operands that name them, from a statement on, so that the grammar
// reads each as one symbol.
func (r *sourceReader) respellOddLabels(first int) {
	for i := first; i < len(r.file.Statements) && r.oddLabels != nil; i++ {
		s := &r.file.Statements[i]
		written := chars.LastOperand(s.Text)
		if symbol := r.oddLabels[written]; symbol != "" && (s.Kind == syntax.Operation || s.Kind == syntax.Directive && symbol[0] != '"') {
			s.Text = strings.TrimSuffix(s.Text, written) + symbol
		}
	}
}
