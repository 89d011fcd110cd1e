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
	"github.com/pipescope/pipescope/sim/program/ties"
)

// maxStretch bounds the instructions ordered together, which keeps long blocks linear.
const maxStretch = 128

// item is one line's instruction.
type item struct {
	text    string
	code    []*program.Instruction
	carried []int // the comments, .loc directives and label above it, by line, which move with it
	edited  bool
}

func (it item) statement() int { return it.code[0].Statement }

// group is items that move as one.
type group []item

func (g group) code() (code []*program.Instruction) {
	for _, it := range g {
		code = append(code, it.code...)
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
	live      *dataflow.Liveness
	block     *program.Block
	items     []item
	fenced    []bool // by item: nothing may cross what stands between it and the one before
	pinned    []bool
	glued     []bool // to the next
	stretches []*stretch
}

// stretches returns all those in the file that have more than one order.
func (s *scheduler) stretches() (all []*stretch) {
	for _, f := range s.p.Functions {
		for _, b := range f.Blocks {
			all = append(all, slices.DeleteFunc(s.cut(b), (*stretch).isFixed)...)
		}
	}
	return all
}

func (s *scheduler) cut(block *program.Block) []*stretch {
	live := s.live[block.Function]
	c := cutter{scheduler: s, live: live, block: block}
	b := live.Blocks[block.Index]
	for _, step := range live.Steps[b.First:b.End] {
		if n := len(c.items); n == 0 || c.items[n-1].statement() != step.Statement {
			c.items = append(c.items, item{text: s.p.File.Statements[step.Statement].Text})
		}
		last := &c.items[len(c.items)-1]
		last.code = append(last.code, step.Instruction)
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
	_, editable := c.editor.Line(it.statement())
	first, last := it.code[0], it.code[len(it.code)-1]
	if first.Instruction == nil { // for all we know, a prefix
		c.pinned[i], c.glued[i] = true, true
		return
	}
	anchors := len(it.code) == 1 && c.isa.Anchors.Has(first.Syntax.Mnemonic)
	c.pinned[i] = c.pinned[i] || !editable || anchors && !anchored || c.namesTemporary(it) || c.ties.Described(it.statement()) || c.isTied(it) ||
		i == 0 && c.p.InDelaySlot(it.statement()) || slices.ContainsFunc(it.code, func(in *program.Instruction) bool {
		return in.Flow != isa.Next || c.isa.IsHint(in.Instruction) || c.isa.Pinned(in.Instruction)
	})
	c.glued[i] = anchored || last.Delayed || c.isa.Leaders.Has(last.Syntax.Mnemonic) || i+1 < len(c.items) && c.fuses(last, c.items[i+1].code[0])
}

func (s *scheduler) isTied(it item) bool { return s.ties.At(it.statement()) != ties.Untied }

// readGap looks at what stands above an item. It reports whether that has a label which only
// the next instruction names, to complete this one's address.
func (c *cutter) readGap(i int) (anchored bool) {
	it := &c.items[i]
	at, from := it.statement(), c.block.First
	if i > 0 {
		from = c.items[i-1].statement() + 1
	}
	for j := from; j < at; j++ {
		s := &c.p.File.Statements[j]
		directive, _ := grammar.SplitDirective(s.Text)
		remark := s.Kind == syntax.Comment && !isMarker(s.Text)
		switch {
		case s.Kind == syntax.Label && j == at-1 && c.ownsLine(j) && c.completes(i, s.Text):
			it.carried, anchored = append(it.carried, s.Line), true
		case s.Kind == syntax.Label && i == 0:
			it.carried = nil // what is above the block's label describes the block
		case s.Kind == syntax.Label && c.mentionsOf(s.Text) == 0, remark && c.editor.OnLine(j)[0] != *s:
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
	s, line := c.p.File.Statements[statement], c.editor.OnLine(statement)
	return line[0] == s && (len(line) == 1 || len(line) == 2 && line[1].Kind == syntax.Comment) && !s.Expanded && c.editor.SelfContained(s.Line)
}

// hidesText reports whether lines between two statements made none of their own: conditionals,
// and definitions of macros and aliases.
func (c *cutter) hidesText(from, to int) bool {
	statements := c.p.File.Statements
	for j := from; j < to; j++ {
		for line := statements[j].Line + 1; line < statements[j+1].Line; line++ {
			if strings.Trim(c.p.File.Lines[line-1], " #;") != "" {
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
	return c.ties.Mentions[strings.ToLower(label)]
}

func (c *cutter) completes(i int, label string) bool {
	in := c.items[i].code[0].Instruction
	return in != nil && c.isa.Anchors.Has(in.Syntax.Mnemonic) && i+1 < len(c.items) && c.mentionsOf(label) == 1 &&
		(strings.Contains(c.items[i+1].text, "("+label+")") || strings.Contains(c.items[i+1].text, "("+label+"b)"))
}

// namesTemporary reports whether an item's own text uses the assembler's register, which any
// pseudo-instruction may overwrite.
func (c *cutter) namesTemporary(it item) bool {
	temporary := c.isa.AssemblerTemporary(it.text)
	return temporary != 0 && len(c.tokens(it, c.analyser.Family(c.isa.Registers[temporary].Units[0]))) > 0
}

// fuses reports whether the machine runs a comparison and the branch after it as one.
func (s *scheduler) fuses(first, second *program.Instruction) bool {
	core, ok := s.w.Machine.Spec.(*spec.Core)
	return ok && len(core.Pairs) > 0 && second.Instruction != nil && second.Flow == isa.Branch && len(first.Writes) > 0 &&
		!slices.ContainsFunc(first.Writes, func(write isa.Access) bool { return s.isa.Registers[write.Reg].Class != isa.FlagRegs })
}

// gather makes the stretch that starts at an item, and returns the item after it.
func (c *cutter) gather(from int) (next int) {
	s := &stretch{block: c.block, tight: c.isa.SizeVaries && (c.block.Function.NarrowTable || c.room.Tight(c.items[from].statement()))}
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
	s.liveIn = c.live.Before(c.live.StepOf(c.items[from].statement()))
	if last := c.items[next-1]; s.closed {
		s.liveOut = c.live.Before(c.live.StepOf(c.items[start].statement()))
	} else {
		s.liveOut = c.live.Steps[c.live.StepOf(last.statement())+len(last.code)-1].After
	}
	c.stretches = append(c.stretches, s)
	return next
}

func (c *cutter) findEmptySlot(s *stretch, last int) {
	closing := s.groups[len(s.groups)-1]
	if len(closing) != 2 || c.fenced[last] {
		return
	}
	branch, slot := closing[0].code[len(closing[0].code)-1], closing[1].code[0]
	_, branchEditable := c.editor.Line(branch.Statement)
	_, slotEditable := c.editor.Line(slot.Statement)
	if c.hasOwnSlot(branch) && !c.isa.Annuls(branch.Instruction) && !slices.ContainsFunc(closing, c.isTied) && branchEditable && slotEditable && slot.Instruction != nil && slot.Syntax.Mnemonic == "nop" {
		s.groups[len(s.groups)-1], s.nop = closing[:1], &closing[1]
	}
}

// hasOwnSlot reports whether the instruction after a branch is its delay slot to the assembler,
// as it is to the machine. Under .set reorder the assembler supplies the slot, and so it does for a
// call after which it has to restore $gp.
func (s *scheduler) hasOwnSlot(branch *program.Instruction) bool {
	return branch.Delayed && s.asAssembled().HasDelaySlot(branch.Statement) && (branch.Syntax.Mnemonic != "jal" || s.ties.Mentions[".cprestore"] == 0)
}
