package program

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"github.com/pipescope/pipescope/parse/syntax"
)

// answersTo reports whether a name is a symbol's without what tools add to it: Mach-O's
// underscore, a version, a package or namespace, template arguments, parameters, Rust's hash,
// or mangling.
func answersTo(symbol, name string) bool {
	bare := plainName(symbol)
	if open, end := strings.IndexByte(symbol, '['), strings.LastIndexByte(symbol, ']'); open > 0 && open < end && !strings.ContainsAny(symbol[:open], " :") && !strings.Contains(name, "[") {
		bare = plainName(symbol[:open] + symbol[end+1:]) // Go's type arguments
	}
	if bare == name || bare == "_"+name {
		return true
	}
	scope, ok := strings.CutSuffix(bare, name)
	return ok && (strings.HasSuffix(scope, "::") || strings.HasSuffix(scope, " ") || strings.HasSuffix(scope, "."))
}

var rustHash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`::h[0-9a-f]{16}$`) })

// plainName is a symbol as its source names it, with its scopes: ns::dot.
func plainName(symbol string) string {
	switch mangled, _, _ := strings.Cut(strings.TrimLeft(symbol, "_"), "@"); {
	case strings.HasPrefix(symbol, "?"):
		symbol = strings.TrimPrefix(symbol[1:], "?$") // Microsoft's puts the name first
	case syntax.HasPrefix(mangled, "ZZ", "ZT"): // a lambda or a thunk is not the function that it is named after
	case syntax.HasPrefix(symbol, "_Z", "__Z", "_R", "__R"):
		// A short symbol can stand for a name of exponential length.
		name, _ := demangle.ToString("_"+mangled, demangle.NoParams, demangle.NoTemplateParams, demangle.NoABITags, demangle.MaxLength(12))
		symbol = cmp.Or(name, symbol)
	}
	symbol = strings.ReplaceAll(symbol, "(anonymous namespace)::", "")
	var b strings.Builder
	depth := 0
	for i, r := range symbol {
		switch {
		case r == '<':
			depth++
		case r == '>' && depth > 0:
			depth--
		case depth > 0:
		case i > 0 && (r == '@' || r == '(' && symbol[i-1] != '.'): // Go's main.(*T).f has no parameters
			return b.String()
		default:
			b.WriteRune(r)
		}
	}
	return rustHash().ReplaceAllString(b.String(), "")
}
