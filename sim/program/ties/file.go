package ties

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// CountsBytes returns the first instruction that reaches code or data by counting bytes, or nil.
// If there is one, no code may move and none may be added.
func (t *Ties) CountsBytes() *syntax.Statement {
	for i, s := range t.p.File.Statements {
		if s.Kind != syntax.Operation {
			continue
		}
		transfer := t.p.TransferAt(i)
		in, err := grammar.Instruction(s.Syntax, s.Text)
		if transfer != nil && transfer.Target != nil && transfer.Target.Kind != syntax.Symbol ||
			err == nil && (t.p.ISA.CountsBytes(in) || t.isAnchor(i) && !slices.ContainsFunc(in.Operands, isRelocated)) {
			return &s
		}
	}
	return nil
}

func isRelocated(op syntax.Operand) bool {
	return op.Value != nil && op.Value.Kind == syntax.Relocation
}

// Unsupported says why no part of a file can safely be rewritten, or returns "".
func (t *Ties) Unsupported() string {
	if line := t.p.File.Conditional; line != 0 {
		return fmt.Sprintf("%s is a conditional, so other code may be assembled than is seen here; use the preprocessor's output, or remove it", t.p.File.NameLines(line))
	}
	// Bundles are a variant of any instruction set.
	variant := regexp.MustCompile(`^\.(` + strings.TrimSuffix("bundle_align_mode|"+t.p.ISA.Variants, "|") + `)`)
	for _, s := range t.p.File.Statements {
		if s.Kind == syntax.Directive && variant.MatchString(strings.ToLower(s.Text)) {
			return fmt.Sprintf("%s chooses a variant of the instruction set whose rules are not known", t.p.File.NameLines(s.Line))
		}
	}
	if t.p.ISA.Doubt != nil && t.p.Compiled() {
		return t.p.ISA.Doubt(t.Mentions)
	}
	return ""
}
