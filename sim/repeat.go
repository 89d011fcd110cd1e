package sim

import "github.com/pipescope/pipescope/sim/program"

// Stride is the address that an instruction touches in iteration i of a repeated region:
// Start + i*Step. The addresses are made up, but overlap just where the real ones must.
// A Size of 0 is an address that can be compared with no other.
type Stride struct {
	Start uint64
	Step  int64
	Size  int32
}

// Repeat is the stream that runs a path over and over, with no values.
type Repeat struct {
	// Encodings assembles the path's code, by slot. It is nil, or returns that, if the code cannot be assembled.
	Encodings func() []Encoding

	path       *program.Path
	strides    []Stride
	iterations int64

	seq       Seq
	slot      int32
	iteration int64
	// After Redirect there is nothing to fetch: what lies off the path is not known.
	astray bool
}

// NewRepeat repeats a path. Strides are by slot, and may be nil.
func NewRepeat(path *program.Path, strides []Stride, iterations int64) *Repeat {
	return &Repeat{path: path, strides: strides, iterations: iterations}
}

// Begun returns how many iterations have had an instruction fetched.
func (r *Repeat) Begun() int64 { return r.iteration + int64(min(r.slot, 1)) }

// StopAfter changes the number of iterations, to one that is more than Begun.
func (r *Repeat) StopAfter(iterations int64) { r.iterations = iterations }

// Strides returns the addresses by slot, or nil.
func (r *Repeat) Strides() []Stride { return r.strides }

func (r *Repeat) Code() []*program.Instruction { return r.path.Code }
func (r *Repeat) Path() *program.Path          { return r.path }

// Encoded returns a slot's instruction as memory would hold it, as far as that is known.
func (r *Repeat) Encoded(slot int32) Encoding {
	if r.Encodings == nil || r.Encodings() == nil {
		return Encoding{}
	}
	return r.Encodings()[slot]
}

func (r *Repeat) Fetch(op *Op) bool {
	if r.iteration == r.iterations || r.astray {
		return false
	}
	op.Seq, op.Slot, op.Iteration, op.Valued = r.seq, r.slot, r.iteration, false
	r.seq++
	if r.slot++; int(r.slot) == len(r.path.Code) {
		r.slot = 0
		r.iteration++
	}
	return true
}

func (r *Repeat) Execute(op *Op) error {
	op.Next, op.Target, op.Taken, op.Size = r.slot, -1, r.path.Taken[op.Slot], 0
	if op.Taken {
		op.Target = r.slot
	}
	if r.iteration == r.iterations {
		op.Next, op.Taken = -1, false
	}
	if r.strides != nil {
		stride := &r.strides[op.Slot]
		op.Address, op.Size = stride.Start+uint64(op.Iteration*stride.Step), stride.Size
	}
	return nil
}

func (r *Repeat) Redirect(int32)   { r.astray = true }
func (r *Repeat) Squash(Seq)       { r.astray = false }
func (r *Repeat) Commit(Seq) error { return nil }
func (r *Repeat) Tables() []Table  { return nil }
func (r *Repeat) Tick()            {}
func (r *Repeat) Footprint() int   { return 80 }

func (r *Repeat) Clone() Stream {
	clone := *r
	return &clone
}
