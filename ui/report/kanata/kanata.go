// Package kanata writes records in the format of the Konata viewer.
package kanata

import (
	"bufio"
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/pipescope/pipescope/sim"
)

// writer has a queue, since a log's time only moves forward: each record's commands wait there
// until no later record can come before them.
type writer struct {
	*bufio.Writer
	info    *sim.Info
	queue   []line
	now     sim.Cycle
	started sim.Cycle // when the last instruction did
	listed  []stretch
	count   int
	retired int
}

// stretch is a run of instructions with no gap, of which the first has an id.
type stretch struct {
	from, to sim.Seq
	id       int
}

type line struct {
	at   sim.Cycle
	text string
}

const batch = 4096

// Write logs some records, in order. It asks for the run's total only if one is still in flight.
func Write(w *bufio.Writer, info *sim.Info, records iter.Seq[*sim.Record], total func() *sim.Summary) {
	log := writer{Writer: w, info: info, now: sim.Never}
	w.WriteString("Kanata\t0004\n")
	for r := range records {
		if log.add(r, total); log.count%batch == 0 {
			log.flush(log.started)
		}
	}
	log.flush(math.MaxInt64)
}

func (l *writer) add(r *sim.Record, total func() *sim.Summary) {
	id, end := l.count, r.End
	// A reader keeps what never ends in flight through the log's last cycle.
	if end == sim.Never {
		end = total().To - 1
	} else if r.Unfinished {
		end--
	}
	// Ids must appear in order.
	l.count, l.started = id+1, max(l.started, r.Begin())
	if n := len(l.listed); n > 0 && l.listed[n-1].to == r.Seq {
		l.listed[n-1].to++
	} else {
		l.listed = append(l.listed, stretch{r.Seq, r.Seq + 1, id})
	}
	command := func(at sim.Cycle, format string, args ...any) {
		l.queue = append(l.queue, line{max(min(at, end), l.started), fmt.Sprintf(format, args...)})
	}
	command(0, "I\t%d\t%d\t0\nL\t%d\t0\t%s", id, r.Seq, id, r.Inst.Text)
	for _, p := range r.Producers {
		if producer, ok := l.idOf(p.Seq); ok {
			command(0, "W\t%d\t%d\t0", id, producer)
		}
	}
	open := ""
	for i, entry := range r.Stages {
		if entry.At == sim.Never {
			continue
		}
		if open != "" {
			command(entry.At, "E\t%d\t0\t%s", id, open)
		}
		// Konata draws a dependency's arrow only between stages with an X in their names.
		if open = l.info.Stages[i].Name; i == l.info.Issue && !strings.Contains(open, "X") {
			open += "(X)"
		}
		command(entry.At, "S\t%d\t0\t%s", id, open)
	}
	for _, w := range r.Waits {
		command(w.From, "S\t%d\t1\tstl\nL\t%d\t1\t%d-%d %s: %s\\n", id, id, w.From, w.To-1, w.Cause, l.info.Things[w.On].Name)
		command(w.To, "E\t%d\t1\tstl", id)
	}
	if open != "" {
		command(end, "E\t%d\t0\t%s", id, open)
	}
	switch {
	case r.Squashed:
		command(end, "R\t%d\t%d\t1", id, l.retired)
	case !r.Unfinished && r.End != sim.Never:
		command(end, "R\t%d\t%d\t0", id, l.retired)
		l.retired++
	}
}

// idOf finds an instruction that has been listed.
func (l *writer) idOf(seq sim.Seq) (int, bool) {
	i := sort.Search(len(l.listed), func(i int) bool { return l.listed[i].to > seq })
	if i == len(l.listed) || seq < l.listed[i].from {
		return 0, false
	}
	return l.listed[i].id + int(seq-l.listed[i].from), true
}

// flush writes the commands before a cycle.
func (l *writer) flush(before sim.Cycle) {
	slices.SortStableFunc(l.queue, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	for ; len(l.queue) > 0 && l.queue[0].at < before; l.queue = l.queue[1:] {
		next := l.queue[0]
		if l.now == sim.Never {
			fmt.Fprintf(l, "C=\t%d\n", next.at)
		} else if next.at > l.now {
			fmt.Fprintf(l, "C\t%d\n", next.at-l.now)
		}
		l.now = next.at
		l.WriteString(next.text + "\n")
	}
}
