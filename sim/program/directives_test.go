package program

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse"
)

// What lies in the way of the first region is either among its instructions, or an error.
func TestNoDirectiveInTheCodeIsSkipped(t *testing.T) {
	for source, want := range map[string]string{
		"L: inc %rax\n.frobnicate 4\njne L":                                        "2:1: unknown directive .frobnicate",
		"f: .prologue\ninc %rax\nret":                                              "1:4: unknown directive .prologue",
		"L: inc %rax\n.nops 8\njne L":                                              "2:1: .nops is not supported",
		"L: inc %rax\n.uleb128 144\njne L":                                         "2:1: an instruction given as raw bytes",
		"f: .byte 0x0f,0x31\ninc %rax\nret":                                        "1:4: an instruction given as raw bytes",
		"L: inc %rax\n1: .byte 0x0f,0x31\n2: jne L":                                "2:4: an instruction given as raw bytes",
		"f: .inst 0xd503245f\n.L1: ldr x0,[x0]\nret":                               "1:4: an instruction given as raw bytes",
		"top: inc %rax\nmid: .byte 0x0f,0x31\nnext: jne top":                       "2:6: an instruction given as raw bytes",
		"top: add x0,x0,1\nmid: .word 0xd503201f\nnext: cbnz x0,top":               "2:6: an instruction given as raw bytes",
		".type f,@function\nf: .byte 0x0f,0x31\nL: ret":                            "2:4: an instruction given as raw bytes",
		"f: inc %rax\ncall fail\ntext: .string \"x\"\ng: ret":                      "inc call ret",
		".set noreorder\nf: jr $ra\nnop\ntable: .word 1\ng: jr $ra":                "jr nop",
		"L: inc %rax\n.pushsection .text, 1\nneg %rax\n.popsection\njne L":         "inc jne",
		"L: inc %rax\n.pushsection .text, 1, \"ax\"\nneg %rax\n.popsection\njne L": "inc jne",
		".set COLD,1\nL: inc %rax\n.subsection COLD\nneg %rax\n.previous\njne L":   "inc jne",
		".set HOT,0\nL: inc %rax\n.subsection HOT\nneg %rax\njne L":                "inc neg jne",
		"L: inc %rax\n.text 2-1\nneg %rax\n.text\njne L":                           "inc jne",
		".code32\nL: inc %eax\njne L":                                              "2:4: this is 16-bit or 32-bit x86",
		"[bits 32]\nL: inc eax\njne L":                                             "2:4: this is 16-bit or 32-bit x86",
		".code32\nret\n.code64\nL: inc %rax\njne L":                                "inc jne",
		"L: inc %rax\n.subsection 1\nneg %rax\nret\n.previous\njne L":              "inc jne",
		"L: inc %rax\n.text 1\nneg %rax\nret\n.text\njne L":                        "inc jne",
		".section .data.hot,\"awx\"\nL: inc %rax\njne L":                           "inc jne",
		"L: inc %rax\n.p2align 4\n.cfi_def_cfa_offset 16\njne L":                   "inc jne",
		"f: inc %rax\nret\ntable: .long 1\ng: ret":                                 "inc ret",
		"f: .cpload $25\n.cprestore 16\njr $ra":                                    "lui addiu addu sw jr",
		".set noreorder\n.set push\n.set reorder\n.set pop\nL: bnez $t0,L\nnop":    "bnez nop",
	} {
		file, err := parse.Read("", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		p, _ := Load(file)
		regions, err := p.Regions("")
		if err != nil {
			t.Fatal(err)
		}
		path, err := p.Path(regions[0])
		if err != nil {
			if !strings.HasPrefix(err.Error(), ":"+want) {
				t.Errorf("%q: %v", source, err)
			}
			continue
		}
		var got []string
		for _, in := range path.Code {
			got = append(got, in.Syntax.Mnemonic)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %s, want %s", source, got, want)
		}
	}
}
