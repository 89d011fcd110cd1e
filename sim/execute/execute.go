// Package execute runs the RISC-V and MIPS programs that sim/assemble makes, and ELF executables.
//
// Each instruction is bound to a meaning from one table. Run then executes the result at full
// speed, and a Stream does so for a pipeline, with wrong paths and a committed state.
package execute

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/binary/symbol"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/device"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/execute/linked"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/realtime"
	"github.com/pipescope/pipescope/sim/execute/system"
	"github.com/pipescope/pipescope/sim/program"
)

// Limits on the instructions executed: by Run; in a pipeline; and by a snippet that opens with a
// loop and was given no registers, which will seldom end.
const (
	MaxSteps         = 1_000_000_000
	MaxPipelineSteps = 100_000_000
	MaxUnsetSteps    = 100_000
	// RunawaySteps is how much is simulated of a program that is known to pass its limit.
	RunawaySteps = 100_000
)

// Options say how to assemble and start a program.
type Options struct {
	Padding   assemble.Padding
	MapOf     *assemble.Dialect
	DelaySlot bool     // the instruction after a branch always runs
	Init      []string // REG=VALUE or ADDRESS=VALUE
	MaxSteps  int64    // 0 is the default
	MaxData   uint64   // if not 0, the most bytes that the source may fill
	Surroundings
	Onlooker realtime.Onlooker // for Run; nil if its output is not a terminal
}

// Surroundings are what a program is given beside its input. The zero value gives it nothing.
type Surroundings struct {
	Arguments []string
	Files     *files.Folder
	Display   string // WIDTHxHEIGHT[@BASE]
}

// Image is an assembled program with its meanings. It is immutable.
type Image struct {
	*assemble.Executable
	code     []instruction
	listing  []*program.Instruction // beside code
	called   []*system.Service      // beside code: what a system call is known to ask for
	services system.Services
	start    process.Process
	uses     [256]use
	folder   *files.Folder
	screen   *device.Screen
	maxSteps int64            // 0 is the usual limit
	foreseen error            // the fault of a runaway that was cut short
	program  *program.Program // nil unless it is for a pipeline
	linked   *linked.Program  // nil unless it is an ELF executable
	decoded
}

// Assemble prepares a program for a pipeline. An error in the source is a *syntax.Error.
func Assemble(p *program.Program, o Options) (*Image, error) {
	im, err := Load(p.File, o)
	if err != nil {
		return nil, err
	}
	if im.program = p; im.linked != nil {
		return im.withListing(), nil
	}
	source := *im.Executable
	source.Instructions = source.Instructions[:im.assembled]
	if im.listing, err = source.Listing(p); err != nil {
		return nil, err
	}
	for slot := range im.listing {
		im.connect(p.ISA, slot)
	}
	im.listDecoded(im.assembled)
	im.findUses()
	return im, nil
}

// connect makes a listed instruction's registers those that it really reads.
func (im *Image) connect(set *isa.ISA, slot int) {
	if im.Instructions[slot].IsSystemCall() {
		im.listing[slot].Instruction = im.withCallRegisters(set, slot)
	}
	im.wire(set, slot)
}

// Link assembles a source with the built-in C library.
func Link(file *syntax.File, o Options) (*assemble.Executable, error) {
	builtIn := func(name string) bool { return system.Function(name) != nil }
	return assemble.Assemble(file, assemble.Options{DelaySlot: o.DelaySlot, Padding: o.Padding, MapOf: o.MapOf, Init: o.Init, BuiltIn: builtIn, LEDs: device.SizeIn(o.Display)})
}

// load is Load without the surroundings.
func load(file *syntax.File, o Options) (*Image, error) {
	if file.Executable != "" {
		return loadLinked(file, o)
	}
	x, err := Link(file, o)
	if err != nil {
		return nil, err
	}
	if err := checkData(x, o.MaxData); err != nil {
		return nil, err
	}
	im := &Image{Executable: x, code: make([]instruction, len(x.Instructions)), services: system.Calls(x.Dialect), maxSteps: max(0, o.MaxSteps)}
	for slot := range im.code {
		im.code[slot] = im.bind(&x.Instructions[slot])
	}
	if x.Bare && len(o.Init) == 0 && slices.ContainsFunc(im.code, func(in instruction) bool { return in.Direct && in.Target == 0 }) {
		im.maxSteps = cmp.Or(im.maxSteps, MaxUnsetSteps)
	}
	im.findServices()
	im.start = process.New(x, im.accessBytes())
	for i := range x.Instructions {
		im.words = append(im.words, wordAt(&im.start, x.Instructions[i].Address))
	}
	if im.assembled = len(im.code); x.DataInText && !x.Dialect.Textbook {
		return im.enteringData(), nil
	}
	return im, nil
}

// accessBytes is the size of the words that the program keeps in memory.
func (im *Image) accessBytes() uint8 {
	size := im.WordBytes
	for i := range im.code {
		switch im.code[i].size {
		case 4:
			if !im.Dialect.Textbook || im.Bare {
				return 4
			}
		case 8:
			size = 8
		}
	}
	return size
}

// place gives a fault the line of a slot or, inside a built-in function, of its caller.
func (c *core) place(slot int32, err error) error {
	im := c.image
	if im.linked != nil {
		return c.placeLinked(slot, err)
	}
	return im.ErrorIn(im.Instructions[c.answerable(slot)].Statement, c.blameOverwrite(err))
}

// answerable returns a slot or, if that is in a built-in function, the call's.
func (c *core) answerable(slot int32) int32 {
	if im := c.image; im.Instructions[slot].BuiltIn != "" {
		caller := (c.Regs[im.Dialect.Convention.Link] - 4 - 4*alu.Truth(im.DelaySlot)) & im.AddressMask
		if from, ok := im.SlotAt(caller); ok && from >= 0 {
			return from
		}
	}
	return slot
}

func (im *Image) status(regs *[256]uint64) int {
	if regs[process.ExitReg] == 0 && im.Compiled {
		return int(regs[im.Dialect.Convention.Result] & 0xff)
	}
	return int(max(regs[process.ExitReg], 1) - 1)
}

func (im *Image) runaway(limit int64) error {
	return im.start.Endless(syntax.Faultf("runaway loop: still running after the limit of %d instructions", limit), "; --max-steps N changes the limit")
}

// Load makes an image that can be run in its surroundings, but not yet in a pipeline.
func Load(file *syntax.File, o Options) (*Image, error) {
	im, err := load(file, o)
	if err != nil {
		return nil, err
	}
	return im, im.surround(o.Surroundings)
}

func (im *Image) surround(s Surroundings) (err error) {
	if im.screen, err = device.NewScreen(im.Executable, s.Display); err != nil {
		return err
	}
	if im.screen != nil {
		im.start.Screen = im.screen.Pages()
	}
	if im.folder = s.Files; len(s.Arguments) == 0 || im.linked != nil {
		return nil
	} else if im.Bare || im.Dialect.Textbook {
		return fmt.Errorf("%s is a snippet or a program for a MIPS64 simulator, and so takes no arguments", im.File.Name)
	}
	if im.Dialect.NamesProgram {
		s.Arguments = append([]string{filepath.Base(im.File.Name)}, s.Arguments...)
	}
	im.start.PushArguments(s.Arguments)
	im.start = im.start.Clone()
	return nil
}

// loadLinked is Load for an ELF executable. It has one slot, which is not decoded yet.
func loadLinked(file *syntax.File, o Options) (*Image, error) {
	p, err := linked.Load(file)
	if err != nil {
		return nil, err
	}
	if err := checkData(p.Executable, o.MaxData); err != nil {
		return nil, err
	}
	if o.DelaySlot && !p.DelaySlot {
		return nil, errors.New("a RISC-V executable has no delay slots; --delay-slot and branch.delay_slot are for source")
	}
	if len(o.Init) > 0 {
		return nil, errors.New("--init is for source; an executable sets its own registers and memory")
	}
	im := &Image{Executable: p.Executable, linked: p, services: system.Linux(p.Executable), maxSteps: max(0, o.MaxSteps)}
	stack := p.Stack(append([]string{file.Name}, o.Arguments...))
	im.Data, im.Initial = append(im.Data, stack), []assemble.Setting{{Reg: im.Dialect.Convention.SP, Bits: stack.Address}}
	im.start = process.New(im.Executable, im.WordBytes)
	im.forget()
	im.reserve(p.EntryAddress, 0)
	return im, nil
}

// forget leaves an executable with no slots. As in source, the end of the text ends the program.
func (im *Image) forget() {
	im.Instructions, im.code, im.called = nil, nil, nil
	im.decoded = decoded{first: map[uint64]int32{im.Text.To: assemble.Finished}}
}

// isSemihosting reports whether an address holds an ebreak between the two no-ops that make it a call.
func (im *Image) isSemihosting(address uint64, word uint32) bool {
	const before, ebreak, after = 0x01f01013, 0x00100073, 0x40705013
	return word == ebreak && im.File.Syntax == syntax.RISCV && wordAt(&im.start, address-4) == before && wordAt(&im.start, address+4) == after
}

// withListing returns an executable's image with a slot for each instruction that its file lists.
func (im *Image) withListing() *Image {
	var found []finding
	for i := range im.File.Statements {
		if s := &im.File.Statements[i]; s.Kind == syntax.Operation {
			found = append(found, finding{version: version{s.Address, wordAt(&im.start, s.Address)}, statement: i})
		}
	}
	im.forget()
	im = im.with(found)
	im.Entry = im.first[im.EntryAddress]
	return im
}

// placeLinked gives a fault in an executable its function and, if the file has it, its line of source.
func (c *core) placeLinked(slot int32, err error) error {
	im, address := c.image, c.image.Instructions[slot].Address
	placed := &syntax.Error{File: fmt.Sprintf("%s: at %#x", im.File.Name, address), Message: err.Error()}
	if im.Instructions[slot].Syntax.Mnemonic != "" {
		placed.Source, _ = im.Disassemble(address, im.words[slot])
	}
	if inner, ok := errors.AsType[*syntax.SpanError](err); ok {
		placed.Hint = inner.Hint
	}
	if file, err := object.Read(im.File.Executable); err == nil {
		at := address - im.linked.Shift
		if f, _ := file.FunctionAt(at); f != nil && f.Name != "" {
			placed.File = fmt.Sprintf("%s: in %.200s+%#x", im.File.Name, symbol.Demangle(f.Name), at-f.Address)
		}
		if places, _ := file.PlacesAt(at); len(places) > 0 {
			placed.File += fmt.Sprintf(" (%.200s:%d)", path.Base(places[0].Path), places[0].Line)
		}
	}
	return placed
}
