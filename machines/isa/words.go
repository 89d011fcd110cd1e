package isa

import "strings"

// Words is a list with single spaces between its items.
type Words string

func (w Words) Has(word string) bool {
	return w.any(func(item string) bool { return item == word })
}

// Begin reports whether a text starts with any word in the list.
func (w Words) Begin(text string) bool {
	return w.any(func(item string) bool { return strings.HasPrefix(text, item) })
}

func (w Words) any(match func(string) bool) bool {
	for item, rest := "", string(w); rest != ""; {
		if item, rest, _ = strings.Cut(rest, " "); match(item) {
			return true
		}
	}
	return false
}

// NumberAfter returns the decimal number that follows the first mark in text, or 0.
func NumberAfter(text, mark string) (n int) {
	_, rest, _ := strings.Cut(text, mark)
	for i := 0; i < len(rest) && '0' <= rest[i] && rest[i] <= '9'; i++ {
		n = n*10 + int(rest[i]-'0')
	}
	return n
}
