package filter

import (
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
)

func (c *compiler) level(name string) (condition, *syntax.SpanError) {
	var names []string
	for level := sim.L1; level < sim.Levels; level++ {
		if names = append(names, level.String()); strings.EqualFold(name, level.String()) {
			return servedBy(level), nil
		}
	}
	return condition{}, unknown("level", name, names)
}

func servedBy(level sim.Level) condition {
	return condition{
		holds: func(r *sim.Record) bool { return r.Served == level && !r.Squashed },
		within: func(s scope) share {
			return possibly(s.squashed != every && (s.interval == nil || s.interval.Served[level]) && (s.spot == nil || s.spot.Served[level] > 0))
		},
	}
}

func squashed() condition {
	return condition{
		holds:  func(r *sim.Record) bool { return r.Squashed },
		within: func(s scope) share { return s.squashed },
	}
}

func mispredicted() condition {
	return condition{
		holds: func(r *sim.Record) bool { return r.Marks&sim.Mispredicted != 0 && !r.Squashed },
		within: func(s scope) share {
			return possibly(s.squashed != every && (s.interval == nil || s.interval.Marks&sim.Mispredicted != 0) && (s.spot == nil || s.spot.Mispredicted > 0))
		},
	}
}
