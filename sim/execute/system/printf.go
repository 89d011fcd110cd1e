package system

import (
	"math"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
)

// conversion is one % specification of C's printf or scanf.
type conversion struct {
	flags            string
	width, precision int // the precision is -1 if absent
	length           string
	verb             byte
}

func (v conversion) has(flag string) bool { return strings.Contains(v.flags, flag) }

// cutConversion reads what follows a %. star supplies a number that is written as *.
func cutConversion(format, flags string, star func() int) (v conversion, rest string) {
	cutAny := func(set string) string {
		n := len(format) - len(strings.TrimLeft(format, set))
		taken := format[:n]
		format = format[n:]
		return taken
	}
	number := func() int {
		if cutAny("*") != "" {
			return max(-MaxOutput, min(star(), MaxOutput))
		}
		n, _ := strconv.Atoi(cutAny("0123456789"))
		return min(n, MaxOutput)
	}
	v = conversion{flags: cutAny(flags), precision: -1}
	if v.width = number(); v.width < 0 {
		v.flags, v.width = v.flags+"-", -v.width
	}
	if cutAny(".") != "" {
		v.precision = max(number(), -1)
	}
	if v.length = cutAny("hlLjzt"); format != "" {
		v.verb, format = format[0], format[1:]
	}
	return v, format
}

// bytes is the size of the integer that a conversion means.
func (v conversion) bytes(word uint8) uint8 {
	switch v.length {
	case "hh":
		return 1
	case "h":
		return 2
	case "":
		if v.verb != 'p' {
			return 4
		}
	case "ll", "j", "L":
		return 8
	}
	return word
}

// sprintf formats the remaining arguments by the next one.
func (c *call) sprintf() string {
	var b strings.Builder
	for format := c.string(); c.Err == nil; {
		before, rest, found := strings.Cut(format, "%")
		if b.WriteString(before); !found {
			break
		}
		var v conversion
		v, format = cutConversion(rest, "-+ #0'", func() int { return int(int32(c.word())) })
		if b.WriteString(v.pad(c.convert(v))); b.Len() > MaxOutput {
			c.Failf("a formatted string is beyond the limit of %d MiB", MaxOutput>>20)
		}
	}
	c.charge(uint64(b.Len()))
	return b.String()
}

func (c *call) convert(v conversion) string {
	switch v.verb {
	case '%':
		return "%"
	case 'c':
		return string([]byte{byte(c.word())})
	case 's':
		address := c.unsigned()
		if address == 0 {
			return "(null)"
		}
		return c.stringAt(address, min(uint64(v.precision), assemble.MaxMemory))
	case 'f', 'F', 'e', 'E', 'g', 'G':
		if v.length != "L" {
			return cFloat(math.Float64frombits(c.doubleword()), v)
		}
	case 'd', 'i', 'u', 'o', 'x', 'X', 'p':
		size := v.bytes(c.Exe.WordBytes)
		if size == 8 {
			return cInteger(c.doubleword(), size, v)
		}
		return cInteger(c.word(), size, v)
	}
	c.Failf("printf's conversion %%%s%c is not supported", v.length, v.verb)
	return ""
}

func (v conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case v.has("+"):
		return "+"
	case v.has(" "):
		return " "
	}
	return ""
}

func cInteger(value uint64, size uint8, v conversion) string {
	value &= alu.LowBytes(size)
	prefix, base := "", 10
	switch v.verb {
	case 'd', 'i':
		signed := int64(alu.SignExtend(value, size))
		if prefix = v.sign(signed < 0); signed < 0 {
			value = uint64(-signed)
		}
	case 'o':
		base = 8
	case 'x', 'X', 'p':
		if base = 16; value != 0 && (v.has("#") || v.verb == 'p') {
			prefix = "0x"
		} else if v.verb == 'p' {
			return "(nil)"
		}
	}
	digits := strings.TrimPrefix(strconv.FormatUint(value, base), "0")
	least := v.precision
	if least < 0 {
		least = max(1, v.zeroFilled()-len(prefix))
	}
	if v.verb == 'o' && v.has("#") {
		least = max(least, len(digits)+1)
	}
	return v.cased(prefix + zeroFill(digits, least))
}

func cFloat(value float64, v conversion) string {
	sign, size := v.sign(math.Signbit(value)), math.Abs(value)
	if math.IsNaN(value) {
		return v.cased(sign + "nan")
	}
	if math.IsInf(value, 0) {
		return v.cased(sign + "inf")
	}
	style, precision := v.verb|0x20, v.precision
	if precision < 0 {
		precision = 6
	}
	if style == 'g' {
		style, precision = 'e', max(precision, 1)-1
		_, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'e', precision, 64), "e")
		if power, _ := strconv.Atoi(exponent); power >= -4 && power <= precision {
			style, precision = 'f', precision-power
		}
	}
	digits, exponent, scaled := strings.Cut(strconv.FormatFloat(size, style, precision, 64), "e")
	switch {
	case v.has("#") && precision == 0:
		digits += "."
	case !v.has("#") && precision > 0 && v.verb|0x20 == 'g':
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if scaled {
		digits += "e" + exponent
	}
	return v.cased(sign + zeroFill(digits, v.zeroFilled()-len(sign)))
}

// zeroFilled is the width that zeros must fill.
func (v conversion) zeroFilled() int {
	if v.has("0") && !v.has("-") {
		return v.width
	}
	return 0
}

func zeroFill(digits string, width int) string {
	return strings.Repeat("0", max(0, width-len(digits))) + digits
}

func (v conversion) cased(text string) string {
	if v.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (v conversion) pad(text string) string {
	spaces := strings.Repeat(" ", max(0, v.width-len(text)))
	if v.has("-") {
		return text + spaces
	}
	return spaces + text
}
