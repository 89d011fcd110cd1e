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
	blocks              []writtenBlock
	newCode             []byte // the blocks defined since the last code frame

	// The path being gathered. Its frame numbers blocks in order of first use, and gives each word
	// as the difference from the same word in the block's last run.
	kind              frameKind
	used              []BlockID
	last              []uint64
	order, words      []byte
	runs, ran, worded int
	frame             []byte
}

type writtenBlock struct {
	instructions, words int32
	local               int32 // its number in the path being gathered, from 1; or 0
	last                int32 // where its words are in Writer.last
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
	w.blocks = append(w.blocks, writtenBlock{instructions: int32(len(b.Instructions)), words: int32(b.Words())})
	if w.err == nil {
		w.newCode = appendNumber(appendNumber(appendNumber(w.newCode, b.Address), b.Exit), len(b.Instructions))
		for _, in := range b.Instructions {
			w.newCode = appendNumber(append(appendNumber(w.newCode, len(in.Bytes)), in.Bytes...), len(in.Accesses))
			for _, access := range in.Accesses {
				w.newCode = appendNumber(appendNumber(w.newCode, access.Size), access.Mode)
			}
		}
	}
	return BlockID(len(w.blocks) - 1)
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
	if w.err != nil {
		return
	}
	b := &w.blocks[id]
	if b.local == 0 {
		w.used = append(w.used, id)
		b.local, b.last = int32(len(w.used)), int32(len(w.last))
		w.last = append(w.last, make([]uint64, b.words)...)
	}
	w.order = appendNumber(w.order, b.local-1)
	last := w.last[b.last:][:b.words]
	for i, word := range words[:len(last)] {
		w.words, last[i] = appendDifference(w.words, last[i], word), word
	}
	w.runs, w.ran, w.worded = w.runs+1, w.ran+int(b.instructions), w.worded+len(last)
	if w.ran >= pathInstructions || w.worded >= pathWords {
		w.flush()
		w.stopIf(w.instructions > MaxInstructions-2*pathInstructions, MaxInstructions, "instructions")
		w.stopIf(w.bytes > MaxBytes-4*maxPayload, MaxBytes>>30, "GiB")
	}
}

// flush writes the path so far, after the code that it needs.
func (w *Writer) flush() {
	if len(w.newCode) > 0 {
		w.write(codeFrame, 0, w.newCode)
		w.newCode = w.newCode[:0]
	}
	if w.runs == 0 {
		return
	}
	data := appendNumber(nil, len(w.used))
	for _, id := range w.used {
		data, w.blocks[id].local = appendNumber(data, id), 0
	}
	data = slices.Concat(appendNumber(appendNumber(data, w.runs), w.worded), w.order, w.words)
	w.write(w.kind, w.ran, data)
	w.instructions += int64(w.ran)
	w.used, w.last, w.order, w.words, w.runs, w.ran, w.worded = w.used[:0], w.last[:0], w.order[:0], w.words[:0], 0, 0, 0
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
	if w.err != nil {
		return
	}
	f := packer().EncodeAll(data, append(w.frame[:0], make([]byte, headBytes)...))
	head := binary.LittleEndian.AppendUint32(append(f[:0], byte(kind)), uint32(len(f)-headBytes))
	appendSum(binary.LittleEndian.AppendUint32(head, uint32(count)), 0)
	w.frame = appendSum(f, headBytes)
	w.bytes += int64(len(w.frame))
	_, w.err = w.out.Write(w.frame)
}
