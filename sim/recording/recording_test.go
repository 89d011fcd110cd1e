package recording

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	sampleHeader = Header{Arch: "x86-64", Program: "a.out", Function: "f", CPU: "znver3", Caches: []Cache{{32 << 10, 8}}}
	sampleBlocks = []Block{
		{0x1000, []Instruction{{"\x48\x03\x07", []Access{{8, Load}}}, {"\x75\xfb", nil}}, Branches},
		{0x1005, []Instruction{{"\xf3\xa4", []Access{{0, Load}, {0, Store}}}, {"\xc3", []Access{{8, Load}}}}, Returns},
		{0x2000, []Instruction{{"\x90", nil}}, FallsThrough},
	}
	sampleTouches = []Touch{0x7fff_0000_0040 | Written, 0x1000 | Executed, 0x40}
	sampleNames   = Names{[]Symbol{{Range{0x1000, 0x1008}, "f", "a.out", 0x1000}}, []Line{{"f.c", 3, "s += *p;", []Range{{0x1000, 0x1003}}}}}
)

// sample writes two windows, and returns the path of each lead-in and of each timed stretch.
func sample(t testing.TB, runs int) (file []byte, paths []Path) {
	var out bytes.Buffer
	w, random := NewWriter(&out, sampleHeader), rand.New(rand.NewPCG(1, 2))
	for i := range sampleBlocks {
		w.Define(&sampleBlocks[i])
	}
	for stretch := range 4 {
		if stretch%2 == 0 {
			w.StartWindow(sampleTouches, []Range{{2 << 20, 4 << 20}})
		} else {
			w.StartTiming()
		}
		var path Path
		for range runs {
			id, from := BlockID(random.IntN(len(sampleBlocks))), len(path.Words)
			for range sampleBlocks[id].Words() {
				path.Words = append(path.Words, random.Uint64()>>random.IntN(64))
			}
			path.Blocks = append(path.Blocks, id)
			w.Ran(id, path.Words[from:])
		}
		paths = append(paths, path)
	}
	w.Name(sampleNames)
	if err := w.Close(Ending{Ran: 7, Notes: []string{"A note."}}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), paths
}

func open(data []byte) (*File, error) { return Open("a.rec", bytes.NewReader(data), int64(len(data))) }

// readAll returns what sample does.
func readAll(f *File) (paths []Path, err error) {
	for i := range f.Windows {
		w := &f.Windows[i]
		_, failure := f.Touched(w)
		err = errors.Join(err, failure)
		for _, parts := range [][]Part{w.LeadIn, w.Timed} {
			var whole, one Path
			for _, part := range parts {
				if err = errors.Join(err, f.Path(part, &one)); err == nil {
					whole.Blocks, whole.Words = append(whole.Blocks, one.Blocks...), append(whole.Words, one.Words...)
				}
			}
			paths = append(paths, whole)
		}
	}
	return paths, err
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	data, want := sample(t, 150_000)
	f, err := open(data)
	if err != nil {
		t.Fatal(err)
	}
	got, err := readAll(f)
	if err != nil || !slices.EqualFunc(got, want, func(a, b Path) bool { return slices.Equal(a.Blocks, b.Blocks) && slices.Equal(a.Words, b.Words) }) {
		t.Errorf("the paths differ (%v)", err)
	}
	touched, _ := f.Touched(&f.Windows[1])
	if diff := cmp.Diff([]any{sampleHeader, sampleBlocks, sampleNames, sampleTouches, int64(7), false}, []any{f.Header, f.Blocks, f.Names, touched, f.Ran, f.CutOff}); diff != "" {
		t.Error(diff)
	}
	if len(f.Windows[0].Timed) < 2 {
		t.Error("the sample does not fill a frame")
	}
}

func TestACutOffFileOpensAsFarAsItGoes(t *testing.T) {
	data, want := sample(t, 20)
	opened := 0
	for length := range len(data) {
		f, err := open(data[:length])
		if err != nil {
			if opened > 0 || strings.Contains(err.Error(), "damaged") {
				t.Fatalf("at %d bytes: %v", length, err)
			}
			continue
		}
		opened++
		if got, err := readAll(f); err != nil || !f.CutOff || cmp.Diff(want[:len(got)], got) != "" {
			t.Fatalf("at %d bytes: %v, cut off %v", length, err, f.CutOff)
		}
	}
	if opened == 0 {
		t.Error("none opened")
	}
}

func TestADamagedFileIsRefused(t *testing.T) {
	data, _ := sample(t, 20)
	for at := range data {
		changed := slices.Clone(data)
		if changed[at] ^= 4; func() error { _, err := open(changed); return err }() == nil {
			t.Errorf("it opens with byte %d changed", at)
		}
	}
}

func TestAWriterStopsAtItsLimits(t *testing.T) {
	var out bytes.Buffer
	w := NewWriter(&out, sampleHeader)
	id := w.Define(&sampleBlocks[2])
	for range MaxWindows + 5 {
		w.StartWindow(nil, nil)
		w.StartTiming()
		w.Ran(id, nil)
	}
	full := w.Err()
	w.Name(sampleNames)
	if err := w.Close(Ending{}); err != nil || !errors.Is(full, ErrFull) {
		t.Fatal(err, full)
	}
	if f, err := open(out.Bytes()); err != nil || len(f.Windows) != MaxWindows || len(f.Symbols) != 1 || !strings.Contains(f.Notes[0], "limit of 1024 windows") {
		t.Errorf("%+v, %v", f, err)
	}
}

// reframed puts payloads into sound frames, so that fuzzing gets past the checksums.
func reframed(code, lines, debut, path, names []byte, count uint16) []byte {
	var out bytes.Buffer
	w := NewWriter(&out, sampleHeader)
	w.write(codeFrame, 0, code)
	w.writeJSON(windowFrame, nil)
	w.write(linesFrame, len(lines), lines)
	w.write(debutFrame, 0, debut)
	w.write(timedFrame, int(count), path)
	w.write(namesFrame, 0, names)
	return out.Bytes()
}

func FuzzReader(f *testing.F) {
	data, _ := sample(f, 5)
	code, lines, debut, path, names := []byte("\x10\x01\x01\x01\x90\x01\x08\x01"), []byte{2, 4}, []byte{0}, []byte{1, 0, 2, 2, 0, 0, 8, 8}, []byte(`{"lines":[{}]}`)
	if seed, err := open(reframed(code, lines, debut, path, names, 2)); err != nil {
		f.Fatal(err)
	} else if _, err := readAll(seed); err != nil {
		f.Fatal(err)
	}
	f.Add(data, code, lines, debut, path, names, uint16(2))
	f.Fuzz(func(t *testing.T, whole, code, lines, debut, path, names []byte, count uint16) {
		for _, data := range [][]byte{whole, reframed(code, lines, debut, path, names, count)} {
			f, err := open(data)
			if err != nil {
				continue
			}
			paths, err := readAll(f)
			for _, path := range paths {
				words := 0
				for _, id := range path.Blocks {
					words += f.Blocks[id].Words()
				}
				if err == nil && words != len(path.Words) {
					t.Fatalf("the blocks take %d words, and the path has %d", words, len(path.Words))
				}
			}
		}
	})
}
