package isa

// x87 names its eight registers from the top of a stack, so a push or a pop renumbers them all,
// and fxch two. Cores do that in the renamer, without touching a value. Whoever follows values
// does the same, with the instruction's Shifts:
//
//	                    reads         shifts                  writes
//	fldl (%rdi)         rdi           0 → 1, 1 → 2, ...       st(0)
//	fxch %st(2)                       0 → 2, 2 → 0
//	faddp %st, %st(1)   st(0) st(1)   1 → 0, 2 → 1, ...       what is now st(0)

import (
	"slices"
	"strconv"
)

const stackDepth = 8

// Shift gives what one place holds to another. All of an instruction's happen at once.
type Shift[Place ~uint16] struct{ From, To Place }

// ApplyShifts moves the entries of a table that has one for each place.
func ApplyShifts[Place ~uint16, T any](shifts []Shift[Place], table []T) {
	var moved [stackDepth]T
	for i, shift := range shifts {
		moved[i] = table[shift.From]
	}
	for i, shift := range shifts {
		table[shift.To] = moved[i]
	}
}

// moveStack gives an instruction its Shifts. The tables name the results of a push as they are
// after it, and those of a pop as the text does, before it.
func (d *tableDecoder) moveStack(in *Instruction, pushes int) {
	exchanges := in.Opcode == "XCH_F"
	if pushes == 0 && !exchanges {
		return
	}
	stack := make([]RegUnit, stackDepth)
	for n := range stack {
		stack[n] = d.implicit("st" + strconv.Itoa(n)).Units[0]
	}
	if exchanges { // LLVM has it read the other register.
		other := in.model.reads[0].Units[0]
		in.Shifts = []Shift[RegUnit]{{stack[0], other}, {other, stack[0]}}
		return
	}
	for n, unit := range stack {
		in.Shifts = append(in.Shifts, Shift[RegUnit]{unit, stack[(n+pushes+stackDepth)%stackDepth]})
	}
	for i, write := range in.Writes {
		if n := slices.Index(stack, write.Units[0]); n >= 0 && pushes < 0 {
			in.Writes[i].Units = []RegUnit{in.Shifts[n].To}
		}
	}
}
