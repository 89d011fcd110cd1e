package program_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/program"
)

// edges lists each block of a graph by its last line, with those of its successors.
func edges(p *program.Program, blocks []*program.Block) string {
	var words []string
	name := func(b *program.Block) int { return p.File.Statements[b.End-1].Line }
	for _, b := range blocks {
		word := fmt.Sprint(name(b))
		for _, to := range b.Succs {
			word += fmt.Sprint(">", name(to))
		}
		if b.Leaves {
			word += ">?"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestWhole(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a call ends a block", "main: call f|call f|ret|f: ret", "1>2 2>3 3 4"},
		{"after its delay slot", ".set noreorder|main: jal f|move $4,$5|jr $31|nop|f: jr $31|nop", "3>5 5 7"},
		{"a tail call", ".globl f,g|f: j g|.globl g|g: ret", "2>4 4"},
		{"out of the file", "f: beqz a0,elsewhere|jr t0", "1>2>? 2>?"},
		{"into the next function", ".globl f|f: li a0,1|.globl g|g: ret", "2>4 4"},
		{"but not past its end", ".globl f|f: li a0,1|.size f,4|.globl g|g: ret", "2>? 5"},
	} {
		p := load(t, c.source)
		if got := edges(p, p.Whole().Blocks); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestDetourLeavesTheFunctionsAlone(t *testing.T) {
	p := load(t, "main: call f|L: bnez a0,L|ret|f: ret")
	before, blocks := edges(p, p.Blocks), p.Whole().Blocks
	blocks[0].Detour(blocks[0].Target, blocks[3])
	if got := edges(p, blocks); got != "1>4 2>3>2 3 4>2" || edges(p, p.Blocks) != before {
		t.Errorf("got %s, and %s became %s", got, before, edges(p, p.Blocks))
	}
}
