package origin

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// ReadAssembly gives a compiler's instructions their origins: by its .file and .loc directives and
// its debugging sections, or by the "f.c:3: text" comments of gcc -fverbose-asm.
func (t *Table) ReadAssembly() {
	statements := t.file.Statements
	files, located := fileTable(statements)
	if !located && !slices.ContainsFunc(statements, func(s syntax.Statement) bool { _, _, ok := commented(&s); return ok }) {
		return
	}
	callsAt := inlinedCalls(t.file, files)
	texts := map[syntax.Place]string{}
	var at object.Place
	var last int32
	for i := range statements {
		switch s := &statements[i]; s.Kind {
		case syntax.Directive:
			if number, line, ok := location(s.Text); ok && number < len(files) {
				at = object.Place{Path: files[number], Line: line}
			}
		case syntax.Label:
			if !syntax.IsTemporary(s.Text) {
				last = 0
			}
		case syntax.Comment:
			if place, text, ok := commented(s); ok {
				if text != "" {
					texts[syntax.Place{File: Name(place.Path), Line: place.Line}] = text
				}
				if !located {
					at = place
				}
			}
		case syntax.Operation:
			// Line 0 marks code that has no one line, such as a spill. It goes with its neighbours.
			places, text := callsAt(i), ""
			if at.Line > 0 && at.Path != "" {
				places, text = append([]object.Place{at}, places...), texts[syntax.Place{File: Name(at.Path), Line: at.Line}]
			}
			if len(places) > 0 {
				last = t.Add(places, text)
			}
			s.Origin = last
		}
		if s := &statements[i]; s.Kind == syntax.Directive && syntax.HasPrefix(s.Text, ".size", ".cfi_endproc", ".seh_endproc") {
			at = object.Place{}
		}
	}
}

// mostFiles bounds the numbers of .file.
const mostFiles = 1 << 16

// fileTable reads `.file 1 "dir" "f.c"`, and CodeView's form of it, into paths by number. Located
// says that some directive uses them.
func fileTable(statements []syntax.Statement) (paths []string, located bool) {
	folder := "" // the compiler's, which DWARF 5 gives with file 0
	for i := range statements {
		if statements[i].Kind != syntax.Directive {
			continue
		}
		name, rest := chars.FirstWord(statements[i].Text)
		if located = located || name == ".loc" || name == ".cv_loc"; name != ".file" && name != ".cv_file" {
			continue
		}
		word, rest := chars.FirstWord(rest)
		number, err := strconv.Atoi(word)
		file, rest := cutString(rest)
		if err != nil || number < 0 || number >= mostFiles {
			continue
		}
		if inner, _ := cutString(rest); inner != "" && name == ".file" {
			if number == 0 {
				folder = file
			}
			file = under(file, inner)
		}
		paths = append(paths, make([]string, max(0, number+1-len(paths)))...)
		paths[number] = under(folder, file)
	}
	return paths, located
}

func under(folder, file string) string {
	if path.IsAbs(file) || chars.ByteAt(file, 1) == ':' {
		return path.Clean(file)
	}
	return path.Join(folder, file)
}

// cutString returns the value of the string that text starts with, if it does.
func cutString(text string) (value, rest string) {
	if chars.ByteAt(text, 0) != '"' || chars.StringEnd(text, 0) < 0 {
		return "", ""
	}
	end := chars.StringEnd(text, 0)
	return chars.Unquote(text[:end]), chars.Trim(text[end:])
}

// location reads `.loc 1 4 15`, and CodeView's form of it.
func location(directive string) (file, line int, ok bool) {
	name, rest := chars.FirstWord(directive)
	if name == ".cv_loc" {
		_, rest = chars.FirstWord(rest)
	} else if name != ".loc" {
		return 0, 0, false
	}
	first, rest := chars.FirstWord(rest)
	second, _ := chars.FirstWord(rest)
	file, err := strconv.Atoi(first)
	line, _ = strconv.Atoi(second)
	return file, line, err == nil && file >= 0
}

// commented reads a comment such as "f.c:4: s += a[i];".
func commented(s *syntax.Statement) (place object.Place, text string, ok bool) {
	if s.Kind != syntax.Comment {
		return place, "", false
	}
	file, rest, _ := strings.Cut(s.Text, ":")
	digits := chars.Skip(rest, 0, chars.IsDigit)
	text, ok = strings.CutPrefix(rest[digits:], ": ")
	line, _ := strconv.Atoi(rest[:min(digits, 9)])
	return object.Place{Path: file, Line: line}, text, ok && line > 0 && !strings.ContainsAny(file, " \t\"(") && isSource(file)
}
