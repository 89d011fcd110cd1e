package classroom_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/pipescope/pipescope/sim/job"
)

// dialect is how one instruction set spells a random program. In an instruction, R is an
// integer register, F a floating-point one, M a place in memory, and L a label further on.
type dialect struct {
	integers, floats []string
	memory           string
	instructions     []string
	prologue         string
	epilogue         string
}

var dialects = []dialect{
	{
		integers: []string{"t0", "t1", "t2", "a0"}, floats: []string{"f0", "f1", "f2"}, memory: "%d(s0)",
		instructions: []string{
			"add R, R, R", "addi R, R, 3", "xor R, R, R", "mul R, R, R", "div R, R, R", "lw R, M", "sw R, M", "sb R, M", "nop",
			"fld F, M", "fsd F, M", "fadd.d F, F, F", "fmul.d F, F, F", "fdiv.d F, F, F", "fcvt.d.w F, R", "fmadd.d F, F, F, F",
			"beq R, R, L", "blt R, R, L", "j L", "jal leaf", "ecall",
		},
		prologue: ".data\n.align 3\narray: .space 256\n.text\nmain: la s0, array\nli s1, 3\nli a7, 1\nli t0, 7\nloop:\n",
		epilogue: "addi s1, s1, -1\nbnez s1, loop\nnop\nli a7, 10\necall\nleaf: addi t1, t1, 1\nret\nnop\n",
	},
	{
		integers: []string{"$t0", "$t1", "$t2", "$a0"}, floats: []string{"$f0", "$f2", "$f4"}, memory: "%d($s0)",
		instructions: []string{
			"addu R, R, R", "addiu R, R, 3", "xor R, R, R", "mul R, R, R", "mult R, R", "mflo R", "lw R, M", "sw R, M", "nop",
			"l.d F, M", "s.d F, M", "add.d F, F, F", "mul.d F, F, F", "div.d F, F, F",
			"beq R, R, L", "bgtz R, L", "j L", "jal leaf", "syscall",
		},
		prologue: ".data\n.align 3\narray: .space 256\n.text\nmain: la $s0, array\nli $s1, 3\nli $v0, 1\nli $t0, 7\nloop:\n",
		epilogue: "addiu $s1, $s1, -1\nbnez $s1, loop\nnop\nli $v0, 10\nsyscall\nleaf: addiu $t1, $t1, 1\njr $ra\nnop\n",
	},
}

// drawProgram returns a loop with a random body. It ends the same way with a delay slot as without.
func drawProgram(t *rapid.T) string {
	d := rapid.SampledFrom(dialects).Draw(t, "dialect")
	body := rapid.SliceOfN(rapid.SampledFrom(d.instructions), 1, 14).Draw(t, "body")
	var text strings.Builder
	text.WriteString(d.prologue)
	for i, instruction := range body {
		if i > 0 && transfers(body[i-1]) && transfers(instruction) {
			text.WriteString("nop\n") // a delay slot may not hold a branch
		}
		fmt.Fprintf(&text, "l%d: ", i)
		for _, c := range instruction {
			switch c {
			case 'R':
				text.WriteString(rapid.SampledFrom(d.integers).Draw(t, "R"))
			case 'F':
				text.WriteString(rapid.SampledFrom(d.floats).Draw(t, "F"))
			case 'M':
				fmt.Fprintf(&text, d.memory, rapid.SampledFrom([]int{0, 8, 64, 128}).Draw(t, "M"))
			case 'L':
				fmt.Fprintf(&text, "l%d", rapid.IntRange(i+1, len(body)).Draw(t, "L"))
			default:
				text.WriteRune(c)
			}
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "nop\nl%d:\n%s", len(body), d.epilogue)
	return text.String()
}

func transfers(instruction string) bool { return instruction[0] == 'b' || instruction[0] == 'j' }

// The values to try, as KEY=ONE,OTHER.
const (
	sharedSettings = `latency.int=1,1,2 latency.mul=1,3 latency.div=2,9 latency.load=1,2,3 latency.store=1,2
		latency.fadd=1,4 latency.fmul=2,7 latency.fdiv=3,12 line.10.latency=0,0,6
		branch.predictor=none,not-taken,taken,backward-taken,1-bit,2-bit,gshare,btb,perfect
		branch.entries=2,64 branch.initial=0,1,2,3 branch.target_buffer=0,1,16
		icache.size=0,0,32,256 icache.ways=1,2 icache.penalty=0,3 icache.policy=lru,fifo,random
		dcache.size=0,0,32,64 dcache.ways=1,2 dcache.penalty=1,5 dcache.write_allocate=true,false
		dcache.write=back,through dcache.write_penalty=0,2 l2.line=16,32 l2.ways=1,2 l2.penalty=0,4 l2.write=back,through l2.write_penalty=0,3
		issue.width=1,2 `
	fiveStageSettings = `forwarding=true,false split_cycle=true,false waw=overtaking,always,float-until-WB
		issue.pairing=any,alu-memory,integer-float branch.resolve=ID,EX,MEM branch.delay_slot=false,true
		store.data=EX,MEM,MEM-if-integer store.waits=ID,EX memory.ports=1,2 memory.contention=true,false
		pipelined.adder=true,false pipelined.multiplier=true,false pipelined.divider=true,false
		operands.wait=ID,unit operands.forwarded=when-done,from-MEM operands.overwrites=false,true branch.bubble=false,true
		integer_unit.multiplies=false,true integer_unit.converts=false,true memory.priority=oldest,multiplier,divider
		system_call=plain,drains,unforwarded stalls=textbook,winmips64,edumips64 single_cycle=false,false,false,false,true`
	scoreboardSettings = `buses=0,1 units.integer=1,3 units.memory=0,2 units.add=1,2 units.multiply=1,2`
	tomasuloSettings   = `buses=1,2 stations.load=1,3 stations.store=1,3 stations.integer=0,1,4 stations.add=1,3
		stations.free=write,execute units.address=0,1 units.integer=0,1 units.branch=0,1 units.multiply=0,1
		units.pipelined=true,false store.data=execute,write branch.resolve=execute,commit `
	reorderSettings = `buffer.reorder=1,4,32 commit.width=1,2 speculation=true,true,false`
)

func drawMachine(t *rapid.T, cpu string) job.Options {
	own := map[string]string{
		"five-stage": fiveStageSettings, "scoreboard": scoreboardSettings,
		"tomasulo": tomasuloSettings, "tomasulo-rob": tomasuloSettings + reorderSettings,
	}
	o := job.Options{CPU: cpu}
	for choice := range strings.FieldsSeq(sharedSettings + own[cpu]) {
		key, values, _ := strings.Cut(choice, "=")
		o.Settings = append(o.Settings, key+"="+rapid.SampledFrom(strings.Split(values, ",")).Draw(t, key))
	}
	if !slices.Contains(o.Settings, "dcache.size=0") || !slices.Contains(o.Settings, "icache.size=0") {
		o.Settings = append(o.Settings, rapid.SampledFrom([]string{"l2.size=0", "l2.size=64", "l2.size=512"}).Draw(t, "l2.size"))
	}
	return o
}
