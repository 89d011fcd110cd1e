// Package present turns records and findings into the cells, legends, charts and figures that
// both the reports and the explorer show, so that the two cannot disagree. It draws nothing.
package present

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Width is the number of a terminal's cells that text takes.
func Width(text string) int { return ansi.StringWidth(text) }

// Pad fills text out to a width with spaces.
func Pad(text string, width int) string { return text + strings.Repeat(" ", max(0, width-Width(text))) }

// Shorten cuts text that is too wide, and ends it with an ellipsis.
func Shorten(text string, width int) string { return ansi.Truncate(text, width, "…") }

// Wrap cuts text between words into pieces that fit a width, by some measure. The later pieces
// leave room for an indent. Each keeps the spaces after it, so that together they are the text.
func Wrap(text string, width, indent int, measure func(string) int) (pieces []string) {
	length, used := 0, 0 // of the piece so far, in bytes and in cells
	for word := range strings.SplitAfterSeq(text, " ") {
		if word != "" && used > indent && used+measure(strings.TrimRight(word, " ")) > width {
			pieces, text = append(pieces, text[:length]), text[length:]
			length, used = 0, indent
		}
		length, used = length+len(word), used+measure(word)
	}
	return append(pieces, text)
}

// Paragraph breaks text into lines, and indents those after the first.
func Paragraph(text string, width int) (lines []string) {
	indent := ""
	for _, piece := range Wrap(strings.Join(strings.Fields(text), " "), width, 2, Width) {
		lines, indent = append(lines, indent+strings.TrimSpace(piece)), "  "
	}
	return lines
}
