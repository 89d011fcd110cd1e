//go:build judge

package schedule

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/job"
)

var scrambles = flag.Int("scrambles", 1, "rewrites of each compiler's output")

// toolchain is a target, with the flags to try beyond the optimisation levels.
type toolchain struct{ arch, cpu, runner, variants string }

func toolchains() []toolchain {
	return []toolchain{
		{"x86_64", "skylake", "", "-O3 -march=native,-O2 -masm=intel -g"},
		{"aarch64", "cortex-a55", "qemu-aarch64 -cpu max", "-O3 -march=armv9-a,-O2 -g -mno-outline-atomics -mbranch-protection=standard"},
		{"riscv64", "sifive-u74", "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0", "-O3 -march=rv64gcv_zba_zbb,-O2 -msave-restore -fno-pic"},
	}
}

func TestCompilerOutputRunsTheSame(t *testing.T) {
	for _, target := range toolchains() {
		for _, compiler := range []string{target.arch + "-linux-gnu-gcc", "clang-22 --target=" + target.arch + "-linux-gnu"} {
			for flags := range strings.SplitSeq("-O0,-O1,-O2 -fPIC,-Os,-O3,"+target.variants, ",") {
				t.Run(strings.Join([]string{target.arch, strings.TrimPrefix(strings.Fields(compiler)[0], target.arch+"-linux-gnu-"), flags}, "/"), func(t *testing.T) {
					target.compare(t, compiler+" -w -fwrapv "+flags, "varied.c", "-lm -latomic")
					if target.runner == "" { // there is no C++ library for the others
						target.compare(t, compiler+" -w -fwrapv "+flags, "unwinding.cc", "-lstdc++")
					}
				})
			}
		}
	}
}

// Only gcc lets a load throw.
func TestLoadsThatThrow(t *testing.T) {
	for _, level := range []string{"-O1", "-O2", "-O3"} {
		toolchains()[0].compare(t, "x86_64-linux-gnu-gcc -fnon-call-exceptions "+level, "faulting.cc", "-lstdc++")
	}
}

// compare runs a program as compiled and as scrambled, each assembled by its own compiler.
func (target toolchain) compare(t *testing.T, compiler, file, library string) {
	dir := t.TempDir()
	shell := func(command string) string {
		var complaints strings.Builder
		cmd := exec.Command("sh", "-c", strings.ReplaceAll(command, "DIR", dir))
		cmd.Stderr = &complaints
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, &complaints)
		}
		return string(out)
	}
	run := func(source string) string {
		if err := os.WriteFile(filepath.Join(dir, "f.s"), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		return shell(strings.Replace(compiler, " -g", "", 1) + " -c DIR/f.s -o DIR/f.o && " +
			target.arch + "-linux-gnu-gcc -static DIR/f.o -o DIR/f " + library + " && timeout 20 " + target.runner + " DIR/f")
	}
	source := shell(compiler + " -S -o - testdata/" + file)
	want := run(source)
	for seed := range uint64(*scrambles) {
		after := scramble(t, source, job.Options{CPU: target.cpu}, rand.New(rand.NewPCG(seed, 0)))
		if got := run(after); got != want || after == source {
			t.Fatalf("%s, seed %d: got\n%swant\n%s", file, seed, got, want)
		}
	}
}
