package schedule

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipescope/pipescope/sim/dataflow"
	"github.com/pipescope/pipescope/sim/job"
)

func lines(source string) string { return strings.ReplaceAll(source, "|", "\n") + "\n" }

func rewritten(t testing.TB, source string, options job.Options, unroll int) *Result {
	t.Helper()
	result, err := Rewrite(t.Context(), open(t, source, options), Options{Unroll: unroll})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return result
}

// textbook is the machine of Hennessy and Patterson's loop-scheduling example.
func textbook(branches string) job.Options {
	return job.Options{CPU: "five-stage", Settings: []string{"memory.contention=false", branches}}
}

const (
	textbookMIPS  = "Loop: L.D F0,0(R1)|      ADD.D F4,F0,F2|      S.D F4,0(R1)|      DADDUI R1,R1,#-8|      BNE R1,R2,Loop"
	textbookRISCV = "Loop: fld f0, 0(x1)|fadd.d f4, f0, f2|fsd f4, 0(x1)|addi x1, x1, -8|bne x1, x2, Loop"
)

func TestTextbookDelaySlot(t *testing.T) {
	result := rewritten(t, lines(textbookMIPS+"|      NOP"), textbook("branch.delay_slot=true"), 1)
	if diff := cmp.Diff(lines("Loop: L.D F0,0(R1)|      DADDUI R1,R1,#-8|      ADD.D F4,F0,F2|      BNE R1,R2,Loop|      S.D F4,8(R1)"), result.Text); diff != "" {
		t.Error(diff)
	}
	want := []string{"Loop: 10.00 → 6.00 cycles/iteration", "  moved 1 instruction", "  changed 1 offset to cross an induction update (line 3)", "  filled 1 delay slot (line 3)"}
	if diff := cmp.Diff(want, result.Summary()); diff != "" {
		t.Error(diff)
	}
}

func TestTextbookUnrolling(t *testing.T) {
	for source, options := range map[string]job.Options{
		textbookMIPS + "|NOP": textbook("branch.delay_slot=true"),
		textbookMIPS:          textbook("branch.predictor=perfect"),
		textbookRISCV:         textbook("branch.predictor=perfect"),
	} {
		result := rewritten(t, lines(source), options, 4)
		if at := slices.IndexFunc(result.Regions, func(r *Region) bool { return r.Unrolled == 4 }); at < 0 || result.Regions[at].After*4 != 14 {
			t.Errorf("%q\n%s", result.Summary(), result.Text)
		}
	}
}

func TestUnrolledLoopIsRightForAnyCount(t *testing.T) {
	options := textbook("branch.delay_slot=true")
	const sum = "|Sum: LD R4,8(R3)|DADD R5,R5,R4|DSLL R5,R5,1|DADDUI R3,R3,#8|BNE R3,R6,Sum|NOP"
	source := lines(strings.ReplaceAll(textbookMIPS, "ADD.D F4,F0,F2", "ADD.D F4,F0,F0") + "|NOP" + sum)
	for _, times := range []int{3, 4} {
		unrolled := rewritten(t, source, options, times).Text
		if !strings.Contains(unrolled, fmt.Sprint("Loop_x", times)) {
			t.Fatalf("not unrolled:\n%s", unrolled)
		}
		for trips := 1; trips <= 9; trips++ {
			options.Init = []string{fmt.Sprint("R1=", 8*trips), "R6=88"}
			for i := range 11 {
				options.Init = append(options.Init, fmt.Sprintf("%d=%d.1", 8*i, i))
			}
			if want, got := outcome(t, source, options, "R1", "R5", "F0", "F4"), outcome(t, unrolled, options, "R1", "R5", "F0", "F4"); got != want || !strings.Contains(want, "R5") {
				t.Errorf("%d trips, %d copies: got %s, want %s", trips, times, got, want)
			}
		}
		options.Init = nil
	}
}

func TestKeepsTheText(t *testing.T) {
	source := lines("# head|\t.text|f:\tlw t0,0(a0)  # first|\t# about the sum|\taddi t0,t0,1 # second||\t.loc 1 5|\taddi a1,a1,1|\tret")
	want := lines("# head|\t.text|f:\tlw t0,0(a0)  # first|\t.loc 1 5|\taddi a1,a1,1||\t# about the sum|\taddi t0,t0,1 # second|\tret")
	for _, newline := range []string{"\n", "\r\n"} {
		got := rewritten(t, strings.ReplaceAll(source, "\n", newline), job.Options{}, 1).Text
		if diff := cmp.Diff(strings.ReplaceAll(want, "\n", newline), got); diff != "" {
			t.Error(diff)
		}
	}
}

// In each of these the last addi would hide the load's delay, if it could get there.
func TestBarriers(t *testing.T) {
	for _, between := range []string{
		"ecall", "call g", "fence", "nop", "lr.w t3,(a3)", "frobnicate t3", ".word 0x13", ".cfi_def_cfa_offset 16", ".option norvc", "# LLVM-MCA-BEGIN",
		".if 1|.endif", "mv t3,t0; mv t4,t0", ".macro m|mv t3,t3|.endm|m", "/* a|b */", "/*|a|*/", "#if A|#endif", ".Lmark:|.set x,.Lmark",
	} {
		source := lines("lw t0,0(a0)|addi t0,t0,1|" + between + "|addi a1,a1,1|.globl g|g: ret")
		if got := rewritten(t, source, job.Options{CPU: "five-stage", Iterations: 5}, 1).Text; got != source {
			t.Errorf("moved across %s:\n%s", between, got)
		}
	}
	for _, counting := range []string{"beq a0,a1,8", "auipc t3,0", "j .+8"} {
		source := lines("lw t0,0(a0)|addi t0,t0,1|addi a1,a1,1|" + counting + "|nop|nop")
		if result := rewritten(t, source, job.Options{}, 1); result.Text != source || !strings.Contains(result.Notes[0], "line 4") {
			t.Errorf("%s: %q\n%s", counting, result.Notes, result.Text)
		}
	}
}

func TestGraph(t *testing.T) {
	for _, c := range []struct{ name, cpu, source, want string }{
		{"registers", "five-stage", "lw t0,0(a0)|add t1,t0,t0|li t0,1|fence", "1 data 2 t0 (2), 2 anti 3 t0, 3 barrier 4"},
		{"apart", "five-stage", "sw t0,0(a0)|lw t1,4(a0)|lb t2,3(a0)|lw t3,8(a1)", "1 memory 3, 1 memory 4"},
		{"through a copy", "five-stage", "sw t0,8(a0)|addi a1,a0,8|lw t1,0(a1)|lw t2,4(a1)", "2 data 3 a1 (1), 1 memory 3, 2 data 4 a1 (1)"},
		{"a device", "five-stage", "lui $t0,0xffff|sw $t1,0($t0)|lw $t2,4($t0)", "1 data 2 $t0 (1), 1 data 3 $t0 (1), 2 memory 3"},
		{"an update", "five-stage", "sw t0,0(a0)|addi a0,a0,4|sw a0,0(a1)", "1 anti 2 a0 soft, 2 data 3 a0, 1 memory 3"},
		{"an offset out of range", "five-stage", "sw t0,-2048(a0)|addi a0,a0,4", "1 anti 2 a0"},
		{"the stack pointer", "five-stage", "lw t0,0(a0)|addi sp,sp,16", "1 memory 2"},
		{"an auipc pair", "five-stage", "li t0,1|.Lhi:|auipc a0,%pcrel_hi(x)|addi a0,a0,%pcrel_lo(.Lhi)|mv t1,a0", "3 data 5 a0 (1)"},
		{"dead flags, and a fused pair", "skylake", "L: add %eax,%ebx|add %ecx,%edx|cmp %esi,%edi|jne L", "1 output 3 eflags, 2 output 3 eflags"},
		{"two loads of one place", "five-stage", "lw t0,0(a0)|lw t1,0(a0)|lw t2,0(a1)", ""},
		{"a label's offsets", "five-stage", "S.D F0,X(R1)|L.D F2,X+8(R1)|L.D F4,Y+8(R1)|DADDUI R1,R1,8", "1 memory 3, 1 anti 4 R1 soft, 2 anti 4 R1 soft, 3 anti 4 R1 soft"},
		{"a reservation", "five-stage", "li t2,1|li t3,1|lr.w t0,(a0)|li t4,1", "1 barrier 3, 2 barrier 3"},
		{"movprfx", "neoverse-v2", "movprfx z0,z1|fadd z0.s,p0/m,z0.s,z2.s|mov x0,x1", ""},
	} {
		if got := edges(t, c.source, c.cpu); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// edges words the graph of the first stretch.
func edges(t *testing.T, source, cpu string) string {
	t.Helper()
	g := rewritten(t, lines(source), job.Options{CPU: cpu, Iterations: 5}, 1).Regions[0].Plans[0].written
	var edges []string
	for _, e := range g.Edges {
		text := strings.TrimSpace(fmt.Sprint(g.Nodes[e.From].Line, " ", e.Kind, " ", g.Nodes[e.To].Line, " ", e.On))
		if e.Latency > 0 {
			text += fmt.Sprintf(" (%d)", e.Latency)
		}
		if e.Soft {
			text += " soft"
		}
		edges = append(edges, text)
	}
	return strings.Join(edges, ", ")
}

func TestRenamesOnlyWhatGains(t *testing.T) {
	source := lines(".globl f|f:|lw t0,0(a0)|add a1,a1,t0|lw t0,4(a0)|add a0,a1,t0|ret")
	if diff := cmp.Diff(lines(".globl f|f:|lw t1,0(a0)|lw t0,4(a0)|add a1,a1,t1|add a0,a1,t0|ret"), rewritten(t, source, job.Options{}, 1).Text); diff != "" {
		t.Error(diff)
	}
}

func TestKeepsWhatAStricterConventionSaves(t *testing.T) {
	const riscv, aarch64 = "lw t0,0(a0)|add a1,a1,t0|lw t0,4(a0)|add a0,a1,t0|", "ldr d0,[x0]|fadd d1,d1,d0|ldr d0,[x0,8]|fadd d0,d1,d0|"
	for _, c := range []struct{ name, cpu, source, taken string }{
		{"an interrupt handler", "sifive-u74", riscv + "mret", "t1 t3 a2"},
		{"ms_abi", "atom", "movsd (%rcx),%xmm0|addsd %xmm0,%xmm1|mov (%rcx),%rax|ret", "rsi rdi xmm6 xmm15"},
		{"the vector convention", "cortex-a55", aarch64 + "ret", "q16 q23"},
		{"a stack probe", "cortex-a55", "mov x15,#512|" + aarch64 + "bl __chkstk|sub sp,sp,x15,lsl #4|ret", "x15"},
		{"odd registers", "five-stage", ".ident \"gcc\"|lwc1 $f1,0($4)|lwc1 $f3,0($4)|ldc1 $f0,8($4)|swc1 $f1,0($5)|jr $31", "f1"},
	} {
		s, err := newScheduler(open(t, lines(".globl f|f: "+c.source), job.Options{CPU: c.cpu}), false)
		if err != nil {
			t.Fatal(err)
		}
		for name := range strings.FieldsSeq(c.taken) {
			if !s.Live(s.Functions[0]).Steps[0].After.Has(s.UnitsOf(s.ISA.Names[name])...) {
				t.Errorf("%s: %s is free", c.name, name)
			}
		}
	}
}

func TestRenamesBeforeAPlainReturn(t *testing.T) {
	source := lines(".globl f|f: ldr x2,[x0]|mul x1,x2,x2|ldr x2,[x0,8]|madd x0,x2,x2,x1|ret")
	if got := rewritten(t, source, job.Options{CPU: "cortex-a55"}, 1).Text; !strings.Contains(got, "x9") {
		t.Error(got)
	}
}

func TestUnrollsThroughLabels(t *testing.T) {
	source := lines(".data|X: .space 96|.text|DADDUI R2,R0,96|Loop: L.D F0,X(R1)|ADD.D F4,F0,F2|S.D F4,X(R1)|DADDUI R1,R1,8|BNE R1,R2,Loop|HALT")
	if got := rewritten(t, source, job.Options{}, 4).Text; strings.Count(got, "DADDUI R1,R1,") != 2 || !strings.Contains(got, "X+8(R1)") {
		t.Errorf("the updates were not folded:\n%s", got)
	}
}

func TestLabelsAKnownDistanceApart(t *testing.T) {
	source := lines(".data|X: .space 8|Y: .space 64|.text|S.D F0,Y(R1)|L.D F2,X(R1)|L.D F4,X+8(R1)|HALT")
	if g := rewritten(t, source, job.Options{}, 1).Regions[0].Plans[0].written; g.holds(0, 1) || !g.holds(0, 2) {
		t.Errorf("edges %v", g.Edges)
	}
}

func TestChoices(t *testing.T) {
	plan := rewritten(t, lines("addi a1,a1,1|lw t0,0(a0)|addi t0,t0,1"), job.Options{}, 1).Regions[0].Plans[0]
	var got []string
	for _, choice := range plan.Choices() {
		got = append(got, plan.Explain(choice))
	}
	want := []string{
		"Cycle 0: lw t0,0(a0), because the longest path to the end starts with it (3 cycles, against 1).",
		"Cycle 1: addi a1,a1,1, because it can start soonest.",
		"Cycle 2: addi t0,t0,1, because nothing else is ready.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChoicesNameOnlyTheRenamesKept(t *testing.T) {
	source := lines(".globl f|f: flw fa5,0(a0)|fmul.s fa3,fa1,fa5|fmadd.s fa3,fa0,fa5,fa3|fmul.s fa5,fa1,fa5|fmsub.s fa5,fa0,fa4,fa5|fsw fa5,0(a1)|fsw fa3,0(a0)|ret")
	plan := rewritten(t, source, job.Options{CPU: "sifive-u74"}, 1).Regions[0].Plans[0]
	for _, choice := range plan.Choices() {
		for _, c := range choice.Ready {
			if strings.HasPrefix(c.On, "f") && !strings.Contains(plan.Nodes[c.Node].Text, c.On) {
				t.Errorf("%s waits for %s", plan.Nodes[c.Node].Text, c.On)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for source, options := range map[string]job.Options{
		"0000000000000000 <f>:|   0:\tadd %eax,%ebx": {},
		"lw t0,0(a0)":              {Settings: []string{"hazard_detection=false"}},
		"L: frobnicate %eax|jne L": {},
	} {
		if _, err := Rewrite(t.Context(), open(t, lines(source), options), Options{}); err == nil {
			t.Errorf("%s was scheduled", source)
		}
	}
}

func BenchmarkRewrite(b *testing.B) {
	const body = "ld t0,0(a0)|mul t0,t0,t0|sd t0,0(a1)|addi a0,a0,8|addi a1,a1,8|"
	for name, source := range map[string]string{"loop": "L: " + body + "bne a0,a2,L", "500": strings.Repeat(body, 100), "5000": strings.Repeat(body, 1000), "50000": strings.Repeat(body, 10000)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rewritten(b, lines(source), job.Options{}, 1)
			}
		})
	}
}

// Whatever is read can be listed, analysed and scheduled, and what comes out can be read again.
func FuzzRewrite(f *testing.F) {
	for _, source := range []string{
		textbookMIPS + "|NOP", textbookRISCV, ".set noreorder|1: jal 1b|x: lw $2,0($4)|bnez $2,x|nop|jr $2|.word x",
		".globl f|f: jmp *%rax|.L1: add %eax,%ebx|.byte 1|lock|inc (%rax)|jne .L1|.data|.quad .L1",
		"f:|.LB: tbz x0,1,.LE|#APP|adr x1,.LE|#NO_APP|.p2align 3|.LE: b f|.set g,f|.section .gcc_except_table|.long .LB-f|.long .LE-.LB|.long .LE-f|.text|.word 1",
		"# LLVM-MCA-BEGIN|1: ldr x1,[x0],#8|subs x2,x2,#1|b.ne 1b|# LLVM-MCA-END", "L: vsetvli t0,a0,e8,m2|vle8.v v2,(a1)|ecall|bnez a0,L",
	} {
		f.Add(lines(source))
	}
	f.Fuzz(func(t *testing.T, source string) {
		w, err := job.Open("t.s", []byte(source), job.Options{})
		if err != nil {
			return
		}
		for _, region := range w.Program.All() {
			w.Repeat(region)
			w.Program.Flip(region, region.LastLine)
		}
		for _, function := range w.Program.Functions {
			c := dataflow.New(w.Program, dataflow.Conventional).Liveness(function).Chains()
			c.Pressure()
			c.UnsetReads()
		}
		if result, err := Rewrite(t.Context(), w, Options{Unroll: 2}); err == nil {
			open(t, result.Text, job.Options{})
		}
	})
}
