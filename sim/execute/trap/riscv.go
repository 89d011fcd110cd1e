package trap

// Machine mode is that of the privileged specification, for a hart with machine and user modes and no
// memory protection. User traps are those of the withdrawn N extension, as RARS has them.

import (
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/device"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// The bits of ustatus and mstatus.
const (
	userEnable         = 1 << 0
	userWasEnabled     = 1 << 4
	machineEnable      = 1 << 3
	machineWasEnabled  = 1 << 7
	wasMachine         = 3 << 11
	floatState         = 3 << 13
	modifyPrivilege    = 1 << 17
	timeoutWait        = 1 << 21
	machineStatusField = machineEnable | machineWasEnabled | wasMachine | floatState | modifyPrivilege | timeoutWait
)

// riscvCodes has each trap's code in user mode. In machine mode, that of an interrupt or a call is 3 more.
var riscvCodes = [sim.Traps]uint64{
	sim.BadFetch: 1, sim.IllegalInstruction: 2, sim.Breakpoint: 3, sim.MisalignedLoad: 4, sim.BadLoad: 5,
	sim.MisalignedStore: 6, sim.BadStore: 7, sim.EnvironmentCall: 8,
	sim.SoftwareInterrupt: 0, sim.TimerInterrupt: 4, sim.KeyboardInterrupt: 8, sim.DisplayInterrupt: 8,
}

const inMachineMode = 3

// rarsValues is what RARS's devices put in utval, by which a handler tells them apart.
var rarsValues = [sim.Traps]uint64{sim.KeyboardInterrupt: 0x40, sim.DisplayInterrupt: 0x80, sim.TimerInterrupt: 0x10}

// InUserMode reports whether an mret has left machine mode, in which a program starts.
func InUserMode(p *process.Process) bool { return p.Regs[userMode] != 0 }

// vectored applies the mode in the low bits of utvec or mtvec.
func vectored(tvec uint64, t sim.Trap, code uint64) uint64 {
	if t.IsInterrupt() && tvec&3 != 0 {
		return tvec&^3 + 4*code
	}
	return tvec &^ 3
}

// userVector leaves out ebreak, at which RARS stops.
func userVector(p *process.Process, t sim.Trap) (uint64, bool) {
	enabled := p.Regs[ustatus]&userEnable != 0 && p.Regs[utvec] != 0 && t != sim.Breakpoint
	return vectored(p.Regs[utvec], t, riscvCodes[t]), enabled && (!t.IsInterrupt() || p.Regs[uie]>>riscvCodes[t]&1 != 0)
}

func machineVector(p *process.Process, t sim.Trap) (uint64, bool) {
	code := riscvCodes[t] + inMachineMode
	unmasked := !t.IsInterrupt() || p.Regs[mie]>>code&1 != 0 && (InUserMode(p) || p.Regs[mstatus]&machineEnable != 0)
	return vectored(p.Regs[mtvec], t, code), unmasked && p.Regs[mtvec] != 0
}

func enterUser(p *process.Process, e Event) {
	code := riscvCodes[e.Cause]
	switch e.Cause {
	case sim.SoftwareInterrupt:
		p.Set(uip, p.Regs[uip]&^1)
	case sim.TimerInterrupt:
		device.SetAlarm(p, device.Never)
	}
	if e.Cause.IsInterrupt() {
		code, e.Value = alu.Extend32(code|1<<31), rarsValues[e.Cause]
	}
	p.Set(ucause, code)
	p.Set(uepc, p.Exe.Narrow(e.PC))
	p.Set(utval, p.Exe.Narrow(e.Value))
	p.Set(ustatus, userWasEnabled)
}

func enterMachine(p *process.Process, e Event) {
	code, state := riscvCodes[e.Cause], p.Regs[mstatus]&^(machineEnable|machineWasEnabled|wasMachine)
	switch {
	case e.Cause.IsInterrupt():
		code = p.Exe.Narrow(code + inMachineMode | 1<<(8*p.Exe.WordBytes-1))
	case e.Cause == sim.EnvironmentCall && !InUserMode(p):
		code += inMachineMode
	}
	if p.Regs[mstatus]&machineEnable != 0 {
		state |= machineWasEnabled
	}
	if !InUserMode(p) {
		state |= wasMachine
	}
	p.Set(mcause, code)
	p.Set(mepc, p.Exe.Narrow(e.PC))
	p.Set(mtval, p.Exe.Narrow(e.Value))
	p.Set(mstatus, state)
	p.Set(userMode, 0)
}

// ReturnFromUser is uret. It returns the address at which the program goes on.
func ReturnFromUser(p *process.Process) uint64 {
	p.Set(ustatus, alu.Truth(p.Regs[ustatus]&userWasEnabled != 0))
	return resume(p, uepc)
}

// ReturnFromMachine is mret. It returns the address at which the program goes on.
func ReturnFromMachine(p *process.Process) uint64 {
	if InUserMode(p) {
		p.Raise(sim.IllegalInstruction, 0, syntax.Faultf("mret in user mode"))
		return 0
	}
	old := p.Regs[mstatus]
	state := old&^(machineEnable|wasMachine) | machineWasEnabled
	if old&machineWasEnabled != 0 {
		state |= machineEnable
	}
	if old&wasMachine == 0 {
		state &^= modifyPrivilege
		p.Set(userMode, 1)
	}
	p.Set(mstatus, state)
	return resume(p, mepc)
}
