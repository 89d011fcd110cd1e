package draft

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func buffer(t interface{ Fatal(...any) }, data string) *Buffer {
	text, err := Parse([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return &Buffer{Text: text}
}

func TestAChangeKeepsAllElse(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"tabs":             {"a:\n\tnop\t# x\n", "a:\nb\n\tnop\t# x\n"},
		"CRLF":             {"a:\r\nnop\r\n", "a:\r\nb\r\nnop\r\n"},
		"CR":               {"a:\rnop\r", "a:\rb\rnop\r"},
		"mixed ends":       {"a:\nnop\r\nret\r\r\n", "a:\nb\r\nnop\r\nret\r\r\n"},
		"no final newline": {"a:\r\nnop", "a:\r\nb\r\nnop"},
		"Latin-1":          {"# caf\xe9\n\x0c\x1a", "# caf\xe9\nb\n\x0c\x1a"},
		"UTF-8 mark":       {"\xef\xbb\xbfa\nc \xff\n", "\xef\xbb\xbfa\nb\nc \xff\n"},
		"UTF-16LE":         {"\xff\xfea\x00\n\x00\xe9\x00", "\xff\xfea\x00\n\x00b\x00\n\x00\xe9\x00"},
		"UTF-16BE":         {"\xfe\xff\x00a\x00\n", "\xfe\xff\x00a\x00\n\x00b\x00\n"},
	} {
		b := buffer(t, c.file)
		b.Cursor.Row = 1
		if err := b.Insert("b\r"); err != nil || string(b.Bytes()) != c.want {
			t.Errorf("%s: got %q, want %q (%v)", name, b.Bytes(), c.want, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for data, want := range map[string]string{
		strings.Repeat("\n", MaxLines+1):  "limit is 100,000 lines and 8 MiB",
		strings.Repeat("a\r", MaxLines+1): "limit",
		strings.Repeat("a", MaxBytes+1):   "limit",
		"\xff\xfe\x00\xd8a\x00":           "not valid in the encoding",
	} {
		if _, err := Parse([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", data, err, want)
		}
	}
	b := buffer(t, strings.Repeat("\n", MaxLines))
	if b.Insert("a") != nil || b.Insert("\n") == nil || b.Len() != MaxLines+1 {
		t.Errorf("at the limit, typing left %d lines", b.Len())
	}
}

func TestUndoTakesBackAWordAtATime(t *testing.T) {
	b := buffer(t, "")
	for _, char := range "add a0\nret" {
		b.Insert(string(char))
	}
	var steps []string
	for b.Undo() {
		steps = append(steps, b.String())
	}
	if want := []string{"add a0\n", "add a0", "add", ""}; !slices.Equal(steps, want) {
		t.Errorf("got %q, want %q", steps, want)
	}
}

// TestChangesAgreeWithAString also undoes and redoes them all.
func TestChangesAgreeWithAString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.StringOfN(rapid.RuneFrom([]rune("ab \t\n")), 0, 12, -1)
		first := texts.Draw(t, "file")
		b, want := buffer(t, first), first
		for range rapid.IntRange(0, 20).Draw(t, "changes") {
			text := texts.Draw(t, "text")
			from := rapid.IntRange(0, len(want)).Draw(t, "from")
			to := rapid.IntRange(from, len(want)).Draw(t, "to")
			at := Position{}.After(want[:from])
			switch rapid.IntRange(0, 3).Draw(t, "kind") {
			case 0:
				b.Load(buffer(t, text).Text)
				want = text
			case 1:
				text = text[:min(1, len(text))]
				offset := len(strings.Join(strings.SplitAfter(want, "\n")[:b.Cursor.Row], "")) + b.Cursor.Offset
				b.Insert(text)
				want = want[:offset] + text + want[offset:]
			default:
				b.Cursor = at
				b.Replace(at, Position{}.After(want[:to]), text, at.After(text))
				want = want[:from] + text + want[to:]
			}
			if !b.Equal(buffer(t, want).Text) {
				t.Fatalf("got %q, want %q", b.String(), want)
			}
		}
		for b.Undo() {
		}
		undone := b.String()
		for b.Redo() {
		}
		if undone != first || b.String() != want {
			t.Fatalf("undone %q, want %q; redone %q, want %q", undone, first, b.String(), want)
		}
	})
}

func TestMovingALineLeavesTheEndsInPlace(t *testing.T) {
	b := buffer(t, "a\r\nb")
	id := b.ID(0)
	for _, way := range []int{-1, 1, 1} {
		b.MoveLine(way)
	}
	if b.String() != "b\r\na" || b.ID(1) != id || b.Cursor.Row != 1 {
		t.Errorf("got %q, with the cursor at %v", b.String(), b.Cursor)
	}
}

func TestMatch(t *testing.T) {
	for name, c := range map[string]struct {
		old, new string
		want     []int
	}{
		"added":             {"a|b", "x|a|y|b", []int{1, 3}},
		"deleted":           {"a|b|c", "a|c", []int{0, Gone, 1}},
		"moved":             {"a|b|c", "c|a|b", []int{1, 2, 0}},
		"indented":          {"a|b", "  b|  a", []int{1, 0}},
		"repeated":          {"a|nop|nop|b|nop", "nop|a|nop|nop|b|nop", []int{1, 2, 3, 4, 5}},
		"changed and added": {"a|lw t0, 0(a0)|b", "a|nop|lw t1, 0(a0)|b", []int{0, 2, 3}},
		"replaced":          {"a|lw t0, 0(a0)|b", "a|ecall|b", []int{0, Gone, 2}},
	} {
		if got := NewMatch(strings.Split(c.old, "|"), strings.Split(c.new, "|")).Complete(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
