package cpp

import (
	"errors"
	"strings"
	"testing"
)

// run preprocesses a text, and joins the lines of code that come out with " | ".
func run(text string) (string, error) {
	result, err := Run(&Source{Path: "a.S", Lines: strings.Split(text, "\n"), First: 1}, Config{
		Defines: []string{"ON", "SIZE=8", "TWICE(x)=x x"},
		Open:    func(Request) (*Source, error) { return nil, errors.New("there is no such file") },
	})
	var lines []string
	for _, line := range result.Lines {
		if !line.Comment {
			lines = append(lines, spell(tokenize(line.Text)))
		}
	}
	return joinCode(lines), err
}

func joinCode(lines []string) string {
	var code []string
	for _, line := range lines {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			code = append(code, line)
		}
	}
	return strings.Join(code, " | ")
}

// The judge's test has gcc confirm each of these.
var cases = []struct{ name, text, want string }{
	{"flags", "TWICE(SIZE) ON", "8 8 1"},
	{"sigils", "#define R rax\n#define N 4\nadd $N, %R\nadd x0, x0, #N", "add $4, %rax | add x0, x0, #4"},
	{"lanes", "#define acc v0\nadd acc.4s, acc.4s", "add v0.4s, v0.4s"},
	{"numbers are whole", "#define f 2\n#define x10 3\nb 1f\nli 0x10", "b 1f | li 0x10"},
	{"strings are whole", "#define a b\n.ascii \"a // a\" a", `.ascii "a // a" b`},
	{"labels", "#define L(name) .L##name\nL(top): b L(top)\nL(1):", ".Ltop: b .Ltop | .L1:"},
	{"an immediate in a macro", "#define BUMP(r, n) add r, r, #(n); sub r, r, #1\nBUMP(x0, 2)", "add x0, x0, #(2); sub x0, x0, #1"},
	{"quoting", "#define S(x) .asciz #x\nS(a  \"b\\n\" + c)", `.asciz "a \"b\\n\" + c"`},
	{"arguments expand first", "#define CAT(a, b) a ## b\n#define X(a, b) CAT(a, b)\nCAT(r, SIZE) X(r, SIZE)", "rSIZE r8"},
	{"empty arguments", "#define J(a, b, c) [a ## b ## c]\nJ(,,) J(1,,3) J(,2,) J(,,3)", "[] [13] [2] [3]"},
	{"signs stay apart", "#define M -1\n#define I(x) x\nli -M, I(a)I(b)", "li - -1, a b"},
	{"no recursion", "#define a a b\n#define b a\n#define f(x) f(x + 1)\na f(f(0))", "a a f(f(0 + 1) + 1)"},
	{"a name from an expansion takes later brackets", "#define g f\n#define f(x) <x>\ng(1) f", "<1> f"},
	{"variadic", "#define V(op, ...) op __VA_ARGS__\n#define G(op, rest...) op 0, ## rest\nV(add, a, (b, c)) ; V(ret) ; G(x) ; G(x, 1)", "add a, (b, c) ; ret ; x 0 ; x 0, 1"},
	{"__VA_OPT__", "#define O(a, ...) a __VA_OPT__(, __VA_ARGS__)\nO(1) ; O(1, 2)", "1 ; 1 , 2"},
	{"continued", "#define TWO \\\n  nop; /* a\n b */ \\ \n  ret\nTWO\nadd a, \\\n b", "nop; ret | add a, b"},
	{"a call over lines", "#define F(a, b) a b\nF\n(1, // one\n  2) 3\nF\nnop", "1 2 3 | F | nop"},
	{"comments hide directives", "/*\n#error no\n*/ nop\n// #error no", "nop"},
	{"comments of the assembler's", "# set up\n#\nret # done", "# set up | # | ret # done"},
	{"undef", "#undef SIZE\nSIZE\n#define SIZE 2\nSIZE", "SIZE | 2"},
	{"arms", "#if 0\n#if 1/0\na\n#else\nb\n#endif\n#elif SIZE > 4\nc\n#elif 1/0\nd\n#else\ne\n#endif", "c"},
	{"defined", "#if defined SIZE && !defined(NO) && !NO\na\n#endif\n# ifndef ON\nb\n# endif", "a"},
	{"C's precedence", "#if 1 << 2 + 1 == 8 && (1 | 2 == 2) == 1 && 7 - 2 - 1 == 4 && -2 * -3 == 6 && ~0 == -1\na\n#endif", "a"},
	{"unsigned", "#if -1 > 0u && -1 < 0 && 0xffffffffffffffff / 2 > 0 && -8 >> 1 == -4\na\n#endif", "a"},
	{"unevaluated", "#if (0 && 1/0) || (1 ? 2 : 1/0) == 2 && 'a' == 97 && 010 == 8L\na\n#endif", "a"},
	{"built in", "\n__LINE__ __COUNTER__ __COUNTER__\n#if !__has_include(\"none.h\")\na\n#endif", "2 0 1 | a"},
}

func TestOutput(t *testing.T) {
	for _, c := range cases {
		if got, err := run(c.text); err != nil || got != c.want {
			t.Errorf("%s: %v\n got %s\nwant %s", c.name, err, got, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	doubling := "#define a0 x x\n"
	for _, name := range "bcdefghijklmnopqrstuvwxyz" {
		doubling += strings.NewReplacer("N", string(name), "P", string(name-1)).Replace("#define N0 P0 P0\n")
	}
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"nop\n#ifdef A\nnop", 2, "no closing #endif"},
		{"#else", 1, "no #if before it"},
		{"#if 1\n#else\n#else\n#endif", 3, "follows the #else"},
		{"# if the loop is done\n#endif", 1, "expects an operator before loop"},
		{"#if 1 / 0\n#endif", 1, "division by zero"},
		{"#if (1\n#endif", 1, "expects )"},
		{"#error too old", 1, "#error too old"},
		{"#define F(a b) a", 1, "parameters"},
		{"\nTWICE(1, 2)", 2, "takes 1 arguments, not 2"},
		{"TWICE(1\nnop", 1, "no closing bracket"},
		{"#include stdio", 1, "takes \"FILE\" or <FILE>"},
		{"nop\n/* a", 2, "no closing */"},
		{"#if " + strings.Repeat("(", 200), 1, "limit of 100"},
		{strings.Repeat("TWICE(", 200) + strings.Repeat(")", 200), 1, "limit of 100"},
		{doubling + "z0", 27, "past the limit"},
	} {
		_, err := run(c.text)
		if placed, ok := errors.AsType[*Error](err); !ok || placed.Line != c.line || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %#v (%v), want %q on line %d", c.text, placed, err, c.want, c.line)
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := run(text); err != nil {
			if placed, ok := errors.AsType[*Error](err); !ok || placed.Line < 1 || placed.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("the error has no line: %v", err)
			}
		}
	})
}
