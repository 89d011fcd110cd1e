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

	// The settings that every cycle consults, as flags.
	waitsInUnit, unitFirst, forwardsFromMEM, updatesBuffer bool
	ranks                                                  int // how many the units have

	integer, adder, multiplier, divider unit
	memStage, port, registerFile        sim.ThingID
}

// unit is one of the parallel paths through EX.
type unit struct {
	thing     sim.ThingID
	letter    string // of its steps in the books' diagrams: A1, M7
	copies    int
	pipelined bool
	rank      int // in the contest for MEM: the lowest wins, and among equals the oldest
}

// route is one instruction's way through the pipeline.
type route struct {
	unit      *unit
	memCycles sim.Cycle
	contends  bool        // it needs a place in MEM
	drains    bool        // it stays in EX until older results are in the registers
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
	if spec.SystemCall == "drains" || spec.Operands.Wait == "unit" {
		design.Recall = 2 * design.Width // these look back at what was in WB a cycle ago
	}
	model := classroom.NewModel(m, stream, design)
	p := &datapath{
		spec: spec, readLag: 2, routes: make([]route, len(model.Forms)),
		waitsInUnit:     spec.Operands.Wait == "unit" && spec.HazardDetection,
		unitFirst:       spec.Stalls != "textbook",
		updatesBuffer:   spec.Branch.Predictor == "btb",
		forwardsFromMEM: spec.Operands.Forwarded == "from-MEM",
	}
	p.resolves = slices.IndexFunc(design.Stages, func(s sim.Stage) bool { return s.Name == spec.Branch.Resolve })
	if spec.SplitCycle {
		p.readLag = 1
	}
	p.addThings(model)
	p.rankUnits()
	for slot := range model.Forms {
		form := &model.Forms[slot]
		form.Reads = slices.DeleteFunc(form.Reads, func(read classroom.Operand) bool { return p.ignores(form, &read) })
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
		return unit{add(name, 1, !pipelined, "pipelined."+name+"=true"), letter, 1, pipelined, 0}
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
	if spec.SystemCall == "drains" {
		p.registerFile = model.Add(sim.Thing{
			Name: "register file", Kind: sim.Register, Drains: true, Phrase: "system calls that wait for the pipeline to drain",
			Detail: "a system call waits for every older result to be written",
		})
	}
}

func (p *datapath) rankUnits() {
	var order []*unit
	switch p.spec.Memory.Priority {
	case "multiplier":
		order = []*unit{&p.multiplier, &p.adder, &p.divider, &p.integer}
	case "divider":
		order = []*unit{&p.divider, &p.multiplier, &p.adder, &p.integer}
	}
	for rank, u := range order {
		u.rank = rank
	}
	p.ranks = max(1, len(order))
}

// ignores reports whether an operand can never hold its instruction up.
func (p *datapath) ignores(form *classroom.Form, read *classroom.Operand) bool {
	return read.Merged && p.spec.Operands.Overwrites ||
		read.Class == isa.FlagRegs && p.spec.IntegerUnit.Converts
}

// route also makes the form's Latency its cycles in EX alone.
func (p *datapath) route(model *classroom.Model, form *classroom.Form) route {
	r := route{unit: p.unitFor(form), memCycles: 1, drains: form.Kind == isa.System && p.spec.SystemCall == "drains"}
	if r.drains {
		form.Reads, form.Writes = nil, nil // it works on the register file itself
	}
	if form.Kind == isa.FloatAdd && r.unit == &p.integer && !form.Overridden {
		form.Latency = sim.Cycle(p.spec.Latency.Integer)
	}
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
	case !p.spec.Forwarding, form.Kind == isa.System && p.spec.SystemCall == "unforwarded":
		form.Supplies, form.Reach = stageWB, form.Latency+r.memCycles+p.readLag
	case form.Load:
		form.Supplies, form.Reach = stageMEM, form.Latency+r.memCycles
	case p.forwardsFromMEM:
		form.Supplies, form.Reach = stageMEM, form.Latency
	default:
		form.Supplies, form.Reach = stageEX, form.Latency
	}
	return r
}

func (p *datapath) unitFor(form *classroom.Form) *unit {
	switch kind, shared := form.Kind, !p.spec.IntegerUnit.Multiplies; {
	case kind == isa.FloatAdd && (!p.spec.IntegerUnit.Converts || adds(form)):
		return &p.adder
	case kind == isa.FloatMultiply, kind == isa.IntMultiply && shared:
		return &p.multiplier
	case kind == isa.FloatDivide, kind == isa.IntDivide && shared:
		return &p.divider
	}
	return &p.integer
}

// adds tells an addition, which makes one floating-point number of two, from the moves,
// conversions and comparisons of its kind.
func adds(form *classroom.Form) bool {
	isFloat := func(o classroom.Operand) bool { return o.Class == isa.FloatRegs && !o.Merged }
	first := slices.IndexFunc(form.Reads, isFloat)
	return first >= 0 && slices.ContainsFunc(form.Writes, isFloat) &&
		slices.ContainsFunc(form.Reads, func(o classroom.Operand) bool { return isFloat(o) && o.Access != form.Reads[first].Access })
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
		case read.Data && (p.spec.Store.Data == "MEM" || p.spec.Store.Data == "MEM-if-integer" && read.Class != isa.FloatRegs):
			form.Reads[i].Stage = stageMEM
			if p.spec.Store.Waits == "ID" && p.spec.HazardDetection {
				read.Lead = -1 // it also may not enter EX until the value is a cycle away
				form.Reads = append(form.Reads, read)
			}
		}
	}
}
