package execute

// A stray store into the text is no fault, since a program may mean to patch itself. What goes wrong
// comes later, and often at another line, so a fault names the store behind the last changed
// instruction that ran.

import (
	"fmt"

	"github.com/pipescope/pipescope/sim/assemble"
)

// overwrite is an instruction from the source and the one that stored over it, by their slots.
type overwrite struct{ victim, writer int32 }

// overwrites are a core's record of the stores over its source's instructions.
type overwrites struct {
	writers map[int32]int32 // by victim
	lastRun overwrite
	ranOne  bool
}

// noteOverwrite follows an instruction that has stored to the text.
func (c *core) noteOverwrite(writer int32) {
	im, stored := c.image, c.StoredText
	if c.StoredText = (assemble.Span{}); c.astray || im.linked != nil {
		return
	}
	// An instruction that starts two bytes earlier may reach into what was stored.
	for address := max(stored.From&^1, 2) - 2; address < stored.To; address += 2 {
		if victim, ok := im.SlotAt(address); ok && victim >= 0 {
			if c.writers == nil {
				c.writers = map[int32]int32{}
			}
			if it := &im.Instructions[victim]; it.Address < stored.To && stored.From < it.Address+uint64(it.Code.Size) {
				c.writers[victim] = c.answerable(writer)
			}
		}
	}
}

// noteChangedCode is told of each word that is about to run once the program has stored over any.
func (c *core) noteChangedCode(now version) {
	victim, _ := c.image.SlotAt(now.address)
	if victim < 0 || c.astray || c.image.words[victim] == now.word {
		return
	}
	if writer, ok := c.writers[victim]; ok {
		c.lastRun, c.ranOne = overwrite{victim, writer}, true
	}
}

// blameOverwrite adds to a fault the store that may be its cause.
func (c *core) blameOverwrite(err error) error {
	if !c.ranOne {
		return err
	}
	im := c.image
	line := func(slot int32) string {
		return im.File.Number(im.File.Statements[im.Instructions[slot].Statement].Line)
	}
	return fmt.Errorf("%w; earlier, a store at line %s overwrote the instruction at line %s", err, line(c.lastRun.writer), line(c.lastRun.victim))
}
