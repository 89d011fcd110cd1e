package source

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pipescope/pipescope/parse/detect"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/source/cpp"
	"github.com/pipescope/pipescope/parse/syntax"
)

// prepare finds the file's syntax, and returns its lines, preprocessed if it is that kind of file.
func (in *includer) prepare(allowed []syntax.Syntax) (iter.Seq[cpp.Line], error) {
	f, lines := in.file, linesOf(in.main)
	elect := func() error {
		b := new(detect.Ballot)
		polled := map[*cpp.Source]bool{}
		more := in.poll(b, lines, polled)
		for _, other := range in.units[1:] {
			more = more && in.poll(b, linesOf(other), polled)
		}
		f.Syntax = 0
		return detect.Elect(f, b, allowed)
	}
	err := elect()
	named := isNamedForPreprocessor(f.Name)
	line := 0
	if !named {
		if line = in.firstDirective(in.main); line == 0 {
			return lines, err
		}
		f.Notes = append(f.Notes, fmt.Sprintf("the file is preprocessed like a .S file, since line %d is for the C preprocessor", line))
	}
	in.preprocessed = true
	// A lesson's comments are prose, whatever the file is called.
	lenient := !named || strings.Contains(f.Text, "@"+syntax.LessonMark)
	// The macros that are predefined depend on the instruction set, which the raw text may
	// hide. So if the output is for another set than was thought, it is made once more.
	for range 2 {
		thought := targets[f.Syntax]
		if lines, err = in.preprocess(thought, cpp.Config{Lenient: lenient, FirstDirective: line}); err != nil {
			return nil, err
		}
		if err = elect(); err != nil || targets[f.Syntax] == thought {
			break
		}
	}
	return lines, err
}

// prepareUnit turns to one of the sources after the first, and returns its lines as prepare does.
func (in *includer) prepareUnit(source *cpp.Source) (iter.Seq[cpp.Line], error) {
	named, line := isNamedForPreprocessor(source.Path), 0
	if in.main = source; !named {
		line = in.firstDirective(source)
	}
	if in.preprocessed = named || line > 0; !in.preprocessed {
		return linesOf(source), nil
	}
	return in.preprocess(targets[in.file.Syntax], cpp.Config{Lenient: !named, FirstDirective: line})
}

func isNamedForPreprocessor(name string) bool {
	return filepath.Ext(name) == ".S" || filepath.Ext(name) == ".sx"
}

func (in *includer) preprocess(t target, config cpp.Config) (iter.Seq[cpp.Line], error) {
	in.system = sync.OnceValue(t.headerFolders)
	config.Defines, config.Open = slices.Concat(strings.Fields(predefined+" "+t.macros), in.file.Flags.Defines), in.openHeader
	config.MaxTokens = in.file.Flags.MaxStatements * (cpp.MaxTokens / syntax.MaxExpansions)
	result, err := cpp.Run(in.main, config)
	if fault, ok := errors.AsType[*cpp.Error](err); ok {
		if placed, ok := errors.AsType[*syntax.Error](err); ok {
			return nil, placed
		}
		placed := in.file.ErrorAt(fault.Line, 0, fault.Err)
		if placed.Hint == "" && strings.HasPrefix(chars.Trim(placed.Source), "# ") {
			placed.Hint = "the C preprocessor reads this file, as it would under gcc; if this line is a comment, start it with //"
		}
		return nil, placed
	}
	in.file.Conditional = result.Conditional
	return slices.Values(result.Lines), err
}

// target is what a compiler for Linux knows of an instruction set when it is given no flags.
type target struct {
	cpu    string // as it starts a GNU triple
	macros string
}

// predefined and targets have those of the macros of Debian's gcc 12 that assembly tests.
const (
	predefined = "__ASSEMBLER__ __STDC__ __STDC_HOSTED__ __ELF__ __GNUC__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 __CHAR_BIT__=8 " +
		"__ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412 __BYTE_ORDER__=1234 __FLOAT_WORD_ORDER__=1234 " +
		"__SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG_LONG__=8 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 __USER_LABEL_PREFIX__= __REGISTER_PREFIX__="
	onLinux = " __linux__ __linux __gnu_linux__ __unix__ __unix __PIC__=2 __pic__=2 __PIE__=2 __pie__=2"
	lp64    = " _LP64 __LP64__ __SIZEOF_LONG__=8 __SIZEOF_POINTER__=8 __SIZEOF_SIZE_T__=8 __SIZEOF_INT128__=16"
)

var (
	x86Target = target{"x86_64", "__x86_64__ __x86_64 __amd64__ __amd64 __k8__ __MMX__ __SSE__ __SSE2__ __SSE_MATH__ __SSE2_MATH__ __FXSR__ __code_model_small__" + onLinux + lp64}
	targets   = [syntax.Syntaxes]target{
		syntax.ATT: x86Target, syntax.Intel: x86Target,
		syntax.AArch64: {"aarch64", "__aarch64__ __AARCH64EL__ __AARCH64_CMODEL_SMALL__ __ARM_64BIT_STATE __ARM_ARCH=8 __ARM_ARCH_8A __ARM_ARCH_ISA_A64 " +
			"__ARM_ARCH_PROFILE=65 __ARM_NEON __ARM_FP=14 __ARM_FEATURE_CLZ __ARM_FEATURE_FMA __ARM_FEATURE_IDIV __ARM_FEATURE_UNALIGNED __ARM_PCS_AAPCS64 __CHAR_UNSIGNED__" + onLinux + lp64},
		syntax.RISCV: {"riscv64", "__riscv __riscv_xlen=64 __riscv_flen=64 __riscv_float_abi_double __riscv_mul __riscv_div __riscv_muldiv __riscv_atomic __riscv_fdiv " +
			"__riscv_fsqrt __riscv_compressed __riscv_cmodel_medany __riscv_cmodel_pic __riscv_arch_test __riscv_i=2001000 __riscv_m=2000000 __riscv_a=2001000 " +
			"__riscv_f=2002000 __riscv_d=2002000 __riscv_c=2000000 __riscv_zicsr=2000000 __riscv_zifencei=2000000 __CHAR_UNSIGNED__" + onLinux + lp64},
		syntax.MIPS: {"mipsel", "__mips=32 __mips__ __mips_isa_rev=2 __mips_hard_float __mips_abicalls __MIPSEL__ __MIPSEL _MIPSEL _ABIO32 _MIPS_SIM=_ABIO32 " +
			"_MIPS_ISA=_MIPS_ISA_MIPS32 _MIPS_SZINT=32 _MIPS_SZLONG=32 _MIPS_SZPTR=32 __SIZEOF_LONG__=4 __SIZEOF_POINTER__=4 __SIZEOF_SIZE_T__=4" + onLinux},
		syntax.AMDGPU: {"amdgcn", "__AMDGCN__ __AMDGPU__" + lp64},
	}
)

// headerFolders lists where the system keeps the target's headers, in the order of gcc's search.
func (t target) headerFolders() (folders []string) {
	for _, pattern := range []string{"/usr/lib/gcc*/CPU-*/*/include", "/usr/local/include", "/usr/CPU-*/include", "/usr/include/CPU-*", "/usr/include"} {
		found, _ := filepath.Glob(strings.Replace(pattern, "CPU", t.cpu, 1))
		folders = append(folders, found...)
	}
	return folders
}

// poll takes the votes of a source file, whose comment marks are not yet known, and of the files
// that it includes. It reports whether more are wanted.
func (in *includer) poll(b *detect.Ballot, lines iter.Seq[cpp.Line], polled map[*cpp.Source]bool) bool {
	// As AArch64, every mark starts a comment and #8 is kept.
	scanner := scanner{syntax: syntax.AArch64, semicolonComments: true}
	for line := range lines {
		for piece := range scanner.piecesOf(line) {
			if piece.kind != syntax.Operation {
				continue
			}
			code := grammar.WithoutLabels(piece.text)
			switch name, argument := grammar.SplitDirective(code); name {
			case ".intel_syntax":
				// What follows says nothing about what came before.
				if b.Votes[syntax.ATT] == b.Votes[syntax.Intel] {
					b.Add(detect.Intel, line.Number)
				}
				return false
			case ".include", ".import":
				// One that cannot be read may be in an arm that is not assembled.
				if source, err := in.open(line.Number, argument); err == nil && !polled[source] {
					if polled[source] = true; !in.poll(b, linesOf(source), polled) {
						return false
					}
				}
			}
			if !b.Add(detect.Clues(code), line.Number) {
				return false
			}
		}
	}
	return true
}
