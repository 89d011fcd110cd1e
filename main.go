// Pipescope shows what a processor does with a piece of assembly, cycle by cycle.
package main

import (
	"os"

	"github.com/pipescope/pipescope/ui/cli"
	"github.com/pipescope/pipescope/ui/tui/quiet"
)

func main() {
	quiet.Restore()
	os.Exit(cli.Main(os.Args[1:]))
}
