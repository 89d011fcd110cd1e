package execute

import "github.com/pipescope/pipescope/machines/isa"

// dialect is what one assembler and its simulator or system take for granted.
type dialect struct {
	name       string
	arch       isa.Arch
	convention convention
	services   func() services
	howToExit  string

	// The memory map. Unless it is sparse, data is valid from static to slack bytes beyond it, or
	// to the end of the heap.
	text, static, data, heap, slack uint64
	sp, gp                          uint64
	sparse                          bool // every address is valid
	unaligned                       bool // an access may be misaligned

	alignsData  bool // .word aligns itself, and takes its label along
	textbook    bool // a word is 64 bits, each datum starts on one, and labels have no case
	gnu         bool // pseudo-instructions and conversions work as on a real system
	readsLines  bool // reading a character takes a whole line
	hasTerminal bool // WinMIPS64's, in memory
}

// convention is how a system call or a built-in function gets its arguments.
type convention struct {
	number                 reg // of a system call
	first, result          reg // the rest of the arguments follow the first
	firstFloat, floatValue reg
	link, sp, gp           reg
}

const stackTop = 0x8000_0000

func rars() *dialect {
	return &dialect{
		name: "RARS", arch: isa.RISCV, services: rarsServices,
		convention: convention{number: 17, first: 10, result: 10, firstFloat: floatRegs + 10, floatValue: floatRegs + 10, link: 1, sp: 2, gp: 3},
		howToExit:  "to end the program, write li a7, 10 and ecall",
		text:       0x0040_0000, static: 0x1000_0000, data: 0x1001_0000, heap: 0x1004_0000, slack: 4 << 20,
		sp: 0x7fff_effc, gp: 0x1000_8000, alignsData: true, readsLines: true,
	}
}

func ripes() *dialect {
	d := rars()
	d.name, d.services = "Ripes", ripesServices
	d.text, d.data, d.heap, d.sp, d.gp = 0, 0x1000_0000, 0, 0x7fff_fff0, 0x1000_0000
	d.sparse, d.unaligned, d.alignsData = true, true, false
	return d
}

func venus() *dialect {
	d := ripes()
	d.name, d.services, d.howToExit = "Venus", venusServices, "to end the program, write li a0, 10 and ecall"
	d.convention.number, d.convention.first = 10, 11
	d.heap, d.sparse = 0x1000_8000, false
	return d
}

func gnuRISCV() *dialect {
	d := rars()
	d.name, d.howToExit = "GNU", "to end the program, write li a7, 93 and ecall"
	d.heap, d.slack, d.sp = 0, 0, 0x7fff_f000
	d.gnu, d.unaligned, d.alignsData = true, true, false
	return d
}

func mars() *dialect {
	d := rars()
	d.name, d.arch, d.services, d.howToExit = "MARS", isa.MIPS, marsServices, "to end the program, write li $v0, 10 and syscall"
	d.convention = convention{number: 2, first: 4, result: 2, firstFloat: floatRegs + 12, floatValue: floatRegs, link: 31, sp: 29, gp: 28}
	return d
}

// spim also stands for MARS programs that use nothing that SPIM lacks.
func spim() *dialect {
	d := mars()
	d.name, d.readsLines = "SPIM or MARS", false
	return d
}

func gnuMIPS() *dialect {
	d := mars()
	d.name, d.services = "GNU", linuxMIPSServices
	d.heap, d.slack, d.sp, d.gnu = 0, 0, 0x7fff_f000, true
	return d
}

// winMIPS64 keeps code and data in separate memories, both from address 0.
func winMIPS64() *dialect {
	return &dialect{
		name: "WinMIPS64", arch: isa.MIPS, services: marsServices, convention: mars().convention,
		howToExit: "to end the program, write halt", slack: 1 << 20, alignsData: true, textbook: true, hasTerminal: true,
	}
}

func eduMIPS64() *dialect {
	d := winMIPS64()
	d.name, d.services, d.hasTerminal = "EduMIPS64", eduMIPS64Services, false
	d.convention.first, d.convention.result = 14, 1
	return d
}
