package editor

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"github.com/pipescope/pipescope/ui/tui/draft"
)

// pressed applies a key to a text in which | is the cursor.
func pressed(t *testing.T, text string, typed tea.KeyMsg) string {
	before, after, _ := strings.Cut(text, "|")
	parsed, err := draft.Parse([]byte(before + after))
	b := &draft.Buffer{Text: parsed, Cursor: draft.Position{}.After(before)}
	if err != nil || newTextArea().apply(b, typed) != nil || b.Insert("|") != nil {
		t.Fatalf("%q cannot be edited", text)
	}
	return b.String()
}

func TestTheTextAreaAltersOnlyWhatTheKeyDoes(t *testing.T) {
	long := strings.Repeat("é ", reach)
	for _, c := range []struct {
		text string
		key  tea.KeyType
		want string
	}{
		{"\ta \t| b\x0c\xe9\ufffd\u2003\U0010FE41", tea.KeyBackspace, "\ta | b\x0c\xe9\ufffd\u2003\U0010FE41"},
		{"a\r\n|b\nc", tea.KeyBackspace, "a|b\nc"},
		{"a\r\nb|c\r\nd", tea.KeyDelete, "a\r\nb|\r\nd"},
		{"a|\r\nb", tea.KeyDelete, "a|b"},
		{"a|", tea.KeyDelete, "a|"},
		{"é|è", tea.KeyDelete, "é|"},
		{"\tadd\ta0|, a1", tea.KeyCtrlW, "\tadd\t|, a1"},
		{"\ta|dd\nb", tea.KeyCtrlK, "\ta|\nb"},
		{"a\n\tad|d", tea.KeyCtrlU, "a\n|d"},
		{"é|è", tea.KeyCtrlT, "èé|"},
		{"\n\t|add", tea.KeyCtrlLeft, "|\n\tadd"},
		{"|", tea.KeyCtrlLeft, "|"},
		{"a|\n\tadd b", tea.KeyCtrlRight, "a\n\tadd| b"},
		{"加|\n法", tea.KeyRight, "加\n|法"},
		{"a|b", tea.KeyCtrlV, "a|b"},
		{long + "\n" + long + "x|" + long, tea.KeyBackspace, long + "\n" + long + "|" + long},
		{long + "\n|" + long, tea.KeyBackspace, long + "|" + long},
	} {
		if got := pressed(t, c.text, tea.KeyMsg{Type: c.key}); got != c.want {
			t.Errorf("%v on %.40q: got %.40q, want %.40q", c.key, c.text, got, c.want)
		}
	}
}

func TestLendingLosesNothing(t *testing.T) {
	area := newTextArea()
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a加 \t\n]{0,60}`), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		area.lend(before, after)
		if gotBefore, gotAfter := area.takeBack(); gotBefore != before || gotAfter != after {
			t.Fatalf("got %q and %q", gotBefore, gotAfter)
		}
	})
}
