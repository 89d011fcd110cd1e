package editor

// Bubbles' text area applies the keys that edit and move along a line. It cannot hold the file
// itself: it turns tabs into spaces, drops control characters and bytes that are not UTF-8, stops at
// 10,000 lines, and hashes every line above the cursor at each key. So for each key it is lent the
// text around the cursor, with stand-ins for what it would alter, and its change is copied back.

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/pipescope/pipescope/ui/tui/draft"
	"github.com/pipescope/pipescope/ui/tui/widget"
)

const (
	// reach is the most bytes of a line that are lent, on each side of the cursor.
	reach = 1024
	// tabStandIn is a space to the text area, so that it parts words.
	tabStandIn = '\u2003'
	// byteStandIns is the first of 256 characters for private use.
	byteStandIns = '\U0010FE00'
)

type textArea struct{ textarea.Model }

func newTextArea() *textArea {
	a := &textArea{textarea.New()}
	a.Prompt, a.ShowLineNumbers, a.MaxHeight = "", false, 3
	a.SetWidth(16) // it measures a whole row again for each word that it wraps
	a.Cursor.SetMode(cursor.CursorStatic)
	a.KeyMap.WordBackward = widget.Keys("alt+left alt+b ctrl+left")
	a.KeyMap.WordForward = widget.Keys("alt+right alt+f ctrl+right")
	a.Focus()
	return a
}

// apply has the text area act on a key that inserts nothing. Its commands are not run.
func (a *textArea) apply(b *draft.Buffer, typed tea.KeyMsg) error {
	m := a.KeyMap
	if !key.Matches(typed, m.CharacterBackward, m.CharacterForward, m.WordBackward, m.WordForward,
		m.DeleteCharacterBackward, m.DeleteCharacterForward, m.DeleteWordBackward, m.DeleteWordForward,
		m.DeleteBeforeCursor, m.DeleteAfterCursor, m.TransposeCharacterBackward,
		m.UppercaseWordForward, m.LowercaseWordForward, m.CapitalizeWordForward) {
		return nil
	}
	from, before, after := surroundings(b)
	a.lend(before, after)
	switch {
	case key.Matches(typed, m.WordBackward) && strings.TrimSpace(disguise(before)) == "":
		a.lend("", before+after) // it would look for a word for ever
	case key.Matches(typed, m.DeleteCharacterForward):
		if after != "" { // its own key, on a line's last character, takes the line's end too
			a.press(tea.KeyMsg{Type: tea.KeyRight}, tea.KeyMsg{Type: tea.KeyBackspace})
		}
	default:
		a.press(typed)
	}
	newBefore, newAfter := a.takeBack()
	old, text, at := before+after, newBefore+newAfter, from.After(newBefore)
	if old == text {
		b.Cursor = at
		return nil
	}
	// The change is at the cursor, which tells it from a like one beside it.
	head := draft.SharedStart(before, newBefore)
	tail := draft.SharedEnd(old[max(head, len(before)):], text[max(head, len(newBefore)):])
	return b.Replace(from.After(old[:head]), from.After(old[:len(old)-tail]), text[head:len(text)-tail], at)
}

// surroundings is the text before and after the cursor, as far as the lines above and below, and
// where it starts.
func surroundings(b *draft.Buffer) (from draft.Position, before, after string) {
	row, line := b.Cursor.Row, b.Line(b.Cursor.Row)
	from.Row, before, after = row, line[:b.Cursor.Offset], line[b.Cursor.Offset:]
	if len(before) < reach && row > 0 {
		from.Row--
		above := b.Line(from.Row)
		from.Offset = runeStart(above, len(above)-reach)
		before = above[from.Offset:] + "\n" + before
	} else {
		from.Offset = runeStart(before, len(before)-reach)
		before = before[from.Offset:]
	}
	if len(after) < reach && row+1 < b.Len() {
		below := b.Line(row + 1)
		return from, before, after + "\n" + below[:runeStart(below, reach)]
	}
	return from, before, after[:runeStart(after, reach)]
}

// runeStart brings an offset within a text, and back to the start of its character.
func runeStart(text string, offset int) int {
	offset = widget.Clamp(offset, 0, len(text))
	for back := 1; back < utf8.UTFMax && offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}

// lend fills the text area, with its cursor between two texts.
func (a *textArea) lend(before, after string) {
	a.SetValue(disguise(after))
	a.press(tea.KeyMsg{Type: tea.KeyCtrlHome})
	a.InsertString(disguise(before))
}

func (a *textArea) press(keys ...tea.KeyMsg) {
	for _, typed := range keys {
		a.Model, _ = a.Update(typed)
	}
}

// takeBack returns the text area's text before and after its cursor.
func (a *textArea) takeBack() (before, after string) {
	lines, at := strings.SplitAfter(a.Value(), "\n"), a.LineInfo()
	line, column := []rune(lines[a.Line()]), at.StartColumn+at.ColumnOffset
	return reveal(strings.Join(lines[:a.Line()], "") + string(line[:column])), reveal(string(line[column:]) + strings.Join(lines[a.Line()+1:], ""))
}

// disguise puts stand-ins for what the text area would alter, and for the stand-ins themselves.
func disguise(text string) string {
	var b strings.Builder
	for text != "" {
		char, size := utf8.DecodeRuneInString(text)
		switch {
		case char == '\t':
			b.WriteRune(tabStandIn)
		case char != '\n' && unicode.IsControl(char), char == utf8.RuneError, char == tabStandIn, char >= byteStandIns:
			for i := range size {
				b.WriteRune(byteStandIns + rune(text[i]))
			}
		default:
			b.WriteRune(char)
		}
		text = text[size:]
	}
	return b.String()
}

// reveal undoes disguise.
func reveal(text string) string {
	var b strings.Builder
	for _, char := range text {
		switch {
		case char == tabStandIn:
			b.WriteByte('\t')
		case char >= byteStandIns:
			b.WriteByte(byte(char - byteStandIns))
		default:
			b.WriteRune(char)
		}
	}
	return b.String()
}
