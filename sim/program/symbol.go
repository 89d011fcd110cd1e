package program

import (
	"strings"

	"github.com/pipescope/pipescope/parse/binary/symbol"
	"github.com/pipescope/pipescope/parse/syntax"
)

// answersTo reports whether a name is a label's without what tools add to it: Mach-O's
// underscore, a version, a package or namespace, type arguments, parameters, Rust's hash,
// or mangling.
func answersTo(label string, name symbol.Name) bool {
	if !strings.Contains(label, name.Word()) || isThunk(label) {
		return false
	}
	plain := plainName(label)
	return max(name.Fit(label), name.Fit(plain), name.Fit(strings.TrimPrefix(plain, "_"))) != symbol.None
}

// isThunk spots what C++ names after a function that it is not.
func isThunk(label string) bool { return syntax.HasPrefix(label, "_ZT", "__ZT") }

// plainName is a label as its source names it, with its scopes: ns::dot. A listing may have demangled it already.
func plainName(label string) string {
	if isThunk(label) || syntax.HasPrefix(label, "-[", "+[") { // Objective-C has the name in brackets
		return label
	} else if syntax.HasPrefix(label, "__Z", "__R") {
		label = label[1:]
	}
	const rustHash = "::h0123456789abcdef"
	name := symbol.Bare(symbol.Plain(label))
	if at := len(name) - len(rustHash); at > 0 && name[at:at+3] == "::h" && strings.Trim(name[at+3:], rustHash[3:]) == "" {
		return name[:at]
	}
	return name
}
