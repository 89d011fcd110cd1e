package machinecode

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/program"
)

// A listing has a row for each instruction and datum, under its labels:
//
//	main:
//	  00400000  10010537  lui a0, 0x10010           4  li a0, 0x10010004
//	  00400004  00450513  addi a0, a0, 4

// row is a line of a listing.
type row struct {
	address uint64
	text    string
}

func writeListing(w *bufio.Writer, x *assemble.Executable) {
	var text, data []row
	for _, label := range x.CodeLabels {
		text = append(text, row{label.Address, label.Name + ":"})
	}
	for _, label := range x.Labels {
		data = append(data, row{label.Address, label.Name + ":"})
	}
	for slot := range x.Instructions {
		text = append(text, instructionRow(x, slot))
	}
	for _, d := range x.Data {
		if x.Text.Holds(d.Address) && !x.Dialect.Textbook {
			text = append(text, dataRows(d)...)
		} else {
			data = append(data, dataRows(d)...)
		}
	}
	fmt.Fprintf(w, "  %-8s  %-8s  %-28s %4s  %s\n", "Address", "Code", "Instruction", "Line", "Source")
	writeRows(w, text)
	if len(data) > 0 {
		fmt.Fprintf(w, "\n  %-8s  %s\n", "Address", "Bytes of data; the rest are zero")
		writeRows(w, data)
	}
}

func writeRows(w *bufio.Writer, rows []row) {
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.address, b.address) })
	for _, r := range rows {
		w.WriteString(strings.TrimRight(r.text, " ") + "\n")
	}
}

// instructionRow shows what an instruction's code decodes to, and beside the first for each line, the line.
func instructionRow(x *assemble.Executable, slot int) row {
	in := &x.Instructions[slot]
	code, text := "none", program.Tidy(in.Syntax.Text)
	if in.Code.Name != "" {
		code = fmt.Sprintf("%0*x", 2*in.Code.Size, in.Code.Word)
		if decoded, ok := x.Encodings().Decode(in.Code.Word, in.Address); ok && !x.Dialect.Textbook { // which keeps its own spelling
			text = decoded.Text()
		}
	}
	line, source := "", ""
	if statement := &x.File.Statements[in.Statement]; in.BuiltIn != "" {
		source = in.BuiltIn + assemble.BuiltInMark
	} else if slot == 0 || x.Instructions[slot-1].Statement != in.Statement {
		line, source = x.File.Number(statement.Line), program.Tidy(statement.Text)
	}
	return row{in.Address, fmt.Sprintf("  %08x  %-8s  %-28s %4s  %s", in.Address, code, text, line, source)}
}

func dataRows(d assemble.Datum) (rows []row) {
	const width = 16
	if d.Count != 1 {
		return []row{{d.Address, fmt.Sprintf("  %08x  % x, %d times", d.Address, d.Bytes, d.Count)}}
	}
	for i := 0; i < len(d.Bytes); i += width {
		address := d.Address + uint64(i)
		rows = append(rows, row{address, fmt.Sprintf("  %08x  % x", address, d.Bytes[i:min(i+width, len(d.Bytes))])})
	}
	return rows
}
