package spec

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Setting is one key of a machine, as --set and machine files name it.
type Setting struct {
	Key     string
	Value   string // as --set takes it
	Doc     string
	Allowed string   // in words
	Choices []string // where there are only a few values
}

// Settings lists the machine's keys, in the order of its file.
func (m *Machine) Settings() []Setting {
	var settings []Setting
	for _, f := range m.fields() {
		settings = append(settings, Setting{f.key, f.text(), f.tag.Get("doc"), f.allowed(), f.choices()})
	}
	return settings
}

// With returns a variant of the machine with KEY=VALUE settings applied.
func (m *Machine) With(settings ...string) (*Machine, error) {
	if len(settings) == 0 {
		return m, nil
	}
	variant := m.clone()
	for _, setting := range settings {
		key, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, fmt.Errorf("the setting %q is not KEY=VALUE", setting)
		}
		values := strings.Split(value, ",")
		for i := range values {
			values[i] = strings.Trim(values[i], ` "[]`)
		}
		if err := variant.Set(strings.TrimSpace(key), values); err != nil {
			return nil, err
		}
	}
	variant.Changes = slices.Concat(m.Changes, settings)
	return variant, variant.Spec.Validate()
}

// clone copies the settings, and shares the facts that no setting can change.
func (m *Machine) clone() *Machine {
	clone := *m
	clone.Lines = maps.Clone(m.Lines)
	spec := reflect.New(reflect.TypeOf(m.Spec).Elem())
	spec.Elem().Set(reflect.ValueOf(m.Spec).Elem())
	unshare(spec.Elem())
	clone.Spec = spec.Interface().(Spec)
	return &clone
}

func unshare(v reflect.Value) {
	switch {
	case v.Kind() == reflect.Struct:
		for _, child := range children("", v) {
			unshare(child.value)
		}
	case isNamedTables(v):
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	}
}

// fields lists every leaf: the Spec's, then the overrides of lines.
func (m *Machine) fields() []field {
	fields := leaves(field{value: reflect.ValueOf(m.Spec).Elem()})
	for _, line := range slices.Sorted(maps.Keys(m.Lines)) {
		fields = append(fields, leaves(field{key: "line." + strconv.Itoa(line), value: reflect.ValueOf(m.Lines[line])})...)
	}
	return fields
}

func (m *Machine) Set(key string, values []string) error {
	path := strings.Split(key, ".")
	if path[0] != "line" {
		return m.setIn(field{value: reflect.ValueOf(m.Spec).Elem()}, key, path, values)
	}
	if len(path) != 3 {
		return fmt.Errorf("%q is not a setting; a line's are such as line.N.latency and line.N.ready", key)
	}
	line, err := strconv.Atoi(path[1])
	if err != nil || line < 1 {
		return fmt.Errorf("%q in %s is not a line number", path[1], key)
	}
	override := m.Lines[line]
	override.Served = cmp.Or(override.Served, asRun)
	if err := m.setIn(field{key: "line." + path[1], value: reflect.ValueOf(&override).Elem()}, key, path[2:], values); err != nil {
		return err
	}
	if m.Lines == nil {
		m.Lines = map[int]LineOverride{}
	}
	m.Lines[line] = override
	return nil
}

// setIn follows path down from a table, and sets the leaf that it ends at.
func (m *Machine) setIn(table field, key string, path, values []string) error {
	for _, name := range path {
		child, ok := table.child(name)
		if !ok {
			return m.unknownKey(key, table)
		}
		table = child
	}
	if !table.isLeaf() {
		return m.unknownKey(key, table)
	}
	return table.set(values)
}

// unknownKey names the keys beside the wrong one, and the likeliest that was meant.
func (m *Machine) unknownKey(key string, nearest field) error {
	var keys, beside []string
	for _, f := range m.fields() {
		keys = append(keys, f.key)
	}
	for _, f := range children(nearest.key, nearest.value) {
		if !f.isLeaf() {
			f.key += ".*"
		}
		beside = append(beside, f.key)
	}
	message := fmt.Sprintf("%s has no setting %q", m.Extends, key)
	if hint := syntax.Suggest(key, slices.Values(keys)); hint != "" {
		message += "; " + hint
	}
	if len(beside) > 0 {
		message += "\nallowed: " + strings.Join(beside, ", ")
	}
	return fmt.Errorf("%s\n`pipescope machines %s` prints every setting", message, m.Extends)
}
