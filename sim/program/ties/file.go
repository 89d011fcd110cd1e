package ties

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// CountsBytes returns the line of an instruction that reaches code or data by counting bytes, or 0.
// If there is one, no code may move and none may be added.
func (t *Ties) CountsBytes() int {
	if t.p.OffsetLine != 0 {
		return t.p.OffsetLine
	}
	for _, s := range t.p.File.Statements {
		if s.Kind == syntax.Operation {
			if in, err := grammar.Instruction(s.Syntax, s.Text); err == nil && t.p.ISA.CountsBytes(in) {
				return s.Line
			}
		}
	}
	return 0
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
