package wavefront

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/hazard"
	"github.com/pipescope/pipescope/sim/program"
)

// model is all that does not change during a run.
type model struct {
	gpu   *spec.GPU
	info  sim.Info
	ops   []op
	cells int

	issueSlot, branch, valuResults sim.ThingID
	unitThings                     [unitKinds]sim.ThingID
	counters                       [amdgpu.MemoryCounters]struct{ wait, room sim.ThingID }
	opsCounted                     [amdgpu.MemoryCounters]int // how many of the ops each counter counts
	usesCounter                    amdgpu.Counters
}

// op is an instruction of the path, ready to run.
type op struct {
	hazard.Step
	unit          unitKind
	busy, latency sim.Cycle
	counts        []amdgpu.Counter
	awaits        []amdgpu.Wait
	inputs        []input
	outputs       []int // cells
	marker        int   // the cell in which it leaves its number, if an s_nop pays for it

	ordered, taken bool
	override       spec.LineOverride

	padding   sim.ThingID // what an s_nop pays for
	paysAfter int         // and the slot of that hazard's producer, or -1

	note, firstNote string // its unmet hazards; the same in a wave's first iteration
}

// input is a dependence on one producer, found through a cell that the producer wrote last.
type input struct {
	cell        int
	name        sim.ThingID
	interlocked bool
}

type unitKind uint8

const (
	noUnit unitKind = iota
	salu
	valu
	transcendental
	matrix
	scalarMemory
	vectorMemory
	lds
	export
	unitKinds
)

var unitNames = [unitKinds]string{"", "SALU", "VALU", "transcendental unit", "matrix unit", "scalar memory unit", "vector memory unit", "LDS", "export unit"}

func newModel(machine *spec.Machine, path *program.Path) (*model, error) {
	m := &model{gpu: machine.Spec.(*spec.GPU)}
	steps, err := hazard.Along(path, m.gpu)
	if err != nil {
		return nil, err
	}
	m.info = sim.Info{
		Machine: machine.Name, Code: path.Code, Admit: issue, Issue: issue, Waves: m.gpu.Waves, MicroOps: true,
		Stages: []sim.Stage{
			{Name: "issue", Cell: "e", Then: "e", Meaning: "executing", Doing: "is executing"},
			{Name: "done", Cell: "✓", Then: "✓", Meaning: "done", Doing: "is done"},
		},
	}
	m.issueSlot = m.info.Intern(sim.Thing{
		Name: "issue slot", Kind: sim.Width, Capacity: m.gpu.Waves, Relax: m.moreWaves(), Remedy: hideWaiting, Phrase: "one instruction a cycle from each wave",
	})
	m.branch = m.info.Intern(sim.Thing{Name: "taken branch", Kind: sim.Branch, Relax: m.moreWaves(), Remedy: hideWaiting, Phrase: "the delay of taken branches"})
	m.valuResults = m.info.Intern(sim.Thing{Name: "every VALU result", Kind: sim.Register})
	slots := make(map[*program.Instruction]int, len(steps))
	for slot, in := range path.Code {
		slots[in] = slot
	}
	for slot, step := range steps {
		o := m.newOp(step, machine.Lines[path.Code[slot].Line])
		o.taken = path.Taken[slot] && (step.Flow != isa.Call || path.Code[slot].Passage == program.Enters)
		m.explainHazards(&o, slot, slots)
		m.ops = append(m.ops, o)
		m.info.Costs = append(m.info.Costs, m.cost(&o))
	}
	m.connect()
	m.addNotes()
	return m, nil
}

func (m *model) moreWaves() []string {
	most := m.gpu.Mode().MaxWaves
	if m.gpu.Waves == most {
		return nil
	}
	return []string{fmt.Sprint("waves=", min(2*m.gpu.Waves, most))}
}

func (m *model) newOp(step hazard.Step, line spec.LineOverride) op {
	o := op{Step: step, ordered: !m.gpu.Target.Unordered(step.Instruction), override: line}
	var latency int
	o.unit, latency = m.unitOf(step.Instruction)
	o.busy = sim.Cycle(max(1, step.Busy))
	if m.gpu.Target.Generation >= 10 && m.gpu.Wave == 64 && step.Is(amdgpu.VALU) {
		o.busy *= 2 // the SIMD has 32 lanes
	}
	if line.Latency > 0 {
		latency = line.Latency
	}
	if step.NopStates > 0 {
		latency = step.NopStates
	}
	o.latency = sim.Cycle(latency)
	if o.unit != noUnit {
		m.unitThings[o.unit] = m.info.Intern(sim.Thing{Name: unitNames[o.unit], Kind: sim.Unit, Capacity: 1})
	}
	for c := range amdgpu.MemoryCounters {
		if step.Counts.Has(c) {
			o.counts = append(o.counts, c)
			m.opsCounted[c]++
			m.nameCounter(c)
		}
		if step.Flow == isa.Halt { // the wave's registers are not free until then
			o.awaits = append(o.awaits, amdgpu.Wait{Counter: c})
		}
	}
	for _, wait := range step.Awaits {
		if wait.Counter < amdgpu.MemoryCounters || wait == (amdgpu.Wait{Counter: amdgpu.VAVdst}) {
			o.awaits = append(o.awaits, wait)
		}
	}
	return o
}

// unitOf returns where an instruction runs, and for how long.
func (m *model) unitOf(in *amdgpu.Instruction) (unitKind, int) {
	switch {
	case in.Is(amdgpu.VMEM), in.Named("tensor_"):
		return vectorMemory, m.gpu.Latency.VMEM
	case in.Is(amdgpu.SMEM):
		return scalarMemory, m.gpu.Latency.SMEM
	case in.Is(amdgpu.LDS | amdgpu.LDSDirect):
		return lds, m.gpu.Latency.LDS
	case in.Is(amdgpu.Export):
		return export, m.gpu.Latency.Export
	case in.Is(amdgpu.MFMA):
		return matrix, in.Latency
	case in.Is(amdgpu.Trans) && m.gpu.Target.Generation >= 10:
		return transcendental, in.Latency
	case in.Is(amdgpu.VALU):
		return valu, in.Latency
	case in.Is(amdgpu.SOPP), in.Named("s_wait", "s_barrier"): // the sequencer's own
		return noUnit, 1
	}
	return salu, in.Latency
}

func (m *model) nameCounter(c amdgpu.Counter) {
	name := m.gpu.Target.CounterName(c)
	m.usesCounter |= 1 << c
	m.counters[c].wait = m.info.Intern(sim.Thing{
		Name: name, Kind: sim.Memory, Relax: m.moreWaves(), Remedy: hideWaiting, Phrase: "memory latency at the waits for " + name,
		Detail: "the wave is held until that completes",
	})
	m.counters[c].room = m.info.Intern(sim.Thing{
		Name: name + " counter", Kind: sim.Buffer, Capacity: m.gpu.Target.CounterLimit(c) * m.gpu.Waves, Relax: m.moreWaves(), Remedy: hideWaiting,
	})
}

func (m *model) explainHazards(o *op, slot int, slots map[*program.Instruction]int) {
	o.paysAfter = -1
	if f := o.PaysFor; f != nil {
		o.padding = m.info.Intern(sim.Thing{
			Name: "hazard " + f.Rule, Kind: sim.Padding, Relax: m.moreWaves(), Remedy: hideWaiting, Detail: f.Sentence, Phrase: "wait states for " + f.Rule,
		})
		if f.Producer != nil {
			o.paysAfter = slots[f.Producer]
		}
	} else if o.NopStates > 0 {
		o.padding = m.info.Intern(sim.Thing{
			Name: "s_nop", Kind: sim.Padding, Relax: m.moreWaves(), Remedy: hideWaiting, Detail: "no hazard on this path needs them", Phrase: "wait states that this path does not need",
		})
	}
	var notes, firstNotes []string
	for _, f := range o.Unmet {
		notes = append(notes, f.Summary())
		if f.Producer == nil || slots[f.Producer] < slot {
			firstNotes = append(firstNotes, f.Summary())
		}
	}
	o.note, o.firstNote = strings.Join(notes, "; "), strings.Join(firstNotes, "; ")
}

func (m *model) cost(o *op) sim.Cost {
	cost := sim.Cost{MicroOps: 1, Latency: int(o.latency), Demands: []sim.Demand{{On: m.issueSlot, Amount: float64(max(1, o.NopStates))}}}
	if o.unit != noUnit {
		cost.Demands = append(cost.Demands, sim.Demand{On: m.unitThings[o.unit], Amount: float64(o.busy)})
	}
	return cost
}

func (m *model) addNotes() {
	latency := m.gpu.Latency
	m.info.Notes = append(m.info.Notes, fmt.Sprintf("latencies in cycles: vector memory %d, scalar memory %d, LDS %d, taken branch %d",
		latency.VMEM, latency.SMEM, latency.LDS, latency.Branch))
	if m.gpu.Waves > 1 {
		m.info.Notes = append(m.info.Notes, fmt.Sprintf("%d waves share the iterations between them", m.gpu.Waves))
	}
	if slices.ContainsFunc(m.ops, func(o op) bool { return o.Named("s_barrier") }) {
		m.info.Notes = append(m.info.Notes, "no wave waits at a barrier")
	}
	for slot, o := range m.ops {
		if o.note != "" {
			m.info.Notes = append(m.info.Notes, fmt.Sprintf("this code has unmet hazards, the first on %s; `pipescope hazards` lists them", m.info.Code[slot].Place()))
			break
		}
	}
}

const hideWaiting = "more waves, to hide the waiting"
