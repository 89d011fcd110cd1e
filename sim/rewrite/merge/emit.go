package merge

import (
	"fmt"
	"slices"
	"strings"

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
	line, _ := e.editor.Line(first.statement)
	e.out, e.indent, e.fillsSlots = nil, line.Indent(), first.slot != nil
	if labels := strings.TrimRight(line.Head, " \t"); labels != "" {
		e.out = append(e.out, labels)
	}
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
	e.editor.Replace(first.line, append(e.out, cold+":", e.indent+line.Code+line.Comment)...)
}

func (e *emitter) add(text string) { e.out = append(e.out, e.indent+text) }

// copy keeps a line's comment, if the line can be cut up.
func (e *emitter) copy(n *node) {
	if line, ok := e.editor.Line(n.statement); ok {
		e.add(n.syntax.Text + line.Comment)
	} else {
		e.add(n.syntax.Text)
	}
}

// transfer adds a branch or jump with its delay slot, which is a node's or else empty.
func (e *emitter) transfer(text string, slot *node) {
	switch {
	case e.fillsSlots && slot != nil:
		e.add(text)
		e.copy(slot)
	case e.fillsSlots:
		e.add(text)
		e.add("nop")
	default:
		e.add(text)
	}
}

func (e *emitter) guard(p *plan, g *guard, cold string) {
	if n := p.trace[g.from]; g.isLone() {
		e.transfer(e.branch(n, !n.UsuallyTaken(), cold), nil)
		return
	}
	mark := "#"
	if e.manner.Textbook {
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
	mnemonic := n.syntax.Mnemonic
	if !taken {
		mnemonic, _ = e.ISA.Inverted(mnemonic)
	}
	var operands []string
	for i := range n.syntax.Operands[:len(n.syntax.Operands)-1] {
		operands = append(operands, n.spelling(&n.syntax.Operands[i]))
	}
	return instruction(mnemonic, append(operands, label)...)
}

func (e *emitter) leave(p *plan) {
	jump := e.ISA.JumpFor(e.manner.GNU)
	switch n := p.exit; {
	case n == nil:
		e.transfer(instruction(jump, e.labelOf(p.resume)), nil)
	case n.flow == isa.Branch:
		usual, rare := n.ways()
		e.transfer(e.branch(n, n.UsuallyTaken(), e.labelOf(usual)), n.slot)
		e.transfer(instruction(jump, e.labelOf(rare)), nil)
	case n.target != nil:
		e.transfer(instruction(jump, e.labelOf(n.target)), n.slot)
	default:
		e.transfer(n.syntax.Text, n.slot)
	}
}

func (e *emitter) newLabel(kind string, n *node) string {
	prefix := ""
	if e.manner.Compiled {
		prefix = e.ISA.Classroom.LocalPrefix
	}
	return e.editor.NewLabel(fmt.Sprintf("%s%s%d", prefix, kind, n.line))
}

// labelOf returns a node's label, adding one if it has none.
func (e *emitter) labelOf(n *node) string {
	if label := e.ownLabel(n); label != "" {
		return label
	}
	if e.labels[n] == "" {
		e.labels[n] = e.newLabel("line", n)
		e.editor.InsertBefore(n.line, e.labels[n]+":")
	}
	return e.labels[n]
}

// ownLabel returns a label just above a node that means it from anywhere in the file, or "".
func (s *source) ownLabel(n *node) string {
	for _, statement := range slices.Backward(s.File.Statements[:n.statement]) {
		switch {
		case statement.Kind == syntax.Operation || statement.Kind == syntax.Directive || n.syntax == nil:
			return ""
		case statement.Kind == syntax.Label && !statement.Expanded && !isNumbered(statement.Text):
			return statement.Text
		}
	}
	return ""
}

// canName reports whether labelOf can give a node a label.
func (s *source) canName(n *node) bool {
	if n == nil || n.syntax == nil {
		return false
	}
	_, editable := s.lines.Line(n.statement)
	return editable || s.ownLabel(n) != ""
}

// isNumbered matches the labels that may be defined many times, and references to them.
func isNumbered(name string) bool { return name != "" && '0' <= name[0] && name[0] <= '9' }
