// Package lesson reads the comments that make an assembly file a lesson.
package lesson

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Format is the newest version of the lesson format. Every older one stays readable.
const Format = 1

// Lesson is what the comments of an ordinary assembly file say about how to teach with it:
//
//	# @pipescope 1
//	# @title The load-use stall
//	# @cpu five-stage
//	# @cycle 4 The value is still on its way from memory,
//	# @ and so add must wait.
//	lw  t0, 0(sp)   # @note Its result comes a stage later than an addition's.
//	add t1, t0, t0
//
// All its text is safe to print.
type Lesson struct {
	Title, About string
	CPU, Region  Value
	Iterations   int
	Execute      bool    // on a real core too, the program runs once, with its values
	Settings     []Value // KEY=VALUE
	Init         []Value // REG=VALUE or ADDRESS=VALUE
	Notes        []Note  // in the order written
}

// Value is an argument that is checked later, with the place to blame if it is wrong.
type Value struct {
	Text         string
	Line, Column int
}

// Texts returns what some values say.
func Texts(values []Value) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.Text
	}
	return texts
}

// Note is a remark tied to a cycle, or else to the line of an instruction.
type Note struct {
	Line  int // 0 if it is tied to a cycle
	Cycle int64
	Text  string
}

// lessonKey is what may follow an @.
type lessonKey struct {
	usage   string // empty if it takes nothing
	repeats bool
	read    func(r *lessonReader, v Value) bool // reports whether v fits the usage
}

func lessonKeys() map[string]lessonKey {
	return map[string]lessonKey{
		syntax.LessonMark: {"VERSION", false, func(*lessonReader, Value) bool { return true }},
		"title":           {"TEXT", false, func(r *lessonReader, v Value) bool { return r.prose(&r.Title, v.Text) }},
		"about":           {"TEXT", false, func(r *lessonReader, v Value) bool { return r.prose(&r.About, v.Text) }},
		"cpu":             {"NAME", false, func(r *lessonReader, v Value) bool { r.CPU = v; return true }},
		"region":          {"NAME", false, func(r *lessonReader, v Value) bool { r.Region = v; return true }},
		"iterations":      {fmt.Sprint("COUNT, from 1 to ", syntax.MaxIterations), false, (*lessonReader).iterations},
		"execute":         {"", false, func(r *lessonReader, v Value) bool { r.Execute = true; return v.Text == "" }},
		"set":             {"KEY=VALUE ...", true, func(r *lessonReader, v Value) bool { return assignments(&r.Settings, v) }},
		"init":            {"REGISTER=VALUE ...", true, func(r *lessonReader, v Value) bool { return assignments(&r.Init, v) }},
		"note":            {"TEXT, beside or above an instruction", true, (*lessonReader).lineNote},
		"cycle":           {"NUMBER TEXT", true, (*lessonReader).cycleNote},
	}
}

type lessonReader struct {
	Lesson
	file       *syntax.File
	statement  int             // the comment being read
	continued  *string         // the text that a bare @ adds to
	proseSoFar strings.Builder // its words
}

// Read returns the file's lesson, or nil if no comment starts with @pipescope. An error
// is an *Error.
func Read(f *syntax.File) (*Lesson, error) {
	if isLesson, err := checkLessonFormat(f); !isLesson || err != nil {
		return nil, err
	}
	r := &lessonReader{file: f}
	keys, given := lessonKeys(), map[string]int{}
	for r.statement = range f.Statements {
		name, value, tagged := lessonComment(f, r.statement)
		if !tagged {
			continue
		}
		key, known := keys[name]
		switch {
		case name == "" && r.continued != nil:
			r.proseSoFar.WriteString(strings.TrimRight(" "+value.Text, " "))
			*r.continued = r.proseSoFar.String()
		case name == "":
			return nil, r.fail("a bare @ continues text, and there is none before it", "it may follow @title, @about, @note or @cycle")
		case !known:
			allowed := "a lesson's keys are @" + strings.Join(slices.Sorted(maps.Keys(keys)), ", @")
			return nil, r.fail("unknown lesson key @"+name, strings.TrimSpace(syntax.Suggest(name, maps.Keys(keys))+" "+allowed))
		case given[name] > 0 && !key.repeats:
			return nil, r.fail(fmt.Sprintf("@%s was already given on line %d", name, given[name]), "give it once; a bare @ continues text")
		default:
			given[name], r.continued = value.Line, nil
			if value.Text == "" && key.usage != "" || !key.read(r, value) {
				return nil, r.fail("malformed @"+name, "write @"+name+" "+cmp.Or(key.usage, "alone"))
			}
		}
	}
	return &r.Lesson, nil
}

// checkLessonFormat comes before any other key is read, since a newer format may have more.
func checkLessonFormat(f *syntax.File) (isLesson bool, err error) {
	for i := range f.Statements {
		if f.Statements[i].Kind != syntax.Comment {
			continue
		}
		name, value, _ := lessonComment(f, i)
		if name != syntax.LessonMark {
			continue
		}
		r := lessonReader{file: f, statement: i}
		switch version, err := strconv.Atoi(value.Text); {
		case err != nil || version < 1:
			return true, r.fail("@pipescope needs the version of the lesson format", fmt.Sprintf("write @pipescope %d", Format))
		case version > Format:
			return true, r.fail(fmt.Sprintf("this lesson is in format %d", version), fmt.Sprintf("this pipescope reads formats up to %d; a newer one is needed", Format))
		}
		return true, nil
	}
	return false, nil
}

// Comments yields the comments of a lesson that are written for pipescope, not for its reader.
func Comments(f *syntax.File) iter.Seq[*syntax.Statement] {
	return func(yield func(*syntax.Statement) bool) {
		for i := range f.Statements {
			if f.Statements[i].Kind != syntax.Comment {
				continue
			}
			if _, _, tagged := lessonComment(f, i); tagged && !yield(&f.Statements[i]) {
				return
			}
		}
	}
}

// lessonComment cuts a comment that starts with @ into its key and the rest.
func lessonComment(f *syntax.File, statement int) (name string, value Value, tagged bool) {
	s := &f.Statements[statement]
	text, tagged := strings.CutPrefix(strings.TrimLeft(s.Text, "#;/ \t"), "@")
	if s.Kind != syntax.Comment || s.Expanded || !tagged {
		return "", value, false
	}
	name, text = chars.FirstWord(text)
	text = strings.TrimSpace(syntax.Printable(text))
	return strings.ToLower(name), Value{text, s.Line, strings.LastIndex(f.Lines[s.Line-1], text) + 1}, true
}

func (r *lessonReader) fail(message, hint string) error {
	s := &r.file.Statements[r.statement]
	return r.file.ErrorAt(s.Line, s.Column+strings.IndexByte(s.Text, '@'), &syntax.SpanError{Message: message, Hint: hint})
}

func (r *lessonReader) prose(into *string, text string) bool {
	*into, r.continued = text, into
	r.proseSoFar.Reset()
	r.proseSoFar.WriteString(text)
	return text != ""
}

func (r *lessonReader) addNote(note Note, text string) bool {
	r.Notes = append(r.Notes, note)
	return r.prose(&r.Notes[len(r.Notes)-1].Text, text)
}

func (r *lessonReader) iterations(v Value) bool {
	var err error
	r.Iterations, err = strconv.Atoi(v.Text)
	return err == nil && 0 < r.Iterations && r.Iterations <= syntax.MaxIterations
}

func (r *lessonReader) cycleNote(v Value) bool {
	number, text := chars.FirstWord(v.Text)
	cycle, err := strconv.ParseInt(strings.TrimSuffix(number, ":"), 10, 64)
	return err == nil && cycle >= 0 && r.addNote(Note{Cycle: cycle}, text)
}

// lineNote ties a note to the instruction on its own line, or else to the next.
func (r *lessonReader) lineNote(v Value) bool {
	statements := r.file.Statements
	first := r.statement
	for first > 0 && statements[first-1].Line == v.Line {
		first--
	}
	for _, s := range statements[first:] {
		if s.Kind == syntax.Operation {
			return r.addNote(Note{Line: s.Line}, v.Text)
		}
	}
	return false
}

// assignments reads words of the form NAME=VALUE.
func assignments(into *[]Value, v Value) bool {
	at := 0
	for word := range strings.FieldsSeq(v.Text) {
		at += strings.Index(v.Text[at:], word)
		*into = append(*into, Value{word, v.Line, v.Column + at})
		at += len(word)
		if name, value, _ := strings.Cut(word, "="); name == "" || value == "" {
			return false
		}
	}
	return true
}
