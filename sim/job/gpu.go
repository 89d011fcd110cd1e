package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/amdgpu"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/hazard"
	"github.com/pipescope/pipescope/sim/program"
)

// ownMachine loads the target that a file names, or else the likeliest.
func ownMachine(p *program.Program) (*spec.Machine, error) {
	name, line := p.ISA.MachineFor(p.File)
	m, err := machines.Load(name, false)
	if err != nil {
		return nil, p.File.ErrorAt(line, 0, fmt.Errorf("LLVM 22 has no target %s; name a like one with --cpu", name))
	}
	if line == 0 {
		m.Assumptions = append(m.Assumptions, "The file names no target, so "+m.Name+" was guessed from its instructions; --cpu names another.")
	}
	return m, nil
}

// fitGPU gives a built-in GPU the wave size and XNACK mode that a file was compiled for.
func fitGPU(m *spec.Machine, file *syntax.File) (*spec.Machine, error) {
	if gpu, ok := m.Spec.(*spec.GPU); ok && m.Name == m.Extends {
		return m.With(gpu.SettingsFor(amdgpu.Describe(file))...)
	}
	return m, nil
}

// GPU is Machine for a check that must not rest on a guessed target.
func GPU(p *program.Program, o Options) (*spec.GPU, error) {
	if p.ISA.Arch != amdgpu.Arch {
		if len(p.Functions) == 0 {
			return nil, noInstructions(p)
		}
		return nil, fmt.Errorf("%s is %s code, and only AMD GPUs leave hazards to software", p.File.Name, p.ISA.Arch)
	}
	l, err := lessonOf(p.File, o)
	if err != nil {
		return nil, err
	}
	described := amdgpu.Describe(p.File)
	if described.Misread && !slices.Contains(o.Settings, "wave=32") {
		return nil, errors.New(p.File.Name + " has wave64 code but was disassembled as wave32, so its lane masks name the wrong registers\n" +
			"give llvm-objdump --mattr=+wavefrontsize64, or say --wave 32 if that is right")
	}
	if o.CPU == "" && l.CPU.Text == "" && described.Target == "" {
		return nil, errors.New(p.File.Name + " does not name its target, on which the hazards depend\nname it, as in --cpu " + amdgpu.Likeliest(p.File))
	}
	m, err := l.machine(p, o, machines.Load)
	if err != nil {
		return nil, err
	}
	return m.Spec.(*spec.GPU), nil
}

// addWarnings adds, by line, what the machine finds wrong anywhere in the file: on a
// GPU, the unmet hazards. A file with an instruction that is not understood has none, though
// records still carry those of their own path.
func (s *Setup) addWarnings(remarks map[int][]Remark) {
	gpu, ok := s.Machine.Spec.(*spec.GPU)
	if !ok {
		return
	}
	findings, _ := hazard.Check(s.Program, gpu, hazard.Options{})
	warnings := map[int][]string{}
	for _, f := range findings {
		if line := f.Consumer.Line; !f.Waste && !slices.Contains(warnings[line], f.Summary()) {
			warnings[line] = append(warnings[line], f.Summary())
		}
	}
	for line, all := range warnings {
		remarks[line] = append(remarks[line], Remark{"! " + all[0], strings.Join(all, " "), Warning})
	}
}

// Occupancy says how many waves a function's register pressure allows, or "" on a machine
// that has no waves.
func Occupancy(m *spec.Machine, classes []dataflow.Pressure) string {
	gpu, ok := m.Spec.(*spec.GPU)
	if !ok {
		return ""
	}
	peak := map[isa.RegClass]dataflow.Pressure{}
	for _, class := range classes {
		peak[class.Class] = class
	}
	o := gpu.Mode().Occupancy(peak[isa.GeneralRegs].Peak, peak[isa.VectorRegs].Peak, peak[isa.AccumulatorRegs].Peak)
	text := fmt.Sprintf("occupancy %d of %d waves", o.Waves, o.Most)
	if limit := peak[o.Limit]; o.Waves < o.Most {
		text += fmt.Sprintf(", limited by %s registers", limit.Name)
	}
	return text
}
