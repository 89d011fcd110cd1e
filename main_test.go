package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pipescope/pipescope/sim/simtest/judge"
	"github.com/pipescope/pipescope/ui/tui/quiet"
)

func TestMain(m *testing.M) {
	quiet.Restore()
	testscript.Main(m, map[string]func(){"pipescope": main})
}

// TestCommands runs the scripts in testdata/script, in which $TESTDATA is that folder's parent.
func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *judge.Update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			testdata, err := filepath.Abs("testdata")
			if err != nil {
				return err
			}
			env.Setenv("TESTDATA", testdata)
			dot, err := os.ReadFile("testdata/dot.s")
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(env.WorkDir, "dot.s"), dot, 0o666)
		},
	})
}

// exits STATUS COMMAND... checks a command's exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if failed, ok := ts.Exec(args[1], args[2:]...).(interface{ ExitCode() int }); ok {
		status = failed.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("it exited with %d", status)
	}
}
