package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/pipescope/pipescope/parse/binary/disasm/rule"
)

type learner struct {
	*instructionSet
	probe    *probe
	random   *rand.Rand
	classes  []*class
	byKey    map[string]*class
	explored int // how many of the classes
}

func learn(set *instructionSet) (*rule.Table, error) {
	probe, err := startProbe(set.triple, set.features)
	if err != nil {
		return nil, err
	}
	l := &learner{instructionSet: set, probe: probe, random: rand.New(rand.NewPCG(1, 1)), byKey: map[string]*class{}}
	for _, seeds := range set.seeds {
		var words []uint64
		for i := range uint64(1) << bits.OnesCount64(seeds.free) {
			if words = append(words, seeds.word(i)); len(words) == 1<<12 {
				l.ask(words)
				words = words[:0]
			}
		}
		l.ask(words)
	}
	const mostRounds, cleanRounds = 60, 3
	clean := 0
	for range mostRounds {
		for slices.ContainsFunc(l.classes, func(c *class) bool { return c.rules == nil }) {
			for i := 0; i < len(l.classes); i++ {
				if l.explore(); l.classes[i].rules == nil {
					l.fit(l.classes[i])
				}
			}
		}
		table, owners := l.table()
		wrong := l.check(table, owners)
		log.Printf("%d classes, %d rules, %d words wrong", len(l.classes), len(table.Rules), wrong)
		if clean++; wrong > 0 {
			clean = 0
		} else if clean == cleanRounds {
			return table, probe.close()
		}
	}
	return nil, cmp.Or(probe.close(), errors.New("the table does not settle"))
}

// owner is what a rule was made from.
type owner struct {
	*class
	draft
}

// table gathers the classes' rules.
func (l *learner) table() (*rule.Table, map[*rule.Rule]owner) {
	t := &rule.Table{Key: l.key}
	var owners []owner
	type fieldKey struct {
		mask          uint64
		kind          rule.Kind
		text, weights string
	}
	numbers := map[fieldKey]int{}
	for _, c := range slices.SortedStableFunc(slices.Values(l.classes), func(a, b *class) int { return cmp.Compare(a.size, b.size) }) {
		for _, d := range c.rules {
			template := d.around[0]
			for i, f := range d.fields {
				text, key := f.Text, fieldKey{f.Mask, f.Kind, f.Text, fmt.Sprint(f.Weights)}
				if f.Mask != 0 || f.Kind != rule.List {
					if _, ok := numbers[key]; !ok {
						numbers[key], t.Fields = len(t.Fields), append(t.Fields, f)
					}
					text = fmt.Sprintf("<%d>", numbers[key])
				}
				template += text + d.around[i+1]
			}
			t.Rules = append(t.Rules, rule.Rule{Mask: l.bits &^ d.free, Value: d.value, Length: c.length, Template: template})
			owners = append(owners, owner{c, d})
		}
	}
	t.Index()
	byRule := map[*rule.Rule]owner{}
	for i := range t.Rules {
		byRule[&t.Rules[i]] = owners[i]
	}
	return t, byRule
}

// check compares a table with LLVM in and around each rule, and marks what must be fitted again.
func (l *learner) check(t *rule.Table, owners map[*rule.Rule]owner) (wrong int) {
	for i := range t.Rules {
		var words []uint64
		o := owners[&t.Rules[i]]
		if len(o.rules) > 1 { // Words may have fallen between a class's rules.
			words = l.within(o.hull, 1<<14/len(o.rules))
		}
		for range 24 {
			word := l.unusual(o.draft)
			words = append(words, word, word^1<<l.random.IntN(bits.Len64(l.bits)))
		}
		for _, s := range l.ask(words) {
			text, r := t.Append(nil, s.word, address)
			if s.class == nil || r != nil && string(text) == s.text && r.Length == s.class.length {
				continue
			}
			wrong++
			if s.class.add(s); r != nil && owners[r].class != s.class {
				taker := owners[r].class
				taker.foils, taker.rules = append(taker.foils, s.word), nil
			}
		}
	}
	return wrong
}

// unusual returns a word of a rule whose fields often have the values that aliases are for: 0, 1, all
// ones, or the same as the one before.
func (l *learner) unusual(d draft) uint64 {
	word, last := l.within(d.cube, 1)[0], uint64(0)
	for _, f := range d.fields {
		choices := [...]uint64{0, 1, 1<<64 - 1, last, l.random.Uint64(), l.random.Uint64()}
		if f.Mask != 0 {
			last = choices[l.random.IntN(len(choices))]
			word = word&^f.Mask | rule.Scatter(last, f.Mask)
		}
	}
	return word
}
