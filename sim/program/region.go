package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
)

// Region is a stretch of code to repeat: a loop along one path, or straight-line code.
type Region struct {
	Name                string // "dot .L3"
	Function            *Function
	Loop                *Loop // nil if it is not one
	FirstLine, LastLine int
	Size                int     // instructions on its path
	Percent             float32 // a profile's share of samples

	route []*Block // from the loop's header or the entry; nil if it is a stretch of text
	text  span
}

// Blocks returns the blocks on the region's path, in the order in which they run. A loop
// starts at its top in the text, wherever it is entered. A stretch of text, chosen by markers
// or by lines, has none.
func (r *Region) Blocks() []*Block {
	if r.Loop == nil {
		return r.route
	}
	top := 0
	for i, b := range r.route {
		if !b.cold && b.First < r.route[top].First {
			top = i
		}
	}
	return slices.Concat(r.route[top:], r.route[:top])
}

// All lists every region that a user might pick, in text order: the marked ones, then each
// function from entry to exit, followed by its loops, the outer ones included.
func (p *Program) All() []*Region {
	all, _ := p.marked() // Regions reports markers that do not pair up
	loops := p.loopRegions()
	for _, f := range p.Functions {
		all = append(all, p.straightRegion(f.Blocks[0], f.Name))
		for len(loops) > 0 && loops[0].Function == f {
			all, loops = append(all, loops[0]), loops[1:]
		}
	}
	return all
}

// Loops lists every loop, the outer ones included, in text order. The list must not be changed.
func (p *Program) Loops() []*Region { return p.loopRegions() }

// MaxNest is the deepest nest that a loop may hold and be a region. The path of each loop
// runs through all those in it, so with no bound the time to list them would be quadratic.
const MaxNest = 32

func (p *Program) findLoopRegions() (regions []*Region) {
	for _, f := range p.Functions {
		from := len(regions)
		for _, loop := range f.Loops {
			if loop.height > MaxNest {
				continue
			}
			if path := (route{loop, p.Profiled}).complete([]*Block{loop.Header}); path != nil {
				regions = append(regions, p.loopRegion(loop, path))
			}
		}
		slices.SortStableFunc(regions[from:], func(a, b *Region) int { return a.FirstLine - b.FirstLine })
	}
	return regions
}

func (p *Program) loopRegion(loop *Loop, path []*Block) *Region {
	r := p.measured(&Region{Function: loop.Header.Function, Loop: loop, route: path})
	r.Percent = 0
	for _, b := range loop.Blocks {
		if b.Loop != loop {
			break
		}
		r.Percent += b.percent
	}
	blocks := r.Blocks() // the first may be an inner loop's, and name that
	r.Name = p.nameFrom(blocks[slices.IndexFunc(blocks, func(b *Block) bool { return b.Loop == loop })])
	return r
}

// nameFrom names the code that starts at a block: "dot .L3".
func (p *Program) nameFrom(b *Block) string {
	if name := p.BlockName(b); name != b.Function.Name {
		return strings.TrimSpace(b.Function.Name + " " + name)
	}
	return b.Function.Name
}

// BlockName is a block's label, or else its address or line.
func (p *Program) BlockName(b *Block) string {
	first := &p.File.Statements[b.Head]
	switch {
	case b.Label != "":
		return b.Label
	case p.File.Listing:
		return fmt.Sprintf("%#x", first.Address)
	}
	return p.File.NameOwnLines(first.Line)
}

// straightRegion runs once from a block to the end of its function.
func (p *Program) straightRegion(from *Block, name string) *Region {
	path := route{profiled: p.Profiled}.complete([]*Block{from})
	if path == nil { // it never ends, so take it until it repeats
		seen := map[*Block]bool{}
		for b := from; !seen[b]; b = b.Succs[0] {
			path, seen[b] = append(path, b), true
		}
	}
	r := p.measured(&Region{Function: from.Function, route: path})
	r.Name = cmp.Or(name, p.File.NameRange(r.FirstLine, r.LastLine))
	return r
}

// From returns the likeliest way from a block to the end of its function.
func (p *Program) From(b *Block) *Region {
	r, ok := p.onward.Load(b)
	if !ok {
		r, _ = p.onward.LoadOrStore(b, p.straightRegion(b, p.nameFrom(b)))
	}
	return r.(*Region)
}

// BlockRegion returns a block as straight-line code.
func (p *Program) BlockRegion(b *Block) *Region {
	r := p.measured(&Region{Function: b.Function, route: []*Block{b}})
	r.Name = p.nameFrom(b)
	return r
}

func (p *Program) FirstBlock(r *Region) *Block {
	if r.route != nil {
		return r.Blocks()[0]
	}
	first, _ := slices.BinarySearch(p.operations, r.text.first)
	return p.BlockAt(p.operations[first])
}

// measured fills in what follows from a region's route.
func (p *Program) measured(r *Region) *Region {
	first, last := len(p.File.Statements), 0
	for _, b := range r.route {
		first, last = min(first, b.Head), max(last, b.End-1)
		r.Size += b.size
		r.Percent += b.percent
	}
	r.FirstLine, r.LastLine = p.linesOf(first, last)
	return r
}

// linesOf returns the lines of two statements, in order. If they are in different files, an
// included one counts as being on the line of the file itself that includes it.
func (p *Program) linesOf(first, last int) (int, int) {
	f := p.File
	from, to := f.Statements[first].Line, f.Statements[last].Line
	if f.IncludeAt(from) != f.IncludeAt(to) {
		for ; f.IsIncluded(from); from = f.Statements[first].Line {
			first--
		}
		for ; f.IsIncluded(to); to = f.Statements[last].Line {
			last--
		}
	}
	return min(from, to), max(from, to)
}

// textRegion takes every instruction in a stretch of text. It returns nil if there is none.
func (p *Program) textRegion(name string, text span) *Region {
	from, _ := slices.BinarySearch(p.operations, text.first)
	to, _ := slices.BinarySearch(p.operations, text.end)
	if from >= to {
		return nil
	}
	operations, statements := p.operations[from:to], p.File.Statements
	r := &Region{text: text, Size: len(operations)}
	r.FirstLine, r.LastLine = p.linesOf(operations[0], operations[len(operations)-1])
	for _, i := range operations {
		r.Percent += statements[i].Percent
	}
	if b := p.BlockAt(operations[0]); b != nil {
		r.Function = b.Function
	}
	r.Name = cmp.Or(name, p.File.NameRange(r.FirstLine, r.LastLine))
	return r
}

// Flip returns the region with the branch on a line going the other way, and on from there
// by the likeliest path. An indirect jump goes to its next target.
func (p *Program) Flip(region *Region, line int) (*Region, error) {
	if region.route == nil {
		return nil, fmt.Errorf("%s runs in the order of the text; pick a loop to follow its branches", region.Name)
	}
	at := slices.IndexFunc(region.route, func(b *Block) bool {
		return (b.Flow == isa.Branch || b.indirect) && p.File.Statements[b.Last].Line == line
	})
	if at < 0 {
		return nil, fmt.Errorf("%s is not a branch on this path", p.File.NameLines(line))
	}
	r, branch := route{region.Loop, p.Profiled}, region.route[at]
	now := slices.Index(branch.Succs, region.after(at))
	for i := range branch.Succs {
		next := (now + 1 + i) % len(branch.Succs)
		if path := r.divert(region.route[:at+1], branch.Succs[next]); next != now && path != nil {
			return p.measured(&Region{Name: region.Name, Function: region.Function, Loop: region.Loop, route: path}), nil
		}
	}
	if region.Loop == nil {
		return nil, fmt.Errorf("going the other way, the branch on %s leaves the function or goes round a loop", p.File.NameLines(line))
	}
	return nil, fmt.Errorf("going the other way, the branch on %s leaves the loop or goes round an inner one", p.File.NameLines(line))
}

// after is the block that follows the one at an index of the route, or nil.
func (r *Region) after(at int) *Block {
	if at+1 < len(r.route) || r.Loop != nil {
		return r.route[(at+1)%len(r.route)]
	}
	return nil
}

// divert completes a path by way of a given block, or returns nil.
func (r route) divert(path []*Block, next *Block) []*Block {
	switch {
	case r.loop != nil && next == r.loop.Header:
		return path
	case !r.allows(next) || slices.Contains(path, next):
		return nil
	}
	return r.complete(append(slices.Clip(path), next))
}
