// Package lessons holds the built-in examples. Each is an ordinary assembly file, with its
// machine and notes in comments that lesson.Lesson describes.
package lessons

import (
	"embed"
	"io/fs"
	"path"
	"strings"

	"github.com/pipescope/pipescope/parse"
	"github.com/pipescope/pipescope/parse/lesson"
)

// The files are numbered in the order in which a course would meet them.
//
//go:embed examples/*.s
var examples embed.FS

type Example struct {
	Name   string // a file name to open it under: load-use.s
	Data   []byte
	Lesson *lesson.Lesson
}

// List returns the examples in teaching order.
func List() ([]Example, error) {
	paths, err := fs.Glob(examples, "examples/*.s")
	if err != nil {
		return nil, err
	}
	list := make([]Example, len(paths))
	for i, file := range paths {
		if list[i], err = load(file); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func load(file string) (Example, error) {
	_, name, _ := strings.Cut(path.Base(file), "-")
	data, err := examples.ReadFile(file)
	if err != nil {
		return Example{}, err
	}
	source, err := parse.Read(name, data)
	if err != nil {
		return Example{}, err
	}
	lesson, err := lesson.Read(source)
	return Example{name, data, lesson}, err
}
