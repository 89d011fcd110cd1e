//go:build judge

package compile

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each source multiplies in library code, which is inlined at its line 3.
func TestRealCompilers(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, map[string]string{
		"a.cc": "#include \"a.h\"\nlong product(long *p, long n) {\nreturn std::accumulate(p, p + n, 1L, std::multiplies<long>());\n}\n",
		"a.h":  "#include <functional>\n#include <numeric>\n",
		"a.rs": "mod other;\nfn product(p: &[i64]) -> i64 {\np.iter().product()\n}\n", "other.rs": "",
	})
	const accumulate = "a.cc:3 return std::accumulate(p, p + n, 1L, std::multiplies<long>());"
	for _, test := range []struct{ compiler, file, cpu, want, input string }{
		{"g++", "a.cc", "znver5", accumulate, "a.h"},
		{"g++", "a.cc", "neoverse-v2", accumulate, "a.h"},
		{"g++", "a.cc", "sifive-p670", accumulate, "a.h"},
		{"clang++-22", "a.cc", "skylake", accumulate, "a.h"},
		{"clang++-22", "a.cc", "apple-m1", accumulate, "a.h"},
		{"rustc", "a.rs", "sandybridge", "a.rs:3 p.iter().product()", "other.rs"},
	} {
		t.Run(test.compiler+"/"+test.cpu, func(t *testing.T) {
			if _, err := exec.LookPath(test.compiler); err != nil {
				t.Skip(err)
			}
			t.Setenv("CXX", test.compiler)
			result, f := read(t, Request{Path: filepath.Join(folder, test.file), CPU: test.cpu})
			if got := sourceOf(f, "mul"); got != test.want || len(result.Inputs) != 1 || filepath.Base(result.Inputs[0]) != test.input {
				t.Errorf("%s multiplies at %s, and reads %v", result.Command, got, result.Inputs)
			}
		})
	}
}

// The text has moved down a line and multiplies, which the file on disk does not.
func TestRealCompilersTakeUnsavedText(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, map[string]string{"a.c": "", "a.h": "typedef long word;\n", "a.rs": "", "other.rs": "pub type Word = i64;\n", "a.go": "package a\n"})
	for _, test := range []struct{ compiler, file, text, input string }{
		{"gcc", "a.c", "#include \"a.h\"\nword f(word a, word b) { return a * b; }\n", "a.h"},
		{"clang-22", "a.c", "\ufeff#include \"a.h\"\nword f(word a, word b) { return a * b; }\n", "a.h"},
		{"rustc", "a.rs", "mod other;\nfn f(a: other::Word, b: i64) -> i64 { a * b }\n", "other.rs"},
		{"go", "a.go", "package a\nfunc F(a, b int) int { return a * b }\n", ""},
	} {
		t.Run(test.compiler, func(t *testing.T) {
			if _, err := exec.LookPath(test.compiler); err != nil {
				t.Skip(err)
			}
			t.Setenv("CC", test.compiler)
			r := Request{Path: filepath.Join(folder, test.file), CPU: "skylake", Unsaved: []byte(test.text)}
			result, f := read(t, r)
			if got := sourceOf(f, "mul"); !strings.HasPrefix(got, test.file+":2") || test.input != "" && !slices.Equal(result.Inputs, []string{filepath.Join(folder, test.input)}) {
				t.Errorf("it multiplies at %s, and reads %v", got, result.Inputs)
			}
			r.Unsaved = []byte(strings.Replace(test.text, "a * b", "a * c", 1))
			_, err := LanguageOf(r.Path).Compile(t.Context(), r)
			if failed, ok := errors.AsType[*Error](err); !ok || len(failed.FaultsIn(r.Path)) != 1 || failed.FaultsIn(r.Path)[0].Line != 2 {
				t.Errorf("no error is placed on line 2: %v", err)
			}
		})
	}
}
