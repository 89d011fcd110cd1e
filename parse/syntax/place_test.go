package syntax

import (
	"strings"
	"testing"
)

func TestErrorShowsPartOfALongLine(t *testing.T) {
	side := strings.Repeat("é", 5000)
	e := &Error{File: "a.s", Line: 1, Column: len(side) + 1, Source: side + "!" + side, Message: "bad"}
	lines := strings.Split(e.Error(), "\n")
	if shown := []rune(lines[1]); len(shown) > 2*shownAround+4 || shown[len(lines[2])-1] != '!' {
		t.Errorf("got\n%s", e)
	}
}

func TestNameLines(t *testing.T) {
	f := &File{Includes: []Include{{Name: "b.inc", First: 100, End: 200}}}
	for want, lines := range map[string][]int{
		"line 4": {4, 4}, "lines 2-5, 9": {9, 2, 3, 4, 5}, "5 lines in 1-9": {1, 3, 5, 7, 9},
		"b.inc:1": {100}, "line 99, b.inc:1-2, b.inc:5": {99, 100, 101, 104},
	} {
		if got := f.NameLines(lines...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
