package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/ui/report/catalogue"
)

func machinesCommand() *cli.Command {
	var settings []string
	var likeLLVMMCA bool
	return &cli.Command{
		Name:      "machines",
		ArgsUsage: "[NAME]",
		Usage:     "List the machines, or print one as a machine file to edit",
		UsageText: `  pipescope machines skylake > wide.toml
  pipescope dot.s --cpu wide.toml`,
		ArgValidator: arguments(0, 1),
		Flags: []cli.Flag{
			repeated(&settings, "set", "change one of the machine's settings: `KEY=VALUE`"),
			&cli.BoolFlag{Name: "like-llvm-mca", Destination: &likeLLVMMCA, Usage: "leave out the refinements that llvm-mca lacks"},
		},
		Action: func(_ context.Context, cmd *cli.Command) error {
			names := cmd.Args().Slice()
			if len(names) == 0 {
				return catalogue.Write(os.Stdout)
			}
			m, err := machines.Load(names[0], likeLLVMMCA)
			if err == nil {
				m, err = m.With(settings...)
			}
			if err == nil {
				_, err = fmt.Print(m.File())
			}
			return err
		},
	}
}
