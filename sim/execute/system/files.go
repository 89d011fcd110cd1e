package system

import (
	"fmt"

	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/files"
)

// linuxFileCalls are those of Linux's that source for GNU as may use too.
const linuxFileCalls = "open openat close lseek"

// fileServices are a dialect's calls that open, close and seek. Its read and write serve files and
// the console alike.
func fileServices(d *assemble.Dialect) Services {
	opening := func(mode func(flags uint64) files.Mode) *Service {
		return &Service{"ii", "i", func(c *call) { c.giveOrFail(c.open(c.string(), mode(c.word()))) }}
	}
	closeQuietly := &Service{"i", "", func(c *call) { c.files.Close(int64(c.word())) }}
	closing := &Service{"i", "i", func(c *call) { c.giveOrFail(0, c.files.Close(int64(c.word()))) }}
	seeking := &Service{"iii", "i", func(c *call) { c.giveOrFail(c.files.Move(int64(c.word()), int64(c.word()), int64(c.word()))) }}
	switch d.Calls {
	case assemble.RARSCalls:
		if d.GNU {
			return with(someLinuxCalls(d.Arch, linuxFileCalls), Services{1024: opening(marsMode)})
		}
		return Services{1024: opening(marsMode), 57: closeQuietly, 62: seeking}
	case assemble.LinuxMIPSCalls:
		return with(someLinuxCalls(d.Arch, linuxFileCalls), Services{13: opening(marsMode), 16: closeQuietly})
	case assemble.RipesCalls:
		return Services{1024: opening(posixFlags{creates: 0x100, mustBeNew: 0x200, empties: 0x1000, appends: 0x2000}.mode), 57: closeQuietly, 62: seeking}
	case assemble.VenusCalls:
		return Services{13: opening(fopenMode), 16: closing}
	case assemble.EduMIPS64Calls:
		return Services{
			1: {"i", "i", (*call).eduOpen},
			2: {"i", "i", func(c *call) { c.giveOrFail(0, c.files.Close(int64(c.Load(c.unsigned(), 8)))) }},
		}
	}
	return Services{13: opening(marsMode), 16: closeQuietly}
}

// giveOrFail returns a result, or -1 as the simulators do for every error.
func (c *call) giveOrFail(result int64, errno files.Errno) {
	if errno != files.OK {
		result = -1
	}
	c.give(uint64(result))
}

// open tells the user if it is pipescope, and not the disk, that refuses.
func (c *call) open(path string, mode files.Mode) (int64, files.Errno) {
	if c.Err != nil {
		return -1, files.Failed
	}
	descriptor, errno := c.files.Open(path, mode)
	switch {
	case !c.files.HasFolder():
		c.remark(fmt.Sprintf("the program could not open %.80q; --files DIR lets it use the files in a folder", path))
	case errno == files.Outside:
		c.remark(fmt.Sprintf("the program could not open %.80q, which is outside the folder that --files names", path))
	case errno == files.Edited:
		c.Failf("the program would overwrite %.80q, which has been changed since it was read; start the program again", path)
	case errno == files.TooLarge || errno == files.TooMany:
		c.remark(fmt.Sprintf("the program could not open %.80q: the limit is %d files, of %d MiB in all", path, files.MaxFiles, files.MaxBytes>>20))
	}
	return descriptor, errno
}

func (c *call) readFile(descriptor, address, size uint64) {
	if c.Err == nil {
		text, errno := c.files.Read(int64(descriptor), size)
		c.putBytes(address, text)
		c.giveOrFail(int64(len(text)), errno)
	}
}

func (c *call) writeFile(descriptor, address, size uint64) {
	if before, errno := c.files.Size(int64(descriptor)); errno != files.OK {
		c.giveInt(-1)
	} else if text := c.bytesAt(address, size); c.Err == nil {
		errno := c.files.Write(int64(descriptor), text)
		switch errno {
		case files.TooLarge:
			c.Failf("the program's files have grown beyond the limit of %d MiB", files.MaxBytes>>20)
		case files.Edited:
			c.Failf("the program would overwrite a file that has been changed since it was opened; start the program again")
		}
		after, _ := c.files.Size(int64(descriptor))
		c.charge(uint64(max(after-before-int64(size), 0))) // the zeros that fill a gap left by a seek
		c.giveOrFail(int64(size), errno)
	}
}

// marsMode reads MARS's and RARS's flags: 0 reads, 1 writes and 9 appends. SPIM hands its flags to
// the host, so programs for it write Linux's, which are taken here wherever MARS would refuse them.
func marsMode(flags uint64) files.Mode {
	switch flags {
	case 1:
		return files.Writes | files.Creates | files.Empties
	case 9:
		return files.Writes | files.Creates | files.Appends
	}
	return linuxFlags.mode(flags)
}

// fopenMode reads Venus's number for one of fopen's modes: r, w, a, r+, w+ and a+.
func fopenMode(number uint64) files.Mode {
	const write, appending = files.Writes | files.Creates | files.Empties, files.Writes | files.Creates | files.Appends
	return [...]files.Mode{files.Reads, write, appending, files.Reads | files.Writes, files.Reads | write, files.Reads | appending, 0}[min(number, 6)]
}

// posixFlags says which bits a system gives to open's flags. The lowest two are always the access.
type posixFlags struct{ creates, mustBeNew, empties, appends uint64 }

var linuxFlags = posixFlags{creates: 0x40, mustBeNew: 0x80, empties: 0x200, appends: 0x400}

func (p posixFlags) mode(flags uint64) files.Mode {
	mode := [...]files.Mode{files.Reads, files.Writes, files.Reads | files.Writes, 0}[flags&3]
	for i, bit := range [...]uint64{p.creates, p.empties, p.appends, p.mustBeNew} {
		if flags&bit != 0 {
			mode |= files.Creates << i
		}
	}
	return mode
}

// eduOpen finds the path itself at R14, and the flags in the doubleword after it. Their access is
// one more than POSIX's.
func (c *call) eduOpen() {
	address := c.unsigned()
	path := c.stringAt(address, assemble.MaxMemory)
	flags := c.Load(address+uint64(len(path)+8)&^7, 8)
	c.giveOrFail(c.open(path, posixFlags{creates: 4, appends: 8, empties: 0x10}.mode(flags&^3|(flags-1)&3)))
}

// orError is what Linux returns.
func orError(result int64, errno files.Errno) int64 {
	if errno != files.OK {
		return -int64(errno)
	}
	return result
}

// openFile is Linux's open. Every path starts at the folder.
func (c *call) openFile() int64 {
	flags := linuxFlags
	if c.Exe.Dialect.Arch == mips.Arch {
		flags = posixFlags{creates: 0x100, mustBeNew: 0x400, empties: 0x200, appends: 8}
	}
	return orError(c.open(c.string(), flags.mode(c.word())))
}

// openForNewlib takes newlib's flags, which libgloss passes on unchanged. Code that was written for a
// Linux host shows itself by Linux's O_CREAT, a bit that newlib never gives to open.
func (c *call) openForNewlib() int64 {
	path, bits := c.string(), c.word()
	flags := posixFlags{creates: 0x200, mustBeNew: 0x800, empties: 0x400, appends: 8}
	if bits&linuxFlags.creates != 0 {
		flags = linuxFlags
	}
	return orError(c.open(path, flags.mode(bits)))
}

func (c *call) lseek() int64 {
	return orError(c.files.Move(int64(c.word()), int64(c.word()), int64(c.word())))
}

// llseek takes its offset in two halves, the high one first, and stores the new one.
func (c *call) llseek() int64 {
	descriptor, high, low, result := c.word(), c.word(), c.unsigned(), c.unsigned()
	offset, errno := c.files.Move(int64(descriptor), int64(high<<32|low), int64(c.word()))
	if errno == files.OK {
		c.Store(result, 8, uint64(offset))
	}
	return orError(0, errno)
}
