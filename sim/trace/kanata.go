package trace

// A Kanata log is a stream of commands with tab-separated fields, in which time only moves on:
//
//	C= cycle, C cycles     set or advance the time
//	I id . .               an instruction appears
//	L id type text         type 0 adds to its label
//	S id lane stage        it enters a stage or, in any lane but 0, starts to stall
//	E id lane stage        it leaves that
//	W id producer type     it depends on another
//	R id . type            it retires, or with type 1 is flushed

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

// stalling is the end of a stall that has not ended.
const stalling = -1

// lastCycle keeps sums of cycles from overflowing.
const lastCycle = 1 << 60

type kanata struct {
	pool
	now                   int64
	shift                 int64           // what is added to the log's cycles, where its first instruction is before cycle 0
	window                []*passage      // from the oldest not yet returned, in order of appearance
	first                 int64           // the place in program order of window[0]
	places                map[int64]int64 // of the window's instructions, by id
	serials               []serial        // the latest, in order of id
	mainLane              string
	stages, stalls, lanes names
	ended                 error
}

// serial is a stretch of instructions whose ids count up by one. Most logs are a single one.
type serial struct{ id, place, count int64 }

func newKanata(head []byte) *kanata {
	return &kanata{
		places: map[int64]int64{}, mainLane: mainLane(head),
		stages: names{limit: MaxStages}, stalls: names{limit: MaxStalls}, lanes: names{limit: MaxStalls},
	}
}

// mainLane returns the lane that holds the stages. That is lane 0 by convention, but a lane may
// have any name, so in a log that starts without it the first lane serves. Where lanes have
// numbers, lane 0 may yet come.
func mainLane(head []byte) (first string) {
	for line := range bytes.Lines(head) {
		if f := (fields{rest: line, separator: '\t'}); string(f.name()) == "S" {
			f.word()
			lane := string(f.name())
			if lane == "0" {
				return lane
			}
			if first == "" && (len(head) < HeadBytes || strings.Trim(lane, "0123456789") != "") {
				first = lane
			}
		}
	}
	return first
}

func (k *kanata) next(log *lines) (*passage, error) {
	for k.ended == nil && (len(k.window) == 0 || k.alive(k.window[0])) {
		if len(k.window) > MaxInFlight {
			if p := k.window[0]; p.outcome == inFlight {
				k.finish(p, abandoned)
			}
			break
		}
		if line, err := log.next(); err == nil {
			k.command(log, line)
		} else {
			k.stop(err)
		}
	}
	if len(k.window) == 0 {
		return nil, k.ended
	}
	p := k.window[0]
	if k.places[p.id] == k.first {
		delete(k.places, p.id)
	}
	k.window, k.first = k.window[1:], k.first+1
	return p, nil
}

// alive is true to the end of an instruction's last cycle, since a simulator may write the
// commands of one cycle in any order.
func (k *kanata) alive(p *passage) bool { return p.outcome == inFlight || p.end == k.now }

// stop ends the log. A simulation usually ends with instructions in flight, so they are no fault.
func (k *kanata) stop(err error) {
	k.now++
	for _, p := range k.window {
		if p.outcome == inFlight {
			k.finish(p, unfinished)
		}
	}
	k.ended = err
}

func (k *kanata) command(log *lines, line []byte) {
	f := fields{rest: line, separator: '\t'}
	name := f.name()
	switch string(name) {
	case "C", "C=", "I", "L", "S", "E", "W", "R":
	default:
		if len(bytes.TrimSpace(line)) > 0 && !isKanata(line) {
			log.skip("expected a Kanata command (C, C=, I, L, S, E, W or R) and a tab")
		}
		return
	}
	switch n := f.number(); {
	case f.bad:
	case string(name) == "C=":
		k.setClock(log, n+k.shift)
	case name[0] == 'C':
		k.setClock(log, k.now+n)
	case name[0] == 'I':
		k.begin(log, n)
	default:
		k.describe(log, name[0], n, &f)
	}
	if f.bad {
		log.skip("a field of this %s command is missing or wrong", string(name))
	} else if name[0] != 'L' && bytes.Count(bytes.TrimSpace(line), []byte("\t")) > fieldsAfter(name[0]) {
		log.flaw("this %s command has too many fields, as when a line's end is lost", string(name))
	}
}

func fieldsAfter(command byte) int {
	if command == 'C' {
		return 1
	}
	return 3
}

// started reports whether any instruction has appeared.
func (k *kanata) started() bool { return k.first > 0 || len(k.window) > 0 }

func (k *kanata) setClock(log *lines, cycle int64) {
	switch {
	case cycle < k.now && k.started():
		log.skip("time cannot run backwards")
	case max(cycle, -cycle) > lastCycle:
		log.skip("the cycle is too large")
	default:
		k.now = cycle
	}
}

func (k *kanata) begin(log *lines, id int64) {
	if place, ok := k.places[id]; ok && k.window[place-k.first].outcome == inFlight {
		log.skip("instruction %d is in flight already", id)
		return
	}
	if k.now < 0 {
		k.now, k.shift = 0, -k.now
	}
	place := k.first + int64(len(k.window))
	k.number(id, place)
	p := k.take(id)
	p.end = k.now // until it has a stage, this is when it appeared
	k.window, k.places[id] = append(k.window, p), place
}

// describe applies a command to an instruction.
func (k *kanata) describe(log *lines, command byte, id int64, f *fields) {
	if command == 'L' && (f.number() != 0 || f.bad) {
		return // tooltips are not shown
	}
	place, known := k.places[id]
	if !known || command != 'L' && !k.alive(k.window[place-k.first]) {
		if command != 'E' { // retiring has ended every stage
			log.skip("instruction %d is not in flight", id)
		}
		return
	}
	switch p := k.window[place-k.first]; command {
	case 'L':
		p.addLabel(f.rest)
	case 'W':
		if producer := f.number(); !f.bad {
			k.depend(log, p, place, producer)
		}
	case 'R':
		f.word()
		kind := f.number()
		if f.bad = f.bad || kind != 0 && kind != 1; !f.bad {
			k.finish(p, [...]outcome{retired, squashed}[kind])
		}
	default:
		lane, stage := f.name(), f.name()
		if f.bad = len(stage) == 0; !f.bad {
			k.move(log, p, lane, stage, command == 'S')
		}
	}
}

// depend gives the instruction at a place a producer.
func (k *kanata) depend(log *lines, p *passage, place, id int64) {
	switch producer, ok := k.placeOf(id); {
	case !ok && id < p.id: // from before the log began
	case !ok || producer >= place:
		log.skip("instruction %d is not older than its consumer", id)
	case !slices.Contains(p.producers, place-producer) && hasRoom(log, len(p.producers), "producers"):
		p.producers = append(p.producers, place-producer)
	}
}

// hasRoom reports whether an instruction that has a count of something may have one more.
func hasRoom(log *lines, count int, what string) bool {
	if count >= MaxEvents {
		log.skip("the instruction has more %s than the limit of %d", what, MaxEvents)
	}
	return count < MaxEvents
}

// number remembers an id for the consumers that appear after it has left the window.
func (k *kanata) number(id, place int64) {
	if n := len(k.serials); n > 0 {
		switch last := &k.serials[n-1]; {
		case id == last.id+last.count:
			last.count++
			return
		case id < last.id+last.count:
			k.serials = k.serials[:0]
		case n == MaxInFlight:
			k.serials = k.serials[1:]
		}
	}
	k.serials = append(k.serials, serial{id, place, 1})
}

// placeOf finds an instruction, even one that has left the window as long as ids ascend.
func (k *kanata) placeOf(id int64) (int64, bool) {
	if place, ok := k.places[id]; ok {
		return place, true
	}
	i := sort.Search(len(k.serials), func(i int) bool { return id < k.serials[i].id+k.serials[i].count })
	if i == len(k.serials) || id < k.serials[i].id {
		return 0, false
	}
	return k.serials[i].place + id - k.serials[i].id, true
}

// move starts or ends a stage or a stall. A stage lasts until another starts; some simulators
// start the same one again in every cycle.
func (k *kanata) move(log *lines, p *passage, lane, name []byte, starts bool) {
	if string(lane) != "0" && string(lane) != k.mainLane {
		k.hold(log, p, hold{k.lanes.number(lane), k.stalls.number(name)}, starts)
	} else if starts {
		stage, n := k.stages.number(name), len(p.steps)
		if (n == 0 || p.steps[n-1].stage != stage) && hasRoom(log, n, "stages") {
			p.steps = append(p.steps, step{stage, k.now})
		}
	}
}

// hold starts or ends a stall. Where several lanes stall at once, the latest is the one shown.
func (k *kanata) hold(log *lines, p *passage, h hold, starts bool) {
	p.held = slices.DeleteFunc(p.held, func(old hold) bool { return old == h || starts && old.lane == h.lane })
	if starts {
		p.held = append(p.held, h)
	}
	if k.endStall(p); len(p.held) == 0 || p.outcome != inFlight {
		return
	}
	kind, n := p.held[len(p.held)-1].kind, len(p.stalls)
	if n > 0 && p.stalls[n-1].kind == kind && p.stalls[n-1].to == k.now {
		p.stalls[n-1].to = stalling
	} else if hasRoom(log, n, "stalls") {
		p.stalls = append(p.stalls, stall{kind, k.now, stalling})
	}
}

func (k *kanata) endStall(p *passage) {
	if n := len(p.stalls); n > 0 && p.stalls[n-1].to == stalling {
		p.stalls[n-1].to = k.now
	}
}

func (k *kanata) finish(p *passage, outcome outcome) {
	if len(p.steps) == 0 {
		p.steps = append(p.steps, step{unnamed, p.end})
	}
	k.endStall(p)
	p.end, p.outcome = k.now, outcome
}

func (k *kanata) legend(sample []*passage, whole bool) *legend {
	order := stageOrder(sample)
	if !whole && !slices.Contains(order, unnamed) {
		order = append(order, unnamed)
	}
	info := &sim.Info{Machine: "Kanata log", NamedCells: true}
	for _, stage := range order {
		name := k.stages.name(stage, "other")
		info.Stages = append(info.Stages, sim.Stage{Name: name, Cell: name, Then: name})
	}
	// As in Konata, execution is the stage with an X in its name.
	info.Issue = max(0, slices.IndexFunc(info.Stages, func(s sim.Stage) bool { return strings.ContainsAny(s.Name, "Xx") }))
	for kind := range len(k.stalls.list) + 1 {
		info.Things = append(info.Things, sim.Thing{Name: k.stalls.name(uint8(kind), "stall"), Kind: sim.Unknown})
	}
	if k.shift > 0 {
		info.Notes = []string{fmt.Sprintf("The log's cycle -%d is shown as cycle 0.", k.shift)}
	}
	return newLegend(info, order, 1, sample)
}

// unnamed is the number of whatever a log does not name in time.
const unnamed uint8 = 0

// names numbers a log's stages, its lanes or its kinds of stall, from 1.
type names struct {
	list  []string
	limit int
}

func (n *names) number(name []byte) uint8 {
	name = name[:min(len(name), MaxLabelBytes)]
	for i, known := range n.list {
		if known == string(name) {
			return uint8(i + 1)
		}
	}
	if len(n.list) == n.limit {
		return unnamed
	}
	n.list = append(n.list, string(name))
	return uint8(len(n.list))
}

func (n *names) name(number uint8, fallback string) string {
	if number == unnamed {
		return fallback
	}
	return syntax.Printable(n.list[number-1])
}

// stageOrder lists the stages that a sample uses. Each goes after the latest stage that came
// before it in the first instruction to use it.
func stageOrder(sample []*passage) (order []uint8) {
	for _, p := range sample {
		after := -1
		for _, step := range p.steps {
			i := slices.Index(order, step.stage)
			if i < 0 {
				i = after + 1
				order = slices.Insert(order, i, step.stage)
			}
			after = max(after, i)
		}
	}
	return order
}
