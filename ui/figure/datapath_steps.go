package figure

// Each stage's heading has its instruction, with the machine word cut into fields:
//
//	EX 0x400008              or, where every stage has room,   EX 0x400008  0x00128313
//	addi t1, t0, 1                                             addi t1, t0, 1
//	imm rs1 f3 rd op                                           imm          rs1   funct3 rd    opcode
//	1   5   0  6  19                                           000000000001 00101 000    00110 0010011

import (
	"fmt"
	"image"
	"strconv"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/ui/present"
)

const (
	headingLines = 4
	bitsWidth    = 37 // of the usual formats in binary
)

func (d *datapath) headings() {
	starts := []int{0, d.Size.X + 1}
	if d.pipelined {
		starts = []int{0, d.column(ifid), d.column(idex), d.column(exmem), d.column(memwb), d.Size.X + 1}
	}
	inBits := true
	for i := range d.Steps {
		inBits = inBits && starts[i+1]-starts[i] > bitsWidth
	}
	for i := range d.Steps {
		d.heading(&d.Steps[i], starts[i], starts[i+1]-starts[i]-1, inBits)
	}
}

func (d *datapath) heading(step *sim.Step, left, width int, inBits bool) {
	x := left
	add := func(y int, text string, look Look) {
		if text = present.Shorten(text, left+width-x); text != "" {
			d.Labels = append(d.Labels, Label{At: image.Pt(x, y), Text: text, Look: look})
			x += present.Width(text) + 1
		}
	}
	state := toned(Control)
	if step.Alarm {
		state = toned(Alarm)
	}
	add(0, step.Name, toned(Heading))
	if step.Seq == sim.Nobody {
		if x = left; step.Alarm {
			add(1, "○ "+step.State, state)
		} else {
			add(1, step.State, toned(Quiet))
		}
		return
	}
	room := left + width - x
	if step.State != "" {
		room -= present.Width(step.State) + 1
	}
	add(0, squeeze(step.Place, room), toned(Quiet))
	bits := 0
	for _, field := range step.Fields {
		bits += field.Bits
	}
	if word := fmt.Sprintf("0x%0*x", bits/4, step.Word); inBits && bits > 0 && present.Width(step.Place)+1+len(word) <= room {
		add(0, word, toned(Quiet))
	}
	add(0, step.State, state)
	x = left
	add(1, step.Text, Look{Tone: Heading, Seq: step.Seq})

	names, values := cutWord(step, bits, inBits, width)
	x = left
	add(2, names, toned(Quiet))
	x = left
	add(3, values, toned(Plain))
}

// cutWord returns the names of a word's fields, and their values under them. It tries binary, if that is
// wanted, and then decimal as the book does, each with the names in full and then short.
func cutWord(step *sim.Step, bits int, inBits bool, width int) (names, values string) {
	for _, form := range [...]struct{ binary, short bool }{{true, false}, {true, true}, {false, false}, {false, true}} {
		if form.binary && !inBits || !form.binary && !form.short && !inBits {
			continue
		}
		names, values = "", ""
		left := bits
		for i, field := range step.Fields {
			left -= field.Bits
			number := int64(step.Word >> left & (1<<field.Bits - 1))
			name, value := field.Name, fmt.Sprintf("%0*b", field.Bits, number)
			if form.short {
				name = field.Short
			}
			if field.Signed {
				number = number << (64 - field.Bits) >> (64 - field.Bits)
			}
			if !form.binary {
				value = strconv.FormatInt(number, 10)
			}
			if i > 0 {
				column := max(len(names), len(values)) + 1
				names, values = present.Pad(names, column), present.Pad(values, column)
			}
			names, values = names+name, values+value
		}
		if max(len(names), len(values)) <= width {
			break
		}
	}
	return names, values
}
