package object

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
)

// stubs names the entries of the procedure linkage table, as puts@plt. Each jumps through a slot of
// the global offset table, and the slot's relocation says where to. Linkers lay the entries out in
// different ways, so the code is read.
func (f *elfFile) stubs() (stubs []Symbol) {
	slotOf := map[elf.Machine]func([]byte, uint64) (uint64, bool){
		elf.EM_X86_64: x86Slot, elf.EM_AARCH64: aarch64Slot, elf.EM_RISCV: riscvSlot,
	}[f.elf.Machine]
	if slotOf == nil || f.Bits != 64 {
		return nil
	}
	targets := f.slots()
	for _, name := range []string{".plt", ".plt.sec", ".plt.got", ".iplt"} {
		section := f.elf.Section(name)
		code, first := contents(section), len(stubs)
		for at := 0; at+8 <= len(code); at += 8 {
			address := section.Addr + uint64(at)
			if slot, ok := slotOf(code[at:], address); ok && targets[slot].Name != "" {
				stubs = append(stubs, Symbol{Name: targets[slot].Name + stubMark, Address: address})
			}
		}
		if len(code) > 0 && (len(stubs) == first || stubs[first].Address != section.Addr) {
			stubs = append(stubs, Symbol{Name: name, Address: section.Addr})
		}
	}
	// With sizes, they outrank the one entry that the unwinding table has for them all.
	slices.SortFunc(stubs, func(a, b Symbol) int { return cmp.Compare(a.Address, b.Address) })
	for i := range stubs {
		if stubs[i].Size = f.restOfSection(stubs[i].Address); i+1 < len(stubs) {
			stubs[i].Size = min(stubs[i].Size, stubs[i+1].Address-stubs[i].Address)
		}
	}
	return stubs
}

func (f *elfFile) readSlots() map[uint64]Symbol {
	if f.linked != nil {
		return f.linked.slots
	}
	slots, resolvers := map[uint64]Symbol{}, map[uint64]string{}
	for _, s := range slices.Backward(f.Symbols()) {
		if s.Indirect {
			resolvers[s.Address] = s.Name
		}
	}
	imported := f.dynamic()
	for i, section := range f.elf.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		for r := range f.entries(i) {
			if r.symbol-1 < uint32(len(imported)) {
				slots[r.offset] = Symbol{Name: imported[r.symbol-1].Name}
			} else if name, ok := resolvers[uint64(r.addend)]; ok {
				slots[r.offset] = Symbol{Name: name}
			} else {
				slots[r.offset] = Symbol{Address: uint64(r.addend)}
			}
		}
	}
	return slots
}

// x86Slot reads [endbr64]; [bnd] jmp *slot(%rip).
func x86Slot(code []byte, address uint64) (uint64, bool) {
	rest := bytes.TrimPrefix(bytes.TrimPrefix(code, []byte("\xf3\x0f\x1e\xfa")), []byte("\xf2"))
	if len(rest) < 6 || rest[0] != 0xff || rest[1] != 0x25 {
		return 0, false
	}
	return address + uint64(len(code)-len(rest)+6) + uint64(int32(binary.LittleEndian.Uint32(rest[2:]))), true
}

// aarch64Slot reads [bti c]; adrp x16, slot; ldr x17, [x16, :lo12:slot].
func aarch64Slot(code []byte, address uint64) (uint64, bool) {
	if len(code) >= 12 && binary.LittleEndian.Uint32(code) == 0xd503245f {
		code, address = code[4:], address+4
	}
	adrp, ldr := binary.LittleEndian.Uint32(code), binary.LittleEndian.Uint32(code[4:])
	pages := int32(adrp<<8)>>13<<2 | int32(adrp>>29&3)
	return address&^0xfff + uint64(pages)<<12 + uint64(ldr>>10&0xfff)*8, adrp&0x9f00001f == 0x90000010 && ldr&0xffc003ff == 0xf9400211
}

// riscvSlot reads auipc t3, %pcrel_hi(slot); ld t3, %pcrel_lo(slot)(t3).
func riscvSlot(code []byte, address uint64) (uint64, bool) {
	auipc, ld := binary.LittleEndian.Uint32(code), binary.LittleEndian.Uint32(code[4:])
	return address + uint64(int32(auipc&^0xfff)) + uint64(int32(ld)>>20), auipc&0xfff == 0xe17 && ld&0xfffff == 0xe3e03
}
