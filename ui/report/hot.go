package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/program/rank"
	"github.com/pipescope/pipescope/sim/words"
	"github.com/pipescope/pipescope/ui/present"
)

// hotSpots lists where a profile's cycles went, at each grain that the code has, and what to do about it.
func (s *Subject) hotSpots(chosen selection) []section {
	info, profile := s.info(), s.total().Profile
	if profile == nil {
		return nil
	}
	const most, least = 12, 0.005
	var sections []section
	for grain, title := range []string{explain.ByFunction: "Functions", explain.ByLine: "Source lines", explain.ByInstruction: "Instructions"} {
		all := explain.HotSpots(info, profile, explain.Grain(grain), nil, chosen.filter.InProfile(profile))
		if explain.Grain(grain) == explain.ByLine {
			all = slices.DeleteFunc(all, func(hot *explain.Hot) bool { return hot.Leaf })
		}
		t := newTable(">cycles", "mostly", ">ran", ">mispredicted", ">from L2", ">L3", ">memory", ">TLB misses", "", "")
		for i, hot := range explain.Hottest(all, most) {
			if share := present.Ratio(hot.Spent.Total(), profile.Spent.Total()); share >= least || i == 0 {
				t.add(present.Percent(share), explain.SpentOn(present.Mostly(&hot.Spent)), some(hot.Count), some(hot.Mispredicted),
					some(hot.Served[sim.L2]), some(hot.Served[sim.L3]), some(hot.Served[sim.DRAM]), some(hot.MissedTLB),
					present.Shorten(hot.Name, longestLabel), present.Shorten(strings.TrimSpace(hot.Text), longestInstruction))
			}
		}
		// One row tells nothing new, unless a filter has chosen it.
		if len(all) > 0 && (chosen.filter != nil || len(all) > 1) {
			sections = append(sections, section{title: title, table: t.withoutEmptyColumns()})
		}
	}
	return append(sections, section{title: "Advice", notes: s.Analysis.Advice()})
}

// some writes a count, unless it is 0.
func some(n int64) string {
	if n == 0 {
		return ""
	}
	return words.Thousands(n)
}

// spotJSON is what a profile adds to a function, a source line or an instruction.
type spotJSON struct {
	Place        string  `json:"place,omitempty"`
	Function     string  `json:"function"`
	Cycles       float64 `json:"cycles"`
	Stack        object  `json:"cpi_stack"`
	Served       object  `json:"served_by,omitempty"`
	MissedTLB    int64   `json:"tlb_misses,omitempty"`
	Taken        int64   `json:"taken,omitempty"`
	Mispredicted int64   `json:"mispredicted,omitempty"`
	Typical      sim.Seq `json:"typical_seq"`
}

func jsonSpot(info *sim.Info, place string, slot int, spot *sim.Spot) *spotJSON {
	j := &spotJSON{place, info.Code[slot].Function, present.Ratio(spot.Spent.Total(), info.Width), object{}, object{}, spot.MissedTLB, spot.Taken, spot.Mispredicted, spot.Typical.Seq}
	for cause, slots := range spot.Spent {
		if slots > 0 {
			j.Stack[explain.SpentOn(sim.Cause(cause))] = present.Ratio(slots, info.Width)
		}
	}
	for level := sim.L1; level < sim.Levels; level++ {
		if spot.Served[level] > 0 {
			j.Served[level.String()] = spot.Served[level]
		}
	}
	return j
}

type hotJSON struct {
	*spotJSON
	Text         string `json:"text,omitempty"`
	Instructions int64  `json:"instructions"`
}

func jsonHot(info *sim.Info, profile *sim.Profile, grain explain.Grain) (list []hotJSON) {
	for _, hot := range explain.Hottest(explain.HotSpots(info, profile, grain, nil, nil), len(info.Code)) {
		if grain == explain.ByFunction {
			hot.Name = ""
		}
		if !hot.Leaf {
			list = append(list, hotJSON{jsonSpot(info, hot.Name, hot.Hottest, &hot.Spot), hot.Text, hot.Count})
		}
	}
	return list
}

// samples says how much of a profile a region has, or nothing.
func (s *Subject) samples() string {
	switch region := s.Job.Region; {
	case region == nil || region.Percent == 0:
		return ""
	case rank.SharesAreLocal(s.Job.Program):
		return fmt.Sprintf("It has %.1f%% of its function's samples. The listing does not weigh one function against another, so they keep its order.", region.Percent)
	}
	return fmt.Sprintf("It has %.1f%% of the samples.", s.Job.Region.Percent)
}

// shares gives, by slot, the profile's percentage for each instruction, and beside it the model's, out of the
// same total. Both are nil if the path has no samples.
func (s *Subject) shares() (sampled, modelled []float64) {
	if s.Sampled == nil {
		return nil, nil
	}
	var total float64
	for _, in := range s.info().Code {
		sampled = append(sampled, float64(in.File.Statements[in.Statement].Percent))
		total += sampled[len(sampled)-1]
	}
	for _, share := range s.Sampled {
		modelled = append(modelled, share*total)
	}
	return sampled, modelled
}

// percentAt writes a slot's percentage, unless there is none or it rounds to 0.
func percentAt(percents []float64, slot int) string {
	if percents == nil || percents[slot] < 0.05 {
		return ""
	}
	return fmt.Sprintf("%.1f%%", percents[slot])
}
