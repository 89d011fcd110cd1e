package program

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/origin"
	"github.com/pipescope/pipescope/parse/syntax"
)

// sourcePlace reads a selector such as dot.c:12. Its folder, and a column after it, are passed over.
func sourcePlace(selector string) (_ syntax.Place, ok bool) {
	file, rest, _ := strings.Cut(origin.Name(selector), ":")
	number, _, _ := strings.Cut(rest, ":")
	line, err := strconv.Atoi(number)
	return syntax.Place{File: file, Line: line}, err == nil && line > 0 && file != ""
}

// atSource returns the regions that a line of high-level source belongs to: the deepest loops that
// have its code, each by a path through that; else those that lie around it; else its functions' defaults.
func (p *Program) atSource(place syntax.Place) (regions []*Region, err error) {
	var functions []*Function
	within := map[*Loop][]*Block{}
	for _, i := range p.operations {
		if b := p.BlockAt(i); b != nil && p.File.ComesFrom(i, place) {
			functions, within[b.Loop] = append(functions, b.Function), append(within[b.Loop], b)
		}
	}
	loops := slices.DeleteFunc(slices.Clone(p.loopRegions()), func(r *Region) bool { return within[r.Loop] == nil })
	if len(loops) == 0 && len(functions) == 0 {
		loops = slices.DeleteFunc(slices.Clone(p.loopRegions()), func(r *Region) bool { return !p.surrounds(r, place) })
	}
	outer := map[*Loop]bool{}
	for _, r := range loops {
		for loop := r.Loop.Parent; loop != nil; loop = loop.Parent {
			outer[loop] = true
		}
	}
	for _, r := range loops {
		if !outer[r.Loop] {
			regions = append(regions, p.byWayOf(r, within[r.Loop]))
		}
	}
	switch {
	case regions != nil:
		return regions, nil
	case functions != nil:
		return p.defaults(slices.Compact(functions)), nil
	}
	return nil, p.nothingAt(place)
}

// surrounds reports whether a loop has code from both before and after a line, which may be a
// comment, or have been optimised away.
func (p *Program) surrounds(r *Region, place syntax.Place) bool {
	before, after := false, false
	for _, other := range p.Sources(r) {
		before = before || other.File == place.File && other.Line < place.Line
		after = after || other.File == place.File && other.Line > place.Line
	}
	return before && after
}

// Sources lists the lines of high-level source that a region's code comes from, off its path too if
// it is a loop.
func (p *Program) Sources(r *Region) []syntax.Place {
	if !p.File.HasOrigins() {
		return nil
	}
	blocks := r.route
	if r.Loop != nil {
		blocks = r.Loop.Blocks
	}
	var lines []int
	for _, b := range blocks {
		for _, s := range p.File.Statements[b.Head:b.End] {
			lines = append(lines, s.Line)
		}
	}
	return p.File.SourcesOf(lines...)
}

// byWayOf returns a loop along a path that takes one of some blocks, if there is such a path.
func (p *Program) byWayOf(r *Region, blocks []*Block) *Region {
	if len(blocks) == 0 || slices.ContainsFunc(blocks, func(b *Block) bool { return slices.Contains(r.route, b) }) {
		return r
	}
	next := map[*Block]*Block{blocks[0]: nil}
	for queue := blocks[:1:1]; len(queue) > 0; queue = queue[1:] {
		if at := slices.Index(r.route, queue[0]); at >= 0 {
			path := slices.Clone(r.route[:at+1])
			for b := next[queue[0]]; b != nil; b = next[b] {
				path = append(path, b)
			}
			if path = (route{r.Loop, p.Profiled}).complete(path); path == nil {
				return r
			}
			return p.measured(&Region{Name: r.Name, Function: r.Function, Loop: r.Loop, route: path})
		}
		for _, b := range queue[0].Preds {
			if _, seen := next[b]; !seen && r.Loop.Holds(b) {
				next[b], queue = queue[0], append(queue, b)
			}
		}
	}
	return r
}

func (p *Program) nothingAt(place syntax.Place) error {
	name := syntax.Printable(p.File.Name)
	var files []string
	var nearest syntax.Place
	distance := func(other syntax.Place) int { return max(other.Line-place.Line, place.Line-other.Line) }
	for _, o := range p.File.Origins {
		at := o.Place()
		if at.File == place.File && (nearest.Line == 0 || distance(at) < distance(nearest)) {
			nearest = at
		}
		if at.Line > 0 && len(files) < namesListed && !slices.Contains(files, at.File) {
			files = append(files, at.File)
		}
	}
	switch {
	case files == nil:
		return fmt.Errorf("%s does not say which lines its code comes from\ncompile it with -g, or name a function", name)
	case nearest.Line == 0:
		return fmt.Errorf("%s has no code from %s\nit has code from %s", name, place.File, strings.Join(files, ", "))
	}
	return fmt.Errorf("%s has no code from %s\nthe nearest line that has some is %s", name, place, nearest)
}

// ownFunctions leaves out those that a compiler has added to a source's own, from its headers, its
// package or a library.
func (p *Program) ownFunctions() []*Function {
	if p.File.Flags.Compiled == "" {
		return p.Functions
	}
	own := slices.DeleteFunc(slices.Clone(p.Functions), func(f *Function) bool {
		outermost := p.File.OriginAt(p.File.Statements[f.Blocks[0].Head].Line)
		for outermost.Caller > 0 {
			outermost = p.File.Origins[outermost.Caller-1]
		}
		return outermost.File != origin.Name(p.File.Name)
	})
	if len(own) == 0 {
		return p.Functions
	}
	return own
}
