// Package engine gives each kind of machine its engine.
package engine

import (
	"fmt"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/engine/fivestage"
	"github.com/pipescope/pipescope/sim/engine/inorder"
	"github.com/pipescope/pipescope/sim/engine/outoforder"
	"github.com/pipescope/pipescope/sim/engine/scoreboard"
	"github.com/pipescope/pipescope/sim/engine/tomasulo"
	"github.com/pipescope/pipescope/sim/engine/wavefront"
)

// New builds the engine for a machine's kind of pipeline.
func New(m *spec.Machine, stream sim.Stream) (sim.Engine, error) {
	switch spec := m.Spec.(type) {
	case *spec.Core:
		if spec.InOrder {
			return inorder.New(m, stream)
		}
		return outoforder.New(m, stream)
	case *spec.FiveStage:
		return fivestage.New(m, stream)
	case *spec.Scoreboard:
		return scoreboard.New(m, stream)
	case *spec.Tomasulo:
		return tomasulo.New(m, stream)
	case *spec.GPU:
		return wavefront.New(m, stream)
	}
	return nil, fmt.Errorf("%s has no engine", m.Name)
}
