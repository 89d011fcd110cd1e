package program

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Section is a stretch of text that goes into one section.
type Section struct {
	Name          string // with its subsection's number after a space, if it has one
	HoldsData     bool
	DescribesCode bool // debugging and unwinding data, which mention labels that nothing jumps to

	from int // the statement that changes to it
}

// SectionAt returns the section that a statement is in, or that it changes to.
func (o *outline) SectionAt(statement int) *Section {
	i, _ := slices.BinarySearchFunc(o.sections, statement+1, func(s Section, end int) int { return s.from - end })
	return &o.sections[i-1]
}

// sectionStack follows the directives that choose a section.
type sectionStack struct {
	Section
	previous   string
	pushed     []string
	executable map[string]bool // whether a section is executable, where the source says
}

// apply reports whether the directive was one of them.
func (s *sectionStack) apply(effect syntax.Effect, directive, arguments string) bool {
	next := directive
	switch {
	case directive == ".code":
		next = ".text"
	case effect == syntax.TextSection:
		next = subsection(directive, arguments)
	case effect == syntax.DataSection:
		s.executable[next] = false
	case effect != syntax.NamedSection:
		return false
	case directive == ".subsection":
		name, _, _ := strings.Cut(s.Name, " ")
		next = subsection(name, arguments)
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
		if _, rest, _ := strings.Cut(arguments, ","); strings.HasPrefix(strings.TrimSpace(rest), `"`) && strings.Contains(firstArgument(strings.TrimSpace(rest)), "x") {
			s.executable[next] = true
		}
	}
	s.previous, s.Name = s.Name, next
	next, _, _ = strings.Cut(next, " ")
	name := strings.TrimLeft(next, "._")
	s.DescribesCode = syntax.HasPrefix(name, "debug", "eh_frame", "gcc_except", "compact_unwind", "xdata", "pdata", "apple_")
	s.HoldsData = s.DescribesCode || syntax.HasPrefix(name, "data", "kdata", "sdata", "tdata", "rdata", "rodata", "srodata", "bss", "sbss",
		"tbss", "const", "cstring", "literal", "comment", "note", "got", "dyn", "rela", "gnu.hash", "gnu.version", "interp",
		"init_array", "fini_array")
	if executes, stated := s.executable[next]; stated {
		s.HoldsData = !executes
	}
	return true
}

// subsection names a numbered part of a section, which the assembler moves after the parts with
// lower numbers. A larger number is the address that MARS and SPIM allow there.
func subsection(section, number string) string {
	const mostSubsections = 8192
	if n, _ := strconv.ParseInt(number, 0, 64); n > 0 && n <= mostSubsections {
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
