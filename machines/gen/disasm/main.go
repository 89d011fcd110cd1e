// Disasm regenerates parse/binary/disasm/tables from the installed LLVM 22. From the root of a checkout:
//
//	go run ./machines/gen/disasm [x86-64|aarch64|riscv]...
//
// It learns them by asking LLVM's disassembler about words, and so knows almost nothing of any
// instruction set. Words that have the same opcode, mnemonic and punctuation are a class. It
//
//  1. finds the classes, by changing one or two bits in a word of each (classes.go);
//  2. makes a rule for each: the bits that its words share, and a field for each operand, from the
//     bits that change it. If that gets a word wrong, it widens a field or splits the class (fit.go);
//  3. lists the rules of small classes first, since an alias lies within its instruction;
//  4. compares the table with LLVM on new words, and goes back with those that differ (learn.go).
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/klauspost/compress/zstd"
)

func main() {
	log.SetFlags(0)
	debug.SetGCPercent(800) // it makes much garbage, and keeps little
	names := os.Args[1:]
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(instructionSets))
	}
	for _, name := range names {
		if err := write(name); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func write(name string) error {
	set := instructionSets[name]
	if set == nil {
		return fmt.Errorf("the instruction sets are %v", slices.Sorted(maps.Keys(instructionSets)))
	}
	table, err := learn(set)
	if err != nil {
		return err
	}
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression)) // the option is valid
	packed := packer.EncodeAll([]byte(table.String()), nil)
	log.Printf("%s: %d rules and %d fields in %d bytes", name, len(table.Rules), len(table.Fields), len(packed))
	return os.WriteFile(tablePath(name), packed, 0o644)
}

func tablePath(name string) string {
	return filepath.Join("parse", "binary", "disasm", "tables", name+".zst")
}
