package compile

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/syntax"
)

// faultPatterns match an error as gcc and clang, go and rustc write it.
var faultPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?m)^(?P<file>\S.*?):(?P<line>\d+):(?:\d+:)? (?:fatal )?error: (?P<message>.*)`),
		regexp.MustCompile(`(?m)^(?P<file>\S.*?\.go):(?P<line>\d+):(?:\d+:)? (?P<message>.*)`),
		regexp.MustCompile(`(?m)^error(?:\[\w+\])?: (?P<message>.*)\n *--> (?P<file>.*?):(?P<line>\d+):\d+`),
	}
})

// FaultsIn lists the errors that the compiler has placed in a source. They have no column, since
// compilers count those in different ways.
func (e *Error) FaultsIn(path string) (faults []*syntax.Error) {
	for _, pattern := range faultPatterns() {
		for _, match := range pattern.FindAllStringSubmatch(e.Output, -1) {
			part := func(name string) string { return strings.TrimSpace(match[pattern.SubexpIndex(name)]) }
			if line, _ := strconv.Atoi(part("line")); filepath.Base(part("file")) == filepath.Base(path) {
				faults = append(faults, &syntax.Error{File: path, Line: line, Message: syntax.Printable(part("message"))})
			}
		}
	}
	return faults
}
