package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/program"
)

const (
	DefaultIterations = 100
	MaxIterations     = parse.MaxIterations
)

// Options are the user's choices. The zero value leaves each to its default.
type Options struct {
	CPU         string   // a built-in machine, or a .toml file
	Settings    []string // KEY=VALUE
	Region      string
	Iterations  int64
	Init        []string // REG=VALUE
	MaxSteps    int64    // of an executed program; 0 is the default
	Execute     bool
	LikeLLVMMCA bool
	Source      parse.Flags
}

// Workload is a program on a machine: one execution, or regions to repeat.
type Workload struct {
	Program  *program.Program
	Machine  *machines.Machine
	Options  Options
	Executes bool
	Regions  []*program.Region
	Lesson   *parse.Lesson // nil unless the file is one

	lesson *lesson
}

// Open reads a file and makes every choice that the options leave open.
func Open(name string, data []byte, o Options) (*Workload, error) {
	load := preload(o)
	p, err := Read(name, data, o)
	if err != nil {
		return nil, err
	}
	return plan(p, o, load)
}

// Inputs lists the files besides the source that the workload was made from: those that it
// includes, and its machine's.
func (w *Workload) Inputs() (paths []string) {
	for _, include := range w.Program.File.Includes {
		if !include.System {
			paths = append(paths, include.Path)
		}
	}
	if cpu := cmp.Or(w.Options.CPU, w.lesson.CPU.Text); machines.IsFile(cpu) {
		paths = append(paths, cpu)
	}
	return paths
}

// loader is machines.Load, or a stand-in for it.
type loader func(name string, likeLLVMMCA bool, prefer ...machines.Arch) (*machines.Machine, error)

// preload starts to load the machine that the options name, since that takes as long as
// reading a short file does.
func preload(o Options) loader {
	if o.CPU == "" {
		return machines.Load
	}
	named := sync.OnceValues(func() (*machines.Machine, error) { return machines.Load(o.CPU, o.LikeLLVMMCA) })
	go named()
	return func(name string, likeLLVMMCA bool, prefer ...machines.Arch) (*machines.Machine, error) {
		if m, err := named(); err != nil || slices.Contains(m.Archs, prefer[0]) {
			return m, err
		}
		return machines.Load(name, likeLLVMMCA, prefer...) // another instruction set has a CPU of that name
	}
}

// Read loads a file as code for the options' machine, or for any if they name none.
func Read(name string, data []byte, o Options) (*program.Program, error) {
	var allowed []parse.Syntax
	if o.CPU != "" {
		archs, err := machines.ArchsOf(o.CPU)
		if err != nil {
			return nil, err
		}
		for syntax := parse.ATT; syntax <= parse.AMDGPU; syntax++ {
			if slices.Contains(archs, machines.ArchOf(syntax)) {
				allowed = append(allowed, syntax)
			}
		}
	}
	file, err := o.Source.Read(name, data, allowed...)
	if err != nil {
		return nil, err
	}
	return program.Load(file)
}

// Plan is Open for a program that is already loaded.
func Plan(p *program.Program, o Options) (*Workload, error) { return plan(p, o, machines.Load) }

func plan(p *program.Program, o Options, load loader) (*Workload, error) {
	if o.Iterations < 0 || o.Iterations > MaxIterations {
		return nil, fmt.Errorf("iterations must be from 1 to %d", MaxIterations)
	}
	l, err := lessonOf(p.File, o)
	if err != nil {
		return nil, err
	}
	m, err := l.machine(p, o, load)
	if err != nil {
		return nil, err
	}
	if err := checkLines(p, m); err != nil {
		return nil, err
	}
	if hasDelaySlot(m) {
		p = p.WithDelaySlots()
	}
	w := &Workload{Program: p, Machine: m, Options: o, Lesson: l.shown(), lesson: l}
	region := cmp.Or(o.Region, l.Region.Text)
	repeats := o.Iterations != 0 || l.Iterations != 0 || region != ""
	switch {
	case len(p.Functions) == 0:
		return nil, noInstructions(p)
	case o.Execute && repeats:
		return nil, errors.New("--execute runs the whole program once, so it cannot go with --iterations or --region")
	case o.Execute && p.ISA.Arch != machines.RISCV && p.ISA.Arch != machines.MIPS:
		return nil, fmt.Errorf("%s is %s code; only RISC-V and MIPS programs can be executed", p.File.Name, p.ISA.Arch)
	case o.Execute || m.Classroom() && !repeats && !p.File.Listing && execute.Runnable(p):
		w.Executes = true
		return w, nil
	case len(o.Init) > 0:
		return nil, errors.New("--init gives values to a program that is executed, and here regions are repeated; add --execute")
	case len(l.Init) > 0 && l.exact:
		return nil, l.blame(l.Init[0], errors.New("@init gives values to a program that is executed, and here regions are repeated"))
	}
	w.Regions, err = p.Regions(region)
	return w, l.blame(l.Region, err)
}

// Machine loads the machine that the options name, or the program's lesson does, or else
// the default for the program, and applies the settings.
func Machine(p *program.Program, o Options) (*machines.Machine, error) {
	l, err := lessonOf(p.File, o)
	if err != nil {
		return nil, err
	}
	return l.machine(p, o, machines.Load)
}

func (l *lesson) machine(p *program.Program, o Options, load loader) (*machines.Machine, error) {
	m, err := loadMachine(cmp.Or(o.CPU, l.CPU.Text), p, o, load)
	if err != nil {
		return nil, l.blameMachine(err)
	}
	if !slices.Contains(m.Archs, p.ISA.Arch) {
		return nil, l.blame(l.CPU, fmt.Errorf("%s is %s code, which %s does not run", p.File.Name, p.ISA.Arch, m.Name))
	}
	if m, err = fitGPU(m, p.File); err != nil {
		return nil, err
	}
	return l.configure(m, o.Settings)
}

func loadMachine(name string, p *program.Program, o Options, load loader) (*machines.Machine, error) {
	switch {
	case name != "":
	case p.ISA.Arch == machines.AMDGPU:
		return ownGPU(p.File)
	default:
		name = defaultMachine(p, o)
	}
	return load(name, o.LikeLLVMMCA, p.ISA.Arch)
}

func noInstructions(p *program.Program) error {
	return fmt.Errorf("%s has no instructions", p.File.Name)
}

// checkLines refuses an override that would silently change nothing.
func checkLines(p *program.Program, m *machines.Machine) error {
	unused := maps.Clone(m.Lines)
	for _, s := range p.File.Statements {
		if s.Kind == parse.Operation {
			delete(unused, s.Line)
		}
	}
	if len(unused) == 0 {
		return nil
	}
	line := slices.Min(slices.Collect(maps.Keys(unused)))
	at := p.File.Where(line)
	return fmt.Errorf("line.%d is set, but line %d of %s has no instruction", line, at.Line, at.File)
}

func defaultMachine(p *program.Program, o Options) string {
	if p.ISA.Arch == machines.RISCV && !p.File.Listing && !o.LikeLLVMMCA && !hasVectors(p) {
		return "five-stage"
	}
	return machines.Default(p.ISA.Arch)
}

func hasVectors(p *program.Program) bool {
	return slices.ContainsFunc(p.File.Statements, func(s parse.Statement) bool {
		if s.Kind != parse.Operation {
			return false
		}
		syntax, err := parse.ParseInstruction(s.Syntax, s.Text)
		if err != nil {
			return false
		}
		decoded, _ := p.ISA.Decode(syntax)
		return len(decoded) > 0 && decoded[0].Has(machines.Vector)
	})
}

// delayable is a Spec that has a setting for a branch delay slot.
type delayable interface{ DelaySlot() bool }

func hasDelaySlot(m *machines.Machine) bool {
	spec, ok := m.Spec.(delayable)
	return ok && spec.DelaySlot()
}
