package system

import "github.com/pipescope/pipescope/sim/execute/process"

// CommandHost carries out what a program has stored at tohost, which is how riscv-tests and other
// programs for Spike reach it. The top two bytes choose a device and its command. For the first device,
// an odd value is an exit status, shifted, and an even one points to a system call's doublewords.
func (s *System) CommandHost(p *process.Process, command uint64) {
	const putCharacter, write, exit = 0x0101, 64, 93
	s.Serve(p, &Service{run: func(c *call) {
		argument := func(i uint64) uint64 { return c.Load(command+8*i, 8) }
		switch {
		case command == 0:
			return
		case command>>48 == putCharacter:
			c.print(c.Exe.InMemory(command, 1))
		case command>>48 != 0:
			c.Failf("tohost's command %#x is not supported", command)
		case command&1 != 0:
			c.Exit(min(command>>1, 255)) // a failure must not wrap round to 0
		case argument(0) == exit:
			c.Exit(argument(1))
		case argument(0) == write:
			c.write(min(argument(1), stderr), c.bytesAt(argument(2), argument(3)))
			c.Store(command, 8, argument(3))
		default:
			c.Failf("system call %d is not supported through tohost", argument(0))
		}
		if c.FromHost != 0 {
			c.Store(c.FromHost, 8, 1)
		}
	}}, &p.Exe.Dialect.Convention)
}
