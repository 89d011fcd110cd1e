package compile

// An editor's text is compiled from a copy in a scratch folder. Each compiler has its own way to be
// told that the copy stands for the file, so that it finds the file's neighbours and gives its name.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// copyPath is where the copy goes.
func (r Request) copyPath() string { return filepath.Join(r.scratch, filepath.Base(r.Path)) }

// forC returns the flags and the path that give the source to gcc or clang.
func (r Request) forC() (flags []string, path string, err error) {
	if r.Unsaved == nil {
		return nil, r.Path, nil
	}
	text := fmt.Appendf(nil, "#line 1 \"%s\"\n%s", strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(r.Path), bytes.TrimPrefix(r.Unsaved, []byte("\ufeff")))
	return []string{"-iquote", filepath.Dir(r.Path)}, r.copyPath(), os.WriteFile(r.copyPath(), text, 0o600)
}

// forRust is the same for rustc, which seeks modules only beside the source.
func (r Request) forRust() (flags []string, path string, err error) {
	if r.Unsaved == nil {
		return nil, r.Path, nil
	}
	folder, err := filepath.Abs(filepath.Dir(r.Path))
	if err == nil {
		err = os.WriteFile(r.copyPath(), r.Unsaved, 0o600) // before any link could have its name
	}
	neighbours, _ := os.ReadDir(folder)
	for _, entry := range neighbours {
		os.Symlink(filepath.Join(folder, entry.Name()), filepath.Join(r.scratch, entry.Name())) // rustc says so if one is missed
	}
	return []string{"--remap-path-prefix=" + r.scratch + "=" + filepath.Dir(r.Path)}, r.copyPath(), err
}

// forGo returns the flags that have the go command read the copy.
func (r Request) forGo() (flags []string, err error) {
	if r.Unsaved == nil {
		return nil, nil
	}
	if err := os.WriteFile(r.copyPath(), r.Unsaved, 0o600); err != nil {
		return nil, err
	}
	overlay := filepath.Join(r.scratch, "overlay.json")
	text, _ := json.Marshal(map[string]map[string]string{"Replace": {filepath.Base(r.Path): r.copyPath()}})
	return []string{"-overlay=" + overlay}, os.WriteFile(overlay, text, 0o600)
}

// withoutScratch gives the paths of files that were reached through the scratch folder.
func (r Request) withoutScratch(paths []string) []string {
	for i, path := range paths {
		if rest, ok := strings.CutPrefix(path, r.scratch); ok {
			paths[i] = filepath.Join(filepath.Dir(r.Path), rest)
		}
	}
	return paths
}
