package isa

// These say which registers a rewrite may take over while they are dead.

// Scratch lists the caller-saved registers, but for those that linkers and nested functions use.
// Assembly need not show that a function keeps to ms_abi or to AArch64's vector convention, so what
// those save is left out too.
func (isa *ISA) Scratch() []Reg {
	return isa.named(map[Arch]string{
		X86: "rax rcx rdx r8 r9 r11 xmm0-5", AArch64: "x9-15 x0-8 q24-31 q0-7", RISCV: "t0-1 t3-6 a0-7 ft0-11 fa0-7",
		// A double may fill an even register and the next.
		MIPS: "t0-9 v0-1 a0-3 f0 f2 f4 f6 f8 f10 f12 f14 f16 f18",
	}[isa.Arch])
}

// Some attributes make a function save nearly all that it uses: clang's preserve_most and
// preserve_all, and no_caller_saved_registers on x86-64, which gcc has too. Its callers then count
// on the registers that it does not use, and nothing in its assembly says so.

// Witnesses lists registers that a function with any such attribute would save, or not touch.
// One that overwrites any of them has none. The list is empty if the compiler has no such attribute.
func (isa *ISA) Witnesses(gcc bool) []Reg {
	if gcc { // it allows no vector code in such a function
		return isa.named(map[Arch]string{X86: "rcx rsi rdi r8-11 xmm0-15"}[isa.Arch])
	}
	return isa.named(map[Arch]string{X86: "rcx rsi rdi r8-10", AArch64: "x9-15", RISCV: "t0 t4-6 a2-7"}[isa.Arch])
}

// NeverSaved lists the Scratch registers that none of those attributes saves.
func (isa *ISA) NeverSaved() []Reg {
	return isa.named(map[Arch]string{AArch64: "x0-8 q0-7", RISCV: "t1 t3 ft0-11 fa0-7"}[isa.Arch])
}

// Optional lists the registers that some targets lack, the 32-bit x86 and RV32E, and those whose
// use shows that the target is no such one.
func (isa *ISA) Optional() (registers, signs []Reg) {
	switch isa.Arch {
	case X86:
		return isa.named("r8-15"), isa.named("rax rcx rdx rbx rsp rbp rsi rdi rip r8-15")
	case RISCV:
		return isa.named("x16-31"), isa.named("x16-31")
	}
	return nil, nil
}

// Ambiguous lists the registers whose names stand for others in the ABIs of 64-bit code.
func (isa *ISA) Ambiguous() []Reg { return isa.named(map[Arch]string{MIPS: "t0-7"}[isa.Arch]) }
