//go:build linux

package qemu

import (
	"debug/elf"
	"slices"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/binary/disasm"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording"
)

// guest is all that the recorder must know of an instruction set.
type guest struct {
	name    string // qemu's and GNU's
	set     disasm.Set
	machine elf.Machine

	// The registers of the calling convention, and the one in which Go keeps its goroutine.
	stack, link, result, callNumber, goroutine int
	systemCall                                 string   // its mnemonic
	exit                                       []uint32 // code that ends a program, with result as its status

	// register returns the number of a general register.
	register func(name string) (number int, ok bool)
	// describe adds an instruction's accesses, and reports whether they are all that it makes.
	describe func(d *decoder, in *instruction, form *isa.Instruction) bool
}

func guestFor(notation syntax.Syntax) *guest {
	guests := []*guest{&aarch64, &riscv}
	if i := slices.IndexFunc(guests, func(g *guest) bool { return g.set.Syntax() == notation }); i >= 0 {
		return guests[i]
	}
	return nil
}

// Linux's system calls have the same numbers on both.
const (
	cloneCall, execCall = 220, 221
	cloneThread         = 0x10000 // a flag of the first
)

// state is what a thread's addresses follow from.
type state struct {
	x            registers
	vectorLength uint64 // RISC-V's vl, which is not in the log
}

// instruction is code at an address.
type instruction struct {
	recording.Instruction
	address uint64
	exit    recording.Exit
	target  uint64 // if the exit is direct
	// places give each access's address and, if that varies, its size.
	places []func(*state) (address, size uint64)
	effect func(*state) // on what is not in the log; may be nil
	// partial is its mnemonic, if it touches memory that places does not give.
	partial string
}

func (in *instruction) end() uint64 { return in.address + uint64(len(in.Bytes)) }

// successors lists where control may go, unless that is up to a register.
func (in *instruction) successors() []uint64 {
	switch in.exit {
	case recording.FallsThrough, recording.CallsSystem:
		return []uint64{in.end()}
	case recording.Branches:
		return []uint64{in.end(), in.target}
	case recording.Jumps, recording.Calls:
		return []uint64{in.target}
	}
	return nil
}

func (in *instruction) add(size int, mode recording.Mode, address func(*state) uint64) {
	in.Accesses = append(in.Accesses, recording.Access{Size: uint16(size), Mode: mode})
	in.places = append(in.places, func(s *state) (uint64, uint64) { return address(s), 0 })
}

func (in *instruction) addVarying(mode recording.Mode, place func(*state) (address, size uint64)) {
	in.Accesses, in.places = append(in.Accesses, recording.Access{Mode: mode}), append(in.places, place)
}

func modeOf(m isa.MemoryOperand) (mode recording.Mode) {
	if m.Load {
		mode |= recording.Load
	}
	if m.Store {
		mode |= recording.Store
	}
	return mode
}

// decoder makes instructions of bytes.
type decoder struct {
	*guest
	// ask returns the low 8 bits of what one instruction leaves in the result register, on the
	// processor that qemu emulates. The sizes of its vectors depend on qemu's version and settings.
	ask func(code uint32) int
}

// decode returns the instruction that some code starts with. One that is unknown has no accesses.
func (d *decoder) decode(address uint64, code []byte) *instruction {
	text, length, ok := disasm.Disassemble(d.set, address, code)
	if !ok {
		length = min(len(code), 4)
	}
	in := &instruction{Instruction: recording.Instruction{Bytes: string(code[:length])}, address: address}
	form := d.form(text)
	if form == nil {
		in.partial = "an unknown instruction"
		return in
	}
	in.exit = map[isa.Flow]recording.Exit{
		isa.Branch: recording.Branches, isa.Jump: recording.JumpsIndirectly, isa.Call: recording.CallsIndirectly, isa.Return: recording.Returns,
	}[form.Flow]
	if form.Target != nil {
		target, _ := form.Target.Constant()
		if in.target = uint64(target); form.Flow == isa.Jump {
			in.exit = recording.Jumps
		} else if form.Flow == isa.Call {
			in.exit = recording.Calls
		}
	} else if form.Syntax.Mnemonic == d.systemCall {
		in.exit = recording.CallsSystem
	}
	if !d.describe(d, in, form) {
		in.partial = form.Syntax.Mnemonic
	}
	return in
}

func (d *decoder) forms() *isa.Forms { return machines.ArchOf(d.set.Syntax()).Open() }

func (d *decoder) form(text string) *isa.Instruction {
	if parsed, err := grammar.Instruction(d.set.Syntax(), text); err == nil {
		if forms, err := d.forms().Decode(parsed); err == nil {
			return forms[0]
		}
	}
	return nil
}

// value returns a function that reads a general register, or gives 0 for any other name.
func (d *decoder) value(name string) func(*state) uint64 {
	if n, ok := d.register(name); ok {
		return func(s *state) uint64 { return s.x[n] }
	}
	return func(*state) uint64 { return 0 }
}

func (d *decoder) name(reg isa.Reg) string { return d.forms().Registers[reg].Name }
