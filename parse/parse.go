// Package parse turns text into syntax with positions. It knows how each assembler and
// disassembler spells things, and nothing of what an instruction means.
package parse

import (
	"bytes"
	"fmt"
	"io"

	"github.com/pipescope/pipescope/parse/binary"
	"github.com/pipescope/pipescope/parse/listing"
	"github.com/pipescope/pipescope/parse/source"
	"github.com/pipescope/pipescope/parse/syntax"
)

// A reader cuts a file's lines into statements, if they are of its kind.
type reader func(f *syntax.File, lines []string, allowed []syntax.Syntax) (taken bool, err error)

// readers has one for each kind of text. The first that takes a file reads it.
var readers = []reader{listing.ReadViewer, source.ReadSlide, listing.Read, source.Read}

// Read decodes data and cuts it into statements. The syntax is detected from among those
// allowed; with none given, all are. An error is a *syntax.Error. Faults in instructions are
// left for the grammars to find.
func Read(name string, data []byte, allowed ...syntax.Syntax) (*syntax.File, error) {
	return ReadWith(syntax.Flags{}, name, data, allowed...)
}

func ReadWith(flags syntax.Flags, name string, data []byte, allowed ...syntax.Syntax) (*syntax.File, error) {
	f := &syntax.File{Name: name, Flags: flags}
	text, lines, err := f.Load(name, data)
	f.Text, f.Statements = text, make([]syntax.Statement, 0, len(lines))
	for i, taken := 0, false; !taken && err == nil; i++ {
		taken, err = readers[i](f, lines, allowed)
	}
	if err == nil && f.Listing && flags.Linked != nil {
		err = fmt.Errorf("%s is a listing; only sources can be linked", name)
	}
	if err != nil {
		return nil, err
	}
	if flags.Compiled != "" {
		f.Hide()
	}
	return f, nil
}

// ReadRest returns all of a source or binary of which head has been read. What its start or
// its size, if that is known, shows to be neither is refused without reading on.
func ReadRest(name string, head []byte, rest io.Reader, size int64) ([]byte, error) {
	if size > syntax.MaxFileBytes {
		return nil, syntax.TooLarge(name, syntax.MaxFileBytes)
	}
	if text, err := syntax.Decode(head[:min(len(head), 2*syntax.TextSample)]); err == nil && !binary.Is(head) {
		if err := syntax.CheckText(name, text); err != nil {
			return nil, err
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := data.ReadFrom(io.MultiReader(bytes.NewReader(head), io.LimitReader(rest, syntax.MaxFileBytes)))
	if data.Len() > syntax.MaxFileBytes {
		return nil, syntax.TooLarge(name, syntax.MaxFileBytes)
	}
	return data.Bytes(), err
}
