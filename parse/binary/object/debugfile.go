package object

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// debugFolder is where distributions install debugging files.
const debugFolder = "/usr/lib/debug"

// findDebugging looks for a separate debugging file where gdb does: by the build's identifier, and
// then by the name in .gnu_debuglink. One from another build would give wrong names, so is passed over.
func (f *elfFile) findDebugging() *elf.File {
	if debugSection(f.elf, "info") != nil || f.path == "" || f.linked != nil {
		return f.elf
	}
	var paths []string
	id := buildID(f.elf)
	if len(id) > 2 {
		paths = append(paths, filepath.Join(debugFolder, ".build-id", id[:2], id[2:]+".debug"))
	}
	link := contents(f.elf.Section(".gnu_debuglink")) // a name, and then the file's checksum
	if real, err := filepath.EvalSymlinks(f.path); err == nil && len(link) > 4 {
		dir, _ := filepath.Abs(filepath.Dir(real))
		name := filepath.Base(firstString(link))
		paths = append(paths, filepath.Join(dir, name), filepath.Join(dir, ".debug", name), filepath.Join(debugFolder, dir, name))
	}
	for _, path := range paths {
		other, err := f.openELF(path)
		if err != nil || other.SectionByType(elf.SHT_SYMTAB) == nil && debugSection(other, "info") == nil {
			continue
		}
		if id != "" && buildID(other) == id || id == "" && checksum(path) == f.elf.ByteOrder.Uint32(link[len(link)-4:]) {
			return other
		}
	}
	return f.elf
}

func buildID(file *elf.File) string {
	const header = 16 // the note's sizes and type, and "GNU"
	note := contents(file.Section(".note.gnu.build-id"))
	return hex.EncodeToString(note[min(header, len(note)):])
}

func checksum(path string) uint32 {
	sum := crc32.NewIEEE()
	if in, err := os.Open(path); err == nil {
		defer in.Close()
		io.Copy(sum, in) // a short read leaves a sum that does not match
	}
	return sum.Sum32()
}

// debugSection returns a section of DWARF, under its name or the one that older tools give it when packed.
func debugSection(file *elf.File, name string) *elf.Section {
	if section := file.Section(".debug_" + name); section != nil {
		return section
	}
	return file.Section(".zdebug_" + name)
}

// unpacked returns a section of DWARF that may be packed as Go's linker does it for Mach-O and PE: "ZLIB", a
// size, and the data.
func unpacked(section []byte) []byte {
	const head = 12
	if !hasPrefix(section, "ZLIB") || len(section) < head {
		return section
	}
	r, err := zlib.NewReader(bytes.NewReader(section[head:]))
	if err != nil {
		return nil
	}
	whole, _ := io.ReadAll(io.LimitReader(r, maxSectionBytes))
	return whole
}
