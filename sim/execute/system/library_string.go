package system

import (
	"strings"

	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute/alu"
)

func stringFunctions() map[string]*Service {
	// copying writes a text, and returns its address, or that of its last byte.
	copying := func(takes string, toEnd bool, text func(c *call, to uint64) (uint64, string)) *Service {
		return &Service{takes, "i", func(c *call) {
			to := c.unsigned()
			offset, bytes := text(c, to)
			c.putBytes(to+offset, bytes)
			c.give(to + alu.Truth(toEnd)*uint64(len(bytes)-1))
		}}
	}
	terminated := func(c *call, _ uint64) (uint64, string) { return 0, c.string() + "\x00" }
	finding := func(takes string, find func(c *call, from uint64) int) *Service {
		return &Service{takes, "i", func(c *call) {
			from := c.unsigned()
			at := find(c, from)
			c.give((from + uint64(at)) * alu.Truth(at >= 0))
		}}
	}
	comparing := func(takes string, read func(c *call, address, limit uint64) string) *Service {
		return &Service{takes, "i", func(c *call) {
			a, b, limit := c.unsigned(), c.unsigned(), uint64(assemble.MaxMemory)
			if len(takes) == 3 {
				limit = c.unsigned()
			}
			c.giveInt(difference(read(c, a, limit)+"\x00", read(c, b, limit)+"\x00"))
		}}
	}
	return map[string]*Service{
		"memcpy memmove": copying("iii", false, func(c *call, _ uint64) (uint64, string) { return 0, c.bytesAt(c.unsigned(), c.unsigned()) }),
		"memset": copying("iii", false, func(c *call, _ uint64) (uint64, string) {
			return 0, strings.Repeat(c.Exe.InMemory(c.word(), 1), int(min(c.unsigned(), assemble.MaxMemory+assemble.PageBytes)))
		}),
		"strcpy": copying("ii", false, terminated),
		"stpcpy": copying("ii", true, terminated),
		"strncpy": copying("iii", false, func(c *call, _ uint64) (uint64, string) {
			from, size := c.unsigned(), min(c.unsigned(), assemble.MaxMemory)
			text := c.stringAt(from, size)
			return 0, text + strings.Repeat("\x00", int(size)-len(text))
		}),
		"strcat": copying("ii", false, func(c *call, to uint64) (uint64, string) {
			return uint64(len(c.stringAt(to, assemble.MaxMemory))), c.string() + "\x00"
		}),
		"strlen":      {"i", "i", func(c *call) { c.giveInt(len(c.string())) }},
		"strcmp":      comparing("ii", (*call).stringAt),
		"strncmp":     comparing("iii", (*call).stringAt),
		"memcmp bcmp": comparing("iii", (*call).bytesAt),
		"strchr": finding("ii", func(c *call, from uint64) int {
			return strings.IndexByte(c.stringAt(from, assemble.MaxMemory)+"\x00", byte(c.word()))
		}),
		"strrchr": finding("ii", func(c *call, from uint64) int {
			return strings.LastIndexByte(c.stringAt(from, assemble.MaxMemory)+"\x00", byte(c.word()))
		}),
		"strstr": finding("ii", func(c *call, from uint64) int { return strings.Index(c.stringAt(from, assemble.MaxMemory), c.string()) }),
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
