package draft

import "strings"

// Gone stands for the new row of a line that has been deleted.
const Gone = -1

// Match finds where the lines of one version of a text are in another, in linear time.
//
// It follows Paul Heckel's method: a line that occurs once in each version is the same line, even
// if it has moved, and so are equal neighbours of lines that are paired. What then lies between two
// pairs was changed in place, and goes to the line there that is most like it.
type Match struct {
	old, new []string
	to       []int  // by old row
	taken    []bool // by new row
}

func NewMatch(old, new []string) *Match {
	m := &Match{old, new, make([]int, len(old)), make([]bool, len(new))}
	for was := range m.to {
		m.to[was] = Gone
	}
	return m
}

// Pair says that two rows are the same line. It does nothing unless both exist and are unpaired.
func (m *Match) Pair(was, is int) {
	if m.areFree(was, is) {
		m.to[was], m.taken[is] = is, true
	}
}

func (m *Match) areFree(was, is int) bool {
	return was >= 0 && was < len(m.old) && is >= 0 && is < len(m.new) && m.to[was] == Gone && !m.taken[is]
}

// Complete pairs the other lines, and returns the new row for each old one.
func (m *Match) Complete() []int {
	m.pairUnique()
	m.spread(0, 0, 1)
	m.spread(len(m.old)-1, len(m.new)-1, -1)
	m.pairChanged()
	return m.to
}

func (m *Match) pairUnique() {
	type seen struct{ inOld, inNew, is int }
	counts := map[string]seen{}
	for was, text := range m.old {
		if text = strings.TrimSpace(text); m.to[was] == Gone && text != "" {
			counts[text] = seen{inOld: counts[text].inOld + 1}
		}
	}
	for is, text := range m.new {
		if c, ok := counts[strings.TrimSpace(text)]; ok && !m.taken[is] {
			counts[strings.TrimSpace(text)] = seen{c.inOld, c.inNew + 1, is}
		}
	}
	for was, text := range m.old {
		if c := counts[strings.TrimSpace(text)]; c.inOld == 1 && c.inNew == 1 {
			m.Pair(was, c.is)
		}
	}
}

// spread goes one way from an end of both versions, and pairs the equal lines that follow a pair.
func (m *Match) spread(was, is, way int) {
	for ; was >= 0 && was < len(m.old); was += way {
		if m.areFree(was, is) && m.old[was] == m.new[is] {
			m.Pair(was, is)
		}
		if is = m.to[was] + way; m.to[was] == Gone {
			is = Gone
		}
	}
}

// pairChanged looks for each line that is left among the unpaired lines after the last pair.
func (m *Match) pairChanged() {
	const reach = 32 // lines, which keeps the cost linear
	next := 0
	for was, text := range m.old {
		best, most := Gone, 0
		for is := next; is < next+reach && m.areFree(was, is); is++ {
			if alike := likeness(text, m.new[is]); alike > most {
				best, most = is, alike
			}
		}
		if m.Pair(was, best); m.to[was] != Gone {
			next = m.to[was] + 1
		}
	}
}

// likeness is the bytes that two lines share at their starts and ends, or 0 if that is under half
// of the first.
func likeness(a, b string) int {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	head := SharedStart(a, b)
	tail := SharedEnd(a[head:], b[head:])
	if 2*(head+tail) < len(a) {
		return 0
	}
	return head + tail
}

// SharedStart counts the bytes with which two texts start alike.
func SharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// SharedEnd counts the bytes with which two texts end alike.
func SharedEnd(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
