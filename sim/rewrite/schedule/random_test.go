package schedule

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
)

// dialect describes random programs. In its templates | ends a line, {body} is some random
// instructions, and any other {name} is one of that name's choices.
type dialect struct {
	name     string
	options  job.Options
	function string
	choices  map[string][]string
}

// Two pointers roam one buffer, so that accesses often overlap in ways that the text does not show.
func commonChoices(more map[string][]string) map[string][]string {
	more["offset"], more["step"] = strings.Fields("-16 -8 0 0 8 16"), strings.Fields("-8 8 16")
	more["byte"], more["small"] = strings.Fields("-7 -1 0 3 8 9"), strings.Fields("1 2 3 7")
	more["trips"] = strings.Fields("1 2 3 4 5 7 8 9 12")
	return more
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

func (d dialect) generate(random *rand.Rand, name string) string {
	var expand func(template string) string
	expand = func(template string) string {
		return placeholder.ReplaceAllStringFunc(template, func(key string) string {
			switch key = strings.Trim(key, "{}"); key {
			case "name":
				return name
			case "body":
				return expand(strings.Repeat("{instruction}|", 1+random.IntN(9)) + "{instruction}")
			}
			return expand(d.choices[key][random.IntN(len(d.choices[key]))])
		})
	}
	return strings.ReplaceAll(expand(d.function), "|", "\n") + "\n"
}

func riscv() dialect {
	return dialect{
		name: "RISC-V", options: job.Options{CPU: "five-stage"},
		function: ".data|.align 3|buffer: .zero 4096|middle: .zero 4096|.text|main: la s0,middle|addi s1,s0,{offset}|li t0,77|li t1,-5|li t2,1234|fcvt.d.w ft0,t0|fcvt.d.w ft1,t1|" +
			"{body}|{loop}|{body}|bltz {r},skip|{body}|jal helper|skip: {body}|fsd {f},0(s0)|sd {r},8(s0)|{forget}|" +
			"la s0,buffer|li s1,1024|li a0,0|sum: ld s2,0(s0)|slli s3,a0,5|sub a0,s3,a0|add a0,a0,s2|srli s2,s2,32|add a0,a0,s2|addi s0,s0,8|addi s1,s1,-1|bnez s1,sum|li a7,1|ecall|li a7,10|ecall|" +
			"helper: {body}|ret",
		choices: commonChoices(map[string][]string{
			"r": {"t0", "t1", "t2", "a1"}, "f": {"ft0", "ft1", "fa2"}, "p": {"s0", "s1"}, "forget": {"nop", "li t0,0|li t1,0|li t2,0"},
			"loop": {
				"li s2,{trips}|L: {body}|addi s2,s2,-1|bnez s2,L", "li s2,0|li s3,{trips}|L: addi s2,s2,1|{body}|blt s2,s3,L",
				"li s2,{trips}|li s3,4|L: {body}|addi s2,s2,2|bgt s3,s2,L", "li s2,{trips}|L: addi s2,s2,-1|{body}|bgez s2,L",
				"mv s2,s0|li s3,{trips}|slli s3,s3,3|add s3,s3,s2|L: ld {r},0(s2)|{body}|addi s2,s2,8|sd {r},{offset}(s2)|bne s3,s2,L",
			},
			"instruction": {
				"add {r},{r},{r}", "mul {r},{r},{r}", "xori {r},{r},{byte}", "addi {r},{r},{byte}", "sltu {r},{r},{r}", "mv {r},{r}", "li {r},0x12345678",
				"ld {r},{offset}({p})", "lw {r},{offset}({p})", "lbu {r},{byte}({p})", "sd {r},{offset}({p})", "sw {r},{offset}({p})", "sb {r},{byte}({p})",
				"addi {p},{p},{step}", "addi s1,s0,{offset}", "lw {r},middle", "sw {r},middle,t3", "amoadd.w {r},{r},({p})", "# a remark",
				"fld {f},{offset}({p})", "fsd {f},{offset}({p})", "fadd.d {f},{f},{f}", "fcvt.d.w {f},{r}", "fmv.x.d {r},{f}", "add {r},{r},{r}; sub {r},{r},{r}",
			},
		}),
	}
}

func mips(delaySlots bool) dialect {
	return dialect{
		name: fmt.Sprint("MIPS, delay slots ", delaySlots), options: job.Options{CPU: "five-stage", Settings: []string{fmt.Sprint("branch.delay_slot=", delaySlots)}},
		function: ".data|.align 3|buffer: .space 4096|middle: .space 4096|.text|main: la $s0,middle|addiu $s1,$s0,{offset}|li $t0,77|li $t1,-5|li $t2,1234|" +
			"{body}|{loop}|{slot}|{body}|blt {r},{r},skip|{slot}|{body}|jal helper|{slot}|skip: {body}|s.d {d},0($s0)|sw {r},8($s0)|" +
			"la $s0,buffer|li $s1,2048|li $a0,0|sum: lw $s2,0($s0)|sll $s3,$a0,5|subu $a0,$s3,$a0|addu $a0,$a0,$s2|addiu $s0,$s0,4|addiu $s1,$s1,-1|bnez $s1,sum|nop|" +
			"li $v0,1|syscall|li $v0,10|syscall|helper: {body}|jr $ra|{slot}",
		choices: commonChoices(map[string][]string{
			"r": {"$t0", "$t1", "$10", "$a1"}, "d": {"$f0", "$f2", "$f4"}, "f": {"$f0", "$f1", "$f2", "$f3"}, "p": {"$s0", "$s1"},
			"slot": {"nop", "nop", "nop", "addu {r},{r},{r}"},
			"loop": {"li $s2,{trips}|L: {body}|addiu $s2,$s2,-1|bnez $s2,L", "li $s2,0|li $s3,{trips}|L: addiu $s2,$s2,1|{body}|blt $s2,$s3,L", "li $s2,{trips}|L: {body}|addiu $s2,$s2,1|blt $s2,9,L"},
			"instruction": {
				"addu {r},{r},{r}", "mul {r},{r},{r}", "multu {r},{r}", "mflo {r}", "mfhi {r}", "addiu {r},{byte}", "move {r},{r}", "movn {r},{r},{r}", "li {r},0x12345678", "sge {r},{r},{r}",
				"lw {r},{offset}({p})", "lbu {r},{byte}({p})", "sw {r},{offset}({p})", "sb {r},{byte}({p})", "addiu {p},{p},{step}", "lw {r},middle", "sw {r},middle",
				"l.d {d},{offset}({p})", "s.d {d},{offset}({p})", "mov.d {d},{d}", "lwc1 {f},{offset}({p})", "mtc1 {r},{f}", "mfc1 {r},{f}",
			},
		}),
	}
}

// The books address arrays by their labels, and here stray from one into the other.
func textbookMIPS64() dialect {
	return dialect{
		name: "MIPS64", options: job.Options{CPU: "five-stage"},
		function: ".data|pad: .space 2048|X: .double 1.5,2.5|Y: .double 3.5,4.5,5.5|rest: .space 2048|.text|L.D F0,X(R0)|L.D F1,Y(R0)|L.D F3,Y+8(R0)|" +
			"{body}|DADDUI R5,R0,{trips}|L: {body}|DADDUI R5,R5,-1|BNEZ R5,L|{body}|S.D {f},X(R0)|" +
			"DADDUI R1,R0,4136|sum: LD R2,pad-8(R1)|DSLL R3,R8,5|DSUBU R8,R3,R8|DADDU R8,R8,R2|DSRL R2,R2,31|DADDU R8,R8,R2|DADDUI R1,R1,-8|BNEZ R1,sum|HALT",
		choices: commonChoices(map[string][]string{
			"f": {"F0", "F1", "F3"}, "a": {"X", "Y", "X+8", "Y-8", "2048"}, "p": {"R1", "R1", "R4"},
			"instruction": {"L.D {f},{a}({p})", "S.D {f},{a}({p})", "ADD.D {f},{f},{f}", "DADDUI {p},{p},{step}"},
		}),
	}
}

func open(t testing.TB, source string, options job.Options) *job.Plan {
	t.Helper()
	w, err := job.Open("t.s", []byte(source), options)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return w
}

// scramble makes every change that the scheduler thinks safe, without asking whether it is
// faster: it unrolls, renames all that it can, and picks an order at random.
func scramble(t *testing.T, source string, options job.Options, random *rand.Rand) string {
	t.Helper()
	s, err := newScheduler(open(t, source, options), true)
	if err != nil {
		t.Fatal(err)
	}
	for _, region := range s.regions {
		if u, _ := s.newUnrolling(region, 2+random.IntN(3)); u != nil && random.IntN(2) == 0 {
			u.write()
		}
	}
	if s, err = newScheduler(open(t, s.Editor.Text(), options), random.IntN(4) > 0); err != nil {
		t.Fatal(err)
	}
	for _, st := range s.stretches() {
		g := s.buildGraph(st, st.groups)
		renames := s.findRenames(g)
		groups, _ := s.renamed(g, renames)
		g = s.buildGraph(st, groups)
		order := g.sourceOrder()
		for range 4 * len(order) {
			order = g.randomMove(order, random)
		}
		s.emit(&Plan{Graph: g, Order: order, Renames: renames, Filled: g.fillsSlot(order[st.movable()-1])})
	}
	return s.Editor.Text()
}

// outcome executes a program, and returns its output and some of its final registers.
func outcome(t *testing.T, source string, options job.Options, registers ...string) string {
	t.Helper()
	job, err := open(t, source, options).Execute()
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	stream := job.Image.Stream(execute.NewInput(strings.NewReader("")))
	for op := (sim.Op{}); stream.Fetch(&op); {
		if err := errors.Join(stream.Execute(&op), stream.Commit(op.Seq)); err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
	}
	result := stream.Result()
	output := result.Output
	for _, r := range result.Registers {
		if slices.Contains(registers, strings.TrimPrefix(r.Name, "$")) {
			output += fmt.Sprint(" ", r)
		}
	}
	return output
}

func TestRandomProgramsComputeTheSame(t *testing.T) {
	for _, d := range []dialect{riscv(), mips(false), mips(true), textbookMIPS64()} {
		t.Run(d.name, func(t *testing.T) {
			for seed := range uint64(*programs) {
				random := rand.New(rand.NewPCG(seed, 0))
				before := d.generate(random, "")
				after := scramble(t, before, d.options, random)
				if seed%20 == 0 {
					after = rewritten(t, before, d.options, 1+int(seed/20%4)).Text
				} else if after == before {
					t.Errorf("seed %d: nothing changed", seed)
				}
				if want, got := outcome(t, before, d.options, "t0", "t1", "t2", "R8"), outcome(t, after, d.options, "t0", "t1", "t2", "R8"); got != want || want == "" {
					t.Fatalf("seed %d: got %s, want %s\n%s\nbecame\n%s", seed, got, want, before, after)
				}
			}
		})
	}
}

var programs = flag.Int("programs", 41, "random programs for each instruction set")
