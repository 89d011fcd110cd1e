package screen

import (
	"slices"
	"strings"
	"testing"
)

func TestAProgramCanOnlyDrawOnATerminal(t *testing.T) {
	const drawn = "\x1b[1;38;2;255;0;0mé→\x1b[m\x1b[2J\x1b[H\x1b[3;4f\x1b[2A\x1b[K\x1b7\x1b8\t\b\r\n"
	for text, want := range map[string]string{
		drawn:                       drawn,
		"\x1b]0;title\a.":           "�]0;title�.",
		"\x1b]52;c;eA==\x1b\\":      "�]52;c;eA==�\\",
		"\x1b[6n\x1b[21t\x1b[c\x05": "�[6n�[21t�[c�",
		"\x1b[?1049h\x1b[>4;2m":     "�[?1049h�[>4;2m",
		"\x1b[3J\x1bc\x1b(0\x0e":    "�[3J�c�(0�",
		"\x1bPq\x1b\x1b[0m":         "�Pq�\x1b[0m",
		"\u009d0;a\x9d0;b\xc2\x1b]": "�0;a�0;b��]",
		"ends in \x1b[3":            "ends in �[3",
		"ends in \xc3":              "ends in �",

		"\x1b[" + strings.Repeat("1", 200) + "m": "�[" + strings.Repeat("1", 200) + "m",
	} {
		for size := 1; size <= len(text); size++ {
			for verbatim, want := range map[bool]string{false: want, true: text} {
				var got strings.Builder
				s := &screen{out: &got, verbatim: verbatim}
				for part := range slices.Chunk([]byte(text), size) {
					s.Write(part)
				}
				if s.Close(); got.String() != want {
					t.Fatalf("%q, written %d bytes at a time, gave %q", text, size, &got)
				}
			}
		}
	}
}
