package execute

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// BuiltInMark follows the name of a built-in function, as its instructions' Pseudo.
const BuiltInMark = " (built in)"

// list makes the instructions that engines and views see.
func (im *Image) list(p *program.Program) error {
	im.listing = make([]*program.Instruction, len(im.items))
	for slot := range im.items {
		it, in := &im.items[slot], &im.code[slot]
		form, err := im.formOf(p.ISA, it)
		if err != nil {
			return errorAt(im.file, it.statement, err)
		}
		if in.class == performs && isSystemCall(it) {
			form = im.withCallRegisters(p.ISA, form, it, in)
		}
		wire(in, form)
		statement := &im.file.Statements[it.statement]
		listed := &program.Instruction{
			Instruction: form, Text: program.Tidy(statement.Text), Delayed: in.delayed,
			File: im.file, Line: statement.Line, Column: statement.Column, Statement: it.statement,
			Address: it.section.base + it.offset,
		}
		if it.builtIn != "" {
			listed.Pseudo, listed.Text = it.builtIn+BuiltInMark, it.syntax.Text
		} else if im.showsExpansion(slot) {
			listed.Pseudo, listed.Text = listed.Text, program.Tidy(it.syntax.Text)
		}
		im.listing[slot] = listed
	}
	im.findUses()
	return nil
}

func (im *Image) formOf(isa *isa.ISA, it *item) (*isa.Instruction, error) {
	if it.form != nil {
		return it.form, nil
	}
	forms, err := isa.Decode(it.syntax)
	if err != nil {
		return nil, spanned(err, syntax.Span{})
	}
	return forms[0], nil
}

// showsExpansion leaves as written a compiler's aliases, and the ones that the books draw as
// instructions.
func (im *Image) showsExpansion(slot int) bool {
	it := &im.items[slot]
	written := grammar.Mnemonic(im.file.Syntax, im.file.Statements[it.statement].Text)
	if it.parts > 1 || slot > 0 && im.items[slot-1].statement == it.statement {
		return true
	}
	return written != it.syntax.Mnemonic && !im.bare && !im.dialect.gnu && !im.dialect.textbook &&
		!hasWord("nop j jr ret b beqz bnez l.s l.d s.s s.d", written)
}

// wire finds each of an instruction's sources among the reads that an engine sees.
func wire(in *instruction, form *isa.Instruction) {
	ports := []uint8{0, 1, 2, 3}
	var unread []int
	for i, source := range in.sources {
		at := slices.IndexFunc(ports, func(port uint8) bool {
			return int(port) < len(form.Reads) && registerOf(form.Reads[port].Reg, form) == source
		})
		if at < 0 {
			unread = append(unread, i)
			continue
		}
		in.ports[i] = ports[at]
		ports = slices.Delete(ports, at, at+1)
	}
	for n, i := range unread {
		in.ports[i] = ports[n]
	}
}

func registerOf(r isa.Reg, form *isa.Instruction) reg {
	return fileRegister(isa.ArchOf(form.Syntax.Syntax), r)
}

// fileRegister returns where one of an instruction set's registers is in the register file.
func fileRegister(arch isa.Arch, r isa.Reg) reg {
	if arch == isa.MIPS {
		return reg(isa.LoadISA(arch).Registers[r].Units[0])
	}
	if r < 1 || r > 64 {
		return fcsrReg
	}
	return reg(r - 1)
}

// withCallRegisters gives a system call the reads and writes of the service that it calls, so
// that its hazards are real ones.
func (im *Image) withCallRegisters(set *isa.ISA, form *isa.Instruction, it *item, in *instruction) *isa.Instruction {
	call, c := *form, im.dialect.convention
	call.Reads, call.Writes = nil, nil
	access := func(r reg) isa.Access {
		return isa.Access{Reg: isa.Reg(r + 1), Units: set.Registers[r+1].Units}
	}
	if it.builtIn == "" && len(it.syntax.Operands) == 0 {
		call.Reads = append(call.Reads, access(c.number))
	}
	takes, gives := "i", "i"
	if it.service != nil {
		takes, gives = it.service.takes, it.service.gives
	}
	next := c.first
	if it.builtIn != "" {
		next = im.functionConvention().first
	}
	for _, kind := range takes[:min(len(takes), 3)] {
		if kind == 'f' {
			call.Reads = append(call.Reads, access(c.firstFloat))
			continue
		}
		call.Reads = append(call.Reads, access(next))
		next++
	}
	if gives != "" {
		call.Writes = append(call.Writes, access(map[string]reg{"i": c.result, "f": c.floatValue, "a": c.first}[gives]))
	}
	for i, read := range call.Reads {
		in.sources[i] = reg(read.Reg - 1)
	}
	return &call
}
