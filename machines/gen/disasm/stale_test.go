//go:build judge

package main

import (
	"os"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestTablesAreFresh(t *testing.T) {
	t.Chdir("../../..")
	for name, set := range instructionSets {
		t.Run(name, func(t *testing.T) {
			table, err := learn(set)
			if err != nil {
				t.Fatal(err)
			}
			packed, _ := os.ReadFile(tablePath(name))
			if committed, _ := zstd.DecodeTo(nil, packed); table.String() != string(committed) {
				t.Error("the table is stale: run go run ./machines/gen/disasm")
			}
		})
	}
}
