package schedule

import (
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
)

// These ask what the scheduler would allow itself, whether or not that is faster.

func schedulerFor(t *testing.T, source, cpu string) *scheduler {
	t.Helper()
	s, err := newScheduler(open(t, lines(source), job.Options{CPU: cpu}), false)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// In each source, just the instructions marked with ~ may move.
func TestWhatMayMove(t *testing.T) {
	const (
		x86, arm, riscv, mips = "atom", "cortex-a53", "rocket", "five-stage"
		free, tied            = "~add %eax,%ebx|~add %ecx,%edx|", "add %eax,%ebx|add %ecx,%edx|"
		try                   = ".globl f|f:|.LFB:|" + free + "add %esi,%edi|.LEHB:|"
		table                 = ".LEHE:|ret|.Lpad: ret|.section .gcc_except_table|.uleb128 .LEHB-.LFB|.uleb128 .LEHE-.LEHB|.uleb128 "
		words                 = "~add x4,x4,1|~add x5,x5,1|"
	)
	for _, c := range []struct{ name, cpu, source string }{
		{"debugging labels", x86, "f: ~add %eax,%ebx|.LVL:|~add %ecx,%edx|ret|.section .debug_loc|.quad .LVL"},
		{"an exception range", x86, try + "add (%rax),%ebx|" + tied + tied + table + ".Lpad-.LFB"},
		{"a range with no pad", x86, try + "add (%rax),%ebx|" + free + "add %esi,%edi|" + table + "0"},
		{"unwinding by label", x86, "f: " + free + "push %rbx|.LCFI:|push %rbp|" + free + "ret|.section .eh_frame|.long .LCFI"},
		{"a table of fixups", x86, "f: " + tied + "1: mov (%rax),%ebx|" + tied + "ret|.section __ex_table,\"a\"|.long 1b-."},
		{"a Windows handler", x86, "f:|.seh_proc f|.seh_handler h,@except|" + tied + tied + "ret|.seh_endproc"},
		{"a jump table", x86, "f: jmp *.Lt(,%rax,8)|.L1: " + free + "ret|.section .rodata|.Lt: .quad .L1"},
		{"a computed jump", x86, "f: lea .L1(%rip),%rax|add %rcx,%rax|jmp *%rax|.L1: " + tied + tied + "ret"},
		{"an offset from a label", x86, ".globl f|f: " + tied + tied + "ret|.data|.quad f+2"},
		{"a label made by .set", x86, "f: " + tied + ".set here,.|" + tied + "ret"},
		{"a function that starts with bytes", x86, "g: ret|f: .byte 0x90|" + tied + "ret"},
		{"one parted from its label", x86, "g: call f|ret|f:|.data|.long 1|.text|" + tied + "ret"},
		{"inline assembly", x86, "f: " + free + "#APP|" + tied + tied + "#NO_APP|" + free + "ret"},
		{"an unknown directive", x86, "f: " + free + "add %esi,%edi|.nops 4|add %esi,%edi|" + free + "ret"},
		{"thread-local storage", x86, "f: " + free + "mov x@gottpoff(%rip),%rsi|~mov y@GOTPCREL(%rip),%rdi|" + free + "ret"},
		{"a division, which may trap", x86, "f: " + free + "idiv %ecx|ret"},
		{"a landing place", x86, "f: endbr64|" + free + "ret"},
		{"a relaxed pair", arm, "f: " + words + "adrp x0,:gottprel:a|ldr x0,[x0,#:gottprel_lo12:a]|~adrp x1,b|~ldr x1,[x1,:lo12:b]|ret"},
		{"a pair that is relaxed if it is adjacent", arm, "f: adrp x0,:got:a|" + words + "ldr x0,[x0,:got_lo12:a]|ret"},
		{"linker hints", arm, "_f:|Lloh0: adrp x0,_a@PAGE|Lloh1: ldr x0,[x0,_a@PAGEOFF]|" + words + "ret|.loh AdrpLdr Lloh0,Lloh1"},
		{"branch protection", arm, "f: bti c|paciasp|" + words + "autiasp|ret"},
		{"a semihosting call", riscv, "f: ~li a0,1|~li a1,2|slli x0,x0,0x1f|srai x0,x0,7|ret"},
		{"a relaxed sequence", riscv, "f: ~li a0,1|~li a1,2|lui a5,%tprel_hi(x)|add a5,a5,tp,%tprel_add(x)|lw a5,%tprel_lo(x)(a5)|ret"},
		{"code that patches itself", riscv, "main: la t0,patch|sw t1,4(t0)|patch: li a0,1|li a1,2|li a2,3|ret"},
		{"_gp_disp", mips, "f: lui $2,%hi(_gp_disp)|addiu $2,$2,%lo(_gp_disp)|~li $3,1|~li $4,1|jr $ra"},
		{"a slot after .set pop", mips, ".set noreorder|f:|.set push|.set reorder|.set pop|jal g|li $4,1|~li $5,1|~li $6,1|jr $ra|nop"},
	} {
		var want, got []string
		for line := range strings.SplitSeq(c.source, "|") {
			if _, text, moves := strings.Cut(line, "~"); moves {
				want = append(want, text)
			}
		}
		for _, st := range schedulerFor(t, strings.ReplaceAll(c.source, "~", ""), c.cpu).stretches() {
			got = append(got, texts(slices.Concat(st.groups[:st.movable()]...))...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q may move", c.name, got)
		}
	}
}

func TestWhatMayBeRenamed(t *testing.T) {
	const (
		x86   = "mov (%rdi),%rcx|imul %rcx,%rsi|mov 8(%rdi),%rcx|lea (%rcx,%rsi),%rax|"
		arm   = "ldr x2,[x0]|mul x1,x2,x2|ldr x2,[x0,8]|madd x0,x2,x2,x1|"
		riscv = "lw a2,0(a0)|add a1,a1,a2|lw a2,4(a0)|add a1,a1,a2|lw a2,8(a0)|add a1,a1,a2|lw a2,12(a0)|add a0,a1,a2|"
		clang = "|.ident \"clang\""
	)
	for _, c := range []struct{ name, cpu, source, want string }{
		{"an ordinary function", "atom", x86 + "ret" + clang, "r8"},
		{"one whose caller keeps r8 and r9", "atom", x86 + "ret|.globl g|.set alias,f|g: call alias|add %r8,%r9|ret", "r11"},
		{"one that saves what it uses", "atom", "push %rcx|push %rsi|" + x86 + "pop %rsi|pop %rcx|ret" + clang, ""},
		{"the same, with a caller in the file", "atom", "push %rcx|push %rsi|" + x86 + "pop %rsi|pop %rcx|ret|.globl g|g: call f|ret" + clang, ""},
		{"32-bit code", "atom", "mov (%edi),%ecx|imul %ecx,%esi|mov 4(%edi),%ecx|lea (%ecx,%esi),%eax|ret", ""},
		{"one that may be preserve_most", "cortex-a53", arm + "ret" + clang, "x3"},
		{"one from gcc, which lacks that", "cortex-a53", arm + "ret|.ident \"GCC: 12\"", "x9"},
		{"a global register variable", "cortex-a53", arm + "ret|.globl g|g: add x9,x9,1|ret", "x10"},
		{"a result beyond the convention's", "cortex-a53", arm + "mov x3,1|ret", ""},
		{"a directive that may read any", "cortex-a53", arm + "nop|.unknown|ret", ""},
		{"RV32I", "rocket", riscv + "ret|.attribute arch,\"rv32i2p1\"", "t0 t1 t3 t4 t5"},
		{"RV32E", "rocket", riscv + "ret|.attribute arch,\"rv32e2p0\"", "t0 t1 a3 a4 a5"},
		{"either", "rocket", riscv + "ret", "t0 t1 a3 a4 a5"},
		{"a handler's registers", "five-stage", riscv + "ret|.globl h|h: li t0,1|sw t0,0(t1)|mret", "t3 t4 t5 t6 a3"},
		{"the stack pointer", "rocket", "mv s0,sp|sub sp,sp,a0|sd a1,0(sp)|mv sp,s0|ret", ""},
		{"n64's names", "five-stage", ".ent f|lw $fp,0($4)|daddu $2,$2,$fp|lw $fp,4($4)|jr $ra", "t8"},
		{"under a short branch", "atom", "L: " + strings.Repeat(x86, 3) + "loop L|ret", ""},
	} {
		s := schedulerFor(t, ".globl f|f:|"+c.source, c.cpu)
		var got []string
		for _, st := range s.stretches() {
			for _, r := range s.findRenames(s.buildGraph(st, st.groups)) {
				got = append(got, r.To)
			}
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: took %q, want %q", c.name, got, c.want)
		}
	}
}

func TestResultsOfOtherConventionsStayLive(t *testing.T) {
	const body = ": mov (%rdi),%rcx|mov 8(%rdi),%r9|lea (%rcx,%r9),%rax|ret|.ident "
	for source, want := range map[string]string{
		".globl f|f" + body + `"GCC: 12"`:                       "",
		".globl f|f" + body + `"clang"`:                         "rcx",
		".globl __regcall3__f|__regcall3__f" + body + `"clang"`: "rcx r9",
	} {
		s := schedulerFor(t, source, "atom")
		live := slices.DeleteFunc([]string{"rcx", "r9"}, func(name string) bool {
			return !s.LiveAt(s.Blocks[0].Last).Has(s.UnitsOf(s.ISA.Names[name])...)
		})
		if got := strings.Join(live, " "); got != want {
			t.Errorf("%s: %q are live at the return, want %q", source, got, want)
		}
	}
}

func TestMemoryIsPlainOnlyInClassroomCodeAndTheSummarySaysSo(t *testing.T) {
	const accesses = "|li a4,1|sw a4,0(a5)|lw a4,4(a5)|slli a0,a4,1|add a0,a0,a4|ret|.data|r: .zero 16"
	for start, swaps := range map[string]bool{"main: la a5,r": true, "main: lui a5,%hi(r)|addi a5,a5,%lo(r)": false, "main: la a5,r|.L2:": false} {
		result := rewritten(t, lines(start+accesses), job.Options{}, 1)
		swapped := strings.Index(result.Text, "lw ") < strings.Index(result.Text, "sw ")
		if said := strings.Contains(strings.Join(result.Notes, ""), "changed places"); swapped != swaps || said != swaps {
			t.Errorf("%q\n%s", result.Notes, result.Text)
		}
	}
}

func TestTheHintIsAShortSearch(t *testing.T) {
	w := open(t, lines(".globl f|f:|L: "+strings.Repeat("lw a2,0(a0)|add a1,a1,a2|sw a1,64(a0)|addi a3,a3,1|", 12)+"bnez a1,L|ret"), job.Options{CPU: "rocket"})
	hinted, err := Rewrite(t.Context(), w, Options{})
	if err != nil {
		t.Fatal(err)
	}
	whole, _ := Rewrite(t.Context(), w, Options{PlainMemory: true})
	if short, long := hinted.Plain.Regions[0].Plans[0].Trials, whole.Regions[0].Plans[0].Trials; 3*short > long {
		t.Errorf("the hint took %d trials, and the whole search %d", short, long)
	}
}

func TestAccessesThatMayBeVolatileKeepTheirOrder(t *testing.T) {
	for _, c := range []struct{ name, cpu, source, want string }{
		{"on a real core", "rocket", "sw a1,0(a0)|lw a2,4(a0)|lw a3,0(a4)|nop", "1 volatile 2, 2 volatile 3, 1 memory 3"},
		{"on a classroom machine", "five-stage", "sw a1,0(a0)|lw a2,4(a0)|nop", ""},
		{"compiled, on any machine", "five-stage", "sw a1,0(a0)|lw a2,4(a0)|nop|.ident \"GCC\"", "1 volatile 2"},
		{"in the frame", "rocket", "sw a1,0(sp)|lw a2,4(sp)|nop", ""},
		{"in a frame that others see", "rocket", "sw a1,0(sp)|lw a2,4(sp)|nop|mv a0,sp", "1 volatile 2"},
		{"in one whose address is worked out", "atom", "mov %eax,-4(%rsp)|mov -8(%rsp),%ecx|mfence|lea -4(%rsp),%rdi", "1 volatile 2"},
		{"through a frame pointer", "atom", "mov %rsp,%rbp|mov %eax,-4(%rbp)|mov -8(%rbp),%ecx|mfence|pop %rbp", ""},
		{"through another pointer in that register", "atom", "mov %rdi,%rbp|mov %eax,-4(%rbp)|mov -8(%rbp),%ecx|mfence|pop %rbp", "2 volatile 3"},
		{"a shadow stack", "rocket", "addi gp,gp,8|sd ra,-8(gp)|nop", "1 memory 2"},
	} {
		all := strings.Split(edges(t, "f: "+c.source+"|ret|.globl f", c.cpu), ", ")
		ofMemory := slices.DeleteFunc(all, func(edge string) bool {
			return !strings.Contains(edge, "volatile") && !strings.Contains(edge, "memory")
		})
		for i, edge := range ofMemory {
			ofMemory[i], _, _ = strings.Cut(edge, " (")
		}
		if got := strings.Join(ofMemory, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSummarySaysWhatPlainMemoryWouldGain(t *testing.T) {
	source := lines(".globl f|f:|L: sw a1,0(a0)|lw a2,4(a0)|add a1,a1,a2|bnez a1,L|ret")
	w := open(t, source, job.Options{CPU: "five-stage", Settings: []string{"forwarding=false"}})
	w.Options.CPU = "" // as if it were only the default
	for plain, want := range map[bool]string{false: "--plain-memory would gain:\n  f L: 9.00 → 8.00", true: "f L: 9.00 → 8.00 cycles/iteration\n  moved 1"} {
		result, err := Rewrite(t.Context(), w, Options{PlainMemory: plain})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(result.Summary(), "\n"); !strings.Contains(got, want) || (result.Text != source) != plain {
			t.Errorf("plain %v: %s\n%s", plain, got, result.Text)
		}
	}
}

func TestLeftAsItWasWithTheReason(t *testing.T) {
	const mips = "f: lw $2,0($4)|addiu $2,$2,1|addiu $3,$3,1|mflo $5|jr $ra"
	for source, want := range map[string]string{
		"f: mov (%rdi),%eax|.value 0x6666|add %eax,%eax|inc %ecx|ret":        "raw bytes",
		"#APP|1: lw t0,0(a0)|add a1,a1,t0|addi a0,a0,4|bne a0,a2,1b|#NO_APP": "inline assembly",
		".module arch=mips1|" + mips:                                         "line 1 chooses a variant",
		".set micromips|" + mips:                                             "line 1 chooses a variant",
		mips + "|.ident \"clang\"":                                           "an early MIPS",
	} {
		if result := rewritten(t, lines(source), job.Options{}, 1); result.Text != lines(source) || !strings.Contains(strings.Join(result.Notes, ""), want) {
			t.Errorf("%s: %q\n%s", want, result.Notes, result.Text)
		}
	}
}

func TestDelaySlotsThatStayEmpty(t *testing.T) {
	for source, fills := range map[string]bool{
		".set noreorder|addiu $5,$5,1|jal g|nop":                   true,
		".set noreorder|addu $5,$5,1|jal g|nop":                    false,
		".set reorder|addiu $5,$5,1|jal g|nop":                     false,
		".set noreorder|.cprestore 16|nop|addiu $5,$5,1|jal g|nop": false,
	} {
		if got := rewritten(t, lines(source), job.Options{Settings: []string{"branch.delay_slot=true"}, Iterations: 5}, 1).Text; strings.HasSuffix(got, "nop\n") == fills {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestWhatIsNotUnrolled(t *testing.T) {
	const arm, riscv = ".L1: ldr x3,[x0],#8|subs x2,x2,#1|b.ne .L1|", ".L1: lw t0,0(a0)|addi a0,a0,4|bne a0,a1,.L1|"
	nops := func(n int) string { return strings.Repeat("nop|", n) }
	for source, want := range map[string]string{
		"f: tbz x1,0,.L2|" + arm + nops(8000) + ".L2: ret":                 "",
		"f: tbz x1,0,.L2|" + arm + nops(8180) + ".L2: " + nops(20) + "ret": "reach",
		"f: tbz x1,0,.L2|" + arm + "nop|.space 32000|.L2: ret":             "reach",
		"f: adr x1,data|" + arm + "ret|.p2align 20|data: .word 0":          "reach",
		"f: br x1|" + arm + ".L2: ret|.section .rodata|.byte (.L2-.L1)/4":  "jump table",
		"top: " + nops(1010) + riscv + "bnez a2,top":                       "reach",
		"c.beqz a2,.L2|" + nops(20) + riscv + ".L2: ret":                   "reach",
		".L1: lr.w t0,(a0)|addi t0,t0,1|sc.w t1,t0,(a0)|bnez t1,.L1":       "cannot be copied",
	} {
		s := schedulerFor(t, source, "")
		region := s.regions[slices.IndexFunc(s.regions, func(r *program.Region) bool { return strings.HasSuffix(r.Name, ".L1") })]
		if _, why := s.newUnrolling(region, 8); (why == "") != (want == "") || !strings.Contains(why, want) {
			t.Errorf("%.40s: got %q, want %q", source, why, want)
		}
	}
}

func TestUnrollingNamesItsLabelsSafely(t *testing.T) {
	const loop = "_f: ldr x3,[x0]|add x4,x4,x3|add x0,x0,8|cmp x0,x1|b.ne _f|"
	for source, want := range map[string]string{loop + "b _f_done": "_f_done_2:", ".section __TEXT,__text|" + loop + "ret": "\nL_f_done:"} {
		if got := rewritten(t, lines(source), job.Options{CPU: "cortex-a53"}, 4).Text; !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}
