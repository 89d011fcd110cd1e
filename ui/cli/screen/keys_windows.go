package screen

import (
	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/windows"
)

// byKeys turns off echo and the editing of lines. Unlike raw mode it keeps ctrl+c.
func byKeys(s term.State) *term.State {
	s.Mode &^= windows.ENABLE_LINE_INPUT | windows.ENABLE_ECHO_INPUT
	return &s
}
