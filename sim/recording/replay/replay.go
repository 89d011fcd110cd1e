// Package replay plays a recording to an engine: its code as a program, and its path as streams.
package replay

import (
	"fmt"
	"io"

	"github.com/pipescope/pipescope/parse/binary/disasm"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/engine/unit/speculation"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/recording"
)

// Recording is a file with its timed code decoded. It is safe for concurrent use.
type Recording struct {
	*recording.File
	Program      *program.Program
	Instructions int64 // that are timed

	code      []*program.Instruction // by slot
	targets   []int32                // by slot: where a direct transfer goes, or -1
	blocks    [][]step               // by BlockID
	stretches []stretch
}

// step is an instruction of a block.
type step struct {
	address  uint64
	accesses []recording.Access
	slot     int32 // if the block is timed
	length   uint8
	kind     speculation.Kind
}

// stretch is one part of a window's timed path.
type stretch struct{ window, part int }

var kinds = [...]speculation.Kind{
	recording.Branches: speculation.Conditional, recording.Jumps: speculation.Always, recording.JumpsIndirectly: speculation.Indirect,
	recording.Calls: speculation.Call, recording.CallsIndirectly: speculation.Call | speculation.Indirect,
	recording.Returns: speculation.Return | speculation.Indirect, recording.CallsSystem: 0,
}

// Open reads a recording, whose source must stay open while it is used.
func Open(name string, source io.ReaderAt, size int64) (*Recording, error) {
	file, err := recording.Open(name, source, size)
	if err != nil {
		return nil, err
	}
	set := disasm.Set(file.Arch)
	if set.Syntax() == 0 {
		return nil, fmt.Errorf("%s is a recording of %q code, which this pipescope cannot read", name, syntax.Printable(file.Arch))
	}
	r := &Recording{File: file, blocks: make([][]step, len(file.Blocks))}
	for id := range file.Blocks {
		block := &file.Blocks[id]
		steps, address := make([]step, len(block.Instructions)), block.Address
		for i, in := range block.Instructions {
			steps[i] = step{address: address, accesses: in.Accesses, length: uint8(len(in.Bytes))}
			address += uint64(len(in.Bytes))
		}
		steps[len(steps)-1].kind, r.blocks[id] = kinds[block.Exit], steps
	}
	for w := range file.Windows {
		for i, part := range file.Windows[w].Timed {
			r.stretches, r.Instructions = append(r.stretches, stretch{w, i}), r.Instructions+part.Instructions()
		}
	}
	return r, r.list(name, set)
}

func (r *Recording) part(stretch int) recording.Part {
	s := r.stretches[stretch]
	return r.Windows[s.window].Timed[s.part]
}

// accessed is what an instruction touches on one of its runs.
type accessed struct {
	address, size uint64
	mode          recording.Mode
}

// read takes an access's words from the start of a path's.
func read(access recording.Access, words []uint64) (_ accessed, rest []uint64) {
	if access.Size == 0 {
		return accessed{words[0], words[1], access.Mode}, words[2:]
	}
	return accessed{words[0], uint64(access.Size), access.Mode}, words[1:]
}
