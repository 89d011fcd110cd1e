package program_test

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

func TestRegionsBySourceLine(t *testing.T) {
	p := load(t, `.file 1 "f.c"|f:|.loc 1 2|xor %eax,%eax|.Louter:|.loc 1 3|inc %ebx|.Linner:|.loc 1 4|test %eax,%eax|je .Lrare|.Lon:|.loc 1 8|dec %ecx|jne .Linner`+
		`|.loc 1 3|dec %edx|jne .Louter|.loc 1 20|ret|.Lrare:|.loc 1 6|imul %eax,%eax|jmp .Lon`)
	for selector, want := range map[string]struct {
		name       string
		multiplies bool
	}{
		"f.c:4": {"f .Linner", false}, "src/f.c:8:3": {"f .Linner", false}, "f.c:3": {"f .Louter", false},
		"f.c:6": {"f .Linner", true}, "f.c:7": {"f .Linner", false}, "f.c:2": {"f .Linner", false},
	} {
		regions, err := p.Regions(selector)
		if err != nil || len(regions) != 1 {
			t.Fatalf("%s: %d regions, %v", selector, len(regions), err)
		}
		multiplies := false
		for _, in := range pathOf(t, p, regions[0]).Code {
			multiplies = multiplies || strings.HasPrefix(in.Text, "imul")
		}
		if regions[0].Name != want.name || multiplies != want.multiplies {
			t.Errorf("%s is %s, and passes the rare line: %v", selector, regions[0].Name, multiplies)
		}
	}
	for selector, hint := range map[string]string{"f.c:30": "nearest line that has some is f.c:20", "g.c:3": "it has code from f.c"} {
		if _, err := p.Regions(selector); err == nil || !strings.Contains(err.Error(), hint) {
			t.Errorf("%s: %v", selector, err)
		}
	}
	if _, err := load(t, "f: inc %eax").Regions("f.c:3"); err == nil || !strings.Contains(err.Error(), "-g") {
		t.Errorf("with no lines: %v", err)
	}
}

func TestACompiledFileOpensOnItsOwnFunctions(t *testing.T) {
	const text = `.file 1 "f.cc"|.file 2 "/usr/include/sort.h"|.globl sort|sort:|.loc 2 90|.L1: dec %ecx|jne .L1|ret|.globl f|f:|.loc 1 3|.L2: dec %edx|jne .L2|ret`
	file, err := parse.ReadWith(syntax.Flags{Compiled: "c++"}, "f.cc", []byte(strings.ReplaceAll(text, "|", "\n")))
	if err != nil {
		t.Fatal(err)
	}
	p, err := program.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	if scope := p.Scope(""); len(scope) != 1 || scope[0].Name != "f" {
		t.Errorf("loops are ranked among %d functions", len(scope))
	}
}
