package encoding

import (
	"fmt"
	"strings"
	"sync"
)

var mips = sync.OnceValue(func() *Table { return newTable(mipsFields(), append(mipsRows(), mipsFloatRows()...)) })

// MIPS is MIPS32 and MIPS64 release 2, with release 6's multiplication and division into a register.
func MIPS() *Table { return mips() }

// MIPSRegisters is the o32 calling convention's name for each integer register.
const MIPSRegisters = "$zero $at $v0 $v1 $a0 $a1 $a2 $a3 $t0 $t1 $t2 $t3 $t4 $t5 $t6 $t7 $s0 $s1 $s2 $s3 $s4 $s5 $s6 $s7 $t8 $t9 $k0 $k1 $gp $sp $fp $ra"

func mipsFields() map[string]field {
	integers, floats, flags, numbers := strings.Fields(MIPSRegisters), numbered("$f", 32), numbered("$fcc", 8), numbered("$", 32)
	return map[string]field{
		"rs": {bits: "4:0@21", names: integers}, "rt": {bits: "4:0@16", names: integers}, "rd": {bits: "4:0@11", names: integers},
		"rd+rt": {bits: "4:0@11 4:0@16", names: integers}, "control": {bits: "4:0@11", names: numbers},
		"fr": {bits: "4:0@21", names: floats}, "ft": {bits: "4:0@16", names: floats},
		"fs": {bits: "4:0@11", names: floats}, "fd": {bits: "4:0@6", names: floats},
		"tested": {bits: "2:0@18", names: flags}, "set": {bits: "2:0@8", names: flags},

		"simm": {bits: "15:0@0", signed: true}, "uimm": {bits: "15:0@0", kind: pattern},
		"branch": {bits: "17:2@0", signed: true, kind: relative, bias: 4}, "jump": {bits: "27:2@0", kind: regional},
		"sa": {bits: "4:0@6"}, "sa32": {bits: "4:0@6", bias: 32},
		"size": {bits: "4:0@11", bias: 1}, "size32": {bits: "4:0@11", bias: 33},
		"end": {bits: "4:0@11", kind: extent, bias: 1}, "end32": {bits: "4:0@11", kind: extent, bias: 33},
		"code": {bits: "19:0@6"}, "high": {bits: "9:0@16"}, "low": {bits: "9:0@6"}, "hint": {bits: "4:0@16"}, "select": {bits: "2:0@0"},
	}
}

func mipsRows() []row {
	const traps = "tge=00000030 tgeu=00000031 tlt=00000032 tltu=00000033 teq=00000034 tne=00000036"
	return []row{
		{"nop=00000000 ssnop=00000040 ehb=000000c0 syscall=0000000c break=0000000d sync=0000000f eret=42000018 wait=42000020", ""},
		{"syscall=0000000c", "code"},
		{"break=0000000d", "high"},
		{"break=0000000d", "high, low"},
		{"sync=0000000f", "sa"},

		{"add=00000020 addu=00000021 sub=00000022 subu=00000023 and=00000024 or=00000025 xor=00000026 nor=00000027", "rd, rs, rt"},
		{"slt=0000002a sltu=0000002b dadd=0000002c daddu=0000002d dsub=0000002e dsubu=0000002f movz=0000000a movn=0000000b", "rd, rs, rt"},
		{"sllv=00000004 srlv=00000006 rotrv=00000046 srav=00000007 dsllv=00000014 dsrlv=00000016 drotrv=00000056 dsrav=00000017", "rd, rt, rs"},
		{"sll=00000000 srl=00000002 rotr=00200002 sra=00000003 dsll=00000038 dsrl=0000003a drotr=0020003a dsra=0000003b", "rd, rt, sa"},
		{"dsll32=0000003c dsrl32=0000003e drotr32=0020003e dsra32=0000003f", "rd, rt, sa"},
		{"addi=20000000 addiu=24000000 slti=28000000 sltiu=2c000000 daddi=60000000 daddiu=64000000", "rt, rs, simm"},
		{"andi=30000000 ori=34000000 xori=38000000", "rt, rs, uimm"},
		{"lui=3c000000", "rt, uimm"},
		{"clz=70000020 clo=70000021 dclz=70000024 dclo=70000025", "rd+rt, rs"},
		{"seb=7c000420 seh=7c000620 wsbh=7c0000a0 dsbh=7c0000a4 dshd=7c000164", "rd, rt"},
		{"ext=7c000000 dext=7c000003", "rt, rs, sa, size"},
		{"dextm=7c000001 dext=7c000001", "rt, rs, sa, size32"},
		{"dextu=7c000002 dext=7c000002", "rt, rs, sa32, size"},
		{"ins=7c000004 dins=7c000007", "rt, rs, sa, end"},
		{"dinsm=7c000005 dins=7c000005", "rt, rs, sa, end32"},
		{"dinsu=7c000006 dins=7c000006", "rt, rs, sa32, end32"},
		{"movf=00000001 movt=00010001", "rd, rs, tested"},

		{"mult=00000018 multu=00000019 div=0000001a divu=0000001b dmult=0000001c dmultu=0000001d ddiv=0000001e ddivu=0000001f", "rs, rt"},
		{"madd=70000000 maddu=70000001 msub=70000004 msubu=70000005", "rs, rt"},
		{"mul=70000002 mulu=00000099 dmul=0000009c dmulu=0000009d dmuh=000000dc dmuhu=000000dd mod=000000da modu=000000db dmod=000000de dmodu=000000df", "rd, rs, rt"},
		{"div=0000009a divu=0000009b ddiv=0000009e ddivu=0000009f", "rd, rs, rt"},
		{"mfhi=00000010 mflo=00000012", "rd"},
		{"mthi=00000011 mtlo=00000013 jr=00000008 jalr=0000f809 jr.hb=00000408", "rs"},
		{"jalr=00000009", "rd, rs"},

		{"lb=80000000 lh=84000000 lwl=88000000 lw=8c000000 lbu=90000000 lhu=94000000 lwr=98000000 lwu=9c000000", "rt, simm(rs)"},
		{"sb=a0000000 sh=a4000000 swl=a8000000 sw=ac000000 sdl=b0000000 sdr=b4000000 swr=b8000000", "rt, simm(rs)"},
		{"ldl=68000000 ldr=6c000000 ll=c0000000 lld=d0000000 ld=dc000000 sc=e0000000 scd=f0000000 sd=fc000000", "rt, simm(rs)"},
		{"pref=cc000000", "hint, simm(rs)"},
		{"synci=041f0000", "simm(rs)"},

		{"b=10000000 bal=04110000", "branch"},
		{"beqz=10000000 bnez=14000000 beqzl=50000000 bnezl=54000000 blez=18000000 bgtz=1c000000 blezl=58000000 bgtzl=5c000000", "rs, branch"},
		{"bltz=04000000 bgez=04010000 bltzl=04020000 bgezl=04030000 bltzal=04100000 bgezal=04110000", "rs, branch"},
		{"beq=10000000 bne=14000000 beql=50000000 bnel=54000000", "rs, rt, branch"},
		{"j=08000000 jal=0c000000", "jump"},
		{traps, "rs, rt"},
		{traps, "rs, rt, low"},
		{"tgei=04080000 tgeiu=04090000 tlti=040a0000 tltiu=040b0000 teqi=040c0000 tnei=040e0000", "rs, simm"},

		{"mfc0=40000000 dmfc0=40200000 mtc0=40800000 dmtc0=40a00000 cfc1=44400000 ctc1=44c00000 rdhwr=7c00003b", "rt, control"},
		{"mfc0=40000000 dmfc0=40200000 mtc0=40800000 dmtc0=40a00000", "rt, control, select"},
		{"di=41606000 ei=41606020", ""},
		{"di=41606000 ei=41606020", "rt"},

		// These are other ways to write words that rows above decode. WinMIPS64 and EduMIPS64
		// halt on a branch that is never taken.
		{"dsll=0000003c dsrl=0000003e drotr=0020003e dsra=0000003f", "rd, rt, sa32"},
		{"movf=00000001 movt=00010001", "rd, rs"},
		{"mult=00000098 multu=00000099 dmult=0000009c dmultu=0000009d", "rd, rs, rt"},
		{"halt=04000000", ""},
	}
}

func mipsFloatRows() []row {
	const branches = "bc1f=45000000 bc1t=45010000 bc1fl=45020000 bc1tl=45030000"
	rows := []row{
		{"lwc1=c4000000 ldc1=d4000000 swc1=e4000000 sdc1=f4000000", "ft, simm(rs)"},
		{"lwxc1=4c000000 ldxc1=4c000001", "fd, rt(rs)"},
		{"swxc1=4c000008 sdxc1=4c000009", "fs, rt(rs)"},
		{"mfc1=44000000 dmfc1=44200000 mfhc1=44600000 mtc1=44800000 dmtc1=44a00000 mthc1=44e00000", "rt, fs"},
		{branches, "branch"},
		{branches, "tested, branch"},
		{"madd.s=4c000020 madd.d=4c000021 msub.s=4c000028 msub.d=4c000029", "fd, fr, fs, ft"},
		{"nmadd.s=4c000030 nmadd.d=4c000031 nmsub.s=4c000038 nmsub.d=4c000039", "fd, fr, fs, ft"},
		{"cvt.s.d=46200020 cvt.d.s=46000021 cvt.s.w=46800020 cvt.d.w=46800021 cvt.s.l=46a00020 cvt.d.l=46a00021", "fd, fs"},
	}
	const comparisons = "c.f%30 c.un%31 c.eq%32 c.ueq%33 c.olt%34 c.ult%35 c.ole%36 c.ule%37 " +
		"c.sf%38 c.ngle%39 c.seq%3a c.ngl%3b c.lt%3c c.nge%3d c.le%3e c.ngt%3f"
	// Here % stands for the format's suffix and the upper 24 bits, and & for the same with bit 16 set.
	for i, suffix := range []string{".s", ".d"} {
		high := 0x460000 + i<<13
		format := strings.NewReplacer("%", fmt.Sprintf("%s=%x", suffix, high), "&", fmt.Sprintf("%s=%x", suffix, high+0x100))
		for _, r := range []row{
			{"add%00 sub%01 mul%02 div%03", "fd, fs, ft"},
			{"sqrt%04 abs%05 mov%06 neg%07 recip%15 rsqrt%16 cvt.w%24 cvt.l%25", "fd, fs"},
			{"round.l%08 trunc.l%09 ceil.l%0a floor.l%0b round.w%0c trunc.w%0d ceil.w%0e floor.w%0f", "fd, fs"},
			{"movf%11 movt&11", "fd, fs, tested"},
			{"movf%11 movt&11", "fd, fs"},
			{"movz%12 movn%13", "fd, fs, rt"},
			{comparisons, "fs, ft"},
			{comparisons, "set, fs, ft"},
		} {
			rows = append(rows, row{format.Replace(r.instructions), r.operands})
		}
	}
	return rows
}
