package names

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/origin"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording"
)

// Of names the code that ran, whose ranges may overlap and be in any order. Every mapped address of
// it gets a symbol, with no name if the file has none for it. Symbols come in order of address, and
// do not overlap.
func Of(mappings []Mapping, code []recording.Range) recording.Names {
	code = merged(code)
	mappings = slices.SortedFunc(slices.Values(mappings), func(a, b Mapping) int { return cmp.Compare(a.From, b.From) })
	n := namer{files: map[string]*object.File{}, numbers: map[object.Place]int{}, sources: origin.Sources{}}
	for _, m := range mappings {
		for len(code) > 0 && code[0].From < m.To {
			if part := (recording.Range{From: max(code[0].From, m.From), To: min(code[0].To, m.To)}); part.From < part.To {
				n.name(m, part)
			}
			if code[0].To > m.To {
				code[0].From = m.To
			} else {
				code = code[1:]
			}
		}
	}
	for _, file := range n.files {
		if file != nil {
			file.Close()
		}
	}
	return n.Names
}

// In names the code of one file, which is loaded so far above where it was linked.
func In(file *object.File, path string, code recording.Range, shift uint64) recording.Names {
	n := namer{files: map[string]*object.File{path: file}, numbers: map[object.Place]int{}, sources: origin.Sources{}}
	for _, s := range file.Segments {
		if from := s.Address + shift; code.From-from < s.Size {
			n.name(Mapping{Range: recording.Range{From: from, To: from + s.Size}, Path: path, Offset: s.Offset}, code)
			break
		}
	}
	return n.Names
}

// merged returns the same addresses as ranges in order that do not meet.
func merged(code []recording.Range) (whole []recording.Range) {
	for _, r := range slices.SortedFunc(slices.Values(code), func(a, b recording.Range) int { return cmp.Compare(a.From, b.From) }) {
		whole = extended(whole, r)
	}
	return whole
}

// extended adds a range that starts no earlier than the last.
func extended(ranges []recording.Range, r recording.Range) []recording.Range {
	if n := len(ranges); n > 0 && r.From <= ranges[n-1].To {
		ranges[n-1].To = max(ranges[n-1].To, r.To)
		return ranges
	}
	return append(ranges, r)
}

type namer struct {
	recording.Names
	files   map[string]*object.File // nil for one that cannot be read
	numbers map[object.Place]int    // in Lines
	sources origin.Sources
}

// name names code that lies in one mapping, after all that has been named.
func (n *namer) name(m Mapping, code recording.Range) {
	file, ok := n.files[m.Path]
	if !ok {
		file, _ = object.Open(m.Path)
		n.files[m.Path] = file
	}
	unnamed := recording.Symbol{Range: code, Offset: m.Offset + code.From - m.From}
	if m.Path != "" {
		unnamed.Module = syntax.Printable(filepath.Base(m.Path))
	}
	linked, ok := uint64(0), false
	if file != nil {
		linked, ok = file.CodeAddress(unnamed.Offset)
	}
	if !ok {
		n.Symbols = append(n.Symbols, unnamed)
		return
	}
	shift, end := code.From-linked, linked+code.To-code.From
	for at := linked; at < end; {
		function, until := file.FunctionAt(at)
		s := recording.Symbol{Range: recording.Range{From: at + shift, To: min(until, end) + shift}, Module: unnamed.Module, Offset: at}
		if function != nil {
			s.From, s.To = max(function.Address+shift, m.From), min(until+shift, m.To)
			s.Offset, s.Name = s.From-shift, function.Name
		}
		if last := len(n.Symbols) - 1; last < 0 || n.Symbols[last].To <= s.From {
			s.Name = Shown(s.Name)
			n.Symbols = append(n.Symbols, s)
		}
		at = until
	}
	for at := linked; at < end; {
		places, until := file.PlacesAt(at)
		if len(places) > 0 {
			line := n.line(origin.Users(places)[0], m.Path)
			line.Code = extended(line.Code, recording.Range{From: at + shift, To: min(until, end) + shift})
		}
		at = until
	}
}

func (n *namer) line(place object.Place, binary string) *recording.Line {
	i, ok := n.numbers[place]
	if !ok {
		i = len(n.Lines)
		n.numbers[place] = i
		n.Lines = append(n.Lines, recording.Line{File: origin.Name(place.Path), Number: place.Line, Text: n.sources.Text(place, binary)})
	}
	return &n.Lines[i]
}
