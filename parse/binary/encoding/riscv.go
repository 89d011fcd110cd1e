package encoding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	rv32 = sync.OnceValue(func() *Table { return newRISCV(false) })
	rv64 = sync.OnceValue(func() *Table { return newRISCV(true) })
)

// RISCV is RV32 or, if wide, RV64, with IMAFDC, Zicsr, Zifencei, Zba, Zbb, Zbc, Zbs, Zbkb, Zbkx and Zicond.
// Compressed encodings come first.
func RISCV(wide bool) *Table {
	if wide {
		return rv64()
	}
	return rv32()
}

func newRISCV(wide bool) *Table {
	return newTable(riscvFields(wide), slices.Concat(compressedRows(wide), riscvWidthRows(wide), riscvRows(), atomicRows(wide), riscvFloatRows(wide)))
}

// RISCVRegisters is the calling convention's name for each integer register, and then for each
// floating-point one.
const RISCVRegisters = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6 " +
	"ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11"

// RoundingModes and FenceSets name the values of those operands.
var (
	RoundingModes = [...]string{"rne", "rtz", "rdn", "rup", "rmm", 7: "dyn"}
	FenceSets     = [...]string{"0", "w", "r", "rw", "o", "ow", "or", "orw", "i", "iw", "ir", "irw", "io", "iow", "ior", "iorw"}
)

func riscvFields(wide bool) map[string]field {
	registers := strings.Fields(RISCVRegisters)
	x, f, zero := registers[:32], registers[32:], []int64{0}
	shift, shortShift := "4:0@20", "4:0@2"
	if wide {
		shift, shortShift = "5:0@20", "5@12 4:0@2"
	}
	return map[string]field{
		"rd": {bits: "4:0@7", names: x}, "rs1": {bits: "4:0@15", names: x}, "rs2": {bits: "4:0@20", names: x},
		"fd": {bits: "4:0@7", names: f}, "fs1": {bits: "4:0@15", names: f}, "fs2": {bits: "4:0@20", names: f}, "fs3": {bits: "4:0@27", names: f},
		"I": {bits: "11:0@20", signed: true}, "S": {bits: "11:5@25 4:0@7", signed: true}, "U": {bits: "19:0@12", kind: upper},
		"B":     {bits: "12@31 10:5@25 4:1@8 11@7", signed: true, kind: relative},
		"J":     {bits: "20@31 10:1@21 11@20 19:12@12", signed: true, kind: relative},
		"shift": {bits: shift}, "shift5": {bits: "4:0@20"}, "csr": {bits: "11:0@20"}, "uimm": {bits: "4:0@15"}, "0": {},
		"rm": {bits: "2:0@12", names: RoundingModes[:]}, "before": {bits: "3:0@24", names: FenceSets[:]}, "after": {bits: "3:0@20", names: FenceSets[:]},

		// Of compressed instructions. A ' marks the eight registers that three bits reach, and a ! rules out zero.
		"zero": {names: x}, "ra": {bias: 1, names: x}, "sp": {bias: 2, names: x},
		"rd!": {bits: "4:0@7", names: x, except: zero}, "rd!sp": {bits: "4:0@7", names: x, except: []int64{0, 2}},
		"rb": {bits: "4:0@2", names: x}, "rb!": {bits: "4:0@2", names: x, except: zero}, "fb": {bits: "4:0@2", names: f},
		"ra'": {bits: "2:0@7", bias: 8, names: x}, "rb'": {bits: "2:0@2", bias: 8, names: x}, "fb'": {bits: "2:0@2", bias: 8, names: f},
		"CI": {bits: "5@12 4:0@2", signed: true}, "CI!": {bits: "5@12 4:0@2", signed: true, except: zero},
		"CU": {bits: "5@12 4:0@2", signed: true, kind: upper, except: zero}, "Cshift": {bits: shortShift, except: zero},
		"C16sp": {bits: "9@12 4@6 6@5 8:7@3 5@2", signed: true, except: zero}, "C4spn": {bits: "5:4@11 9:6@7 2@6 3@5", except: zero},
		"word": {bits: "5:3@10 2@6 6@5"}, "double": {bits: "5:3@10 7:6@5"},
		"lwsp": {bits: "5@12 4:2@4 7:6@2"}, "ldsp": {bits: "5@12 4:3@5 8:6@2"}, "swsp": {bits: "5:2@9 7:6@7"}, "sdsp": {bits: "5:3@10 8:6@7"},
		"CB": {bits: "8@12 4:3@10 7:6@5 2:1@3 5@2", signed: true, kind: relative},
		"CJ": {bits: "11@12 4@11 9:8@9 10@8 6@7 7@6 3:1@3 5@2", signed: true, kind: relative},
	}
}

func riscvRows() []row {
	return []row{
		{"lui=00000037 auipc=00000017", "rd, U"},
		{"jal=0000006f", "rd, J"},
		{"beq=00000063 bne=00001063 blt=00004063 bge=00005063 bltu=00006063 bgeu=00007063", "rs1, rs2, B"},
		{"jalr=00000067 lb=00000003 lh=00001003 lw=00002003 lbu=00004003 lhu=00005003", "rd, I(rs1)"},
		{"sb=00000023 sh=00001023 sw=00002023", "rs2, S(rs1)"},
		{"addi=00000013 slti=00002013 sltiu=00003013 xori=00004013 ori=00006013 andi=00007013", "rd, rs1, I"},
		{"slli=00001013 srli=00005013 srai=40005013 rori=60005013 bclri=48001013 bexti=48005013 binvi=68001013 bseti=28001013", "rd, rs1, shift"},
		{"add=00000033 sub=40000033 sll=00001033 slt=00002033 sltu=00003033 xor=00004033 srl=00005033 sra=40005033 or=00006033 and=00007033", "rd, rs1, rs2"},
		{"mul=02000033 mulh=02001033 mulhsu=02002033 mulhu=02003033 div=02004033 divu=02005033 rem=02006033 remu=02007033", "rd, rs1, rs2"},
		{"sh1add=20002033 sh2add=20004033 sh3add=20006033 andn=40007033 orn=40006033 xnor=40004033 rol=60001033 ror=60005033", "rd, rs1, rs2"},
		{"min=0a004033 minu=0a005033 max=0a006033 maxu=0a007033 czero.eqz=0e005033 czero.nez=0e007033", "rd, rs1, rs2"},
		{"bclr=48001033 bext=48005033 binv=68001033 bset=28001033", "rd, rs1, rs2"},
		{"clmul=0a001033 clmulr=0a002033 clmulh=0a003033 pack=08004033 packh=08007033 xperm4=28002033 xperm8=28004033", "rd, rs1, rs2"},
		{"clz=60001013 ctz=60101013 cpop=60201013 sext.b=60401013 sext.h=60501013 orc.b=28705013 brev8=68705013", "rd, rs1"},
		{"fence=0ff0000f fence.tso=8330000f fence.i=0000100f ecall=00000073 ebreak=00100073 unimp=c0001073", ""},
		{"uret=00200073 sret=10200073 mret=30200073 wfi=10500073", ""},
		{"fence=0000000f", "before, after"},
		{"csrrw=00001073 csrrs=00002073 csrrc=00003073", "rd, csr, rs1"},
		{"csrrwi=00005073 csrrsi=00006073 csrrci=00007073", "rd, csr, uimm"},
	}
}

// riscvWidthRows are the integer instructions that only one width has, or that differ between the two.
func riscvWidthRows(wide bool) []row {
	if !wide {
		return []row{{"rev8=69805013 zext.h=08004033 zip=08f01013 unzip=08f05013", "rd, rs1"}}
	}
	return []row{
		{"rev8=6b805013 zext.h=0800403b clzw=6000101b ctzw=6010101b cpopw=6020101b", "rd, rs1"},
		{"ld=00003003 lwu=00006003", "rd, I(rs1)"},
		{"sd=00003023", "rs2, S(rs1)"},
		{"addiw=0000001b", "rd, rs1, I"},
		{"slliw=0000101b srliw=0000501b sraiw=4000501b roriw=6000501b", "rd, rs1, shift5"},
		{"slli.uw=0800101b", "rd, rs1, shift"},
		{"addw=0000003b subw=4000003b sllw=0000103b srlw=0000503b sraw=4000503b rolw=6000103b rorw=6000503b", "rd, rs1, rs2"},
		{"mulw=0200003b divw=0200403b divuw=0200503b remw=0200603b remuw=0200703b", "rd, rs1, rs2"},
		{"add.uw=0800003b sh1add.uw=2000203b sh2add.uw=2000403b sh3add.uw=2000603b packw=0800403b", "rd, rs1, rs2"},
	}
}

// varied returns a row with a suffix on each mnemonic, or in place of its %, and with more bits set.
func (r row) varied(suffix string, set uint32) row {
	var b strings.Builder
	for text := range strings.FieldsSeq(r.instructions) {
		name, digits, _ := strings.Cut(text, "=")
		word, _ := strconv.ParseUint(digits, 16, 32)
		before, after, _ := strings.Cut(name, "%")
		fmt.Fprintf(&b, "%s%s%s=%08x ", before, suffix, after, uint32(word)|set)
	}
	return row{b.String(), r.operands}
}

func atomicRows(wide bool) (rows []row) {
	sizes := []string{".w"}
	if wide {
		sizes = append(sizes, ".d")
	}
	for size, letter := range sizes {
		for ordering, suffix := range []string{"", ".rl", ".aq", ".aqrl"} {
			for _, r := range []row{
				{"lr=1000202f", "rd, 0(rs1)"},
				{"sc=1800202f amoswap=0800202f amoadd=0000202f amoxor=2000202f amoand=6000202f amoor=4000202f", "rd, rs2, 0(rs1)"},
				{"amomin=8000202f amomax=a000202f amominu=c000202f amomaxu=e000202f", "rd, rs2, 0(rs1)"},
			} {
				rows = append(rows, r.varied(letter+suffix, uint32(size<<12|ordering<<25)))
			}
		}
	}
	return rows
}

func riscvFloatRows(wide bool) []row {
	rows := []row{
		{"flw=00002007 fld=00003007", "fd, I(rs1)"},
		{"fsw=00002027 fsd=00003027", "fs2, S(rs1)"},
		{"fmv.x.w=e0000053", "rd, fs1"},
		{"fmv.w.x=f0000053", "fd, rs1"},
		// These are exact, and assemblers give them the mode 0.
		{"fcvt.d.s=42000053", "fd, fs1"},
		{"fcvt.d.w=d2000053 fcvt.d.wu=d2100053", "fd, rs1"},
	}
	rounded := []row{{"fcvt.s.d=40100053 fcvt.d.s=42000053", "fd, fs1"}}
	for format, letter := range []string{".s", ".d"} {
		add := func(to *[]row, more ...row) {
			for _, r := range more {
				*to = append(*to, r.varied(letter, uint32(format<<25)))
			}
		}
		add(&rows,
			row{"fsgnj=20000053 fsgnjn=20001053 fsgnjx=20002053 fmin=28000053 fmax=28001053", "fd, fs1, fs2"},
			row{"fle=a0000053 flt=a0001053 feq=a0002053", "rd, fs1, fs2"},
			row{"fclass=e0001053", "rd, fs1"})
		add(&rounded,
			row{"fmadd=00000043 fmsub=00000047 fnmsub=0000004b fnmadd=0000004f", "fd, fs1, fs2, fs3"},
			row{"fadd=00000053 fsub=08000053 fmul=10000053 fdiv=18000053", "fd, fs1, fs2"},
			row{"fsqrt=58000053", "fd, fs1"},
			row{"fcvt.w=c0000053 fcvt.wu=c0100053", "rd, fs1"},
			row{"fcvt%.w=d0000053 fcvt%.wu=d0100053", "fd, rs1"})
		if wide {
			add(&rounded, row{"fcvt.l=c0200053 fcvt.lu=c0300053", "rd, fs1"}, row{"fcvt%.l=d0200053 fcvt%.lu=d0300053", "fd, rs1"})
		}
	}
	if wide {
		rows = append(rows, row{"fmv.x.d=e2000053", "rd, fs1"}, row{"fmv.d.x=f2000053", "fd, rs1"})
	}
	const dynamic = 7 << 12
	for _, r := range rounded {
		rows = append(rows, r.varied("", dynamic), row{r.instructions, r.operands + ", rm"})
	}
	return rows
}

// Hint ends the name of a compressed encoding that has no effect, and is kept for hints to the
// processor. An assembler uses one only if it is asked to.
const Hint = ".hint"

// compressedRows give each compressed instruction the operands of the one that it stands for.
func compressedRows(wide bool) []row {
	rows := []row{
		{"c.unimp:unimp=0000 c.ebreak:ebreak=9002", ""},
		{"c.nop:addi=0001", "zero, zero, 0"},
		{"c.addi4spn:addi=0000", "rb', sp, C4spn"},
		{"c.addi:addi=0001", "rd!, rd!, CI!"},
		{"c.addi16sp:addi=6101", "sp, sp, C16sp"},
		{"c.li:addi=4001", "rd!, zero, CI"},
		{"c.lui:lui=6001", "rd!sp, CU"},
		{"c.slli:slli=0002", "rd!, rd!, Cshift"},
		{"c.srli:srli=8001 c.srai:srai=8401", "ra', ra', Cshift"},
		{"c.andi:andi=8801", "ra', ra', CI"},
		{"c.sub:sub=8c01 c.xor:xor=8c21 c.or:or=8c41 c.and:and=8c61", "ra', ra', rb'"},
		{"c.add:add=9002", "rd!, rd!, rb!"},
		{"c.mv:add=8002", "rd!, zero, rb!"},
		{"c.lw:lw=4000 c.sw:sw=c000", "rb', word(ra')"},
		{"c.fld:fld=2000 c.fsd:fsd=a000", "fb', double(ra')"},
		{"c.lwsp:lw=4002", "rd!, lwsp(sp)"},
		{"c.swsp:sw=c002", "rb, swsp(sp)"},
		{"c.fldsp:fld=2002", "fd, ldsp(sp)"},
		{"c.fsdsp:fsd=a002", "fb, sdsp(sp)"},
		{"c.j:jal=a001", "zero, CJ"},
		{"c.jr:jalr=8002", "zero, 0(rd!)"},
		{"c.jalr:jalr=9002", "ra, 0(rd!)"},
		{"c.beqz:beq=c001 c.bnez:bne=e001", "ra', zero, CB"},

		// These have the same effect as words that rows above decode.
		{"c.mv:addi=8002", "rd!, rb!, 0"},
		{"c.add:add=9002", "rd!, rb!, rd!"},
		{"c.xor:xor=8c21 c.or:or=8c41 c.and:and=8c61", "ra', rb', ra'"},

		{"c.addi" + Hint + ":addi=0001", "rd, rd, CI"},
		{"c.li" + Hint + ":addi=4001", "zero, zero, CI"},
		{"c.lui" + Hint + ":lui=6001", "zero, CU"},
		{"c.slli" + Hint + ":slli=0002", "zero, zero, Cshift"},
		{"c.add" + Hint + ":add=9002", "zero, zero, rb!"},
		{"c.mv" + Hint + ":addi=8002", "zero, rb!, 0"},
	}
	if wide {
		return append(rows,
			row{"c.addiw:addiw=2001", "rd!, rd!, CI"},
			row{"c.subw:subw=9c01 c.addw:addw=9c21", "ra', ra', rb'"},
			row{"c.addw:addw=9c21", "ra', rb', ra'"},
			row{"c.ld:ld=6000 c.sd:sd=e000", "rb', double(ra')"},
			row{"c.ldsp:ld=6002", "rd!, ldsp(sp)"},
			row{"c.sdsp:sd=e002", "rb, sdsp(sp)"})
	}
	return append(rows,
		row{"c.jal:jal=2001", "ra, CJ"},
		row{"c.flw:flw=6000 c.fsw:fsw=e000", "fb', word(ra')"},
		row{"c.flwsp:flw=6002", "fd, lwsp(sp)"},
		row{"c.fswsp:fsw=e002", "fb, swsp(sp)"})
}
