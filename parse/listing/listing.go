// Package listing reads what disassemblers, debuggers and profilers print.
package listing

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/detect"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/origin"
	"github.com/pipescope/pipescope/parse/source"
	"github.com/pipescope/pipescope/parse/syntax"
)

// longestEncoding is more bytes than any instruction takes.
const longestEncoding = 32

// listingReader turns the lines of a listing into statements: a label for each function, an
// operation for each row, and a .section directive wherever addresses may start again.
type listingReader struct {
	file     *syntax.File
	layout   layout
	profiles []profile
	origins  *origin.Table
	pending  shown // the source of the next row
	origin   int32 // of the last row
	moved    bool  // pending differs from the last row's
	numbered bool  // source lines start with their number, as in gdb
	function int   // where the statements after the last label start
	last     int   // the last operation; -1 before the first
}

// shown is what a listing says of a row's source. It may leave out any part.
type shown struct {
	object.Place
	text  string
	calls []object.Place // through which it was inlined, from the innermost
}

// Read reads a disassembler's or profiler's output, if the lines are one.
func Read(f *syntax.File, lines []string, allowed []syntax.Syntax) (taken bool, err error) {
	layout, taken := detectListing(lines)
	if f.Listing = taken; !taken {
		return false, nil
	}
	restored := restore(f, lines, layout)
	rowsOn := func(i int, room []row) []row {
		if restored != nil {
			return restored[i]
		} else if r, ok := layout.row(lines[i]); ok && !isRelocation(r.text) {
			return append(room[:0], r)
		}
		return nil
	}
	if err := detect.Elect(f, pollListing(lines, rowsOn), allowed); err != nil {
		return true, err
	}
	r := &listingReader{file: f, layout: layout, origins: source.Origins(f), last: -1}
	room := make([]row, 1)
	for i, line := range lines {
		rows := rowsOn(i, room)
		for _, row := range rows {
			r.readRow(row, line, i+1)
		}
		if rows == nil {
			r.readOther(line, i+1)
		}
	}
	if r.last < 0 {
		return true, &syntax.Error{
			File: f.Name, Line: 1, Message: "this listing gives its instructions without their addresses or bytes, or in a syntax that is not read",
			Hint: "branches name addresses, which can be counted only from bytes: use objdump -d, with at most one of --no-addresses and --no-show-raw-insn, or go tool objdump -gnu",
		}
	}
	r.endFunction()
	weigh(f.Statements, r.profiles)
	return true, nil
}

// pollListing takes the votes of a listing's rows. Its file format, if named, settles all but
// the two x86 syntaxes.
func pollListing(lines []string, rowsOn func(line int, room []row) []row) *detect.Ballot {
	b, format, room := new(detect.Ballot), detect.Any, make([]row, 1)
	for i, line := range lines {
		rows := rowsOn(i, room)
		if _, name, named := strings.Cut(line, "file format "); named && rows == nil {
			format = formatClue(name)
		}
		if len(rows) == 0 || rows[0].text == "" {
			continue
		}
		r := rows[0]
		code, _, _ := strings.Cut(r.text, " <")
		if !b.Add(cmp.Or(detect.Clues(withoutComment(syntax.AArch64, code))&format, format), i+1) {
			break
		}
	}
	return b
}

func formatClue(format string) detect.Set {
	for part, allow := range map[string]detect.Set{"x86": detect.X86, "aarch64": detect.AArch64, "arm64": detect.AArch64, "riscv": detect.RISCV, "mips": detect.MIPS, "amdgpu": detect.GPU} {
		if strings.Contains(format, part) {
			return allow
		}
	}
	return detect.Any
}

func (r *listingReader) emit(s syntax.Statement) {
	s.Syntax, s.Column = r.file.Syntax, max(s.Column, 1)
	r.file.Statements = append(r.file.Statements, s)
}

func (r *listingReader) readRow(row row, line string, number int) {
	f := r.file
	bytes := decodeBytes(row.bytes, f.Syntax != syntax.ATT && f.Syntax != syntax.Intel && (r.layout.style != goStyle || len(row.bytes) != 4))
	bytes = cmp.Or(row.decoded, bytes)
	if row.text == "" {
		if r.last >= 0 && r.layout.style == addressFirst && len(f.Statements[r.last].Bytes) < longestEncoding {
			f.Statements[r.last].Bytes += bytes // a long encoding runs over
		}
		return
	}
	if r.layout.style == goStyle && row.text == "?" && row.bytes == "00000000" {
		return // padding, which would join its function to the next
	}
	if row.function != "" {
		r.label(row.function, number)
	}
	if place, ok := cutLocation(row.origin); ok && place != r.pending.Place {
		r.pending, r.moved = shown{Place: place}, true
	}
	if r.moved && r.pending.Line == 0 { // its text is all that tells it from others
		f.Origins = append(f.Origins, syntax.Origin{Text: syntax.Printable(r.pending.text)})
		r.origin, r.moved = int32(len(f.Origins)), false
	} else if r.moved {
		r.origin, r.moved = r.origins.Add(append([]object.Place{r.pending.Place}, r.pending.calls...), r.pending.text), false
	}
	text, symbol := r.layout.instruction(f.Syntax, row)
	// A label printed without an address has that of the row below it.
	for i := len(f.Statements) - 1; i > r.last; i-- {
		f.Statements[i].Address = row.address
	}
	r.last = len(f.Statements)
	r.emit(syntax.Statement{
		Kind: syntax.Operation, Text: text, Line: number, Column: 1 + syntax.ShownLength(line[:row.at]),
		Address: row.address, Bytes: bytes, Percent: row.percent, Origin: r.origin, Symbol: symbol,
	})
}

// readOther reads a line that is not a row.
func (r *listingReader) readOther(line string, number int) {
	line = withoutFileOffset(line)
	text := chars.Trim(line)
	if _, at, profiled := cutPercent(line); profiled {
		// perf numbers these lines, but not always by their place in the source.
		text = chars.Trim(line[at:])
		if word, rest := chars.FirstWord(text); chars.All(word, chars.IsDigit) && len(word) < 8 {
			text = rest
		}
	}
	if name, ok := functionHeading(text); ok {
		r.label(name, number)
	} else if p, ok := profileHeading(text); ok {
		p.first = len(r.file.Statements)
		r.profiles = append(r.profiles, p)
	} else if section, ok := strings.CutPrefix(text, "Disassembly of section "); ok {
		r.endFunction()
		r.emit(syntax.Statement{Kind: syntax.Directive, Text: ".section " + strings.TrimSuffix(section, ":"), Line: number})
	} else if relocation, ok := addressedRow(line, false); ok && isRelocation(relocation.text) {
		r.relocate(relocation.text)
	} else if isRelocation(text) { // with --no-addresses
		r.relocate(text)
	} else if comment, ok := strings.CutPrefix(text, "# "); ok {
		r.emit(syntax.Statement{Kind: syntax.Comment, Text: comment, Line: number})
	} else if name, ok := bareHeading(line); ok {
		r.label(name, number)
	} else {
		r.readSourceLine(text)
	}
	r.numbered = r.numbered || strings.HasPrefix(text, "Dump of assembler code")
}

// functionHeading matches the line that names a function in objdump, gdb and go tool objdump.
func functionHeading(text string) (name string, ok bool) {
	if name, ok := strings.CutPrefix(text, "Dump of assembler code for function "); ok {
		return strings.TrimSuffix(name, ":"), true
	}
	if isGoHeading(text) {
		return text[len("TEXT "):strings.Index(text, "(SB) ")], true
	}
	_, end := hexAt(text, 0)
	if end >= 8 && strings.HasPrefix(text[end:], " <") && strings.HasSuffix(text, ">:") {
		return text[end+len(" <") : len(text)-len(">:")], true
	}
	return "", false
}

// bareHeading matches the labels that have no address: llvm-objdump's `<L0>:`, lldb's
// "a.out`dot:", and `_dot:` as otool prints it.
func bareHeading(line string) (string, bool) {
	name, ok := strings.CutSuffix(line, ":")
	if !ok || name == "" || chars.IsSpace(name[0]) {
		return "", false
	}
	if name[0] == '<' && strings.HasSuffix(name, ">") {
		return name[1 : len(name)-1], true
	}
	if _, function, ok := strings.Cut(name, "`"); ok {
		return function, true
	}
	return name, name[0] == '_' && chars.All(name, chars.IsNamePart)
}

func (r *listingReader) label(name string, number int) {
	r.endFunction()
	r.emit(syntax.Statement{Kind: syntax.Label, Text: name, Line: number})
	r.function = len(r.file.Statements)
	if !strings.HasPrefix(name, ".L") && !isSymbolized(name) {
		r.pending, r.origin, r.moved = shown{}, 0, false
	}
}

// endFunction puts the rows since the last label in order of address, which gdb's /m does not.
// Cold code that lies before the entry stays after it.
func (r *listingReader) endFunction() {
	rows := r.file.Statements[r.function:]
	if !r.numbered || len(rows) == 0 || slices.ContainsFunc(rows, func(s syntax.Statement) bool { return s.Kind != syntax.Operation }) {
		return
	}
	entry := rows[0].Address
	slices.SortStableFunc(rows, func(a, b syntax.Statement) int { return cmp.Compare(a.Address-entry, b.Address-entry) })
}

// readSourceLine notes a line of the high-level source, or its place, for the rows below it.
func (r *listingReader) readSourceLine(text string) {
	if text = chars.Trim(strings.TrimPrefix(text, "; ")); text == "" || text == ";" || text == "..." || r.last < 0 && r.function == 0 {
		return
	}
	location, _, _ := strings.Cut(text, " (discriminator ")
	call, inlined := strings.CutPrefix(text, "inlined by ")
	word, rest := chars.FirstWord(text)
	if inlined { // objdump --inlines
		if place, ok := cutCall(call); ok {
			r.pending.calls = append(r.pending.calls, place)
		}
	} else if place, ok := cutLocation(location); ok {
		r.pending = shown{Place: place}
	} else if line, err := strconv.Atoi(word); err == nil && r.numbered {
		r.pending.Line, r.pending.text = line, rest
	} else if r.numbered {
		r.pending = shown{Place: object.Place{Path: strings.TrimSuffix(text, ":")}}
	} else if !strings.HasSuffix(text, "():") { // the function, as objdump -l names it
		r.pending.text = text
	}
	r.moved = true
}

// cutCall matches file.c:12, with any "(function)" after it. A folder's name may have brackets too.
func cutCall(text string) (_ object.Place, ok bool) {
	for end := range len(text) {
		if strings.HasPrefix(text[end:], " (") && chars.IsDigit(chars.ByteAt(text, max(0, end-1))) {
			if place, ok := cutLocation(text[:end]); ok {
				return place, true
			}
		}
	}
	return cutLocation(text)
}

// cutLocation matches file.c:12.
func cutLocation(text string) (_ object.Place, ok bool) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 1 || !chars.All(text[colon+1:], chars.IsDigit) || !strings.ContainsAny(text[:colon], "./") || strings.ContainsAny(text, "=;?") {
		return object.Place{}, false
	}
	line, err := strconv.Atoi(text[colon+1:])
	return object.Place{Path: text[:colon], Line: line}, err == nil
}

// isRelocation matches what follows the address in a line of objdump -r.
func isRelocation(text string) bool {
	kind, _ := chars.FirstWord(text)
	return strings.HasPrefix(kind, "R_") || strings.Contains(kind, "_RELOC_") || strings.HasPrefix(kind, "IMAGE_REL_")
}

// relocate makes a relocation's symbol the target of the branch above it. In an object file
// the address printed is only a placeholder. For a local label it is right, unless it is the
// branch's own: clang leaves RISC-V's to the linker.
func (r *listingReader) relocate(relocation string) {
	_, symbol := chars.FirstWord(chars.Trim(relocation))
	if r.last < 0 || symbol == "" || symbol == "*ABS*" {
		return
	}
	branch := &r.file.Statements[r.last]
	target := chars.LastOperand(branch.Text)
	if branch.Symbol != "" && strings.HasPrefix(target, "0x") && (!strings.HasPrefix(symbol, ".L") || target == hex(branch.Address)) {
		branch.Symbol = strings.TrimSuffix(symbol, "-0x4")
		branch.Text = retarget(branch.Text, quoteSymbol(branch.Symbol))
	}
}
