package spec

import "errors"

// FiveStage is the classic pipeline: IF, ID, EX, MEM and WB, with multi-cycle units beside
// the integer unit in EX.
type FiveStage struct {
	Forwarding      bool   `toml:"forwarding" doc:"results go straight to the stage that needs them"`
	HazardDetection bool   `toml:"hazard_detection" doc:"stall for an operand that is not ready; if not, read its stale value"`
	SplitCycle      bool   `toml:"split_cycle" doc:"registers are written in the first half of a cycle and read in the second"`
	WAW             string `toml:"waw" choices:"overtaking,always,float-until-WB" doc:"stall a second write to a register only if it would overtake the first; always, until the first leaves EX; or for a floating-point register, until the first is in WB"`
	SingleCycle     bool   `toml:"single_cycle" doc:"there is no pipeline: an instruction does all five steps in one cycle, and only a cache can stall it"`
	SystemCall      string `toml:"system_call" choices:"plain,drains,unforwarded" doc:"a system call is like any instruction, waits in EX until older results are in the registers, or has a result that is not forwarded"`
	Stalls          string `toml:"stalls" choices:"textbook,winmips64,edumips64" doc:"also count stalls as that simulator does, and like it blame a busy unit before an operand"`

	Operands struct {
		Wait       string `toml:"wait" choices:"ID,unit" doc:"where an instruction waits for a forwarded operand; at the head of its unit, it lets those for other units pass"`
		Forwarded  string `toml:"forwarded" choices:"when-done,from-MEM" doc:"a result is forwarded as soon as its unit is done, or only once it has entered MEM"`
		Overwrites bool   `toml:"overwrites" doc:"a conditional move or system call does not wait for the old value of a register that it writes"`
	} `toml:"operands"`
	IntegerUnit struct {
		Multiplies bool `toml:"multiplies" doc:"integer multiplication and division run in the integer unit"`
		Converts   bool `toml:"converts" doc:"so do floating-point moves, conversions and comparisons, and nothing waits for a comparison"`
	} `toml:"integer_unit"`
	Issue struct {
		Width   int    `toml:"width" range:"1,2" doc:"instructions in each stage"`
		Pairing string `toml:"pairing" choices:"any,alu-memory,integer-float" doc:"what may issue together: any two but two memory accesses, a memory access with anything else, or floating-point arithmetic with anything else"`
	} `toml:"issue"`
	Branch struct {
		Resolve   string `toml:"resolve" choices:"ID,EX,MEM" doc:"the stage at whose end a branch's outcome is known"`
		DelaySlot bool   `toml:"delay_slot" doc:"the instruction after a branch runs whichever way it goes"`
		Bubble    bool   `toml:"bubble" doc:"what a branch squashes stays in ID, as a bubble, for as long as the branch is in EX"`
		Prediction
	} `toml:"branch"`
	Store struct {
		Data  string `toml:"data" choices:"EX,MEM,MEM-if-integer" doc:"the stage in which a store needs the value to be stored"`
		Waits string `toml:"waits" choices:"ID,EX" doc:"where a store waits for a value that it needs in MEM"`
	} `toml:"store"`
	Memory struct {
		Ports      int    `toml:"ports" range:"1,2" doc:"with 1, nothing is fetched while a load or store is in MEM"`
		Contention bool   `toml:"contention" doc:"results of the multi-cycle units compete with other instructions for MEM"`
		Priority   string `toml:"priority" choices:"oldest,multiplier,divider" doc:"who wins MEM: the oldest; the multiplier, adder, divider and integer unit in that order; or likewise with the divider first"`
	} `toml:"memory"`
	Pipelined struct {
		Adder      bool `toml:"adder" doc:"the floating-point adder starts an operation every cycle"`
		Multiplier bool `toml:"multiplier" doc:"the multiplier starts an operation every cycle"`
		Divider    bool `toml:"divider" doc:"the divider starts an operation every cycle"`
	} `toml:"pipelined"`
	Classroom
}

// DelaySlot reports whether the instruction after a branch always runs.
func (s *FiveStage) DelaySlot() bool { return s.Branch.DelaySlot }

// Validate implements Spec.
func (s *FiveStage) Validate() error {
	if s.Issue.Width > 1 && !s.HazardDetection {
		return errors.New("issue.width=2 needs hazard_detection=true, which is what finds the pairs")
	}
	return s.validate(&s.Branch.Prediction)
}
