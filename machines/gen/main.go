// Gen regenerates the tables under machines/isa from the installed LLVM 22. From the root of a checkout:
//
//	go generate ./machines
//	go run ./machines/gen [x86|aarch64|riscv|amdgpu]...
//
// The folder amdgpu has the GPUs' own method. For each other instruction set it
//
//  1. makes up operands for every opcode, and has LLVM print them (synthesize.go);
//  2. assembles that text and other spellings of it, keeping one seed for each mnemonic and
//     shape of operands (seeds.go);
//  3. varies each seed's registers and numbers, and assembles again (variants.go);
//  4. works out what each sample reads, writes and is (bind.go, form.go);
//  5. learns a decision tree that tells a key's forms apart (tree.go);
//  6. adds the models and their costs (models.go).
//
// Only what LLVM's assembler makes of a line is trusted, since it picks short encodings,
// compresses and resolves aliases just as it does for llvm-mca.
package main

import (
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pipescope/pipescope/machines/gen/amdgpu"
	"github.com/pipescope/pipescope/machines/gen/llvm"
	"github.com/pipescope/pipescope/machines/internal/table"
)

func main() {
	log.SetFlags(0)
	names := os.Args[1:]
	if len(names) == 0 {
		names = allNames()
	}
	for _, name := range names {
		file, data := tableOf(name)
		log.Printf("%s: %d bytes", name, len(data))
		llvm.Check(os.WriteFile(filepath.Join("machines", "isa", name, file), []byte(data), 0o644))
	}
}

func allNames() []string { return append(slices.Sorted(maps.Keys(instructionSets)), "amdgpu") }

// tableOf generates an instruction set's table, and names its file.
func tableOf(name string) (file, data string) {
	if name == "amdgpu" {
		return "table.txt", amdgpu.Generate()
	}
	if instructionSets[name] == nil {
		log.Fatalf("gen: the instruction sets are %v", allNames())
	}
	return "table.bin", newGenerator(instructionSets[name]).generate()
}

// generator builds one instruction set's tables.
type generator struct {
	*instructionSet
	probe *llvm.Probe
	regs  *registers
	file  table.File

	facts   map[*llvm.Opcode]*opcodeFacts
	classes map[int]int // LLVM's register classes, as sets in file.Texts
}

func newGenerator(set *instructionSet) *generator {
	probe := llvm.Start(set.assemblers...)
	return &generator{
		instructionSet: set, probe: probe, regs: newRegisters(set.registers(), &probe.Target),
		facts: map[*llvm.Opcode]*opcodeFacts{}, classes: map[int]int{},
	}
}

func (g *generator) generate() string {
	defer g.probe.Close()
	for _, register := range g.regs.List {
		g.file.Registers.Add(register)
	}
	for dialect := range g.Syntaxes {
		g.addMnemonics(dialect)
	}
	g.addModels()
	return g.file.Encode()
}

// addMnemonics adds every key of one dialect, in order.
func (g *generator) addMnemonics(dialect int) {
	seeds := g.findSeeds(dialect)
	var mnemonic table.Mnemonic
	samples := 0
	for i, variants := range g.variants(dialect, seeds) {
		seed := seeds[i]
		mnemonic.Name = seed.in.Mnemonic
		mnemonic.Flow = max(mnemonic.Flow, g.flowOf(seed))
		mnemonic.Entries = append(mnemonic.Entries, table.Entry{
			Shape: g.file.Texts.Add(table.Text(seed.Key)),
			Root:  g.learn(g.classify(seed, variants)),
		})
		if samples += len(variants); i == len(seeds)-1 || seeds[i+1].in.Mnemonic != mnemonic.Name {
			g.file.Mnemonics[dialect].Add(mnemonic)
			mnemonic = table.Mnemonic{}
		}
	}
	log.Printf("%s: %d mnemonics, %d keys, %d samples", g.Syntaxes[dialect], g.file.Mnemonics[dialect].Len(), len(seeds), samples)
}
