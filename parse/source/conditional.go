package source

import (
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// condition is an open .if.
type condition struct {
	start   piece
	active  bool // this arm is being assembled
	settled bool // no later arm will be
}

// skipping reports whether the lines now being read are left out.
func (r *sourceReader) skipping() bool {
	return len(r.conditions) > 0 && !r.conditions[len(r.conditions)-1].active
}

// conditional handles .if, its kin, .else, .elseif and .endif.
func (r *sourceReader) conditional(p piece, name, arguments string) (handled bool, err error) {
	switch {
	case strings.HasPrefix(name, ".if"):
		if len(r.conditions) == syntax.MaxNesting {
			return true, fmt.Errorf("conditionals nest deeper than the limit of %d", syntax.MaxNesting)
		}
		r.conditions = append(r.conditions, condition{start: p, settled: r.skipping()})
	case name != ".else" && name != ".elseif" && name != ".endif":
		return false, nil
	case len(r.conditions) == 0:
		return true, fmt.Errorf("%s has no .if before it", name)
	case name == ".endif":
		r.conditions = r.conditions[:len(r.conditions)-1]
		return true, nil
	}
	open := &r.conditions[len(r.conditions)-1]
	if open.active = false; !open.settled {
		open.active, err = r.holds(name, arguments)
		open.settled = open.active
	}
	return true, err
}

func (r *sourceReader) holds(name, arguments string) (bool, error) {
	switch name {
	case ".else":
		return true, nil
	case ".ifdef", ".ifndef", ".ifnotdef":
		r.configurable = r.configurable || !r.isDefined(arguments)
		return r.isDefined(arguments) == (name == ".ifdef"), nil
	case ".ifb", ".ifnb":
		return (arguments == "") == (name == ".ifb"), nil
	case ".ifc", ".ifnc", ".ifeqs", ".ifnes":
		a, b, _ := strings.Cut(arguments, ",")
		return (strings.Trim(a, " \t'\"") == strings.Trim(b, " \t'\"")) == (name == ".ifc" || name == ".ifeqs"), nil
	}
	comparison, ok := map[string]string{
		".if": "!=", ".elseif": "!=", ".ifne": "!=", ".ifeq": "==", ".iflt": "<", ".ifle": "<=", ".ifgt": ">", ".ifge": ">=",
	}[name]
	if !ok {
		return false, fmt.Errorf("%s is not a conditional", name)
	}
	value, err := r.evaluate(arguments)
	return syntax.ApplyBinary(comparison, value, 0) != 0, err
}
