package explain

import (
	"context"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
)

// AsSampled gives, by slot, the share of samples that a profiler would find at each instruction of a region.
// An interrupt is taken once the oldest instruction retires, and so the cycles for which one holds
// retirement up are charged to the instruction after it.
func AsSampled(ctx context.Context, r *job.Repetition) ([]float64, error) {
	const settling, measured = 50, 100 // iterations
	e, err := r.Repeated(settling + measured).Start(nil)
	if err != nil {
		return nil, err
	}
	shares := make([]float64, len(r.Path.Code))
	var last, total sim.Cycle
	_, err = summarise(ctx, e, 0, func(record *sim.Record) {
		if record.Squashed || record.End <= last {
			return
		}
		if record.Iteration >= settling {
			shares[(int(record.Slot)+1)%len(shares)] += float64(record.End - last)
			total += record.End - last
		}
		last = record.End
	})
	for slot := range shares {
		shares[slot] /= float64(max(1, total))
	}
	return shares, err
}
