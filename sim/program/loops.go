package program

import "slices"

// Loops are found in one depth-first search, by the method of Wei, Mao, Zou and Chen ("A New
// Algorithm for Identifying Loops in Decompilation", 2007), which needs no dominators and so
// takes irreducible loops too. An edge to a block on the search's current path closes a loop
// with that header. Each block keeps its innermost header, and each header the next one out,
// ordered by depth on the path; leaving a block weaves its chain into its parent's.

type loopFinder struct {
	visited, isHeader []bool
	depth             []int // on the current path, from 1; 0 if off it
	header            []*Block
	headers           []*Block // in the order visited, so outer before inner
}

func findLoops(f *Function) {
	n := len(f.Blocks)
	s := loopFinder{visited: make([]bool, n), isHeader: make([]bool, n), depth: make([]int, n), header: make([]*Block, n)}
	for _, b := range f.Blocks {
		if !s.visited[b.Index] {
			s.search(b, 1)
		}
	}
	s.nest(f)
}

func (s *loopFinder) search(b *Block, depth int) {
	s.visited[b.Index], s.depth[b.Index] = true, depth
	s.headers = append(s.headers, b)
	for _, next := range b.Succs {
		switch {
		case !s.visited[next.Index]:
			s.search(next, depth+1)
			s.weave(b, s.header[next.Index])
		case s.depth[next.Index] > 0:
			s.isHeader[next.Index] = true
			s.weave(b, next)
		default:
			// Headers off the path are those of loops that this edge enters in the middle.
			h := s.header[next.Index]
			for h != nil && s.depth[h.Index] == 0 {
				h = s.header[h.Index]
			}
			s.weave(b, h)
		}
	}
	s.depth[b.Index] = 0
}

// weave merges h, and the headers outside it, into b's chain of headers.
func (s *loopFinder) weave(b, h *Block) {
	for h != nil && b != h {
		inner := s.header[b.Index]
		switch {
		case inner == h:
			return
		case inner == nil || s.depth[inner.Index] < s.depth[h.Index]:
			s.header[b.Index] = h
			b, h = h, inner
		default:
			b = inner
		}
	}
}

// nest makes the loops. Their Blocks are slices of one list in which each loop's own blocks
// are followed by its inner loops', so that deep nests take no more room than flat ones.
func (s *loopFinder) nest(f *Function) {
	for _, b := range s.headers {
		var outer *Loop
		if h := s.header[b.Index]; h != nil {
			outer = h.Loop
		}
		if b.Loop = outer; s.isHeader[b.Index] {
			b.Loop = &Loop{Header: b, Parent: outer, Innermost: true}
			f.Loops = append(f.Loops, b.Loop)
		}
	}
	if f.Loops == nil {
		return
	}
	own, inner := map[*Loop][]*Block{}, map[*Loop][]*Loop{}
	for _, b := range f.Blocks {
		own[b.Loop] = append(own[b.Loop], b)
	}
	for _, loop := range f.Loops {
		inner[loop.Parent] = append(inner[loop.Parent], loop)
	}
	ordered := make([]*Block, 0, len(f.Blocks))
	var place func(loops []*Loop)
	place = func(loops []*Loop) {
		for _, loop := range loops {
			loop.from, loop.Innermost = len(ordered), inner[loop] == nil
			ordered = append(ordered, own[loop]...)
			place(inner[loop])
			loop.to = len(ordered)
			if loop.Parent != nil {
				loop.Parent.height = max(loop.Parent.height, loop.height+1)
			}
			loop.Blocks = ordered[loop.from:loop.to:loop.to]
		}
	}
	place(inner[nil])
}

// ReversePostorder lists the blocks so that only an edge that closes a loop goes backwards. It searches
// in the order in which loops were found, and so meets each first at its header.
func (f *Function) ReversePostorder() []*Block {
	order, seen := make([]*Block, 0, len(f.Blocks)), make([]bool, len(f.Blocks))
	var visit func(b *Block)
	visit = func(b *Block) {
		if !seen[b.Index] {
			seen[b.Index] = true
			for _, next := range b.Succs {
				visit(next)
			}
			order = append(order, b)
		}
	}
	for _, b := range f.Blocks {
		visit(b)
	}
	slices.Reverse(order)
	return order
}
