package capture

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/words"
)

// calls times chosen calls of a function, each as a window. A call is not known to be coming, so
// the latest records wait in a queue, to be its lead-in. Those that fall out of the queue leave
// only the lines that they touched.
type calls struct {
	*Tape
	queue         [][]uint64 // chunks, the oldest first
	queued        int        // words
	spare         [][]uint64
	leadIn        int64 // instructions
	made, chosen  int64
	timing, atEnd bool // atEnd: of the limit
}

const (
	chunkWords = 1 << 16
	allLeadIns = 16 * longestLeadIn
)

func newCalls(t *Tape) *calls {
	return &calls{Tape: t, leadIn: min(longestLeadIn, allLeadIns/t.job.Calls)}
}

// Called says that the function is entered, and not by a call of itself. It reports whether this call is to
// be timed, from the next record. If so, Returned must follow its last.
func (t *Tape) Called() bool {
	c := t.calls
	if c.timing || t.Done() {
		return false
	}
	if c.made++; c.made <= t.job.Skip {
		return false
	}
	t.write()
	c.trimQueue()
	for _, chunk := range c.queue {
		t.footprint.addKernels(chunk)
	}
	w := t.startWindow(t.footprint.take(recording.MaxLines))
	for _, chunk := range c.queue {
		_, n := w.leadIn.pack(&t.packer, chunk, unlimited)
		t.ran += n
	}
	w.leadIn.end(&t.packer)
	c.spare, c.queue, c.queued = append(c.spare, c.queue...), nil, 0
	c.timing, c.chosen = true, c.chosen+1
	return true
}

// Returned ends the call that is being timed.
func (t *Tape) Returned() {
	if t.calls.timing {
		t.windows[0].timed.end(&t.packer)
		t.calls.timing = false
	}
}

// Calls is how many calls have been counted, whether timed or skipped.
func (t *Tape) Calls() int64 {
	if t.calls == nil {
		return 0
	}
	return t.calls.made
}

func (c *calls) done() bool { return c.atEnd || !c.timing && c.chosen == c.job.Calls }

func (c *calls) ran(records []uint64) {
	if !c.timing {
		if !c.done() {
			c.enqueue(records)
		}
		return
	}
	rest, n := c.windows[0].timed.pack(&c.packer, records, c.job.Limit-c.timed)
	c.Tape.ran, c.timed = c.Tape.ran+n, c.timed+n
	if len(rest) > 0 {
		c.atEnd = true
		c.Returned()
	}
}

// enqueue bounds the queue by words, since to count instructions would take a pass over the records.
// A word stands for about two.
func (c *calls) enqueue(records []uint64) {
	if last := len(c.queue) - 1; last < 0 || len(c.queue[last])+len(records) > chunkWords {
		for len(c.queue) > 0 && int64(c.queued-len(c.queue[0])) > c.leadIn/2 {
			c.retire(unlimited)
		}
		var chunk []uint64
		if last := len(c.spare) - 1; last >= 0 {
			chunk, c.spare = c.spare[last][:0], c.spare[:last]
		}
		c.queue = append(c.queue, slices.Grow(chunk, chunkWords))
	}
	last := &c.queue[len(c.queue)-1]
	*last, c.queued = append(*last, records...), c.queued+len(records)
}

// retire takes up to some instructions of the oldest chunk off the queue, and returns how many.
func (c *calls) retire(most int64) int64 {
	chunk := c.queue[0]
	rest, n := c.footprint.add(chunk, most)
	c.queued, c.Tape.ran = c.queued-(len(chunk)-len(rest)), c.Tape.ran+n
	if c.queue[0] = chunk[:copy(chunk, rest)]; len(rest) == 0 {
		c.queue, c.spare = c.queue[1:], append(c.spare, chunk)
	}
	return n
}

// trimQueue leaves no more than a lead-in.
func (c *calls) trimQueue() {
	excess := -c.leadIn
	for _, chunk := range c.queue {
		excess += instructionsIn(chunk)
	}
	for excess > 0 {
		excess -= c.retire(excess)
	}
}

// close returns the instructions that the chosen calls ran, or 0 if that is not known.
func (c *calls) close() int64 {
	c.Returned()
	switch {
	case c.atEnd:
		c.Note("Only the first %s of %s are recorded; --limit takes more.", words.Count(c.timed, "instruction"), c.job.Function)
		return 0
	case c.chosen > 0 && c.chosen < c.job.Calls:
		c.Note("It has %s, of the %s asked for.", words.Count(c.chosen, "call"), words.Thousands(c.job.Calls))
	}
	return c.timed
}

// Empty is the error of a recording that has nothing to time.
type Empty struct {
	Options
	Made int64 // calls
}

func (e Empty) Error() string {
	switch {
	case e.Function == "":
		return "no instruction was recorded"
	case e.Made == 0:
		return e.Function + " was never called"
	}
	return fmt.Sprintf("%s was called only %s, and --skip passes over %s", e.Function, words.Count(e.Made, "time"), words.Thousands(e.Skip))
}
