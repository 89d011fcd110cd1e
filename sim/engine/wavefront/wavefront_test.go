package wavefront_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/explain"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/simtest"
)

const sum = `top:
	global_load_dword v1, v0, s[0:1]
	global_load_dword v2, v0, s[2:3]
	v_add_u32 v0, 256, v0
	s_waitcnt vmcnt(1)
	v_add_f32 v3, v3, v1
	s_waitcnt vmcnt(0)
	v_add_f32 v3, v3, v2
	s_cbranch_scc1 top
`

func j(t testing.TB, cpu, text string, iterations int64, settings ...string) *job.Repetition {
	t.Helper()
	w, err := job.Open("k.s", []byte(text), job.Options{CPU: cpu, Settings: settings, Iterations: iterations})
	if err != nil {
		t.Fatal(err)
	}
	j, err := w.Repeat(w.Regions[0])
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func start(t testing.TB, j *job.Repetition) sim.Engine {
	t.Helper()
	e, err := j.Start(nil)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// timeline gives each record's cycle of issue, and its waits.
func timeline(t *testing.T, j *job.Repetition) (rows []string) {
	t.Helper()
	e := start(t, j)
	for _, r := range simtest.Check(t, e) {
		row := fmt.Sprint(r.Stages[0].At)
		for _, w := range r.Waits {
			row += fmt.Sprintf(" %d×%s:%s#%d", w.To-w.From, w.Cause, e.Info().Things[w.On].Name, w.By)
		}
		rows = append(rows, strings.TrimSpace(row+" "+r.Note))
	}
	return rows
}

func TestTimelines(t *testing.T) {
	const write, read = "v_readfirstlane_b32 s2, v0\n", "global_load_dword v1, v0, s[2:3]\n"
	for _, c := range []struct {
		name, cpu, text string
		settings, want  []string
	}{
		{"each wait is held by its own load", "gfx900", sum, []string{"latency.vmem=20", "line.3.latency=30"},
			[]string{"0", "1", "2", "20 17×memory:vmcnt#0", "21", "31 9×memory:vmcnt#1", "32", "33"}},
		{"loads complete in order", "gfx900", sum, []string{"latency.vmem=20", "line.2.latency=30"},
			[]string{"0", "1", "2", "30 27×memory:vmcnt#0", "31", "32", "33", "34"}},
		{"a what-if lifts a wait", "gfx900", sum, []string{"line.5.ready=true", "line.7.ready=true"},
			[]string{"0", "1", "2", "3", "4", "5", "6", "7"}},
		{"an s_nop names its hazard", "gfx900", write + "s_nop 4\n" + read, nil,
			[]string{"0", "1 5×hazard:hazard valu-sgpr-vmem#0", "6"}},
		{"an s_nop with none", "gfx900", "s_nop 1\ns_mov_b32 s0, 0\n", nil, []string{"0 2×hazard:s_nop#-1", "2"}},
		{"nothing stalls for an unmet hazard", "gfx900", write + read, []string{"line.1.latency=9"},
			[]string{"0", "1 unmet hazard valu-sgpr-vmem on s2 from line 1 (wait states: 5 needed, 0 present)"}},
		{"nor for a load", "gfx900", read + "v_not_b32 v2, v1\n", nil,
			[]string{"0", "1 unmet hazard missing-wait on v1 from line 1 (it needs s_waitcnt vmcnt(0))"}},
		{"but it does for an ALU result", "gfx1030", "v_not_b32 v1, v0\nv_not_b32 v2, v1\n", nil, []string{"0", "5 4×register:v1#0"}},
		{"wave64 takes two passes", "gfx1030", "v_not_b32 v1, v0\nv_not_b32 v2, v0\n", []string{"wave=64"}, []string{"0", "2 1×unit:VALU#0"}},
		{"the end waits for stores", "gfx1200", "global_store_b32 v0, v1, s[0:1]\ns_endpgm\n", []string{"latency.vmem=9"}, []string{"0", "9 8×memory:storecnt#0"}},
	} {
		if got := timeline(t, j(t, c.cpu, c.text, 1, c.settings...)); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestFullCounterStalls(t *testing.T) {
	rows := timeline(t, j(t, "gfx900", "ds_write_b32 v0, v1\n", 16, "latency.lds=40"))
	if got, want := rows[15], "40 25×buffer:lgkmcnt counter#0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTablesShowWhatHoldsAWait(t *testing.T) {
	e := start(t, j(t, "gfx900", sum, 1))
	if err := e.Advance(10, func(*sim.Record) {}); err != nil {
		t.Fatal(err)
	}
	tables := e.Tables()
	if got := tables[0].Rows[0].Cells[1]; got != "waits for vmcnt (#0)" {
		t.Errorf("the wave %s", got)
	}
	if vmcnt := tables[1]; vmcnt.Title != "vmcnt" || vmcnt.Used != 2 || !slices.Equal(vmcnt.Rows[0].Cells[:3], []string{"1", "71", "#3"}) {
		t.Errorf("got %+v", vmcnt)
	}
}

func TestWavesHideLatency(t *testing.T) {
	// One wave: 80 for the first load, 4 more instructions and 8 for the branch. Several lose
	// a little to each other.
	for waves, want := range map[int]float64{1: 92, 2: 46, 4: 23, 8: 11.5} {
		a, err := explain.Analyse(context.Background(), j(t, "gfx900", sum, 100, fmt.Sprint("waves=", waves)), nil)
		if err != nil || a.Pace < want || a.Pace > want+1 || a.Verdict[0].Name != "vmcnt" {
			t.Errorf("%d waves take %v cycles an iteration, %v; want %v (%v)", waves, a.Pace, a.Verdict, want, err)
		}
	}
}

func randomLoop(random *rand.Rand, lines int) string {
	palette := []string{
		"global_load_dword v#, v#, s[0:1]", "flat_load_dword v#, v[0:1]", "ds_read_b32 v#, v#", "s_load_dword s#, s[0:1], 0",
		"s_waitcnt vmcnt(#)", "s_waitcnt lgkmcnt(0)", "s_nop #", "v_exp_f32 v#, v#", "v_fma_f32 v#, v#, s#, v#", "s_add_u32 s#, s#, 1",
		"v_readfirstlane_b32 s#, v#", "v_mfma_f32_16x16x4_f32 v[0:3], v#, v#, v[0:3]",
	}
	text := "top:\n"
	for range lines {
		line := palette[random.IntN(len(palette))]
		for strings.Contains(line, "#") {
			line = strings.Replace(line, "#", fmt.Sprint(random.IntN(6)), 1)
		}
		text += line + "\n"
	}
	return text + []string{"s_cbranch_scc1 top\n", "s_endpgm\n", ""}[random.IntN(3)]
}

func TestRandomLoops(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := randomLoop(random, 1+random.IntN(12))
		j := j(t, "gfx942", text, 9, fmt.Sprint("waves=", 1+random.IntN(4)), "latency.vmem=12")
		if records := simtest.Check(t, start(t, j)); len(records) != 9*len(j.Path.Code) {
			t.Fatalf("%d records of\n%s", len(records), text)
		}
		// An analysis skips whole periods, by the fingerprints.
		j = j.Repeated(400)
		e := start(t, j)
		e.Advance(math.MaxInt32, func(*sim.Record) {})
		if a, err := explain.Analyse(context.Background(), j, nil); err != nil || a.Total.To != e.Now() {
			t.Fatalf("seed %d: the run takes %d cycles, and its analysis %d (%v)\n%s", seed, e.Now(), a.Total.To, err, text)
		}
	}
}

func BenchmarkAdvance(b *testing.B) {
	for name, text := range map[string]string{"small": sum, "large": randomLoop(rand.New(rand.NewPCG(1, 0)), 2000)} {
		for _, waves := range []string{"waves=1", "waves=8"} {
			b.Run(name+"/"+waves, func(b *testing.B) {
				e, records := start(b, j(b, "gfx942", text, job.MaxIterations, waves)), 0
				for b.Loop() {
					e.Advance(e.Now()+1000, func(*sim.Record) { records++ })
				}
				b.ReportMetric(float64(records)/b.Elapsed().Seconds(), "instructions/s")
			})
		}
	}
}
