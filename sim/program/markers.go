package program

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// marker opens or closes a region. It is a comment, such as "LLVM-MCA-BEGIN name" or
// "OSACA-END", or a move of 111 or 222 followed by the instruction set's marker bytes.
type marker struct {
	span
	name  string
	opens bool
}

// marked returns the regions between markers. As in llvm-mca, named ones may overlap, an
// end with no name closes the only open region, and one left open runs to the end of the file.
func (p *Program) marked() (regions []*Region, err error) {
	var open []marker
	closeAt := func(i, end int) error {
		r := p.textRegion(open[i].name, span{open[i].end, end})
		if r == nil {
			return p.markerError(open[i], "this marked region has no instructions")
		}
		regions, open = append(regions, r), slices.Delete(open, i, i+1)
		return nil
	}
	for _, m := range p.markers() {
		same := slices.IndexFunc(open, func(o marker) bool { return o.name == m.name })
		switch {
		case m.opens && same >= 0:
			err = p.markerError(m, fmt.Sprintf("the region begun on %s is still open; end it, or give each a name", p.File.NameLines(p.File.Statements[open[same].first].Line)))
		case m.opens:
			open = append(open, m)
		case same >= 0:
			err = closeAt(same, m.first)
		case m.name == "" && len(open) == 1:
			err = closeAt(0, m.first)
		default:
			err = p.markerError(m, "this marker ends no open region")
		}
		if err != nil {
			return nil, err
		}
	}
	for len(open) > 0 {
		if err := closeAt(0, len(p.File.Statements)); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(regions, func(a, b *Region) int { return a.text.first - b.text.first })
	return regions, nil
}

func (p *Program) markerError(m marker, message string) error {
	statement := &p.File.Statements[m.first]
	return p.File.ErrorAt(statement.Line, statement.Column, &syntax.SpanError{Message: message})
}

func (p *Program) markers() (markers []marker) {
	for i := range p.File.Statements {
		statement := &p.File.Statements[i]
		if statement.Kind == syntax.Comment {
			word, name := firstWord(commentText(statement, "LLVM-MCA-", "OSACA-"))
			if opens := word == "llvm-mca-begin" || word == "osaca-begin"; opens || word == "llvm-mca-end" || word == "osaca-end" {
				markers = append(markers, marker{span{i, i + 1}, syntax.Printable(name), opens})
			}
		} else if p.roles[i] == RawBytes {
			if m, ok := p.byteMarker(i); ok {
				markers = append(markers, m)
			}
		}
	}
	return markers
}

// commentText returns a comment without its marks if it starts with one of the prefixes, else "".
func commentText(comment *syntax.Statement, prefixes ...string) string {
	if text := strings.TrimLeft(comment.Text, "#/;* \t"); syntax.HasPrefix(text, prefixes...) {
		return strings.TrimSpace(text)
	}
	return ""
}

// byteMarker reads the marker whose bytes start at a statement, if there is one.
func (p *Program) byteMarker(at int) (marker, bool) {
	statements, want := p.File.Statements, p.ISA.Marker
	before, _ := slices.BinarySearch(p.operations, at)
	if want == "" || before == 0 {
		return marker{}, false
	}
	move := p.operations[before-1]
	var bytes []byte
	end := at
	for ; end < len(statements) && len(bytes) < len(want) && p.roles[end] != Operation; end++ {
		if name, values := firstWord(statements[end].Text); name == ".byte" {
			for value := range strings.SplitSeq(values, ",") {
				n, _ := strconv.ParseUint(strings.TrimSpace(value), 0, 8)
				bytes = append(bytes, byte(n))
			}
		}
	}
	opens := strings.Contains(statements[move].Text, "111")
	return marker{span{move, end}, "", opens}, string(bytes) == want && (opens || strings.Contains(statements[move].Text, "222"))
}
