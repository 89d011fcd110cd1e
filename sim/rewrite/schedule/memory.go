package schedule

import (
	"slices"
	"strconv"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim/program"
)

// Two accesses change places only if they are certainly apart: the same unknown plus
// constants that differ by more than their sizes. An unknown is a register's value on entry, or
// any result that is not another value plus a constant. Sums are compared in their low 32
// bits, which 32-bit arithmetic keeps exact.
//
// Even then, assembly does not show that an access is volatile or a relaxed atomic. So unless memory
// is known to be plain, all keep their order but those to a frame that no other code can see.

// value is an unknown, by number, plus a constant. Unknown 0 is zero.
type value struct {
	unknown int
	offset  int64
}

// place is what a node does to memory.
type place struct {
	loads, stores bool
	precedesStore bool // it has an edge to one
	movesStack    bool // a signal handler may overwrite what lies beyond a stack's pointer
	observable    bool // a device, another thread or a signal handler may see when it happens
	// The address is origin + offset, if size is positive.
	origin origin
	offset int64
	size   int
}

// origin is the part of an address that is not known: base + index*scale + symbol.
type origin struct {
	base, index, scale int
	symbol             string
}

// values tracks the registers through a stretch, by family.
type values struct {
	*scheduler
	held     map[isa.Reg]value
	unknowns int
}

func (s *scheduler) places(g *Graph) []place {
	places, v := make([]place, len(g.Nodes)), values{scheduler: s, held: map[isa.Reg]value{}}
	for i, node := range g.Nodes[:g.stretch.movable()] {
		p := &places[i]
		p.movesStack = slices.ContainsFunc(s.fixed, func(reg isa.Reg) bool { return node.writes.Has(s.unitsOf(reg)...) })
		for _, in := range node.group.code() {
			p.observable = p.observable || touchesMemory(in) && !s.isPrivate(g.stretch.block.Function, in)
			v.access(p, in)
			v.advance(in)
		}
	}
	return places
}

func touchesMemory(in *program.Instruction) bool {
	return in.Has(isa.MayLoad|isa.MayStore) || slices.ContainsFunc(in.Memory, func(m isa.MemoryOperand) bool { return m.Load || m.Store })
}

func (v *values) access(p *place, in *program.Instruction) {
	loads, stores := in.Has(isa.MayLoad), in.Has(isa.MayStore)
	for _, m := range in.Memory {
		loads, stores = loads || m.Load, stores || m.Store
	}
	if !loads && !stores {
		return
	}
	alone := !p.loads && !p.stores && len(in.Memory) == 1
	if p.loads, p.stores, p.size = p.loads || loads, p.stores || stores, 0; !alone {
		return
	}
	m := in.Memory[0]
	if m.Segment == 0 && v.isPointer(m.Base) && v.isPointer(m.Index) {
		base, index := v.of(m.Base), v.of(m.Index)
		p.origin, p.size = origin{base.unknown, index.unknown, max(1, m.Scale), m.Symbol}, m.Size
		p.offset = base.offset + index.offset*int64(p.origin.scale) + m.Displacement
		if address, ok := v.addressOf(m.Symbol); ok {
			p.origin.symbol, p.offset = "", p.offset+int64(address)
		}
	}
}

// addressOf finds a label of a program in the books' MIPS, whose data lies where it is written.
// With that, X(R1) and Y(R1) are a known distance apart.
func (s *scheduler) addressOf(label string) (uint64, bool) {
	if label == "" || !s.w.Executes {
		return 0, false
	}
	job, err := s.whole()
	if err != nil || !job.Image.Manner().Textbook {
		return 0, false
	}
	return job.Image.AddressOf(label)
}

// isPointer reports whether an address uses all of a general register, or none.
func (v *values) isPointer(reg isa.Reg) bool {
	r := &v.isa.Registers[reg]
	return reg == 0 || r.Class == isa.GeneralRegs && r.Bits >= 32
}

func (v *values) of(reg isa.Reg) value {
	if reg == 0 || v.isa.Registers[reg].Constant {
		return value{}
	}
	family := v.familyOf(reg)
	if _, known := v.held[family]; !known {
		v.held[family] = v.fresh()
	}
	return v.held[family]
}

func (v *values) fresh() value {
	v.unknowns++
	return value{unknown: v.unknowns}
}

func (v *values) advance(in *program.Instruction) {
	results := map[isa.Reg]value{}
	for _, sum := range v.isa.Sums(in.Instruction) {
		if from, ok := steps(sum); ok {
			results[v.familyOf(sum.To)] = value{v.of(from).unknown, v.of(from).offset + sum.Constant}
		}
	}
	for _, write := range in.Writes {
		for _, unit := range write.Units {
			delete(v.held, v.analyser.Family(unit))
		}
	}
	for family, result := range results {
		v.held[family] = result
	}
}

// steps returns the register to which a sum only adds a constant.
func steps(sum isa.Sum) (isa.Reg, bool) {
	if len(sum.Terms) != 1 || sum.Terms[0].Scale != 1 || sum.Symbol != "" || sum.To == isa.InMemory {
		return 0, false
	}
	return sum.Terms[0].Reg, sum.Terms[0].Reg != isa.InMemory
}

// addMemoryEdges orders a node after the earlier accesses that it conflicts with. Stores keep
// their own order, so it leaves out the edges that a path through those implies.
func (s *scheduler) addMemoryEdges(g *Graph, to int, places []place) {
	later, followsStore := &places[to], false
	observed := !later.observable || s.plain // whether it needs no more edges to keep that order
	for from := to - 1; from >= 0; from-- {
		earlier := &places[from]
		switch implied := earlier.stores && followsStore || later.stores && earlier.precedesStore; {
		case implied:
		case s.conflict(earlier, later):
			g.add(Edge{From: from, To: to, Kind: Memory})
			followsStore, earlier.precedesStore = followsStore || earlier.stores, earlier.precedesStore || later.stores
		case earlier.observable && !observed:
			g.add(Edge{From: from, To: to, Kind: Volatile})
		}
		observed = observed || earlier.observable
	}
}

// conflict reports whether an earlier and a later node must keep their order even in plain memory.
func (s *scheduler) conflict(a, b *place) bool {
	switch aTouches, bTouches := a.loads || a.stores, b.loads || b.stores; {
	case a.movesStack && (bTouches || b.movesStack), b.movesStack && aTouches:
		return true
	case !aTouches || !bTouches:
		return false
	case s.devices, a.stores && b.stores:
		return true
	case !a.stores && !b.stores:
		return false
	}
	distance := int(int32(b.offset - a.offset))
	comparable := a.size > 0 && b.size > 0 && a.origin == b.origin
	return !comparable || -b.size < distance && distance < a.size
}

// namesDevice reports whether the file has a constant that may be a device's address. Reading
// and writing one has effects whose order matters.
func (s *scheduler) namesDevice() bool {
	for word := range s.ties.Mentions {
		if n, err := strconv.ParseInt(word, 0, 64); err == nil && s.isa.IsDevice(n) {
			return true
		}
	}
	isDevice := func(sum isa.Sum) bool { return sum.Terms == nil && s.isa.IsDevice(sum.Constant) }
	for _, live := range s.live {
		for _, step := range live.Steps {
			if in := step.Instruction.Instruction; in != nil && step.Pseudo == "" && slices.ContainsFunc(s.isa.Sums(in), isDevice) {
				return true
			}
		}
	}
	return false
}
