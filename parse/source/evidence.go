package source

// To an assembler, the C preprocessor's lines are comments, and students write comments that look
// just like them: "# if (i == j)", "#include <stdio.h>". So a file that is not named .S is
// preprocessed only if it has a line that cannot be meant as a comment.

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/detect"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/source/cpp"
	"github.com/pipescope/pipescope/parse/syntax"
)

// hashLine is a line that starts with #, cut up as the preprocessor would.
type hashLine struct {
	number     int
	name, rest string
	spaced     bool // after the #
}

func hashLines(source *cpp.Source) (lines []hashLine) {
	for i, text := range source.Lines {
		if text, ok := strings.CutPrefix(text[chars.SkipSpace(text, 0):], "#"); ok {
			from := chars.SkipSpace(text, 0)
			end := chars.Skip(text, from, chars.IsLetter)
			if name := text[from:end]; chars.HasWord(" if ifdef ifndef endif define include ", name) {
				lines = append(lines, hashLine{source.First + i, name, chars.Trim(text[end:]), from > 0})
			}
		}
	}
	return lines
}

var (
	identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Za-z_]\w*`) })
	// A name alone, or one of the tests that only the preprocessor has.
	oneName      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+\s*(/[/*]|[;#@]|$)`) })
	plainlyCTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\(?[01]\)?\s*(/[/*]|&&|\|\||$)|\bdefined(\s*\(\s*\w+\s*\)|\s+\w+\s*(&&|\|\||\)|$))|\b__\w`)
	})
)

// firstDirective returns the first line of a file that is certainly for the preprocessor, or 0.
// Failing that, it notes any conditional that may be.
func (in *includer) firstDirective(source *cpp.Source) int {
	f, lines := in.file, hashLines(source)
	macros, lastEnd := map[string]bool{}, 0
	for _, define := range f.Flags.Defines {
		macros[define[:chars.NameEnd(define, 0)]] = true
	}
	for _, l := range lines {
		if l.name == "endif" {
			lastEnd = l.number
		} else if l.name == "define" && !l.spaced && isMacroBody(l.rest) {
			macros[l.rest[:chars.NameEnd(l.rest, 0)]] = true
		}
	}
	undefined := sync.OnceValue(func() map[string]bool { return undefinedNames(source, macros) })
	classroom := f.Syntax == syntax.RISCV || f.Syntax == syntax.MIPS
	var doubtful []hashLine
	for _, l := range lines {
		certain := false
		switch {
		case l.name == "define":
			certain = !l.spaced && len(macros) > 0 && undefined()[l.rest[:chars.NameEnd(l.rest, 0)]]
		case l.name == "include" && strings.HasPrefix(l.rest, `"`):
			name, _, _ := strings.Cut(l.rest[1:], `"`)
			// A student's comment may quote the header of the C that the code was made from.
			_, missing := os.Stat(filepath.Join(filepath.Dir(source.Path), name))
			isHeader := strings.HasSuffix(name, ".h")
			certain = !l.spaced && checkIncludable(name, name) == nil && (!isHeader || f.Flags.Folders != nil || missing == nil && filepath.IsLocal(name) && !classroom)
		case l.name == "endif" || l.name == "include" || l.number > lastEnd:
		case l.name != "if":
			certain = oneName().MatchString(l.rest)
		default:
			doubtful = append(doubtful, l)
			certain = f.Syntax == syntax.AMDGPU || plainlyCTest().MatchString(l.rest) ||
				slices.ContainsFunc(identifier().FindAllString(l.rest, -1), func(name string) bool { return macros[name] })
		}
		if certain {
			return l.number
		}
	}
	if len(doubtful) > 0 && f.Conditional == 0 {
		f.Conditional = doubtful[0].number
	}
	if i := slices.IndexFunc(doubtful, func(l hashLine) bool { return !l.spaced || l.rest == strings.ToUpper(l.rest) }); i >= 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("the #if on %s is taken for a comment, as assemblers take it, so all its arms are read; "+
			"to have it preprocessed, name the file .S or give -D for one of its names", f.NameLines(doubtful[i].number)))
	}
	return 0
}

// isMacroBody tells "#define N 10" from "#define the array here" and "#define t0 counter".
func isMacroBody(text string) bool {
	end := chars.NameEnd(text, 0)
	name, words := strings.ToLower(text[:end]), strings.Fields(text[end:])
	prose := len(words) > 1 && chars.All(words[0]+words[1], chars.IsLetter) && detect.MnemonicClue(words[0]) == detect.Any
	// A word that is defined as another word is prose too, unless one of them is plainly no English.
	prose = prose || len(words) == 1 && name == text[:end] && chars.All(name+words[0], chars.IsLetter) && detect.Clues("op "+words[0]) == detect.Any
	return name != "" && !prose && detect.Clues("op "+name) == detect.Any
}

// undefinedNames returns those of some names that a file's code uses and does not define.
func undefinedNames(source *cpp.Source, names map[string]bool) map[string]bool {
	used, defined := map[string]bool{}, map[string]bool{}
	scanner := scanner{syntax: syntax.AArch64, semicolonComments: true}
	for line := range linesOf(source) {
		for p := range scanner.piecesOf(line) {
			code := grammar.WithoutLabels(p.text)
			directive, _ := grammar.SplitDirective(code)
			defines := chars.HasWord(" .set .equ .eqv .equiv .comm .lcomm .globl .extern .macro ", directive)
			for _, span := range identifier().FindAllStringIndex(strings.Split(p.text, `"`)[0], -1) {
				if name := p.text[span[0]:span[1]]; names[name] && p.kind != syntax.Comment {
					used[name], defined[name] = true, defined[name] || defines || span[0] < len(p.text)-len(code)
				}
			}
		}
	}
	for name := range used {
		used[name] = !defined[name]
	}
	return used
}
