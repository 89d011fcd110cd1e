package files

import (
	"io"
	"slices"
)

// Mode says how a file is opened.
type Mode uint8

const (
	Reads Mode = 1 << iota
	Writes
	Creates
	Empties
	Appends
	MustBeNew
)

// firstDescriptor follows the console's three.
const firstDescriptor = 3

// Set is a program's files and descriptors. Its zero value has no folder, and opens nothing.
type Set struct {
	folder      *Folder
	log         *Log
	files       []file
	descriptors []descriptor
	bytes       int64 // in all the files
	unshared    int   // bytes copied between the clone that made this one and the last
}

type file struct {
	name    string
	data    []byte
	owned   bool   // no clone shares data
	errno   Errno  // why it cannot be opened
	history uint64 // of the changes to it; 0 if there are none
}

// descriptor is closed if it has no mode.
type descriptor struct {
	mode   Mode
	file   int
	offset int64
}

// NewSet returns the files with which a run starts.
func NewSet(folder *Folder, log *Log) Set { return Set{folder: folder, log: log} }

// HasFolder reports whether any file could be opened.
func (s *Set) HasFolder() bool { return s.folder != nil }

// Clone changes s only if it has been written since it was last cloned, so a checkpoint may be cloned
// by several goroutines at once.
func (s *Set) Clone() Set {
	clone := *s
	clone.unshared = 0
	for i := range s.files {
		if f := &s.files[i]; f.owned {
			f.owned, clone.unshared = false, clone.unshared+cap(f.data)
		}
	}
	clone.files, clone.descriptors = slices.Clone(s.files), slices.Clone(s.descriptors)
	return clone
}

// Footprint estimates the bytes that a clone does not share.
func (s *Set) Footprint() int {
	bytes := s.unshared + 64*len(s.files) + 24*len(s.descriptors)
	for _, f := range s.files {
		if f.owned {
			bytes += cap(f.data)
		}
	}
	return bytes
}

// find returns the index of a file, which need not exist.
func (s *Set) find(path string) (int, Errno) {
	if s.folder == nil {
		return 0, Denied
	}
	name, errno := s.folder.resolve(path)
	if i := slices.IndexFunc(s.files, func(f file) bool { return f.name == name }); i >= 0 || errno != OK {
		return i, errno
	}
	if len(s.files) == MaxFiles {
		return 0, TooMany
	}
	found := s.log.read(s.folder, name)
	if s.bytes+int64(len(found.data)) > MaxBytes {
		found = content{errno: TooLarge}
	}
	s.files, s.bytes = append(s.files, file{name: name, data: found.data, errno: found.errno}), s.bytes+int64(len(found.data))
	return len(s.files) - 1, OK
}

// Content returns a file as the program has left it, if it exists.
func (s *Set) Content(path string) (string, bool) {
	i, errno := s.find(path)
	if errno != OK || s.files[i].errno != OK {
		return "", false
	}
	return string(s.files[i].data), true
}

// SizeOf returns the size of a file that need not be open.
func (s *Set) SizeOf(path string) (int64, Errno) {
	i, errno := s.find(path)
	if errno != OK {
		return 0, errno
	}
	return int64(len(s.files[i].data)), s.files[i].errno
}

// Open returns the lowest free descriptor.
func (s *Set) Open(path string, mode Mode) (int64, Errno) {
	i, errno := s.find(path)
	free := slices.IndexFunc(s.descriptors, func(d descriptor) bool { return d.mode == 0 })
	switch {
	case errno != OK:
	case mode&(Reads|Writes) == 0:
		errno = Invalid
	case free < 0 && len(s.descriptors) == MaxFiles:
		errno = TooMany
	case s.files[i].errno == OK && mode&MustBeNew != 0:
		errno = Exists
	case s.files[i].errno == NoSuchFile && mode&Creates != 0, s.files[i].errno == OK && mode&Writes != 0:
		// Even an empty change finds out whether the file can be written.
		errno = s.change(&s.files[i], change{empties: mode&Empties != 0})
	default:
		errno = s.files[i].errno
	}
	if errno != OK {
		return -1, errno
	}
	if free < 0 {
		free, s.descriptors = len(s.descriptors), append(s.descriptors, descriptor{})
	}
	s.descriptors[free] = descriptor{mode: mode, file: i}
	return int64(firstDescriptor + free), OK
}

func (s *Set) change(f *file, c change) (errno Errno) {
	size := c.sizeAfter(f.data)
	if s.bytes+size-int64(len(f.data)) > MaxBytes {
		return TooLarge
	}
	if f.history, errno = s.log.write(s.folder, f, c); errno != OK {
		return errno
	}
	s.bytes += size - int64(len(f.data))
	if !f.owned && !c.empties {
		f.data = slices.Clone(f.data)
	}
	f.data, f.owned, f.errno = c.apply(f.data), true, OK
	return OK
}

// open returns a descriptor that has one of some modes, or nil.
func (s *Set) open(number int64, modes Mode) *descriptor {
	if i := uint64(number - firstDescriptor); i < uint64(len(s.descriptors)) && s.descriptors[i].mode&modes != 0 {
		return &s.descriptors[i]
	}
	return nil
}

// Read returns up to size bytes, and none at the end of the file.
func (s *Set) Read(number int64, size uint64) (string, Errno) {
	d := s.open(number, Reads)
	if d == nil {
		return "", BadDescriptor
	}
	data := s.files[d.file].data
	data = data[min(d.offset, int64(len(data))):]
	data = data[:min(size, uint64(len(data)))]
	d.offset += int64(len(data))
	return string(data), OK
}

// Write writes all of a text, or none.
func (s *Set) Write(number int64, text string) Errno {
	d := s.open(number, Writes)
	if d == nil {
		return BadDescriptor
	} else if text == "" {
		return OK
	}
	f := &s.files[d.file]
	if d.mode&Appends != 0 {
		d.offset = int64(len(f.data))
	}
	errno := s.change(f, change{offset: d.offset, text: text})
	if errno == OK {
		d.offset += int64(len(text))
	}
	return errno
}

// Move is lseek, with whence as in package io.
func (s *Set) Move(number, offset, whence int64) (int64, Errno) {
	d := s.open(number, Reads|Writes)
	switch {
	case uint64(number) < firstDescriptor:
		return -1, NotSeekable
	case d == nil:
		return -1, BadDescriptor
	case whence == io.SeekCurrent:
		offset += d.offset
	case whence == io.SeekEnd:
		offset += int64(len(s.files[d.file].data))
	case whence != io.SeekStart:
		return -1, Invalid
	}
	if offset < 0 || offset > MaxBytes {
		return -1, Invalid
	}
	d.offset = offset
	return offset, OK
}

// Size returns the length of an open file.
func (s *Set) Size(number int64) (int64, Errno) {
	if d := s.open(number, Reads|Writes); d != nil {
		return int64(len(s.files[d.file].data)), OK
	}
	return -1, BadDescriptor
}

// Close frees a descriptor. The console's stay open.
func (s *Set) Close(number int64) Errno {
	if d := s.open(number, Reads|Writes); d != nil {
		d.mode = 0
	} else if uint64(number) >= firstDescriptor {
		return BadDescriptor
	}
	return OK
}
