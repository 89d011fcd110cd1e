package rank

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// A loop's shape is found by running the code that leads to it, and then its path three times, on values
// that are an unknown plus a constant. Whatever an exit compares is then known as a distance:
//
//	and $7, %ecx              about 3
//	L: sub $1, %ecx; jne L    2, 1, 0: it shrinks by 1, so there are about 3 trips
//
// This is only evidence, and so takes liberties that package dataflow may not.
const (
	longestLeadIn = 64  // operations before a loop that are run
	largestMask   = 255 // that is taken to make a small count
)

// shape is what a loop's code says of how long it runs.
type shape struct {
	trips    float64                 // where constants or a mask bound them; else 0
	counters map[*program.Block]bool // the exits that compare something which steps evenly
	searches bool                    // another exit depends on data
	stride   int64                   // the most bytes by which an address advances in an iteration
	traits
}

// traits are what a loop's own instructions do.
type traits struct {
	vector, bytes bool // it accesses a vector at a time; it loads single bytes
	calls         bool
	branches      int
}

// isPlain reports whether a loop only counts.
func (s *shape) isPlain() bool { return s.counters != nil && !s.searches }

// value is unknown + offset or, if it has a mask, only those bits of that.
type value struct {
	unknown      uint64
	offset, mask int64
}

// plus adds a multiple of another value. A masked one counts as its mean.
func (v value) plus(w value, scale int64) value {
	if w.mask != 0 {
		w = value{offset: w.mask / 2}
	}
	return value{unknown: v.unknown + w.unknown*uint64(scale), offset: v.offset + w.offset*scale}
}

// step is how far a value has moved, or 0 if that is not known.
func (v value) step(to value) int64 {
	if v.unknown != to.unknown {
		return 0
	}
	return max(to.offset-v.offset, v.offset-to.offset)
}

type runner struct {
	*ranker
	registers map[isa.Reg]value // by the whole register
	memory    map[value]value
	flags     value // what they last compared with zero
	made      uint64
}

// lap is what one run of the path saw.
type lap struct {
	exits     []exit
	addresses []value
	traits
}

type exit struct {
	*program.Block
	distance value
}

func (r *ranker) shapeOf(region *program.Region) shape {
	run := runner{ranker: r, registers: map[isa.Reg]value{}, memory: map[value]value{}}
	loop, blocks := region.Loop, region.Blocks()
	for _, b := range leadIn(loop) {
		run.run(b, &lap{})
	}
	entry := slices.Index(blocks, loop.Header)
	blocks = slices.Concat(blocks[entry:], blocks[:entry])
	leaves := func(to *program.Block) bool { return !loop.Holds(to) && !to.Doomed() }
	var laps [3]lap
	for i := range laps {
		for _, b := range blocks {
			own := &laps[i]
			if b.Loop != loop {
				own = &lap{}
			}
			if tested := run.run(b, own); b.Flow == isa.Branch && slices.ContainsFunc(b.Succs, leaves) {
				laps[i].exits = append(laps[i].exits, exit{b, tested})
			}
		}
	}
	return shapeBetween(laps[1], laps[2])
}

// shapeBetween compares the second lap with the third. The first may be unlike the rest.
func shapeBetween(second, third lap) shape {
	s := shape{traits: second.traits}
	for i, address := range second.addresses {
		s.stride = max(s.stride, address.step(third.addresses[i]))
	}
	for i, exit := range second.exits {
		step, trips := exit.distance.step(third.exits[i].distance), 0.0
		switch {
		case step <= 0:
			s.searches = true
			continue
		case exit.distance.mask != 0: // it runs until an address is aligned
			trips = float64(exit.distance.mask+1) / 2 / float64(step)
		case exit.distance.unknown == 0:
			trips = 2 + float64(exit.distance.step(value{}))/float64(step)
		}
		if s.counters == nil {
			s.counters = map[*program.Block]bool{}
		}
		if s.counters[exit.Block] = true; trips > 0 && (s.trips == 0 || trips < s.trips) {
			s.trips = trips
		}
	}
	return s
}

// leadIn returns the blocks that surely run just before a loop, in order.
func leadIn(loop *program.Loop) (blocks []*program.Block) {
	from := slices.DeleteFunc(slices.Clone(loop.Header.Preds), loop.Holds)
	for size := 0; len(from) == 1 && size < longestLeadIn && from[0].Loop == loop.Parent; from = from[0].Preds {
		blocks, size = append(blocks, from[0]), size+from[0].Size()
	}
	slices.Reverse(blocks)
	return blocks
}

// run goes through a block, and returns what its branch compares with zero.
func (r *runner) run(b *program.Block, seen *lap) (tested value) {
	for i := b.Head; i < b.End; i++ {
		if r.RoleOf(i) != program.Operation {
			continue
		}
		parts, _ := r.Decode(i) // what is not understood is no evidence
		for _, in := range parts {
			var address value
			seen.calls = seen.calls || in.Flow == isa.Call
			if len(in.Memory) > 0 {
				m := in.Memory[len(in.Memory)-1]
				address = value{offset: m.Displacement}.plus(r.read(m.Base, value{}), 1).plus(r.read(m.Index, value{}), int64(max(1, m.Scale)))
				seen.addresses = append(seen.addresses, address)
				seen.vector = seen.vector || in.Has(isa.Vector) && (m.Size == 0 || m.Size >= 16)
				seen.bytes = seen.bytes || m.Load && m.Size == 1
			}
			if in.Flow == isa.Branch {
				tested = r.compared(in, address)
				seen.branches++
			}
			r.execute(in, address)
		}
	}
	return tested
}

func (r *runner) execute(in *isa.Instruction, address value) {
	if in.Flow == isa.Call {
		for reg := range r.registers {
			if !r.preserved[reg] {
				delete(r.registers, reg)
			}
		}
		return
	}
	sums, results := r.sumsOf(in), [2]value{}
	for i, sum := range sums {
		results[i] = value{offset: sum.Constant}
		if sum.Symbol != "" {
			results[i].unknown = symbolUnknown
		}
		for _, term := range sum.Terms {
			results[i] = results[i].plus(r.read(term.Reg, address), term.Scale)
		}
	}
	result := r.fresh()
	switch operands := r.operands(in, address); {
	case in.Has(isa.ZeroIdiom):
		result = value{}
	case len(sums) > 0 && len(in.Memory) == 0:
		result = results[0]
	case r.ISA.Masks.Begin(in.Syntax.Mnemonic) && len(operands) == 2 && operands[1].unknown == 0 && 0 < operands[1].offset && operands[1].offset <= largestMask:
		result = value{operands[0].unknown, operands[0].offset, operands[1].offset}
	case !slices.ContainsFunc(in.Writes, func(w isa.Access) bool { return r.ISA.Registers[w.Reg].Class != isa.FlagRegs }) && !in.Has(isa.MayStore):
		result = r.compared(in, address)
	}
	for _, write := range in.Writes {
		if register := &r.ISA.Registers[write.Reg]; register.Class == isa.FlagRegs {
			r.flags = result
		} else if register.Class == isa.GeneralRegs {
			r.registers[register.Whole] = result
		}
	}
	if in.Has(isa.MayStore) {
		delete(r.memory, address)
	}
	for i, sum := range sums {
		if sum.To == isa.InMemory {
			r.memory[address], r.flags = results[i], results[i]
		} else {
			r.registers[r.ISA.Registers[sum.To].Whole] = results[i]
		}
	}
}

// symbolUnknown stands for every symbol, so that the two ends of an array are a known distance apart.
const symbolUnknown = 0x5851f42d4c957f2d

// compared is the difference of an instruction's two operands, or its one operand, or else the flags.
func (r *runner) compared(in *isa.Instruction, address value) value {
	switch operands := r.operands(in, address); {
	case len(operands) == 0 && in.Flow == isa.Branch:
		return r.flags
	case len(operands) == 0:
		return r.fresh()
	case len(operands) == 1:
		return operands[0]
	default:
		return value{}.plus(operands[0], 1).plus(operands[1], -1)
	}
}

// operands lists the values of an instruction's distinct general registers, then its load, then its constants.
func (r *runner) operands(in *isa.Instruction, address value) []value {
	values, last := r.scratch[:0], isa.Reg(0)
	for _, read := range in.Reads {
		if register := &r.ISA.Registers[read.Reg]; !read.Address && register.Class == isa.GeneralRegs && !register.Constant && read.Reg != last {
			values, last = append(values, r.read(read.Reg, address)), read.Reg
		}
	}
	if in.Has(isa.MayLoad) {
		values = append(values, r.read(isa.InMemory, address))
	}
	for _, operand := range in.Syntax.Operands {
		if constant, ok := operand.Value.Constant(); operand.Kind == syntax.Immediate && in.Flow == isa.Next && (!ok || constant != 0) {
			if values = append(values, value{offset: constant}); !ok {
				values[len(values)-1].unknown = symbolUnknown
			}
		}
	}
	return values
}

// read gives a register, or a place in memory, an unknown when it is first read.
func (r *runner) read(reg isa.Reg, address value) value {
	if reg == isa.InMemory {
		if _, ok := r.memory[address]; !ok {
			r.memory[address] = r.fresh()
		}
		return r.memory[address]
	}
	register := &r.ISA.Registers[reg]
	if reg == 0 || register.Constant {
		return value{}
	}
	v, ok := r.registers[register.Whole]
	if !ok {
		v = r.fresh()
		r.registers[register.Whole] = v
	}
	return v
}

// fresh makes an unknown that no small sum of others comes to.
func (r *runner) fresh() value {
	r.made = (r.made ^ r.made>>29 + 1) * 0x9e3779b97f4a7c15
	return value{unknown: r.made}
}

func (r *ranker) sumsOf(in *isa.Instruction) []isa.Sum {
	sums, ok := r.sums[in]
	if !ok {
		sums = r.ISA.Sums(in)
		r.sums[in] = sums
	}
	return sums
}
