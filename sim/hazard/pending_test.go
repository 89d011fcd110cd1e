package hazard

import (
	"strings"
	"testing"
)

const (
	loadV1   = "global_load_dword v1, v0, s[0:1]"
	loadV2   = "global_load_dword v2, v0, s[0:1]"
	storeV9  = "global_store_dword v0, v9, s[0:1]"
	useV1    = "v_not_b32 v3, v1"
	sampleV1 = "image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:1D"
	back     = "s_setpc_b64 s[30:31]"
	copyLDS  = "global_load_lds_dword v0, s[0:1]"
	readS4   = "v_add_f32 v0, s4, v0"
	expert   = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2"
)

var waitExamples = []example{
	// Uses of loaded registers.
	{missingWait, "gfx906", loadV1 + " / " + loadV2 + " / +s_waitcnt vmcnt(1) / " + useV1 + " / " + useV1},
	{"", "gfx906", loadV1 + " / " + loadV2 + " / s_waitcnt 0x0f71 / " + useV1},
	{missingWait, "gfx906", loadV1 + " / s_waitcnt 0x4f70 / +s_waitcnt vmcnt(0) / v_mov_b32 v1, 0"},
	{missingWait, "gfx906", loadV1 + " / s_cbranch_scc1 join / " + loadV2 + " / join: / s_waitcnt vmcnt(1) / +s_waitcnt vmcnt(0) / " + useV1},
	{missingWait, "gfx906", "top: / +s_waitcnt vmcnt(0) / " + useV1 + " / " + loadV1 + " / s_cbranch_scc1 top"},
	{missingWait, "gfx906", "s_load_dword s4, s[0:1] / s_load_dword s5, s[0:1] / s_waitcnt lgkmcnt(1) / +s_waitcnt lgkmcnt(0) / s_not_b32 s6, s4"},
	{missingWait, "gfx906", "flat_load_dword v1, v[4:5] / +s_waitcnt vmcnt(0) lgkmcnt(0) / " + useV1},
	{"", "gfx90a tgsplit=true", "flat_load_dword v1, v[4:5] / s_waitcnt vmcnt(0) / " + useV1},
	{"", "gfx906 xnack=false", loadV1 + " / " + storeV9 + " / s_waitcnt vmcnt(1) / " + useV1},
	{missingWait, "gfx1030", loadV1 + " / " + storeV9 + " / s_waitcnt vmcnt(1) / +s_waitcnt vmcnt(0) / " + useV1},
	{missingWait, "gfx1030", loadV1 + " / s_waitcnt_vmcnt s9, 0 / +s_waitcnt vmcnt(0) / " + useV1},
	{"", "gfx1030", "buffer_atomic_add v1, off, s[0:3], 0 / " + useV1},
	{missingWait, "gfx1030", "buffer_atomic_add v1, off, s[0:3], 0 glc / +s_waitcnt vmcnt(0) / " + useV1},
	{missingWait, "gfx1030", "ds_read_b32 v1, v0 / ds_read_b32 v2, v0 gds / s_waitcnt lgkmcnt(1) / +s_waitcnt lgkmcnt(0) / " + useV1},
	{missingWait, "gfx1200", "s_load_b32 s4, s[0:1], 0 / s_wait_dscnt 0 / +s_wait_kmcnt 0x0 / s_not_b32 s6, s4"},
	{"", "gfx1200", loadV1 + " / ds_load_b32 v2, v0 / s_wait_loadcnt_dscnt 0 / v_or_b32 v3, v1, v2"},
	{missingWait, "gfx1200", sampleV1 + " / s_wait_loadcnt 0 / +s_wait_samplecnt 0x0 / " + useV1},
	{missingWait, "gfx1200", "s_barrier_signal_isfirst -1 / +s_wait_kmcnt 0x0 / s_cselect_b32 s0, 1, 0"},
	{"", "gfx1200", "s_barrier_signal_isfirst -1 / s_barrier_wait -1 / s_cselect_b32 s0, 1, 0"},
	{"", "gfx1100", "lds_param_load v1, attr0.x / v_interp_p10_f32 v2, v1, v0, v1 wait_exp:0"},
	{missingWait, "gfx1100", "lds_param_load v1, attr0.x / +s_waitcnt expcnt(0) / " + useV1},
	{missingWait, "gfx1100", "global_load_d16_hi_b16 v1, v0, s[0:1] / +s_waitcnt vmcnt(0) / v_mov_b16 v1.l, 0"},

	// Two loads to one register.
	{missingWait, "gfx90a", "s_load_dword s7, s[0:1], 0 / +s_waitcnt lgkmcnt(0) / s_load_dword s7, s[0:1], 8"},
	{missingWait, "gfx1030", "ds_read_b32 v1, v0 / +s_waitcnt lgkmcnt(0) / " + loadV1},
	{missingWait, "gfx1030", "ds_read_b32 v1, v0 / +s_waitcnt lgkmcnt(0) / ds_read_b32 v1, v0 offset:4"},
	{"", "gfx1030", loadV1 + " / " + loadV1},
	{"", "gfx1030", "global_load_short_d16 v1, v0, s[0:1] / global_load_short_d16_hi v1, v0, s[0:1] / s_waitcnt_vmcnt null, 0 / " + useV1},
	{missingWait, "gfx1030", loadV1 + " / +s_waitcnt vmcnt(0) / global_load_dword v1, v1, s[0:1]"},
	{missingWait, "gfx1030", sampleV1 + " / +s_waitcnt vmcnt(0) / " + loadV1},
	{"", "gfx1100", sampleV1 + " / " + sampleV1},
	{missingWait, "gfx1150", sampleV1 + " / +s_waitcnt vmcnt(0) / " + sampleV1},
	{missingWait, "gfx1200", loadV1 + " / +s_wait_loadcnt 0x0 / " + loadV1},

	// Registers that are read late.
	{missingWait, "gfx600", "buffer_store_dword v1, v0, s[0:3], 0 offen / v_mov_b32 v0, 0 / +s_waitcnt expcnt(0) / v_mov_b32 v1, 0"},
	{"", "gfx700", "buffer_store_dword v1, v0, s[0:3], 0 offen / v_mov_b32 v1, 0"},
	{missingWait, "gfx1030", "exp param0 v1, v1, v1, v1 / exp param1 v2, v2, v2, v2 / " + useV1 + " / +s_waitcnt expcnt(1) / v_mov_b32 v1, 0"},
	{missingWait, "gfx1030", "exp pos0 v1, v1, v1, v1 / exp param1 v2, v2, v2, v2 / +s_waitcnt expcnt(0) / v_mov_b32 v1, 0"},
	{missingWait, "gfx1030", "exp mrt0 v1, v1, v1, v1 / +s_waitcnt expcnt(0) / s_mov_b32 exec_lo, -1"},
	{missingWait, "gfx700", "ds_write_b32 v0, v1 gds / +s_waitcnt expcnt(0) / v_mov_b32 v0, 0"},
	{missingWait, "gfx1250", storeV9 + " / " + loadV1 + " / +s_wait_xcnt 0x1 / v_mov_b32 v9, 0"},
	{"", "gfx1250", storeV9 + " / " + loadV1 + " / s_wait_loadcnt 0 / v_mov_b32 v9, 0"},
	{"", "gfx1250", storeV9 + " / global_load_b32 v9, v0, s[0:1]"},
	{missingWait, "gfx1250", "s_load_b32 s4, s[0:1], 0 / +s_wait_xcnt 0x0 / s_mov_b32 s0, 0"},
	{"", "gfx1250", "s_load_b32 s4, s[2:3], 0 / " + loadV1 + " / s_mov_b32 s2, 0"},
	{missingWait, "gfx1250", loadV1 + " / +s_wait_xcnt 0x0 / global_atomic_add_u32 v0, v2, s[0:1]"},
	{missingWait, "gfx1200", expert + " / v_mov_b32 v9, 0 / v_mov_b32 v8, 0 / +s_wait_alu depctr_va_vdst(1) / " + storeV9},
	{missingWait, "gfx1200", expert + " / " + storeV9 + " / +s_wait_alu depctr_vm_vsrc(0) / v_mov_b32 v9, 0"},
	{"", "gfx1200", "v_mov_b32 v9, 0 / " + storeV9 + " / v_mov_b32 v9, 0"},

	// Instructions that need a counter drained.
	{missingWait, "gfx906", "f: / " + loadV1 + " / ds_write_b32 v0, v2 / +s_waitcnt vmcnt(0) lgkmcnt(0) / " + back},
	{"", "gfx1030", "f: / " + storeV9 + " / " + back},
	{"", "gfx1200", "f: / global_inv scope:SCOPE_DEV / " + back},
	{missingWait, "gfx1030", loadV1 + " / +s_waitcnt vmcnt(0) / buffer_gl0_inv"},
	{missingWait, "gfx900", storeV9 + " / +s_waitcnt vmcnt(0) / s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)"},
	{"", "gfx900", storeV9 + " / s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)"},
	{missingWait, "gfx1030", "ds_gws_sema_v gds / +s_waitcnt lgkmcnt(0) / s_mov_b32 s0, 0"},
	{"missing-wait-barrier", "gfx908", loadV1 + " / +s_waitcnt vmcnt(0) / s_barrier"},
	{"", "gfx90a", loadV1 + " / s_barrier"},

	// Loads into LDS.
	{missingWait, "gfx942", copyLDS + " / s_barrier / +s_waitcnt vmcnt(0) / ds_read_b32 v1, v2"},
	{missingWait, "gfx942", copyLDS + " / " + copyLDS + " offset:256 / s_waitcnt vmcnt(1) / +s_waitcnt vmcnt(0) / ds_read_b32 v1, v2"},
	{"", "gfx942", copyLDS + " / s_movk_i32 m0, 256 / s_nop 0 / " + copyLDS + " / s_waitcnt vmcnt(1) / ds_read_b32 v1, v2"},
	{missingWait, "gfx1250", "global_load_async_to_lds_b32 v1, v[2:3], off / +s_wait_asynccnt 0x0 / ds_load_b32 v4, v1"},

	// gfx12's scalar registers.
	{sgprWait, "gfx1200", readS4 + " / s_mov_b32 s5, 0 / +s_wait_alu depctr_sa_sdst(0) / s_not_b32 s6, s5"},
	{"", "gfx1200", "s_mov_b32 s4, 0 / " + readS4},
	{"", "gfx1250", readS4 + " / s_mov_b32 s4, 0 / " + readS4},
	{sgprWait, "gfx1200", "top: / s_add_co_u32 s4, s6, 1 / +s_wait_alu depctr_sa_sdst(0) / " + readS4 + " / s_cbranch_scc1 top"},
	{sgprWait, "gfx1200", readS4 + " / v_readfirstlane_b32 s4, v1 / +s_wait_alu depctr_va_sdst(0) / " + readS4},
	{"", "gfx1200", readS4 + " / v_readfirstlane_b32 s4, v1 / s_not_b32 s6, s4 / " + readS4},
	{"", "gfx1200", readS4 + " / s_mov_b32 s4, 0 / s_load_b32 s9, s[0:1], 0 / " + readS4},
	{"", "gfx1200", readS4 + strings.Repeat(" / ds_nop", 4) + " / s_mov_b32 s4, 0 / " + readS4},
	{sgprWait, "gfx1201", "v_cndmask_b32 v0, v1, v2 / v_cmp_eq_u32 vcc_lo, v0, v1 / +s_wait_alu depctr_va_vcc(0) / v_cndmask_b32 v0, v1, v2"},
	{sgprWait, "gfx1200", "f: / s_mov_b32 s4, 0 / +s_wait_alu depctr_sa_sdst(0) / " + back},
	{sgprWait, "gfx1200", "s_swappc_b64 s[30:31], s[0:1] / s_mov_b32 s4, 0 / +s_wait_alu depctr_sa_sdst(0) / " + readS4},

	// Registers that are not the ones written.
	{"", "gfx1250", loadV1 + " / s_set_vgpr_msb 1 / " + useV1},
	{missingWait, "gfx1250", "ds_load_b128 v[254:257], v0 / s_set_vgpr_msb 1 / +s_wait_dscnt 0x0 / " + useV1},
	{missingWait, "gfx1250", "s_set_vgpr_msb 0x80 / ds_load_b32 v1, v0 / s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 0x8000 / +s_wait_dscnt 0x0 / " + useV1},
	{missingWait, "gfx1030", loadV2 + " / +s_waitcnt vmcnt(0) / v_movrels_b32 v0, v1"},
	{missingWait, "gfx906", loadV2 + " / s_set_gpr_idx_on s9, gpr_idx(SRC0) / +s_waitcnt vmcnt(0) / v_mov_b32 v0, v1"},
	{"", "gfx906", loadV2 + " / s_set_gpr_idx_on s9, gpr_idx(SRC0) / s_set_gpr_idx_off / v_mov_b32 v0, v1"},
	{"", "gfx1030", loadV2 + " / v_movrels_b32 v0, v1 / .Lfunc_end0:"},
}

func TestWaits(t *testing.T) {
	for _, e := range waitExamples {
		e.run(t, Options{})
	}
}

func TestACounterAtItsLimit(t *testing.T) {
	code := "ds_read_b32 v1, v0" + strings.Repeat(" / ds_write_b32 v0, v2", 15)
	example{missingWait, "gfx906", code + " / +s_waitcnt lgkmcnt(14) / " + useV1}.run(t, Options{})
	example{"", "gfx906", code + " / s_waitcnt lgkmcnt(15) / " + useV1}.run(t, Options{})
}

func TestWaitsStayOutOfClauses(t *testing.T) {
	const clause = "s_clause 1 / global_load_dword v4, v0, s[0:1] / "
	example{missingWait, "gfx1030", loadV1 + " / " + loadV2 + " / +s_waitcnt vmcnt(1) / " + clause + "global_load_dword v5, v1, s[0:1]"}.run(t, Options{})
	example{missingWait, "gfx1030", clause + "global_load_dword v5, v4, s[0:1]"}.run(t, Options{})
	example{missingWait, "gfx1030", clause + loadV1 + " / +s_waitcnt vmcnt(0) / " + useV1}.run(t, Options{})
}

func TestFunctions(t *testing.T) {
	const declared, subroutine = ".type f,@function / f: / ", "s_endpgm / f: / "
	for _, e := range []example{
		{missingWait, "gfx906", declared + "+s_waitcnt vmcnt(0) lgkmcnt(0) expcnt(0) / " + useV1 + " / " + back},
		{missingWait, "gfx1250", declared + "s_wait_loadcnt_dscnt 0 / +s_wait_kmcnt 0x0 / " + useV1 + " / " + back},
		{"", "gfx906", declared + useV1 + " / s_endpgm"},
		// The convention has the callee wait, after a tail call too.
		{"", "gfx906", loadV1 + " / s_swappc_b64 s[30:31], s[4:5] / " + useV1},
		{"", "gfx906", loadV1 + " / s_swappc_b64 s[30:31], 0 / " + useV1},
		{"", "gfx906", "f: / s_waitcnt 0 / " + loadV1 + " / s_setpc_b64 s[4:5]"},
		// A subroutine is followed, there and back.
		{missingWait, "gfx906", loadV1 + " / s_call_b64 s[4:5], f / " + subroutine + "+s_waitcnt vmcnt(0) / " + useV1 + " / s_setpc_b64 s[4:5]"},
		{missingWait, "gfx906", loadV1 + " / s_swappc_b64 s[4:5], s[6:7] / +s_waitcnt vmcnt(1) / " + useV1 + " / " + subroutine + loadV2 + " / s_setpc_b64 s[4:5]"},
		{"valu-sgpr-vmem", "gfx906", writesS2 + " / s_call_b64 s[4:5], f / " + subroutine + "+s_nop 3 / " + readsS2 + " / s_setpc_b64 s[4:5]"},
		{"valu-sgpr-vmem", "gfx906", "s_call_b64 s[4:5], f / +s_nop 3 / " + readsS2 + " / " + subroutine + writesS2 + " / s_setpc_b64 s[4:5]"},
		{missingWait, "gfx906", "f: / " + loadV1 + " / +s_waitcnt vmcnt(0) / s_setpc_b64 s[4:5]"},
		// So are a jump and a fall into what looks like another function.
		{missingWait, "gfx906", ".L0: / " + loadV1 + " / s_branch f / .globl f / f: / +s_waitcnt vmcnt(0) / " + useV1},
		{missingWait, "gfx906", "s_branch .L0 / .L0: / " + loadV1 + " / .p2align 6 / f: / +s_waitcnt vmcnt(0) / " + useV1},
		{"", "gfx906", "k: / " + loadV1 + " / .size k, 8 / " + declared + useV1},
		{"", "gfx906", "k: / " + loadV1 + " / .Lfunc_end0: / f: / " + useV1},
		// A trap may end a function, but code within one may follow it.
		{"", "gfx906", "k: / " + loadV1 + " / s_trap 2 / f: / " + useV1},
		{missingWait, "gfx906", "k: / " + loadV1 + " / s_trap 2 / +s_waitcnt vmcnt(0) / " + useV1},
	} {
		e.run(t, Options{})
	}
}

func TestBanksInDoubtAreRefused(t *testing.T) {
	text := "s_cbranch_scc1 join\ns_set_vgpr_msb 1\njoin:\nv_mov_b32 v0, 0\n" + useV1
	if _, err := Check(load(t, text), gpuOf(t, "gfx1250"), Options{}); err == nil || !strings.HasPrefix(err.Error(), "k.s:5:1: the paths") {
		t.Errorf("got %v", err)
	}
}

func TestAKernelThatEndsInATrapIsNotPartOfTheNextFunction(t *testing.T) {
	const listing = `
0000000000000000 <k>:
	v_not_b32_e32 v3, v1                  // 000000000000: 7E065701
	s_trap 2                              // 000000000004: BF920002
	s_nop 0                               // 000000000008: BF800000

000000000000000c <f>:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0) // 00000000000C: BF8C0000
	s_setpc_b64 s[30:31]                  // 000000000010: BE801D1E
`
	if got := check(t, gpuOf(t, "gfx906"), listing, Options{}); len(got) != 0 {
		t.Errorf("found %+v", got)
	}
}

func TestLongBranchInAListing(t *testing.T) {
	const listing = `
0000000000000000 <k>:
	v_not_b32_e32 v3, v1                  // 000000000000: 7E065701
	global_load_dword v1, v0, s[0:1]      // 000000000004: DC508000 01000000
	s_getpc_b64 s[4:5]                    // 00000000000C: BE841C00
	s_add_u32 s4, s4, lit(0xfffffff0)     // 000000000010: 8004FF04 FFFFFFF0
	s_addc_u32 s5, s5, lit(0xffffffff)    // 000000000018: 8205FF05 FFFFFFFF
	s_setpc_b64 s[4:5]                    // 000000000020: BE801D04
`
	if got := check(t, gpuOf(t, "gfx906"), listing, Options{}); len(got) != 1 || got[0].Consumer.Line != 3 {
		t.Errorf("found %+v", got)
	}
}
