package hazard

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/spec"
)

// rule is one row of the table of hazards.
type rule struct {
	name, sentence     string
	on                 func(*spec.GPU) bool
	producer, consumer role

	// A counted rule needs a distance by its clock, which is wait states unless it says
	// otherwise. Without a distance, a rule holds until an instruction ends it.
	distance int
	varies   func(pair) int // if set, the distance for a pair, which is at most distance
	clock    *clock
	via      predicate // if set, the hazard needs one of these between the two
	ends     predicate
	// superseded says that of two producers of one register, only the later counts.
	superseded bool

	fix    func(*graph, breach) []string // by default, s_nops
	after  bool                          // the fix follows the consumer
	advice func(breach) string           // set where only a rewrite mends it

	// The few rules that are not simply a pair have their own step, or their own search.
	step func(*search, *trail, *node) verdict
	find func(*graph, *rule, *node) breach
	// personal says that the step asks more of the consumer than the trail holds, so that one
	// consumer's search tells nothing of another's.
	personal bool

	// A rule with counters is met by a wait on those that the producer is on. It has no distance,
	// but varies may excuse a pair with 0.
	counters    amdgpu.Counters
	implied     amdgpu.Counters // a wait on these does as well, as they count what is over later
	flushes     predicate       // needs the wait whatever its operands
	waitsItself predicate       // the hardware holds such a consumer
	inherited   bool            // the producer is the function's caller

	bit   ruleSet
	reach int                    // the distance at which nothing bears on a consumer any more
	given *[amdgpu.RegUnits]bool // the units of every producer's operands
}

// mayMeet reports whether any producer in the code has one of some units.
func (r *rule) mayMeet(units amdgpu.UnitRange) bool {
	return r.producer.operands == nil || slices.Contains(r.given[units.From:units.To], true)
}

// role is an instruction's part in a rule. Where both roles have operands, the hazard needs
// one of each to overlap. Where only the producer's does, it needs just to have one.
type role struct {
	is       predicate
	operands selector
}

type (
	predicate func(*op) bool
	selector  func(*op, *amdgpu.Operand) bool
)

// pair is a producer and a consumer on a target, with the operands that overlap.
type pair struct {
	target             *amdgpu.Target
	producer, consumer *op
	given, taken       *amdgpu.Operand
}

// clock is a measure of distance.
type clock struct {
	unit  string
	ticks func(*node) int
}

var (
	waitStates = &clock{"wait states", func(n *node) int { return n.states }}
	valus      = counting("VALU instructions", valu)
)

func counting(unit string, counts predicate) *clock {
	return &clock{unit, func(n *node) int { return choose(counts(n.op), 1, 0) }}
}

// complete fills in a row's defaults.
func (r *rule) complete(bit ruleSet) {
	r.bit, r.given = bit, new([amdgpu.RegUnits]bool)
	if r.clock == nil && r.distance > 0 {
		r.clock = waitStates
	}
	if r.counters != 0 {
		r.fix = waits
	} else if r.fix == nil {
		r.fix = nops
	}
	if r.step == nil {
		r.step = (*search).step
	}
	if r.reach = longestDistance; r.find == nil {
		r.find, r.reach = (*graph).backwards, r.distance
	}
}

func (r *rule) index() int { return bits.TrailingZeros64(uint64(r.bit)) }

func (r role) matches(o *op) bool { return r.is(o) && (r.operands == nil || o.has(r.operands)) }

func (o *op) has(wanted selector) bool {
	for i := range o.Operands {
		if wanted(o, &o.Operands[i]) {
			return true
		}
	}
	return false
}

// Targets.

func gfx(from, to int) func(*spec.GPU) bool {
	return func(g *spec.GPU) bool { return from <= g.Target.Generation && g.Target.Generation <= to }
}

func feature(name string) func(*spec.GPU) bool {
	return func(g *spec.GPU) bool { return g.Target.Has(name) }
}

func all[T any, F ~func(T) bool](tests ...F) F {
	return func(x T) bool { return !slices.ContainsFunc(tests, func(test F) bool { return !test(x) }) }
}

func either[T any, F ~func(T) bool](tests ...F) F {
	return func(x T) bool { return slices.ContainsFunc(tests, func(test F) bool { return test(x) }) }
}

func not[T any, F ~func(T) bool](test F) F { return func(x T) bool { return !test(x) } }

// Instructions.

var (
	anything  predicate = func(*op) bool { return true }
	salu                = is(amdgpu.SALU)
	valu                = is(amdgpu.VALU)
	smem                = is(amdgpu.SMEM)
	vmem                = is(amdgpu.VMEM)
	lds                 = is(amdgpu.LDS)
	vmemOrLDS           = is(amdgpu.VMEM | amdgpu.LDS)
	trans               = is(amdgpu.Trans)
	setreg              = named("s_setreg")
	getreg              = named("s_getreg")
	vcmpx               = named("v_cmpx_")
	permlane            = named("v_permlane")
)

func is(traits amdgpu.Traits) predicate { return func(o *op) bool { return o.Is(traits) } }

func named(prefixes ...string) predicate { return func(o *op) bool { return o.Named(prefixes...) } }

func with(wanted selector) predicate { return func(o *op) bool { return o.has(wanted) } }

// drains matches an instruction that waits for all of some counters to reach 0.
func drains(counters ...amdgpu.Counter) predicate {
	return func(o *op) bool {
		return len(o.Awaits) > 0 && !slices.ContainsFunc(counters, func(c amdgpu.Counter) bool { return !o.Drains(c) })
	}
}

func hardwareRegister(ids ...int) predicate {
	return func(o *op) bool { return slices.Contains(ids, o.HardwareField().ID) }
}

// Operands.

var (
	vgprs   = amdgpu.Vectors
	agprs   = amdgpu.Accumulators
	vectors = amdgpu.UnitRange{From: vgprs.From, To: agprs.To}
	scalars = amdgpu.UnitRange{From: amdgpu.Scalars.From, To: amdgpu.Sources.From}
	vcc     = amdgpu.VCC
	exec    = amdgpu.Exec
	m0      = amdgpu.M0
)

func reads(units amdgpu.UnitRange) selector {
	return func(_ *op, x *amdgpu.Operand) bool { return x.Read && x.Units.Overlaps(units) }
}

func writes(units amdgpu.UnitRange) selector {
	return func(_ *op, x *amdgpu.Operand) bool { return x.Written && x.Units.Overlaps(units) }
}

func touches(units amdgpu.UnitRange) selector {
	return func(_ *op, x *amdgpu.Operand) bool { return x.Units.Overlaps(units) }
}

// written narrows a selector to the operands that the text shows, and VCC.
func written(s selector) selector {
	return func(o *op, x *amdgpu.Operand) bool { return s(o, x) && (x.Syntax != nil || x.Units.Overlaps(vcc)) }
}

func source(index int8, units amdgpu.UnitRange) selector {
	return func(_ *op, x *amdgpu.Operand) bool { return x.Source == index && x.Units.Overlaps(units) }
}

func registerNamed(name string) selector {
	reg := amdgpu.Arch.Open().Names[name]
	return func(_ *op, x *amdgpu.Operand) bool { return x.Reg == reg }
}

// Fixes.

func nops(g *graph, b breach) (lines []string) {
	most := g.gpu.Target.NopStates()
	for left := b.shortfall(); left > 0; left -= most {
		lines = append(lines, fmt.Sprint("s_nop ", min(left, most)-1))
	}
	return lines
}

func vnops(_ *graph, b breach) []string { return slices.Repeat([]string{"v_nop"}, b.shortfall()) }

func insert(lines ...string) func(*graph, breach) []string {
	return func(*graph, breach) []string { return lines }
}

func depctr(counters ...amdgpu.Counter) func(*graph, breach) []string {
	return func(g *graph, _ breach) []string { return []string{g.depctr(counters...)} }
}

// depctr spells the wait for some dependency counters to reach 0.
func (g *graph) depctr(counters ...amdgpu.Counter) string {
	waits := make([]amdgpu.Wait, len(counters))
	for i, c := range counters {
		waits[i].Counter = c
	}
	return g.depctrWaits(waits)
}

func (g *graph) depctrWaits(waits []amdgpu.Wait) string {
	text := choose(g.gpu.Target.Generation >= 12, "s_wait_alu", "s_waitcnt_depctr")
	for _, c := range depctrFields {
		if i := slices.IndexFunc(waits, func(w amdgpu.Wait) bool { return w.Counter == c }); i >= 0 {
			text += fmt.Sprintf(" depctr_%s(%d)", g.gpu.Target.CounterName(c), waits[i].Most)
		}
	}
	return text
}

// depctrFields are the dependency counters, in the order in which LLVM prints them.
var depctrFields = []amdgpu.Counter{
	amdgpu.HoldCnt, amdgpu.SASdst, amdgpu.VAVdst, amdgpu.VASdst, amdgpu.VASsrc, amdgpu.VAVcc, amdgpu.VMVsrc,
}
