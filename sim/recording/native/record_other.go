//go:build !(linux && amd64)

package native

import (
	"context"
	"fmt"
	"runtime"

	"github.com/pipescope/pipescope/sim/recording/capture"
)

// Record says what it needs.
func Record(_ context.Context, job *capture.Job) (capture.Outcome, error) {
	return capture.Outcome{}, fmt.Errorf("%s cannot be recorded on %s/%s\n"+
		"record needs x86-64 Linux or, for an AArch64 or RISC-V Linux program, any Linux with qemu-user; a recording made there opens here",
		job.Args[0], runtime.GOOS, runtime.GOARCH)
}
