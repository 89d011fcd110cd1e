package process

import "github.com/pipescope/pipescope/sim/assemble"

// PushArguments lays out a program's arguments below its stack, before it starts. Every simulator that
// has them does as Linux does: the stack pointer is left at their count, which the pointers to them
// follow. The first two argument registers get the count and the address of the pointers.
func (p *Process) PushArguments(arguments []string) {
	c, word := p.Exe.ConventionOf(&assemble.Instruction{BuiltIn: "main"}), uint64(p.Exe.WordBytes)
	top, words := p.Regs[c.SP], []uint64{uint64(len(arguments))}
	for _, argument := range arguments {
		top -= uint64(len(argument)) + 1
		for i, char := range []byte(argument + "\x00") {
			p.Store(top+uint64(i), 1, uint64(char))
		}
		words = append(words, top)
	}
	words = append(words, 0, 0) // the end of the arguments, and of an empty environment
	top = (top - word*uint64(len(words))) &^ 15
	for i, value := range words {
		p.Store(top+word*uint64(i), uint8(word), value)
	}
	p.Regs[c.SP], p.Regs[c.First], p.Regs[c.First+1] = top, words[0], top+word
}
