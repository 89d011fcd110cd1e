//go:build linux && amd64

package translate

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/native/decode"
)

// head starts a record in a log: a block's number, and how many words follow. It is a negative number
// of 32 bits, and so is unlike any of a program's addresses.
type head uint64

const (
	wordBits   = 10
	mostBlocks = 1 << (31 - wordBits)
)

func headOf(number int32, words int) head {
	return head(math.MinInt32 | number<<wordBits | int32(words))
}

func (h head) number() int { return int(h >> wordBits % mostBlocks) }
func (h head) words() int  { return int(h % (1 << wordBits)) }

// Marker is a record of the stack pointer, which stands for no instruction.
type Marker uint8

const (
	Silent    Marker = iota
	Entered          // before a block that is marked as a function's first
	Suspended        // before one that is marked as a scheduler's
	Jumped           // after an indirect jump: as if it were a return from there
	Returned         // a return's own record, whose last word is that address

	firstBlock = int(iota)
)

// loggedWords is how many an instruction logs. First come its addresses, and then
//
//	Repeated    the same again, when it has run
//	BitString   its register
//	Gathered    its indexes and its mask, in no less room than the recording's words need
func loggedWords(in *decode.Instruction) int {
	switch n := len(in.Accesses()); in.Reach {
	case decode.Repeated, decode.BitString:
		return 2 * n
	case decode.Gathered:
		return max(1+2*int(in.Vector.Bytes/8), 2*int(in.Vector.Elements))
	default:
		return n
	}
}

// Reader turns the records of logs into a tape's, in place.
type Reader struct {
	Stack uint64 // of the marker that Read returned

	decoded decoded
	tape    *capture.Tape
	known   []knownBlock
	uneven  map[int][]decode.Instruction // the blocks whose words are not yet the recording's
	words   []uint64
	sieve   sieve
}

type knownBlock struct {
	logged       uint32 // its head in a log; 0 until it has run
	marker       Marker
	uneven       bool
	instructions uint8
	head         capture.Head
}

// NewReader returns one that defines each block on a tape when it first runs.
func NewReader(tape *capture.Tape) *Reader {
	r := &Reader{tape: tape, known: make([]knownBlock, firstBlock), uneven: map[int][]decode.Instruction{}}
	for marker := Entered; marker <= Jumped; marker++ {
		r.known[marker] = knownBlock{logged: uint32(headOf(int32(marker), 1)), marker: marker, head: capture.Padding(1)}
	}
	return r
}

// ErrOverwritten is the error for a log that makes no sense.
var ErrOverwritten = errors.New("the program has written over the recorder's memory")

// Read turns records until it has turned the last, that of a marked block, or another marker whose
// stack pointer is not below a bound. It returns how many words that was, and the marker.
func (r *Reader) Read(log []uint64, blocks []Block, bound uint64) (n int, marker Marker, err error) {
	if more := len(blocks) - len(r.known); more > 0 {
		r.known = append(r.known, make([]knownBlock, more)...)
	}
	for known := r.known; n < len(log); {
		logged := head(log[n])
		number, end := logged.number(), n+1+logged.words()
		if number >= len(known) || number == 0 || end > len(log) {
			return n, Silent, ErrOverwritten
		}
		b := &known[number]
		if b.logged != uint32(logged) {
			if b.logged == 0 {
				r.define(number, &blocks[number])
			}
			if b.logged != uint32(logged) {
				return n, Silent, ErrOverwritten
			}
		}
		log[n] = uint64(b.head)
		last := log[end-1]
		if b.uneven {
			r.even(log[n+1:end], r.uneven[number])
		}
		if n = end; b.marker != Silent && (last >= bound || b.marker <= Suspended) {
			r.Stack = last
			return n, b.marker, nil
		}
	}
	return n, Silent, nil
}

func (r *Reader) define(number int, b *Block) {
	instructions := r.decoded.of(b)
	known, words, code := &r.known[number], 0, b.Code
	block := &recording.Block{Address: b.Address, Instructions: make([]recording.Instruction, len(instructions))}
	for i := range instructions {
		in := &instructions[i]
		block.Instructions[i], block.Exit = recording.Instruction{Bytes: code[:in.Length], Accesses: accessesOf(in)}, in.Exit
		code, words = code[in.Length:], words+loggedWords(in)
		known.uneven = known.uneven || in.Reach != decode.Plain && in.Reach != decode.Looked
	}
	if known.uneven {
		r.uneven[number] = slices.Clone(instructions)
	}
	if block.Exit == recording.Returns {
		known.marker = Returned
	}
	known.logged, known.instructions, known.head = uint32(headOf(int32(number), words)), uint8(len(instructions)), r.tape.Define(block)
}

func accessesOf(in *decode.Instruction) (accesses []recording.Access) {
	for _, a := range in.Accesses() {
		switch in.Reach {
		case decode.Gathered:
			return slices.Repeat([]recording.Access{{Mode: a.Mode}}, int(in.Vector.Elements))
		case decode.Repeated:
			a.Size = 0
		}
		accesses = append(accesses, recording.Access{Size: a.Size, Mode: a.Mode})
	}
	return accesses
}

// even turns a record's words into the recording's, and pads what is left of its room.
func (r *Reader) even(record []uint64, instructions []decode.Instruction) {
	words, rest := r.words[:0], record
	for i := range instructions {
		in := &instructions[i]
		logged := rest[:loggedWords(in)]
		rest = rest[len(logged):]
		switch in.Reach {
		case decode.Repeated:
			for j, access := range in.Accesses() {
				if start, stop := logged[j], logged[len(logged)/2+j]; stop >= start {
					words = append(words, start, stop-start)
				} else { // it went downwards
					words = append(words, stop+uint64(access.Size), start-stop)
				}
			}
		case decode.BitString:
			size := in.Accesses()[0].Size
			unused := 64 - 8*size
			bit := int64(logged[1]) << unused >> unused
			words = append(words, logged[0]+uint64(bit>>bits.TrailingZeros16(8*size))*uint64(size))
		case decode.Gathered:
			words = appendElements(words, in, logged)
		default:
			words = append(words, logged...)
		}
	}
	if n := copy(record, words); n < len(record) {
		record[n] = uint64(capture.Padding(len(record) - n - 1))
	}
	r.words = words
}

func appendElements(words []uint64, in *decode.Instruction, logged []uint64) []uint64 {
	v, access := in.Vector, in.Accesses()[0]
	vectors := unsafe.Slice((*byte)(unsafe.Pointer(&logged[1])), 2*int(v.Bytes))
	indexes, mask := vectors[:v.Bytes], vectors[v.Bytes:]
	for i := range int(v.Elements) {
		index := uint64(int32(binary.LittleEndian.Uint32(indexes[4*i:])))
		if v.IndexBytes == 8 {
			index = binary.LittleEndian.Uint64(indexes[8*i:])
		}
		address, selected := logged[0]+index<<access.Shift, mask[(i+1)*int(access.Size)-1]>>7
		if v.EVEX {
			selected = mask[i/8] >> (i % 8) & 1
		}
		if access.Narrow {
			address = uint64(uint32(address))
		}
		// An element that is masked off may have any index, which is a value and so is not kept.
		words = append(words, address*uint64(selected), uint64(access.Size)*uint64(selected))
	}
	return words
}
