package program

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Section is a stretch of text that goes into one section.
type Section struct {
	Name          string // with its subsection's number after a space, if it has one
	HoldsData     bool
	Executable    bool // by its flags or its name; one that is not known either way is neither this nor HoldsData
	DescribesCode bool // it mentions labels that nothing jumps to
	// Debugging and Unwinding are the kinds of such data whose use of labels is understood.
	Debugging, Unwinding bool

	from int // the statement that changes to it
}

// SectionAt returns the section that a statement is in, or that it changes to.
func (o *outline) SectionAt(statement int) *Section {
	i, _ := slices.BinarySearchFunc(o.sections, statement+1, func(s Section, end int) int { return s.from - end })
	return &o.sections[i-1]
}

// SectionStack follows the directives that choose a section. The assembler lays a program out by it.
type SectionStack struct {
	Section
	previous   string
	pushed     []string
	executable map[string]bool // whether a section is executable, where the source says
	resolve    syntax.Resolver
}

// NewSectionStack starts in .text. resolve gives the values of the symbols that number subsections.
func NewSectionStack(resolve syntax.Resolver) SectionStack {
	return SectionStack{Section: Section{Name: ".text", Executable: true}, previous: ".text", executable: map[string]bool{}, resolve: resolve}
}

// Apply reports whether the directive was one of them.
func (s *SectionStack) Apply(effect syntax.Effect, directive, arguments string) bool {
	next := directive
	switch {
	case directive == ".code":
		next = ".text"
	case effect == syntax.TextSection:
		next = s.subsection(directive, arguments)
	case effect == syntax.DataSection:
		s.executable[next] = false
	case effect != syntax.NamedSection:
		return false
	case directive == ".subsection":
		name, _, _ := strings.Cut(s.Name, " ")
		next = s.subsection(name, arguments)
	case directive == ".previous":
		next = s.previous
	case directive == ".popsection":
		next = s.Name
		if n := len(s.pushed); n > 0 {
			next, s.pushed = s.pushed[n-1], s.pushed[:n-1]
		}
	default:
		if directive == ".pushsection" {
			s.pushed = append(s.pushed, s.Name)
		}
		next = sectionName(arguments)
		parts := append(strings.Split(arguments, ","), "", "")
		flags, number := strings.TrimSpace(parts[1]), ""
		if directive == ".pushsection" && !strings.HasPrefix(flags, `"`) && next == firstArgument(arguments) {
			number, flags = flags, strings.TrimSpace(parts[2])
		}
		if strings.HasPrefix(flags, `"`) && strings.Contains(firstArgument(flags), "x") {
			s.executable[next] = true
		}
		next = s.subsection(next, number)
	}
	s.previous, s.Name = s.Name, next
	next, _, _ = strings.Cut(next, " ")
	name := strings.TrimLeft(next, "._")
	s.Debugging, s.Unwinding = syntax.HasPrefix(name, "debug", "apple_"), syntax.HasPrefix(name, "eh_frame", "gcc_except", "compact_unwind")
	s.DescribesCode = s.Debugging || s.Unwinding || syntax.HasPrefix(name, "xdata", "pdata")
	s.HoldsData = s.DescribesCode || syntax.HasPrefix(name, "data", "kdata", "sdata", "tdata", "rdata", "rodata", "srodata", "bss", "sbss",
		"tbss", "const", "cstring", "literal", "comment", "note", "got", "dyn", "rela", "gnu.hash", "gnu.version", "interp",
		"init_array", "fini_array")
	s.Executable = syntax.HasPrefix(next, ".text", ".ktext") || next == ".init"
	if executes, stated := s.executable[next]; stated {
		s.HoldsData, s.Executable = !executes, executes
	}
	return true
}

// subsection names a numbered part of a section, which the assembler moves after the parts with
// lower numbers. A larger number is the address that MARS and SPIM allow there. One that cannot be
// worked out is taken to be a part of its own, since 0 need not be written.
func (s *SectionStack) subsection(section, number string) string {
	const mostSubsections = 8192
	if number == "" {
		return section
	}
	e, err := grammar.Expr(number)
	if err != nil {
		return section
	}
	switch n, err := e.Eval(s.resolve); {
	case err != nil:
		return section + " " + number
	case n > 0 && n <= mostSubsections:
		return section + " " + strconv.FormatInt(n, 10)
	}
	return section
}

// sectionName drops flags, and the segment that Mach-O puts first: __TEXT,__text.
func sectionName(arguments string) string {
	name := firstArgument(arguments)
	if _, rest, ok := strings.Cut(arguments, ","); ok && strings.HasPrefix(name, "__") && name == strings.ToUpper(name) {
		return firstArgument(strings.TrimSpace(rest))
	}
	return name
}
