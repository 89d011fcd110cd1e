// Package rectest makes recordings for tests, on any system, of one x86-64 loop:
//
//	walk:  mov (%rdi),%edx    walk.c:2   or, where it chases, mov (%rdi),%rdi
//	       cmp $0x7f,%edx     walk.c:2
//	       jbe 1f             walk.c:2
//	       add %rdx,%rcx      walk.c:3
//	1:     dec %r8            walk.c:1
//	       jne walk           walk.c:1
package rectest

import (
	"bytes"
	"cmp"
	"math/rand/v2"

	"github.com/pipescope/pipescope/sim/recording"
)

// Loop says what the passes of the loop meet. The zero value loads one word, and never skips the add.
type Loop struct {
	Passes  int
	Windows int    // among which they are shared; 0 is 1
	Stride  uint64 // between the addresses loaded, or with Spread, their grain
	Spread  uint64 // if set, the addresses fall at random within so many bytes
	Chases  bool
	Skips   float64 // the chance that jbe is taken
	OneIn   int64   // if set, the passes are a sample of a run that is so many times as long
	Name    string  // of the function, if not walk
	NoLines bool    // it has no debugging information
}

// Bytes returns the recording's file.
func (l Loop) Bytes() []byte {
	const code, data = 0x401000, 0x10000000
	load := recording.Instruction{Bytes: "\x40\x8b\x17", Accesses: []recording.Access{{Size: 4, Mode: recording.Load}}}
	if l.Chases {
		load = recording.Instruction{Bytes: "\x48\x8b\x3f", Accesses: []recording.Access{{Size: 8, Mode: recording.Load}}}
	}
	var file bytes.Buffer
	w := recording.NewWriter(&file, recording.Header{Arch: "x86-64", Program: "a.out", Function: "walk", CPU: "skylake"})
	test := w.Define(&recording.Block{Address: code, Exit: recording.Branches, Instructions: []recording.Instruction{load, {Bytes: "\x83\xfa\x7f"}, {Bytes: "\x76\x03"}}})
	add := w.Define(&recording.Block{Address: code + 8, Instructions: []recording.Instruction{{Bytes: "\x48\x01\xd1"}}})
	next := w.Define(&recording.Block{Address: code + 11, Exit: recording.Branches, Instructions: []recording.Instruction{{Bytes: "\x49\xff\xc8"}, {Bytes: "\x75\xf0"}}})
	random := rand.New(rand.NewPCG(1, 2))
	var ran int64
	for pass := range l.Passes {
		if pass%(l.Passes/max(1, l.Windows)) == 0 {
			w.StartWindow(nil, nil)
			w.StartTiming()
		}
		step := uint64(pass)
		if l.Spread > 0 {
			step = random.Uint64N(l.Spread / l.Stride)
		}
		if w.Ran(test, []uint64{data + step*l.Stride}); random.Float64() >= l.Skips {
			w.Ran(add, nil)
			ran++
		}
		w.Ran(next, nil)
		ran += 5
	}
	span := func(from, to uint64) []recording.Range { return []recording.Range{{From: code + from, To: code + to}} }
	names := recording.Names{
		Symbols: []recording.Symbol{{Range: span(0, 16)[0], Name: cmp.Or(l.Name, "walk"), Module: "a.out"}},
		Lines: []recording.Line{
			{File: "walk.c", Number: 1, Text: "for (int i = 0; i < n; i++)", Code: span(11, 16)},
			{File: "walk.c", Number: 2, Text: "    if (*at(i) >= 128)", Code: span(0, 8)},
			{File: "walk.c", Number: 3, Text: "        sum += *at(i);", Code: span(8, 11)},
		},
	}
	if l.NoLines {
		names.Lines = nil
	}
	w.Name(names)
	if err := w.Close(recording.Ending{Ran: ran * max(1, l.OneIn)}); err != nil {
		panic(err)
	}
	return file.Bytes()
}
