package program

import (
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// vectorTypes is where a file sets the vector type, and what that leaves in force.
type vectorTypes struct {
	settings []vectorSetting
	entering map[*Block]isa.VectorType
	doubted  map[*Block]bool // it may be entered with groups of another size
}

// vectorSetting is a vsetvli, or a comment by which llvm-mca lets users stand in for one.
type vectorSetting struct {
	at    int
	vtype isa.VectorType
}

func (p *Program) findVectorTypes() *vectorTypes {
	v := &vectorTypes{}
	if p.ISA.Vectors == nil {
		return v
	}
	for i := range p.File.Statements {
		if vtype, ok := p.vectorTypeSet(i, v.before(i)); ok {
			v.settings = append(v.settings, vectorSetting{i, vtype})
		}
	}
	if v.settings != nil {
		v.propagate(p.Blocks)
		p.findDoubts(v)
	}
	return v
}

func (p *Program) vectorTypeSet(i int, before isa.VectorType) (isa.VectorType, bool) {
	statement := &p.File.Statements[i]
	if statement.Kind == syntax.Comment {
		word, value := firstWord(commentText(statement, "LLVM-MCA-RISCV-"))
		return before.With(strings.ToLower(value)), word != ""
	}
	if mnemonic, _ := firstWord(statement.Text); p.roles[i] != Operation || !p.ISA.Vectors.SetsType(mnemonic) {
		return before, false
	}
	parsed, err := grammar.Instruction(statement.Syntax, statement.Text)
	if err != nil {
		return isa.VectorType{}, true
	}
	return p.ISA.Vectors.TypeSet(parsed), true
}

// before is the type that the text last set before a statement.
func (v *vectorTypes) before(statement int) isa.VectorType {
	vtype, _ := v.lastIn(span{0, statement})
	return vtype
}

func (v *vectorTypes) lastIn(s span) (isa.VectorType, bool) {
	i, _ := slices.BinarySearchFunc(v.settings, s.end, func(set vectorSetting, end int) int { return set.at - end })
	if i == 0 || v.settings[i-1].at < s.first {
		return isa.VectorType{}, false
	}
	return v.settings[i-1].vtype, true
}

// propagate carries each setting along the control-flow graph. Where several meet, compilers
// have made sure that it does not matter, so the first to arrive is the one that is timed.
func (v *vectorTypes) propagate(blocks []*Block) {
	v.entering = map[*Block]isa.VectorType{}
	var flood func(b *Block, vtype isa.VectorType)
	flood = func(b *Block, vtype isa.VectorType) {
		if set, ok := v.lastIn(span{b.First, b.End}); ok {
			vtype = set
		}
		for _, next := range b.Succs {
			if _, known := v.entering[next]; !known && vtype != (isa.VectorType{}) {
				v.entering[next] = vtype
				flood(next, vtype)
			}
		}
	}
	gap := 0
	for _, b := range blocks {
		if set, ok := v.lastIn(span{gap, b.First}); ok { // a comment between blocks
			v.entering[b] = set
		}
		flood(b, v.entering[b])
		gap = b.End
	}
}

// findDoubts finds the blocks that a path may reach with a type other than theirs: from a
// different setting, from outside, or through a call, which may leave any type.
func (p *Program) findDoubts(v *vectorTypes) {
	v.doubted = map[*Block]bool{}
	var doubt func(b *Block)
	doubt = func(b *Block) {
		if v.doubted[b] {
			return
		}
		v.doubted[b] = true
		if _, sets := v.lastIn(span{b.First, b.End}); !sets {
			for _, next := range b.Succs {
				doubt(next)
			}
		}
	}
	for _, b := range p.Blocks {
		if b.Index == 0 || b.Entered || len(b.Preds) == 0 {
			doubt(b)
		}
		leaving := v.entering[b]
		for i := b.First; i < b.End; i++ {
			if set, ok := v.lastIn(span{i, i + 1}); ok {
				leaving = set
			} else if t := p.TransferAt(i); t != nil && t.Flow == isa.Call {
				leaving = isa.VectorType{}
			}
		}
		for _, next := range b.Succs {
			if to := v.entering[next]; leaving.SEW != to.SEW || leaving.Eighths != to.Eighths {
				doubt(next)
			}
		}
	}
}

// pinUnsized marks the vector instructions of a block whose groups may not be the size that they
// are taken to be. They may touch more registers than they list.
func (p *Program) pinUnsized(block *Block, code []*Instruction) {
	if p.ISA.Vectors == nil {
		return
	}
	doubted := p.vectorTypes().doubted[block]
	for _, in := range code {
		switch {
		case in.Instruction == nil, in.Flow == isa.Call:
			doubted = true
		case p.ISA.Vectors.SetsType(in.Syntax.Mnemonic):
			doubted = false
		case in.Has(isa.Vector) && (doubted || in.Vector.SEW == 0):
			pinned := *in.Instruction
			pinned.Traits |= isa.SideEffects
			in.Instruction = &pinned
		}
	}
}

// applyVectorTypes types and groups the instructions of a path that starts with vtype in force.
// It returns the type in force at the end.
func (p *Program) applyVectorTypes(code []*Instruction, vtype isa.VectorType) isa.VectorType {
	if p.ISA.Vectors == nil {
		return vtype
	}
	v, previous := p.vectorTypes(), Nowhere
	for _, in := range code {
		if b := p.BlockAt(in.Statement); b != nil && (previous < b.First || previous > in.Statement) {
			previous = b.First
		}
		if set, ok := v.lastIn(span{previous, in.Statement + 1}); ok {
			vtype = set
		}
		if in.Vector, previous = vtype, in.Statement; in.ungrouped != nil {
			in.Instruction = p.ISA.Vectors.Grouped(in.ungrouped, vtype)
		}
	}
	return vtype
}

// typeVectors goes round a path twice, since each iteration starts with what the last left.
func (p *Program) typeVectors(path *Path) {
	if p.ISA.Vectors == nil {
		return
	}
	p.applyVectorTypes(path.Code, p.applyVectorTypes(path.Code, p.vectorTypeAt(path.Code[0].Statement)))
	path.Note(linesOf(path.Code, func(in *Instruction) bool { return in.Has(isa.Vector) && in.Vector == isa.VectorType{} }),
		"No vsetvli is known for %s, so the model's worst case is assumed.",
		"No vsetvli is known for %s, so the model's worst case is assumed.")
}

func (p *Program) vectorTypeAt(statement int) isa.VectorType {
	v := p.vectorTypes()
	if b := p.BlockAt(statement); b != nil {
		if vtype, ok := v.entering[b]; ok {
			return vtype
		}
	}
	return v.before(statement)
}

// LikeLLVMMCA returns the path as llvm-mca reads it: each vector instruction takes the type
// that the text last set, and an operand is one register rather than a group.
func (p *Program) LikeLLVMMCA(path *Path) *Path {
	if p.ISA.Vectors == nil {
		return path
	}
	plain := *path
	plain.Code = make([]*Instruction, len(path.Code))
	for i, in := range path.Code {
		copied := *in
		copied.Instruction, copied.Vector = in.ungrouped, p.vectorTypes().before(in.Statement+1)
		plain.Code[i] = &copied
	}
	return &plain
}
