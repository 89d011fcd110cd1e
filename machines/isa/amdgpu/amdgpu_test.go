package amdgpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

func usualMode(name string) Mode {
	return cmp.Or(TargetNamed(name).Mode(32), TargetNamed(name).Mode(64))
}

func decodeOnGPU(name, text string) (*Instruction, error) {
	syntax, err := grammar.Instruction(syntax.AMDGPU, text)
	if err != nil {
		return nil, err
	}
	return usualMode(name).Decode(syntax, false)
}

func TestGPUReadsAndWrites(t *testing.T) {
	names := func(accesses []isa.Access) (names []string) {
		for _, access := range accesses {
			names = append(names, open().Registers[access.Reg].Name)
		}
		return names
	}
	for _, c := range []struct{ gpu, text, want string }{
		{"gfx900", "v_fma_f64 v[0:1], -|v[2:3]|, neg(s[4:5]), 1.0 clamp mul:2", "[v[0:1]] ← [v[2:3] s[4:5] exec]"},
		{"gfx900", "V_MAC_F32 V0, V1, V[2]", "[v0] ← [v0 v1 v2 exec]"},
		{"gfx900", "v_add_u32 v0, v1, v2", "[v0] ← [v1 v2 exec]"},
		{"gfx803", "v_add_u32 v0, vcc, v1, v2", "[v0 vcc] ← [v1 v2 exec]"},
		{"gfx900", "v_cmpx_eq_u32_e32 vcc, 0, v1", "[vcc exec] ← [v1 exec]"},
		{"gfx1030", "v_cmpx_eq_u32_e32 0, v1", "[exec_lo] ← [v1 exec_lo]"},
		{"gfx900", "s_and_saveexec_b64 s[0:1], vcc", "[s[0:1] exec scc] ← [vcc exec]"},
		{"gfx900", "s_cmov_b32 s0, scc", "[s0] ← [s0 scc scc]"},
		{"gfx900", "s_add_u32 s4, s4, f@rel32@lo+4", "[s4 scc] ← [s4]"},
		{"gfx803", "ds_read_b32 v0, v1 offset:4", "[v0] ← [v1 m0 exec]"},
		{"gfx900", "ds_read_u16_d16_hi v0, v1", "[v0] ← [v0 v1 exec]"},
		{"gfx900", "v_mov_b32_sdwa v0, sext(v1) dst_sel:WORD_1 dst_unused:UNUSED_PAD", "[v0] ← [v1 exec]"},
		{"gfx900", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE", "[v0] ← [v0 v1 exec]"},
		{"gfx900", "buffer_atomic_add v0, off, [s0,s1,s2,s3], 0", "[] ← [v0 s0 s1 s2 s3 exec]"},
		{"gfx942", "buffer_atomic_add v0, off, s[0:3], 0 sc0", "[v0] ← [v0 s[0:3] exec]"},
		{"gfx90a", "v_accvgpr_write_b32 a16, v0", "[a16] ← [v0 exec]"},
		{"gfx1030", "image_load v0, [v4, v2], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D a16", "[v0] ← [v4 v2 s[0:7] exec_lo]"},
		{"gfx1100", "v_mov_b16 v0.h, v1.l", "[v0.h] ← [v1.l exec_lo]"},
		{"gfx1100", "v_dual_fmac_f32 v0, v1, v2 :: v_dual_cndmask_b32 v3, 0, v5", "[v0 v3] ← [v0 v1 v2 exec_lo v5 exec_lo vcc_lo]"},
	} {
		in, err := decodeOnGPU(c.gpu, c.text)
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
		} else if got := fmt.Sprint(names(in.Writes), " ← ", names(in.Reads)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestGPUErrors(t *testing.T) {
	for _, c := range []struct{ gpu, text, want string }{
		{"gfx900", "v_mvo_b32 v0, v1", `unknown instruction "v_mvo_b32"; did you mean v_mov_b32?`},
		{"gfx90a", "v_permlane32_swap_b32 v0, v1", "gfx90a has no v_permlane32_swap_b32; it is an instruction of gfx950"},
		{"gfx900", "v_mov_b32 v0", "v_mov_b32 takes 2 operands, not 1; "},
		{"gfx900", "v_mov_b32 v256, 0", "there is no register v256; "},
		{"gfx900", "global_load_dwordx2 v0, v[2:3], off", "global_load_dwordx2 does not take this as operand 1; it takes 2 vector registers"},
		{"gfx900", "global_load_dword v0, v[2:3], off ofset:4", `unknown modifier "ofset"; did you mean offset?`},
		{"gfx900", "global_load_dword v0, v[2:3], off glx", "global_load_dword takes 2 or 3 operands, not 4; did you mean glc?"},
		{"gfx900", "v_mov_b32 v[n], 0", "the register numbers in v[n] are not known constants; "},
		{"gfx900", "s_waitcnt vmcnt(n)", "what s_waitcnt waits for is not a known constant; "},
		{"gfx900", "s_nop n", "the length of this s_nop is not a known constant; "},
		{"gfx1100", "v_cmp_eq_u32 vcc, v0, v1", "this v_cmp_eq_u32 is written for a wave of 64 lanes, not 32; if all"},
		{"gfx1100", "v_dual_mov_b32 v0, v1", "dual issue takes two v_dual instructions, joined by ::; "},
	} {
		_, err := decodeOnGPU(c.gpu, c.text)
		if fault, ok := errors.AsType[*syntax.SpanError](err); !ok || !strings.HasPrefix(fault.Message+"; "+fault.Hint, c.want) {
			t.Errorf("%s: got %+v, want %s", c.text, fault, c.want)
		}
	}
}

func TestGPUWaits(t *testing.T) {
	for _, c := range []struct {
		gpu, text string
		want      []Wait
	}{
		{"gfx900", "s_waitcnt vmcnt(40) & lgkmcnt(0)", []Wait{{VMCnt, 40}, {LGKMCnt, 0}}},
		{"gfx900", "s_waitcnt 0x8f78", []Wait{{VMCnt, 40}}},
		{"gfx803", "s_waitcnt 0x007f", []Wait{{LGKMCnt, 0}}},
		{"gfx1100", "s_waitcnt 0xfc07", []Wait{{LGKMCnt, 0}}},
		{"gfx1100", "s_waitcnt_vscnt null, 3", []Wait{{VSCnt, 3}}},
		{"gfx1100", "s_waitcnt_depctr 0xfff", []Wait{{VAVdst, 0}}},
		{"gfx1200", "s_wait_storecnt_dscnt 0x201", []Wait{{VSCnt, 2}, {LGKMCnt, 1}}},
	} {
		if in, err := decodeOnGPU(c.gpu, c.text); err != nil || !slices.Equal(in.Awaits, c.want) {
			t.Errorf("%s on %s: got %+v, %v", c.text, c.gpu, in, err)
		}
	}
}

func TestGPUUnitRanges(t *testing.T) {
	forms := open()
	for names, want := range map[string]UnitRange{
		"v0 v255": {To: Vectors.To / 4}, "a0 a255": Accumulators, "s0 s105": Scalars, "vcc_lo vcc_hi": VCC,
		"exec_lo exec_hi": Exec, "m0 m0": M0, "scc flat_scratch_base_hi": Sources,
	} {
		first, last, _ := strings.Cut(names, " ")
		if got := (UnitRange{forms.Registers[forms.Names[first]].Units[0], slices.Max(forms.Registers[forms.Names[last]].Units) + 1}); got != want {
			t.Errorf("%s are %v, not %v", names, got, want)
		}
	}
	if forms.RegUnits != RegUnits {
		t.Errorf("there are %d units", forms.RegUnits)
	}
}

func TestOccupancy(t *testing.T) {
	for _, c := range []struct {
		gpu                         string
		scalar, vector, accumulator int
		want                        Occupancy
	}{
		{"gfx900", 10, 24, 0, Occupancy{Waves: 10, Most: 10}},
		{"gfx900", 10, 65, 0, Occupancy{3, 10, isa.VectorRegs}},
		{"gfx900", 96, 8, 0, Occupancy{7, 10, isa.GeneralRegs}},
		{"gfx908", 10, 64, 128, Occupancy{2, 10, isa.AccumulatorRegs}},
		{"gfx90a", 10, 64, 64, Occupancy{4, 8, isa.VectorRegs}},
		{"gfx1100", 106, 97, 0, Occupancy{12, 16, isa.VectorRegs}},
	} {
		if got := usualMode(c.gpu).Occupancy(c.scalar, c.vector, c.accumulator); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestDescribeGPUFile(t *testing.T) {
	const row = "\ts_endpgm // 000000000000: BF810000\n"
	for text, want := range map[string]File{
		"\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-\"\ns_endpgm\n":                                               {Target: "gfx90a", Line: 1, NoXNACK: true},
		".amdgcn_target \"amdgcn-amd-amdhsa--gfx10-3-generic\"\n.amdhsa_wavefront_size32\t0":                                       {Target: "gfx10-3-generic", Line: 1, Wave: 64},
		"s_endpgm\n.amdgpu_metadata\namdhsa.target:   amdgcn-amd-amdhsa--gfx1201\n    .wavefront_size: 32\n.end_amdgpu_metadata\n": {Target: "gfx1201", Line: 3, Wave: 32},
		"\nmy dir/k-gfx942.o:\tfile format elf64-amdgpu\n\n0000000000000000 <k>:\n" + row:                                          {Target: "gfx942", Line: 2},
		"\ngfxlib.o:\tfile format elf64-amdgpu\n\n0000000000000000 <k>:\n" + row:                                                   {},
		"s_and_saveexec_b64 s[0:1], s[2:3]\n":                                                                                      {Wave: 64},
		"s_endpgm\n.amdhsa_tg_split 1\n":                                                                                           {TGSplit: true},
		"s_endpgm\n.amdhsa_tg_split 1\n.amdhsa_tg_split 0\n":                                                                       {},
		"v_cmp_eq_u32_e64 s[0:1], v0, v1\n":                                                                                        {Wave: 64},
		"v_cndmask_b32 v0, v1, v2, vcc_lo\n":                                                                                       {Wave: 32},
	} {
		file, err := parse.Read("k.s", []byte(text), syntax.AMDGPU)
		if err != nil {
			t.Fatal(err)
		}
		if got := Describe(file); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func BenchmarkGPUDecode(b *testing.B) {
	gpu := usualMode("gfx942")
	syntax, _ := grammar.Instruction(syntax.AMDGPU, "global_load_dwordx4 v[4:7], v0, s[2:3] offset:64 sc0")
	for b.Loop() {
		if _, err := gpu.Decode(syntax, false); err != nil {
			b.Fatal(err)
		}
	}
}
