package isa

import (
	_ "embed"
	"sync"

	"github.com/pipescope/pipescope/machines/internal/table"
)

// The tables are LLVM's facts and figures, written by `go run ./machines/gen`.
var (
	//go:embed tables/x86-64.bin
	x86Tables string
	//go:embed tables/aarch64.bin
	aarch64Tables string
	//go:embed tables/riscv.bin
	riscvTables string
)

var (
	x86ISA     = sync.OnceValue(func() *ISA { return newTableISA(X86, x86Dialect{}) })
	aarch64ISA = sync.OnceValue(func() *ISA { return newTableISA(AArch64, aarch64Dialect{}) })
	riscvISA   = sync.OnceValue(func() *ISA { return newTableISA(RISCV, riscvDialect{}) })
)

func OpenTables(arch Arch) *table.File {
	return table.Open(map[Arch]string{X86: x86Tables, AArch64: aarch64Tables, RISCV: riscvTables}[arch])
}
