package main

import (
	"iter"
	"log"
	"regexp"
	"slices"
	"strconv"

	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/parse/syntax"
)

// dimension is one piece of a seed's text, and what else could stand there. Every combination
// is tried, so a tree that fits the samples is right wherever the dimensions' values are
// typical: each range of numbers needs both of its ends.
type dimension struct {
	span    syntax.Span
	choices []string
	shape   string // if set, it also repeats each earlier dimension of this shape
}

// registerDimension offers parts of the given whole registers for a slot.
func (g *generator) registerDimension(slot shape.Slot, repeats bool, wholes ...string) dimension {
	d := dimension{span: slot.Span}
	if repeats {
		d.shape = g.regs.List[slot.Reg].Shape
	}
	for _, whole := range wholes {
		d.choices = append(d.choices, g.regs.like(slot.Reg, whole))
	}
	return d
}

var numberPattern = regexp.MustCompile(`(?:^|[ #$[])(-?(?:0x[0-9a-f]+|[0-9][0-9.]*))`)

// numberDimension offers numbers and expressions for a slot, if the seed writes a number there.
func numberDimension(seed *sample, slot shape.Slot, values []int64, expressions ...string) []dimension {
	match := numberPattern.FindStringSubmatchIndex(seed.in.Text[slot.Span.From:slot.Span.To])
	if slot.Expr == nil || match == nil {
		return nil
	}
	d := dimension{span: syntax.Span{From: slot.Span.From + match[2], To: slot.Span.From + match[3]}, choices: expressions}
	for _, value := range values {
		d.choices = append(d.choices, strconv.FormatInt(value, 10))
	}
	return []dimension{d}
}

// maxCombinations stops a mistake in the dimensions before it fills memory.
const maxCombinations = 50000

// combinations returns a text with its dimensions filled in every way, itself first.
func combinations(text string, dimensions []dimension) (lines []string) {
	slices.SortFunc(dimensions, func(a, b dimension) int { return a.span.From - b.span.From })
	chosen := make([]string, len(dimensions))
	var fill func(n, from int, head string)
	fill = func(n, from int, head string) {
		if n == len(dimensions) {
			if lines = append(lines, head+text[from:]); len(lines) > maxCombinations {
				log.Fatalf("gen: %q has too many variants", text)
			}
			return
		}
		d := dimensions[n]
		choices := append([]string{text[d.span.From:d.span.To]}, d.choices...)
		for i, earlier := range dimensions[:n] {
			if d.shape != "" && d.shape == earlier.shape {
				choices = append(choices, chosen[i])
			}
		}
		for i, choice := range choices {
			if chosen[n] = choice; slices.Index(choices, choice) == i {
				fill(n+1, d.span.To, head+text[from:d.span.From]+choice)
			}
		}
	}
	fill(0, 0, "")
	return lines
}

// seedsPerBatch keeps the probe busy without holding every sample at once.
const seedsPerBatch = 500

// variants yields, for each seed, the samples that share its key.
func (g *generator) variants(dialect int, seeds []*sample) iter.Seq2[int, []*sample] {
	return func(yield func(int, []*sample) bool) {
		next := 0
		for batch := range slices.Chunk(seeds, seedsPerBatch) {
			var lines []string
			starts := []int{0}
			for _, seed := range batch {
				lines = append(lines, combinations(seed.in.Text, g.dimensions(g, seed))...)
				starts = append(starts, len(lines))
			}
			samples := g.assemble(dialect, lines)
			for i, seed := range batch {
				own := slices.DeleteFunc(samples[starts[i]:starts[i+1]], func(s *sample) bool { return s == nil || s.key() != seed.key() })
				if !yield(next, own) {
					return
				}
				next++
			}
		}
	}
}

func (s *sample) hasAddress() bool {
	return slices.ContainsFunc(s.Slots, func(slot shape.Slot) bool { return slot.Role == shape.Base })
}
