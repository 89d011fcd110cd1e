package hazard

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/binary"
	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

// underPadded reports whether a finding is one of the two kinds that LLVM 22 misses here.
//
// Its search enters each block once. Where a block ends in a conditional branch and a jump,
// or two paths join, the longer way can hide the shorter:
//
//	v_mfma_f32_16x16x16f16 v[38:41], ...    11 wait states are needed
//	s_cbranch_execz .LBB25_2                1
//	...
//	.LBB25_2: s_nop 8                       9 more
//	v_cvt_f32_f16_e32 v38, v46
//
// And on gfx1250 it overlooks the destinations of a dual-issue pair.
func underPadded(p *program.Program, f Finding) bool {
	if f.Rule == "trans-coexec" {
		return strings.HasPrefix(f.Consumer.Text, "v_dual_")
	}
	return strings.HasPrefix(f.Rule, "mfma-") && p.BlockAt(f.Consumer.Statement) != p.BlockAt(f.Producer.Statement)
}

// kept is the flags of the one build for each target whose output is kept.
const kept = "-O2 -g0"

func TestClang(t *testing.T) {
	answers := judge.For(t)
	t.Run("kernels", func(t *testing.T) { testKernels(t, answers) })
	t.Run("weakened", func(t *testing.T) { testWeakenedWaits(t, answers) })
}

// eachBuild visits every family of target, at several levels. It passes a function that compiles
// the kernels, given the kind of output.
func eachBuild(t *testing.T, answers *judge.Answers, levels []string, test func(t *testing.T, gpu *spec.GPU, compile func(kind string) string)) {
	kernels := judge.Read(t, "testdata/kernels.cl")
	for _, build := range []struct{ spec, feature string }{
		{"gfx600", ""}, {"gfx700", ""}, {"gfx803", ""}, {"gfx900", ""}, {"gfx908", ""}, {"gfx90a", ""}, {"gfx942", ""}, {"gfx950", ""},
		{"gfx1010", ""}, {"gfx1030", ""}, {"gfx1100", "+real-true16"}, {"gfx1100 wave=64", "-real-true16"}, {"gfx1150 wave=64", "+real-true16"},
		{"gfx1200", "-real-true16"}, {"gfx1201 wave=64", "+real-true16"}, {"gfx1250", "+real-true16"},
	} {
		for _, level := range levels {
			t.Run(build.spec+level, func(t *testing.T) {
				gpu := gpuOf(t, build.spec)
				clang := []string{"clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=" + gpu.Target.Name, "-nogpulib", "-cl-std=CL2.0", level, "-o -", "kernels.cl", "-DWAVE32"}
				if gpu.Wave == 64 {
					clang[len(clang)-1] = "-mwavefrontsize64"
				}
				if gpu.Target.Generation == 6 { // which has no flat addresses
					clang[1], clang[4] = "--target=amdgcn-mesa-mesa3d", "-cl-std=CL1.2"
				}
				if build.feature != "" {
					clang = append(clang, "-Xclang", "-target-feature", "-Xclang", build.feature)
				}
				test(t, gpu, func(kind string) string { return answers.Shell(t, strings.Join(append(clang, kind), " "), "", kernels) })
			})
		}
	}
}

// testKernels checks the compiler's assembly and its disassembly. It then takes out what
// LLVM inserted, where that can be told from the rest, and wants the same back.
func testKernels(t *testing.T, answers *judge.Answers) {
	inserted := regexp.MustCompile(`(?m)^\t(s_waitcnt_depctr .*|s_mov_b32 null, 0)\n`)
	code := regexp.MustCompile(`(?m)^\t[a-z].*`)
	levels := []string{kept}
	if judge.Full() {
		levels = []string{"-O0 -g", "-O2 -g", "-O3 -g"}
	}
	eachBuild(t, answers, levels, func(t *testing.T, gpu *spec.GPU, compile func(string) string) {
		source := compile("-S")
		texts := []string{source}
		if judge.Full() && gpu.Target.Generation >= 8 { // LLVM disassembles no older
			listing, err := binary.Disassemble(t.Context(), "kernels.o", [][]byte{[]byte(compile("-c"))}, "")
			if err != nil {
				t.Fatal(err)
			}
			texts = append(texts, string(listing))
		}
		for _, text := range texts {
			p := load(t, text)
			for _, f := range check(t, gpu, text, Options{}) {
				if underPadded(p, f) {
					t.Logf("LLVM under-pads line %d: %s", f.Consumer.Line, f.Summary())
				} else {
					t.Errorf("line %d, %s: %s", f.Consumer.Line, f.Consumer.Text, f.Summary())
				}
			}
		}
		if gpu.Target.Generation == 10 || gpu.Target.Generation == 11 {
			mended := fix(t, gpu, inserted.ReplaceAllString(source, ""), Options{})
			if !slices.Equal(code.FindAllString(mended.Text, -1), code.FindAllString(source, -1)) {
				t.Errorf("the %d fixes are not LLVM's", mended.Inserted)
			}
		}
	})
}

// testWeakenedWaits weakens each of the compiler's waits on a counter by itself, and wants a
// finding that --fix mends. LLVM has some waits to spare, such as those before loops. Kernels with
// fences and atomics are left out, since their waits come from the source's memory model.
func testWeakenedWaits(t *testing.T, answers *judge.Answers) {
	functions := regexp.MustCompile(`(?s)\t\.type\t(\w+),@function\n.*?\n\t\.size\t[^\n]*\n`)
	var found, tried, seen int
	eachBuild(t, answers, []string{kept}, func(t *testing.T, gpu *spec.GPU, compile func(string) string) {
		before := tried - found
		for _, function := range functions.FindAllStringSubmatch(compile("-S"), -1) {
			if strings.Contains(function[1], "transpose") || strings.Contains(function[1], "histogram") || check(t, gpu, function[0], Options{}) != nil {
				continue
			}
			lines := strings.Split(function[0], "\n")
			for i, line := range lines {
				for _, weaker := range weakenings(line) {
					if seen++; seen%32 != 0 && !judge.Full() {
						continue
					}
					text := strings.Join(slices.Concat(lines[:i], []string{weaker}, lines[i+1:]), "\n")
					if tried++; check(t, gpu, text, Options{}) == nil {
						continue
					}
					found++
					if mended := fix(t, gpu, text, Options{}); len(mended.Left) > 0 && !strings.Contains(text, "rel32") {
						t.Errorf("%s with %q on line %d is not mended: %s", function[1], weaker, i+1, mended.Left[0].Summary())
					}
				}
			}
		}
		t.Logf("%d not found", tried-found-before)
	})
	if t.Logf("found %d of %d", found, tried); found < tried*95/100 {
		t.Error("that is under 95%")
	}
}

// weakenings returns a wait with each of its counts in turn raised by one.
func weakenings(line string) (weaker []string) {
	if !strings.HasPrefix(line, "\ts_wait") {
		return nil
	}
	for _, at := range regexp.MustCompile(`\w+\((\d+)\)| (0x\w+)$`).FindAllStringSubmatchIndex(line, -1) {
		from, to := max(at[2], at[4]), max(at[3], at[5])
		count, _ := strconv.ParseInt(line[from:to], 0, 0)
		steps := []int64{1}
		if strings.Contains(line, "cnt_dscnt") {
			steps = []int64{1, 1 << 8}
		}
		for _, step := range steps {
			weaker = append(weaker, fmt.Sprint(line[:from], count+step, line[to:]))
		}
	}
	return weaker
}
