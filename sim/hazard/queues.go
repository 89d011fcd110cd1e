package hazard

import (
	"cmp"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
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

func (g *graph) queueOf(o *op, c amdgpu.Counter) queue {
	switch c {
	case amdgpu.ExpCnt:
		return g.exportQueue(o)
	case amdgpu.XCnt:
		return cmp.Or(when(o.Is(amdgpu.SMEM), unordered), when(o.Is(amdgpu.VMEM) && o.Counts&^copyCounters != 0 && !controlsCache(o), ordinary))
	case amdgpu.VMVsrc:
		return cmp.Or(when(o.Is(amdgpu.Flat), flatAccesses), when(o.Is(amdgpu.LDS), ldsAccesses), when(o.Is(amdgpu.VMEM), ordinary))
	case amdgpu.VAVdst:
		return when(o.Is(amdgpu.VALU), cmp.Or(
			when(g.gpu.Target.Has("gfx1250-insts") && xdlMatrix(o), matrixResults), when(o.Is(amdgpu.Trans), transResults),
			when(strings.Contains(o.Opcode, "_f64"), doubleResults), ordinary))
	case amdgpu.SASdst:
		return when(o.Is(amdgpu.SALU), unordered)
	case amdgpu.VASdst, amdgpu.VAVcc:
		return when(o.Is(amdgpu.VALU), unordered)
	}
	switch {
	case !o.Counts.Has(c), o.Is(amdgpu.Buffer) && controlsCache(o): // LLVM does not count on those
		return absent
	case o.Named("s_sendmsg"):
		return messages
	case g.gpu.Target.Unordered(o.Instruction):
		return unordered
	case o.IsGDS():
		return gdsAccesses
	}
	return ordinary
}

func (g *graph) exportQueue(o *op) queue {
	switch {
	case o.Is(amdgpu.Export):
		target := o.Syntax.Operands[0].Name
		return cmp.Or(when(strings.HasPrefix(target, "pos"), positionExports), when(strings.HasPrefix(target, "param"), parameterExports), ordinary)
	case o.Is(amdgpu.LDSDirect):
		return parameterLoads
	case o.IsGDS() && g.gpu.Target.Generation < 12: // which has none
		return gdsAccesses
	}
	return when(g.gpu.Target.Generation == 6 && o.Is(amdgpu.VMEM) && o.Has(isa.MayStore), storedData)
}

func when(holds bool, q queue) queue { return choose(holds, q, absent) }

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
	case !o.Is(amdgpu.VMEM) || !target.Has("vmem-write-vgpr-in-order"):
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
