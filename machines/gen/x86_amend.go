package main

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// x86Prefixes counts the legacy prefixes of an encoding, which may be nothing else.
func x86Prefixes(code []byte) (n int) {
	for n < len(code)-1 && bytes.IndexByte([]byte("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"), code[n]) >= 0 {
		n++
	}
	return n
}

func x86Encoding(code []byte) table.Encoding {
	switch code = code[x86Prefixes(code):]; {
	case code[0] == 0x62:
		return table.EVEX
	case code[0] == 0xc5:
		return table.ShortVEX
	case code[0] == 0xc4, code[0] == 0xd5, code[0]&0xf8 == 0x48, code[0] == 0x8f && code[1]&0x1f >= 8: // VEX, REX2, REX.W, XOP
		return table.Prefixed
	}
	return table.Legacy
}

// The units of eflags and of mxcsr, as bits of table.Access.Only.
const (
	carryFlag  = 1
	otherFlags = 2 // OF, SF, ZF, AF and PF
	modeBits   = 1 // The second unit of mxcsr is the flags that accrue.
)

// x86AlsoRounds holds the newer opcodes whose use of mxcsr LLVM leaves out.
var x86AlsoRounds = regexp.MustCompile(`^(VCVT2PS2PHX|VCVTT?P[HS]2IU?BS|VFRCZ|VMINMAX[PS])`)

func x86Amend(g *generator, s *sample, form *table.Form, b *table.Binding) {
	form.Encoding = x86Encoding(s.Bytes)
	x86AmendMemory(g, s, form, b)
	x86AmendFlags(g, s, b)
	x87Amend(g, s, form, b)
	name := s.Opcode.Name
	if x86AlsoRounds.MatchString(name) {
		g.touch(&b.Reads, "mxcsr")
	}
	if mode := g.implicit(b.Reads, "mxcsr"); mode != nil && !strings.HasSuffix(name, "MXCSR") {
		mode.Only, form.Accrues = modeBits, g.regs.Names["mxcsr"]
	}
	switch {
	case strings.HasPrefix(name, "LOOP"):
		g.touch(&b.Reads, "rcx")
		g.touch(&b.Writes, "rcx")
		if name != "LOOP" {
			g.touch(&b.Reads, "eflags").Only = otherFlags
		}
	case name == "VZEROUPPER":
		for i := range b.Writes {
			b.Writes[i].Only = 0b110
		}
	case name == "CWD", name == "CDQ", name == "CQO":
		g.disown(s, b.Writes, named("ax", "eax", "rax"))
	case strings.HasPrefix(name, "CMPXCHG"):
		readDestination(b, true)
	case strings.HasSuffix(name, "LDMXCSR"):
		g.touch(&b.Writes, "mxcsr")
	case strings.HasSuffix(name, "STMXCSR"):
		g.touch(&b.Reads, "mxcsr")
	}
}

var (
	x86TestsOthers = regexp.MustCompile(`^(j|set(zu)?|c?f?cmov)n?(e|z|s|o|p|pe|po|l|le|g|ge|u)[bwlq]?$|^adox`)
	x86TestsCarry  = regexp.MustCompile(`^(j|set(zu)?|c?f?cmov)n?(b|c|ae)[bwlq]?$|^(adc|sbb|rc[lr]|cmc)`)

	x86SetsOthers = regexp.MustCompile(`^(INC|DEC|ADOX|CMPXCHG(8|16)B|LAR|LSL|VER[RW])`)
	x86SetsCarry  = regexp.MustCompile(`^(CLC|STC|CMC|ADCX)`)
	// These keep some flag other than the carry; and these all of them, if the count is 0.
	x86KeepsOthers = regexp.MustCompile(`^(BT[CRS]?\d|SAHF|CMPXCHG(8|16)B|LAR|LSL|VER[RW])`)
	x86MayKeepAll  = regexp.MustCompile(`^((SH[LR]D?|SAR)\d+[rm]+CL|R[OC][LR]\d)`)
)

// x86FlagsTested returns the units of eflags that a sample which reads it needs, or 0 for all.
func x86FlagsTested(s *sample) uint8 {
	switch {
	case x86TestsOthers.MatchString(s.in.Mnemonic):
		return otherFlags
	case x86TestsCarry.MatchString(s.in.Mnemonic):
		return carryFlag
	}
	return 0
}

// x86AmendFlags tells the carry from the other flags, as inc and dec do. An instruction that
// keeps only some of the others must read them, though its result does not wait for them.
func x86AmendFlags(g *generator, s *sample, b *table.Binding) {
	name := s.Opcode.Name
	if name == "CLC" || name == "STC" {
		g.disown(s, b.Reads, named("eflags"))
	}
	if read := g.implicit(b.Reads, "eflags"); read != nil {
		read.Only = x86FlagsTested(s)
	}
	write := g.implicit(b.Writes, "eflags")
	if write == nil {
		return
	}
	if x86SetsOthers.MatchString(name) {
		write.Only = otherFlags
	} else if x86SetsCarry.MatchString(name) {
		write.Only = carryFlag
	}
	kept := table.Access{Slot: table.Implicit, Reg: write.Reg, Unawaited: true}
	if x86KeepsOthers.MatchString(name) {
		kept.Only = otherFlags
	}
	if kept.Only != 0 || x86MayKeepAll.MatchString(name) {
		b.Reads = append(b.Reads, kept)
	}
}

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
		b.Memory = []table.Memory{{Slot: table.Implicit, Base: g.regs.Names["rbx"], Load: true}}
		g.touch(&b.Reads, "rbx").Address = true
	case strings.Contains(name, "MASKMOVDQU"), strings.HasPrefix(name, "MMX_MASKMOVQ"):
		b.Memory = []table.Memory{{Slot: table.Implicit, Base: g.regs.Names["rdi"], Bytes: g.regs.List[s.Slots[0].Reg].Bits / 8, Store: true}}
	case syntax.HasPrefix(name, "MOVDIR64B", "ENQCMD"): // Its register holds the address that it stores to.
		accessAddresses(s, b, true, false)
		b.Memory = append(b.Memory, table.Memory{Slot: table.Implicit, Store: true})
	case len(b.Memory) == 0 && s.Opcode.Has(llvm.SideEffects):
		accessAddresses(s, b, true, true)
	}
	x86AmendStack(g, s, form, b)
}

// x86AmendStack adds the stack's memory, and the stack pointer that calls and returns move.
func x86AmendStack(g *generator, s *sample, form *table.Form, b *table.Binding) {
	name, flow := s.Opcode.Name, form.Flow
	access := table.Memory{Slot: table.Implicit, Base: g.regs.Names["rsp"], Bytes: 8}
	if strings.Contains(name, "16") {
		access.Bytes = 2
	} else if syntax.HasPrefix(name, "PUSH2", "POP2") {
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
	if syntax.HasPrefix(name, "MOVS", "LODS", "CMPS", "OUTS") {
		access.Base, access.Load = g.regs.Names["rsi"], true
		b.Memory = append(b.Memory, access)
	}
	if !syntax.HasPrefix(name, "LODS", "OUTS") {
		access.Base, access.Load = g.regs.Names["rdi"], syntax.HasPrefix(name, "SCAS", "CMPS")
		access.Store = !access.Load
		b.Memory = append(b.Memory, access)
	}
}
