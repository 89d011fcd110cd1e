package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pipescope/pipescope/parse/binary"
	"github.com/pipescope/pipescope/parse/syntax"
)

// HeadBytes is how much of a file's start tells nearly every log from source.
const HeadBytes = 64 << 10

// Is reports whether a file is to be read as a log, given its start or all of it. Only all of it
// reveals a gem5 log that starts with a long run of the simulated program's own output. Every
// compressed file is taken for a log, since no other input may be compressed.
func Is(data []byte) bool {
	if isGzip(data) || isZstd(data) {
		return true
	}
	if binary.Is(data) {
		return false
	}
	text, _ := syntax.Decode(data[:min(len(data), HeadBytes)])
	head := []byte(text)
	return isKanata(head) || hasO3Record(head) || hasO3Record(data) || isGem5Output(head)
}

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b")) }

// isZstd allows for a skippable frame at the start, which pzstd writes.
func isZstd(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) || bytes.HasPrefix(head, []byte("\x50\x2a\x4d\x18"))
}

func isKanata(head []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(head), []byte("Kanata"))
	return ok && (bytes.HasPrefix(rest, []byte("\t")) || bytes.HasPrefix(bytes.TrimSpace(rest), []byte("0")))
}

func hasO3Record(text []byte) bool {
	return bytes.HasPrefix(text, []byte(o3Fetch)) || bytes.Contains(text, []byte("\n"+o3Fetch)) || bytes.Contains(text, []byte("\r"+o3Fetch))
}

// gem5Line matches gem5's banner, and debugging output such as "  500: system.cpu.fetch: ...".
var gem5Line = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(gem5 Simulator System| *\d+: (system|board)\.\S+: )`)
})

// isGem5Output spares ordinary source the cost of the regular expression. A comment may quote such output.
func isGem5Output(head []byte) bool {
	head, _, _ = bytes.Cut(head, []byte("/*"))
	hinted := bytes.Contains(head, []byte("gem5 Sim")) || bytes.Contains(head, []byte(": system.")) || bytes.Contains(head, []byte(": board."))
	return hinted && gem5Line().Match(head)
}

// formatOf returns a reader for the log that starts with head. Only Kanata has a header.
func formatOf(head []byte) format {
	if isKanata(head) {
		return newKanata(head)
	}
	return new(o3)
}

func decompress(r io.Reader) (text io.Reader, err error) {
	buffered := bufio.NewReader(r)
	switch magic, _ := buffered.Peek(4); {
	case isGzip(magic):
		text, err = gzip.NewReader(buffered)
	case isZstd(magic):
		// With no goroutines of its own, the decoder need not be closed.
		text, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
	default:
		text = buffered
	}
	return transform.NewReader(text, unicode.BOMOverride(encoding.Nop.NewDecoder())), err
}
