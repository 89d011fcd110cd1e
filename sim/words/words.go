// Package words writes numbers and lists as sentences need them.
package words

import (
	"strconv"
	"strings"
)

// Count puts a number before a noun: "1 cycle", "12,000 cycles".
func Count[N ~int | ~int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(n) + " " + noun
}

// Thousands writes a number with commas.
func Thousands[N ~int | ~int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Roughly writes a count in at most five characters: "9,999", "200k", "1.2M".
func Roughly(n int64) string {
	if n < 10_000 {
		return Thousands(n)
	}
	scaled, unit := float64(n)/1000, 0
	for ; scaled >= 999.5; unit++ {
		scaled /= 1000
	}
	if scaled < 9.95 {
		return strconv.FormatFloat(scaled, 'f', 1, 64) + "kMGTPE"[unit:unit+1]
	}
	return strconv.FormatFloat(scaled, 'f', 0, 64) + "kMGTPE"[unit:unit+1]
}

// Bytes writes a size roughly: "48 KiB".
func Bytes(n uint64) string {
	unit := 0
	for ; n >= 10<<10 && unit < 4; unit++ {
		n = (n>>9 + 1) >> 1
	}
	return Thousands(int64(n)) + [...]string{" bytes", " KiB", " MiB", " GiB", " TiB"}[unit]
}

// List joins items with commas and "and".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Few is List for a list that may be too long: "x1 and 5 more".
func Few(names []string) string {
	if len(names) > 3 {
		return names[0] + " and " + strconv.Itoa(len(names)-1) + " more"
	}
	return List(names)
}

// Capital puts the first letter of some English, which is not empty, in upper case.
func Capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
