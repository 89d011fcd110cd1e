package capture

import (
	"fmt"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/words"
)

// calls times chosen calls of a function, each as a window. A call is not known to be coming, so
// the latest records wait in a queue, to be its lead-in. Those that fall out of the queue leave
// only the lines that they touched.
type calls struct {
	*Tape
	queue         [][]uint64 // chunks, the oldest first
	spare         [][]uint64
	chunks        int // that the queue may hold
	made, chosen  int64
	timing, atEnd bool // atEnd: of the limit
}

// A word of a record stands for about two instructions.
const (
	chunkWords     = 1 << 12
	leadInWords    = 1 << 20
	allLeadInWords = 1 << 24
)

func newCalls(t *Tape) *calls {
	return &calls{Tape: t, chunks: int(min(leadInWords, allLeadInWords/t.job.Calls) / chunkWords)}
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
	start, length := len(c.queue), int64(0)
	for ; start > 0 && length < longestLeadIn; start-- {
		length += instructionsIn(c.queue[start-1])
	}
	for range start {
		c.spare = append(c.spare, c.retire())
	}
	for _, chunk := range c.queue {
		t.footprint.addKernels(chunk)
	}
	w := t.startWindow(t.footprint.lines.take(recording.MaxLines))
	for _, chunk := range c.queue {
		_, n := w.leadIn.pack(&t.packer, chunk, unlimited)
		t.ran += n
	}
	w.leadIn.end(&t.packer)
	c.spare, c.queue = append(c.spare, c.queue...), nil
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
		c.enqueue(records)
		return
	}
	rest, n := c.windows[0].timed.pack(&c.packer, records, c.job.Limit-c.timed)
	c.Tape.ran, c.timed = c.Tape.ran+n, c.timed+n
	if len(rest) > 0 {
		c.atEnd = true
		c.Returned()
	}
}

func (c *calls) enqueue(records []uint64) {
	for len(records) > 0 && !c.done() {
		if len(c.queue) == 0 || len(c.queue[len(c.queue)-1]) >= chunkWords {
			c.queue = append(c.queue, c.emptyChunk())
		}
		chunk, n := &c.queue[len(c.queue)-1], len(records)
		if room := chunkWords - len(*chunk); n > room {
			for n = 0; n < room; {
				n += 1 + Head(records[n]).words()
			}
		}
		*chunk, records = append(*chunk, records[:n]...), records[n:]
	}
}

func (c *calls) emptyChunk() (chunk []uint64) {
	switch {
	case len(c.queue) == c.chunks:
		chunk = c.retire()
	case len(c.spare) > 0:
		chunk, c.spare = c.spare[len(c.spare)-1], c.spare[:len(c.spare)-1]
	default:
		chunk = make([]uint64, 0, chunkWords+64)
	}
	return chunk[:0]
}

// retire takes the oldest chunk off the queue.
func (c *calls) retire() []uint64 {
	chunk := c.queue[0]
	_, n := c.footprint.add(chunk, unlimited)
	c.queue, c.Tape.ran = c.queue[1:], c.Tape.ran+n
	return chunk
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
