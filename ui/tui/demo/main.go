// Demo makes the animation that opens the README. From the root of a checkout:
//
//	go run ./ui/tui/demo
//
// It builds pipescope, runs it on a pseudo-terminal, presses the keys of the script below, and writes
// the screens as an SVG that plays by itself.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const (
	output        = "docs/images/demo.svg"
	columns, rows = 120, 36

	// How long a screen is shown.
	beat  = 450 * time.Millisecond
	look  = 1500 * time.Millisecond
	study = 3500 * time.Millisecond

	right = "\x1b[C"
)

// scene is one run of the explorer.
type scene struct {
	arguments []string
	shots     []shot
}

// shot is a screen, and how to come to it.
type shot struct {
	keys    string
	awaited string // text that is on the screen once the work for it is done
	caption string // empty to keep the last
	shown   time.Duration
}

// steps goes forward from a cycle, one at a time.
func steps(from, count int, shown time.Duration) (shots []shot) {
	for cycle := from + 1; cycle <= from+count; cycle++ {
		shots = append(shots, shot{keys: right, awaited: fmt.Sprintf("cycle %d of", cycle), shown: shown})
	}
	return shots
}

func script() []scene {
	return []scene{
		{[]string{"testdata/dot.s", "--cpu", "skylake"}, slices.Concat(
			[]shot{{"", "accumulators", "A loop on a real core: what limits it, and why each instruction waits", study}},
			steps(17, 9, beat),
			[]shot{{"4", "× as fast", "What would fix it: each what-if is simulated", study}},
		)},
		{[]string{"ui/lessons/examples/02-load-use.s"}, slices.Concat(
			[]shot{{"2", "limited by", "The textbook's datapath, with the values on its wires", look}},
			steps(1, 6, look),
		)},
		{[]string{"testdata/format1/lookup.rec", "--cpu", "znver3"}, []shot{
			{"", "What if:", "A recording of a real run: where its cycles went", study},
			{"\r", "Why is", "One key leads from the costliest line to a typical stall of it", study},
		}},
	}
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("demo: ", err)
	}
}

func run() error {
	folder, err := os.MkdirTemp("", "demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	binary := filepath.Join(folder, "pipescope")
	if said, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("building pipescope: %w\n%s", err, said)
	}
	var frames []frame
	for _, s := range script() {
		filmed, err := film(binary, s)
		if err != nil {
			return err
		}
		frames = append(frames, filmed...)
	}
	return os.WriteFile(output, animate(frames), 0o666)
}
