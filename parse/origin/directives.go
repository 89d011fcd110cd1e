package origin

import (
	"path"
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
	callsAt := inlinedCalls(t.file, files)
	texts := map[syntax.Place]string{}
	sites := map[string][]object.Place{} // by CodeView's number for an inlined function
	var at object.Place
	var site []object.Place
	var last int32
	for i := range statements {
		switch s := &statements[i]; s.Kind {
		case syntax.Directive:
			switch name, _ := chars.FirstWord(s.Text); name {
			case ".loc": // FILE LINE
				at = placeIn(files, strings.Fields(s.Text), 1)
			case ".cv_loc": // FUNCTION FILE LINE
				words := append(strings.Fields(s.Text), "")
				at, site = placeIn(files, words, 2), sites[words[1]]
			case ".cv_inline_site_id": // FUNCTION within FUNCTION inlined_at FILE LINE
				words := strings.Fields(s.Text)
				if call := placeIn(files, words, 5); call.Line > 0 && len(sites[words[3]]) < syntax.MaxNesting {
					sites[words[1]] = append([]object.Place{call}, sites[words[3]]...)
				}
			case ".size", ".cfi_endproc", ".seh_endproc":
				at, site = object.Place{}, nil
			}
		case syntax.Label:
			if !syntax.IsTemporary(s.Text) {
				last = 0
			}
		case syntax.Comment:
			if place, text, ok := commented(s.Text); ok {
				if text != "" {
					texts[syntax.Place{File: Name(place.Path), Line: place.Line}] = text
				}
				if !located {
					at = place
				}
			}
		case syntax.Operation:
			// Line 0 marks code that has no one line, such as a spill. It goes with its neighbours.
			places, text := append(callsAt(i), site...), ""
			if at.Line > 0 && at.Path != "" {
				places, text = append([]object.Place{at}, places...), texts[syntax.Place{File: Name(at.Path), Line: at.Line}]
			}
			if len(places) > 0 {
				last = t.Add(places, text)
			}
			s.Origin = last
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

// placeIn reads a file's number and a line from a directive's words, or returns the zero value.
func placeIn(files, words []string, at int) object.Place {
	if at+1 >= len(words) {
		return object.Place{}
	}
	file, err := strconv.Atoi(words[at])
	line, _ := strconv.Atoi(words[at+1])
	if err != nil || file < 0 || file >= len(files) {
		return object.Place{}
	}
	return object.Place{Path: files[file], Line: line}
}

// NamesLine reports whether ReadAssembly would take a comment for a line of source.
func NamesLine(comment string) bool {
	_, _, ok := commented(comment)
	return ok
}

// commented reads a comment such as "f.c:4: s += a[i];".
func commented(comment string) (place object.Place, text string, ok bool) {
	file, rest, found := strings.Cut(comment, ":")
	if !found {
		return place, "", false
	}
	digits := chars.Skip(rest, 0, chars.IsDigit)
	text, ok = strings.CutPrefix(rest[digits:], ": ")
	line, _ := strconv.Atoi(rest[:min(digits, 9)])
	return object.Place{Path: file, Line: line}, text, ok && line > 0 && !strings.ContainsAny(file, " \t\"(") && isSource(file)
}
