// Package syntax is what reading produces: files, statements, operands and expressions, with
// their positions, and errors that point at them.
package syntax

// Syntax is one way of writing instructions. Each has its own participle grammar.
type Syntax uint8

const (
	ATT Syntax = iota + 1
	Intel
	AArch64
	RISCV
	MIPS
	AMDGPU

	Syntaxes // one more than the last
)

func (s Syntax) String() string {
	return [Syntaxes]string{"unknown", "x86-64 (AT&T)", "x86-64 (Intel)", "AArch64", "RISC-V", "MIPS", "AMDGPU"}[s]
}

// Span is a range of bytes in a statement's text. Being relative to the statement, it lets
// one parsed instruction serve every line with the same text.
type Span struct{ From, To int }

// Instruction is one instruction as written. It is shared, and must not be changed.
type Instruction struct {
	Text     string
	Syntax   Syntax
	Long     bool      // as its statement is
	Prefixes []string  // lower case: lock, rep, {vex}
	Mnemonic string    // lower case
	Span     Span      // of the mnemonic
	Operands []Operand // in written order
}

// OperandKind is the shape of an operand.
type OperandKind uint8

const (
	// Word is a bare name. Only the instruction set can tell whether it is a register,
	// a keyword (a condition, a rounding mode) or a symbol.
	Word      OperandKind = iota
	Immediate             // a number or an expression
	Memory
	List     // {v0.4s, v1.4s}; a range is written out
	Modifier // a keyword with an argument or in braces: lsl #2, mul vl, {rn-sae}, offset:16
)

// Operand is one operand as written.
type Operand struct {
	Kind        OperandKind
	Span        Span
	Name        string    // Word, Modifier: lower case, without the sigils % and $
	Suffix      string    // what qualifies a register, with its separator: .4s, /m, .t
	Sigil       bool      // written with %, $ or #
	Indirect    bool      // AT&T's *
	Value       *Expr     // Immediate; a Modifier's argument; a Word read as a symbol
	Address     *Address  // Memory
	Items       []Operand // List
	Lane        *Expr     // v0.s[1]
	Decorations []Operand // {%k1}{z}{1to8}
}

// Address is what a memory operand holds.
type Address struct {
	Segment, Base, Index *Operand  // Words; nil where absent
	Scale                int       // 0 where not written
	Displacement         *Expr     // nil where not written
	Modifiers            []Operand // lsl #2, sxtw, mul vl
	Size                 string    // Intel's keyword, lower case: dword
	Broadcast            bool      // objdump's DWORD BCST
	PreIndex             bool      // [x0, #8]!
}
