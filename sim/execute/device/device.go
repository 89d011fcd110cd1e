// Package device is what a program finds at special addresses: MARS's, SPIM's and RARS's keyboard and
// display, RARS's timer, the timer of RISC-V's machine mode, and the screens that show memory.
//
// A device keeps its state in the process's registers, so the journal and checkpoints cover it. It
// runs on the program's clock, and only works out what has happened when it is asked.
package device

import (
	"math"

	"github.com/pipescope/pipescope/machines/isa/riscv"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// The addresses of the devices' registers.
const (
	keyboardControl = process.DevicePage
	keyboardData    = process.DevicePage + 0x04
	displayControl  = process.DevicePage + 0x08
	displayData     = process.DevicePage + 0x0c
	labBoard        = process.DevicePage + 0x10 // the Digital Lab Sim's bytes, which only hold a value here
	timerNow        = process.DevicePage + 0x18 // RARS's, in milliseconds
	timerCompare    = process.DevicePage + 0x20

	// Machine mode's, where SiFive's cores, Spike and qemu have them.
	machineSoftware = 0x0200_0000
	machineCompare  = 0x0200_4000
	machineTime     = 0x0200_bff8
)

// The devices' state.
const (
	keyboardReg  = process.DeviceRegs + iota // its control bits
	keyReg                                   // the last key
	quietReg                                 // when the keyboard's pause began
	pollReg                                  // when the last poll that found nothing was made
	pollStateReg                             // a hash of the registers then
	pollsReg                                 // how many such polls in a row were alike
	displayReg                               // its control bits
	shownReg                                 // when it will have shown the last character
	labReg
	compareReg // the value last stored to a timer's compare register
	alarmReg   // one more than the tick at which that interrupts; 0 if it will not
	softwareReg
)

// The bits of a control register. A program sees only the first two.
const (
	ready = 1 << iota
	interrupts
	unannounced // it has become ready, and has not yet interrupted
	ended       // there will be no more keys
)

// Never is when a device that has nothing to say will interrupt.
const Never = math.MaxInt64

// Terminal is where keys come from and characters go.
type Terminal interface {
	// Key takes the next key. If there is none, more says whether there may be one later.
	Key(p *process.Process) (key byte, pressed, more bool)
	Print(p *process.Process, text string)
}

// Holds reports whether a device answers at an address.
func Holds(p *process.Process, address uint64) bool {
	if process.InDevicePage(address) {
		return uint32(address) < timerCompare+8
	}
	return p.Exe.Dialect.Arch == riscv.Arch && (address&^3 == machineSoftware || address&^7 == machineCompare || address&^7 == machineTime)
}

// Load reads a device's register, at an address that Holds.
func Load(p *process.Process, t Terminal, address uint64, size uint8) uint64 {
	var word uint64
	switch at := uint32(address); {
	case at&^3 == keyboardControl:
		word = poll(p, t)
	case at&^3 == keyboardData:
		word = takeKey(p) << 32
	case at&^3 == displayControl:
		word = p.Regs[displayReg]&interrupts | alu.Truth(p.Now() >= int64(p.Regs[shownReg]))
	case at&^7 == labBoard:
		word = p.Regs[labReg]
	case at&^7 == timerNow:
		word = uint64(p.Now() / process.TicksPerMillisecond)
	case at&^7 == machineTime:
		word = uint64(p.Now())
	case at&^7 == timerCompare, at&^7 == machineCompare:
		word = p.Regs[compareReg]
	case at&^3 == machineSoftware:
		word = p.Regs[softwareReg]
	}
	return word >> (address % 8 * 8) & alu.LowBytes(size)
}

// Store writes a device's register, at an address that Holds.
func Store(p *process.Process, t Terminal, address uint64, size uint8, value uint64) {
	merged := func(old uint64) uint64 {
		shift := address % 8 * 8
		return old&^(alu.LowBytes(size)<<shift) | value&alu.LowBytes(size)<<shift
	}
	switch at := uint32(address); {
	case at == keyboardControl:
		if p.Regs[keyboardReg]&interrupts == 0 {
			Pause(p)
		}
		p.Set(keyboardReg, p.Regs[keyboardReg]&^interrupts|value&interrupts)
	case at == displayControl:
		p.Set(displayReg, p.Regs[displayReg]&^interrupts|value&interrupts)
	case at == displayData:
		show(p, t, value&alu.LowBytes(size))
	case at&^7 == labBoard:
		p.Set(labReg, merged(p.Regs[labReg]))
	case at&^7 == timerCompare:
		p.Set(compareReg, merged(p.Regs[compareReg]))
		SetAlarm(p, min(p.Regs[compareReg], Never/process.TicksPerMillisecond)*process.TicksPerMillisecond)
	case at&^7 == machineCompare:
		p.Set(compareReg, merged(p.Regs[compareReg]))
		SetAlarm(p, p.Regs[compareReg])
	case at == machineSoftware:
		p.Set(softwareReg, value&1)
	}
	p.Attend()
}

// SetAlarm has the timer interrupt from a tick on. One that no run can reach turns it off.
func SetAlarm(p *process.Process, tick uint64) {
	if tick >= Never/2 {
		p.Set(alarmReg, 0)
	} else {
		p.Set(alarmReg, tick+1)
	}
}

// Next returns the tick from which a device asks for an interrupt, or Never. The keyboard may then
// turn out to have no key.
func Next(p *process.Process, interrupt sim.Trap) int64 {
	keyboard := p.Regs[keyboardReg]
	switch {
	case interrupt == sim.KeyboardInterrupt && keyboard&(interrupts|unannounced) == interrupts|unannounced:
		return 0
	case interrupt == sim.KeyboardInterrupt && keyboard&(interrupts|ended) == interrupts:
		return int64(p.Regs[quietReg]) + keyTicks
	case interrupt == sim.DisplayInterrupt && p.Regs[displayReg] == interrupts|unannounced:
		return int64(p.Regs[shownReg])
	case interrupt == sim.TimerInterrupt && p.Regs[alarmReg] != 0:
		return int64(p.Regs[alarmReg] - 1)
	case interrupt == sim.SoftwareInterrupt && p.Regs[softwareReg] != 0:
		return 0
	}
	return Never
}

// Claim takes an interrupt that is due, and reports false if the device has none after all. The keyboard
// and the display ask once for each character; the timer goes on asking until it is set again.
func Claim(p *process.Process, t Terminal, interrupt sim.Trap) bool {
	switch interrupt {
	case sim.KeyboardInterrupt:
		if p.Regs[keyboardReg]&unannounced == 0 && !press(p, t) {
			return false
		}
		p.Set(keyboardReg, p.Regs[keyboardReg]&^unannounced)
	case sim.DisplayInterrupt:
		p.Set(displayReg, interrupts)
	}
	return true
}
