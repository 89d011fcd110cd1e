package grade

// Which files make a program has to be decided before any is assembled, and some may never
// assemble. So it is judged from a sketch of each: a few kinds of line, found by their looks.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

type sketch struct {
	path                      string
	labels, exports, includes []string
	defines                   bool // macros or constants
}

// outline has a group for each field of a sketch.
var outline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:([A-Za-z_][\w.$]*)[ \t]*:|\.globa?l[ \t]+([\w., \t]+)|[.#]include[ \t]+"?([^"\s;]+)|\.(macro|eqv|equ)\b)`)
})

func sketchOf(path string) sketch {
	s := sketch{path: path}
	data, _ := syntax.ReadFile(path, MaxSourceBytes) // what is wrong is said when it is assembled
	text, _ := syntax.Decode(data)
	for _, found := range outline().FindAllStringSubmatch(text, -1) {
		switch {
		case found[1] != "":
			s.labels = append(s.labels, found[1])
		case found[2] != "":
			s.exports = append(s.exports, strings.Fields(strings.ReplaceAll(found[2], ",", " "))...)
		case found[3] != "":
			s.includes = append(s.includes, filepath.Base(found[3]))
		default:
			s.defines = true
		}
	}
	return s
}

// sketchAll sketches the sources among some files, and lists the names of those that others include.
func sketchAll(files []string) (sketches []sketch, included map[string]bool) {
	included = map[string]bool{}
	for _, path := range files {
		if !slices.Contains([]string{".s", ".asm", ".mips", ".riscv"}, strings.ToLower(filepath.Ext(path))) {
			continue
		}
		s := sketchOf(path)
		for _, name := range s.includes {
			included[name] = included[name] || name != filepath.Base(path)
		}
		sketches = append(sketches, s)
	}
	return sketches, included
}

func isEntry(label string) bool {
	return program.EntryLabel(func(name string) bool { return name == label }) != ""
}

func (s sketch) hasEntry() bool { return slices.ContainsFunc(s.labels, isEntry) }

// startsProgram is also true of a source that has nothing for another to use, and so must start at its top.
func (s sketch) startsProgram() bool {
	return s.hasEntry() || s.exports == nil && (!s.defines || s.labels != nil)
}

// claims returns the names that no other source of the same program can claim: what it exports, main
// if it starts a program, and all its labels if they are included in another.
func (s sketch) claims(included bool) (names []string) {
	exported := map[string]bool{}
	for _, name := range s.exports {
		exported[name] = true
	}
	for _, label := range s.labels {
		if exported[label] || included && !s.defines {
			names = append(names, label)
		}
	}
	if s.hasEntry() || s.startsProgram() && !included {
		names = append(names, "main")
	}
	return names
}

// rootSources returns the sources that no other includes, with the one that starts the program first.
func rootSources(files []string) []string {
	sketches, included := sketchAll(files)
	var entries, starts, rest []string
	for _, s := range sketches {
		switch {
		case included[filepath.Base(s.path)]:
		case s.hasEntry():
			entries = append(entries, s.path)
		case s.startsProgram():
			starts = append(starts, s.path)
		default:
			rest = append(rest, s.path)
		}
	}
	return slices.Concat(entries, starts, rest)
}
