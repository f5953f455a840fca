package report

import (
	"math"
	"slices"
	"strings"
)

// SparkWidth is the columns of a Spark that leave room for a name and a figure.
const SparkWidth = 40

// Spark draws values as a line of blocks, the highest of which stands for top.
// Neighbours are averaged to fit the columns.
func Spark[N int64 | float64](values []N, top float64, columns int) string {
	const levels = "▁▂▃▄▅▆▇█"
	blocks := []rune(levels)
	var b strings.Builder
	for c := 0; c < columns && len(values) > 0; c++ {
		from := c * len(values) / columns
		part, sum := values[from:max((c+1)*len(values)/columns, from+1)], 0.0
		for _, v := range part {
			sum += float64(v)
		}
		if sum <= 0 || top <= 0 {
			b.WriteRune('·')
			continue
		}
		level := int(math.Ceil(sum / float64(len(part)) / top * float64(len(blocks))))
		b.WriteRune(blocks[min(max(level, 1), len(blocks))-1])
	}
	return b.String()
}

// Bar draws a value as a bar, in which the columns stand for top.
func Bar(value, top float64, columns int) string {
	if value <= 0 || top <= 0 {
		return ""
	}
	return strings.Repeat("█", min(max(int(math.Round(value/top*float64(columns))), 1), columns))
}

// FitTable is Table for names of any length: it shortens the widest cells in
// the middle until the rows fit the page.
func (p *Printer) FitTable(header []string, rows [][]string) {
	const narrowest = 12
	all := append([][]string{header}, rows...)
	widths, total := make([]int, len(header)), 0
	for i := range header {
		for _, row := range all {
			widths[i] = max(widths[i], display.StringWidth(Clean(row[i])))
		}
		total += 2 + widths[i]
	}
	for ; total > width && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	fitted := make([][]string, len(all))
	for n, row := range all {
		for i, cell := range row {
			fitted[n] = append(fitted[n], elide(Clean(cell), widths[i]))
		}
	}
	p.Table(fitted[0], fitted[1:])
}

// elide cuts the middle out of text that is wider than its room.
func elide(s string, room int) string {
	over := display.StringWidth(s) - room
	if over <= 0 {
		return s
	}
	head := display.Truncate(s, room/2, "")
	return head + "…" + display.TruncateLeft(s, display.StringWidth(head)+over+1, "")
}
