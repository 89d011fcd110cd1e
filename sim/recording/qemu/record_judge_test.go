//go:build judge && linux

package qemu

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pipescope/pipescope/parse/binary/disasm"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
)

func shell(t *testing.T, dir, command string) string {
	t.Helper()
	testdata, _ := filepath.Abs("testdata")
	run := exec.Command("sh", "-c", strings.ReplaceAll(command, "testdata", testdata))
	run.Dir = dir
	output, err := run.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// ran is one run of an instruction.
type ran struct {
	pc      uint64
	text    string
	touched []touch
}

type touch struct {
	address, size uint64
	mode          recording.Mode
}

type result struct {
	capture.Outcome
	*recording.File
	output string
	path   []ran
}

func record(ctx context.Context, t *testing.T, options capture.Options, arguments ...string) (r result) {
	t.Helper()
	dir := t.TempDir()
	shell(t, dir, "echo y > in")
	in, _ := os.Open(filepath.Join(dir, "in"))
	out, _ := os.Create(filepath.Join(dir, "out"))
	defer in.Close()
	defer out.Close()
	var file bytes.Buffer
	options.Calls, options.Limit = max(options.Calls, 1), cmp.Or(options.Limit, DefaultLimit)
	outcome, err := Record(ctx, &capture.Job{Options: options, Path: arguments[0], Args: arguments, Files: [3]*os.File{in, out, os.Stderr}, Out: &file})
	if err == nil {
		r.File, err = recording.Open("a.rec", bytes.NewReader(file.Bytes()), int64(file.Len()))
	}
	if err != nil {
		t.Fatal(err)
	}
	r.Outcome, r.output = outcome, shell(t, dir, "cat out")
	for _, window := range r.File.Windows {
		for _, part := range window.Timed {
			var path recording.Path
			if err := r.Path(part, &path); err != nil {
				t.Fatal(err)
			}
			r.add(path)
		}
	}
	return r
}

func (r *result) add(path recording.Path) {
	word := func() (w uint64) {
		w, path.Words = path.Words[0], path.Words[1:]
		return w
	}
	for _, id := range path.Blocks {
		pc := r.Blocks[id].Address
		for _, in := range r.Blocks[id].Instructions {
			run := ran{pc: pc}
			run.text, _, _ = disasm.Disassemble(disasm.Set(r.Arch), pc, []byte(in.Bytes))
			for _, access := range in.Accesses {
				touched := touch{word(), uint64(access.Size), access.Mode}
				if access.Size == 0 {
					touched.size = word()
				}
				run.touched = append(run.touched, touched)
			}
			r.path, pc = append(r.path, run), pc+uint64(len(in.Bytes))
		}
	}
}

func (r *result) function(pc uint64) string {
	if i := slices.IndexFunc(r.Symbols, func(s recording.Symbol) bool { return s.From <= pc && pc < s.To }); i >= 0 {
		return r.Symbols[i].Name
	}
	return ""
}

// bytesOf is the memory that was touched.
func bytesOf(touched []touch, modes recording.Mode) map[uint64]bool {
	set := map[uint64]bool{}
	for _, t := range touched {
		for i := uint64(0); i < t.size && t.mode&modes != 0; i++ {
			set[t.address+i] = true
		}
	}
	return set
}

// Since qemu 8.1 a program's addresses vary from run to run, unless this is run under setarch -R.
func TestThePathAndAddressesAreThoseThatAPluginSees(t *testing.T) {
	for _, c := range []struct{ guest, flags, cpu string }{
		{"aarch64", "-O2", "max"}, {"aarch64", "-O3 -static -march=armv8.2-a+sve", "max"}, {"aarch64", "-O3 -static", "cortex-a72"},
		{"riscv64", "-O2", "rv64"}, {"riscv64", "-O2 -static -march=rv64gcv", "rv64,v=true,vext_spec=v1.0,vlen=256"},
	} {
		t.Run(c.guest+" "+c.flags, func(t *testing.T) {
			dir := t.TempDir()
			program := filepath.Join(dir, "a.out")
			t.Setenv("QEMU_CPU", c.cpu)
			shell(t, dir, fmt.Sprintf("%s-linux-gnu-gcc %s testdata/mixed.c -lm", c.guest, c.flags))
			var theirs []byte
			for version := 1; theirs == nil && version < 10; version++ { // qemu takes only some
				shell(t, dir, fmt.Sprintf("gcc -shared -fPIC -DVERSION=%d testdata/plugin.c -o plugin.so", version))
				run := exec.Command("qemu-"+c.guest, "-L", "/usr/"+c.guest+"-linux-gnu", "-plugin", "./plugin.so", program)
				if run.Dir, run.Env = dir, os.Environ(); run.Run() == nil {
					theirs, _ = os.ReadFile(filepath.Join(dir, "touched"))
				}
			}
			ours, lines, exact := record(t.Context(), t, capture.Options{}, program), strings.Split(string(theirs), "\n")[1:], 0
			if len(lines) != len(ours.path) {
				t.Errorf("%d instructions are recorded, of %d", len(ours.path), len(lines))
			}
			for i, run := range ours.path[:min(len(lines), len(ours.path))] {
				var numbers []uint64
				for field := range strings.FieldsSeq(lines[i]) {
					n, _ := strconv.ParseUint(field, 16, 64)
					numbers = append(numbers, n)
				}
				var touched []touch
				for n := range slices.Chunk(numbers[1:], 3) {
					touched = append(touched, touch{n[0], n[1], recording.Mode(n[2])})
				}
				got, want := bytesOf(run.touched, recording.Load|recording.Store), bytesOf(touched, recording.Load|recording.Store)
				// Plugins miss some of what qemu does in its helpers, and a mask may leave out elements.
				inHelper := strings.HasPrefix(run.text, "dc ") || strings.Contains(run.text, "{ z") || run.text[0] == 'v' || syntax.HasPrefix(run.text, "cpy", "set")
				same := len(got) == len(want)
				for address := range want {
					same = same && got[address]
					inHelper = inHelper && (got[address] || len(got) == 0 && strings.Count(run.text, "z") > 2)
				}
				if run.pc != numbers[0] || !same && !inHelper {
					t.Fatalf("instruction %d is %x, %s, touching %x; the plugin says %s", i, run.pc, run.text, run.touched, lines[i])
				} else if same && len(want) > 0 {
					exact++
				}
			}
			t.Log(len(lines), "instructions, of which", exact, "touch just the same bytes;", ours.Outcome.Notes)
		})
	}
}

func TestACallIsRecordedWholeAndTheProgramRunsAsItWould(t *testing.T) {
	for _, guest := range []string{"aarch64", "riscv64"} {
		dir := t.TempDir()
		shell(t, dir, guest+"-linux-gnu-g++ -O2 -static -pthread testdata/habits.cc")
		for _, c := range []struct {
			habit, last, note string
			fills             int
		}{
			{"plain", "work", "", 1}, {"late", "work", "colder", 1}, {"recursion", "work", "", 2}, {"thread", "work", "", 1},
			{"signal", "work", "", 1}, {"jump", "longjmp", "", 1}, {"exception", "_Unwind_RaiseException", "", 1},
			{"fork", "_Fork", "forked", 1}, {"child", "work", "", 1}, {"descriptor", "work", "", 1}, {"crash", "work", "", 1},
		} {
			t.Run(guest+" "+c.habit, func(t *testing.T) {
				r := record(t.Context(), t, capture.Options{Function: "work"}, filepath.Join(dir, "a.out"), c.habit)
				var input string
				var cells uint64
				fmt.Sscanf(r.output, "%s %v\n", &input, &cells)
				if exit := map[bool]capture.Exit{false: {Status: 7}, true: {Signal: syscall.SIGUSR1}}[c.habit == "crash"]; input != "y" || r.Exit != exit || len(r.output) > 30 {
					t.Errorf("it printed %.80q, and %v", r.output, r.Exit)
				}
				stores := 0
				for _, run := range r.path {
					if len(run.touched) > 0 && r.function(run.pc) == "fill()" && run.touched[0].mode == recording.Store {
						if want := cells + uint64(stores*7%1000*8); run.touched[0].address != want {
							t.Fatalf("store %d is to %x, want %x", stores, run.touched[0].address, want)
						}
						stores++
					}
				}
				first, last, notes := r.function(r.path[0].pc), r.function(r.path[len(r.path)-1].pc), strings.Join(r.Outcome.Notes, " ")
				if first != "work" || !strings.Contains(last, c.last) || stores != 1000*c.fills || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
					t.Errorf("from %s to %s, with %d stores; %s", first, last, stores, notes)
				}
			})
		}
	}
}

func TestFunctionsOfLibrariesAndOfGo(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `
		echo 'int twice(int x) { return 2 * x; }' | aarch64-linux-gnu-gcc -O2 -shared -fPIC -xc - -o twice.so
		echo '#include <dlfcn.h>
		#include <string.h>
		int main(int n, char **a) {
			for (volatile int i = 0; i < 10000000; i++);
			return ((int (*)(int))dlsym(dlopen(a[1], RTLD_LAZY), "twice"))(strrchr(a[1], 46) != 0);
		}' | aarch64-linux-gnu-gcc -O2 -xc - -o c
		echo 'package main
		import "time"
		func deep(n int) (a [9]int) { if n > 0 { a = deep(n - 1) }; return a }
		//go:noinline
		func work() int { time.Sleep(time.Millisecond); return deep(200)[0] }
		func main() { work() }' > a.go && GOARCH=arm64 go build -o go a.go`)
	for _, c := range []struct{ program, function, first, last string }{
		{"c", "twice", "twice", "twice"}, {"c", "strrchr", "strrchr", "strrchr"}, {"go", "work", "main.work", "main.work"},
	} {
		r := record(t.Context(), t, capture.Options{Function: c.function}, filepath.Join(dir, c.program), filepath.Join(dir, "twice.so"))
		if first, last := r.function(r.path[0].pc), r.path[len(r.path)-1]; first != c.first || r.function(last.pc) != c.last || last.text != "ret" {
			t.Errorf("%s runs from %s to %s in %s", c.function, first, last.text, r.function(last.pc))
		}
	}
}

func TestARecordingStopsAtItsLimitOrWhenAsked(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "riscv64-linux-gnu-g++ -O2 -static -pthread testdata/habits.cc")
	program := filepath.Join(dir, "a.out")
	if r := record(t.Context(), t, capture.Options{Limit: 30_000}, program, "late"); len(r.path) != 30_000 || r.Exit.Status != 7 || len(r.Outcome.Notes) != 1 {
		t.Errorf("%d instructions, and it %v; %q", len(r.path), r.Exit, r.Outcome.Notes)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if r := record(ctx, t, capture.Options{}, program, "late"); len(r.path) >= DefaultLimit || r.Exit.Status != 7 || r.CutOff {
		t.Errorf("%d instructions, and it %v", len(r.path), r.Exit)
	}
}
