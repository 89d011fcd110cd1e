package riscv

// The CSR instructions name their register with a keyword or a number, which
// makes no difference to the form. Those that other instructions also use are followed each by
// itself. All the rest count as one register, since cores access them in order.

import (
	"strings"

	"github.com/pipescope/pipescope/machines/internal/decode"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// csr is a RISC-V control and status register that is followed.
type csr struct {
	name    string
	number  int64
	aliases isa.Words // the mnemonics that imply it
	holds   string    // registers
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
		if c.aliases.Has(in.Mnemonic) {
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
func accessCSR(d *decode.Decoder, in *isa.Instruction) {
	operands, swaps := in.Syntax.Operands, strings.HasPrefix(in.Opcode, "CSRRW")
	hasResult := len(in.Writes) > 0 && !d.Registers[in.Writes[0].Reg].Constant
	hasSource := strings.HasPrefix(in.Syntax.Mnemonic, "csr") && in.Syntax.Mnemonic != "csrr" && !isZero(d, &operands[len(operands)-1])
	for name := range strings.FieldsSeq(csrHolds(in.Syntax)) {
		if hasResult || !swaps {
			in.Reads = append(in.Reads, d.Implicit(name))
		}
		if hasSource || swaps {
			in.Writes = append(in.Writes, d.Implicit(name))
		}
	}
}
