package spec

import "errors"

// FiveStage is the classic pipeline: IF, ID, EX, MEM and WB, with multi-cycle units beside
// the integer unit in EX.
type FiveStage struct {
	Forwarding      bool   `toml:"forwarding" doc:"results go straight to the stage that needs them"`
	HazardDetection bool   `toml:"hazard_detection" doc:"stall for an operand that is not ready; if not, read its stale value"`
	SplitCycle      bool   `toml:"split_cycle" doc:"registers are written in the first half of a cycle and read in the second"`
	WAW             string `toml:"waw" choices:"overtaking,always" doc:"stall a second write to a register only if it would overtake the first, or always until the first leaves EX"`

	Issue struct {
		Width   int    `toml:"width" range:"1,2" doc:"instructions in each stage"`
		Pairing string `toml:"pairing" choices:"any,alu-memory,integer-float" doc:"what may issue together: any two but two memory accesses, a memory access with anything else, or floating-point arithmetic with anything else"`
	} `toml:"issue"`
	Branch struct {
		Resolve   string `toml:"resolve" choices:"ID,EX,MEM" doc:"the stage at whose end a branch's outcome is known"`
		DelaySlot bool   `toml:"delay_slot" doc:"the instruction after a branch runs whichever way it goes"`
		Prediction
	} `toml:"branch"`
	Store struct {
		Data  string `toml:"data" choices:"EX,MEM" doc:"the stage in which a store needs the value to be stored"`
		Waits string `toml:"waits" choices:"ID,EX" doc:"where a store waits for a value that it needs in MEM"`
	} `toml:"store"`
	Memory struct {
		Ports      int  `toml:"ports" range:"1,2" doc:"with 1, nothing is fetched while a load or store is in MEM"`
		Contention bool `toml:"contention" doc:"results of the multi-cycle units compete with other instructions for MEM"`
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
