// Package names finds the function that is to be recorded, and names the code that ran.
package names

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/binary/symbol"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Function is a function in a file.
type Function struct {
	Name          string // demangled
	Address, Size uint64 // as linked
	Indirect      bool   // an IFUNC: the loader calls it, and it returns the function to use
	Outdated      bool   // see object.Symbol
}

// A search's errors wrap these. The second line of one says what to do.
var (
	ErrMissing = errors.New("has no function")
	ErrInlined = errors.New("was inlined")
)

// Find returns the functions in a file that answer best to a name, in order of address: its
// overloads and instances, and the copies that the compiler made.
func Find(file *object.File, function string) ([]Function, error) {
	name, best := symbol.Parse(function), symbol.InScope
	var found []Function
	for _, s := range file.Symbols() {
		fit := name.Fit(s.Name)
		if fit > best {
			best, found = fit, nil
		}
		if fit < best || len(found) > 0 && found[len(found)-1].Address == s.Address {
			continue
		}
		if s.Size == 0 {
			if laidOut, _ := file.FunctionAt(s.Address); laidOut != nil {
				s.Size = laidOut.Address + laidOut.Size - s.Address
			}
		}
		found = append(found, Function{Shown(s.Name), s.Address, s.Size, s.Indirect, s.Outdated})
	}
	// Go's main.search may have been inlined, and is not to be taken for another package's search.
	if best == symbol.InScope && slices.ContainsFunc(file.Symbols(), func(s object.Symbol) bool { return s.Name == "main.main" }) {
		if err := inlined(file, "main."+function); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// whyAbsent explains a file's lack of a function. It may read all of the file's DWARF.
func whyAbsent(file *object.File, path, function string) error {
	if err := inlined(file, function); err != nil {
		return err
	}
	return fmt.Errorf("%s %w called %s\n%s", syntax.Printable(filepath.Base(path)), ErrMissing, syntax.Printable(function), Hint(file, symbol.Parse(function)))
}

// inlined returns an error that wraps ErrInlined if the file says that a function was.
func inlined(file *object.File, function string) error {
	into, ok := file.Inlined(symbol.Parse(function))
	switch function = syntax.Printable(function); {
	case !ok:
		return nil
	case into == "":
		return fmt.Errorf("%s %w\nrecord a function that calls it, or mark it noinline", function, ErrInlined)
	}
	return fmt.Errorf("%s %w into %s\nrecord that function, or mark this one noinline", function, ErrInlined, syntax.Printable(symbol.Plain(into)))
}

// Hint says what to do about a name that a file lacks.
func Hint(file *object.File, name symbol.Name) string {
	const mostSymbols = 50_000 // which take about 0.1 s to demangle
	symbols := file.Symbols()
	suggestion := syntax.Suggest(name.Word(), func(yield func(string) bool) {
		for _, s := range symbols[:min(len(symbols), mostSymbols)] {
			plain := symbol.Plain(s.Name)
			if last := plain[strings.LastIndexAny(plain, ":.")+1:]; last != name.Word() && !yield(syntax.Printable(last)) {
				return
			}
		}
	})
	// If only the scope or the parameters are wrong, the whole name helps most.
	word := symbol.Parse(name.Word())
	if i := slices.IndexFunc(symbols, func(s object.Symbol) bool { return word.Fit(s.Name) != symbol.None }); i >= 0 {
		suggestion = "did you mean " + Shown(symbols[i].Name) + "?"
	}
	switch {
	case file.Stripped():
		return strings.TrimSuffix("it is stripped: use a build that has its symbols, or install its debugging file; "+suggestion, "; ")
	case suggestion != "":
		return suggestion
	case !file.HasDWARF():
		return "it may have been inlined, which a build with -g would tell"
	}
	return "check its spelling, and that the compiler has not removed it as unused"
}

// Shown is a symbol as a listing has it.
func Shown(name string) string {
	const longest = 1024
	name = symbol.Demangle(name)
	return syntax.Printable(name[:min(len(name), longest)])
}
