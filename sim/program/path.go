package program

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// Path is a region's instructions in the order in which they run.
type Path struct {
	Code  []*Instruction
	Taken []bool   // beside Code: the instruction transfers control on this path
	Loops bool     // a branch or jump closes it; if not, it is taken as unrolled
	Notes []string // what was assumed: calls not followed, which way branches go

	// Where calls have been followed:
	LeftOut    []LeftOut // those that could not be
	Unrepeated []string  // the callees with a loop on their path, which runs once
}

// LeftOut is a call whose callee is not on the path.
type LeftOut struct {
	Name    string // of the callee; empty if it has none
	Line    int
	Because string // "it is not in the file"
}

// Passage is an instruction's part in a call that a path follows.
type Passage uint8

const (
	Enters        Passage = iota + 1 // the callee comes next
	Returns                          // the code after the call comes next
	ReturnsUnseen                    // the same, but by a tail call to code that is left out
)

// Path decodes a region, without what it calls. An error is a *syntax.Error.
func (p *Program) Path(region *Region) (*Path, error) {
	build := p.followRoute
	if region.route == nil {
		build = p.followText
	}
	path, err := build(region)
	if err != nil {
		return nil, err
	}
	if len(path.Code) == 0 {
		return nil, fmt.Errorf("%s has no instructions", region.Name)
	}
	p.typeVectors(path)
	p.sizeBranches(path)
	return path, nil
}

// sizeBranches lengthens each branch that has too much of the path between it and its target.
func (p *Program) sizeBranches(path *Path) {
	if p.ISA.Reaching == nil {
		return
	}
	inText := slices.Clone(path.Code)
	slices.SortStableFunc(inText, func(a, b *Instruction) int { return a.Statement - b.Statement })
	offsets := make([]int, len(inText)+1)
	for i, in := range inText {
		offsets[i+1] = offsets[i] + in.Size
	}
	for i, in := range inText {
		if in.Flow != isa.Branch && in.Flow != isa.Jump {
			continue
		}
		if t := p.TransferAt(in.Statement); t != nil && t.To != Nowhere {
			to, _ := slices.BinarySearchFunc(inText, t.To, func(in *Instruction, at int) int { return in.Statement - at })
			in.Instruction = p.ISA.Reaching(in.Instruction, offsets[to]-offsets[i+1])
		}
	}
}

func (p *Program) followRoute(region *Region) (*Path, error) {
	path, blocks := &Path{Loops: region.Loop != nil}, region.Blocks()
	var taken, passed, inner []int
	for i, b := range blocks {
		code, err := p.decodeSpan(span{b.First, b.End})
		if err != nil {
			return nil, err
		}
		var next *Block
		if i+1 < len(blocks) || path.Loops {
			next = blocks[(i+1)%len(blocks)]
		}
		takes := next != nil && next != b.Next
		for _, in := range code {
			path.add(in, takes)
		}
		line := p.File.Statements[b.Last].Line
		if b.Loop != region.Loop && b.Loop != nil && b.Loop.Header == b {
			inner = append(inner, p.File.Statements[b.Head].Line)
		}
		switch {
		case !region.hasChoice(b):
		case takes:
			taken = append(taken, line)
		default:
			passed = append(passed, line)
		}
	}
	path.Note(taken, "The branch on %s is assumed to be taken.", "The branches on %s are assumed to be taken.")
	path.Note(passed, "The branch on %s is assumed to fall through.", "The branches on %s are assumed to fall through.")
	path.Note(inner, "The loop at %s is not repeated.", "The loops at %s are not repeated.")
	return path, nil
}

// hasChoice reports whether the region could go on from a block in more than one way.
func (r *Region) hasChoice(b *Block) bool {
	ways := 0
	for _, next := range b.Succs {
		if (route{loop: r.Loop}).allows(next) {
			ways++
		}
	}
	return ways > 1
}

// followText takes every instruction in order, as llvm-mca does. It is a loop if the last
// branch goes back to the first instruction.
func (p *Program) followText(region *Region) (*Path, error) {
	code, err := p.decodeSpan(region.text)
	if err != nil || len(code) == 0 {
		return &Path{}, err
	}
	path, closing := &Path{}, len(code)-1
	if closing > 0 && code[closing-1].Delayed {
		closing--
	}
	if t := p.TransferAt(code[closing].Statement); t != nil && (t.Flow == isa.Branch || t.Flow == isa.Jump) {
		path.Loops = t.To <= code[0].Statement // a missing label is taken to be the top
	}
	for i, in := range code {
		path.add(in, path.Loops && i == closing)
	}
	path.Note(linesOf(code, func(in *Instruction) bool {
		return (in.Flow == isa.Branch || in.Flow == isa.Jump) && !(path.Loops && in == code[closing])
	}), "The branch on %s is not followed: the region runs in the order of the text.",
		"The branches on %s are not followed: the region runs in the order of the text.")
	return path, nil
}

// add appends an instruction, which goes as takes says if it is a conditional branch.
func (path *Path) add(in *Instruction, takes bool) {
	path.Code = append(path.Code, in)
	path.Taken = append(path.Taken, in.Flow == isa.Branch && takes || in.Flow == isa.Jump || in.Flow == isa.Call || in.Flow == isa.Return)
}

func linesOf(code []*Instruction, match func(*Instruction) bool) (lines []int) {
	for _, in := range code {
		if match(in) {
			lines = append(lines, in.Line)
		}
	}
	return lines
}

// Note adds a sentence about some lines, if there are any, in its form for one or for many.
func (path *Path) Note(lines []int, one, many string) {
	switch lines = slices.Compact(lines); len(lines) {
	case 0:
	case 1:
		path.Notes = append(path.Notes, fmt.Sprintf(one, path.Code[0].File.NameLines(lines...)))
	default:
		path.Notes = append(path.Notes, fmt.Sprintf(many, path.Code[0].File.NameLines(lines...)))
	}
}
