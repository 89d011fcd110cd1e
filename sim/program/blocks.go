package program

import (
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// draft is a block, with what is needed to place it in a function.
type draft struct {
	*Block
	names      []string // its labels
	reach      reach
	section    string
	transfer   *Transfer // that ends it, or nil
	fallenTo   *draft    // what runs into it
	untargeted bool      // one of its labels is neither temporary nor any branch's target
	piece      *piece
}

// cutter cuts the statements into blocks.
type cutter struct {
	p      *Program
	drafts []*draft
	open   *draft // the block that the next operation joins
	// pending gathers the labels since the last operation; a block starts there if one matters.
	pending     draft
	pendingFrom int
	section     string
	running     map[string]*draft // by section: the block that runs into whatever comes next
	slot        bool              // the next operation is in a delay slot
}

func (p *Program) cutBlocks() []*draft {
	o := p.outline
	c := cutter{p: p, section: ".text", pendingFrom: Nowhere, running: map[string]*draft{}}
	transfers := o.transfers
	for i, role := range o.roles {
		switch role {
		case SectionChange:
			c.open, c.section, c.slot = nil, p.SectionAt(i).Name, false
			c.dropPending()
		case Label:
			c.label(i)
		case Data:
			if c.pending.reach&(branchedTo|jumpedTo) == 0 {
				c.open = nil
				c.dropPending()
				continue
			}
			o.roles[i] = RawBytes
			c.add(i, nil)
		case RawBytes:
			c.add(i, nil)
		case Operation:
			var t *Transfer
			if len(transfers) > 0 && transfers[0].at == i {
				t, transfers = &transfers[0], transfers[1:]
			}
			c.pending.reach |= o.targeted[i]
			if !c.isPadding(i) {
				c.add(i, t)
			}
		}
	}
	return c.drafts
}

func (c *cutter) label(i int) {
	if c.pendingFrom == Nowhere {
		c.pendingFrom = i
	}
	name, reach := c.p.File.Statements[i].Text, c.p.targeted[i]
	if reach != 0 || !syntax.IsTemporary(name) {
		c.pending.names = append(c.pending.names, name)
		c.pending.reach |= reach
		c.pending.untargeted = c.pending.untargeted || reach&(branchedTo|tabled) == 0 && !syntax.IsTemporary(name)
	}
}

func (c *cutter) dropPending() { c.pending, c.pendingFrom = draft{}, Nowhere }

// isPadding spots the no-ops that align the code after a jump, which nothing ever reaches.
func (c *cutter) isPadding(i int) bool {
	if !c.p.File.Listing || c.slot || c.running[c.section] != nil || c.pending.reach != 0 || c.pending.names != nil || len(c.drafts) == 0 {
		return false
	}
	statement := &c.p.File.Statements[i]
	if strings.Contains(statement.Text, "nop") {
		return true
	}
	mnemonic, _ := firstWord(statement.Text)
	return mnemonic == "int3" || mnemonic == "xchg" && strings.Count(statement.Text, "ax") == 2
}

func (c *cutter) add(i int, t *Transfer) {
	// A labelled delay slot also runs by itself, so it starts a block of its own.
	if c.open == nil || c.pending.reach != 0 || c.pending.names != nil {
		c.start(i)
	}
	c.dropPending()
	b := c.open
	b.End = i + 1
	b.size++
	b.percent += c.p.File.Statements[i].Percent
	switch {
	case c.slot:
		c.close()
	case t == nil:
		b.Last = i
	case t.Flow == isa.Call:
		b.Last, b.calls = i, true
	default:
		b.Last, b.Flow, b.transfer = i, t.Flow, t
		b.indirect = t.Flow == isa.Jump && t.Target == nil
		if t.Flow != isa.Branch {
			delete(c.running, c.section)
		}
		if c.slot = t.Delayed; !c.slot {
			c.close()
		}
	}
}

func (c *cutter) start(i int) {
	d := c.pending
	d.Block, d.section = &Block{First: i, Head: i, cold: strings.Contains(c.section, "unlikely")}, c.section
	if c.pendingFrom != Nowhere {
		d.First = c.pendingFrom
	}
	if n := len(d.names); n > 0 {
		d.Label = d.names[n-1]
	}
	if before := c.running[c.section]; before != nil && !(d.untargeted && c.aborts(before.Block)) {
		before.FallsTo, d.fallenTo = d.Block, before
	}
	c.open, c.running[c.section], c.slot = &d, &d, false
	c.drafts = append(c.drafts, &d)
	c.p.Blocks = append(c.p.Blocks, d.Block)
}

// aborts reports whether a block ends with the instruction set's Abort, but for padding. What
// follows it under a name of its own is then another function.
func (c *cutter) aborts(b *Block) bool {
	for i := b.Last; c.p.ISA.Abort != "" && i >= b.Head; i-- {
		if text := c.p.File.Statements[i].Text; c.p.roles[i] == Operation && !strings.Contains(text, "nop") {
			return Tidy(text) == c.p.ISA.Abort
		}
	}
	return false
}

func (c *cutter) close() { c.open, c.slot = nil, false }
