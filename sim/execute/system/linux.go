package system

// Linux's calls, as far as a C library needs them for a program with one thread and no signals.
// newlib's on RISC-V are among them. The numbers and layouts are those of the kernel's headers.

import (
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/machines/isa/mips"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
	"github.com/pipescope/pipescope/sim/execute/files"
	"github.com/pipescope/pipescope/sim/execute/process"
)

// Errors, as a call returns them. All but ENOSYS have the same numbers on RISC-V and MIPS.
const (
	noSuchFile     = -2  // ENOENT
	badDescriptor  = -9  // EBADF
	outOfMemory    = -12 // ENOMEM
	denied         = -13 // EACCES
	cannotMap      = -19 // ENODEV
	invalid        = -22 // EINVAL
	notTerminal    = -25 // ENOTTY
	noSuchCall     = -38 // ENOSYS
	noSuchMIPSCall = -89
)

// linuxCall is a call's number on RISC-V, o32 and n64, or 0 where there is none.
type linuxCall struct {
	name            string
	riscv, o32, n64 int64
	takes           string
	run             func(*call) int64
}

func (l linuxCall) service() *Service {
	return &Service{Takes: l.takes, Gives: "i", run: func(c *call) { c.giveLinux(l.run(c)) }}
}

func linuxCalls() []linuxCall {
	const processID, userID = 1000, 1000
	always := func(result int64) func(*call) int64 { return func(*call) int64 { return result } }
	exit := func(c *call) int64 { c.Exit(c.word()); return 0 }
	access := func(c *call) int64 { return -int64(c.named(c.string()).errno) }
	statByName := func(c *call) int64 { return c.describe(c.named(c.string()), c.unsigned(), stat) }
	return []linuxCall{
		{"read", 63, 4003, 5000, "iii", func(c *call) int64 { return c.transfer((*call).readInto, c.word(), c.unsigned(), c.unsigned()) }},
		{"write", 64, 4004, 5001, "iii", func(c *call) int64 { return c.transfer((*call).writeFrom, c.word(), c.unsigned(), c.unsigned()) }},
		{"readv", 65, 4145, 5018, "iii", func(c *call) int64 { return c.transferEach((*call).readInto) }},
		{"writev", 66, 4146, 5019, "iii", func(c *call) int64 { return c.transferEach((*call).writeFrom) }},
		{"open", 0, 4005, 5002, "ii", (*call).openFile},
		{"openat", 56, 4288, 5247, "iii", func(c *call) int64 { c.word(); return c.openFile() }},
		{"close", 57, 4006, 5003, "i", func(c *call) int64 { return -int64(c.files.Close(int64(c.word()))) }},
		{"lseek", 62, 4019, 5008, "iii", (*call).lseek},
		{"_llseek", 0, 4140, 0, "iii", (*call).llseek},
		{"fstat", 80, 0, 0, "ii", func(c *call) int64 { return c.describe(c.opened(c.word()), c.unsigned(), stat) }},
		{"newfstatat", 79, 0, 0, "iii", func(c *call) int64 { return c.describe(c.fileAt(), c.unsigned(), stat) }},
		{"statx", 291, 4366, 5326, "iii", func(c *call) int64 {
			file, _, _ := c.fileAt(), c.word(), c.word()
			return c.describe(file, c.unsigned(), statx)
		}},
		{"ioctl", 29, 4054, 5015, "iii", func(c *call) int64 {
			if c.word() > stderr {
				return notTerminal
			}
			return 0
		}},
		{"fcntl", 25, 4055, 5070, "ii", always(0)},
		{"fcntl64", 0, 4220, 0, "ii", always(0)},
		{"link", 0, 4009, 5084, "ii", always(denied)},
		{"linkat", 37, 4296, 5255, "ii", always(denied)},
		{"unlink", 0, 4010, 5085, "i", always(denied)},
		{"unlinkat", 35, 4294, 5253, "ii", always(denied)},
		{"access", 0, 4033, 5020, "i", access},
		{"faccessat", 48, 4300, 5259, "ii", func(c *call) int64 { c.word(); return access(c) }},
		{"readlink", 0, 4085, 5087, "i", always(noSuchFile)},
		{"readlinkat", 78, 4298, 5257, "ii", always(noSuchFile)},
		{"getcwd", 17, 4203, 5077, "ii", always(denied)},

		{"brk", 214, 4045, 5012, "i", (*call).moveBreak},
		{"mmap", 222, 4090, 5009, "ii", (*call).mmap},
		{"mmap2", 0, 4210, 0, "ii", (*call).mmap},
		{"munmap", 215, 4091, 5011, "ii", (*call).munmap},
		{"mremap", 216, 4167, 5024, "", always(outOfMemory)}, // realloc then copies
		{"mprotect", 226, 4125, 5010, "", always(0)},
		{"madvise", 233, 4218, 5027, "", always(invalid)},
		{"cacheflush", 259, 4147, 5197, "", always(0)},

		{"exit", 93, 4001, 5058, "i", exit},
		{"exit_group", 94, 4246, 5205, "i", exit},
		{"kill", 129, 4037, 5060, "ii", signalling(1)},
		{"tkill", 130, 4236, 5192, "ii", signalling(1)},
		{"tgkill", 131, 4266, 5225, "iii", signalling(2)},
		{"rt_sigaction", 134, 4194, 5013, "", always(0)},
		{"rt_sigprocmask", 135, 4195, 5014, "", always(0)},
		{"sigaltstack", 132, 4206, 5129, "", always(0)},
		{"set_thread_area", 0, 4283, 5242, "i", func(c *call) int64 { c.Set(process.ThreadReg, c.word()); return 0 }},
		{"set_tid_address", 96, 4252, 5212, "", always(processID)},
		{"futex", 98, 4238, 5194, "", always(0)},
		{"sched_yield", 124, 4162, 5023, "", always(0)},
		{"getpid", 172, 4020, 5038, "", always(processID)},
		{"gettid", 178, 4222, 5178, "", always(processID)},
		{"getuid", 174, 4024, 5100, "", always(userID)},
		{"geteuid", 175, 4049, 5105, "", always(userID)},
		{"getgid", 176, 4047, 5102, "", always(userID)},
		{"getegid", 177, 4050, 5106, "", always(userID)},
		{"uname", 160, 4122, 5061, "i", (*call).uname},
		{"getrandom", 278, 4353, 5313, "ii", (*call).getRandom},

		{"clock_gettime", 113, 4263, 5222, "ii", func(c *call) int64 { c.word(); return c.putTime(c.Exe.WordBytes, 1000) }},
		{"clock_gettime64", 403, 4403, 0, "ii", func(c *call) int64 { c.word(); return c.putTime(8, 1000) }},
		{"gettimeofday", 0, 4078, 5094, "i", func(c *call) int64 { return c.putTime(c.Exe.WordBytes, 1) }},
		{"times", 153, 4043, 5098, "i", (*call).times},
		{"nanosleep", 101, 4166, 5034, "", always(0)},
		{"clock_nanosleep", 115, 4265, 5224, "", always(0)},
		{"clock_nanosleep_time64", 407, 4407, 0, "", always(0)},

		// newlib's own on RISC-V, from libgloss/riscv. Its seconds have 64 bits on RV32 too, where Linux has no call 169.
		{"newlib's open", 1024, 0, 0, "ii", (*call).openForNewlib},
		{"link", 1025, 0, 0, "ii", always(denied)},
		{"unlink", 1026, 0, 0, "i", always(denied)},
		{"access", 1033, 0, 0, "i", access},
		{"stat", 1038, 0, 0, "ii", statByName},
		{"lstat", 1039, 0, 0, "ii", statByName},
		{"gettimeofday", 169, 0, 0, "i", func(c *call) int64 { return c.putTime(8, 1) }},

		// C libraries try these, and do without them.
		{"dup", 23, 4041, 5031, "", always(noSuchCall)},
		{"set_robust_list", 99, 4309, 5268, "", always(noSuchCall)},
		{"rseq", 293, 4367, 5327, "", always(noSuchCall)},
		{"getrlimit", 163, 4076, 5095, "", always(noSuchCall)},
		{"prlimit64", 261, 4338, 5297, "", always(noSuchCall)},
		{"getrusage", 165, 4077, 5096, "", always(noSuchCall)},
		{"sched_getaffinity", 123, 4240, 5196, "", always(noSuchCall)},
		{"riscv_hwprobe", 258, 0, 0, "", always(noSuchCall)},
		{"fstat", 0, 4215, 5005, "", always(noSuchCall)},
		{"sysinfo", 179, 4116, 5097, "i", (*call).sysinfo},
	}
}

// Linux returns an executable's calls: Linux's, and those of its dialect whose numbers are left.
func Linux(x *assemble.Executable) Services {
	services := Calls(x.Dialect)
	for _, l := range linuxCalls() {
		number := l.riscv
		if x.Dialect.Arch == mips.Arch {
			number = map[uint8]int64{4: l.o32, 8: l.n64}[x.WordBytes]
		}
		if number != 0 {
			services[number] = l.service()
		}
	}
	return services
}

// someLinuxCalls picks calls by name, for source. On MIPS each has both its numbers, since source need not show its ABI.
func someLinuxCalls(arch *isa.Arch, names isa.Words) Services {
	services := Services{}
	for _, l := range linuxCalls() {
		switch {
		case !names.Has(l.name):
		case arch == mips.Arch:
			services[l.o32], services[l.n64] = l.service(), l.service()
		case l.riscv != 0:
			services[l.riscv] = l.service()
		}
	}
	return services
}

// giveLinux returns a result or an error. MIPS makes an error positive, and flags it in $a3.
func (c *call) giveLinux(result int64) {
	if c.Exe.Dialect.Arch == mips.Arch && c.Err == nil {
		if c.Set(c.First+3, alu.Truth(result < 0)); result == noSuchCall {
			result = noSuchMIPSCall
		}
		result = max(result, -result)
	}
	c.give(uint64(result))
}

// transfer reads or writes.
func (c *call) transfer(move func(c *call, descriptor, address, size uint64), descriptor, address, size uint64) int64 {
	if move(c, descriptor, address, size); int64(c.given) < 0 {
		return badDescriptor
	}
	return int64(c.given)
}

// transferEach does so for a list of buffers. It stops after the first that is not empty, as a call
// may, so that one that waits for input has done nothing yet.
func (c *call) transferEach(move func(c *call, descriptor, address, size uint64)) int64 {
	const mostBuffers = 1024
	descriptor, list, count, word := c.word(), c.unsigned(), c.unsigned(), c.Exe.WordBytes
	for i := range min(count, mostBuffers) {
		at := list + 2*i*uint64(word)
		if size := c.Load(at+uint64(word), word); size > 0 {
			return c.transfer(move, descriptor, c.Load(at, word), size)
		}
	}
	return 0
}

// statLayout is where a file's description keeps the fields that are filled in.
type statLayout struct {
	bytes, mode, size, blockSize uint64
	modeBytes                    uint8
}

var (
	stat  = statLayout{bytes: 104, mode: 16, modeBytes: 4, size: 48, blockSize: 56}
	statx = statLayout{bytes: 256, mode: 28, modeBytes: 2, size: 40, blockSize: 4}
)

// fileStatus is what a program can learn of a file.
type fileStatus struct {
	console bool
	size    int64
	errno   files.Errno
}

func (c *call) opened(descriptor uint64) fileStatus {
	if descriptor <= stderr {
		return fileStatus{console: true}
	}
	size, errno := c.files.Size(int64(descriptor))
	return fileStatus{size: size, errno: errno}
}

// named finds nothing outside the folder, or without one.
func (c *call) named(path string) fileStatus {
	if c.Err == nil {
		if size, errno := c.files.SizeOf(path); errno == files.OK {
			return fileStatus{size: size}
		}
	}
	return fileStatus{errno: files.NoSuchFile}
}

// fileAt reads a descriptor and a path. An empty path means the descriptor itself.
func (c *call) fileAt() fileStatus {
	descriptor, path := c.word(), c.string()
	if path == "" {
		return c.opened(descriptor)
	}
	return c.named(path)
}

// describe says that the console is a terminal, so that a C library prints each line as it ends.
func (c *call) describe(file fileStatus, address uint64, l statLayout) int64 {
	const characterDevice, regularFile = 0o020620, 0o100644
	if file.errno != files.OK {
		return -int64(file.errno)
	}
	mode := uint64(regularFile)
	if file.console {
		mode = characterDevice
	}
	c.putBytes(address, strings.Repeat("\x00", int(l.bytes)))
	c.Store(address+l.mode, l.modeBytes, mode)
	c.Store(address+l.size, 8, uint64(file.size))
	c.Store(address+l.blockSize, 4, assemble.PageBytes)
	return 0
}

// moveBreak is brk. Memory that is given back is zero when it is next taken, which calloc relies on.
func (c *call) moveBreak() int64 {
	old, _ := c.growHeap(int64(c.unsigned() - c.Regs[process.BreakReg]))
	now := c.Regs[process.BreakReg]
	if now < old {
		c.putBytes(now, strings.Repeat("\x00", int(min(wholePages(now), old)-now)))
		c.Memory.Release(assemble.Span{From: now, To: wholePages(old)})
	}
	return int64(now)
}

func wholePages(bytes uint64) uint64 {
	return (bytes + assemble.PageBytes - 1) &^ (assemble.PageBytes - 1)
}

// mmap gives only fresh memory, at an address of its own choosing.
func (c *call) mmap() int64 {
	const fixed, mostMapped = 0x10, 1 << 30
	anonymous := uint64(0x20)
	if c.Exe.Dialect.Arch == mips.Arch {
		anonymous = 0x800
	}
	_, size, _, flags := c.word(), wholePages(c.unsigned()), c.word(), c.word()
	mapped := c.Mapped()
	switch {
	case flags&anonymous == 0:
		return cannotMap
	case flags&fixed != 0 || size == 0:
		return invalid
	case size > mostMapped-c.Regs[process.MappedReg] || c.Exe.Static.From < mapped.To && mapped.From-size < c.Regs[process.BreakReg]:
		return outOfMemory
	}
	c.Set(process.MappedReg, c.Regs[process.MappedReg]+size)
	return int64(mapped.From - size)
}

// munmap frees memory at once, but its addresses only if they were the last to be given.
func (c *call) munmap() int64 {
	from, size, mapped := c.unsigned(), wholePages(c.unsigned()), c.Mapped()
	if !mapped.Holds(from) || size > mapped.To-from || from%assemble.PageBytes != 0 {
		return invalid
	}
	if c.Memory.Release(assemble.Span{From: from, To: from + size}); from == mapped.From {
		c.Set(process.MappedReg, c.Regs[process.MappedReg]-size)
	}
	return 0
}

// signalling is a call whose signal comes after some other arguments. Any signal ends the program.
func signalling(after int) func(*call) int64 {
	const abort = 6
	return func(c *call) int64 {
		switch signal := c.Regs[c.First+assemble.Reg(after)]; signal {
		case 0:
		case abort:
			c.Failf("the program called abort")
		default:
			c.Failf("the program sent signal %d, and signals are not supported", signal)
		}
		return 0
	}
}

func (c *call) uname() int64 {
	const fieldBytes = 65
	address := c.unsigned()
	for i, field := range []string{"Linux", "pipescope", "6.1.0", "", c.Exe.Dialect.Arch.Name, ""} {
		c.putBytes(address+uint64(i*fieldBytes), field+"\x00")
	}
	return 0
}

// sysinfo gives the size of memory, by which qsort chooses its method.
func (c *call) sysinfo() int64 {
	address, word := c.unsigned(), uint64(c.Exe.WordBytes)
	c.putBytes(address, strings.Repeat("\x00", int(12*word+16)))
	c.Store(address+4*word, uint8(word), assemble.MaxMemory)
	c.Store(address+13*word, 4, 1) // the unit
	return 0
}

func (c *call) getRandom() int64 {
	const most = 256
	address, size := c.unsigned(), min(c.unsigned(), most)
	for i := range size {
		c.Store(address+i, 1, c.randomBits(8))
	}
	return int64(size)
}

// putTime stores the seconds, and the microseconds times a scale. An instruction takes a microsecond.
func (c *call) putTime(size uint8, scale uint64) int64 {
	if address := c.unsigned(); address != 0 {
		c.Store(address, size, uint64(c.Now())/1e6)
		c.Store(address+uint64(size), size, uint64(c.Now())%1e6*scale)
	}
	return 0
}

// times counts in hundredths of a second, all of them the user's.
func (c *call) times() int64 {
	ticks, word := c.Now()/1e4, c.Exe.WordBytes
	if address := c.unsigned(); address != 0 {
		c.putBytes(address, c.Exe.InMemory(uint64(ticks), int(word))+strings.Repeat("\x00", 3*int(word)))
	}
	return ticks
}
