package syntax

import (
	"strings"
	"sync"
)

// Effect is what a directive does to the code, once macros, conditionals and includes are done with.
type Effect uint8

const (
	Unknown     Effect = iota // no assembler has it, or what it does is not followed
	Inert                     // it names, describes or aligns, and changes no instruction
	TextSection               // it goes on in a section of its own name
	DataSection
	NamedSection // it goes on in a section that it names, or in an earlier one
	EmitsData
	EmitsCode // instructions, given as numbers or left for the assembler to make
	SetsWidth // .code16, .code32 or .code64
)

// effects has every directive of GNU as 2.40 and LLVM 22 for our instruction sets, and those
// of the classroom's simulators.
var effects = [...]struct {
	Effect
	names string
}{
	{Inert, " .loc .p2align .globl .type .size .set .file .align .global .weak .local .hidden .ident .equ .equiv .balign .include " +
		".abicalls .addrsig .addrsig_sym .aent .align32 .alt_entry .arch .arch_extension .att_mnemonic .att_syntax .attach_to_group .attribute " +
		".balignl .balignw .build_version .cg_profile .cold .comm .common .cplocal .cpu .data_region .debug .def .desc .disallow_index_reg .allow_index_reg " +
		".dump .eject .end .end_data_region .endef .endfunc .ent .even .extern .fail .fmask .frame .func .gnu_attribute .indirect_symbol " +
		".intel_mnemonic .intel_syntax .internal .lab .largecomm .lazy_reference .lcomm .lflags .line .linefile .linker_option .linkonce .list .livereg " +
		".llen .load .loc_label .loc_mark_labels .loh .lsym .mask .memtag .module .name .nan .no_dead_strip .noaltmacro .noformat .nolist .noopt .nopage " +
		".operand_check .optim .option .p2alignl .p2alignw .plen .print .private_extern .protected .pseudoprobe .psize .reference .reloc .safeseh " +
		".sbttl .scl .spc .sse_check .stabd .stabn .stabs .subsections_via_symbols .symbol_resolver .symver .tbss .title .tls_common .ttl .version .verstamp " +
		".vtable_entry .vtable_inherit .warning .weakref .xcom .xdef .xref .zerofill .import .model .stack " +
		".pushreg .pushframe .allocstack .setframe .savereg .savexmm128 .endprolog " +
		".macosx_version_min .ios_version_min .tvos_version_min .watchos_version_min "},
	{TextSection, " .text .ktext .code "},
	{DataSection, " .data .kdata .sdata .rdata .rodata .bss .sbss .tdata .tlv .cstring .const .const_data .static_data .static_const .literal4 .literal8 " +
		".literal16 .constructor .destructor .mod_init_func .mod_term_func .thread_init_func .dyld .lazy_symbol_pointer .non_lazy_symbol_pointer " +
		".thread_local_variable_pointer .struct .offset "},
	{NamedSection, " .section .sect .pushsection .popsection .previous .subsection "},
	{EmitsData, " .byte .long .quad .word .string .ascii .asciz .asciiz .zero .short .value .uleb128 .sleb128 .2byte .4byte .8byte .hword .half .int .slong " +
		".word16 .word32 .word64 .xword .dword .octa .gpword .gpdword .dtprelword .dtpreldword .tprelword .tpreldword .float .single .double .float16 .bfloat16 " +
		".hfloat .ffloat .dfloat .tfloat .string8 .string16 .string32 .string64 .base64 .space .skip .fill .org .incbin .ltorg .pool .dc .dcb .ds " +
		".rva .secidx .secnum .secoffset .secrel32 .symidx "},
	{EmitsCode, " .inst .insn .nop .nops .cpload .cprestore .cpsetup .cpreturn .cpadd "},
	{SetsWidth, " .code16 .code16gcc .code32 .code64 "},
}

// families are the directives that are known by how they start.
var families = [...]struct {
	Effect
	prefixes []string
}{
	{Inert, []string{".cfi_", ".seh_", ".cv_", ".amd", ".end_amd", ".hsa_", ".aeabi_", ".bundle_", ".lto_", ".weak_", ".variant_", ".tlsdesc", ".secure_log_"}},
	{DataSection, []string{".objc_"}},
	{EmitsData, []string{".dc.", ".dcb.", ".ds."}},
}

var effectByName = sync.OnceValue(func() map[string]Effect {
	byName := map[string]Effect{}
	for _, row := range effects {
		for name := range strings.FieldsSeq(row.names) {
			byName[name] = row.Effect
		}
	}
	return byName
})

// EffectOf takes a directive's name in lower case.
func EffectOf(name string) Effect {
	if effect, ok := effectByName()[name]; ok {
		return effect
	}
	for _, family := range families {
		if HasPrefix(name, family.prefixes...) {
			return family.Effect
		}
	}
	return Unknown
}
