package hazard

import (
	"cmp"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
)

// queue names the operations that leave a counter in the order in which they joined it.
// Different queues overtake each other.
type queue uint8

const (
	absent    queue = iota // the instruction is not on the counter
	unordered              // it is, and only a count of 0 proves it done
	ordinary
	gdsAccesses
	messages
	flatAccesses
	ldsAccesses
	positionExports
	parameterExports
	parameterLoads
	storedData
	transResults
	doubleResults
	matrixResults
)

// queueOf returns an instruction's queue on a counter.
func (g *graph) queueOf(o *op, c isa.GPUCounter) queue {
	switch c {
	case isa.ExpCnt:
		return g.exportQueue(o)
	case isa.XCnt:
		if o.Is(isa.SMEM) {
			return unordered
		}
		return when(o.Is(isa.VMEM) && o.Counts&^copyCounters != 0 && !controlsCache(o), ordinary)
	case isa.VMVsrc:
		return cmp.Or(when(o.Is(isa.Flat), flatAccesses), when(o.Is(isa.LDS), ldsAccesses), when(o.Is(isa.VMEM), ordinary))
	case isa.VAVdst:
		return when(o.Is(isa.VALU), cmp.Or(
			when(g.gpu.Target.Has("gfx1250-insts") && xdlMatrix(o), matrixResults), when(o.Is(isa.Trans), transResults),
			when(strings.Contains(o.Opcode, "_f64"), doubleResults), ordinary))
	case isa.SASdst:
		return when(o.Is(isa.SALU), unordered)
	case isa.VASdst, isa.VAVcc:
		return when(o.Is(isa.VALU), unordered)
	}
	switch {
	case !o.Counts.Has(c), o.Is(isa.Buffer) && controlsCache(o): // LLVM does not count on those
		return absent
	case o.Named("s_sendmsg"):
		return messages
	case g.gpu.Target.Unordered(o.GPUInstruction):
		return unordered
	case o.IsGDS():
		return gdsAccesses
	}
	return ordinary
}

func (g *graph) exportQueue(o *op) queue {
	switch {
	case o.Is(isa.Export):
		target := o.Syntax.Operands[0].Name
		return cmp.Or(when(strings.HasPrefix(target, "pos"), positionExports), when(strings.HasPrefix(target, "param"), parameterExports), ordinary)
	case o.Is(isa.LDSDirect):
		return parameterLoads
	case o.IsGDS() && g.gpu.Target.Generation < 12: // which has none
		return gdsAccesses
	}
	return when(g.gpu.Target.Generation == 6 && o.Is(isa.VMEM) && o.Has(isa.MayStore), storedData)
}

func when(holds bool, q queue) queue {
	if holds {
		return q
	}
	return absent
}

// returnPath is a set of the ways by which a vector load's result reaches its register. Before
// gfx12, results that come the same way are written in order.
type returnPath uint8

const (
	plainPath returnPath = 1 << iota
	samplerPath
	rayPath
)

func (g *graph) returnPathsOf(o *op) returnPath {
	switch target := g.gpu.Target; {
	case !o.Is(isa.VMEM) || !target.Has("vmem-write-vgpr-in-order"):
		return 0
	case o.Named("image_bvh"):
		return rayPath
	case target.Has("point-sample-accel") && (o.Opcode == "image_sample" || o.Opcode == "image_sample_l" || o.Opcode == "image_sample_lz"):
		return plainPath | samplerPath // the hardware may pass the sampler by
	case o.Named("image_sample", "image_gather", "image_get_lod", "image_msaa"):
		return samplerPath
	}
	return plainPath
}

// unlessInOrder excuses a load that only overwrites the result of one that it cannot overtake.
func unlessInOrder(p pair) int {
	path := p.consumer.returnPaths
	inOrder := path != 0 && path&(path-1) == 0 && path == p.producer.returnPaths && !p.consumer.Named("flat_")
	// A load of half a register keeps the other half without reading it.
	onlyWrites := !p.taken.Read || p.taken.Written && strings.Contains(p.consumer.Opcode, "_d16")
	return choose(inOrder && onlyWrites, 0, 1)
}
