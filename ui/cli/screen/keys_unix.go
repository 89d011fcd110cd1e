//go:build unix

package screen

import (
	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

// byKeys turns off echo and the editing of lines. Unlike raw mode it keeps ctrl+c, and line ends.
func byKeys(s term.State) *term.State {
	s.Lflag &^= unix.ICANON | unix.ECHO
	s.Cc[unix.VMIN], s.Cc[unix.VTIME] = 1, 0
	return &s
}
