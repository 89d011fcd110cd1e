package main

import (
	"bufio"
	_ "embed"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/gen/llvm"
)

//go:embed probe/probe.cpp
var probeSource string

// probe is LLVM's disassembler. After a failure it knows no instruction, and close reports why.
type probe struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	err     error
}

// code is an instruction, and whatever follows it.
type code [16]byte

// reading is what LLVM makes of some code. Its length is 0 if that is no instruction.
type reading struct {
	opcode string
	length int
	text   string // with single spaces, and no comment
}

func startProbe(triple, features string) (*probe, error) {
	program, err := llvm.Compile(probeSource, nil)
	if err != nil {
		return nil, err
	}
	p := &probe{process: exec.Command(program, triple, features)}
	p.process.Stderr = os.Stderr
	if p.in, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = bufio.NewReaderSize(out, 1<<16)
	return p, p.process.Start()
}

func (p *probe) read(address uint64, codes []code) []reading {
	request := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(nil, uint32(len(codes))), address)
	for _, c := range codes {
		request = append(request, c[:]...)
	}
	if p.err == nil {
		_, p.err = p.in.Write(request)
	}
	readings := make([]reading, len(codes))
	for i := 0; i < len(codes) && p.err == nil; i++ {
		var line []byte
		if line, p.err = p.out.ReadSlice('\n'); len(line) > 1 {
			opcode, rest, _ := strings.Cut(withSingleSpaces(line), " ")
			length, text, _ := strings.Cut(rest, " ")
			n, _ := strconv.Atoi(length)
			text, _, _ = strings.Cut(text, " //")
			readings[i] = reading{opcode, n, text}
		}
	}
	return readings
}

// withSingleSpaces overwrites its argument.
func withSingleSpaces(line []byte) string {
	text := line[:0]
	for i, c := range line {
		if c > ' ' {
			text = append(text, c)
		} else if i+1 < len(line) && line[i+1] > ' ' {
			text = append(text, ' ')
		}
	}
	return string(text)
}

func (p *probe) close() error {
	p.in.Close()
	if err := p.process.Wait(); err != nil {
		return err
	}
	return p.err
}
