package editor

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/ui/save"
	"github.com/pipescope/pipescope/ui/tui/draft"
)

// file is a source that has been opened in the editor. It outlives a visit, and so does its undo.
type file struct {
	draft.Buffer
	name     string // as errors name it
	path     string // empty for a lesson or a paste
	included bool
	readOnly bool

	saved draft.Text // as it was last read or written
	shown draft.Text // what the run on screen was made from
	start draft.Text // what that was when the editor was last opened

	top, left int // the first row and column in view
	column    int // that the cursor keeps to as it moves up and down; negative if it is yet to
}

// openFile starts from the file at a path if there is one, and else from the data that was simulated.
func openFile(name, path string, simulated []byte) (f *file, err error) {
	f = &file{name: name, path: path, column: -1, readOnly: isReadOnly(path)}
	data, err := f.onDisk()
	if errors.Is(err, fs.ErrNotExist) {
		data, err = simulated, nil
	}
	if f.Text, err = parse(data, err); err != nil {
		return nil, fmt.Errorf("%s cannot be edited here: %w", name, err)
	}
	f.saved, f.shown = f.Text, f.Text
	return f, nil
}

func parse(data []byte, err error) (draft.Text, error) {
	if err != nil {
		return draft.Text{}, err
	}
	return draft.Parse(data)
}

// isReadOnly also respects the mode of a file that a privileged user could write all the same.
func isReadOnly(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	probe, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		probe.Close()
	}
	return err != nil || info.Mode().Perm()&0o222 == 0
}

func (f *file) title() string { return filepath.Base(f.name) }

// isMissing reports whether the file has a path, and nothing is there.
func (f *file) isMissing() bool {
	_, err := os.Stat(f.path)
	return f.path != "" && errors.Is(err, fs.ErrNotExist)
}

func (f *file) modified() bool { return !f.Equal(f.saved) }

// onDisk reads the file. For a lesson or a paste, as for a new file, the error is fs.ErrNotExist.
func (f *file) onDisk() ([]byte, error) {
	if f.path == "" {
		return nil, fs.ErrNotExist
	}
	data, err := syntax.ReadFile(f.path, draft.MaxBytes)
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		err = errors.New(placed.Message)
	}
	return data, err
}

// hasChanged reports whether another program has written the file. One that is gone has nothing to lose.
func (f *file) hasChanged() bool {
	data, err := f.onDisk()
	return !errors.Is(err, fs.ErrNotExist) && (err != nil || !bytes.Equal(data, f.saved.Bytes()))
}

// revert takes up the file as it is on disk or, if it is not there, as it was. Undo takes that back.
func (f *file) revert() error {
	if f.hasChanged() {
		text, err := parse(f.onDisk())
		if err != nil {
			return fmt.Errorf("%s cannot be read again: %w", f.name, err)
		}
		f.saved = text
	}
	f.Load(f.saved)
	return nil
}

// write saves the text in one step.
func (f *file) write(target save.Target) error {
	return target.Save(func(w io.Writer) error {
		_, err := w.Write(f.Bytes())
		return err
	})
}

// copyTo writes the text to a new file in a folder, named by a pattern as for os.CreateTemp.
func (f *file) copyTo(folder, pattern string) (path string, err error) {
	out, err := os.CreateTemp(folder, pattern)
	if err != nil {
		return "", err
	}
	_, err = out.Write(f.Bytes())
	return out.Name(), errors.Join(err, out.Close())
}

// copyPattern names a copy of some kind. It keeps the ending, by which editors know the language.
func (f *file) copyPattern(kind string) string {
	name := f.fileName()
	return strings.TrimSuffix(name, filepath.Ext(name)) + "-" + kind + "-*" + filepath.Ext(name)
}

// fileName is the file's name without its folder or, if it has none, one to suggest.
func (f *file) fileName() string {
	if filepath.Ext(f.name) == "" && f.path == "" {
		return "untitled.s"
	}
	return f.title()
}
