package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

// splitX86Head passes over prefixes to the mnemonic. A prefix alone is its own mnemonic.
func splitX86Head(text string, prefix func(string)) (mnemonic syntax.Span, end int) {
	for {
		from := chars.SkipSpace(text, end)
		end = chars.NameEnd(text, from)
		if chars.ByteAt(text, from) == '{' {
			end = from + strings.IndexByte(text[from:], '}') + 1
		}
		next := chars.ByteAt(text, chars.SkipSpace(text, end))
		if end == from || !chars.IsLetter(next) && next != '{' || !IsX86Prefix(text[from:end]) {
			mnemonic = syntax.Span{From: from, To: end}
			break
		}
		prefix(text[from:end])
	}
	if strings.HasPrefix(text[end:], ",pt") || strings.HasPrefix(text[end:], ",pn") {
		end += len(",pt") // objdump's branch hints
	}
	return mnemonic, end
}

func IsX86Prefix(word string) bool {
	switch word = strings.ToLower(word); word {
	case "lock", "rep", "repe", "repz", "repne", "repnz", "notrack", "bnd", "xacquire", "xrelease",
		"data16", "data32", "addr16", "addr32", "rex", "rex64", "cs", "ds", "es", "fs", "gs", "ss":
		return true
	}
	return word[0] == '{' || strings.HasPrefix(word, "rex.")
}

// decoration is AVX-512's {%k1}, {z}, {1to8} or {rn-sae}.
type decoration struct {
	Pos, EndPos lexer.Position
	Name        lexer.Token `parser:"'{' @(Register | Name | Number)"`
	Exceptions  bool        `parser:"@('-' 'sae')? '}'"`
}

// lower gives a Word for a mask register, and a Modifier for the rest.
func (d *decoration) lower(l *lowering) syntax.Operand {
	word := l.word(d.Name)
	if Numbered(word.Name, "k") {
		return word
	}
	if d.Exceptions {
		word.Name += "-sae"
	}
	return syntax.Operand{Kind: syntax.Modifier, Name: word.Name, Span: l.between(d.Pos, d.EndPos)}
}

// decorate adds an operand's decorations to a list. GNU objdump's Intel syntax attaches the
// rounding mode to the last register; everywhere else, and here, it is an operand.
func decorate(l *lowering, operands []syntax.Operand, operand syntax.Operand, decorations []*decoration) []syntax.Operand {
	var rounding []syntax.Operand
	for _, d := range lowerAll(l, decorations) {
		if strings.HasSuffix(d.Name, "sae") {
			rounding = append(rounding, d)
		} else {
			operand.Decorations = append(operand.Decorations, d)
		}
	}
	return append(append(operands, operand), rounding...)
}

// x86Word lowers a register, with its place on the x87 stack if it has one: st(1).
func (l *lowering) x86Word(name, slot lexer.Token) syntax.Operand {
	word := l.word(name)
	if present(slot) {
		word.Name += "(" + l.spelling(slot) + ")"
	}
	return word
}

// undecorated is the span of an operand without its decorations.
func (l *lowering) undecorated(pos, end lexer.Position, decorations []*decoration) syntax.Span {
	if len(decorations) > 0 {
		end = decorations[0].Pos
	}
	return l.between(pos, end)
}

func (l *lowering) setScale(address *syntax.Address, scale *syntax.Expr, span syntax.Span) {
	n, _ := scale.Constant()
	if n != 1 && n != 2 && n != 4 && n != 8 {
		l.fail(span, "the scale must be 1, 2, 4 or 8, not %s", scale)
	}
	address.Scale = int(n)
}

// dropZeroIndex removes riz and eiz, which disassemblers print where there is no index.
func dropZeroIndex(a *syntax.Address) {
	if a.Index != nil && (a.Index.Name == "riz" || a.Index.Name == "eiz") {
		a.Index, a.Scale = nil, 0
	}
}
