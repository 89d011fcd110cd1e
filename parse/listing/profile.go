package listing

// perf annotate heads each function with its number of samples:
//
//	Percent |	Source code & Disassembly of a.out for cpu-clock (970 samples, percent: local period)
//
// Its first column is a share of that function alone or, with -n, a count.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// profile is the part of a listing under one heading.
type profile struct {
	first   int // statement
	samples float64
	counts  bool // the column is not a percentage
	global  bool // or is already one of the whole run
}

// profileHeading matches perf's heading.
func profileHeading(text string) (p profile, ok bool) {
	column, title, _ := strings.Cut(text, " |")
	if !chars.All(chars.Trim(column), chars.IsLetter) || !strings.HasPrefix(chars.Trim(title), "Source code & Disassembly of ") {
		return p, false
	}
	samples, _ := chars.FirstWord(title[strings.LastIndexByte(title, '(')+1:])
	count, _ := strconv.ParseUint(samples, 10, 64) // older versions give none
	return profile{samples: float64(max(count, 1)), counts: chars.Trim(column) != "Percent", global: strings.Contains(title, "percent: global")}, true
}

// weigh makes each statement's Percent a share of all the listing's samples, so that a hot line
// of a cold function does not pass for the hottest.
func weigh(statements []syntax.Statement, profiles []profile) {
	var samples float64
	for _, p := range profiles {
		samples += p.samples
	}
	for _, p := range slices.Backward(profiles) {
		part, scale := statements[p.first:], p.samples/samples
		if statements = statements[:p.first]; p.counts {
			var total float64
			for _, s := range part {
				total += float64(s.Percent)
			}
			scale *= 100 / max(total, 1)
		} else if p.global {
			continue
		}
		for j := range part {
			part[j].Percent = float32(float64(part[j].Percent) * scale)
		}
	}
}
