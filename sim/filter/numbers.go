package filter

import (
	"math"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// span is the numbers from first to last, both included.
type span struct{ first, last int64 }

const unbounded = math.MaxInt64

// parseSpan reads 3, 3..5, 3-5, 3.. or ..5, or the number after <, <=, > or >=.
func parseSpan(relation, text string) (s span, ok bool) {
	number := func(text string) (int64, bool) {
		n, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 62)
		return int64(n), err == nil
	}
	n, ok := number(text)
	switch relation {
	case "<":
		return span{0, n - 1}, ok
	case "<=":
		return span{0, n}, ok
	case ">":
		return span{n + 1, unbounded}, ok
	case ">=":
		return span{n, unbounded}, ok
	}
	first, last, ranged := strings.Cut(strings.Replace(text, "-", "..", 1), "..")
	if !ranged {
		return span{n, n}, ok
	}
	from, fromOK := number(first)
	to, toOK := number(last)
	if last == "" {
		to = unbounded
	}
	return span{from, to}, (fromOK || first == "" && toOK) && (toOK || last == "") && from <= to
}

func (s span) has(n int64) bool { return s.first <= n && n <= s.last }

// covers is the share of the numbers from first to last that lie in the span.
func (s span) covers(first, last int64) share {
	if s.has(first) && s.has(last) {
		return every
	}
	return possibly(first <= s.last && s.first <= last)
}

func (c *compiler) line(lines span) condition {
	return c.static(func(in *program.Instruction) bool { return lines.has(int64(in.Counted())) })
}

func (c *compiler) seq(seqs span) condition {
	return condition{
		holds: func(r *sim.Record) bool { return seqs.has(int64(r.Seq)) },
		within: func(s scope) share {
			if s.interval == nil {
				return some
			}
			return seqs.covers(int64(s.interval.First), int64(s.interval.Next-1))
		},
	}
}

func (c *compiler) iteration(iterations span) condition {
	// An iteration starts only when each before it has made a record for every slot, unless
	// several waves take turns.
	size := int64(max(1, len(c.info.Code)))
	if c.info.Waves > 1 {
		size = 1
	}
	return condition{
		holds: func(r *sim.Record) bool { return iterations.has(r.Iteration) },
		within: func(s scope) share {
			if s.interval == nil {
				return some
			}
			return iterations.covers(0, int64(s.interval.Next-1)/size)
		},
	}
}

func (c *compiler) cycle(cycles span) condition {
	return condition{
		holds: func(r *sim.Record) bool {
			return int64(r.Begin()) <= cycles.last && (r.End == sim.Never || int64(r.End) > cycles.first)
		},
		// An interval's records end within it, but may have begun at any time.
		within: func(s scope) share { return possibly(s.interval == nil || int64(s.interval.To) > cycles.first) },
	}
}

func (c *compiler) wait(cycles span) condition {
	return condition{
		holds: func(r *sim.Record) bool { return cycles.has(int64(r.Waited())) },
		within: func(s scope) share {
			if !s.totalled() {
				return some
			}
			var total int64
			for _, n := range s.waited() {
				total += n
			}
			return cycles.covers(0, min(total, int64(s.interval.LongestWait)))
		},
	}
}
