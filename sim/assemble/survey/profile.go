package survey

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Profile is how a dialect is told from the others, and how it reads text. Its lists hold clues.
type Profile struct {
	Key  string // what --dialect calls it; GNU has a row for each instruction set
	Name string

	Marks     isa.Words // each outweighs all that others merely take
	NeedsMark bool      // it is out of the question without one of those
	Takes     isa.Words // what it accepts and some other does not
	Leans     isa.Words // what makes it the likeliest of those that fit equally
	Own       isa.Words // what it does in a way of its own

	Semicolon      syntax.Semicolon
	Only32         bool // its registers have 32 bits, however wide a constant is
	Decimal        bool // 010 is ten
	AlignsBytes    bool // .align 4 is to 4 bytes, and not to 16
	UnicodeEscapes bool // "\u00e9" is é
	Literals32     bool // 0xffffffff is -1, even in a 64-bit register
	BitPatterns    bool // 0xfff is -1 in a field of 12 bits
}

// Choice is the dialect that a program is taken to be in, and the others that fit it as well.
type Choice struct {
	*Profile
	Rivals []*Profile
}

// Choose takes the profile that the user named, or else the first of those that fit best.
// That also settles the width of the registers.
func (s *Survey) Choose(profiles []*Profile) Choice {
	c := s.bestOf(profiles)
	s.fitWidth(c.Profile)
	return c
}

func (s *Survey) bestOf(profiles []*Profile) Choice {
	const markWeight = 1000
	var fitting []*Profile
	best := -1
	for _, p := range profiles {
		if p.Key == s.File.Flags.Dialect {
			return Choice{Profile: p}
		}
		switch score := markWeight*s.count(p.Marks) + s.count(p.Takes); {
		case p.NeedsMark && !s.Has(p.Marks):
		case score > best:
			fitting, best = []*Profile{p}, score
		case score == best:
			fitting = append(fitting, p)
		}
	}
	i := max(0, slices.IndexFunc(fitting, func(p *Profile) bool { return s.Has(p.Leans) }))
	c := Choice{Profile: fitting[i]}
	c.Rivals = slices.Delete(fitting, i, i+1)
	// One side loses on where the calls' numbers are, even when that is in doubt.
	differs := func(p *Profile) bool { return p.Own.Has(mayBeInA0) != c.Own.Has(mayBeInA0) }
	if s.Has(mayBeInA0) && !slices.ContainsFunc(c.Rivals, differs) {
		c.Rivals = append(c.Rivals, profiles[slices.IndexFunc(profiles, differs)])
	}
	return c
}

// doubt is a line at which a program may do something else than its author meant.
type doubt struct {
	line int
	text string
}

// doubtAbout says that a rival differs from the choice on something, if one does.
func (c Choice) doubtAbout(what string, line int, differs func(rival *Profile) bool) []doubt {
	i := slices.IndexFunc(c.Rivals, differs)
	if i < 0 {
		return nil
	}
	return []doubt{{line, c.Differs(c.Rivals[i], what)}}
}

// Differs words a note on a program that is taken to be in one dialect, and fits a rival too.
func (p *Profile) Differs(rival *Profile, what string) string {
	return fmt.Sprintf("%s and %s differ on %s, and the program fits both; it is taken to be for %[1]s. Say which with --dialect %[4]s or --dialect %[5]s",
		p.Name, rival.Name, what, p.Key, rival.Key)
}

// doubts lists the clues on which the choice and a rival differ.
func (s *Survey) doubts(c Choice) (doubts []doubt) {
	told := map[string]bool{}
	for _, p := range append([]*Profile{c.Profile}, c.Rivals...) {
		for clue := range strings.FieldsSeq(string(p.Own)) {
			if s.Has(isa.Words(clue)) && !told[clue] {
				told[clue] = true
				doubts = append(doubts, c.doubtAbout(describe(clue), s.clues[clue], func(rival *Profile) bool { return rival.Own.Has(clue) != c.Own.Has(clue) })...)
			}
		}
	}
	if line := s.clues[".align"]; line > 0 {
		doubts = append(doubts, c.doubtAbout("whether .align counts bytes", line, func(rival *Profile) bool { return rival.AlignsBytes != c.AlignsBytes })...)
	}
	if line := s.clues[doubtfulSlots]; line > 0 && s.File.Flags.Dialect == "" && c.Marks.Has(compiled) {
		doubts = append(doubts, doubt{line, "this is taken to be a compiler's code, in which the instruction after a branch always runs; in MARS and SPIM it does not. Say which with --dialect gnu or --dialect mars"})
	}
	if s.wideConstant != 0 {
		doubts = append(doubts, doubt{s.wideConstant, "this constant is the only sign that registers have 64 bits; say which with --bits 64 or --bits 32"})
	}
	if s.firstWide != 0 && !s.Wide {
		doubts = append(doubts, doubt{s.firstWide, "registers have 32 bits here, so only the low 32 bits of this constant are kept"})
	}
	return doubts
}

func describe(clue string) string {
	if number, ok := strings.CutPrefix(clue, "call:"); ok {
		return "what system call " + number + " does"
	}
	switch clue {
	case mayBeInA0:
		return "which register holds a system call's number"
	case givenArguments:
		return "whether the program's name comes before its arguments"
	case deviceInterrupts:
		return "which bits of Cause the keyboard and the display set"
	case lowData:
		return "whether .data starts at this address"
	}
	return "what " + clue + " does"
}
