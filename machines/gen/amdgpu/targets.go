package amdgpu

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// mode is one way of setting up the assembler: a processor and a wave size.
type mode struct {
	cpu  string
	wave int
}

func (m mode) features() string {
	return fmt.Sprintf("-wavefrontsize%d,+wavefrontsize%d", 32+64-m.wave, m.wave)
}

// dialects returns the sets of features under which lines are offered. From gfx11 on, a compiler
// flag decides whether 16-bit operands name half a register, and a file does not say how it stood.
func (m mode) dialects() []string {
	if strings.HasPrefix(m.cpu, "gfx11") || strings.HasPrefix(m.cpu, "gfx12") {
		return []string{m.features() + ",+real-true16", m.features() + ",-real-true16"}
	}
	return []string{m.features()}
}

// keptFeatures are those of LLVM's subtarget features that the product asks about.
var keptFeatures = []string{
	"back-off-barrier", "gfx1250-insts", "gfx90a-insts", "gfx940-insts", "gfx950-insts", "lds-branch-vmem-war-hazard",
	"mai-insts", "nsa-to-vmem-bug", "point-sample-accel", "required-export-priority",
	"setreg-vgpr-msb-fixup", "smem-to-vector-write-hazard",
	"valu-trans-use-hazard", "vcmpx-exec-war-hazard", "vcmpx-permlane-hazard",
	"vmem-to-scalar-write-hazard", "vmem-write-vgpr-in-order", "xnack-support",
}

// readTargets returns a row for each processor, and the modes that they refer to, oldest
// first. Processors with the same features and model share their modes.
func readTargets(lines []string) (rows []string, modes []mode) {
	var processors [][]string
	for _, line := range lines {
		processors = append(processors, strings.Split(line, "\t"))
	}
	generation := func(processor []string) int {
		n, _ := strconv.Atoi(processor[2])
		return n
	}
	slices.SortStableFunc(processors, func(a, b []string) int {
		return cmp.Or(generation(a)-generation(b), strings.Compare(a[1], b[1]))
	})
	bits := map[string]int{}
	for _, p := range processors {
		name, canonical, model, limits, features := p[0], p[1], p[3], p[4:6], strings.Fields(p[6])
		waves := []string{"", ""}
		for i, wave := range []int{32, 64} {
			if wave == 32 && generation(p) < 10 || wave == 64 && slices.Contains(features, "gfx1250-insts") {
				continue
			}
			key := fmt.Sprint(model, wave, slices.DeleteFunc(slices.Clone(features), leavesFormsAlone))
			if _, known := bits[key]; !known {
				bits[key] = len(modes)
				modes = append(modes, mode{canonical, wave})
			}
			waves[i] = fmt.Sprint(bits[key], " ", limits[i])
		}
		kept := slices.DeleteFunc(features, func(f string) bool { return !slices.Contains(keptFeatures, f) })
		rows = append(rows, strings.Join([]string{"=" + name, canonical, p[2], waves[0], waves[1], strings.Join(kept, " ")}, "\t"))
	}
	if len(modes) > 64 {
		panic("a set of modes no longer fits 64 bits")
	}
	return rows, modes
}

// leavesFormsAlone reports whether a feature matters only to the compiler.
func leavesFormsAlone(feature string) bool {
	return strings.HasSuffix(feature, "-bug") || strings.HasSuffix(feature, "-hazard") || strings.HasPrefix(feature, "ldsbankcount") ||
		slices.Contains([]string{"allocate1_5xvgprs", "requires-cov6", "point-sample-accel", "required-export-priority"}, feature)
}
