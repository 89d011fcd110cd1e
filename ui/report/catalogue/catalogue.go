// Package catalogue prints the list of built-in machines.
package catalogue

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/ui/present"
)

// Write lists the built-in machines, those with the same figures together.
func Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	heading := ""
	for _, family := range machines.Families() {
		m, err := family[0].Load(false)
		if err != nil {
			return err
		}
		group := m.Archs[0].Name
		for _, arch := range m.Archs[1:] {
			group += " and " + arch.Name
		}
		if m.Classroom() {
			group = "classroom (" + group + ")"
		}
		if group != heading {
			heading = group
			fmt.Fprintf(out, "%s\n", group)
		}
		details := []string{m.Description}
		if family[0].Borrowed() {
			details[0] = "LLVM times it as " + family[0].Model + "; not refined"
		}
		var others []string
		for _, entry := range family[1:] {
			others = append(others, entry.Name)
		}
		if others != nil {
			details = append(details, "also: "+strings.Join(others, " "))
		}
		if m.Checked != "" {
			details = append(details, "against hardware: "+m.Checked)
		}
		const textWidth, nameWidth = 80, 20
		name := m.Name
		for _, detail := range details {
			for _, line := range present.Paragraph(detail, textWidth-nameWidth-3) {
				fmt.Fprintf(out, "  %s %s\n", present.Pad(name, nameWidth), line)
				name = ""
			}
		}
	}
	fmt.Fprintln(out, "\nOnly those that say so were checked against hardware.\n`pipescope machines NAME` prints one as a machine file to edit.")
	return out.Flush()
}
