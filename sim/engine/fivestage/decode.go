package fivestage

import (
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/classroom"
)

// decode moves instructions from IF to ID, once the cache has delivered them and there is room.
func (e *Engine) decode() {
	for len(e.in[stageIF]) > 0 {
		f := e.in[stageIF][0]
		if e.Working(f, stageID, e.ICacheThing) || e.spec.Branch.Bubble && e.awaitsBubble(f) {
			break
		}
		if len(e.in[stageID]) == e.Width {
			e.Hold(f, stageID, e.Behind(e.in[stageID][0].Seq, stageEX))
			break
		}
		e.in[stageIF].remove(0)
		e.in[stageID].add(f)
		e.Enter(f, stageID)
		e.vacated = f.Seq
	}
	if len(e.in[stageIF]) > 1 {
		e.holdPartner(stageIF)
	}
}

// awaitsBubble holds the first instruction after a flush until the branch has left EX.
func (e *Engine) awaitsBubble(f *classroom.Flight) bool {
	fetch := &f.Stages[stageIF]
	branch := e.Find(fetch.By)
	if fetch.Cause != sim.Branch || branch == nil || branch.Stage != stageEX || e.DelaySlot {
		return false
	}
	e.Hold(f, stageID, e.Behind(branch.Seq, stageMEM))
	return true
}

// holdPartner keeps the second instruction of a stage behind a first that has not left it.
func (e *Engine) holdPartner(stage uint8) {
	e.Hold(e.in[stage][1], stage+1, e.Behind(e.in[stage][0].Seq, stage+1))
}
