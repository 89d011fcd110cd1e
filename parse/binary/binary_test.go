package binary

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// emptyELF is a MIPS file with only a header.
func emptyELF() []byte {
	header := elf.Header64{Machine: uint16(elf.EM_MIPS), Version: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	var b bytes.Buffer
	binary.Write(&b, binary.LittleEndian, header)
	return b.Bytes()
}

// install makes shell scripts the only programs on the path.
func install(t *testing.T, scripts map[string]string) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
}

func TestDisassemble(t *testing.T) {
	const (
		gnu   = `case $1 in --version) echo GNU objdump;; --disassemble=f|-d) echo "<gnu $1>:";; esac`
		llvm  = `echo "<${0##*/} $1>:"`
		fails = `echo "cannot read it" >&2; exit 1`
	)
	for _, c := range []struct {
		tools        map[string]string
		symbol, want string
	}{
		{nil, "", "install LLVM, for llvm-objdump, or GNU binutils for MIPS"},
		{map[string]string{"objdump": fails}, "", "cannot read it\ninstall"},
		{map[string]string{"objdump": fails, "mips-linux-gnu-objdump": gnu}, "f", "<gnu --disassemble=f>"},
		{map[string]string{"objdump": gnu}, "12-17", "<gnu -d>"},
		{map[string]string{"llvm-objdump-9": llvm, "llvm-objdump-22": llvm}, "f", "<llvm-objdump-22 --disassemble-symbols=f>"},
		{map[string]string{"llvm-objdump": `echo "<$*>:"`}, "_Z1fv", "--reloc binary>"},
		{map[string]string{"llvm-objdump": "echo file format", "objdump": gnu}, "", "<gnu -d>"},
	} {
		install(t, c.tools)
		listing, err := Disassemble(t.Context(), "a.out", [][]byte{emptyELF()}, c.symbol)
		if err != nil {
			listing = []byte(err.Error())
		}
		if !strings.Contains(string(listing), c.want) {
			t.Errorf("got %q, want %q", listing, c.want)
		}
	}
}

func TestIsBinary(t *testing.T) {
	for text, want := range map[string]bool{string(emptyELF()): true, "\xcf\xfa\xed\xfe\x0c\x00\x00\x01": true, "ELF: add x1, x2, x3": false, "": false} {
		if Is([]byte(text)) != want {
			t.Errorf("IsBinary(%q) is not %v", text, want)
		}
	}
}
