package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

func writeMarkdown(w *bufio.Writer, subjects []*Subject, o Options) error {
	for i, s := range subjects {
		sections, err := s.sections(o)
		if err != nil {
			return err
		}
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "## %s\n", markdownText(s.Title()))
		if !o.Blank {
			fmt.Fprintf(w, "\n**%s**\n", markdownText(s.headline()))
		}
		for _, section := range sections {
			section.writeMarkdown(w)
		}
	}
	return nil
}

func (s section) writeMarkdown(w *bufio.Writer) {
	if s.title != "" {
		fmt.Fprintf(w, "\n### %s\n", markdownText(s.title))
	}
	if s.diagram != nil {
		s.table = s.diagram.table()
	}
	if s.table != nil && len(s.table.rows) > 0 {
		s.table.withSourceColumn().writeMarkdown(w)
	}
	if len(s.verbatim) > 0 {
		// An indented block, unlike a fenced one, cannot be closed by what it holds.
		fmt.Fprintf(w, "\n    %s\n", strings.Join(s.verbatim, "\n    "))
	}
	for _, note := range s.notes {
		fmt.Fprintf(w, "\n%s\n", markdownText(note))
	}
	if len(s.items) > 0 {
		fmt.Fprintln(w)
	}
	for _, item := range s.items {
		fmt.Fprintln(w, "-", markdownText(syntax.Printable(item)))
	}
}

func (t *table) writeMarkdown(w *bufio.Writer) {
	row := func(cells []string) {
		for _, cell := range cells {
			w.WriteString("| " + markdownText(cell) + " ")
		}
		w.WriteString("|\n")
	}
	fmt.Fprintln(w)
	row(t.header())
	for _, col := range t.columns {
		if col.right {
			w.WriteString("|--:")
		} else {
			w.WriteString("|---")
		}
	}
	w.WriteString("|\n")
	for _, cells := range t.rows {
		row(cells)
	}
}

// markdownText escapes all that CommonMark or GitHub would read as markup within a line.
func markdownText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>|&~$#@", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
