package execute

import (
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// chooseEntry starts at _start or main, else at the top. RARS and MARS always start at the top,
// so code above main that nothing else can reach, or that calls main, is run first.
func (a *assembler) chooseEntry(referenced map[string]bool) {
	name := a.survey.entry()
	if name == "" || !a.symbols[name][0].section.text {
		return
	}
	labelled, reached := false, false
	for _, statement := range a.file.Statements[:a.items[0].statement] {
		if statement.Kind == syntax.Label && a.symbols[statement.Text][0].section == a.items[0].section {
			labelled, reached = true, reached || referenced[statement.Text]
		}
	}
	if name == "main" && !a.dialect.gnu && (!labelled || !reached && referenced[name]) {
		return
	}
	start := a.symbols[name][0]
	a.entry, _ = a.slotAt(start.section.base + start.offset)
}

func (a *assembler) startRegisters() {
	d, c := a.dialect, a.dialect.convention
	a.regs[breakReg], a.regs[randomReg] = a.heap, javaSeed(0)
	if a.bare || d.textbook {
		return
	}
	a.regs[c.sp], a.regs[c.gp], a.regs[c.link] = d.sp, d.gp, a.text.to
	if !d.gnu {
		return
	}
	// One argument, with an empty name: on the stack for _start, and in registers for main.
	word := uint64(a.wordBytes)
	a.memory.poke(d.sp, int(word), 1)
	a.memory.poke(d.sp+word, int(word), d.sp+4*word)
	if a.survey.entry() == "main" {
		a.regs[c.first], a.regs[c.first+1] = 1, d.sp+word
	}
	if d.arch == isa.MIPS && a.entry >= 0 {
		const t9 = 25 // position-independent code finds $gp from it
		a.regs[t9] = a.items[a.entry].section.base + a.items[a.entry].offset
	}
}
