package report

import (
	"encoding/json"
	"encoding/xml"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
)

func pictureAt(cycle sim.Cycle) Options { return Options{Format: "svg", Picture: &cycle} }

type drawing struct {
	Text  []string   `xml:"g>text"`
	Wires []struct{} `xml:"g>polyline"`
	Heads []struct{} `xml:"g>polygon"`
	Boxes []struct{} `xml:"g>rect"`
	Title string     `xml:"text"`
}

func TestAPictureIsDrawnWithLinesAndItsTextStaysText(t *testing.T) {
	s := hostileSubject(t)
	s.info().Code[0].Text = "<img src=x>&"
	out := written(t, s, pictureAt(3))
	var d drawing
	if err := xml.Unmarshal([]byte(out), &d); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"<img src=x>&", "ALUSrc=1", "Forwarding unit"} {
		if !slices.Contains(d.Text, want) {
			t.Errorf("%q lacks %q", d.Text, want)
		}
	}
	if len(d.Wires) < 40 || len(d.Heads) < 40 || len(d.Boxes) < 20 || !strings.HasSuffix(d.Title, "on five-stage, cycle 3") {
		t.Errorf("%q has %d wires, %d arrowheads and %d boxes", d.Title, len(d.Wires), len(d.Heads), len(d.Boxes))
	}
	if i := strings.IndexFunc(out, func(r rune) bool { return r == 0x1b || '─' <= r && r <= '▿' }); i >= 0 {
		t.Errorf("it has %.1q", out[i:])
	}
}

var update = flag.Bool("update", false, "rewrite the picture in the docs")

func TestGoldenPicture(t *testing.T) {
	const path = "../../docs/images/datapath.svg"
	const source = ".data\nv: .word 20, 3\n.text\nmain: la a0, v\nlw t0, 0(a0)\nlw t1, 4(a0)\naddi t2, t0, 1\nsub t3, t2, t1\nsw t3, 0(a0)\nor t4, t0, t1\n"
	got := written(t, subject(t, "forward.s", source), pictureAt(8))
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%s is out of date (%v); -update rewrites it", path, err)
	}
}

func TestALongTitleDoesNotShrinkThePicture(t *testing.T) {
	width := func(name string) string {
		_, box, _ := strings.Cut(written(t, subject(t, name, loadUse), pictureAt(3)), `viewBox="0 0 `)
		return strings.Fields(box)[0]
	}
	if short, long := width("a.s"), width(strings.Repeat("week one ", 20)+".s"); short != long {
		t.Errorf("the picture is %s wide, and %s under a long title", short, long)
	}
}

func TestAWorksheetSaysHowOperandsArrive(t *testing.T) {
	for settings, want := range map[string]string{
		"":                        "Results are forwarded.",
		"# @set forwarding=false": "no forwarding, but ID can read a register in the cycle",
		"# @set forwarding=false\n# @set split_cycle=false": "no forwarding, and ID can read a register only after",
	} {
		sheet := written(t, subject(t, "a.s", "# @pipescope 1\n"+settings+"\n"+loadUse), Options{Format: "markdown", Blank: true})
		if !strings.Contains(sheet, want) {
			t.Errorf("the worksheet lacks %q:\n%s", want, sheet)
		}
	}
}

func TestAPictureRefusesWhatItCannotDraw(t *testing.T) {
	s := subject(t, "a.s", loadUse)
	html, blank := pictureAt(3), pictureAt(3)
	html.Format, blank.Blank = "html", true
	for want, o := range map[string]Options{"its first is 1": pictureAt(0), "no cycle 9999; its last is": pictureAt(9999), "not html": html, "--blank": blank} {
		if err := Write(io.Discard, []*Subject{s}, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func pageOf(t *testing.T, s *Subject, o Options) (page pageData, size int) {
	out := written(t, s, o)
	_, data, _ := strings.Cut(out, `type="application/json">`)
	data, _, _ = strings.Cut(data, "</script>")
	if err := json.Unmarshal([]byte(data), &page); err != nil {
		t.Fatal(err)
	}
	return page, len(data)
}

func TestThePageHasTheMachineInEachCycle(t *testing.T) {
	s := subject(t, "a.s", loadUse)
	page, _ := pageOf(t, s, Options{Format: "html", Cycles: &Range{2, 6}})
	if len(page.Machine.Frames) != 5 {
		t.Fatalf("it has %d frames", len(page.Machine.Frames))
	}
	for i, data := range page.Machine.Frames {
		var frame pageFrame
		if err := json.Unmarshal(data, &frame); err != nil {
			t.Fatal(err)
		}
		slide := written(t, s, pictureAt(sim.Cycle(2+i)))
		for _, index := range slices.Concat(frame.Shapes, frame.Named) {
			var shape string
			if err := json.Unmarshal(page.Machine.Pieces[index], &shape); err != nil || !strings.Contains(slide, shape) {
				t.Fatalf("the slide of cycle %d lacks %s (%v)", 2+i, shape, err)
			}
		}
		if len(frame.Named) == 0 || len(frame.Tables) == 0 {
			t.Errorf("cycle %d has %d instructions and %d tables", 2+i, len(frame.Named), len(frame.Tables))
		}
	}
}

// bulky is a source each of whose cycles has a large table of its own.
type bulky struct{ sim.Source }

func (bulky) Tables(cycle sim.Cycle) []sim.Table {
	return []sim.Table{{Rows: []sim.Row{{Cells: []string{strings.Repeat("x", MaxPageMachineBytes/3+int(cycle))}}}}}
}

func TestThePagesMachineIsBounded(t *testing.T) {
	s := subject(t, "a.s", loadUse)
	s.Source = bulky{s.Source}
	page, size := pageOf(t, s, Options{Format: "html"})
	if notes := strings.Join(page.Notes, " "); len(page.Machine.Frames) != 2 || size > MaxPageMachineBytes || !strings.Contains(notes, "shown to cycle 2") {
		t.Errorf("it has %d frames in %d bytes, and says %q", len(page.Machine.Frames), size, notes)
	}
}

func TestAPictureOfACacheOrAPredictor(t *testing.T) {
	const loop = "# @pipescope 1\n# @set dcache.size=64 branch.predictor=2-bit\n.data\nv: .word 1\n.text\nla a0, v\nli t0, 9\nl: lw t1, 0(a0)\naddi t0, t0, -1\nbnez t0, l\n"
	s, o := subject(t, "a.s", loop), pictureAt(40)
	for part, want := range map[string]string{"dcache": ">compulsory 1<", "predictor": ">strongly<"} {
		if o.Of = part; !strings.Contains(written(t, s, o), want) {
			t.Errorf("the picture of %s lacks %s", part, want)
		}
	}
	o.Of = "l2"
	if err := Write(io.Discard, []*Subject{s}, o); err == nil || !strings.Contains(err.Error(), "it has dcache, predictor") {
		t.Errorf("a cache that it lacks gives %v", err)
	}
}
