package syntax

import (
	"iter"
	"strings"
)

// Suggest returns "did you mean X?" for the known word nearest to a misspelt one, or ""
// if none is near.
func Suggest(word string, known iter.Seq[string]) string {
	word = strings.ToLower(word)
	best, least := "", 2+len(word)/6
	for candidate := range known {
		if gap := len(candidate) - len(word); gap > least || -gap > least {
			continue
		}
		d := editDistance(word, strings.ToLower(candidate))
		if d < least || d == least && best != "" && candidate < best {
			best, least = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return "did you mean " + best + "?"
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
