package table

import (
	"encoding/binary"
	"math"
	"strings"
)

// codec moves a record's fields to or from bytes. Each record type lists its fields once, in
// a code method that serves both directions.
type codec struct {
	writing bool
	in      string
	out     []byte
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32
}

// number codes integers as zigzag varints.
func number[T integer](c *codec, fields ...*T) {
	for _, field := range fields {
		if c.writing {
			c.out = binary.AppendVarint(c.out, int64(*field))
			continue
		}
		value, n := binary.Varint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
		*field, c.in = T(value), c.in[n:]
	}
}

func flags(c *codec, fields ...*bool) {
	bits := 0
	for i, field := range fields {
		if *field {
			bits |= 1 << i
		}
	}
	number(c, &bits)
	for i, field := range fields {
		*field = bits>>i&1 != 0
	}
}

func text(c *codec, fields ...*string) {
	for _, field := range fields {
		n := len(*field)
		if number(c, &n); c.writing {
			c.out = append(c.out, *field...)
		} else {
			*field, c.in = c.in[:n], c.in[n:]
		}
	}
}

func slice[T any](c *codec, field *[]T, code func(*T, *codec)) {
	n := len(*field)
	if number(c, &n); !c.writing && n > 0 {
		*field = make([]T, n)
	}
	for i := range *field {
		code(&(*field)[i], c)
	}
}

func numbers[T integer](c *codec, field *[]T) {
	slice(c, field, func(value *T, c *codec) { number(c, value) })
}

func texts(c *codec, field *[]string) {
	slice(c, field, func(value *string, c *codec) { text(c, value) })
}

// record is a pointer to something that a List can hold.
type record[T any] interface {
	*T
	code(*codec)
}

// packed is numbered byte strings, read in place: a count, where each ends, and the bytes.
type packed string

func (p packed) word(i int) int { return int(binary.LittleEndian.Uint32([]byte(p[4*i : 4*i+4]))) }

func (p packed) at(i int) string {
	start, from := 4*(p.word(0)+1), 0
	if i > 0 {
		from = p.word(i)
	}
	return string(p[start+from : start+p.word(i+1)])
}

func pack(items []string) string {
	out, end := binary.LittleEndian.AppendUint32(nil, uint32(len(items))), 0
	for _, item := range items {
		if end += len(item); end > math.MaxInt32 {
			panic("table: a list is too long")
		}
		out = binary.LittleEndian.AppendUint32(out, uint32(end))
	}
	return string(out) + strings.Join(items, "")
}

// List is numbered records, each decoded only when it is asked for.
type List[T any, P record[T]] struct {
	data packed

	added []string // while a file is being built
	ids   map[string]int
}

func (l *List[T, P]) Len() int {
	if l.data == "" {
		return len(l.added)
	}
	return l.data.word(0)
}

func (l *List[T, P]) raw(i int) string {
	if l.data == "" {
		return l.added[i]
	}
	return l.data.at(i)
}

// At decodes a record.
func (l *List[T, P]) At(i int) (value T) {
	P(&value).code(&codec{in: l.raw(i)})
	return value
}

// Add returns the number of a record, appending it unless an equal one is there.
func (l *List[T, P]) Add(value T) int {
	c := codec{writing: true}
	P(&value).code(&c)
	id, known := l.ids[string(c.out)]
	if !known {
		if l.ids == nil {
			l.ids = map[string]int{}
		}
		id = len(l.added)
		l.added = append(l.added, string(c.out))
		l.ids[l.added[id]] = id
	}
	return id
}

func (l *List[T, P]) load(data string) { l.data = packed(data) }
func (l *List[T, P]) save() string     { return pack(l.added) }
