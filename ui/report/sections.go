package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/words"
)

// section is one part of a report, before it is laid out as text or Markdown.
type section struct {
	title    string
	table    *table
	diagram  *diagram
	verbatim []string
	notes    []string
}

func (s section) empty() bool {
	return (s.table == nil || len(s.table.rows) == 0) && s.diagram == nil && len(s.verbatim) == 0 && len(s.notes) == 0
}

// sections lists a subject's report. A worksheet has nothing that gives its answer away.
func (s *Subject) sections(o Options) ([]section, error) {
	var timeline, status section
	if o.listsRecords() {
		d, err := s.diagram(o, slideRows, slideCycles)
		if err != nil {
			return nil, err
		}
		timeline = section{title: "Timeline", diagram: d, notes: d.notes()}
		if s.info().StatusTable {
			status = section{title: "Instruction status", table: d.byStage(s.info(), o.Blank)}
		}
	}
	var all []section
	switch {
	case o.Blank && !status.empty():
		all = []section{status}
	case o.Blank:
		all = []section{timeline}
	case s.Analysis == nil:
		all = []section{s.stages(), timeline}
	default:
		chosen, err := s.selection(o)
		if err != nil {
			return nil, err
		}
		all = []section{s.totals(), s.bounds(), s.stack(), s.whatIf(), s.criticalPath(), s.code(chosen), s.pressure(), status, timeline, s.output(), s.registers(), s.model()}
	}
	return slices.DeleteFunc(all, section.empty), nil
}

func (s *Subject) totals() section {
	a := s.Analysis
	line := words.Count(a.Total.Instructions(), "instruction") + " in " + words.Count(a.Cycles(), "cycle")
	if s.Job.Iterations > 0 {
		line = fmt.Sprintf("%s: %s, IPC %.2f", words.Count(s.Job.Iterations, "iteration"), line, 1/a.CPI())
	} else if a.Stopped == nil {
		line += fmt.Sprintf(", exit status %d", a.Result.Status)
	} else {
		line += ", then it stopped"
	}
	var events []string
	for _, event := range a.Total.Counters.Events {
		if event.Value != 0 {
			events = append(events, event.Name+": "+words.Thousands(event.Value))
		}
	}
	notes := []string{line}
	if len(events) > 0 {
		notes = append(notes, strings.Join(events, ", "))
	}
	if a.Flagged != "" {
		notes = append(notes, a.Flagged)
	}
	return section{notes: notes}
}

func (s *Subject) bounds() section {
	const most = 6
	t := newTable("", ">", "")
	for _, bound := range s.Analysis.Bounds[:min(len(s.Analysis.Bounds), most)] {
		t.add(shorten(strings.TrimPrefix(bound.Phrase, "the "), 40), fmt.Sprintf("%.2f", bound.Cycles), bar(bound.Cycles, s.Analysis.Pace))
	}
	return section{title: "Bounds: the cycles an iteration that each alone would take", table: t}
}

func (s *Subject) stack() section {
	a, t := s.Analysis, newTable("", ">cycles", ">CPI", "")
	for _, share := range a.Stack {
		cpi := float64(share.Cycles) / float64(max(1, a.Total.Instructions()))
		t.add(share.Name, words.Thousands(share.Cycles), fmt.Sprintf("%.2f", cpi), bar(float64(share.Cycles), float64(a.Cycles())))
	}
	return section{title: "CPI stack", table: t}
}

func (s *Subject) whatIf() section {
	t := newTable("", ">cycles", ">gain", "--set")
	var advice []string
	for _, e := range s.Experiments {
		t.add(e.Label, e.Cost.Number(), fmt.Sprintf("%d%%", int(math.Round(100*e.Gain))), strings.Join(e.Settings, " --set "))
		if e.Advice != "" && e.Gain >= 0.02 {
			advice = append(advice, "The limit is "+e.Advice+".")
		}
	}
	return section{title: "What if", table: t, notes: advice}
}

func (s *Subject) criticalPath() section {
	const most = 12
	info, t := s.info(), newTable(">cycles", ">times", ">from", ">to", "through", "")
	for _, step := range s.Path[:min(len(s.Path), most)] {
		if step.Cycles == 0 {
			break
		}
		through, carried := "the last instruction's own stages", ""
		if step.Cause != sim.NoCause {
			through = step.Cause.String() + ": " + info.Things[step.On].Name
		}
		if step.Carried {
			carried = "loop-carried"
		}
		t.add(words.Thousands(step.Cycles), words.Thousands(step.Times), info.Code[step.From].Number(), info.Code[step.To].Number(), through, carried)
	}
	if rest := s.Path[len(t.rows):].Cycles(); rest > 0 {
		t.add(words.Thousands(rest), "", "", "", "other edges", "")
	}
	return section{title: "Critical path, by the lines that each edge joins", table: t}
}

func (s *Subject) code(chosen selection) section {
	info, total := s.info(), s.total()
	t := newTable(">line", "instruction", ">runs", ">µops", ">latency", ">wait", "mostly for", "units")
	for slot, in := range info.Code {
		sum, cost := &total.Slots[slot], info.Costs[slot]
		if sum.Count == 0 || !chosen.filter.MatchCode(slot) {
			continue
		}
		runs, microOps, wait, cause := "", "", "", ""
		if s.Job.Iterations == 0 {
			runs = words.Thousands(sum.Count)
		}
		if info.MicroOps {
			microOps = fmt.Sprint(cost.MicroOps)
		}
		if mean, greatest := MeanWait(sum); mean > 0 {
			wait, cause = fmt.Sprintf("%.1f", mean), greatest.String()
		}
		t.add(in.Number(), shorten(in.Text, 44), runs, microOps, fmt.Sprint(cost.Latency), wait, cause, shorten(Units(info, cost), 32))
	}
	return section{title: "Code", table: t.withoutEmptyColumns()}
}

func (s *Subject) pressure() section {
	info, total := s.info(), s.total()
	cycles := float64(max(1, total.To-total.From))
	t := newTable("", ">in use", ">cycles waited", "")
	for id, thing := range info.Things {
		used, waited := Utilisation(info, total, sim.ThingID(id)), total.Things[id].Waited
		if used < 0.005 && (waited == 0 || thing.Kind == sim.Register || thing.Kind == sim.Order) {
			continue
		}
		share := ""
		if used > 0 {
			share = fmt.Sprintf("%.0f%%", 100*used)
		}
		t.add(thing.Name, share, words.Thousands(waited), bar(used, 1))
	}
	var notes []string
	if resource, register, memory := explain.Pressure(total); resource+register+memory > 0 {
		notes = []string{fmt.Sprintf("Cycles under pressure: resource %.0f%%, register %.0f%%, memory %.0f%%.",
			100*float64(resource)/cycles, 100*float64(register)/cycles, 100*float64(memory)/cycles)}
	}
	return section{title: "Pressure", table: t, notes: notes}
}

func (s *Subject) output() section {
	result := s.Analysis.Result
	if result == nil || result.Output == "" {
		return section{}
	}
	var lines []string
	for line := range strings.Lines(result.Output) {
		lines = append(lines, syntax.Printable(strings.TrimSuffix(line, "\n")))
	}
	return section{title: "Output", verbatim: lines}
}

func (s *Subject) registers() section {
	const across = 3
	if s.Analysis.Result == nil {
		return section{}
	}
	t := newTable(make([]string, across)...)
	for registers := range slices.Chunk(s.Analysis.Result.Registers, across) {
		row := make([]string, across)
		for i, register := range registers {
			row[i] = strings.TrimSpace(register.Number+" "+register.Name) + " = " + register.Value
		}
		t.add(row...)
	}
	return section{title: "Registers at the end, other than zeros", table: t}
}

func (s *Subject) model() section {
	m := s.Job.Machine
	notes := []string{"Figures: " + strings.TrimSuffix(m.Source, ".") + "."}
	if m.Checked != "" {
		notes = append(notes, "Against hardware: "+strings.TrimSuffix(m.Checked, ".")+".")
	}
	for _, assumption := range s.Job.Assumptions(s.info()) {
		notes = append(notes, "- "+syntax.Printable(assumption))
	}
	return section{title: "Model and assumptions", notes: notes}
}

// stages is a trace's time in each stage.
func (s *Subject) stages() section {
	total, t := s.total(), newTable("stage", ">mean cycles", "")
	for i, cycles := range total.StageCycles {
		t.add(s.info().Stages[i].Name, fmt.Sprintf("%.2f", float64(cycles)/float64(max(1, total.Instructions()))), bar(float64(cycles), float64(slices.Max(total.StageCycles))))
	}
	others := words.Count(total.Squashed, "more instruction") + " squashed"
	if total.Unfinished > 0 {
		others += ", and " + words.Thousands(total.Unfinished) + " left in flight"
	}
	notes := append([]string{others + "."}, s.info().Notes...)
	if err := s.Flaws(); err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			notes = append(notes, syntax.Printable(line))
		}
	}
	return section{title: "Time in each stage", table: t, notes: notes}
}
