//go:build judge

package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTablesAreFresh(t *testing.T) {
	for _, name := range allNames() {
		t.Run(name, func(t *testing.T) {
			file, generated := tableOf(name)
			committed, err := os.ReadFile(filepath.Join("..", "isa", name, file))
			if err != nil {
				t.Fatal(err)
			}
			if generated != string(committed) {
				t.Error("the tables are stale: run go run ./machines/gen")
			}
		})
	}
}
