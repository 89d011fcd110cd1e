package grade

import (
	"errors"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/syntax"
)

const oneCase = "format = 1\n[[case]]\noutput = ''\n"

var faultySpecs = map[string]string{
	"":                                    "1:1: a grading file starts with its format",
	"format = 2\nnovelty = true":          "1:1: this grading file is in format 2",
	"format = '1'":                        "format takes a whole number",
	"format = 1":                          "needs at least one [[case]]",
	"format = 1\n[case]\noutput = ''":     "in double brackets",
	"format = 1\ncase = [1]":              "case takes a table",
	"format = 1\n[[case]]\nname = 'a'":    "2:3: this case checks nothing",
	"format = 1\nstdin = ''":              "stdin belongs under a [[case]]",
	"dialect = 'rar'\n" + oneCase:         `there is no dialect "rar"`,
	"cpu = 'skylake'\n" + oneCase:         "skylake does not run RISC-V or MIPS programs",
	"cpu = 'five-stag'\n" + oneCase:       "five-stage",
	"set = 'forwardng=false'\n" + oneCase: "forwarding",
	"harness = 'none.s'\n" + oneCase:      "none.s",
	"sources = '../a.s'\n" + oneCase:      "within a submission's folder",

	oneCase + "cpu = 'five-stage'":               "4:1: cpu belongs above the first [[case]]",
	oneCase + "stdn = ''":                        "did you mean stdin?",
	oneCase + "output = ''":                      "4:1: output is given twice",
	oneCase + "stdin = 21":                       "stdin takes text in quotes",
	oneCase + "stdin = “21”":                     "write plain quotes",
	oneCase + "points = -1":                      "points takes a number from 0",
	oneCase + "points = nan":                     "points takes a number from 0",
	oneCase + "max_cycles = 0":                   "a whole number from 1",
	oneCase + "match = 'loose'":                  "one of lines, exact",
	oneCase + "arguments = [1]":                  "a program's arguments are text",
	oneCase + "before.files.'../a' = ''":         "outside the program's folder",
	oneCase + "before.files.in.txt = ''":         "put a name with a dot in quotes",
	oneCase + "before.files.a = 1":               "a takes text, or a list",
	oneCase + "returns = 1":                      "this case calls no function",
	oneCase + "after.register.a0 = 1":            "did you mean registers?",
	oneCase + "after.registers.q0 = 1":           "4:17: there is no register q0",
	oneCase + "after.registers.zero = 1":         "there is no register zero",
	oneCase + "after.registers.a0 = 1.5":         "a0 takes a whole number",
	oneCase + "after.memory.'x+y' = 1":           "x+y is not a place in memory",
	oneCase + "after.memory.x = { byte = 256 }":  "fit in 8 bits",
	oneCase + "after.memory.x = { bytes = [1] }": "did you mean byte?",
	oneCase + "after.memory.x = ['a']":           "x takes a number, text",
	oneCase + "after.memory.x = { space = 1 }":   "a space has none",
	oneCase + "after.arguments.1 = [1]":          "argument 1 is not a list",

	oneCase + "[[case]]\nname = 'case 1'\noutput = ''":    `another case is called "case 1"`,
	oneCase + "[[case]]\nmatch = 'pattern'\noutput = '('": "missing closing )",
}

func TestAFaultInAGradingFileIsPlaced(t *testing.T) {
	for text, want := range faultySpecs {
		_, err := parseSpec("lab.toml", []byte(text), "")
		if _, placed := errors.AsType[*syntax.Error](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTablesMayBeWrittenInAnyOfTOMLsWays(t *testing.T) {
	for _, after := range []string{"after.registers.a0 = 1", "after = { registers = { a0 = 1 } }", "[case.after.registers]\na0 = 1", "[case.after]\nregisters.a0 = 0x1"} {
		s, err := parseSpec("lab.toml", []byte("\ufeff"+oneCase+"[[case]]\n"+after), "")
		if err != nil || s.Cases[0].after != nil || s.Cases[1].after[0].value.String() != "1" {
			t.Errorf("%q: got %+v, %v", after, s, err)
		}
	}
}

func FuzzSpec(f *testing.F) {
	for text := range faultySpecs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parseSpec("lab.toml", []byte(text), "")
		if err != nil {
			return
		}
		for _, c := range s.Cases {
			if given := c.given(); given != syntax.Printable(given) {
				t.Errorf("%q is not printable", given)
			}
		}
	})
}
