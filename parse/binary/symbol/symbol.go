// Package symbol relates the names in object files to those in the source.
package symbol

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/ianlancetaylor/demangle"
)

// longest bounds a demangled name, as a power of two: one can grow exponentially with its symbol.
const longest = 10

// Demangle returns a symbol of C++ or Rust as its source would write it, and any other as it is.
func Demangle(symbol string) string {
	mangled, tag := symbol, ""
	if at := strings.IndexByte(symbol, '@'); at > 0 {
		mangled, tag = symbol[:at], symbol[at:]
	}
	return demangle.Filter(mangled, demangle.MaxLength(longest)) + tag
}

// Plain is a symbol with its scopes, but without mangling, type arguments, parameters or the marks
// of a compiler's copies: ns::Box::dot, main.T.dot.
func Plain(symbol string) string {
	name, _, _ := strings.Cut(symbol, "@")
	if strings.HasPrefix(symbol, "?") {
		return plainMicrosoft(symbol)
	}
	name = demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams,
		demangle.NoABITags, demangle.MaxLength(longest))
	name = strings.ReplaceAll(withoutCopyMarks(name), "(anonymous namespace)::", "")
	// Rust writes a method as <Type as Trait>::f, and Go as main.(*Type).f.
	if end := strings.LastIndex(name, ">::"); strings.HasPrefix(name, "<") && end > 0 {
		self, _, _ := strings.Cut(name[1:end], " as ")
		name = self + name[end+1:]
	}
	if before, after, ok := strings.Cut(name, "(*"); ok && (before == "" || strings.HasSuffix(before, ".")) {
		name = before + strings.Replace(after, ").", ".", 1)
	}
	var b strings.Builder
	depth := 0
	for i, r := range name {
		switch {
		case depth == 0 && strings.HasSuffix(name[:i], "operator") && !isWord(r):
			return b.String() + name[i:]
		case r == '<' || r == '[':
			depth++
		case (r == '>' && !strings.HasSuffix(name[:i], "-") || r == ']') && depth > 0:
			depth--
		case depth == 0:
			b.WriteRune(r)
		}
	}
	return strings.TrimSuffix(strings.ReplaceAll(b.String(), "::::", "::"), "::") // Rust's f::<T>
}

// plainMicrosoft reads the start of ?dot@Box@ns@@YAMH@Z, which has the innermost name first. The scopes
// of a template follow its arguments, and are left out.
func plainMicrosoft(symbol string) string {
	names, _, _ := strings.Cut(symbol[1:], "@@")
	parts := strings.Split(names, "@")
	if strings.Contains(names, "?") {
		return strings.TrimPrefix(parts[0], "?$")
	}
	slices.Reverse(parts)
	return strings.Join(parts, "::")
}

// ornaments are what Bare must not take for brackets or for the end of a return type. They include
// the brackets round a Go method's receiver, but not those of a pointer to a function.
var ornaments = strings.NewReplacer("(*)", "()", "(*", "", ").", ".", ") const", ")", ") &&", ")", ") &", ")", " [", "[", " {", "{", "operator ", "operator_")

// Bare is a name that is already demangled, without its return type, type arguments, parameters and
// spaces. Unlike Plain, it tells a compiler's copies of a C function apart.
func Bare(name string) string {
	var kept []byte
	depth := 0
	for rest := ornaments.Replace(name); rest != ""; rest = rest[1:] {
		if sign, ok := strings.CutPrefix(rest, "operator"); ok && depth == 0 {
			after := strings.TrimLeft(sign, "<>=-")
			if strings.HasPrefix(sign, "()") || strings.HasPrefix(sign, "[]") {
				after = sign[2:]
			}
			if kept, rest = append(kept, rest[:len(rest)-len(after)]...), strings.TrimPrefix(after, " "); rest == "" {
				break
			}
		}
		switch c := rest[0]; {
		case strings.IndexByte("(<[{", c) >= 0:
			depth++
		case strings.IndexByte(")>]}", c) >= 0:
			depth = max(0, depth-1)
		case depth > 0:
		case c != ' ':
			kept = append(kept, c)
		case !bytes.Contains(kept, []byte("operator")):
			kept = kept[:0]
		}
	}
	return strings.Trim(strings.ReplaceAll(string(kept), "::::", "::"), ":")
}

// withoutCopyMarks removes what a compiler adds to the name of a function that it has specialised
// or wrapped. It leaves .cold, since that is a piece which is jumped to and never called.
func withoutCopyMarks(name string) string {
	rest := strings.TrimRight(name, "0123456789")
	for _, mark := range []string{".constprop.", ".isra.", ".part.", ".lto_priv.", ".llvm.", ".specialized.", ".__uniq.", ".abi"} {
		if original, ok := strings.CutSuffix(rest, mark); ok && rest != name {
			return withoutCopyMarks(original)
		}
	}
	return name
}

// Fit is how well a symbol answers to a name.
type Fit uint8

const (
	None    Fit = iota
	InScope     // but for the symbol's outer namespaces, classes or packages
	InMain      // but for Go's package main
	Whole
)

// Name is what a user calls a function: a symbol, or a name from the source, with or without its
// scopes, type arguments and parameters.
type Name struct {
	text, plain string
	word        string
}

// Parse reads a name.
func Parse(text string) Name {
	n := Name{text: text, plain: Plain(text)}
	n.word, _, _ = strings.Cut(n.plain, "(")
	n.word, _, _ = strings.Cut(n.word, "operator")
	words := strings.FieldsFunc(n.word, func(r rune) bool { return !isWord(r) || r > unicode.MaxASCII })
	if n.word = ""; len(words) > 0 {
		n.word = words[len(words)-1]
	}
	return n
}

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Word is the name's last identifier, which any symbol that answers to it contains.
func (n Name) Word() string { return n.word }

// Fit tells how well a symbol answers to the name. Parameters and type arguments count where the
// name gives them.
func (n Name) Fit(symbol string) Fit {
	if symbol == n.text {
		return Whole
	}
	if !strings.Contains(symbol, n.word) || isColdPiece(symbol) {
		return None
	}
	if n.text != n.plain && strings.ContainsAny(n.text, "<[") || strings.HasSuffix(strings.TrimSuffix(n.text, " const"), ")") {
		full := demangle.Filter(symbol, demangle.NoClones, demangle.MaxLength(longest))
		bare := demangle.Filter(symbol, demangle.NoParams, demangle.MaxLength(longest))
		fit := max(fitOf(full, n.text), fitOf(strings.TrimSuffix(full, " const"), n.text), fitOf(bare, n.text))
		fit = max(fit, fitOf(strings.ReplaceAll(full, "go.shape.", ""), n.text)) // Go's Sum[int] is Sum[go.shape.int]
		if fit != None || !strings.HasSuffix(n.text, "()") || full != bare {
			return fit
		}
		return fitOf(Plain(symbol), strings.TrimSuffix(n.plain, "()")) // f(), in a language whose symbols have no parameters
	}
	if strings.HasPrefix(n.text, "_Z") || strings.HasPrefix(n.text, "_R") {
		return fitOf(withoutCopyMarks(symbol), n.text)
	}
	return fitOf(Plain(symbol), n.plain)
}

// isColdPiece matches the pieces of C++ functions, whose mark is lost with their parameters.
func isColdPiece(symbol string) bool {
	return strings.HasPrefix(symbol, "_Z") && strings.Contains(symbol, ".cold")
}

// fitOf compares two names, whatever their spaces.
func fitOf(full, name string) Fit {
	i := len(full)
	for j := len(name) - 1; j >= 0; j-- {
		if name[j] != ' ' {
			if i = len(strings.TrimRight(full[:i], " ")) - 1; i < 0 || full[i] != name[j] {
				return None
			}
		}
	}
	switch scope := full[:i]; {
	case scope == "":
		return Whole
	case scope == "main.":
		return InMain
	case strings.Contains(":./ ", scope[i-1:]) && i < len(full):
		return InScope
	}
	return None
}
