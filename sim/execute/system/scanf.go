package system

import (
	"math"
	"strconv"
	"strings"
)

const whiteSpace = " \t\n\v\f\r"

// scanner reads fields from a string or, a line at a time, from the input.
type scanner struct {
	rest string
	more func() string // the next piece; nil for a string
	left int           // of the field's width
}

// peek returns the next byte, or -1 at the end.
func (s *scanner) peek() int {
	if s.rest == "" && s.more != nil {
		s.rest = s.more()
	}
	if s.rest == "" {
		return -1
	}
	return int(s.rest[0])
}

// take consumes up to most bytes of the field that are in a set, or that are not.
func (s *scanner) take(set string, in bool, most int) string {
	var taken []byte
	for len(taken) < most && s.left > 0 && s.peek() >= 0 && (strings.IndexByte(set, s.rest[0]) >= 0) == in {
		taken, s.rest = append(taken, s.rest[0]), s.rest[1:]
		s.left--
	}
	return string(taken)
}

func (s *scanner) one(set string) string { return s.take(set, true, 1) }
func (s *scanner) all(set string) string { return s.take(set, true, math.MaxInt) }

func (s *scanner) skipSpace() {
	s.left = math.MaxInt
	s.all(whiteSpace)
}

// integer reads as strtol does; base 0 goes by the prefix.
func (s *scanner) integer(base int) (value uint64, ok bool) {
	negative := s.one("+-") == "-"
	if ok = s.one("0") != ""; ok && (base == 0 || base == 16) && s.one("xX") != "" {
		base = 16
	} else if base == 0 && ok {
		base = 8
	} else if base < 2 || base > 36 {
		base = 10
	}
	const lower = "0123456789abcdefghijklmnopqrstuvwxyz"
	digits := s.all(lower[:base] + strings.ToUpper(lower[:base]))
	if value, _ = strconv.ParseUint(digits, base, 64); negative {
		value = -value
	}
	return value, ok || digits != ""
}

func (s *scanner) real(bits int) (float64, bool) {
	const digits = "0123456789"
	text := s.one("+-") + s.all(digits) + s.one(".") + s.all(digits)
	if s.one("eE") != "" {
		text += "e" + s.one("+-") + s.all(digits)
	}
	value, err := strconv.ParseFloat(text, bits)
	return value, err == nil || math.IsInf(value, 0)
}

// scanInput is scanf. What it leaves of the last piece that it read is put back.
func (c *call) scanInput() {
	const piece = 256 // so that a long line is not read again for each of its numbers
	s := &scanner{more: func() string { return c.readLine(piece) }}
	c.scan(s)
	c.consume(-len(s.rest))
}

func (c *call) scan(s *scanner) {
	assigned, matching := 0, true
	for format := c.string(); format != "" && matching && c.Err == nil; {
		char := format[:1]
		format, s.left = format[1:], math.MaxInt
		switch {
		case strings.Contains(whiteSpace, char):
			s.skipSpace()
		case char != "%":
			matching = s.one(char) != ""
		default:
			var v conversion
			v, format = cutConversion(format, "*", func() int { return 0 })
			var field string
			if field, format, matching = c.scanField(s, v, format); matching && !v.has("*") && v.verb != '%' {
				c.putBytes(c.unsigned(), field)
				assigned++
			}
		}
	}
	if assigned == 0 && !matching && s.peek() < 0 {
		assigned = -1
	}
	c.giveInt(assigned)
}

// scanField returns the bytes to store for one conversion.
func (c *call) scanField(s *scanner, v conversion, format string) (field, rest string, ok bool) {
	if v.verb != 'c' && v.verb != '[' {
		s.skipSpace()
	}
	if v.width > 0 {
		s.left = v.width
	}
	switch v.verb {
	case '%':
		return "", format, s.one("%") != ""
	case 'c':
		field = s.take("", false, max(v.width, 1))
		return field, format, field != ""
	case 's':
		field = s.take(whiteSpace, false, math.MaxInt)
		return field + "\x00", format, field != ""
	case '[':
		format, negated := strings.CutPrefix(format, "^")
		set, rest := cutSet(format)
		field = s.take(set, !negated, math.MaxInt)
		return field + "\x00", rest, field != ""
	case 'd', 'u', 'i', 'o', 'x', 'X':
		value, ok := s.integer(map[byte]int{'d': 10, 'u': 10, 'o': 8, 'x': 16, 'X': 16}[v.verb])
		return c.Exe.InMemory(value, int(v.bytes(c.Exe.WordBytes))), format, ok
	case 'f', 'e', 'g', 'E', 'G':
		if v.length == "" {
			value, ok := s.real(32)
			return c.Exe.InMemory(uint64(math.Float32bits(float32(value))), 4), format, ok
		}
		value, ok := s.real(64)
		return c.Exe.InMemory(math.Float64bits(value), 8), format, ok
	}
	c.Failf("scanf's conversion %%%c is not supported", v.verb)
	return "", "", false
}

// cutSet reads the members of %[...], with ranges written out.
func cutSet(format string) (set, rest string) {
	var members []byte
	i := 0
	for ; i < len(format) && (format[i] != ']' || i == 0); i++ {
		members = append(members, format[i])
		if i+2 < len(format) && format[i+1] == '-' && format[i+2] != ']' {
			for member := format[i]; member < format[i+2]; member++ {
				members = append(members, member+1)
			}
			i += 2
		}
	}
	return string(members), format[min(i+1, len(format)):]
}
