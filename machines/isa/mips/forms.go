package mips

import "github.com/pipescope/pipescope/machines/isa"

// form is a family of MIPS machine instructions. An operand is read unless it is marked
// = (written) or + (both). Its registers are r, f (a single or a word), d (a double or a
// long), cc, and c0 (a control register, which is not followed).
// Reads and Writes keep the order given here, implicit registers last.
type form struct {
	mnemonics, operands, implicit string
	kind                          isa.Kind
	flow                          isa.Flow
	traits                        isa.Traits
	bytes                         int // of its memory access
}

// machineForms is user-mode MIPS32 and MIPS64 release 2, with floating point, and what a handler needs.
func machineForms() []form {
	const (
		compareS = "c.f.s c.un.s c.eq.s c.ueq.s c.olt.s c.ult.s c.ole.s c.ule.s c.seq.s c.lt.s c.nge.s c.le.s c.ngt.s"
		compareD = "c.f.d c.un.d c.eq.d c.ueq.d c.olt.d c.ult.d c.ole.d c.ule.d c.seq.d c.lt.d c.nge.d c.le.d c.ngt.d"
		onFlag   = "bc1t bc1f bc1tl bc1fl"
		traps    = "teq tne tge tgeu tlt tltu"
	)
	return []form{
		{"add addu sub subu and or xor nor slt sltu sllv srlv srav rotrv dadd daddu dsub dsubu dsllv dsrlv dsrav drotrv", "=r r r", "", isa.IntALU, isa.Next, 0, 0},
		{"addi addiu slti sltiu daddi daddiu", "=r r i16", "", isa.IntALU, isa.Next, 0, 0},
		{"andi ori xori", "=r r u16", "", isa.IntALU, isa.Next, 0, 0},
		{"sll srl sra rotr dsll32 dsrl32 dsra32 drotr32", "=r r u5", "", isa.IntALU, isa.Next, 0, 0},
		{"dsll dsrl dsra drotr", "=r r u6", "", isa.IntALU, isa.Next, 0, 0},
		{"lui", "=r u16", "", isa.IntALU, isa.Next, 0, 0},
		{"clz clo dclz dclo seb seh wsbh dsbh dshd", "=r r", "", isa.IntALU, isa.Next, 0, 0},
		{"ext dext dextm dextu", "=r r u6 u16", "", isa.IntALU, isa.Next, 0, 0},
		{"ins dins dinsm dinsu", "+r r u6 u16", "", isa.IntALU, isa.Next, 0, 0},
		{"movn movz", "+r r r", "", isa.IntALU, isa.Next, 0, 0},
		{"movt movf", "+r r cc", "", isa.IntALU, isa.Next, 0, 0},
		{"movt movf", "+r r", "fcc0", isa.IntALU, isa.Next, 0, 0},

		{"mul", "=r r r", "=hi =lo", isa.IntMultiply, isa.Next, 0, 0},
		{"mulu dmul dmulu dmuh dmuhu", "=r r r", "", isa.IntMultiply, isa.Next, 0, 0},
		{"mult multu dmult dmultu", "r r", "=hi =lo", isa.IntMultiply, isa.Next, 0, 0},
		{"madd maddu msub msubu", "r r", "+hi +lo", isa.IntMultiply, isa.Next, 0, 0},
		{"div divu ddiv ddivu", "r r", "=hi =lo", isa.IntDivide, isa.Next, 0, 0},
		{"mod modu dmod dmodu", "=r r r", "", isa.IntDivide, isa.Next, 0, 0},
		{"mfhi", "=r", "hi", isa.IntALU, isa.Next, 0, 0},
		{"mflo", "=r", "lo", isa.IntALU, isa.Next, 0, 0},
		{"mthi", "r", "=hi", isa.IntALU, isa.Next, 0, 0},
		{"mtlo", "r", "=lo", isa.IntALU, isa.Next, 0, 0},

		{"lb lbu", "=r mem", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 1},
		{"lh lhu", "=r mem", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 2},
		{"lw lwu", "=r mem", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 4},
		{"ld", "=r mem", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 8},
		{"lwl lwr ldl ldr", "+r mem", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 0},
		{"ll lld", "=r mem", "", isa.MemoryLoad, isa.Next, isa.MayLoad | isa.SideEffects, 0},
		{"lwc1", "=f mem", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 4},
		{"ldc1", "=d mem", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 8},
		{"lwxc1", "=f indexed", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 4},
		{"ldxc1", "=d indexed", "", isa.MemoryLoad, isa.Next, isa.MayLoad, 8},
		{"swxc1", "f indexed", "", isa.MemoryStore, isa.Next, isa.MayStore, 4},
		{"sdxc1", "d indexed", "", isa.MemoryStore, isa.Next, isa.MayStore, 8},
		{"sb", "r mem", "", isa.MemoryStore, isa.Next, isa.MayStore, 1},
		{"sh", "r mem", "", isa.MemoryStore, isa.Next, isa.MayStore, 2},
		{"sw", "r mem", "", isa.MemoryStore, isa.Next, isa.MayStore, 4},
		{"sd", "r mem", "", isa.MemoryStore, isa.Next, isa.MayStore, 8},
		{"swl swr sdl sdr", "r mem", "", isa.MemoryStore, isa.Next, isa.MayStore, 0},
		{"sc scd", "+r mem", "", isa.MemoryStore, isa.Next, isa.MayStore | isa.SideEffects, 0},
		{"swc1", "f mem", "", isa.MemoryStore, isa.Next, isa.MayStore, 4},
		{"sdc1", "d mem", "", isa.MemoryStore, isa.Next, isa.MayStore, 8},

		{"beq bne beql bnel", "r r label", "", isa.Control, isa.Branch, 0, 0},
		{"beqz bnez blez bgtz bltz bgez beqzl bnezl blezl bgtzl bltzl bgezl", "r label", "", isa.Control, isa.Branch, 0, 0},
		{onFlag, "label", "fcc0", isa.Control, isa.Branch, 0, 0},
		{onFlag, "cc label", "", isa.Control, isa.Branch, 0, 0},
		{"bltzal bgezal", "r label", "=ra", isa.Control, isa.Call, 0, 0},
		{"jr jr.hb", "r", "", isa.Control, isa.Jump, 0, 0},
		{"jalr", "r", "=ra", isa.Control, isa.Call, 0, 0},
		{"jalr", "=r r", "", isa.Control, isa.Call, 0, 0},
		{"j b", "label", "", isa.Control, isa.Jump, 0, 0},
		{"jal bal", "label", "=ra", isa.Control, isa.Call, 0, 0},

		{"add.s sub.s", "=f f f", "", isa.FloatAdd, isa.Next, 0, 0},
		{"add.d sub.d", "=d d d", "", isa.FloatAdd, isa.Next, 0, 0},
		{"mul.s", "=f f f", "", isa.FloatMultiply, isa.Next, 0, 0},
		{"mul.d", "=d d d", "", isa.FloatMultiply, isa.Next, 0, 0},
		{"madd.s msub.s nmadd.s nmsub.s", "=f f f f", "", isa.FloatMultiply, isa.Next, 0, 0},
		{"madd.d msub.d nmadd.d nmsub.d", "=d d d d", "", isa.FloatMultiply, isa.Next, 0, 0},
		{"div.s", "=f f f", "", isa.FloatDivide, isa.Next, 0, 0},
		{"div.d", "=d d d", "", isa.FloatDivide, isa.Next, 0, 0},
		{"sqrt.s", "=f f", "", isa.FloatDivide, isa.Next, 0, 0},
		{"sqrt.d", "=d d", "", isa.FloatDivide, isa.Next, 0, 0},
		{"mov.s", "=f f", "", isa.FloatAdd, isa.Next, isa.Move, 0},
		{"mov.d", "=d d", "", isa.FloatAdd, isa.Next, isa.Move, 0},
		{"abs.s neg.s cvt.s.w cvt.w.s round.w.s trunc.w.s ceil.w.s floor.w.s", "=f f", "", isa.FloatAdd, isa.Next, 0, 0},
		{"abs.d neg.d cvt.d.l cvt.l.d round.l.d trunc.l.d ceil.l.d floor.l.d", "=d d", "", isa.FloatAdd, isa.Next, 0, 0},
		{"cvt.s.d cvt.s.l cvt.w.d round.w.d trunc.w.d ceil.w.d floor.w.d", "=f d", "", isa.FloatAdd, isa.Next, 0, 0},
		{"cvt.d.s cvt.d.w cvt.l.s round.l.s trunc.l.s ceil.l.s floor.l.s", "=d f", "", isa.FloatAdd, isa.Next, 0, 0},
		{compareS, "f f", "=fcc0", isa.FloatAdd, isa.Next, 0, 0},
		{compareS, "=cc f f", "", isa.FloatAdd, isa.Next, 0, 0},
		{compareD, "d d", "=fcc0", isa.FloatAdd, isa.Next, 0, 0},
		{compareD, "=cc d d", "", isa.FloatAdd, isa.Next, 0, 0},
		{"movn.s movz.s", "+f f r", "", isa.FloatAdd, isa.Next, 0, 0},
		{"movn.d movz.d", "+d d r", "", isa.FloatAdd, isa.Next, 0, 0},
		{"movt.s movf.s", "+f f cc", "", isa.FloatAdd, isa.Next, 0, 0},
		{"movt.d movf.d", "+d d cc", "", isa.FloatAdd, isa.Next, 0, 0},
		{"movt.s movf.s", "+f f", "fcc0", isa.FloatAdd, isa.Next, 0, 0},
		{"movt.d movf.d", "+d d", "fcc0", isa.FloatAdd, isa.Next, 0, 0},
		{"mfc1", "=r f", "", isa.IntALU, isa.Next, 0, 0},
		{"mtc1", "r =f", "", isa.IntALU, isa.Next, 0, 0},
		{"dmfc1 mfhc1", "=r d", "", isa.IntALU, isa.Next, 0, 0},
		{"dmtc1", "r =d", "", isa.IntALU, isa.Next, 0, 0},
		{"mthc1", "r +d", "", isa.IntALU, isa.Next, 0, 0},

		{"nop ssnop ehb", "", "", isa.NoOperation, isa.Next, 0, 0},
		{"pref", "u5 mem", "", isa.NoOperation, isa.Next, 0, 0},
		{"synci", "mem", "", isa.NoOperation, isa.Next, 0, 0},
		{"sync", "*", "", isa.System, isa.Next, isa.SideEffects, 0},
		{"syscall", "", "+v0 a0", isa.System, isa.Next, isa.SideEffects | isa.MayLoad | isa.MayStore, 0},
		{"syscall", "u16", "t6 +at", isa.System, isa.Next, isa.SideEffects | isa.MayLoad | isa.MayStore, 0},
		{traps, "r r", "", isa.IntALU, isa.Next, isa.SideEffects, 0},
		{traps, "r r u16", "", isa.IntALU, isa.Next, isa.SideEffects, 0},
		{"teqi tnei tgei tgeiu tlti tltiu", "r i16", "", isa.IntALU, isa.Next, isa.SideEffects, 0},
		{"break", "*", "", isa.System, isa.Halt, isa.SideEffects, 0},
		{"mfc0", "=r c0", "", isa.IntALU, isa.Next, isa.SideEffects, 0},
		{"mtc0", "r c0", "", isa.IntALU, isa.Next, isa.SideEffects, 0},
		{"cfc1 rdhwr", "=r c0", "", isa.IntALU, isa.Next, isa.SideEffects, 0},
		{"ctc1", "r c0", "", isa.IntALU, isa.Next, isa.SideEffects, 0},
		{"eret", "", "", isa.Control, isa.Return, isa.SideEffects, 0},
		{"halt", "", "", isa.System, isa.Halt, isa.SideEffects, 0},
	}
}

// textbookForms come first where registers are written R1 and F1. The books' machines have
// no HI and LO to speak of.
func textbookForms() []form {
	return []form{
		{"mul mult multu dmult dmultu", "=r r r", "", isa.IntMultiply, isa.Next, 0, 0},
		{"div divu ddiv ddivu", "=r r r", "", isa.IntDivide, isa.Next, 0, 0},
		{"seq sne sgt sge sle", "=r r r", "", isa.IntALU, isa.Next, 0, 0},
		{"seqi snei sgti sgei slei subi subui dsubi dsubui", "=r r i16", "", isa.IntALU, isa.Next, 0, 0},
	}
}
