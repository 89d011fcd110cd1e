package spec

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"

	"github.com/pipescope/pipescope/machines/isa"
)

// ClassroomSpecs makes an empty Spec for each value of a built-in file's engine key.
var ClassroomSpecs = map[string]func() Spec{
	"five-stage": func() Spec { return new(FiveStage) },
	"scoreboard": func() Spec { return new(Scoreboard) },
	"tomasulo":   func() Spec { return new(Tomasulo) },
}

// Classroom is the settings that all the textbooks' machines have, but for their branches.
type Classroom struct {
	Latency Latencies `toml:"latency"`
	ICache  Cache     `toml:"icache"`
	DCache  DataCache `toml:"dcache"`
	L2      DataCache `toml:"l2"`
}

// Latencies are the cycles that each kind of instruction spends executing.
type Latencies struct {
	Integer       int `toml:"int" range:"1,1000" doc:"cycles of integer arithmetic, and of a branch"`
	Multiply      int `toml:"mul" range:"1,1000" doc:"cycles of an integer multiplication"`
	Divide        int `toml:"div" range:"1,1000" doc:"cycles of an integer division"`
	Load          int `toml:"load" range:"1,1000" doc:"cycles of a load that hits; on five-stage, its cycles in MEM"`
	Store         int `toml:"store" range:"1,1000" doc:"cycles of a store that hits; on five-stage, its cycles in MEM"`
	FloatAdd      int `toml:"fadd" range:"1,1000" doc:"cycles of a floating-point addition, comparison, conversion or move"`
	FloatMultiply int `toml:"fmul" range:"1,1000" doc:"cycles of a floating-point multiplication"`
	FloatDivide   int `toml:"fdiv" range:"1,1000" doc:"cycles of a floating-point division or square root"`
}

// Of returns the latency of a kind of instruction.
func (l *Latencies) Of(kind isa.Kind) int {
	return cmp.Or([isa.NoOperation + 1]int{
		isa.IntMultiply: l.Multiply, isa.IntDivide: l.Divide, isa.MemoryLoad: l.Load, isa.MemoryStore: l.Store,
		isa.FloatAdd: l.FloatAdd, isa.FloatMultiply: l.FloatMultiply, isa.FloatDivide: l.FloatDivide,
	}[kind], l.Integer)
}

// Prediction is how a machine guesses where a branch goes.
type Prediction struct {
	Predictor    string `toml:"predictor" choices:"none,not-taken,taken,backward-taken,1-bit,2-bit,gshare,btb,perfect" doc:"how branches are guessed; none waits for each to resolve, and btb repeats what each did last"`
	Entries      int    `toml:"entries" range:"1,65536" doc:"counters of the 1-bit, 2-bit and gshare predictors; a power of two"`
	Initial      int    `toml:"initial" range:"0,3" doc:"every counter's first state, from 0 (strongly not taken) to 3 (strongly taken)"`
	History      int    `toml:"history" range:"0,16" doc:"outcomes that gshare remembers"`
	TargetBuffer int    `toml:"target_buffer" range:"0,4096" doc:"entries of the target buffer; with 0, direct targets are known at fetch and indirect ones never"`
}

// Cache is a cache in front of another, or of a memory of fixed latency.
type Cache struct {
	Size    int    `toml:"size" range:"0,1048576" doc:"bytes; with 0 there is no such cache, and nothing misses there"`
	Ways    int    `toml:"ways" range:"1,1024" doc:"lines in each set"`
	Line    int    `toml:"line" range:"4,4096" doc:"bytes in a line; a power of two"`
	Policy  string `toml:"policy" choices:"lru,fifo,random" doc:"which line a miss replaces"`
	Penalty int    `toml:"penalty" range:"0,1000" doc:"cycles that a miss adds; a miss in L2 adds them to those of the first level"`
}

// DataCache is a Cache that is also written.
type DataCache struct {
	Cache
	Write         string `toml:"write" choices:"back,through" doc:"a store reaches the next level when its dirty line is replaced, or at once"`
	WriteAllocate bool   `toml:"write_allocate" doc:"a store that misses waits for its line; if not, it goes straight to the next level"`
	WritePenalty  int    `toml:"write_penalty" range:"0,1000" doc:"cycles that each write to the next level adds; with 0, a write buffer hides them"`
}

func (c *Classroom) validate(branch *Prediction) error {
	if !isPowerOfTwo(branch.Entries) {
		return fmt.Errorf("branch.entries must be a power of two, not %d", branch.Entries)
	}
	if c.L2.Size > 0 && c.ICache.Size == 0 && c.DCache.Size == 0 {
		return errors.New("l2.size needs a first level in front of it: set dcache.size or icache.size")
	}
	return cmp.Or(c.ICache.validate("icache"), c.DCache.validate("dcache"), c.L2.validate("l2"),
		c.L2.serves(&c.ICache, "icache"), c.L2.serves(&c.DCache.Cache, "dcache"))
}

// serves refuses a first level whose line would take several accesses to fill.
func (c *Cache) serves(first *Cache, key string) error {
	if c.Size > 0 && first.Size > 0 && c.Line < first.Line {
		return fmt.Errorf("l2.line must be at least %s.line, which is %d, not %d", key, first.Line, c.Line)
	}
	return nil
}

func (c *Cache) validate(key string) error {
	if !isPowerOfTwo(c.Line) {
		return fmt.Errorf("%s.line must be a power of two, not %d", key, c.Line)
	}
	if set := c.Ways * c.Line; c.Size%set != 0 {
		return fmt.Errorf("%[1]s.size must be a multiple of %[1]s.ways × %[1]s.line, which is %d, not %d", key, set, c.Size)
	}
	return nil
}

func isPowerOfTwo(n int) bool { return bits.OnesCount(uint(n)) == 1 }
