package merge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/program/ties"
	"github.com/pipescope/pipescope/sim/rewrite"
)

// node is one instruction as written: the unit that is copied, hoisted or dropped.
type node struct {
	index           int // in source.nodes
	statement, line int
	syntax          *syntax.Instruction
	parts           []*program.Instruction // as the assembler expanded it
	reads, writes   []isa.RegUnit          // seen from outside
	flow            isa.Flow
	next, target    *node // next is beyond any delay slot
	slot            *node // its delay slot, unless the assembler fills that
	job.Branch

	// obstacle says what it is, if it cannot be copied or looked across.
	obstacle string
	isHeader bool // of a loop
}

func (n *node) has(traits isa.Traits) bool {
	return slices.ContainsFunc(n.parts, func(in *program.Instruction) bool { return in.Has(traits) })
}

func (n *node) isBuiltIn() bool { return strings.HasSuffix(n.parts[0].Pseudo, assemble.BuiltInMark) }

// ways returns a branch's usual successor, and its rare one.
func (n *node) ways() (usual, rare *node) {
	if n.UsuallyTaken() {
		return n.target, n.next
	}
	return n.next, n.target
}

// source is the program being rewritten.
type source struct {
	*program.Program
	image       *execute.Image
	manner      execute.Manner
	nodes       []*node
	lines       *rewrite.Editor // only asked about the original
	analyser    *dataflow.Analyser
	live        map[*program.Function]*dataflow.Liveness
	liveAt      map[*node]dataflow.Set
	returnSites []*node
	// ownsAt says that only MIPS's assembler uses $at, so that it is never live between lines.
	ownsAt bool
	// readsFlags says that the program may look at the floating-point exception flags.
	readsFlags bool
}

func newSource(file *syntax.File, im *execute.Image, counts []job.Branch) (*source, error) {
	p, err := agreeOnDelaySlots(file, im)
	if err != nil {
		return nil, err
	}
	s := &source{Program: p, image: im, manner: im.Manner(), lines: rewrite.NewEditor(file),
		analyser: dataflow.New(p, dataflow.CautiousWhole), live: map[*program.Function]*dataflow.Liveness{},
		liveAt: map[*node]dataflow.Set{}}
	s.ownsAt = p.ISA.Temporary != nil && !s.manner.Textbook && s.analyser.Ties.Mentions["$at"]+s.analyser.Ties.Mentions["$1"] == 0
	if reason := s.analyser.Ties.Unsupported(); reason != "" {
		return nil, fmt.Errorf("%s cannot be rewritten: %s", syntax.Printable(file.Name), reason)
	}
	s.buildNodes(counts)
	for _, n := range s.nodes {
		if n.syntax != nil && (countsBytes(n) || s.ISA.CountsBytes(n.syntax)) {
			return nil, file.ErrorAt(n.line, n.parts[0].Column, errors.New("this counts bytes to its target, so no code can be added; use a label"))
		}
	}
	return s, nil
}

// agreeOnDelaySlots loads the program so that its liveness has the delay slots that it runs with.
func agreeOnDelaySlots(file *syntax.File, im *execute.Image) (*program.Program, error) {
	p, err := program.Load(file)
	if err != nil || !im.DelaySlot {
		return p, err
	}
	if !im.Manner().GNU || !strings.Contains(file.Text, "noreorder") && !insertsNops(im.Code()) {
		p = p.WithDelaySlots()
	}
	return p, nil
}

func insertsNops(code []*program.Instruction) bool {
	for i, in := range code {
		if in.Delayed && in.Pseudo == "" {
			return code[i+1].Statement == in.Statement
		}
	}
	return false
}

func countsBytes(n *node) bool {
	if len(n.syntax.Operands) == 0 {
		return false
	}
	last := n.syntax.Operands[len(n.syntax.Operands)-1].Value
	named := last != nil && (last.Kind == syntax.Symbol && last.Text != "." || last.Kind == syntax.Relocation)
	return !named && (n.target != nil || n.syntax.Mnemonic == "auipc")
}

func (s *source) buildNodes(counts []job.Branch) {
	code := s.image.Code()
	bySlot, lastSlot := make([]*node, len(code)), map[*node]int{}
	for slot, in := range code {
		if slot == 0 || in.Statement != code[slot-1].Statement || in.Address != code[slot-1].Address+4 {
			s.nodes = append(s.nodes, &node{index: len(s.nodes), statement: in.Statement, line: in.Line})
		}
		n := s.nodes[len(s.nodes)-1]
		n.parts, bySlot[slot], lastSlot[n] = append(n.parts, in), n, slot
	}
	at := func(slot int) *node {
		if slot < 0 {
			return nil
		}
		return bySlot[slot]
	}
	for slot, in := range code {
		n := bySlot[slot]
		next, target := s.image.Successors(slot)
		if n.next = at(next); in.Flow != isa.Next {
			n.flow, n.target, n.Branch = in.Flow, at(target), counts[slot]
		}
		if in.Delayed && slot == lastSlot[n] {
			after, _ := s.image.Successors(lastSlot[n.next])
			n.slot, n.next = n.next, at(after)
		}
	}
	for _, n := range s.nodes {
		if s.describe(n); n.flow == isa.Call {
			s.returnSites = append(s.returnSites, n.next)
		}
	}
	for _, n := range s.nodes {
		if n.slot != nil && (n.slot.obstacle != "" || len(n.slot.parts) > 1 || n.slot.flow != isa.Next || !s.InDelaySlot(n.slot.statement)) {
			n.obstacle = "a branch whose delay slot cannot be copied"
		}
	}
}

func (s *source) describe(n *node) {
	for _, in := range n.parts {
		for _, unit := range s.unitsOf(in.Reads) {
			if !slices.Contains(n.writes, unit) {
				n.reads = append(n.reads, unit)
			}
		}
		n.writes = append(n.writes, s.unitsOf(in.Writes)...)
	}
	statement, block := &s.File.Statements[n.statement], s.BlockAt(n.statement)
	if statement.Kind != syntax.Operation || block == nil || n.isBuiltIn() {
		n.obstacle = "code that the assembler supplies"
		return
	}
	n.syntax, _ = grammar.Instruction(statement.Syntax, statement.Text)
	n.isHeader = block.Loop != nil && block.Loop.Header == block &&
		!slices.ContainsFunc(s.File.Statements[block.First:n.statement], func(s syntax.Statement) bool { return s.Kind == syntax.Operation })
	n.obstacle = s.obstacleIn(n)
	mnemonic := n.parts[0].Syntax.Mnemonic
	s.readsFlags = s.readsFlags || strings.HasPrefix(mnemonic, "csr")
}

// unitsOf leaves out the zero register, and RISC-V's rounding mode and flags.
func (s *source) unitsOf(accesses []isa.Access) (units []isa.RegUnit) {
	for _, access := range accesses {
		register := &s.ISA.Registers[access.Reg]
		if !register.Constant && (register.Class != isa.SpecialRegs || s.ISA.Classroom.SpecialResults) {
			units = append(units, access.Units...)
		}
	}
	return units
}

func (s *source) obstacleIn(n *node) string {
	inverse, _ := s.ISA.Inverted(n.syntax.Mnemonic)
	_, editable := s.lines.Line(n.statement)
	switch {
	case n.flow == isa.Call:
		return "a call"
	case s.ISA.IsSystemCall(n.syntax.Mnemonic):
		return "a system call"
	case slices.ContainsFunc(n.parts, func(in *program.Instruction) bool { return in.Has(isa.SideEffects) || in.Kind == isa.System }):
		return "an instruction with side effects"
	case s.File.Statements[n.statement].Expanded:
		return "a macro"
	case s.analyser.Ties.At(n.statement) != ties.Untied || s.BlockAt(n.statement).Function.NarrowTable:
		return "code that a label, a table or a directive ties to its place"
	case s.analyser.Ties.Described(n.statement) && n.flow == isa.Next:
		return "an instruction that unwinding information describes"
	case n.flow == isa.Branch && (inverse == "" || !editable || n.target == nil || n.next == nil || len(n.writes) > 0 && !s.ownsAt):
		return "a branch that cannot be rewritten"
	case n.target == nil && s.dependsOnPlace(n.syntax), n.flow == isa.Jump && len(n.writes) > 0:
		return "an instruction whose meaning depends on its place"
	case n.flow == isa.Branch && s.dependsOnPlace(&syntax.Instruction{Operands: n.syntax.Operands[:len(n.syntax.Operands)-1]}):
		return "a branch whose meaning depends on its place"
	}
	return ""
}

// dependsOnPlace reports whether an instruction would mean something else on another line.
func (s *source) dependsOnPlace(in *syntax.Instruction) bool {
	var local func(e *syntax.Expr) bool
	local = func(e *syntax.Expr) bool {
		if e == nil {
			return false
		}
		named := e.Kind == syntax.Symbol && (e.Text == "." || isNumbered(e.Text) || s.Redefines(e.Text))
		return named || strings.Contains(e.Op, "pcrel") || local(e.Left) || local(e.Right)
	}
	return s.ISA.Placed(in) || slices.ContainsFunc(in.Operands, func(op syntax.Operand) bool {
		return local(op.Value) || op.Address != nil && local(op.Address.Displacement)
	})
}

// registerOf returns the register that an operand names, or 0.
func (s *source) registerOf(op *syntax.Operand) isa.Reg {
	return s.ISA.Classroom.RegisterOf(op)
}

func (n *node) spelling(op *syntax.Operand) string { return n.syntax.Text[op.Span.From:op.Span.To] }

func (n *node) String() string { return fmt.Sprintf("line %d", n.line) }
