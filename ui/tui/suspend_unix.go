//go:build unix

package tui

import (
	"io"
	"os"
	"os/signal"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/ui/interrupt"
)

// runSuspendable runs a program that gives the terminal back before it stops, whether for Ctrl-Z
// or for a SIGTSTP from outside. Bubble Tea handles only the key, and does so by sending SIGTSTP,
// which cannot stop a Go program that has ever caught it.
func runSuspendable(m *model, ending *interrupt.Catcher, options ...tea.ProgramOption) error {
	stops := make(chan os.Signal, 1)
	suspend := func(group bool) tea.Msg {
		return tea.Exec(suspension{stops, ending, group}, func(error) tea.Msg { return tea.ResumeMsg{} })()
	}
	program := tea.NewProgram(m, append(options, tea.WithFilter(func(_ tea.Model, message tea.Msg) tea.Msg {
		if _, ok := message.(tea.SuspendMsg); ok {
			return suspend(true)
		}
		return message
	}))...)
	signal.Notify(stops, syscall.SIGTSTP)
	defer close(stops)
	defer signal.Stop(stops)
	go func() {
		for range stops {
			if m.lent.Load() { // the user's editor has stopped, and has seen to the terminal
				syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			} else {
				program.Send(suspend(false))
			}
		}
	}()
	_, err := program.Run()
	return err
}

// suspension is a command, so that Bubble Tea releases the terminal while it runs.
type suspension struct {
	stops  chan os.Signal
	ending *interrupt.Catcher
	group  bool // stop the rest of the shell's job too, as the terminal does for Ctrl-Z
}

// Run stops the process until it is continued. Meanwhile there is nothing to restore, and
// `kill %1` must end it rather than have it wait for the terminal.
func (s suspension) Run() (err error) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	signal.Ignore(syscall.SIGTSTP)
	defer signal.Notify(s.stops, syscall.SIGTSTP)
	s.ending.Without(func() {
		if s.group {
			syscall.Kill(0, syscall.SIGTSTP)
		}
		if err = syscall.Kill(os.Getpid(), syscall.SIGSTOP); err == nil {
			<-continued
		}
	})
	return err
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
