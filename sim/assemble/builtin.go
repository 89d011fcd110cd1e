package assemble

import (
	"cmp"
	"image"
	"strings"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/syntax"
)

// The C functions that a program calls and does not define are built in. Each is a system call
// and a return, so it takes two instructions' time, and can be jumped to or pointed at.

// BuiltInMark follows the name of a built-in function, as its instructions' Pseudo.
const BuiltInMark = " (built in)"

// LEDBase is where Ripes puts its first device.
const LEDBase = 0xf000_0000

// supplyBuiltIn defines a name that the C library, the linker or Ripes would.
func (a *assembler) supplyBuiltIn(name string) (bool, error) {
	gp := &syntax.Expr{Int: int64(a.Dialect.GP)}
	switch name {
	case "__global_pointer$", "_gp", "__gnu_local_gp", "_gp_disp":
		a.define(name, a.here, gp)
		return true, nil
	case "LED_MATRIX_0_BASE", "LED_MATRIX_0_WIDTH", "LED_MATRIX_0_HEIGHT", "LED_MATRIX_0_SIZE":
		a.LEDs = cmp.Or(a.leds, image.Pt(35, 25))
		values := map[string]int64{"BASE": LEDBase, "WIDTH": int64(a.LEDs.X), "HEIGHT": int64(a.LEDs.Y), "SIZE": int64(4 * a.LEDs.X * a.LEDs.Y)}
		a.define(name, a.here, &syntax.Expr{Int: values[strings.TrimPrefix(name, "LED_MATRIX_0_")]})
		return true, nil
	case "stdin", "stdout", "stderr", "__stack_chk_guard":
		// A FILE pointer is one more than its descriptor.
		a.enter(".common", false)
		a.align(8, false)
		a.define(name, site{a.here.statement, a.current, a.current.size}, nil)
		a.globals[name] = true
		return true, a.put(datum{value: &syntax.Expr{Int: map[string]int64{"stdout": 1, "stderr": 2}[name] + 1}, size: 8, count: 1})
	}
	function := strings.TrimPrefix(strings.TrimPrefix(name, "__isoc99_"), "__isoc23_")
	if !a.builtIn(function) {
		return false, nil
	}
	a.enter(".builtin", true)
	a.define(name, site{a.here.statement, a.current, a.current.size}, nil)
	a.globals[name] = true
	call, back := "ecall", "ret"
	if a.Dialect.Arch == mips.Arch {
		call, back = "syscall", "jr $ra"
	}
	if err := a.emit(call, function); err != nil {
		return true, err
	}
	return true, a.emit(back, function)
}

// IsSystemCall is also true of the instruction that does a built-in function's work.
func (in *Instruction) IsSystemCall() bool {
	return in.Syntax.Mnemonic == "ecall" || in.Syntax.Mnemonic == "syscall"
}
