package capture

import (
	"bufio"
	"io"
	"os"
	"slices"
	"strings"
)

// onVirtualMachine reports whether Linux says that it runs under a hypervisor, as it can on x86-64.
func onVirtualMachine() bool {
	file, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return false
	}
	defer file.Close()
	return listsHypervisor(file)
}

// listsHypervisor reads only as far as the first processor's flags, as there may be hundreds.
func listsHypervisor(cpuinfo io.Reader) bool {
	for lines := bufio.NewScanner(cpuinfo); lines.Scan(); {
		if flags, ok := strings.CutPrefix(lines.Text(), "flags"); ok {
			return slices.Contains(strings.Fields(flags), "hypervisor")
		}
	}
	return false
}
