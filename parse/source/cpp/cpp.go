// Package cpp is the C preprocessor as gcc runs it on a .S file. That differs from C in a few
// ways: a line that starts with # and names no directive is kept, as is a # in a macro that
// names no parameter; $ is no part of a name; and a paste need not make one token.
//
// A line that no macro changes comes out as it went in, so its columns still hold.
package cpp

import (
	"errors"
	"fmt"
	"strings"
)

// Limits on what a source may ask for.
const (
	MaxNesting    = 100 // of includes, conditionals, brackets and macros' arguments
	MaxParameters = 256
	// MaxTokens bounds what macros make, in all. A long token counts once more for each 16 bytes.
	MaxTokens = 10_000_000
)

// Source is a file. Its lines are numbered from First, so that no two files share a number.
type Source struct {
	Path   string
	Lines  []string
	First  int
	System bool // a header of the system's
}

// Line is a line of the output.
type Line struct {
	Text    string
	Number  int
	Changed bool // it is not the source's own text
	Comment bool // Text is the inside of a comment, or a directive
}

// Request is an #include.
type Request struct {
	From   *Source
	Name   string
	Angled bool // <name>
	Next   bool // #include_next
}

// Config is what the preprocessor needs from its caller.
type Config struct {
	Defines []string // NAME or NAME=VALUE; the later wins
	Open    func(Request) (*Source, error)
	// Lenient takes "# if", with a space, for a comment unless it is inside a conditional or on
	// the line FirstDirective.
	Lenient        bool
	FirstDirective int
	MaxTokens      int // if not 0, it takes the place of the constant
}

// Result is a preprocessed file.
type Result struct {
	Lines []Line
	// Conditional is the line of the first conditional outside the system's headers, or 0.
	Conditional int
}

// Error is a fault at a line.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

type preprocessor struct {
	Config
	Result
	macros  map[string]*macro
	once    map[*Source]bool
	file    *reader
	line    int // where the logical line in hand starts
	depth   int // of includes
	made    int // tokens
	counter int // the next value of __COUNTER__
}

// Run preprocesses a file. An error in the source is an *Error.
func Run(source *Source, config Config) (Result, error) {
	p := &preprocessor{Config: config, macros: map[string]*macro{}, once: map[*Source]bool{}}
	for _, define := range config.Defines {
		name, value, valued := strings.Cut(define, "=")
		if !valued {
			value = "1"
		}
		if err := p.define(tokenize(name + " " + value)); err != nil {
			return Result{}, fmt.Errorf("-D %s: %w", define, err)
		}
	}
	p.Lines = make([]Line, 0, len(source.Lines))
	err := p.read(source)
	return p.Result, err
}

func (p *preprocessor) read(source *Source) error {
	outer := p.file
	p.file = &reader{Source: source}
	for !p.file.done() {
		l, err := p.file.logicalLine()
		if p.line = l.number; err == nil {
			err = p.readLine(l)
		}
		if _, placed := errors.AsType[*Error](err); placed {
			return err
		} else if err != nil {
			return &Error{l.number, err}
		}
	}
	if open := p.file.conditions; len(open) > 0 {
		return &Error{open[0].line, errors.New("this conditional has no closing #endif")}
	}
	p.file = outer
	return nil
}

func (p *preprocessor) readLine(l logicalLine) (err error) {
	tokens := l.tokens
	if len(tokens) > 0 && tokens[0].text == "#" {
		if handled, err := p.directive(l); handled {
			return err
		}
	} else if !p.file.skipping() && p.mentionsMacro(tokens) {
		if tokens, err = p.expand(tokens, p.file.continuation, 0); err != nil {
			return err
		}
		l.text = ""
	}
	switch {
	case p.file.skipping():
	case l.text != "":
		p.Lines = append(p.Lines, Line{Text: l.text, Number: l.number})
	default:
		p.Lines = append(append(p.Lines, Line{Text: " " + spell(tokens), Number: l.number, Changed: true}), l.comments...)
	}
	return nil
}

// directive carries out a line that starts with #, if it names a directive.
func (p *preprocessor) directive(l logicalLine) (handled bool, err error) {
	if len(l.tokens) < 2 {
		return false, nil
	}
	name, arguments := l.tokens[1].text, l.tokens[2:]
	if p.Lenient && p.depth == 0 && l.tokens[1].spaced && len(p.file.conditions) == 0 && l.number != p.FirstDirective && !strings.HasSuffix(name, "def") {
		return false, nil
	}
	if handled, err := p.conditional(name, arguments); handled || p.file.skipping() {
		return true, err
	}
	switch name {
	case "define":
		err = p.define(arguments)
	case "undef":
		if name, err = macroName(arguments); err == nil {
			delete(p.macros, name)
		}
	case "include", "include_next", "import":
		p.Lines = append(p.Lines, Line{Text: spell(l.tokens[1:]), Number: l.number, Changed: true, Comment: true})
		err = p.include(name, arguments)
	case "error":
		err = errors.New(spell(l.tokens))
	case "pragma":
		err = p.pragma(arguments)
	default: // #line and #warning change no code, and the assembler takes them for comments
		return false, nil
	}
	return true, err
}

func (p *preprocessor) pragma(arguments []token) error {
	switch text := spell(arguments); {
	case text == "once":
		p.once[p.file.Source] = true
	case strings.HasPrefix(text, "push_macro"), strings.HasPrefix(text, "pop_macro"):
		return fmt.Errorf("#pragma %s is not supported", arguments[0].text)
	}
	return nil
}

func (p *preprocessor) include(directive string, arguments []token) error {
	request, err := p.request(arguments)
	if err != nil {
		return err
	}
	request.Next = directive == "include_next"
	source, err := p.Open(request)
	if err != nil || p.once[source] {
		return err
	}
	if p.depth++; p.depth > MaxNesting {
		return fmt.Errorf("includes nest deeper than the limit of %d", MaxNesting)
	}
	p.once[source] = directive == "import"
	err = p.read(source)
	p.depth--
	return err
}

// request reads "name", <name>, or a macro that stands for either.
func (p *preprocessor) request(arguments []token) (_ Request, err error) {
	if len(arguments) > 0 && arguments[0].isName() {
		if arguments, err = p.expand(arguments, nil, 0); err != nil {
			return Request{}, err
		}
	}
	if text := spell(arguments); text != "" {
		closer, known := map[byte]string{'"': `"`, '<': ">"}[text[0]]
		if name, _, closed := strings.Cut(text[1:], closer); known && closed && name != "" {
			return Request{From: p.file.Source, Name: name, Angled: closer == ">"}, nil
		}
	}
	return Request{}, errors.New(`#include takes "FILE" or <FILE>`)
}
