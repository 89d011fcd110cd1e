package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/table"
	"github.com/pipescope/pipescope/parse/syntax"
)

// x86Bare holds instructions without operands that either syntax takes.
var x86Bare = strings.Fields(`cbw cwde cdqe cwd cdq cqo movsb movsw movsl movsd movsq stosb stosw stosl stosd stosq
	lodsb lodsw lodsl lodsd lodsq scasb scasw scasl scasd scasq cmpsb cmpsw cmpsl cmpsd cmpsq insb insw insl insd
	outsb outsw outsl outsd xlat fwait finit fclex fstsw fadd fsub fsubr fmul fdiv fdivr faddp fsubp fsubrp fmulp
	fdivp fdivrp fxch fcom fcomp fcomi fcomip fucom fucomp fucomi fucomip pushf popf pushfq popfq iretd retn ud2a
	repe repz repnz`)

var x86Lines = [][]string{
	slices.Concat(x86Bare, []string{"xlat %ds:(%rbx)", "imulw $10, %bx", "imull $10, %ebx", "imulq $10, %rbx"}),
	slices.Concat(x86Bare, []string{"xlat byte ptr ds:[rbx]", "imul bx, 10", "imul ebx, 10", "imul rbx, 10"}),
}

var x86Synonyms = [][2]string{
	{"shl", "sal"}, {"movabs", "mov"}, {"movsxd", "movsx"}, {"movslq", "movsxd"}, {"movq", "movd"}, {"vmovq", "vmovd"},
	{"movsb", "movsxb"}, {"movsw", "movsxw"}, {"movsl", "movsxl"}, {"movzb", "movzxb"}, {"movzw", "movzxw"},
	{"fn", "f"}, {"fcompi", "fcomip"}, {"fucompi", "fucomip"}, {"fildll", "fildq"}, {"fistpll", "fistpq"},
	{"fisttpll", "fisttpq"}, {"filds", "fild"}, {"fists", "fist"}, {"fistps", "fistp"}, {"fisttps", "fisttp"},
	{"loope", "loopz"}, {"loopne", "loopnz"}, {"ud1", "ud2b"}, {"fcmove", "fcmovz"}, {"fcmovb", "fcmovnae"},
	{"fcmovbe", "fcmovna"}, {"fcmovnb", "fcmovae"}, {"fcmovnbe", "fcmova"},
}

var x86Conditions = map[string][]string{
	"e": {"z"}, "ne": {"nz"}, "b": {"c", "nae"}, "ae": {"nb", "nc"}, "be": {"na"}, "a": {"nbe"},
	"l": {"nge"}, "ge": {"nl"}, "le": {"ng"}, "g": {"nle"}, "p": {"pe"}, "np": {"po"},
}

var (
	x86Conditional = regexp.MustCompile(`^(j|set|cmov|cmp)([a-z]+?)(xadd)?$`)
	x86SizeKeyword = regexp.MustCompile(`[a-z]+ ptr `)
)

func x86Spellings(seed *sample) []string {
	name, last := seed.in.Mnemonic, len(seed.in.Operands)-1
	lines := []string{x86SizeKeyword.ReplaceAllString(seed.in.Text, "")}
	if stem, ok := strings.CutSuffix(name, "clmulqdq"); ok {
		immediate := map[syntax.Syntax]int{syntax.ATT: 0, syntax.Intel: last}[seed.in.Syntax]
		for _, halves := range []string{"lqlq", "lqhq", "hqlq", "hqhq"} {
			lines = append(lines, strings.Replace(seed.without(immediate), name, stem+"clmul"+halves+"dq", 1))
		}
	}
	vector := x86VectorShape.MatchString(seed.Key)
	if vector { // An extraction to a 32-bit register may name the whole of it.
		lines = append(lines, strings.Replace(seed.in.Text, "ebx", "rbx", 1))
	}
	if vector && name[0] == 'v' && x86Encoding(seed.Bytes) != table.EVEX && seed.in.Prefixes == nil {
		lines = append(lines, "{evex} "+seed.in.Text)
	}
	if vector && name[0] == 'v' && !syntax.HasPrefix(name, "vcvt", "vmovq", "vfpclass", "vpcmpestr") {
		return lines
	}
	names := []string{name[:len(name)-1]}
	for _, suffix := range "bwlqxyz" {
		names = append(names, name+string(suffix))
	}
	lines = slices.Concat(lines, seed.renamed(names...), seed.synonyms(x86Synonyms))
	if match := x86Conditional.FindStringSubmatch(name); match != nil {
		for _, synonym := range x86Conditions[match[2]] {
			lines = append(lines, seed.renamed(match[1]+synonym+match[3])...)
		}
	}
	if seed.Opcode.Has(llvm.MayLoad) && seed.Opcode.Has(llvm.MayStore) && seed.in.Prefixes == nil {
		lines = append(lines, "lock "+seed.in.Text)
	}
	if seed.Key == "st" {
		top := map[syntax.Syntax]string{syntax.ATT: "%st", syntax.Intel: "st"}[seed.in.Syntax]
		lines = append(lines, seed.in.Text+", "+top, seed.replaced(seed.in.Span, name+" "+top+","))
	}
	if last == 1 && syntax.HasPrefix(name, "test", "xchg") {
		first, second := seed.in.Operands[0].Span, seed.in.Operands[1].Span
		lines = append(lines, name+" "+seed.in.Text[second.From:]+", "+seed.in.Text[first.From:first.To])
	}
	return append(lines, seed.without(0), seed.without(last))
}
