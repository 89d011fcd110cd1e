package assemble

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// MaxErrors bounds the errors that are listed. A file with more is seldom assembly at all.
const MaxErrors = 100

// faults holds the first error in each statement.
type faults struct {
	byStatement map[int]error
	seen        map[string]bool // a macro or .rept repeats its lines' errors
	count       int             // with those repeats
}

// report notes an error, if there is one, and says whether to go on looking for more.
func (a *assembler) report(statement int, err error) bool {
	if err != nil && a.faults.byStatement[statement] == nil {
		if a.faults.seen == nil {
			a.faults = faults{byStatement: map[int]error{}, seen: map[string]bool{}}
		}
		if placed := a.ErrorIn(statement, err); !a.faults.seen[placed.Error()] {
			a.faults.byStatement[statement], a.faults.seen[placed.Error()] = placed, true
		}
		a.faults.count++
	}
	return len(a.faults.byStatement) < MaxErrors && a.faults.count < 10*MaxErrors
}

// errors returns all that were reported, in the source's order. Unless complete, there may be more.
func (f *faults) errors(complete bool) error {
	var all []error
	for _, statement := range slices.Sorted(maps.Keys(f.byStatement)) {
		all = append(all, f.byStatement[statement])
	}
	switch {
	case !complete:
		all = append(all, fmt.Errorf("there are too many errors to look for more; the limit is %d", MaxErrors))
	case len(all) == 1:
		return all[0]
	}
	return errors.Join(all...)
}
