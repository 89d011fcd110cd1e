package main

import (
	"regexp"
	"strings"

	"github.com/pipescope/pipescope/machines/isa/aarch64"
)

var aarch64Lines = strings.Split(`dc zva, x1; ic ivau, x1; ic iallu; at s1e1r, x1; tlbi vae1, x1; tlbi vmalle1; `+
	`cfp rctx, x1; dvp rctx, x1; cpp rctx, x1; uxtw x1, w2; uxtb x1, w2; uxth x1, w2; uxtw w1, w2; `+
	`movz x1, #1; movz w1, #1; movn x1, #1; movn w1, #1; movz x1, #1, lsl #16; movz w1, #1, lsl #16; `+
	`movn x1, #1, lsl #16; movn w1, #1, lsl #16; rev64 x1, x2; bfc x1, #1, #2; bfc w1, #1, #2; `+
	`ubfm x1, x2, #1, #2; ubfm w1, w2, #1, #2; sbfm x1, x2, #1, #2; sbfm w1, w2, #1, #2; bfm x1, x2, #1, #2; `+
	`bfm w1, w2, #1, #2; smstart; smstop; smstart sm; smstop sm; msr daifset, #2; fmov z1.d, #0.0`, "; ")

var aarch64Synonyms = map[string][]string{
	"and": {"bic"}, "ands": {"bics"}, "orr": {"orn"}, "eor": {"eon"}, "mvn": {"not"}, "mov": {"dup", "ins", "umov", "cpy", "fmov"},
	"lsl": {"lslv"}, "lsr": {"lsrv"}, "asr": {"asrv"}, "ror": {"rorv"}, "umov": {"mov"}, "ins": {"mov"},
	"cmge": {"cmle"}, "cmgt": {"cmlt"}, "cmhi": {"cmlo"}, "cmhs": {"cmls"}, "fcmge": {"fcmle"}, "fcmgt": {"fcmlt"},
	"facge": {"facle"}, "facgt": {"faclt"}, "cmpge": {"cmple"}, "cmpgt": {"cmplt"}, "cmphi": {"cmplo"}, "cmphs": {"cmpls"},
	"cbge": {"cble"}, "cbgt": {"cblt", "cbge"}, "cbhi": {"cblo", "cbhs"}, "cbhs": {"cbls"}, "cblt": {"cble"}, "cblo": {"cbls"},
}

var (
	aarch64Widening   = strings.NewReplacer("sshll", "sxtl", "ushll", "uxtl")
	aarch64SingleList = regexp.MustCompile(`\{ (z\d+\.[a-z]) \}`)
)

func aarch64Spellings(seed *sample) []string {
	text := seed.in.Text
	name, arrangement, dotted := strings.Cut(seed.in.Mnemonic, ".")
	lines := []string{
		aarch64Widening.Replace(seed.without(len(seed.in.Operands) - 1)),
		aarch64SingleList.ReplaceAllString(text, "$1"),
	}
	if !strings.Contains(text, "lsl") {
		lines = append(lines, text+", lsl #0", strings.Replace(text, "]", ", lsl #0]", 1))
	}
	if strings.Contains(text, "pow2") {
		lines = append(lines, strings.Replace(text, "pow2", "all", 1))
	}
	if strings.Contains(seed.Key, "[x]") {
		lines = append(lines, strings.Replace(text, "]", ", #0]", 1), strings.Replace(text, "]", ", #0, mul vl]", 1))
	}
	for _, extension := range []string{"xtw]", "xtx]"} {
		lines = append(lines, strings.Replace(text, extension, extension[:3]+" #0]", 1))
	}
	for _, synonym := range aarch64Synonyms[name] {
		if dotted {
			synonym += "." + arrangement
		}
		lines = append(lines, seed.renamed(synonym)...)
	}
	if seed.in.Mnemonic == "b.eq" || seed.in.Mnemonic == "bc.eq" {
		for condition := range strings.FieldsSeq(string(aarch64.Conditions)) {
			lines = append(lines, seed.renamed(name+"."+condition, name+condition)...)
		}
	}
	return lines
}
