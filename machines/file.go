package machines

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/pipescope/pipescope/machines/spec"
	"github.com/pipescope/pipescope/parse/syntax"
)

// machineFile is a TOML file as a flat list of keys, so that files, overlays and --set all
// change a machine in the same way.
type machineFile struct {
	name    string
	data    []byte
	entries []fileEntry
}

type fileEntry struct {
	key          string
	values       []string
	line, column int
}

// readMachineFile reads a user's file. One that is not TOML as it stands may have come through a
// slide or a word processor, so it is tried again with plain quotes, dashes and spaces.
func readMachineFile(name string, data []byte) (*machineFile, error) {
	text, err := syntax.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text = strings.ToValidUTF8(text, "?")
	if line, err := checkTOML(name, text); err != nil {
		text = syntax.Plain(text)
		// The reading that gets further is the one that the user meant.
		if plainLine, plainErr := checkTOML(name, text); plainErr != nil && plainLine < line {
			return nil, err
		} else if plainErr != nil {
			return nil, plainErr
		}
	}
	file, err := listKeys(name, []byte(text))
	if err != nil {
		return nil, err
	}
	for i := range file.entries {
		entry := &file.entries[i]
		entry.key = syntax.Printable(syntax.Plain(entry.key))
		for j, value := range entry.values {
			// A typeset dash in 'five-stage' is valid TOML, but only prose is meant to keep one.
			if !slices.Contains(proseKeys, entry.key) {
				value = syntax.Plain(value)
			}
			entry.values[j] = syntax.Printable(value)
		}
	}
	return file, nil
}

var proseKeys = []string{"description", "checked", "source", "assumptions"}

// checkTOML holds a file to all of TOML's rules, which the parser alone does not. It returns the
// first fault and its line.
func checkTOML(name, text string) (line int, err error) {
	file := machineFile{name: name, data: []byte(text)}
	if err = toml.Unmarshal(file.data, new(map[string]any)); err == nil {
		return 0, nil
	}
	at := fileEntry{line: 1}
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		at.line, at.column = placed.Position()
	}
	return at.line, file.errorAt(at, errors.New(strings.TrimPrefix(err.Error(), "toml: ")))
}

// listKeys reads a file that is known to be TOML, keeping the order and places of its keys.
func listKeys(name string, data []byte) (*machineFile, error) {
	file := &machineFile{name: name, data: data, entries: make([]fileEntry, 0, bytes.Count(data, []byte("=")))}
	var parser unstable.Parser
	table, line, counted := "", 1, 0
	for parser.Reset(data); parser.NextExpression(); {
		node := parser.Expression()
		key, offset := keyOf(node)
		line, counted = line+bytes.Count(data[counted:offset], []byte("\n")), offset
		entry := fileEntry{key: spec.JoinKey(table, key), line: line, column: offset - bytes.LastIndexByte(data[:offset], '\n')}
		switch node.Kind {
		case unstable.Table:
			table = key
		case unstable.ArrayTable:
			return nil, file.errorAt(entry, errors.New("machine files have no arrays of tables; write [name] with single brackets"))
		default:
			file.add(entry, node.Value())
		}
	}
	return file, cmp.Or(parser.Error(), file.checkFormat())
}

// keyOf returns a node's dotted key, and where its last part starts.
func keyOf(node *unstable.Node) (key string, offset int) {
	for parts := node.Key(); parts.Next(); {
		key, offset = spec.JoinKey(key, string(parts.Node().Data)), int(parts.Node().Raw.Offset)
	}
	return key, offset
}

func (f *machineFile) add(entry fileEntry, value *unstable.Node) {
	switch items := value.Children(); value.Kind {
	case unstable.InlineTable:
		for table := entry.key; items.Next(); {
			key, _ := keyOf(items.Node())
			entry.key = spec.JoinKey(table, key)
			f.add(entry, items.Node().Value())
		}
		return
	case unstable.Array:
		for items.Next() {
			entry.values = append(entry.values, valueText(items.Node()))
		}
	default:
		entry.values = []string{valueText(value)}
	}
	f.entries = append(f.entries, entry)
}

// valueText is a value as --set takes it.
func valueText(value *unstable.Node) string {
	if value.Kind == unstable.Integer {
		n, _ := strconv.ParseInt(string(value.Data), 0, 64) // TOML's 0x10 and 1_000 are Go's too
		return strconv.FormatInt(n, 10)
	}
	return string(value.Data)
}

// take removes a key that describes the file rather than the machine, and returns it.
func (f *machineFile) take(key string) (entry fileEntry, ok bool) {
	i := slices.IndexFunc(f.entries, func(entry fileEntry) bool { return entry.key == key })
	if i < 0 {
		return fileEntry{line: 1}, false
	}
	entry = f.entries[i]
	f.entries = slices.Delete(f.entries, i, i+1)
	return entry, true
}

func (e fileEntry) text() string { return strings.Join(e.values, ", ") }

func (f *machineFile) errorAt(entry fileEntry, err error) error {
	message, hint := syntax.SplitHint(err)
	hint, _, _ = strings.Cut(hint, "\n")
	source := syntax.File{Name: f.name, Lines: strings.Split(string(f.data), "\n")}
	return source.ErrorAt(entry.line, entry.column, &syntax.SpanError{Message: message, Hint: hint})
}

func (f *machineFile) checkFormat() error {
	if entry, ok := f.take("format"); ok && entry.text() != strconv.Itoa(spec.FileFormat) {
		return f.errorAt(entry, fmt.Errorf("this release reads machine files of format %d, not %s", spec.FileFormat, entry.text()))
	}
	return nil
}

// applyTo changes a machine by every key in the file. Sources and assumptions add to
// those that the machine has.
func (f *machineFile) applyTo(m *spec.Machine) error {
	for _, entry := range f.entries {
		switch entry.key {
		case "description":
			m.Description = entry.text()
		case "checked":
			m.Checked = entry.text()
		case "source":
			m.Source = strings.TrimPrefix(m.Source+"; "+entry.text(), "; ")
		case "assumptions":
			m.Assumptions = slices.Concat(m.Assumptions, entry.values)
		default:
			if err := m.Set(entry.key, entry.values); err != nil {
				return f.errorAt(entry, err)
			}
		}
	}
	return nil
}
