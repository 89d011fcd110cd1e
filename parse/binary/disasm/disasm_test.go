package disasm

import (
	"debug/elf"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/sim/simtest/judge"
)

var sets = []Set{X86, AArch64, RISCV}

// tools are how LLVM assembles and lists each set.
var tools = map[Set]struct{ triple, features string }{
	X86:     {"x86_64", "+64bit"},
	AArch64: {"aarch64", "+all"},
	RISCV:   {"riscv64", "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbs,+zicond,+zfh,+zcb,+zicbop,+zihintpause,+zihintntl,+zcmop"},
}

// row is a line of llvm-objdump's listing.
type row struct {
	address uint64
	code    []byte
	text    string // empty if it is unknown
}

// rows reads a listing. LLVM gives lock a line of its own.
func rows(set Set, listing string) (list []row) {
	for line := range strings.Lines(listing) {
		head, text, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		if len(fields) < 2 || !strings.HasSuffix(fields[0], ":") || strings.HasPrefix(text, ".") {
			continue
		}
		address, _ := strconv.ParseUint(strings.TrimSuffix(fields[0], ":"), 16, 64)
		words := strings.Fields(text)
		if note := slices.IndexFunc(words, func(word string) bool { return word[0] == '<' || word == "#" || word == "//" }); note >= 0 {
			words = words[:note]
		}
		r := row{address: address, text: strings.Join(words, " ")}
		for _, field := range fields[1:] {
			for word, _ := hex.DecodeString(field); len(word) > 0; word = word[:len(word)-1] {
				r.code = append(r.code, word[len(word)-1])
			}
		}
		if last := len(list) - 1; set == X86 && last >= 0 && list[last].text == "lock" && r.text != "" {
			list[last].code, list[last].text = append(list[last].code, r.code...), "lock "+r.text
		} else if r.code != nil {
			list = append(list, r)
		}
	}
	return list
}

func decode(set Set, text string) ([]*isa.Instruction, error) {
	in, err := grammar.Instruction(set.Syntax(), text)
	if err != nil {
		return nil, err
	}
	return machines.ArchOf(set.Syntax()).Open().Decode(in)
}

func TestTextIsLLVMsAndDecodes(t *testing.T) {
	answers := judge.For(t)
	for _, set := range sets {
		source, err := os.ReadFile("testdata/" + string(set) + ".s")
		if err != nil {
			t.Fatal(err)
		}
		command := fmt.Sprintf("llvm-mc-22 -filetype=obj -triple=%s -mattr=%s -o a.o && llvm-objdump-22 -d --mattr=%[2]s --adjust-vma=0x7f0012345ff0 a.o",
			tools[set].triple, tools[set].features)
		list := rows(set, answers.Shell(t, command, string(source), nil))
		if len(list) < strings.Count(string(source), "\n") {
			t.Fatalf("%s: only %d instructions are listed", set, len(list))
		}
		for _, r := range list {
			text, length, _ := Disassemble(set, r.address, append(r.code, 0xff, 0xff))
			if _, err := decode(set, text); text != r.text || length != len(r.code) || err != nil {
				t.Errorf("% x is %q of %d bytes (%v), want %q", r.code, text, length, err, r.text)
			}
			if text, _, ok := Disassemble(set, r.address, r.code[:len(r.code)-1]); ok {
				t.Errorf("%s, without its last byte, is %q", r.text, text)
			}
		}
	}
}

func TestWhatIsNoInstructionIsRefused(t *testing.T) {
	for set, codes := range map[Set][]string{
		X86:     {"", "\x06", "\x66\xc5\xf8\x77", "\xd5\x10\x01\xc0", strings.Repeat("\x66", 15) + "\x90"},
		AArch64: {"\xff\xff\xff\xff", "\x00\xfc\x40\x92"}, // the second is and, with an immediate of all ones
		RISCV:   {"\x1f\x00\x00\x00\x00\x00", "\xff\xff\xff\xff"},
		"mips":  {"\x00\x00\x00\x00"},
	} {
		for _, code := range codes {
			if text, _, ok := Disassemble(set, 0, []byte(code)); ok {
				t.Errorf("%s: % x is %q", set, code, text)
			}
		}
	}
}

func check(t *testing.T, set Set, code []byte) {
	text, length, ok := Disassemble(set, 0x1000, code)
	if !ok {
		return
	}
	if again, _, _ := Disassemble(set, 0x1000, code[:length]); length == 0 || again != text || strings.ContainsAny(text, "<@\t\n") {
		t.Fatalf("%s: % x is %q, and its first %d bytes are %q", set, code, text, length, again)
	}
}

func FuzzDisassemble(f *testing.F) {
	f.Add([]byte("\x62\xf2\x7d\x49\x90\x44\x88\x01"))
	f.Fuzz(func(t *testing.T, code []byte) {
		for _, set := range sets {
			check(t, set, code)
		}
	})
}

func TestRandomBytes(t *testing.T) {
	code := make([]byte, 100_000)
	rand.NewChaCha8([32]byte{}).Read(code)
	for _, set := range sets {
		for at := range code {
			check(t, set, code[at:])
		}
	}
}

// BenchmarkBytesToForms takes 100,000 instructions of this test's own code to their forms. Run
// it with -benchtime 1x, as the tables and the grammar's caches are cold only once.
func BenchmarkBytesToForms(b *testing.B) {
	self, _ := os.Executable()
	file, err := elf.Open(self)
	if err != nil || file.Machine != elf.EM_X86_64 {
		b.Skip("this program is not an x86-64 ELF file")
	}
	defer file.Close()
	code, _ := file.Section(".text").Data()
	texts := make([]string, 100_000)
	b.Run("text", func(b *testing.B) {
		for b.Loop() {
			for i, at := 0, 0; i < len(texts); {
				text, length, ok := Disassemble(X86, uint64(at), code[at:])
				if at += max(length, 1); ok && text != "int3" {
					texts[i], i = text, i+1
				}
			}
		}
	})
	b.Run("forms", func(b *testing.B) {
		for b.Loop() {
			for _, text := range texts {
				decode(X86, text)
			}
		}
	})
}
