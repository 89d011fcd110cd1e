package hazard

// What an instruction means to the rules can depend on what ran before it: s_set_vgpr_msb
// renumbers its registers, and gfx12 needs waits only for the scalar registers that a VALU
// instruction has read. One pass works those facts out and binds them to each instruction, so
// that the rules need look at nothing else.

import (
	"errors"
	"math/bits"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
)

// context is the facts that bear on one instruction.
type context struct {
	addressing    amdgpu.Addressing
	exposed       uint64 // those of its pairs of scalar registers that a VALU instruction may have read
	exit          exit
	expert        bool // the hardware may have been told to leave vector registers' dependences to the code
	readsEmptyLDS bool // it reads LDS, and nothing can have arrived there yet
}

// history is what may have happened on the way to a place, by any path.
type history struct {
	banks     [4]uint8 // for each field of the addressing, a bit for each bank that it may have
	indexed   [4]bool
	exposed   uint64
	expert    bool
	filledLDS bool
	movedM0   bool                         // since the first load into LDS, so that the next may fill another buffer
	copies    [amdgpu.MemoryCounters]uint8 // on each counter, the operations from the first buffer's last load on
}

func (h history) join(other history) history {
	for field := range h.banks {
		h.banks[field] |= other.banks[field]
		h.indexed[field] = h.indexed[field] || other.indexed[field]
	}
	for c := range h.copies {
		h.copies[c] = max(h.copies[c], other.copies[c])
	}
	h.exposed, h.expert, h.filledLDS = h.exposed|other.exposed, h.expert || other.expert, h.filledLDS || other.filledLDS
	h.movedM0 = h.movedM0 || other.movedM0
	return h
}

// solve repeats a step over the blocks until none changes what leaves its block.
func solve[State any](g *graph, step func(b *block, exits []State) (exit State, changed bool)) []State {
	exits := make([]State, len(g.blocks))
	dataflow.Iterate(g.control.Blocks, func(b *program.Block) []*program.Block {
		if exit, changed := step(g.blocks[b.Index], exits); changed {
			exits[b.Index] = exit
			return b.Succs
		}
		return nil
	})
	return exits
}

var errTwoBanks = errors.New("the paths to this instruction leave different settings of s_set_vgpr_msb, so its registers are not known")

// bindContexts gives each instruction its context. It returns the first whose registers are not known.
func (g *graph) bindContexts() (ambiguous *node) {
	entering := func(b *block, exits []history) (h history) {
		if f := b.function; b == f.entry || len(b.Preds) == 0 || f.entry == nil {
			h.banks = [4]uint8{1, 1, 1, 1}
			if f.calledFromOutside {
				h.forgetScalarsAndLDS()
			}
		}
		for _, pred := range b.Preds {
			h = h.join(exits[pred.Index])
		}
		return h
	}
	exits := solve(g, func(b *block, exits []history) (history, bool) {
		h := entering(b, exits)
		for n := b.first; n != nil; n = n.next {
			g.record(&h, n)
		}
		h = h.join(exits[b.Index])
		return h, h != exits[b.Index]
	})
	for _, b := range g.blocks {
		h := entering(b, exits)
		for n := b.first; n != nil; n = n.next {
			g.record(&h, n)
			c, known := g.contextOf(&h, n)
			if n.op = g.inContext(n.op, c); !known && ambiguous == nil {
				ambiguous = n
			}
		}
	}
	return ambiguous
}

// forgetScalarsAndLDS allows for code that is not in sight.
func (h *history) forgetScalarsAndLDS() { h.exposed, h.filledLDS = ^uint64(0), true }

func (g *graph) record(h *history, n *node) {
	if !h.filledLDS {
		g.recordCopies(h, n)
	}
	switch {
	case n.exit == callsOut:
		h.forgetScalarsAndLDS()
	case n.Is(amdgpu.VALU):
		h.exposed |= n.pairsRead
	case n.Has(isa.MayStore) && (n.Is(amdgpu.LDS) || n.Named("flat_")):
		h.filledLDS = true
	case n.Is(amdgpu.LDS) && g.clearsExposure(n):
		h.exposed = 0
	case n.Is(amdgpu.SALU) && n.Named("s_set"):
		g.recordMode(h, n)
	}
}

// recordCopies follows the loads into LDS until the first buffer has arrived. Which buffer a later
// read wants, the text does not show.
func (g *graph) recordCopies(h *history, n *node) {
	for _, wait := range n.Awaits {
		h.filledLDS = h.filledLDS || wait.Counter < amdgpu.MemoryCounters && int(h.copies[wait.Counter]) > wait.Most
	}
	h.movedM0 = h.movedM0 || h.copies[amdgpu.VMCnt] > 0 && n.has(writes(m0))
	for c := amdgpu.Counter(0); n.Counts>>c != 0; c++ {
		switch {
		case !n.Counts.Has(c):
		case fillsLDS(n.op) && (h.copies[c] == 0 || c == amdgpu.VMCnt && !h.movedM0):
			h.copies[c] = 1
		case h.copies[c] > 0 && int(h.copies[c]) <= g.gpu.Target.CounterLimit(c):
			h.copies[c]++
		}
	}
}

func (g *graph) recordMode(h *history, n *node) {
	if banks, sets := g.gpu.Target.SetsBanks(n.Instruction); sets {
		for field, bank := range banks {
			h.banks[field] = 1 << bank
		}
	}
	if indexed, sets := n.SetsIndexing(); sets {
		h.indexed = indexed
	}
	if setreg(n.op) && n.HardwareField().ID == amdgpu.HWScheduling && n.HardwareField().Offset == 0 {
		h.expert = n.Immediate() != 0
	}
}

// clearsExposure reports whether a node ends a run of ds_nops, one for every eight lanes, after
// which the hardware has forgotten what the VALU read.
func (g *graph) clearsExposure(n *node) bool {
	for range g.gpu.Wave / 8 {
		if n == nil || n.Opcode != "ds_nop" {
			return false
		}
		n = n.prev
	}
	return true
}

// contextOf picks from a history what concerns an instruction, so that most share the empty context.
func (g *graph) contextOf(h *history, n *node) (c context, known bool) {
	c = context{exit: n.exit, expert: h.expert, readsEmptyLDS: !h.filledLDS && n.Is(amdgpu.LDS) && n.Has(isa.MayLoad) && !n.IsGDS()}
	if g.gpu.Target.Generation >= 12 {
		c.exposed = h.exposed & n.pairs
	}
	// A compiler waits for all of an array of registers before it indexes it, and no more. Where
	// the array ends, the text does not show.
	if !g.compiled {
		if c.addressing.Indexed = n.Relative(); n.Is(amdgpu.VALU) && h.indexed != [4]bool{} {
			c.addressing.Indexed = h.indexed
		}
	}
	for i := 0; i < len(n.Operands) && h.banks != [4]uint8{1, 1, 1, 1}; i++ {
		if field := n.FieldOf(i); field >= 0 && n.Operands[i].Units.Overlaps(vgprs) && h.banks[field] != 0 {
			if bits.OnesCount8(h.banks[field]) > 1 {
				return c, false
			}
			c.addressing.Banks[field] = uint8(bits.TrailingZeros8(h.banks[field]))
		}
	}
	return c, true
}

// scalarPairs has a bit for each aligned pair of scalar registers, up to VCC, that some units touch.
func scalarPairs(units amdgpu.UnitRange) uint64 {
	if !units.Overlaps(masks) {
		return 0
	}
	first, last := (units.From-masks.From)/2, (units.To-1-masks.From)/2
	return 1<<(last+1) - 1<<first
}
