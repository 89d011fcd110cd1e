package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/hazard"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/words"
)

// Hazards is the result of checking a file for a GPU.
type Hazards struct {
	File     *syntax.File
	GPU      *spec.GPU
	Findings []hazard.Finding
	Inserted int // instructions, by a fix
}

// WriteText prints the findings as a compiler would. Those that the fix of an earlier one
// mends are only listed under it.
func (h *Hazards) WriteText(w io.Writer) error {
	type cause struct {
		rule     string
		producer *program.Instruction
	}
	latest, repeats := map[cause]int{}, map[int][]int{}
	wasted := 0
	for i, f := range h.Findings {
		if c := (cause{f.Rule, f.Producer}); f.Repeats {
			repeats[latest[c]] = append(repeats[latest[c]], f.Consumer.Line)
		} else if latest[c] = i; f.Waste {
			wasted++
		}
	}
	out := bufio.NewWriter(w)
	for i := range h.Findings {
		if f := &h.Findings[i]; !f.Repeats {
			h.writeFinding(out, f, repeats[i])
		}
	}
	var counts []string
	if h.Inserted > 0 {
		counts = append(counts, "inserted "+words.Count(h.Inserted, "instruction"))
	}
	if hazards := len(h.Findings) - wasted; hazards > 0 {
		counts = append(counts, words.Count(hazards, "hazard"))
	} else {
		counts = append(counts, "no hazards")
	}
	if h.Inserted > 0 {
		counts[1] += " left"
	}
	if wasted > 0 {
		counts = append(counts, words.Count(wasted, "long s_nop"))
	}
	fmt.Fprintf(out, "%s: %s (%s, wave%d)\n", syntax.Printable(h.File.Name), strings.Join(counts, ", "), h.GPU.Target.Name, h.GPU.Wave)
	return out.Flush()
}

func (h *Hazards) writeFinding(w io.Writer, f *hazard.Finding, repeats []int) {
	at := func(line, column int, message string) {
		fmt.Fprintln(w, h.File.ErrorAt(line, column, errors.New(message)))
	}
	at(f.Consumer.Line, f.Column, fmt.Sprintf("%s: %s [%s]", severity(f), f.Sentence, f.Rule))
	if f.Producer != nil {
		note := "note: the hazard starts here"
		if f.Register != "" {
			note = "note: the hazard on " + f.Register + " starts here"
		}
		at(f.Producer.Line, f.Producer.Column, note)
	}
	if distance := f.Distance(); distance != "" {
		fmt.Fprintf(w, "  %s\n", distance)
	}
	if f.Fix != nil {
		fmt.Fprintf(w, "  fix: insert `%s` %s %s\n", strings.Join(f.Fix, "`, `"), side(f), f.Consumer.Place())
	}
	if f.Advice != "" {
		fmt.Fprintf(w, "  fix by hand: %s\n", f.Advice)
	}
	if repeats != nil {
		fmt.Fprintf(w, "  that also mends %s\n", h.File.NameLines(repeats...))
	}
	fmt.Fprintln(w)
}

func severity(f *hazard.Finding) string {
	if f.Waste {
		return "warning"
	}
	return "error"
}

func side(f *hazard.Finding) string {
	if f.After {
		return "after"
	}
	return "before"
}

type findingJSON struct {
	Rule     string     `json:"rule"`
	Severity string     `json:"severity"`
	Message  string     `json:"message"`
	Consumer placeJSON  `json:"consumer"`
	Producer *placeJSON `json:"producer"`
	Register string     `json:"register,omitempty"`
	Needed   *int       `json:"needed"`
	Present  *int       `json:"present"`
	Unit     string     `json:"unit,omitempty"`
	Insert   []string   `json:"insert,omitempty"`
	Side     string     `json:"side,omitempty"`
	Advice   string     `json:"advice,omitempty"`
}

type placeJSON struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text"`
}

func (h *Hazards) place(in *program.Instruction, column int) placeJSON {
	at := h.File.Where(in.Line)
	return placeJSON{at.File, at.Line, column, in.Text}
}

// WriteJSON prints every finding.
func (h *Hazards) WriteJSON(w io.Writer) error {
	findings := make([]findingJSON, len(h.Findings))
	for i := range h.Findings {
		f := &h.Findings[i]
		j := findingJSON{
			Rule: f.Rule, Severity: severity(f), Message: f.Sentence, Register: f.Register, Unit: f.Unit, Insert: f.Fix, Advice: f.Advice,
			Consumer: h.place(f.Consumer, f.Column),
		}
		if f.Producer != nil {
			j.Producer = new(h.place(f.Producer, f.Producer.Column))
		}
		if f.Unit != "" {
			j.Needed, j.Present = &f.Needed, &f.Present
		}
		if f.Fix != nil {
			j.Side = side(f)
		}
		findings[i] = j
	}
	return EncodeJSON(w, struct {
		Version  int           `json:"version"`
		File     string        `json:"file"`
		CPU      string        `json:"cpu"`
		Wave     int           `json:"wave"`
		Findings []findingJSON `json:"findings"`
	}{1, h.File.Name, h.GPU.Target.Name, h.GPU.Wave, findings})
}
