package rewrite

import (
	"cmp"
	"context"
	"errors"

	"github.com/pipescope/pipescope/sim"
)

// Cycles runs an engine to its end, which is how a rewrite is judged, and shows visit each record.
func Cycles(ctx context.Context, e sim.Engine, visit func(*sim.Record)) (cycles sim.Cycle, err error) {
	for err == nil {
		err = cmp.Or(e.Advance(e.Now()+1<<20, visit), ctx.Err())
	}
	if !errors.Is(err, sim.ErrFinished) {
		return 0, err
	}
	return e.Now() - e.Info().FirstCycle, nil
}
