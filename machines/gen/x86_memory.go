package main

import (
	"regexp"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
)

var x86Sizes = map[string]int{"byte": 1, "word": 2, "dword": 4, "fword": 6, "qword": 8, "tbyte": 10, "xmmword": 16, "ymmword": 32, "zmmword": 64}

// x86Bytes reads the size from the opcode's Intel spelling.
func x86Bytes(g *generator, s *sample) int {
	requests := g.requests(s.Opcode.Number)
	if requests == nil {
		return 0
	}
	keyword := x86SizeKeyword.FindString(g.probe.Print(intelDialect, true, requests[:1])[0])
	return x86Sizes[strings.TrimSuffix(keyword, " ptr ")]
}

// LLVM has the first of these load and store, only so that they stay in their place. It says
// nothing of the others, or too much.
var (
	x86Untouched  = regexp.MustCompile(`PREFETCH|^V(GATHER|SCATTER)PF|^(NOOP|LEA\d|CLDEMOTE)`)
	x86OnlyLoads  = regexp.MustCompile(`^(ANDN\d+rm|V?LDMXCSR|LDTILECFG|TILELOAD|L[FGS]S\d|F?XRSTOR)`)
	x86OnlyStores = regexp.MustCompile(`^(VEXTRACT|VP?MASKMOV\w+mr$|V?STMXCSR|STTILECFG|S[GI]DT|SMSW|FXSAVE)`)
	x86String     = regexp.MustCompile(`^(MOVS|STOS|LODS|SCAS|CMPS|INS|OUTS)[BWLQ]$`)
)

func x86AmendMemory(g *generator, s *sample, form *table.Form, b *table.Binding) {
	at := func(base string) table.Memory { return table.Memory{Slot: table.Implicit, Base: g.regs.Names[base]} }
	switch name := s.Opcode.Name; {
	case x86Untouched.MatchString(name):
		b.Memory = nil
	case x86OnlyLoads.MatchString(name):
		accessAddresses(s, b, true, false)
	case x86OnlyStores.MatchString(name):
		accessAddresses(s, b, false, true)
	case x86String.MatchString(name):
		x86AmendString(g, s, b)
	case name == "XLAT": // It has no size, since al is added to its address.
		b.Memory = []table.Memory{at("rbx")}
		b.Memory[0].Load = true
		g.touch(&b.Reads, "rbx").Address = true
	case strings.Contains(name, "MASKMOVDQU"), strings.HasPrefix(name, "MMX_MASKMOVQ"):
		b.Memory = []table.Memory{at("rdi")}
		b.Memory[0].Store, b.Memory[0].Bytes = true, g.regs.List[s.Slots[0].Reg].Bits/8
	case hasAnyPrefix(name, "MOVDIR64B", "ENQCMD"): // Its register holds the address that it stores to.
		accessAddresses(s, b, true, false)
		b.Memory = append(b.Memory, table.Memory{Slot: table.Implicit, Store: true})
	case len(b.Memory) == 0 && s.Opcode.Has(llvm.SideEffects):
		accessAddresses(s, b, true, true)
	}
	x86AmendStack(g, s, form, b)
}

// x86AmendStack adds the stack's memory, and the stack pointer that calls and returns move.
func x86AmendStack(g *generator, s *sample, form *table.Form, b *table.Binding) {
	name, flow := s.Opcode.Name, isa.Flow(form.Flow)
	access := table.Memory{Slot: table.Implicit, Base: g.regs.Names["rsp"], Bytes: 8}
	if strings.Contains(name, "16") {
		access.Bytes = 2
	} else if hasAnyPrefix(name, "PUSH2", "POP2") {
		access.Bytes = 16
	}
	pushes := strings.HasPrefix(name, "PUSH")
	pops := strings.HasPrefix(name, "POP") && !strings.HasPrefix(name, "POPCNT")
	for i := range b.Memory {
		if pushes || pops {
			b.Memory[i].Load, b.Memory[i].Store = pushes, pops
		}
	}
	switch {
	case pushes || flow == isa.Call || name == "ENTER":
		access.Store, access.Displacement = true, -int64(access.Bytes)
	case pops || flow == isa.Return:
		access.Load = true
	case name == "LEAVE64":
		b.Memory = append(b.Memory, table.Memory{Slot: table.Implicit, Base: g.regs.Names["rbp"], Bytes: 8, Load: true})
		g.touch(&b.Reads, "rbp").Address = true
		return
	default:
		return
	}
	b.Memory = append(b.Memory, access)
	for _, list := range []*[]table.Access{&b.Reads, &b.Writes} {
		pointer := g.touch(list, "rsp")
		pointer.Address, pointer.Unawaited = true, pointer.Operand == 0 // The stack engine keeps it.
	}
	if name == "ENTER" {
		g.touch(&b.Reads, "rbp")
		g.touch(&b.Writes, "rbp")
	}
}

// x86AmendString gives a string instruction its memory, whether or not the text shows it.
func x86AmendString(g *generator, s *sample, b *table.Binding) {
	name := s.Opcode.Name
	access := table.Memory{Slot: table.Implicit, Bytes: 1 << strings.IndexByte("BWLQ", name[len(name)-1])}
	b.Memory = nil
	if hasAnyPrefix(name, "MOVS", "LODS", "CMPS", "OUTS") {
		access.Base, access.Load = g.regs.Names["rsi"], true
		b.Memory = append(b.Memory, access)
	}
	if !hasAnyPrefix(name, "LODS", "OUTS") {
		access.Base, access.Load = g.regs.Names["rdi"], hasAnyPrefix(name, "SCAS", "CMPS")
		access.Store = !access.Load
		b.Memory = append(b.Memory, access)
	}
}
