package listing

// perf's own viewer and its --stdio2 print an address only where a branch goes, so their rows
// are read as source with labels. Lines of C start in another column than instructions.
//
//	      │    s += a[i];
//	 0.12 │10:   addss  (%rdi,%rax,4),%xmm0
//	95.00 │    ↑ jne    10

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pipescope/pipescope/parse/detect"
	"github.com/pipescope/pipescope/parse/internal/chars"
	"github.com/pipescope/pipescope/parse/syntax"
)

type viewerRow struct {
	percent    float32
	label      string
	text       string
	at, column int    // where text starts, in bytes and on the screen
	drawn      string // the lines and arrows before it
}

func isDrawing(r rune) bool { return r >= '←' && r <= '↓' || r >= '─' && r <= '◆' }

func readViewerRow(line string) (r viewerRow) {
	for r.at = len(line) - len(strings.TrimPrefix(line, "Percent")); r.at < len(line); {
		c, size := utf8.DecodeRuneInString(line[r.at:])
		number := chars.Skip(line, r.at, func(c byte) bool { return chars.IsDigit(c) || c == '.' || c == ',' })
		_, end := hexAt(line, r.at)
		switch {
		case c == ' ' || c == '\t':
		case isDrawing(c):
			r.drawn += string(c)
		case end > r.at && chars.ByteAt(line, end) == ':' && r.label == "":
			r.label, size = line[r.at:end], end+1-r.at
		case chars.IsDigit(line[r.at]) && !chars.IsNamePart(chars.ByteAt(line, number)) && r.drawn == "":
			if share, err := strconv.ParseFloat(strings.Replace(line[r.at:number], ",", ".", 1), 32); err == nil && r.percent == 0 {
				r.percent = float32(share)
			}
			size = number - r.at
		default:
			r.text = strings.TrimRightFunc(line[r.at:], func(c rune) bool { return c == ' ' || c == '\t' || isDrawing(c) })
			r.column = utf8.RuneCountInString(line[:r.at])
			return r
		}
		r.at += size
	}
	return r
}

func (r viewerRow) jumps() bool { return strings.ContainsAny(r.drawn, "↑↓") }

// viewerColumn returns the column of instructions, if the lines are the viewer's.
func viewerColumn(lines []string) (column int, ok bool) {
	for i, line := range lines {
		if i > sampleLines && !ok {
			break
		}
		if !ok && chars.IsPlain(line) && !isInteractiveProfile(line) {
			continue
		}
		r := readViewerRow(line)
		ok = ok || isInteractiveProfile(line) || r.jumps() || strings.HasPrefix(r.drawn, "│")
		if ok && r.text != "" && (r.jumps() || r.percent > 0 && r.drawn != "") {
			return r.column, true
		}
	}
	return 0, false
}

// ReadViewer reads the screen of perf's viewer, if the lines are that.
func ReadViewer(f *syntax.File, lines []string, allowed []syntax.Syntax) (taken bool, err error) {
	column, taken := viewerColumn(lines)
	if !taken {
		return false, nil
	}
	rows, b := make([]viewerRow, len(lines)), new(detect.Ballot)
	isCode := func(r viewerRow) bool {
		return r.text != "" && r.column == column && chars.IsLetter(r.text[0]) && !strings.ContainsAny(r.text[len(r.text)-1:], ";{:")
	}
	for i, line := range lines {
		if rows[i] = readViewerRow(line); isCode(rows[i]) && b.Cast < detect.Enough {
			b.Add(detect.Clues(withoutComment(syntax.AArch64, rows[i].text)), i+1)
		}
	}
	if err := detect.Elect(f, b, allowed); err != nil {
		return true, err
	}
	for i, r := range rows {
		s := syntax.Statement{Kind: syntax.Label, Line: i + 1, Column: 1 + syntax.ShownLength(lines[i][:r.at]), Syntax: f.Syntax}
		if name, ok := functionHeading(strings.TrimLeft(lines[i], " \t│")); ok {
			s.Text = name
			f.Statements = append(f.Statements, s)
		} else if isCode(r) {
			if s.Text = ".L" + r.label; r.label != "" {
				f.Statements = append(f.Statements, s)
			}
			s.Kind, s.Text, s.Percent = syntax.Operation, r.instruction(f.Syntax), r.percent
			f.Statements = append(f.Statements, s)
		}
	}
	return true, nil
}

// instruction returns the row's text, with a label for its target. The branch under the
// viewer's cursor has a line in place of its arrow.
func (r viewerRow) instruction(syntax syntax.Syntax) string {
	text, _ := layout{}.instruction(syntax, row{text: r.text})
	target := strings.TrimPrefix(chars.LastOperand(text), "0x")
	if chars.All(target, chars.IsHex) && (r.jumps() || strings.HasSuffix(r.drawn, "└──") || strings.HasSuffix(r.drawn, "┌──") || text[0] == 'j') {
		return retarget(text, ".L"+target)
	}
	return text
}

// isInteractiveProfile matches the viewer's heading.
func isInteractiveProfile(text string) bool {
	return strings.HasPrefix(text, "Samples: ") && strings.Contains(text, " of event")
}
