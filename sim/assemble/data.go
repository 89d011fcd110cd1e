package assemble

import (
	"math"
	"math/bits"
	"strings"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// count returns an argument that is a size, or a default if it is left out.
func (a *assembler) count(arguments []grammar.Argument, i int, otherwise uint64) (uint64, error) {
	if i >= len(arguments) || arguments[i].Value == nil {
		return otherwise, nil
	}
	n, err := a.absolute(arguments[i].Value, a.here)
	if err == nil && n < 0 {
		err = syntax.Faultf("a size cannot be negative, as %d is", n)
	}
	if err != nil {
		return 0, &syntax.SpanError{Span: arguments[i].Span, Message: err.Error()}
	}
	return uint64(n), nil
}

// startData aligns a directive's data as the dialect does.
func (a *assembler) startData(size int) {
	if a.Dialect.Textbook {
		size = 8
	}
	if a.OffBoundary == nil && (a.current.base+a.current.size)%uint64(size) != 0 {
		a.OffBoundary = &a.File.Statements[a.here.statement]
	}
	if a.aligning {
		a.align(uint64(size), true)
	}
}

// values lays out each argument, converted to the expression for its bits.
func (a *assembler) values(arguments []grammar.Argument, size int, convert func(*syntax.Expr) (*syntax.Expr, error)) error {
	for _, argument := range arguments {
		if argument.Value == nil {
			continue
		}
		count, err := a.count([]grammar.Argument{{Value: argument.Count, Span: argument.Span}}, 0, 1)
		if err != nil {
			return err
		}
		value, err := convert(argument.Value)
		if err != nil {
			return &syntax.SpanError{Span: argument.Span, Message: err.Error()}
		}
		if err := a.put(datum{span: argument.Span, value: value, size: size, count: count}); err != nil {
			return err
		}
	}
	return nil
}

func integers(size int, relocation string) directive {
	return directive{parsed: func(a *assembler, arguments []grammar.Argument) error {
		a.startData(size)
		return a.values(arguments, size, func(e *syntax.Expr) (*syntax.Expr, error) {
			if relocation != "" {
				e = &syntax.Expr{Kind: syntax.Relocation, Op: relocation, Left: e}
			}
			return e, nil
		})
	}}
}

func packed(size int) directive {
	return directive{parsed: func(a *assembler, arguments []grammar.Argument) error {
		return a.values(arguments, size, func(e *syntax.Expr) (*syntax.Expr, error) { return e, nil })
	}}
}

func (a *assembler) words(arguments []grammar.Argument) error {
	return integers(int(a.DataWord()), "").parsed(a, arguments)
}

func floats(size int) directive {
	return directive{parsed: func(a *assembler, arguments []grammar.Argument) error {
		a.startData(size)
		return a.values(arguments, size, func(e *syntax.Expr) (*syntax.Expr, error) {
			value, err := a.real(e)
			if size == 4 {
				return &syntax.Expr{Int: int64(math.Float32bits(float32(value)))}, err
			}
			return &syntax.Expr{Int: int64(math.Float64bits(value))}, err
		})
	}}
}

func (a *assembler) real(e *syntax.Expr) (float64, error) {
	switch name := strings.ToLower(e.Text); {
	case e.Kind == syntax.Float:
		return e.Float, nil
	case e.Kind == syntax.Unary && e.Op == "-":
		value, err := a.real(e.Left)
		return -value, err
	case name == "inf" || name == "infinity":
		return math.Inf(1), nil
	case name == "nan":
		return math.Float64frombits(0x7ff8 << 48), nil
	}
	value, err := a.absolute(e, a.here)
	return float64(value), err
}

func stringsEnding(end string) directive {
	return directive{parsed: func(a *assembler, arguments []grammar.Argument) error {
		a.startData(1)
		for _, argument := range arguments {
			if argument.Value == nil || argument.Value.Kind != syntax.String {
				return &syntax.SpanError{Span: argument.Span, Message: "expected a string in double quotes"}
			}
			if err := a.put(datum{bytes: argument.Value.Text + end}); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (a *assembler) space(arguments []grammar.Argument) error {
	size, err := a.count(arguments, 0, 0)
	if err != nil {
		return err
	}
	if a.startData(1); len(arguments) > 1 {
		return a.put(datum{span: arguments[1].Span, value: arguments[1].Value, size: 1, count: size})
	}
	return a.advance(size)
}

func (a *assembler) fill(arguments []grammar.Argument) error {
	count, err := a.count(arguments, 0, 0)
	if err != nil {
		return err
	}
	size, err := a.count(arguments, 1, 1)
	if err != nil {
		return err
	}
	d := datum{size: int(min(size, 8)), count: count, value: &syntax.Expr{}}
	if len(arguments) > 2 {
		d.span, d.value = arguments[2].Span, arguments[2].Value
	}
	return a.put(d)
}

func (a *assembler) origin(arguments []grammar.Argument) error {
	offset, err := a.count(arguments, 0, 0)
	if err == nil && offset < a.current.size {
		err = syntax.Faultf(".org cannot move backwards, from %#x", a.current.size)
	}
	if err != nil {
		return err
	}
	return a.advance(offset - a.current.size)
}

func (a *assembler) alignAsDialect(arguments []grammar.Argument) error {
	if a.Dialect.AlignsBytes {
		if n, _ := a.count(arguments, 0, 0); n&(n-1) != 0 && !a.current.text {
			return a.advance(alignUp(a.Dialect.Data+a.current.size, n) - a.Dialect.Data - a.current.size)
		}
		return a.alignToBytes(arguments)
	}
	if power, _ := a.count(arguments, 0, 0); a.Dialect.Arch == mips.Arch || a.Dialect.alignsData {
		a.aligning = power != 0
	}
	return a.alignToPower(arguments)
}

func (a *assembler) alignToPower(arguments []grammar.Argument) error {
	power, err := a.count(arguments, 0, 0)
	if err != nil {
		return err
	}
	return a.alignExplicitly(1 << min(power, 63))
}

func (a *assembler) alignToBytes(arguments []grammar.Argument) error {
	multiple, err := a.count(arguments, 0, 1)
	if err != nil {
		return err
	}
	return a.alignExplicitly(max(multiple, 1))
}

func (a *assembler) alignExplicitly(multiple uint64) error {
	const most = 1 << 20
	if multiple > most || bits.OnesCount64(multiple) != 1 {
		return syntax.Faultf("an alignment must be a power of two, of at most %d bytes", most)
	}
	a.align(multiple, a.Dialect.alignsData)
	if a.current.size > MaxMemory {
		return a.advance(1)
	}
	return nil
}
