//go:build linux

package qemu

// qemu logs only the instructions in the ranges of its flag -dfilter, and has no way to change them
// while it runs. So it is started with a range that holds everything, and with some marks: ranges that
// hold no code. It keeps them as an array of first and last addresses (Range, in its
// include/qemu/range.h), which is found by the marks, and then written through /proc.
//
// If that cannot be done, the recording is no worse, but the whole run is slow.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim/recording"
)

const (
	// filterRanges are few, as qemu tries each for every instruction. One more mark follows them, and stays.
	filterRanges = 6
	rangeBytes   = 16
	mark         = 0xf11e_0f91_9e5c_09e0
)

func everything() []recording.Range { return []recording.Range{{To: 1<<64 - 1}} }

func filterFlag() string {
	return "0..0xfffffffffffffffe" + strings.Repeat(fmt.Sprintf(",%#x..%#[1]x", uint64(mark)), filterRanges)
}

// filterBytes is qemu's array, for some ranges. Of too many, the nearest are joined.
func filterBytes(ranges []recording.Range) (array []byte) {
	ranges = slices.SortedFunc(slices.Values(ranges), func(a, b recording.Range) int { return cmp.Compare(a.From, b.From) })
	for len(ranges) > filterRanges {
		gap := func(i int) uint64 { return ranges[i+1].From - min(ranges[i].To, ranges[i+1].From) }
		nearest := 0
		for i := range len(ranges) - 1 {
			if gap(i) < gap(nearest) {
				nearest = i
			}
		}
		ranges[nearest].To = max(ranges[nearest].To, ranges[nearest+1].To)
		ranges = slices.Delete(ranges, nearest+1, nearest+2)
	}
	for i := range filterRanges + 1 {
		r := recording.Range{From: mark, To: mark + 1}
		if i < len(ranges) {
			r = ranges[i]
		}
		array = binary.NativeEndian.AppendUint64(binary.NativeEndian.AppendUint64(array, r.From), r.To-1)
	}
	return array
}

// filter is the array in a qemu that is running.
type filter struct {
	memory  *os.File
	address int64
	array   []byte // as last written
}

// findFilter returns nil if the array is not in the memory that qemu allocates first.
func findFilter(m *memory) *filter {
	const largest = 16 << 20
	array := filterBytes(everything())
	for _, mapping := range m.all {
		if size := mapping.To - mapping.From; m.file != nil && size <= largest && (mapping.Path == "[heap]" || mapping.Path == "") {
			data := make([]byte, size)
			n, _ := m.file.ReadAt(data, int64(mapping.From))
			if at := bytes.Index(data[:n], array); at >= 0 {
				return &filter{m.file, int64(mapping.From) + int64(at), array}
			}
		}
	}
	return nil
}

// set has qemu log only some ranges.
func (f *filter) set(ranges []recording.Range) {
	if array := filterBytes(ranges); !bytes.Equal(array, f.array) {
		f.array = array
		f.memory.WriteAt(array, f.address) // which fails only once qemu has gone
	}
}

// silence stops the logging of the copies that fork has made of a qemu, and reports whether any was
// still logging. They are known by having its log open, and its last mark in place.
func (f *filter) silence(pid int, log *os.File) (logging bool) {
	pipe, _ := os.Readlink(pathOf(log))
	processes, _ := os.ReadDir("/proc")
	silent := filterBytes(nil)
	for _, p := range processes {
		if other, err := strconv.Atoi(p.Name()); err != nil || other == pid || other == os.Getpid() {
			continue
		}
		if its, _ := os.Readlink(fmt.Sprintf("/proc/%s/fd/%d", p.Name(), logDescriptor)); its != pipe {
			continue
		}
		if memory, err := os.OpenFile("/proc/"+p.Name()+"/mem", os.O_RDWR, 0); err == nil {
			array := make([]byte, len(silent))
			memory.ReadAt(array, f.address) // after an exec, there is none
			if bytes.HasSuffix(array, silent[:rangeBytes]) && !bytes.Equal(array, silent) {
				memory.WriteAt(silent, f.address)
				logging = true
			}
			memory.Close()
		}
	}
	return logging
}
