package recording

// After a line that names the format, the file is a series of frames:
//
//	bytes   1      4        4       4                 length
//	        kind   length   count   checksum of those  payload, as zstd   4: its checksum
//
// The first checksum tells a damaged length from a file that is cut off. Count lets a reader
// list the instructions of a path without unpacking it. Numbers in a frame's head are
// little-endian, and those in a payload are varints.
//
//	header   once, first: a Header as JSON
//	code     Blocks, before any path that has them
//	window   starts a window: its huge pages as JSON
//	lines    the window's Touches, oldest first, each as the difference from the one before
//	lead-in  a Path that warms the machine
//	debut    the BlockIDs that are about to be timed for the first time
//	timed    a Path to be timed
//	names    Names as JSON, at any time
//	ending   once, last: an Ending as JSON

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const magic = "\x00pipescope recording "

// Is reports whether a file that starts with some bytes is a recording.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

func firstLine() string { return magic + strconv.Itoa(Format) + "\n" }

type frameKind byte

const (
	headerFrame frameKind = 'H'
	codeFrame   frameKind = 'C'
	windowFrame frameKind = 'W'
	linesFrame  frameKind = 'L'
	leadInFrame frameKind = 'I'
	debutFrame  frameKind = 'D'
	timedFrame  frameKind = 'T'
	namesFrame  frameKind = 'N'
	endingFrame frameKind = 'E'
)

const (
	headBytes, sumBytes = 13, 4
	// maxPayload bounds a payload, packed or not.
	maxPayload = 64 << 20
	// A path's frame ends with the block that takes it past one of these, so that a reader can
	// unpack any in about a millisecond.
	pathInstructions, pathWords = 1 << 17, 1 << 17
)

// frame is where a payload lies in a file.
type frame struct {
	at     int64
	length uint32
	count  uint32
}

func appendSum(data []byte, from int) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data[from:]))
}

// hasSum reports whether data ends with the checksum of the rest of it.
func hasSum(data []byte) bool {
	n := len(data) - sumBytes
	return binary.LittleEndian.Uint32(data[n:]) == crc32.ChecksumIEEE(data[:n])
}

// The options are valid, so neither of these can fail.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false))
		return e
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxPayload), zstd.WithDecoderConcurrency(0))
		return d
	})
)

var errMalformed = errors.New("a frame is malformed")

// payload reads varints. After a fault it gives zeros.
type payload struct {
	rest []byte
	bad  bool
}

func (p *payload) number() uint64 {
	if len(p.rest) > 0 && p.rest[0] < 0x80 {
		n := p.rest[0]
		p.rest = p.rest[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(p.rest)
	if size <= 0 {
		p.bad, p.rest = true, nil
		return 0
	}
	p.rest = p.rest[size:]
	return n
}

// upTo reads a number that must not pass a limit.
func (p *payload) upTo(limit int) int {
	n := p.number()
	if p.bad = p.bad || limit < 0 || n > uint64(limit); p.bad {
		return 0
	}
	return int(n)
}

// difference reads a signed number, to be added modulo 2⁶⁴.
func (p *payload) difference() uint64 {
	n := p.number()
	return n>>1 ^ -(n & 1)
}

func (p *payload) bytes(n int) []byte {
	if p.bad = p.bad || n > len(p.rest); p.bad {
		return nil
	}
	taken := p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

func (p *payload) err() error {
	if p.bad || len(p.rest) > 0 {
		return errMalformed
	}
	return nil
}

func appendNumber[N ~int | ~int32 | ~uint8 | ~uint16 | ~uint64](data []byte, n N) []byte {
	if uint64(n) < 0x80 {
		return append(data, byte(n))
	}
	return binary.AppendUvarint(data, uint64(n))
}

func appendDifference(data []byte, from, to uint64) []byte {
	d := int64(to - from)
	return appendNumber(data, uint64(d<<1^d>>63))
}
