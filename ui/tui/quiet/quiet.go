// Package quiet stops the explorer's libraries from probing their surroundings when they are
// imported, which every command would pay for. It changes the environment for the length of package
// initialisation:
//
//   - Bubble Tea asks the terminal for its background colour, and blocks for five seconds on one
//     that does not answer, unless CI is set.
//   - The clipboard library, which Bubbles' text input imports, searches the PATH for four programs.
//
// Go initialises a package as soon as its imports are ready, in order of import path. This one
// must therefore import only os: those two also wait for os/signal and os/exec, which sort later.
package quiet

import "os"

var (
	path      = os.Getenv("PATH")
	ci, hasCI = os.LookupEnv("CI")
)

func init() {
	if ci == "" {
		os.Setenv("CI", "pipescope")
	}
	if path != "" {
		os.Setenv("PATH", "")
	}
}

// Restore undoes the changes. It is the first thing that main calls.
func Restore() {
	if os.Setenv("CI", ci); !hasCI {
		os.Unsetenv("CI")
	}
	if path != "" {
		os.Setenv("PATH", path)
	}
}
