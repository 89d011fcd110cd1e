package job

import (
	"fmt"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/parse/binary/object"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/execute/linked"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/listing"
	"github.com/pipescope/pipescope/sim/recording/names"
)

// MaxListedCode bounds the bytes of an executable's code that a pipeline is prepared for.
const MaxListedCode = 4 << 20

// Executes reports whether the options have a binary executed, and not searched for loops. A
// classroom machine executes one if it can.
func (o Options) Executes(binary []byte) bool {
	switch {
	case linked.Syntax(binary) == 0:
		return false
	case o.Execute:
		return true
	case o.FindLoops || o.CPU == "" || o.Region != "" || o.Iterations != 0:
		return false
	}
	m, err := machines.Load(o.CPU, o.LikeLLVMMCA)
	if err != nil || !m.Classroom() {
		return false
	}
	_, err = linked.Load(executable("", binary))
	return err == nil
}

// executable returns a RISC-V or MIPS ELF file, with its code not listed yet; or else nil.
func executable(name string, data []byte) *syntax.File {
	if linked.Syntax(data) == 0 {
		return nil
	}
	return &syntax.File{Name: name, Syntax: linked.Syntax(data), Executable: string(data)}
}

// listExecutable lists all the code of one, as a recording's is listed.
func listExecutable(file *syntax.File) (*syntax.File, error) {
	p, err := linked.Load(file)
	if err != nil {
		return nil, err
	}
	if p.Text.To-p.Text.From > MaxListedCode {
		return nil, fmt.Errorf("%s has more than the limit of %d MiB of code for a pipeline\nuse run, or record it", syntax.Printable(file.Name), MaxListedCode>>20)
	}
	var code []listing.Instruction
	targets := map[int]uint64{}
	for address, bytes := range p.Instructions() {
		text, _ := p.Disassemble(address, p.Word(bytes))
		if target, ok := linked.Target(text); ok {
			targets[len(code)] = target
		}
		code = append(code, listing.Instruction{Address: address, Bytes: bytes, Text: text})
	}
	symbols, err := object.Read(file.Executable)
	if err != nil {
		return nil, err
	}
	named := names.In(symbols, file.Name, recording.Range{From: p.Text.From, To: p.Text.To}, p.Shift)
	l := listing.Of(file.Name, file.Syntax, &named, code)
	for i, target := range targets {
		l.NameTarget(i, target)
	}
	l.File.Executable, l.File.Excerpt = file.Executable, true
	return l.File, nil
}
