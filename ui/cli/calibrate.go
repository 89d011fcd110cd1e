package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/pipescope/pipescope/sim/host"
	"github.com/pipescope/pipescope/ui/interrupt"
)

func calibrateCommand() *cli.Command {
	return &cli.Command{
		Name:  "calibrate",
		Usage: "Measure this computer's caches and penalties, and print a machine file",
		UsageText: `  pipescope calibrate > host.toml
  pipescope server.rec --cpu host.toml`,
		ArgValidator: arguments(0, 0),
		Action: func(ctx context.Context, _ *cli.Command) error {
			ctx, catcher := interrupt.Catch(ctx)
			file, err := calibrate(ctx)
			if signal := catcher.Release(); signal != nil {
				return signal
			}
			if err == nil {
				_, err = fmt.Print(file)
			}
			return err
		},
	}
}

// calibrate shows its progress on a terminal.
func calibrate(ctx context.Context) (string, error) {
	const duration = 4 * time.Second
	progress := func(float64) {}
	if isTerminal(os.Stderr) {
		progress = func(done float64) { fmt.Fprintf(os.Stderr, "%spipescope: measuring, %.0f%% ", eraseLine, 100*done) }
		progress(0)
		defer os.Stderr.WriteString(eraseLine)
	}
	return host.Calibrate(ctx, duration, progress)
}
