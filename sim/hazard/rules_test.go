package hazard

import (
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/program"
)

// gpuOf loads a target, with settings after its name.
func gpuOf(t testing.TB, target string) *spec.GPU {
	t.Helper()
	words := strings.Fields(target)
	m, err := machines.Load(words[0], false)
	if err == nil {
		m, err = m.With(words[1:]...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m.Spec.(*spec.GPU)
}

func load(t testing.TB, text string) *program.Program {
	t.Helper()
	file, err := parse.Read("k.s", []byte(text), syntax.AMDGPU)
	if err != nil {
		t.Fatal(err)
	}
	p, err := program.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var (
	strict = Options{LongNops: true}
	// withoutCounters lets an example of another rule leave its loads unwaited for.
	withoutCounters = Options{Ignore: []string{missingWait, sgprWait}}
)

func check(t testing.TB, gpu *spec.GPU, text string, o Options) []Finding {
	t.Helper()
	findings, err := Check(load(t, text), gpu, o)
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func fix(t testing.TB, gpu *spec.GPU, text string, o Options) *Mended {
	t.Helper()
	mended, err := Fix(load(t, text), gpu, o)
	if err != nil {
		t.Fatal(err)
	}
	return mended
}

// example is code with " / " between its lines. Those that start with + are its fix. With
// no rule, it is a near miss.
type example struct{ rule, gpu, code string }

func (e example) texts() (broken, mended string) {
	for line := range strings.SplitSeq(e.code, " / ") {
		line, inserted := strings.CutPrefix(line, "+")
		if mended += line + "\n"; !inserted {
			broken += line + "\n"
		}
	}
	return broken, mended
}

func (e example) run(t *testing.T, o Options) {
	t.Run(e.rule+"/"+e.gpu, func(t *testing.T) {
		gpu := gpuOf(t, e.gpu)
		broken, mended := e.texts()
		findings := check(t, gpu, broken, o)
		if found := slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == e.rule || e.rule == "" }); found != (e.rule != "") {
			t.Errorf("in\n%sfound %+v", broken, findings)
		}
		got := fix(t, gpu, broken, o)
		if got.Text != mended {
			t.Errorf("mended as\n%swant\n%s", got.Text, mended)
		}
		if byHand := e.rule != "" && broken == mended; byHand != (len(got.Left) > 0) {
			t.Errorf("after the fix of\n%sthere is left %+v", broken, got.Left)
		}
		if again := fix(t, gpu, mended, o); again.Text != mended {
			t.Errorf("a second fix gives\n%s", again.Text)
		}
	})
}

const (
	cmpx9     = "v_cmpx_lt_i32 vcc, v8, v9"
	cmpx10    = "v_cmpx_lt_i32 v8, v9"
	dpp       = "v_max_f32 v6, v7, v6 row_ror:4"
	small908  = "v_mfma_i32_4x4x4i8 a[4:7], v8, v9, a[12:15]"
	large908  = "v_mfma_f32_32x32x8f16 a[16:31], v[8:9], v[10:11], a[32:47]"
	medium90a = "v_mfma_i32_16x16x16i8 v[20:23], v8, v9, v[24:27]"
	double90a = "v_mfma_f64_4x4x4f64 v[20:21], v[8:9], v[10:11], v[20:21]"
	xdl942    = "v_mfma_i32_32x32x16_i8 v[16:31], v[8:9], v[10:11], v[32:47]"
	single942 = "v_mfma_f32_16x16x4_f32 v[20:23], v8, v9, v[24:27]"
	wmma11    = "v_wmma_f32_16x16x16_bf16 v[8:15], v[16:23], v[24:31], v[8:15]"
	wmma1250  = "v_wmma_f32_16x16x32_bf16 v[8:15], v[16:23], v[24:31], v[8:15]"
	vop       = "v_not_b32 v99, v98"
	noVALU    = "s_waitcnt_depctr depctr_va_vdst(0)"
)

var examples = []example{
	{"smem-soft-clause", "gfx906", "s_load_dwordx2 s[8:9], s[2:3], 0 / +s_nop 0 / s_load_dwordx2 s[2:3], s[0:1], 8"},
	{"", "gfx906 xnack=false", "s_load_dwordx2 s[8:9], s[2:3], 0 / s_load_dwordx2 s[2:3], s[0:1], 8"},
	{"vmem-soft-clause", "gfx90a", "global_load_dword v3, v[0:1], off / +s_nop 0 / global_store_dword v[0:1], v2, off"},
	{"", "gfx90a", "global_store_dword v[0:1], v2, off / global_load_dword v0, v[0:1], off"},
	{"valu-sgpr-smrd", "tahiti", "v_readlane_b32 s3, v0, 1 / s_mov_b32 s9, 0 / +s_nop 2 / s_load_dword s0, s[2:3], 1"},
	{"salu-sgpr-buffer-smrd", "gfx601", "s_movk_i32 s10, 64 / +s_nop 3 / s_buffer_load_dword s0, s[8:11], 1"},
	{"valu-sgpr-vmem", "gfx90c", cmpx9 + " / s_nop 1 / +s_nop 2 / global_store_dword v[0:1], v2, off"},
	{"", "gfx700", cmpx9 + " / flat_store_dword v[0:1], v2"},
	{"vgpr-write-dpp", "fiji", "v_mov_b32 v7, 1 / +s_nop 1 / " + dpp},
	{"valu-exec-dpp", "gfx900", cmpx9 + " / +s_nop 4 / " + dpp},
	{"valu-vcc-div-fmas", "gfx700", "v_add_i32 v0, vcc, v1, v2 / +s_nop 3 / v_div_fmas_f32 v3, v4, v5, v6"},
	{"valu-sgpr-lane-select", "gfx906", "v_readlane_b32 s1, v0, 0 / +s_nop 3 / v_writelane_b32 v2, 5, s1"},
	{"setreg-getreg", "gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s0 / +s_nop 1 / s_getreg_b32 s1, 0x1801"},
	{"setreg-setreg", "gfx700", "s_setreg_b32 hwreg(3), s0 / +s_nop 0 / s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0"},
	{"setreg-setreg", "gfx803", "s_setreg_b32 hwreg(3), s0 / +s_nop 1 / s_setreg_imm32_b32 hwreg(3), 1"},
	{"setreg-trapsts-rfe", "gfx900", "s_setreg_b32 hwreg(HW_REG_TRAPSTS), ttmp2 / +s_nop 0 / s_rfe_b64 ttmp[0:1]"},
	{"wide-store-data-overwrite", "gfx900", "scratch_store_dwordx3 off, v[4:6], s0 / +s_nop 0 / v_mov_b32 v6, 0"},
	{"wide-store-data-overwrite", "gfx942", "global_atomic_cmpswap_x2 v[0:1], a[4:7], off / +s_nop 1 / v_accvgpr_write a4, 0"},
	{"", "gfx942", "buffer_store_dwordx4 v[4:7], v0, s[0:3], s4 offen / v_mov_b32 v6, 0"},
	{"m0-movrel-interp", "gfx900", "s_add_u32 m0, m0, 1 / +s_nop 0 / s_movreld_b32 s4, s1"},
	{"m0-sendmsg-gds", "gfx803", "s_mov_b32 m0, 0 / +s_nop 0 / ds_gws_barrier v0 gds"},
	{"m0-lds-dma", "gfx950", "s_mov_b32 m0, 0 / +s_nop 0 / buffer_load_dwordx4 v0, s[0:3], 0 offen lds"},
	{"m0-lds-direct", "gfx908", "s_mov_b32 m0, 0 / +s_nop 0 / v_add_f32 v0, lds_direct, v1"},
	{"trans-forwarding", "gfx942", "v_sin_f32 v0, v1 / +s_nop 0 / v_fmac_f32 v0, v2, v3"},
	{"", "gfx942", "v_sin_f32 v0, v1 / v_cos_f32 v0, v0"},
	{"dst-sel-forwarding", "gfx942", "v_mov_b32 v0, v1 dst_sel:BYTE_2 / +s_nop 0 / v_mov_b32 v0, 0"},
	{"dst-sel-forwarding", "gfx942", "v_cvt_pk_fp8_f32 v0, v1, v2 op_sel:[0,0,1] / +s_nop 0 / v_not_b32 v3, v0"},
	{"", "gfx942", "v_pk_mul_f32 v[0:1], v[2:3], v[4:5] op_sel_hi:[0,1] / v_not_b32 v3, v0"},
	{"valu-sgpr-valu", "gfx950", "v_cmp_eq_u32 s[2:3], v0, v1 / +s_nop 1 / v_cndmask_b32 v0, 0, 1, s[2:3]"},
	{"valu-exec-lane-op", "gfx942", cmpx9 + " / +s_nop 3 / v_readlane_b32 s0, v0, 0"},
	{"valu-vgpr-readlane", "gfx942", vop + " / +s_nop 0 / v_readfirstlane_b32 s0, v99"},
	{"valu-vgpr-permlane-swap", "gfx950", vop + " / +s_nop 1 / v_permlane16_swap_b32 v99, v0"},
	{"vcmpx-permlane-swap", "gfx950", cmpx9 + " / +s_nop 3 / v_permlane16_swap_b32 v1, v0"},
	{"stale-vccz", "gfx700", "s_load_dword s0, s[2:3], 0 / v_cmp_eq_u32 vcc, v0, v1 / +s_waitcnt lgkmcnt(0) / +s_mov_b64 vcc, vcc / s_cbranch_vccz x / x:"},
	{"stale-vccz", "gfx600", "v_cmp_eq_u32 vcc, v0, v1 / s_load_dword s0, s[2:3], 0 / s_waitcnt lgkmcnt(0) / +s_mov_b64 vcc, vcc / s_cbranch_vccz x / x:"},
	{"", "gfx700", "s_load_dword s0, s[2:3], 0 / s_waitcnt lgkmcnt(0) / v_cmp_eq_u32 vcc, v0, v1 / s_cbranch_vccz x / x:"},
	{"stale-vccz", "gfx906", "s_mov_b32 vcc_lo, 1 / s_mov_b32 vcc_hi, 0 / +s_mov_b64 vcc, vcc / s_cbranch_vccnz x / x:"},
	{"", "gfx1030 wave=64", "s_mov_b32 vcc_lo, 1 / s_cbranch_vccnz x / x:"},
	{"gds-endpgm", "gfx900", "ds_ordered_count v0, v1 gds / s_waitcnt lgkmcnt(0) / +s_nop 0 / s_endpgm"},
	{"dst-sel-forwarding", "gfx950", "v_cvt_scalef32_sr_pk_fp4_f16 v0, v1, v2, v3 / +s_nop 0 / v_not_b32 v4, v0"},
	{"dst-sel-forwarding", "gfx950", "v_cvt_scalef32_pk_fp4_f16 v0, v1, v2 op_sel:[0,0,1,0] / +s_nop 0 / v_not_b32 v4, v0"},
	{"", "gfx950", "v_cvt_scalef32_pk_fp4_f16 v0, v1, v2 / v_not_b32 v4, v0"},
	{"shift64-high-reg", "gfx90a", "v_lshrrev_b64 v[0:1], v15, v[2:3]"},
	{"", "gfx90a", "v_lshrrev_b64 v[0:1], v15, v[2:3] / v_mov_b32 v16, 0"},

	{"valu-exec-mfma", "gfx908", cmpx9 + " / +s_nop 3 / v_accvgpr_write_b32 a16, 0"},
	{"valu-exec-mfma", "gfx90a", cmpx9 + " / +s_nop 3 / " + medium90a},
	{"valu-vgpr-mfma", "gfx908", "v_mov_b32 v9, 0 / +s_nop 1 / " + small908},
	{"valu-vgpr-mfma", "gfx942", "v_mov_b32 v47, 0 / +s_nop 1 / " + xdl942},
	{"mfma-write-mfma-src-c-same", "gfx90a", double90a + " / +s_nop 3 / " + double90a},
	{"mfma-write-mfma-src-c-overlap", "gfx942", xdl942 + " / +s_nop 8 / " + single942},
	{"mfma-write-mfma-src-c-overlap", "gfx950", xdl942 + " / +s_nop 9 / " + single942},
	{"mfma-write-mfma-src-ab", "gfx908", small908 + " / +s_nop 3 / v_mfma_i32_4x4x4i8 a[0:3], a5, v9, 0"},
	{"mfma-write-mfma-src-ab", "gfx942", single942 + " / +s_nop 9 / v_smfmac_i32_16x16x64_i8 a[0:3], v[0:1], v[4:7], v21"},
	{"mfma-write-valu-read", "gfx90a", medium90a + " / +s_nop 10 / v_not_b32 v0, v23"},
	{"mfma-write-valu-read", "gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:11], v[12:15], 0 cbsz:4 blgp:4 / +s_nop 7 / v_not_b32 v4, v0"},
	{"mfma-write-valu-read", "gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:15], v[16:23], 0 cbsz:2 blgp:4 / +s_nop 7 / v_not_b32 v4, v0"},
	{"mfma-write-valu-read", "gfx942", single942 + " / v_mfma_i32_4x4x4_16b_i8 v[20:23], v8, v9, v[20:23] / +s_nop 4 / v_not_b32 v0, v23"},
	{"mfma-write-valu-read", "gfx942", xdl942 + " / v_mfma_i32_4x4x4_16b_i8 v[16:19], v8, v9, 0 / +s_nop 9 / v_pk_mov_b32 v[0:1], v[18:19], v[20:21]"},
	{"mfma-write-mem-read", "gfx90a", double90a + " / +s_nop 8 / ds_write_b64 v0, v[20:21]"},
	{"mfma-write-overwrite", "gfx942", single942 + " / +s_nop 9 / ds_read_b32 v22, v0"},
	{"mfma-src-c-overwrite", "gfx942", xdl942 + " / +s_nop 6 / v_mov_b32 v40, 0"},
	{"", "gfx942", single942 + " / v_mov_b32 v24, 0"},
	{"dot-write-read", "gfx90a", "v_dot2c_f32_f16 v0, v1, v2 / v_dot2c_f32_f16 v0, v3, v4 / +s_nop 2 / v_not_b32 v5, v0"},
	{"dot-write-overwrite", "gfx90a", "v_dot8_u32_u4 v0, v1, v2, 0 / +s_nop 2 / v_dot4_u32_u8 v0, v1, v2, 0"},
	{"dgemm-fma-f64", "gfx90a", double90a + " / +s_nop 1 / v_fmac_f64 v[0:1], v[2:3], v[4:5]"},
	{"valu-dgemm-mem", "gfx90a", vop + " / " + double90a + " / +s_nop 0 / ds_write_b32 v0, v99"},
	{"mfma-write-accvgpr-read", "gfx908", large908 + " / " + small908 + " / +s_nop 15 / +s_nop 0 / v_accvgpr_read_b32 v0, a16"},
	{"mfma-write-accvgpr-write", "gfx908", large908 + " / +s_nop 14 / v_accvgpr_write_b32 a31, 0"},
	{"mfma-src-c-accvgpr-write", "gfx908", large908 + " / +s_nop 12 / v_accvgpr_write_b32 a32, 0"},
	{"accvgpr-write-mfma-src-c", "gfx908", "v_accvgpr_write_b32 a15, 0 / +s_nop 0 / " + small908},
	{"accvgpr-write-mfma-src-ab", "gfx908", "v_accvgpr_write_b32 a9, 0 / +s_nop 2 / v_mfma_i32_4x4x4i8 a[0:3], v0, a9, 0"},
	{"accvgpr-write-accvgpr-read", "gfx908", "v_accvgpr_write acc9, 0 / +s_nop 2 / v_accvgpr_read v0, a[9]"},
	{"accvgpr-read-mem", "gfx908", "v_accvgpr_read_b32 v0, a9 / +s_nop 1 / ds_read_b32 v1, v0"},
	{"valu-accvgpr-mem", "gfx908", vop + " / v_accvgpr_write_b32 a0, 0 / +s_nop 0 / ds_read_b32 v1, v99"},

	{"nsa-vmem", "gfx1010", "image_sample_d v0, [v1, v3, v5, v7, v9, v11], s[0:7], s[8:11] dmask:1 dim:2D / +s_nop 0 / buffer_store_short v20, off, s[0:3], 0 offset:2"},
	{"fp-atomic-denorm-mode", "gfx1032", "buffer_atomic_fmin v0, off, s[0:3], 0 / s_mov_b32 s9, 0 / +s_nop 1 / s_denorm_mode 3"},
	{"vcmpx-permlane", "gfx1101", cmpx10 + " / v_nop / +v_mov_b32_e32 v5, v5 / v_permlane64_b32 v4, v5"},
	{"", "gfx1030", cmpx10 + " / v_permlane16_b32 v4, v5, 0, 0"},
	{"vmem-sgpr-scalar-overwrite", "gfx1012", "global_load_dword v0, v1, s[2:3] / +s_waitcnt_depctr depctr_vm_vsrc(0) / s_add_u32 s2, s2, 4"},
	{"smem-sgpr-valu-overwrite", "gfx1010", "s_load_dword s0, vcc, 0 / +s_mov_b32 null, 0 / v_cmp_eq_u32 vcc_lo, v0, v1"},
	{"exec-read-valu-overwrite", "gfx1010", "s_and_b32 s0, exec_lo, s1 / +s_waitcnt_depctr depctr_sa_sdst(0) / " + cmpx10},
	{"lds-branch-vmem", "gfx1010", "ds_read_b32 v0, v1 / s_cbranch_scc0 done / done: / +s_waitcnt_vscnt null, 0x0 / global_store_dword v[2:3], v4, off"},
	{"lds-direct-valu", "gfx1100", vop + " / v_nop / lds_param_load v98, attr1.y wait_vdst:2"},
	{"lds-direct-valu", "gfx1200", vop + " / v_rcp_f32 v0, v1 / ds_direct_load v99 wait_va_vdst:1 wait_vm_vsrc:1"},
	{"", "gfx1100", vop + " / v_nop / lds_param_load v98, attr1.y wait_vdst:1"},
	{"lds-direct-vmem", "gfx1100", "ds_store_b32 v0, v1 / +s_waitcnt_depctr depctr_vm_vsrc(0) / lds_direct_load v0"},
	{"lds-direct-vmem", "gfx1200", "ds_store_b32 v0, v1 / ds_direct_load v0 wait_va_vdst:15 wait_vm_vsrc:1"},
	{"", "gfx1200", "ds_store_b32 v0, v1 / ds_direct_load v0 wait_va_vdst:15 wait_vm_vsrc:0"},
	{"valu-partial-forwarding", "gfx1100 wave=64", vop + " / s_not_b64 exec, exec / v_mov_b32 v1, 0 / +" + noVALU + " / v_or_b32 v2, v1, v99"},
	{"", "gfx1100", vop + " / s_not_b32 exec_lo, exec_lo / v_mov_b32 v1, 0 / v_or_b32 v2, v1, v99"},
	{"trans-use", "gfx1102", "v_log_f16 v0.h, v1.l / v_add_f16 v2.l, v0.l, v1.l / +" + noVALU + " / s_delay_alu instid0(VALU_DEP_1) / v_not_b32 v2, v0"},
	{"valu-mask-write", "gfx1150 wave=64", "v_cndmask_b32 v0, 0, 1, s[2:3] / s_mov_b32 s3, 0 / +s_waitcnt_depctr depctr_sa_sdst(0) / s_mov_b32 s4, s3"},
	{"valu-mask-write", "gfx1100 wave=64", "v_div_fmas_f32 v0, v1, v2, v3 / v_cndmask_b32 v0, 0, 1, s[2:3] / s_mov_b32 s3, 0 / v_cmp_eq_u32 vcc, v0, v1 / +s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vcc(0)"},
	{"wmma-wmma", "gfx1151", wmma11 + " / +v_nop / v_wmma_f32_16x16x16_bf16 v[0:7], v[16:23], v[8:15], v[0:7]"},
	{"export-priority", "gfx1151", "+s_setprio 2 / exp mrtz v0, off, off, off / exp mrt1 v0, v1, off, off done / +s_setprio 0 / +s_nop 0 / +s_nop 0 / s_endpgm"},
	{"export-priority", "gfx1150", "s_setprio 1 / exp mrt0 v0, off, off, off done / s_setprio 0 / s_endpgm"},
	{"trans-coexec", "gfx1250", "v_rsq_f32 v0, v1 / +v_nop / v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, 0"},
	{"wmma-coexec-wmma", "gfx1250", wmma1250 + " / " + vop + " / +v_nop / +v_nop / +v_nop / +v_nop / v_wmma_f32_16x16x32_bf16 v[0:7], v[16:23], v[8:15], 0"},
	{"wmma-coexec-valu", "gfx1250", wmma1250 + " / s_nop 99 / " + vop + " / " + vop + " / +v_nop / +v_nop / v_mov_b32 v31, 0"},
	{"", "gfx1250", wmma1250 + " / v_rcp_f32 v31, v0"},
	{"vcmpx-permlane", "gfx1250", "s_set_vgpr_msb 0x40 / " + cmpx10 + " / v_permlane16_b32 v4, v5, 0, 0"},
	{"dealloc-vgprs-nop", "gfx1100", "+s_nop 0 / s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) / s_endpgm"},
	{"", "gfx1250", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) / s_endpgm"},
	{"", "gfx1201", "v_mov_b16_e32 v9.h, v9.l / v_cndmask_b16 v0.l, v1.h, v2.l, s0"},
	{"getreg-wait-idle", "gfx1250", "+s_wait_alu depctr_hold_cnt(0) depctr_sa_sdst(0) depctr_va_vdst(0) depctr_va_sdst(0) depctr_va_ssrc(0) depctr_va_vcc(0) depctr_vm_vsrc(0) / s_getreg_b32 s0, hwreg(HW_REG_WAVE_EXCP_FLAG_USER)"},
	{"", "gfx1250", "s_wait_alu 0 / s_getreg_b32 s0, hwreg(HW_REG_STATE_PRIV)"},
	{"ds-async-barrier-arrive", "gfx1250", "s_wait_alu 0xffe3 / ds_atomic_async_barrier_arrive_b64 v0 offset:8 / +s_wait_alu depctr_vm_vsrc(0)"},
	{"scratch-base-forwarding", "gfx1250", "s_mov_b64 s[102:103], 0 / +s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0) / v_mov_b32 v0, src_flat_scratch_base_hi"},
	{"setreg-mode-vnop", "gfx1250", "v_nop / +v_nop / s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 1), 1"},
}

func TestRules(t *testing.T) {
	for _, e := range examples {
		e.run(t, withoutCounters)
	}
	for _, e := range examples {
		if rules := newGraph(gpuOf(t, e.gpu)).rules; rules[len(rules)-1].bit == 0 {
			t.Fatalf("%s has more rules than a ruleSet has bits", e.gpu)
		}
	}
	for _, name := range Rules() {
		if !slices.ContainsFunc(slices.Concat(examples, waitExamples), func(e example) bool { return e.rule == name }) && name != longNop {
			t.Errorf("%s has no example", name)
		}
	}
}

func TestPaths(t *testing.T) {
	const write, read = "v_readfirstlane_b32 s2, v0", "global_load_dword v1, v0, s[2:3]"
	for _, code := range []string{
		write + " / s_cbranch_vccz far / s_nop 3 / s_branch join / far: / s_mov_b32 s9, 0 / join: / +s_nop 2 / " + read,
		"top: / +s_nop 3 / " + read + " / s_nop 7 / " + write + " / s_cbranch_scc1 top",
		write + " / s_mov_b32 s2, 0 / +s_nop 3 / " + read,
		write + " / +s_nop 4 / " + read + " / s_mov_b32 s9, 0 / " + read,
		// The fix at the foot of the loop covers the back edge too.
		"top: / " + read + " / " + write + " / +s_nop 4 / global_store_dword v0, v2, s[2:3] / s_cbranch_scc1 top",
		"k: / s_branch .L1 / .L1: / " + write + " / unnamed: / +s_nop 4 / " + read,
		write + " / s_getpc_b64 s[8:9] / .Lpost: / s_add_u32 s8, s8, (.Lfar-.Lpost)&4294967295 / s_addc_u32 s9, s9, (.Lfar-.Lpost)>>32 / " +
			"s_setpc_b64 s[8:9] / s_endpgm / .Lfar: / +s_nop 0 / " + read,
		".set base, 2 / v_readfirstlane_b32 s[base+1], v0 / +s_nop 4 / global_load_dword v1, v0, s[base:base+1]",
	} {
		example{"valu-sgpr-vmem", "gfx900", code}.run(t, withoutCounters)
	}
	example{"", "gfx900", write + " / s_endpgm / other: / " + read}.run(t, withoutCounters)
	// The hardware reads three bits of an s_nop on gfx6.
	example{"valu-sgpr-smrd", "gfx600", write + " / s_nop 8 / +s_nop 2 / s_load_dword s0, s[2:3], 0"}.run(t, withoutCounters)
}
