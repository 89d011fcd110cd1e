package binary

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/simtest/judge"
)

func TestGPUCodeIsFoundWithItsTarget(t *testing.T) {
	answers := judge.For(t)
	const objects = "for g in gfx90a gfx1100; do echo 'k: s_endpgm' | llvm-mc-22 -triple amdgcn-amd-amdhsa -mcpu=$g -mattr=$([ $g = gfx90a ] && echo -xnack) -filetype=obj -o $g; done; "
	const bundle = objects + "clang-offload-bundler-22 -type=o -targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a,hipv4-amdgcn-amd-amdhsa--gfx1100 " +
		"-input=/dev/null -input=gfx90a -input=gfx1100 -output=bundle "
	host := answers.Shell(t, bundle+`&& printf 'ret\n.section .hip_fatbin\n.incbin "bundle"\n.balign 4096\n.incbin "bundle"\n' | as -o a.o && cat a.o`, "", nil)
	plain, packed := answers.Shell(t, bundle+"&& cat bundle", "", nil), answers.Shell(t, bundle+"-compress && cat bundle", "", nil)
	for _, c := range []struct {
		contents string
		wish     Wish
		want     string
	}{
		{answers.Shell(t, objects+"cat gfx90a", "", nil), Wish{}, "[gfx90a:xnack-]"},
		{plain, Wish{}, "several GPUs: gfx1100, gfx90a"},
		{plain, Wish{CPU: "gfx1100"}, "[gfx1100]"},
		{plain[:len(plain)-9], Wish{CPU: "gfx1100"}, "cut short"},
		{packed, Wish{CPU: "gfx1100"}, "[gfx1100]"},
		{packed[:len(packed)-9], Wish{}, "cut short"},
		{host, Wish{}, "[] <nil>"},
		{host, Wish{GPU: true, CPU: "gfx1100"}, "[gfx1100 gfx1100]"},
	} {
		files, err := Outside("a", []byte(c.contents), c.wish)
		var targets []string
		for _, file := range files {
			target, _ := gpuTarget(file)
			targets = append(targets, target)
		}
		if got := fmt.Sprint(targets, err); !strings.Contains(got, c.want) || !Is([]byte(c.contents)) {
			t.Errorf("%+v: got %s, want %s", c.wish, got, c.want)
		}
	}
}

func FuzzBundle(f *testing.F) {
	f.Add([]byte(bundleMagic + "\x01" + strings.Repeat("\x00", 31)))
	f.Add([]byte(packedMagic + "\x02\x00\x01\x00\x20" + strings.Repeat("\x00", 31)))
	f.Add(emptyELF())
	f.Fuzz(func(t *testing.T, contents []byte) {
		if files, err := Outside("a", contents, Wish{GPU: true}); err != nil && files != nil {
			t.Errorf("there are files beside the error %v", err)
		}
	})
}
