package job

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pipescope/pipescope/parse/lesson"
)

func openLesson(text string, o Options) (*Plan, Workload, error) {
	w, err := Open("lesson.s", []byte("# @pipescope 1\n"+text+"\nloop: addi t0, t0, -1 # @note Counts.\nbgtz t0, loop\n"), o)
	if err != nil {
		return nil, nil, err
	}
	job, err := w.First()
	return w, job, err
}

func TestFlagsWinOverALesson(t *testing.T) {
	const lesson = "# @cpu scoreboard\n# @set units.add=2\n# @iterations 3\n# @cycle 2 Look."
	for _, c := range []struct {
		flags      Options
		machine    string
		iterations int64
		notes      int
	}{
		{Options{}, "scoreboard units.add=2", 3, 2},
		{Options{CPU: "scoreboard"}, "scoreboard units.add=2", 3, 2},
		{Options{CPU: "five-stage"}, "five-stage", 3, 1},
		{Options{Settings: []string{"buses=1"}}, "scoreboard units.add=2 buses=1", 3, 1},
		{Options{Iterations: 7}, "scoreboard units.add=2", 7, 1},
		{Options{Execute: true}, "scoreboard units.add=2", 0, 1},
	} {
		w, job, err := openLesson(lesson, c.flags)
		if err != nil {
			t.Fatal(err)
		}
		machine := strings.Join(slices.Concat([]string{job.About().Machine.Name}, job.About().Machine.Changes), " ")
		if machine != c.machine || job.About().Iterations != c.iterations || len(w.Lesson.Notes) != c.notes {
			t.Errorf("%+v: %s, %d iterations, notes %v", c.flags, machine, job.About().Iterations, w.Lesson.Notes)
		}
	}
}

func TestLessonValuesAreBlamedAtTheirPlace(t *testing.T) {
	for _, c := range []struct{ text, place, says string }{
		{"# @cpu tomasullo", ":2:8:", "did you mean tomasulo?"},
		{"# @cpu skylake", ":2:8:", "does not run"},
		{"# @cpu missing.toml", ":2:8:", "missing.toml"},
		{"# @set forwarding=false branch.resolve=WB", ":2:25:", "MEM"},
		{"# @set forwardng=false", ":2:8:", "forwarding"},
		{"# @init t0=1 t99=2", ":2:14:", "t99"},
		{"# @iterations 2\n# @init t0=1", ":3:9:", "regions are repeated"},
		{"# @region lop", ":2:11:", "loop"},
	} {
		_, _, err := openLesson(c.text, Options{})
		if err == nil || !strings.HasPrefix(err.Error(), "lesson.s"+c.place) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: got %v, want %s and %q", c.text, err, c.place, c.says)
		}
	}
}

func TestFormat1LessonsStillOpen(t *testing.T) {
	for name, want := range map[string]string{
		"lesson-format-1.s":          "five-stage [forwarding=false branch.resolve=EX latency.load=2] [a0=256 256=0] 0",
		"lesson-format-1-repeated.s": "tomasulo [] [] 3",
	} {
		data, err := os.ReadFile("../../parse/lesson/testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		w, err := Open(name, data, Options{})
		if err != nil {
			t.Fatal(err)
		}
		job, err := w.First()
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(job.About().Machine.Name, " ", job.About().Machine.Changes, lesson.Texts(w.lesson.Init), job.About().Iterations); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
