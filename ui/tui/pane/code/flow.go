package code

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/ui/present"
	"github.com/pipescope/pipescope/ui/tui/canvas"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

// flow is how values move through one function. The zero flow shows nothing.
type flow struct {
	*dataflow.Chains
	analyser  *dataflow.Analyser
	namer     *dataflow.Namer
	pressure  []dataflow.Pressure
	occupancy string // what that pressure allows, on a machine where it matters
	ranges    []dataflow.Range
	steps     map[int]stretch // by line; none for one that is not an instruction of the function
	remarks   map[int][]job.Remark
}

// stretch is the steps start <= i < end.
type stretch struct{ start, end int }

func newFlow(a *dataflow.Analyser, function *program.Function, machine *spec.Machine) flow {
	live := a.Liveness(function)
	f := flow{
		Chains: live.Chains(), analyser: a, namer: live.Namer(), pressure: live.Pressure(), ranges: live.Ranges(),
		steps: map[int]stretch{}, remarks: map[int][]job.Remark{},
	}
	f.occupancy = job.Occupancy(machine, f.pressure)
	for i, step := range live.Steps {
		if known, ok := f.steps[step.Line]; !ok {
			f.steps[step.Line] = stretch{i, i + 1}
		} else if known.end == i {
			f.steps[step.Line] = stretch{known.start, i + 1}
		}
	}
	for _, read := range live.UnsetReads() {
		line, name := live.Steps[read.Step].Line, f.namer.Of(read.Access)
		f.remarks[line] = append(f.remarks[line], job.Remark{Brief: "! " + name + " unset", Full: name + " is read before anything has written it.", Kind: job.Warning})
	}
	return f
}

// phisAt names the registers whose definitions meet at the block that starts on a line.
func (f *flow) phisAt(line int) string {
	steps, ok := f.steps[line]
	if !ok || f.Blocks[f.Steps[steps.start].Block].First != steps.start {
		return ""
	}
	var names []string
	for _, phi := range f.Phis[f.Steps[steps.start].Block] {
		names = append(names, f.namer.Name(phi.Units))
	}
	return dataflow.Abridge(names)
}

// operand is a register that a line names: read, written or both.
type operand struct {
	isa.Access
	use   *dataflow.Use
	value *dataflow.Value
}

// operands lists a line's registers as they are written, and then the implicit ones.
func (f *flow) operands(line int) (all []operand) {
	steps := f.steps[line]
	at := func(access isa.Access) *operand {
		i := slices.IndexFunc(all, func(o operand) bool { return o.Span == access.Span && o.Reg == access.Reg })
		if i < 0 {
			i, all = len(all), append(all, operand{Access: access})
		}
		return &all[i]
	}
	for step := steps.start; step < steps.end; step++ {
		for _, use := range f.Reads[step] {
			if !use.Assumed && len(use.Units) > 0 {
				at(use.Access).use = use
			}
		}
		for _, value := range f.Writes[step] {
			if value.Source == dataflow.Written && len(value.Units) > 0 {
				at(value.Access).value = value
			}
		}
	}
	slices.SortStableFunc(all, func(a, b operand) int { return cmp.Compare(uint(a.Span.To-1), uint(b.Span.To-1)) })
	return all
}

// related returns the definitions that reach an operand, and the uses that it reaches.
func (o operand) related() (definitions []*dataflow.Value, uses []*dataflow.Use) {
	if o.use != nil {
		definitions = o.use.Definitions()
	}
	if o.value != nil {
		uses = o.value.Reached()
	}
	return definitions, uses
}

// light is a register in a line's text that is picked out.
type light struct {
	syntax.Span
	style canvas.Style
}

// lights picks out, by line, a line's numbered operand with its definitions and uses.
func (f *flow) lights(line, number int) map[int][]light {
	operands := f.operands(line)
	if number < 1 || number > len(operands) {
		return nil
	}
	lit := map[int][]light{}
	add := func(step int, span syntax.Span, style canvas.Style) {
		// The spans of a pseudo-instruction's parts are not in the line's text.
		if in := f.Steps[step]; in.Pseudo == "" {
			lit[in.Line] = append(lit[in.Line], light{span, style.With(canvas.Reverse)})
		}
	}
	definitions, uses := operands[number-1].related()
	for _, value := range definitions {
		if value.Source == dataflow.Written {
			add(value.Step, value.Span, widget.Producer)
		}
	}
	for _, use := range uses {
		add(use.Step, use.Span, widget.Consumer)
	}
	add(f.steps[line].start, operands[number-1].Span, widget.Strong)
	return lit
}

func (f *flow) describeOperand(line, number int) canvas.Line {
	operands := f.operands(line)
	if number < 1 || number > len(operands) {
		return nil
	}
	o := operands[number-1]
	definitions, uses := o.related()
	var written, read []int
	var sources []string
	for _, value := range definitions {
		if value.Source == dataflow.OnEntry {
			sources = append(sources, "the function's entry")
		} else {
			written = append(written, f.Steps[value.Step].Line)
		}
	}
	for _, use := range uses {
		read = append(read, f.Steps[use.Step].Line)
	}
	said := canvas.Line{widget.Strong.Of(f.namer.Of(o.Access) + ":")}
	if written != nil {
		sources = append(sources, f.lineList(written))
	}
	if sources != nil {
		said = append(said, widget.Plain.Of(" comes from "), widget.Producer.Of(strings.Join(slices.Compact(sources), " or ")), widget.Plain.Of(";"))
	}
	switch {
	case read != nil:
		said = append(said, widget.Plain.Of(" its new value goes to "), widget.Consumer.Of(f.lineList(read)), widget.Plain.Of("."))
	case o.value != nil && !o.value.Dead:
		said = append(said, widget.Plain.Of(" its new value leaves the function."))
	case o.value != nil:
		said = append(said, widget.Plain.Of(" nothing reads its new value."))
	case o.use != nil && o.use.Last:
		said = append(said, widget.Plain.Of(" this is its last use."))
	default:
		said = append(said, widget.Plain.Of(" it is read again later."))
	}
	return said
}

func (f *flow) lineList(lines []int) string { return f.Steps[0].File.NameLines(lines...) }

func (f *flow) describeLive(line int) canvas.Line {
	steps, ok := f.steps[line]
	if !ok {
		return nil
	}
	return canvas.Line{widget.Muted.Of("Live after it: "), widget.Plain.Of(cmp.Or(dataflow.Abridge(f.namer.Names(f.Steps[steps.end-1].After)), "nothing"))}
}

func (f *flow) describePressure() (said canvas.Line) {
	lead := "Peak registers: "
	for _, class := range f.pressure {
		said = append(said, widget.Muted.Of(lead), widget.HeatStyle(present.Ratio(class.Peak, class.Registers)).Of(fmt.Sprintf("%d of %d %s", class.Peak, class.Registers, class.Name)),
			widget.Muted.Of(" ("+f.Steps[class.PeakStep].Place()+")"))
		lead = ", "
	}
	if f.occupancy != "" {
		said = append(said, widget.Muted.Of("; "), widget.Strong.Of(f.occupancy))
	}
	return said
}
