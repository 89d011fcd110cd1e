package hazard

import (
	"errors"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/rewrite"
)

type Mended struct {
	Text     string
	Inserted int       // instructions
	Left     []Finding // what nothing inserted can mend
}

// Fix inserts the least that mends a program, and leaves the rest of its text as it is.
func Fix(p *program.Program, gpu *spec.GPU, o Options) (*Mended, error) {
	if p.File.Listing {
		return nil, errors.New(p.File.Name + " is a disassembler's listing, which cannot be assembled again; mend its source")
	}
	g, err := programGraph(p, gpu, o.Ignore...)
	if err != nil {
		return nil, err
	}
	g.mend()
	w := writer{Editor: rewrite.NewEditor(p.File), file: p.File, repeated: repeatedLines(p.File)}
	for _, b := range g.blocks {
		w.block(b)
	}
	mended := &Mended{Text: w.Text(), Inserted: w.inserted, Left: g.check()}
	if err := g.incomplete(p.File); err != nil {
		return nil, err
	}
	for i := range mended.Left {
		if f := &mended.Left[i]; f.Advice == "" {
			f.Advice = "--fix cannot insert it here: in an included file, a macro, a repetition or a clause, or between s_getpc and its offset"
		}
	}
	return mended, nil
}

// writer puts a graph's fixes into the text, and takes out of the graph those that have no
// place there.
type writer struct {
	*rewrite.Editor
	file     *syntax.File
	repeated map[int]bool
	inserted int
}

// repeatedLines finds the lines that .rept or .irp assembles more than once.
func repeatedLines(file *syntax.File) map[int]bool {
	seen, repeated := map[int]bool{}, map[int]bool{}
	for i, s := range file.Statements {
		if !s.Expanded {
			continue
		}
		// A macro's statements also share a line, but not its text.
		again := seen[s.Line] && (file.Statements[i-1].Line != s.Line ||
			s.Kind == syntax.Operation && grammar.Mnemonic(s.Syntax, s.Text) == grammar.Mnemonic(s.Syntax, file.Lines[s.Line-1]))
		seen[s.Line], repeated[s.Line] = true, repeated[s.Line] || again
	}
	return repeated
}

func (w *writer) block(b *block) {
	var last *node
	var fixes []*node
	for n := b.first; ; n = n.next {
		if n != nil && n.source == nil {
			fixes = append(fixes, n)
			continue
		}
		if len(fixes) > 0 {
			// What follows its consumer is written beside that, above any comment for the next.
			split := 0
			for last != nil && split < len(fixes) && (n == nil || fixes[split].mends.rule.after) {
				split++
			}
			w.write(fixes[:split], last, w.after)
			w.write(fixes[split:], n, w.before)
		}
		if last, fixes = n, nil; n == nil {
			return
		}
	}
}

func (w *writer) write(fixes []*node, beside *node, insert func(*program.Instruction, []string) bool) {
	if len(fixes) == 0 {
		return
	}
	lines := make([]string, len(fixes))
	for i, n := range fixes {
		lines[i] = n.Syntax.Text
	}
	if !w.file.IsIncluded(beside.source.Line) && !shiftsAddress(fixes[0]) && !slices.ContainsFunc(fixes, splitsClause) && insert(beside.source, lines) {
		w.inserted += len(lines)
		return
	}
	for _, n := range fixes {
		n.remove()
	}
}

// splitsClause reports whether a fix is a wait inside a clause, where none may stand.
func splitsClause(fix *node) bool {
	head, _ := clauseOf(fix)
	return head != nil && fix.mends.waits != nil
}

// shiftsAddress reports whether a node lies between s_getpc and an offset that was counted
// from it, as in f@rel32@lo+4.
func shiftsAddress(n *node) bool {
	const reach = 8
	if n.prev != nil && n.prev.Named("s_getpc", "s_get_pc") {
		return true
	}
	for steps := 0; n != nil && steps < reach && !n.Named("s_getpc", "s_get_pc"); n, steps = n.next, steps+1 {
		if text := n.Syntax.Text; strings.Contains(text, "rel32@") || strings.Contains(text, "rel64") {
			return true
		}
	}
	return false
}

func (w *writer) before(in *program.Instruction, lines []string) bool {
	switch {
	case w.atEdge(in, -1):
		w.InsertBefore(in.Line, w.indented(in, lines)...)
	case w.Editable(in.Statement):
		w.InsertAt(in.Statement, w.indented(in, lines)...)
	default:
		return false
	}
	return true
}

func (w *writer) after(in *program.Instruction, lines []string) bool {
	if !w.atEdge(in, +1) {
		return false
	}
	w.InsertAfter(in.Line, w.indented(in, lines)...)
	return true
}

// atEdge reports whether only comments lie between an instruction and the start (-1) or the
// end (+1) of its line, and the line is assembled just once.
func (w *writer) atEdge(in *program.Instruction, direction int) bool {
	statements := w.file.Statements
	for i := in.Statement + direction; 0 <= i && i < len(statements) && statements[i].Line == in.Line; i += direction {
		if statements[i].Kind != syntax.Comment {
			return false
		}
	}
	return !w.repeated[in.Line] && w.SelfContained(in.Line)
}

func (w *writer) indented(in *program.Instruction, lines []string) (indented []string) {
	raw := w.Raw(in.Line)
	indent := raw[:len(raw)-len(strings.TrimLeft(raw, " \t"))]
	if line, editable := w.Line(in.Statement); editable {
		indent = line.Indent()
	}
	for _, text := range lines {
		indented = append(indented, indent+text)
	}
	return indented
}
