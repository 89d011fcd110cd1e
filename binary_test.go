package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pipescope/pipescope/sim/simtest/judge"
)

// TestBinaries runs testdata/binaries.txtar beside the files that it needs built.
func TestBinaries(t *testing.T) {
	answers, built := judge.For(t), map[string]string{}
	for name, command := range map[string]string{
		"large.o": "as large.s -o out",
		"lines.o": "gcc -O1 -g -ffile-prefix-map=$PWD=. -c lines.c -o out",
		"gpu.o":   "echo s_endpgm | llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj -o out",
	} {
		built[name] = answers.Shell(t, command+" && cat out", "", judge.Files{
			"lines.c": "int f(int n) { int s = 1; while (n--) s *= n; return s; }\n",
			"large.s": `
.globl kernel, bulk
kernel: dec %rdi
jne kernel
ret
bulk: dec %rsi
jne bulk
.rept 210000
movabs $0x0101010101010101, %rax
.endr
ret
`})
	}
	testscript.Run(t, testscript.Params{Files: []string{"testdata/binaries.txtar"}, Setup: func(env *testscript.Env) error {
		for name, contents := range built {
			if err := os.WriteFile(filepath.Join(env.WorkDir, name), []byte(contents), 0o666); err != nil {
				return err
			}
		}
		return nil
	}})
}
