package fivestage

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// datapath is the settings, worked out for each instruction. It never changes.
type datapath struct {
	spec     *spec.FiveStage
	resolves int       // the stage in which branches are decided
	readLag  sim.Cycle // from a result's WB to the EX of one who reads it from the registers
	routes   []route   // by slot

	integer, adder, multiplier, divider unit
	memStage, port                      sim.ThingID
}

// unit is one of the parallel paths through EX.
type unit struct {
	thing     sim.ThingID
	letter    string // of its steps in the books' diagrams: A1, M7
	copies    int
	pipelined bool
}

// route is one instruction's way through the pipeline.
type route struct {
	unit      *unit
	memCycles sim.Cycle
	contends  bool        // it needs a place in MEM
	lane      sim.ThingID // the issue slot that it must have; 0 if either will do
}

func stages() []sim.Stage {
	return []sim.Stage{
		{Name: "IF", Cell: "IF", Then: "IF", Meaning: "fetch"},
		{Name: "ID", Cell: "ID", Then: "ID", Meaning: "decode"},
		{Name: "EX", Cell: "EX", Then: "EX", Meaning: "execute"},
		{Name: "MEM", Cell: "MEM", Then: "MEM", Meaning: "memory"},
		{Name: "WB", Cell: "WB", Then: "WB", Meaning: "write back"},
	}
}

func newDatapath(m *spec.Machine, stream sim.Stream) (*classroom.Model, *datapath) {
	spec := m.Spec.(*spec.FiveStage)
	design := classroom.Design{
		Stages: stages(), AdmitStage: stageEX, IssueStage: stageEX, Width: spec.Issue.Width, MaxWidth: 1,
		DelaySlot: spec.Branch.DelaySlot, Settings: &spec.Classroom, Prediction: &spec.Branch.Prediction,
	}
	if spec.HazardDetection {
		design.MaxWidth = 2
	}
	model := classroom.NewModel(m, stream, design)
	p := &datapath{spec: spec, readLag: 2, routes: make([]route, len(model.Forms))}
	p.resolves = slices.IndexFunc(design.Stages, func(s sim.Stage) bool { return s.Name == spec.Branch.Resolve })
	if spec.SplitCycle {
		p.readLag = 1
	}
	p.addThings(model)
	for slot := range model.Forms {
		form := &model.Forms[slot]
		p.routes[slot] = p.route(model, form)
		p.timeOperands(form)
	}
	return model, p
}

func (p *datapath) addThings(model *classroom.Model) {
	spec := p.spec
	add := func(name string, capacity int, scarce bool, relief string) sim.ThingID {
		thing := sim.Thing{Name: name, Kind: sim.Unit, Capacity: capacity}
		if scarce {
			thing.Relax = []string{relief}
		}
		return model.Add(thing)
	}
	multiCycle := func(name, letter string, pipelined bool) unit {
		return unit{add(name, 1, !pipelined, "pipelined."+name+"=true"), letter, 1, pipelined}
	}
	p.integer = unit{thing: add("integer unit", model.Width, model.Width < model.MaxWidth, "issue.width=2"), copies: model.Width}
	p.adder = multiCycle("adder", "A", spec.Pipelined.Adder)
	p.multiplier = multiCycle("multiplier", "M", spec.Pipelined.Multiplier)
	p.divider = multiCycle("divider", "D", spec.Pipelined.Divider)
	p.port = add("memory port", 1, spec.Memory.Ports == 1, "memory.ports=2")
	p.memStage = add("MEM stage", model.Width, spec.Memory.Contention, "memory.contention=false")
	for i := range model.Info().Things {
		if thing := &model.Info().Things[i]; thing.Kind == sim.Register && !spec.Forwarding {
			thing.Relax = []string{"forwarding=true"}
		}
	}
}

// route also makes the form's Latency its cycles in EX alone.
func (p *datapath) route(model *classroom.Model, form *classroom.Form) route {
	r := route{unit: p.unitFor(form.Kind), memCycles: 1}
	r.contends = r.unit == &p.integer || p.spec.Memory.Contention
	if form.Accesses() {
		if r.memCycles = form.Latency; form.Overridden {
			r.memCycles = max(form.Latency-1, 1)
		}
		form.Latency, form.Accessing = 1, r.memCycles
		form.Demand(p.port, float64(r.memCycles))
	}
	if p.spec.Memory.Ports == 1 {
		form.Demand(p.port, 1/float64(model.Width))
	}
	form.Demand(r.unit.thing, float64(r.unit.heldFor(form)))
	if lane := p.laneFor(form, r.unit); lane.Name != "" {
		r.lane = model.Add(lane)
		form.Demand(r.lane, 1)
	}
	switch form.Last = stageWB; {
	case !p.spec.Forwarding:
		form.Supplies, form.Reach = stageWB, form.Latency+r.memCycles+p.readLag
	case form.Load:
		form.Supplies, form.Reach = stageMEM, form.Latency+r.memCycles
	default:
		form.Supplies, form.Reach = stageEX, form.Latency
	}
	return r
}

func (p *datapath) unitFor(kind isa.Kind) *unit {
	switch kind {
	case isa.FloatAdd:
		return &p.adder
	case isa.FloatMultiply, isa.IntMultiply:
		return &p.multiplier
	case isa.FloatDivide, isa.IntDivide:
		return &p.divider
	}
	return &p.integer
}

// heldFor is the cycles for which an instruction keeps others from starting.
func (u *unit) heldFor(form *classroom.Form) sim.Cycle {
	if u.pipelined {
		return 1
	}
	return form.Latency
}

// laneFor returns the issue slot that an instruction needs on a two-issue machine, or a
// thing with no name.
func (p *datapath) laneFor(form *classroom.Form, u *unit) sim.Thing {
	lane := sim.Thing{Kind: sim.Width, Capacity: 1, Relax: []string{"issue.pairing=any"}}
	switch pairing := p.spec.Issue.Pairing; {
	case p.spec.Issue.Width == 1 || form.Kind == isa.NoOperation:
	case pairing == "integer-float" && u == &p.integer:
		lane.Name = "integer slot"
	case pairing == "integer-float":
		lane.Name = "floating-point slot"
	case form.Accesses():
		lane.Name, lane.Relax = "load/store slot", nil
	case pairing == "alu-memory":
		lane.Name = "ALU/branch slot"
	}
	return lane
}

// timeOperands sets when forwarding lets an instruction read each operand. Without it, all
// come from the registers in ID.
func (p *datapath) timeOperands(form *classroom.Form) {
	if !p.spec.Forwarding {
		return
	}
	for i, read := range form.Reads {
		switch {
		case form.Control && p.resolves == stageID:
			form.Reads[i].Lead = 1
		case read.Data && p.spec.Store.Data == "MEM":
			form.Reads[i].Stage = stageMEM
			if p.spec.Store.Waits == "ID" && p.spec.HazardDetection {
				read.Lead = -1 // it also may not enter EX until the value is a cycle away
				form.Reads = append(form.Reads, read)
			}
		}
	}
}
