// Package binary reads object files.
package binary

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/syntax"
)

// Is reports whether data is an ELF, Mach-O or Windows file, or an archive, for
// Disassemble.
func Is(data []byte) bool {
	magics := []string{
		elf.ELFMAG, "!<arch>\n",
		"\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", // Mach-O, thin and universal
		"MZ\x90\x00", "MZx\x00", "\x64\x86", "\x64\xaa", // PE, and COFF for x86-64 and AArch64
	}
	return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) })
}

// Disassemble returns the listing of a binary, from the first installed objdump that can read
// it. If the binary has a function called symbol, only that is listed.
func Disassemble(ctx context.Context, name string, data []byte, symbol string) ([]byte, error) {
	// objdump cannot read a pipe, and the data may have come from one.
	dir, err := os.MkdirTemp("", "pipescope")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	// A listing does not say which GPU it is for, but it does start with the file's name.
	file := "binary" + string(regexp.MustCompile(`amdgcn-amd-amdhsa--gfx[\w:+-]{3,40}`).Find(data))
	if err := os.WriteFile(filepath.Join(dir, file), data, 0o600); err != nil {
		return nil, err
	}
	target, features := targetOf(data), gpuFeatures(file, data)
	problem := errors.New("no objdump is installed")
	for _, tool := range objdumps(target.triple) {
		listing, err := objdump(ctx, tool, dir, file, symbol, features)
		if symbol != "" && errors.Is(err, errNoCode) {
			listing, err = objdump(ctx, tool, dir, file, "", features)
		}
		if err == nil {
			return listing, nil
		}
		problem = err
	}
	return nil, fmt.Errorf("%s: cannot disassemble it: %w\ninstall %s", syntax.Printable(name), problem, target.packages)
}

// gpuFeatures returns the flags without which llvm-objdump names the wrong registers in a code
// object: it takes waves to have 32 lanes, and on gfx12 knows no halves of registers.
func gpuFeatures(target string, data []byte) (flags []string) {
	if strings.Contains(target, "--gfx1") && bytes.Contains(data, []byte("\xaf.wavefront_size\x40")) { // in MessagePack
		flags = append(flags, "--mattr=+wavefrontsize64")
	}
	if strings.Contains(target, "--gfx12") {
		flags = append(flags, "--mattr=+real-true16")
	}
	return flags
}

// binaryTarget is the GNU name of a binary's architecture, and what to install for it.
type binaryTarget struct{ triple, packages string }

func targetOf(data []byte) binaryTarget {
	const llvm = "LLVM, for llvm-objdump"
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return binaryTarget{packages: llvm}
	}
	triple, ok := map[elf.Machine]string{
		elf.EM_X86_64: "x86_64-linux-gnu", elf.EM_AARCH64: "aarch64-linux-gnu",
		elf.EM_RISCV: "riscv64-linux-gnu", elf.EM_MIPS: "mips-linux-gnu",
	}[file.Machine]
	if !ok {
		return binaryTarget{packages: llvm}
	}
	return binaryTarget{triple, llvm + ", or GNU binutils for " + triple}
}

// objdumps lists the installed disassemblers, likeliest first. LLVM's comes before the host's
// own, which may know only the host's instruction set.
func objdumps(triple string) []string {
	var versioned []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if found, err := filepath.Glob(filepath.Join(dir, "llvm-objdump-[0-9]*")); err == nil && filepath.IsAbs(dir) {
			for _, path := range found {
				versioned = append(versioned, filepath.Base(path))
			}
		}
	}
	slices.SortFunc(versioned, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(b, a)) })
	names := append(slices.Compact(versioned), "llvm-objdump")
	if triple != "" {
		arch, _, _ := strings.Cut(triple, "-")
		names = append(names, triple+"-objdump", arch+"-unknown-elf-objdump")
	}
	return slices.DeleteFunc(append(names, "objdump"), func(name string) bool {
		_, err := exec.LookPath(name)
		return err != nil
	})
}

// errNoCode is not always the binary's fault: given a stripped library, llvm-objdump lists the
// debugging file installed for it, which is empty.
var errNoCode = errors.New("finds no code")

func objdump(ctx context.Context, tool, dir, file, symbol string, features []string) ([]byte, error) {
	selection := "-d"
	if symbol != "" {
		// Apple's objdump is LLVM's. Its Mach-O symbols start with an underscore.
		selection = "--disassemble-symbols=" + symbol + ",_" + symbol
		if version, _ := exec.CommandContext(ctx, tool, "--version").Output(); bytes.Contains(version, []byte("GNU objdump")) {
			selection = "--disassemble=" + symbol
		}
	}
	arguments := append([]string{selection, "--reloc"}, features...)
	if !isMangled(symbol) {
		arguments = append(arguments, "--demangle")
	}
	command := exec.CommandContext(ctx, tool, append(arguments, file)...)
	var complaint strings.Builder
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), "LC_ALL=C", "DEBUGINFOD_URLS="), &complaint
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	listing, err := io.ReadAll(io.LimitReader(output, syntax.MaxFileBytes+1))
	output.Close()
	if failure := command.Wait(); len(listing) > syntax.MaxFileBytes {
		return listing, nil // Read refuses it by name
	} else if failure != nil {
		first, _, _ := strings.Cut(complaint.String(), "\n")
		return nil, errors.New(syntax.Printable(cmp.Or(first, tool+": "+failure.Error())))
	}
	if err == nil && !bytes.Contains(listing, []byte(">:\n")) {
		return nil, fmt.Errorf("%s %w", tool, errNoCode)
	}
	return listing, err
}

// isMangled matches the symbols of C++ and Rust, which the listing must then keep as they are.
func isMangled(symbol string) bool {
	return slices.ContainsFunc([]string{"_Z", "__Z", "_R", "__R", "?"}, func(start string) bool { return strings.HasPrefix(symbol, start) })
}
