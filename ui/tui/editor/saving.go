package editor

// Saving, leaving, and the questions that keep either from losing text.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/ui/save"
	"github.com/pipescope/pipescope/ui/tui/dialog"
	"github.com/pipescope/pipescope/ui/tui/session"
)

// save writes the file on screen, after any question that it must ask, and then goes on.
func (e *Editor) save(then func()) {
	f := e.file
	overwrite := func() { e.report(e.write(save.Target{Path: f.path, Overwrite: true}, then)) }
	switch f.readOnly = isReadOnly(f.path); {
	case f.path == "" || f.readOnly:
		e.askName(then)
	case f.hasChanged():
		dialog.Question(e.desk, f.title()+" has changed on disk since it was read.",
			dialog.Answer{Key: "o", Meaning: "overwrite it", Do: overwrite},
			dialog.Answer{Key: "r", Meaning: "read it again", Do: func() {
				e.desk.Notice = "Read again. Press ctrl+z to get your own text back."
				e.report(f.revert())
				e.try(0)
			}},
			dialog.Answer{Key: "s", Meaning: "save as", Do: func() { e.askName(then) }})
	case f.modified() || f.isMissing():
		overwrite()
	default:
		e.desk.Notice = "There are no changes to save."
		then()
	}
}

func (e *Editor) askName(then func()) {
	f, label, suggestion := e.file, "Save as", ""
	if f.path == "" {
		suggestion = f.fileName()
	} else if f.readOnly {
		label = f.title() + " is read-only. Save as"
	}
	dialog.Ask(e.desk, label, "a file", suggestion, func(path string) error {
		path = strings.TrimSpace(path)
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			path = filepath.Join(home, path[2:])
		}
		info, err := os.Stat(path)
		switch {
		case path == "":
			return errors.New("type the name of a file")
		case err == nil && !info.Mode().IsRegular():
			return fmt.Errorf("%s is not an ordinary file", path)
		case isReadOnly(path):
			return fmt.Errorf("%s is read-only", path)
		case err == nil && e.isInUse(info):
			return fmt.Errorf("%s is another of the files being simulated", path)
		}
		if err = e.write(save.Target{Path: path}, then); errors.Is(err, fs.ErrExist) {
			dialog.Question(e.desk, path+" exists.", dialog.Answer{Key: "o", Meaning: "overwrite it", Do: func() {
				e.report(e.write(save.Target{Path: path, Overwrite: true}, then))
			}})
			return nil
		}
		return err
	})
}

// isInUse reports whether a file is a source of either side, other than the one on screen.
func (e *Editor) isInUse(info fs.FileInfo) bool {
	paths := e.sources()[1:]
	for _, s := range e.desk.Sides {
		paths = append(paths, s.Path)
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		other, err := os.Stat(path)
		return err == nil && path != e.file.path && os.SameFile(info, other)
	})
}

// write saves to a target, which becomes the file. An included one is known by its name, so of
// that another target gets a copy.
func (e *Editor) write(target save.Target, then func()) error {
	f := e.file
	if err := f.write(target); err != nil {
		return fmt.Errorf("%s was not saved: %w", f.title(), err)
	}
	if f.included && target.Path != f.path {
		e.desk.Notice = "Saved a copy as " + target.Path + "."
		return nil
	}
	// A file that was open under that name, and is no longer simulated, is not this one.
	e.files = slices.DeleteFunc(e.files, func(other *file) bool { return other != f && other.name == target.Path && !other.modified() })
	e.trial.Saved(f.name, target.Path)
	f.name, f.path, f.saved, f.readOnly = target.Path, target.Path, f.Text, false
	f.EndRun()
	e.try(0)
	e.desk.Notice = "Saved " + target.Path + "."
	then()
	return nil
}

// leave goes back to the views, which may go on showing text that is not saved.
func (e *Editor) leave() {
	if len(e.desk.Sides) == 0 {
		e.Settle(e.host.Quit) // there is nothing to go back to
		return
	}
	e.askAbout(func() {
		if f := e.file; !f.included && f.IsEmpty() {
			e.host.Quit() // nor is there once all that was typed in a new file is discarded
		}
		e.close()
	}, dialog.Answer{Key: "k", Meaning: "keep them unsaved, and explore", Do: e.close})
}

// Settle asks what is to become of all unsaved text, closes the editor, and goes on.
func (e *Editor) Settle(then func()) {
	e.askAbout(func() {
		if e.IsOpen() {
			e.close()
		}
		then()
	})
}

// askAbout shows each file that is not saved and asks about it, and goes on once there is none.
func (e *Editor) askAbout(then func(), others ...dialog.Answer) {
	i := slices.IndexFunc(e.files, (*file).modified)
	if i < 0 {
		then()
		return
	}
	f, next := e.files[i], func() { e.askAbout(then, others...) }
	if side := slices.IndexFunc(e.desk.Sides, func(s *session.Session) bool { return s.Name == f.name }); side >= 0 && !e.IsOpen() && e.subject().Name != f.name {
		e.desk.Focus = side
	}
	e.visit(f)
	dialog.Question(e.desk, "Save the changes to "+f.title()+"?", append([]dialog.Answer{
		{Key: "y", Meaning: "save", Do: func() { e.save(next) }},
		{Key: "n", Meaning: "discard", Do: func() {
			if f.revert() != nil {
				f.Load(f.saved)
			}
			e.try(0)
			next()
		}},
	}, others...)...)
}

// Rescue writes all unsaved text to new files, for when the program is ended with no chance to
// ask. It returns a sentence about each.
func (e *Editor) Rescue() (told []string) {
	for _, f := range e.files {
		if !f.modified() {
			continue
		}
		pattern := f.copyPattern("unsaved")
		path, err := f.copyTo(filepath.Dir(f.path), pattern)
		if err != nil {
			path, err = f.copyTo("", pattern)
		}
		if err != nil {
			told = append(told, fmt.Sprintf("the changes to %s are lost: %v", f.name, err))
		} else {
			told = append(told, fmt.Sprintf("the changes to %s were not saved; they are in %s", f.name, path))
		}
	}
	return told
}
