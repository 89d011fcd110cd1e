package execute

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/ieee"
	"github.com/pipescope/pipescope/sim/execute/process"
)

func (im *Image) bind(assembled *assemble.Instruction) instruction {
	in := instruction{Operands: assembled.Operands, ports: [4]uint8{0, 1, 2, 3}}
	for i, r := range in.Results {
		in.Results[i] = cmp.Or(r, process.SinkReg)
	}
	if form := assembled.Form; im.Dialect.Arch == mips.Arch {
		in.meaning, _ = lookUp(mipsMeanings(), form.Opcode, im.mipsVariants(form)...)
		if im.Dialect.TrapsDivision && isa.Words("div divu ddiv ddivu mod modu dmod dmodu").Has(form.Opcode) {
			in.meaning = trappingZero(in.meaning)
		}
		in.Rounding = uint8(im.mipsRounding(form.Opcode))
	} else {
		in.meaning, _ = lookUp(riscvMeanings(), assembled.Syntax.Mnemonic, append(strings.Fields(string(im.Dialect.Variants)), strconv.Itoa(8*int(im.WordBytes)))...)
	}
	return in
}

func (im *Image) mipsVariants(form *isa.Instruction) (variants []string) {
	if len(form.Writes) == 1 {
		variants = append(variants, "rd")
	}
	variants = append(variants, strings.Fields(string(im.Dialect.Variants))...)
	if im.Terminal {
		variants = append(variants, "terminal", "wraps")
	}
	return variants
}

// mipsRounding is the mode that a mnemonic names, if any. The simulators' cvt to an integer truncates.
func (im *Image) mipsRounding(name string) ieee.Rounding {
	operation, formats, _ := strings.Cut(name, ".")
	switch {
	case operation == "trunc", operation == "cvt" && !im.Dialect.GNU && (formats[0] == 'w' || formats[0] == 'l'):
		return ieee.TowardZero
	case operation == "ceil":
		return ieee.Up
	case operation == "floor":
		return ieee.Down
	case operation == "round":
		return ieee.NearestEven
	}
	return assemble.DynamicRounding
}

// wire finds each of an instruction's sources among the reads that an engine sees.
func (im *Image) wire(set *isa.ISA, slot int) {
	in, reads := &im.code[slot], im.listing[slot].Reads
	ports := []uint8{0, 1, 2, 3}
	var unread []int
	for i, source := range in.Sources {
		at := slices.IndexFunc(ports, func(port uint8) bool {
			return int(port) < len(reads) && fileRegister(set, reads[port].Reg) == source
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

// fileRegister returns where one of an instruction set's registers is in the register file.
func fileRegister(set *isa.ISA, r isa.Reg) assemble.Reg {
	if set.Arch == mips.Arch {
		return assemble.Reg(set.Registers[r].Units[0])
	}
	if r < 1 || r > 64 {
		return process.FCSRReg
	}
	return assemble.Reg(r - 1)
}
