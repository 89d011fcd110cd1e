//go:build judge

package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestThePageStepsAndExplainsInChromium(t *testing.T) {
	const user = `<script>
		const press = key => dispatchEvent(new KeyboardEvent("keydown", {key}));
		const say = () => document.querySelector("#why").innerText.replace(/\s+/g, " ");
		press("n"); const stall = say();
		const signals = () => document.querySelector("#picture").textContent.match(/PCWrite=./)[0];
		const during = signals();
		press("Enter"); press("ArrowLeft");
		const lit = during + " then " + signals() + " on " + document.querySelector("#picture .selected").textContent;
		const height = () => document.querySelector("#picture").clientHeight, before = height();
		press("z"); const grew = height() > before; press("z");
		press("t");
		document.title = [stall, say(), lit, document.querySelector("#tables").innerText.includes("Registers") + " tables", document.images.length + " images", grew + " grew"].join(" // ");
	</script>`
	dir := t.TempDir()
	page := filepath.Join(dir, "page.html")
	if err := os.WriteFile(page, []byte(written(t, hostileSubject(t), Options{Format: "html"})+user), 0o666); err != nil {
		t.Fatal(err)
	}
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom", "file://" + page}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.Command("chromium", args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, title, _ := strings.Cut(string(dom), "<title>")
	title, _, _ = strings.Cut(title, "</title>")
	for _, want := range []string{"#2 add t2,t1,t1, in cycle 5 It needs t1 from #1 lw", "// #1 lw t1,0(a0), in cycle 4 It is in EX", "// PCWrite=1 then PCWrite=0 on lw t1,0(a0)", "// true tables", "// 0 images", "// true grew"} {
		if !strings.Contains(title, want) {
			t.Errorf("%q lacks %q", title, want)
		}
	}
}
