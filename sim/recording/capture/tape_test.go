package capture

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/recording"
)

// rig is a tape with one block of ten instructions, which stores to one address.
type rig struct {
	*Tape
	file bytes.Buffer
	head Head
}

const codeAddress, blockLength = 0x400000, 10

func newRig(options Options) *rig {
	r := &rig{}
	r.Tape = NewTape(&Job{Options: options, Out: &r.file}, recording.Header{Arch: "x86-64", Program: "a.out"})
	r.Define(&recording.Block{Address: 0x1000, Instructions: []recording.Instruction{{Bytes: "\x90"}}}) // which never runs
	b := &recording.Block{Address: codeAddress, Instructions: slices.Repeat([]recording.Instruction{{Bytes: "\x90"}}, blockLength)}
	b.Instructions[0].Accesses = []recording.Access{{Size: 8, Mode: recording.Store}}
	r.head = r.Define(b)
	return r
}

// sweep runs the block on each of some lines, with padding between.
func (r *rig) sweep(from, to uint64) (records []uint64) {
	for line := from; line < to; line++ {
		records = append(records, uint64(r.head), line*recording.LineBytes, uint64(Padding(1)), 7)
	}
	return records
}

func (r *rig) close(t *testing.T) *recording.File {
	t.Helper()
	_, err := r.Close(true, func(code []recording.Range) recording.Names {
		return recording.Names{Symbols: []recording.Symbol{{Range: code[0], Name: "f"}}}
	})
	if err != nil {
		t.Fatal(err)
	}
	f, err := recording.Open("a.rec", bytes.NewReader(r.file.Bytes()), int64(r.file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if len(f.Blocks) != 1 || f.Symbols[0].Range != (recording.Range{From: codeAddress, To: codeAddress + blockLength}) {
		t.Errorf("it has %d blocks, and names %v", len(f.Blocks), f.Symbols)
	}
	return f
}

// swept returns the lines that some parts store to, which must be consecutive.
func swept(t *testing.T, f *recording.File, parts []recording.Part) (from, to uint64) {
	t.Helper()
	var path recording.Path
	for _, part := range parts {
		if err := f.Path(part, &path); err != nil {
			t.Fatal(err)
		}
		for _, address := range path.Words {
			if line := address / recording.LineBytes; to == 0 {
				from, to = line, line+1
			} else if to++; line != to-1 {
				t.Fatalf("line %d stands where %d should", line, to-1)
			}
		}
	}
	return from, to
}

func written(t *testing.T, f *recording.File, w *recording.Window) (lines []uint64) {
	t.Helper()
	touched, err := f.Touched(w)
	if err != nil {
		t.Fatal(err)
	}
	for _, touch := range touched {
		if touch&recording.Written != 0 {
			lines = append(lines, touch.Address()/recording.LineBytes)
		} else if touch != codeAddress|recording.Executed {
			t.Errorf("%#x was touched", touch)
		}
	}
	return lines
}

const first = 1 << 30 // line

func TestACallIsLedInByWhatRanJustBeforeAndWarmedByTheRest(t *testing.T) {
	r := newRig(Options{Function: "f", Skip: 1, Calls: 1, Limit: DefaultLimit})
	r.Ran(r.sweep(first, first+500_000))
	if r.Called() {
		t.Fatal("the first call was not skipped")
	}
	r.KernelUsed(64, 65, true)
	r.Ran(r.sweep(first+500_000, first+500_010))
	if !r.Called() || r.Done() {
		t.Fatal("the second call was not taken")
	}
	r.Ran(r.sweep(100, 150))
	r.RanElsewhere(r.sweep(7, 9))
	r.Huge([]recording.Range{{From: 2 << 20, To: 4 << 20}})
	r.Ran(r.sweep(150, 200))
	if r.Returned(); !r.Done() || r.Called() {
		t.Fatal("it wants more")
	}
	f := r.close(t)
	w := &f.Windows[0]
	if from, to := swept(t, f, w.Timed); from != 100 || to != 200 || f.Ran != 1000 || len(w.Huge) != 1 || f.Notes != nil {
		t.Errorf("timed lines %d to %d, with %+v and huge pages %v", from, to, f.Ending, w.Huge)
	}
	from, to := swept(t, f, w.LeadIn)
	lines := written(t, f, w)
	if n := from - first; to != first+500_010 || to-from != longestLeadIn/blockLength || len(lines) != int(n)+2 || !slices.IsSorted(lines[:n]) || !slices.Equal(lines[n:], []uint64{1, 2}) {
		t.Errorf("%d lines before a lead-in from %d to %d", len(lines), from-first, to-first)
	}
}

func TestCallsStopAtTheLimit(t *testing.T) {
	r := newRig(Options{Function: "f", Calls: 5, Limit: 2500})
	for call := uint64(1); r.Called(); call++ {
		r.Ran(r.sweep(1000*call, 1000*call+100))
		r.Returned()
	}
	f := r.close(t)
	if from, to := swept(t, f, f.Windows[2].Timed); len(f.Windows) != 3 || from != 3000 || to != 3050 || f.Ran != 0 || !strings.Contains(f.Notes[0], "first 2,500 instructions") {
		t.Errorf("%d windows, the third from %d to %d; %+v", len(f.Windows), from, to, f.Ending)
	}
}

func TestNothingIsWrittenWithoutACall(t *testing.T) {
	r := newRig(Options{Function: "f", Skip: 3, Calls: 1, Limit: DefaultLimit})
	r.Called()
	_, err := r.Close(true, nil)
	if _, ok := errors.AsType[Empty](err); !ok || r.file.Len() > 0 || err.Error() != "f was called only 1 time, and --skip passes over 3" {
		t.Errorf("%d bytes, and %v", r.file.Len(), err)
	}
}

func TestARunWithinTheLimitIsOneWindow(t *testing.T) {
	r := newRig(Options{Limit: 1_000_000})
	r.Ran(r.sweep(first, first+100_000))
	f := r.close(t)
	if from, to := swept(t, f, f.Windows[0].Timed); len(f.Windows) != 1 || from != first || to != first+100_000 || f.Ran != 1_000_000 || f.Notes != nil {
		t.Errorf("%d windows, the first from %d to %d; %+v", len(f.Windows), from-first, to-first, f.Ending)
	}
}

func TestWindowsAreSpreadEvenlyOverALongerRun(t *testing.T) {
	const limit = 96_000
	for _, length := range []uint64{9_601, 12_800, 12_801, 50_000, 777_777} {
		r := newRig(Options{Limit: limit})
		for records := range slices.Chunk(r.sweep(first, first+length), 4*123) {
			r.Ran(records)
		}
		f := r.close(t)
		var timed, stride, start, end uint64 = 0, 0, first, first
		for i := range f.Windows {
			w := &f.Windows[i]
			from, middle := swept(t, f, w.LeadIn)
			alsoMiddle, to := swept(t, f, w.Timed)
			if i == 1 {
				stride = from - start
			}
			lines := written(t, f, w)
			if middle != alsoMiddle || from != start+stride || len(lines) != int(stride) || !slices.IsSorted(lines) || i > 0 && lines[0] != start {
				t.Fatalf("of %d, window %d has %d lines and runs from %d, with a stride of %d", length, i, len(lines), from-first, stride)
			}
			timed, start, end = timed+blockLength*(to-middle), from, to
		}
		if timed > limit || timed < limit/2 || first+length-end > stride || f.Ran != int64(blockLength*length) || !strings.Contains(f.Notes[0], "spread") {
			t.Errorf("of %d, %d are timed, up to %d; %+v", length, timed, end-first, f.Ending)
		}
	}
}

func TestLinesComeOutInTheOrderOfTheirLastUse(t *testing.T) {
	l, random := new(lines), rand.New(rand.NewPCG(1, 2))
	for _, clock := range []uint32{0, math.MaxUint32 - 1000} {
		var want []recording.Touch
		l.clock = clock
		for range 10_000 {
			// Few sets have more lines than ways, though every address here is a multiple of the table's size.
			address := random.Uint64N(300)<<28 | random.Uint64N(4)*recording.LineBytes
			touch := recording.Touch(address) | recording.Touch(random.IntN(40)/38)
			l.touchRange(address+9, 4, touch&flags)
			if i := slices.IndexFunc(want, func(t recording.Touch) bool { return t.Address() == address }); i >= 0 {
				touch |= want[i]
				want = slices.Delete(want, i, i+1)
			}
			want = append(want, touch)
		}
		if got := l.take(900); !slices.Equal(got, want[len(want)-900:]) {
			t.Errorf("from time %d, the newest are\n%x, not\n%x", clock, got[890:], want[len(want)-10:])
		}
	}
}
