package execute

import (
	"math"
	"math/bits"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// The C functions that a program calls and does not define are built in. Each is a system call
// and a return, so it takes two instructions' time, and can be jumped to or pointed at.

// supplyBuiltIn defines a name that the C library or the linker would.
func (a *assembler) supplyBuiltIn(name string) (bool, error) {
	gp := &syntax.Expr{Int: int64(a.dialect.gp)}
	switch name {
	case "__global_pointer$", "_gp", "__gnu_local_gp", "_gp_disp":
		a.define(name, a.here, gp)
		return true, nil
	case "stdin", "stdout", "stderr", "__stack_chk_guard":
		// A FILE pointer is one more than its descriptor.
		a.enter(".common", false)
		a.align(8, false)
		a.define(name, site{a.here.statement, a.current, a.current.size}, nil)
		a.globals[name] = true
		return true, a.put(datum{value: &syntax.Expr{Int: map[string]int64{"stdin": stdin, "stdout": stdout, "stderr": stderr}[name] + 1}, size: 8, count: 1})
	}
	function := strings.TrimPrefix(strings.TrimPrefix(name, "__isoc99_"), "__isoc23_")
	if library()[function] == nil {
		return false, nil
	}
	a.enter(".builtin", true)
	a.define(name, site{a.here.statement, a.current, a.current.size}, nil)
	a.globals[name] = true
	call, back := "ecall", "ret"
	if a.dialect.arch == isa.MIPS {
		call, back = "syscall", "jr $ra"
	}
	if err := a.emit(call, function); err != nil {
		return true, err
	}
	return true, a.emit(back, function)
}

var library = sync.OnceValue(func() map[string]*service {
	all := map[string]*service{}
	for _, group := range []map[string]*service{stdio(), stdlib(), stringFunctions(), mathFunctions()} {
		for names, s := range group {
			for name := range strings.FieldsSeq(names) {
				all[name] = s
			}
		}
	}
	return all
})

func stdio() map[string]*service {
	put := func(c *call, text string, file uint64) {
		c.write(file-1, text)
		c.giveInt(len(text))
	}
	putc := func(c *call, char, file uint64) {
		put(c, littleEndian(char, 1), file)
		c.give(char & 0xff)
	}
	const console = stdout + 1
	return map[string]*service{
		"printf":       {"i", "i", func(c *call) { put(c, c.sprintf(), console) }},
		"__printf_chk": {"ii", "i", func(c *call) { c.word(); put(c, c.sprintf(), console) }},
		"fprintf":      {"ii", "i", func(c *call) { file := c.word(); put(c, c.sprintf(), file) }},
		"sprintf":      {"ii", "i", func(c *call) { c.formatInto(c.unsigned(), math.MaxUint64) }},
		"snprintf":     {"iii", "i", func(c *call) { c.formatInto(c.unsigned(), c.unsigned()) }},
		"puts":         {"i", "i", func(c *call) { put(c, c.string()+"\n", console) }},
		"fputs":        {"ii", "i", func(c *call) { put(c, c.string(), c.word()) }},
		"putchar":      {"i", "i", func(c *call) { putc(c, c.word(), console) }},
		"putc fputc":   {"ii", "i", func(c *call) { putc(c, c.word(), c.word()) }},
		"fwrite": {"iii", "i", func(c *call) {
			address, size, count := c.unsigned(), c.unsigned(), c.unsigned()
			put(c, c.bytesAt(address, size*count), c.word())
			c.give(count)
		}},
		"fflush fopen setvbuf setbuf": giving(0),
		"scanf":                       {"i", "i", (*call).scanInput},
		"fscanf":                      {"ii", "i", func(c *call) { c.word(); c.scanInput() }},
		"sscanf":                      {"ii", "i", func(c *call) { c.scan(&scanner{rest: c.string()}) }},
		"getchar getc fgetc":          {"", "i", func(c *call) { c.giveInt((&scanner{rest: c.readLine(1)}).peek()) }},
		"fgets":                       {"ii", "i", (*call).fgets},
		"read":                        reading(),
		"write":                       writing(),
	}
}

func (c *call) formatInto(address, size uint64) {
	text := c.sprintf()
	if size > 0 {
		c.putBytes(address, text[:min(uint64(len(text)), size-1)]+"\x00")
	}
	c.giveInt(len(text))
}

func (c *call) fgets() {
	address, size := c.unsigned(), int(int32(c.word()))
	if line := c.readLine(max(size-1, 0)); line != "" {
		c.putBytes(address, line+"\x00")
		c.give(address)
	} else {
		c.give(0)
	}
}

func stdlib() map[string]*service {
	number := func(c *call) *scanner {
		s := &scanner{rest: c.string()}
		s.skipSpace()
		return s
	}
	return map[string]*service{
		"exit _exit _Exit":                     exiting(),
		"abort __assert_fail __stack_chk_fail": {"", "", func(c *call) { c.fail(faultf("the program aborted")) }},
		"malloc":                               {"i", "i", func(c *call) { c.give(c.allocate(c.unsigned())) }},
		"calloc":                               {"ii", "i", (*call).calloc},
		"realloc":                              {"ii", "i", (*call).realloc},
		"free":                                 {"i", "", func(c *call) { c.release(c.unsigned()) }},
		"abs labs":                             {"i", "i", func(c *call) { value := int64(c.word()); c.give(uint64(max(value, -value))) }},
		"atoi":                                 {"i", "i", func(c *call) { value, _ := number(c).integer(10); c.give(extend32(value)) }},
		"atol":                                 {"i", "i", func(c *call) { value, _ := number(c).integer(10); c.give(value) }},
		"strtol strtoul": {"iii", "i", func(c *call) {
			start := c.regs[c.first] & c.image.addressMask
			s, end := number(c), c.unsigned()
			value, ok := s.integer(int(c.word()))
			if read := len(c.stringAt(start, MaxMemory)) - len(s.rest); end != 0 {
				c.store(end, c.image.wordBytes, start+uint64(read)*truth(ok))
			}
			c.give(value)
		}},
		// What compilers call for the arithmetic that a machine lacks.
		"__mulsi3": wordwise(multiply32), "__divsi3": wordwise(divide32), "__modsi3": wordwise(remainder32),
		"__udivsi3": wordwise(divideUnsigned32), "__umodsi3": wordwise(remainderUnsigned32),
		"__muldi3": doublewordwise(multiply), "__divdi3": doublewordwise(divide), "__moddi3": doublewordwise(remainder),
		"__udivdi3": doublewordwise(divideUnsigned), "__umoddi3": doublewordwise(remainderUnsigned),
		"__bswapsi2":    wordwise(func(a, _ uint64) uint64 { return extend32(bits.ReverseBytes64(a) >> 32) }),
		"__clzsi2":      wordwise(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros32(uint32(a))) }),
		"__ctzsi2":      wordwise(func(a, _ uint64) uint64 { return uint64(bits.TrailingZeros32(uint32(a))) }),
		"__popcountsi2": wordwise(func(a, _ uint64) uint64 { return uint64(bits.OnesCount32(uint32(a))) }),
		"__bswapdi2":    doublewordwise(func(a, _ uint64) uint64 { return bits.ReverseBytes64(a) }),
		"__clzdi2":      doublewordwise(func(a, _ uint64) uint64 { return uint64(bits.LeadingZeros64(a)) }),
		"__ctzdi2":      doublewordwise(func(a, _ uint64) uint64 { return uint64(bits.TrailingZeros64(a)) }),
		"__popcountdi2": doublewordwise(func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }),
		"__floatdidf":   {"ii", "f", func(c *call) { c.giveDouble(float64(int64(c.doubleword()))) }},
		"__fixdfdi":     {"f", "i", func(c *call) { c.giveDoubleword(uint64(int64(c.double()))) }},
	}
}

func wordwise(f func(a, b uint64) uint64) *service {
	return &service{"ii", "i", func(c *call) { c.give(f(c.word(), c.word())) }}
}

func doublewordwise(f func(a, b uint64) uint64) *service {
	return &service{"ii", "i", func(c *call) { c.giveDoubleword(f(c.doubleword(), c.doubleword())) }}
}

func (c *call) giveDoubleword(value uint64) {
	if c.image.wordBytes == 4 {
		c.giveIn(c.result+1, extend32(value>>32))
	}
	c.give(value)
}

// mathFunctions are those whose results are exact, and so the same as any C library's.
func mathFunctions() map[string]*service {
	all := map[string]*service{}
	for name, f := range map[string]func(float64) float64{"sqrt": math.Sqrt, "fabs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc} {
		all[name] = &service{"f", "f", func(c *call) { c.giveDouble(f(c.double())) }}
		all[name+"f"] = &service{"f", "f", func(c *call) { c.giveSingle(float32(f(float64(c.single())))) }}
	}
	return all
}
