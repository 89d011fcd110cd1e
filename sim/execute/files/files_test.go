package files

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func folderWith(t *testing.T, name, text string) (f *Folder, onDisk func() string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f, func() string {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return string(data)
	}
}

func TestOnlyTheFirstTimeReachesTheDisk(t *testing.T) {
	folder, onDisk := folderWith(t, "log", "old ")
	run := NewSet(folder, new(Log))
	fd, _ := run.Open("./log", Reads|Writes|Appends)
	run.Write(fd, "one ")
	replay, variant := run.Clone(), run.Clone()
	run.Write(fd, "two")
	if got := onDisk(); got != "old one two" {
		t.Fatalf("the run left %q", got)
	}

	os.WriteFile(filepath.Join(folder.path, "log"), []byte("marker"), 0o666)
	for set, text := range map[*Set]string{&replay: "two", &variant: "other"} {
		set.Write(fd, text)
		set.Move(fd, 0, io.SeekStart)
		if got, _ := set.Read(fd, 99); got != "old one "+text || onDisk() != "marker" {
			t.Errorf("it read back %q, and left %q", got, onDisk())
		}
	}
}

func TestStartingAgainKeepsAnEdit(t *testing.T) {
	folder, onDisk := folderWith(t, "log", "old ")
	path := filepath.Join(folder.path, "log")
	for i, step := range []struct {
		edit func()
		want string
	}{
		{func() {}, "old run"},
		{func() { os.WriteFile(path, []byte("OLD run"), 0o666) }, "OLD runrun"},
		{func() {}, "OLD runrun"},
		{func() { os.WriteFile(path+"~", []byte("saved "), 0o666); os.Rename(path+"~", path) }, "saved run"},
		{func() { os.Remove(path) }, "run"},
	} {
		step.edit()
		run := NewSet(folder, new(Log))
		fd, _ := run.Open("log", Writes|Creates|Appends)
		if run.Write(fd, "run"); onDisk() != step.want {
			t.Errorf("start %d left %q, want %q", i, onDisk(), step.want)
		}
	}
}

func TestAnEditDuringARunIsNeverOverwritten(t *testing.T) {
	for name, edit := range map[string]func(path string){
		"in place": func(path string) { os.WriteFile(path, []byte("the user's"), 0o666) },
		"renamed":  func(path string) { os.WriteFile(path+"~", []byte("the user's"), 0o666); os.Rename(path+"~", path) },
	} {
		for _, first := range []Mode{Reads, Writes | Appends} {
			folder, onDisk := folderWith(t, "log", "old")
			run := NewSet(folder, new(Log))
			fd, _ := run.Open("log", first)
			run.Write(fd, " one")
			edit(filepath.Join(folder.path, "log"))
			_, opening := run.Open("log", Writes|Empties)
			if writing := run.Write(fd, " two"); opening != Edited || writing == OK || onDisk() != "the user's" {
				t.Errorf("%s, after mode %d: errors %d and %d left %q", name, first, opening, writing, onDisk())
			}
		}
	}
}

func TestReadsAreReplayed(t *testing.T) {
	folder, _ := folderWith(t, "in", "first")
	log := new(Log)
	for _, c := range []struct {
		log  *Log
		want string
	}{{log, "first"}, {log, "first"}, {new(Log), "edited"}} {
		set := NewSet(folder, c.log)
		fd, _ := set.Open("in", Reads)
		if got, _ := set.Read(fd, 99); got != c.want {
			t.Errorf("read %q, want %q", got, c.want)
		}
		os.WriteFile(filepath.Join(folder.path, "in"), []byte("edited"), 0o666)
	}
}

func TestOpenRefuses(t *testing.T) {
	folder, onDisk := folderWith(t, "in", "text")
	other, outside := folderWith(t, "secret", "kept")
	secret := filepath.Join(other.path, "secret")
	set := NewSet(folder, new(Log))
	for _, c := range []struct {
		path string
		mode Mode
		want Errno
	}{
		{filepath.Join(folder.path, "in"), Reads, OK}, {secret, Reads, Outside}, {"../x", Writes | Creates, Outside},
		{"absent", Writes, NoSuchFile}, {"absent/x", Writes | Creates, NoSuchFile}, {"", Reads, NoSuchFile}, {".", Reads, Denied},
		{"in", Writes | Creates | Empties | MustBeNew, Exists}, {"in", 0, Invalid}, {"in", Reads | Empties, OK},
	} {
		if _, errno := set.Open(c.path, c.mode); errno != c.want {
			t.Errorf("%q: got error %d, want %d", c.path, errno, c.want)
		}
	}
	if os.Symlink(secret, filepath.Join(folder.path, "link")) == nil {
		if _, errno := set.Open("link", Writes|Creates|Empties); errno == OK {
			t.Error("a link led out of the folder")
		}
	}
	if set.Write(firstDescriptor, "x") != BadDescriptor || onDisk() != "text" || outside() != "kept" {
		t.Errorf("the files hold %q and %q", onDisk(), outside())
	}
	fd, _ := set.Open("big", Writes|Creates)
	if set.Move(fd, MaxBytes, io.SeekStart); set.Write(fd, "x") != TooLarge {
		t.Error("a file grew beyond the limit")
	}
}
