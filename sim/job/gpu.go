package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/hazard"
	"github.com/pipescope/pipescope/sim/program"
)

// ownGPU loads the target that a GPU file names, or else the likeliest.
func ownGPU(file *syntax.File) (*spec.Machine, error) {
	described := isa.DescribeGPUFile(file)
	if described.Target == "" {
		m, err := machines.Load(isa.LikeliestGPU(file), false)
		if err == nil {
			m.Assumptions = append(m.Assumptions, "The file names no target, so "+m.Name+" was guessed from its instructions; --cpu names another.")
		}
		return m, err
	}
	m, err := machines.Load(described.Target, false)
	if err != nil {
		return nil, file.ErrorAt(described.Line, 0, fmt.Errorf("LLVM 22 has no target %s; name a like one with --cpu", described.Target))
	}
	return m, nil
}

// fitGPU gives a built-in GPU the wave size and XNACK mode that a file was compiled for.
func fitGPU(m *spec.Machine, file *syntax.File) (*spec.Machine, error) {
	if gpu, ok := m.Spec.(*isa.GPU); ok && m.Name == m.Extends {
		return m.With(isa.DescribeGPUFile(file).Settings(gpu)...)
	}
	return m, nil
}

// GPU is Machine for a check that must not rest on a guessed target.
func GPU(p *program.Program, o Options) (*isa.GPU, error) {
	if p.ISA.Arch != isa.AMDGPU {
		if len(p.Functions) == 0 {
			return nil, noInstructions(p)
		}
		return nil, fmt.Errorf("%s is %s code, and only AMD GPUs leave hazards to software", p.File.Name, p.ISA.Arch)
	}
	l, err := lessonOf(p.File, o)
	if err != nil {
		return nil, err
	}
	described := isa.DescribeGPUFile(p.File)
	if described.Misread && !slices.Contains(o.Settings, "wave=32") {
		return nil, errors.New(p.File.Name + " has wave64 code but was disassembled as wave32, so its lane masks name the wrong registers\n" +
			"give llvm-objdump --mattr=+wavefrontsize64, or say --wave 32 if that is right")
	}
	if o.CPU == "" && l.CPU.Text == "" && described.Target == "" {
		return nil, errors.New(p.File.Name + " does not name its target, on which the hazards depend\nname it, as in --cpu " + isa.LikeliestGPU(p.File))
	}
	m, err := l.machine(p, o, machines.Load)
	if err != nil {
		return nil, err
	}
	return m.Spec.(*isa.GPU), nil
}

// addWarnings adds, by line, what the machine finds wrong anywhere in the file: on a
// GPU, the unmet hazards. A file with an instruction that is not understood has none, though
// records still carry those of their own path.
func (s *Setup) addWarnings(remarks map[int][]Remark) {
	gpu, ok := s.Machine.Spec.(*isa.GPU)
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
	gpu, ok := m.Spec.(*isa.GPU)
	if !ok {
		return ""
	}
	peak := map[isa.RegClass]dataflow.Pressure{}
	for _, class := range classes {
		peak[class.Class] = class
	}
	o := gpu.Occupancy(peak[isa.GeneralRegs].Peak, peak[isa.VectorRegs].Peak, peak[isa.AccumulatorRegs].Peak)
	text := fmt.Sprintf("occupancy %d of %d waves", o.Waves, o.Most)
	if limit := peak[o.Limit]; o.Waves < o.Most {
		text += fmt.Sprintf(", limited by %s registers", limit.Name)
	}
	return text
}
