package parse

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/syntax"
)

// inFolder writes files, given as name and text in turn, and makes their folder "work" current.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	root := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, "work", files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "work"))
}

// operations lists a file's instructions, each with its place.
func operations(f *syntax.File) string {
	var parts []string
	for _, s := range f.Statements {
		if s.Kind == syntax.Operation {
			parts = append(parts, f.Number(s.Line)+" "+strings.Join(strings.Fields(s.Text), " "))
		}
	}
	return strings.Join(parts, " | ")
}

func TestIncludes(t *testing.T) {
	inFolder(t,
		"src/body.inc", "\ufeffadd a0,a0,a1\r\n.include \"deep/tail.s\"\r\n", "src/deep/tail.s", `.include "..\leaf.inc"`, "src/leaf.inc", "ret",
		"top.inc", "nop", "../lib/macros.inc", ".macro twice r\nslli \\r,\\r,1\n.endm\n.set N, 2",
		"src/regs.h", "#pragma once\n#define ACC a3\nli ACC, __LINE__", "../lib/regs.h", "li a4, 0", "src/x86.inc", "imul rax, rbx ; imul rbx, rbx")
	flags := syntax.Flags{Folders: []string{"../lib"}, Defines: []string{"FAST"}}
	for _, c := range []struct{ name, text, want string }{
		{"src/a.s", "nop\n.include \"body.inc\"\necall", "1 nop | body.inc:1 add a0,a0,a1 | leaf.inc:1 ret | 3 ecall"},
		{"src/a.s", ".rept 2\n.include \"top.inc\"\n.endr", "top.inc:1 nop | top.inc:1 nop"},
		{"src/a.s", ".include \"macros.inc\"\n.if N == 2\ntwice a0\n.else\n.include \"missing.s\"\n.endif", "3 slli a0,a0,1"},
		{"src/a.s", ".ifdef FAST\nli a0, FAST\n.endif", "2 li a0, 1"},
		{"src/a.S", "#include \"regs.h\"\n#include \"regs.h\"\n#include <regs.h>\nmv ACC, a0", "regs.h:3 li a3, 3 | ../lib/regs.h:1 li a4, 0 | 4 mv a3, a0"},
		{"src/a.S", "#if __riscv_xlen == 64\nld a0,0(a0)\n#else\nlw a0,0(a0)\n#endif", "2 ld a0,0(a0)"},
		{"src/a.S", "#define GO ldr x0, [x1]\n#ifdef __aarch64__\nGO\n#else\nGO; GO\n#endif", "3 ldr x0, [x1]"},
		{"src/a.s", "# if (i == j)\nli a0,1\n# else\n#ifdef FAST\nli a0,2\n#else\nli a0,3\n#endif", "2 li a0,1 | 5 li a0,2"},
		{"src/a.s", "#include <stdio.h>\n#if (i == j)\nli a0,1\n#else\nli a0,2\n#endif", "3 li a0,1 | 5 li a0,2"},
		{"src/a.S", "#define BOTH li a0,1 ; sfence.vma\nBOTH", "2 li a0,1 | 2 sfence.vma"},
		{"src/a.s", "#if N > 4\nli a0,1\n#endif", "2 li a0,1"},
		{"src/a.s", "#define N 4\n#if N > 4\nli a0,1\n#endif\nnop", "5 nop"},
		{"src/a.s", "#  if (FAST == 2)\nli a0,1\n#  endif\n#ifdef SLOW # why\nli a0,2\n#endif\nnop", "7 nop"},
		{"src/a.s", "# if 0\nli a0,1\n# endif\nnop", "4 nop"},
		{"src/a.s", "#if (SAFE)\ns_nop 4\n#endif\ns_endpgm", "4 s_endpgm"},
		{"src/a.s", "#define acc %rcx\nadd acc,%rax", "2 add %rcx,%rax"},
		{"src/a.s", "#define N 10\n#define add function\n#define t0 counter\n.eqv N 3\nadd t0,t0,N", "5 add t0,t0,3"},
		{"src/a.s", "#include \"leaf.inc\"\nnop", "leaf.inc:1 ret | 2 nop"},
		{"src/a.s", "#include \"regs.h\"\nnop", "regs.h:3 li a3, 3 | 2 nop"},
		{"src/a.S", "inc %rax ; negq %rsi", "1 inc %rax | 1 negq %rsi"},
		{"src/a.S", "# @pipescope 1\n# if it stalls, look here\nli a0,1", "3 li a0,1"},
		{"src/a.asm", "%define K 2\n%ifdef FAST\n%include \"x86.inc\"\n%else\nnop\n%endif\ntimes K inc rax", "x86.inc:1 imul rax, rbx | 7 inc rax | 7 inc rax"},
	} {
		f, err := ReadWith(flags, c.name, []byte(c.text))
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := filepath.ToSlash(operations(f)); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestAStrangersIncludesReadNothingPrivate(t *testing.T) {
	const secret = ".error SECRET"
	inFolder(t, "key.toml", secret, "../other/answer.s", secret, "arms.inc", "#ifdef X\nnop\n#endif", "twice.inc", "nop", "sub/twice.inc", "ret", "sub/a.inc", `.include "twice.inc"`, "loop.s", `.include "loop.s"`, "bad.inc", "nop\n.endm")
	outside, _ := filepath.Abs("../other/answer.s")
	for link, target := range map[string]string{"key.inc": "key.toml", "answer.s": outside, "door": "../other"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	for name, want := range map[string]string{
		"key.toml": "not named like assembly", "key.inc": "not named like assembly",
		"../other/answer.s": "lies outside", outside: "lies outside", "answer.s": "lies outside", "door/answer.s": "lies outside",
		"../other/none.s": "lies outside", "door/none.s": "lies outside", "none.s": "cannot find none.s",
	} {
		for file, directive := range map[string]string{"a.s": ".include", "a.S": "#include"} {
			_, err := Read(file, []byte("nop\n"+directive+` "`+name+`"`))
			if err == nil || !strings.HasPrefix(err.Error(), file+":2:") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("%s %s: %v", directive, name, err)
			}
		}
	}
	for name, want := range map[string]string{
		"arms.inc": "arms.inc:1: this line is for the C preprocessor", "sub/a.inc": filepath.FromSlash("sub/a.inc:1:1: twice.inc could be"),
		"loop.s": "loop.s:1:1: includes nest deeper", "bad.inc": "bad.inc:2:1: .endm closes nothing\n  .endm",
	} {
		if _, err := Read("a.s", []byte(`.include "`+name+`"`)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDirectivesThatChangeTheCode(t *testing.T) {
	for text, want := range map[string]string{
		"inc %rax\n.end\nanything at all":                        "1 inc %rax",
		".ent f\nmove $t0,$t1\n.end\nmove $t1,$t0":               "2 move $t0,$t1 | 4 move $t1,$t0",
		"inc %rax\n.nop":                                         "1 inc %rax | 2 nop",
		"global f\nf: add rax,1; add rbx,rax":                    "2 add rax,1",
		"add rax,1 ; add rbx,rax":                                "1 add rax,1",
		"add rax,1; add rbx,rax":                                 "1 add rax,1 | 1 add rbx,rax",
		".intel_syntax noprefix\ninc rax ; add rbx,1":            "2 inc rax | 2 add rbx,1",
		"%assign i 1\n%rep 2\nadd rax,i\n%assign i i+1\n%endrep": "3 add rax,1 | 3 add rax,2",
		".altmacro":            "f.s:1:1: .altmacro changes how macros are read",
		".att_syntax noprefix": "f.s:1:1: registers without %",
		"%use smartalign\n%macro push 2\nnop\n%endmacro\n%define ARG(n) n\ninc rax":     "6 inc rax",
		"%macro push 2\nnop\n%endmacro\npush rax":                                       "f.s:4:1: NASM's and MASM's macros",
		"inc rax\nIFDEF X\ninc rax\nENDIF":                                              "f.s:2:1: NASM's and MASM's macros",
		"S: inc rax\n%ifdef S\nnop\n%endif\n%define T\n%undef T\n%ifdef T\nnop\n%endif": "1 inc rax",
		"%define N 1+1\n%rep N*2\ninc rax\n%endrep":                                     "3 inc rax | 3 inc rax | 3 inc rax",
		"%define A rax\n%define B A\n%define A rbx\ninc B":                              "4 inc rbx",
		"%rep 1 << 1 + 1\ninc rax\n%endrep":                                             "f.s:1:1: of NASM's expressions",
		"%rep 010\ninc rax\n%endrep":                                                    "f.s:1:1: of NASM's expressions",
		"global f\ninc rax\n.end\nend\ndec rax":                                         "2 inc rax | 5 dec rax",
		".set acc, %rcx\nadd acc,%rax":                                                  "2 add %rcx,%rax",
	} {
		if f, err := Read("f.s", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		} else if err == nil && operations(f) != want {
			t.Errorf("%q:\n got %s\nwant %s", text, operations(f), want)
		}
	}
}
