// Package machinecode prints an assembled program: as a listing for people, or as an image of its
// text or its data for a processor that a student has built.
package machinecode

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
)

// Formats lists what Write takes.
const Formats = "listing, hex, binary or logisim"

// Write prints a program in a format. A listing has all of it, and the others have its text or, if
// asked, its data.
func Write(to io.Writer, x *assemble.Executable, format string, data bool) error {
	w := bufio.NewWriter(to)
	if format == "listing" {
		writeListing(w, x)
		return w.Flush()
	}
	if !slices.Contains([]string{"hex", "binary", "logisim"}, format) {
		return fmt.Errorf("there is no format %q; choose %s", format, Formats)
	}
	image, err := imageOf(x, data)
	if err != nil {
		return err
	}
	switch format {
	case "binary":
		w.Write(image)
	case "logisim":
		w.WriteString("v2.0 raw\n")
		fallthrough
	default:
		for word := range slices.Chunk(image, 4) {
			fmt.Fprintf(w, "%08x\n", number(x, word))
		}
	}
	return w.Flush()
}

// number reads up to four bytes as the start of a word.
func number(x *assemble.Executable, bytes []byte) (word uint32) {
	for i, b := range bytes {
		if x.BigEndian {
			i = 3 - i
		}
		word |= uint32(b) << (8 * i)
	}
	return word
}

// imageOf returns the bytes from the start of the text or of the data to its end.
func imageOf(x *assemble.Executable, data bool) ([]byte, error) {
	pieces, span := x.Code, assemble.Span{From: x.Text.From, To: x.TextEnd}
	if data {
		pieces, span = x.Data, assemble.Span{From: x.Dialect.Data, To: x.DataEnd}
	} else if err := checkText(x); err != nil {
		return nil, err
	}
	image := make([]byte, span.To-span.From)
	for _, piece := range pieces {
		if span.Holds(piece.Address) {
			copy(image[piece.Address-span.From:], strings.Repeat(piece.Bytes, int(piece.Count)))
		} else if data && !x.Text.Holds(piece.Address) {
			return nil, fmt.Errorf("there is data at %#x, outside the image that starts at %#x; --format listing shows it", piece.Address, span.From)
		}
	}
	return image, nil
}

// checkText refuses code that would not do in an image what it does here.
func checkText(x *assemble.Executable) error {
	for _, in := range x.Instructions {
		var err *syntax.SpanError
		switch {
		case in.Code.Name == "":
			err = syntax.Faultf("%s has no machine code", in.Syntax.Text).Hinted("it runs as written, but only a real instruction with operands that fit has a code")
		case in.BuiltIn != "":
			err = syntax.Faultf("%s is built into pipescope, and has no machine code", in.BuiltIn).Hinted("define it in the program, or name the file that does")
		case !x.Text.Holds(in.Address):
			err = syntax.Faultf("this is at %#x, outside the image that starts at %#x", in.Address, x.Text.From).Hinted("--format listing shows its code")
		default:
			continue
		}
		return x.ErrorIn(in.Statement, err)
	}
	return nil
}
