package execute

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/system"
	"github.com/pipescope/pipescope/sim/execute/trap"
)

// systemCall does nothing on a wrong path.
func (c *core) systemCall(in *instruction) {
	if c.astray {
		return
	}
	im, it := c.image, &c.image.Instructions[c.pc]
	s, convention := im.called[c.pc], im.ConventionOf(it)
	if it.BuiltIn == "" {
		number := int64(c.Regs[convention.Number])
		if len(it.Syntax.Operands) > 0 && im.Dialect.Textbook {
			number = int64(in.Imm)
		}
		if s = im.services[number]; s == nil {
			c.Raise(sim.EnvironmentCall, 0, syntax.Faultf("system call %d is not supported", number).Hinted("the program was taken to be for "+im.Dialect.Name+"; docs/programs.md lists its calls"))
			return
		}
		// A call from user mode is for the program's own kernel. Only machine mode has the simulator below it.
		if trap.InUserMode(&c.Process) {
			if _, ok := c.handler(sim.EnvironmentCall); ok {
				c.Raise(sim.EnvironmentCall, 0, syntax.Faultf("a system call from user mode at the start of its own handler"))
				return
			}
		}
	}
	c.system.Statement = it.Statement
	if c.out[0] = c.system.Serve(&c.Process, s, convention); im.called[c.pc] == nil {
		c.out[0] = c.Regs[im.Dialect.Convention.Result] // which withCallRegisters takes it to write, whatever the service
	}
	c.Raised.Cause = sim.NoTrap // a service that fails may be half done
}

// findServices notes which service each system call asks for, where its block says.
func (im *Image) findServices() {
	im.called = make([]*system.Service, len(im.code))
	targets := map[int32]bool{}
	for i := range im.code {
		targets[im.code[i].Target] = true
	}
	var known *system.Service
	for slot := range im.code {
		in, it := &im.code[slot], &im.Instructions[slot]
		if targets[int32(slot)] {
			known = nil
		}
		switch {
		case it.BuiltIn != "":
			im.called[slot] = system.Function(it.BuiltIn)
		case it.IsSystemCall() && len(it.Syntax.Operands) > 0:
			im.called[slot] = im.services[int64(in.Imm)]
		case it.IsSystemCall():
			if im.called[slot] = known; known == nil || known.Gives != "" {
				known = nil
			}
		case in.class == jumps:
			known = nil
		case slices.Contains(in.Results[:], im.Dialect.Convention.Number):
			if known = nil; (in.class == computes || in.class == checks) && in.Sources == [4]assemble.Reg{} {
				known = im.services[int64(in.compute(0, in.Imm))]
			}
		}
	}
}

// withCallRegisters gives a system call the reads and writes of the service that it calls, so
// that its hazards are real ones.
func (im *Image) withCallRegisters(set *isa.ISA, slot int) *isa.Instruction {
	it, in := &im.Instructions[slot], &im.code[slot]
	call, c := *im.listing[slot].Instruction, im.Dialect.Convention
	call.Reads, call.Writes = nil, nil
	access := func(r assemble.Reg) isa.Access {
		return isa.Access{Reg: isa.Reg(r + 1), Units: set.Registers[r+1].Units}
	}
	if it.BuiltIn == "" && len(it.Syntax.Operands) == 0 {
		call.Reads = append(call.Reads, access(c.Number))
	}
	takes, gives := "i", "i"
	if s := im.called[slot]; s != nil {
		takes, gives = s.Takes, s.Gives
	}
	next := im.ConventionOf(it).First
	for _, kind := range takes[:min(len(takes), 3)] {
		if kind == 'f' {
			call.Reads = append(call.Reads, access(c.FirstFloat))
			continue
		}
		call.Reads = append(call.Reads, access(next))
		next++
	}
	if gives != "" {
		call.Writes = append(call.Writes, access(map[string]assemble.Reg{"i": c.Result, "f": c.FloatValue, "a": c.First}[gives]))
	}
	for i, read := range call.Reads {
		in.Sources[i] = assemble.Reg(read.Reg - 1)
	}
	return &call
}
