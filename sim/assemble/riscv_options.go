package assemble

import (
	"fmt"
	"maps"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble/survey"
)

// riscvOptions are what .option and the architecture change. Every instruction is accepted whatever
// they say: they choose between ways to assemble it.
type riscvOptions struct {
	compress       bool
	zba, zbb       bool // extending a register takes one instruction
	unrelaxedCalls bool // no linker shortens them
}

// firstOptions are those before any directive.
func firstOptions(s *survey.Survey, d *Dialect) riscvOptions {
	// A paste has lost its .attribute, and a compiler writes sext.b and its like only where they are instructions.
	pasted := s.Bare() || s.Compiled()
	return riscvOptions{unrelaxedCalls: !d.GNU, zba: pasted, zbb: pasted}
}

// lengthen reports whether a mnemonic takes its long form.
func (o riscvOptions) lengthen(mnemonic string) bool {
	switch mnemonic {
	case "sext.b", "sext.h", "zext.h":
		return !o.zbb
	case "zext.w":
		return !o.zba
	}
	return o.unrelaxedCalls && hasWord(calls, mnemonic)
}

const calls = "call tail jump"

// markLongForms has a loop that is repeated count as the program would run. A snippet that calls what it
// lacks cannot run, and is left to count as llvm-mca does.
func markLongForms(s *survey.Survey, d *Dialect) {
	options := optionStack{riscvOptions: firstOptions(s, d)}
	for i := range s.File.Statements {
		switch statement := &s.File.Statements[i]; statement.Kind {
		case syntax.Directive:
			if name, text := grammar.SplitDirective(statement.Text); name == ".option" || name == ".attribute" {
				_ = options.apply(name, text, d) // assembling reports it
			}
		case syntax.Operation:
			if name := grammar.Mnemonic(statement.Syntax, statement.Text); options.lengthen(name) {
				statement.Long = !s.Bare() || !hasWord(calls, name) || namesLabel(s, statement)
			}
		}
	}
}

// namesLabel reports whether an instruction's operands name one of the program's labels.
func namesLabel(s *survey.Survey, statement *syntax.Statement) bool {
	in, err := grammar.Instruction(statement.Syntax, statement.Text)
	return err == nil && in.HasExpr(func(e *syntax.Expr) bool { return isSymbol(e) && s.Defines(e.Text) })
}

// anyCompressed lets an instruction take whichever compressed form fits.
const anyCompressed = "c"

// adopt puts first the patterns that some options call for.
func (f *riscvFront) adopt(o riscvOptions) {
	maps.Copy(f.Patterns, f.overridden)
	first := isa.Patterns{}
	for _, p := range riscv.LongForms(f.wide) {
		if o.lengthen(p.Mnemonics) {
			first.Add(-1, p)
		}
	}
	f.options, f.overridden = o, isa.Patterns{}
	for name, candidates := range first {
		f.overridden[name], f.Patterns[name] = f.Patterns[name], append(candidates, f.Patterns[name]...)
	}
}

// option handles .option and .attribute.
func (a *assembler) option(directive, text string) error {
	f, ok := a.front.(*riscvFront)
	if !ok {
		return nil
	}
	err := f.declared.apply(directive, text, a.Dialect)
	if f.declared.riscvOptions != f.options {
		f.adopt(f.declared.riscvOptions)
	}
	return err
}

// optionStack follows those directives.
type optionStack struct {
	riscvOptions
	pushed []riscvOptions
}

func (o *optionStack) apply(directive, text string, d *Dialect) error {
	name, value, _ := strings.Cut(strings.ToLower(text), ",")
	switch name, last := strings.TrimSpace(name), len(o.pushed)-1; {
	case name == "arch" || directive == ".attribute" && (name == "5" || name == "tag_riscv_arch"):
		for change := range strings.SplitSeq(value, ",") {
			o.extend(strings.Trim(change, "\" \t"))
		}
	case name == "rvc" || name == "norvc":
		o.compress = name == "rvc"
	case name == "relax" || name == "norelax":
		o.unrelaxedCalls = name == "norelax" || !d.GNU
	case name == "push":
		o.pushed = append(o.pushed, o.riscvOptions)
	case name == "pop" && last < 0:
		return syntax.Faultf(".option pop has no .option push before it")
	case name == "pop":
		o.riscvOptions, o.pushed = o.pushed[last], o.pushed[:last]
	}
	return nil
}

// extend applies +zbb or -c, or a whole architecture such as rv64gc_zba or rv32i2p1_m2p0_c2p0.
func (o *riscvOptions) extend(change string) {
	if strings.HasPrefix(change, "rv") {
		*o = riscvOptions{unrelaxedCalls: o.unrelaxedCalls}
		change = change[2:]
	}
	on := !strings.HasPrefix(change, "-")
	for part := range strings.SplitSeq(strings.TrimLeft(change, "+-"), "_") {
		letters, long := part, ""
		if i := strings.IndexAny(part, "zsx"); i >= 0 {
			letters, long = part[:i], strings.TrimRight(part[i:], "0123456789p")
		}
		if strings.Contains(letters, "c") || long == "zca" {
			o.compress = on
		}
		if strings.Contains(letters, "b") || long == "zba" {
			o.zba = on
		}
		if strings.Contains(letters, "b") || long == "zbb" {
			o.zbb = on
		}
	}
}

// compression says which compressed form the instructions for a line may take. Of the jumps, GNU as
// compresses only j, ret, and jr or jalr with one register; its linker also shortens calls.
func (f *riscvFront) compression(in *syntax.Instruction) string {
	switch name := in.Mnemonic; {
	case strings.HasPrefix(name, "c."):
		return name
	case !f.options.compress, name == "jal", hasWord("jalr jr", name) && (len(in.Operands) > 1 || in.Operands[0].Kind == syntax.Memory):
		return ""
	}
	return anyCompressed
}

// expandFar is expand for a line whose target is out of reach. A call goes through a register, and a
// branch skips a jump.
func (f *riscvFront) expandFar(in *syntax.Instruction) ([]item, error) {
	o := f.options
	defer f.adopt(o)
	o.unrelaxedCalls = true
	f.adopt(o)
	items, err := f.expand(in)
	if err != nil || !items[0].lengthens {
		return items, err
	}
	branch := items[0].Syntax
	opposite := strings.NewReplacer("eq", "ne", "ne", "eq", "lt", "ge", "ge", "lt").Replace(branch.Mnemonic)
	items = nil
	for _, text := range []string{
		fmt.Sprintf("%s %s, %s, 8", opposite, isa.TextOf(branch, &branch.Operands[0]), isa.TextOf(branch, &branch.Operands[1])),
		"jal zero, " + isa.TextOf(branch, &branch.Operands[2]),
	} {
		part, err := grammar.Instruction(in.Syntax, text)
		if err != nil {
			return nil, err
		}
		more, err := f.expand(part)
		if items = append(items, more...); err != nil {
			return nil, err
		}
	}
	items[0].skips, items[0].lengthens = true, false
	return items, nil
}

// noOps puts the shorter first.
func (f *riscvFront) noOps(address, bytes uint64) []Datum {
	return []Datum{{address + bytes%2, bytes / 2 % 2, "\x01\x00"}, {address + bytes%4, bytes / 4, "\x13\x00\x00\x00"}}
}
