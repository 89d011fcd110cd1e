package tui

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// TestTheScreenDependsOnTheCycleAlone wanders in time without selecting. Whenever it comes back to a
// cycle, by whatever way, the screen must be the one seen there before.
func TestTheScreenDependsOnTheCycleAlone(t *testing.T) {
	for name, c := range map[string]struct {
		documents []session.Document
		filter    string
	}{
		"loop":       {documents: []session.Document{dot(t)}},
		"filtered":   {documents: []session.Document{dot(t)}, filter: "op:add*"},
		"five-stage": {documents: []session.Document{classroom(t, "sum.s", "five-stage")}},
		"tomasulo":   {documents: []session.Document{lessonFile(t, "11-speculation.s")}},
		"in order":   {documents: []session.Document{sample(t, "sum.s", job.Options{CPU: "sifive-u74"})}},
		"compared":   {documents: []session.Document{classroom(t, "floats.s", "scoreboard"), classroom(t, "floats.s", "tomasulo")}},
		"recorded":   {documents: []session.Document{coinTosses(t)}},
		"trace":      {documents: []session.Document{traceOf(t, "kanata.log")}},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(*seed, uint64(len(name))))
			for _, size := range [][2]int{{80, 24}, {200, 50}} {
				e := explore(t, size[0], size[1], c.documents...)
				if c.filter != "" {
					e.press("/", c.filter, "enter")
				}
				for _, p := range e.tabs() {
					if p.Name == "Schedule" || p.Name == "Profile" { // their arrow keys do not move in time
						continue
					}
					e.Show(p.Name)
					e.press("f1").wander(random)
				}
			}
		})
	}
}

func (e explorer) wander(random *rand.Rand) {
	e.Helper()
	seen := map[sim.Cycle]string{}
	look := func(keys ...string) {
		e.Helper()
		for _, key := range keys {
			cycle := e.press(key).Side().Frame.Cycle
			if before, ok := seen[cycle]; ok && before != e.View() {
				e.Fatalf("cycle %d was\n%s\nand after %s is\n%s", cycle, before, key, e.View())
			}
			seen[cycle] = e.View()
		}
	}
	start := e.Side().Frame.Cycle
	look("f1", "right", "right", "right", "left", "left", "left")
	moves := []string{"left", "right", "left", "right", "H", "L", "L", "g", "G"}
	for range *events / 20 {
		look(moves[random.IntN(len(moves))])
	}
	e.press(":", fmt.Sprint(start))
	look("enter")
}
