//go:build judge

package execute

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/execute/linked"
)

// Static glibc executables print and end as they do under qemu. They are too large to keep.
func TestExecutablesAgreeWithQEMU(t *testing.T) {
	const input = "5 -3 99 12\n"
	for _, triple := range []string{"riscv64-linux-gnu", "mips-linux-gnu", "mipsel-linux-gnu", "mips64-linux-gnuabi64", "mips64el-linux-gnuabi64"} {
		t.Run(triple, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "a.out")
			if out, err := exec.Command(triple+"-gcc", "-O2", "-static", "testdata/c/library.c", "-lm", "-o", path).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			arch, _, _ := strings.Cut(triple, "-")
			qemu := exec.Command("qemu-"+arch, path, "last")
			qemu.Stdin = strings.NewReader(input)
			want, err := qemu.Output()
			if len(want) == 0 {
				t.Fatal(err)
			}
			contents, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			file, o := &syntax.File{Name: path, Syntax: linked.Syntax(contents), Executable: string(contents)}, Options{}
			o.Arguments = []string{"last"}
			status, err := Run(context.Background(), file, o, NewInput(strings.NewReader(input)), &got, &got)
			if err != nil || got.String() != string(want) || status != qemu.ProcessState.ExitCode() {
				t.Errorf("got status %d (%v) and\n%s\nwant %d and\n%s", status, err, &got, qemu.ProcessState.ExitCode(), want)
			}
		})
	}
}
