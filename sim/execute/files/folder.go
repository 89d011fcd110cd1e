// Package files gives a program the files of one folder, in a way that can be replayed.
//
// A program never touches the disk itself. It works on a Set: its own copies of the files, which are
// cloned with the rest of its state. All the sets of one run share a Log, which reads each file once,
// and passes a change on to the Folder only when it is made for the first time:
//
//	Set ─┐
//	Set ─┼─▶ Log ─▶ Folder ─▶ disk        replays, what-ifs and other machines
//	Set ─┘            ▲
//	Set ───▶ Log ─────┘                   the program, started again
package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Limits on what one run may do.
const (
	MaxBytes = 64 << 20 // in all the files that it has opened
	MaxFiles = 1024     // that it has opened, and that are open at once
)

// Errno is why a call failed, as Linux numbers it on both RISC-V and MIPS.
type Errno int

const (
	OK            Errno = 0
	NoSuchFile    Errno = 2
	Failed        Errno = 5 // the disk's own error
	BadDescriptor Errno = 9
	Denied        Errno = 13
	Exists        Errno = 17
	Outside       Errno = 18 // the path leaves the folder; EXDEV, as from openat2
	Invalid       Errno = 22
	TooMany       Errno = 24
	TooLarge      Errno = 27
	NotSeekable   Errno = 29
	Edited        Errno = 16 // someone else has changed the file during the run; EBUSY
)

// Folder is the only part of the disk that programs may reach. It is safe for concurrent use.
type Folder struct {
	path  string
	root  *os.Root
	given map[string]string // if there is no root, the files by name

	mu      sync.Mutex
	changed map[string]*changed
	out     *os.File // the last file written, which is likely to be the next
	outName string
}

// changed is a file that has been written.
type changed struct {
	original content     // so that a program that is started again finds what it first did
	left     []byte      // on the disk, by which an edit from elsewhere is noticed
	history  uint64      // of that
	stamp    fs.FileInfo // as it was left, which saves reading it again before each write
}

// content is a file as it was found.
type content struct {
	data  []byte
	errno Errno
}

// Open opens a folder.
func Open(path string) (*Folder, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	path, err = filepath.Abs(path)
	return &Folder{path: path, root: root, changed: map[string]*changed{}}, err
}

// InMemory returns a folder that is not on the disk. Every run finds just these files in it, and what
// one writes stays in its own Set. It need not be closed.
func InMemory(given map[string]string) *Folder { return &Folder{given: given} }

// Close releases the folder. Everything that programs wrote is in it already.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return errors.Join(f.closeOut(), f.root.Close())
}

func (f *Folder) closeOut() (err error) {
	if f.out != nil {
		err, f.out = f.out.Close(), nil
	}
	return err
}

// resolve returns a path's one name within the folder. An absolute path may lead into it.
func (f *Folder) resolve(path string) (name string, errno Errno) {
	if path == "" {
		return "", NoSuchFile
	}
	if relative, err := filepath.Rel(f.path, path); err == nil {
		path = relative
	}
	if !filepath.IsLocal(path) {
		return "", Outside
	}
	return filepath.Clean(path), OK
}

func errnoOf(err error) Errno {
	switch {
	case err == nil:
		return OK
	case errors.Is(err, errEdited):
		return Edited
	case errors.Is(err, fs.ErrNotExist):
		return NoSuchFile
	case errors.Is(err, fs.ErrPermission):
		return Denied
	}
	return Failed
}

// read returns a file as it was before any program wrote to it or, if it has been edited or
// deleted since, as it is now.
func (f *Folder) read(name string) content {
	if text, ok := f.given[name]; ok {
		return content{data: []byte(text)}
	} else if f.root == nil {
		return content{errno: NoSuchFile}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if name == f.outName && f.closeOut() != nil { // an editor may have put another file in its place
		return content{errno: Failed}
	}
	now := f.onDisk(name)
	if c := f.changed[name]; c != nil && now.errno == OK && bytes.Equal(now.data, c.left) {
		return c.original
	}
	delete(f.changed, name)
	return now
}

func (f *Folder) onDisk(name string) content {
	switch info, err := f.root.Stat(name); {
	case err != nil:
		return content{errno: errnoOf(err)}
	case !info.Mode().IsRegular(): // a pipe or a device could block, or never end
		return content{errno: Denied}
	case info.Size() > MaxBytes:
		return content{errno: TooLarge}
	}
	file, err := f.root.Open(name)
	if err != nil {
		return content{errno: errnoOf(err)}
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes))
	return content{data, errnoOf(err)}
}

var errEdited = errors.New("the file has been edited")

// isAsLeft reports whether writing a file would lose nothing but what programs found or put there.
func (f *Folder) isAsLeft(name string, c *changed) bool {
	now, err := f.root.Stat(name)
	if err == nil && c.stamp != nil && os.SameFile(now, c.stamp) && now.Size() == c.stamp.Size() && now.ModTime().Equal(c.stamp.ModTime()) {
		return true
	}
	// The name may now be another file's.
	return f.closeOut() == nil && bytes.Equal(f.onDisk(name).data, c.left)
}

// write makes a change on the disk. If another run has written the file meanwhile, it first puts
// back all that this one has in it.
func (f *Folder) write(before *file, c change, original content) (err error) {
	if f.root == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	known := f.changed[before.name]
	if known == nil {
		known = &changed{original: original, left: bytes.Clone(original.data)}
	}
	if !f.isAsLeft(before.name, known) {
		return errEdited
	}
	f.changed[before.name] = known
	if f.out == nil || f.outName != before.name {
		if err := f.closeOut(); err != nil {
			return err
		}
		if f.out, err = f.root.OpenFile(before.name, os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
			return err
		}
		f.outName = before.name
	}
	if c.empties {
		err = f.out.Truncate(0)
	} else if known.history != before.history {
		known.left = bytes.Clone(before.data)
		_, err = f.out.WriteAt(before.data, 0)
		err = errors.Join(err, f.out.Truncate(int64(len(before.data))))
	}
	if known.left, known.history = c.apply(known.left), c.history; err == nil {
		_, err = f.out.WriteAt([]byte(c.text), c.offset)
	}
	known.stamp, _ = f.out.Stat()
	return err
}
