package cli

import (
	"context"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/ui/report"
)

func TestReportOnTraces(t *testing.T) {
	const kanata, gem5, assembly = "../../testdata/kanata.log", "../../testdata/gem5.log", "../../testdata/dot.s"
	for _, c := range []struct {
		paths   []string
		flags   simFlags
		options report.Options
		want    string
	}{
		{paths: []string{kanata}, want: "15 instructions in 17 cycles"},
		{paths: []string{kanata, gem5}, want: "500 ticks"},
		{paths: []string{gem5}, options: report.Options{Filter: "squashed op:mul"}, want: "mul a2, a1, a1 (squashed)"},
		{paths: []string{kanata}, options: report.Options{Filter: "stal:any"}, want: "did you mean stall?"},
		{paths: []string{kanata}, options: report.Options{WhatIf: true}, want: "no what-if"},
		{paths: []string{kanata}, flags: simFlags{cpus: []string{"skylake"}}, want: "takes no machine"},
		{paths: []string{assembly, kanata}, want: "only be compared with another"},
	} {
		var out strings.Builder
		c.options.Format = "text"
		if err := writeReport(context.Background(), output{otherwise: &out}, c.paths, &c.flags, c.options); err != nil {
			out.WriteString(err.Error())
		}
		if !strings.Contains(out.String(), c.want) {
			t.Errorf("%v: no %q in\n%s", c.paths, c.want, &out)
		}
	}
}
