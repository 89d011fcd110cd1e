package device

import (
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// MaxSide is the most pixels that a screen has each way, as in MARS and RARS.
const MaxSide = 1024

// Screen shows memory as pixels: a word of 0xRRGGBB for each, a row at a time from the top. MARS's and
// RARS's bitmap display and Ripes' LED matrix are both that.
type Screen struct {
	Title         string
	Width, Height int
	Base          uint64
}

// NewScreen reads WIDTHxHEIGHT[@BASE]. Given nothing it returns the LED matrix of a program that names
// one, or else nil.
func NewScreen(x *assemble.Executable, setting string) (*Screen, error) {
	if setting == "" && x.LEDs == (image.Point{}) {
		return nil, nil
	}
	_, base, _ := strings.Cut(setting, "@")
	size := SizeIn(setting)
	if setting == "" {
		size = x.LEDs
	}
	s := &Screen{Title: "Bitmap display", Width: size.X, Height: size.Y}
	if x.LEDs != (image.Point{}) && base == "" {
		s.Title, base = "LED matrix", strconv.FormatUint(assemble.LEDBase, 10)
	}
	if min(s.Width, s.Height) < 1 || max(s.Width, s.Height) > MaxSide {
		return nil, fmt.Errorf("--display %s: it takes WIDTHxHEIGHT in pixels, each from 1 to %d, and then perhaps @BASE", setting, MaxSide)
	}
	var ok bool
	if s.Base, ok = baseOf(x, base); !ok || s.Base%4 != 0 {
		return nil, fmt.Errorf("--display %s: the base is the address of a word, a label of data, gp or heap", setting)
	}
	return s, nil
}

// SizeIn returns the size in a screen's setting. A part that is not a number is 0.
func SizeIn(setting string) (size image.Point) {
	setting, _, _ = strings.Cut(setting, "@")
	width, height, _ := strings.Cut(strings.ToLower(setting), "x")
	size.X, _ = strconv.Atoi(width)
	size.Y, _ = strconv.Atoi(height)
	return size
}

func baseOf(x *assemble.Executable, name string) (address uint64, ok bool) {
	for _, l := range x.Labels {
		if l.Name == name {
			return l.Address, true
		}
	}
	switch name {
	case "":
		return x.Dialect.Data, true
	case "gp", "$gp":
		return x.Dialect.GP, true
	case "heap":
		return x.Heap, true
	}
	address, err := strconv.ParseUint(name, 0, 64)
	return address, err == nil
}

// Pages is the memory that holds the pixels, in whole pages.
func (s *Screen) Pages() assemble.Span {
	const within = assemble.PageBytes - 1
	return assemble.Span{From: s.Base &^ within, To: (s.Base + uint64(4*s.Width*s.Height) + within) &^ within}
}

// Picture returns what the screen shows, given the aligned doublewords of a memory.
func (s *Screen) Picture(m *process.Memory, doubleword func(address uint64) uint64) sim.Picture {
	p := sim.Picture{Width: s.Width, Height: s.Height, Pixels: make([]uint32, s.Width*s.Height)}
	for i := range p.Pixels {
		address := s.Base + 4*uint64(i)
		p.Pixels[i] = uint32(doubleword(address&^7)>>m.Shift(address, 4)) & 0xffffff
	}
	return p
}
