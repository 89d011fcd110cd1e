package hazard

import (
	"strings"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
)

// longestDistance is the most wait states that any rule needs.
const longestDistance = 20

// matrixRules are the rules of CDNA's matrix and dot instructions. An MFMA computes
// D = A×B + C in a number of passes.
func matrixRules() []rule {
	var (
		cdna2     = feature("gfx90a-insts") // and later
		gfx908    = all(feature("mai-insts"), not(cdna2))
		mfma      = is(amdgpu.MFMA)
		dot       = is(amdgpu.Dot)
		accRead   = named("v_accvgpr_read")
		accWrite  = named("v_accvgpr_write")
		otherVALU = all(valu, not(mfma))
		memory    = is(amdgpu.VMEM | amdgpu.LDS | amdgpu.Export)
		other     = either(otherVALU, memory)
		result    = role{mfma, writes(vectors)}
		accResult = role{accWrite, writes(agprs)}
	)
	const (
		afterExec  = "a matrix instruction must wait after a VALU instruction writes EXEC"
		afterVALU  = "a matrix instruction must wait to read a register that a VALU instruction wrote"
		overlapped = "an MFMA must wait to take as C a range that partly overlaps an MFMA's result"
		multiplied = "an MFMA must wait to read an MFMA's result as A or B"
	)
	return []rule{{
		name: "valu-exec-mfma", on: gfx908, distance: 4, sentence: afterExec,
		producer: role{valu, writes(exec)}, consumer: role{either(mfma, accWrite), reads(exec)},
	}, {
		name: "valu-exec-mfma", on: cdna2, distance: 4, sentence: afterExec,
		producer: role{valu, writes(exec)}, consumer: role{mfma, reads(exec)},
	}, {
		name: "valu-vgpr-mfma", on: gfx908, distance: 2, sentence: afterVALU,
		producer: role{valu, writes(vgprs)}, consumer: role{either(mfma, accWrite), reads(vgprs)},
	}, {
		name: "valu-vgpr-mfma", on: cdna2, distance: 2, sentence: afterVALU,
		producer: role{all(otherVALU, not(dot)), writes(vectors)}, consumer: role{mfma, reads(vectors)},
	}, {
		name: "mfma-write-mfma-src-c-same", on: cdna2, superseded: true, distance: 4, varies: sameAddend,
		sentence: "an MFMA must wait to accumulate onto the result of a short MFMA",
		producer: result, consumer: role{mfma, addend},
	}, {
		name: "mfma-write-mfma-src-c-overlap", on: feature("mai-insts"), superseded: true, distance: longestDistance, varies: overlappingAddend,
		sentence: overlapped, producer: result, consumer: role{mfma, addend},
	}, {
		name: "mfma-write-mfma-src-ab", on: gfx908, distance: 4,
		sentence: multiplied, producer: result, consumer: role{mfma, factor},
	}, {
		name: "mfma-write-mfma-src-ab", on: cdna2, superseded: true, distance: longestDistance, varies: untilReadable,
		sentence: multiplied, producer: result, consumer: role{mfma, factor},
	}, {
		name: "mfma-write-valu-read", on: cdna2, superseded: true, distance: longestDistance, varies: untilReadable,
		sentence: "a VALU instruction must wait to read an MFMA's result",
		producer: result, consumer: role{otherVALU, reads(vectors)},
	}, {
		name: "mfma-write-mem-read", on: cdna2, superseded: true, distance: longestDistance, varies: doubleOr(9, 18, untilReadable),
		sentence: "a memory instruction or export must wait to read an MFMA's result",
		producer: result, consumer: role{memory, reads(vectors)},
	}, {
		name: "mfma-write-overwrite", on: cdna2, superseded: true, distance: longestDistance, varies: doubleOr(6, 11, untilReadable),
		sentence: "a VALU instruction or load must wait to overwrite an MFMA's result",
		producer: result, consumer: role{other, writes(vectors)},
	}, {
		name: "mfma-src-c-overwrite", on: cdna2, distance: 15, varies: untilAddendRead,
		sentence: "a VALU instruction or load must wait to overwrite the C that an MFMA is still reading",
		producer: role{all(mfma, not(dgemm)), addend}, consumer: role{other, writes(vectors)},
	}, {
		name: "dot-write-read", on: cdna2, distance: 3,
		varies:   func(p pair) int { return choose(sameOpcode(p) && addend(p.consumer, p.taken), 0, 3) },
		sentence: "a dot product's result must not be read at once, but as the accumulator of the same opcode",
		producer: role{dot, writes(vectors)}, consumer: role{other, reads(vectors)},
	}, {
		name: "dot-write-overwrite", on: cdna2, distance: 3,
		varies:   func(p pair) int { return choose(sameOpcode(p), 0, 3) },
		sentence: "a different opcode must wait to overwrite a dot product's result",
		producer: role{dot, writes(vectors)}, consumer: role{other, writes(vectors)},
	}, {
		name: "dgemm-fma-f64", on: cdna2, distance: 2,
		sentence: "a 64-bit fused multiply-add must wait after a 64-bit MFMA",
		producer: role{is: dgemm}, consumer: role{is: named("v_fma_f64", "v_fmac_f64")},
	}, {
		name: "valu-dgemm-mem", on: all(cdna2, not(feature("gfx940-insts"))), distance: 2, via: dgemm,
		sentence: "a memory instruction must wait to read a VALU result, if a 64-bit MFMA lies between",
		producer: role{valu, writes(vectors)}, consumer: role{vmemOrLDS, reads(vectors)},
	}, {
		name: "mfma-write-accvgpr-read", on: gfx908, distance: 18, varies: passesPlus(2),
		sentence: "v_accvgpr_read must wait for an MFMA's result",
		producer: result, consumer: role{accRead, reads(agprs)},
	}, {
		name: "mfma-write-accvgpr-write", on: gfx908, distance: 15, varies: passesPlus(-1),
		sentence: "v_accvgpr_write must wait to overwrite an MFMA's result",
		producer: result, consumer: accResult,
	}, {
		name: "mfma-src-c-accvgpr-write", on: gfx908, distance: 13, varies: passesPlus(-3),
		sentence: "v_accvgpr_write must wait to overwrite the C that an MFMA is still reading",
		producer: role{mfma, addend}, consumer: accResult,
	}, {
		name: "accvgpr-write-mfma-src-c", on: gfx908, distance: 1,
		sentence: "an MFMA must wait to read as C what v_accvgpr_write wrote",
		producer: accResult, consumer: role{mfma, addend},
	}, {
		name: "accvgpr-write-mfma-src-ab", on: gfx908, distance: 3,
		sentence: "an MFMA must wait to read as A or B what v_accvgpr_write wrote",
		producer: accResult, consumer: role{mfma, factor},
	}, {
		name: "accvgpr-write-accvgpr-read", on: gfx908, distance: 3,
		sentence: "v_accvgpr_read must wait for what v_accvgpr_write wrote",
		producer: accResult, consumer: role{accRead, reads(agprs)},
	}, {
		name: "accvgpr-read-mem", on: gfx908, distance: 2,
		sentence: "a memory instruction must wait to read the result of v_accvgpr_read",
		producer: role{accRead, writes(vgprs)}, consumer: role{vmemOrLDS, reads(vgprs)},
	}, {
		name: "valu-accvgpr-mem", on: gfx908, distance: 2, via: either(accRead, accWrite),
		sentence: "a memory instruction must wait to read a VALU result, if an accumulator move lies between",
		producer: role{all(valu, not(is(amdgpu.MAI))), writes(vgprs)}, consumer: role{vmemOrLDS, reads(vgprs)},
	}}
}

// addend selects C: the third source, or the destination if it is accumulated in place.
func addend(o *op, x *amdgpu.Operand) bool {
	if o.Operands[0].Read {
		return x == &o.Operands[0]
	}
	return x.Source == 2 && x.Reg != 0
}

// factor selects the other sources: A, B, and a sparse matrix's index.
func factor(o *op, x *amdgpu.Operand) bool {
	return x.Source >= 0 && x.Units.Overlaps(vectors) && !addend(o, x) && (x.Source <= 2 || o.Is(amdgpu.MFMA))
}

var dgemm = named("v_mfma_f64")

func smallDGEMM(o *op) bool { return o.Named("v_mfma_f64_4x4") }

// xdl reports whether an MFMA of gfx942 or gfx950 runs on the unit for narrow types.
func xdl(o *op) bool { return !dgemm(o) && !strings.HasSuffix(o.Opcode, "_f32") }

func sameOpcode(p pair) bool {
	const encoding = amdgpu.VOP3 | amdgpu.DPP
	return p.producer.Opcode == p.consumer.Opcode && p.producer.Class&encoding == p.consumer.Class&encoding
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func passesPlus(extra int) func(pair) int {
	return func(p pair) int { return p.producer.Latency + extra }
}

// doubleOr gives the distances after the 4x4 and the 16x16 64-bit MFMA, and after the rest.
func doubleOr(small, large int, rest func(pair) int) func(pair) int {
	return func(p pair) int {
		if dgemm(p.producer) {
			return choose(smallDGEMM(p.producer), small, large)
		}
		return rest(p)
	}
}

// untilReadable is the wait before an MFMA's result may be read.
func untilReadable(p pair) int {
	passes, gfx950 := p.producer.Latency, p.target.Has("gfx950-insts")
	switch {
	case dgemm(p.producer):
		return choose(smallDGEMM(p.producer), 6, choose(gfx950, 19, 11))
	case !p.target.Has("gfx940-insts"):
		return passes + 3
	case !xdl(p.producer):
		return passes + 2
	}
	return passes + choose(gfx950 && passes > 2, 4, 3)
}

func untilAddendRead(p pair) int {
	return choose(p.target.Has("gfx940-insts") && !xdl(p.producer), 0, p.producer.Latency-1)
}

func sameAddend(p pair) int {
	switch {
	case p.given.Units != p.taken.Units:
		return 0
	case smallDGEMM(p.producer) && smallDGEMM(p.consumer):
		return 4
	}
	return choose(p.producer.Latency == 2 && p.target.Has("gfx940-insts"), 2, 0)
}

func overlappingAddend(p pair) int {
	passes, gfx950 := p.producer.Latency, p.target.Has("gfx950-insts")
	double := choose(smallDGEMM(p.producer), 4, choose(gfx950, 17, 9))
	switch {
	case p.given.Units == p.taken.Units:
		return 0
	case !p.target.Has("gfx90a-insts"):
		return 2
	case !p.target.Has("gfx940-insts"):
		if dgemm(p.producer) {
			return choose(dgemm(p.consumer), double, 0)
		}
		return passes + choose(dgemm(p.consumer), 1, 0)
	case xdl(p.producer):
		return passes + choose(gfx950 && (passes > 2 || xdl(p.consumer)), 2, 1)
	case xdl(p.consumer):
		return 0
	}
	return choose(dgemm(p.producer), double, passes)
}
