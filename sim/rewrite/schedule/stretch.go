package schedule

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/rewrite"
)

// maxStretch bounds the instructions ordered together, which keeps long blocks linear.
const maxStretch = 128

// item is one line's instruction.
type item struct {
	rewrite.Item
	carried []int // the comments, .loc directives and label above it, by line, which move with it
	edited  bool
}

// group is items that move as one.
type group []item

func (g group) code() (code []*program.Instruction) {
	for _, it := range g {
		code = append(code, it.Code...)
	}
	return code
}

// stretch is a run of a block in which instructions may change places.
type stretch struct {
	block  *program.Block
	groups []group
	// closed says that the last group must stay last: it is a branch, or cannot be moved.
	closed bool
	// nop is the empty delay slot after that, if another instruction may take its place.
	nop *item
	// tight says that no instruction may get longer, lest a label go out of reach.
	tight bool
	// liveIn and liveOut are what is live before the groups that may move, and after them.
	liveIn, liveOut dataflow.Set
}

// movable counts the groups that may change places.
func (s *stretch) movable() int {
	if s.closed {
		return len(s.groups) - 1
	}
	return len(s.groups)
}

// isFixed reports whether the stretch has only one order.
func (s *stretch) isFixed() bool { return s.movable() == 0 || s.movable() == 1 && s.nop == nil }

// items returns the stretch as it is written.
func (s *stretch) items() []item {
	items := slices.Concat(s.groups...)
	if s.nop != nil {
		items = append(items, *s.nop)
	}
	return items
}

// cutter cuts a block into stretches.
type cutter struct {
	*scheduler
	block     *program.Block
	items     []item
	fenced    []bool // by item: nothing may cross what stands between it and the one before
	pinned    []bool
	glued     []bool // to the next
	stretches []*stretch
}

// stretches returns all those in the file that have more than one order.
func (s *scheduler) stretches() (all []*stretch) {
	for _, f := range s.Functions {
		for _, b := range f.Blocks {
			all = append(all, slices.DeleteFunc(s.cut(b), (*stretch).isFixed)...)
		}
	}
	return all
}

func (s *scheduler) cut(block *program.Block) []*stretch {
	c := cutter{scheduler: s, block: block}
	for _, it := range s.Items(block) {
		c.items = append(c.items, item{Item: it})
	}
	c.fenced, c.pinned, c.glued = make([]bool, len(c.items)), make([]bool, len(c.items)), make([]bool, len(c.items))
	for i := range c.items {
		c.classify(i)
	}
	for from := 0; from < len(c.items); {
		from = c.gather(from)
	}
	return c.stretches
}

func (c *cutter) classify(i int) {
	it := c.items[i]
	anchored := c.readGap(i)
	first, last := it.Code[0], it.Last()
	if first.Instruction == nil { // for all we know, a prefix
		c.pinned[i], c.glued[i] = true, true
		return
	}
	anchors := len(it.Code) == 1 && c.ISA.Anchors.Has(first.Syntax.Mnemonic)
	c.pinned[i] = c.pinned[i] || c.Stays(it.Item) || anchors && !anchored || c.namesTemporary(it) || c.Ties.Described(it.Statement()) ||
		i == 0 && c.InDelaySlot(it.Statement()) || it.Any(func(in *program.Instruction) bool {
		return in.Flow != isa.Next || c.ISA.IsHint(in.Instruction) || c.ISA.Pinned(in.Instruction)
	})
	c.glued[i] = anchored || last.Delayed || c.ISA.Leaders.Has(last.Syntax.Mnemonic) || i+1 < len(c.items) && c.fuses(last, c.items[i+1].Code[0])
}

// readGap looks at what stands above an item. It reports whether that has a label which only
// the next instruction names, to complete this one's address.
func (c *cutter) readGap(i int) (anchored bool) {
	it := &c.items[i]
	at, from := it.Statement(), c.block.First
	if i > 0 {
		from = c.items[i-1].Statement() + 1
	}
	for j := from; j < at; j++ {
		s := &c.File.Statements[j]
		directive, _ := grammar.SplitDirective(s.Text)
		remark := s.Kind == syntax.Comment && !isMarker(s.Text)
		switch {
		case s.Kind == syntax.Label && j == at-1 && c.ownsLine(j) && c.completes(i, s.Text):
			it.carried, anchored = append(it.carried, s.Line), true
		case s.Kind == syntax.Label && i == 0:
			it.carried = nil // what is above the block's label describes the block
		case s.Kind == syntax.Label && c.mentionsOf(s.Text) == 0, remark && c.Editor.OnLine(j)[0] != *s:
		case (remark || s.Kind == syntax.Directive && directive == ".loc") && c.ownsLine(j):
			it.carried = append(it.carried, s.Line)
		default:
			c.fenced[i], it.carried = true, nil
			c.pinned[i] = c.pinned[i] || s.Kind == syntax.Label // something may mean this very instruction
		}
	}
	if c.hidesText(from-min(i, 1), at) {
		c.fenced[i], it.carried, anchored = true, nil, false
	}
	return anchored
}

// ownsLine reports whether a statement has a line to itself, but for a comment after it.
func (c *cutter) ownsLine(statement int) bool {
	s, line := c.File.Statements[statement], c.Editor.OnLine(statement)
	return line[0] == s && (len(line) == 1 || len(line) == 2 && line[1].Kind == syntax.Comment) && !s.Expanded && c.Editor.SelfContained(s.Line)
}

// hidesText reports whether lines between two statements made none of their own: conditionals,
// and definitions of macros and aliases.
func (c *cutter) hidesText(from, to int) bool {
	statements := c.File.Statements
	for j := from; j < to; j++ {
		for line := statements[j].Line + 1; line < statements[j+1].Line; line++ {
			if strings.Trim(c.File.Lines[line-1], " #;") != "" {
				return true
			}
		}
	}
	return false
}

// isMarker spots the comments that mark a place: the ends of a region or of inline assembly,
// and clang's barriers and heads of blocks.
func isMarker(comment string) bool {
	marks := []string{"LLVM-MCA-", "OSACA-", "InlineAsm", "MEMBARRIER", "%bb.", "Loop Header", "Loop BB", "Loop: Header"}
	return comment == "APP" || comment == "NO_APP" || slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(comment, mark) })
}

func (c *cutter) mentionsOf(label string) int {
	if label[0] <= '9' && label[0] >= '0' {
		label += ":"
	}
	return c.Ties.Mentions[strings.ToLower(label)]
}

func (c *cutter) completes(i int, label string) bool {
	in := c.items[i].Code[0].Instruction
	return in != nil && c.ISA.Anchors.Has(in.Syntax.Mnemonic) && i+1 < len(c.items) && c.mentionsOf(label) == 1 &&
		(strings.Contains(c.items[i+1].Text, "("+label+")") || strings.Contains(c.items[i+1].Text, "("+label+"b)"))
}

// namesTemporary reports whether an item's own text uses the assembler's register, which any
// pseudo-instruction may overwrite.
func (c *cutter) namesTemporary(it item) bool {
	temporary := c.ISA.AssemblerTemporary(it.Text)
	return temporary != 0 && len(c.tokens(it, c.FamilyOf(temporary))) > 0
}

// fuses reports whether the machine runs a comparison and the branch after it as one.
func (s *scheduler) fuses(first, second *program.Instruction) bool {
	core, ok := s.w.Machine.Spec.(*spec.Core)
	return ok && len(core.Pairs) > 0 && second.Instruction != nil && second.Flow == isa.Branch && len(first.Writes) > 0 &&
		!slices.ContainsFunc(first.Writes, func(write isa.Access) bool { return s.ISA.Registers[write.Reg].Class != isa.FlagRegs })
}

// gather makes the stretch that starts at an item, and returns the item after it.
func (c *cutter) gather(from int) (next int) {
	s := &stretch{block: c.block, tight: c.ISA.SizeVaries && (c.block.Function.NarrowTable || c.room.Tight(c.items[from].Statement()))}
	start := from // of the latest group
	for next = from; next < len(c.items) && !s.closed && len(s.groups) < maxStretch && (next == from || !c.fenced[next]); {
		start = next
		for more := true; more; next++ {
			s.closed = s.closed || c.pinned[next] || next > start && c.fenced[next]
			more = c.glued[next] && next+1 < len(c.items)
		}
		s.groups = append(s.groups, c.items[start:next])
	}
	c.findEmptySlot(s, next-1)
	s.liveIn = c.LiveAt(c.items[from].Statement())
	if last := c.items[next-1]; s.closed {
		s.liveOut = c.LiveAt(c.items[start].Statement())
	} else {
		live := c.Live(c.block.Function)
		s.liveOut = live.Steps[live.StepOf(last.Statement())+len(last.Code)-1].After
	}
	c.stretches = append(c.stretches, s)
	return next
}

func (c *cutter) findEmptySlot(s *stretch, last int) {
	closing := s.groups[len(s.groups)-1]
	if len(closing) != 2 || c.fenced[last] {
		return
	}
	branch := closing[0].Last()
	if slot := closing[1].Code[0]; c.hasOwnSlot(branch) && !c.ISA.Annuls(branch.Instruction) && !c.Stays(closing[0].Item) && !c.Stays(closing[1].Item) && slot.Instruction != nil && slot.Syntax.Mnemonic == "nop" {
		s.groups[len(s.groups)-1], s.nop = closing[:1], &closing[1]
	}
}

// hasOwnSlot reports whether the instruction after a branch is its delay slot to the assembler,
// as it is to the machine. Under .set reorder the assembler supplies the slot, and so it does for a
// call after which it has to restore $gp.
func (s *scheduler) hasOwnSlot(branch *program.Instruction) bool {
	return branch.Delayed && s.asAssembled().HasDelaySlot(branch.Statement) && (branch.Syntax.Mnemonic != "jal" || s.Ties.Mentions[".cprestore"] == 0)
}
