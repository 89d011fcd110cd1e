package main

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/pipescope/pipescope/machines/internal/table"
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
