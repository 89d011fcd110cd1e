package execute

import (
	"errors"
	"fmt"
	"path"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/binary/symbol"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/linked"
	"github.com/pipescope/pipescope/sim/execute/process"
	"github.com/pipescope/pipescope/sim/execute/system"
)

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
