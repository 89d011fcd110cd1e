package program_test

import (
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
)

func TestABranchIsAsLongAsItsDistanceNeeds(t *testing.T) {
	for nops, want := range map[int]int{126: 2, 127: 6} {
		p := load(t, "L:|"+strings.Repeat("nop|", nops)+"jne L")
		regions, _ := p.Regions("")
		if got := pathOf(t, p, regions[0]).Code[nops].Size; got != want {
			t.Errorf("a branch back over %d bytes has %d, want %d", nops, got, want)
		}
	}
}

func TestVectorCodeOfUnsureGroupsIsPinned(t *testing.T) {
	const narrow, wide, add = "vsetvli t0,a0,e8,m1,ta,ma|", "vsetvli t0,a0,e8,m4,ta,ma|", "vadd.vv v8,v4,v4|"
	for source, want := range map[string]bool{
		add + "ret":                                             true,
		narrow + add + "ret":                                    false,
		narrow + "L: " + add + "bnez a1,L":                      false,
		narrow + "L: " + add + narrow + "bnez a1,L":             false,
		narrow + "L: " + add + wide + "bnez a1,L":               true,
		"L: " + add + narrow + "bnez a1,L":                      true,
		narrow + "beqz a1,L|" + wide + "L: beqz a2,M|M: " + add: true,
		narrow + "call g|" + add + "ret":                        true,
		"call g|" + narrow + "L: " + add + "bnez a1,L":          false,
	} {
		p, found := load(t, source), false
		for _, block := range p.Functions[0].Blocks {
			code, err := p.Instructions(block)
			if err != nil {
				t.Fatal(err)
			}
			for _, in := range code {
				if in.Opcode == "VADD_VV" {
					if found = true; in.Has(isa.SideEffects) != want {
						t.Errorf("%s: pinned is %v, want %v", source, !want, want)
					}
				}
			}
		}
		if !found {
			t.Errorf("%s: no vadd", source)
		}
	}
}
