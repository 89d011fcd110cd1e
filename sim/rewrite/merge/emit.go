package merge

import (
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/rewrite"
)

// emitter writes hot paths into the source. Each goes just above its first branch, and the
// original lines all stay, as the cold path.
type emitter struct {
	*source
	editor *rewrite.Editor
	labels map[*node]string // added above a node

	// Of the hot path being written:
	out        []string
	indent     string
	fillsSlots bool // the assembler does not
}

func (s *source) textWith(plans []*plan) string {
	e := &emitter{source: s, editor: rewrite.NewEditor(s.File), labels: map[*node]string{}}
	for _, p := range plans {
		e.hotPath(p)
	}
	return e.editor.Text()
}

func (e *emitter) hotPath(p *plan) {
	first := p.trace[0]
	line, _ := e.editor.Line(first.Statement())
	e.out, e.indent, e.fillsSlots = nil, line.Indent(), first.slot != nil
	cold, dropped := e.newLabel("cold", first), e.unneeded(p)
	for i, n := range slices.Concat(p.trace, p.tail) {
		if g := slices.IndexFunc(p.guards, func(g *guard) bool { return g.from == i }); g == 0 {
			e.guard(p, p.guards[g], cold)
		} else if g > 0 {
			e.guard(p, p.guards[g], e.labelOf(n))
		} else if n.flow != isa.Branch && !dropped[n] {
			e.copy(n)
		}
	}
	e.leave(p)
	e.editor.InsertAt(first.Statement(), append(e.out, cold+":")...)
}

func (e *emitter) add(text string) { e.out = append(e.out, e.indent+text) }

// copy keeps a line's comment, if the line can be cut up.
func (e *emitter) copy(n *node) {
	if line, ok := e.editor.Line(n.Statement()); ok {
		e.add(n.Text + line.Comment)
	} else {
		e.add(n.Text)
	}
}

// transfer adds a branch or jump with its delay slot, which is a node's or else empty.
func (e *emitter) transfer(text string, slot *node) {
	e.add(text)
	if e.fillsSlots && slot != nil {
		e.copy(slot)
	} else if e.fillsSlots {
		e.add("nop")
	}
}

func (e *emitter) guard(p *plan, g *guard, cold string) {
	if n := p.trace[g.from]; g.isLone() {
		e.transfer(e.branch(n, !n.UsuallyTaken(), cold), nil)
		return
	}
	mark := "#"
	if e.image.Dialect.Textbook {
		mark = ";"
	}
	lines := p.trace[g.from : g.to+1].lines()
	e.add(fmt.Sprintf("%s one test for the branches that were on %s", mark, e.File.NameLines(lines...)))
	for _, text := range g.code {
		e.add(text)
	}
	e.transfer(g.exit+", "+cold, nil)
}

// branch spells one that goes to a label when a node's is taken, or when it is not.
func (e *emitter) branch(n *node, taken bool, label string) string {
	mnemonic := n.Syntax.Mnemonic
	if !taken {
		mnemonic, _ = e.ISA.Inverted(mnemonic)
	}
	var operands []string
	for i := range n.Syntax.Operands[:len(n.Syntax.Operands)-1] {
		operands = append(operands, n.Spelling(&n.Syntax.Operands[i]))
	}
	return instruction(mnemonic, append(operands, label)...)
}

func (e *emitter) leave(p *plan) {
	jump := e.ISA.JumpFor(e.image.Dialect.GNU)
	switch n := p.exit; {
	case n == nil:
		e.transfer(instruction(jump, e.labelOf(p.resume)), nil)
	case n.flow == isa.Branch:
		usual, rare := e.ways(n)
		e.transfer(e.branch(n, n.UsuallyTaken(), e.labelOf(usual)), n.slot)
		e.transfer(instruction(jump, e.labelOf(rare)), nil)
	case e.target(n) != nil:
		e.transfer(instruction(jump, e.labelOf(e.target(n))), n.slot)
	default:
		e.transfer(n.Text, n.slot)
	}
}

func (e *emitter) newLabel(kind string, n *node) string {
	prefix := ""
	if e.image.Compiled {
		prefix = e.ISA.Classroom.LocalPrefix
	}
	return e.editor.NewLabel(fmt.Sprintf("%s%s%d", prefix, kind, n.Line()))
}

// labelOf returns a node's label, adding one if it has none.
func (e *emitter) labelOf(n *node) string {
	if label := e.ownLabel(n); label != "" {
		return label
	}
	if e.labels[n] == "" {
		e.labels[n] = e.newLabel("line", n)
		e.editor.InsertBefore(n.Line(), e.labels[n]+":")
	}
	return e.labels[n]
}

// ownLabel returns a label just above a node that means it from anywhere in the file, or "".
func (s *source) ownLabel(n *node) string {
	for _, statement := range slices.Backward(s.File.Statements[:n.Statement()]) {
		switch {
		case statement.Kind == syntax.Operation || statement.Kind == syntax.Directive:
			return ""
		case statement.Kind == syntax.Label && !statement.Expanded && !isNumbered(statement.Text):
			return statement.Text
		}
	}
	return ""
}

// canName reports whether labelOf can give a node a label.
func (s *source) canName(n *node) bool {
	return n != nil && s.File.Statements[n.Statement()].Kind == syntax.Operation && (s.Editor.Editable(n.Statement()) || s.ownLabel(n) != "")
}

// isNumbered matches the labels that may be defined many times, and references to them.
func isNumbered(name string) bool { return name != "" && '0' <= name[0] && name[0] <= '9' }
