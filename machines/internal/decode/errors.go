package decode

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/parse/syntax"
)

// shapesShown is how many of a mnemonic's shapes an error lists.
const shapesShown = 6

// explain says why an instruction is not in the tables.
func (d *Decoder) explain(in *syntax.Instruction) error {
	var shapes []string
	for _, entry := range d.entries(in) {
		shapes = append(shapes, d.tables.Text(entry.Shape))
	}
	if shapes = append(shapes, d.pseudos()[in.Mnemonic].Shapes...); shapes == nil {
		return in.Span.Faultf("unknown %s instruction %q", in.Syntax, in.Mnemonic).Hinted(d.suggestMnemonic(in))
	}
	s := shape.Of(in, d.regs, &d.dialect.Notation)
	if unknown := cmp.Or(s.Unknown, d.misspeltRegister(in)); unknown != nil {
		return unknown.Span.Faultf("unknown register %q", unknown.Name).Hinted(syntax.Suggest(unknown.Name, d.registerNames()))
	}
	if len(in.Operands) == 0 {
		return &syntax.SpanError{Span: in.Span, Message: in.Mnemonic + " needs operands", Hint: shapesNear(s.Key, shapes)}
	}
	operands := syntax.Span{From: in.Operands[0].Span.From, To: len(in.Text)}
	return operands.Faultf("%s does not take the operands %s", in.Mnemonic, s.Key).Hinted(shapesNear(s.Key, shapes))
}

// suggestMnemonic looks first among those that start alike, since typing errors come late in a
// word, and then among those that end alike. A file may have many errors, so it looks no further.
func (d *Decoder) suggestMnemonic(in *syntax.Instruction) string {
	word, n := in.Mnemonic, min(len(in.Mnemonic), 2)
	var starts, ends []string
	for _, names := range []iter.Seq[string]{d.mnemonics(in.Syntax).Names(), maps.Keys(d.pseudos())} {
		for name := range names {
			if strings.HasPrefix(name, word[:n]) {
				starts = append(starts, name)
			} else if name[len(name)-1] == word[len(word)-1] {
				ends = append(ends, name)
			}
		}
	}
	if hint := syntax.Suggest(word, slices.Values(starts)); hint != "" {
		return hint
	}
	return syntax.Suggest(word, slices.Values(ends))
}

func (d *Decoder) registerNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range d.regs.Names {
			if d.regs.Operand(name) != 0 && !yield(name) {
				return
			}
		}
	}
}

// misspeltRegister finds a name that is nearly a register's, where that register would fit.
func (d *Decoder) misspeltRegister(in *syntax.Instruction) *syntax.Operand {
	for i := range in.Operands {
		o := &in.Operands[i]
		if !d.IsName(o) || len(o.Name) < 2 {
			continue
		}
		for name := range d.registerNames() {
			if name[0] != o.Name[0] || syntax.Suggest(o.Name, slices.Values([]string{name})) == "" {
				continue
			}
			if _, _, ok := d.find(Edited(in, func(in *syntax.Instruction) { in.Operands[i].Name = name })); ok {
				return o
			}
		}
	}
	return nil
}

// shapesNear lists the shapes that have most operands in common with a key.
func shapesNear(key string, shapes []string) string {
	wanted := strings.Split(key, ", ")
	distance := func(shape string) int {
		parts := strings.Split(shape, ", ")
		n := 2 * max(len(parts)-len(wanted), len(wanted)-len(parts))
		for i := range min(len(parts), len(wanted)) {
			if parts[i] != wanted[i] {
				n++
			}
		}
		return n
	}
	for i := range shapes {
		shapes[i] = cmp.Or(shapes[i], "no operands")
	}
	slices.SortStableFunc(shapes, func(a, b string) int { return cmp.Or(distance(a)-distance(b), len(a)-len(b)) })
	if more := len(shapes) - shapesShown; more > 0 {
		shapes = append(shapes[:shapesShown], fmt.Sprintf("and %d more", more))
	}
	return "it takes " + strings.Join(shapes, "; ")
}

// check refuses registers and numbers that have the right shape but cannot be encoded.
func (d *Decoder) check(in *syntax.Instruction, s *shape.Shape, binding *table.Binding) error {
	for _, check := range binding.Checks {
		slot, tied := &s.Slots[check.Slot], &s.Slots[check.SameAs]
		switch r := &d.regs.List[slot.Reg]; {
		case slot.Reg == 0:
		case !d.tables.Holds(check.Set, r.Whole):
			return &syntax.SpanError{Span: slot.Span, Message: fmt.Sprintf("%s cannot take %s here", in.Mnemonic, r.Name), Hint: d.allowed(check.Set, r.Shape)}
		case r.Whole != d.regs.List[tied.Reg].Whole:
			return &syntax.SpanError{Span: slot.Span, Message: fmt.Sprintf("%s needs %s again here", in.Mnemonic, d.regs.List[tied.Reg].Name)}
		}
	}
	for _, limit := range binding.Limits {
		slot := &s.Slots[limit.Slot]
		value := slot.Value
		if d.dialect.Wraps && value <= math.MaxUint32 && value > 0 {
			value = int64(int32(value))
		}
		if !slot.Symbolic && (value < limit.Min || value > limit.Max) {
			return slot.Span.Faultf("%d is out of range for %s", slot.Value, in.Mnemonic).Hinted(fmt.Sprintf("it takes %d to %d", limit.Min, limit.Max))
		}
	}
	return nil
}

// allowed names the registers of one shape that a set holds.
func (d *Decoder) allowed(set int, shape string) string {
	var names []string
	for _, r := range d.regs.List {
		if r.Shape == shape && d.tables.Holds(set, r.Whole) {
			names = append(names, r.Name)
		}
	}
	switch {
	case names == nil:
		return ""
	case len(names) > shapesShown:
		names = append(names[:3], "...", names[len(names)-1])
	}
	return "it takes " + strings.Join(names, ", ")
}
