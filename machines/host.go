package machines

import (
	"slices"

	"github.com/pipescope/pipescope/machines/isa"
)

// Default names the machine for code of an instruction set when the user names none: the
// host's CPU if it runs that code and has a model, else a current core.
func Default(arch *isa.Arch) string {
	host := hostCPU()
	if slices.ContainsFunc(Builtins(), func(e Entry) bool { return e.Name == host && e.Archs[0] == arch }) {
		return host
	}
	return arch.Machine
}
