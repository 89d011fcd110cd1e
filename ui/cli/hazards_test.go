package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runHazards runs the command on a file called k.s, and returns all that it prints.
func runHazards(t *testing.T, text string, flags ...string) (printed string, status int) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("k.s", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	os.Stdout, os.Stderr = out, out
	status = Main(append([]string{"hazards", "k.s"}, flags...))
	data, err := os.ReadFile(out.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(data), status
}

func TestHazards(t *testing.T) {
	const (
		broken   = "v_readfirstlane_b32 s2, v0\ns_nop 1\nglobal_load_dword v1, v0, s[2:3]\n"
		clause   = "s_load_dword s0, s[2:3], 0\ns_load_dword s2, s[4:5], 0\n"
		misread  = "\tv_cmp_lt_i32_e32 vcc_lo, 3, v2 // 000000000030: 7C820483\n\ts_and_saveexec_b64 s[2:3], vcc // 000000000034: BE82216A\n"
		unwaited = "global_load_dword v4, v[2:3], off\nv_not_b32 v5, v4\n"
		mask     = "v_cndmask_b32 v0, 0, 1, s[2:3]\ns_mov_b32 s2, 0\n"
	)
	target := func(id string) string { return `.amdgcn_target "amdgcn-amd-amdhsa--` + id + "\"\n" }
	for _, c := range []struct {
		text, flags string
		status      int
		want        string
	}{
		{broken, "--cpu gfx900", 1, `k.s:3:27: error: a vector memory instruction must wait to read a scalar register, or EXEC, that a VALU instruction wrote [valu-sgpr-vmem]
  global_load_dword v1, v0, s[2:3]
                            ^
k.s:1:1: note: the hazard on s2 starts here
  v_readfirstlane_b32 s2, v0
  ^
  wait states: 5 needed, 2 present
  fix: insert ` + "`s_nop 2`" + ` before line 3

k.s: 1 hazard (gfx900, wave64)
`},
		{broken, "--cpu gfx900 --format json", 1, `"register":"s2","needed":5,"present":2`},
		{broken, "--cpu gfx900 --fix", 0, "s_nop 1\ns_nop 2\nglobal_load_dword v1, v0, s[2:3]\nk.s: inserted 1 instruction, no hazards left"},
		{broken, "--cpu gfx1030", 0, "k.s: no hazards (gfx1030, wave32)"},
		{broken, "", 2, "k.s does not name its target"},
		{broken, "--cpu gfx900 --wave 32", 2, "a wave on gfx900 has 64 lanes"},
		{target("gfx90a") + clause, "", 1, "[smem-soft-clause]"},
		{target("gfx90a:xnack-") + clause, "", 0, "no hazards"},
		{target("gfx1100") + mask, "", 1, "(gfx1100, wave64)"},
		{target("gfx999") + clause, "", 2, "k.s:1: LLVM 22 has no target gfx999"},
		{"v_lshlrev_b64 v[0:1], v7, v[2:3]\n", "--cpu gfx90a --fix", 1, "fix by hand: copy the amount from v7"},
		{unwaited, "--cpu gfx90a", 1, "[missing-wait]"},
		{unwaited, "--cpu gfx90a --fix", 0, "off\ns_waitcnt vmcnt(0)\nv_not_b32"},
		{broken + unwaited, "--cpu gfx900 --ignore missing-wait --ignore valu-sgpr-vmem", 0, "no hazards"},
		{unwaited, "--cpu gfx90a --ignore missing", 2, `no rule "missing"` + "\nthe rules are accvgpr-read-mem, "},
		{"s_nop 3\ns_endpgm\n", "--cpu gfx90a --strict", 1, "[long-nop]"},
		{"s_nop 3\ns_endpgm\n", "--cpu gfx90a --strict --ignore long-nop", 0, "no hazards"},
		{"s_branch nowhere\n", "--cpu gfx90a --fix", 2, "k.s:1:1: there is no label nowhere"},
		{misread, "--cpu gfx1100", 2, "--mattr=+wavefrontsize64"},
		{misread, "--cpu gfx1100 --wave 32", 0, "no hazards"},
		{"addq %rax, %rbx\n", "", 2, "k.s is x86-64 code"},
	} {
		if got, status := runHazards(t, c.text, strings.Fields(c.flags)...); status != c.status || !strings.Contains(got, c.want) {
			t.Errorf("%s with %q exits %d, printing\n%s\nwant %d and\n%s", c.text, c.flags, status, got, c.status, c.want)
		}
	}
}
