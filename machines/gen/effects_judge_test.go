package main

// These tests hold every form's reads, writes and accesses to a source that owes nothing to
// LLVM: Zydis for x86-64, and for the others what changes when qemu runs the form.

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
)

// specimen is one form, as the product decodes a line and as an assembler encodes it.
type specimen struct {
	*isa.Instruction
	code []byte
}

// specimens returns a line for each form of each mnemonic.
func (j *oracle) specimens(t *testing.T) (all []specimen) {
	type form struct {
		mnemonic string
		index    int32
	}
	seen := map[form]bool{}
	for _, variants := range j.variants(j.dialect, j.findSeeds(j.dialect)) {
		for _, s := range variants {
			decoded, err := j.corpus.arch.Load().Decode(s.in)
			// A lock makes no new form, and LLVM takes one on instructions that cannot have it.
			if err != nil || len(decoded) != 1 || slices.Contains(s.in.Prefixes, "lock") {
				continue
			}
			if f := (form{s.in.Mnemonic, decoded[0].Form}); !seen[f] {
				seen[f], all = true, append(all, specimen{decoded[0], s.Bytes})
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no form was decoded")
	}
	return all
}

// differences gathers the forms that a second source disagrees with, by kind of difference.
type differences struct {
	excuses             []excuse
	compared, differing int
	unknown             map[string]bool     // mnemonics that the source could not judge
	examples            map[string][]string // one for each opcode
	opcodes             map[[2]string]bool
}

func newDifferences(excuses []excuse) *differences {
	return &differences{excuses: excuses, unknown: map[string]bool{}, examples: map[string][]string{}, opcodes: map[[2]string]bool{}}
}

// excuse is a difference in which the second source is the one that is wrong.
type excuse struct{ opcodes, kind string }

func (d *differences) add(s specimen, kinds []string) {
	kinds = slices.DeleteFunc(kinds, func(kind string) bool {
		return slices.ContainsFunc(d.excuses, func(e excuse) bool {
			return strings.HasPrefix(kind, e.kind) && regexp.MustCompile("^("+e.opcodes+")").MatchString(s.Opcode)
		})
	})
	if d.compared++; len(kinds) > 0 {
		d.differing++
	}
	for _, kind := range kinds {
		if key := [2]string{kind, s.Opcode}; !d.opcodes[key] {
			d.opcodes[key], d.examples[kind] = true, append(d.examples[kind], s.Opcode+": "+s.Syntax.Text)
		}
	}
}

func (d *differences) report(t *testing.T, of int) {
	t.Logf("%d of %d forms compared; %d differ", d.compared, of, d.differing)
	t.Logf("not compared: %s", strings.Join(slices.Sorted(maps.Keys(d.unknown)), " "))
	for _, kind := range slices.Sorted(maps.Keys(d.examples)) {
		t.Errorf("%s:\n%s", kind, strings.Join(d.examples[kind], "\n"))
	}
	if 2*d.compared < of {
		t.Error("most forms were not compared")
	}
}

// unitsOf returns the units that some accesses touch.
func unitsOf(accesses []isa.Access) map[isa.RegUnit]bool {
	units := map[isa.RegUnit]bool{}
	for _, access := range accesses {
		for _, unit := range access.Units {
			units[unit] = true
		}
	}
	return units
}

// specimensOf returns lines whose effects hang on a keyword or a value, not only on their form.
func (j *oracle) specimensOf(t *testing.T, lines []string) (all []specimen) {
	for i, insts := range j.probe.Assemble(j.dialect, lines) {
		decoded, err := j.decode(lines[i])
		if err != nil || len(insts) != 1 {
			t.Fatalf("%s: %d instructions, %v", lines[i], len(insts), err)
		}
		all = append(all, specimen{decoded[0], insts[0].Bytes})
	}
	return all
}
