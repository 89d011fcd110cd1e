package linked

import (
	"strings"

	"github.com/pipescope/pipescope/sim/assemble"
)

// Stack returns what a process finds from its stack pointer up, as Linux lays that out: the count of
// its arguments, pointers to them, an empty environment, the auxiliary vector, and then the strings.
func (p *Program) Stack(arguments []string) assemble.Datum {
	const headers, headerBytes, headerCount, pageBytes, entry, clockTicks, random = 3, 4, 5, 6, 9, 17, 25
	const seed = "the same each run" // for the stack protector
	tail := seed + strings.Join(arguments, "\x00") + "\x00"
	tailAt := p.Dialect.SP - uint64(len(tail))
	words, at := []uint64{uint64(len(arguments))}, tailAt+uint64(len(seed))
	for _, argument := range arguments {
		words, at = append(words, at), at+uint64(len(argument))+1
	}
	words = append(words, 0, 0, headers, p.headers, headerBytes, p.headerBytes, headerCount, p.headerCount,
		pageBytes, assemble.PageBytes, entry, p.EntryAddress, clockTicks, 100, random, tailAt, 0, 0)
	var b strings.Builder
	for _, word := range words {
		b.WriteString(p.InMemory(word, int(p.WordBytes)))
	}
	from := (tailAt - uint64(b.Len())) &^ 15
	return assemble.Datum{Address: from, Count: 1, Bytes: b.String() + strings.Repeat("\x00", int(tailAt-from)-b.Len()) + tail}
}
