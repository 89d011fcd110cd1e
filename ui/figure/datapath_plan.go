package figure

// The datapath's plan at its smallest, under the headings of the stages. A larger one has columns and
// lines put in at the seams. The golden screens in ui/tui show it.

import (
	"image"
	"maps"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/wiring"
)

// LeastDatapathWidth is the columns that a datapath needs. Its last heading is then cut short.
const LeastDatapathWidth = 114

const (
	planWidth, planHeight = 120, 23

	// The columns of the pipeline registers.
	ifid, idex, exmem, memwb = 21, 47, 77, 99
	// The band of lines for the number of a result's register. A figure has as many of them as it needs and has room for.
	bandTop, bandLines = 14, 4
	// A single cycle has no use for the lines from here to the last.
	firstHazardLine = bandTop + bandLines
)

// seam is a place for more columns or lines, and the most that it takes.
type seam struct{ after, most int }

var (
	columnSeams = []seam{
		{4, 2}, {10, 4}, {17, 6}, {19, 6}, {24, 2}, {35, 4}, {36, 4}, {45, 4}, {47, 1}, {50, 2}, {61, 3}, {71, 6}, {74, 2},
		{81, 5}, {90, 6}, {96, 6}, {99, 3}, {107, 8}, {113, 6},
	}
	lineSeams = []seam{{-1, 1}, {17, 1}, {20, 1}, {0, 1}, {21, 1}} // in the order that they are given one
)

// slot is the cells from one column to another, on a line, in which a text goes.
type slot struct {
	from, to, line int
	align          alignment
}

type alignment uint8

const (
	flushLeft alignment = iota
	centred
	flushRight
	onWire // centred, with a gap in the wire on each side if there is room
)

// site is where a part goes: its corners, which are on its border, and its texts.
type site struct {
	left, top, right, bottom int
	shape                    Shape
	title                    []slot // for one word each, if there are several
	note                     slot
	inputs                   string // of a multiplexer: the value that chooses each, from the top
}

func siteOf(id sim.PartID, pipelined bool) site {
	box := func(left, top, right, bottom int, shape Shape, titleLine int) site {
		return site{left: left, top: top, right: right, bottom: bottom, shape: shape, title: []slot{{left + 1, right - 1, titleLine, centred}}}
	}
	mux := func(left, top int, inputs string) site {
		return site{left: left, top: top, right: left + 2, bottom: top + len(inputs) + 1, shape: Oval, inputs: inputs}
	}
	bar := func(x int) site {
		return site{left: x, top: 2, right: x, bottom: 17, shape: Bar}
	}
	noted := func(s site, line int) site {
		s.note = slot{s.left + 1, s.right - 1, line, centred}
		return s
	}
	switch id {
	case wiring.PCMux:
		return mux(2, 5, "10")
	case wiring.PC:
		return box(6, 5, 9, 7, Rounded, 6)
	case wiring.Increment:
		return box(12, 10, 15, 12, Rounded, 11)
	case wiring.Code:
		s := box(12, 4, 19, 8, Rounded, 5)
		s.title = append(s.title, slot{13, 18, 6, centred})
		return s
	case wiring.IFID:
		return bar(ifid)
	case wiring.Registers:
		return box(26, 4, 36, 10, Rounded, 7)
	case wiring.Control:
		return box(26, 11, 34, 11, Pill, 11)
	case wiring.Extender:
		return box(26, 13, 36, 13, Pill, 13)
	case wiring.Hazards:
		return noted(box(26, 18, 42, 20, Rounded, 18), 19)
	case wiring.EarlyAdder:
		return box(39, 1, 43, 3, Rounded, 2)
	case wiring.Comparator:
		return box(38, 7, 42, 7, Pill, 7)
	case wiring.IDEX:
		return bar(idex)
	case wiring.MuxA:
		return mux(52, 3, "012")
	case wiring.MuxB:
		return mux(52, 8, "012")
	case wiring.SourceMux:
		return mux(59, 9, "01")
	case wiring.ALU:
		return noted(box(63, 4, 74, 11, Notched, 6), 7)
	case wiring.LateAdder:
		return box(55, 1, 57, 3, Rounded, 2)
	case wiring.Forwarder:
		return box(51, 18, 77, 20, Rounded, 18)
	case wiring.LongUnits:
		return noted(box(52, 0, 73, 2, Rounded, 0), 1)
	case wiring.EXMEM:
		return bar(exmem)
	case wiring.DestinationMux:
		if pipelined {
			return mux(59, 14, "01")
		}
		s := mux(17, 15, "01")
		s.bottom = planHeight - 1
		return s
	case wiring.Data:
		return box(83, 4, 96, 11, Rounded, 5)
	case wiring.MEMWB:
		return bar(memwb)
	case wiring.ResultMux:
		return mux(104, 7, "10")
	}
	return site{}
}

// besideLateAdder is where the long units' instructions go if that adder has their box's place.
var besideLateAdder = slot{61, 73, 1, flushLeft}

// signalSlots lists the places for the signals that control a part, in order.
func (d *datapath) signalSlots(id sim.PartID) []slot {
	at := func(from, to, line int) slot { return slot{from, to, line, flushLeft} }
	switch id {
	case wiring.PCMux:
		return []slot{at(1, 7, 9)}
	case wiring.PC:
		return []slot{at(0, 9, 20)}
	case wiring.Hazards:
		return []slot{at(11, 22, 20)}
	case wiring.IFID:
		return []slot{at(0, 9, 21), at(11, 22, 21), at(0, 9, 22)} // the flushes
	case wiring.Comparator:
		return []slot{at(26, 35, 3), at(26, 35, 1)}
	case wiring.LateAdder:
		return []slot{at(61, 68, 2), at(70, 76, 2)}
	case wiring.SourceMux:
		return []slot{at(62, 70, 12)}
	case wiring.ALU:
		return []slot{at(60, 67, 3)}
	case wiring.DestinationMux:
		switch {
		case d.band < bandLines:
			return []slot{at(69, 76, 3)}
		case d.pipelined:
			return []slot{at(62, 70, 17)}
		}
		return []slot{{6, 15, planHeight - 1, flushRight}}
	case wiring.Forwarder:
		return []slot{{52, 64, 19, centred}, {65, 76, 19, centred}}
	case wiring.EXMEM:
		return []slot{at(84, 91, 1), at(84, 91, 2)}
	case wiring.Data:
		return []slot{at(79, 87, 3), at(89, 98, 3)}
	case wiring.ResultMux:
		return []slot{at(102, 113, 2), at(102, 113, 3)}
	}
	return nil
}

// route is a wire's way from one part's border to another's, and the place for its value.
type route struct {
	points  []image.Point
	value   slot
	caption string // stands there while the wire is idle
	tone    Tone   // while it is in use
	bare    bool   // it has no room for an arrowhead
}

// through starts a route, from the column and line of each of its corners.
func through(corners ...int) route {
	r := route{tone: Active}
	for i := 0; i < len(corners); i += 2 {
		r.points = append(r.points, image.Pt(corners[i], corners[i+1]))
	}
	return r
}

func (r route) labelled(from, to, line int, align alignment) route {
	r.value = slot{from, to, line, align}
	return r
}

func (r route) captioned(text string) route {
	r.caption = text
	return r
}

func (r route) toned(tone Tone) route {
	r.tone = tone
	return r
}

// routes places every wire. The lines at the top and bottom are for those that run backwards.
func routes(pipelined, hasBand bool) map[wiring.Wire]route {
	toPC := func(corners ...int) route {
		return through(append(corners, 0, 0, 0, 6, 2, 6)...).labelled(1, 40, 0, onWire).toned(Marked)
	}
	fromMEM := func(corners ...int) route {
		return through(append([]int{exmem, 8, 79, 8, 79, 21}, corners...)...).labelled(51, 78, 21, onWire).toned(Marked)
	}
	fromWB := func(corners ...int) route {
		return through(append([]int{106, 8, 111, 8, 111, 22}, corners...)...).labelled(51, 78, 22, onWire).toned(Marked)
	}
	intoALU := func(r route) route { return r.labelled(64, 73, 5, flushLeft) }
	toStore := func(r route) route { return r.labelled(58, 75, 13, onWire) }
	all := map[wiring.Wire]route{
		wiring.NextPC:     through(4, 6, 6, 6),
		wiring.Sequential: through(15, 11, 18, 11, 18, 13, 0, 13, 0, 7, 2, 7).labelled(9, 17, 13, onWire),
		wiring.FetchAt:    through(9, 6, 12, 6).labelled(1, 10, 4, centred),
		wiring.CountFrom:  through(9, 6, 10, 6, 10, 11, 12, 11),
		wiring.Fetched:    through(19, 6, ifid, 6).labelled(11, 20, 9, centred),
		wiring.Handler:    toPC(24, 0).labelled(1, 24, 0, flushRight),
		wiring.KeepPC:     through(9, 6, 10, 6, 10, 2, ifid, 2),
		wiring.KeepNextPC: through(15, 11, ifid, 11),

		wiring.Name[0]:    through(ifid, 6, 23, 6, 23, 5, 26, 5).labelled(27, 35, 5, flushLeft),
		wiring.Name[1]:    through(ifid, 6, 26, 6).labelled(27, 35, 6, flushLeft),
		wiring.Read[0]:    through(36, 5, idex, 5).labelled(37, 46, 4, flushLeft),
		wiring.Read[1]:    through(36, 9, idex, 9).labelled(37, 46, 10, flushLeft),
		wiring.Opcode:     through(ifid, 6, 23, 6, 23, 11, 26, 11),
		wiring.Controls:   through(34, 11, idex, 11).toned(Control),
		wiring.Narrow:     through(ifid, 6, 23, 6, 23, 13, 26, 13),
		wiring.Extended:   through(36, 13, idex, 13).labelled(37, 46, 12, flushLeft),
		wiring.HoldPC:     through(26, 19, 8, 19, 8, 7).toned(Alarm),
		wiring.HoldIFID:   through(26, 19, ifid, 19, ifid, 17).toned(Alarm),
		wiring.MakeBubble: through(42, 19, idex, 19, idex, 17).toned(Alarm),

		wiring.EarlyBase:   through(ifid, 2, 39, 2).labelled(23, 37, 2, onWire),
		wiring.EarlyOffset: through(36, 13, 45, 13, 45, 2, 43, 2).labelled(37, 46, 12, flushLeft),
		wiring.EarlyTarget: toPC(41, 1, 41, 0),
		wiring.Compare[0]:  through(36, 5, 40, 5, 40, 7),
		wiring.Compare[1]:  through(36, 9, 40, 9, 40, 7),
		wiring.ForwardToID: fromMEM(44, 21, 44, 7, 42, 7).labelled(25, 43, 21, flushRight),

		wiring.PassBase:   through(ifid, 2, idex, 2).labelled(23, 44, 2, onWire),
		wiring.LateBase:   through(idex, 2, 55, 2),
		wiring.LateOffset: through(idex, 13, 56, 13, 56, 3),
		wiring.LateTarget: toPC(56, 1, 56, 0),
		wiring.KeepTarget: through(57, 2, exmem, 2).labelled(59, 74, 2, onWire),
		wiring.KeptTarget: toPC(exmem, 2, 82, 2, 82, 0),

		wiring.EarlyJump:  through(38, 7, 37, 7, 37, 2, 39, 2).labelled(23, 36, 2, flushRight),
		wiring.ChosenJump: through(54, 5, 56, 5, 56, 3),
		wiring.DirectJump: through(idex, 5, 56, 5, 56, 3),

		wiring.FieldToRegisters: through(ifid, 6, 23, 6, 23, 8, 26, 8).labelled(27, 35, 8, flushLeft),

		wiring.Constant:    through(idex, 13, 56, 13, 56, 11, 59, 11),
		wiring.Second:      through(61, 10, 63, 10).labelled(64, 73, 10, flushLeft),
		wiring.Result:      through(74, 8, exmem, 8).labelled(64, 73, 8, flushRight),
		wiring.Direct[0]:   intoALU(through(idex, 5, 63, 5)),
		wiring.Direct[1]:   through(idex, 9, 51, 9, 51, 10, 59, 10),
		wiring.DirectStore: toStore(through(idex, 9, 51, 9, 51, 10, 57, 10, 57, 13, exmem, 13)),
		wiring.Latched[0]:  through(idex, 4, 52, 4),
		wiring.Latched[1]:  through(idex, 9, 52, 9),
		wiring.FromWB[0]:   fromWB(49, 22, 49, 5, 52, 5),
		wiring.FromWB[1]:   fromWB(49, 22, 49, 10, 52, 10),
		wiring.FromMEM[0]:  fromMEM(50, 21, 50, 6, 52, 6),
		wiring.FromMEM[1]:  fromMEM(50, 21, 50, 11, 52, 11),
		wiring.Chosen[0]:   intoALU(through(54, 5, 63, 5)),
		wiring.Chosen[1]:   through(54, 10, 59, 10),
		wiring.ChosenStore: toStore(through(54, 10, 57, 10, 57, 13, exmem, 13)),
		wiring.Choose[0]:   {points: []image.Point{{55, 18}, {55, 6}, {54, 6}}, tone: Control, bare: true},
		wiring.Choose[1]:   {points: []image.Point{{53, 18}, {53, 12}}, tone: Control, bare: true},

		wiring.Address:      through(exmem, 8, 83, 8).labelled(84, 95, 8, flushLeft).captioned("address"),
		wiring.Stored:       through(exmem, 13, 81, 13, 81, 10, 83, 10).labelled(84, 95, 10, flushLeft).captioned("write data"),
		wiring.ForwardToMEM: fromWB(81, 22, 81, 10, 83, 10).labelled(83, 98, 19, flushLeft),
		wiring.Loaded:       through(96, 6, memwb, 6).labelled(84, 95, 6, flushRight).captioned("read data"),
		wiring.Passed:       through(exmem, 8, 79, 8, 79, 12, memwb, 12).labelled(82, 97, 12, onWire),

		wiring.KeptLoad:   through(memwb, 6, 101, 6, 101, 8, 104, 8).labelled(101, 110, 5, flushLeft),
		wiring.KeptResult: through(memwb, 12, 101, 12, 101, 9, 104, 9).labelled(101, 110, 13, flushLeft),
		wiring.WriteBack:  through(106, 8, 111, 8, 111, 22, 24, 22, 24, 9, 26, 9).labelled(82, 110, 22, onWire),
	}
	if hasBand {
		maps.Copy(all, bandRoutes())
	}
	if !pipelined { // no register hides a change of line, or gives a value a second cycle
		all[wiring.KeepNextPC] = through(15, 11, ifid, 11, ifid, 2, ifid+1, 2)
		all[wiring.KeepPC] = through(9, 6, 10, 6, 10, 2, ifid+1, 2)
		all[wiring.PassBase] = through(ifid+1, 2, idex, 2).labelled(23, 44, 2, onWire)
		all[wiring.KeptLoad], all[wiring.KeptResult] = all[wiring.KeptLoad].labelled(0, 0, 0, 0), all[wiring.KeptResult].labelled(0, 0, 0, 0)
	}
	return all
}

// bandRoutes places the wires for the number of a result's register. In a pipeline, it goes back to the
// registers together with the result.
func bandRoutes() map[wiring.Wire]route {
	fromWord := func(corners ...int) route { return through(append([]int{ifid, 6, 23, 6}, corners...)...) }
	back := through(memwb, 15, 111, 15).labelled(101, 109, 15, onWire)
	back.bare = true
	return map[wiring.Wire]route{
		wiring.Fields[0]:         fromWord(23, 14, 14, 14, 14, 16, 17, 16).labelled(10, 12, 16, flushRight).captioned("rt"),
		wiring.Fields[1]:         fromWord(23, 14, 14, 14, 14, 17, 17, 17).labelled(10, 12, 17, flushRight).captioned("rd"),
		wiring.ChosenToRegisters: through(19, 16, 22, 16, 22, 8, 26, 8).labelled(27, 35, 8, flushLeft),

		wiring.KeepFields[0]:     fromWord(23, 15, idex, 15).labelled(26, 42, 15, onWire).captioned("rt"),
		wiring.KeepFields[1]:     fromWord(23, 16, idex, 16).labelled(26, 42, 16, onWire).captioned("rd"),
		wiring.KeptFields[0]:     through(idex, 15, 59, 15),
		wiring.KeptFields[1]:     through(idex, 16, 59, 16),
		wiring.ChosenDestination: through(61, 15, exmem, 15).labelled(63, 74, 15, onWire),
		wiring.DestinationInID:   fromWord(23, 15, idex, 15).labelled(26, 42, 15, onWire).captioned("rd"),
		wiring.DestinationInEX:   through(idex, 15, exmem, 15).labelled(58, 74, 15, onWire),
		wiring.DestinationInMEM:  through(exmem, 15, memwb, 15).labelled(82, 97, 15, onWire),
		wiring.DestinationInWB:   back,
	}
}
