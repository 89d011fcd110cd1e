package object

import (
	"debug/elf"
	"encoding/binary"
	"iter"
)

// placeSections puts an object file's code first, so that its .text has the addresses that objdump shows.
func (f *elfFile) placeSections() {
	for _, code := range []bool{true, false} {
		for _, s := range f.elf.Sections {
			if isLoaded(s) && code == (s.Flags&elf.SHF_EXECINSTR != 0) {
				s.Addr = f.linked.reserve(s.Size, s.Addralign)
			}
		}
	}
}

// elfRelocation is an entry of a table of them.
type elfRelocation struct {
	offset       uint64
	symbol, kind uint32
	addend       int64
}

// entries reads the relocations in a section.
func (f *elfFile) entries(index int) iter.Seq[elfRelocation] {
	return func(yield func(elfRelocation) bool) {
		size, words := f.Bits/8, 2
		if f.elf.Sections[index].Type == elf.SHT_RELA {
			words = 3
		}
		for rest := f.held[index].bytes(); len(rest) >= size*words; rest = rest[size*words:] {
			var fields [3]uint64
			for i := range words {
				if size == 8 {
					fields[i] = f.Order.Uint64(rest[8*i:])
				} else {
					fields[i] = uint64(int32(f.Order.Uint32(rest[4*i:])))
				}
			}
			r := elfRelocation{fields[0], uint32(fields[1] >> 32), uint32(fields[1]), int64(fields[2])}
			switch {
			case size == 4:
				r.offset, r.symbol, r.kind = uint64(uint32(r.offset)), r.kind>>8, r.kind&0xff
			case f.elf.Machine == elf.EM_MIPS && f.Order == binary.LittleEndian: // a symbol, and then a byte for each of several kinds
				r.symbol, r.kind = r.kind, r.symbol>>24
			case f.elf.Machine == elf.EM_MIPS:
				r.kind &= 0xff
			}
			if !yield(r) {
				return
			}
		}
	}
}

func (f *elfFile) relocate() {
	symbols, _ := f.elf.Symbols()
	targets := make([]target, len(symbols))
	for i, s := range symbols {
		targets[i] = target{name: s.Name, address: s.Value, defined: s.Section != elf.SHN_UNDEF && s.Section != elf.SHN_COMMON}
		if int(s.Section) < len(f.elf.Sections) {
			targets[i].address += f.elf.Sections[s.Section].Addr
		}
	}
	var loaded, others []unlinked
	seen := map[uint32]bool{}
	for i, table := range f.elf.Sections {
		if !isRelocations(table) || int(table.Info) >= len(f.held) || isRelocations(f.elf.Sections[table.Info]) || seen[table.Info] {
			continue
		}
		seen[table.Info] = true
		patched := f.elf.Sections[table.Info]
		s := unlinked{f.held[table.Info], patched.Addr, func() (all []relocation) {
			for r := range f.entries(i) {
				if b := elfBlank(f.elf.Machine, r.kind); b.field != 0 && r.symbol-1 < uint32(len(targets)) {
					all = append(all, relocation{b, r.offset, &targets[r.symbol-1], r.addend})
				}
			}
			return all
		}}
		if isLoaded(patched) {
			loaded = append(loaded, s)
		} else {
			others = append(others, s)
		}
	}
	f.link(loaded, others)
}

func isRelocations(s *elf.Section) bool { return s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA }

// elfBlank follows each instruction set's psABI.
func elfBlank(machine elf.Machine, kind uint32) blank {
	switch machine {
	case elf.EM_X86_64:
		return x86Blank(elf.R_X86_64(kind))
	case elf.EM_AARCH64:
		return aarch64Blank(elf.R_AARCH64(kind))
	case elf.EM_RISCV:
		return riscvBlank(elf.R_RISCV(kind))
	}
	switch elf.R_MIPS(kind) {
	case elf.R_MIPS_32:
		return blank{field: word32}
	case elf.R_MIPS_64:
		return blank{field: word64}
	case elf.R_MIPS_26:
		return blank{field: mipsJump}
	case elf.R_MIPS_PC16:
		return blank{field: mipsBranch, relative: true}
	}
	return blank{}
}

func x86Blank(kind elf.R_X86_64) blank {
	switch kind {
	case elf.R_X86_64_64:
		return blank{field: word64}
	case elf.R_X86_64_32, elf.R_X86_64_32S:
		return blank{field: word32}
	case elf.R_X86_64_PC32, elf.R_X86_64_PLT32:
		return blank{field: word32, relative: true}
	case elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX, elf.R_X86_64_GOTTPOFF, elf.R_X86_64_TLSGD, elf.R_X86_64_TLSLD:
		return blank{field: word32, relative: true, viaSlot: true}
	}
	return blank{}
}

func aarch64Blank(kind elf.R_AARCH64) blank {
	switch kind {
	case elf.R_AARCH64_ABS64:
		return blank{field: word64}
	case elf.R_AARCH64_ABS32:
		return blank{field: word32}
	case elf.R_AARCH64_PREL32:
		return blank{field: word32, relative: true}
	case elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26:
		return blank{field: armBranch26, relative: true}
	case elf.R_AARCH64_CONDBR19, elf.R_AARCH64_LD_PREL_LO19:
		return blank{field: armBranch19, relative: true}
	case elf.R_AARCH64_TSTBR14:
		return blank{field: armBranch14, relative: true}
	case elf.R_AARCH64_ADR_PREL_LO21:
		return blank{field: armAddress, relative: true}
	case elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADR_GOT_PAGE:
		return blank{field: armPage, viaSlot: kind == elf.R_AARCH64_ADR_GOT_PAGE}
	case elf.R_AARCH64_ADD_ABS_LO12_NC, elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC,
		elf.R_AARCH64_LDST64_ABS_LO12_NC, elf.R_AARCH64_LDST128_ABS_LO12_NC, elf.R_AARCH64_LD64_GOT_LO12_NC:
		return blank{field: armLow, viaSlot: kind == elf.R_AARCH64_LD64_GOT_LO12_NC}
	}
	return blank{}
}

func riscvBlank(kind elf.R_RISCV) blank {
	switch kind {
	case elf.R_RISCV_32:
		return blank{field: word32}
	case elf.R_RISCV_64:
		return blank{field: word64}
	case elf.R_RISCV_ADD8, elf.R_RISCV_ADD16, elf.R_RISCV_ADD32, elf.R_RISCV_ADD64:
		return blank{field: word8 + field(kind-elf.R_RISCV_ADD8)}
	case elf.R_RISCV_SUB8, elf.R_RISCV_SUB16, elf.R_RISCV_SUB32, elf.R_RISCV_SUB64:
		return blank{field: word8 + field(kind-elf.R_RISCV_SUB8), negated: true}
	case elf.R_RISCV_BRANCH:
		return blank{field: riscvBranch, relative: true}
	case elf.R_RISCV_JAL:
		return blank{field: riscvJump, relative: true}
	case elf.R_RISCV_RVC_BRANCH:
		return blank{field: riscvShortBranch, relative: true}
	case elf.R_RISCV_RVC_JUMP:
		return blank{field: riscvShortJump, relative: true}
	case elf.R_RISCV_CALL, elf.R_RISCV_CALL_PLT:
		return blank{field: riscvCall, relative: true}
	case elf.R_RISCV_HI20, elf.R_RISCV_PCREL_HI20, elf.R_RISCV_GOT_HI20:
		return blank{field: riscvHigh, relative: kind != elf.R_RISCV_HI20, viaSlot: kind == elf.R_RISCV_GOT_HI20}
	case elf.R_RISCV_LO12_I, elf.R_RISCV_PCREL_LO12_I:
		return blank{field: riscvLoadLow, paired: kind == elf.R_RISCV_PCREL_LO12_I}
	case elf.R_RISCV_LO12_S, elf.R_RISCV_PCREL_LO12_S:
		return blank{field: riscvStoreLow, paired: kind == elf.R_RISCV_PCREL_LO12_S}
	}
	return blank{}
}
