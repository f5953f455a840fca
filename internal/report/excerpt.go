package report

import (
	"fmt"
	"strings"

	"github.com/fatih/color"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/secret"
	"github.com/yarndoc/yarndoc/internal/source"
)

// The key that makes a value secret can stand on another line. These bound how
// far from the caret it is looked for.
const (
	contextLines = 12
	contextChars = 4000
)

// excerpt shows a finding's source line with a caret under its column. It
// shows nothing if the file has since gone or shrunk.
func (p *Printer) excerpt(f finding.Finding) {
	if f.File == "" || f.Line < 1 {
		return
	}
	if data, ok := p.contents[f.File]; ok {
		p.file = source.Decode(f.File, data)
	} else if p.file == nil || p.file.Path != f.File {
		file, err := source.Open(f.File)
		if err != nil {
			return
		}
		p.file = file
	}
	head, tail, ok := around(p.file, f.Line, f.Column)
	if !ok {
		return
	}
	gutter := fmt.Sprintf("%5d | ", f.Line)
	before, after := clip(shown(head), shown(tail), width-len(gutter))
	p.line(p.paint(gutter, color.Faint) + before + after)
	if f.Column > 0 {
		p.line(p.paint(spaces(len(gutter)-2)+"| ", color.Faint) +
			spaces(display.StringWidth(before)) + p.paint("^", color.Bold, tint(f.Severity)))
	}
}

// around returns a line with its secrets masked, cut in two at a column.
func around(file *source.File, line, column int) (before, after []rune, ok bool) {
	if _, ok := file.Line(line); !ok {
		return nil, nil, false
	}
	var text []rune
	var start, end int
	for n := max(line-contextLines, 1); n <= line+contextLines; n++ {
		l, _ := file.Line(n)
		chars := []rune(l)
		if n == line {
			start, end = len(text), len(text)+len(chars)
		}
		text = append(append(text, chars...), '\n')
	}
	caret := min(start+max(column-1, 0), end)
	from, to := max(caret-contextChars, 0), min(caret+contextChars, len(text))
	copy(text[from:], []rune(secret.MaskFile(string(text[from:to]))))
	return text[max(start, caret-2*width):caret], text[caret:min(end, caret+2*width)], true
}

func shown(chars []rune) string { return Clean(strings.ReplaceAll(string(chars), "\t", "    ")) }

// clip fits the two halves of a line into room columns, keeping the caret in view.
func clip(before, after string, room int) (string, string) {
	after = strings.TrimRight(after, " ")
	keep := max(room-display.StringWidth(after), room/3)
	if over := display.StringWidth(before) - keep; over > 0 {
		before = display.TruncateLeft(before, over+1, "…")
	}
	return before, display.Truncate(after, room-display.StringWidth(before), "…")
}
