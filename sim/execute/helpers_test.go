package execute

import (
	"context"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// source turns " / " into line ends, so that a short program fits in a table's row.
func source(text string) string { return strings.ReplaceAll(text, " / ", "\n") + "\n" }

func read(t testing.TB, text string) *syntax.File {
	t.Helper()
	file, err := parse.Read("test.s", []byte(text), syntax.RISCV, syntax.MIPS)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func run(t testing.TB, text, input string, o Options) (output string, status int, err error) {
	t.Helper()
	var out strings.Builder
	status, err = Run(context.Background(), read(t, text), o, NewInput(strings.NewReader(input)), &out, &out)
	return out.String(), status, err
}

func image(t testing.TB, text string, o Options) *Image {
	t.Helper()
	p, err := program.Load(read(t, text))
	if err != nil {
		t.Fatal(err)
	}
	im, err := Assemble(p, o)
	if err != nil {
		t.Fatal(err)
	}
	return im
}

// drain executes and commits one instruction at a time.
func drain(s sim.Stream) error {
	for op := new(sim.Op); s.Fetch(op); {
		if err := s.Execute(op); err != nil {
			return err
		}
		if err := s.Commit(op.Seq); err != nil {
			return err
		}
	}
	return nil
}

// expect holds both Run and a Stream to an output and a status.
func expect(t *testing.T, text, input, want string, wantStatus int) {
	t.Helper()
	got, status, err := run(t, text, input, Options{})
	if err != nil || got != want || status != wantStatus {
		t.Fatalf("got %q and status %d (%v)\nwant %q and status %d", got, status, err, want, wantStatus)
	}
	s := image(t, text, Options{}).Stream(NewInput(strings.NewReader(input)))
	if err := drain(s); err != nil || s.Result().Output != want || s.Result().Status != wantStatus {
		t.Fatalf("as a stream, got %q and status %d (%v)", s.Result().Output, s.Result().Status, err)
	}
}
