package recording

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Writer makes a recording. Each frame goes out whole, so the file opens wherever it stops. After
// an error its methods do nothing, and Err and Close return that.
type Writer struct {
	out io.Writer
	err error

	bytes, instructions int64
	code, windows       int
	shapes              []shape // by BlockID
	newCode             []byte  // the blocks defined since the last code frame

	kind  frameKind // of the path being gathered
	path  Packer
	frame []byte
}

// ErrFull ends a recording that would pass one of the limits. It can still be named and closed.
var ErrFull = errors.New("the recording has reached its limit")

// NewWriter starts a recording.
func NewWriter(out io.Writer, header Header) *Writer {
	w := &Writer{out: out}
	_, w.err = io.WriteString(out, firstLine())
	w.writeJSON(headerFrame, header)
	return w
}

// Err returns the first error.
func (w *Writer) Err() error { return w.err }

func (w *Writer) stopIf(full bool, limit int, what string) {
	if full && w.err == nil {
		if w.flush(); w.err == nil {
			w.err = fmt.Errorf("%w of %d %s", ErrFull, limit, what)
		}
	}
}

// Define adds a block, for Ran to name.
func (w *Writer) Define(b *Block) BlockID {
	w.code += len(b.Instructions)
	w.stopIf(w.code > MaxCode, MaxCode, "instructions of code")
	w.shapes = append(w.shapes, shapeOf(b))
	if w.err == nil {
		w.newCode = appendNumber(appendNumber(appendNumber(w.newCode, b.Address), b.Exit), len(b.Instructions))
		for _, in := range b.Instructions {
			w.newCode = appendNumber(append(appendNumber(w.newCode, len(in.Bytes)), in.Bytes...), len(in.Accesses))
			for _, access := range in.Accesses {
				w.newCode = appendNumber(appendNumber(w.newCode, access.Size), access.Mode)
			}
		}
	}
	return BlockID(len(w.shapes) - 1)
}

// StartWindow starts the lead-in of a window. Touched lists, oldest first, the lines used since the
// last window; of too many, the newest are kept. Huge is the memory that lies in 2 MiB pages.
func (w *Writer) StartWindow(touched []Touch, huge []Range) {
	w.windows++
	w.stopIf(w.windows > MaxWindows, MaxWindows, "windows")
	w.flush()
	w.writeJSON(windowFrame, huge)
	touched = touched[max(0, len(touched)-MaxLines):]
	var data []byte
	var last Touch
	for _, t := range touched {
		// The unused bits between the flags and the address are left out.
		t = t/LineBytes<<2 | t&(Written|Executed)
		data, last = appendDifference(data, uint64(last), uint64(t)), t
	}
	w.write(linesFrame, len(touched), data)
	w.kind = leadInFrame
}

// StartTiming ends the lead-in.
func (w *Writer) StartTiming() {
	w.flush()
	w.kind = timedFrame
}

// Ran adds a run of a block, with as many words as it has.
func (w *Writer) Ran(id BlockID, words []uint64) {
	if s := w.shapes[id]; w.err == nil && w.path.Ran(id, int(s.instructions), words[:s.words]) {
		w.Add(w.path.Take())
	}
}

// Add adds a piece of path that was packed beforehand.
func (w *Writer) Add(piece Piece) {
	w.flush()
	w.writePiece(piece)
	w.stopIf(w.instructions > MaxInstructions-2*pathInstructions, MaxInstructions, "instructions")
	w.stopIf(w.bytes > MaxBytes-4*maxPayload, MaxBytes>>30, "GiB")
}

// flush writes the path so far, after the code that it needs.
func (w *Writer) flush() {
	if len(w.newCode) > 0 {
		w.write(codeFrame, 0, w.newCode)
		w.newCode = w.newCode[:0]
	}
	w.writePiece(w.path.Take())
}

func (w *Writer) writePiece(piece Piece) {
	if piece.Instructions > 0 {
		var debut []byte
		for _, id := range piece.Blocks {
			if s := &w.shapes[id]; w.kind == timedFrame && !s.timed {
				debut, s.timed = appendNumber(debut, id), true
			}
		}
		if debut != nil {
			w.write(debutFrame, 0, debut)
		}
		w.writePacked(w.kind, piece.Instructions, piece.packed)
		w.instructions += int64(piece.Instructions)
	}
}

// Name adds to what the code is called.
func (w *Writer) Name(names Names) {
	const batch = 4096 // so that no frame is too long
	w.despiteLimit(func() {
		for symbols := range slices.Chunk(names.Symbols, batch) {
			w.writeJSON(namesFrame, Names{Symbols: symbols})
		}
		for lines := range slices.Chunk(names.Lines, batch) {
			w.writeJSON(namesFrame, Names{Lines: lines})
		}
	})
}

// Close ends the recording, but not its file. Having reached a limit is a note in it, and no error.
func (w *Writer) Close(ending Ending) error {
	if errors.Is(w.err, ErrFull) {
		ending.Notes, w.err = append(ending.Notes, "It stops early, since "+w.err.Error()+"."), nil
	}
	w.flush()
	w.writeJSON(endingFrame, ending)
	return w.err
}

func (w *Writer) despiteLimit(write func()) {
	if full := w.err; errors.Is(full, ErrFull) {
		w.err = nil
		defer func() {
			if w.err == nil {
				w.err = full
			}
		}()
	}
	write()
}

func (w *Writer) writeJSON(kind frameKind, value any) {
	data, _ := json.Marshal(value) // of our own plain types
	w.write(kind, 0, data)
}

func (w *Writer) write(kind frameKind, count int, data []byte) {
	w.writePacked(kind, count, packer().EncodeAll(data, nil))
}

func (w *Writer) writePacked(kind frameKind, count int, packed []byte) {
	if w.err != nil {
		return
	}
	head := binary.LittleEndian.AppendUint32(append(w.frame[:0], byte(kind)), uint32(len(packed)))
	head = appendSum(binary.LittleEndian.AppendUint32(head, uint32(count)), 0)
	w.frame = appendSum(append(head, packed...), headBytes)
	w.bytes += int64(len(w.frame))
	_, w.err = w.out.Write(w.frame)
}
