package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// resolveTargets finds the statement to which each transfer goes.
func (p *Program) resolveTargets() {
	o := p.outline
	runs := p.addressRuns()
	indirect := false
	for i := range o.transfers {
		t := &o.transfers[i]
		switch {
		case t.Target == nil:
			indirect = indirect || t.Flow == isa.Jump
		case t.Target.Kind == syntax.Integer && p.File.Listing:
			t.To = p.atAddress(runs, t)
		case t.Target.Kind == syntax.Symbol && t.Target.Text != ".":
			t.To = o.FindLabel(t.Target.Text, t.at)
		default:
			t.To = p.atOffset(t)
		}
		if t.To != Nowhere {
			o.targeted[t.To] |= [...]reach{isa.Branch: branchedTo, isa.Jump: jumpedTo, isa.Call: called, isa.Halt: called}[t.Flow]
		}
	}
	if indirect {
		p.markTableTargets()
	}
}

// FindLabel returns the statement of a label among code, or Nowhere. It resolves a name as seen
// from a statement: 1b and 1f look backwards and forwards, and of a name defined twice, as in two
// pastes in one file, the nearer is meant, unless only the other is in the same routine: NASM's
// .loop is local to one.
func (o *outline) FindLabel(name string, from int) int {
	defined, before, after := o.labels.Around(name, from)
	switch {
	case o.labels[defined] == nil:
		if known, ok := o.folded()[strings.ToLower(name)]; ok {
			return o.FindLabel(known, from)
		}
		return Nowhere
	case before == Nowhere:
		return after
	case after == Nowhere:
		return before
	case name[0] == '.' && o.routineOf(before) != o.routineOf(after) && o.routineOf(before) == o.routineOf(from):
		return before
	case name[0] == '.' && o.routineOf(before) != o.routineOf(after) && o.routineOf(after) == o.routineOf(from):
		return after
	case from-before <= after-from:
		return before
	}
	return after
}

// routineOf numbers the stretches of statements between labels that are not local.
func (o *outline) routineOf(statement int) int {
	i, _ := slices.BinarySearch(o.routines, statement)
	return i
}

// foldLabels is empty unless the code may be for the textbooks' assemblers or MASM, which ignore case.
func (p *Program) foldLabels() map[string]string {
	if p.Compiled() || p.ISA.Classroom == nil && p.File.Syntax != syntax.Intel {
		return nil
	}
	return p.labels.Folded()
}

// addressRuns cuts a listing's operations where addresses start again, as they do in each
// section of an object file.
func (p *Program) addressRuns() (runs [][]int) {
	operations, start := p.operations, 0
	for i := 1; p.File.Listing && i <= len(operations); i++ {
		if i == len(operations) || p.File.Statements[operations[i]].Address < p.File.Statements[operations[i-1]].Address {
			runs, start = append(runs, operations[start:i]), i
		}
	}
	return runs
}

func (p *Program) atAddress(runs [][]int, t *Transfer) int {
	statements := p.File.Statements
	r, _ := slices.BinarySearchFunc(runs, t.at, func(run []int, at int) int { return run[len(run)-1] - at })
	run := runs[r]
	i, ok := slices.BinarySearchFunc(run, uint64(t.Target.Int), func(at int, address uint64) int {
		return cmp.Compare(statements[at].Address, address)
	})
	if !ok || p.unrelocated(t, run[i], i > 0 && run[i-1] == t.at) {
		return Nowhere
	}
	for i > 0 && statements[run[i-1]].Address == statements[run[i]].Address {
		i--
	}
	return run[i]
}

// unrelocated spots a call or tail call in an object file, whose target the linker has yet to
// fill in: it seems to go to itself, to the next instruction, or to address 0 under a name
// that the listing does not define.
func (p *Program) unrelocated(t *Transfer, to int, next bool) bool {
	if t.Flow == isa.Branch {
		return false
	}
	foreign := t.Target.Int == 0 && t.symbol != "" && p.labels[t.symbol] == nil
	return to == t.at || foreign || next && t.Flow != isa.Jump
}

// maxOffset is the furthest, in instructions, that a numeric branch offset is followed.
const maxOffset = 1024

// atOffset follows a target such as -8 or .+12, where all instructions have one size.
func (p *Program) atOffset(t *Transfer) int {
	offset, ok := byteOffset(t.Target)
	size := int64(p.ISA.InstructionBytes)
	if ok && offset == 0 {
		return t.at
	}
	if !ok || size == 0 || offset%size != 0 || max(offset, -offset) > maxOffset*size {
		return Nowhere
	}
	operations := p.operations
	length := func(i int) int64 {
		parts, _ := p.Decode(operations[i])
		return int64(max(1, len(parts))) * size
	}
	i, _ := slices.BinarySearch(operations, t.at)
	for ; offset < 0 && i > 0; i-- {
		offset += length(i - 1)
	}
	for ; offset > 0 && i < len(operations)-1; i++ {
		offset -= length(i)
	}
	if offset != 0 {
		return Nowhere
	}
	return operations[i]
}

func byteOffset(e *syntax.Expr) (int64, bool) {
	switch {
	case e.Kind == syntax.Integer:
		return e.Int, true
	case e.Kind == syntax.Symbol:
		return 0, e.Text == "."
	case e.Kind == syntax.Unary && e.Op == "-" && e.Left.Kind == syntax.Integer:
		return -e.Left.Int, true
	case e.Kind == syntax.Binary && e.Left.Text == "." && e.Right.Kind == syntax.Integer && e.Op == "+":
		return e.Right.Int, true
	case e.Kind == syntax.Binary && e.Left.Text == "." && e.Right.Kind == syntax.Integer && e.Op == "-":
		return -e.Right.Int, true
	}
	return 0, false
}

// markTableTargets finds the code labels that data mentions, to which indirect jumps may go.
func (p *Program) markTableTargets() {
	o := p.outline
	for _, i := range o.directives {
		directive, values := grammar.SplitDirective(p.File.Statements[i].Text)
		if syntax.EffectOf(directive) != syntax.EmitsData {
			continue
		}
		narrow := slices.Contains([]string{".byte", ".2byte", ".short", ".hword", ".half", ".value"}, directive)
		for value := range strings.SplitSeq(values, ",") {
			// Only the first name of an entry is a target: .long .L5-.L4
			name := strings.TrimLeft(value, " \t(")
			if end := strings.IndexAny(name, " \t+-)@"); end >= 0 {
				name = name[:end]
			}
			if o.labels[name] != nil && !o.declared[name] {
				label := o.FindLabel(name, i)
				if o.targeted[label] |= tabled; narrow {
					o.targeted[label] |= narrowlyTabled
				}
			}
		}
	}
}

// Callee is where a call or a tail call goes.
type Callee struct {
	Name  string // empty if it goes through a pointer, or the listing does not say
	Entry *Block // nil if it is not in the file
}

// IsKnown reports whether anything is known of it.
func (c Callee) IsKnown() bool { return c != Callee{} }

// Callee resolves a call or a jump. It looks through the stubs and tables of dynamic linking.
func (p *Program) Callee(statement int) Callee {
	t := p.TransferAt(statement)
	if t == nil {
		return Callee{}
	}
	symbol := t.symbol
	if before, _, ok := strings.Cut(p.File.Statements[statement].Text, "@GOTPCREL"); ok { // call *f@GOTPCREL(%rip)
		symbol = before[strings.LastIndexAny(before, " \t*[+")+1:]
	}
	entry := p.BlockAt(t.To)
	if entry != nil && symbol == "" {
		symbol = p.nameFrom(entry)
	}
	if entry == nil && (syntax.IsTemporary(symbol) || strings.Contains(symbol, "+0x")) || strings.HasPrefix(symbol, "*ABS*") {
		return Callee{}
	}
	name, suffix, _ := strings.Cut(symbol, "@")
	if entry == nil || suffix == "plt" {
		entry = p.entries()[name]
	}
	return Callee{syntax.Printable(plainName(symbol)), entry}
}

func (p *Program) findEntries() map[string]*Block {
	entries := make(map[string]*Block, len(p.Functions))
	for _, f := range p.Functions {
		if name, suffix, _ := strings.Cut(f.Name, "@"); name != "" && suffix != "plt" {
			entries[name] = f.Blocks[0]
		}
	}
	return entries
}
