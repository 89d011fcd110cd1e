package grammar

// Compiler Explorer shows symbols demangled and unquoted, as in
//
//	ns::f(std::vector<int, std::allocator<int> >&) [clone .cold]:
//	        mov     eax, DWORD PTR ns::Box<int>::count[rip]
//	        call    void g<float>(float const*)@PLT

import (
	"strings"

	"github.com/pipescope/pipescope/parse/internal/chars"
)

const anonymousNamespace = "(anonymous namespace)"

// DemangledLabelEnd returns the index of the colon that ends a demangled label, or -1.
func DemangledLabelEnd(line string) int {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '#', ';', '"', '\t':
			return -1
		case '/':
			if next := chars.ByteAt(line, i+1); next == '/' || next == '*' {
				return -1
			}
		case '{':
			if i = closerOf(line, i, '}'); i < 0 { // {lambda(int)#1}
				return -1
			}
		case ':':
			if chars.ByteAt(line, i+1) == ':' {
				i++
			} else if rest := line[chars.SkipSpace(line, i+1):]; rest == "" || strings.Contains("#;/", rest[:1]) {
				return i
			} else if !strings.HasSuffix(line[:i], "[abi") {
				return -1
			}
		}
	}
	return -1
}

// demangledCallee returns the target of a call or jump, if that is a demangled name.
func demangledCallee(mnemonic, operand string) (name string, ok bool) {
	jumps := mnemonic[0] == 'j' && !strings.HasPrefix(mnemonic, "jal") && mnemonic != "jr"
	if !jumps && !strings.HasPrefix(mnemonic, "b.") && !chars.HasWord(" call callq b bl tail ", mnemonic) {
		return "", false
	}
	start := strings.TrimPrefix(operand, anonymousNamespace+"::")
	named := chars.IsLetter(chars.ByteAt(start, 0)) || chars.ByteAt(start, 0) == '_' || chars.ByteAt(start, 0) == '<'
	if !named || !strings.Contains(operand, "(") && !strings.Contains(operand, "::") ||
		strings.Contains(operand, "(%") || strings.Contains(operand, " PTR ") || strings.Contains(operand, " ptr ") {
		return "", false
	}
	return strings.TrimSuffix(strings.TrimSuffix(operand, "@PLT"), "@plt"), true
}

// demangledEnd returns the end of the name at text[from], with its scopes, template arguments
// and parameters. The text is a shape, and so in lower case.
func demangledEnd(text string, from int) int {
	at := from
	for _, phrase := range [...]string{"vtable for ", "vtt for ", "typeinfo for ", "typeinfo name for ", "guard variable for ", anonymousNamespace} {
		if strings.HasPrefix(text[from:], phrase) {
			at += len(phrase)
		}
	}
	for {
		at = chars.NameEnd(text, at)
		end := -1
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, "::{"):
			end = closerOf(text, at+2, '}')
		case strings.HasPrefix(rest, "::~"):
			end = at + 2
		case strings.HasPrefix(rest, "::"):
			end = at + 1
		case strings.HasPrefix(rest, "[abi:"):
			end = closerOf(text, at, ']')
		case strings.HasPrefix(rest, " const") && text[at-1] == ')',
			strings.HasPrefix(rest, " ") && strings.HasSuffix(text[:at], "operator") && chars.IsLetter(chars.ByteAt(rest, 1)):
			end = at
		case strings.HasPrefix(rest, "<") && !strings.HasPrefix(rest, "<<"):
			end = closerOf(text, at, '>')
		case strings.HasPrefix(rest, "(") && isParameterList(rest[1:]):
			end = closerOf(text, at, ')')
		}
		if end < 0 {
			return at
		}
		at = end + 1
	}
}

// isParameterList tells what follows the bracket of f(int) from that of table(t0).
func isParameterList(text string) bool {
	first := text[:chars.NameEnd(text, 0)]
	if first == "" {
		return strings.HasPrefix(text, ")")
	}
	return chars.HasWord(" bool char short int long signed unsigned float double void ", first) || strings.HasPrefix(text[len(first):], " const") ||
		chars.IsNameStart(first[0]) && !IsRISCRegister(first) && strings.IndexByte("*&:<,", chars.ByteAt(text, len(first))) >= 0
}

// closerOf returns the index of the bracket that closes the one at text[open], or -1.
func closerOf(text string, open int, closer byte) int {
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case text[open]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
