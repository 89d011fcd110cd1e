package isa

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// An assembler is a table of patterns. The first whose mnemonic and operand shapes match an
// instruction either accepts it as a machine instruction or rewrites it as others, which are
// matched in turn:
//
//	{"blt:slt bltu:sltu", "r r label", "{op} $at, {0}, {1}; bne $at, $zero, {2}"}
//
// The shapes are a register of the instruction set's own, a range in numberShapes, or:
//
//	any, label  any expression
//	mem         offset(base), with an offset that fits in the instruction
//	far         offset(base), with any offset
//	indexed     index(base)
//	*           whatever operands there are
//
// In an expansion {0} is the first operand as written, {*} is all of them, {op} is what
// follows the mnemonic's colon (or the mnemonic), and {0.hi} is a part of one: see part.

// Pattern is one way of writing an instruction. It is an alias so that tables in other packages
// need not name its fields in every row.
type Pattern = struct {
	Mnemonics string
	Operands  string // a shape for each; a leading = or + is for the table's owner
	Expansion string // empty for a machine instruction
}

// Patterns is a table of patterns, indexed by mnemonic.
type Patterns map[string][]candidate

type candidate struct {
	row       int
	op        string
	shapes    []string
	expansion string
}

// Add appends a pattern. Matches name it by row.
func (p Patterns) Add(row int, pattern Pattern) {
	shapes := strings.Fields(pattern.Operands)
	for i, shape := range shapes {
		shapes[i] = strings.TrimLeft(shape, "=+")
	}
	for name := range strings.FieldsSeq(pattern.Mnemonics) {
		mnemonic, op, renamed := strings.Cut(name, ":")
		if !renamed {
			op = mnemonic
		}
		p[mnemonic] = append(p[mnemonic], candidate{row, op, shapes, pattern.Expansion})
	}
}

// Match is a machine instruction and the row that accepts it.
type Match struct {
	Syntax *syntax.Instruction
	Row    int
}

// Matcher applies patterns for one instruction set.
type Matcher struct {
	Patterns Patterns
	// Register lists the shapes that an operand fits as a register or a keyword.
	Register func(*syntax.Operand) string
	// NextRegister names the register after an operand's.
	NextRegister func(*syntax.Operand) string
	// Constant returns an expression's value, if that is known yet.
	Constant func(*syntax.Expr) (int64, bool)
	// Computed, if there is one, gives the expansions that no pattern can, and nil for all else.
	Computed func(*syntax.Instruction) []string
	LowBits  int  // of an immediate or offset
	AnyFits  bool // immediates and offsets have no limit, as on paper
}

// numberShapes are the shapes of numbers in a range.
func numberShapes(shape string) (least, most int64, ok bool) {
	switch shape {
	case "zero":
		return 0, 0, true
	case "i12", "i16", "i32", "i64":
		least = -1 << (NumberAfter(shape, "i") - 1)
		return least, ^least, true
	case "u3", "u5", "u6", "u16", "u32":
		return 0, 1<<NumberAfter(shape, "u") - 1, true
	case "u20":
		return -1 << 19, 1<<20 - 1, true
	}
	return 0, 0, false
}

// Expand returns the machine instructions that in stands for. An error is a *syntax.SpanError.
func (m *Matcher) Expand(in *syntax.Instruction) ([]Match, error) {
	var steps []string
	if m.Computed != nil {
		steps = m.Computed(in)
	}
	if steps == nil {
		c, err := m.match(in)
		if err != nil {
			return nil, err
		}
		if c.expansion == "" {
			return []Match{{in, c.row}}, nil
		}
		steps = m.steps(c, in)
	}
	var matches []Match
	for _, step := range steps {
		part, err := grammar.Instruction(in.Syntax, step)
		var inner []Match
		if err == nil {
			inner, err = m.Expand(part)
		}
		if err != nil {
			return nil, &syntax.SpanError{Span: in.Span, Message: err.Error()}
		}
		matches = append(matches, inner...)
	}
	return matches, nil
}

// Steps rewrites an instruction once, by the first pattern that is certain to fit. It returns nil if none is.
func (m *Matcher) Steps(in *syntax.Instruction) []string {
	for _, c := range m.Patterns[in.Mnemonic] {
		if len(c.shapes) == len(in.Operands) && m.fitting(&c, in, false) == len(c.shapes) {
			return m.steps(&c, in)
		}
	}
	return nil
}

func (m *Matcher) steps(c *candidate, in *syntax.Instruction) []string {
	steps := strings.Split(c.expansion, "; ")
	for i, template := range steps {
		steps[i] = m.fill(template, c.op, in)
	}
	return steps
}

// fitting counts the operands that fit a pattern, up to the first that does not.
func (m *Matcher) fitting(c *candidate, in *syntax.Instruction, trusting bool) (n int) {
	for n < len(c.shapes) && m.fits(c.shapes[n], &in.Operands[n], trusting) {
		n++
	}
	return n
}

// match prefers a pattern that is certain to fit. Failing that, it trusts a symbol whose
// value is not known to be in range.
func (m *Matcher) match(in *syntax.Instruction) (*candidate, error) {
	candidates := m.Patterns[in.Mnemonic]
	if candidates == nil {
		return nil, &syntax.SpanError{Span: in.Span, Message: "unknown instruction " + in.Mnemonic, Hint: m.unknownHint(in)}
	}
	var nearest *candidate
	fitting := -1
	for _, trusting := range []bool{false, true} {
		for i := range candidates {
			c := &candidates[i]
			if slices.Equal(c.shapes, []string{"*"}) {
				return c, nil
			}
			if len(c.shapes) != len(in.Operands) {
				continue
			}
			n := m.fitting(c, in, trusting)
			if n == len(c.shapes) {
				return c, nil
			}
			if n > fitting || n == fitting && nearest.expansion != "" && c.expansion == "" {
				nearest, fitting = c, n
			}
		}
	}
	hint := usage(in.Mnemonic, candidates)
	if nearest == nil {
		return nil, &syntax.SpanError{Span: in.Span, Message: fmt.Sprintf("wrong number of operands for %s: %d", in.Mnemonic, len(in.Operands)), Hint: hint}
	}
	wrong, shape := in.Operands[fitting], nearest.shapes[fitting]
	text := in.Text[wrong.Span.From:wrong.Span.To]
	if wrong.Kind == syntax.Word && !wrong.Sigil && m.isRegister(shape, &syntax.Operand{Kind: syntax.Word, Name: wrong.Name, Sigil: true}) {
		hint = "did you mean $" + text + "?"
	}
	return nil, &syntax.SpanError{Span: wrong.Span, Message: fmt.Sprintf("expected %s, not %s", describeShape(shape), text), Hint: hint}
}

// unknownHint takes an unknown mnemonic for a label that lacks its colon, or for a slip.
func (m *Matcher) unknownHint(in *syntax.Instruction) string {
	suggestion := syntax.Suggest(in.Mnemonic, maps.Keys(m.Patterns))
	switch {
	case len(in.Operands) == 0 && suggestion == "", len(in.Operands) > 0 && m.Patterns[in.Operands[0].Name] != nil:
		return "if it is a label, put a colon after it"
	case in.Mnemonic == "subi":
		return "use addi with a negative number"
	}
	return suggestion
}

func (m *Matcher) fits(shape string, op *syntax.Operand, trusting bool) bool {
	if op.Kind == syntax.Memory {
		if op.Address.Base == nil || !m.isRegister("r", op.Address.Base) {
			return false
		}
		offset := op.Address.Displacement
		if shape == "indexed" {
			return m.isRegister("r", IndexOf(op.Address))
		}
		return shape == "far" || shape == "mem" && (offset == nil || m.inRange("i"+strconv.Itoa(m.LowBits), offset, trusting))
	}
	if m.isRegister(shape, op) {
		return true
	}
	// A label may have the name of a register, if that has no sigil.
	named := op.Kind == syntax.Word && (m.isRegister("r", op) || m.isRegister("f", op))
	if op.Value == nil || named && (op.Sigil || shape != "label") {
		return false
	}
	return shape == "any" || shape == "label" || m.inRange(shape, op.Value, trusting)
}

// IndexOf reads the offset of index(base) as the register that it may be.
func IndexOf(address *syntax.Address) *syntax.Operand {
	e := address.Displacement
	if e == nil || e.Kind != syntax.Symbol {
		return &syntax.Operand{Kind: syntax.Memory}
	}
	name, sigil := strings.CutPrefix(strings.ToLower(e.Text), "$")
	return &syntax.Operand{Name: name, Sigil: sigil}
}

func (m *Matcher) isRegister(shape string, op *syntax.Operand) bool {
	return Words(m.Register(op)).Has(shape)
}

func (m *Matcher) inRange(shape string, e *syntax.Expr, trusting bool) bool {
	least, most, ok := numberShapes(shape)
	if !ok {
		return false
	}
	immediate := shape == "i12" || shape == "i16" || shape == "u16" || shape == "u20"
	if immediate && (m.AnyFits || e.Has(func(e *syntax.Expr) bool { return e.Kind == syntax.Relocation })) {
		return true
	}
	value, known := m.Constant(e)
	if !known {
		return trusting && shape != "zero"
	}
	return least <= value && value <= most
}

func describeShape(shape string) string {
	if least, most, ok := numberShapes(shape); ok {
		return fmt.Sprintf("a number from %d to %d", least, most)
	}
	return shapeWords(shape)[1]
}

// shapeWords gives a shape's name in a usage line, and its description.
func shapeWords(shape string) [2]string {
	float := [2]string{"freg", "a floating-point register"}
	address := [2]string{"offset(reg)", "an address such as 8(sp), with an offset in range"}
	return cmp.Or(map[string][2]string{
		"f": float, "d": float, "mem": address, "far": address,
		"r":       {"reg", "an integer register"},
		"indexed": {"reg(reg)", "an address such as $t0($t1)"},
		"label":   {"label", "a label"},
		"cc":      {"flag", "a condition flag"},
		"rm":      {"rounding", "a rounding mode (rne, rtz, rdn, rup, rmm or dyn)"},
		"csr":     {"csr", "the name or number of a control and status register"},
	}[shape], [2]string{"value", "a number or a label"})
}

// usage lists the first few ways to write an instruction, the machine's own first.
func usage(mnemonic string, candidates []candidate) string {
	const most = 3
	var ways []string
	for _, c := range slices.SortedStableFunc(slices.Values(candidates), machineFirst) {
		words := make([]string, len(c.shapes))
		for i, shape := range c.shapes {
			words[i] = shapeWords(shape)[0]
		}
		if way := strings.TrimSpace(mnemonic + " " + strings.Join(words, ", ")); !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	return "write " + strings.Join(ways[:min(len(ways), most)], "  or  ")
}

func machineFirst(a, b candidate) int { return min(len(a.expansion), 1) - min(len(b.expansion), 1) }
