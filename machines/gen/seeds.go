package main

import (
	"cmp"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// sample is a line that both LLVM and the product's parser accept.
type sample struct {
	*shape.Shape
	llvm.Inst
	in *syntax.Instruction
}

type key struct{ mnemonic, shape string }

func (s *sample) key() key { return key{s.in.Mnemonic, s.Key} }

// assemble returns a sample for each line, or nil.
func (g *generator) assemble(dialect int, lines []string) []*sample {
	samples := make([]*sample, len(lines))
	for i, insts := range g.probe.Assemble(dialect, lines) {
		// x87's waiting forms, such as fstsw, are a wait and then the instruction. Other
		// expansions are the product's to make.
		if len(insts) == 2 && insts[0].Opcode.Name == "WAIT" {
			insts = insts[1:]
		}
		if len(insts) != 1 {
			continue
		}
		if in, err := grammar.Instruction(g.Syntaxes[dialect], lines[i]); err == nil && !misleads(insts[0], in) {
			if s := shape.Of(in, g.regs.Registers, &g.Notation); s.Unknown == nil {
				samples[i] = &sample{s, insts[0], in}
			}
		}
	}
	return samples
}

// misleads reports whether a line is not what its key says: it has an x86 prefix that the key
// leaves out, LLVM took its mnemonic as a prefix and dropped the rest, or LLVM took a bare
// mnemonic for an opcode that needs operands.
func misleads(inst llvm.Inst, in *syntax.Instruction) bool {
	return slices.ContainsFunc(in.Prefixes, func(prefix string) bool { return !shape.IsKeyed(prefix) }) ||
		strings.HasSuffix(inst.Opcode.Name, "_PREFIX") && len(in.Operands) > 0 ||
		len(in.Operands) == 0 && len(inst.Opcode.Operands) > 0 && inst.Opcode.Operands[0].Class() >= 0 && (len(inst.Operands) == 0 || inst.Operands[0] == 0)
}

const maxRespellings = 6

// findSeeds returns one sample of each key, in order of key. Spellings of spellings are
// tried until no new key turns up.
func (g *generator) findSeeds(dialect int) []*sample {
	seeds, tried := map[key]*sample{}, map[string]bool{"": true}
	lines := append(g.synthesize(dialect), g.lines[dialect]...)
	for round := 0; len(lines) > 0; round++ {
		if round > maxRespellings {
			log.Fatalf("gen: there is no end to spellings such as %q", lines[len(lines)/2])
		}
		lines = slices.DeleteFunc(lines, func(line string) bool {
			old := tried[line]
			tried[line] = true
			return old
		})
		fresh := map[key]*sample{}
		for _, s := range g.assemble(dialect, lines) {
			if s != nil && seeds[s.key()] == nil && (fresh[s.key()] == nil || g.clarity(s) > g.clarity(fresh[s.key()])) {
				fresh[s.key()] = s
			}
		}
		maps.Copy(seeds, fresh)
		lines = nil
		for _, s := range inOrder(fresh) {
			lines = append(lines, g.spellings(s)...)
		}
	}
	return inOrder(seeds)
}

func inOrder(seeds map[key]*sample) []*sample {
	return slices.SortedFunc(maps.Values(seeds), func(a, b *sample) int {
		return cmp.Or(cmp.Compare(a.in.Mnemonic, b.in.Mnemonic), cmp.Compare(a.Key, b.Key))
	})
}

// clarity is highest for the sample that shows most of a form: its registers are distinct and
// ordinary, and its numbers are written out.
func (g *generator) clarity(s *sample) (score int) {
	for i, slot := range s.Slots {
		repeated := slices.ContainsFunc(s.Slots[:i], func(other shape.Slot) bool { return g.regs.overlap(slot.Reg, other.Reg) })
		switch r := &g.regs.List[slot.Reg]; {
		case slot.Expr != nil:
			score++
		case slot.Reg == 0 || repeated || r.Constant:
		case r.Group == table.Ordinary:
			score += 4
		default:
			score += 2
		}
	}
	return score
}

func (s *sample) replaced(span syntax.Span, text string) string {
	return s.in.Text[:span.From] + text + s.in.Text[span.To:]
}

// renamed returns the sample's text under each of the mnemonics.
func (s *sample) renamed(mnemonics ...string) (lines []string) {
	for _, mnemonic := range mnemonics {
		lines = append(lines, s.replaced(s.in.Span, mnemonic))
	}
	return lines
}

// synonyms returns the sample's text with the start of its mnemonic replaced as each pair says.
func (s *sample) synonyms(pairs [][2]string) (lines []string) {
	for _, pair := range pairs {
		if rest, ok := strings.CutPrefix(s.in.Mnemonic, pair[0]); ok {
			lines = append(lines, s.replaced(s.in.Span, pair[1]+rest))
		}
	}
	return lines
}

// without returns the sample's text without its first or last operand.
func (s *sample) without(operand int) string {
	text, operands := s.in.Text, s.in.Operands
	switch {
	case len(operands) == 0:
		return ""
	case operand == len(operands)-1:
		return strings.TrimRight(text[:operands[operand].Span.From], ", ")
	}
	return text[:operands[0].Span.From] + text[operands[1].Span.From:]
}
