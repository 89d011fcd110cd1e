package object

import (
	"bytes"
	"debug/dwarf"
	"slices"

	"github.com/pipescope/pipescope/parse/binary/symbol"
)

// Inlined reports whether a function was inlined, and into which other, if the file says. It may
// read all of the file's DWARF.
func (f *File) Inlined(name symbol.Name) (into string, ok bool) {
	for _, m := range f.members {
		if into, ok = m.value.Inlined(name); ok {
			return into, true
		}
	}
	t := f.dwarf()
	if t.Data == nil {
		for inlined := range f.golang().inlined() {
			if name.Fit(inlined) != symbol.None {
				return "", true
			}
		}
	}
	if !slices.ContainsFunc(t.text, func(text []byte) bool { return bytes.Contains(text, []byte(name.Word())) }) {
		return "", false
	}
	others := map[dwarf.Offset]bool{}
	for r := t.Reader(); ; {
		entry, err := r.Next()
		if entry == nil || err != nil {
			return "", ok
		}
		// A compiler lists no copy of a function whose code it has merged with the caller's, and only this is left.
		const inlinedBit = 1 // of DW_INL_inlined and DW_INL_declared_inlined
		if how, _ := entry.Val(dwarf.AttrInline).(int64); how&inlinedBit != 0 && !ok {
			ok = t.answers(entry.Offset, name)
		}
		origin, _ := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if entry.Tag != dwarf.TagInlinedSubroutine || others[origin] {
			continue
		}
		if others[origin] = !t.answers(origin, name); others[origin] {
			continue
		}
		ok = true
		for _, code := range appendRanges(nil, t, entry, struct{}{}) {
			if host, _ := f.FunctionAt(code.from); host != nil && name.Fit(host.Name) == symbol.None {
				return host.Name, true
			}
		}
	}
}

// answers reports whether the function that an entry describes answers to a name. The entry may
// leave its names to a declaration.
func (t *dwarfTable) answers(at dwarf.Offset, name symbol.Name) bool {
	const longestChain = 4
	r := t.Reader()
	for range longestChain {
		r.Seek(at)
		entry, err := r.Next()
		if entry == nil || err != nil {
			break
		}
		if linked, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			return name.Fit(linked) != symbol.None
		}
		// A C++ function that is private to its file has only its last name.
		if own, ok := entry.Val(dwarf.AttrName).(string); ok {
			return name.Fit(own) != symbol.None || symbol.Plain(own) == name.Word()
		}
		var ok bool
		if at, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset); !ok {
			at, _ = entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		}
	}
	return false
}
