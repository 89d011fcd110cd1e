package main

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	w "github.com/pipescope/pipescope/parse/binary/disasm/x86word"
)

var x86 = instructionSet{
	triple: "x86_64-linux-gnu", bits: w.All, key: w.Encoding | w.Put(w.Map, 3) | w.Opcode, encode: encodeX86, adjust: adjustX86,
	apart: w.Encoding | w.Map | w.Put(w.Opcode, 0xf8),
	seeds: []cube{
		{0, w.Put(w.Map, 3) | w.Opcode | w.Prefix | w.Memory | w.Reg | w.RM},
		{w.Put(w.Encoding, w.VEX), vectorSeeds | w.Put(w.Map, 7)},
		{w.Put(w.Encoding, w.EVEX), vectorSeeds | w.Put(w.Map, 7) | w.Put(w.Opmask, 1) | w.Put(w.VectorLength, 2)},
		{w.Put(w.Encoding, w.XOP) | w.Put(w.Map, 8), vectorSeeds | w.Put(w.Map, 3)},
	},
}

const vectorSeeds = w.Opcode | w.Prefix | w.W | w.Memory | w.Reg

// encodeX86 gives every memory operand the same parts, and every wide immediate the same upper
// bytes, for adjustX86 to find in the text.
func encodeX86(word uint64) (c code, ok bool) {
	get := func(field uint64) byte { return w.Get(word, field) }
	b := c[:0]
	if segment := int(get(w.Segment)); segment > 0 && segment <= len(w.SegmentPrefixes) {
		b = append(b, w.SegmentPrefixes[segment-1])
	}
	if word&w.Address32 != 0 {
		b = append(b, 0x67)
	}
	rxb := get(w.R)<<2 | get(w.X)<<1 | get(w.B)
	lower := get(w.W)<<7 | (15-get(w.V))<<3 | get(w.Prefix)
	switch get(w.Encoding) {
	case w.Legacy:
		if word&w.Also66 != 0 {
			b = append(b, 0x66)
		}
		b = append(b, [...]string{"", "\x66", "\xf3", "\xf2"}[get(w.Prefix)]...)
		if rex := get(w.W)<<3 | rxb; rex != 0 {
			b = append(b, 0x40|rex)
		}
		b = append(b, [...]string{"", "\x0f", "\x0f\x38", "\x0f\x3a"}[get(w.Map)&3]...)
	case w.VEX:
		b = append(b, 0xc4, ^rxb<<5|get(w.Map), lower|get(w.VectorLength)&1<<2)
	case w.XOP:
		b = append(b, 0x8f, ^rxb<<5|get(w.Map), lower|get(w.VectorLength)&1<<2)
	case w.EVEX:
		if get(w.Map) == 4 { // APX's
			return c, false
		}
		b = append(b, 0x62, ^rxb<<5|(1-get(w.HighR))<<4|get(w.Map)&7, lower|4,
			get(w.Zeroing)<<7|get(w.VectorLength)<<5|get(w.Broadcast)<<4|(1-get(w.HighV))<<3|get(w.Opmask))
	}
	if b = append(b, get(w.Opcode)); w.HasModRM(word) && word&w.Memory != 0 {
		b = append(b, 0x44|get(w.Reg)<<3, 0x4a, 1) // 1(%rdx,%rcx,2)
	} else if w.HasModRM(word) {
		b = append(b, 0xc0|get(w.Reg)<<3|get(w.RM))
	}
	copy(c[len(b):], string([]byte{get(w.Immediate)})+"\x91\x92\x93\x94\x95\x96\x97")
	const rex2 = 0xd5 // APX's
	return c, w.Read(c[:]).Word == word && word&(w.Encoding|w.Map|w.Opcode) != w.Put(w.Opcode, rex2)
}

// adjustX86 leaves holes for the memory operand and the wide immediates.
func adjustX86(c code, r *reading) bool {
	h := w.Read(c[:])
	whole := c[:r.length]
	if r.length -= h.Length; r.length < 0 || strings.HasPrefix(r.text, "rep") || !isPrinted(c, r) {
		return false
	}
	replace := func(hole string) bool {
		before, after, ok := strings.Cut(r.text, string(h.Fill(nil, []byte(hole), whole, address)))
		if ok = ok && !strings.HasSuffix(before, "-") && (after == "" || !inOperand(after[0])); ok {
			r.text = before + hole + after
		}
		return ok
	}
	if before, after, ok := strings.Cut(r.text, "dx,%"); ok && h.Word&w.Memory != 0 {
		scale, _ := strconv.ParseUint(before[strings.LastIndex(before, "0x")+2:len(before)-len("(%r")], 16, 8)
		kind := "g"
		if after[1:3] == "mm" {
			kind = after[:1]
		}
		if !replace("@" + kind + "0" + strconv.Itoa(bits.TrailingZeros64(scale))) {
			return false
		}
	}
	if r.length == 1 {
		replace("@t01")
	} else if r.length > 1 {
		// Only enter, extrq and insertq have two immediates.
		for _, part := range [][2]int{{0, r.length}, {0, r.length - 1}, {r.length - 1, 1}} {
			for _, kind := range "tsu" {
				if part != [2]int{0, 1} {
					replace(fmt.Sprintf("@%c%d%d", kind, part[0], part[1]))
				}
			}
		}
	}
	for _, names := range w.HighBytes {
		r.text = strings.ReplaceAll(r.text, names[1], names[0])
	}
	return true
}
