package cpp

import (
	"fmt"
	"strings"
)

// condition is an open #if.
type condition struct {
	line    int
	active  bool // this arm is being read
	settled bool // no later arm will be
	final   bool // this arm is the #else
}

func (r *reader) skipping() bool {
	return len(r.conditions) > 0 && !r.conditions[len(r.conditions)-1].active
}

// conditional handles #if, #else, #endif and their kin.
func (p *preprocessor) conditional(name string, arguments []token) (handled bool, err error) {
	r := p.file
	switch name {
	case "if", "ifdef", "ifndef":
		if len(r.conditions) == MaxNesting {
			return true, fmt.Errorf("conditionals nest deeper than the limit of %d", MaxNesting)
		}
		if p.Conditional == 0 && !r.System {
			p.Conditional = p.line
		}
		r.conditions = append(r.conditions, condition{line: p.line, settled: r.skipping()})
	case "elif", "elifdef", "elifndef", "else", "endif":
		if len(r.conditions) == 0 {
			return true, fmt.Errorf("#%s has no #if before it", name)
		}
	default:
		return false, nil
	}
	open := &r.conditions[len(r.conditions)-1]
	switch {
	case name == "endif":
		r.conditions = r.conditions[:len(r.conditions)-1]
	case open.final:
		err = fmt.Errorf("#%s follows the #else", name)
	case open.settled:
		open.active, open.final = false, name == "else"
	default:
		open.active, err = p.holds(name, arguments)
		open.settled, open.final = open.active, name == "else"
	}
	return true, err
}

func (p *preprocessor) holds(directive string, arguments []token) (bool, error) {
	switch {
	case directive == "else":
		return true, nil
	case strings.HasSuffix(directive, "def"):
		name, err := macroName(arguments)
		return p.isDefined(name) != strings.HasSuffix(directive, "ndef"), err
	}
	return p.evaluate(arguments)
}
