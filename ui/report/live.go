package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/ui/present"
)

// LiveWriter writes the data flow of some of a program's functions.
type LiveWriter func(io.Writer, *program.Program, []*dataflow.Liveness) error

type liveFunction struct {
	Name     string         `json:"name"`
	Blocks   []liveBlock    `json:"blocks"`
	Pressure []livePressure `json:"pressure"`
	Warnings []liveWarning  `json:"warnings,omitempty"`
	file     *syntax.File
}

type liveBlock struct {
	Label        string            `json:"label"`
	Line         int               `json:"line"`
	LiveIn       []string          `json:"live_in"`
	LiveOut      []string          `json:"live_out"`
	Phis         []liveRead        `json:"phis,omitempty"`
	Instructions []liveInstruction `json:"instructions"`
}

type liveInstruction struct {
	Line     int        `json:"line"`
	Text     string     `json:"text"`
	Reads    []liveRead `json:"reads,omitempty"`
	LastUses []string   `json:"last_uses,omitempty"`
	Dead     []string   `json:"dead_writes,omitempty"`
	InUse    []int      `json:"in_use"` // beside the function's pressure
}

// liveRead is a register, and where the values in it come from.
type liveRead struct {
	Register string       `json:"register"`
	From     []liveSource `json:"from"`
}

type liveSource struct {
	Kind   string `json:"kind"`
	Line   int    `json:"line"`
	source dataflow.Source
}

type livePressure struct {
	Class     string `json:"class"`
	Registers int    `json:"registers"`
	Peak      int    `json:"peak"`
	Line      int    `json:"line"`
	step      int
}

type liveWarning struct {
	Line     int    `json:"line"`
	Register string `json:"register"`
	Message  string `json:"message"`
}

// WriteLiveJSON is a LiveWriter.
func WriteLiveJSON(w io.Writer, p *program.Program, all []*dataflow.Liveness) error {
	functions := make([]liveFunction, len(all))
	for i, l := range all {
		functions[i] = describeLiveness(p, l)
	}
	return EncodeJSON(w, struct {
		Version   int            `json:"version"`
		Functions []liveFunction `json:"functions"`
		Includes  []includeJSON  `json:"includes,omitempty"`
	}{1, functions, jsonIncludes(p.File)})
}

type liveDescriber struct {
	*dataflow.Chains
	namer    *dataflow.Namer
	pressure []dataflow.Pressure
}

func describeLiveness(p *program.Program, l *dataflow.Liveness) liveFunction {
	d := liveDescriber{l.Chains(), l.Namer(), l.Pressure()}
	f := liveFunction{Name: l.Function.Name, Pressure: []livePressure{}, file: p.File}
	for _, class := range d.pressure {
		f.Pressure = append(f.Pressure, livePressure{class.Name, class.Registers, class.Peak, l.Steps[class.PeakStep].Line, class.PeakStep})
	}
	for _, read := range l.UnsetReads() {
		name := d.namer.Of(read.Access)
		f.Warnings = append(f.Warnings, liveWarning{l.Steps[read.Step].Line, name, name + " is read before anything has written it"})
	}
	for i, b := range l.Blocks {
		block := liveBlock{Label: l.Function.Blocks[i].Label, Line: l.Steps[b.First].Line, LiveIn: d.namer.Names(b.In), LiveOut: d.namer.Names(b.Out)}
		for _, phi := range d.Phis[i] {
			block.Phis = append(block.Phis, liveRead{d.namer.Name(phi.Units), d.sources(phi.Merged)})
		}
		for at := b.First; at < b.End; at++ {
			block.Instructions = append(block.Instructions, d.instruction(at))
		}
		f.Blocks = append(f.Blocks, block)
	}
	return f
}

func (d liveDescriber) sources(values []*dataflow.Value) (sources []liveSource) {
	for _, v := range values {
		sources = append(sources, liveSource{v.Source.String(), d.Steps[v.Step].Line, v.Source})
	}
	slices.SortFunc(sources, func(a, b liveSource) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Kind, b.Kind)) })
	return slices.Compact(sources)
}

func (d liveDescriber) instruction(at int) liveInstruction {
	in := liveInstruction{Line: d.Steps[at].Line, Text: d.Steps[at].Text, InUse: make([]int, len(d.pressure))}
	for class := range d.pressure {
		in.InUse[class] = d.pressure[class].InUse[at]
	}
	for _, use := range d.Reads[at] {
		name := d.namer.Of(use.Access)
		if use.Assumed || use.Values == nil || slices.ContainsFunc(in.Reads, func(r liveRead) bool { return r.Register == name }) {
			continue
		}
		if in.Reads = append(in.Reads, liveRead{name, d.sources(use.Values)}); use.Last {
			in.LastUses = append(in.LastUses, name)
		}
	}
	for _, v := range d.DeadWrites(at) {
		in.Dead = append(in.Dead, d.namer.Of(v.Access))
	}
	return in
}

// WriteLiveText is a LiveWriter.
func WriteLiveText(w io.Writer, p *program.Program, all []*dataflow.Liveness) error {
	out := bufio.NewWriter(w)
	for i, l := range all {
		if i > 0 {
			fmt.Fprintln(out)
		}
		f := describeLiveness(p, l)
		fmt.Fprintln(out, syntax.Printable(cmp.Or(f.Name, p.File.Name)))
		for _, class := range f.Pressure {
			fmt.Fprintf(out, "  at most %d of %d %s registers in use, on %s\n", class.Peak, class.Registers, class.Class, p.File.NameLines(class.Line))
		}
		for _, warning := range f.Warnings {
			fmt.Fprintf(out, "  warning: %s: %s\n", p.File.NameLines(warning.Line), warning.Message)
		}
		f.writeBlocks(out)
	}
	return out.Flush()
}

// longestInstruction is where a very long one is cut, so that it does not widen the table.
const longestInstruction = 48

func (f liveFunction) writeBlocks(out io.Writer) {
	rows := f.table().lines()
	fmt.Fprintf(out, "\n  %s\n", rows[0])
	rows = rows[1:]
	list := func(names []string) string { return cmp.Or(dataflow.Abridge(names), "nothing") }
	for _, b := range f.Blocks {
		fmt.Fprintf(out, "%s  live in: %s\n", cmp.Or(syntax.Printable(b.Label), nameInstruction(f.file, b.Line))+":", list(b.LiveIn))
		var alike []string // registers whose values come from the same places
		for i, phi := range b.Phis {
			if alike = append(alike, phi.Register); i+1 < len(b.Phis) && slices.Equal(phi.From, b.Phis[i+1].From) {
				continue
			}
			var from []string
			for _, source := range phi.From {
				from = append(from, source.name(f.file))
			}
			fmt.Fprintf(out, "        %s = φ(%s)\n", list(alike), strings.Join(from, ", "))
			alike = nil
		}
		for _, row := range rows[:len(b.Instructions)] {
			fmt.Fprintf(out, "  %s\n", row)
		}
		rows = rows[len(b.Instructions):]
		fmt.Fprintf(out, "        live out: %s\n", list(b.LiveOut))
	}
}

func (s liveSource) name(file *syntax.File) string {
	switch s.source {
	case dataflow.OnEntry:
		return "entry"
	case dataflow.Phi:
		return "φ at " + file.Number(s.Line)
	}
	return nameInstruction(file, s.Line)
}

// nameInstruction tells apart the many that a binary has from one line of source.
func nameInstruction(file *syntax.File, line int) string {
	if file.HasPlaces() {
		return file.Number(line)
	}
	return file.NameLines(line)
}

// table has a row for each instruction, with ▲ beside each class's peak.
func (f liveFunction) table() *table {
	names := []string{">line", "instruction"}
	for _, class := range f.Pressure {
		names = append(names, ">"+class.Class)
	}
	t := newTable(append(names, "last use", "dead write")...)
	for _, b := range f.Blocks {
		for _, in := range b.Instructions {
			cells := []string{f.file.Number(in.Line), present.Shorten(in.Text, longestInstruction)}
			for class, n := range in.InUse {
				if cells = append(cells, fmt.Sprint(n)); f.Pressure[class].step == len(t.rows) {
					cells[len(cells)-1] = fmt.Sprint("▲", n)
				}
			}
			t.add(append(cells, strings.Join(in.LastUses, " "), strings.Join(in.Dead, " "))...)
		}
	}
	return t.withoutEmptyColumns()
}
