// Package host times code on this computer.
//
// Calibrate runs small probes, each of which one part of the core limits, and turns their timings into
// a machine file. It needs no performance counters: a chain of additions says how long a cycle is.
// Other programs, and other tenants of a shared host, only ever make a probe slower. So the probes are
// short, take turns for a few seconds, and keep their least times.
package host

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa/aarch64"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/machines/spec"
)

// Calibrate probes this computer for about as long as it is given, and returns a machine file. It calls
// progress now and then with the share of that time that has passed.
func Calibrate(ctx context.Context, duration time.Duration, progress func(done float64)) (string, error) {
	if !hasProbes {
		return "", fmt.Errorf("calibrate needs an x86-64 or AArch64 processor, and this is %s\n`pipescope machines NAME` prints a machine file to fill in by hand", runtime.GOARCH)
	}
	name, core, err := hostCore()
	if err != nil {
		return "", err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	b := newBench(&core.Hierarchy)
	for start := time.Now(); ; {
		b.round()
		done := float64(time.Since(start)) / float64(duration)
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		} else if done >= 1 {
			return machineFile(name, figuresOf(&b.timings, b.footprints, core)), nil
		}
		progress(done)
	}
}

// hostCore returns the built-in core that is nearest to this computer's, with what the system says of its caches and pages.
func hostCore() (string, *spec.Core, error) {
	arch := x86.Arch
	if runtime.GOARCH == "arm64" {
		arch = aarch64.Arch
	}
	m, err := machines.Load(machines.Default(arch), false, arch)
	if err != nil {
		return "", nil, err
	}
	core := m.Spec.(*spec.Core)
	// The firmware of some Arm servers leaves out the cache that their cores share.
	if caches := machines.HostCaches(); len(caches) >= 2 {
		core.L1D.Shape, core.L2.Shape = caches[0], caches[1]
		if len(caches) > 2 {
			core.L3.Shape = caches[2]
		} else if arch == x86.Arch {
			core.L3.Size = 0
		}
	}
	core.L3.Size = min(core.L3.Size, spec.LargestCache)
	core.TLB.Page, core.TLB.Nested = os.Getpagesize(), machines.HostIsVirtual()
	return m.Name, core, nil
}

func machineFile(extends string, figures []figure) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# This computer, as `pipescope calibrate` measured it. Load it with --cpu FILE.toml.\n"+
		"# Times are in core cycles. `pipescope machines FILE.toml` explains every setting.\n"+
		"format = %d\nextends = %q\nsource = \"calibrated\"\n", spec.FileFormat, extends)
	last := ""
	for _, f := range figures {
		table, key, _ := strings.Cut(f.key, ".")
		if table != last {
			fmt.Fprintf(&b, "\n[%s]\n", table)
		}
		last = table
		fmt.Fprintf(&b, "%-24s # %s\n", fmt.Sprint(key, " = ", f.value), f.how)
	}
	return b.String()
}
