package object

import (
	"cmp"
	"debug/gosym"
	"iter"
	"strings"
)

// goTable is the table of functions and lines that Go's runtime needs, and so stripping leaves.
type goTable struct {
	*gosym.Table
	names []byte // of every function, inlined ones too, each ended by a zero
}

// Words of the table's header, after its first 8 bytes, and of the runtime's moduledata. They are as
// in runtime/symtab.go since Go 1.18.
const (
	goFunctionsWord, goTextWord, goNamesWord, goUnitsWord = 0, 2, 3, 4
	moduleTextWord                                        = 22
)

func (f *File) readGoTable() *goTable {
	_, data := f.sectionNamed(".gopclntab", ".data.rel.ro.gopclntab", "__gopclntab")
	word := func(data []byte, n int) uint64 {
		if len(data) < 8*n+8 {
			return 0
		}
		return f.Order.Uint64(data[8*n:])
	}
	// gosym makes room for as many functions as the header claims.
	if f.Bits != 64 || len(data) < 64 || word(data[8:], goFunctionsWord) > uint64(len(data)/8) {
		return nil
	}
	// With cgo, some C comes before Go's code. Go 1.26 moved where that starts from the header to the module.
	_, module := f.sectionNamed(".go.module", "__go_module")
	text := cmp.Or(word(data[8:], goTextWord), word(module, moduleTextWord))
	if text == 0 {
		text, _ = f.sectionNamed(".text", "__text")
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, text))
	if err != nil || len(table.Funcs) == 0 {
		return nil
	}
	t := &goTable{Table: table}
	if from, to := word(data[8:], goNamesWord), word(data[8:], goUnitsWord); from < to && to <= uint64(len(data)) {
		t.names = data[from:to]
	}
	return t
}

func (t *goTable) symbols() (symbols []Symbol) {
	if t != nil {
		for _, f := range t.Funcs {
			symbols = append(symbols, Symbol{Name: f.Name, Address: f.Entry, Size: f.End - f.Entry})
		}
	}
	return symbols
}

// inlined lists the functions that have a name and no code of their own.
func (t *goTable) inlined() iter.Seq[string] {
	return func(yield func(string) bool) {
		if t == nil {
			return
		}
		own := make(map[string]bool, len(t.Funcs))
		for _, f := range t.Funcs {
			own[f.Name] = true
		}
		for name := range strings.SplitSeq(string(t.names), "\x00") {
			if !own[name] && !yield(name) {
				return
			}
		}
	}
}
