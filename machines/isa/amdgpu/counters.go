package amdgpu

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Counter counts a wave's unfinished operations of one kind. Nothing waits for a load
// unless the code says so, with an instruction that holds the wave until a counter has fallen.
type Counter uint8

const (
	VMCnt     Counter = iota // vector loads, and before gfx10 stores; gfx12's loadcnt
	VSCnt                    // vector stores; gfx12's storecnt
	LGKMCnt                  // LDS, and before gfx12 scalar memory and messages; gfx12's dscnt
	ExpCnt                   // exports, and parameter loads
	KMCnt                    // scalar memory and messages, on gfx12
	SampleCnt                // likewise image samples
	BVHCnt                   // and ray intersections
	AsyncCnt                 // gfx1250's copies to and from LDS
	TensorCnt

	XCnt // gfx1250's accesses whose addresses are not yet translated

	// The fields of s_waitcnt_depctr, which count ALU work and register reads.
	VAVdst
	VASdst
	VASsrc
	VAVcc
	VMVsrc
	SASdst
	HoldCnt

	AllCounters           // how many there are
	MemoryCounters = XCnt // and how many count memory operations until they complete
)

type Counters uint32

func (set Counters) Has(c Counter) bool { return set>>c&1 != 0 }

// Wait holds a wave until a counter is no more than Most.
type Wait struct {
	Counter Counter
	Most    int
}

var (
	counterNames      = [...]string{"vmcnt", "vscnt", "lgkmcnt", "expcnt", "kmcnt", "samplecnt", "bvhcnt", "asynccnt", "tensorcnt", "xcnt", "va_vdst", "va_sdst", "va_ssrc", "va_vcc", "vm_vsrc", "sa_sdst", "hold_cnt"}
	gfx12CounterNames = [...]string{VMCnt: "loadcnt", VSCnt: "storecnt", LGKMCnt: "dscnt"}
)

func (t *Target) CounterName(c Counter) string {
	if t.Generation >= 12 && int(c) < len(gfx12CounterNames) {
		return gfx12CounterNames[c]
	}
	return counterNames[c]
}

// CounterLimit is the most that a counter holds. A wave stalls rather than pass it.
func (t *Target) CounterLimit(c Counter) int {
	switch {
	case c == ExpCnt || c == BVHCnt || c == VMVsrc:
		return 7
	case c == KMCnt:
		return 31
	case c == VMCnt && t.Generation < 9, c == LGKMCnt && t.Generation < 10, c == VAVdst:
		return 15
	}
	return 63
}

// Drains reports whether the instruction waits for a counter to reach 0.
func (in *Instruction) Drains(c Counter) bool { return slices.Contains(in.Awaits, Wait{c, 0}) }

// Unordered reports whether the instruction may complete before older ones on its counters,
// so that only a count of 0 proves it done.
func (t *Target) Unordered(in *Instruction) bool {
	return in.Is(SMEM|SALU) || t.Generation == 9 && in.Named("flat_")
}

func (t *Target) counts(in *Instruction, tgSplit bool) (set Counters) {
	returns := len(in.Writes) > 0 || in.Is(VALU)
	counter := VMCnt
	switch gfx12 := t.Generation >= 12; {
	case in.Is(SMEM) && !in.Named("s_prefetch", "s_buffer_prefetch"), in.Named("s_sendmsg", "s_get_barrier_state", "s_barrier_signal_isfirst", "s_barrier_leave"):
		if counter = LGKMCnt; gfx12 {
			counter = KMCnt
		}
	case in.Is(Export | LDSDirect):
		counter = ExpCnt
	case in.Named("tensor_"):
		counter = TensorCnt
	case strings.Contains(in.Opcode, "_async_"):
		counter = AsyncCnt
	case in.Is(LDS):
		counter = LGKMCnt
	case !in.Is(VMEM), !in.Is(vectorCount), in.Named("buffer_gl", "global_prefetch", "flat_prefetch"):
		return 0
	case t.Generation >= 10 && !returns && !in.Named("global_inv", "image_sample") && (in.Has(isa.MayStore) || in.Named("global_wb")):
		counter = VSCnt
	case gfx12 && in.Named("image_bvh"):
		counter = BVHCnt
	case gfx12 && in.Named("image_sample", "image_gather", "image_get_lod", "image_msaa"):
		counter = SampleCnt
	}
	// A flat access may go to LDS. Before gfx9 it is the only way to global memory too, and
	// is taken to go there.
	if in.Named("flat_") && t.Generation >= 9 && !tgSplit {
		set = 1 << LGKMCnt
	}
	return set | 1<<counter
}

// waitField is a counter's bits in an immediate. All of them set is no wait.
type waitField struct {
	counter      Counter
	shift, width int
}

func (t *Target) waitFields(opcode string) []waitField {
	switch {
	case opcode == "s_waitcnt_depctr" || opcode == "s_wait_alu":
		return []waitField{{SASdst, 0, 1}, {VAVcc, 1, 1}, {VMVsrc, 2, 3}, {HoldCnt, 7, 1}, {VASsrc, 8, 1}, {VASdst, 9, 3}, {VAVdst, 12, 4}}
	case opcode == "s_wait_loadcnt_dscnt":
		return []waitField{{VMCnt, 8, 6}, {LGKMCnt, 0, 6}}
	case opcode == "s_wait_storecnt_dscnt":
		return []waitField{{VSCnt, 8, 6}, {LGKMCnt, 0, 6}}
	case opcode != "s_waitcnt":
		if counter, ok := counterNamed(opcode[strings.LastIndexByte(opcode, '_')+1:]); ok {
			return []waitField{{counter, 0, 6}}
		}
		return nil
	case t.Generation >= 11:
		return []waitField{{VMCnt, 10, 6}, {ExpCnt, 0, 3}, {LGKMCnt, 4, 6}}
	case t.Generation == 10:
		return []waitField{{VMCnt, 16, 6}, {ExpCnt, 4, 3}, {LGKMCnt, 8, 6}}
	case t.Generation == 9:
		return []waitField{{VMCnt, 16, 6}, {ExpCnt, 4, 3}, {LGKMCnt, 8, 4}}
	}
	return []waitField{{VMCnt, 0, 4}, {ExpCnt, 4, 3}, {LGKMCnt, 8, 4}}
}

func counterNamed(name string) (Counter, bool) {
	name = strings.TrimSuffix(strings.TrimPrefix(name, "depctr_"), "_sat")
	for c, known := range counterNames {
		if name == known || c < len(gfx12CounterNames) && name == gfx12CounterNames[c] {
			return Counter(c), true
		}
	}
	return 0, false
}

func (t *Target) awaits(in *Instruction) (waits []Wait, err error) {
	switch {
	case t.Generation >= 11 && in.Named("v_interp_"):
		if most := in.Setting("wait_exp", 0); most < t.CounterLimit(ExpCnt) {
			waits = append(waits, Wait{ExpCnt, most})
		}
		return waits, nil
	case !in.Named("s_wait"):
		return nil, nil
	case len(in.Operands) > 1 && in.Operands[0].Units != UnitRange{}: // the register is added to the count
		return nil, nil
	case in.Opcode == "s_wait_idle" || in.Opcode == "s_waitcnt" && t.Generation >= 12:
		for c := range AllCounters {
			waits = append(waits, Wait{c, 0})
		}
		return waits, nil
	}
	fields, bits := t.waitFields(in.Opcode), in.Immediate()
	unknown := slices.ContainsFunc(in.Modifiers, func(m syntax.Operand) bool { return numberOf(&m, -1) < 0 })
	if unknown || bits < 0 && len(in.Modifiers) == 0 && fields != nil {
		return nil, &syntax.SpanError{Span: in.Syntax.Span, Message: "what " + in.Opcode + " waits for is not a known constant"}
	}
	if bits >= 0 { // gfx9 and gfx10 keep vmcnt in two pieces
		bits |= bits&15<<16 | bits>>14<<20
	}
	for _, field := range fields {
		none := 1<<field.width - 1
		most, named := bits>>field.shift&none, false
		for i := range in.Modifiers {
			if counter, ok := counterNamed(in.Modifiers[i].Name); ok && counter == field.counter {
				most, named = numberOf(&in.Modifiers[i], 0), true
			}
		}
		if most < none || named { // lgkmcnt(15) says that the code counts on the counter's limit
			waits = append(waits, Wait{field.counter, most})
		}
	}
	return waits, nil
}
