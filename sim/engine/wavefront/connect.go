package wavefront

// A path is fixed, so each operand's producers are known beforehand. A wave need only
// remember when they last issued, which it does in cells: one for each register unit through
// which some consumer finds a producer. So their number does not grow with the path.

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/hazard"
)

// connect gives each instruction its inputs and outputs.
func (m *model) connect() {
	var writers [amdgpu.RegUnits]int // the slot that last wrote each unit, plus 1
	write := func(slot int) {
		for _, x := range m.ops[slot].Operands {
			for unit := x.Units.From; x.Written && unit < x.Units.To; unit++ {
				writers[unit] = slot + 1
			}
		}
	}
	if m.ops[len(m.ops)-1].Flow != isa.Halt { // else each iteration is a new wave
		for slot := range m.ops {
			write(slot)
		}
	}
	cells, names := map[isa.RegUnit]int{}, map[isa.Reg]sim.ThingID{}
	registers := amdgpu.Arch.Open().Registers
	for slot := range m.ops {
		o := &m.ops[slot]
		var producers []int
		for _, x := range o.Operands {
			for unit := x.Units.From; x.Read && unit < x.Units.To; unit++ {
				producer := writers[unit] - 1
				if producer < 0 || slices.Contains(producers, producer) || o.override.Ignores(producer >= slot) {
					continue
				}
				if _, known := cells[unit]; !known {
					cells[unit] = len(cells)
				}
				if _, known := names[x.Reg]; !known {
					names[x.Reg] = m.info.Intern(sim.Thing{Name: registers[x.Reg].Name, Kind: sim.Register})
				}
				producers = append(producers, producer)
				o.inputs = append(o.inputs, input{cells[unit], names[x.Reg], m.interlocks(producer, o)})
				m.ops[producer].output(cells[unit])
			}
		}
		write(slot)
	}
	m.cells = len(cells)
	for slot := range m.ops {
		if after := m.ops[slot].paysAfter; after >= 0 {
			m.ops[after].marker = m.cells + after%markers
			m.ops[after].output(m.ops[after].marker)
		}
	}
	m.cells += markers
}

// markers are the cells in which hazards' producers leave their numbers for the s_nops after
// them. They are shared, as the two are never far apart.
const markers = 32

func (o *op) output(cell int) {
	if !slices.Contains(o.outputs, cell) {
		o.outputs = append(o.outputs, cell)
	}
}

// interlocks reports whether the hardware makes a consumer wait for a producer. It does not
// for a load, nor where a hazard is left to the code.
func (m *model) interlocks(producer int, consumer *op) bool {
	return len(m.ops[producer].counts) == 0 &&
		!slices.ContainsFunc(consumer.Unmet, func(f hazard.Finding) bool { return f.Producer == m.info.Code[producer] })
}
