package disassemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// implementation picks one of the functions whose addresses an IFUNC's resolver works out, as the resolver
// would on the machine: the one with the widest vectors of those that it can run.
func (r *reader) implementation(resolver object.Symbol) (object.Symbol, bool) {
	d, t := r.decoder(), newTracker()
	t.walk(r.file.Syntax, d.sweep(resolver), func(*exit, value) {})
	type candidate struct {
		object.Symbol
		merit int
	}
	var all []candidate
	for _, address := range slices.Compact(slices.Sorted(slices.Values(t.formed))) {
		if s, ok := r.pieceAt(address); ok && s.Address == address && address != 0 && r.isWork(s) && s.Size <= MaxWhole {
			all = append(all, candidate{s, r.merit(d.decode(s))})
		}
	}
	if all == nil {
		r.notes = append(r.notes, r.title(resolver)+" is an IFUNC, and this is only its resolver, which does not show what it picks")
		return object.Symbol{}, false
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.merit, a.merit) })
	note := fmt.Sprintf("%s is an IFUNC, for which the loader is taken to pick %s", r.title(resolver), r.title(all[0].Symbol))
	var others []string
	for _, c := range all[1:] {
		others = append(others, r.title(c.Symbol))
	}
	if others != nil {
		note += "; --region can name another: " + strings.Join(others, ", ")
	}
	r.notes = append(r.notes, note)
	return all[0].Symbol, true
}

// vectorMarks are what the instructions of each extension show, from the least preferred. The C library
// keeps 512-bit registers for the few processors that they do not slow.
var vectorMarks = [...]string{"%xmm", ".16b", "vsetvl", "pcmpistr", "%zmm", "%ymm", "%k", "whilelo"}

// merit is least for a function that the machine cannot run, or that is for transactional memory.
func (r *reader) merit(f *function) (merit int) {
	wide := false
	for _, in := range f.code {
		for i, mark := range vectorMarks {
			if strings.Contains(in.Text, mark) {
				merit, wide = max(merit, i+1), wide || mark == "%zmm"
			}
		}
		// A model gives figures even to the narrow forms of AVX-512 that its processor lacks, but not to the wide ones.
		isEVEX := r.file.Syntax == syntax.ATT && in.Bytes[0] == 0x62
		if in.Text == "xtest" || !r.runs(in.Text) || isEVEX && !r.runs("vpaddd %zmm0, %zmm1, %zmm2") {
			return -1
		}
	}
	if wide {
		return 1 + slices.Index(vectorMarks[:], "%zmm")
	}
	return merit
}

func (r *reader) runs(text string) bool {
	parsed, err := grammar.Instruction(r.file.Syntax, text)
	if err != nil {
		return false
	}
	parts, err := r.isa.Decode(parsed)
	return err == nil && (r.Runs == nil || r.Runs(r.isa, parts[0]))
}
