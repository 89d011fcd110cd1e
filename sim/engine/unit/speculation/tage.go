package speculation

// A TAGE predictor (Seznec and Michaud, 2006) keeps tagged entries in several tables, each indexed
// by a branch's address and a longer history than the last. The longest history that has an entry
// predicts. When that is wrong, an entry is made for a longer one. One design serves both for
// directions and for the targets of indirect branches: an entry holds an answer, and how sure it is.

// tage predicts answers of one type.
type tage[T comparable] struct {
	base   []entry[T] // by address alone
	tagged []entry[T] // table by table, in sets of two
	sets   uint64
	random uint32
}

type entry[T comparable] struct {
	answer T
	tag    uint16 // 0 if it is empty
	sure   uint8
	useful bool // it has been right where a shorter history was wrong
}

const ways = 2

func newTAGE[T comparable](entries, base int) tage[T] {
	sets := max(1, entries/tables/ways)
	return tage[T]{base: make([]entry[T], base), tagged: make([]entry[T], tables*sets*ways), sets: uint64(sets)}
}

// place returns the set for a branch in a table, and its tag there.
func (t *tage[T]) place(table int, pc uint64, h *history) (*[ways]entry[T], uint16) {
	hash := (h.hashes[table] ^ h.hashes[table]>>31 ^ pc) * 0x9e3779b97f4a7c15
	set := uint64(table)*t.sets + hash>>32*t.sets>>32
	return (*[ways]entry[T])(t.tagged[set*ways:]), uint16(hash>>20)&0xfff | 0x1000
}

// predict returns the guess for a branch, and learns the truth.
func (t *tage[T]) predict(pc uint64, h *history, truth T) T {
	base := &t.base[pc*0x9e3779b97f4a7c15>>32*uint64(len(t.base))>>32]
	first, second, longest := base, base, -1
	for table := tables - 1; table >= 0 && second == base; table-- {
		set, tag := t.place(table, pc, h)
		for way := range set {
			if e := &set[way]; e.tag == tag && first == base {
				first, longest = e, table
			} else if e.tag == tag {
				second = e
			}
		}
	}
	guess, wasRight := first.answer, first.answer == truth
	if first.sure == 0 && !first.useful {
		// An entry that has only just been made is wrong more often than the one that it overrides.
		guess = second.answer
		if second != first {
			second.learn(truth, second == base)
		}
	}
	if first.answer != second.answer {
		first.useful = wasRight
	}
	if first.learn(truth, first == base); !wasRight {
		t.allocate(longest+1, pc, h, truth)
	}
	return guess
}

// learn moves a counter of two bits in the base table, or of three in a tagged one.
func (e *entry[T]) learn(truth T, isBase bool) {
	switch {
	case e.answer == truth && (e.sure == 0 || e.sure < 3 && !isBase):
		e.sure++
	case e.answer == truth:
	case e.sure > 0:
		e.sure--
	default:
		e.answer = truth
	}
}

// allocate takes an entry that has not been useful in some table from a given one on. Those that it
// passes over lose their claim now and then, so that the tables do not silt up.
func (t *tage[T]) allocate(from int, pc uint64, h *history, truth T) {
	for table := from; table < tables; table++ {
		set, tag := t.place(table, pc, h)
		t.random = t.random*1664525 + 1013904223
		way := t.random >> 31
		if other := &set[way^1]; set[way].useful || !other.useful && other.sure < set[way].sure {
			way ^= 1
		}
		if !set[way].useful {
			set[way] = entry[T]{answer: truth, tag: tag}
			return
		}
		set[way].useful = t.random>>28&3 != 0
	}
}
