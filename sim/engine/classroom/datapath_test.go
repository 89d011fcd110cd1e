package classroom_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/simtest"
	"github.com/pipescope/pipescope/sim/wiring"
)

// picture is a datapath in one cycle, and the registers after it.
type picture struct {
	*sim.Diagram
	registers map[string]string
}

// pictures returns those of a run, by cycle.
func pictures(o outcome) []picture {
	all := make([]picture, o.Extent().End)
	for cycle := o.Info().FirstCycle; cycle < o.Extent().End; cycle++ {
		all[cycle].registers = map[string]string{}
		for _, table := range o.Tables(cycle) {
			if table.Role == sim.Schematic {
				all[cycle].Diagram = table.Diagram
			}
			if table.Title == "Registers" {
				for _, row := range table.Rows {
					names := strings.Fields(row.Cells[0])
					all[cycle].registers[names[len(names)-1]] = row.Cells[1]
				}
			}
		}
	}
	return all
}

// on returns the link that the first of some wires to be in use is, or an idle one.
func (p picture) on(wires ...wiring.Wire) sim.Link {
	for _, link := range p.Links {
		if slices.Contains(wires, wiring.Of(&link)) && link.Seq != sim.Nobody {
			return link
		}
	}
	return sim.Link{Seq: sim.Nobody}
}

func (p picture) has(wire wiring.Wire) bool {
	return slices.ContainsFunc(p.Links, func(l sim.Link) bool { return wiring.Of(&l) == wire })
}

func (p picture) part(id sim.PartID) sim.Part {
	if i := slices.IndexFunc(p.Parts, func(part sim.Part) bool { return part.ID == id }); i >= 0 {
		return p.Parts[i]
	}
	return sim.Part{}
}

func (p picture) signals() (all []string) {
	for _, s := range p.Signals {
		all = append(all, s.Name+"="+s.Value)
	}
	return all
}

func (p picture) says(signal string) bool { return slices.Contains(p.signals(), signal) }

// word reads an integer as a wire shows it, in a 32-bit program.
func word(t simtest.TB, text string) int32 {
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		t.Fatalf("%q is not a number", text)
	}
	return int32(n)
}

// reckon is the ALU, for the integer operations of the random programs.
func reckon(operation string, a, b int32) (result int32, known bool) {
	switch operation {
	case "add", "addi", "addu", "addiu":
		return a + b, true
	case "xor":
		return a ^ b, true
	case "or", "ori":
		return a | b, true
	case "mul":
		return a * b, true
	}
	return 0, false
}

// passage is what the wires showed of one instruction.
type passage struct {
	names, operands [2]string // in ID, and as EX took them
	constant        string
	operation       string
	result          string
	address, stored string
	loaded, written string
}

func passages(all []picture) map[sim.Seq]*passage {
	seen := map[sim.Seq]*passage{}
	for _, p := range all[1:] {
		note := func(field func(*passage) *string, wires ...wiring.Wire) {
			if link := p.on(wires...); link.Value != "" {
				if seen[link.Seq] == nil {
					seen[link.Seq] = new(passage)
				}
				*field(seen[link.Seq]) = link.Value
			}
		}
		for port := range 2 {
			note(func(s *passage) *string { return &s.names[port] }, wiring.Name[port])
		}
		note(func(s *passage) *string { return &s.operands[0] }, wiring.Chosen[0], wiring.Direct[0])
		note(func(s *passage) *string { return &s.operands[1] }, wiring.Chosen[1], wiring.Direct[1], wiring.ChosenStore, wiring.DirectStore)
		note(func(s *passage) *string { return &s.constant }, wiring.Constant)
		note(func(s *passage) *string { return &s.result }, wiring.Result)
		note(func(s *passage) *string { return &s.address }, wiring.Address)
		note(func(s *passage) *string { return &s.stored }, wiring.Stored)
		if link := p.on(wiring.ForwardToMEM); link.Seq != sim.Nobody {
			_, seen[link.Seq].stored, _ = strings.Cut(link.Value, " = ")
		}
		note(func(s *passage) *string { return &s.loaded }, wiring.Loaded)
		note(func(s *passage) *string { return &s.written }, wiring.WriteBack)
		if link := p.on(wiring.Second); seen[link.Seq] != nil {
			seen[link.Seq].operation = p.part(wiring.ALU).Note
		}
	}
	return seen
}

// The wires are checked against a machine of the test's own, which has only what they show: it runs the
// instructions in program order, and must end with the registers that the program does.
func TestTheDatapathCarriesTheProgramsValues(t *testing.T) {
	forwards, sums, finals := 0, 0, 0
	rapid.Check(t, func(t *rapid.T) {
		o := drawMachine(t, "five-stage")
		// With contention, no result passes MEM beside another, out of the picture.
		o.Settings = append(o.Settings, "issue.width=1", "memory.contention=true", "latency.int=1")
		run := finish(t, open(t, "test.s", drawProgram(t), o))
		all := pictures(run)
		seen := passages(all)
		registers, memory := map[string]string{}, map[string]string{}
		for _, r := range run.records {
			s := seen[r.Seq]
			if r.Squashed || s == nil {
				continue
			}
			for port, name := range s.names {
				if want, known := registers[name]; known && s.operands[port] != "" && s.operands[port] != want {
					t.Fatalf("#%d %s took %s for %s, which is %s", r.Seq, r.Inst.Text, s.operands[port], name, want)
				}
			}
			second := s.constant
			if second == "" {
				second = s.operands[1]
			}
			if _, known := reckon(s.operation, 0, 0); known && s.operands[0] != "" && second != "" && s.result != "" {
				if want, _ := reckon(s.operation, word(t, s.operands[0]), word(t, second)); word(t, s.result) != want {
					t.Fatalf("#%d %s: the ALU shows %+v", r.Seq, r.Inst.Text, s)
				}
				sums++
			}
			name, value, _ := strings.Cut(s.written, " ← ")
			switch mnemonic := r.Inst.Syntax.Mnemonic; {
			case s.stored != "":
				if want, known := registers[s.names[1]]; known && s.stored != want {
					t.Fatalf("#%d %s stores %s, not %s", r.Seq, r.Inst.Text, s.stored, want)
				}
				if delete(memory, s.address); mnemonic == "sw" {
					memory[s.address] = s.stored
				}
			case s.loaded != "":
				if want, known := memory[s.address]; value != s.loaded || known && mnemonic == "lw" && value != want {
					t.Fatalf("#%d %s: memory holds %s, and the wires show %+v", r.Seq, r.Inst.Text, want, s)
				}
			case s.result != "" && name != "" && value != s.result:
				t.Fatalf("#%d %s makes %s and writes %s", r.Seq, r.Inst.Text, s.result, value)
			}
			if r.Inst.Syntax.Mnemonic == "mul" { // which on MIPS spoils these, with no wire
				delete(registers, "hi")
				delete(registers, "lo")
			}
			for i, name := range strings.Split(name, ":") {
				if delete(registers, name); value != "" {
					registers[name] = strings.Split(value, ":")[i]
				}
			}
		}
		for name, want := range all[len(all)-1].registers {
			if got, known := registers[name]; known && !strings.Contains(name, "f") {
				if finals++; word(t, got) != word(t, want) {
					t.Fatalf("the wires leave %s in %s, and the program %s", got, name, want)
				}
			}
		}
		for cycle := 1; cycle < len(all); cycle++ {
			forwards += checkForwarding(t, all[cycle], run, seen)
			checkRegisterReads(t, all[cycle])
			if cycle+1 < len(all) && len(all[cycle].Steps) > 1 {
				checkEdge(t, cycle, all[cycle], all[cycle+1])
			}
		}
	})
	if forwards == 0 || sums == 0 || finals == 0 {
		t.Errorf("only %d forwarded values, %d results and %d registers were checked", forwards, sums, finals)
	}
}

// checkForwarding requires each forwarded value to be a producer's result, and the signals to choose its wire.
func checkForwarding(t *rapid.T, p picture, run outcome, seen map[sim.Seq]*passage) (count int) {
	for port, name := range []string{"ForwardA", "ForwardB"} {
		fromMEM, fromWB := p.on(wiring.FromMEM[port]).Seq != sim.Nobody, p.on(wiring.FromWB[port]).Seq != sim.Nobody
		if p.has(wiring.Choose[port]) && (fromMEM != p.says(name+"=10") || fromWB != p.says(name+"=01")) {
			t.Fatalf("the signals %v do not choose the wires in use", p.signals())
		}
	}
	for _, wire := range slices.Concat(wiring.FromMEM[:], wiring.FromWB[:], []wiring.Wire{wiring.ForwardToID, wiring.ForwardToMEM}) {
		link := p.on(wire)
		if link.Seq == sim.Nobody || run.records[link.Seq].Squashed || strings.Contains(link.Value, "lo") {
			continue
		}
		for label := range strings.SplitSeq(link.Value, ", ") {
			made := func(from sim.Producer) bool {
				s := seen[from.Seq]
				return s != nil && s.written != "" && strings.HasPrefix(strings.Replace(label, "=", "←", 1)+" ", s.written+" ")
			}
			if count++; !slices.ContainsFunc(run.records[link.Seq].Producers, made) {
				t.Fatalf("no producer of #%d wrote the %s that it is forwarded", link.Seq, label)
			}
		}
	}
	return count
}

// checkRegisterReads requires ID to find what the registers hold, even if that is out of date.
func checkRegisterReads(t *rapid.T, p picture) {
	for port := range 2 {
		name, value := p.on(wiring.Name[port]).Value, strings.TrimSuffix(p.on(wiring.Read[port]).Value, " old")
		want, known := p.registers[name]
		if len(p.Steps) > 1 && known && value != "old" && !strings.Contains(name, "f") && word(t, value) != word(t, want) {
			t.Fatalf("%s reads %s from %s, which holds %s", p.Steps[1].Text, p.on(wiring.Read[port]).Value, name, want)
		}
	}
}

// checkEdge requires the next cycle to be what the signals of one said that it would.
func checkEdge(t *rapid.T, cycle int, now, next picture) {
	fetched, decoded := now.Steps[0], now.Steps[1]
	if held := decoded.Seq != sim.Nobody && next.Steps[1].Seq == decoded.Seq; held != now.says("IF/IDWrite=0") {
		t.Fatalf("cycle %d: ID is held: %v, but the signals are %v", cycle, held, now.signals())
	}
	if held := next.Steps[0].Seq == fetched.Seq; fetched.Seq != sim.Nobody && held != now.says("PCWrite=0") && !now.says("PCSrc=1") {
		t.Fatalf("cycle %d: IF is held: %v, but the signals are %v", cycle, held, now.signals())
	}
	if now.says("IF.Flush=1") && slices.ContainsFunc(next.Steps, func(s sim.Step) bool { return s.Seq == fetched.Seq }) {
		t.Fatalf("cycle %d: what was flushed goes on", cycle)
	}
	to := now.on(wiring.Sequential, wiring.EarlyTarget, wiring.LateTarget, wiring.KeptTarget).Value
	if to = strings.TrimPrefix(to, "target = "); strings.HasPrefix(to, "0x") && next.Steps[0].Seq > fetched.Seq && fetched.Seq != sim.Nobody && next.Steps[0].Place != to {
		t.Fatalf("cycle %d: the PC takes %s, and then %s is fetched", cycle, to, next.Steps[0].Place)
	}
}

const loadUse = ".data\nv: .word 20\n.text\nmain: lui a0, 0x10010\nnop\nnop\nlw t0, 0(a0)\naddi t1, t0, 1\nsw t1, 4(a0)\nbeq a0, a0, end\nli t2, 1\nend: li t3, 2\n"

const trap = "main: la t0, h\ncsrw utvec, t0\ncsrsi ustatus, 1\nlw t2, 1(t0)\nnop\nh: nop\n"

func TestWhatTheWiresCarry(t *testing.T) {
	const (
		product = "li $t0, 6\nli $t1, 7\nmult $t0, $t1\n"
		sbrk    = "main: li $a0, 8\nli $v0, 9\nsyscall\n"
		unknown = "main: li $t0, 1\nmove $v0, $t0\nsyscall\n" // it prints, and leaves $v0 as it was
		jump    = "main: la t0, end\njalr t1, 4(t0)\nend: nop\nnop\n"
		call    = "main: jal end\naddu $t0, $t0, $t0\nend: nop\n"
		move    = "main: lw $t0, 0($sp)\nsw $t0, -4($sp)\naddu $t1, $t2, $t3\n"
		idle    = "idle"
	)
	for _, c := range []struct {
		source, machine string
		cycle           int
		want            map[wiring.Wire]string
	}{
		{product, "single-cycle", 3, map[wiring.Wire]string{wiring.WriteBack: "hi:lo ← 0:42", wiring.ChosenToRegisters: idle}},
		{sbrk, "single-cycle", 3, map[wiring.Wire]string{wiring.WriteBack: "$v0 ← 0x10020000"}},
		{unknown, "five-stage", 7, map[wiring.Wire]string{wiring.WriteBack: "$v0 ← 1"}},
		{jump, "five-stage", 5, map[wiring.Wire]string{wiring.EarlyJump: "0x40000c", wiring.EarlyOffset: "4", wiring.EarlyTarget: "target = 0x400010"}},
		{jump, "single-cycle", 3, map[wiring.Wire]string{wiring.DirectJump: "0x40000c", wiring.Direct[0]: idle, wiring.KeepPC: idle, wiring.FieldToRegisters: "t1"}},
		{call, "five-stage", 2, map[wiring.Wire]string{wiring.EarlyBase: "PC[31:28] = 0", wiring.EarlyOffset: "1048578×4"}},
		{trap, "five-stage", 8, map[wiring.Wire]string{wiring.Handler: "handler = 0x400018", wiring.Sequential: idle}},
		{trap, "single-cycle", 5, map[wiring.Wire]string{wiring.Handler: "handler = 0x400018", wiring.Sequential: idle}},
		{move, "five-stage", 5, map[wiring.Wire]string{
			wiring.ForwardToMEM: "$t0 = 0", wiring.Stored: idle,
			wiring.KeptFields[0]: idle, wiring.KeptFields[1]: "", wiring.ChosenDestination: "$t1", wiring.DestinationInMEM: idle, wiring.DestinationInWB: "$t0",
		}},
	} {
		p := pictures(simulate(t, c.source, on(c.machine)))[c.cycle]
		for wire, want := range c.want {
			got := p.on(wire).Value
			if p.on(wire).Seq == sim.Nobody {
				got = idle
			}
			if got != want {
				t.Errorf("%q on %s, cycle %d: %v has %q, want %q", c.source, c.machine, c.cycle, wire, got, want)
			}
		}
	}
}

func TestARepeatedRegionHasItsAddressesAndWords(t *testing.T) {
	o := on("single-cycle")
	o.Iterations = 2
	const loop = "li t3, 0x12345\nloop: add t0, t0, t1\naddi t2, t0, 4\nbne t3, t4, loop\n"
	all := pictures(simulate(t, loop, o))
	if step := all[2].Steps[0]; step.Place != "0x40000c" || step.Word != 0x00428393 || all[2].on(wiring.Constant).Value != "4" {
		t.Errorf("addi is %+v, with the wires %v", step, all[2].Links)
	}
	if got := all[3].on(wiring.LateTarget).Value; got != "target = 0x400008" {
		t.Errorf("bne has %q", got)
	}
	if step := pictures(simulate(t, loop+"call elsewhere\n", o))[2].Steps[0]; step.Place != "line 3" || step.Fields != nil {
		t.Errorf("in a source that cannot be linked, addi is %+v", step)
	}
}

func TestTheSignalsAreTheBooks(t *testing.T) {
	const mips = ".data\nv: .word 20\n.text\nmain: lui $a0, 0x1001\nlw $t0, 0($a0)\nadd $t1, $t0, $t0\nsw $t1, 4($a0)\nbeq $t1, $t1, end\nnop\nend: nop\n"
	for _, c := range []struct {
		source, machine string
		cycle           int
		want            string
	}{
		{loadUse, "five-stage", 6, "PCWrite=0 IF/IDWrite=0 ALUSrc=1 ALUOp=00"},
		{loadUse, "five-stage", 7, "PCWrite=1 IF/IDWrite=1 ALUSrc=0 MemRead=1 MemWrite=0"},
		{loadUse, "five-stage", 8, "ForwardA=01 ForwardB=00 RegWrite=1 MemtoReg=1 MemRead=0"},
		{loadUse, "five-stage", 9, "ForwardA=00 ForwardB=10 Branch=1 PCSrc=1 IF.Flush=1 RegWrite=0"},
		{loadUse, "five-stage", 10, "MemWrite=1 PCSrc=0 IF.Flush=0 RegWrite=1 MemtoReg=0"},
		{"add t0, t1, t2\nadd t3, t1, t2\n", "five-stage", 4, "PCWrite=X"},
		{trap, "five-stage", 8, "PCSrc=1 PCWrite=1 MemRead=0"},
		{"mult $t0, $t1\n", "single-cycle", 1, "RegDst=X RegWrite=1"},
		{loadUse, "ripes", 10, "Branch=1 PCSrc=1 IF.Flush=1 ID.Flush=1 ALUOp=01"},
		{loadUse, "five-stage branch.resolve=MEM", 10, "Branch=0 PCSrc=0"},
		{loadUse, "five-stage branch.resolve=MEM", 11, "Branch=1 PCSrc=1 ID.Flush=1 EX.Flush=1"},
		// The rows of the book's table of control lines.
		{mips, "single-cycle", 2, "RegDst=0 ALUSrc=1 MemtoReg=1 RegWrite=1 MemRead=1 MemWrite=0 Branch=0 ALUOp=00"},
		{mips, "single-cycle", 3, "RegDst=1 ALUSrc=0 MemtoReg=0 RegWrite=1 MemRead=0 MemWrite=0 Branch=0 ALUOp=10"},
		{mips, "single-cycle", 4, "RegDst=X ALUSrc=1 MemtoReg=X RegWrite=0 MemRead=0 MemWrite=1 Branch=0 ALUOp=00"},
		{mips, "single-cycle", 5, "RegDst=X ALUSrc=0 MemtoReg=X RegWrite=0 MemRead=0 MemWrite=0 Branch=1 ALUOp=01 PCSrc=1"},
	} {
		p := pictures(simulate(t, c.source, on(c.machine)))[c.cycle]
		for signal := range strings.FieldsSeq(c.want) {
			if !p.says(signal) {
				t.Errorf("%s, cycle %d: want %s among %v", c.machine, c.cycle, signal, p.signals())
			}
		}
	}
}

func TestTheDatapathHasOnlyTheMachinesParts(t *testing.T) {
	for machine, want := range map[string]string{
		"five-stage":                        "IF/ID, hazard unit, ID branch adder, forwarding unit",
		"five-stage forwarding=false":       "IF/ID, hazard unit, ID branch adder",
		"five-stage hazard_detection=false": "IF/ID, ID branch adder, forwarding unit",
		"ripes":                             "IF/ID, hazard unit, EX branch adder, forwarding unit",
		"single-cycle":                      "EX branch adder",
	} {
		p := pictures(simulate(t, loadUse, on(machine)))[1]
		var got []string
		for _, id := range []sim.PartID{wiring.IFID, wiring.Hazards, wiring.EarlyAdder, wiring.LateAdder, wiring.Forwarder} {
			if p.part(id).ID == id {
				got = append(got, string(id))
			}
		}
		if strings.Join(got, ", ") != want || p.has(wiring.FromMEM[0]) != strings.Contains(want, "forwarding") {
			t.Errorf("%s has %v, want %s", machine, got, want)
		}
	}
}

func TestAWordIsCutIntoItsFields(t *testing.T) {
	for source, want := range map[string]string{
		"sub t3, t1, t4":      "funct7=32 rs2=29 rs1=6 funct3=0 rd=28 opcode=51",
		"lw t0, 8(sp)":        "imm=8 rs1=2 funct3=2 rd=5 opcode=3",
		"sw t0, -36(sp)":      "imm=126 rs2=5 rs1=2 funct3=2 imm=28 opcode=35",
		"lui a0, 5":           "imm=5 rd=10 opcode=55",
		"srai a0, a1, 3":      "funct6=16 shamt=3 rs1=11 funct3=5 rd=10 opcode=19",
		"add $t0, $s1, $s2":   "op=0 rs=17 rt=18 rd=8 shamt=0 funct=32",
		"lw $t0, 32($sp)":     "op=35 rs=29 rt=8 immediate=32",
		"add.d $f2, $f4, $f6": "op=17 fmt=17 ft=6 fs=4 fd=2 funct=0",
	} {
		step := pictures(simulate(t, "main: "+source+"\n", on("single-cycle")))[1].Steps[0]
		var got []string
		left := 32
		for _, field := range step.Fields {
			left -= field.Bits
			got = append(got, fmt.Sprintf("%s=%d", field.Name, step.Word>>left&(math.MaxUint32>>(32-field.Bits))))
		}
		if strings.Join(got, " ") != want || left != 0 {
			t.Errorf("%s is cut into %v, want %s", source, got, want)
		}
	}
}

func TestARepeatedRegionLightsItsWiresWithNoValues(t *testing.T) {
	o := on("five-stage")
	o.Iterations = 3
	p := pictures(simulate(t, "loop: add t0, t0, t1\naddi t2, t0, 4\nbne t3, t4, loop\n", o))[4]
	if link := p.on(wiring.FromMEM[0]); link.Value != "t0" || !p.says("ALUSrc=1") || p.on(wiring.Result).Seq != 1 || p.on(wiring.Result).Value != "" {
		t.Errorf("the wires are %v", p.Links)
	}
}
