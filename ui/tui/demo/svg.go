package main

// The frames stand one under another on a strip, which CSS moves past a window: GitHub runs no script
// in an image. Each distinct line of a screen is drawn once, and used wherever it recurs. Rules and bars
// are shapes rather than characters, so that they join up whichever font the reader has.

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
)

const (
	cellWidth, cellHeight = 8, 16
	baseline              = 12
	margin                = 12
	captionHeight         = 34
	width                 = columns*cellWidth + 2*margin
	height                = rows*cellHeight + 2*margin + captionHeight
)

var paper, ink = color.RGBA{0x14, 0x16, 0x1a, 0xff}, color.RGBA{0xdd, 0xdd, 0xdd, 0xff}

func animate(frames []frame) []byte {
	var whole, elapsed time.Duration
	for _, f := range frames {
		whole += f.shown
	}
	var lines, strip, keyframes bytes.Buffer
	ids := map[string]int{}
	for i, f := range frames {
		fmt.Fprintf(&keyframes, "%.2f%%{transform:translateY(%dpx)}", 100*elapsed.Seconds()/whole.Seconds(), -i*height)
		elapsed += f.shown
		fmt.Fprintf(&strip, `<g transform="translate(%d %d)">`, margin, i*height+margin+captionHeight)
		fmt.Fprintf(&strip, `<text x="%d" y="%d" class="caption">%s</text>`, width/2-margin, -margin-captionHeight/3, html.EscapeString(f.caption))
		for y, cells := range f.lines {
			drawn := drawLine(cells)
			if drawn == "" {
				continue
			}
			if ids[drawn] == 0 {
				ids[drawn] = len(ids) + 1
				fmt.Fprintf(&lines, "<g id=\"l%d\">%s</g>\n", ids[drawn], drawn)
			}
			fmt.Fprintf(&strip, `<use href="#l%d" y="%d"/>`, ids[drawn], y*cellHeight)
		}
		strip.WriteString("</g>\n")
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d">
<style>
text{font:13.3px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;white-space:pre}
.b{font-weight:bold}.caption{font:600 16px system-ui,sans-serif;fill:#fff;text-anchor:middle}
path{fill:none}
.strip{animation:play %.2fs step-end infinite}
@keyframes play{%s}
@media (prefers-reduced-motion){.strip{animation:none}}
</style>
<defs>
%s</defs>
<rect width="100%%" height="100%%" fill="%s"/><rect width="100%%" height="%d" fill="#24507a"/>
<svg width="%[1]d" height="%[2]d"><g class="strip">
%[8]s</g></svg>
</svg>
`, width, height, whole.Seconds(), &keyframes, &lines, hex(paper), captionHeight, &strip)
}

// paint is how a cell looks.
type paint struct {
	ink, paper string
	bold       bool
}

func paintOf(style uv.Style) paint {
	front, back := rgb(style.Fg, ink), rgb(style.Bg, paper)
	if style.Attrs&uv.AttrFaint != 0 {
		mix := func(a, b uint8) uint8 { return uint8((3*int(a) + 2*int(b)) / 5) }
		front = color.RGBA{mix(front.R, back.R), mix(front.G, back.G), mix(front.B, back.B), 0xff}
	}
	if style.Attrs&uv.AttrReverse != 0 {
		front, back = back, front
	}
	return paint{hex(front), hex(back), style.Attrs&uv.AttrBold != 0}
}

func rgb(c color.Color, usual color.RGBA) color.RGBA {
	if c == nil {
		return usual
	}
	return color.RGBAModel.Convert(c).(color.RGBA)
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// drawLine draws each run of cells that look alike.
func drawLine(cells []uv.Cell) string {
	var b strings.Builder
	for from, to := 0, 0; from < len(cells); from = to {
		p := paintOf(cells[from].Style)
		var run []string
		for ; to < len(cells) && paintOf(cells[to].Style) == p; to++ {
			run = append(run, cells[to].Content)
		}
		if p.paper != hex(paper) {
			drawBlock(&b, from*cellWidth, len(run)*cellWidth, cellHeight, p.paper)
		}
		drawRun(&b, from*cellWidth, run, p)
	}
	return b.String()
}

// drawBlock draws a rectangle that stands on the bottom of the line.
func drawBlock(b *strings.Builder, x, w, h int, fill string) {
	fmt.Fprintf(b, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x, cellHeight-h, w, h, fill)
}

// strokes are the rules, as paths from the middle of a cell.
var strokes = map[string]string{
	"│": "m0-8v16", "╭": "m4 0q-4 0-4 4v4", "╮": "m-4 0q4 0 4 4v4", "╰": "m4 0q-4 0-4-4v-4", "╯": "m-4 0q4 0 4-4v-4",
	"├": "h4m-4-8v16", "┤": "h-4m4-8v16", "┬": "v8m-4-8h8", "┴": "v-8m-4 8h8", "┼": "m-4 0h8m-4-8v16",
	"┃": "m-1-8v16m1 0v-16m1 0v16", "╂": "m-4 0h8m-5-8v16m1 0v-16m1 0v16",
}

func drawRun(b *strings.Builder, left int, run []string, p paint) {
	var path, text strings.Builder
	var places []string
	for i := 0; i < len(run); i++ {
		cell, x, same := run[i], left+i*cellWidth, 1
		for i+same < len(run) && run[i+same] == cell {
			same++
		}
		switch {
		case cell == " " || cell == "":
		case cell == "─":
			fmt.Fprintf(&path, "M%d 8.5h%d", x, same*cellWidth)
			i += same - 1
		case strokes[cell] != "":
			fmt.Fprintf(&path, "M%d.5 8.5%s", x+cellWidth/2, strokes[cell])
		case "▁" <= cell && cell <= "█": // eighths of the height
			drawBlock(b, x, same*cellWidth, int([]rune(cell)[0]-'▁'+1)*cellHeight/8, p.ink)
			i += same - 1
		case "▉" <= cell && cell <= "▏": // eighths of the width, from the most
			drawBlock(b, x, int('▏'-[]rune(cell)[0]+1)*cellWidth/8, cellHeight, p.ink)
		default:
			text.WriteString(html.EscapeString(cell))
			places = append(places, fmt.Sprint(x))
		}
	}
	if path.Len() > 0 {
		fmt.Fprintf(b, `<path stroke="%s" d="%s"/>`, p.ink, &path)
	}
	if class := ""; text.Len() > 0 {
		if p.bold {
			class = ` class="b"`
		}
		fmt.Fprintf(b, `<text x="%s" y="%d" fill="%s"%s>%s</text>`, strings.Join(places, " "), baseline, p.ink, class, &text)
	}
}
