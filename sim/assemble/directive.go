package assemble

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// A directive is handled from its raw text, or from its parsed arguments.
type directive struct {
	raw    func(a *assembler, name, text string) error
	parsed func(a *assembler, arguments []grammar.Argument) error
}

// inert directives change nothing that a program can see. $gp is set before it starts, so those
// that work it out are among them.
const inert = ".file .ident .type .size .loc .local .hidden .protected .internal .addrsig .addrsig_sym " +
	".variant_cc .reloc .ent .end .aent .frame .mask .fmask .abicalls .module .nan .gnu_attribute .cpload .cpsetup " +
	".cpreturn .cplocal .include .stabs .stabn .lab .livereg .verstamp .symver .func .endfunc .list .nolist .title .print"

var directives = sync.OnceValue(func() map[string]directive {
	table := map[string]directive{}
	for names, d := range map[string]directive{
		inert: {raw: func(*assembler, string, string) error { return nil }},
		".text .code .ktext .data .kdata .bss .sdata .sbss .rdata .rodata .section .pushsection .popsection .previous": {raw: (*assembler).section},
		".set .equ .equiv":            {raw: (*assembler).assign},
		".option .attribute":          {raw: (*assembler).option},
		".globl .global .weak":        {parsed: (*assembler).global},
		".comm .lcomm .extern":        {parsed: (*assembler).common},
		".cprestore":                  {raw: func(a *assembler, _, text string) error { return a.emit("sw $gp, "+text+"($sp)", "") }},
		".cpadd":                      {raw: func(a *assembler, _, text string) error { return a.emit("addu "+text+", $gp", "") }},
		".byte":                       integers(1, ""),
		".half .short .hword .word16": integers(2, ""),
		".long .int .word32":          integers(4, ""),
		".dword .quad .word64":        integers(8, ""),
		".2byte":                      packed(2),
		".4byte":                      packed(4),
		".8byte":                      packed(8),
		".gpword":                     integers(4, "gp_rel"),
		".gpdword":                    integers(8, "gp_rel"),
		".word":                       {parsed: (*assembler).words},
		".float .single":              floats(4),
		".double":                     floats(8),
		".ascii":                      stringsEnding(""),
		".asciz .asciiz .string":      stringsEnding("\x00"),
		".space .skip .zero":          {parsed: (*assembler).space},
		".fill":                       {parsed: (*assembler).fill},
		".org":                        {parsed: (*assembler).origin},
		".align":                      {parsed: (*assembler).alignAsDialect},
		".p2align":                    {parsed: (*assembler).alignToPower},
		".balign":                     {parsed: (*assembler).alignToBytes},
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = d
		}
	}
	return table
})

func (a *assembler) directive(text string) error {
	name, rest := grammar.SplitDirective(text)
	d, known := directives()[name]
	switch {
	case d.raw != nil:
		return d.raw(a, name, rest)
	case a.current.discarded() || strings.HasPrefix(name, ".cfi_") || name == ".insn" && rest == "":
		return nil
	case !known && syntax.EffectOf(name) != syntax.Unknown:
		return syntax.Faultf("%s is not supported in a program that is executed", name)
	case !known:
		return syntax.Faultf("unknown directive %s", name).Hinted(syntax.Suggest(name, slices.Values(slices.Sorted(maps.Keys(directives())))))
	}
	_, arguments, err := grammar.Directive(text)
	if err != nil {
		return err
	}
	return d.parsed(a, arguments)
}

// section handles every directive that chooses one. MARS and SPIM may give an address.
func (a *assembler) section(directive, address string) error {
	a.stack.Apply(syntax.EffectOf(directive), directive, address)
	name, subsection, _ := strings.Cut(a.stack.Name, " ")
	if syntax.EffectOf(directive) != syntax.NamedSection {
		a.aligning = a.Dialect.alignsData // .align 0 lasts only until here
	} else {
		address = ""
	}
	switch {
	case subsection != "" && (a.Dialect.GNU || address == ""):
		return syntax.Faultf("subsections are not supported in a program that is executed")
	case directive == ".ktext" && !a.Dialect.GNU:
		return a.kernelText(address)
	case address == "" || a.Dialect.GNU:
		a.enter(name, a.stack.Executable)
		return nil
	}
	e, err := grammar.Expr(address)
	if err != nil {
		return syntax.Faultf("%s takes nothing, or an address", name)
	}
	base, err := a.absolute(e, a.here)
	if a.stack.Executable && err == nil {
		return a.textAt(uint64(uint32(base)))
	}
	if uint64(base) == a.Dialect.Data {
		a.enter(".data", false)
		return nil
	}
	a.enter(fmt.Sprintf("%s %#x", name, uint32(base)), false)
	a.current.fixed, a.current.base = true, uint64(uint32(base))
	return err
}

// textAt starts a stretch of code at an address. A later .text carries on from it.
func (a *assembler) textAt(address uint64) error {
	if address%4 != 0 || a.Dialect.Data != 0 && address >= a.Dialect.static {
		return syntax.Faultf("code must start at a multiple of 4 that is below the data, and %#x is not one", address)
	}
	delete(a.byName, ".text")
	a.enter(".text", true)
	a.current.start, a.current.alignment = &site{statement: a.here.statement, offset: address}, 4
	return nil
}

// assign handles .set, which on MIPS also switches the assembler's modes.
func (a *assembler) assign(name, text string) error {
	if s := a.bySite[a.here.statement]; s != nil {
		s.site = a.here
		// Evaluating it now keeps a long chain of redefinitions from recursing. Errors wait for a use.
		_, _ = a.valueOf(s, "", 1)
		_, _ = a.valueOf(s, "", 2)
		return nil
	}
	switch top := len(a.reorder) - 1; {
	case name != ".set" || a.Dialect.Arch != mips.Arch:
		return syntax.Faultf("%s takes a name and a value", name)
	case text == "reorder" || text == "noreorder":
		a.reorder[top] = text == "reorder"
	case text == "push":
		a.reorder = append(a.reorder, a.reorder[top])
	case text == "pop" && top > 0:
		a.reorder = a.reorder[:top]
	}
	return nil
}

func (a *assembler) global(arguments []grammar.Argument) error {
	for _, argument := range arguments {
		symbolsIn(argument.Value, func(name string) { a.globals[name] = true })
	}
	return nil
}

func (a *assembler) common(arguments []grammar.Argument) error {
	if len(arguments) < 2 || !isSymbol(arguments[0].Value) || a.names[arguments[0].Value.Text] != nil {
		return nil
	}
	size, err := a.count(arguments, 1, 0)
	if err != nil {
		return err
	}
	return a.reserve(arguments[0].Value.Text, size, 16)
}
