package execute

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// link supplies the symbols that are missing, places the sections, and resolves every value.
func (a *assembler) link() error {
	a.sections = slices.DeleteFunc(a.sections, (*section).discarded)
	referenced, err := a.supplyMissing()
	if err != nil {
		return err
	}
	if err := a.placeSections(); err != nil {
		return err
	}
	for _, s := range a.sections {
		for _, d := range s.data {
			if err := a.storeDatum(&d); err != nil {
				return errorAt(a.file, d.statement, err)
			}
		}
	}
	a.code = make([]instruction, len(a.items))
	for slot := range a.items {
		if err := a.resolve(int32(slot)); err != nil {
			return errorAt(a.file, a.items[slot].statement, err)
		}
	}
	a.findServices()
	a.chooseEntry(referenced)
	a.startRegisters()
	return nil
}

// supplyMissing defines what it can of the undefined names, and returns every name in use.
func (a *assembler) supplyMissing() (referenced map[string]bool, err error) {
	referenced = map[string]bool{}
	var assumed, exits []string
	supply := func(e *syntax.Expr, at site, isData bool) {
		symbolsIn(e, func(name string) {
			if referenced[name] = true; err != nil || name == "." || a.find(name, at.statement) != nil {
				return
			}
			a.here = at
			var supplied bool
			if supplied, err = a.supplyBuiltIn(name); !supplied && a.bare && isData && !strings.HasPrefix(name, "$") {
				// Small addresses fit in an instruction, as in ld x1, A(x0).
				assumed = append(assumed, name)
				a.define(name, at, &syntax.Expr{Int: int64(len(assumed)) << 8})
			}
		})
	}
	for _, s := range a.sections {
		for i := range s.items {
			it := &s.items[i]
			isData := a.bare && a.namesData(it)
			supply(it.numbers[0], it.site, isData)
			supply(it.target, it.site, false)
			if a.leavesSnippet(it) {
				exits = append(exits, it.target.Text)
				a.define(it.target.Text, site{it.statement, s, s.size}, nil)
			}
		}
		for _, d := range s.data {
			supply(d.value, d.site, false)
		}
	}
	if assumed != nil {
		a.Notes = append(a.Notes, "undefined symbols are taken as zeroed data, 256 bytes apart from address 256: "+strings.Join(assumed, ", "))
	}
	if exits != nil {
		a.Notes = append(a.Notes, "undefined labels are taken to be after the last instruction: "+strings.Join(exits, ", "))
	}
	return referenced, err
}

// leavesSnippet reports whether an instruction goes to a label that the slide does not show.
// One that resembles a label that it does show is a slip, and one that is called would return.
func (a *assembler) leavesSnippet(it *item) bool {
	return a.bare && isSymbol(it.target) && it.target.Text != "." && it.code.results[0] == sinkReg &&
		a.find(it.target.Text, it.statement) == nil && a.suggest(it.target.Text) == ""
}

// namesData reports whether a symbol in an instruction can only be the address of data.
func (a *assembler) namesData(it *item) bool {
	text := a.file.Statements[it.statement].Text
	class := it.code.class
	return class == loads || class == stores || strings.Contains(text, "#") || hasWord("la lla dla lui", grammar.Mnemonic(a.file.Syntax, text))
}

func (a *assembler) placeSections() error {
	d := a.dialect
	// The program's own .data comes first, at the address that its simulator's manual gives.
	slices.SortStableFunc(a.sections, func(x, y *section) int { return cmp.Compare(truth(x.name != ".data"), truth(y.name != ".data")) })
	a.text = span{d.text, d.text}
	if a.bare {
		a.text = span{rars().text, rars().text}
	}
	a.dataEnd, a.static = d.data, span{d.static, d.static + d.slack}
	for _, s := range a.sections {
		switch {
		case s.text:
			s.base = alignUp(a.text.to, s.alignment)
			a.text.to = s.base + alignUp(s.size, 4)
			a.items = append(a.items, s.items...)
		case !s.fixed:
			s.base = alignUp(a.dataEnd, s.alignment)
			a.dataEnd = s.base + s.size
		case s.base >= d.data && s.base < d.data+MaxMemory:
			a.dataEnd = max(a.dataEnd, s.base+s.size)
		default:
			a.static = span{min(a.static.from, s.base&^(pageBytes-1)), max(a.static.to, alignUp(s.base+s.size, pageBytes))}
		}
		if s.text && s.data != nil || s.text && s.size > 4*uint64(len(s.items)) && a.survey.directives[".zero"] {
			a.readableText = span{a.text.from, alignUp(a.text.to, pageBytes)}
		}
	}
	switch {
	case a.items == nil:
		return fmt.Errorf("%s: %w", a.file.Name, errNoCode)
	case a.text.to-a.text.from > MaxMemory/2 || a.dataEnd-d.data > 2*MaxMemory:
		return fmt.Errorf("%s: the program's sections are together beyond the limit of %d MiB", a.file.Name, MaxMemory>>20)
	}
	a.heap, a.stack = max(d.heap, alignUp(a.dataEnd, 16)), span{stackTop - MaxStack, stackTop}
	a.indexSlots()
	for i, statement := range a.file.Statements {
		if s := a.bySite[i]; statement.Kind == syntax.Label && !s.section.text && !s.section.discarded() {
			a.labels = append(a.labels, label{syntax.Printable(statement.Text), s.section.base + s.offset})
		}
	}
	return nil
}

// indexSlots maps each word of text, and the one after, to the instruction that control reaches
// from there. Running off the end of a section finishes the program.
func (a *assembler) indexSlots() {
	a.slots = slices.Repeat([]int32{finished}, int(a.text.to-a.text.from)/4+1)
	var from uint64
	for slot, it := range a.items {
		word := (it.section.base + it.offset - a.text.from) / 4
		for from = max(from, (it.section.base-a.text.from)/4); from <= word; from++ {
			a.slots[from] = int32(slot)
		}
	}
}

func (a *assembler) storeDatum(d *datum) error {
	address := d.section.base + d.offset
	for i := range len(d.bytes) {
		a.memory.poke(address+uint64(i), 1, uint64(d.bytes[i]))
	}
	value, err := a.evaluate(d.value, d.site, 0)
	if err != nil {
		return spanned(err, d.span)
	}
	for i := uint64(0); value != 0 && i < d.count; i++ {
		a.memory.poke(address+i*uint64(d.size), d.size, uint64(value))
	}
	return nil
}

func spanned(err error, span syntax.Span) error {
	placed := syntax.SpanError{Message: err.Error()}
	if inner, ok := err.(*syntax.SpanError); ok {
		placed = *inner
	}
	placed.Span = span
	return &placed
}

// resolve finishes the instruction in a slot.
func (a *assembler) resolve(slot int32) error {
	it, in := &a.items[slot], &a.code[slot]
	*in = it.code
	address := it.section.base + it.offset
	for i, field := range []*uint64{&in.imm, &in.extra} {
		value, err := a.evaluate(it.numbers[i], it.site, 0)
		if err != nil {
			return a.atSymbol(err, it, it.numbers[i])
		}
		*field += uint64(value)
	}
	if it.shift != 0 {
		in.imm = extend32(in.imm << it.shift)
	}
	if it.syntax.Mnemonic == "auipc" {
		in.imm += address
	}
	in.imm = a.narrow(in.imm)
	in.next, in.target = finished, finished
	if int(slot)+1 < len(a.items) && a.items[slot+1].section == it.section {
		in.next = slot + 1
	}
	if in.class == branches || in.class == jumps {
		in.delayed = a.DelaySlot && in.next != finished
		in.extra = address + 4 + 4*truth(in.delayed)
		return a.resolveTarget(it, in)
	}
	return a.checkRange(it)
}

func (a *assembler) resolveTarget(it *item, in *instruction) error {
	if it.target == nil {
		return nil
	}
	value, err := a.evaluate(it.target, it.site, 0)
	if err != nil {
		return a.atSymbol(err, it, it.target)
	}
	// A plain number is an offset: in bytes on RISC-V, and in instructions after a MIPS branch.
	address, here := uint64(value), it.section.base+it.offset
	if _, err := a.absolute(it.target, it.site); err == nil && a.dialect.arch == isa.RISCV {
		address += here
	} else if err == nil && it.syntax.Mnemonic[0] == 'b' {
		address = here + 4 + 4*address
	}
	var ok bool
	if in.target, ok = a.slotAt(address); !ok {
		return a.atSymbol(faultf("%s is not the address of an instruction", it.target), it, it.target)
	}
	in.direct = true
	return nil
}

// checkRange matches an instruction again if it was trusted with a symbol that is now known.
func (a *assembler) checkRange(it *item) error {
	if _, literal := it.numbers[0].Constant(); literal || a.bare || it.parts > 1 || it.form != nil {
		return nil
	}
	a.here, a.linked = it.site, true
	if _, err := a.front.expand(it.syntax); err != nil {
		return a.atSymbol(err, it, it.numbers[0])
	}
	return nil
}

// atSymbol points an error at the first name in an expression, where the statement spells it.
func (a *assembler) atSymbol(err error, it *item, e *syntax.Expr) error {
	at := 0
	symbolsIn(e, func(name string) {
		at = cmp.Or(at, max(0, strings.LastIndex(a.file.Statements[it.statement].Text, name)))
	})
	return spanned(err, syntax.Span{From: at, To: at})
}
