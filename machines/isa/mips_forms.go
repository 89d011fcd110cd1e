package isa

// mipsForm is a family of MIPS machine instructions. An operand is read unless it is marked
// = (written) or + (both). Its registers are r, f (a single or a word), d (a double or a
// long) and cc. Reads and Writes keep the order given here, implicit registers last.
type mipsForm struct {
	mnemonics, operands, implicit string
	kind                          Kind
	flow                          Flow
	traits                        Traits
	bytes                         int // of its memory access
}

// mipsForms is user-mode MIPS32 and MIPS64 release 2, with floating point.
func mipsForms() []mipsForm {
	const (
		compareS = "c.f.s c.un.s c.eq.s c.ueq.s c.olt.s c.ult.s c.ole.s c.ule.s c.seq.s c.lt.s c.nge.s c.le.s c.ngt.s"
		compareD = "c.f.d c.un.d c.eq.d c.ueq.d c.olt.d c.ult.d c.ole.d c.ule.d c.seq.d c.lt.d c.nge.d c.le.d c.ngt.d"
		onFlag   = "bc1t bc1f bc1tl bc1fl"
		traps    = "teq tne tge tgeu tlt tltu"
	)
	return []mipsForm{
		{"add addu sub subu and or xor nor slt sltu sllv srlv srav rotrv dadd daddu dsub dsubu dsllv dsrlv dsrav drotrv", "=r r r", "", IntALU, Next, 0, 0},
		{"addi addiu slti sltiu daddi daddiu", "=r r i16", "", IntALU, Next, 0, 0},
		{"andi ori xori", "=r r u16", "", IntALU, Next, 0, 0},
		{"sll srl sra rotr dsll32 dsrl32 dsra32 drotr32", "=r r u5", "", IntALU, Next, 0, 0},
		{"dsll dsrl dsra drotr", "=r r u6", "", IntALU, Next, 0, 0},
		{"lui", "=r u16", "", IntALU, Next, 0, 0},
		{"clz clo dclz dclo seb seh wsbh dsbh dshd", "=r r", "", IntALU, Next, 0, 0},
		{"ext dext dextm dextu", "=r r u6 u16", "", IntALU, Next, 0, 0},
		{"ins dins dinsm dinsu", "+r r u6 u16", "", IntALU, Next, 0, 0},
		{"movn movz", "+r r r", "", IntALU, Next, 0, 0},
		{"movt movf", "+r r cc", "", IntALU, Next, 0, 0},
		{"movt movf", "+r r", "fcc0", IntALU, Next, 0, 0},

		{"mul", "=r r r", "=hi =lo", IntMultiply, Next, 0, 0},
		{"mulu dmul dmulu", "=r r r", "", IntMultiply, Next, 0, 0},
		{"mult multu dmult dmultu", "r r", "=hi =lo", IntMultiply, Next, 0, 0},
		{"madd maddu msub msubu", "r r", "+hi +lo", IntMultiply, Next, 0, 0},
		{"div divu ddiv ddivu", "r r", "=hi =lo", IntDivide, Next, 0, 0},
		{"mod modu dmod dmodu", "=r r r", "", IntDivide, Next, 0, 0},
		{"mfhi", "=r", "hi", IntALU, Next, 0, 0},
		{"mflo", "=r", "lo", IntALU, Next, 0, 0},
		{"mthi", "r", "=hi", IntALU, Next, 0, 0},
		{"mtlo", "r", "=lo", IntALU, Next, 0, 0},

		{"lb lbu", "=r mem", "", MemoryLoad, Next, MayLoad, 1},
		{"lh lhu", "=r mem", "", MemoryLoad, Next, MayLoad, 2},
		{"lw lwu", "=r mem", "", MemoryLoad, Next, MayLoad, 4},
		{"ld", "=r mem", "", MemoryLoad, Next, MayLoad, 8},
		{"lwl lwr ldl ldr", "+r mem", "", MemoryLoad, Next, MayLoad, 0},
		{"ll lld", "=r mem", "", MemoryLoad, Next, MayLoad | SideEffects, 0},
		{"lwc1", "=f mem", "", MemoryLoad, Next, MayLoad, 4},
		{"ldc1", "=d mem", "", MemoryLoad, Next, MayLoad, 8},
		{"lwxc1", "=f indexed", "", MemoryLoad, Next, MayLoad, 4},
		{"ldxc1", "=d indexed", "", MemoryLoad, Next, MayLoad, 8},
		{"swxc1", "f indexed", "", MemoryStore, Next, MayStore, 4},
		{"sdxc1", "d indexed", "", MemoryStore, Next, MayStore, 8},
		{"sb", "r mem", "", MemoryStore, Next, MayStore, 1},
		{"sh", "r mem", "", MemoryStore, Next, MayStore, 2},
		{"sw", "r mem", "", MemoryStore, Next, MayStore, 4},
		{"sd", "r mem", "", MemoryStore, Next, MayStore, 8},
		{"swl swr sdl sdr", "r mem", "", MemoryStore, Next, MayStore, 0},
		{"sc scd", "+r mem", "", MemoryStore, Next, MayStore | SideEffects, 0},
		{"swc1", "f mem", "", MemoryStore, Next, MayStore, 4},
		{"sdc1", "d mem", "", MemoryStore, Next, MayStore, 8},

		{"beq bne beql bnel", "r r label", "", Control, Branch, 0, 0},
		{"beqz bnez blez bgtz bltz bgez beqzl bnezl blezl bgtzl bltzl bgezl", "r label", "", Control, Branch, 0, 0},
		{onFlag, "label", "fcc0", Control, Branch, 0, 0},
		{onFlag, "cc label", "", Control, Branch, 0, 0},
		{"bltzal bgezal", "r label", "=ra", Control, Call, 0, 0},
		{"jr", "r", "", Control, Jump, 0, 0},
		{"jalr", "r", "=ra", Control, Call, 0, 0},
		{"jalr", "=r r", "", Control, Call, 0, 0},
		{"j b", "label", "", Control, Jump, 0, 0},
		{"jal bal", "label", "=ra", Control, Call, 0, 0},

		{"add.s sub.s", "=f f f", "", FloatAdd, Next, 0, 0},
		{"add.d sub.d", "=d d d", "", FloatAdd, Next, 0, 0},
		{"mul.s", "=f f f", "", FloatMultiply, Next, 0, 0},
		{"mul.d", "=d d d", "", FloatMultiply, Next, 0, 0},
		{"madd.s msub.s nmadd.s nmsub.s", "=f f f f", "", FloatMultiply, Next, 0, 0},
		{"madd.d msub.d nmadd.d nmsub.d", "=d d d d", "", FloatMultiply, Next, 0, 0},
		{"div.s", "=f f f", "", FloatDivide, Next, 0, 0},
		{"div.d", "=d d d", "", FloatDivide, Next, 0, 0},
		{"sqrt.s", "=f f", "", FloatDivide, Next, 0, 0},
		{"sqrt.d", "=d d", "", FloatDivide, Next, 0, 0},
		{"mov.s", "=f f", "", FloatAdd, Next, Move, 0},
		{"mov.d", "=d d", "", FloatAdd, Next, Move, 0},
		{"abs.s neg.s cvt.s.w cvt.w.s round.w.s trunc.w.s ceil.w.s floor.w.s", "=f f", "", FloatAdd, Next, 0, 0},
		{"abs.d neg.d cvt.d.l cvt.l.d round.l.d trunc.l.d ceil.l.d floor.l.d", "=d d", "", FloatAdd, Next, 0, 0},
		{"cvt.s.d cvt.s.l cvt.w.d round.w.d trunc.w.d ceil.w.d floor.w.d", "=f d", "", FloatAdd, Next, 0, 0},
		{"cvt.d.s cvt.d.w cvt.l.s round.l.s trunc.l.s ceil.l.s floor.l.s", "=d f", "", FloatAdd, Next, 0, 0},
		{compareS, "f f", "=fcc0", FloatAdd, Next, 0, 0},
		{compareS, "=cc f f", "", FloatAdd, Next, 0, 0},
		{compareD, "d d", "=fcc0", FloatAdd, Next, 0, 0},
		{compareD, "=cc d d", "", FloatAdd, Next, 0, 0},
		{"movn.s movz.s", "+f f r", "", FloatAdd, Next, 0, 0},
		{"movn.d movz.d", "+d d r", "", FloatAdd, Next, 0, 0},
		{"movt.s movf.s", "+f f cc", "", FloatAdd, Next, 0, 0},
		{"movt.d movf.d", "+d d cc", "", FloatAdd, Next, 0, 0},
		{"movt.s movf.s", "+f f", "fcc0", FloatAdd, Next, 0, 0},
		{"movt.d movf.d", "+d d", "fcc0", FloatAdd, Next, 0, 0},
		{"mfc1", "=r f", "", IntALU, Next, 0, 0},
		{"mtc1", "r =f", "", IntALU, Next, 0, 0},
		{"dmfc1 mfhc1", "=r d", "", IntALU, Next, 0, 0},
		{"dmtc1", "r =d", "", IntALU, Next, 0, 0},
		{"mthc1", "r +d", "", IntALU, Next, 0, 0},

		{"nop ssnop ehb", "", "", NoOperation, Next, 0, 0},
		{"sync", "*", "", System, Next, SideEffects, 0},
		{"syscall", "", "+v0 a0", System, Next, SideEffects | MayLoad | MayStore, 0},
		{"syscall", "u16", "t6 +at", System, Next, SideEffects | MayLoad | MayStore, 0},
		{traps, "r r", "", IntALU, Next, SideEffects, 0},
		{traps, "r r u16", "", IntALU, Next, SideEffects, 0},
		{"teqi tnei tgei tgeiu tlti tltiu", "r i16", "", IntALU, Next, SideEffects, 0},
		{"break", "*", "", System, Halt, SideEffects, 0},
		{"halt", "", "", System, Halt, SideEffects, 0},
	}
}

// textbookForms come first where registers are written R1 and F1. The books' machines have
// no HI and LO to speak of.
func textbookForms() []mipsForm {
	return []mipsForm{
		{"mul mult multu dmult dmultu", "=r r r", "", IntMultiply, Next, 0, 0},
		{"div divu ddiv ddivu", "=r r r", "", IntDivide, Next, 0, 0},
		{"seq sne sgt sge sle", "=r r r", "", IntALU, Next, 0, 0},
		{"seqi snei sgti sgei slei subi subui dsubi dsubui", "=r r i16", "", IntALU, Next, 0, 0},
	}
}
