package figure

import (
	"image"

	"github.com/pipescope/pipescope/sim"
)

// Scene is the run that a diagram is of, and the place in it.
type Scene struct {
	Info     *sim.Info
	Cycle    sim.Cycle
	Selected sim.Seq                   // kept in view where a part cannot show all that it holds; or sim.Nobody
	Find     func(sim.Seq) *sim.Record // returns nil for a record that is not at hand
}

// Lay lays a diagram out in at most a size, or returns nil if it does not fit. Whether it fits, and
// where its boxes go, depend on the machine and the size, and never on the cycle.
func Lay(d *sim.Diagram, scene Scene, size image.Point) *Figure {
	switch d.Plan {
	case sim.Datapath:
		return layDatapath(d, scene, size)
	case sim.CacheSets:
		return layCache(d.Cache, scene, size)
	case sim.CounterStates:
		return layPredictor(d.Predictor, scene, size)
	case sim.Flow:
		return layFlow(d, scene, size)
	}
	return nil
}
