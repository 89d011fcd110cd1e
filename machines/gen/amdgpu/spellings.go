package amdgpu

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// candidates returns the lines to offer to every target's assembler.
func candidates(probe string) []string {
	lines := map[string]bool{"s_endpgm 0": true}
	for _, mode := range []mode{{"gfx90a", 64}, {"gfx1100", 32}, {"gfx1100", 64}} {
		for _, sample := range run("", probe, "samples", mode.cpu, mode.features()) {
			for _, line := range complete(sample) {
				lines[line] = true
				for _, r := range respellings {
					lines[r.pattern.ReplaceAllString(line, r.with)] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(lines))
}

// complete replaces the modifiers of a sample, all printed from zeros, with sets of which
// one should be valid. It drops the samples that would add nothing.
func complete(sample string) (lines []string) {
	mnemonic, operands, modifiers := split(sample)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(mnemonic, part) })
	}
	tails := []string{""}
	switch {
	case strings.Contains(strings.Join(operands, ""), "/*"): // the printer's complaint
		return nil
	case strings.HasPrefix(mnemonic, "v_dual_"):
		if plainHalf.MatchString(sample) {
			return []string{sample}
		}
		return nil
	case mnemonic == "exp" || mnemonic == "export":
		return []string{mnemonic + " mrt0 v0, v1, v2, v3"}
	case strings.HasPrefix(mnemonic, "image_"):
		if len(operands) > 0 && width(operands[0]) > 1 && !has("atomic", "gather", "msaa", "bvh") {
			return nil
		}
		tails = []string{"", "dmask:1", "dmask:1 dim:1D", "dmask:1 dim:2D_MSAA"}
		if has("atomic") {
			tails = append(tails, "dmask:3", "dmask:3 dim:1D")
		}
	case strings.Contains(modifiers, "dpp8"):
		return nil
	case strings.Contains(modifiers, "quad_perm"):
		tails = []string{"row_shr:1"}
		if has("64_") || strings.HasSuffix(mnemonic, "64") {
			tails = append(tails, "row_newbcast:1", "row_share:1")
		}
	case has("_sdwa") || strings.Contains(modifiers, "src0_sel"):
		mnemonic = strings.TrimSuffix(mnemonic, "_sdwa") + "_sdwa"
	case has("f8f6f4"):
		tails = nil
		for a := range 3 {
			for b := range 3 {
				tails = append(tails, "cbsz:"+"024"[a:a+1]+" blgp:"+"024"[b:b+1],
					"matrix_a_fmt:MATRIX_FMT_FP"+"864"[a:a+1]+" matrix_b_fmt:MATRIX_FMT_FP"+"864"[b:b+1])
			}
		}
	case !strings.HasPrefix(mnemonic, "v_"):
		words := strings.Join(addressing.FindAllString(modifiers, -1), " ")
		tails = []string{words}
		if has("atomic") {
			tails = append(tails, words+" glc", words+" sc0", words+" th:TH_ATOMIC_RETURN")
		}
	}
	for _, tail := range tails {
		lines = append(lines, strings.TrimSpace(mnemonic+" "+strings.Join(operands, ", ")+" "+tail))
	}
	return lines
}

var addressing = regexp.MustCompile(`\b(offen|idxen|addr64|lds|gds|tfe)\b`)

// respellings give what people write and no printer prints, and mend the samples that
// break a rule of the assembler's.
var respellings = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\bvcc\b`), "vcc_lo"},
	{regexp.MustCompile(`\bvcc_lo\b`), "vcc"},
	{regexp.MustCompile(`^(v_cmp\w+) vcc\w*,`), "$1"},
	{regexp.MustCompile(`^(v_cndmask.*), vcc\w*`), "$1"},
	{regexp.MustCompile(`^(v_\w+_ci_u32\w* \w+), vcc\w*(.*), vcc\w*`), "$1$2"},
	{regexp.MustCompile(`^(s_\w+ .*), 0x0`), "$1"},
	{regexp.MustCompile(`^(s_waitcnt_\w+) s0`), "$1 null"},
	{regexp.MustCompile(`^(v_writelane_b32 \w+, (\w+)), \w+`), "$1, $2"},          // one scalar source
	{regexp.MustCompile(`^(v_dual_\w+_f64 .* v_dual_mov_b32 \w+), \w+`), "$1, 0"}, // no bank conflict
	{regexp.MustCompile(`^(v_accvgpr_\w+)_b32`), "$1"},
	{regexp.MustCompile(`^(v_s?mfmac?_\w\d+_\d+x\d+x\d+)_(\d+b_)?`), "$1"},
}

var operandText = regexp.MustCompile(`^ *((?:\[(?:[^\[\]]|\[[^\]]*\])*\]|\([^)]*\)|[^ ,])+)(,?)`)

// split cuts a line into its mnemonic, its operands and the modifiers after them.
func split(line string) (mnemonic string, operands []string, modifiers string) {
	mnemonic, rest, _ := strings.Cut(strings.Replace(line, "mrt0 ", "mrt0, ", 1), " ")
	for {
		match := operandText.FindStringSubmatch(rest)
		if match == nil || addressing.MatchString(match[1]) || namedModifier.MatchString(match[1]) {
			return mnemonic, operands, rest
		}
		operands, rest = append(operands, match[1]), rest[len(match[0]):]
		if match[2] == "" {
			return mnemonic, operands, rest
		}
	}
}

var namedModifier = regexp.MustCompile(`^\w+:`)
