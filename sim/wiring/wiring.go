// Package wiring names the parts and wires of the textbook's datapath, for the engine that says what
// they carry and the figure that says where they go.
//
// A machine has only some of them. One with no pipeline lacks the pipeline registers, and there the
// wires on the two sides of each are one.
package wiring

import "github.com/pipescope/pipescope/sim"

// The parts, by stage.
const (
	PCMux     sim.PartID = "PC mux"
	PC        sim.PartID = "PC"
	Increment sim.PartID = "increment"
	Code      sim.PartID = "instruction memory"
	IFID      sim.PartID = "IF/ID"

	Hazards    sim.PartID = "hazard unit"
	Control    sim.PartID = "control"
	Registers  sim.PartID = "registers"
	Extender   sim.PartID = "extender"
	EarlyAdder sim.PartID = "ID branch adder"
	Comparator sim.PartID = "comparator"
	IDEX       sim.PartID = "ID/EX"

	Forwarder sim.PartID = "forwarding unit"
	MuxA      sim.PartID = "ForwardA mux"
	MuxB      sim.PartID = "ForwardB mux"
	SourceMux sim.PartID = "ALUSrc mux"
	ALU       sim.PartID = "ALU"
	LateAdder sim.PartID = "EX branch adder"
	LongUnits sim.PartID = "long units"
	EXMEM     sim.PartID = "EX/MEM"

	DestinationMux sim.PartID = "RegDst mux"

	Data  sim.PartID = "data memory"
	MEMWB sim.PartID = "MEM/WB"

	ResultMux sim.PartID = "MemtoReg mux"
)

// Wire is what tells one sim.Link from another.
type Wire struct {
	From, To sim.PartID
	Port     string
}

// Of returns the wire that a link is.
func Of(link *sim.Link) Wire { return Wire{link.From, link.To, link.Port} }

// The wires of IF.
var (
	NextPC     = Wire{PCMux, PC, ""}
	Sequential = Wire{Increment, PCMux, ""}
	FetchAt    = Wire{PC, Code, ""}
	CountFrom  = Wire{PC, Increment, ""}
	Fetched    = Wire{Code, IFID, ""}
	// It is there only while a trap is taken.
	Handler = Wire{"", PCMux, "handler"}
	// A branch's offset is added to one of these.
	KeepPC     = Wire{PC, IFID, ""}
	KeepNextPC = Wire{Increment, IFID, ""}
)

// The wires of ID. A pair is for the first operand and the second.
var (
	Name       = [2]Wire{{IFID, Registers, "A"}, {IFID, Registers, "B"}}
	Read       = [2]Wire{{Registers, IDEX, "A"}, {Registers, IDEX, "B"}}
	Opcode     = Wire{IFID, Control, ""}
	Controls   = Wire{Control, IDEX, ""}
	Narrow     = Wire{IFID, Extender, ""}
	Extended   = Wire{Extender, IDEX, ""}
	HoldPC     = Wire{Hazards, PC, ""}
	HoldIFID   = Wire{Hazards, IFID, ""}
	MakeBubble = Wire{Hazards, IDEX, ""}
)

// The wires of a branch that is decided in ID.
var (
	EarlyBase   = Wire{IFID, EarlyAdder, ""}
	EarlyOffset = Wire{Extender, EarlyAdder, ""}
	EarlyTarget = Wire{EarlyAdder, PCMux, ""}
	Compare     = [2]Wire{{Registers, Comparator, "A"}, {Registers, Comparator, "B"}}
	ForwardToID = Wire{EXMEM, Comparator, ""}
)

// The wires of a branch that is decided in EX or, by the last two, in MEM.
var (
	PassBase   = Wire{IFID, IDEX, ""}
	LateBase   = Wire{IDEX, LateAdder, "base"}
	LateOffset = Wire{IDEX, LateAdder, "offset"}
	LateTarget = Wire{LateAdder, PCMux, ""}
	KeepTarget = Wire{LateAdder, EXMEM, ""}
	KeptTarget = Wire{EXMEM, PCMux, ""}
)

// The wires that take a jump's register to the adder for targets. The book lacks them, so a diagram has
// one only while such a jump is there.
var (
	EarlyJump  = Wire{Comparator, EarlyAdder, ""}
	ChosenJump = Wire{MuxA, LateAdder, ""}
	DirectJump = Wire{IDEX, LateAdder, "register"}
)

// The wires for the number of a result's register. A pair is for MIPS's rt and rd, between which RegDst chooses.
var (
	// In a single cycle.
	FieldToRegisters  = Wire{IFID, Registers, "destination"}
	Fields            = [2]Wire{{IFID, DestinationMux, "rt"}, {IFID, DestinationMux, "rd"}}
	ChosenToRegisters = Wire{DestinationMux, Registers, ""}

	// In a pipeline.
	KeepFields        = [2]Wire{{IFID, IDEX, "rt"}, {IFID, IDEX, "rd"}}
	KeptFields        = [2]Wire{{IDEX, DestinationMux, "rt"}, {IDEX, DestinationMux, "rd"}}
	ChosenDestination = Wire{DestinationMux, EXMEM, ""}
	DestinationInID   = Wire{IFID, IDEX, "destination"}
	DestinationInEX   = Wire{IDEX, EXMEM, "destination"}
	DestinationInMEM  = Wire{EXMEM, MEMWB, "destination"}
	DestinationInWB   = Wire{MEMWB, Registers, ""}
)

// The wires of EX.
var (
	Constant = Wire{IDEX, SourceMux, "constant"}
	Second   = Wire{SourceMux, ALU, ""}
	Result   = Wire{ALU, EXMEM, ""}

	// Without forwarding.
	Direct      = [2]Wire{{IDEX, ALU, ""}, {IDEX, SourceMux, "B"}}
	DirectStore = Wire{IDEX, EXMEM, ""}

	// With it.
	Latched     = [2]Wire{{IDEX, MuxA, ""}, {IDEX, MuxB, ""}}
	FromMEM     = [2]Wire{{EXMEM, MuxA, ""}, {EXMEM, MuxB, ""}}
	FromWB      = [2]Wire{{ResultMux, MuxA, ""}, {ResultMux, MuxB, ""}}
	Chosen      = [2]Wire{{MuxA, ALU, ""}, {MuxB, SourceMux, ""}}
	ChosenStore = Wire{MuxB, EXMEM, ""}
	Choose      = [2]Wire{{Forwarder, MuxA, ""}, {Forwarder, MuxB, ""}}
)

// The wires of MEM and WB.
var (
	Address      = Wire{EXMEM, Data, "address"}
	Stored       = Wire{EXMEM, Data, "data"}
	ForwardToMEM = Wire{ResultMux, Data, ""}
	Loaded       = Wire{Data, MEMWB, ""}
	Passed       = Wire{EXMEM, MEMWB, ""}

	KeptLoad   = Wire{MEMWB, ResultMux, "loaded"}
	KeptResult = Wire{MEMWB, ResultMux, "computed"}
	WriteBack  = Wire{ResultMux, Registers, ""}
)
