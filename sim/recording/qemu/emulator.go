//go:build linux

package qemu

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording/capture"
)

// emulator is an installed qemu-user.
type emulator struct {
	*guest
	path    string
	flags   []string
	answers map[uint32]int
}

// findEmulator finds a qemu that can run a program, which needs a loader unless that is "".
func findEmulator(g *guest, program, loader string) (*emulator, error) {
	e := &emulator{guest: g, answers: map[uint32]int{}}
	var err error
	if e.path, err = exec.LookPath("qemu-" + g.name); err != nil {
		if e.path, err = exec.LookPath("qemu-" + g.name + "-static"); err != nil {
			return nil, fmt.Errorf("%s is a program for %s, which is recorded through qemu-%[2]s\ninstall qemu-user", program, g.name)
		}
	}
	help, _ := exec.Command(e.path, "-h").Output()
	if e.flags = []string{"-one-insn-per-tb"}; !bytes.Contains(help, []byte(e.flags[0])) {
		e.flags[0] = "-singlestep" // its name before qemu 8.1
	}
	if loader == "" || os.Getenv("QEMU_LD_PREFIX") != "" {
		return e, nil
	}
	// The first two are where qemu looks anyway, and the rest where distributions keep cross libraries.
	triple := g.name + "-linux-gnu"
	roots := []string{"/etc/qemu-binfmt/" + g.name, "/", "/usr/" + triple, "/usr/" + triple + "/sys-root"}
	fedora, _ := filepath.Glob("/usr/" + g.name + "-redhat-linux/sys-root/*")
	for _, root := range append(roots, fedora...) {
		if _, err := os.Stat(filepath.Join(root, loader)); err == nil {
			e.flags = append(e.flags, "-L", root)
			return e, nil
		}
	}
	return nil, fmt.Errorf("%s needs %s, which is not installed\nset QEMU_LD_PREFIX to the folder that holds that path, or link the program with -static",
		program, syntax.Printable(loader))
}

// logDescriptor is the number that the log gets in qemu, which opens it as the lowest that is free. A
// program shares qemu's descriptors, so if it were 3, a shell's 3>file would send the log to that file.
const logDescriptor = 100

// start runs a job's program, with its log going to a pipe. The calling thread must outlive it.
func (e *emulator) start(job *capture.Job, log *os.File) (pid int, err error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return 0, err
	}
	defer nothing.Close()
	files := []uintptr{job.Files[0].Fd(), job.Files[1].Fd(), job.Files[2].Fd()}
	for fd := uintptr(len(files)); fd < logDescriptor; fd++ {
		if flags, err := unix.FcntlInt(fd, unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			files = append(files, fd) // pipescope was given it
		} else {
			files = append(files, nothing.Fd())
		}
	}
	arguments := slices.Concat([]string{e.path}, e.flags,
		[]string{"-d", "exec,cpu,nochain", "-dfilter", filterFlag(), "-D", pathOf(log), "-0", job.Args[0], "--", job.Path}, job.Args[1:])
	pid, err = syscall.ForkExec(e.path, arguments, &syscall.ProcAttr{Env: os.Environ(), Files: files, Sys: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}})
	if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", e.path, err)
	}
	return pid, nil
}

// pathOf is a name by which a child can open one of this process's files.
func pathOf(file *os.File) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd()) }

// ask is the decoder's. It runs a program of three instructions, and gives 0 if that fails.
func (e *emulator) ask(code uint32) int {
	if answer, ok := e.answers[code]; ok {
		return answer
	}
	const base, headers = 0x400000, 64 + 56
	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(e.machine), Version: 1, Entry: base + headers, Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 1,
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	size := uint64(headers + 4 + 4*len(e.exit))
	segment := elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Vaddr: base, Filesz: size, Memsz: size}
	e.answers[code] = 0
	if fd, err := unix.MemfdCreate("question", unix.MFD_CLOEXEC); err == nil {
		program := os.NewFile(uintptr(fd), "question")
		defer program.Close()
		for _, part := range []any{header, segment, code, e.exit} {
			binary.Write(program, binary.LittleEndian, part) // if it fails, so does qemu
		}
		run := exec.Command(e.path, pathOf(program))
		if run.Run(); run.ProcessState != nil {
			e.answers[code] = max(0, run.ProcessState.ExitCode())
		}
	}
	return e.answers[code]
}
