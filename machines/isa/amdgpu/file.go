package amdgpu

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// File is what a file says of the GPU that it is for.
type File struct {
	Target  string // as the file names it; "" if it does not
	Line    int    // where
	Wave    int    // 0 if nothing shows it
	NoXNACK bool
	TGSplit bool
	// Misread says that it is a listing of wave64 code from a disassembler that took it for wave32.
	Misread bool
}

// Describe reads a file's directives, its metadata, or the file name at the head of a
// listing. If none gives the wave size, the first lane mask does, or else the width of EXEC.
func Describe(file *syntax.File) (d File) {
	split := map[string]bool{}
	for i := range file.Statements {
		if s := &file.Statements[i]; s.Kind == syntax.Directive {
			switch key, value := grammar.SplitDirective(s.Text); {
			case key == ".amdgcn_target", key == ".amd_amdgpu_isa":
				d.name(value, s.Line)
			case key == ".amdhsa_tg_split":
				split[value[:min(1, len(value))]] = true
			case key == ".amdhsa_wavefront_size32" && d.Wave == 0:
				d.Wave = map[string]int{"0": 64, "1": 32}[value[:min(1, len(value))]]
			}
		}
	}
	// Metadata and a listing's head make no statements.
	for i, line := range file.Lines {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		value = strings.TrimSpace(value)
		object, _, header := strings.Cut(line, "file format elf64-amdgpu")
		switch {
		case key == "amdhsa.target:":
			d.name(value, i+1)
		case header:
			if named := (File{}); named.name(object, i+1) && row("="+named.Target) != "" {
				d.name(object, i+1)
			}
		case key == ".wavefront_size:" && d.Wave == 0:
			d.Wave = map[string]int{"64": 64, "32": 32}[value]
		}
	}
	d.TGSplit = split["1"] && !split["0"]
	for i := 0; d.Wave == 0 && i < len(file.Statements); i++ {
		if s := &file.Statements[i]; s.Kind == syntax.Operation {
			d.Wave = waveShownBy(s.Text)
		}
	}
	if d.Wave != 64 && slices.ContainsFunc(file.Statements, choosesAmong64) {
		d.Misread = d.Wave == 32 && file.Listing
		d.Wave = cmp.Or(d.Wave, 64)
	}
	return d
}

// name takes the target from an identifier such as amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-,
// unless it has one already.
func (d *File) name(id string, line int) bool {
	at := strings.LastIndex(id, "gfx")
	if at < 0 || d.Target != "" {
		return false
	}
	end := at + len("gfx")
	end += len(id[end:]) - len(strings.TrimLeft(id[end:], "0123456789abcdef"))
	if generic := strings.Index(id[at:], "-generic"); generic >= 0 {
		end = at + generic + len("-generic")
	}
	d.Target, d.Line, d.NoXNACK = id[at:end], line, strings.Contains(id[end:], "xnack-")
	return true
}

// waveShownBy returns the wave size that an instruction's lane mask has, or 0.
func waveShownBy(text string) int {
	if !syntax.HasPrefix(text, "v_cmp_", "v_cndmask_", "v_add_co_", "v_sub_co_", "v_div_scale_") {
		return 0
	}
	syntax, err := grammar.Instruction(syntax.AMDGPU, text)
	if err != nil {
		return 0
	}
	var fits []int
	for _, wave := range []int{32, 64} {
		if _, err := TargetNamed("gfx1100").Mode(wave).Decode(syntax, false); err == nil {
			fits = append(fits, wave)
		}
	}
	if len(fits) != 1 {
		return 0
	}
	return fits[0]
}

// choosesAmong64 reports whether a statement works out which of 64 lanes are to run.
func choosesAmong64(s syntax.Statement) bool {
	return s.Kind == syntax.Operation && (strings.Contains(s.Text, "exec_b64") || strings.Contains(s.Text, "_b64 exec, exec"))
}

// Likeliest returns the commonest target that has all of a file's mnemonics, or failing
// that, most of them.
func Likeliest(file *syntax.File) string {
	targets := []string{"gfx942", "gfx90a", "gfx950", "gfx908", "gfx906", "gfx1030", "gfx1010", "gfx1100", "gfx1150", "gfx1200", "gfx1250", "gfx803", "gfx700", "gfx600"}
	modes, missing, seen := make([]uint64, len(targets)), make([]int, len(targets)), map[string]bool{}
	wave := Describe(file).Wave
	for i, name := range targets {
		if modes[i] = TargetNamed(name).modes[32].bit; wave != 32 {
			modes[i] |= TargetNamed(name).modes[64].bit
		}
	}
	for _, s := range file.Statements {
		if s.Kind != syntax.Operation {
			continue
		}
		mnemonic := grammar.Mnemonic(syntax.AMDGPU, s.Text)
		if seen[mnemonic] {
			continue
		}
		seen[mnemonic] = true
		var own uint64 // tools print a target's own names, so an alias counts against it
		base := spell(mnemonic, syntax.Span{}, nil).mnemonic
		for _, form := range formsOf(base) {
			if form.name == base {
				own |= form.modes
			}
		}
		for i := range targets {
			if own&modes[i] == 0 {
				missing[i]++
			}
		}
	}
	return targets[slices.Index(missing, slices.Min(missing))]
}
