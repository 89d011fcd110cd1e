package listing

import (
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// layout is how a listing sets its rows. Knowing it tells rows from the source code between
// them, where `dead: return 0;` looks much like one.
type layout struct {
	style  rowStyle
	bytes  bool // rows show the encoding
	tabbed bool // and have a tab before the instruction
}

type rowStyle uint8

const (
	addressFirst rowStyle = iota
	goStyle
	gpuStyle
)

func (l layout) row(line string) (row, bool) {
	switch l.style {
	case goStyle:
		return goRow(line)
	case gpuStyle:
		return gpuRow(line)
	}
	r, ok := addressedRow(line, l.bytes)
	ok = ok && !strings.HasPrefix(r.text, "file format ") // of a file with a name such as a
	if l.bytes {
		return r, ok && r.bytes != ""
	}
	return r, ok && (r.tabbed || !l.tabbed) && !strings.HasSuffix(r.text, ";") && !strings.HasSuffix(r.text, "{")
}

// sampleLines is how far into a file its layout is looked for, past any headers.
const sampleLines = 400

// detectListing tells a listing from source code: by a heading, or in a fragment by rows that
// are too many and too regular to be numbered labels.
func detectListing(lines []string) (layout, bool) {
	var headed, marked, spaced bool
	var filled, rows, withBytes, tabbed int
	var last uint64
	var previous string
	for _, line := range lines {
		text := chars.Trim(line)
		if text == "" {
			continue
		}
		if filled++; filled > sampleLines && (!headed || rows > sampleLines/10) {
			break
		}
		if r, ok := goRow(line); ok && r.text != "" || isGoHeading(text) {
			return layout{style: goStyle}, true
		}
		if _, ok := gpuRow(line); ok {
			return layout{style: gpuStyle}, true
		}
		// Without addresses, a function's name is followed by bytes.
		if _, length, ok := unaddressedRow(line, false); ok && length > 0 && strings.HasPrefix(previous, "<") && strings.HasSuffix(withoutFileOffset(previous), ">:") {
			headed = headed || strings.Contains(text, "\t")
		}
		headed, previous = headed || isHeading(text), line
		r, ok := addressedRow(line, true)
		if !ok || isRelocation(r.text) {
			continue
		}
		rows++
		withBytes += int(syntax.Truth(strings.ContainsAny(r.bytes, "0123456789")))
		tabbed += int(syntax.Truth(r.tabbed))
		marked = marked || strings.HasSuffix(text, ">") || strings.Contains(line[:r.at], "0x")
		spaced, last = spaced || rows > 1 && r.address > last+1 && chars.IsDigit(text[0]), r.address
	}
	l := layout{bytes: 2*withBytes > rows, tabbed: 2*tabbed > rows}
	return l, headed || 2*rows > filled && (l.bytes || marked) || rows == filled && spaced
}

// isHeading matches the lines that only a disassembler prints.
func isHeading(text string) bool {
	_, function := functionHeading(withoutFileOffset(text))
	_, profiled := profileHeading(text)
	_, format := chars.FirstWord(text)
	return syntax.HasPrefix(text, "Disassembly of section ", "Dump of assembler code ", "(__TEXT,__text) section") || function || profiled ||
		strings.HasPrefix(format, "file format ") && strings.Contains(text, ":")
}

func isGoHeading(text string) bool {
	return strings.HasPrefix(text, "TEXT ") && strings.Contains(text, "(SB) ")
}
