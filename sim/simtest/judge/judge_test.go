package judge

import (
	"maps"
	"path/filepath"
	"testing"
)

func TestAnswersOfAnyBytesComeBackWhole(t *testing.T) {
	want := map[string]string{"empty": "", "lines": "\n0a1b2c 3\nabc\n", "binary": "\x00\xff\r\n\xc3"}
	asked, kept := Answers{byKey: map[string]string{}}, Answers{byKey: map[string]string{}}
	for key, answer := range want {
		asked.add(key, answer)
	}
	path := filepath.Join(t.TempDir(), "judged", "Test.zst")
	check(t, asked.write(path))
	check(t, kept.read(path))
	if !maps.Equal(kept.byKey, want) {
		t.Errorf("got %q, want %q", kept.byKey, want)
	}
}
