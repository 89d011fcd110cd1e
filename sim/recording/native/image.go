//go:build linux && amd64

package native

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa/x86"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/recording"
	"github.com/pipescope/pipescope/sim/recording/capture"
	"github.com/pipescope/pipescope/sim/recording/native/translate"
)

// image is all that lasts from one exec to the next.
type image struct {
	*arena
	path, name string
	memory     *memory
	cache      *translate.Cache
	feed       *feed
	function   *function

	hugeAt   time.Time // when huge pages were last sought, and for how long
	hugeTook time.Duration
}

func newImage(pid int, job *capture.Job) (*image, error) {
	memory, err := openMemory(pid)
	if err != nil {
		return nil, err
	}
	im := &image{memory: memory, hugeAt: time.Now()}
	if im.arena, err = newArena(pid); err != nil {
		memory.close()
		return nil, err
	}
	im.path, _ = os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	im.name = syntax.Printable(filepath.Base(im.path))
	im.cache = translate.NewCache(im.arena.memory[:translate.CacheBytes], im.base, memory, job.Function != "")
	header := recording.Header{Arch: x86.Arch.Name, Program: im.name, CPU: machines.Default(x86.Arch), Virtual: machines.HostIsVirtual()}
	for _, cache := range machines.HostCaches() {
		header.Caches = append(header.Caches, recording.Cache{Bytes: cache.Size, Ways: cache.Ways})
	}
	im.feed = newFeed(capture.NewTape(job, header), im.cache, &job.Progress)
	im.function = newFunction(im, job)
	memory.onNew = im.function.seekIn
	memory.readRegions()
	return im, nil
}

// discard frees an image whose recording is not wanted.
func (im *image) discard() {
	im.feed.finish()
	im.memory.close()
	im.unmap()
}

// forget drops what is known of memory whose mapping or contents the kernel has changed.
func (im *image) forget(address, size uint64) {
	r := recording.Range{From: address &^ (pageBytes - 1), To: (address + size + pageBytes - 1) &^ (pageBytes - 1)}
	if r.From < r.To && im.memory.forget(r) {
		im.cache.Forget(r.From, r.To)
	}
}

// seekHugePages does so unless it was done so lately that it would take a twentieth of the time,
// or less than a while ago.
func (im *image) seekHugePages(while time.Duration) {
	if now := time.Now(); now.Sub(im.hugeAt) >= max(while, 20*im.hugeTook) {
		huge := im.memory.hugePages()
		im.feed.then(func() { im.feed.tape.Huge(huge) })
		im.hugeAt, im.hugeTook = now, time.Since(now)
	}
}
