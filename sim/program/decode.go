package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/detect"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

type spelling struct {
	syntax syntax.Syntax
	text   string
	long   bool
}

type decoding struct {
	parts []*isa.Instruction
	err   error
}

func (p *Program) decodeText(notation syntax.Syntax, text string) ([]*isa.Instruction, error) {
	return p.decode(spelling{syntax: notation, text: text})
}

// decode decodes each distinct text once.
func (p *Program) decode(key spelling) ([]*isa.Instruction, error) {
	known, ok := p.decoded.Load(key)
	if !ok {
		var d decoding
		var parsed *syntax.Instruction
		if parsed, d.err = grammar.Instruction(key.syntax, key.text); d.err == nil {
			if key.long {
				long := *parsed
				parsed, long.Long = &long, true
			}
			d.parts, d.err = p.ISA.Decode(p.constants.fold(parsed))
		}
		known, _ = p.decoded.LoadOrStore(key, d)
	}
	return known.(decoding).parts, known.(decoding).err
}

// Decode returns the machine instructions that an operation stands for.
func (p *Program) Decode(statement int) ([]*isa.Instruction, error) {
	s := &p.File.Statements[statement]
	return p.decode(spelling{s.Syntax, s.Text, s.Long})
}

// Instructions decodes a block. An error is a *syntax.Error for the first statement that is
// not understood; the code is still whole, with a nil Instruction field for each of those.
func (p *Program) Instructions(block *Block) ([]*Instruction, error) {
	code, err := p.decodeSpan(span{block.First, block.End})
	p.applyVectorTypes(code, p.vectorTypes().entering[block])
	p.pinUnsized(block, code)
	return code, err
}

// Listed decodes a recording's listing, into one instruction for each of its operations.
func (p *Program) Listed() (code []*Instruction) {
	for i := range p.File.Statements {
		if s := &p.File.Statements[i]; s.Kind == syntax.Operation {
			parts, _ := p.Decode(i)
			known := len(parts) == 1
			if !known {
				parts = []*isa.Instruction{p.ISA.Nop()}
			}
			code = p.appendPlaced(code, i, s.Text, parts)
			code[len(code)-1].Unknown = !known
		}
	}
	p.applyVectorTypes(code, isa.VectorType{})
	return code
}

// span is the statements File.Statements[first:end].
type span struct{ first, end int }

var errNarrow = errors.New("this is 16-bit or 32-bit x86, and only x86-64 is supported")

// ErrRawBytes is the fault of data that control runs into.
var ErrRawBytes = errors.New("an instruction given as raw bytes cannot be understood; write its mnemonic")

// decodeDirective returns the instructions that a directive among code stands for.
func (p *Program) decodeDirective(statement *syntax.Statement) (parts []*isa.Instruction, err error) {
	name, argument := grammar.SplitDirective(statement.Text)
	var texts []string
	switch {
	case name == ".cpload":
		texts = []string{"lui $gp, %hi(_gp_disp)", "addiu $gp, $gp, %lo(_gp_disp)", "addu $gp, $gp, " + argument}
	case name == ".cprestore":
		texts = []string{"sw $gp, " + argument + "($sp)"}
	case name == ".cpadd":
		texts = []string{"addu " + argument + ", " + argument + ", $gp"}
	case syntax.EffectOf(name) == syntax.Unknown:
		return nil, errors.New("unknown directive " + name)
	case syntax.EffectOf(name) == syntax.EmitsCode && name != ".inst" && name != ".insn":
		return nil, errors.New(name + " is not supported; write the instructions that it stands for")
	default:
		return nil, ErrRawBytes
	}
	for _, text := range texts {
		more, err := p.decodeText(statement.Syntax, text)
		if err != nil {
			return nil, errors.New(err.Error()) // its span is not the statement's
		}
		parts = append(parts, more...)
	}
	return parts, nil
}

func (p *Program) decodeSpan(s span) (code []*Instruction, firstErr error) {
	for i := s.first; i < s.end; i++ {
		statement := &p.File.Statements[i]
		var parts []*isa.Instruction
		var err error
		switch role := p.roles[i]; {
		case p.outline.narrow[i]:
			err = errNarrow
		case role == Operation:
			parts, err = p.Decode(i)
		case role == RawBytes:
			parts, err = p.decodeDirective(statement)
		default:
			continue
		}
		if err != nil {
			parts = []*isa.Instruction{nil}
			if firstErr == nil {
				firstErr = detect.InstructionError(p.File, statement, err)
			}
		}
		text := statement.Text
		if p.File.Listing && p.File.HasPlaces() {
			text = p.File.Lines[statement.Line-1][statement.Column-1:] // which names its target
		}
		code = p.appendPlaced(code, i, text, parts)
	}
	return code, firstErr
}

// appendPlaced adds the machine instructions that one statement stands for.
func (p *Program) appendPlaced(code []*Instruction, index int, text string, parts []*isa.Instruction) []*Instruction {
	statement, function := &p.File.Statements[index], p.FunctionName(index)
	for _, part := range parts {
		in := &Instruction{
			Instruction: part, ungrouped: part, Text: Tidy(text), Function: function,
			File: p.File, Line: statement.Line, Column: statement.Column, Statement: index,
			Address: statement.Address,
		}
		if len(parts) > 1 {
			in.Pseudo, in.Text = in.Text, Tidy(part.Syntax.Text)
		} else {
			in.Bytes = statement.Bytes
		}
		if part != nil && part.Flow != isa.Next {
			t := p.TransferAt(index)
			in.Delayed = t != nil && t.Delayed
		}
		code = append(code, in)
	}
	return code
}

// Variant decodes another text as if it stood in an instruction's place. An error is a
// *syntax.SpanError.
func (p *Program) Variant(in *Instruction, text string) ([]*Instruction, error) {
	parts, err := p.decodeText(p.File.Statements[in.Statement].Syntax, text)
	code := p.appendPlaced(nil, in.Statement, text, parts)
	p.applyVectorTypes(code, in.Vector)
	return code, err
}

// Tidy makes a statement's text printable, with single spaces.
func Tidy(text string) string {
	return strings.Join(strings.Fields(syntax.Printable(text)), " ")
}

// BlockAt returns the block that holds a statement, or nil.
func (p *Program) BlockAt(statement int) *Block {
	if i := p.blockIndex(statement); i != Nowhere {
		return p.Blocks[i]
	}
	return nil
}

// FunctionName is that of the function that a statement is in, or empty.
func (p *Program) FunctionName(statement int) string {
	if b := p.BlockAt(statement); b != nil && b.Function != nil {
		return b.Function.Name
	}
	return ""
}

func (p *Program) blockIndex(statement int) int {
	i, _ := slices.BinarySearchFunc(p.Blocks, statement+1, func(b *Block, end int) int { return b.End - end })
	if i == len(p.Blocks) || p.Blocks[i].First > statement {
		return Nowhere
	}
	return i
}

// InDelaySlot reports whether an instruction is the one after a delayed branch.
func (p *Program) InDelaySlot(statement int) bool {
	i, _ := slices.BinarySearch(p.operations, statement)
	return i > 0 && p.HasDelaySlot(p.operations[i-1])
}

// HasDelaySlot reports whether an instruction is a delayed branch.
func (p *Program) HasDelaySlot(statement int) bool {
	t := p.TransferAt(statement)
	return t != nil && t.Delayed
}

// firstWord splits off a statement's mnemonic or directive, in lower case.
func firstWord(text string) (word, rest string) {
	i := 0
	for i < len(text) && text[i] != ' ' && text[i] != '\t' {
		i++
	}
	return strings.ToLower(text[:i]), strings.TrimSpace(text[i:])
}
