package isa

// x87 names its eight registers from the top of a stack, so a push or a pop renumbers them all,
// and fxch two. Cores do that in the renamer, without touching a value. Whoever follows values
// does the same, with the instruction's Shifts:
//
//	                    reads         shifts                  writes
//	fldl (%rdi)         rdi           0 → 1, 1 → 2, ...       st(0)
//	fxch %st(2)                       0 → 2, 2 → 0
//	faddp %st, %st(1)   st(0) st(1)   1 → 0, 2 → 1, ...       what is now st(0)

// StackDepth is how many registers the stack has.
const StackDepth = 8

// Shift gives what one place holds to another. All of an instruction's happen at once.
type Shift[Place ~uint16] struct{ From, To Place }

// ApplyShifts moves the entries of a table that has one for each place.
func ApplyShifts[Place ~uint16, T any](shifts []Shift[Place], table []T) {
	var moved [StackDepth]T
	for i, shift := range shifts {
		moved[i] = table[shift.From]
	}
	for i, shift := range shifts {
		table[shift.To] = moved[i]
	}
}
