package classroom_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/sim/job"
)

// TestBooks holds the textbooks' tables. Each file is a lesson that ends with its figures:
//
//	#| STAGE c...   the cycle in which each instruction enters a stage; - where the book has none
//	#| cycles n     the length of the run
//	#| issues c...  the cycles of entry into EX, counted from the first, as the loop examples do
//	#| pace n       the cycles of each iteration, when the loop is repeated
func TestBooks(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/books/*.s")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source := string(must(os.ReadFile(path)))
			run := finish(t, open(t, path, source, job.Options{}))
			figures := strings.Split(source, "#|")[1:]
			if len(figures) == 0 {
				t.Fatal("the file has no figures")
			}
			for _, line := range figures {
				words := strings.Fields(line)
				var got []int
				switch words[0] {
				case "cycles":
					got = []int{run.cycles()}
				case "issues":
					for _, cycle := range run.column("EX") {
						got = append(got, cycle-2)
					}
				case "pace":
					cycles := func(n int64) int { return finish(t, open(t, path, source, job.Options{Iterations: n})).cycles() }
					got = []int{cycles(6) - cycles(5)}
				default:
					got = run.column(words[0])
				}
				if !slices.EqualFunc(got, words[1:], func(n int, cell string) bool { return cell == "-" || cell == strconv.Itoa(n) }) {
					t.Errorf("%s: got %v, want %v", words[0], got, words[1:])
				}
			}
		})
	}
}
