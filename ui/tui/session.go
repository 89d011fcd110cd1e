package tui

import (
	"context"
	"errors"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/seek"
)

// session is one subject being explored.
type session struct {
	subject
	info *sim.Info
	ctx  context.Context // ends when the session is no longer shown
	end  context.CancelFunc

	cursor    *seek.Cursor // only the fetch touches it
	pending   []seek.Motion
	arrived   func() // called once the pending motions have been shown
	loading   *task  // of what is to replace this session
	stale     bool
	extending bool
	viewed    seek.View // what frame was fetched for
	frame     *seek.Frame
	why       explain.Chain
	trail     []seek.Place // where jumps came from

	filter *filter.Filter
	breaks breakpoints
	findings
	panes

	slots                    map[int][]int // by source line
	textWidth, mnemonicWidth int           // of the widest instruction
}

// panes is each view's own state.
type panes struct {
	timeline   timeline
	machine    structures
	pressure   pressure
	bottleneck bottleneck
	code       code
	state      structures
	schedule   scheduling
	compare    comparison
}

const (
	widestMnemonic = 8
	traceTextWidth = 44
)

func newSession(ctx context.Context, of subject) *session {
	s := &session{subject: of, info: of.source.Info(), cursor: seek.NewCursor(of.source), stale: true}
	s.ctx, s.end = context.WithCancel(ctx)
	s.frame = &seek.Frame{Place: seek.Place{Cycle: s.info.FirstCycle, Selected: sim.Nobody}, Known: seek.Known{Total: of.source.Total()}, Partial: true}
	s.timeline.aside = newStructures(sim.Events, sim.State, sim.Console, sim.Structure)
	s.timeline.aside.fixed = true
	s.timeline.below = newStructures(sim.Latches)
	s.machine = newStructures(sim.Latches, sim.Events, sim.Structure)
	s.machine.withBoxes = []sim.Role{sim.State}
	s.state = newStructures(sim.Console, sim.State)
	s.code.followed = sim.Nobody
	s.indexCode()
	return s
}

func (s *session) indexCode() {
	if len(s.info.Code) == 0 {
		s.textWidth = traceTextWidth
	}
	s.slots = map[int][]int{}
	for slot, in := range s.info.Code {
		s.slots[in.Line] = append(s.slots[in.Line], slot)
		mnemonic, _, _ := strings.Cut(in.Text, " ")
		s.mnemonicWidth = max(s.mnemonicWidth, min(len(mnemonic), widestMnemonic))
	}
	for _, in := range s.info.Code {
		s.textWidth = max(s.textWidth, instruction(in.Text, s.mnemonicWidth).Width())
	}
}

// do queues a motion, which is applied before the next frame.
func (s *session) do(motion seek.Motion) { s.pending = append(s.pending, motion) }

// show puts a subject on a side, in place of what was there, and starts simulating it.
func (m *model) show(side int, of subject) *session {
	s := newSession(m.ctx, of)
	if side < len(m.sides) {
		m.sides[side].end()
		m.sides[side] = s
	} else {
		m.sides = append(m.sides, s)
	}
	// An expression can name a unit that this machine lacks, and then filters nothing here.
	s.filter, _ = filter.Compile(m.filterText, s.info)
	if side == 0 && of.job != nil && !of.executes() && of.lesson() == nil {
		s.do(seek.Opening)
	}
	if !m.tab.offered(m) {
		m.tab = timelineTab
	}
	m.extend(s)
	return s
}

// extend works through a source in the background, and analyses it. The motions follow.
func (m *model) extend(s *session, then ...seek.Motion) {
	if s.extending {
		return
	}
	s.extending = true
	label := "simulating"
	if s.job == nil {
		label = "reading"
	}
	m.start(s.ctx, label, func(ctx context.Context) update {
		s.source.Extend(ctx)
		return func() { s.extending, s.stale, s.pending = false, true, append(s.pending, then...) }
	}).progress = func() float64 { return s.source.Extent().Progress }
	s.analysis.asked, s.experiments.asked, s.path.asked, s.remarks.asked = false, false, false, false
	s.analysis.ready, s.experiments.ready, s.path.ready = false, false, false
	m.analyse(s)
}

// load makes a subject in the background, and hands it over unless that fails. It
// supersedes the load that latest points to.
func (m *model) load(latest **task, build func() (subject, error), use func(subject)) {
	(*latest).stop()
	*latest = m.start(m.ctx, "opening", func(ctx context.Context) update {
		began := time.Now()
		made, err := build()
		return func() {
			if ctx.Err() != nil {
				return
			}
			m.watchInputs(made, err, began)
			if told, ok := errors.AsType[notice](err); ok {
				m.err, m.notice = nil, string(told)
			} else if m.err = err; err == nil {
				use(made)
			}
		}
	})
}

// vary replaces the focused side by a variant of itself, and keeps the user's place.
func (m *model) vary(build func() (subject, error)) {
	old := m.side()
	m.load(&old.loading, build, func(variant subject) { m.succeed(old, variant) })
}

func (m *model) succeed(old *session, variant subject) {
	side := slices.Index(m.sides, old)
	if side < 0 {
		return
	}
	s := m.show(side, variant)
	s.pending, s.frame.Place = []seek.Motion{seek.Restore(old.frame.Place)}, old.frame.Place
	s.code, s.timeline.axis = old.code, old.timeline.axis
	s.breaks = old.breaks.rebound(s.info)
}

// showOnly starts again with another subject.
func (m *model) showOnly(of subject) {
	m.closeComparison()
	m.show(0, of)
}

func (s *session) awaitsInput() bool { return errors.Is(s.frame.Extent.Err, sim.ErrNeedsInput) }

// fault is what stopped the run short, or nil.
func (s *session) fault() error {
	if err := s.frame.Extent.Err; !errors.Is(err, sim.ErrFinished) && !s.awaitsInput() {
		return err
	}
	return nil
}

// busiestSlots returns, in program order, up to a number of the instructions that pass the
// filter and have the greatest figure above zero.
func (s *session) busiestSlots(most int, figure func(*sim.SlotSummary) int64) (slots []int) {
	totals := s.frame.Total.Slots
	var figures []int64 // beside slots, the greatest first
	for slot := range totals {
		value := figure(&totals[slot])
		rank := sort.Search(len(figures), func(i int) bool { return figures[i] < value })
		if value > 0 && rank < most && s.filter.MatchCode(slot) {
			kept := min(most, len(slots)+1)
			slots, figures = slices.Insert(slots, rank, slot)[:kept], slices.Insert(figures, rank, value)[:kept]
		}
	}
	slices.Sort(slots)
	return slots
}

// drawSlot draws an instruction's text, marked if it is the selected record's.
func (s *session) drawSlot(a canvas.Area, slot int) {
	a.Text(0, 0, instruction(s.info.Code[slot].Text, s.mnemonicWidth)...)
	if r := s.frame.Record; r != nil && int(r.Slot) == slot {
		a.Emphasise(canvas.Bold)
	}
}
