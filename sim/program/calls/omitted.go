package calls

import (
	"slices"

	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/words"
)

// Omitted is the work of callees that a path's figures lack.
type Omitted struct {
	Callees []string // each by its name, or else as "the call on line 7"
	LoopsIn []string // the callees whose loops run only once
}

// OmittedFrom gathers what a path lacks.
func OmittedFrom(path *program.Path) Omitted {
	o := Omitted{LoopsIn: path.Unrepeated}
	for _, left := range path.LeftOut {
		name := left.Name
		if name == "" {
			name = "the call on " + path.Code[0].File.NameLines(left.Line)
		}
		if !slices.Contains(o.Callees, name) {
			o.Callees = append(o.Callees, name)
		}
	}
	return o
}

// Any reports whether anything is lacking, so that the real pace is slower.
func (o Omitted) Any() bool { return o.Callees != nil || o.LoopsIn != nil }

// Clauses are what a verdict must add: "exp is left out".
func (o Omitted) Clauses() (clauses []string) {
	if len(o.Callees) == 1 {
		clauses = append(clauses, o.Callees[0]+" is left out")
	} else if o.Callees != nil {
		clauses = append(clauses, words.Few(o.Callees)+" are left out")
	}
	if o.LoopsIn != nil {
		clauses = append(clauses, "loops in "+words.Few(o.LoopsIn)+" run once")
	}
	return clauses
}

// NoGains says why no experiment is tried, or is empty if they can be.
func (o Omitted) NoGains() string {
	if o.Callees == nil {
		return ""
	}
	return "None is tried, as " + o.Clauses()[0] + "."
}
