package trace

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/pipescope/pipescope/sim"
)

// smallKanata is written with | for tabs.
var smallKanata = strings.ReplaceAll(`Kanata|0004
C=|-1
C|1
I|0|0|0
L|0|0|1000: ld a0,\n0(a1)
L|0|1|a tooltip
S|0|0|F
C|1
S|0|0|X
I|1|4|0
L|1|0|1004: add
L|1|0| a0, a0, a2
S|1|0|F
C|1
S|1|0|Rn
S|1|1|stl
W|1|0|0
I|2|8|0
S|2|0|F
C|2
E|1|1|stl
S|1|0|X
R|0|0|0
R|2|0|1
L|2|0|late
C|1
R|1|1|0
`, "|", "\t")

const smallO3 = `info: Entering event queue
O3PipeView:fetch:2000:0x00400004:1:8:  ld t1, DS:[rax]
O3PipeView:decode:2500
O3PipeView:rename:0
O3PipeView:dispatch:0
O3PipeView:issue:0
O3PipeView:complete:0
O3PipeView:retire:0:store:0
   3000: system.cpu.rename: something else
O3PipeView:fetch:1500:0x00400000:0:7:sd a0, 0(sp)
O3PipeView:decode:2000
O3PipeView:rename:2500
O3PipeView:dispatch:3000
O3PipeView:issue:4000
O3PipeView:complete:4500
O3PipeView:retire:5000:store:6100
`

func open(data []byte) (*Trace, error) {
	return Open("log", io.NopCloser(bytes.NewReader(data)), int64(len(data)))
}

func readAll(t testing.TB, data []byte) *Trace {
	t.Helper()
	trace, err := open(data)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { trace.Close() })
	trace.Extend(context.Background())
	return trace
}

func sketch(trace *Trace, from sim.Seq, n int) (rows []string) {
	info := trace.Info()
	for _, r := range trace.Records(from, n) {
		row := r.Inst.Text + " |"
		for i, entry := range r.Stages {
			if entry.At != sim.Never {
				row += fmt.Sprint(" ", info.Stages[i].Name, "@", entry.At)
			}
		}
		row += fmt.Sprint(" end@", r.End)
		for _, w := range r.Waits {
			row += fmt.Sprintf(" %v:%s[%d,%d)", w.Cause, info.Things[w.On].Name, w.From, w.To)
		}
		for _, p := range r.Producers {
			row += fmt.Sprint(" after#", p.Seq)
		}
		if r.Squashed {
			row += " squashed"
		}
		if r.Unfinished {
			row, r.Note = row+" unfinished", ""
		}
		rows = append(rows, strings.TrimSpace(row+" "+r.Note))
	}
	return rows
}

func compressed(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	w.Write(data)
	w.Close()
	return b.Bytes()
}

func zstdOf(data []byte) []byte {
	w, _ := zstd.NewWriter(nil)
	return w.EncodeAll(data, nil)
}

func TestSmallLogs(t *testing.T) {
	for log, want := range map[string][]string{
		smallKanata: {
			"1000: ld a0, 0(a1) | F@0 X@1 end@4",
			"1004: add a0, a0, a2 | F@1 Rn@2 X@4 end@5 unknown:stl[2,4) after#0",
			"late | F@2 end@4 squashed",
		},
		smallO3: {
			"0x00400000: sd a0, 0(sp) | fetch@3 decode@4 rename@5 dispatch@6 issue@8 complete@9 retire@10 store@12 end@13",
			"0x00400004.1: ld t1, DS:[rax] | fetch@4 decode@5 end@6 squashed",
		},
		"Kanata\t0004\nI\t7\t0\t0\nS\t7\t0\tF\nC\t1\nS\t7\t0\tX\nC\t1\nS\t7\t0\tM\nC\t1\nS\t7\t0\tX\nC\t1\nR\t7\t0\t0\n": {
			"(id 7) | F@0 X@3 M@2 end@4 replayed: it passed X more than once",
		},
	} {
		for form, data := range map[string][]byte{
			"plain":            []byte(log),
			"gzip":             compressed([]byte(log)),
			"zstd":             zstdOf([]byte(log)),
			"pzstd":            append([]byte("\x50\x2a\x4d\x18\x04\x00\x00\x00size"), zstdOf([]byte(log))...),
			"carriage returns": []byte(strings.ReplaceAll(log, "\n", "\r")),
			"blank lines":      []byte("\n" + strings.ReplaceAll(log, "\n", "\n\n")),
			"padded":           []byte(strings.NewReplacer("\t0\t", "\t  0\t", ":0\n", ":  0\n").Replace(log)),
			"from Windows":     []byte("\ufeff" + strings.ReplaceAll(log, "\n", "\r\n")),
			"no final line":    []byte(strings.TrimSuffix(log, "\n")),
		} {
			if !Is(data) {
				t.Errorf("%s: not taken for a log", form)
			}
			trace := readAll(t, data)
			if diff := cmp.Diff(want, sketch(trace, 0, 10)); diff != "" {
				t.Errorf("%s: %s", form, diff)
			}
			if err := trace.Extent().Err; err != sim.ErrFinished {
				t.Errorf("%s: ended with %v", form, err)
			}
		}
	}
}

func TestTimePerStage(t *testing.T) {
	total := readAll(t, []byte(smallKanata)).Total()
	if diff := cmp.Diff([]int64{2, 2, 4}, total.StageCycles); diff != "" {
		t.Error(diff)
	}
	if total.Squashed != 1 || total.Waited[sim.Unknown] != 2 || total.To != 5 {
		t.Errorf("total is %+v", total)
	}
}

// longKanata writes a log in which instruction i is fetched in cycle i, depends on the one
// 100 before, and retires in cycle i+3.
func longKanata(w io.Writer, n int) {
	fmt.Fprint(w, "Kanata\t0004\nC=\t0\n")
	for i := range n + 3 {
		if i < n {
			fmt.Fprintf(w, "I\t%d\t0\t0\nL\t%[1]d\t0\t%x: add r%d\nS\t%[1]d\t0\tF\n", i, 4096+i%300*4, i%32)
		}
		if i >= 100 && i < n {
			fmt.Fprintf(w, "W\t%d\t%d\t0\n", i, i-100)
		}
		if i >= 1 && i <= n {
			fmt.Fprintf(w, "S\t%d\t0\tX\n", i-1)
		}
		if i >= 3 {
			fmt.Fprintf(w, "R\t%d\t0\t0\n", i-3)
		}
		fmt.Fprint(w, "C\t1\n")
	}
}

func longLog(n int) []byte {
	var b bytes.Buffer
	longKanata(&b, n)
	return b.Bytes()
}

func TestLongLogIsIndexedAndSought(t *testing.T) {
	const n = 10000
	trace, err := open(longLog(n))
	if err != nil {
		t.Fatal(err)
	}
	defer trace.Close()
	if extent := trace.Extent(); extent.Records != sampleSize || extent.Err != nil || extent.Progress <= 0 {
		t.Fatalf("on opening, the extent is %+v", extent)
	}
	done := make(chan struct{})
	go func() { trace.Extend(context.Background()); close(done) }()
	trace.Records(sampleSize-5, 10)
	trace.Total()
	<-done
	if extent := trace.Extent(); extent != (sim.Extent{End: n + 2, Records: n, Progress: 1, Err: sim.ErrFinished}) {
		t.Fatalf("the extent is %+v", extent)
	}
	for _, i := range []int{n - 1, 1023, 1024, 5000, 100} {
		want := fmt.Sprintf("%x: add r%d | F@%d X@%d end@%d after#%d", 4096+i%300*4, i%32, i, i+1, i+3, i-100)
		if got := sketch(trace, sim.Seq(i), 1); got[0] != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got := trace.SeqAt(sim.Cycle(i)); got != sim.Seq(i-2) {
			t.Errorf("SeqAt(%d) = %d", i, got)
		}
	}
	checkInvariants(t, trace)
}

func TestStageFirstSeenAfterTheSample(t *testing.T) {
	log := append(longLog(sampleSize+100), "I\t99999\t0\t0\nS\t99999\t0\tF\nC\t1\nS\t99999\t0\tnew\nR\t99999\t0\t0\n"...)
	if got := sketch(readAll(t, log), sampleSize+100, 1); !strings.Contains(got[0], " other@") {
		t.Error(got)
	}
}

func TestInstructionThatNeverRetires(t *testing.T) {
	log := bytes.Replace(longLog(MaxInFlight+10), []byte("R\t0\t0\t0\n"), nil, 1)
	trace := readAll(t, log)
	if got := trace.Records(0, 1)[0].Note; !strings.Contains(got, "limit") || trace.Extent().Records != MaxInFlight+10 || trace.Total().Instructions() != MaxInFlight+9 {
		t.Errorf("note %q, extent %+v", got, trace.Extent())
	}
}

func TestWhatIsNotALog(t *testing.T) {
	for _, text := range []string{"", "Kanata:\n\tret\n", "# O3PipeView:fetch:\n", "1: system.exit:\n", "/*\n 500: system.cpu.fetch: x\n*/\nret\n", "\x7fELF\n" + smallO3[:50]} {
		if _, err := open([]byte(text)); err == nil || Is([]byte(text)) {
			t.Errorf("%q is taken for a log", text)
		}
	}
	for _, text := range []string{"Kanata\t0004\n", "\x1f\x8b", "\x28\xb5\x2f\xfd", string(compressed([]byte("nop\n"))), "  500: system.cpu.fetch: idle\n"} {
		if _, err := open([]byte(text)); !Is([]byte(text)) || err == nil || errors.Is(err, sim.ErrFinished) {
			t.Errorf("%q, which has no instructions, gives %v", text, err)
		}
	}
}

func checkInvariants(t *testing.T, trace *Trace) {
	info, extent := trace.Info(), trace.Extent()
	cycle, seq := info.FirstCycle, sim.Seq(0)
	for _, s := range trace.Intervals() {
		if s.From != cycle || s.First != seq || s.To < s.From {
			t.Fatalf("interval %+v does not start at cycle %d and record %d", s, cycle, seq)
		}
		cycle, seq = s.To, s.Next
	}
	if cycle != extent.End || seq != extent.Records {
		t.Fatalf("the intervals end at cycle %d and record %d of %+v", cycle, seq, extent)
	}
	for _, r := range trace.Records(0, int(extent.Records)) {
		if r.Begin() < 0 || r.Begin() >= r.End || r.End > extent.End || strings.ContainsAny(r.Inst.Text, "\x1b\r\n") {
			t.Fatalf("record %+v in %+v", r, extent)
		}
		var last sim.Cycle
		for _, w := range r.Waits {
			if w.From < last || w.To > r.End || info.Things[w.On].Kind != sim.Unknown {
				t.Fatalf("wait %+v of %+v", w, r)
			}
			last = w.To
		}
		for _, p := range r.Producers {
			if p.Seq < 0 || p.Seq >= r.Seq {
				t.Fatalf("producer %d of %d", p.Seq, r.Seq)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(smallKanata))
	f.Add([]byte(smallO3))
	f.Add([]byte("Kanata\t0004\nI\t1\t0\t0\nC\t999999999999999999\nC\t999999999999999999\nI\t1\t0\t0\nW\t1\t0\t0\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		trace, err := open(data)
		if err != nil {
			return
		}
		defer trace.Close()
		trace.Extend(context.Background())
		checkInvariants(t, trace)
	})
}

func BenchmarkIndex(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			log := longLog(n)
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				readAll(b, log)
			}
		})
	}
}

func BenchmarkSeek(b *testing.B) {
	const n = 100_000
	trace := readAll(b, longLog(n))
	var cycle sim.Cycle
	for b.Loop() {
		cycle = (cycle + 7919) % n
		trace.Records(trace.SeqAt(cycle), 50)
	}
}
