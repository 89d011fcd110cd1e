package report

import (
	"bufio"
	"errors"
	"fmt"
	"html"
	"image"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/figure"
	"github.com/pipescope/pipescope/ui/figure/svg"
	"github.com/pipescope/pipescope/ui/present"
)

// ParseCycle reads the number of a cycle.
func ParseCycle(text string) (*sim.Cycle, error) {
	number, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return nil, fmt.Errorf("a cycle is given as a number, such as 5, not %q", text)
	}
	return new(sim.Cycle(number)), nil
}

// camera lays out a run's machine, a cycle at a time.
type camera struct {
	source  sim.Source
	records map[sim.Seq]*sim.Record
}

func newCamera(source sim.Source) *camera { return &camera{source, map[sim.Seq]*sim.Record{}} }

// find keeps only the records that have ended, since the others may yet be added to.
func (c *camera) find(seq sim.Seq) *sim.Record {
	if r := c.records[seq]; r != nil || seq == sim.Nobody {
		return r
	}
	found := c.source.Records(seq, 1)
	if len(found) == 0 {
		return nil
	}
	if found[0].End != sim.Never {
		c.records[seq] = &found[0]
	}
	return &found[0]
}

// figure draws the machine or one of its close-ups, and is nil if a cycle's tables lack that.
// It is the size of a slide, unless it needs more.
func (c *camera) figure(tables []sim.Table, cycle sim.Cycle, closeup string) *figure.Figure {
	i := slices.IndexFunc(tables, func(t sim.Table) bool {
		return closeup == "" && t.Role == sim.Schematic || t.Role == sim.Closeup && t.Title == closeup
	})
	if i < 0 {
		return nil
	}
	scene := figure.Scene{Info: c.source.Info(), Cycle: cycle, Selected: sim.Nobody, Find: c.find}
	for _, size := range []image.Point{{136, 32}, {200, 50}, {400, 100}} {
		if f := figure.Lay(tables[i].Diagram, scene, size); f != nil {
			return f
		}
	}
	return nil
}

// writePicture draws the machine, or one of its close-ups, in one cycle.
func writePicture(w *bufio.Writer, s *Subject, cycle sim.Cycle, closeup string) error {
	if s.Job == nil {
		return errors.New("a pipeline trace does not say what its machine holds, so it has no picture")
	}
	if has := slices.Sorted(maps.Keys(s.info().Closeups)); closeup != "" && len(has) == 0 {
		return fmt.Errorf("--of draws a classroom machine's cache or table of counters, and %s has neither", machineName(s.Job))
	} else if closeup != "" && !slices.Contains(has, closeup) {
		return fmt.Errorf("this machine has no %q to draw; it has %s", closeup, strings.Join(has, ", "))
	}
	tables, first := s.Source.Tables(cycle), s.info().FirstCycle
	if end := s.Source.Extent().End; cycle >= end {
		return fmt.Errorf("the run has no cycle %d; its last is %d", cycle, end-1)
	} else if cycle < first {
		return fmt.Errorf("the run has no cycle %d; its first is %d", cycle, first)
	}
	f := newCamera(s.Source).figure(tables, cycle, closeup)
	if f == nil {
		return fmt.Errorf("%s has tables but no picture; --format html steps through those", machineName(s.Job))
	}
	const titleCharacter = svgCharacter * 6.0 / 5
	size := svg.Size(f)
	// A long title is wrapped, since a wider picture would be shown smaller.
	title := present.Wrap(fmt.Sprintf("%s, cycle %d", s.Title(), cycle), int(float64(size.X)/titleCharacter), 0, present.Width)
	top, width := 30+len(title)*svgRow, size.X
	for _, line := range title {
		width = max(width, int(float64(present.Width(strings.TrimSpace(line)))*titleCharacter))
	}
	width += 2 * svgMargin
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" %s>`+"\n", width, top+size.Y+svgMargin, svg.Font)
	fmt.Fprintln(w, `<rect width="100%" height="100%" fill="#fff"/>`)
	for i, line := range title {
		fmt.Fprintf(w, `<text x="%d" y="%d" font-size="18" font-weight="bold">%s</text>`+"\n", svgMargin, 32+i*svgRow, html.EscapeString(line))
	}
	fmt.Fprintf(w, `<g transform="translate(%d,%d)">`+"\n", svgMargin, top)
	for _, shape := range svg.Shapes(f) {
		fmt.Fprintln(w, shape.Markup)
	}
	fmt.Fprintln(w, "</g></svg>")
	return nil
}
