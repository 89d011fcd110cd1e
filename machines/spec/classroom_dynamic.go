package spec

import "errors"

// Scoreboard is the CDC 6600's way of scheduling dynamically: no renaming, no forwarding,
// and a unit held from issue to write.
type Scoreboard struct {
	Buses int `toml:"buses" range:"0,64" doc:"results written each cycle; 0 is no limit"`
	Issue struct {
		Width int `toml:"width" range:"1,16" doc:"instructions issued each cycle"`
	} `toml:"issue"`
	Units struct {
		Integer  int `toml:"integer" range:"1,64" doc:"integer units, which also run branches"`
		Memory   int `toml:"memory" range:"0,64" doc:"load and store units; with 0, the integer units do their work"`
		Add      int `toml:"add" range:"1,64" doc:"floating-point adders"`
		Multiply int `toml:"multiply" range:"1,64" doc:"multipliers"`
		Divide   int `toml:"divide" range:"1,64" doc:"dividers"`
	} `toml:"units"`
	Branch Prediction `toml:"branch"`
	Classroom
}

// Validate implements Spec.
func (s *Scoreboard) Validate() error { return s.validate(&s.Branch) }

// Tomasulo is reservation stations on a common data bus, with or without a reorder buffer.
type Tomasulo struct {
	Buses       int  `toml:"buses" range:"1,64" doc:"common data buses"`
	Speculation bool `toml:"speculation" doc:"execute past branches that have not resolved; needs a reorder buffer"`

	Issue struct {
		Width int `toml:"width" range:"1,16" doc:"instructions issued each cycle"`
	} `toml:"issue"`
	Commit struct {
		Width int `toml:"width" range:"1,16" doc:"instructions that leave the reorder buffer each cycle"`
	} `toml:"commit"`
	Buffers struct {
		Reorder int `toml:"reorder" range:"0,1024" doc:"entries of the reorder buffer; with 0 there is none"`
	} `toml:"buffer"`
	Stations struct {
		Load     int    `toml:"load" range:"1,64" doc:"load buffers"`
		Store    int    `toml:"store" range:"1,64" doc:"store buffers"`
		Integer  int    `toml:"integer" range:"0,64" doc:"stations for integer arithmetic and branches; with 0 they use the add stations"`
		Add      int    `toml:"add" range:"1,64" doc:"stations for floating-point addition"`
		Multiply int    `toml:"multiply" range:"1,64" doc:"stations for multiplication and division"`
		Free     string `toml:"free" choices:"write,execute" doc:"a station is given up when its result is written, or when execution starts"`
	} `toml:"stations"`
	Units struct {
		Address   int  `toml:"address" range:"0,64" doc:"address units; 0 is one for each load and store buffer"`
		Integer   int  `toml:"integer" range:"0,64" doc:"integer units; 0 is one for each station"`
		Branch    int  `toml:"branch" range:"0,64" doc:"branch units; 0 is one for each station"`
		Add       int  `toml:"add" range:"0,64" doc:"floating-point adders; 0 is one for each station"`
		Multiply  int  `toml:"multiply" range:"0,64" doc:"units that multiply and divide; 0 is one for each station"`
		Pipelined bool `toml:"pipelined" doc:"a unit starts an operation every cycle"`
	} `toml:"units"`
	Store struct {
		Data string `toml:"data" choices:"execute,write" doc:"a store needs its value before it executes, or only to write"`
	} `toml:"store"`
	Branch struct {
		Resolve string `toml:"resolve" choices:"execute,commit" doc:"with a reorder buffer, when a wrong guess is put right"`
		Prediction
	} `toml:"branch"`
	Classroom
}

// Validate implements Spec.
func (s *Tomasulo) Validate() error {
	if s.Speculation && s.Buffers.Reorder == 0 {
		return errors.New("speculation=true needs a reorder buffer to undo wrong guesses: set buffer.reorder above 0")
	}
	return s.validate(&s.Branch.Prediction)
}
