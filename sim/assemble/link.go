package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// link supplies the symbols that are missing, places the sections, and resolves every value.
// It reports the errors that are in a statement, and returns any other.
func (a *assembler) link() error {
	a.sections = slices.DeleteFunc(a.sections, (*section).discarded)
	referenced, err := a.supplyMissing()
	if err != nil {
		return err
	}
	a.chooseData(referenced)
	if err := a.placeSections(); err != nil {
		return err
	}
	a.StringsInText = map[uint64]bool{}
	for _, s := range a.sections {
		for _, d := range s.data {
			if !a.report(d.statement, a.storeDatum(&d)) {
				return nil
			}
		}
		for i := 0; !s.text && i < len(s.items); i++ {
			if !a.report(s.items[i].statement, a.storeInstruction(&s.items[i])) {
				return nil
			}
		}
	}
	a.Instructions = make([]Instruction, len(a.items))
	for slot := range a.items {
		it, next := &a.items[slot], Finished
		if slot+1 < len(a.items) && a.items[slot+1].section == it.section {
			next = int32(slot + 1)
		}
		if !a.report(it.statement, a.resolve(it, &a.Instructions[slot], next)) {
			return nil
		}
	}
	a.chooseEntry(referenced)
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
			if supplied, err = a.supplyBuiltIn(name); !supplied && a.Bare && isData && !strings.HasPrefix(name, "$") {
				// Small addresses fit in an instruction, as in ld x1, A(x0).
				assumed = append(assumed, name)
				a.define(name, at, &syntax.Expr{Int: int64(len(assumed)) << 8})
			}
		})
	}
	for _, s := range a.sections {
		for i := range s.items {
			it := &s.items[i]
			isData := a.Bare && a.namesData(it)
			supply(it.numbers[0], it.site, isData)
			supply(it.label, it.site, false)
			if a.leavesSnippet(it) {
				exits = append(exits, it.label.Text)
				a.define(it.label.Text, site{it.statement, s, s.size}, nil)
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
	return a.Bare && isSymbol(it.label) && it.label.Text != "." && it.Results[0] == ZeroReg &&
		a.find(it.label.Text, it.statement) == nil && a.suggest(it.label.Text) == ""
}

// namesData reports whether a symbol in an instruction can only be the address of data.
func (a *assembler) namesData(it *item) bool {
	text := a.File.Statements[it.statement].Text
	return it.accesses || strings.Contains(text, "#") || hasWord("la lla dla lui", grammar.Mnemonic(a.File.Syntax, text))
}

// chooseData puts the data where SPIM's bare machine does, if a program can reach it in no other way.
func (a *assembler) chooseData(referenced map[string]bool) {
	data := a.byName[".data"]
	if a.Dialect.Key != "spim" || !a.survey.ReachesBareData() || data == nil || data.fixed || data.size == 0 {
		return
	}
	for name := range referenced {
		if s := a.find(name, 0); s != nil && s.section == data && s.value == nil {
			return
		}
	}
	a.Dialect.Data = a.Dialect.static
	a.Notes = append(a.Notes, "the data is taken to start at 0x10000000, as on SPIM's bare machine, since the program reaches it only by that address")
}

func (a *assembler) placeSections() error {
	d := a.Dialect
	// The program's own .data comes first, at the address that its simulator's manual gives.
	if i := slices.Index(a.sections, a.byName[".data"]); i > 0 {
		a.sections = slices.Insert(slices.Delete(a.sections, i, i+1), 0, a.byName[".data"])
	}
	a.Text = Span{d.text, d.text}
	if a.Bare {
		const snippetText = 0x0040_0000 // clear of the small addresses that slides give their data
		a.Text = Span{snippetText, snippetText}
	}
	a.Static = Span{d.static, d.static + d.slack}
	dataEnd := d.Data
	for _, s := range a.sections {
		switch {
		case s.text && s.fixed: // placeKernel's
		case s.text:
			if err := a.moveText(s.start); err != nil {
				return err
			}
			s.base = alignUp(a.Text.To, s.alignment)
			a.Text.To, a.TextEnd = s.base+alignUp(s.size, 4), s.base+s.size
			a.items = append(a.items, s.items...)
		case !s.fixed:
			s.base = alignUp(dataEnd, s.alignment)
			dataEnd = s.base + s.size
		case s.base >= d.Data && s.base < d.Data+MaxMemory:
			dataEnd = max(dataEnd, s.base+s.size)
		default:
			a.Static = Span{min(a.Static.From, s.base&^(PageBytes-1)), max(a.Static.To, alignUp(s.base+s.size, PageBytes))}
		}
		if s.text && s.data != nil || s.text && s.size > 4*uint64(len(s.items)) && a.survey.Has(".zero") {
			a.DataInText = true
		}
	}
	switch {
	case a.items == nil:
		return fmt.Errorf("%s: there are no instructions to execute", a.File.Name)
	case a.Text.To-a.Text.From > MaxMemory/2 || dataEnd-d.Data > 2*MaxMemory:
		return fmt.Errorf("%s: the program's sections are together beyond the limit of %d MiB", a.File.Name, MaxMemory>>20)
	}
	a.DataEnd, a.Heap = dataEnd, max(d.heap, alignUp(dataEnd, 16))
	a.indexSlots()
	if err := a.placeKernel(); err != nil {
		return err
	}
	for i, statement := range a.File.Statements {
		if s := a.bySite[i]; statement.Kind == syntax.Label && !s.section.discarded() {
			labels := &a.Labels
			if s.section.text {
				labels = &a.CodeLabels
			}
			*labels = append(*labels, Label{syntax.Printable(statement.Text), s.address(), s.section.base + s.section.size})
		}
	}
	return nil
}

// moveText goes on to the address that a .text gives, if it gives one.
func (a *assembler) moveText(start *site) error {
	switch {
	case start == nil:
	case a.Text.From == a.Text.To:
		a.Text = Span{start.offset, start.offset}
	case start.offset < a.Text.To:
		return a.ErrorIn(start.statement, syntax.Faultf("the code before this already reaches %#x", a.Text.To).Hinted("put the stretches of code in order of address"))
	default:
		a.Text.To = start.offset
	}
	return nil
}

// indexSlots maps each grain of text, and the one after, to the instruction that control reaches
// from there. Running off the end of a section finishes the program.
func (a *assembler) indexSlots() {
	grain := a.grain()
	a.slots = slices.Repeat([]int32{Finished}, int((a.Text.To-a.Text.From)/grain)+1)
	var from uint64
	for slot, it := range a.items {
		start := (it.address() - a.Text.From) / grain
		for from = max(from, (it.section.base-a.Text.From)/grain); from <= start; from++ {
			a.slots[from] = int32(slot)
		}
		if uint64(it.Code.Size) > grain {
			a.slots[from] = midway
			from++
		}
	}
}

func (a *assembler) storeDatum(d *datum) error {
	value, err := a.evaluate(d.value, d.site, 0)
	switch {
	case err != nil:
		return spanned(err, d.span)
	case d.bytes != "":
		a.Data = append(a.Data, Datum{d.address(), 1, d.bytes})
		if d.section.text {
			a.StringsInText[d.address()] = true
		}
	case value != 0:
		a.store(d.address(), d.size, d.count, value)
	default:
		return nil
	}
	if d.section.text {
		a.Code = append(a.Code, a.Data[len(a.Data)-1])
	}
	return nil
}

// store adds count copies of a value of size bytes to the data.
func (a *assembler) store(address uint64, size int, count uint64, value int64) {
	a.Data = append(a.Data, Datum{address, count, a.InMemory(uint64(value), size)})
}

func spanned(err error, span syntax.Span) error {
	placed := syntax.SpanError{Message: err.Error()}
	if inner, ok := err.(*syntax.SpanError); ok {
		placed = *inner
	}
	placed.Span = span
	return &placed
}

// storeInstruction puts among the data an instruction that the program will copy, or jump to there.
func (a *assembler) storeInstruction(it *item) error {
	var in Instruction
	err := a.resolve(it, &in, Finished)
	a.store(in.Address, int(in.Code.Size), 1, int64(in.Code.Word))
	return err
}

// resolve finishes an instruction, given the slot that follows it.
func (a *assembler) resolve(it *item, in *Instruction, next int32) error {
	*in = it.Instruction
	in.Address, in.Statement = it.address(), it.statement
	for i, field := range []*uint64{&in.Imm, &in.Extra} {
		value, err := a.evaluate(it.numbers[i], it.site, 0)
		if err != nil {
			return a.atSymbol(err, it, it.numbers[i])
		}
		*field += uint64(value)
	}
	if it.shift != 0 {
		in.Imm = uint64(int32(in.Imm << it.shift))
	}
	if it.Syntax.Mnemonic == "auipc" {
		in.Imm += in.Address
	}
	in.Imm = a.Narrow(in.Imm)
	in.Next, in.Target = next, Finished
	if !it.transfers {
		return cmp.Or(a.checkRange(it), a.encode(it, in, 0))
	}
	if in.Extra, in.Delayed = in.Address+uint64(it.Code.Size), a.DelaySlot && in.Next != Finished; in.Delayed {
		in.Extra += 4
	}
	return a.resolveTarget(it, in)
}

func (a *assembler) resolveTarget(it *item, in *Instruction) error {
	if it.label == nil {
		return a.encode(it, in, 0)
	}
	value, err := a.evaluate(it.label, it.site, 0)
	if err != nil {
		return a.atSymbol(err, it, it.label)
	}
	// A plain number is an offset: in bytes on RISC-V, and in instructions after a MIPS branch.
	address, here := uint64(value), it.address()
	if _, err := a.absolute(it.label, it.site); it.skips {
		address = here + uint64(it.Code.Size) + 4
	} else if err == nil && a.Dialect.Arch == riscv.Arch {
		address += here
	} else if err == nil && it.Syntax.Mnemonic[0] == 'b' {
		address = here + 4 + 4*address
	}
	var ok bool
	if in.Target, ok = a.SlotAt(address); !ok {
		return a.atSymbol(syntax.Faultf("%s is not the address of an instruction", it.label), it, it.label)
	}
	in.Direct = true
	return a.encode(it, in, int64(address-here))
}

// checkRange matches an instruction again if it was trusted with a symbol that is now known.
func (a *assembler) checkRange(it *item) error {
	if _, literal := it.numbers[0].Constant(); literal || a.Bare || it.parts > 1 || it.Form != nil {
		return nil
	}
	a.here, a.linked = it.site, true
	if _, err := a.front.expand(it.Syntax); err != nil {
		return a.atSymbol(err, it, it.numbers[0])
	}
	return nil
}

// atSymbol points an error at the first name in an expression, where the statement spells it.
func (a *assembler) atSymbol(err error, it *item, e *syntax.Expr) error {
	at := 0
	symbolsIn(e, func(name string) {
		at = cmp.Or(at, max(0, strings.LastIndex(a.File.Statements[it.statement].Text, name)))
	})
	return spanned(err, syntax.Span{From: at, To: at})
}

// chooseEntry starts at _start or main, else at the top. RARS and MARS always start at the top,
// so code above that label that nothing else can reach, or that calls it, is run first.
func (a *assembler) chooseEntry(referenced map[string]bool) {
	name := a.survey.Entry()
	a.EntryAddress = a.Text.From
	if a.EntersMain = name == "main"; name == "" || !a.first(name).section.text {
		return
	}
	labelled, reached := false, false
	for _, statement := range a.File.Statements[:a.items[0].statement] {
		if statement.Kind == syntax.Label && a.first(statement.Text).section == a.items[0].section {
			labelled, reached = true, reached || referenced[statement.Text]
		}
	}
	if !a.Dialect.GNU && (!labelled || !reached && referenced[name]) {
		return
	}
	start := a.first(name)
	a.EntryAddress = start.address()
	a.Entry, _ = a.SlotAt(a.EntryAddress)
}
