package dataflow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
)

// families groups units by the architectural register that they are part of: al, ax and rax
// are one family, and each register of a vector group is one of its own.
type families struct {
	of      []isa.Reg             // by unit: the family's widest register
	members map[isa.Reg][]isa.Reg // fewest units first
}

func findFamilies(set *isa.ISA) *families {
	f := &families{of: make([]isa.Reg, set.RegUnits), members: map[isa.Reg][]isa.Reg{}}
	regs := make([]isa.Reg, len(set.Registers))
	for i := range regs {
		regs[i] = isa.Reg(i)
	}
	slices.SortStableFunc(regs, func(a, b isa.Reg) int { return len(set.Registers[a].Units) - len(set.Registers[b].Units) })
	for _, reg := range regs {
		register := &set.Registers[reg]
		if len(register.Units) == 0 {
			continue
		}
		family := cmp.Or(f.of[register.Units[0]], register.Whole, reg)
		for _, unit := range register.Units {
			f.of[unit] = cmp.Or(f.of[unit], family)
		}
		if !slices.ContainsFunc(register.Units, func(unit isa.RegUnit) bool { return f.of[unit] != family }) {
			f.members[family] = append(f.members[family], reg)
		}
	}
	return f
}

// Family returns the architectural register that a unit is part of.
func (a *Analyser) Family(unit isa.RegUnit) isa.Reg { return a.families().of[unit] }

// FamilyOf returns the architectural register that a register starts in, or 0 for none.
func (a *Analyser) FamilyOf(reg isa.Reg) isa.Reg {
	if units := a.isa.Registers[reg].Units; len(units) > 0 {
		return a.Family(units[0])
	}
	return 0
}

// UnitsOf returns all of that register's units.
func (a *Analyser) UnitsOf(reg isa.Reg) []isa.RegUnit { return a.isa.Registers[a.FamilyOf(reg)].Units }

// Namer names sets of units as one function spells them.
type Namer struct {
	a        *Analyser
	spelling map[isa.Reg]string
	written  Set
}

// Namer learns the function's spellings: x5 or t0, w0 or x0.
func (l *Liveness) Namer() *Namer {
	n := &Namer{a: l.a, spelling: map[isa.Reg]string{}, written: l.usage().written}
	for _, step := range l.Steps {
		if step.Instruction.Instruction == nil {
			continue
		}
		for _, access := range slices.Concat(step.Reads, step.Writes) {
			if n.spelling[access.Reg] == "" && step.Pseudo == "" && access.Span.To > access.Span.From {
				n.spelling[access.Reg] = n.spell(access.Reg, step.Syntax.Text[access.Span.From:access.Span.To])
			}
		}
	}
	return n
}

func (n *Namer) spell(reg isa.Reg, written string) string {
	name, written := n.a.isa.Registers[reg].Name, strings.ToLower(written)
	if n.a.isa.Names[written] == reg && !strings.EqualFold(strings.TrimPrefix(name, "$"), strings.TrimPrefix(written, "$")) {
		return written
	}
	return name
}

// Names names the registers that hold a set's units, each by its narrowest part that covers them.
// It leaves out control registers that the function only reads.
func (n *Namer) Names(s Set) []string {
	names := []string{}
	for _, units := range n.a.byFamily(s) {
		if n.a.isa.Registers[n.a.Family(units[0])].Class != isa.SpecialRegs || n.written.Has(units...) {
			names = append(names, n.Name(units))
		}
	}
	return names
}

// Abridge lists names, with a long run of numbered ones as its ends: v0 v2-v35 s4 s5.
func Abridge(names []string) string {
	const leastRun = 4
	follows := func(a, b string) bool {
		prefix := strings.TrimRight(a, "0123456789")
		n, err := strconv.Atoi(a[len(prefix):])
		return err == nil && b == prefix+strconv.Itoa(n+1)
	}
	var words []string
	for len(names) > 0 {
		run := 1
		for run < len(names) && follows(names[run-1], names[run]) {
			run++
		}
		if run < leastRun {
			words = append(words, names[:run]...)
		} else {
			words = append(words, names[0]+"-"+names[run-1])
		}
		names = names[run:]
	}
	return strings.Join(words, " ")
}

// Name names some units of one family.
func (n *Namer) Name(units []isa.RegUnit) string {
	registers, family := n.a.isa.Registers, n.a.Family(units[0])
	var best isa.Reg
	for _, reg := range n.a.families().members[family] {
		if best != 0 && len(registers[reg].Units) > len(registers[best].Units) {
			break
		}
		covers := !slices.ContainsFunc(units, func(unit isa.RegUnit) bool { return !slices.Contains(registers[reg].Units, unit) })
		if covers && (best == 0 || n.rank(reg) > n.rank(best)) {
			best = reg
		}
	}
	best = cmp.Or(best, family)
	return cmp.Or(n.spelling[best], registers[best].Name)
}

// Of names the register of a read or write.
func (n *Namer) Of(access isa.Access) string {
	return cmp.Or(n.spelling[access.Reg], n.a.isa.Registers[access.Reg].Name)
}

// Spelling names the register that a unit is part of, as widely as the function uses it.
func (n *Namer) Spelling(unit isa.RegUnit) string {
	best := n.a.Family(unit)
	for _, reg := range n.a.families().members[best] {
		if n.rank(reg) > n.rank(best) {
			best = reg
		}
	}
	return cmp.Or(n.spelling[best], n.a.isa.Registers[best].Name)
}

// rank chooses among names for the same units: the widest that the function uses, else the
// convention's.
func (n *Namer) rank(reg isa.Reg) int {
	switch {
	case n.spelling[reg] != "":
		return 2 + n.a.isa.Registers[reg].Bits
	case slices.Contains(n.a.Convention.Arguments, reg) || slices.Contains(n.a.Convention.Preserved, reg):
		return 1
	}
	return 0
}

// byFamily splits a set, in order of the families' registers.
func (a *Analyser) byFamily(s Set) (groups [][]isa.RegUnit) {
	of := a.families().of
	units := slices.SortedStableFunc(s.Units(), func(x, y isa.RegUnit) int { return int(of[x]) - int(of[y]) })
	for from, i := 0, 1; i <= len(units); i++ {
		if i == len(units) || of[units[i]] != of[units[from]] {
			groups, from = append(groups, units[from:i:i]), i
		}
	}
	return groups
}
