package chars

import (
	"strings"
	"unicode/utf8"
)

// StringEnd returns the index after the string that opens at text[from], or -1.
func StringEnd(text string, from int) int {
	for i := from + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}

// CharacterEnd returns the index after the character literal at text[from], or -1. GNU as
// needs no closing quote.
func CharacterEnd(text string, from int) int {
	if from+1 == len(text) {
		return -1
	}
	_, end := Unescape(text, from+1)
	if ByteAt(text, end) == '\'' {
		end++
	}
	return end
}

// QuotedEnd returns the index after the string or character literal at text[at]. For any other
// byte it is at+1. A string that is never closed takes the rest of the text.
func QuotedEnd(text string, at int) int {
	switch text[at] {
	case '"':
		if end := StringEnd(text, at); end > 0 {
			return end
		}
		return len(text)
	case '\'':
		return max(at+1, CharacterEnd(text, at))
	}
	return at + 1
}

// Unescape reads the character or C escape at text[at], and returns the index after it.
func Unescape(text string, at int) (value rune, end int) {
	if text[at] != '\\' || at+1 == len(text) {
		value, size := utf8.DecodeRuneInString(text[at:])
		return value, at + size
	}
	at++
	c := text[at]
	if i := strings.IndexByte("abefnrtv", c); i >= 0 {
		return rune("\a\b\x1b\f\n\r\t\v"[i]), at + 1
	}
	from, base := at, 8
	switch {
	case IsDigit(c):
		end = Skip(text[:min(at+3, len(text))], at, IsDigit)
	case c|0x20 == 'x' && IsHex(ByteAt(text, at+1)):
		from, base, end = at+1, 16, Skip(text, at+1, IsHex)
	default:
		return rune(c), at + 1
	}
	for _, digit := range []byte(text[from:end]) {
		value = (value*rune(base) + rune(HexValue(digit))) & 0xff
	}
	return value, end
}

func HexValue(digit byte) byte {
	if IsDigit(digit) {
		return digit - '0'
	}
	return (digit | 0x20) - 'a' + 10
}

// Unquote returns the bytes of a string token.
func Unquote(token string) string {
	text := token[1 : len(token)-1]
	bytes := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		value, end := rune(text[at]), at+1
		if value == '\\' {
			value, end = Unescape(text, at)
		}
		bytes, at = append(bytes, byte(value)), end
	}
	return string(bytes)
}

// UnquoteSymbol returns the name that a quoted symbol stands for.
func UnquoteSymbol(token string) string {
	return strings.ReplaceAll(token[1:len(token)-1], `\"`, `"`)
}
