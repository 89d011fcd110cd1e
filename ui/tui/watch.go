package tui

// The explorer looks at its few files ten times a second. Unlike a watch on their folders, that
// follows a name wherever it leads: to the file that an editor renames over the old one, into a
// folder that a build removes and makes again, or along a link that has changed.

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/pipescope/pipescope/parse/syntax"
)

const (
	polling = 100 * time.Millisecond
	// settling is how long a file must be left alone before it is read, since an editor may
	// save in several steps.
	settling = 40 * time.Millisecond
)

// launched is before any file was read.
var launched = time.Now()

// watchInputs watches all that a subject was made from, or that kept it from being made. The
// files were read after a given time.
func (m *model) watchInputs(s subject, err error, read time.Time) {
	if placed, ok := errors.AsType[*syntax.Error](err); ok && placed.File != s.Name {
		m.watch(placed.File, read)
	}
	for _, path := range s.inputs() {
		m.watch(path, read)
	}
}

// watch re-simulates whenever a file is saved.
func (m *model) watch(path string, read time.Time) {
	if slices.Contains(m.watched, path) {
		return
	}
	last, err := os.Stat(path)
	wait := polling
	if err != nil || last.ModTime().After(read) && last.ModTime().Before(time.Now()) {
		wait = settling // it may have changed already
	}
	m.watched = append(m.watched, path)
	go func() {
		for {
			select {
			case <-m.ctx.Done():
				return
			case <-time.After(wait):
			}
			now, _ := os.Stat(path)
			if !isSameVersion(last, now) {
				last, wait = now, settling
			} else if wait == settling {
				wait = polling
				m.send(func() { m.saved(path) })
			}
		}
	}()
}

// isSameVersion takes nil for a file that is missing.
func isSameVersion(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size()
}

// current returns a document's text as it is now, after some file has been saved.
func (d Document) current() ([]byte, error) {
	if d.Path == "" {
		return d.Data, nil
	}
	data, err := syntax.ReadFile(d.Path, syntax.MaxFileBytes)
	if err != nil {
		err = notice("Keeping the last version: " + err.Error())
	}
	return data, err
}

// notice is an error that is told in the footer, and covers nothing.
type notice string

func (n notice) Error() string { return string(n) }

// saved re-simulates whatever was made from a file which has changed.
func (m *model) saved(path string) {
	if len(m.sides) == 0 && m.library != nil {
		document := m.library.Document
		m.load(&m.loading, func() (s subject, err error) {
			if document.Data, err = document.current(); err != nil {
				return s, err
			}
			return read(document)
		}, func(s subject) {
			m.listRegionsOf(s)
			m.dialog = nil
		})
	}
	for _, s := range m.sides {
		if s.snapshot || m.err == nil && !slices.Contains(s.inputs(), path) {
			continue
		}
		before := s.subject
		m.load(&s.loading, func() (subject, error) {
			data, err := before.current()
			if err != nil {
				return before, err
			}
			if slices.Equal(before.inputs(), []string{before.Path}) && bytes.Equal(data, before.Data) {
				return before, notice("") // a version that failed may have been undone
			}
			return before.withText(data)
		}, func(after subject) {
			m.succeed(s, after)
			m.beforeSave, m.notice = &s.subject, "Simulated again. Press d to compare with the version before the save."
		})
	}
}
