package object

import "debug/dwarf"

// InlinedCalls returns a function that lists the calls through which an address was inlined, from the
// innermost. It is for the DWARF of one unit that has no line table, so it takes its files' paths.
func InlinedCalls(data *dwarf.Data, paths []string) func(address uint64) []Place {
	t, u := &dwarfTable{Data: data, lowest: 2}, &unit{places: []spans[Place]{}}
	if u.root, _ = data.Reader().Next(); u.root != nil {
		u.places = append(u.places, u.readCalls(t, paths)...)
	}
	return func(address uint64) []Place {
		places, _ := u.placesAt(t, address)
		return places
	}
}
