package cpp

// Expansion keeps its input on a stack. A macro's body is pushed over a token that marks its end,
// and the macro is off until that token is popped, which is how C stops recursion.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

type macro struct {
	name       string
	function   bool // it takes brackets
	variadic   bool // its last parameter takes the remaining arguments
	parameters []string
	body       []token
	off        bool
}

func macroName(arguments []token) (string, error) {
	if len(arguments) == 0 || !arguments[0].isName() {
		return "", errors.New("expected a macro's name")
	}
	return arguments[0].text, nil
}

func (p *preprocessor) define(tokens []token) error {
	name, err := macroName(tokens)
	if err != nil {
		return err
	}
	m := &macro{name: name, body: tokens[1:]}
	if m.function = len(m.body) > 0 && m.body[0].text == "(" && !m.body[0].spaced; m.function {
		end := slices.IndexFunc(m.body, func(t token) bool { return t.text == ")" })
		if end < 0 || !m.readParameters(m.body[1:end]) {
			return fmt.Errorf("the parameters of macro %s must be names, between commas and in brackets", name)
		}
		if len(m.parameters) > MaxParameters {
			return fmt.Errorf("macro %s has more than the limit of %d parameters", name, MaxParameters)
		}
		m.body = m.body[end+1:]
	}
	if n := len(m.body); n > 0 && (m.body[0].text == "##" || m.body[n-1].text == "##") {
		return errors.New("## cannot stand at either end of a macro")
	}
	p.macros[name] = m
	return nil
}

func (m *macro) readParameters(list []token) bool {
	if n := len(list); n > 0 && list[n-1].text == "..." {
		if m.variadic, list = true, list[:n-1:n-1]; n == 1 || list[n-2].text == "," {
			list = append(list, token{text: "__VA_ARGS__"})
		}
	}
	for i, t := range list {
		if i%2 == 0 && t.isName() {
			m.parameters = append(m.parameters, t.text)
		} else if i%2 == 0 || t.text != "," {
			return false
		}
	}
	return len(list) == 0 || len(list)%2 == 1
}

func (p *preprocessor) isDefined(name string) bool {
	return p.macros[name] != nil || name == "__LINE__" || name == "__FILE__" || name == "__COUNTER__" || name == "__has_include"
}

func (p *preprocessor) mentionsMacro(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.isName() && p.isDefined(t.text) })
}

// input is the tokens still to be expanded, the next one last.
type input struct {
	stack []token
	more  func(onlyBracket bool) []token // nil unless a call may run on to other lines
	gap   token                          // what an expansion passes to the token after it
}

func (in *input) push(tokens []token) {
	for _, t := range slices.Backward(tokens) {
		in.stack = append(in.stack, t)
	}
}

// peek returns the next token's text, or "" at the end.
func (in *input) peek() string {
	for n := len(in.stack) - 1; n >= 0; n-- {
		t := in.stack[n]
		if t.ends == nil {
			return t.text
		}
		t.ends.off, in.gap.edge, in.stack = false, true, in.stack[:n]
	}
	return ""
}

// peekOn is peek, which at the end goes on to the next line.
func (in *input) peekOn(onlyBracket bool) string {
	if in.peek() == "" && in.more != nil {
		in.push(in.more(onlyBracket))
	}
	return in.peek()
}

// pop takes the token that peek has shown.
func (p *preprocessor) pop(in *input) token {
	t := in.stack[len(in.stack)-1]
	t.spaced, t.edge = t.spaced || in.gap.spaced, t.edge || in.gap.edge
	in.stack, in.gap = in.stack[:len(in.stack)-1], token{}
	if m := p.macros[t.text]; m != nil && m.off {
		t.painted = true
	}
	return t
}

func (p *preprocessor) expand(tokens []token, more func(bool) []token, depth int) (out []token, err error) {
	if depth > MaxNesting {
		return nil, fmt.Errorf("macros' arguments nest deeper than the limit of %d", MaxNesting)
	}
	in := &input{more: more}
	for in.push(tokens); in.peek() != ""; {
		t := p.pop(in)
		m := p.macros[t.text]
		if m == nil || t.painted || m.function && in.peekOn(true) != "(" {
			out = append(out, p.builtIn(t))
			continue
		}
		body, err := p.call(m, in, depth)
		if err == nil {
			err = p.spend(t)
		}
		if err != nil {
			return nil, err
		}
		m.off, in.gap, in.stack = true, token{spaced: t.spaced, edge: true}, append(in.stack, token{ends: m})
		in.push(body)
	}
	return out, nil
}

func (p *preprocessor) spend(tokens ...token) error {
	for _, t := range tokens {
		p.made += 1 + len(t.text)/16
	}
	if most := cmp.Or(p.MaxTokens, MaxTokens); p.made > most {
		return fmt.Errorf("macros expand past the limit of %d tokens", most)
	}
	return nil
}

// builtIn expands the macros that have no fixed body.
func (p *preprocessor) builtIn(t token) token {
	switch t.text {
	case "__LINE__":
		t.text = strconv.Itoa(p.line - p.file.First + 1)
	case "__FILE__":
		t.text = strconv.Quote(p.file.Path)
	case "__COUNTER__":
		t.text = strconv.Itoa(p.counter)
		p.counter++
	}
	return t
}

// call takes a macro's arguments from the input, and returns what stands for the call.
func (p *preprocessor) call(m *macro, in *input, depth int) ([]token, error) {
	var arguments [][]token
	if m.function {
		var err error
		if arguments, err = p.arguments(m, in); err != nil {
			return nil, err
		}
	}
	s := &substitution{p: p, macro: m, arguments: arguments, expanded: make([][]token, len(arguments)), depth: depth}
	body, err := s.apply(m.body)
	if len(body) > 0 {
		body[0].spaced = false
	}
	return body, err
}

func (p *preprocessor) arguments(m *macro, in *input) ([][]token, error) {
	p.pop(in)
	arguments := [][]token{nil}
	for open := 0; ; {
		if in.peekOn(false) == "" {
			return nil, fmt.Errorf("the call of macro %s has no closing bracket", m.name)
		}
		t, last := p.pop(in), len(arguments)-1
		switch {
		case t.text == ")" && open == 0:
			return m.fit(arguments)
		case t.text == "," && open == 0 && !(m.variadic && len(arguments) == len(m.parameters)):
			arguments = append(arguments, nil)
			continue
		case t.text == "(":
			open++
		case t.text == ")":
			open--
		}
		arguments[last] = append(arguments[last], t)
		if err := p.spend(t); err != nil {
			return nil, err
		}
	}
}

// fit returns one argument for each parameter.
func (m *macro) fit(arguments [][]token) ([][]token, error) {
	switch want := len(m.parameters); {
	case want == 0 && len(arguments) == 1 && arguments[0] == nil:
		return nil, nil
	case m.variadic && len(arguments) == want-1:
		return append(arguments, nil), nil
	case len(arguments) != want:
		return nil, fmt.Errorf("macro %s takes %d arguments, not %d", m.name, want, len(arguments))
	}
	return arguments, nil
}
