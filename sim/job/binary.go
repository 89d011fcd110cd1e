package job

import (
	"cmp"
	"errors"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/disassemble"
	"github.com/pipescope/pipescope/sim/program"
)

// ErrUnsearched is wrapped by the error for a binary of which a function must be chosen.
var ErrUnsearched = errors.New("has too much code for a search for loops")

// readBinary loads the part of a binary that the options' region calls for.
func readBinary(name string, data []byte, o Options, allowed []syntax.Syntax, load loader) (*program.Program, error) {
	coreFor := func(set *isa.ISA) *spec.Core {
		m, err := load(cmp.Or(o.CPU, machines.Default(set.Arch)), o.LikeLLVMMCA, set.Arch)
		if err != nil {
			return nil // planning reports it
		}
		core, _ := m.Spec.(*spec.Core)
		return core
	}
	file, err := disassemble.Read(name, data, disassemble.Request{Region: o.Region, Allowed: allowed, Whole: o.WholeBinary, Core: coreFor})
	if err != nil {
		return nil, err
	}
	file.Flags = o.Source
	return program.Load(file)
}
