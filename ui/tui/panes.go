package tui

import (
	"slices"

	"github.com/pipescope/pipescope/ui/tui/pane"
	"github.com/pipescope/pipescope/ui/tui/pane/bottleneck"
	"github.com/pipescope/pipescope/ui/tui/pane/closeup"
	"github.com/pipescope/pipescope/ui/tui/pane/code"
	"github.com/pipescope/pipescope/ui/tui/pane/compare"
	"github.com/pipescope/pipescope/ui/tui/pane/display"
	"github.com/pipescope/pipescope/ui/tui/pane/machine"
	"github.com/pipescope/pipescope/ui/tui/pane/pressure"
	"github.com/pipescope/pipescope/ui/tui/pane/profile"
	"github.com/pipescope/pipescope/ui/tui/pane/schedule"
	"github.com/pipescope/pipescope/ui/tui/pane/state"
	"github.com/pipescope/pipescope/ui/tui/pane/timeline"
)

// panes lists the views, in the order of their tabs.
func panes() []pane.Pane {
	return []pane.Pane{
		placed(pane.UpperRight, timeline.Pane()),
		placed(pane.LowerRight, machine.Pane()),
		pressure.Pane(),
		bottleneck.Pane(),
		placed(pane.UpperLeft, code.Pane()),
		placed(pane.LowerLeft, state.Pane()),
		display.Pane(),
		schedule.Pane(),
		compare.Pane(),
		profile.Pane(),
		placed(pane.LowerRight, closeup.Caches()),
		placed(pane.LowerRight, closeup.Predictor()),
	}
}

// tabs lists the panes that every side can fill.
func (m *model) tabs() (offered []*pane.Pane) {
	for i := range m.panes {
		if p := &m.panes[i]; p.Offered == nil || p.Offered(m.Sides[0]) && p.Offered(m.Sides[len(m.Sides)-1]) {
			offered = append(offered, p)
		}
	}
	return offered
}

// shown is the pane that was asked for or, if that is not on offer, the one that the side opens on.
func (m *model) shown() *pane.Pane {
	tabs := m.tabs()
	i := slices.IndexFunc(tabs, func(p *pane.Pane) bool { return p.Name == m.Desk.View() })
	if i < 0 {
		i = max(0, slices.IndexFunc(tabs, func(p *pane.Pane) bool { return p.Opens != nil && p.Opens(m.Side()) }))
	}
	m.Show(tabs[i].Name)
	m.corners[tabs[i].Corner] = tabs[i].Name
	return tabs[i]
}
