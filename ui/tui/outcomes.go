package tui

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// missLatency is what a load that is made to miss takes on a machine with no model of its caches.
const missLatency = 200

// toggleMiss changes how the line's load or branch fares, or changes it back.
func (m *model) toggleMiss(s *session.Session) {
	line, file := m.line(), s.Info.File()
	key, set := "line."+file.Key(max(1, line))+".", s.Setup.Machine.Lines[line]
	has := func(match func(in *isa.Instruction) bool) bool {
		return slices.ContainsFunc(s.Slots[line], func(slot int) bool { return match(s.Info.Code[slot].Instruction) })
	}
	// A return, or a jump through a table, loads too; but what it stands to lose is its prediction.
	branches := has(func(in *isa.Instruction) bool {
		return in.Flow == isa.Branch || in.Flow != isa.Next && in.Target == nil
	})
	loads := has(func(in *isa.Instruction) bool { return in.Has(isa.MayLoad) })
	vary := func(setting, now, next string) {
		before := "" // to set beside the new headline
		if s.Analysis.Ready {
			before = "; it was " + s.Analysis.Value.Cost().String()
		}
		s.Notice = fmt.Sprintf("%s %s%s. Press x %s.", widget.LineName(file, line), now, before, next)
		s.Vary(session.With(key + setting))
	}
	levels := s.Setup.MissLevels()
	further := levels[1+slices.IndexFunc(levels, func(level sim.Level) bool { return level.String() == set.Served }):]
	switch {
	case set.Latency != 0:
		s.Vary(session.With(key + "latency"))
	case set.Mispredicted > 0:
		s.Vary(session.With(key + "mispredicted"))
	case set.SetsLevel() && (!s.Repeats() || len(further) == 0):
		s.Vary(session.With(key + "served"))
	case branches && levels != nil && (s.Repeats() || !loads):
		vary(explain.CoinToss, "now mispredicts 50%", "to undo")
	case !loads && levels != nil:
		s.Notice = "Select a load to make it miss, or a branch to have it mispredicted."
	case !loads:
		s.Notice = "Select a load to make it miss."
	case s.Frame.Total.Profile != nil:
		level := opposite(s.Frame.Total.Profile, s.Slots[line]).String()
		vary("served="+level, "now is served by "+level, "to undo")
	case len(further) > 1:
		vary("served="+further[0].String(), "now loads from "+further[0].String(), "for "+further[1].String())
	case len(further) == 1:
		vary("served="+further[0].String(), "now loads from "+further[0].String(), "to undo")
	default:
		vary(fmt.Sprint("latency=", missLatency), fmt.Sprintf("now takes %d cycles", missLatency), "to undo")
	}
}

// opposite is L1 if one of some loads loses the most to misses, and otherwise memory.
func opposite(profile *sim.Profile, slots []int) sim.Level {
	if slices.ContainsFunc(slots, func(slot int) bool {
		return profile.Spots[slot] != nil && profile.Spots[slot].Spent.Worst() == sim.Cache
	}) {
		return sim.L1
	}
	return sim.DRAM
}
