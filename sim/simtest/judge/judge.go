// Package judge lets a test ask an outside tool for a second opinion, and keeps the answers, so
// that the same test also runs where the tool is not installed.
//
//	go test                        reads the kept answers
//	go test -tags judge            asks the tools
//	go test -tags judge -update    asks them, and keeps the answers if the test passes
//
// An answer is filed under a hash of its question, so a test whose input has changed fails
// until the tool is asked again. A test's answers are in testdata/judged; zstdcat shows them.
package judge

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Update is the flag -update. A package whose tests keep other answers too shares it.
var Update = flag.Bool("update", false, "rewrite the expected output; with -tags judge, also the answers in testdata/judged")

// Full reports whether a test should ask all that it can. Otherwise it asks only the sample of
// its questions that is small enough to keep.
func Full() bool { return Installed && !*Update }

// Answers are those of one test and its subtests, which must not run in parallel.
type Answers struct {
	byKey map[string]string
	file  bytes.Buffer // each answer, after a line that has its key and its length
}

// For returns a test's answers.
func For(t *testing.T) *Answers {
	a := &Answers{byKey: map[string]string{}}
	path := filepath.Join("testdata", "judged", strings.ReplaceAll(t.Name(), "/", "-")+".zst")
	if !Installed {
		check(t, a.read(path))
	} else if *Update {
		if strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
			t.Fatal("-update needs the whole test, or the other subtests' answers would be lost")
		}
		t.Cleanup(func() {
			if !t.Failed() {
				check(t, a.write(path))
			}
		})
	}
	return a
}

// Ask returns the answer to a question, which must hold all of the test's input to ask.
func (a *Answers) Ask(t *testing.T, question string, ask func() string) string {
	t.Helper()
	key := fmt.Sprintf("%.6x", sha256.Sum256([]byte(question)))
	if _, known := a.byKey[key]; !known {
		if !Installed {
			t.Fatalf("no answer is kept, so run this test with -tags judge -update. The question:\n%.1000s", question)
		}
		a.add(key, ask())
	}
	return a.byKey[key]
}

// Value is Ask for an answer that JSON can hold.
func Value[T any](a *Answers, t *testing.T, question string, ask func() T) (value T) {
	t.Helper()
	answer := a.Ask(t, question, func() string {
		text, err := json.Marshal(ask())
		check(t, err)
		return string(text)
	})
	check(t, json.Unmarshal([]byte(answer), &value))
	return value
}

// Sample returns all of a list if Full, and otherwise one item in so many.
func Sample[T any](all []T, oneIn int) (some []T) {
	for i, item := range all {
		if i%oneIn == 0 || Full() {
			some = append(some, item)
		}
	}
	return some
}

// Shell is Ask for what Run prints.
func (a *Answers) Shell(t *testing.T, command, input string, files Files) string {
	t.Helper()
	return a.Ask(t, fmt.Sprintln(command, input, files), func() string { return Run(t, command, input, files) })
}

// Files are texts by name.
type Files map[string]string

// Read returns some files, by their names without folders.
func Read(t *testing.T, paths ...string) Files {
	files := Files{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(t, err)
		files[filepath.Base(path)] = string(text)
	}
	return files
}

// Run returns what a shell command prints, in a folder that holds only some files. It must succeed.
func Run(t *testing.T, command, input string, files Files) string {
	t.Helper()
	var complaints strings.Builder
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Dir, shell.Stdin, shell.Stderr = t.TempDir(), strings.NewReader(input), &complaints
	for name, text := range files {
		check(t, os.WriteFile(filepath.Join(shell.Dir, name), []byte(text), 0o600))
	}
	output, err := shell.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &complaints)
	}
	return string(output)
}

func (a *Answers) add(key, answer string) {
	a.byKey[key] = answer
	fmt.Fprintf(&a.file, "%s %d\n%s", key, len(answer), answer)
}

func (a *Answers) read(path string) error {
	packed, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, err := zstd.DecodeTo(nil, packed)
	for rest := bytes.NewBuffer(text); err == nil && rest.Len() > 0; {
		key, length := "", 0
		if _, err = fmt.Fscanln(rest, &key, &length); err == nil {
			a.byKey[key] = string(rest.Next(length))
		}
	}
	return err
}

func (a *Answers) write(path string) error {
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression)) // the option is valid
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, packer.EncodeAll(a.file.Bytes(), nil), 0o644)
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}
