package recording

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// File is an open recording. Its paths stay on disk until they are asked for. It is safe for
// concurrent use.
type File struct {
	Header
	Names
	Ending
	Blocks  []Block // by BlockID
	Windows []Window
	CutOff  bool // it has no ending, and is read as far as it goes

	name   string
	source io.ReaderAt
	shapes []shape // beside Blocks
}

type shape struct {
	instructions, words int32
	timed               bool
}

func shapeOf(b *Block) shape {
	return shape{instructions: int32(len(b.Instructions)), words: int32(b.Words())}
}

// IsTimed reports whether a block runs in a timed path.
func (f *File) IsTimed(id BlockID) bool { return f.shapes[id].timed }

// Window is a stretch of the run to be timed, and what leads up to it.
type Window struct {
	Huge          []Range // memory that lies in 2 MiB pages
	LeadIn, Timed []Part
	lines         frame
}

// Part is a piece of a window's path.
type Part struct {
	frame
	timed bool
}

// Instructions is how many ran in it.
func (p Part) Instructions() int64 { return int64(p.count) }

// Open checks a whole recording, and reads all but its paths.
func Open(name string, source io.ReaderAt, size int64) (*File, error) {
	if size > MaxBytes {
		return nil, fmt.Errorf("%s is larger than a recording's limit of %d GiB", name, MaxBytes>>30)
	}
	f := &File{name: name, source: source, CutOff: true}
	in := bufio.NewReaderSize(io.NewSectionReader(source, 0, size), 1<<16)
	line, _ := in.ReadSlice('\n')
	version, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(string(line), magic), "\n"))
	if !Is(line) || err != nil || version < 1 {
		return nil, fmt.Errorf("%s is not a recording", name)
	} else if version > Format {
		return nil, fmt.Errorf("%s is a recording of format %d\nthis pipescope reads formats up to %d; a newer one is needed", name, version, Format)
	}
	o := opener{File: f, at: int64(len(line))}
	for err == nil {
		err = o.readFrame(in)
	}
	if err != io.EOF && (err != io.ErrUnexpectedEOF || !f.CutOff) {
		return nil, f.damaged(o.at, err)
	}
	if n := len(f.Windows); n > 0 && f.Windows[n-1].Timed == nil {
		f.Windows = f.Windows[:n-1]
	}
	if !slices.ContainsFunc(f.Windows, func(w Window) bool { return w.Timed != nil }) {
		return nil, fmt.Errorf("%s ends before any instruction that could be timed", name)
	}
	return f, nil
}

func (f *File) damaged(at int64, err error) error {
	return fmt.Errorf("%s is damaged near byte %d: %w", f.name, at, err)
}

// opener takes a file's frames in order.
type opener struct {
	*File
	at           int64 // of the next frame
	buffer       []byte
	instructions int64
	code, named  int
}

var errChecksum = errors.New("a checksum does not match")

func (o *opener) readFrame(in io.Reader) error {
	var head [headBytes]byte
	if _, err := io.ReadFull(in, head[:]); err != nil {
		return err
	}
	fr := frame{o.at + headBytes, binary.LittleEndian.Uint32(head[1:]), binary.LittleEndian.Uint32(head[5:])}
	if !hasSum(head[:]) {
		return errChecksum
	} else if fr.length > maxPayload {
		return errMalformed
	}
	o.buffer = slices.Grow(o.buffer[:0], int(fr.length)+sumBytes)[:fr.length+sumBytes]
	if _, err := io.ReadFull(in, o.buffer); err != nil {
		return err
	} else if !hasSum(o.buffer) {
		return errChecksum
	}
	if err := o.take(frameKind(head[0]), fr, o.buffer[:fr.length]); err != nil {
		return err
	}
	o.at = fr.at + int64(len(o.buffer))
	return nil
}

func (o *opener) take(kind frameKind, fr frame, packed []byte) error {
	if (kind == headerFrame) != (o.Arch == "") || !o.CutOff {
		return errors.New("a frame is out of place")
	}
	if kind == linesFrame || kind == leadInFrame || kind == timedFrame {
		return o.addToWindow(kind, fr)
	}
	data, err := unpacker().DecodeAll(packed, nil)
	if o.named += len(data); err != nil || o.named > 8*maxPayload {
		return errMalformed
	}
	switch kind {
	case headerFrame:
		return json.Unmarshal(data, &o.Header)
	case codeFrame:
		return o.addCode(&payload{rest: data})
	case debutFrame:
		p := &payload{rest: data}
		for len(p.rest) > 0 && !p.bad {
			if id := p.upTo(len(o.shapes) - 1); !p.bad {
				o.shapes[id].timed = true
			}
		}
		return p.err()
	case windowFrame:
		if o.Windows = append(o.Windows, Window{}); len(o.Windows) > MaxWindows {
			return fmt.Errorf("it has more than the limit of %d windows", MaxWindows)
		}
		return json.Unmarshal(data, &o.Windows[len(o.Windows)-1].Huge)
	case namesFrame:
		var more Names
		err := json.Unmarshal(data, &more)
		o.Symbols, o.Lines = append(o.Symbols, more.Symbols...), append(o.Lines, more.Lines...)
		return err
	case endingFrame:
		o.CutOff = false
		return json.Unmarshal(data, &o.Ending)
	}
	return errors.New("a frame is of no known kind")
}

func (o *opener) addToWindow(kind frameKind, fr frame) error {
	if len(o.Windows) == 0 {
		return errors.New("a path lies outside any window")
	}
	switch w := &o.Windows[len(o.Windows)-1]; {
	case kind == linesFrame && fr.count <= MaxLines:
		w.lines = fr
		return nil
	case fr.count == 0 || fr.count > pathInstructions+MaxBlock || kind == linesFrame || kind == leadInFrame && w.Timed != nil:
		return errMalformed
	case kind == leadInFrame:
		w.LeadIn = append(w.LeadIn, Part{fr, false})
	default:
		w.Timed = append(w.Timed, Part{fr, true})
	}
	if o.instructions += int64(fr.count); o.instructions > MaxInstructions {
		return fmt.Errorf("it has more than the limit of %d instructions", MaxInstructions)
	}
	return nil
}

func (o *opener) addCode(p *payload) error {
	const longest = 15 // bytes of an instruction
	for len(p.rest) > 0 && !p.bad {
		b := Block{Address: p.number(), Exit: Exit(p.upTo(int(exits - 1)))}
		b.Instructions = make([]Instruction, p.upTo(MaxBlock))
		for i := range b.Instructions {
			in := &b.Instructions[i]
			in.Bytes = string(p.bytes(p.upTo(longest)))
			for range p.upTo(MaxAccesses) {
				in.Accesses = append(in.Accesses, Access{uint16(p.upTo(1<<16 - 1)), Mode(p.upTo(int(Prefetch)))})
			}
			p.bad = p.bad || in.Bytes == ""
		}
		if o.code += len(b.Instructions); o.code > MaxCode || len(b.Instructions) == 0 {
			return errMalformed
		}
		o.Blocks, o.shapes = append(o.Blocks, b), append(o.shapes, shapeOf(&b))
	}
	return p.err()
}

// unpack reads a payload, which may have changed since the file was opened.
func (f *File) unpack(fr frame) (*payload, error) {
	packed := make([]byte, fr.length+sumBytes)
	if _, err := f.source.ReadAt(packed, fr.at); err != nil || !hasSum(packed) {
		return nil, cmp.Or(err, errChecksum)
	}
	data, err := unpacker().DecodeAll(packed[:fr.length], nil)
	return &payload{rest: data}, err
}

// Touched returns the lines that were used before a window's lead-in, the oldest first.
func (f *File) Touched(w *Window) ([]Touch, error) {
	if w.lines.count == 0 {
		return nil, nil
	}
	p, err := f.unpack(w.lines)
	if err != nil {
		return nil, f.damaged(w.lines.at, err)
	}
	touched, last := make([]Touch, w.lines.count), Touch(0)
	for i := range touched {
		last += Touch(p.difference())
		touched[i] = last>>2*LineBytes | last&(Written|Executed)
	}
	if err := p.err(); err != nil {
		return nil, f.damaged(w.lines.at, err)
	}
	return touched, nil
}

// Path reads a part into a path, whose storage it uses again.
func (f *File) Path(part Part, path *Path) error {
	p, err := f.unpack(part.frame)
	if err == nil {
		err = f.readPath(p, part, path)
	}
	if err != nil {
		return f.damaged(part.at, err)
	}
	return nil
}

func (f *File) readPath(p *payload, part Part, path *Path) error {
	const mostWords = pathWords + 2*MaxBlock*MaxAccesses
	instructions, used := int(part.count), make([]BlockID, p.upTo(pathInstructions))
	for i := range used {
		used[i] = BlockID(p.upTo(len(f.Blocks) - 1))
		p.bad = p.bad || part.timed && !f.IsTimed(used[i])
	}
	runs, words := p.upTo(instructions), p.upTo(mostWords)
	if p.bad || len(used) == 0 {
		return errMalformed
	}
	path.Blocks, path.Words = slices.Grow(path.Blocks[:0], runs)[:runs], slices.Grow(path.Words[:0], words)[:words]
	for i := range path.Blocks {
		path.Blocks[i] = BlockID(p.upTo(len(used) - 1))
	}
	latest := make([]int32, len(used)) // where each block's last words end; 0 before its first run
	at := int32(0)
	for i, local := range path.Blocks {
		id := used[local]
		s := f.shapes[id]
		if path.Blocks[i], instructions = id, instructions-int(s.instructions); int(at+s.words) > words {
			return errMalformed
		}
		these := path.Words[at : at+s.words]
		for j := range these {
			these[j] = p.difference()
		}
		if end := latest[local]; end > 0 {
			for j, before := range path.Words[end-s.words : end] {
				these[j] += before
			}
		}
		at += s.words
		latest[local] = at
	}
	p.bad = p.bad || instructions != 0 || int(at) != words
	return p.err()
}
