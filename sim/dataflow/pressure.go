package dataflow

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// Pressure is how many registers of one class are in use through a function.
type Pressure struct {
	Class     isa.RegClass
	Name      string
	Registers int   // how many there are
	InUse     []int // by step: the more of those live before it and those live or written after
	Peak      int
	PeakStep  int // the first with that many
}

var classNames = [...]string{
	isa.GeneralRegs: "general", isa.FloatRegs: "float", isa.VectorRegs: "vector",
	isa.MaskRegs: "mask", isa.AccumulatorRegs: "accumulator",
}

// Pressure counts each class of which the function uses any register.
func (l *Liveness) Pressure() (classes []Pressure) {
	var all [len(classNames)]Pressure
	for class := range all {
		all[class] = Pressure{Class: isa.RegClass(class), Name: classNames[class], InUse: make([]int, len(l.Steps))}
	}
	all[isa.GeneralRegs].Name = l.a.isa.GeneralName
	c := counter{a: l.a, seen: make([]int, len(l.a.isa.Registers))}
	used, after := l.usage().named, NewSet(l.a.isa)
	for at, step := range l.Steps {
		if copy(after, step.After); step.Instruction.Instruction != nil {
			l.a.addUnits(after, step.Writes)
		}
		going, coming := c.count(l.Before(at)), c.count(after)
		for class := range all {
			p := &all[class]
			if p.InUse[at] = max(going[class], coming[class]); p.InUse[at] > p.Peak {
				p.Peak, p.PeakStep = p.InUse[at], at
			}
		}
	}
	for class, n := range c.count(used) {
		if p := all[class]; n > 0 && p.Name != "" {
			p.Registers = c.available(p.Class, used)
			classes = append(classes, p)
		}
	}
	return classes
}

// counter counts the families in sets, by class.
type counter struct {
	a     *Analyser
	seen  []int // by family: the last count that met it
	round int
}

func (c *counter) count(s Set) (counts [len(classNames)]int) {
	c.round++
	of := c.a.families().of
	for unit := range s.Units() {
		if family := of[unit]; c.seen[family] != c.round {
			c.seen[family] = c.round
			counts[c.a.isa.Registers[family].Class]++
		}
	}
	return counts
}

// available is the size of a class's bank: the extended one, if the code uses any of that.
func (c *counter) available(class isa.RegClass, used Set) int {
	banks := c.a.Convention.Banks
	i := slices.IndexFunc(banks, func(bank isa.Bank) bool { return bank.Class == class })
	if i < 0 {
		return c.count(c.a.all)[class]
	}
	if c.count(united(used, NewSet(c.a.isa, banks[i].Registers...)))[class] > len(banks[i].Registers) {
		return max(banks[i].Extended, len(banks[i].Registers))
	}
	return len(banks[i].Registers)
}

// Range is a run of steps after each of which some part of a register is live.
type Range struct {
	Family    isa.Reg
	From, End int // the steps From <= s < End
}

// Ranges returns the live ranges of the registers in which pressure is counted, in order of From.
func (l *Liveness) Ranges() (ranges []Range) {
	latest := make([]int, len(l.a.isa.Registers)) // by family: 1 + its last range's index
	extend := func(s Set, at int, atTop bool) {
		for unit := range s.Units() {
			family := l.a.Family(unit)
			if classNames[l.a.isa.Registers[family].Class] == "" {
				continue
			}
			if i := latest[family]; i == 0 || ranges[i-1].End < at {
				ranges = append(ranges, Range{family, at, at})
				latest[family] = len(ranges)
			}
			if !atTop {
				ranges[latest[family]-1].End = at + 1
			}
		}
	}
	for at, step := range l.Steps {
		if b := &l.Blocks[step.Block]; at == b.First {
			extend(b.In, at, true)
		}
		extend(step.After, at, false)
	}
	return ranges
}
