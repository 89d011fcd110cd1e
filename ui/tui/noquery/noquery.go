// Package noquery stops Bubble Tea from asking the terminal for its background colour when
// it is imported, which blocks every command for five seconds on a terminal that does not
// answer.
//
// The question is skipped when CI is set, so this package sets it for the length of package
// initialisation. Go initialises a package as soon as its imports are ready, in order of
// import path. This one must therefore import only os: Bubble Tea also waits for os/signal,
// which sorts later.
package noquery

import "os"

const (
	variable = "CI"
	marker   = "pipescope"
)

// wasEmpty tells a variable that was set to nothing from one that was not set.
var wasEmpty bool

func init() {
	if value, set := os.LookupEnv(variable); value == "" {
		wasEmpty = set
		os.Setenv(variable, marker)
	}
}

// Restore undoes the change to the environment. It is the first thing that main calls.
func Restore() {
	if wasEmpty {
		os.Setenv(variable, "")
	} else if os.Getenv(variable) == marker {
		os.Unsetenv(variable)
	}
}
