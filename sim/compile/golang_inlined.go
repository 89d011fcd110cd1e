package compile

// With -d=pctab=pctoinline, Go's compiler prints the offsets at which each function's code passes into
// an inlined call, or -1 for none. Then it lists those calls, each with the one that it is within:
//
//	funcpctab k.Hash [valfunc=pctoinline]
//	     1      1 00001 (./a.go:9)	MOVL	AX, CX
//	    40     -1 00064 (./a.go:9)	INCL	AX
//	-- inlining tree for k.Hash:
//	0 | -1 | k.mix (./a.go:9:37) pc=64
//	1 | 0 | math/bits.Reverse32 (./a.go:4:50) pc=66

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// goInlining is what was inlined into one function.
type goInlining struct {
	changes []goChange // by offset
	calls   []goCall
}

type goChange struct{ offset, call int }

type goCall struct {
	within int
	place  string
}

// readGoInlining returns each function's, by its name.
func readGoInlining(printed string) map[string]*goInlining {
	call := regexp.MustCompile(`^\d+ \| (-?\d+) \| .*?(?: \(((?:[/.$]|[A-Za-z]:).*?:\d+)(?::\d+)?\))? pc=`)
	change := regexp.MustCompile(`^ *[0-9a-f]+ +(-?\d+) (\d+) \(`)
	all, f := map[string]*goInlining{}, new(goInlining)
	name := ""
	for line := range strings.Lines(printed) {
		if rest, ok := strings.CutPrefix(line, "funcpctab "); ok {
			name, _, _ = strings.Cut(rest, " [valfunc=")
			f = new(goInlining)
		} else if line[0] == '\t' { // the code
			continue
		} else if match := call.FindStringSubmatch(line); match != nil {
			within, _ := strconv.Atoi(match[1])
			f.calls = append(f.calls, goCall{within, match[2]})
		} else if match := change.FindStringSubmatch(line); match != nil {
			number, _ := strconv.Atoi(match[1])
			offset, _ := strconv.Atoi(match[2])
			f.changes = append(f.changes, goChange{offset, number})
			if strings.Contains(line, "\tTEXT\t") && !isABIWrapper(line) {
				all[name] = f
			}
		}
	}
	return all
}

// at lists the places of the calls that the code at an offset was inlined through, from the innermost.
func (f *goInlining) at(offset int) (places []string) {
	if f == nil {
		return nil
	}
	after := sort.Search(len(f.changes), func(i int) bool { return f.changes[i].offset > offset })
	if after == 0 {
		return nil
	}
	for i, limit := f.changes[after-1].call, len(f.calls); i >= 0 && i < limit; i, limit = f.calls[i].within, i {
		places = append(places, f.calls[i].place)
	}
	return places
}

// isABIWrapper matches the TEXT line of what passes calls between Go and assembly. It has the name of the
// function that it calls.
func isABIWrapper(line string) bool {
	return strings.Contains(line, "\tTEXT\t") && strings.Contains(line, "ABIWRAPPER")
}
