// Package chars steps over the bytes of assembly text: names, numbers, spaces and quotes.
package chars

import "strings"

func IsSpace(c byte) bool { return c == ' ' || c == '\t' }

func IsDigit(c byte) bool { return c-'0' < 10 }

func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func IsHex(c byte) bool { return IsDigit(c) || (c|0x20)-'a' < 6 }

func IsNameStart(c byte) bool { return IsLetter(c) || c == '_' || c == '.' || c >= 0x80 }

func IsNamePart(c byte) bool { return IsNameStart(c) || IsDigit(c) || c == '$' }

// ByteAt returns text[i], or 0 outside the text.
func ByteAt(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// Skip returns the index of the first byte from at on that is not in a class.
func Skip(text string, at int, class func(byte) bool) int {
	for at < len(text) && class(text[at]) {
		at++
	}
	return at
}

func SkipSpace(text string, at int) int { return Skip(text, at, IsSpace) }

// All reports whether text is one or more bytes of a class.
func All(text string, class func(byte) bool) bool {
	return text != "" && Skip(text, 0, class) == len(text)
}

func NameEnd(text string, at int) int { return Skip(text, at, IsNamePart) }

// Trim drops spaces and tabs from both ends.
func Trim(text string) string {
	text = text[SkipSpace(text, 0):]
	for text != "" && IsSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// FirstWord cuts text at its first white space, and drops that.
func FirstWord(text string) (word, rest string) {
	end := Skip(text, 0, func(c byte) bool { return !IsSpace(c) })
	return text[:end], text[SkipSpace(text, end):]
}

// HasWord reports whether a list of words, each between spaces, has one.
func HasWord(list, word string) bool {
	for at := 0; word != ""; at++ {
		i := strings.Index(list[at:], word)
		if i < 0 {
			break
		}
		if at += i; ByteAt(list, at-1) == ' ' && ByteAt(list, at+len(word)) == ' ' {
			return true
		}
	}
	return false
}

// IsPlain reports whether text is all printable ASCII.
func IsPlain(text string) bool {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' {
			return false
		}
	}
	return true
}

// LastOperand is empty if the instruction has none.
func LastOperand(text string) string {
	if i := strings.LastIndexAny(text, " \t,"); i >= 0 {
		return text[i+1:]
	}
	return ""
}

// StartsOperand tells the rest of `#8` or `#size+4` from that of `#save the sum`, whose first
// word is followed by another.
func StartsOperand(text string) bool {
	end := NameEnd(text, 0)
	next := SkipSpace(text, end)
	return text != "" && !IsSpace(text[0]) && text[0] != '#' && (next == end || !IsNamePart(ByteAt(text, next)))
}
