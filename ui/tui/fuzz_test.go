package tui

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// TestRandomSessions presses keys, clicks and resizes at random, mostly without waiting for
// the work that each starts.
func TestRandomSessions(t *testing.T) {
	edited := classroom(t, "sum.s", "five-stage")
	edited.Edit, edited.Options.MaxSteps = true, 1000 // a slip can make it run away
	starts := map[string][]session.Document{
		"loop":     {dot(t)},
		"branches": {sample(t, "branchy.s", job.Options{CPU: "znver4"})},
		"program":  {classroom(t, "double.s", "five-stage")},
		"compared": {classroom(t, "floats.s", "scoreboard"), classroom(t, "floats.s", "tomasulo-rob")},
		"trace":    {traceOf(t, "kanata.log")},
		"recorded": {coinTosses(t)},
		"lessons":  nil,
		"editing":  {edited},
		"blank":    {{Name: "untitled.s", Edit: true}},
	}
	keys := []string{"enter", "enter", "enter", "esc", "esc", "esc", "down", "right", "12", "#3", "op:add*", "not (", "加\x1b", "加法e\u0301 器", "ctrl+w", "ctrl+k", "delete"}
	for _, b := range explore(t, 80, 24).reference() {
		keys = slices.Concat(keys, b.Back.Keys(), b.Keys.Keys())
	}
	inEditor := strings.Fields(`E esc k n y o ctrl+c ctrl+s alt+s ctrl+z ctrl+z ctrl+y ctrl+g shift+tab alt+up alt+down nop # 加 enter tab space
		backspace delete ctrl+w ctrl+k ctrl+u ctrl+t alt+d alt+u left right up down pgup pgdown home end ctrl+home ctrl+end ctrl+left ctrl+right`)
	t.Chdir(t.TempDir()) // for exports and saves
	for name, documents := range starts {
		t.Run(name, func(t *testing.T) {
			e, random := explore(t, 80, 24, documents...), rand.New(rand.NewPCG(*seed, uint64(len(name))))
			for range *events {
				switch n := random.IntN(20); {
				case n == 0:
					e.Update(tea.WindowSizeMsg{Width: 1 + random.IntN(1<<random.IntN(9)), Height: 1 + random.IntN(1<<random.IntN(7))})
				case n == 1:
					e.Update(tea.WindowSizeMsg{Width: 80 + random.IntN(120), Height: 24 + random.IntN(26)})
				case n < 5:
					e.Update(tea.MouseMsg{X: random.IntN(e.width), Y: random.IntN(e.height), Button: tea.MouseButton(random.IntN(8))})
				case n < 9:
					e.Playing = false
					e.settle()
				case e.editor.IsOpen() && n < 18:
					e.Update(keyNamed(inEditor[random.IntN(len(inEditor))]))
				default:
					e.Update(keyNamed(keys[random.IntN(len(keys))]))
				}
				e.checkSize()
			}
			e.Playing = false
			e.settle()
		})
	}
}

var (
	seed   = flag.Uint64("seed", 1, "of TestRandomSessions")
	events = flag.Int("events", 400, "in each of TestRandomSessions")
)
