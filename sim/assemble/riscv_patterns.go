package assemble

import (
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/riscv"
)

const (
	fusedForms   = "fmadd.s fmsub.s fnmadd.s fnmsub.s fmadd.d fmsub.d fnmadd.d fnmsub.d"
	binaryForms  = "fadd.s fsub.s fmul.s fdiv.s fadd.d fsub.d fmul.d fdiv.d"
	unaryForms   = "fsqrt.s fsqrt.d fcvt.s.d fcvt.d.s"
	toIntegers   = "fcvt.w.s fcvt.wu.s fcvt.l.s fcvt.lu.s fcvt.w.d fcvt.wu.d fcvt.l.d fcvt.lu.d"
	fromIntegers = "fcvt.s.w fcvt.s.wu fcvt.s.l fcvt.s.lu fcvt.d.w fcvt.d.wu fcvt.d.l fcvt.d.lu"
)

// RISCVPatterns lists all that the assembler reads for RV32 or, if wide, for RV64.
func RISCVPatterns(wide bool) (forms, pseudos []isa.Pattern) {
	shift := "u5"
	if wide {
		shift = "u6"
	}
	return riscvForms(shift), append(riscvAliases(), riscv.Sequences(wide)...)
}

// riscvForms says how the operands of IMAFD, Zicsr, Zicond and the extensions for bits are written; = marks the result.
func riscvForms(shift string) []isa.Pattern {
	return []isa.Pattern{
		{"add sub and or xor slt sltu sll srl sra addw subw sllw srlw sraw", "=r r r", ""},
		{"mul mulh mulhu mulhsu div divu rem remu mulw divw divuw remw remuw", "=r r r", ""},
		{"addi andi ori xori slti sltiu addiw", "=r r i12", ""},
		{"sh1add sh2add sh3add add.uw sh1add.uw sh2add.uw sh3add.uw andn orn xnor min minu max maxu", "=r r r", ""},
		{"rol ror rolw rorw bclr bext binv bset czero.eqz czero.nez", "=r r r", ""},
		{"clmul clmulh clmulr pack packh packw xperm4 xperm8", "=r r r", ""},
		{"clz ctz cpop clzw ctzw cpopw sext.b sext.h zext.h orc.b rev8 brev8 zip unzip", "=r r", ""},
		{"slli srli srai slli.uw rori bclri bexti binvi bseti", "=r r " + shift, ""},
		{"slliw srliw sraiw roriw", "=r r u5", ""},
		{"lui auipc", "=r u20", ""},
		{riscv.Loads + " lr.w lr.d jalr", "=r mem", ""},
		{riscv.Stores, "r mem", ""},
		{"flw fld", "=f mem", ""},
		{"fsw fsd", "f mem", ""},
		{"sc.w amoswap.w amoadd.w amoand.w amoor.w amoxor.w amomin.w amomax.w amominu.w amomaxu.w", "=r r mem", ""},
		{"sc.d amoswap.d amoadd.d amoand.d amoor.d amoxor.d amomin.d amomax.d amominu.d amomaxu.d", "=r r mem", ""},
		{"beq bne blt bge bltu bgeu", "r r label", ""},
		{"jal", "=r label", ""},
		{"ecall ebreak unimp wfi mret uret fence.i fence.tso", "", ""},
		{"fence", "*", ""},
		{"csrrw csrrs csrrc", "=r csr r", ""},
		{"csrrwi csrrsi csrrci", "=r csr u5", ""},
		{fusedForms, "=f f f f", ""},
		{fusedForms, "=f f f f rm", ""},
		{binaryForms + " fmin.s fmax.s fsgnj.s fsgnjn.s fsgnjx.s fmin.d fmax.d fsgnj.d fsgnjn.d fsgnjx.d", "=f f f", ""},
		{binaryForms, "=f f f rm", ""},
		{unaryForms, "=f f", ""},
		{unaryForms, "=f f rm", ""},
		{toIntegers + " fmv.x.w fmv.x.d fclass.s fclass.d", "=r f", ""},
		{toIntegers, "=r f rm", ""},
		{fromIntegers + " fmv.w.x fmv.d.x", "=f r", ""},
		{fromIntegers, "=f r rm", ""},
		{"feq.s flt.s fle.s feq.d flt.d fle.d", "=r f f", ""},
	}
}

// riscvAliases are GNU as's other names for an instruction, with those that RARS and Venus add. They
// are tried after the forms.
func riscvAliases() []isa.Pattern {
	return []isa.Pattern{
		{"nop", "", "addi zero, zero, 0"},
		{"li", "r i12", "addi {0}, zero, {1}"},
		{"mv:addi move:addi sext.w:addiw", "r r", "{op} {0}, {1}, 0"},
		{"not", "r r", "xori {0}, {1}, -1"},
		{"neg:sub negw:subw snez:sltu sgtz:slt", "r r", "{op} {0}, zero, {1}"},
		{"seqz", "r r", "sltiu {0}, {1}, 1"},
		{"sltz", "r r", "slt {0}, {1}, zero"},
		{"sgt:slt sgtu:sltu", "r r r", "{op} {0}, {2}, {1}"},
		{"zext.b", "r r", "andi {0}, {1}, 255"},
		{"zext.w", "r r", "add.uw {0}, {1}, zero"},
		{"add:addi and:andi or:ori xor:xori slt:slti sltu:sltiu addw:addiw", "r r any", "{op} {*}"},
		{"sll:slli srl:srli sra:srai sllw:slliw srlw:srliw sraw:sraiw", "r r any", "{op} {*}"},
		{"ror:rori rorw:roriw bclr:bclri bext:bexti binv:binvi bset:bseti", "r r any", "{op} {*}"},

		{"beqz:beq bnez:bne bltz:blt bgez:bge", "r label", "{op} {0}, zero, {1}"},
		{"blez:bge bgtz:blt", "r label", "{op} zero, {0}, {1}"},
		{"bgt:blt ble:bge bgtu:bltu bleu:bgeu", "r r label", "{op} {1}, {0}, {2}"},
		{"j tail", "label", "jal zero, {0}"},
		{"jump", "label r", "jal zero, {0}"},
		{"jal call", "label", "jal ra, {0}"},
		{"call", "r label", "jal {*}"},
		{"ret", "", "jalr zero, 0(ra)"},
		{"jr:zero jalr:ra", "r", "jalr {op}, 0({0})"},
		{"jr:zero jalr:ra", "mem", "jalr {op}, {0}"},
		{"jr:zero jalr:ra", "r i12", "jalr {op}, {1}({0})"},
		{"jalr", "r r", "jalr {0}, 0({1})"},
		{"jalr", "r r i12", "jalr {0}, {2}({1})"},

		{"fmv.s:fsgnj.s fneg.s:fsgnjn.s fabs.s:fsgnjx.s fmv.d:fsgnj.d fneg.d:fsgnjn.d fabs.d:fsgnjx.d", "f f", "{op} {0}, {1}, {1}"},
		{"fgt.s:flt.s fge.s:fle.s fgt.d:flt.d fge.d:fle.d", "r f f", "{op} {0}, {2}, {1}"},
		{"fmv.x.s:fmv.x.w fmv.s.x:fmv.w.x scall:ecall sbreak:ebreak", "*", "{op} {*}"},

		{"csrr", "r csr", "csrrs {0}, {1}, zero"},
		{"csrw:csrrw csrs:csrrs csrc:csrrc", "csr r", "{op} zero, {*}"},
		{"csrw:csrrw csrs:csrrs csrc:csrrc", "r csr", "{op} zero, {1}, {0}"},
		{"csrwi:csrrwi csrsi:csrrsi csrci:csrrci csrw:csrrwi csrs:csrrsi csrc:csrrci", "csr u5", "{op} zero, {*}"},
		{"frcsr:fcsr frsr:fcsr frrm:frm frflags:fflags rdcycle:cycle rdtime:time rdinstret:instret", "r", "csrrs {0}, {op}, zero"},
		{"rdcycleh:cycleh rdtimeh:timeh rdinstreth:instreth", "r", "csrrs {0}, {op}, zero"},
		{"fscsr:fcsr fssr:fcsr fsrm:frm fsflags:fflags", "r", "csrrw zero, {op}, {0}"},
		{"fscsr:fcsr fssr:fcsr fsrm:frm fsflags:fflags", "r r", "csrrw {0}, {op}, {1}"},
		{"fsrmi:frm fsflagsi:fflags", "u5", "csrrwi zero, {op}, {0}"},
		{"fsrmi:frm fsflagsi:fflags", "r u5", "csrrwi {0}, {op}, {1}"},

		// Ripes leaves out the sp that these imply, and writes an offset after its base.
		{"c.addi16sp", "any", "addi sp, sp, {0}"},
		{"c.addi4spn", "r any", "addi {0}, sp, {1}"},
		{"c.lwsp:lw c.swsp:sw c.ldsp:ld c.sdsp:sd", "r i12", "{op} {0}, {1}(sp)"},
		{"c.lw:lw c.sw:sw c.ld:ld c.sd:sd", "r r i12", "{op} {0}, {2}({1})"},

		{"c.add:add c.sub:sub c.and:and c.or:or c.xor:xor c.addw:addw c.subw:subw", "r r", "{op} {0}, {*}"},
		{"c.addi:addi c.addiw:addiw c.addi16sp:addi c.andi:andi c.slli:slli c.srli:srli c.srai:srai", "r any", "{op} {0}, {*}"},
		{"c.li:li c.lui:lui c.mv:mv c.nop:nop c.ebreak:ebreak c.unimp:unimp c.addi4spn:addi c.j:j c.jal:jal c.jr:jr c.jalr:jalr c.beqz:beqz c.bnez:bnez", "*", "{op} {*}"},
		{"c.lw:lw c.lwsp:lw c.sw:sw c.swsp:sw c.ld:ld c.ldsp:ld c.sd:sd c.sdsp:sd c.fld:fld c.fldsp:fld c.fsd:fsd c.fsdsp:fsd", "*", "{op} {*}"},
		{"c.flw:flw c.flwsp:flw c.fsw:fsw c.fswsp:fsw", "*", "{op} {*}"},
	}
}

// CSR is a RISC-V control and status register. What it does is left to sim/execute/trap.
type CSR struct {
	Name   string
	Number uint64
}

// CSRs lists those that have a name. An instruction's Imm is the number.
var CSRs = [...]CSR{
	{"fflags", 0x001}, {"frm", 0x002}, {"fcsr", 0x003}, {"cycle", 0xc00}, {"time", 0xc01}, {"instret", 0xc02},
	{"cycleh", 0xc80}, {"timeh", 0xc81}, {"instreth", 0xc82}, {"mcycle", 0xb00}, {"minstret", 0xb02}, {"mcycleh", 0xb80},
	{"minstreth", 0xb82}, {"ustatus", 0x000}, {"uie", 0x004}, {"utvec", 0x005}, {"uscratch", 0x040}, {"uepc", 0x041},
	{"ucause", 0x042}, {"utval", 0x043}, {"uip", 0x044}, {"stvec", 0x105}, {"sscratch", 0x140}, {"satp", 0x180},
	{"mstatus", 0x300}, {"misa", 0x301}, {"medeleg", 0x302}, {"mideleg", 0x303}, {"mie", 0x304}, {"mtvec", 0x305},
	{"mcounteren", 0x306}, {"mstatush", 0x310}, {"mcountinhibit", 0x320}, {"mscratch", 0x340}, {"mepc", 0x341}, {"mcause", 0x342},
	{"mtval", 0x343}, {"mip", 0x344}, {"pmpcfg0", 0x3a0}, {"pmpaddr0", 0x3b0}, {"mnstatus", 0x744}, {"tselect", 0x7a0},
	{"tdata1", 0x7a1}, {"tdata2", 0x7a2}, {"mvendorid", 0xf11}, {"marchid", 0xf12}, {"mimpid", 0xf13}, {"mhartid", 0xf14},
	{"tohost", 0x51e}, // where Venus and its courses' processors report a result
}
