package grade

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
)

// value is what a case puts in a register or in memory, or expects to find there.
type value struct {
	kind     valueKind
	size     uint8    // of an item; 0 for the dialect's .word
	items    []uint64 // integers, the bits of doubles, or the bytes of text and its zero
	label    string   // of an address
	room     uint64   // the bytes of a space
	inMemory bool     // it is a list, text or a space, so a register holds its address
}

type valueKind uint8

const (
	integers valueKind = iota
	reals
	text
	address
	space
)

func (v value) suits(r assemble.Reg) bool { return isFloat(r) == (v.kind == reals && !v.inMemory) }

func isFloat(r assemble.Reg) bool { return assemble.FloatRegs <= r && r < assemble.HiReg }

func (r specReader) value(n *node) (v value) {
	switch {
	case n.kind == unstable.String:
		v = value{kind: text, size: 1, inMemory: true}
		for _, char := range []byte(n.text + "\x00") {
			v.items = append(v.items, uint64(char))
		}
	case n.kind == unstable.Table && len(n.items) == 1:
		sized := func(kind valueKind, size uint8) func(*node) {
			return func(n *node) { v = r.numbers(n, kind, size) }
		}
		r.readKey(n.items[0], keys{
			"byte": sized(integers, 1), "half": sized(integers, 2), "word32": sized(integers, 4), "word": sized(integers, 0), "dword": sized(integers, 8),
			"float": sized(reals, 4), "double": sized(reals, 8),
			"address": func(n *node) { v = value{kind: address, label: r.text(n)} },
			"space":   func(n *node) { v = value{kind: space, room: uint64(r.integer(n, 1, MaxSpecBytes)), inMemory: true} },
		}, nil, "")
	case n.kind == unstable.Table:
		r.fail(n, "a value in braces has one key", "write it as in { byte = [1, 2] }")
	case n.kind == unstable.Float || slices.ContainsFunc(n.items, func(item *node) bool { return item.kind == unstable.Float }):
		v = r.numbers(n, reals, 8)
	default:
		v = r.numbers(n, integers, 0)
	}
	return v
}

// expected is value for one that is checked.
func (r specReader) expected(n *node) value {
	v := r.value(n)
	r.expect(n, v.kind != space, "a value that can be compared, and a space has none")
	return v
}

// numbers reads one number, or a list of them.
func (r specReader) numbers(n *node, kind valueKind, size uint8) value {
	v, items := value{kind: kind, size: size, inMemory: n.kind == unstable.Array}, []*node{n}
	if v.inMemory {
		items = n.items
	}
	for _, item := range items {
		if kind == reals {
			v.items = append(v.items, math.Float64bits(r.real(item)))
			continue
		}
		signed, err := strconv.ParseInt(item.text, 0, 64)
		bits := uint64(signed)
		if err != nil {
			bits, err = strconv.ParseUint(item.text, 0, 64)
		}
		if r.expect(item, item.kind == unstable.Integer && err == nil, "a number, text, a list of numbers, or one of those in braces with its type") {
			r.expect(item, fits(bits, cmp.Or(size, 8)), fmt.Sprintf("numbers that fit in %d bits", 8*size))
		}
		v.items = append(v.items, bits)
	}
	return v
}

// fits reports whether so many bytes hold an integer, signed or not.
func fits(bits uint64, size uint8) bool {
	return bits&alu.LowBytes(size) == bits || alu.SignExtend(bits, size) == bits
}

// bits returns an item as memory holds it.
func (v value) bits(i int) uint64 {
	if v.kind == reals && v.size == 4 {
		return uint64(math.Float32bits(float32(math.Float64frombits(v.items[i]))))
	}
	return v.items[i] & alu.LowBytes(v.size)
}

// holding returns the value with the items that some bits of memory stand for. An integer is read
// as signed, unless one of the value's own is too large for that.
func (v value) holding(bits []uint64) value {
	signed := v.kind == integers && !slices.ContainsFunc(v.items, func(item uint64) bool { return alu.SignExtend(item, v.size) != item })
	v.items = make([]uint64, len(bits))
	for i, item := range bits {
		if v.items[i] = item & alu.LowBytes(v.size); signed {
			v.items[i] = alu.SignExtend(item, v.size)
		} else if v.kind == reals && v.size == 4 {
			v.items[i] = math.Float64bits(float64(math.Float32frombits(uint32(item))))
		}
	}
	return v
}

// differsAt returns the first item in which another value of the same type differs, or -1. Real
// numbers may differ by a tolerance, which for those beyond 1 is a share of the expected one.
func (v value) differsAt(got value, tolerance float64) int {
	for i := range v.items {
		a, b := math.Float64frombits(v.items[i]), math.Float64frombits(got.items[i])
		near := v.kind == reals && (math.IsNaN(a) && math.IsNaN(b) || !math.IsInf(a, 0) && math.Abs(a-b) <= tolerance*max(1, math.Abs(a)))
		if !near && v.bits(i) != got.bits(i) {
			return i
		}
	}
	return -1
}

func (v value) item(i int) string {
	switch v.kind {
	case reals:
		return strconv.FormatFloat(math.Float64frombits(v.items[i]), 'g', -1, 8*int(v.size))
	case address:
		return fmt.Sprintf("%#x", v.items[i])
	}
	return strconv.FormatInt(int64(v.items[i]), 10)
}

// asText returns the bytes before the first zero.
func (v value) asText() string {
	var b strings.Builder
	for i := 0; i < len(v.items) && v.items[i] != 0; i++ {
		b.WriteByte(byte(v.items[i]))
	}
	return b.String()
}

// content returns text without its last zero, or a list of bytes, as a file holds it.
func (v value) content() string {
	bytes := make([]byte, len(v.items))
	for i, item := range v.items {
		bytes[i] = byte(item)
	}
	if v.kind == text {
		bytes = bytes[:len(bytes)-1]
	}
	return string(bytes)
}

// shownItems is how much of a list is written out.
const shownItems = 12

func (v value) String() string {
	switch {
	case v.kind == space:
		return fmt.Sprintf("a space of %d bytes", v.room)
	case v.kind == text:
		return excerpt(v.asText(), 0)
	case v.label != "":
		return "the address of " + v.label
	case !v.inMemory:
		return v.item(0)
	}
	var items []string
	for i := range min(len(v.items), shownItems) {
		items = append(items, v.item(i))
	}
	if len(v.items) > shownItems {
		items = append(items, "…")
	}
	return "[" + strings.Join(items, ", ") + "]"
}
