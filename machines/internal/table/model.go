package table

import "github.com/pipescope/pipescope/machines/isa"

// Catalog names what a file holds.
type Catalog struct {
	Version string     // of LLVM
	CPUs    [][]string // by Model; the first is the CPU that the model describes
}

func (k *Catalog) code(c *codec) {
	text(c, &k.Version)
	slice(c, &k.CPUs, func(names *[]string, c *codec) { texts(c, names) })
}

// Model is a CPU's scheduling model.
type Model struct {
	Title                          string // of the CPU that it describes
	Width, RetireWidth             int
	MicroOpBuffer, ReorderBuffer   int // the second, where it is given, overrides the first
	LoadQueue, StoreQueue          int
	LoadLatency, MispredictPenalty int
	Units                          []Unit
	Files                          []RegisterFile
}

// Unit is an execution resource, or a group of them.
type Unit struct {
	Name         string
	Count, Queue int
	Members      []int
}

// RegisterFile is a pool of physical registers.
type RegisterFile struct {
	Name                string
	Size, MovesPerCycle int
	ZeroMovesOnly       bool
	Renames             []Rename
}

// Rename is how a register file treats one register.
type Rename struct {
	Reg, As        isa.Reg // As is really renamed; it is 0 if the file does not hold Reg
	Cost           int     // physical registers that a write takes
	EliminateMoves bool
}

func (m *Model) code(c *codec) {
	text(c, &m.Title)
	number(c, &m.Width, &m.RetireWidth, &m.MicroOpBuffer, &m.ReorderBuffer, &m.LoadQueue, &m.StoreQueue,
		&m.LoadLatency, &m.MispredictPenalty)
	slice(c, &m.Units, func(u *Unit, c *codec) {
		text(c, &u.Name)
		number(c, &u.Count, &u.Queue)
		numbers(c, &u.Members)
	})
	slice(c, &m.Files, func(f *RegisterFile, c *codec) {
		text(c, &f.Name)
		number(c, &f.Size, &f.MovesPerCycle)
		flags(c, &f.ZeroMovesOnly)
		slice(c, &f.Renames, func(r *Rename, c *codec) {
			number(c, &r.Reg, &r.As)
			number(c, &r.Cost)
			flags(c, &r.EliminateMoves)
		})
	})
}

// NoCost stands in a Row for a model that has no figures.
const NoCost = -1

// Cost is what an instruction costs on one model. See spec.Timing.
type Cost struct {
	MicroOps, Latency int
	Uses              []Use
	Queues            []int
	Writes            []Write // by Access.Operand; further writes take Latency
	Advances          []Advance
	Independent       uint32 // a bit for each read that an idiom drops, by Access.Operand
	Call              bool
	Flags
}

// Flags are what a model says of an instruction, beside its figures.
type Flags struct {
	BeginGroup, EndGroup      bool
	RetireOutOfOrder          bool
	IssueAtDispatch           bool // its resources have no queue to wait in
	PartlyOverlapping         bool // its groups share some units
	ZeroIdiom, EliminableMove bool
	LoadBarrier, StoreBarrier bool
}

// Use is a claim on a unit or group, held from issue.
type Use struct {
	Unit, Cycles int
	Count        int  // how many of a group's units must be free
	Reserved     bool // the whole group is held
}

// Write is when a result is ready; a negative latency is the instruction's.
type Write struct{ Latency, Resource int }

// Advance lets a read, numbered from 0, take a result late.
type Advance struct{ Read, Resource, Cycles int }

func (k *Cost) code(c *codec) {
	number(c, &k.MicroOps, &k.Latency)
	slice(c, &k.Uses, func(u *Use, c *codec) {
		number(c, &u.Unit, &u.Cycles, &u.Count)
		flags(c, &u.Reserved)
	})
	numbers(c, &k.Queues)
	slice(c, &k.Writes, func(w *Write, c *codec) { number(c, &w.Latency, &w.Resource) })
	slice(c, &k.Advances, func(a *Advance, c *codec) { number(c, &a.Read, &a.Resource, &a.Cycles) })
	number(c, &k.Independent)
	flags(c, &k.Call, &k.BeginGroup, &k.EndGroup, &k.RetireOutOfOrder, &k.IssueAtDispatch, &k.PartlyOverlapping,
		&k.ZeroIdiom, &k.EliminableMove, &k.LoadBarrier, &k.StoreBarrier)
}
