package ties

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// Room is how much code can be added before an instruction's label is out of its reach. Every
// statement counts as the most bytes that an assembler could make of it.
type Room struct {
	bytes []int64 // by statement
	tight []bool  // by statement: it lies under a span that may be at its limit already
	spans []reachSpan
}

// reachSpan is the statements between an instruction and the label that it names.
type reachSpan struct {
	first, last int
	slack       int64
}

// unknownBytes is the size of what cannot be measured: more than any reach.
const unknownBytes = 1 << 32

// farReach is the least with which compilers reach another section, and so leave it to the linker.
const farReach = 1 << 20

// Room measures the file, for a rewrite that makes no code more than a factor longer.
func (t *Ties) Room(factor int64) *Room {
	n, sections := len(t.p.File.Statements), t.sections
	r := &Room{bytes: make([]int64, n), tight: make([]bool, n)}
	offsets, sizes := make([]int64, n), map[*section]int64{}
	for i, in := range sections {
		r.bytes[i], offsets[i] = t.mostBytes(i), sizes[in]
		sizes[in] += r.bytes[i]
	}
	covering := make([]int, n+1) // by statement: tight spans that start there, less those that have just ended
	for _, i := range t.p.Operations() {
		s := &t.p.File.Statements[i]
		reach := t.p.ISA.Reach(grammar.Mnemonic(s.Syntax, s.Text), s.Text)
		if reach == 0 {
			continue
		}
		for label := range t.labelsNamed(i) {
			first, last := min(i, label), max(i, label)
			length := offsets[last] + r.bytes[last] - offsets[first]
			elsewhere := sections[label] != sections[i]
			if elsewhere { // it could be laid out anywhere
				first, last, length = 0, n-1, unknownBytes
			}
			if elsewhere && reach >= farReach || length*factor < reach {
				continue
			}
			if r.spans = append(r.spans, reachSpan{first, last, reach - length}); length >= reach {
				covering[first]++
				covering[last+1]--
			}
		}
	}
	depth := 0
	for i := range r.tight {
		depth += covering[i]
		r.tight[i] = depth > 0
	}
	return r
}

func (t *Ties) mostBytes(i int) int64 {
	s := &t.p.File.Statements[i]
	if s.Kind == syntax.Operation {
		parts, _ := t.p.Decode(i)
		return t.p.ISA.MostBytes(parts)
	}
	if s.Kind != syntax.Directive || t.p.RoleOf(i) == program.SectionChange {
		return 0
	}
	switch name, text := grammar.SplitDirective(s.Text); {
	case syntax.HasPrefix(name, ".align", ".p2align", ".balign"):
		first, _, _ := strings.Cut(text, ",")
		amount, err := grammar.Expr(first)
		if n, ok := amount.Constant(); err == nil && ok && syntax.HasPrefix(name, ".balign") {
			return min(n, unknownBytes)
		} else if err == nil && ok && uint64(n) < uint64(bits.Len(unknownBytes)) {
			return 1 << n
		}
	case syntax.EffectOf(name) == syntax.Inert:
		return 0
	}
	return unknownBytes
}

// Tight reports whether even a longer encoding of an instruction might put a label out of reach.
func (r *Room) Tight(statement int) bool { return r.tight[statement] }

// Take reserves room in a block for copies of it and some more bytes. It reports false if there is none.
func (r *Room) Take(b *program.Block, copies, more int64) bool {
	for _, bytes := range r.bytes[b.First:b.End] {
		more += copies * bytes
	}
	covers := func(s reachSpan) bool { return s.first < b.End && b.First <= s.last }
	if slices.ContainsFunc(r.spans, func(s reachSpan) bool { return covers(s) && s.slack <= more }) {
		return false
	}
	for i, s := range r.spans {
		if covers(s) {
			r.spans[i].slack -= more
		}
	}
	return true
}
