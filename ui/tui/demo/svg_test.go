package main

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
)

func TestAnAnimationIsWellFormedAndDrawsEachLineOnce(t *testing.T) {
	screen := vt.NewEmulator(columns, rows)
	screen.WriteString("╭──╮ \x1b[7ma<b\x1b[m\r\n")
	first := frame{cellsOf(screen), "one & only", time.Second}
	screen.WriteString("▄▄ more")
	svg := animate([]frame{first, {cellsOf(screen), "", 3 * time.Second}})
	if err := xml.Unmarshal(svg, new(any)); err != nil {
		t.Fatal(err)
	}
	for text, times := range map[string]int{"a&lt;b": 1, `href="#l1"`: 2, `href="#l2"`: 1, "25.00%": 1, "play 4.00s": 1, `width="16" height="8"`: 1} {
		if got := bytes.Count(svg, []byte(text)); got != times {
			t.Errorf("%s is there %d times, want %d", text, got, times)
		}
	}
	if strings.ContainsAny(string(svg), "╭─▄") {
		t.Errorf("rules and bars should be shapes:\n%s", svg)
	}
}
