// Package save writes a file without losing one: never over an input, over another only when told
// to, and in one step.
package save

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/pipescope/pipescope/ui/interrupt"
)

// Target is where an export goes.
type Target struct {
	Path      string
	Overwrite bool
	Inputs    []string // the files that were read, which are never written over
	Private   bool     // only its owner may read it
}

// Check refuses a target that is an input, under any name or link. Unless told to overwrite, it
// refuses any other file that exists, with an error that is fs.ErrExist.
func (t Target) Check() error {
	if _, err := os.Lstat(t.Path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	switch info, err := os.Stat(t.Path); {
	case errors.Is(err, fs.ErrNotExist): // a link to nothing
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name a file in it", t.Path)
	case isStream(info):
		return nil
	case t.isInput(info):
		return fmt.Errorf("%s is an input, and an export never replaces one", t.Path)
	case standardOutput(info) != nil:
		return nil
	}
	if !t.Overwrite {
		return &fs.PathError{Op: "save", Path: t.Path, Err: fs.ErrExist}
	}
	return nil
}

// isStream reports whether a file only passes on what is written to it, and so has nothing to lose.
func isStream(info fs.FileInfo) bool {
	return info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice|fs.ModeSocket) != 0
}

func (t Target) isInput(info fs.FileInfo) bool {
	for _, path := range t.Inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(info, input) {
			return true
		}
	}
	return isOpenAs(info, os.Stdin)
}

func isOpenAs(info fs.FileInfo, file *os.File) bool {
	open, err := file.Stat()
	return err == nil && os.SameFile(info, open)
}

// standardOutput returns the output that a name such as /dev/stdout stands for, or nil. If the
// shell has sent that to a file, to replace the file would lose what others wrote there.
func standardOutput(info fs.FileInfo) *os.File {
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if isOpenAs(info, file) {
			return file
		}
	}
	return nil
}

// Save writes an export, if Check allows it. A file is replaced in one step, when the export is
// whole, so a failure or an interruption leaves what was there.
func (t Target) Save(write func(io.Writer) error) error {
	if err := t.Check(); err != nil {
		return err
	}
	if info, err := os.Stat(t.Path); err == nil && standardOutput(info) != nil {
		return write(standardOutput(info))
	} else if err == nil && !info.Mode().IsRegular() {
		stream, err := os.OpenFile(t.Path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(stream), stream.Close())
	}
	// Writing may take long, so it goes to a draft that has no name. Where an open file can be
	// removed, nothing is then left behind however the process ends.
	draft, err := os.CreateTemp("", "pipescope-export")
	if err != nil {
		return err
	}
	if os.Remove(draft.Name()) != nil {
		defer os.Remove(draft.Name())
	}
	defer draft.Close()
	if err := write(draft); err != nil {
		return err
	}
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, catcher := interrupt.Catch(context.Background())
	err = t.replace(draft)
	return cmp.Or(catcher.Release(), err)
}

// replace opens the file first, without truncating it. That refuses one that is read-only, and
// gives a new one the user's usual permissions, which the library then keeps.
func (t Target) replace(content io.Reader) error {
	_, err := os.Stat(t.Path)
	isNew, mode := errors.Is(err, fs.ErrNotExist), os.O_WRONLY|os.O_CREATE
	if !t.Overwrite {
		mode |= os.O_EXCL
	}
	file, err := os.OpenFile(t.Path, mode, 0o666)
	if err != nil {
		return err
	}
	if t.Private {
		err = file.Chmod(0o600)
	}
	if file.Close(); err != nil {
		return err
	}
	// A symbolic link stays, and the file that it names is replaced.
	path, err := filepath.EvalSymlinks(t.Path)
	if err != nil {
		return err
	}
	if err = atomic.WriteFile(path, content); err == nil {
		return nil
	}
	if isNew {
		os.Remove(path)
	}
	return fmt.Errorf("%s was not written: %w", t.Path, err)
}
