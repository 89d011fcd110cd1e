package syntax

import (
	"fmt"
	"os"
	"strings"
)

// ReadFile returns the bytes of a file that may be read again and again. It refuses a pipe or
// a device, which might never answer or never end, and a file of more than limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not an ordinary file", path)
	case info.Size() > limit:
		return nil, TooLarge(path, limit)
	}
	return os.ReadFile(path)
}

func TooLarge(name string, limit int64) error {
	size := fmt.Sprintf("%d MiB", limit>>20)
	if limit < 1<<20 {
		size = fmt.Sprintf("%d KiB", limit>>10)
	}
	return &Error{File: name, Line: 1, Message: "the file is larger than the limit of " + size}
}

// TextSample is how much of a file's start tells whether it is text.
const TextSample = 256

func CheckText(name, text string) error {
	if start := text[:min(len(text), TextSample)]; strings.Count(start, "\x00") > 1+len(start)/16 {
		return &Error{File: name, Line: 1, Message: "this is not text", Hint: "save it as UTF-8, or as UTF-16 with a byte-order mark"}
	}
	return nil
}
