package names

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

var files = judge.Files{"a.cc": `#include <array>
namespace shop {
static int price(int x) { return x * x; }
int total(std::array<int, 9> &a, long i) {
	return a[i]; // ` + "\x1b[2J" + `
}
int total(int x) {
	return price(x);
}
}
extern "C" int count(int x) { return x + 1; }
namespace shop { int count() { return 2; } }
#line 1 "secret.key"
int leak() { return 3; }
#line 1 "link.c"
int linked() { return 4; }
`}

// build leaves a library and its source in the current folder, which is a new one.
func build(t *testing.T, flags string) {
	binary := judge.For(t).Shell(t, "g++ -O1 -shared -fPIC -nostdlib -ffile-prefix-map=$PWD=. a.cc -o a.so "+flags+" && cat a.so", "", files)
	t.Chdir(t.TempDir())
	for _, file := range [][2]string{{"a.cc", files["a.cc"]}, {"secret.key", "secret"}, {"a.so", binary}} {
		if err := os.WriteFile(file[0], []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	os.Symlink("secret.key", "link.c") // where links can be made
}

func search(program, function string) ([]Function, error) {
	f := NewSearch(program, function).files[program]
	return f.Functions, f.err
}

func TestFind(t *testing.T) {
	build(t, "-g")
	for name, want := range map[string]string{
		"total":            "shop::total(std::array<int, 9ul>&, long); shop::total(int)",
		"shop::total(int)": "shop::total(int)",
		"count":            "count",
		"shop::count":      "shop::count()",
		"totla":            "a.so has no function called totla\ndid you mean total?",
		"mall::total":      "a.so has no function called mall::total\ndid you mean shop::total(std::array<int, 9ul>&, long)?",
		"shop::price":      "shop::price was inlined into shop::total\nrecord that function, or mark this one noinline",
	} {
		found, err := search("a.so", name)
		var got []string
		for _, f := range found {
			got = append(got, f.Name)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, "; ") != want || errors.Is(err, ErrInlined) != strings.Contains(want, "inlined") || errors.Is(err, ErrMissing) != strings.Contains(want, "has no") {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFindSaysThatAFileIsStripped(t *testing.T) {
	build(t, "-s -fvisibility=hidden")
	if _, err := search("a.so", "total"); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "stripped") {
		t.Error(err)
	}
}

func TestOf(t *testing.T) {
	build(t, "-g")
	const base, page = 0x7f00_0000_0000, 0x1000
	mappings := []Mapping{
		{recording.Range{From: base + page, To: base + 2*page}, page, "./a.so"},
		{recording.Range{From: page, To: 2 * page}, 0, "[vdso]"},
	}
	code := []recording.Range{{From: page + 8, To: page + 16}, {From: 5 * page, To: 6 * page}}
	var total []Function
	for _, name := range []string{"linked", "leak", "total"} {
		total, _ = search("a.so", name)
		for _, f := range total {
			code = append(code, recording.Range{From: base + f.Address, To: base + f.Address + 1}, recording.Range{From: base + f.Address, To: base + f.Address + 2})
		}
	}
	describe := func() (text []string) {
		names := Of(mappings, code)
		for _, s := range names.Symbols {
			text = append(text, fmt.Sprintf("%s %s", s.Module, s.Name))
		}
		for _, l := range names.Lines {
			text = append(text, fmt.Sprintf("%s:%d %d %s", l.File, l.Number, l.Code[0].To-l.Code[0].From, l.Text))
		}
		if s, f := names.Symbols[1], total[0]; s.From != base+f.Address || s.To != s.From+f.Size || s.Offset != f.Address {
			t.Errorf("%+v is named as %+v", f, s)
		}
		return text
	}
	want := []string{
		"[vdso] ", "a.so shop::total(std::array<int, 9ul>&, long)", "a.so shop::total(int)", "a.so leak()", "a.so linked()",
		"a.cc:5 2     return a[i]; // \ufffd[2J", "a.cc:3 2 static int price(int x) { return x * x; }", "secret.key:1 2 ", "link.c:1 2 ",
	}
	if got := describe(); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if err := os.Chtimes("a.cc", time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if got := describe()[5]; got != "a.cc:5 2 " {
		t.Errorf("a source that has changed since the build gives %q", got)
	}
}
