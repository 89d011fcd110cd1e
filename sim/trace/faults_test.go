package trace

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipescope/pipescope/sim"
)

// kanataOf takes commands with ; between them and spaces for tabs. The first is on line 2.
func kanataOf(commands string) string {
	return "Kanata\t0004\n" + strings.NewReplacer("; ", "\n", " ", "\t").Replace(commands) + "\n"
}

// o3Record writes an instruction that passes the stages from fetch to retire at these ticks.
func o3Record(seq int, ticks ...int) string {
	text := fmt.Sprintf("O3PipeView:fetch:%d:0x40:0:%d:ld\n", ticks[0], seq)
	for i, tick := range ticks[1:] {
		text += fmt.Sprintf("O3PipeView:%s:%d\n", o3Stages[i+1].Name, tick)
	}
	return text
}

func usualO3(seq int) string { return o3Record(seq, 500, 1000, 1500, 2000, 2500, 3000, 3500) }

const usualRow = "0x40: ld | fetch@1 decode@2 rename@3 dispatch@4 issue@5 complete@6 retire@7 end@8"

func TestSoundLogs(t *testing.T) {
	for name, c := range map[string]struct {
		log     string
		retired int64
		rows    []string
	}{
		"in flight at the end": {kanataOf("I 0 0 0; S 0 0 F; I 1 1 0; S 1 0 F; C 2; R 0 0 0"), 1,
			[]string{"(id 0) | F@0 end@2", "(id 1) | F@0 end@3 unfinished"}},
		"a stall comes first": {kanataOf("I 0 0 0; S 0 1 miss; S 0 0 F; C 3; E 0 1 miss; S 0 0 X; C 1; R 0 0 0"), 1,
			[]string{"(id 0) | F@0 X@3 end@4 unknown:miss[0,3)"}},
		"a long stall comes first": {kanataOf("I 0 0 0; S 0 1 miss; " + strings.Repeat("C 1; ", 20000) + "E 0 1 miss; S 0 0 F; C 1; R 0 0 0"), 1,
			[]string{"(id 0) | F@20000 end@20001 unknown:miss[0,20000)"}},
		"lanes with names": {kanataOf("I 0 0 0; S 0 pipe F; S 0 hold miss; C 3; E 0 hold miss; S 0 pipe X; C 1; R 0 0 0"), 1,
			[]string{"(id 0) | F@0 X@3 end@4 unknown:miss[0,3)"}},
		"a stall within another": {kanataOf("I 0 0 0; S 0 0 F; S 0 1 a; C 1; S 0 2 b; C 1; E 0 2 b; C 2; E 0 1 a; C 1; R 0 0 0"), 1,
			[]string{"(id 0) | F@0 end@5 unknown:a[0,1) unknown:b[1,2) unknown:a[2,4)"}},
		"started again in every cycle": {kanataOf("I 0 0 0; " + strings.Repeat("S 0 0 F; S 0 1 a; C 1; E 0 1 a; ", 2000) + "S 0 0 X; C 1; R 0 0 0"), 1,
			[]string{"(id 0) | F@0 X@2000 end@2001 unknown:a[0,2000)"}},
		"commands after retiring": {kanataOf("I 0 0 0; S 0 0 F; C 1; R 0 0 0; S 0 0 W; C 1; E 0 0 W; L 0 1 tip"), 1,
			[]string{"(id 0) | F@0 W@1 end@2"}},
		"before cycle 0": {kanataOf("C= -5; I 0 0 0; S 0 0 F; C 2; S 0 0 X; C= 1; R 0 0 0"), 1,
			[]string{"(id 0) | F@0 X@2 end@6"}},
		"ids with gaps": {kanataOf("I 4 0 0; S 4 0 F; C 1; R 4 0 0; C 1; I 9 0 0; S 9 0 F; W 9 4 0; W 9 2 0; C 1; R 9 0 0"), 2,
			[]string{"(id 4) | F@0 end@1", "(id 9) | F@2 end@3 after#0"}},
		"gem5 ends within a record": {usualO3(1) + o3Record(2, 500, 1000), 1,
			[]string{usualRow, "0x40: ld | fetch@1 decode@2 end@3 unfinished"}},
		"complete before issue": {o3Record(1, 500, 1000, 1500, 2000, 4000, 3000, 4500), 1,
			[]string{"0x40: ld | fetch@1 decode@2 rename@3 dispatch@4 issue@8 complete@8 retire@9 end@10"}},
		"complete between clock edges": {o3Record(1, 500, 1000, 1500, 2000, 2500, 3001, 3500), 1, []string{usualRow}},
		"after other debugging output": {strings.Repeat("   500: system.cpu.iq: nothing is ready\n", HeadBytes/8) + usualO3(1), 1, []string{usualRow}},
		"after the program's output":   {strings.Repeat("hello\n", HeadBytes) + usualO3(1), 1, []string{usualRow}},
		"sharing a line with it":       {usualO3(1) + "sum: " + usualO3(2), 2, []string{usualRow, usualRow}},
		"after a long progress bar":    {strings.Repeat("50%\r", MaxLineBytes) + "\n" + usualO3(1), 1, []string{usualRow}},
		"with a thread":                {strings.Replace(usualO3(1), "ld\n", "ld\nO3PipeView:thread:500:1\n", 1), 1, []string{usualRow}},
	} {
		for _, data := range [][]byte{[]byte(c.log), zstdOf([]byte(c.log))} {
			trace := readAll(t, data)
			if diff := cmp.Diff(c.rows, sketch(trace, 0, 10)); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
			if err, retired := trace.Extent().Err, trace.Total().Instructions(); !Is(data) || err != sim.ErrFinished || retired != c.retired {
				t.Errorf("%s: %d retired, and it ended with %v", name, retired, err)
			}
		}
	}
}

func TestTimeInStagesIsOfEveryPassOfWhatRetired(t *testing.T) {
	log := kanataOf("I 0 0 0; I 1 0 0; S 1 0 F; S 0 0 F; C 1; S 0 0 X; C 2; S 0 0 M; C 4; S 0 0 X; C 8; R 0 0 0")
	if diff := cmp.Diff([]int64{1, 10, 4}, readAll(t, []byte(log)).Total().StageCycles); diff != "" {
		t.Error(diff)
	}
}

func TestFaultsAreNamedAndTheRestIsRead(t *testing.T) {
	around := func(commands string) string { return kanataOf("I 0 0 0; S 0 0 F; C 2; " + commands + "; C 1; R 0 0 0") }
	second := func(from, to string) string {
		return usualO3(1) + strings.Replace(usualO3(2), from, to, 1) + usualO3(3)
	}
	var late strings.Builder
	for seq := range MaxInFlight + 1 {
		late.WriteString(usualO3(seq + 10))
	}
	gzipped, zipped := compressed(longLog(3000)), zstdOf(longLog(30000))
	badSum := append(gzipped[:len(gzipped)-8:len(gzipped)-8], "checksum"...)
	for _, c := range []struct {
		log     string
		retired int64 // at least
		message string
	}{
		{around("junk"), 1, "log:5: expected a Kanata command"},
		{around("C x"), 1, "log:5: a field of this C command"},
		{around("S 0 0"), 1, "log:5: a field of this S command"},
		{around("L 0"), 1, "log:5: a field of this L command"},
		{around("W 0"), 1, "log:5: a field of this W command"},
		{around("R 0 0 7"), 1, "log:5: a field of this R command"},
		{around("S 3 0 X"), 1, "log:5: instruction 3 is not in flight"},
		{around("I 0 0 0"), 1, "log:5: instruction 0 is in flight already"},
		{around("W 0 1 0"), 1, "log:5: instruction 1 is not older"},
		{around("C -1"), 1, "log:5: time cannot run backwards"},
		{around("C= 0"), 1, "log:5: time cannot run backwards"},
		{around(strings.Repeat("junk; ", 7) + "junk"), 1, "so the line is skipped\nand 3 more"},
		{around(strings.Repeat("S 0 0 A; S 0 0 B; ", MaxEvents/2) + "C 1"), 1, "more stages than the limit"},
		{smallKanata + "I\t", 2, "log:28: the log is cut off"},
		{smallKanata + strings.Repeat("x", MaxLineBytes+1), 2, "log:28: the line is longer than the limit"},
		{string(gzipped[:len(gzipped)/2]), 2, "cut off"},
		{string(zipped[:len(zipped)/2]), 2, "cut off"},
		{string(badSum), 3000, "invalid checksum"},
		{string(zipped) + "\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00", 30000, "window over the limit of 512 MiB"},
		{second("issue:2500", "issue:25x0"), 3, "log:12: expected a stage and a tick"},
		{second("issue", "isue"), 3, "log:12: expected a stage and a tick"},
		{second("issue", "rename"), 3, "log:12: the instruction is past this stage"},
		{second("O3PipeView:issue", "O3Pipe:issue"), 3, "log:14: this instruction has no issue line"},
		{second("O3PipeView:fetch", "fetch"), 2, "log:9: no fetch line"},
		{second("O3PipeView:retire", "retire"), 2, "log:15: the instruction before this one has no retire line"},
		{second("3500", "3500:store:x"), 3, "log:14: expected a tick after store"},
		{usualO3(1) + usualO3(1), 2, "log:8: sequence number 1 is used twice"},
		{late.String() + usualO3(1), MaxInFlight + 2, "out of order"},
		{usualO3(1) + "O3Pipe", 1, "log:8: the log is cut off"},
	} {
		trace := readAll(t, []byte(c.log))
		if err, retired := trace.Extent().Err, trace.Total().Instructions(); retired < c.retired || !strings.Contains(err.Error(), c.message) {
			t.Errorf("want %q, got %d retired and then: %v", c.message, retired, err)
		}
	}
}

func TestLostLineEndsAreFaults(t *testing.T) {
	for _, log := range []string{
		kanataOf("I 0 0 0; S 0 0 F; C 1 C 5; R 0 0 0"),
		kanataOf("I 0 0 0; I 1 1 0; C 1; R 0 0 0R 1 1 0"),
		strings.Replace(usualO3(1), "O3PipeView:issue", "O3Pip View:issue", 1),
	} {
		trace, err := Open("log", io.NopCloser(strings.NewReader(log)), 0)
		if err != nil {
			t.Fatal(err)
		}
		if trace.Extend(t.Context()); errors.Is(trace.Extent().Err, sim.ErrFinished) {
			t.Errorf("no fault was found in:\n%s", log)
		}
		trace.Close()
	}
}

func TestNoRoomForTheIndex(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	if err := readAll(t, longLog(2*blockSize)).Extent().Err; !errors.Is(err, ErrIndex) {
		t.Errorf("it ended with %v", err)
	}
}
