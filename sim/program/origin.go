package program

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Origin is the line of high-level source that an instruction was compiled from.
type Origin struct {
	File string
	Line int
	Text string // where the listing shows it
}

// originAt is an origin that holds from a statement on.
type originAt struct {
	from int
	Origin
}

// OriginOf returns the line of high-level source that a statement was compiled from.
func (p *Program) OriginOf(statement int) Origin {
	if n := p.File.Statements[statement].Origin; n > 0 {
		shown := p.File.Origins[n-1]
		return Origin{syntax.Printable(shown.File), shown.Line, syntax.Printable(shown.Text)}
	}
	origins := p.origins()
	i, _ := slices.BinarySearchFunc(origins, statement, func(o originAt, at int) int { return o.from - at })
	if i == 0 {
		return Origin{}
	}
	return origins[i-1].Origin
}

// findOrigins reads .file and .loc directives, and the "f.c:3: text" comments of gcc -fverbose-asm.
func (p *Program) findOrigins() (origins []originAt) {
	files, texts := map[string]string{}, map[Origin]string{}
	var current Origin
	for i := range p.File.Statements {
		next := current
		switch statement := &p.File.Statements[i]; statement.Kind {
		case syntax.Directive:
			next = readLocation(statement.Text, files, current)
		case syntax.Label:
			if p.declared[statement.Text] {
				next = Origin{}
			}
		case syntax.Comment:
			if place, ok := readPlace(statement.Text); ok {
				next = place
			}
		}
		if place := (Origin{File: next.File, Line: next.Line}); next.Text == "" {
			next.Text = texts[place]
		} else if next.Line > 0 && next != current {
			texts[place] = next.Text
		}
		if next != current {
			origins, current = append(origins, originAt{i, next}), next
		}
	}
	return origins
}

// readLocation follows `.file 1 "dir" "f.c"` and `.loc 1 4 15`, and CodeView's forms of them.
func readLocation(directive string, files map[string]string, current Origin) Origin {
	name, rest := firstWord(directive)
	switch name {
	case ".file", ".cv_file":
		number, rest := firstWord(rest)
		if quoted := strings.Split(rest, `"`); len(quoted) > 4 && name == ".file" {
			files[number] = syntax.Printable(quoted[3])
		} else if len(quoted) > 2 {
			files[number] = syntax.Printable(quoted[1])
		}
	case ".cv_loc":
		_, rest = firstWord(rest)
		fallthrough
	case ".loc":
		number, rest := firstWord(rest)
		word, _ := firstWord(rest)
		if line, _ := strconv.Atoi(word); line > 0 {
			return Origin{File: files[number], Line: line}
		}
		return Origin{}
	}
	return current
}

// readPlace reads "f.c:4", with a column or the line's text after it.
func readPlace(comment string) (Origin, bool) {
	file, rest, _ := strings.Cut(comment, ":")
	digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
	if digits == 0 || !strings.Contains(file, ".") || strings.ContainsAny(file, " \t\"(") {
		return Origin{}, false
	}
	line, _ := strconv.Atoi(rest[:digits])
	place := Origin{File: syntax.Printable(file), Line: line}
	if text, ok := strings.CutPrefix(rest[digits:], ": "); ok {
		place.Text = syntax.Printable(strings.TrimSpace(text))
	}
	return place, line > 0
}
