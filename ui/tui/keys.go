package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/ui/tui/seek"
)

// binding is one line of the key reference. This table drives dispatch, the footer, the
// help, and the table in docs/explorer.md.
type binding struct {
	group string
	// keys act forwards, and back, where an action has two ways, backwards. Each is Bubble
	// Tea's names, with spaces between; the first is the one that the footer shows.
	back, keys string
	meaning    string
	hint       string // for the footer; empty to leave it out
	rank       int    // the footer shows lower ranks first
	home       tab    // if not the Timeline, the only view whose footer shows it
	when       func(*model) bool
	do         func(m *model, way int)
}

// once adapts an action that has no direction.
func once(action func(*model)) func(*model, int) { return func(m *model, _ int) { action(m) } }

func on(tabs ...tab) func(*model) bool {
	return func(m *model) bool { return slices.Contains(tabs, m.tab) }
}

func simulated(m *model) bool  { return m.side().job != nil }
func executing(m *model) bool  { return m.side().executes() }
func rewritable(m *model) bool { return m.side().rewritable() }
func comparing(m *model) bool  { return len(m.sides) == 2 }

func grouped(group string, bindings ...binding) []binding {
	for i := range bindings {
		bindings[i].group = group
	}
	return bindings
}

func bindings() []binding {
	return slices.Concat(timeKeys(), selectionKeys(), viewKeys(), changeKeys(), otherKeys())
}

func timeKeys() []binding {
	const stride = 10
	return grouped("Time",
		binding{back: "left h", keys: "right l", meaning: "step", hint: "step", rank: 1, do: (*model).step},
		binding{back: "H shift+left", keys: "L shift+right", meaning: "step ten cycles", do: func(m *model, way int) { m.step(stride * way) }},
		binding{back: "g home", keys: "G end", meaning: "first, last cycle", do: (*model).goToEnd},
		binding{keys: ":", meaning: "go to a cycle or #number", hint: "go to", rank: 9, do: once((*model).askPlace)},
		binding{keys: "space", meaning: "play or pause", hint: "play", rank: 5, do: once((*model).togglePlay)},
		binding{back: "<", keys: ">", meaning: "play slower, faster", do: (*model).changeSpeed},
		binding{back: "N", keys: "n", meaning: "previous, next stall", hint: "stall", rank: 4, do: func(m *model, way int) {
			m.side().do(seek.Search(m.side().stalls(), seek.Direction(way)))
		}},
		binding{keys: "b", meaning: "breakpoint on the line", when: simulated, do: once((*model).toggleBreakpoint)},
		binding{keys: "B", meaning: "break on a filter", do: once((*model).askBreakpoint)},
		binding{back: "C", keys: "c", meaning: "run back, on to a breakpoint", do: (*model).runToBreakpoint},
	)
}

func selectionKeys() []binding {
	move := func(m *model, lines int) { m.tab.pane(m.side()).move(m.scene(), lines) }
	selects := on(timelineTab, bottleneckTab, codeTab, scheduleTab)
	return grouped("Selection",
		binding{back: "up k", keys: "down j", meaning: "select", hint: "select", rank: 1, when: selects, do: move},
		binding{back: "up k", keys: "down j", meaning: "other views: scroll", hint: "scroll", rank: 1, when: func(m *model) bool { return !selects(m) }, do: move},
		binding{back: "pgup ctrl+u", keys: "pgdown ctrl+d", meaning: "the same, by half a page", do: func(m *model, way int) { move(m, way*max(1, m.height/2-4)) }},
		binding{keys: "enter", meaning: "jump to the culprit", hint: "cause", rank: 3, when: on(timelineTab, machineTab), do: once((*model).jumpToCulprit)},
		binding{keys: "enter", meaning: "Bottleneck: compare with the what-if", hint: "compare", rank: 2, when: on(bottleneckTab), do: once((*model).openExperiment)},
		binding{keys: "enter", meaning: "Code: find in the Timeline", when: on(codeTab), do: once((*model).showLine)},
		binding{keys: "u backspace ctrl+o", meaning: "jump back", hint: "back", rank: 2, when: func(m *model) bool { return len(m.side().trail) > 0 }, do: once((*model).jumpBack)},
		binding{back: "[", keys: "]", meaning: "Code: select an operand", hint: "operand", rank: 3, when: on(codeTab), do: (*model).turnOperand},
		binding{back: "[", keys: "]", meaning: "Schedule: another block", hint: "block", rank: 3, when: on(scheduleTab), do: func(m *model, way int) {
			m.side().schedule.block, m.side().schedule.choice = m.side().schedule.block+way, 0
		}},
		binding{keys: "/", meaning: "filter every view", hint: "filter", rank: 6, do: once((*model).askFilter)},
	)
}

func viewKeys() []binding {
	return grouped("Views",
		binding{keys: "1 2 3 4 5 6 7 8", meaning: "show a view", do: (*model).numberedTab},
		binding{back: "shift+tab", keys: "tab", meaning: "previous, next view", do: (*model).turnTab},
		binding{back: "+ =", keys: "-", meaning: "Timeline: zoom in, out", hint: "zoom", rank: 7, when: on(timelineTab), do: (*model).zoomBy},
		binding{keys: "z", meaning: "Timeline: the whole run, and back", hint: "whole run", rank: 9, when: on(timelineTab), do: once((*model).toggleWholeRun)},
		binding{keys: "z", meaning: "Machine, State: tables in full", hint: "full tables", rank: 3, when: on(machineTab, stateTab), do: once((*model).toggleWholeTables)},
		binding{keys: "p", meaning: "light the critical path", hint: "critical path", rank: 8, when: simulated, do: once((*model).toggleCriticalPath)},
		binding{keys: "v", meaning: "Code: live ranges, or costs", hint: "live ranges", rank: 2, do: func(m *model, _ int) { m.registers = !m.registers },
			when: func(m *model) bool { return m.tab == codeTab && m.width/len(m.sides) < bothLenses }},
		binding{keys: "P", meaning: "present: sparse, the future hidden", do: func(m *model, _ int) { m.presenting = !m.presenting }},
		binding{keys: "Q", meaning: "quiz on the next stall", hint: "quiz", rank: 9, do: once((*model).startQuiz)},
	)
}

func changeKeys() []binding {
	return grouped("Experiments",
		binding{keys: "r", meaning: "choose a function or loop", hint: "region", rank: 8, when: simulated, do: func(m *model, _ int) { m.pickRegionOf(m.side().subject) }},
		binding{keys: "m", meaning: "choose a machine", hint: "machine", rank: 7, when: simulated, do: func(m *model, _ int) { m.pickMachine("Machines", m.vary) }},
		binding{keys: "s", meaning: "change the machine's settings", hint: "settings", rank: 8, when: simulated, do: func(m *model, _ int) { m.pickSetting(field{}, list{}) }},
		binding{keys: "x", meaning: "make the line's load miss, or hit", when: simulated, do: once((*model).toggleMiss)},
		binding{keys: "f", meaning: "Code: flip the branch", hint: "flip", rank: 3, do: once((*model).flipBranch),
			when: func(m *model) bool { return m.tab == codeTab && !executing(m) }},
		binding{keys: "M", meaning: "compare with another machine", when: simulated, do: func(m *model, _ int) { m.pickMachine("Compare with", m.compareWith) }},
		binding{keys: "d", meaning: "compare with before the last save", when: func(m *model) bool { return m.beforeSave != nil }, do: once((*model).compareWithBeforeSave)},
		binding{keys: "S", meaning: "compare with the code scheduled", hint: "compare scheduled", rank: 3, home: scheduleTab, when: rewritable, do: func(m *model, _ int) { m.openRewrite("scheduled", m.scheduler(1)) }},
		binding{keys: "U", meaning: "the same, unrolled first", hint: "unroll", rank: 3, home: scheduleTab, when: rewritable, do: once((*model).askUnroll)},
		binding{keys: "V", meaning: "Schedule: plain memory, or not", hint: "plain memory", rank: 3, when: on(scheduleTab), do: once((*model).togglePlainMemory)},
		binding{keys: "J", meaning: "compare with biased branches merged", hint: "merge branches", rank: 4, home: codeTab, when: executing, do: func(m *model, _ int) { m.openRewrite("merged", mergeBranches) }},
		binding{keys: "w", meaning: "switch side in a comparison", hint: "other side", rank: 2, when: comparing, do: func(m *model, _ int) { m.focus = 1 - m.focus }},
		binding{keys: "i", meaning: "type the program's input", when: executing, do: once((*model).askInput)},
		binding{keys: "I", meaning: "start again, with no input typed", when: executing, do: func(m *model, _ int) { m.vary(m.side().afresh) }},
	)
}

func otherKeys() []binding {
	return grouped("Other",
		binding{keys: "e", meaning: "export", hint: "export", rank: 9, do: once((*model).pickExport)},
		binding{keys: "o", meaning: "open a lesson", do: once((*model).pickLesson)},
		binding{keys: "esc", meaning: "cancel, clear the filter, stop comparing", do: once((*model).escape)},
		binding{keys: "?", meaning: "help", do: func(m *model, _ int) { m.dialog = &help{} }},
		binding{keys: "q", meaning: "quit; so does ctrl+c, and ctrl+z suspends", do: func(m *model, _ int) { m.command = tea.Quit }},
	)
}
