//go:build !linux

package qemu

import (
	"context"
	"errors"

	"github.com/pipescope/pipescope/sim/recording/capture"
)

// Takes is false, as qemu-user runs Linux programs only on Linux.
func Takes(string) bool { return false }

// Record is never called.
func Record(context.Context, *capture.Job) (capture.Outcome, error) {
	return capture.Outcome{}, errors.ErrUnsupported
}
