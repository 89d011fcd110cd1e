package filter

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/binary/symbol"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/program"
)

// static is a condition on the instruction alone, and so is worked out once for each slot.
func (c *compiler) static(test func(*program.Instruction) bool) condition {
	shares := make([]share, len(c.info.Code))
	for slot, in := range c.info.Code {
		if test(in) {
			shares[slot] = every
		}
	}
	return condition{
		holds: func(r *sim.Record) bool {
			if r.Slot < 0 {
				return test(r.Inst)
			}
			return shares[r.Slot] == every
		},
		within: func(s scope) share {
			if s.slot == anySlot {
				return some
			}
			return shares[s.slot]
		},
	}
}

func (c *compiler) text(text string) condition {
	pattern := "*" + strings.Join(strings.Fields(text), " ") + "*"
	return c.static(func(in *program.Instruction) bool { return glob(pattern, in.Text) || glob(pattern, in.Pseudo) })
}

// mnemonic matches an instruction's own, or that of the pseudo-instruction that it is part of.
func (c *compiler) mnemonic(pattern string) (condition, *syntax.SpanError) {
	return c.static(func(in *program.Instruction) bool {
		// gem5 writes an x86 micro-op after its instruction's name, as in "ADD_R_I : add".
		_, microOp, _ := strings.Cut(in.Text, " : ")
		return glob(pattern, firstName(in.Text)) || in.Instruction == nil && microOp != "" && glob(pattern, firstName(microOp)) ||
			in.Pseudo != "" && glob(pattern, firstName(in.Pseudo)) ||
			in.Instruction != nil && glob(pattern, in.Syntax.Mnemonic)
	}), nil
}

func (c *compiler) file(pattern string) (condition, *syntax.SpanError) {
	return c.named("file", pattern, func(in *program.Instruction) string { return filepath.Base(in.File.Where(in.Line).File) })
}

func (c *compiler) function(pattern string) (condition, *syntax.SpanError) {
	return c.named("function", pattern, func(in *program.Instruction) string { return in.Function })
}

// named matches a name whole or, as users often give it, without its scope, types or parameters.
func (c *compiler) named(what, pattern string, of func(*program.Instruction) string) (condition, *syntax.SpanError) {
	matches, found := map[string]bool{}, false
	for _, in := range c.info.Code {
		if _, known := matches[of(in)]; !known {
			bare := symbol.Bare(of(in))
			matches[of(in)] = slices.ContainsFunc([]string{"", "*::", "*."}, func(scope string) bool { return glob(scope+pattern, of(in)) || glob(scope+pattern, bare) })
			found = found || matches[of(in)]
		}
	}
	if !found {
		return condition{}, unknown(what, pattern, slices.Sorted(maps.Keys(matches)))
	}
	return c.static(func(in *program.Instruction) bool { return matches[of(in)] }), nil
}

// firstName returns the first word of an instruction, past the address that a trace may put first.
func firstName(text string) string {
	for word := range strings.FieldsSeq(text) {
		if !unicode.IsDigit(rune(word[0])) && !strings.HasSuffix(word, ":") {
			return word
		}
	}
	return ""
}

// register matches by register units, so that rax finds al. In a trace there is only the text.
func (c *compiler) register(name string) (condition, *syntax.SpanError) { return c.touches(name, true) }

// writes matches a register, or else an address or a range of them. What was squashed wrote nothing.
func (c *compiler) writes(name string) (condition, *syntax.SpanError) {
	first, last, ranged := strings.Cut(name, "..")
	from, notFrom := strconv.ParseUint(first, 0, 64)
	to, notTo := strconv.ParseUint(last, 0, 64)
	if notFrom != nil || ranged && notTo != nil {
		writer, err := c.touches(name, false)
		return allOf([]condition{not(squashed()), writer}), err
	}
	stores := c.static(func(in *program.Instruction) bool {
		return in.Instruction != nil && in.Traits&(isa.MayStore|isa.SideEffects) != 0
	})
	return allOf([]condition{not(squashed()), stores, {
		holds: func(r *sim.Record) bool {
			return r.Stored > 0 && r.Address <= max(from, to) && from < r.Address+uint64(r.Stored)
		},
		within: func(scope) share { return some },
	}}), nil
}

func (c *compiler) touches(name string, byReading bool) (condition, *syntax.SpanError) {
	pattern := strings.TrimLeft(name, "%$")
	if len(c.info.Code) == 0 {
		return c.static(func(in *program.Instruction) bool {
			words := strings.FieldsFunc(in.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
			return slices.ContainsFunc(words, func(word string) bool { return glob(pattern, word) })
		}), nil
	}
	set := machines.ArchOf(c.info.Code[0].Syntax.Syntax).Load()
	units, wholes := map[isa.RegUnit]bool{}, map[isa.Reg]bool{}
	for known, reg := range set.Names {
		if glob(pattern, strings.TrimPrefix(known, "$")) {
			register := &set.Registers[reg]
			wholes[register.Whole] = register.Constant
			for _, unit := range register.Units {
				units[unit] = true
			}
		}
	}
	if len(wholes) == 0 {
		return condition{}, unknown("register", pattern, slices.Collect(maps.Keys(set.Names)))
	}
	touches := func(access isa.Access) bool {
		// A register that is always zero may have no units.
		return wholes[set.Registers[access.Reg].Whole] ||
			slices.ContainsFunc(access.Units, func(unit isa.RegUnit) bool { return units[unit] })
	}
	return c.static(func(in *program.Instruction) bool {
		return byReading && slices.ContainsFunc(in.Reads, touches) || slices.ContainsFunc(in.Writes, touches)
	}), nil
}

// glob matches text, in any case, against a pattern in which * is any run and ? any byte.
// path.Match would give meanings to the brackets and slashes of operands.
func glob(pattern, text string) bool {
	pattern, text = strings.ToLower(pattern), strings.ToLower(text)
	p, t, star, resume := 0, 0, -1, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p, t = p+1, t+1
		case star >= 0:
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
