//go:build !unix

package compile

import "os/exec"

// stopWhole leaves cancelling to end only the driver, on a system without process groups.
func stopWhole(*exec.Cmd) {}
