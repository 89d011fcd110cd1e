package merge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
)

// guard is the code that tests some of a trace's branches at once. Each condition becomes a word
// that is not zero if it is rare, or a bit that is 1 if it is usual, whichever is cheaper:
//
//	bnez a1, rare             andi t0, a5, 6     # tests of one word's bits share a mask
//	...                       or   t0, a1, t0
//	andi a1, a5, 2            slt  t1, a2, a3
//	bnez a1, rare             sltu t0, t0, t1    # 1 if no word is rare and every bit usual
//	...                       beqz t0, original
//	andi a1, a5, 4
//	bnez a1, rare
//	bge  a2, a3, rare
type guard struct {
	from, to int // the indexes of its first and last branches
	code     []string
	exit     string // the branch to the original code, less its label
	hoisted  map[*node]*value
}

// comparison is what a branch tests: a == b, or a < b if it has a mnemonic that computes that.
type comparison struct {
	less             string
	swapped, negated bool
}

func comparisonOf(mnemonic string) (c comparison, ok bool) {
	if len(mnemonic) < 3 || !isa.Words("eq ne lt ge gt le").Has(mnemonic[1:3]) {
		return c, false
	}
	relation := mnemonic[1:3]
	c = comparison{swapped: isa.Words("gt le").Has(relation), negated: isa.Words("ne ge le").Has(relation)}
	if !isa.Words("eq ne").Has(relation) {
		c.less = "slt" + strings.TrimSuffix(mnemonic[3:], "z")
	}
	return c, true
}

// guardFor plans the guard of a trace that starts and ends with a branch. An error says why its
// last branch cannot join the others.
func (s *source) guardFor(t trace) (*guard, error) {
	h := &hoister{s, t, map[isa.RegUnit]*value{}, map[*node]*value{}}
	var rare, usual []*value
	for _, at := range t.branches() {
		v, isUsual, err := h.condition(at)
		switch {
		case err != nil:
			return nil, err
		case isUsual:
			usual = append(usual, v)
		default:
			rare = shareMask(rare, v)
		}
	}
	verdict, exit := fold("or", rare), "bnez"
	if usual != nil {
		if verdict, exit = fold("and", usual), "beqz"; rare != nil {
			verdict = compute("sltu", fold("or", rare), verdict)
		}
	}
	// Copies go first where there are registers enough, which hides their loads' latency.
	thrifty := inOrder(verdict)
	eager := slices.Clone(thrifty)
	slices.SortStableFunc(eager, func(a, b *value) int { return cmp.Compare(h.earliness(a), h.earliness(b)) })
	for _, order := range [][]*value{eager, thrifty} {
		if code, ok := s.allocate(order, t[0]); ok {
			for _, v := range h.copies {
				v.moved = v.moved && slices.Contains(order, v)
			}
			return &guard{code: code, exit: instruction(exit, verdict.register), hoisted: h.copies}, nil
		}
	}
	return nil, errors.New("too few registers are free to work out its condition early")
}

// earliness is a copy's index in the trace, with what the guard adds coming last.
func (h *hoister) earliness(v *value) int {
	if v.from == nil {
		return len(h.trace)
	}
	return slices.Index(h.trace, v.from)
}

// condition returns a branch's word or, if isUsual, its bit.
func (h *hoister) condition(at int) (v *value, isUsual bool, err error) {
	n := h.trace[at]
	c, ok := comparisonOf(n.Syntax.Mnemonic)
	if !ok {
		return nil, false, fmt.Errorf("the branch on %s tests a floating-point flag", n)
	}
	sides := [2]*value{h.zero(), h.zero()}
	for i := range n.Syntax.Operands[:len(n.Syntax.Operands)-1] {
		op := &n.Syntax.Operands[i]
		if h.ISA.Classroom.RegisterOf(op) != 0 {
			sides[i], err = h.valueOf(op, at)
		} else if constant, known := op.Value.Constant(); !known || constant != 0 {
			sides[i] = &value{mnemonic: "li", operands: []operand{{before: n.Spelling(op)}}, class: isa.GeneralRegs}
		}
		if err != nil {
			return nil, false, err
		}
	}
	a, b := sides[0], sides[1]
	if c.swapped {
		a, b = b, a
	}
	usuallyHolds := n.UsuallyTaken() != c.negated
	if c.less != "" {
		return compute(c.less, a, b), usuallyHolds, nil
	}
	switch zero := h.zero(); {
	case a == zero:
		v = b
	case b == zero:
		v = a
	default:
		v = compute("xor", a, b)
	}
	if usuallyHolds {
		return v, false, nil
	}
	return compute("sltu", h.zero(), v), true, nil
}

func (h *hoister) zero() *value {
	unit := h.ISA.Registers[h.ISA.Names["zero"]].Units[0]
	if h.found[unit] == nil {
		h.found[unit] = &value{register: h.nameOf(h.ISA.Names["zero"]), unit: unit}
	}
	return h.found[unit]
}

func compute(mnemonic string, a, b *value) *value {
	return &value{mnemonic: mnemonic, operands: []operand{{value: a}, {value: b}}, class: isa.GeneralRegs}
}

func fold(mnemonic string, values []*value) (result *value) {
	for i, v := range values {
		if i > 0 {
			v = compute(mnemonic, result, v)
		}
		result = v
	}
	return result
}

// shareMask adds a word to a list, or its mask to that of one that tests the same value.
func shareMask(words []*value, word *value) []*value {
	for i, other := range words {
		if a, b := maskOf(word), maskOf(other); a > 0 && b > 0 && word.operands[0] == other.operands[0] {
			words[i] = &value{mnemonic: "andi", operands: []operand{word.operands[0], {before: strconv.FormatInt(a|b, 10)}}, class: word.class}
			return words
		}
	}
	return append(words, word)
}

// maskOf returns the operand of an andi, if it is so small that any such masks fit together.
func maskOf(v *value) int64 {
	if v.mnemonic != "andi" || v.operands[1].value != nil {
		return 0
	}
	e, err := grammar.Expr(strings.TrimPrefix(v.operands[1].before, "#"))
	if mask, known := e.Constant(); err == nil && known && mask < 1<<11 {
		return mask
	}
	return 0
}

// inOrder lists a value after all that it is made from.
func inOrder(root *value) (order []*value) {
	var visit func(v *value)
	visit = func(v *value) {
		if !slices.Contains(order, v) {
			for _, input := range v.inputs() {
				visit(input)
			}
			order = append(order, v)
		}
	}
	visit(root)
	return order
}

// allocate writes out the values, each into a register that is dead at a node.
func (s *source) allocate(order []*value, at *node) (code []string, ok bool) {
	busy := s.liveBefore(at)
	for _, v := range order {
		if v.moved {
			busy.Add(v.unit)
		}
	}
	free := s.Free(busy)
	held := map[*value]isa.Reg{}
	for i, v := range order {
		if v.mnemonic == "" {
			continue
		}
		operands := []string{""}
		for _, op := range v.operands {
			text := op.before
			if op.value != nil {
				text += op.value.register + op.after
			}
			operands = append(operands, text)
			needed := slices.ContainsFunc(order[i+1:], func(later *value) bool { return slices.Contains(later.inputs(), op.value) })
			if r, ok := held[op.value]; ok && !needed {
				free = slices.Insert(free, 0, r)
				delete(held, op.value)
			}
		}
		switch choice := slices.IndexFunc(free, func(r isa.Reg) bool { return s.ISA.Registers[r].Class == v.class }); {
		case v.moved:
			v.register = v.from.Spelling(&v.from.Syntax.Operands[0])
		case choice < 0:
			return nil, false
		default:
			held[v], v.register = free[choice], s.nameOf(free[choice])
			free = slices.Delete(free, choice, choice+1)
		}
		operands[0] = v.register
		code = append(code, instruction(v.mnemonic, operands...))
	}
	return code, true
}

func instruction(mnemonic string, operands ...string) string {
	return mnemonic + "\t" + strings.Join(operands, ", ")
}

// nameOf spells a register as the source would.
func (s *source) nameOf(r isa.Reg) string {
	register := &s.ISA.Registers[r]
	switch number := strconv.Itoa(int(register.Units[0])); {
	case s.image.Dialect.Textbook:
		return "R" + number
	case s.image.Dialect.GNU && s.ISA.Classroom.GNUNumber != "":
		return s.ISA.Classroom.GNUNumber + number
	}
	return register.Name
}
