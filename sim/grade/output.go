package grade

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// matches are the ways in which output can be compared.
var matches = []string{"lines", "exact", "words", "contains", "pattern"}

// mismatch says how the output or a file, which it calls whole, differs from what is wanted; or
// returns "".
func mismatch(match, whole, got, want string) string {
	switch match {
	case "exact":
		return differingPart(whole, "line", slices.Collect(strings.Lines(got)), slices.Collect(strings.Lines(want)))
	case "words":
		return differingPart(whole, "word", strings.Fields(got), strings.Fields(want))
	case "contains":
		if !strings.Contains(got, want) {
			return fmt.Sprintf("%s should contain %s, and is %s", whole, excerpt(want, 0), excerpt(got, 0))
		}
	case "pattern":
		if fits, _ := regexp.MatchString(`^(?:`+want+`)\s*$`, got); !fits {
			return fmt.Sprintf("%s should match the pattern %s, and is %s", whole, want, excerpt(got, 0))
		}
	default:
		return differingPart(whole, "line", trimmedLines(got), trimmedLines(want))
	}
	return ""
}

// trimmedLines leaves out what cannot be seen: white space at the end of each line and of the text.
func trimmedLines(text string) (lines []string) {
	const blank = " \t\r\n"
	for line := range strings.Lines(strings.TrimRight(text, blank)) {
		lines = append(lines, strings.TrimRight(line, blank))
	}
	return lines
}

// differingPart describes the first line or word in which two texts differ.
func differingPart(whole, part string, got, want []string) string {
	i := 0
	for i < len(got) && i < len(want) && got[i] == want[i] {
		i++
	}
	switch {
	case i == len(got) && i == len(want):
		return ""
	case len(got) == 0:
		return fmt.Sprintf("%s is empty, and should start with %s", whole, excerpt(want[0], 0))
	case len(want) == 0:
		return fmt.Sprintf("%s should be empty, and starts with %s", whole, excerpt(got[0], 0))
	case i == len(got):
		return fmt.Sprintf("%s ends after %s %d, and should go on with %s", whole, part, i, excerpt(want[i], 0))
	case i == len(want):
		return fmt.Sprintf("%s should end after %s %d, and goes on with %s", whole, part, i, excerpt(got[i], 0))
	case len(got) > 1 || len(want) > 1:
		whole = fmt.Sprintf("%s %d of %s", part, i+1, whole)
	}
	return whole + " is " + contrast(got[i], want[i])
}

// contrast shows two texts around their first difference.
func contrast(got, want string) string {
	at := 0
	for at < len(got) && at < len(want) && got[at] == want[at] {
		at++
	}
	return excerpt(got, at) + ", and should be " + excerpt(want, at)
}

// excerpt quotes the part of a text around an offset, with its control characters escaped.
func excerpt(text string, at int) string {
	const before, shown = 40, 60
	from, to, cutBefore, cutAfter := 0, len(text), "", ""
	if at > before {
		for from, cutBefore = at-before/2, "…"; from < at && !utf8.RuneStart(text[from]); {
			from++
		}
	}
	if to > from+shown {
		for to, cutAfter = from+shown, "…"; to > at && !utf8.RuneStart(text[to]); {
			to--
		}
	}
	return cutBefore + strconv.Quote(text[from:to]) + cutAfter
}
