package main

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/replay"
	"github.com/pipescope/pipescope/ui/report"
)

// FuzzRecording takes a well-formed file that no recorder would make through to its report. Nothing may
// panic, and no control character may come out.
func FuzzRecording(f *testing.F) {
	f.Add(uint8(0), "f", []byte("\x03\x09\x48\x03\x07\x22\x00\x75\xfb\x02\x03\xf3\xa4\xc1\x09\xc3"), []byte{0, 0, 1, 0, 1}, uint64(0x1000), uint64(8), 32<<10, uint8(0))
	f.Add(uint8(1), "\x1b]0;f\a", []byte("\x04\x09\x01\x84\x40\xf8\xc4\x00\xc0\x03\x5f\xd6"), []byte{0, 0}, uint64(1<<64-4), uint64(1<<63), 0, uint8(1))
	f.Add(uint8(2), "\x1b[2J", []byte("\x02\x09\x08\x61\xc2\x00\x82\x80"), []byte{0, 0}, uint64(0), uint64(4096), 32<<10, uint8(0))
	f.Fuzz(func(t *testing.T, arch uint8, text string, code, path []byte, address, stride uint64, cache int, format uint8) {
		var file bytes.Buffer
		w := recording.NewWriter(&file, recording.Header{
			Arch: []string{"x86-64", "aarch64", "riscv"}[arch%3], Program: text, Function: text, CPU: text,
			Caches: []recording.Cache{{Bytes: cache, Ways: 8}, {Bytes: 16 * cache, Ways: 8}},
		})
		blocks, all := blocksOf(code, address), recording.Range{From: address, To: address + stride}
		for i := range blocks {
			w.Define(&blocks[i])
		}
		w.StartWindow([]recording.Touch{recording.Touch(stride)}, []recording.Range{all})
		w.StartTiming()
		for i, id := range path[:min(len(path), 100*len(blocks), 1000)] {
			id := int(id) % len(blocks)
			words := make([]uint64, blocks[id].Words())
			for j := range words {
				words[j] = stride * uint64(i+j)
			}
			w.Ran(recording.BlockID(id), words)
		}
		w.Name(recording.Names{
			Symbols: []recording.Symbol{{Range: all, Name: text, Module: text}},
			Lines:   []recording.Line{{File: text, Number: cache, Text: text, Code: []recording.Range{all}}},
		})
		w.Close(recording.Ending{Ran: int64(stride), Notes: []string{text}})
		r, err := replay.Open("fuzz.rec", bytes.NewReader(file.Bytes()), int64(file.Len()))
		if err != nil {
			return
		}
		var out strings.Builder
		if plan, err := job.Replaying(r, job.Options{}); err == nil {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			formats := report.FormatNames()
			writeReport(ctx, &out, plan, report.Options{Format: formats[int(format)%len(formats)], Cycles: &report.Range{Last: 40}})
		}
		if strings.ContainsFunc(out.String(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Errorf("a control character is printed: %q", out.String())
		}
	})
}

// blocksOf reads instructions that each follow two bytes. The first has its length and, above that, the exit
// that ends a block. The second has the mode of its accesses and, above that, their size.
func blocksOf(code []byte, address uint64) (blocks []recording.Block) {
	b := recording.Block{Address: address}
	for len(code) > 2 {
		end := min(2+int(code[0]&15), len(code))
		in := recording.Instruction{Bytes: string(code[2:end])}
		for mode := recording.Load; mode <= recording.Prefetch; mode *= 2 {
			if recording.Mode(code[1])&mode != 0 {
				in.Accesses = append(in.Accesses, recording.Access{Size: uint16(code[1] &^ 7), Mode: mode})
			}
		}
		if b.Instructions, b.Exit, code = append(b.Instructions, in), recording.Exit(code[0]>>5), code[end:]; b.Exit != recording.FallsThrough || len(code) <= 2 {
			blocks, b = append(blocks, b), recording.Block{Address: b.End()}
		}
	}
	return blocks
}
