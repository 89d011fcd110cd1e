package classroom_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/google/go-cmp/cmp"

	"github.com/pipescope/pipescope/sim"
)

var update = flag.Bool("update", false, "rewrite testdata/tables.txt")

// TestTables holds each machine's tables at telling cycles. Those of the scoreboard and of
// Tomasulo's algorithm are the moments that the book draws.
func TestTables(t *testing.T) {
	const (
		book     = "L.D F6,34(R2) / L.D F2,45(R3) / MUL.D F0,F2,F4 / SUB.D F8,F6,F2 / DIV.D F10,F0,F6 / ADD.D F6,F8,F2"
		bookInit = "R2=222 R3=219 F4=2.0 256=6.0 264=1.5"
		loop     = "L: lw t0, 0(a0) / add t1, t0, a1 / sw t1, 4(a0) / addi a1, a1, -1 / bnez a1, L / nop"
		loopInit = "a0=256 a1=2 256=40"
	)
	var got strings.Builder
	for _, c := range []struct {
		machine, code, init string
		cycles              []sim.Cycle
	}{
		{"five-stage", loop, loopInit, []sim.Cycle{4, 6, 8}},
		{"five-stage branch.predictor=2-bit branch.target_buffer=4 icache.size=32 dcache.size=32", loop, loopInit, []sim.Cycle{40}},
		{"scoreboard", book, bookInit, []sim.Cycle{7, 19}},
		{"tomasulo", book, bookInit, []sim.Cycle{4, 15}},
		{"tomasulo-rob", book, bookInit, []sim.Cycle{16}},
	} {
		o := on(c.machine)
		o.Init = strings.Fields(c.init)
		run := simulate(t, lines(c.code), o)
		for _, cycle := range c.cycles {
			fmt.Fprintf(&got, "== %s, cycle %d\n", c.machine, cycle)
			for _, table := range run.Tables(cycle) {
				if table.Role != sim.State && table.Role != sim.Console && len(table.Rows) > 0 {
					got.WriteString(draw(table))
				}
			}
		}
	}
	const golden = "testdata/tables.txt"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(must(os.ReadFile(golden))), got.String()); diff != "" {
		t.Errorf("run with -update if this is right:\n%s", diff)
	}
}

// draw prints a table, with a * beside each row that has changed.
func draw(table sim.Table) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s\n\t%s\n", table.Heading(), strings.Join(table.Columns, "\t"))
	for _, row := range table.Rows {
		fmt.Fprintf(w, "%s\t%s\n", map[bool]string{true: "*"}[row.Changed], strings.Join(row.Cells, "\t"))
	}
	w.Flush()
	var trimmed strings.Builder
	for line := range strings.Lines(text.String() + "\n") {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
