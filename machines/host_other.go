//go:build !amd64

package machines

import (
	"os"
	"runtime"
	"strconv"
	"strings"
)

// HostIsVirtual reports whether this computer is known to be a virtual machine. Only x86-64 tells a program.
func HostIsVirtual() bool { return false }

// hostCPU names this computer's Arm core by its main ID register, or returns "".
func hostCPU() string {
	if runtime.GOOS == "darwin" {
		return "apple-m1" // LLVM gives every Apple core one model
	}
	text, _ := os.ReadFile("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
	midr, _ := strconv.ParseUint(strings.TrimSpace(string(text)), 0, 64)
	implementer, part := midr>>24&0xff, midr>>4&0xfff
	return map[uint64]string{
		0x41_d03: "cortex-a53",
		0x41_d05: "cortex-a55",
		0x41_d07: "cortex-a57",
		0x41_d08: "cortex-a72",
		0x41_d0b: "cortex-a76",
		0x41_d0c: "neoverse-n1",
		0x41_d40: "neoverse-v1",
		0x41_d46: "cortex-a510",
		0x41_d49: "neoverse-n2",
		0x41_d4f: "neoverse-v2",
		0x41_d84: "neoverse-v3",
		0x41_d8e: "neoverse-n3",
		0x46_001: "a64fx",
		0x48_d01: "tsv110",
		0x51_001: "oryon-1",
		0xc0_ac3: "ampere1",
	}[implementer<<12|part]
}
