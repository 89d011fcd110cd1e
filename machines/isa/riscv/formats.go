package riscv

import "github.com/pipescope/pipescope/machines/isa"

func field(name string, bits int) isa.Field { return isa.Field{Name: name, Short: name, Bits: bits} }

func funct(bits int) isa.Field {
	digit := string(rune('0' + bits))
	return isa.Field{Name: "funct" + digit, Short: "f" + digit, Bits: bits}
}

// fields gives the formats of the unprivileged specification. A constant whose bits are split or
// shuffled is left as the word holds it.
func fields(word uint32) []isa.Field {
	if word&3 != 3 {
		return compressedFields(word)
	}
	rs2, rs1, rd, opcode := field("rs2", 5), field("rs1", 5), field("rd", 5), isa.Field{Name: "opcode", Short: "op", Bits: 7}
	switch op, isShift := word&0x7f, word>>12&3 == 1; {
	case op == 0x33, op == 0x3b, op == 0x2f, op == 0x53: // R: arithmetic, atomics, floating point
		return []isa.Field{funct(7), rs2, rs1, funct(3), rd, opcode}
	case op&0x73 == 0x43: // R4: fused multiply-add
		return []isa.Field{field("rs3", 5), field("fmt", 2), rs2, rs1, field("rm", 3), rd, opcode}
	case op == 0x23, op == 0x27, op == 0x63: // S and B
		return []isa.Field{field("imm", 7), rs2, rs1, funct(3), field("imm", 5), opcode}
	case op == 0x37, op == 0x17, op == 0x6f: // U and J
		return []isa.Field{field("imm", 20), rd, opcode}
	case isShift && (op == 0x13 || op == 0x1b):
		return []isa.Field{funct(6), {Name: "shamt", Short: "sh", Bits: 6}, rs1, funct(3), rd, opcode}
	case op == 0x73:
		return []isa.Field{field("csr", 12), rs1, funct(3), rd, opcode}
	}
	return []isa.Field{{Name: "imm", Short: "imm", Bits: 12, Signed: true}, rs1, funct(3), rd, opcode}
}

func compressedFields(word uint32) []isa.Field {
	op := field("op", 2)
	switch quadrant, f3 := word&3, word>>13&7; {
	case quadrant == 0 && f3 == 0: // CIW
		return []isa.Field{funct(3), field("imm", 8), field("rd'", 3), op}
	case quadrant == 0 && f3 < 4: // CL
		return []isa.Field{funct(3), field("imm", 3), field("rs1'", 3), field("imm", 2), field("rd'", 3), op}
	case quadrant == 0: // CS
		return []isa.Field{funct(3), field("imm", 3), field("rs1'", 3), field("imm", 2), field("rs2'", 3), op}
	case quadrant == 1 && f3 == 5: // CJ
		return []isa.Field{funct(3), field("imm", 11), op}
	case quadrant == 1 && f3 == 1: // c.jal on RV32, and c.addiw on RV64
		return []isa.Field{funct(3), field("operands", 11), op}
	case quadrant == 1 && f3 == 4 && word>>10&3 == 3: // CA
		return []isa.Field{funct(6), field("rd'", 3), funct(2), field("rs2'", 3), op}
	case quadrant == 1 && f3 >= 4: // CB
		return []isa.Field{funct(3), field("imm", 3), field("rs1'", 3), field("imm", 5), op}
	case quadrant == 2 && f3 == 4: // CR
		return []isa.Field{funct(4), field("rd", 5), field("rs2", 5), op}
	case quadrant == 2 && f3 > 4: // CSS
		return []isa.Field{funct(3), field("imm", 6), field("rs2", 5), op}
	}
	return []isa.Field{funct(3), field("imm", 1), field("rd", 5), field("imm", 5), op} // CI
}
