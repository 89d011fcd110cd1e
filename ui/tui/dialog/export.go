package dialog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/report"
	"github.com/pipescope/pipescope/ui/save"
	"github.com/pipescope/pipescope/ui/tui/session"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// Export asks for a format, the cycles and a file, and honours the filter. It suggests the cycles shown.
func Export(s *session.Session, shown widget.Axis) {
	if shown.Span() == 0 { // the Timeline has not been drawn
		const around = 50
		shown = widget.Axis{Left: max(s.Info.FirstCycle, s.Frame.Cycle-around), Scale: 1, Columns: 2 * around}
	}
	cycles := fmt.Sprintf("%d-%d", shown.Left, max(shown.Left, min(shown.Left+shown.Span(), s.Frame.Extent.End)-1))
	var choices, worksheets []choice
	for _, format := range report.Formats() {
		options := report.Options{Format: format.Name, Timeline: true, Filter: s.FilterText}
		blank := options
		blank.Blank = true
		choices = append(choices, choice{name: format.Name, detail: format.About, choose: func() { askCycles(s.Desk, cycles, options, format.Extension) }})
		if blank.Check() == nil {
			worksheets = append(worksheets, choice{name: format.Name + " worksheet", detail: "the diagram with its cells left blank", choose: func() { askCycles(s.Desk, cycles, blank, format.Extension) }})
		}
	}
	if s.Simulated() {
		cycle := min(s.Frame.Cycle, s.Frame.Extent.End-1)
		choices = append(choices, choice{name: "picture", detail: "the machine in one cycle, as SVG for a slide", choose: func() { askPicture(s.Desk, cycle, "") }})
		for _, part := range slices.Sorted(maps.Keys(s.Info.Closeups)) {
			choices = append(choices, choice{name: "picture of " + part, detail: "that part alone, likewise", choose: func() { askPicture(s.Desk, cycle, part) }})
		}
	}
	pick(s.Desk, "Export", append(choices, worksheets...))
}

func askCycles(d *session.Desk, cycles string, options report.Options, extension string) {
	Ask(d, "Export cycles", "FIRST-LAST, or nothing for all", cycles, func(text string) (err error) {
		if options.Cycles, err = report.ParseRange(strings.TrimSpace(text)); err != nil {
			return err
		}
		askPath(d, "timeline", options, extension)
		return nil
	})
}

func askPicture(d *session.Desk, cycle sim.Cycle, part string) {
	Ask(d, "Export the machine in cycle", "a number", fmt.Sprint(cycle), func(text string) error {
		chosen, err := report.ParseCycle(strings.TrimSpace(text))
		if err == nil {
			askPath(d, fmt.Sprint(cmp.Or(part, "cycle"), "-", *chosen), report.Options{Format: "svg", Picture: chosen, Of: part}, ".svg")
		}
		return err
	})
}

// askPath suggests a name that says what the file holds.
func askPath(d *session.Desk, holds string, options report.Options, extension string) {
	name, _, _ := strings.Cut(filepath.Base(d.Side().Name), ".")
	Ask(d, "Export to", "a file", name+"-"+holds+extension, func(path string) error {
		if path = strings.TrimSpace(path); path == "" {
			return errors.New("type the name of a file")
		}
		if typed := filepath.Ext(path); typed != "" && !strings.EqualFold(typed, extension) {
			return fmt.Errorf("the format is %s, so end the name with %s", options.Format, extension)
		}
		export(d.Side(), save.Target{Path: path}, options)
		return nil
	})
}

func export(s *session.Session, target save.Target, options report.Options) {
	s.Export(target, options, func() {
		Ask(s.Desk, target.Path+" exists. Overwrite it?", "yes or no", "", func(answer string) error {
			if s.Notice = "Not exported."; slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
				export(s, save.Target{Path: target.Path, Overwrite: true}, options)
			}
			return nil
		})
	})
}
