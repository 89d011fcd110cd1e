// Package grade marks students' programs against a teacher's file of cases.
//
// A submission is assembled once. Each case then runs it from a fresh start, up to three times:
// at full speed, for its results; a step at a time, to watch its calls; and on the teacher's
// machine, for its cycles. A submission is a stranger's text, so it is graded in a worker process
// and within limits that are counted, not timed, and so give the same marks on every computer.
package grade

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Limits on a grading file.
const (
	MaxSpecBytes = 16 << 20
	MaxCases     = 1000
)

// Limits on a submission. Passing one fails it, or the case.
const (
	MaxSourceBytes = 1 << 20 // of each file
	MaxFiles       = 1000    // in its folder
	MaxStatements  = 100_000
	MaxMemory      = 32 << 20 // of data, and again of what a case writes
	MaxOutput      = 1 << 20  // more than the case expects
	DefaultSteps   = 10_000_000
)

// Result is the marks of one submission. All its text but Path is safe to print, a line at a time.
type Result struct {
	Path  string
	Notes []string // what was assumed about the source
	Cases []CaseResult
	// Error says why pipescope could not grade it, through no known fault of the submission's.
	Error string
}

// CaseResult is what one case found.
type CaseResult struct {
	Name     string
	Points   float64 // earned
	Given    string  // its call and input, in brief
	Failures []Failure
	Hint     string // the teacher's, if it ran and failed

	Instructions, Cycles int64 // 0 if they were not counted to the end
}

// Failure is a check that did not pass.
type Failure struct {
	Check  string // the key of the grading file, or else source, fault, limit or setup
	Reason string
}

// Ran reports whether the program got as far as running, so that the case's inputs can matter.
func (f Failure) Ran() bool { return f.Check != "source" && f.Check != "setup" }

func (r Result) Passed() bool {
	return !slices.ContainsFunc(r.Cases, func(c CaseResult) bool { return !c.Passed() })
}

func (r Result) Points() (sum float64) {
	for _, c := range r.Cases {
		sum += c.Points
	}
	return sum
}

func (c CaseResult) Passed() bool { return len(c.Failures) == 0 }

// Points is what a submission can earn.
func (s *Spec) Points() (sum float64) {
	for _, c := range s.Cases {
		sum += c.Points
	}
	return sum
}

// namesFlag matches a hint about the command line, which is not the student's to change.
var namesFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z].* --[a-z]`) })

// failure makes an error fit to show a student: safe for a terminal, and short.
func failure(check string, err error) Failure {
	const mostLines, mostRunes = 24, 400
	var lines []string
	for line := range strings.SplitSeq(err.Error(), "\n") {
		if len(lines) == mostLines {
			lines = append(lines, "…")
			break
		}
		if len(lines) > 0 && namesFlag().MatchString(line) {
			continue
		}
		if runes := []rune(line); len(runes) > mostRunes {
			line = string(runes[:mostRunes]) + "…"
		}
		lines = append(lines, syntax.Printable(line))
	}
	return Failure{check, strings.Join(lines, "\n")}
}

func because(check, reason string) Failure { return failure(check, errors.New(reason)) }

// result is that of a case with some failures, or none.
func (c *Case) result(failures ...Failure) CaseResult {
	r := CaseResult{Name: c.Name, Points: c.Points, Given: c.given(), Failures: failures}
	if len(failures) > 0 {
		if r.Points = 0; failures[0].Ran() {
			r.Hint = syntax.Printable(c.hint)
		}
	}
	return r
}

// given describes what a case starts from, so that a student can try it.
func (c *Case) given() string {
	var parts, arguments []string
	for _, v := range c.arguments {
		arguments = append(arguments, v.String())
	}
	if c.call != "" {
		parts = append(parts, c.call+"("+strings.Join(arguments, ", ")+")")
	}
	if c.words != nil {
		parts = append(parts, "arguments "+excerpt(strings.Join(c.words, " "), 0))
	}
	for _, b := range c.before {
		parts = append(parts, b.name+" = "+b.value.String())
	}
	if c.stdin != "" {
		parts = append(parts, "input "+excerpt(c.stdin, 0))
	}
	return syntax.Printable(strings.Join(parts, "; "))
}

// failRest fails the cases that a result does not have yet.
func (s *Spec) failRest(r *Result, f Failure) {
	for i := len(r.Cases); i < len(s.Cases); i++ {
		r.Cases = append(r.Cases, s.Cases[i].result(f))
	}
}
