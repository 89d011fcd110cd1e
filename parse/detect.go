package parse

// The syntax of a file is put to a vote. Each word of an instruction is a clue that allows
// some syntaxes: x5 is RISC-V or AArch64, and `[` then rules out RISC-V. An instruction votes
// for those that all its clues allow.

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/cpp"
)

// syntaxes is a set.
type syntaxes uint8

const (
	att, intel, arm, riscv, mips, gpu syntaxes = 1 << ATT, 1 << Intel, 1 << AArch64, 1 << RISCV, 1 << MIPS, 1 << AMDGPU

	x86       = att | intel
	anySyntax = x86 | arm | riscv | mips | gpu
)

// enoughVotes ends the count, so that a large file costs no more than a small one.
const enoughVotes = 200

// mnemonicClues lists telling mnemonics and directives. The first row that has a word counts.
var mnemonicClues = [...]struct {
	allow syntaxes
	words string
}{
	{riscv | mips, " lw sw lb lbu lh lhu sb sh ld sd li la lui addi subi andi ori xori slt sltu slti sltiu sll srl sra j jr jal jalr beqz bnez bltu bgeu bgez blez bgtz bltz "},
	{riscv | mips | arm, " beq bne blt bge bgt ble b "},
	{x86 | riscv | mips, " or xor not div "},
	{x86 | mips, " syscall "},
	{x86 | arm, " mov cmp fadd fsub fmul fdiv fabs fsqrt adc "},
	{x86 | riscv, " call "},
	{x86, " jmp je jne jz jnz ja jae jb jbe jg jge jl jle js jns push pop lea inc dec test imul leave cdq cqo cdqe cpuid rdtsc vzeroupper endbr64 lock rep pause lfence mfence sfence .code64 "},
	{att, " movl addl subl addq subq cmpq cmpl leaq pushq popq retq callq cltq cqto cltd "},
	{arm, " ldr str ldp stp ldur stur ldrb strb orr eor bl blr br cbz cbnz tbz tbnz adrp adr subs adds csel cset lsl lsr asr fmov fmla movk sdiv udiv umulh smulh svc dmb isb .req "},
	{riscv, " ecall ebreak auipc mv slli srli srai addiw fld fsd flw fsw fence csrr csrw vsetvli vsetivli tail .option .attribute "},
	{mips, " addu addiu subu move mult multu mfhi mflo nor halt dadd daddu daddi daddiu daddui dsub dsubu dsubi dsubui dmul ddiv dsll subui addui addd subd multd muld divd addf subf multf divf lf sf " +
		"l.d s.d l.s s.s add.d sub.d mul.d mult.d div.d mov.d add.s sub.s mul.s div.s mtc1 mfc1 lwc1 swc1 ldc1 sdc1 bc1t bc1f .code .word32 .word64 .ent .frame .abicalls "},
	{gpu, " exp .amdgcn_target .amdhsa_code_object_version .amdhsa_kernel "},
}

func mnemonicClue(mnemonic string) syntaxes {
	if family, _, ok := strings.Cut(mnemonic, "_"); ok && hasWord(" s v ds buffer tbuffer global flat scratch image lds ", family) {
		return gpu
	}
	for _, clue := range mnemonicClues {
		if hasWord(clue.words, mnemonic) {
			return clue.allow
		}
	}
	switch stem, _, dotted := strings.Cut(mnemonic, "."); {
	case dotted && stem == "b":
		return arm
	case dotted && stem != "":
		return arm | riscv | mips
	}
	return anySyntax
}

// nameClue is what a name among the operands says, sigil included.
func nameClue(name string) syntaxes {
	stem, arrangement, _ := strings.Cut(name, ".")
	switch bare := name[1:]; {
	case name[0] == '%' && (isX86Only(bare) || isX86Register(bare)):
		return att
	case name[0] == '$' && all(bare, isDigit):
		return att | mips
	case name[0] == '$' && (isRISCVName(bare) || numbered(bare, "f", "v", "k") || bare == "at"):
		return mips
	case numbered(name, "r"):
		if hasWord(" r8 r9 r10 r11 r12 r13 r14 r15 ", name) {
			return intel | mips
		}
		return mips
	case isX86Only(name) || isX86Register(name) || name == "ptr":
		return intel
	case numbered(name, "x"):
		return arm | riscv
	case numbered(stem, "v", "z", "p") && arrangement != "" && arrangement != "t",
		numbered(name, "w", "q", "d", "h"), name == "xzr", name == "wzr":
		return arm
	case numbered(name, "s", "v"), name == "sp", name == "fp":
		return arm | riscv | mips | gpu
	case isRISCVName(name) || numbered(name, "f"):
		return riscv | mips | gpu
	}
	return anySyntax
}

// isX86Only matches the x86 registers that an address cannot hold.
func isX86Only(name string) bool {
	return hasWord(" al ah ax bl bh bx cl ch cx dl dh dx si di bp sil dil bpl spl st ", name) ||
		numbered(name, "mm") || len(name) > 2 && numbered(strings.TrimRight(name, "wb"), "r") && !numbered(name, "r")
}

// clues returns the syntaxes that one statement allows. A clue that contradicts the earlier
// ones is ignored: it is most likely a label.
func clues(statement string) syntaxes {
	mnemonic, operands := firstWord(strings.ToLower(statement))
	allow := mnemonicClue(mnemonic)
	if hasWord(" PROC ENDP ", lastOperand(statement)) {
		return intel
	}
	if strings.HasPrefix(mnemonic, "%") {
		return intel // NASM's preprocessor
	}
	if strings.HasPrefix(mnemonic, ".") {
		return allow
	}
	narrow := func(clue syntaxes) {
		if allow&clue != 0 {
			allow &= clue
		}
	}
	for at := 0; at < len(operands); at++ {
		switch c := operands[at]; {
		case c == '[':
			narrow(intel | arm | gpu)
		case c == '(':
			narrow(att | riscv | mips | gpu)
		case c == '#':
			narrow(arm | mips)
		case isNamePart(c) || c == '%':
			end := nameEnd(operands, at+1)
			narrow(nameClue(operands[at:end]))
			at = end - 1
		}
	}
	if allow&x86 != 0 && allow&mips != 0 && strings.Count(operands, ",") == 2 && hasWord(" add sub and or xor mul div ", mnemonic) {
		narrow(^x86)
	}
	if strings.Contains(operands, ",") && hasWord(" beq bne blt bge bgt ble ", mnemonic) {
		narrow(^arm) // whose branches test the flags
	}
	if allow == arm|riscv && strings.HasPrefix(operands, "x0,") {
		return arm // on RISC-V the result would be thrown away
	}
	return allow
}

// ballot counts votes.
type ballot struct {
	votes  [AMDGPU + 1]int
	first  [AMDGPU + 1]int // the line of each one's first vote
	cast   int
	polled []*cpp.Source // the included files
}

// vote counts a statement's clues, and reports whether more are wanted.
func (b *ballot) vote(allow syntaxes, line int) bool {
	if allow == anySyntax {
		return true
	}
	for s := range b.votes {
		if allow&(1<<s) != 0 {
			if b.votes[s]++; b.votes[s] == 1 {
				b.first[s] = line
			}
		}
	}
	b.cast++
	return b.cast < enoughVotes
}

// elect sets the file's syntax to the allowed one with the most votes. It is an error if that
// is far behind one that is not allowed.
func (f *File) elect(b *ballot, allowed []Syntax) error {
	var favourite Syntax
	// Ties go to the earlier: `add x1, x2, x3` is more often a textbook's RISC-V than AArch64.
	for _, s := range [...]Syntax{ATT, Intel, RISCV, AArch64, MIPS, AMDGPU} {
		if favourite == 0 || b.votes[s] > b.votes[favourite] {
			favourite = s
		}
		if (len(allowed) == 0 || slices.Contains(allowed, s)) && (f.Syntax == 0 || b.votes[s] > b.votes[f.Syntax]) {
			f.Syntax = s
		}
	}
	if 2*b.votes[f.Syntax] >= b.votes[favourite] {
		return nil
	}
	err := f.ErrorAt(b.first[favourite], 0, fmt.Errorf("this is %v code, which the machine does not run", favourite))
	err.Hint = "choose another machine with --cpu, or leave that out"
	return err
}

// poll takes the votes of a source file, whose comment marks are not yet known, and of the files
// that it includes. It reports whether more are wanted.
func (b *ballot) poll(lines iter.Seq[cpp.Line], files *includer) bool {
	// As AArch64, every mark starts a comment and #8 is kept.
	scanner := scanner{syntax: AArch64, semicolonComments: true}
	for line := range lines {
		for piece := range scanner.piecesOf(line) {
			if piece.kind != Operation {
				continue
			}
			code := withoutLabels(piece.text)
			switch name, argument := SplitDirective(code); name {
			case ".intel_syntax":
				// What follows says nothing about what came before.
				if b.votes[ATT] == b.votes[Intel] {
					b.vote(intel, line.Number)
				}
				return false
			case ".include":
				// One that cannot be read may be in an arm that is not assembled.
				if source, err := files.open(line.Number, argument); err == nil && !slices.Contains(b.polled, source) {
					if b.polled = append(b.polled, source); !b.poll(linesOf(source), files) {
						return false
					}
				}
			}
			if !b.vote(clues(code), line.Number) {
				return false
			}
		}
	}
	return true
}
