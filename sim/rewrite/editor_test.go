package rewrite

import (
	"slices"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
)

func edit(t *testing.T, source string) (e *Editor, firstOperation int) {
	t.Helper()
	file, err := parse.Read("t.s", []byte(source), syntax.RISCV)
	if err != nil {
		t.Fatal(err)
	}
	return NewEditor(file), slices.IndexFunc(file.Statements, func(s syntax.Statement) bool { return s.Kind == syntax.Operation })
}

func TestLine(t *testing.T) {
	for source, want := range map[string]Line{
		"a: b:\taddi\ta0,a0,1  # é":             {"a: b:\t", "addi\ta0,a0,1", "  # é"},
		".eqv N 4\n  addi a0,a0,N # alias":      {"  ", "addi a0,a0,N", " # alias"},
		"\u00a0addi\u00a0a0,a0,\u22121 /* x */": {" ", "addi a0,a0,-1", " /* x */"},
		"nop; nop":                              {},
		"nop /* open\nclose */":                 {},
		".macro m\nnop\n.endm\nm":               {},
	} {
		e, at := edit(t, source)
		if got, ok := e.Line(at); ok != (want != Line{}) || ok && got != want {
			t.Errorf("%q: got %q, %v", source, got, ok)
		}
	}
}

func TestText(t *testing.T) {
	e, _ := edit(t, "Loop: nop\r\nnop # two\r\nnop\r\nret")
	e.InsertBefore(1, e.NewLabel("loop")+":")
	e.Replace(2)
	e.InsertAfter(3, "a", "b")
	if got, want := e.Text(), "loop_2:\r\nLoop: nop\r\nnop\r\na\r\nb\r\nret"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
