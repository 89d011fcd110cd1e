package system

// Semihosting is how a program on a bare RISC-V board reaches its debugger's console, and so how
// picolibc prints and exits. The operation is in a0, and a1 points to its arguments. The numbers are
// those of Arm's specification, which RISC-V's adopts.

import (
	"io"

	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Semihosting is the name under which Function has the call. No program can use it.
const Semihosting = "semihosting call"

const (
	semihostOpen         = 0x01
	semihostClose        = 0x02
	semihostPutCharacter = 0x03
	semihostPutString    = 0x04
	semihostWrite        = 0x05
	semihostRead         = 0x06
	semihostGetCharacter = 0x07
	semihostIsTerminal   = 0x09
	semihostSeek         = 0x0a
	semihostLength       = 0x0c
	semihostClock        = 0x10
	semihostTime         = 0x11
	semihostExit         = 0x18
	semihostExitWith     = 0x20
	semihostElapsed      = 0x30
	semihostTickRate     = 0x31

	normalExit = 0x20026
	// features is the one file that there always is. It says that exit takes a status.
	features, featuresHandle = "SHFB\x01", 0x7fff
)

func (c *call) semihost() {
	operation, block, word := c.word(), c.unsigned(), c.Exe.WordBytes
	argument := func(i uint64) uint64 { return c.Load(block+i*uint64(word), word) }
	switch operation {
	case semihostOpen:
		c.give(c.semihostOpen(c.stringAt(argument(0), argument(2)), argument(1)))
	case semihostClose:
		c.files.Close(int64(argument(0)))
		c.give(0)
	case semihostSeek:
		_, errno := c.files.Move(int64(argument(0)), int64(argument(1)), io.SeekStart)
		c.giveOrFail(0, errno)
	case semihostPutCharacter:
		c.print(c.bytesAt(block, 1))
	case semihostPutString:
		c.print(c.stringAt(block, MaxOutput))
	case semihostWrite: // this and the next give the bytes that are left
		c.give(argument(2) - uint64(max(0, c.transfer((*call).writeFrom, argument(0), argument(1), argument(2)))))
	case semihostRead:
		move := (*call).readInto
		if argument(0) == featuresHandle {
			move = (*call).readFeatures
		}
		c.give(argument(2) - uint64(max(0, c.transfer(move, argument(0), argument(1), argument(2)))))
	case semihostGetCharacter:
		if text := c.readLine(1); text != "" {
			c.giveInt(int(text[0]))
		} else {
			c.giveInt(-1)
		}
	case semihostIsTerminal:
		c.give(alu.Truth(argument(0) <= stderr))
	case semihostLength:
		if argument(0) == featuresHandle {
			c.giveInt(len(features))
		} else {
			c.giveOrFail(c.files.Size(int64(argument(0))))
		}
	case semihostClock:
		c.giveInt(int(c.Now() / 1e4))
	case semihostTime:
		c.giveInt(int(c.Now() / 1e6))
	case semihostElapsed:
		c.putBytes(block, c.Exe.InMemory(uint64(c.Now()), 8))
		c.give(0)
	case semihostTickRate:
		c.give(1e6)
	case semihostExit, semihostExitWith:
		reason, status := block, uint64(0)
		if word == 8 || operation == semihostExitWith {
			reason, status = argument(0), argument(1)
		}
		if reason != normalExit {
			status = 1
		}
		c.Exit(status)
	default:
		c.giveInt(-1)
	}
}

func (c *call) semihostOpen(name string, mode uint64) (handle uint64) {
	switch name {
	case ":tt":
		return min(mode/4, stderr) // reading, writing or appending
	case ":semihosting-features":
		c.Set(process.FeaturesReg, 0)
		return featuresHandle
	}
	// The modes go r, r+, w, w+, a, a+, each followed by its binary twin.
	descriptor, _ := c.open(name, fopenMode(mode/4+mode&2/2*3))
	return uint64(descriptor)
}

func (c *call) readFeatures(_, address, size uint64) {
	rest := features[c.Regs[process.FeaturesReg]:]
	size = min(size, uint64(len(rest)))
	c.putBytes(address, rest[:size])
	c.Set(process.FeaturesReg, c.Regs[process.FeaturesReg]+size)
	c.give(size)
}
