package outcome

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
)

// Log is the outcomes of a run's instructions, in order. Most are one byte of 0, so its full pages
// are packed to a small part of their size. Readers may be used beside Append.
//
//	byte    marks, with a bit for each of the following that is there
//	code    the level of its bytes
//	guess   if it is mispredicted
//	fills   their count; then for each its kind, level, lines if not one, and address
//
// Each address is the difference in lines from the one before, or from the instruction's own.
type Log struct {
	mutex  sync.Mutex
	packed [][]byte
	open   []byte // the page after those, to which the writer adds
	shown  []byte // as much of that as readers may see
}

const (
	pageBytes         = 1 << 15
	hasCode, hasFills = 1 << 6, 1 << 7
	manyLines         = 1 << 7
)

// Append adds the outcome of an instruction that touches an address, or none. Readers see it after the next Publish.
func (l *Log) Append(o *sim.Outcome, address uint64) {
	if o.Marks&sim.Mispredicted == 0 && o.Code == sim.NoLevel && len(o.Fills) == 0 {
		l.open = append(l.open, byte(o.Marks))
	} else {
		l.appendWhole(o, address)
	}
	if len(l.open) >= pageBytes {
		packed := s2.EncodeSnappyBetter(nil, l.open)
		l.mutex.Lock()
		l.packed, l.shown, l.open = append(l.packed, slices.Clone(packed)), nil, make([]byte, 0, pageBytes+256)
		l.mutex.Unlock()
	}
}

func (l *Log) appendWhole(o *sim.Outcome, last uint64) {
	head := len(l.open)
	l.open = append(l.open, byte(o.Marks))
	if o.Code != sim.NoLevel {
		l.open[head] |= hasCode
		l.open = append(l.open, byte(o.Code))
	}
	if o.Marks&sim.Mispredicted != 0 {
		l.open = binary.AppendUvarint(l.open, o.Guess)
	}
	if len(o.Fills) == 0 {
		return
	}
	l.open[head] |= hasFills
	l.open = binary.AppendUvarint(l.open, uint64(len(o.Fills)))
	for _, f := range o.Fills {
		if kind := byte(f.Kind)<<3 | byte(f.From); f.Lines == 1 {
			l.open = append(l.open, kind)
		} else {
			l.open = binary.AppendUvarint(append(l.open, kind|manyLines), uint64(f.Lines))
		}
		l.open, last = binary.AppendVarint(l.open, int64(f.Address/spec.LineBytes-last/spec.LineBytes)), f.Address
	}
}

// Publish shows readers all that has been appended, and returns a reader of what comes next.
func (l *Log) Publish() Reader {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.shown = l.open
	return Reader{log: l, page: len(l.packed), at: len(l.open)}
}

// Reader is a place in a Log.
type Reader struct {
	log      *Log
	page, at int
	data     []byte // of the page, once it has been asked for
	outcome  sim.Outcome
}

// Clone returns a copy that holds no page.
func (r Reader) Clone() Reader {
	r.data, r.outcome.Fills = nil, append([]sim.Fill(nil), r.outcome.Fills...)
	return r
}

// Outcome returns the one that was last read.
func (r *Reader) Outcome() *sim.Outcome { return &r.outcome }

// Next reads an outcome, given the address that Append was. It reports false if there is none yet.
func (r *Reader) Next(address uint64) bool {
	if r.at >= len(r.data) && !r.load() {
		return false
	}
	head, o := r.data[r.at], &r.outcome
	r.at++
	o.Marks, o.Code, o.Fills = sim.Marks(head&^(hasCode|hasFills)), sim.NoLevel, o.Fills[:0]
	if head&(hasCode|hasFills|byte(sim.Mispredicted)) != 0 {
		r.readRest(head, address/spec.LineBytes)
	}
	return true
}

func (r *Reader) load() bool {
	r.log.mutex.Lock()
	defer r.log.mutex.Unlock()
	for r.page < len(r.log.packed) {
		packed := r.log.packed[r.page]
		if length, _ := s2.DecodedLen(packed); r.at < length {
			r.data, _ = s2.Decode(nil, packed) // Append made it
			return true
		}
		r.page, r.at = r.page+1, 0
	}
	r.data = r.log.shown
	return r.at < len(r.data)
}

func (r *Reader) readRest(head byte, line uint64) {
	o := &r.outcome
	if head&hasCode != 0 {
		o.Code = sim.Level(r.number())
	}
	if o.Marks&sim.Mispredicted != 0 {
		o.Guess = r.number()
	}
	if head&hasFills == 0 {
		return
	}
	for range r.number() {
		kind, lines := r.data[r.at], uint64(1)
		if r.at++; kind&manyLines != 0 {
			lines = r.number()
		}
		step := r.number()
		line += step>>1 ^ -(step & 1)
		o.Fills = append(o.Fills, sim.Fill{Address: line * spec.LineBytes, Lines: uint32(lines), Kind: sim.FillKind(kind &^ manyLines >> 3), From: sim.Level(kind & 7)})
	}
}

func (r *Reader) number() uint64 {
	n, size := binary.Uvarint(r.data[r.at:])
	r.at += size
	return n
}
