package isa

// mrs, msr and the CSR instructions name their register with a keyword or a number, which
// makes no difference to the form. Those that other instructions also use are followed each by
// itself. All the rest count as one register, since cores access them in order.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// systemRegisters holds AArch64's, by name and by encoding.
var systemRegisters = map[string]string{
	"nzcv": "nzcv", "s3_3_c4_c2_0": "nzcv", "fpcr": "fpcr", "s3_3_c4_c4_0": "fpcr",
	"fpsr": "fpsr", "s3_3_c4_c4_1": "fpsr", "fpmr": "fpmr", "s3_3_c4_c4_2": "fpmr",
}

func (d *tableDecoder) accessSystemRegister(in *Instruction) {
	named := func(operand int) Access {
		return d.implicit(cmp.Or(systemRegisters[in.Syntax.Operands[operand].Name], "sysreg"))
	}
	switch in.Opcode {
	case "MSR":
		in.Writes = append(in.Writes, named(0))
	case "MRS":
		in.Reads = append(in.Reads, named(1))
		// The flags tell whether a random number could be had.
		if slices.Contains([]string{"rndr", "rndrrs", "s3_3_c2_c4_0", "s3_3_c2_c4_1"}, in.Syntax.Operands[1].Name) {
			in.Writes = append(in.Writes, d.implicit("nzcv"))
		}
	}
}

// csr is a RISC-V control and status register that is followed.
type csr struct {
	name    string
	number  int64
	aliases string // the mnemonics that imply it
	holds   string // registers
}

var csrs = []csr{
	{"fflags", 0x001, "frflags fsflags fsflagsi", "fflags"},
	{"frm", 0x002, "frrm fsrm fsrmi", "frm"},
	{"fcsr", 0x003, "frcsr fscsr frsr fssr", "frm fflags"},
	{"vxsat", 0x009, "", "vxsat"},
	{"vxrm", 0x00a, "", "vxrm"},
	{"vcsr", 0x00f, "", "vxrm vxsat"},
	{"vl", 0xc20, "", "vl"},
	{"vtype", 0xc21, "", "vtype"},
}

// csrHolds names the registers in the CSR that an instruction accesses.
func csrHolds(in *syntax.Instruction) string {
	// The CSR follows the destination, except where that is left out, as in csrw.
	at := 0
	if strings.HasPrefix(in.Mnemonic, "csrr") {
		at = 1
	}
	for _, c := range csrs {
		if slices.Contains(strings.Fields(c.aliases), in.Mnemonic) {
			return c.holds
		}
		if strings.HasPrefix(in.Mnemonic, "csr") {
			if number, known := in.Operands[at].Value.Constant(); in.Operands[at].Name == c.name || known && number == c.number {
				return c.holds
			}
		}
	}
	return "csr"
}

// accessCSR keeps to the specification: a swap whose old value goes nowhere does not read, and
// setting or clearing no bits does not write.
func (d *tableDecoder) accessCSR(in *Instruction) {
	operands, swaps := in.Syntax.Operands, strings.HasPrefix(in.Opcode, "CSRRW")
	hasResult := len(in.Writes) > 0 && !d.isa.Registers[in.Writes[0].Reg].Constant
	hasSource := strings.HasPrefix(in.Syntax.Mnemonic, "csr") && in.Syntax.Mnemonic != "csrr" && !d.isZero(&operands[len(operands)-1])
	for name := range strings.FieldsSeq(csrHolds(in.Syntax)) {
		if hasResult || !swaps {
			in.Reads = append(in.Reads, d.implicit(name))
		}
		if hasSource || swaps {
			in.Writes = append(in.Writes, d.implicit(name))
		}
	}
}
