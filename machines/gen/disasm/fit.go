package main

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/disasm/rule"
)

// draft is a rule whose fields have no numbers yet.
type draft struct {
	cube
	around []string
	fields []rule.Field // a List with no bits is part of the template
}

func (d *draft) text(word uint64) (string, bool) {
	text, ok := []byte(d.around[0]), word&^d.free == d.value
	for i := 0; i < len(d.fields) && ok; i++ {
		text, ok = d.fields[i].Append(text, word, address)
		text = append(text, d.around[i+1]...)
	}
	return string(text), ok
}

// fit makes a class's rules. They may also take words of the classes that come before it, and words
// that are no instruction.
func (l *learner) fit(c *class) {
	members := append(c.only(l.ask(l.within(c.hull, 16))), c.members...)
	for range 4 {
		l.ask(neighbours(l.any(members).word, l.bits&^c.hull.free&^l.apart))
	}
	hull := c.hull
	if c.rules = l.cover(c, append(members, c.members...), l.ask(c.foils)); c.hull != hull {
		c.rules = nil
	}
}

// cover makes one rule for some members if it can, and otherwise some for each half of them.
func (l *learner) cover(c *class, members, foils []sample) []draft {
	d, blame := l.try(c, members, foils)
	if blame == 0 {
		return []draft{d}
	}
	// Each half's rules reach only as far as its members do, so they must come from every corner.
	const plenty, mostTries, batch = 400, 16, 512
	for i := 0; i < mostTries && i*batch < 4<<bits.OnesCount64(d.free) && len(members) < plenty; i++ {
		words := l.within(d.cube, batch)
		for j := range batch / 8 { // If two operands must be equal, they are so in a sum of three members too.
			x, y, z := l.any(members), l.any(members), l.any(members)
			words[j] = x.word ^ y.word ^ z.word
		}
		members = append(members, c.only(l.ask(words))...)
	}
	var halves [2][]sample
	for _, s := range members {
		half := s.word >> (bits.Len64(blame) - 1) & 1
		halves[half] = append(halves[half], s)
	}
	return slices.Concat(l.cover(c, halves[0], foils), l.cover(c, halves[1], foils))
}

func (l *learner) any(samples []sample) sample { return samples[l.random.IntN(len(samples))] }

// try makes one rule for some members. If that gets a word wrong, blame is the bits that may be the
// reason, in which the members differ.
func (l *learner) try(c *class, members, foils []sample) (d draft, blame uint64) {
	d.cube = cube{value: members[0].word}
	for _, s := range members {
		d.cube = d.with(s.word)
	}
	d.around = aroundOperands(members[0].text)
	masks := make([]uint64, len(d.around)-1) // the bits that change each operand
	checks := slices.Concat(members, foils, l.ask(l.within(d.cube, 32<<min(len(foils), 6))))
	// vary changes each bit of a word. It returns those that give a member, and those that add to masks.
	vary := func(from sample) (inside, news uint64) {
		around := l.ask(neighbours(from.word, d.free))
		checks = append(checks, around...)
		before := operandsIn(from.text)
		for _, s := range c.only(around) {
			bit := s.word ^ from.word
			inside |= bit
			for i, after := range operandsIn(s.text) {
				if from.class == c && after != before[i] {
					news, masks[i] = news|bit&^masks[i], masks[i]|bit
				}
			}
		}
		return inside, news
	}
	vary(members[0])
	vary(l.any(members))
	for {
		d.fields = nil
		for i, mask := range masks {
			field, seen, ok := l.field(c, members, i, mask)
			if len(seen) > 1<<(fewBits/2) { // One long list may show what is missing from another.
				checks = append(checks, seen...)
			}
			if d.fields = append(d.fields, field); !ok {
				return d, mask
			}
		}
		wrong := slices.IndexFunc(checks, func(s sample) bool {
			text, fits := d.text(s.word)
			return s.class == c && text != s.text || fits && s.class != nil && c.before(s.class)
		})
		if wrong < 0 {
			return d, 0
		}
		s := checks[wrong]
		inside, news := vary(s)
		if s.class == c && !slices.Contains(members, s) {
			members = append(members, s)
			continue
		} else if news != 0 {
			continue
		}
		if blame = inside; s.class == c {
			blame = d.free &^ inside
		}
		if !d.widen(masks, blame, s, c) {
			return d, cmp.Or(blame, d.free)
		}
	}
}

// widen gives one operand's list more bits, if few will do, to put a word right. For a word of the
// class that is the operand that was wrong. For another, it is any that can then have a gap for it.
func (d *draft) widen(masks []uint64, blame uint64, s sample, c *class) bool {
	operand := -1
	for i, f := range d.fields {
		if text, _ := f.Append(nil, s.word, address); s.class == c && string(text) != operandsIn(s.text)[i] {
			operand = i
		} else if s.class != c && masks[i]&blame != 0 {
			operand, blame = i, blame|masks[i]
		}
	}
	if operand < 0 || blame&^masks[operand] == 0 || bits.OnesCount64(masks[operand]|blame) > fewBits+1 {
		return false
	}
	masks[operand] |= blame
	return true
}

// A field of few bits is a list. So is one of more, if it is no number.
const fewBits, mostBits = 12, 16

// field finds how some bits give one of a class's operands. It returns the new members that it has seen.
func (l *learner) field(c *class, members []sample, operand int, mask uint64) (_ rule.Field, seen []sample, ok bool) {
	textOf := func(s sample) string { return operandsIn(s.text)[operand] }
	count := bits.OnesCount64(mask)
	if f, ok := l.number(c, members, mask, textOf); ok && (count > fewBits || f.Kind != rule.Hex) || count > mostBits {
		return f, nil, ok
	}
	entries := make([]string, 1<<count)
	for _, s := range members {
		entries[rule.Gather(s.word, mask)] = textOf(s)
	}
	// A word may be of another class only because of its other bits, so an entry is tried with several.
	for passes, tries := 0, 0; slices.Contains(entries, "") && (passes < 2 || passes < 8 && tries < 256); passes++ {
		var words []uint64
		for i, entry := range entries {
			if entry == "" {
				words = append(words, l.any(members).word&^mask|rule.Scatter(uint64(i), mask))
			}
		}
		tries += len(words)
		for _, s := range c.only(l.ask(words)) {
			entries[rule.Gather(s.word, mask)], seen, passes, tries = textOf(s), append(seen, s), -1, 0
		}
	}
	width := len(slices.MaxFunc(entries, func(a, b string) int { return len(a) - len(b) }))
	var list strings.Builder
	for _, entry := range entries {
		list.WriteString(entry + strings.Repeat(" ", width-len(entry)))
	}
	return rule.Field{Mask: mask, Kind: rule.List, Text: list.String()}, seen, true
}

// number finds the weights of a field's bits, if it is a sum of them.
func (l *learner) number(c *class, members []sample, mask uint64, textOf func(sample) string) (f rule.Field, ok bool) {
	from := members[0]
	prefix, first, ok := parseHex(textOf(from))
	if !ok || bits.OnesCount64(mask) <= fewBits && first>>32 != address>>32 && first>>32 != address>>32-1 {
		return f, false
	}
	f = rule.Field{Mask: mask, Kind: rule.Hex, Text: prefix, Weights: []int64{first}}
	const moved = 0x1004
	encoded, _ := l.encode(from.word)
	_, elsewhere, _ := parseHex(textOf(sample{text: l.probe.read(address+moved, []code{encoded})[0].text}))
	if elsewhere != first {
		f.Kind, f.Weights[0] = map[int64]rule.Kind{moved: rule.Address, moved &^ 0xfff: rule.Page}[elsewhere-first], first-address
	}
	for _, s := range l.ask(neighbours(from.word, mask)) {
		if s.class != c {
			return f, false
		}
		_, value, _ := parseHex(textOf(s))
		weight := value - first
		if s.word < from.word {
			weight = -weight
			f.Weights[0] -= weight
		}
		f.Weights = append(f.Weights, weight)
	}
	return f, !slices.ContainsFunc(members, func(s sample) bool {
		text, _ := f.Append(nil, s.word, address)
		return string(text) != textOf(s)
	})
}

// parseHex reads the likes of #-0x10.
func parseHex(text string) (prefix string, value int64, ok bool) {
	prefix, digits, _ := strings.Cut(text, "0x")
	magnitude, err := strconv.ParseUint(digits, 16, 64)
	prefix, negative := strings.CutSuffix(prefix, "-")
	if negative {
		magnitude = -magnitude
	}
	return prefix, int64(magnitude), err == nil
}
