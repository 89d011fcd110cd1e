//go:build !unix

package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/ui/interrupt"
)

// runSuspendable only runs the program, since this system has no job control.
func runSuspendable(m tea.Model, _ *interrupt.Catcher, options ...tea.ProgramOption) error {
	_, err := tea.NewProgram(m, options...).Run()
	return err
}
