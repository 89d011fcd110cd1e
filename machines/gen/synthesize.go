package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/machines/isa"
)

// operands is an instruction's operands, in the words of the probe's print request.
type operands []string

const symbolWord = "s"

func registerWord(llvmNumber int) string { return "r" + strconv.Itoa(llvmNumber) }
func integerWord(value int) string       { return "i" + strconv.Itoa(value) }

// with returns a copy in which one operand is replaced.
func (o operands) with(i int, word string) operands {
	o = slices.Clone(o)
	o[i] = word
	return o
}

func (o operands) each(i int, values []int) (all []operands) {
	for _, value := range values {
		all = append(all, o.with(i, integerWord(value)))
	}
	return all
}

func upTo(n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = i
	}
	return values
}

// synthesize returns the text of every opcode, with operands of every kind.
func (g *generator) synthesize(dialect int) (lines []string) {
	var requests []string
	for number := range g.probe.Opcodes {
		requests = append(requests, g.requests(number)...)
	}
	for _, p := range g.printers[dialect] {
		for _, line := range g.probe.Print(p.dialect, p.aliases, requests) {
			line, _, _ = strings.Cut(line, "//")
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return lines
}

func (g *generator) requests(number int) (requests []string) {
	op := &g.probe.Opcodes[number]
	if op.Has(llvm.Pseudo) || strings.HasPrefix(op.Name, "Insn") { // RISC-V's .insn is a directive.
		return nil
	}
	for _, words := range g.operands(g, op, g.plainOperands(op)) {
		for i, operand := range op.Operands {
			if tied := operand.TiedTo(); tied >= 0 && words[i] != words[tied] {
				words = words.with(i, words[tied])
			}
		}
		requests = append(requests, strings.TrimSpace(strconv.Itoa(number)+" "+strings.Join(words, " ")))
	}
	return requests
}

// plainOperands fills in distinct, ordinary registers, so that each one's role shows, and zeros.
func (g *generator) plainOperands(op *llvm.Opcode) operands {
	words := make(operands, len(op.Operands))
	var taken []isa.Reg
	for i, operand := range op.Operands {
		switch {
		case operand.TiedTo() >= 0 && operand.TiedTo() < i:
			words[i] = words[operand.TiedTo()]
		case operand.Class() >= 0:
			reg := g.pick(operand.Class(), taken)
			words[i], taken = registerWord(reg), append(taken, g.regs.of[reg]...)
		case operand.Type() == llvm.LabelOperand:
			words[i] = symbolWord
		default:
			words[i] = integerWord(0)
		}
	}
	return words
}

// pick returns the most ordinary member of a class that overlaps nothing taken.
func (g *generator) pick(class int, taken []isa.Reg) (best int) {
	least := -1
	for _, member := range g.probe.Classes[class].Members {
		penalty := 0
		for i, reg := range g.regs.of[member] {
			r := &g.regs.List[reg]
			if slices.ContainsFunc(taken, func(other isa.Reg) bool { return g.regs.overlap(reg, other) }) {
				penalty += 1000
			}
			if rank := slices.Index(g.preferred, g.regs.List[r.Whole].Name); i == 0 && rank >= 0 {
				penalty += rank
			} else if r.Group == table.Ordinary {
				penalty += 100
			} else {
				penalty += 200
			}
		}
		if len(g.regs.of[member]) > 0 && (least < 0 || penalty < least) {
			best, least = member, penalty
		}
	}
	return best
}

// member returns the word for the first of the named registers that an operand can be.
func (g *generator) member(operand llvm.Operand, llvmNames ...string) (word string, ok bool) {
	if operand.Class() >= 0 {
		for _, member := range g.probe.Classes[operand.Class()].Members {
			if slices.Contains(llvmNames, g.probe.Registers[member].Name) {
				return registerWord(member), true
			}
		}
	}
	return "", false
}

// aliasPatterns returns the register patterns that make a printer choose an alias: each
// subset of the operands replaced by a special register, and neighbours made equal.
func (g *generator) aliasPatterns(op *llvm.Opcode, plain operands, special ...string) []operands {
	patterns := []operands{plain}
	for i, operand := range op.Operands {
		if word, ok := g.member(operand, special...); ok && operand.TiedTo() < 0 {
			for _, pattern := range patterns {
				patterns = append(patterns, pattern.with(i, word))
			}
		}
	}
	same := plain
	for i := 1; i < len(plain); i++ {
		if class := op.Operands[i].Class(); class >= 0 && class == op.Operands[i-1].Class() {
			same = same.with(i, same[i-1])
			patterns = append(patterns, plain.with(i, plain[i-1]), same)
		}
	}
	for i := 2; i < len(plain); i++ {
		for j := range i - 1 {
			if class := op.Operands[i].Class(); class >= 0 && class == op.Operands[j].Class() {
				patterns = append(patterns, plain.with(i, plain[j]))
			}
		}
	}
	return patterns
}

// numberOperands lists the operands that are not registers.
func numberOperands(op *llvm.Opcode) (list []int) {
	for i, operand := range op.Operands {
		if operand.Class() < 0 {
			list = append(list, i)
		}
	}
	return list
}
