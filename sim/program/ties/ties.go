// Package ties finds what ties code to its place.
//
// The control-flow graph shows only branches and calls. But linkers, unwinders and other code
// also find instructions by their labels, and directives can stand for instructions. So a rewrite
// asks here first. The few uses of a label that are known to be harmless are listed; any
// other, and any directive that may stand for code, ties down the code that it touches.
package ties

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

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

// Ties is all that ties one program's code down.
type Ties struct {
	// Mentions counts the times that each word, in lower case, stands in an instruction or a
	// directive, debugging data aside. 1b and 1f also count as "1:".
	Mentions map[string]int

	p          *program.Program
	tabulated  map[int]bool // labels that data names
	of         []Tie        // by statement
	frozen     map[*program.Function]bool
	referenced map[*program.Function]bool
	// Each statement's section, and the instructions either side of it there; nowhere if there is none.
	sections       []*section
	previous, next []int
	ofData         map[int]bool // the labels that stand before data rather than an instruction
}

// section is what a section's contents mean for the labels that they name.
type section struct {
	*program.Section
	ordinary bool // it holds the program's own code or data
	last     int  // while scanning: the latest instruction
}

// At says what ties an instruction down, if anything does.
func (t *Ties) At(statement int) Tie {
	if b := t.p.BlockAt(statement); b != nil && t.frozen[b.Function] {
		return UnknownUse
	}
	return t.of[statement]
}

// Named reports whether the file does more with a function's labels than declare them and
// branch to them. If it does, it may call the function by an alias or through a register.
func (t *Ties) Named(f *program.Function) bool { return t.referenced[f] }

// Described reports whether unwinding information follows an instruction, and so describes it.
func (t *Ties) Described(statement int) bool {
	for _, s := range t.p.File.Statements[statement+1:] {
		if name, _ := grammar.SplitDirective(s.Text); s.Kind == syntax.Operation || s.Kind == syntax.Directive && name != ".loc" {
			return s.Kind == syntax.Directive && syntax.HasPrefix(name, ".cfi_", ".seh_")
		}
	}
	return false
}

// Find reads the whole of a program.
func Find(p *program.Program) *Ties {
	t := &Ties{
		Mentions: countMentions(p), p: p, of: make([]Tie, len(p.File.Statements)),
		tabulated: map[int]bool{}, frozen: map[*program.Function]bool{}, referenced: map[*program.Function]bool{}, ofData: map[int]bool{},
	}
	t.findNeighbours()
	inline := false
	for i, s := range t.p.File.Statements {
		switch {
		case s.Kind == syntax.Comment:
			inline = s.Text == "APP" || s.Text == "InlineAsm Start" || inline && s.Text != "NO_APP" && s.Text != "InlineAsm End"
		case s.Kind == syntax.Directive && !t.sections[i].Debugging: // debuggers cope with code that has moved
			t.directive(i)
		case inline:
			t.of[i] = InlineAssembly
		}
	}
	for _, i := range p.Operations() {
		t.operation(i)
	}
	t.exceptionRanges()
	return t
}

func (t *Ties) isInstruction(i int) bool {
	return t.p.RoleOf(i) == program.Operation || t.p.RoleOf(i) == program.RawBytes
}

func (t *Ties) findNeighbours() {
	statements := t.p.File.Statements
	t.sections, t.previous, t.next = make([]*section, len(statements)), make([]int, len(statements)), make([]int, len(statements))
	byName := map[string]*section{}
	for i := range statements {
		declared := t.p.SectionAt(i)
		in := byName[declared.Name]
		if in == nil {
			ordinary := declared.HoldsData && !declared.DescribesCode && !strings.HasPrefix(strings.TrimLeft(declared.Name, "._"), "note")
			in = &section{declared, ordinary, program.Nowhere}
			byName[declared.Name] = in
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
			t.next[i] = program.Nowhere
		}
		switch role := t.p.RoleOf(i); {
		case t.isInstruction(i):
			following[in], dataFollows[in] = i, false
		case role == program.Data:
			dataFollows[in] = true
		case role == program.Label && (dataFollows[in] || t.next[i] == program.Nowhere):
			t.ofData[i] = true
		}
	}
}

// tieAround ties the instructions either side of a statement, since it may mean either.
func (t *Ties) tieAround(i int, why Tie) {
	if next := t.next[i]; next != program.Nowhere {
		t.of[next] = max(t.of[next], why)
	}
	if previous := t.previous[i]; previous != program.Nowhere {
		if leaves := t.p.TransferAt(previous); leaves == nil || leaves.Flow == isa.Branch || leaves.Flow == isa.Call {
			t.of[previous] = max(t.of[previous], why)
		}
	}
}

func (t *Ties) freeze(instruction int) {
	if instruction != program.Nowhere {
		t.frozen[t.p.BlockAt(instruction).Function] = true
	}
}

// starts reports whether an instruction is the first of its block, and whether of a function that is called.
func (t *Ties) starts(instruction int) (block, function bool) {
	b := t.p.BlockAt(instruction)
	block = b.Head == instruction
	return block, block && b.Index == 0 && b.Function.Called
}

func (t *Ties) directive(i int) {
	name, arguments := grammar.SplitDirective(t.p.File.Statements[i].Text)
	if t.p.RoleOf(i) == program.SectionChange || isInert(name, arguments) {
		return
	}
	switch next := t.next[i]; {
	case t.p.RoleOf(i) == program.Data && next != program.Nowhere:
		// Unless a function starts after them, these bytes may be the start of what follows.
		if _, entry := t.starts(next); !entry {
			t.freeze(next)
		}
	case name == ".seh_handler", t.p.RoleOf(i) != program.Data && namesHere(arguments):
		t.freeze(next)
		t.freeze(t.previous[i])
	case t.isInstruction(i) || syntax.HasPrefix(name, ".reloc", ".tlsdesc"):
		t.tieAround(i, UnknownDirective)
	}
	if syntax.HasPrefix(name, ".asci", ".string") {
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
func (t *Ties) namedBy(directive string, in *section, label int, offset bool) {
	at, isData := t.next[label], syntax.EffectOf(directive) == syntax.EmitsData
	block, entry := t.starts(at)
	t.referenced[t.p.BlockAt(at).Function] = t.referenced[t.p.BlockAt(at).Function] || !in.Unwinding
	t.tabulated[label] = t.tabulated[label] || isData && in.ordinary
	switch {
	case offset, isData && !entry && !in.ordinary && !in.Unwinding:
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
func (t *Ties) operation(i int) {
	for label, offset := range t.labelsNamed(i) {
		at, transfer := t.next[label], t.p.TransferAt(i)
		if transfer != nil && transfer.To == label {
			if t.p.BlockAt(label) == nil { // another section parts it from its code, so the graph has lost it
				t.freeze(at)
			}
			continue
		}
		if t.ofData[label] || strings.Contains(t.p.File.Statements[i].Text, "_lo") && t.isAnchor(at) {
			continue
		}
		t.referenced[t.p.BlockAt(at).Function] = true
		// A compiler takes the address of a function or of a jump table's base. People also
		// read and patch their code, and work out jumps into it.
		if _, entry := t.starts(at); offset || !t.p.Compiled() || !entry && !t.tabulated[label] {
			t.freeze(at)
		}
	}
}

func (t *Ties) isAnchor(instruction int) bool {
	parts, err := t.p.Decode(instruction)
	return err == nil && len(parts) == 1 && t.p.ISA.Anchors.Has(parts[0].Syntax.Mnemonic)
}

// exceptionRanges ties the code that has a landing pad. With -fnon-call-exceptions any access or
// division there may go to the pad, which expects what was done before it and nothing after.
// A call-site record is the values start-function, end-start, and pad-function or 0.
func (t *Ties) exceptionRanges() {
	var record [3][]int // the labels named by the last three values
	for i, s := range t.p.File.Statements {
		if s.Kind != syntax.Directive || !t.sections[i].Unwinding {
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
	return syntax.EffectOf(name) == syntax.Inert && !isAlias(name) && !syntax.HasPrefix(name, ".reloc", ".loh", ".tlsdesc", ".alt_entry") && name != ".seh_handler"
}
