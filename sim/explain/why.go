package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim"
)

// Chain is why an instruction waited, followed back to its root.
type Chain struct {
	Question string
	Links    []Link
}

// Link is one step back: a sentence about an instruction, and whom it blames.
type Link struct {
	Seq     sim.Seq
	Culprit sim.Seq   // Nobody at the root
	Cycle   sim.Cycle // where to look to see it
	Cause   sim.Cause
	Text    string
}

const (
	longestChain = 8  // links that are shown
	longestWalk  = 64 // and that are followed, to see whether they come round

	allCycles sim.Cycle = math.MaxInt64
)

type inquiry struct {
	source sim.Source
	info   *sim.Info
	known  sim.Cycle // the last cycle that may be told of
}

func (q inquiry) record(seq sim.Seq) *sim.Record {
	if seq >= 0 {
		if records := q.source.Records(seq, 1); len(records) == 1 {
			return asOf(&records[0], q.known)
		}
	}
	return nil
}

// asOf returns a record as it stands at the end of a cycle. One that is still in flight then has
// no fate yet: nobody knows that it will be squashed.
func asOf(r *sim.Record, cycle sim.Cycle) *sim.Record {
	if cycle == allCycles || r.End != sim.Never && r.End-1 <= cycle {
		return r
	}
	then := &sim.Record{}
	then.CopyFrom(r)
	then.End, then.Squashed, then.Unfinished, then.Note = sim.Never, false, false, ""
	then.Marks &^= sim.Mispredicted
	for i := range then.Stages {
		if then.Stages[i].At > cycle {
			then.Stages[i].At = sim.Never
		}
	}
	then.Uses = slices.DeleteFunc(then.Uses, func(u sim.Use) bool { return u.From > cycle })
	then.Waits = slices.DeleteFunc(then.Waits, func(w sim.Wait) bool { return w.From > cycle })
	for i := range then.Waits {
		then.Waits[i].To = min(then.Waits[i].To, cycle+1)
	}
	return then
}

// Why explains what an instruction is doing in a cycle. If it is not waiting then, or the
// cycle is sim.Never, the chain is that of its longest wait.
func Why(source sim.Source, seq sim.Seq, cycle sim.Cycle) Chain {
	return inquiry{source, source.Info(), allCycles}.why(seq, cycle)
}

// WhySoFar is Why for an audience that is to guess what comes next. It tells of nothing after the cycle.
func WhySoFar(source sim.Source, seq sim.Seq, cycle sim.Cycle) Chain {
	return inquiry{source, source.Info(), cycle}.why(seq, cycle)
}

func (q inquiry) why(seq sim.Seq, cycle sim.Cycle) Chain {
	r := q.record(seq)
	if r == nil {
		return Chain{}
	}
	note := ""
	if r.Note != "" {
		note = " " + sentence(r.Note)
	}
	if w := r.WaitAt(cycle); w != nil {
		first := Link{seq, w.By, cycle, w.Cause, q.waiting(r, w, cycle) + note}
		return Chain{fmt.Sprintf("Why is #%d%s waiting in cycle %d?", seq, atSource(r), cycle), q.follow(r, w, cycle, first)}
	}
	chain := Chain{Question: fmt.Sprintf("Why did #%d%s wait?", seq, atSource(r))}
	var state string
	if cycle != sim.Never {
		chain.Question, state = fmt.Sprintf("What is #%d%s doing in cycle %d?", seq, atSource(r), cycle), q.state(r, cycle)+" "
	}
	w := longestWait(r, q.info.Issue)
	// A load that hits may still wait for a line that is on its way.
	if later := longestWait(r, len(q.info.Stages)); w == nil || r.Served != sim.NoLevel && later.Cause == sim.Cache {
		w = later
	}
	if w == nil {
		never := "It never waits."
		if r.Slot < 0 {
			never = "The log records no stall of it."
		} else if r.End == sim.Never {
			never = "It has not waited."
		}
		chain.Links = []Link{{seq, sim.Nobody, max(r.Begin(), q.info.FirstCycle), sim.NoCause, state + never + note}}
		return chain
	}
	verb := "waited"
	if cycle != sim.Never && cycle < w.From {
		verb = "will wait"
	}
	text := fmt.Sprintf("%sFrom cycle %d it %s %s.%s", state, w.From, verb, q.waited(r, w), note)
	chain.Links = q.follow(r, w, w.To-1, Link{seq, w.By, w.To - 1, w.Cause, text})
	return chain
}

// pastVerb tells a wait that is over from one that may go on.
func (q inquiry) pastVerb(w *sim.Wait) string {
	if w.To > q.known {
		return "has waited"
	}
	return "waited"
}

// follow goes from a wait to its culprit's, and on, until one did not wait or the waits come
// round to an instruction that they have met. Of a long chain it keeps the start and the end.
func (q inquiry) follow(r *sim.Record, w *sim.Wait, cycle sim.Cycle, first Link) []Link {
	links, met := []Link{first}, []waiter{{r, w}}
	for len(links) < longestWalk {
		culprit := q.culprit(w, cycle)
		if culprit == nil || culprit.Seq == r.Seq {
			break
		}
		next := q.decisiveWait(culprit, w, cycle)
		if next == nil {
			links = append(links, Link{culprit.Seq, sim.Nobody, min(cycle, culprit.Begin()), sim.NoCause, q.root(culprit, w)})
			break
		}
		r, w, cycle = culprit, next, min(cycle, next.To-1)
		links = append(links, Link{r.Seq, w.By, cycle, w.Cause, fmt.Sprintf("#%d %s %s.", r.Seq, q.pastVerb(w), q.waited(r, w))})
		if turn := q.cameRound(met, waiter{r, w}); turn != "" {
			links[len(links)-1].Text += " " + turn
			break
		}
		met = append(met, waiter{r, w})
	}
	if last := len(links) - 1; last >= longestChain {
		links[last].Text = "Further back, " + links[last].Text
		return slices.Delete(links, longestChain-1, last)
	}
	return links
}

type waiter struct {
	*sim.Record
	wait *sim.Wait
}

func isData(w *sim.Wait) bool { return w.Cause == sim.Register || w.Cause == sim.Memory }

// culprit is the instruction that a wait blames. A queue of instructions that are each only
// behind the next is passed over, to the one at its head.
func (q inquiry) culprit(w *sim.Wait, cycle sim.Cycle) *sim.Record {
	r := q.record(w.By)
	for r != nil && q.onlyBehind(w) {
		if w = r.WaitAt(cycle); w == nil || !q.onlyBehind(w) || w.By >= r.Seq || w.By < 0 {
			break
		}
		r = q.record(w.By)
	}
	return r
}

// onlyBehind tells keeping one's place from a rule of order that has a cost of its own, such as
// that of write-back.
func (q inquiry) onlyBehind(w *sim.Wait) bool {
	return w.Cause == sim.Order && len(q.info.Things[w.On].Relax) == 0
}

// cameRound describes the cycle of waits that one closes, if it does. Waits for values alone
// are a loop-carried chain.
func (q inquiry) cameRound(met []waiter, r waiter) string {
	chain := isData(r.wait)
	for _, later := range slices.Backward(met) {
		chain = chain && isData(later.wait)
		iterations := later.Iteration - r.Iteration
		switch {
		case later.Slot != r.Slot || iterations <= 0:
		case chain && min(later.Stages[q.info.Issue].At, r.Stages[q.info.Issue].At) == sim.Never:
			return "This chain runs through every iteration."
		case chain:
			cycles := float64(later.Stages[q.info.Issue].At-r.Stages[q.info.Issue].At) / float64(iterations)
			if cycles == 1 {
				return "This chain adds 1 cycle to every iteration."
			}
			return fmt.Sprintf("This chain adds %.4g cycles to every iteration.", cycles)
		case later.wait.On == r.wait.On:
			return fmt.Sprintf("That is #%d's wait again%s.", later.Seq, iterationsBack(later.Record, r.Record))
		}
	}
	return ""
}

// decisiveWait is the wait that made a culprit late: the one that it is in, else its longest
// before it issued. What it waits for after taking a slot has no bearing on that slot.
func (q inquiry) decisiveWait(r *sim.Record, blamedBy *sim.Wait, cycle sim.Cycle) *sim.Wait {
	if blamedBy.Cause == sim.Width {
		return longestWait(r, int(blamedBy.Stage))
	}
	if w := r.WaitAt(cycle); w != nil {
		return w
	}
	if miss := longestWait(r, len(q.info.Stages)); miss != nil && miss.Cause == sim.Cache {
		return miss
	}
	return longestWait(r, q.info.Issue)
}

// longestWait looks among the waits to enter stages up to one. A wait for a value beats any
// at an earlier stage, a real core's miss beats all, and only being behind another counts last.
func longestWait(r *sim.Record, stage int) (longest *sim.Wait) {
	rank := func(w *sim.Wait) sim.Cycle {
		if w.Cause == sim.Order {
			return 0
		} else if w.Cause == sim.Cache && r.Served > sim.L1 {
			return math.MaxInt32 + w.To - w.From
		}
		return w.To - w.From
	}
	for i := range r.Waits {
		if w := &r.Waits[i]; int(w.Stage) <= stage && (longest == nil || rank(w) >= rank(longest) || isData(w) && w.Stage > longest.Stage && longest.Cause != sim.Cache) {
			longest = w
		}
	}
	return longest
}

func (c Chain) String() string {
	var b strings.Builder
	b.WriteString(c.Question + "\n")
	for depth, link := range c.Links {
		if depth > 0 {
			b.WriteString(strings.Repeat("  ", depth) + "└ ")
		}
		b.WriteString(link.Text + "\n")
	}
	return b.String()
}
