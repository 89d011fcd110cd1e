package trace

// passage is what a log says of one instruction, in the log's own units of time.
type passage struct {
	id        int64 // the log's number for it
	label     []byte
	steps     []step  // in order of time; never empty once it is complete
	stalls    []stall // in order, never overlapping
	producers []int64 // how many instructions back each is
	end       int64
	outcome   outcome
	held      []hold // while it is being read, the stalls that have not ended
}

// step is the entry into a stage, which the format numbers.
type step struct {
	stage uint8
	at    int64
}

type stall struct {
	kind     uint8
	from, to int64
}

// hold is a stall that is under way in a lane.
type hold struct{ lane, kind uint8 }

type outcome uint8

const (
	inFlight outcome = iota
	retired
	squashed
	abandoned  // still in flight MaxInFlight instructions later
	unfinished // in flight at the end of the log
)

// format reads one kind of log.
type format interface {
	// next returns the next instruction in program order, and at the end io.EOF or what cut the
	// log short. It tells the lines of any other fault.
	next(*lines) (*passage, error)
	// recycle takes back a passage that is no longer needed.
	recycle(*passage)
	// legend describes the log from its first instructions, which may be all of them.
	legend(sample []*passage, whole bool) *legend
}

// pool reuses passages, which spares the collector most of the work of reading a log.
type pool struct{ free []*passage }

func (pl *pool) recycle(p *passage) { pl.free = append(pl.free, p) }

func (pl *pool) take(id int64) *passage {
	n := len(pl.free) - 1
	if n < 0 {
		return &passage{id: id}
	}
	p := pl.free[n]
	pl.free = pl.free[:n]
	*p = passage{id: id, label: p.label[:0], steps: p.steps[:0], stalls: p.stalls[:0], producers: p.producers[:0], held: p.held[:0]}
	return p
}

// addLabel appends to the label as much of text as fits.
func (p *passage) addLabel(text []byte) {
	p.label = append(p.label, text[:min(len(text), MaxLabelBytes-len(p.label))]...)
}
