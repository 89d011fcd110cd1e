//go:build unix

package save

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
)

func writing(text string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		io.WriteString(w, text)
		return err
	}
}

// inFolder works in a new folder that holds only the file "old".
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("old", []byte("precious"), 0o600))
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, path, want string, files int) {
	t.Helper()
	all, _ := os.ReadDir(".")
	if got, _ := os.ReadFile(path); string(got) != want || len(all) != files {
		t.Errorf("%s holds %q, among %v; want %q, among %d", path, got, all, want, files)
	}
}

func TestAFailedSaveLosesNothing(t *testing.T) {
	inFolder(t)
	if err := (Target{Path: "old"}).Save(writing("new", nil)); !errors.Is(err, fs.ErrExist) {
		t.Errorf("unasked, it gave %v", err)
	}
	for _, path := range []string{"old", "new"} {
		target := Target{Path: path, Overwrite: true}
		// The second fails while the file is put in place, as on a full disk.
		if target.Save(writing("half", io.ErrShortWrite)) == nil || target.replace(iotest.TimeoutReader(strings.NewReader("half"))) == nil {
			t.Errorf("%s: a failure was not reported", path)
		}
		holds(t, "old", "precious", 1)
	}
}

func TestSaveKeepsPermissionsAndLinks(t *testing.T) {
	inFolder(t)
	defer syscall.Umask(syscall.Umask(0o027))
	must(t, os.Chmod("old", 0o604), os.Link("old", "backup"), os.Symlink("old", "link"), os.Symlink("made", "dangling"))
	must(t, Target{Path: "new"}.Save(writing("a", nil)), Target{Path: "link", Overwrite: true}.Save(writing("b", nil)), Target{Path: "dangling", Overwrite: true}.Save(writing("c", nil)))
	for path, want := range map[string]string{"new": "a", "old": "b", "made": "c", "backup": "precious"} {
		holds(t, path, want, 6)
	}
	for path, want := range map[string]fs.FileMode{"new": 0o640, "old": 0o604, "made": 0o640} {
		if info, err := os.Lstat(path); err != nil || info.Mode() != want {
			t.Errorf("%s is %v, %v; want %v", path, info, err, want)
		}
	}
}

func TestSaveNeverReplacesAnInput(t *testing.T) {
	inFolder(t)
	must(t, os.Link("old", "hard"), os.Symlink("old", "soft"), os.Symlink(".", "here"))
	for _, path := range []string{"old", "./old", "hard", "soft", "here/old"} {
		for _, input := range []string{"old", "soft"} {
			if err := (Target{Path: path, Overwrite: true, Inputs: []string{"", input}}).Save(writing("new", nil)); err == nil || !strings.Contains(err.Error(), "is an input") {
				t.Errorf("%s over %s gave %v", path, input, err)
			}
		}
		holds(t, path, "precious", 4)
	}
}

func TestSaveWritesIntoAPipe(t *testing.T) {
	inFolder(t)
	must(t, syscall.Mkfifo("pipe", 0o600))
	pipe, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer pipe.Close()
	must(t, Target{Path: "pipe"}.Save(writing("through", nil)))
	if got, _ := io.ReadAll(pipe); string(got) != "through" {
		t.Errorf("got %q", got)
	}
}
