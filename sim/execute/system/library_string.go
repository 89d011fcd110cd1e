package execute

import "strings"

func stringFunctions() map[string]*service {
	// copying writes a text, and returns its address, or that of its last byte.
	copying := func(takes string, toEnd bool, text func(c *call, to uint64) (uint64, string)) *service {
		return &service{takes, "i", func(c *call) {
			to := c.unsigned()
			offset, bytes := text(c, to)
			c.putBytes(to+offset, bytes)
			c.give(to + truth(toEnd)*uint64(len(bytes)-1))
		}}
	}
	terminated := func(c *call, _ uint64) (uint64, string) { return 0, c.string() + "\x00" }
	finding := func(takes string, find func(c *call, from uint64) int) *service {
		return &service{takes, "i", func(c *call) {
			from := c.unsigned()
			at := find(c, from)
			c.give((from + uint64(at)) * truth(at >= 0))
		}}
	}
	comparing := func(takes string, read func(c *core, address, limit uint64) string) *service {
		return &service{takes, "i", func(c *call) {
			a, b, limit := c.unsigned(), c.unsigned(), uint64(MaxMemory)
			if len(takes) == 3 {
				limit = c.unsigned()
			}
			c.giveInt(difference(read(c.core, a, limit)+"\x00", read(c.core, b, limit)+"\x00"))
		}}
	}
	return map[string]*service{
		"memcpy memmove": copying("iii", false, func(c *call, _ uint64) (uint64, string) { return 0, c.bytesAt(c.unsigned(), c.unsigned()) }),
		"memset": copying("iii", false, func(c *call, _ uint64) (uint64, string) {
			return 0, strings.Repeat(littleEndian(c.word(), 1), int(min(c.unsigned(), MaxMemory+pageBytes)))
		}),
		"strcpy": copying("ii", false, terminated),
		"stpcpy": copying("ii", true, terminated),
		"strncpy": copying("iii", false, func(c *call, _ uint64) (uint64, string) {
			from, size := c.unsigned(), min(c.unsigned(), MaxMemory)
			text := c.stringAt(from, size)
			return 0, text + strings.Repeat("\x00", int(size)-len(text))
		}),
		"strcat": copying("ii", false, func(c *call, to uint64) (uint64, string) {
			return uint64(len(c.stringAt(to, MaxMemory))), c.string() + "\x00"
		}),
		"strlen":      {"i", "i", func(c *call) { c.giveInt(len(c.string())) }},
		"strcmp":      comparing("ii", (*core).stringAt),
		"strncmp":     comparing("iii", (*core).stringAt),
		"memcmp bcmp": comparing("iii", (*core).bytesAt),
		"strchr": finding("ii", func(c *call, from uint64) int {
			return strings.IndexByte(c.stringAt(from, MaxMemory)+"\x00", byte(c.word()))
		}),
		"strrchr": finding("ii", func(c *call, from uint64) int {
			return strings.LastIndexByte(c.stringAt(from, MaxMemory)+"\x00", byte(c.word()))
		}),
		"strstr": finding("ii", func(c *call, from uint64) int { return strings.Index(c.stringAt(from, MaxMemory), c.string()) }),
	}
}

// difference subtracts the first bytes that differ.
func difference(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return 0
}
