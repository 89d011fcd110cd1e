package outoforder

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/compact"
	"github.com/pipescope/pipescope/sim/engine/microarch"
)

// renamer maps each register to its last writer.
type renamer struct {
	cells    []writer
	userRank rank // what a part's rank gains for each operand that waits for it
	// The rest is nil unless a register file may eliminate a move. As in llvm-mca, the
	// copy then becomes another name for the source, whatever is later written there.
	aliases    []*microarch.Copy // by cell: the move whose source it stands for
	zeroes     []bool            // by cell
	eliminated []int             // by register file, in this cycle
	reads      []microarch.Read  // scratch space for throughAliases
}

type writer struct {
	part     *part // good until it has retired
	seq      sim.Seq
	latency  int32
	resource uint16
	result   uint8 // which of the instruction's
	early    bool  // it does not wait for a load that misses
}

func (w *writer) needs(delay int32, on sim.ThingID) need {
	n := needs(delay, sim.Register, on)
	if w.early {
		n.why |= early
	}
	return n
}

func newRenamer(model *microarch.Model) renamer {
	r := renamer{cells: slices.Repeat([]writer{{seq: sim.Nobody}}, len(model.Cells))}
	if !model.Core.Issue.OldestFirst {
		r.userRank = oneUser
	}
	if model.Moves {
		r.aliases, r.zeroes = make([]*microarch.Copy, len(model.Cells)), make([]bool, len(model.Cells))
		r.eliminated = make([]int, len(model.Core.RegisterFiles))
	}
	return r
}

// copyFrom makes r an independent copy of another, in the storage that it has.
func (r *renamer) copyFrom(from *renamer) {
	r.cells, r.userRank = append(r.cells[:0], from.cells...), from.userRank
	if from.aliases != nil {
		r.aliases, r.zeroes, r.eliminated = append(r.aliases[:0], from.aliases...), append(r.zeroes[:0], from.zeroes...), append(r.eliminated[:0], from.eliminated...)
	}
}

func (r *renamer) startCycle() { clear(r.eliminated) }

// readOperands links an instruction's parts to their producers, and lists those. Forwarding
// has made its load sooner by some cycles.
func (e *Engine) readOperands(in *instruction, horizon sim.Seq, sooner int32) {
	reads := in.op.Reads
	if e.renamer.aliases != nil {
		reads = e.renamer.throughAliases(reads)
	}
	for i := range reads {
		read := &reads[i]
		w := &e.renamer.cells[read.Cell]
		if w.seq < horizon || read.Index > 0 && e.renamer.writesAny(w, read.Cells[:read.Index]) {
			continue
		}
		delay := read.Delay(w.latency, w.resource)
		if w.seq < e.kept() {
			delay = min(delay, w.latency) // it has retired, and a late bypass no longer matters
		} else if reader, n := &in.parts[read.Part], w.needs(delay, read.On); w.part.issued != sim.Never {
			reader.follow(w.part, n, e.now)
		} else {
			reader.await(w.part, n)
			w.part.gainUser(e.renamer.userRank)
		}
		if delay += read.Lead; read.Loaded {
			delay -= sooner
		}
		if producer := (sim.Producer{Seq: w.seq, Latency: delay, On: read.On}); !read.Again || !in.knows(producer) {
			in.Producers = append(in.Producers, producer)
		}
	}
}

// write makes an instruction the producer of its results.
func (r *renamer) write(in *instruction, sooner int32) {
	op := in.op
	if op.Shifts != nil {
		isa.ApplyShifts(op.Shifts, r.cells)
	}
	writes := op.Writes
	if len(writes) == 0 {
		return
	}
	result := &in.parts[op.Result]
	for i := range writes {
		write := &writes[i]
		w := &r.cells[write.Cell]
		w.seq, w.latency, w.resource, w.result = in.Seq, write.After(sooner), write.Resource, uint8(write.Result)
		w.part, w.early = result, !write.Loaded
	}
	if r.aliases != nil {
		for _, write := range writes {
			r.aliases[write.Cell], r.zeroes[write.Cell] = nil, op.Zeroes
		}
	}
}

// writesAny reports whether a write is also the last to one of some other cells.
func (r *renamer) writesAny(w *writer, cells []microarch.Cell) bool {
	for _, cell := range cells {
		if other := &r.cells[cell]; other.seq == w.seq && other.result == w.result {
			return true
		}
	}
	return false
}

// knows reports whether a producer is listed already, and keeps its longest latency.
func (in *instruction) knows(producer sim.Producer) bool {
	for i := range in.Producers {
		if known := &in.Producers[i]; known.Seq == producer.Seq && known.On == producer.On {
			known.Latency = max(known.Latency, producer.Latency)
			return true
		}
	}
	return false
}

// throughAliases turns the reads of eliminated moves' results to their sources.
func (r *renamer) throughAliases(reads []microarch.Read) []microarch.Read {
	aliased := false
	for i := range reads {
		aliased = aliased || r.aliases[reads[i].Cell] != nil
	}
	if !aliased {
		return reads
	}
	r.reads = r.reads[:0]
	for _, read := range reads {
		if alias := r.aliasOf(read.Cells); alias == nil {
			r.reads = append(r.reads, read)
		} else if read.Index == 0 {
			r.reads = read.AppendEach(r.reads, alias.From)
		}
	}
	return r.reads
}

// aliasOf returns the move that all of a register's cells were last named by, or nil.
func (r *renamer) aliasOf(cells []microarch.Cell) *microarch.Copy {
	if len(cells) == 0 || slices.ContainsFunc(cells[1:], func(c microarch.Cell) bool { return r.aliases[c] != r.aliases[cells[0]] }) {
		return nil
	}
	return r.aliases[cells[0]]
}

func (r *renamer) isZero(cells []microarch.Cell) bool {
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(c microarch.Cell) bool { return !r.zeroes[c] })
}

// eliminate does a move by renaming, if its register file can in this cycle.
func (r *renamer) eliminate(move *microarch.Move, core *spec.Core) bool {
	file := &core.RegisterFiles[move.File]
	if file.MovesPerCycle > 0 && r.eliminated[move.File]+len(move.Copies) > file.MovesPerCycle {
		return false
	}
	for i := range move.Copies {
		if file.ZeroMovesOnly && !r.isZero(move.Copies[i].Source) {
			return false
		}
	}
	for i := range move.Copies {
		c := &move.Copies[i]
		alias, zero := r.aliasOf(c.From), r.isZero(c.Source)
		if alias == nil {
			alias = c
		}
		for _, cell := range c.To {
			r.aliases[cell], r.zeroes[cell] = alias, zero
		}
	}
	r.eliminated[move.File] += len(move.Copies)
	return true
}

// fingerprint covers what the place in the code does not decide.
func (r *renamer) fingerprint(h *compact.Hash) {
	for cell, alias := range r.aliases {
		source := int64(none)
		if alias != nil && len(alias.From) > 0 {
			source = int64(alias.From[0])
		}
		h.Add(source, compact.Bit(alias != nil), compact.Bit(r.zeroes[cell]))
	}
}
