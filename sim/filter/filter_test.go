package filter_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/filter"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
)

const realLoop = `.L:	movzbl 8(%rsi), %eax
	and $7, %al
	vmulps %ymm0, %ymm1, %ymm1
	vaddss %xmm1, %xmm2, %xmm2
	divl %ecx
	jne .L
`

const classroomLoop = `	li $t0, 6
L:	lw $t1, 0($zero)
	add $t2, $t1, $t1
	addi $t0, $t0, -1
	bnez $t0, L
	mul $t3, $t2, $t2
`

func simulate(t testing.TB, text string, options job.Options) sim.Source {
	t.Helper()
	w, err := job.Open("f.s", []byte(text), options)
	if err != nil {
		t.Fatal(err)
	}
	var region *program.Region
	if !w.Executes {
		region = w.Regions[0]
	}
	job, err := w.Workload(region)
	if err != nil {
		t.Fatal(err)
	}
	run, err := job.Run(nil)
	if err != nil {
		t.Fatal(err)
	}
	run.Extend(context.Background())
	return run
}

func realRun(t testing.TB) sim.Source {
	return simulate(t, realLoop, job.Options{CPU: "skylake", Iterations: 8, LikeLLVMMCA: true})
}

func classroomRun(t testing.TB) sim.Source {
	return simulate(t, classroomLoop, job.Options{CPU: "five-stage"})
}

// selected returns the numbers of the records among the first n that an expression selects.
func selected(t *testing.T, source sim.Source, expression string, n int) (seqs []int) {
	t.Helper()
	f, err := filter.Compile(expression, source.Info())
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range source.Records(0, n) {
		if f.Match(&r) {
			seqs = append(seqs, int(r.Seq))
		}
	}
	return seqs
}

func TestTermsOnARealCore(t *testing.T) {
	source := realRun(t)
	for expression, want := range map[string][]int{
		"":                             {0, 1, 2, 3, 4, 5, 6},
		"MULPS":                        {2},
		"8(%rsi)":                      {0, 6},
		`"%xmm1,  %xmm2"`:              {3},
		"op:v*":                        {2, 3},
		"op:and,div?":                  {1, 4},
		"op:and and line:2":            {1},
		"reg:xmm1":                     {2, 3},
		"reg:%AH":                      {0, 4, 6},
		"reg:rdx":                      {4},
		"line:2-3 or line:6..":         {1, 2, 5},
		"line<=2 line != 1":            {1},
		"iter:1":                       {6},
		"seq:..1 || seq > 5":           {0, 1, 6},
		"not op:v* and not seq:0..4":   {5, 6},
		"!(op:v* | seq<2) & iter:0":    {4, 5},
		"op:jne or op:v* and line:3":   {2, 5},
		"(op:jne OR op:v*) AND line:3": {2},
		"unit:port23 iter:0":           {0},
		"stall: register seq<4":        {1, 3},
		"wait>=3 seq<4":                {1, 3},
		"cycle:0":                      {0, 1, 2, 3, 4},
		"squashed":                     nil,
	} {
		if diff := cmp.Diff(want, selected(t, source, expression, 7)); diff != "" {
			t.Errorf("%s: %s", expression, diff)
		}
	}
}

func TestTermsOnAClassroomMachine(t *testing.T) {
	source := classroomRun(t)
	for expression, want := range map[string][]int{
		"RAW":              {2, 4},
		"hazard:raw op:b*": {4},
		"squashed":         {5},
		"stall:control":    {6},
		"op:li":            {0},
		"reg:$9":           {1, 2, 6},
		"writes:$9":        {1, 6},
		"reg:zero op:lw":   {1, 6},
	} {
		if diff := cmp.Diff(want, selected(t, source, expression, 7)); diff != "" {
			t.Errorf("%s: %s", expression, diff)
		}
	}
}

func TestTermsOnATrace(t *testing.T) {
	r := &sim.Record{Slot: -1, Inst: &program.Instruction{Text: "0x1000: add r1, r12, r3"}}
	for expression, want := range map[string]bool{"op:add": true, "op:0x*": false, "0x1000": true, "reg:r12": true, "reg:r2": false} {
		if f, err := filter.Compile(expression, new(sim.Info)); err != nil || f.Match(r) != want {
			t.Errorf("%s: %v; want %v", expression, err, want)
		}
	}
	r.Inst.Text = "0x1000.1: ADD_R_I : limm t1, 0x1"
	if f, err := filter.Compile("op:add_* op:limm", new(sim.Info)); err != nil || !f.Match(r) {
		t.Errorf("a gem5 micro-op is not found by both its names: %v", err)
	}
}

func TestErrors(t *testing.T) {
	info := realRun(t).Info()
	for _, c := range []struct {
		expression    string
		column        int
		message, hint string
	}{
		{"op:add stal:unit", 8, `no key "stal"`, "did you mean stall?"},
		{"stall:regsiter", 7, "no cause", "did you mean register?"},
		{"stall:zzzzzz", 7, "no cause", "choose from any, register"},
		{"reg:xmn1", 5, "no register", "did you mean xmm1?"},
		{"unit:Prot5", 6, "no unit", "did you mean Port5?"},
		{"wait>x", 6, "cannot be", "wait>3"},
		{"iter:5..3", 6, "cannot be", "iter:3..5"},
		{"op>3", 4, "cannot be", "op:v*"},
		{"and", 1, "unexpected", "op:and"},
		{"(op:add", 8, "missing", ""},
		{"op:add)", 7, "unexpected", ""},
		{"op:add or", 10, "ends too soon", ""},
		{"wait>", 6, "ends too soon", ""},
		{`x "a b`, 3, "never closed", ""},
		{strings.Repeat("(", 5000), 1, "limit", ""},
	} {
		_, err := filter.Compile(c.expression, info)
		fault, ok := errors.AsType[*syntax.Error](err)
		if !ok || fault.Column != c.column || !strings.Contains(fault.Message, c.message) || !strings.Contains(fault.Hint, c.hint) {
			t.Errorf("%.40s: got %.200v", c.expression, err)
		}
	}
}

// checkSkipping holds that neither MayMatch nor MatchCode hides a record that matches.
func checkSkipping(t interface{ Fatalf(string, ...any) }, source sim.Source, f *filter.Filter) {
	for _, interval := range source.Intervals() {
		for _, r := range source.Records(interval.First, int(interval.Next-interval.First)) {
			if f.Match(&r) && (!f.MayMatch(interval) || !f.MatchCode(int(r.Slot))) {
				t.Fatalf("%s matches #%d, which would be skipped", f, r.Seq)
			}
		}
	}
}

func TestSkippingNeverHidesAMatch(t *testing.T) {
	terms := strings.Fields(`squashed stalled RAW control stall:register stall:unit stall:branch stall:buffer op:*mul* line:2..3
		iter:0 iter:2..3 iter>4 seq:5..9 seq>20 cycle:3 cycle:40..60 cycle>100 wait:0 wait:1 wait>3 wait>40`)
	for _, source := range []sim.Source{
		realRun(t),
		classroomRun(t),
		simulate(t, realLoop, job.Options{CPU: "skylake", Iterations: 8}),
		simulate(t, classroomLoop, job.Options{CPU: "tomasulo-rob"}),
		simulate(t, "global_load_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(0)\nv_mul_f32 v1, v1, v1", job.Options{CPU: "gfx90a", Iterations: 8, Settings: []string{"waves=4"}}),
	} {
		terms := slices.Clone(terms)
		for _, thing := range source.Info().Things {
			if thing.Kind != sim.Register {
				terms = append(terms, `unit:"`+thing.Name+`"`)
			}
		}
		var expression *rapid.Generator[string]
		expression = rapid.Custom(func(t *rapid.T) string {
			switch form := rapid.SampledFrom([]string{"", "", "", "not", "and", "or"}).Draw(t, "form"); form {
			case "":
				return rapid.SampledFrom(terms).Draw(t, "term")
			case "not":
				return "not " + expression.Draw(t, "operand")
			default:
				return "(" + expression.Draw(t, "left") + " " + form + " " + expression.Draw(t, "right") + ")"
			}
		})
		rapid.Check(t, func(t *rapid.T) {
			if f, err := filter.Compile(expression.Draw(t, "expression"), source.Info()); err == nil {
				checkSkipping(t, source, f)
			} else if !strings.Contains(err.Error(), "limit") {
				t.Fatal(err)
			}
		})
	}
}

func TestSummariesRuleOutWhatCannotMatch(t *testing.T) {
	source := realRun(t)
	for _, expression := range []string{"squashed", "stall:cache", "wait>9999", "seq>9999", "iter:9", "cycle:9999", "op:nop", "op:movzbl stall:register", "not seq:0.."} {
		if f, _ := filter.Compile(expression, source.Info()); f.MayMatch(source.Total()) {
			t.Errorf("%s is not ruled out", expression)
		}
	}
	f, _ := filter.Compile("op:v* and wait>3", source.Info())
	if f.MatchCode(0) || !f.MatchCode(2) {
		t.Error("the code is not chosen by its mnemonics")
	}
}

func FuzzCompile(f *testing.F) {
	for _, term := range filter.Terms() {
		f.Add("not (" + term.Example + ` or "a b") st(1)`)
	}
	source := realRun(f)
	f.Fuzz(func(t *testing.T, expression string) {
		compiled, err := filter.Compile(expression, source.Info())
		if err == nil {
			checkSkipping(t, source, compiled)
		} else if fault, ok := errors.AsType[*syntax.Error](err); !ok || fault.Column > len(fault.Source)+1 {
			t.Fatalf("%#v", err)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	source := realRun(b)
	f, _ := filter.Compile("stall:register and (op:v* or reg:rax) and wait>3", source.Info())
	records := source.Records(0, 48)
	for i := 0; b.Loop(); i++ {
		f.Match(&records[i%len(records)])
	}
}
