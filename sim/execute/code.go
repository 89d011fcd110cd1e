package execute

// Code is in memory, where a program may change it or write more. A slot therefore stands for one
// word at one address, and an address may have several.
//
// Until the program stores to its text or jumps outside it, slots are simply followed. From then on
// (process.RewroteReg) each is compared with memory before it runs, and gives way to the slot for
// the word that is there now. That depends only on the process, so rewinding needs nothing more.
//
// A slot is decoded when it is first reached, which is also how an executable is run without decoding
// all of it. An engine needs every slot beforehand, so a Stream is given an image to which a run with
// no pipeline has added the code that it met.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pipescope/pipescope/parse/binary/disasm"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/system"
	"github.com/pipescope/pipescope/sim/program"
)

// Limits on the instructions that are decoded from memory, in an executable and in a program from source.
const maxDecoded, maxWritten = 1 << 20, 1 << 16

// version is a word of machine code at an address.
type version struct {
	address uint64
	word    uint32
}

// finding is a version that is to have a slot, and the statement that answers for it: the one that it
// replaces, or the jump that led to it.
type finding struct {
	version
	statement int
	replaces  int // how many were found at its address before it
}

// decoded is an image's index of its slots by what memory holds.
type decoded struct {
	assembled int              // slots that came from source, which are the first
	words     []uint32         // beside code
	first     map[uint64]int32 // by address
	versions  map[version]int32
	decoder   *assemble.Decoder // nil unless the image may grow
	rewrites  bool              // some are for code that the program writes
}

// growing returns a copy of an image to which slots can be added.
func (im *Image) growing() *Image {
	grown, x := *im, *im.Executable
	grown.Executable, x.Instructions = &x, slices.Clone(x.Instructions)
	grown.code, grown.called, grown.listing, grown.words = slices.Clone(im.code), slices.Clone(im.called), slices.Clone(im.listing), slices.Clone(im.words)
	grown.first, grown.versions, grown.decoder = map[uint64]int32{}, map[version]int32{}, x.Decoder()
	maps.Copy(grown.first, im.first)
	maps.Copy(grown.versions, im.versions)
	return &grown
}

// known returns a slot for an address, if there is one yet.
func (im *Image) known(address uint64) (slot int32, ok bool) {
	if slot, ok = im.first[address]; ok {
		return slot, true
	}
	if im.isData(address) {
		return assemble.Finished, false
	}
	return im.SlotAt(address)
}

// isData reports whether an address is in a source's text, and has no instruction from the source.
func (im *Image) isData(address uint64) bool {
	if !im.DataInText || im.Dialect.Textbook || !im.Text.Holds(address) {
		return false
	}
	slot, ok := im.SlotAt(address)
	return ok && (slot < 0 || im.Instructions[slot].Address != address)
}

// enteringData returns an image in which control reaches the data in the text, which the assembler
// passes over. A branch goes there whatever it holds, but running into it needs an instruction
// that is not the start of a string.
func (im *Image) enteringData() *Image {
	im = im.growing()
	runsInto := func(address uint64) bool {
		word := wordAt(&im.start, address)
		_, ok := im.Disassemble(address, word)
		return ok && word != 0 && im.isData(address) && !im.StringsInText[address]
	}
	for slot, it := range im.Instructions[:im.assembled] {
		if after := it.Address + uint64(it.Code.Size); runsInto(after) {
			next := im.reach(after, it.Statement)
			im.code[slot].Next = next
		}
		if it.Direct && it.Code.Word != 0 {
			if _, address, ok := im.decoder.Decode(it.Address, it.Code.Word); ok && im.isData(address) {
				target := im.reach(address, it.Statement)
				im.code[slot].Target = target
			}
		}
	}
	if runsInto(im.EntryAddress) {
		im.Entry = im.reach(im.EntryAddress, im.Instructions[max(im.Entry, 0)].Statement)
	}
	im.decoder = nil
	return im
}

// reserve adds a slot that is yet to be decoded.
func (im *Image) reserve(address uint64, statement int) int32 {
	slot := int32(len(im.code))
	if _, ok := im.known(address); !ok {
		im.first[address] = slot
	}
	im.Instructions = append(im.Instructions, assemble.Instruction{Syntax: &syntax.Instruction{}, Address: address, Statement: statement})
	im.code, im.called, im.words = append(im.code, instruction{}), append(im.called, nil), append(im.words, 0)
	im.blank(slot, meaning{class: undecoded})
	return slot
}

// blank makes a slot one that has no operands, and leads nowhere.
func (im *Image) blank(slot int32, m meaning) {
	sink := [...]assemble.Reg{process.SinkReg, process.SinkReg, process.SinkReg}
	im.code[slot] = instruction{meaning: m, Operands: assemble.Operands{Next: assemble.Finished, Target: assemble.Finished, Results: sink}, ports: [4]uint8{0, 1, 2, 3}}
}

// reach is known, but it reserves a slot if need be.
func (im *Image) reach(address uint64, statement int) int32 {
	if slot, ok := im.known(address & im.AddressMask); ok {
		return slot
	}
	return im.reserve(address&im.AddressMask, statement)
}

// decode fills in a reserved slot.
func (im *Image) decode(slot int32, word uint32) {
	address, statement := im.Instructions[slot].Address, im.Instructions[slot].Statement
	im.words[slot], im.versions[version{address, word}] = word, slot
	it, target, ok := im.decoder.Decode(address, word)
	if im.isSemihosting(address, word) {
		const ecall = 0x73
		it, _, _ = im.decoder.Decode(address, ecall)
		it.BuiltIn, im.called[slot] = system.Semihosting, system.Function(system.Semihosting)
	}
	if !ok || it.Syntax.Mnemonic == "unimp" {
		im.blank(slot, performing(func(c *core, _ *instruction) {
			c.Raise(sim.IllegalInstruction, uint64(word), c.image.illegal(address, word))
		}))
		return
	}
	it.Statement, it.Next, it.Target = statement, im.reach(address+im.Length(word), statement), assemble.Finished
	if it.Delayed = it.Delayed && it.Next >= 0; it.Direct {
		it.Target = im.reach(target, statement)
	}
	im.Instructions[slot], im.code[slot] = it, im.bind(&it)
}

func (im *Image) illegal(address uint64, word uint32) error {
	fault := syntax.Faultf("illegal instruction: %s at %#x", hexOf(uint64(word), uint8(im.Length(word))), address)
	text, ok := im.Disassemble(address, word)
	if !ok && im.File.Syntax == syntax.RISCV && im.WordBytes == 8 {
		text, _, ok = disasm.Disassemble(disasm.RISCV, address, []byte(im.InMemory(uint64(word), 4)))
	}
	if ok && text != "unimp" {
		return fault.Hinted("it is " + text + ", which pipescope does not execute; docs/programs.md lists what it does")
	}
	if wordAt(&im.start, address) != word && im.Text.Holds(address) {
		return fault.Hinted("the program has stored over its own code; if it did not mean to, check the addresses of its stores")
	}
	return fault
}

// wordAt returns the machine code at an address.
func wordAt(p *process.Process, address uint64) uint32 {
	first := uint32(p.Fetch(address))
	switch {
	case p.Exe.BigEndian:
		return first<<16 | uint32(p.Fetch(address+2))
	case p.Exe.Length(first) == 2:
		return first
	}
	return first | uint32(p.Fetch(address+2))<<16
}

// suspect reports whether a slot may not be what memory now holds.
func (c *core) suspect(in *instruction) bool {
	return in.class == undecoded || c.Regs[process.RewroteReg] != 0
}

// current returns the slot for the word that is now at a slot's address. If there can be none, it
// fails and returns the slot that it was given.
func (c *core) current(slot int32) int32 {
	im := c.image
	address, statement, fresh := im.Instructions[slot].Address, im.Instructions[slot].Statement, im.code[slot].class == undecoded
	if !im.Text.Holds(address) {
		c.Rewrote()
	}
	now := version{address, wordAt(&c.Process, address)}
	if c.writers != nil {
		c.noteChangedCode(now)
	}
	if !fresh && im.words[slot] == now.word {
		return slot
	}
	if other, ok := im.versions[now]; ok {
		return other
	}
	if other, ok := im.SlotAt(address); ok && other >= 0 && im.words[other] == now.word {
		return other
	}
	if err := c.grow(); err != nil {
		c.Fail(err)
		return slot
	}
	if im = c.image; !fresh {
		slot = im.reserve(address, statement)
	}
	im.decode(slot, now.word)
	c.found = append(c.found, finding{version: now, statement: statement})
	return slot
}

// grow gives the core an image of its own, or says why no slot may be added.
func (c *core) grow() error {
	limit := maxWritten
	if c.image.linked != nil {
		limit = maxDecoded
	}
	switch {
	case c.settled:
		return syntax.Faultf("the program goes on to code that it has written, which was not known beforehand").Hinted(
			"run and report can follow it; in the explorer, change a setting to start again with the same input")
	case len(c.image.code)-c.image.assembled >= limit:
		return syntax.Faultf("the program has run more than the limit of %d different instructions from memory", limit)
	case c.image.decoder == nil:
		c.image = c.image.growing()
	}
	return nil
}

// holdsCode reports whether control may go to an address that has no slot. Outside an executable's
// text there must be an instruction there, since such a jump is far more often a slip.
func (c *core) holdsCode(address uint64) bool {
	im, word := c.image, wordAt(&c.Process, address)
	_, ok := im.Disassemble(address, word)
	return address%im.Length(0) == 0 && !im.Dialect.Textbook && (ok && word != 0 || im.linked != nil && im.Text.Holds(address) || im.isData(address))
}

// locate returns the slot for an address, if there is code there.
func (c *core) locate(address uint64) (slot int32, ok bool) {
	if slot, ok = c.image.known(address); ok || !c.holdsCode(address) || c.grow() != nil {
		return slot, ok
	}
	return c.image.reserve(address, c.image.Instructions[c.pc].Statement), true
}

const checkReturnAddress = "if this is a return, check that the return address was saved and restored around every call"

// slotAt is locate for a jump, which fails if there is none.
func (c *core) slotAt(address uint64) int32 {
	slot, ok := c.locate(address)
	if !ok && c.holdsCode(address) {
		c.Fail(c.grow())
	} else if !ok {
		c.Raise(sim.BadFetch, address, syntax.Faultf("bad address: jump to %#x, where there is no instruction", address).Hinted(checkReturnAddress))
	}
	return slot
}

// with returns an image for a pipeline that also has slots for some findings. Engines take the next
// slot for the next instruction, so they are added in order of address.
func (im *Image) with(found []finding) *Image {
	seen := map[uint64]int{}
	for i := range found {
		found[i].replaces = seen[found[i].address]
		seen[found[i].address]++
	}
	slices.SortFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.replaces, b.replaces), cmp.Compare(a.address, b.address))
	})
	grown, from := im.growing(), len(im.code)
	grown.code, grown.Instructions = slices.Grow(grown.code, len(found)+64), slices.Grow(grown.Instructions, len(found)+64)
	for _, f := range found {
		grown.reserve(f.address, f.statement)
	}
	for i, f := range found {
		grown.decode(int32(from+i), f.word)
	}
	grown.findServices()
	grown.listDecoded(from)
	grown.findUses()
	grown.decoder = nil
	return grown
}

// foreseeing returns an image for a pipeline that has the code that a core met.
func (im *Image) foreseeing(c *core) *Image {
	if c.found == nil {
		return im
	}
	grown := im.with(c.found)
	grown.rewrites = true
	return grown
}

// listDecoded lists the slots from one onwards. A no-op stands in for any that has no form.
func (im *Image) listDecoded(from int) {
	p, forms := im.program, map[*syntax.Instruction]*program.Instruction{}
	for slot := from; slot < len(im.code); slot++ {
		it := &im.Instructions[slot]
		s := &im.File.Statements[it.Statement]
		listed := &program.Instruction{
			Instruction: it.Form, Delayed: it.Delayed, Address: it.Address,
			File: im.File, Line: s.Line, Column: s.Column, Statement: it.Statement, Function: p.FunctionName(it.Statement),
		}
		if same := forms[it.Syntax]; same != nil {
			listed.Instruction = same.Instruction
		} else if it.Form == nil && it.Syntax.Mnemonic != "" {
			if parts, _ := p.ISA.Decode(it.Syntax); len(parts) == 1 {
				listed.Instruction, forms[it.Syntax] = parts[0], listed
			}
		}
		if listed.Instruction == nil {
			listed.Instruction, listed.Unknown = p.ISA.Nop(), true
		}
		if im.linked != nil && s.Address == it.Address && im.words[slot] == wordAt(&im.start, it.Address) {
			listed.Text, listed.Bytes = im.File.Lines[s.Line-1][s.Column-1:], s.Bytes
		} else {
			text, _ := im.Disassemble(it.Address, im.words[slot])
			listed.Text, listed.Pseudo = cmp.Or(text, "unknown"), "decoded from memory"
		}
		im.listing = append(im.listing, listed)
		im.connect(p.ISA, slot)
	}
}
