package mips

import "github.com/pipescope/pipescope/machines/isa"

const (
	integerAccesses = "lb lbu lh lhu lw lwu ld lwl lwr ldl ldr ll lld sb sh sw sd swl swr sdl sdr sc scd"
	floatAccesses   = "lwc1 ldc1 swc1 sdc1"
	arithmetic      = "add addu sub subu and or xor nor slt sltu dadd daddu dsub dsubu mul"
	immediates      = "addi addiu slti sltiu daddi daddiu andi ori xori subi subiu"
)

// spellings are other names for one machine instruction: the assemblers', and DLX's.
func spellings() []isa.Pattern {
	return []isa.Pattern{
		{"l.s:lwc1 l.d:ldc1 s.s:swc1 s.d:sdc1 lf:lwc1 sf:swc1 daddui:daddiu addui:addiu lhi:lui trap:syscall", "*", "{op} {*}"},
		{"addd:add.d subd:sub.d multd:mul.d muld:mul.d mult.d:mul.d divd:div.d movd:mov.d", "*", "{op} {*}"},
		{"addf:add.s subf:sub.s multf:mul.s mult.s:mul.s divf:div.s movfp2i:mfc1 bfpt:bc1t bfpf:bc1f", "*", "{op} {*}"},
		{"eqd:c.eq.d ltd:c.lt.d led:c.le.d eqf:c.eq.s ltf:c.lt.s lef:c.le.s slli:sll srli:srl srai:sra", "*", "{op} {*}"},
		{"cvti2d:cvt.d.w cvti2f:cvt.s.w cvtd2i:cvt.w.d cvtf2i:cvt.w.s cvtd2f:cvt.s.d cvtf2d:cvt.d.s", "*", "{op} {*}"},
		{"movi2fp", "f r", "mtc1 {1}, {0}"},
		{"ld:ldc1 sd:sdc1 lw:lwc1 sw:swc1", "f far", "{op} {*}"},
		{"ld:ldc1 sd:sdc1 lw:lwc1 sw:swc1", "f label", "{op} {*}"},
		{"sb sh sw sd", "far r", "{op} {1}, {0}"},
		{"sw sd swc1 sdc1", "far f", "{op} {1}, {0}"},
		{"add:add.d sub:sub.d mul:mul.d mult:mul.d div:div.d", "f f f", "{op} {*}"},
		{"j:jr jal:jalr", "r", "{op} {0}"},
		{"jal", "r r", "jalr {*}"},
	}
}

// pseudos are the pseudo-instructions of MARS, SPIM and GNU as. They are tried after
// the machine instructions of the same name.
func pseudos() []isa.Pattern {
	const ordered = "blt bltu bgt bgtu ble bleu bge bgeu"
	return []isa.Pattern{
		{"move", "r r", "or {0}, {1}, $zero"},
		{"neg:sub negu:subu dneg:dsub dnegu:dsubu", "r r", "{op} {0}, $zero, {1}"},
		{"not", "r r", "nor {0}, {1}, $zero"},
		{"neg negu not abs", "r", "{op} {0}, {0}"},
		{"abs", "r r", "sra $at, {1}, 31; xor {0}, {1}, $at; subu {0}, {0}, $at"},

		{"li la dli dla", "r i16", "addiu {0}, $zero, {1}"},
		{"li la dli dla", "r u16", "ori {0}, $zero, {1}"},
		{"li la dli dla", "r i32", "lui {0}, {1.top}; ori {0}, {0}, {1.lower}"},
		{"li la", "r u32", "lui {0}, {1.top}; ori {0}, {0}, {1.lower}"},
		{"li dli dla", "r i64", "dli {0}, {1.upper}; dsll {0}, {0}, 16; ori {0}, {0}, {1.lower}"},
		{"li la dli dla", "r label", "lui {0}, {1.hi}; addiu {0}, {0}, {1.lo}"},
		{"la:addiu dla:daddiu", "r mem", "{op} {0}, {1.base}, {1.offset}"},
		{"la:addu dla:daddu", "r far", "la $at, {1.offset}; {op} {0}, $at, {1.base}"},
		{"li.s", "f any", "li $at, {1.single}; mtc1 $at, {0}"},
		{"li.d", "f any", "li $at, {1.low}; mtc1 $at, {0}; li $at, {1.high}; mthc1 $at, {0}"},
		{"lui", "r i16", "lui {0}, {1.lower}"},

		{integerAccesses, "r i16", "{op} {0}, {1}($zero)"},
		{floatAccesses, "f i16", "{op} {0}, {1}($zero)"},
		{integerAccesses, "r label", "lui $at, {1.hi}; {op} {0}, {1.lo}($at)"},
		{floatAccesses, "f label", "lui $at, {1.hi}; {op} {0}, {1.lo}($at)"},
		{integerAccesses, "r far", "lui $at, {1.hi}; addu $at, $at, {1.base}; {op} {0}, {1.lo}($at)"},
		{floatAccesses, "f far", "lui $at, {1.hi}; addu $at, $at, {1.base}; {op} {0}, {1.lo}($at)"},
		{"sb sh sw sd", "any r", "{op} {1}, {0}"},
		{"sw sd swc1 sdc1", "any f", "{op} {1}, {0}"},
		{string(unalignedAccesses), "r any", "la $at, {1}; {op} {0}, 0($at)"},
		{"ulw", "r far", "la $at, {1}; lwl {0}, 3($at); lwr {0}, 0($at)"},
		{"usw", "r far", "la $at, {1}; swl {0}, 3($at); swr {0}, 0($at)"},
		{"ulh:lb ulhu:lbu", "r far", "la $at, {1}; {op} {0}, 1($at); lbu $at, 0($at); sll {0}, {0}, 8; or {0}, {0}, $at"},
		{"ush", "r far", "la $at, {1}; sb {0}, 0($at); rotr {0}, {0}, 8; sb {0}, 1($at); rotr {0}, {0}, 24"},
		{"mfc1.d", "r f", "mfc1 {0}, {1}; mfhc1 {0.next}, {1}"},
		{"mtc1.d", "r f", "mtc1 {0}, {1}; mthc1 {0.next}, {1}"},

		{"add:addi addu:addiu slt:slti sltu:sltiu dadd:daddi daddu:daddiu", "r r i16", "{op} {*}"},
		{"and:andi or:ori xor:xori", "r r u16", "{op} {*}"},
		{"sub:addi subu:addiu subi:addi subiu:addiu dsub:daddi dsubu:daddiu", "r r any", "{op} {0}, {1}, {2.negative}"},
		{"addi:add addiu:addu slti:slt sltiu:sltu daddi:dadd daddiu:daddu andi:and ori:or xori:xor muli:mul", "r r any", "li $at, {2}; {op} {0}, {1}, $at"},
		{arithmetic + " mulu mulo mulou dmul div divu ddiv ddivu rem remu drem dremu seq sne sgt sgtu sge sgeu sle sleu", "r r any", "li $at, {2}; {op} {0}, {1}, $at"},
		{"sll:sllv srl:srlv sra:srav rotr:rotrv dsll:dsllv dsrl:dsrlv dsra:dsrav", "r r r", "{op} {*}"},
		{arithmetic, "r r", "{op} {0}, {0}, {1}"},
		{arithmetic + " sll srl sra " + immediates, "r any", "{op} {0}, {0}, {1}"},
		{"ror:rotr dror:drotr", "*", "{op} {*}"},
		{"rol", "r r r", "subu $at, $zero, {2}; rotrv {0}, {1}, $at"},
		{"rol", "r r u5", "li $at, {2.negative}; rotrv {0}, {1}, $at"},

		{"mulo", "r r r", "mult {1}, {2}; mflo {0}; sra {0}, {0}, 31; mfhi $at; tne {0}, $at, 6; mflo {0}"},
		{"mulou", "r r r", "multu {1}, {2}; mfhi $at; tne $at, $zero, 6; mflo {0}"},
		{"div divu ddiv ddivu", "$0 r r", "{op} {1}, {2}"},
		{"div divu ddiv ddivu", "r r r", "teq {2}, $zero, 7; {op} {1}, {2}; mflo {0}"},
		{"rem:div remu:divu drem:ddiv dremu:ddivu", "r r r", "teq {2}, $zero, 7; {op} {1}, {2}; mfhi {0}"},

		{"seq", "r r r", "xor {0}, {1}, {2}; sltiu {0}, {0}, 1"},
		{"sne", "r r r", "xor {0}, {1}, {2}; sltu {0}, $zero, {0}"},
		{"sgt:slt sgtu:sltu", "r r r", "{op} {0}, {2}, {1}"},
		{"sge:slt sgeu:sltu", "r r r", "{op} {0}, {1}, {2}; xori {0}, {0}, 1"},
		{"sle:slt sleu:sltu", "r r r", "{op} {0}, {2}, {1}; xori {0}, {0}, 1"},

		{"blt:slt bltu:sltu", "r r label", "{op} $at, {0}, {1}; bne $at, $zero, {2}"},
		{"bge:slt bgeu:sltu", "r r label", "{op} $at, {0}, {1}; beq $at, $zero, {2}"},
		{"bgt:slt bgtu:sltu", "r r label", "{op} $at, {1}, {0}; bne $at, $zero, {2}"},
		{"ble:slt bleu:sltu", "r r label", "{op} $at, {1}, {0}; beq $at, $zero, {2}"},
		{"beq:beqz bne:bnez blt:bltz bgt:bgtz ble:blez bge:bgez", "r zero label", "{op} {0}, {2}"},
		{"blt:slti bltu:sltiu", "r i16 label", "{op} $at, {0}, {1}; bne $at, $zero, {2}"},
		{"bge:slti bgeu:sltiu", "r i16 label", "{op} $at, {0}, {1}; beq $at, $zero, {2}"},
		{"beq bne beql bnel " + ordered, "r any label", "li $at, {1}; {op} {0}, $at, {2}"},
	}
}

const unalignedAccesses isa.Words = "ulw ulh ulhu usw ush"

// bigEndianPseudos come first where a word's high byte is at its address.
func bigEndianPseudos() []isa.Pattern {
	return []isa.Pattern{
		{"ulw", "r far", "la $at, {1}; lwl {0}, 0($at); lwr {0}, 3($at)"},
		{"usw", "r far", "la $at, {1}; swl {0}, 0($at); swr {0}, 3($at)"},
		{"ulh:lb ulhu:lbu", "r far", "la $at, {1}; {op} {0}, 0($at); lbu $at, 1($at); sll {0}, {0}, 8; or {0}, {0}, $at"},
		{"ush", "r far", "la $at, {1}; sb {0}, 1($at); rotr {0}, {0}, 8; sb {0}, 0($at); rotr {0}, {0}, 24"},
	}
}

// narrowPseudos come first on a 32-bit machine, where a doubleword fills two registers.
func narrowPseudos() []isa.Pattern {
	return []isa.Pattern{
		{"ld sd", "r any", "la $at, {1}; {op} {0}, 0($at)"},
		{"ld:lw sd:sw", "r far", "la $at, {1}; {op} {0}, 0($at); {op} {0.next}, 4($at)"},
	}
}
