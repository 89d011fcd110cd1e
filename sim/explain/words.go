package explain

import (
	"strings"
	"unicode"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/words"
)

// the names a thing in a sentence: "Port5", but "the reorder buffer".
func the(thing sim.Thing) string {
	words := strings.Fields(thing.Name)
	if len(words) == 0 || words[0] == "the" || words[0] == "a" || words[0] == "an" || words[0] == "its" || thing.Kind == sim.Memory || thing.Kind == sim.Register || !isPlainWord(words[len(words)-1]) {
		return thing.Name
	}
	return "the " + thing.Name
}

func isPlainWord(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '-' })
}

// capital starts a sentence, unless its first word is a name such as xmm1.
func capital(text string) string {
	if first, _, _ := strings.Cut(text, " "); isPlainWord(first) {
		return words.Capital(text)
	}
	return text
}

func sentence(clause string) string { return capital(strings.TrimSuffix(clause, ".")) + "." }
