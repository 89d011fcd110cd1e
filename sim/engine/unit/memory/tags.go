package memory

// Tags is a set-associative table of keys, replaced least recently used first. Caches, TLBs, target
// buffers and the micro-op cache are each one.
type Tags struct {
	keys []uint64 // set by set, the most recently used first: a key plus 1, and a bit that marks it dirty
	sets uint64
	ways uint64
}

// NewTags returns an empty table. One with no entries holds nothing.
func NewTags(entries, ways int) Tags {
	if entries == 0 {
		return Tags{}
	}
	ways = min(ways, entries)
	return Tags{keys: make([]uint64, entries/ways*ways), sets: uint64(entries / ways), ways: uint64(ways)}
}

// Exists reports whether the table has entries. Its other methods may be called only if so.
func (t *Tags) Exists() bool { return t.sets > 0 }

func (t *Tags) set(index uint64) []uint64 {
	if t.sets&(t.sets-1) == 0 {
		index &= t.sets - 1
	} else {
		index %= t.sets
	}
	return t.keys[index*t.ways:][:t.ways]
}

// Use makes a key the most recently used of the set that an index picks. It returns the key's entry
// as it was if that is a hit, or else the entry that it replaces.
func (t *Tags) Use(index, key uint64, dirty bool) (hit, wasDirty bool) {
	set, wanted := t.set(index), (key+1)<<1
	carried := wanted
	for way, entry := range set {
		set[way], carried = carried, entry
		if entry&^1 == wanted {
			set[0], hit = entry, true
			break
		}
	}
	if dirty {
		set[0] |= 1
	}
	return hit, carried&1 != 0
}

// Recall is Use for a table that hashes its keys. The top bits of a product with the golden ratio spread
// keys of a fixed step evenly, so it comes near to one that is fully associative.
func (t *Tags) Recall(key uint64) (hit bool) {
	hit, _ = t.Use(Scatter(key)*t.sets>>32, key, false)
	return hit
}

// Has looks for a key without using it.
func (t *Tags) Has(index, key uint64) bool {
	for _, entry := range t.set(index) {
		if entry>>1 == key+1 {
			return true
		}
	}
	return false
}

// Scatter mixes the bits of a number, for an index that should not follow them.
func Scatter(n uint64) uint64 { return n * 0x9e3779b97f4a7c15 >> 32 }
