package assemble

import (
	"strconv"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// Listing returns the instructions as engines and views see them.
func (x *Executable) Listing(p *program.Program) ([]*program.Instruction, error) {
	listing := make([]*program.Instruction, len(x.Instructions))
	for slot, in := range x.Instructions {
		if in.Form == nil {
			forms, err := p.ISA.Decode(in.Syntax)
			if err != nil {
				return nil, x.ErrorIn(in.Statement, spanned(err, syntax.Span{}))
			}
			form := *forms[0]
			in.Form, form.Size = &form, int(in.Code.Size)
		}
		statement := &x.File.Statements[in.Statement]
		listed := &program.Instruction{
			Instruction: in.Form, Text: program.Tidy(statement.Text), Delayed: in.Delayed, Address: in.Address,
			File: x.File, Line: statement.Line, Column: statement.Column, Statement: in.Statement, Function: p.FunctionName(in.Statement),
		}
		if in.BuiltIn != "" {
			listed.Pseudo, listed.Text, listed.Function = in.BuiltIn+BuiltInMark, in.Syntax.Text, in.BuiltIn
		} else if x.showsExpansion(slot) {
			listed.Pseudo, listed.Text = listed.Text, program.Tidy(in.Syntax.Text)
		}
		listing[slot] = listed
	}
	return listing, nil
}

// showsExpansion leaves as written a compiler's aliases, and the ones that the books draw as
// instructions.
func (x *Executable) showsExpansion(slot int) bool {
	it := &x.Instructions[slot]
	written := grammar.Mnemonic(x.File.Syntax, x.File.Statements[it.Statement].Text)
	if it.parts > 1 || slot > 0 && x.Instructions[slot-1].Statement == it.Statement {
		return true
	}
	return written != it.Syntax.Mnemonic && !x.Bare && !x.Dialect.GNU && !x.Dialect.Textbook &&
		!hasWord("nop j jr ret b beqz bnez l.s l.d s.s s.d", written)
}

// RegisterNames returns the name by which the dialect knows a register, and its other one, if any.
func (x *Executable) RegisterNames(r Reg) (name, number string) {
	switch {
	case x.Dialect.Arch == riscv.Arch:
		return riscvNames()[r], riscvNumberedName(r)
	case x.Dialect.Textbook && r < HiReg:
		return "RF"[r/32:r/32+1] + strconv.Itoa(int(r%32)), ""
	case r < FloatRegs:
		number = "$" + strconv.Itoa(int(r))
	}
	return mips.Arch.Open().Registers[r+1].Name, number
}
