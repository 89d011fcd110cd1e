package listing

// The rows in which disassemblers print an instruction:
//
//	objdump      10:	f3 0f 10 04 87       	movss  (%rdi,%rax,4),%xmm0
//	gdb          => 0x0000000000401136 <+22>:	jne    0x401120 <dot+0>
//	perf            93.04 :   1192:   cmp    %rax,%rdx
//	go           f.go:5	0x47a761	4839cb	CMPQ BX, CX	// cmp %rcx,%rbx
//	AMDGPU       s_cbranch_scc1 15	// 000000000010: BF85000F <k+0x50>

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
)

// row is an instruction's line of a listing, cut into columns.
type row struct {
	address  uint64
	percent  float32
	bytes    string // in hexadecimal, as listed
	text     string // to the end of the line, comments and all
	at       int    // where text starts
	origin   string // go's file:line
	function string // which starts here, if the address says so
	symbol   string // the target in go's own syntax
	decoded  string // the encoding in memory order, if text was decoded from that
	tabbed   bool   // a tab stands between the address and the text
}

// hexAt reads the number at line[at], with or without 0x. If there is none, end is at.
func hexAt(line string, at int) (value uint64, end int) {
	from := at
	if strings.HasPrefix(line[at:], "0x") {
		from += len("0x")
	}
	for end = from; end < len(line) && chars.IsHex(line[end]); end++ {
		value = value<<4 | uint64(chars.HexValue(line[end]))
	}
	if end == from || end-from > 16 {
		return 0, at
	}
	return value, end
}

// cutPercent passes over perf's first column. With several events, it returns the first's share.
func cutPercent(line string) (percent float32, at int, ok bool) {
	end := chars.Skip(line, 0, func(c byte) bool { return chars.IsSpace(c) || chars.IsDigit(c) || c == '.' || c == ',' })
	if chars.ByteAt(line, end) != ':' || end > 0 && !chars.IsSpace(line[end-1]) {
		return 0, 0, false
	}
	first, _ := chars.FirstWord(chars.Trim(line[:end]))
	if first == "" {
		return 0, end + 1, true
	}
	share, err := strconv.ParseFloat(strings.Replace(first, ",", ".", 1), 32)
	if err != nil {
		return 0, 0, false
	}
	return float32(share), end + 1, true
}

// addressedRow reads a row that starts with its address, after any percentage.
func addressedRow(line string, withBytes bool) (r row, ok bool) {
	percent, at, _ := cutPercent(line)
	r.percent = percent
	if at = chars.SkipSpace(line, at); strings.HasPrefix(line[at:], "=>") || strings.HasPrefix(line[at:], "->") {
		at = chars.SkipSpace(line, at+len("=>"))
	}
	var end int
	if r.address, end = hexAt(line, at); end == at {
		return r, false
	}
	note := line[end:]
	if end = addressColumnEnd(line, end, end-at); end < 0 {
		return r, false
	}
	if note = chars.Trim(strings.TrimSuffix(note[:len(note)-len(line[end:])], ":")); len(note) > 2 && !strings.ContainsAny(note, "+-") {
		note, _, _ = strings.Cut(note, " (File Offset: ")
		r.function = strings.TrimSuffix(note[1:], ">")
	}
	r.at = chars.Skip(line, end, isGutter)
	if withBytes {
		r.bytes = line[r.at:bytesEnd(line, r.at)]
		r.at = chars.SkipSpace(line, r.at+len(r.bytes))
	}
	r.text, r.tabbed = line[r.at:], strings.Contains(line[end:r.at], "\t")
	return r, r.text != "" || r.bytes != ""
}

// addressColumnEnd passes over what follows an address: a colon, gdb's `<dot+22>:`, the
// `<dot+0x16>` of --prefix-addresses or, after otool's 16 digits, only space. It returns -1 if
// none does.
func addressColumnEnd(line string, at, digits int) int {
	switch {
	case chars.ByteAt(line, at) == ':' && chars.IsSpace(chars.ByteAt(line, at+1)):
		return at + 1
	case digits == 16 && chars.IsSpace(chars.ByteAt(line, at)) && chars.IsLetter(chars.ByteAt(line, chars.SkipSpace(line, at))):
		return at
	case !strings.HasPrefix(line[at:], " <"):
		return -1
	}
	for _, closer := range [...]string{">:\t", ">: ", "> "} {
		if i := strings.Index(line[at:], closer); i >= 0 && (closer != "> " || !strings.HasSuffix(withoutFileOffset(chars.Trim(line)), ">:")) {
			end := at + i + len(closer) - 1
			if strings.HasPrefix(line[end:], " (File Offset: ") { // objdump -F
				end += strings.IndexByte(line[end:], ')') + 1
			}
			return end
		}
	}
	return -1
}

// isGutter matches the space before a row's bytes, where --visualize-jumps draws its arrows.
func isGutter(c byte) bool { return chars.IsSpace(c) || strings.IndexByte(`|/\->+,'X`, c) >= 0 }

// bytesEnd passes over groups of hexadecimal digits of one even size.
func bytesEnd(line string, at int) int {
	size, end := chars.Skip(line, at, chars.IsHex)-at, at
	for size > 0 && size%2 == 0 && chars.Skip(line, at, chars.IsHex) == at+size && (at+size == len(line) || chars.IsSpace(line[at+size])) {
		if end = at + size; chars.ByteAt(line, end) != ' ' {
			break
		}
		at = end + 1
	}
	return end
}

// decodeBytes returns listed bytes in memory order. With words, each group is a little-endian
// number.
func decodeBytes(listed string, words bool) string {
	bytes := make([]byte, 0, 32)
	for group := range strings.SplitSeq(listed, " ") {
		from := len(bytes)
		for i := 0; i+1 < len(group); i += 2 {
			bytes = append(bytes, chars.HexValue(group[i])<<4|chars.HexValue(group[i+1]))
		}
		if words {
			slices.Reverse(bytes[from:])
		}
	}
	return string(bytes)
}

// goRow reads a row of go tool objdump. Without -gnu its text is empty, and at is where Go's own starts.
func goRow(line string) (r row, ok bool) {
	word, rest := chars.FirstWord(chars.Trim(line))
	if strings.Contains(word, ":") && !strings.HasSuffix(word, ":") {
		r.origin = word
		word, rest = chars.FirstWord(rest)
	}
	var end int
	r.address, end = hexAt(word, 0)
	r.bytes, rest = chars.FirstWord(rest)
	if !strings.HasPrefix(word, "0x") || end < len(word) || !chars.All(r.bytes, chars.IsHex) || rest == "" {
		return r, false
	}
	if mnemonic, operands := chars.FirstWord(rest); mnemonic == "CALL" || mnemonic == "JMP" {
		r.symbol = operands[:max(0, strings.Index(operands, "(SB)"))]
	}
	r.at = strings.LastIndex(line, rest)
	if i := strings.Index(line, "// "); i >= 0 {
		r.at = i + len("// ")
		r.text = line[r.at:]
	} else if rest[0] == '?' {
		r.at = strings.LastIndexByte(line, '?')
		r.text = "?"
	}
	return r, true
}

// gpuRow reads a row of llvm-objdump for AMDGPU, whose columns are in a comment.
func gpuRow(line string) (r row, ok bool) {
	code, comment, _ := strings.Cut(line, "// ")
	var end int
	if r.address, end = hexAt(comment, 0); end < 8 || !strings.HasPrefix(comment[end:], ": ") {
		return r, false
	}
	from := end + len(": ")
	r.bytes = comment[from:bytesEnd(comment, from)]
	r.at, r.text = chars.SkipSpace(code, 0), chars.Trim(code)
	return r, r.bytes != "" && r.text != ""
}
