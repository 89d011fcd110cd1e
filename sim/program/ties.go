package program

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// The control-flow graph shows only branches and calls. But linkers, unwinders and other code
// also find instructions by their labels, and directives can stand for instructions. So a rewrite
// asks here first. The few uses of a label that are known to be harmless are listed; any
// other, and any directive that may stand for code, ties down the code that it touches.

// Tie is why an instruction must stay as and where it is, with every register taken to matter there.
type Tie uint8

const (
	Untied Tie = iota
	NamedLabel
	UnknownDirective
	InlineAssembly
	ExceptionRange
	// UnknownUse ties a whole function, since there is no telling how far the use reaches.
	UnknownUse
)

// String completes "It is left as it is, because".
func (t Tie) String() string {
	return [...]string{
		"", "something other than a branch names a label in it", "it holds a directive that may stand for code",
		"it is inline assembly", "an exception table covers it", "its function's addresses or bytes are used in a way that is not understood",
	}[t]
}

type ties struct {
	of         []Tie // by statement
	frozen     map[*Function]bool
	referenced map[*Function]bool
	// Each statement's section, and the instructions either side of it there; nowhere if there is none.
	sections       []*section
	previous, next []int
	ofData         map[int]bool // the labels that stand before data rather than an instruction
}

// section is what a section's contents mean for the labels that they name.
type section struct {
	debugging bool // debuggers cope with code that has moved
	unwinding bool
	ordinary  bool // it holds the program's own code or data
	last      int  // while scanning: the latest instruction
}

// TieAt says what ties an instruction down, if anything does.
func (p *Program) TieAt(statement int) Tie {
	if b := p.BlockAt(statement); b != nil && p.ties().frozen[b.Function] {
		return UnknownUse
	}
	return p.ties().of[statement]
}

// Named reports whether the file does more with a function's labels than declare them and
// branch to them. If it does, it may call the function by an alias or through a register.
func (p *Program) Named(f *Function) bool { return p.ties().referenced[f] }

// Described reports whether unwinding information follows an instruction, and so describes it.
func (p *Program) Described(statement int) bool {
	for _, s := range p.File.Statements[statement+1:] {
		if name, _ := grammar.SplitDirective(s.Text); s.Kind == syntax.Operation || s.Kind == syntax.Directive && name != ".loc" {
			return s.Kind == syntax.Directive && hasPrefix(name, ".cfi_", ".seh_")
		}
	}
	return false
}

type tier struct {
	*Program
	*ties
	tabulated map[int]bool // labels that data names
}

func (p *Program) findTies() *ties {
	t := tier{Program: p, tabulated: map[int]bool{}}
	t.ties = &ties{of: make([]Tie, len(p.File.Statements)), frozen: map[*Function]bool{}, referenced: map[*Function]bool{}, ofData: map[int]bool{}}
	t.findNeighbours()
	inline := false
	for i, s := range p.File.Statements {
		switch {
		case s.Kind == syntax.Comment:
			inline = s.Text == "APP" || s.Text == "InlineAsm Start" || inline && s.Text != "NO_APP" && s.Text != "InlineAsm End"
		case s.Kind == syntax.Directive && !t.sections[i].debugging:
			t.directive(i)
		case inline:
			t.of[i] = InlineAssembly
		}
	}
	for _, i := range p.outline.operations {
		t.operation(i)
	}
	t.exceptionRanges()
	return t.ties
}

func (t *tier) isInstruction(i int) bool {
	return t.outline.roles[i] == operation || t.outline.roles[i] == rawBytes
}

func (t *tier) findNeighbours() {
	statements := t.File.Statements
	t.sections, t.previous, t.next = make([]*section, len(statements)), make([]int, len(statements)), make([]int, len(statements))
	stack, byName := sectionStack{current: ".text", previous: ".text", executable: map[string]bool{}}, map[string]*section{}
	for i, s := range statements {
		if s.Kind == syntax.Directive {
			name, arguments := grammar.SplitDirective(s.Text)
			stack.apply(syntax.EffectOf(name), name, arguments)
		}
		in := byName[stack.current]
		if in == nil {
			name := strings.TrimLeft(stack.current, "._")
			in = &section{
				debugging: hasPrefix(name, "debug", "apple_"), unwinding: hasPrefix(name, "eh_frame", "gcc_except", "compact_unwind"),
				ordinary: stack.holdsData && !stack.describesCode && !hasPrefix(name, "note"), last: nowhere,
			}
			byName[stack.current] = in
		}
		if t.sections[i], t.previous[i] = in, in.last; t.isInstruction(i) {
			in.last, in.ordinary = i, true
		}
	}
	following, dataFollows := map[*section]int{}, map[*section]bool{}
	for i, in := range slices.Backward(t.sections) {
		if next, ok := following[in]; ok {
			t.next[i] = next
		} else {
			t.next[i] = nowhere
		}
		switch role := t.outline.roles[i]; {
		case t.isInstruction(i):
			following[in], dataFollows[in] = i, false
		case role == data:
			dataFollows[in] = true
		case role == label && (dataFollows[in] || t.next[i] == nowhere):
			t.ofData[i] = true
		}
	}
}

// tieAround ties the instructions either side of a statement, since it may mean either.
func (t *tier) tieAround(i int, why Tie) {
	if next := t.next[i]; next != nowhere {
		t.of[next] = max(t.of[next], why)
	}
	if previous := t.previous[i]; previous != nowhere {
		if leaves := t.outline.transferAt(previous); leaves == nil || leaves.flow == isa.Branch || leaves.flow == isa.Call {
			t.of[previous] = max(t.of[previous], why)
		}
	}
}

func (t *tier) freeze(instruction int) {
	if instruction != nowhere {
		t.frozen[t.BlockAt(instruction).Function] = true
	}
}

// starts reports whether an instruction is the first of its block, and whether of a function that is called.
func (t *tier) starts(instruction int) (block, function bool) {
	b := t.BlockAt(instruction)
	block = b.firstOperation(t.Program) == instruction
	return block, block && b.Index == 0 && b.Function.Called
}

func (t *tier) directive(i int) {
	name, arguments := grammar.SplitDirective(t.File.Statements[i].Text)
	if t.outline.roles[i] == sectionChange || isInert(name, arguments) {
		return
	}
	switch next := t.next[i]; {
	case t.outline.roles[i] == data && next != nowhere:
		// Unless a function starts after them, these bytes may be the start of what follows.
		if _, entry := t.starts(next); !entry {
			t.freeze(next)
		}
	case name == ".seh_handler", t.outline.roles[i] != data && namesHere(arguments):
		t.freeze(next)
		t.freeze(t.previous[i])
	case t.isInstruction(i) || hasPrefix(name, ".reloc", ".tlsdesc"):
		t.tieAround(i, UnknownDirective)
	}
	if hasPrefix(name, ".asci", ".string") {
		return
	}
	for label, offset := range t.labelsNamed(i) {
		if !t.ofData[label] {
			t.namedBy(name, t.sections[i], label, offset)
		}
	}
}

func namesHere(text string) bool {
	for word := range words(text) {
		if word == "." {
			return true
		}
	}
	return false
}

// namedBy judges a directive's use of the label of an instruction.
func (t *tier) namedBy(directive string, in *section, label int, offset bool) {
	at, isData := t.next[label], syntax.EffectOf(directive) == syntax.EmitsData
	block, entry := t.starts(at)
	t.referenced[t.BlockAt(at).Function] = t.referenced[t.BlockAt(at).Function] || !in.unwinding
	t.tabulated[label] = t.tabulated[label] || isData && in.ordinary
	switch {
	case offset, isData && !entry && !in.ordinary && !in.unwinding:
		t.freeze(at)
	case isData && in.ordinary && block: // a pointer to a function, or an entry of a jump table
	case entry && (isData || isAlias(directive)):
	default:
		t.tieAround(label, NamedLabel)
	}
}

func isAlias(directive string) bool {
	return slices.Contains([]string{".set", ".equ", ".equiv", ".weakref", ".symver", ".lsym"}, directive)
}

// operation judges an instruction's uses of labels.
func (t *tier) operation(i int) {
	for label, offset := range t.labelsNamed(i) {
		at, transfer := t.next[label], t.outline.transferAt(i)
		if transfer != nil && transfer.to == label {
			if t.BlockAt(label) == nil { // another section parts it from its code, so the graph has lost it
				t.freeze(at)
			}
			continue
		}
		if t.ofData[label] || strings.Contains(t.File.Statements[i].Text, "_lo") && t.isAnchor(at) {
			continue
		}
		t.referenced[t.BlockAt(at).Function] = true
		// A compiler takes the address of a function or of a jump table's base. People also
		// read and patch their code, and work out jumps into it.
		if _, entry := t.starts(at); offset || !t.outline.compiled || !entry && !t.tabulated[label] {
			t.freeze(at)
		}
	}
}

func (t *tier) isAnchor(instruction int) bool {
	s := &t.File.Statements[instruction]
	parts, err := t.decodeText(s.Syntax, s.Text)
	return err == nil && len(parts) == 1 && t.ISA.Anchors(parts[0])
}

// exceptionRanges ties the code that has a landing pad. With -fnon-call-exceptions any access or
// division there may go to the pad, which expects what was done before it and nothing after.
// A call-site record is the values start-function, end-start, and pad-function or 0.
func (t *tier) exceptionRanges() {
	var record [3][]int // the labels named by the last three values
	for i, s := range t.File.Statements {
		if s.Kind != syntax.Directive || !t.sections[i].unwinding {
			continue
		}
		record[0], record[1], record[2] = record[1], record[2], nil
		for label := range t.labelsNamed(i) {
			record[2] = append(record[2], label)
		}
		if start, length, pad := record[0], record[1], record[2]; len(start) == 2 && len(length) == 2 && len(pad) == 2 && length[1] == start[0] && pad[1] == start[1] {
			for j := start[0]; j < length[0] && t.of[j] != ExceptionRange; j++ {
				t.of[j] = ExceptionRange
			}
		}
	}
}

// isInert reports whether a directive neither stands for an instruction nor relies on one.
func isInert(name, arguments string) bool {
	if name == ".set" { // with one argument, it chooses a mode of MIPS's assembler
		return !strings.ContainsAny(arguments, ",=") || strings.HasPrefix(arguments, "arch=")
	}
	return syntax.EffectOf(name) == syntax.Inert && !isAlias(name) && !hasPrefix(name, ".reloc", ".loh", ".tlsdesc", ".alt_entry") && name != ".seh_handler"
}
