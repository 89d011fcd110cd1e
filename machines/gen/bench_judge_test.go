package main

import (
	"flag"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
)

var qemuFolder = flag.String("qemu", "", "a folder of newer emulators than those on the PATH, which know more instructions")

// A state is the registers, and then some memory. The benches in testdata agree on where it is.
const (
	stateAddress = 0x402008
	memoryAt     = 4096 - 8
	stateBytes   = memoryAt + 2048
)

// bench is a program that runs one instruction at a time, on any state, under qemu.
type bench struct {
	source   string
	assemble string // llvm-mc's options
	qemu     string // with its options
	pointer  string // the register that the bench keeps for itself
	cells    []cell

	command []string
	process *exec.Cmd
	in      io.WriteCloser
	out     io.Reader
}

// cell is a register's place in a state.
type cell struct {
	name     string
	at, size int
	mask     uint64 // if not 0, the bits that may be set
}

func cellSeries(prefix string, count, at, step, size int) (cells []cell) {
	for n := range count {
		cells = append(cells, cell{name: fmt.Sprint(prefix, n), at: at + n*step, size: size})
	}
	return cells
}

func aarch64Bench() *bench {
	return &bench{
		source: "aarch64", assemble: "-triple=aarch64", pointer: "x28",
		qemu: "qemu-aarch64 -cpu max,sve-default-vector-length=32,sme-default-vector-length=32",
		cells: slices.Concat(cellSeries("x", 31, 0, 8, 8), cellSeries("p", 16, 288, 4, 4), cellSeries("z", 32, 356, 32, 32), []cell{
			{"sp", 248, 8, 0}, {"nzcv", 256, 8, 0}, {"fpcr", 264, 8, 0x7c80000}, {"fpsr", 272, 8, 0x2}, {"ffr", 352, 4, 0}, {"za", 1380, 1024, 0}, {"zt0", 2404, 64, 0},
		}),
	}
}

func riscvBench() *bench {
	return &bench{
		source: "riscv", assemble: "-triple=riscv64", pointer: "gp",
		qemu: "qemu-riscv64 -cpu " + riscvCPU() + ",vlen=256,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
		cells: slices.Concat(cellSeries("x", 32, 0, 8, 8), cellSeries("f", 32, 256, 8, 8), cellSeries("v", 32, 560, 32, 32), []cell{
			{"vl", 512, 8, 0x7c}, {"vtype", vtypeAt, 8, 0}, {"vxrm", 528, 8, 3}, {"vxsat", 536, 8, 1}, {"frm", 544, 8, 3}, {"fflags", 552, 8, 0x8},
		}),
	}
}

const vtypeAt = 520

// riscvCPU turns on every extension. Before version 8.2, qemu has no name for that.
func riscvCPU() string {
	if cpus, _ := exec.Command(filepath.Join(*qemuFolder, "qemu-riscv64"), "-cpu", "help").Output(); slices.Contains(strings.Fields(string(cpus)), "max") {
		return "max"
	}
	return "rv64,v=true,vext_spec=v1.0,Zfh=true,zk=true,zks=true"
}

// mipsBench is for registers of 4 or 8 bytes. A result of 4 bytes leaves the rest of a
// floating-point register undefined, so that is not looked at.
func mipsBench(width int) *bench {
	b := &bench{
		source: "mips", assemble: "-triple=mipsel -mcpu=mips32r2 -defsym=WIDTH=4", pointer: "k1", qemu: "qemu-mipsel -cpu 74Kf",
		cells: slices.Concat(cellSeries("", 32, 0, 8, width), cellSeries("f", 32, 256, 8, 4), cellSeries("fcc", 8, 528, 8, 4), []cell{{"hi", 512, width, 0}, {"lo", 520, width, 0}}),
	}
	if width == 8 {
		b.assemble, b.qemu = "-triple=mips64el -mcpu=mips64r2 -defsym=WIDTH=8", "qemu-mips64el -cpu MIPS64R2-generic"
	}
	return b
}

func (b *bench) build(t *testing.T) *bench {
	program := filepath.Join(t.TempDir(), "bench")
	for _, command := range [][]string{
		append(strings.Fields("llvm-mc-22 -filetype=obj "+b.assemble), fmt.Sprint("-defsym=SIZE=", 8+stateBytes), "-o", program+".o", "testdata/bench-"+b.source+".s"),
		{"ld.lld-22", "--omagic", "-Ttext=0x400000", "--image-base=0x300000", "-e", "_start", "-o", program, program + ".o"},
	} {
		if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command[0], err, output)
		}
	}
	qemu := strings.Fields(b.qemu)
	qemu[0] = filepath.Join(*qemuFolder, qemu[0])
	b.command = slices.Concat([]string{"-c", `ulimit -c 0; exec "$@"`, "sh"}, qemu, []string{program}) // A trap must leave no core file.
	t.Cleanup(b.stop)
	return b
}

// run returns the state after an instruction, or nil if that traps.
func (b *bench) run(t *testing.T, code, state []byte) []byte {
	if b.process == nil {
		b.process = exec.Command("sh", b.command...)
		b.in, _ = b.process.StdinPipe()
		b.out, _ = b.process.StdoutPipe()
		if err := b.process.Start(); err != nil {
			t.Fatal(err)
		}
	}
	message := append(make([]byte, 8, 8+stateBytes), state...)
	copy(message, slices.Concat(code, []byte{1, 0})) // c.nop fills the slot after a compressed instruction
	_, err := b.in.Write(message)
	if err == nil {
		_, err = io.ReadFull(b.out, message)
	}
	if err != nil {
		b.stop()
		return nil
	}
	return message[8:]
}

func (b *bench) stop() {
	if b.process != nil {
		b.in.Close()
		_ = b.process.Wait() // it ends by a trap, or for want of input
		b.process = nil
	}
}

// bytesOf lists the bytes of a state that hold each register unit.
func (b *bench) bytesOf(isa *isa.ISA) [][]int {
	bytes := make([][]int, isa.RegUnits)
	for _, c := range b.cells {
		whole := &isa.Registers[isa.Names[c.name]]
		for i := range c.size {
			narrowest := whole
			for _, part := range whole.Parts {
				if r := &isa.Registers[part]; 8*i < r.Bits && r.Bits < narrowest.Bits {
					narrowest = r
				}
			}
			if unit := slices.Max(narrowest.Units); !whole.Constant && whole != &isa.Registers[isa.Names[b.pointer]] {
				bytes[unit] = append(bytes[unit], c.at+i)
			}
		}
	}
	return bytes
}
