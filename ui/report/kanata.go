package report

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/pipescope/pipescope/sim"
)

// kanataLog writes the Konata viewer's format. Its time only moves forward, so each record's
// commands wait in a queue until no later record can come before them.
type kanataLog struct {
	*bufio.Writer
	info    *sim.Info
	queue   []kanataCommand
	now     sim.Cycle
	started sim.Cycle // when the last instruction did
	listed  []kanataRun
	count   int
	retired int
}

// kanataRun is a stretch of instructions with no gap, of which the first has an id.
type kanataRun struct {
	from, to sim.Seq
	id       int
}

type kanataCommand struct {
	at   sim.Cycle
	text string
}

const kanataBatch = 4096

func writeKanata(w *bufio.Writer, subjects []*Subject, o Options) error {
	s := subjects[0]
	chosen, err := s.selection(o)
	if err != nil {
		return err
	}
	log := kanataLog{Writer: w, info: s.info(), now: sim.Never}
	w.WriteString("Kanata\t0004\n")
	for r := range chosen.records() {
		if log.add(r, s.total); log.count%kanataBatch == 0 {
			log.flush(log.started)
		}
	}
	log.flush(math.MaxInt64)
	return nil
}

func (l *kanataLog) add(r *sim.Record, total func() *sim.Summary) {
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
		l.listed = append(l.listed, kanataRun{r.Seq, r.Seq + 1, id})
	}
	command := func(at sim.Cycle, format string, args ...any) {
		l.queue = append(l.queue, kanataCommand{max(min(at, end), l.started), fmt.Sprintf(format, args...)})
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
func (l *kanataLog) idOf(seq sim.Seq) (int, bool) {
	i := sort.Search(len(l.listed), func(i int) bool { return l.listed[i].to > seq })
	if i == len(l.listed) || seq < l.listed[i].from {
		return 0, false
	}
	return l.listed[i].id + int(seq-l.listed[i].from), true
}

// flush writes the commands before a cycle.
func (l *kanataLog) flush(before sim.Cycle) {
	slices.SortStableFunc(l.queue, func(a, b kanataCommand) int { return cmp.Compare(a.at, b.at) })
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
