package main

import (
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// frame is a screen of the animation.
type frame struct {
	lines   [][]uv.Cell
	caption string
	shown   time.Duration
}

const (
	quiet    = 600 * time.Millisecond // with no output for this long, a screen is taken to be finished
	patience = time.Minute
)

// film plays a scene.
func film(binary string, s scene) (frames []frame, err error) {
	explorer := exec.Command(binary, s.arguments...)
	explorer.Env = []string{"TERM=xterm-256color"}
	terminal, err := pty.StartWithSize(explorer, &pty.Winsize{Cols: columns, Rows: rows})
	if err != nil {
		return nil, err
	}
	screen, written := vt.NewEmulator(columns, rows), make(chan []byte)
	go io.Copy(io.Discard, screen) // its answers to queries
	go func() {
		defer close(written)
		for {
			data := make([]byte, 1<<16)
			n, err := terminal.Read(data)
			if written <- data[:n]; err != nil {
				return
			}
		}
	}()
	defer func() {
		explorer.Process.Kill()
		explorer.Wait()
		terminal.Close()
	}()

	if err := await(screen, written, "q quit"); err != nil {
		return nil, err
	}
	caption := ""
	for _, shot := range s.shots {
		if _, err := terminal.WriteString(shot.keys); err != nil {
			return nil, err
		}
		if err := await(screen, written, shot.awaited); err != nil {
			return nil, err
		}
		caption = cmp.Or(shot.caption, caption)
		frames = append(frames, frame{cellsOf(screen), caption, shot.shown})
	}
	return frames, nil
}

// await feeds a screen until it shows some text and has stopped changing.
func await(screen *vt.Emulator, written <-chan []byte, text string) error {
	for deadline := time.After(patience); ; {
		select {
		case data, running := <-written:
			if !running {
				return fmt.Errorf("the explorer ended before it showed %q:\n%s", text, screen)
			}
			screen.Write(data)
		case <-time.After(quiet):
			if strings.Contains(screen.String(), text) {
				return nil
			}
		case <-deadline:
			return fmt.Errorf("the explorer does not show %q:\n%s", text, screen)
		}
	}
}

func cellsOf(screen *vt.Emulator) [][]uv.Cell {
	lines := make([][]uv.Cell, rows)
	for y := range lines {
		for x := range columns {
			lines[y] = append(lines[y], *cmp.Or(screen.CellAt(x, y), &uv.EmptyCell))
		}
	}
	return lines
}
