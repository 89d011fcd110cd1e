//go:build judge

package compile

import (
	"os/exec"
	"path/filepath"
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
