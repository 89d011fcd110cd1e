package execute

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/program"
)

// Code lists the instructions by slot.
func (im *Image) Code() []*program.Instruction { return im.listing }

func (im *Image) AddressOf(name string) (uint64, bool) {
	i := slices.IndexFunc(im.Labels, func(l assemble.Label) bool { return l.Name == name })
	if i < 0 {
		return 0, false
	}
	return im.Labels[i].Address, true
}

// Extent returns the memory from a label of data up to the next.
func (im *Image) Extent(name string) (from, to uint64, ok bool) {
	from, ok = im.AddressOf(name)
	to = math.MaxUint64
	for _, l := range im.Labels {
		if l.Address > from {
			to = min(to, l.Address)
		} else if l.Name == name {
			to = min(to, max(from, l.End))
		}
	}
	return from, to, ok
}

// Labelled is the memory from a label of data up to the next.
type Labelled struct {
	Name          string
	Address, Size uint64
	Bytes         []byte  // as many as the limits allow
	Words         []int64 // the whole ones among those, each as large as the dialect's .word
}

// Limits on the bytes that Labelled gives: for one label, and for all.
const (
	MaxLabelledBytes    = 64 << 10
	MaxAllLabelledBytes = 1 << 20
)

// Labelled returns the committed memory under each label of data, in order of address.
func (s *Stream) Labelled() (list []Labelled) {
	v, size, left := s.state(), s.image.DataWord(), uint64(MaxAllLabelledBytes)
	labels := slices.SortedStableFunc(slices.Values(s.image.Labels), func(a, b assemble.Label) int { return cmp.Compare(a.Address, b.Address) })
	for _, label := range labels {
		end := max(label.Address, label.End)
		if next := sort.Search(len(labels), func(i int) bool { return labels[i].Address > label.Address }); next < len(labels) {
			end = min(end, labels[next].Address)
		}
		l := Labelled{Name: label.Name, Address: label.Address, Size: end - label.Address, Words: []int64{}}
		var word uint64
		for i := range min(l.Size, MaxLabelledBytes, left) {
			char, _ := v.word(l.Address+i, 1)
			l.Bytes, word, left = append(l.Bytes, byte(char)), word|char<<(v.memory.Shift(i%uint64(size), 1)-v.memory.Shift(0, size)), left-1
			if (i+1)%uint64(size) == 0 {
				l.Words, word = append(l.Words, int64(alu.SignExtend(word, size))), 0
			}
		}
		list = append(list, l)
	}
	return list
}

// FarBranches counts the branches whose targets their encoding could not reach. They run here,
// but not every assembler would take them.
func (im *Image) FarBranches() (count int) {
	reach := int64(1 << 12)
	if im.Dialect.Arch == mips.Arch {
		reach = 1 << 17
	}
	for slot := range im.code {
		if in := &im.code[slot]; in.class == branches && in.Target >= 0 {
			if distance := int64(im.listing[in.Target].Address - im.listing[slot].Address); distance >= reach || distance < -reach+4 {
				count++
			}
		}
	}
	return count
}

// HasScreen reports whether the program has a bitmap display or an LED matrix.
func (im *Image) HasScreen() bool { return im.screen != nil }

// Encoded returns a slot's instruction as memory holds it.
func (s *Stream) Encoded(slot int32) sim.Encoding { return s.image.encoded(int(slot)) }

func (im *Image) encoded(slot int) sim.Encoding {
	in := &im.code[slot]
	e := sim.Encoding{Address: im.listing[slot].Address, Constant: in.Imm, HasTarget: in.Direct && in.Target >= 0}
	if e.HasTarget {
		e.Target = im.listing[in.Target].Address
	}
	if slot >= im.assembled {
		e.Word, e.HasWord, e.Length = im.words[slot], true, im.Length(im.words[slot])
	} else {
		code := im.Instructions[slot].Code
		e.Word, e.HasWord, e.Length = code.Word, code.Name != "", uint64(code.Size)
	}
	return e
}

// Encodings assembles a source for the sake of a path through it, which is repeated and not executed. It
// returns nil if that fails, as it does when the source names what another file defines.
func Encodings(p *program.Program, path []*program.Instruction) []sim.Encoding {
	im, err := Assemble(p, Options{DelaySlot: slices.ContainsFunc(path, func(in *program.Instruction) bool { return in.Delayed })})
	if err != nil {
		return nil
	}
	slots := map[int][]int{} // by statement, of which a pseudo-instruction has several
	for slot, in := range im.listing[:im.assembled] {
		slots[in.Statement] = append(slots[in.Statement], slot)
	}
	encodings := make([]sim.Encoding, len(path))
	var unmatched []int
	for i, in := range path {
		if len(unmatched) == 0 || path[i-1].Statement != in.Statement {
			unmatched = slots[in.Statement]
		}
		if at := slices.IndexFunc(unmatched, func(slot int) bool { return im.listing[slot].Opcode == in.Opcode }); at >= 0 {
			encodings[i], unmatched = im.encoded(unmatched[at]), unmatched[at+1:]
		}
	}
	return encodings
}
