// Package hazard finds the waits that AMD GPU code lacks, and inserts them.
//
// The hardware does not interlock on many dependencies. Each rule names a producer, a
// consumer and what must lie between them: so many wait states, or some instruction. From
// every consumer the search goes backwards along every path, and keeps the worst:
//
//	      v_readfirstlane_b32 s4, v9               the producer
//	      s_cbranch_scc1 join                      1 wait state
//	      s_nop 2                                  3 more, but only on one path
//	join: buffer_load_dword v1, off, s[4:7], 0     needs 5, so lacks 4
//
// Other rules need a wait on a counter; pending.go has those. All are LLVM 22's, and were not
// tried on a GPU.
package hazard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// Finding is one hazard at one instruction.
type Finding struct {
	Rule     string // its name, as valu-sgpr-vmem
	Sentence string // the rule in words
	Consumer *program.Instruction
	Producer *program.Instruction // nil if the rule has none
	Column   int                  // of the consumer's operand, or else its mnemonic
	Register string               // that carries the hazard; "" if none does

	// Needed and Present count Unit on the worst path. Unit is "" where one particular
	// instruction is needed, not a distance.
	Needed, Present int
	Unit            string

	Fix    []string // the instructions that would mend it, by themselves
	After  bool     // they go after the consumer
	Advice string   // what to change, where nothing inserted mends it
	// Waste marks an s_nop that is longer than needed, which costs only time.
	Waste bool
	// Repeats says that an earlier finding in the block has the same rule and producer, and
	// that its fix mends this one too.
	Repeats bool
}

// Distance says how far apart the two instructions must be and are, or "" if that is not
// what the rule asks.
func (f *Finding) Distance() string {
	if f.Unit == "" {
		return ""
	}
	return fmt.Sprintf("%s: %d needed, %d present", f.Unit, f.Needed, f.Present)
}

// Summary is the finding in one clause, for a place that already shows the consumer.
func (f *Finding) Summary() string {
	text := "unmet hazard " + f.Rule
	if f.Register != "" {
		text += " on " + f.Register
	}
	if f.Producer != nil {
		text += " from " + f.Producer.Place()
	}
	if f.Unit != "" {
		return text + " (" + f.Distance() + ")"
	}
	if f.Fix != nil {
		return text + " (it needs " + f.Fix[0] + ")"
	}
	return text
}

// Options choose the rules.
type Options struct {
	LongNops bool     // also find the s_nops that are longer than needed
	Ignore   []string // the names of rules to leave out
}

func Rules() []string {
	names := []string{longNop}
	for _, r := range allRules() {
		names = append(names, r.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Check returns a program's hazards, in the order of its text. An error is a *syntax.Error. It may
// come with the findings of the paths that could be followed.
func Check(p *program.Program, gpu *spec.GPU, o Options) ([]Finding, error) {
	g, err := programGraph(p, gpu, o.Ignore...)
	if err != nil {
		return nil, err
	}
	findings := g.check()
	if o.LongNops && !slices.Contains(o.Ignore, longNop) {
		findings = inTextOrder(append(findings, g.longNops()...))
	}
	return findings, g.incomplete(p.File)
}

func inTextOrder(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Consumer.Statement, b.Consumer.Statement) })
	return findings
}

// incomplete says why some hazards may have gone unseen, or is nil.
func (g *graph) incomplete(file *syntax.File) error {
	if g.fault == nil && g.gaveUp != nil {
		at := g.gaveUp.place()
		return file.ErrorAt(at.Line, at.Column, fmt.Errorf(
			"too many paths lead here without a VALU instruction: searching them takes over %d steps for each instruction of the file", personalSteps))
	}
	return g.fault
}

// Step is an instruction of a path, with what the rules say of it.
type Step struct {
	*amdgpu.Instruction
	NopStates int       // the wait states of an s_nop; else 0
	PaysFor   *Finding  // the hazard that would be unmet without that s_nop; nil if none
	Unmet     []Finding // the hazards of which it is the consumer
}

// Along applies the rules to a path that runs over and over. An error is a *sim.InstructionError.
func Along(path *program.Path, gpu *spec.GPU) ([]Step, error) {
	g, err := pathGraph(path, gpu)
	if err != nil {
		return nil, err
	}
	unmet := map[*program.Instruction][]Finding{}
	for _, finding := range g.check() {
		unmet[finding.Consumer] = append(unmet[finding.Consumer], finding)
	}
	var steps []Step
	for n := range g.nodes() {
		step := Step{Instruction: n.Instruction, Unmet: unmet[n.source]}
		if n.isNop() {
			step.NopStates = n.states
			if b := g.dependsOn(n); b.shortfall() > 0 {
				step.PaysFor = new(g.finding(b))
			}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// check finds the hazards of the code as it stands.
func (g *graph) check() (findings []Finding) {
	type cause struct {
		rule     *rule
		producer *node
		block    *program.Block
	}
	mended := map[cause]int{} // the shortfall that the first finding's fix makes up
	g.forget()
	for n := range g.nodes() {
		for r := range g.rulesOf(n) {
			b := g.worst(r, n)
			if b.shortfall() <= 0 {
				continue
			}
			n.reported |= r.bit
			finding := g.finding(b)
			if c := (cause{r, b.producer, n.block.Of}); r.advice == nil && b.producer != nil {
				finding.Repeats = b.shortfall() <= mended[c]
				mended[c] = max(mended[c], b.shortfall())
			}
			findings = append(findings, finding)
		}
	}
	g.missingWaits(func(b breach) { findings = append(findings, g.finding(b)) })
	return inTextOrder(findings)
}

func (g *graph) finding(b breach) Finding {
	r, consumer := b.rule, b.consumer.place()
	f := Finding{Rule: r.name, Sentence: r.sentence, Consumer: consumer, Column: consumer.Column, After: r.after}
	if b.producer != nil {
		f.Producer = b.producer.place()
	}
	if r.clock != nil {
		f.Needed, f.Present, f.Unit = b.needed, b.present, r.clock.unit
	}
	if b.units.From < b.units.To {
		f.Register = b.units.String()
	}
	if b.operand != nil && b.operand.Syntax != nil && b.consumer.source != nil {
		f.Column += b.operand.Syntax.Span.From
	}
	if r.advice != nil {
		f.Advice = r.advice(b)
	} else {
		f.Fix = r.fix(g, b)
	}
	return f
}
