package hazard

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

const (
	writesS2 = "v_readfirstlane_b32 s2, v0"
	readsS2  = "global_load_dword v1, v0, s[2:3]"
)

func TestFindingNamesBothEnds(t *testing.T) {
	findings := check(t, gpuOf(t, "gfx900"), writesS2+"\ns_nop 1\n"+readsS2+"\nglobal_load_dword v2, v0, s[2:3]\n", withoutCounters)
	if len(findings) != 2 || findings[0].Repeats || !findings[1].Repeats {
		t.Fatalf("found %+v", findings)
	}
	f := findings[0]
	if got, want := f.Summary(), "unmet hazard valu-sgpr-vmem on s2 from line 1 (wait states: 5 needed, 2 present)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if f.Consumer.Line != 3 || f.Column != strings.Index(readsS2, "s[")+1 || !slices.Equal(f.Fix, []string{"s_nop 2"}) {
		t.Errorf("found %+v", f)
	}
}

func TestLongNops(t *testing.T) {
	for code, want := range map[string][]string{
		writesS2 + "\ns_nop 4\n" + readsS2 + "\ns_endpgm":                                              nil,
		writesS2 + "\ns_nop 7\n" + readsS2 + "\ns_endpgm":                                              {"s_nop 4 is enough, for valu-sgpr-vmem on line 3"},
		writesS2 + "\ns_nop 4\ns_nop 4\n" + readsS2 + "\ns_endpgm":                                     {"remove it"},
		writesS2 + "\ns_nop 7":                                                                         nil, // what follows is not known
		"s_load_dword s0, s[4:5]\ns_nop 0\ns_load_dword s1, s[6:7]\ns_load_dword s4, s[6:7]\ns_endpgm": nil,
	} {
		var got []string
		for _, f := range check(t, gpuOf(t, "gfx900"), code, strict) {
			got = append(got, f.Advice)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\ngives %q, want %q", code, got, want)
		}
	}
}

func TestFixKeepsTheText(t *testing.T) {
	const macro = ".macro both\n" + writesS2 + "\n" + readsS2 + "\n.endm\n"
	for _, c := range []struct{ name, gpu, text, want string }{
		{"line ends and comments", "gfx900", "  " + writesS2 + " ; é\r\n\r\n  // why\r\n  " + readsS2 + "  \r\n", "  " + writesS2 + " ; é\r\n\r\n  // why\r\n  s_nop 4\r\n  " + readsS2 + "  \r\n"},
		{"no last newline", "gfx900", writesS2 + "\n" + readsS2, writesS2 + "\ns_nop 4\n" + readsS2},
		{"label on the line", "gfx900", "top:\t" + readsS2 + " ; x\n\t" + writesS2 + "\n\ts_branch top\n", "top:\n\ts_nop 3\n\t" + readsS2 + " ; x\n\t" + writesS2 + "\n\ts_branch top\n"},
		{"start of a macro", "gfx900", ".macro get\n" + readsS2 + "\n.endm\n" + writesS2 + "\n get\n", ".macro get\n" + readsS2 + "\n.endm\n" + writesS2 + "\n s_nop 4\n get\n"},
		{"inside a macro", "gfx900", macro + "both\n", ""},
		{"inside a repetition", "gfx900", ".rept 2\n" + writesS2 + "\n" + readsS2 + "\n.endr\n", ""},
		{"after s_getpc", "gfx1100 wave=64", "v_cndmask_b32 v0, 0, 1, s[2:3]\ns_getpc_b64 s[2:3]\ns_add_u32 s2, s2, f@rel32@lo+4\n", ""},
	} {
		got := fix(t, gpuOf(t, c.gpu), c.text, withoutCounters)
		if byHand := c.want == ""; byHand && (got.Text != c.text || len(got.Left) == 0) || !byHand && (got.Text != c.want || len(got.Left) > 0) {
			t.Errorf("%s: got %q, with %d left", c.name, got.Text, len(got.Left))
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"s_nop 0\nv_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0": "k.s:2:1: gfx900 has no v_mfma_f32_4x4x1f32",
		"s_cbranch_scc1 2\ns_nop 0":                      "k.s:1:1: a branch by a number of words cannot be followed",
		"top:\ns_cbranch_scc1 tpo\ns_endpgm":             "k.s:2:1: there is no label tpo",
		"Top:\ns_cbranch_scc1 top\ns_endpgm":             "k.s:2:1: there is no label top",
		"s_nop 0\na: .long 0x7e040500\nb: s_endpgm":      "k.s:2:4: an instruction given as raw bytes",
		"k: .long 0x7e040500\nb: s_endpgm":               "k.s:1:4: an instruction given as raw bytes",
		"s_call_b64 s[4:5], elsewhere\ns_endpgm":         "k.s:1:1: there is no label elsewhere",
		"top:\ns_nop 0\ns_branch top+4":                  "k.s:3:1: a branch by a number of words cannot be followed",
		"s_cbranch_join s4":                              "k.s:1:1: a branch to an address on the branch stack",
		"s_nop 0\n v_mvo_b32 v0, v1":                     `k.s:2:2: unknown instruction "v_mvo_b32"`,
	} {
		if _, err := Check(load(t, text), gpuOf(t, "gfx900"), withoutCounters); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %s", text, err, want)
		}
	}
}

func TestIgnore(t *testing.T) {
	gpu, text := gpuOf(t, "gfx900"), writesS2+"\n"+readsS2+"\nv_not_b32 v2, v1\n"
	for ignored, want := range map[string]string{"valu-sgpr-vmem": missingWait, missingWait: "valu-sgpr-vmem"} {
		o := Options{Ignore: []string{ignored}}
		if got := check(t, gpu, text, o); len(got) != 1 || got[0].Rule != want {
			t.Errorf("without %s, found %+v", ignored, got)
		}
		if got := fix(t, gpu, text, o); got.Inserted != 1 || len(got.Left) > 0 {
			t.Errorf("without %s, mended as\n%s", ignored, got.Text)
		}
	}
	padded := writesS2 + "\ns_nop 4\n" + readsS2 + "\ns_endpgm"
	if got := check(t, gpu, padded, Options{LongNops: true, Ignore: []string{"valu-sgpr-vmem"}}); got != nil {
		t.Errorf("the s_nop of an ignored rule is called long: %+v", got)
	}
}

func TestSearchesHaveNoSilentEnd(t *testing.T) {
	gap := strings.Repeat("s_mov_b32 s9, 0 / ", 2000)
	example{"lds-direct-valu", "gfx1100", vop + " / " + gap + "lds_param_load v98, attr1.y wait_vdst:1"}.run(t, Options{})
	example{"valu-partial-forwarding", "gfx1100 wave=64", vop + " / s_not_b64 exec, exec / " + gap + "v_mov_b32 v1, 0 / +" + noVALU + " / v_or_b32 v2, v1, v99"}.run(t, Options{})

	run := "global_load_dword v2, v[0:1], off" + strings.Repeat(" / global_load_dword v3, v[4:5], off", 30)
	example{"vmem-soft-clause", "gfx906", run + " / +s_nop 0 / global_load_dword v0, v[4:5], off"}.run(t, Options{})

	text := vop + "\n" + strings.Repeat("lds_param_load v98, attr1.y\n", 4*personalSteps)
	if _, err := Check(load(t, text), gpuOf(t, "gfx1100"), Options{}); err == nil || !strings.Contains(err.Error(), "too many paths") {
		t.Errorf("a search that gave up says %v", err)
	}
}

// palettes are instructions among which hazards are common, with # for a small number.
var palettes = map[string][]string{
	"gfx942": {
		"v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[0:15]", "v_mfma_f32_4x4x1_16b_f32 v[4:7], v#, v#, v[4:7]",
		"v_add_f32 v#, s#, v#", "v_readfirstlane_b32 s#, v#", "global_load_dword v#, v#, s[2:3]", "v_exp_f32 v#, v#",
		"v_mov_b32 v#, v# row_shr:1", "s_nop #", "s_add_u32 s#, s#, #", "s_waitcnt vmcnt(#)", "ds_read_b32 v#, v# offset:#",
	},
	"gfx1200": {
		"v_add_f32 v#, s#, v#", "s_add_co_u32 s#, s#, #", "v_readfirstlane_b32 s#, v#", "v_cmp_eq_u32 vcc_lo, v#, v#", "v_cndmask_b32 v#, v#, v#, vcc_lo",
		"global_load_b32 v#, v#, s[2:3]", "s_load_b32 s#, s[4:5], #", "ds_load_b32 v#, v#", "s_wait_loadcnt #",
	},
	"gfx1250": {
		"v_add_f32 v#, s#, v#", "s_add_co_u32 s#, s#, #", "global_load_b32 v#, v#, s[2:3]", "global_store_b32 v#, v#, s[2:3]",
		"s_load_b32 s#, s[4:5], #", "s_wait_loadcnt #", "s_wait_xcnt #",
	},
	"gfx1010": {
		"global_load_dword v#, v#, s[2:3]", "ds_read_b32 v#, v#", "s_mov_b32 s#, #", "s_mov_b32 s#, #", "s_mov_b32 s#, exec_lo",
		"s_load_dword s#, s[4:5], #", "v_readfirstlane_b32 s#, v#", "v_cmpx_eq_u32 v#, v#", "v_permlane16_b32 v#, v#, #, #", "s_nop #",
	},
	"gfx1100 wave=64": {
		"v_exp_f32 v#, v#", "v_add_f32 v#, v#, v#", "v_cndmask_b32 v#, v#, v#, s[2:3]", "s_mov_b32 s#, #", "s_mov_b64 s[2:3], #",
		"s_not_b64 exec, exec", "v_cmpx_eq_u32 v#, v#", "v_permlane16_b32 v#, v#, #, #", "v_cmp_eq_u32 s[2:3], v#, v#",
	},
}

// randomKernel has labels and short branches, both ways, every few lines.
func randomKernel(random *rand.Rand, palette []string, lines int) string {
	const perBlock = 5
	var b strings.Builder
	for i := range lines {
		line := palette[random.IntN(len(palette))]
		for strings.Contains(line, "#") {
			line = strings.Replace(line, "#", fmt.Sprint(random.IntN(8)), 1)
		}
		switch {
		case i%perBlock == 0:
			fmt.Fprintf(&b, ".L%d:\n", i/perBlock)
		case random.IntN(5) == 0:
			line = fmt.Sprint("s_cbranch_scc1 .L", max(0, min((lines-1)/perBlock, i/perBlock+random.IntN(6)-2)))
		}
		b.WriteString("\t" + line + "\n")
	}
	return b.String() + "\ts_endpgm\n"
}

func eachRandomKernel(t *testing.T, test func(t *testing.T, spec, text string)) {
	for spec, palette := range palettes {
		t.Run(spec, func(t *testing.T) {
			for seed := range uint64(60) {
				if test(t, spec, randomKernel(rand.New(rand.NewPCG(seed, 0)), palette, 40)); t.Failed() {
					t.Fatalf("seed %d", seed)
				}
			}
		})
	}
}

func TestFixLeavesNothingAndWastesNothing(t *testing.T) {
	eachRandomKernel(t, func(t *testing.T, spec, text string) {
		gpu := gpuOf(t, spec)
		text = strings.ReplaceAll(text, "s_nop", "s_sleep")
		mended := fix(t, gpu, text, strict)
		if left := slices.Concat(mended.Left, check(t, gpu, mended.Text, strict)); len(left) > 0 {
			t.Errorf("%s\nstill has on line %d: %s", mended.Text, left[0].Consumer.Line, left[0].Summary())
		}
	})
}

// TestFixesAgree shuffles the instructions of all the examples, so that fixes meet each other.
func TestFixesAgree(t *testing.T) {
	for _, spec := range []string{"gfx600", "gfx908", "gfx90a", "gfx950", "gfx1010", "gfx1100 wave=64", "gfx1150 wave=64", "gfx1200", "gfx1250"} {
		gpu := gpuOf(t, spec)
		g, palette := newGraph(gpu), []string(nil)
		for _, e := range append(slices.Concat(examples, waitExamples), example{code: "s_clause 1"}) {
			_, mended := e.texts()
			for line := range strings.Lines(mended) {
				line = strings.TrimSpace(line)
				if o, err := g.assemble(line); err == nil && o.Flow == isa.Next && !setsBanks(gpu, o) && !slices.Contains(palette, line) {
					palette = append(palette, line)
				}
			}
		}
		mended := fix(t, gpu, randomKernel(rand.New(rand.NewPCG(1, 0)), palette, 3000), strict)
		lines := strings.Split(mended.Text, "\n")
		for _, f := range check(t, gpu, mended.Text, strict) {
			// No wait can stand between the two members of a clause.
			if f.Fix != nil && !slices.Contains(lines[max(0, f.Consumer.Line-4):f.Consumer.Line], "\ts_clause 1") {
				t.Errorf("%s: line %d, %s, still has an %s", spec, f.Consumer.Line, f.Consumer.Text, f.Summary())
			}
		}
	}
}

// setsBanks matches what random paths cannot have, as it would leave their registers in doubt.
func setsBanks(gpu *spec.GPU, o *op) bool {
	banks, _ := gpu.Target.SetsBanks(o.Instruction)
	return banks != [4]uint8{}
}

func TestMemosChangeNothing(t *testing.T) {
	eachRandomKernel(t, func(t *testing.T, spec, text string) {
		var results [2][]string
		for i, length := range []int{0, math.MaxInt} {
			g, _ := programGraph(load(t, text), gpuOf(t, spec))
			g.longSearch = length
			for _, f := range g.check() {
				results[i] = append(results[i], fmt.Sprint(f.Consumer.Line, f.Rule, f.Distance()))
			}
			g, _ = programGraph(load(t, text), gpuOf(t, spec))
			g.longSearch = length
			g.mend()
			for n := range g.nodes() {
				results[i] = append(results[i], n.Syntax.Text)
			}
		}
		if !slices.Equal(results[0], results[1]) {
			t.Errorf("with memos %q\nwithout %q", results[0], results[1])
		}
	})
}

// TestSearchFindsTheWorstPath compares the search with walking every path.
func TestSearchFindsTheWorstPath(t *testing.T) {
	eachRandomKernel(t, func(t *testing.T, spec, text string) {
		g, _ := programGraph(load(t, text), gpuOf(t, spec))
		g.forget()
		for n := range g.nodes() {
			for r := range g.rulesOf(n) {
				if r.clock != waitStates || r.consumer.operands == nil {
					continue
				}
				s := search{graph: g, rule: r, consumer: n}
				for i := range n.Operands {
					if s.operand = &n.Operands[i]; r.consumer.operands(n.op, s.operand) {
						s.everyPath(n.block, n.prev, trail{units: s.operand.Units, probed: true})
					}
				}
				if got := g.worst(r, n).shortfall(); got != s.worst.shortfall() {
					t.Errorf("line %d lacks %d under %s, not %d", n.source.Line, s.worst.shortfall(), r.name, got)
				}
			}
		}
	})
}

func (s *search) everyPath(b *block, n *node, t trail) {
	for ; n != nil; n = n.prev {
		if s.step(&t, n) == stop {
			return
		}
	}
	for _, pred := range b.Preds {
		s.everyPath(s.blocks[pred.Index], s.blocks[pred.Index].last, t)
	}
}

func FuzzFix(f *testing.F) {
	var targets []string
	for _, e := range slices.Concat(examples, waitExamples) {
		if !slices.Contains(targets, e.gpu) {
			targets = append(targets, e.gpu)
		}
		broken, _ := e.texts()
		f.Add(uint8(slices.Index(targets, e.gpu)), broken)
	}
	f.Fuzz(func(t *testing.T, target uint8, text string) {
		file, err := parse.Read("k.s", []byte(text), syntax.AMDGPU)
		if err != nil {
			return
		}
		p, _ := program.Load(file)
		gpu := gpuOf(t, targets[int(target)%len(targets)])
		if _, err := Check(p, gpu, strict); err != nil || file.Listing {
			return
		}
		if mended := fix(t, gpu, text, strict); len(mended.Left) == 0 {
			if left := check(t, gpu, mended.Text, withoutCounters); len(left) > 0 {
				t.Errorf("%q\nstill has %s", mended.Text, left[0].Summary())
			}
		}
	})
}

func BenchmarkHazards(b *testing.B) {
	for _, spec := range []string{"gfx942", "gfx1010", "gfx1100 wave=64"} {
		for _, lines := range []int{100, 10_000, 100_000} {
			gpu, text := gpuOf(b, spec), randomKernel(rand.New(rand.NewPCG(1, 0)), palettes[spec], lines)
			name := fmt.Sprintf("%s/%d", gpu.Target.Name, lines)
			b.Run("check/"+name, func(b *testing.B) {
				for b.Loop() {
					check(b, gpu, text, withoutCounters)
				}
			})
			b.Run("fix/"+name, func(b *testing.B) {
				for b.Loop() {
					fix(b, gpu, text, strict)
				}
			})
		}
	}
}
