package object

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/pipescope/pipescope/parse/binary/symbol"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

var sources = judge.Files{
	"mix.h": "static inline int twice(int x) { return x * x + 3; }\nstatic inline int mix(int x) {\n  return twice(x) ^ x >> 3;\n}\n",
	"a.c": `#include "mix.h"
int puts(const char *), abs2(int), unused(int);
__attribute__((noinline)) static int sum(int *a, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += mix(a[i]);
  return total;
}
int entry(int *a, int n) { return puts("a") + abs2(sum(a, n)); }
int __entry(int *, int) __attribute__((alias("entry")));
__attribute__((visibility("hidden"))) int unused(int x) { return mix(x) * mix(x + 1); }
`,
}

const library = " -O1 -shared -fPIC -nostdlib -fasynchronous-unwind-tables -ffunction-sections -ffile-prefix-map=$PWD=. " +
	"-Wl,--gc-sections,-z,max-page-size=4096 a.c -o a.so"

func write(t testing.TB, path, data string) string {
	if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) *File {
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func functionNames(f *File) (names []string) {
	for _, s := range f.functions() {
		names = append(names, s.value.Name)
	}
	return names
}

// places prints what PlacesAt says as llvm-symbolizer does, which also prints unknown lines.
func places(f *File, address uint64) string {
	found, _ := f.PlacesAt(address)
	var text []string
	for _, p := range found {
		text = append(text, fmt.Sprint(filepath.Base(p.Path), ":", p.Line))
	}
	return strings.Join(text, " ")
}

func symbolized(answer string) string {
	var text []string
	for _, m := range regexp.MustCompile(`(?m)([^/\n]+:[1-9]\d*):\d+$`).FindAllStringSubmatch(answer, -1) {
		text = append(text, m[1])
	}
	return strings.Join(text, " ")
}

func TestLinesAndStubsAreAsLLVMSays(t *testing.T) {
	answers := judge.For(t)
	for _, compiler := range []string{
		"gcc -g", "gcc -gdwarf-4 -gz -fcf-protection -Wl,-z,ibtplt", "clang-22 -g -fuse-ld=lld-22 -gz=zstd",
		"aarch64-linux-gnu-gcc -g", "riscv64-linux-gnu-gcc -g",
	} {
		binary := judge.Files{"a.so": answers.Shell(t, compiler+library+" && cat a.so", "", sources)}
		f := open(t, write(t, filepath.Join(t.TempDir(), "a.so"), binary["a.so"]))
		if names := functionNames(f); !slices.Contains(names, "entry") || slices.Contains(names, "__entry") || f.Stripped() {
			t.Errorf("%s: the functions are %q", compiler, names)
		}
		var addresses []uint64
		for _, s := range f.Symbols() {
			for at := range s.Size {
				addresses = append(addresses, s.Address+at)
			}
		}
		said := strings.Split(answers.Shell(t, "llvm-symbolizer-22 -f=none -e a.so", strings.ReplaceAll(strings.Trim(fmt.Sprint(addresses), "[]"), " ", "\n")+"\n", binary), "\n\n")
		deepest := 0
		for i, address := range addresses {
			got := places(f, address)
			if _, until := f.PlacesAt(address); got != symbolized(said[i]) || places(f, until-1) != got {
				t.Errorf("%s: %#x, until %#x, is at %q; want %q", compiler, address, until, got, symbolized(said[i]))
			}
			deepest = max(deepest, strings.Count(got, ":"))
		}
		if into, _ := f.Inlined(symbol.Parse("twice")); into != "sum" || deepest != 3 {
			t.Errorf("%s: twice is inlined into %q, %d deep", compiler, into, deepest)
		}
		tool := strings.NewReplacer("gcc", "objdump", "clang-22", "objdump").Replace(strings.Fields(compiler)[0])
		stubs := regexp.MustCompile(`(\w+) <(\w+@plt)>:`).FindAllStringSubmatch(answers.Shell(t, tool+" -d a.so", "", binary), -1)
		for _, m := range stubs {
			address, _ := strconv.ParseUint(m[1], 16, 64)
			if s, _ := f.FunctionAt(address + 4); s == nil || s.Name != m[2] || s.Address != address {
				t.Errorf("%s: %s is taken for %v", compiler, m[0], s)
			}
		}
		if len(stubs) != 2 {
			t.Errorf("%s: objdump finds %d stubs", compiler, len(stubs))
		}
	}
}

func TestAStrippedFileKeepsItsRangesAndFindsItsOwnDebuggingFile(t *testing.T) {
	answers := judge.For(t)
	for _, id := range []string{"sha1", "none"} {
		build := func(flags, file string) string {
			const split = " && objcopy --only-keep-debug a.so a.debug && objcopy -S --add-gnu-debuglink=a.debug a.so && cat "
			return answers.Shell(t, "gcc -g -Wl,--build-id="+id+library+flags+split+file, "", sources)
		}
		dir := t.TempDir()
		path := write(t, filepath.Join(dir, "a.so"), build("", "a.so"))
		write(t, filepath.Join(dir, "a.debug"), build(" -O2", "a.debug"))
		stripped := open(t, path)
		if names := functionNames(stripped); !stripped.Stripped() || stripped.HasDWARF() || !slices.Equal(names[len(names)-2:], []string{"", "entry"}) {
			t.Fatalf("with another build's debugging file, the functions are %q", names)
		}
		write(t, filepath.Join(dir, "a.debug"), build("", "a.debug"))
		whole := open(t, path)
		sum := whole.Symbols()[0]
		if got, _ := stripped.FunctionAt(sum.Address); sum.Name != "sum" || got == nil || got.Size != sum.Size || !strings.HasPrefix(places(whole, sum.Address), "a.c:") {
			t.Errorf("%v, at %q, is %v when stripped", sum, places(whole, sum.Address), got)
		}
	}
}

func TestLabelsAreFunctionsOnlyOutsideOthers(t *testing.T) {
	const source = ".globl first, third\n.type first,@function\nfirst: nop\ninner: ret\nsecond: nop\nret\n.type second,@function\n.size second,2\nthird: ret\n"
	binary := judge.For(t).Shell(t, "gcc -shared -nostdlib -xassembler - -o a.so && cat a.so", source, nil)
	f := open(t, write(t, filepath.Join(t.TempDir(), "a.so"), binary))
	var got []string
	for _, s := range f.functions() {
		got = append(got, fmt.Sprint(s.value.Name, " ", s.value.Size))
	}
	if want := []string{"first 2", "second 2", "third 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStrippedGoProgramHasItsNamesAndLines(t *testing.T) {
	const source = "package main\n\nfunc tiny(n int) int { return n * n }\n\n//go:noinline\nfunc work(n int) int { return tiny(n+1) + 1 }\n\nfunc main() { println(work(3)) }\n"
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.go"), source)
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", "a", "a.go")
	build.Dir, build.Env = dir, append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	f := open(t, filepath.Join(dir, "a"))
	start, _ := f.FunctionAt(f.Entry)
	i := slices.IndexFunc(f.Symbols(), func(s Symbol) bool { return s.Name == "main.work" })
	if start == nil || start.Name != "_rt0_amd64_linux" || start.Address != f.Entry || i < 0 {
		t.Fatalf("it starts in %v, and main.work is symbol %d", start, i)
	}
	_, tiny := f.Inlined(symbol.Parse("tiny"))
	_, work := f.Inlined(symbol.Parse("main.work"))
	if got := places(f, f.Symbols()[i].Address); got != "a.go:6" || !tiny || work {
		t.Errorf("main.work starts at %q; inlined: %v, %v", got, tiny, work)
	}
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		dir: "is not an ELF file", write(t, filepath.Join(dir, "script"), "#!/bin/sh\n"): "script is not an ELF file",
		write(t, filepath.Join(dir, "cut"), "\x7fELF\x02\x01\x01"): "cut is damaged",
	} {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	kept, _ := filepath.Glob("testdata/judged/*.zst")
	for _, path := range kept {
		packed, _ := os.ReadFile(path)
		answers, _ := zstd.DecodeTo(nil, packed)
		for _, binary := range strings.Split(string(answers), elf.ELFMAG)[1:] {
			f.Add(elf.ELFMAG + binary)
		}
	}
	path := filepath.Join(f.TempDir(), "a.so")
	f.Fuzz(func(t *testing.T, data string) {
		file, err := Open(write(t, path, data))
		if err != nil {
			return
		}
		defer file.Close()
		file.Inlined(symbol.Parse("twice"))
		for _, s := range file.functions() {
			_, end := file.FunctionAt(s.from)
			if _, until := file.PlacesAt(s.from); s.from < 1<<64-1 && min(end, until) <= s.from {
				t.Errorf("what is said of %#x ends at %#x and %#x", s.from, end, until)
			}
		}
	})
}
