package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/job/measure"
	"github.com/yarndoc/yarndoc/internal/report"
	"github.com/yarndoc/yarndoc/internal/words"
)

// Report is about the jobs that pass a filter. Its text has the top rows of each
// ranking, or all if that is 0. Wrong is true if a finding is a warning or an error.
func Report(records []Record, filter Filter, top int, t measure.Thresholds) (r report.Report, wrong bool, err error) {
	f := figure(records, filter, t)
	if f.Read == 0 {
		why := []string{"no job was found: fleet reads Spark event logs, MapReduce histories, AM logs and its own summaries"}
		for _, p := range first(f.Unreadable, examples) {
			why = append(why, p.Source+": "+p.Error)
		}
		return r, false, errors.New(strings.Join(why, "\n"))
	}
	found := f.findings(top, t)
	wrong = slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Severity.AtLeast(finding.Warning) })
	return report.Report{
		Findings: found, Fields: f,
		Before: func(p *report.Printer) { f.print(p, top) },
		After: func(p *report.Printer) {
			if wrong {
				p.Paragraph("`yarndoc job LOG` gives one job's evidence and fixes. --format csv lists every job with its log.")
			} else if len(f.Jobs) > 0 {
				p.Paragraph("Nothing wrong was found.")
			}
		},
		Own: map[string]func(io.Writer) error{
			"csv":  f.writeCSV,
			"html": func(w io.Writer) error { return f.page(found).Write(w) },
		},
	}, wrong, nil
}

func (f *figures) headline() string {
	if len(f.Jobs) == 0 {
		return "The filters select none of the " + words.Count(f.Read, "job") + " read."
	}
	text := words.Count(f.Read, "job")
	if len(f.Jobs) < f.Read {
		text = fmt.Sprintf("%d of %s", len(f.Jobs), text)
	}
	if !f.From.IsZero() {
		const minute = "2006-01-02 15:04"
		text += ", from " + f.From.Format(minute) + " to " + f.To.Format(minute) + " UTC"
	}
	return text
}

func (f *figures) facts() []finding.Fact {
	t := f.Total
	outcome := fmt.Sprintf("%s: %d succeeded, %d failed, %d killed", percent(t.SuccessRate), t.Succeeded, t.Failed, t.Killed)
	if t.Unfinished > 0 {
		outcome += fmt.Sprintf("; %d with no end in the log", t.Unfinished)
	}
	used := func(u usage, what string, unit func(float64) string) string {
		if u.Jobs == 0 {
			return "not measured"
		}
		text := fmt.Sprintf("%s of %s %s", measure.Percent(u.Share), unit(u.Held), what)
		if u.Jobs < t.Jobs {
			text += " (measured in " + words.Count(u.Jobs, "job") + ")"
		}
		return text
	}
	return []finding.Fact{
		{Label: "success", Value: outcome},
		{Label: "memory", Value: used(t.Memory, "was used", measure.MBSeconds)},
		{Label: "cores", Value: used(t.Cores, "ran a task", measure.CoreSeconds)},
		{Label: "CPU", Value: used(t.CPU, "computed", measure.CoreSeconds)},
	}
}

// table is shown in the text and on the page.
type table struct {
	title  string
	header []string
	rows   [][]string
}

func (f *figures) engineTable() table {
	t := table{title: "Each engine's share of what was held", header: []string{"engine", "jobs", "success", "GB-hours", "of memory", "of cores"}}
	for _, g := range f.Engines {
		t.rows = append(t.rows, []string{g.Name, strconv.Itoa(g.Jobs), percent(g.SuccessRate), gbHours(g.HeldMBSeconds), percent(g.MemoryShare), percent(g.CoreShare)})
	}
	return t
}

func wasteTable(by string, groups []group) table {
	t := table{title: "Waste by " + by + ", in GB-hours", header: []string{by, "jobs", "success", "held", "wasted", "commonest fault"}}
	for _, g := range groups {
		name := named(g.Name)
		if g.User != "" {
			name += " (" + g.User + ")"
		}
		t.rows = append(t.rows, []string{name, strconv.Itoa(g.Jobs), percent(g.SuccessRate), gbHours(g.HeldMBSeconds), gbHours(g.WastedMBSeconds), cmp.Or(g.Fault, "-")})
	}
	return t
}

func (f *figures) jobTable(most int) table {
	t := table{title: "Jobs, the most wasteful first", header: []string{"job", "name", "took", "wasted", "tags"}}
	runs := slices.Clone(f.Jobs)
	slices.Reverse(runs)
	slices.SortStableFunc(runs, func(a, b *run) int { return cmp.Compare(orZero(b.WastedMBSeconds), orZero(a.WastedMBSeconds)) })
	for _, r := range first(runs, most) {
		t.rows = append(t.rows, []string{r.label(), r.Name, measure.Seconds(r.seconds()), gbHours(r.WastedMBSeconds), strings.Join(r.Tags, " ")})
	}
	return t
}

func (f *figures) hostTable() table {
	t := table{title: "Hosts on which tasks were slow", header: []string{"host", "jobs", "tasks", "time lost"}}
	for _, h := range f.SlowHosts {
		t.rows = append(t.rows, []string{h.Host, strconv.Itoa(h.Jobs), strconv.Itoa(h.Tasks), measure.Seconds(h.Seconds)})
	}
	return t
}

func (f *figures) print(p *report.Printer, top int) {
	if p.Paragraph("%s", f.headline()); len(f.Jobs) == 0 {
		return
	}
	p.Facts(f.facts())
	// The findings give the tags, and an id has to be whole to be of use.
	jobs := f.jobTable(0)
	jobs.header = jobs.header[:4]
	for i, row := range jobs.rows {
		jobs.rows[i] = []string{row[0], runewidth.Truncate(report.Clean(row[1]), 24, "…"), row[2], row[3]}
	}
	for _, t := range []table{
		f.engineTable(), wasteTable("user", f.Users), wasteTable("queue", f.Queues), wasteTable("recurring job", f.Recurring), jobs, f.hostTable(),
	} {
		rows := first(t.rows, top)
		if len(rows) == 0 {
			continue
		} else if len(rows) < len(t.rows) {
			t.title += fmt.Sprintf(" (%d of %d)", len(rows), len(t.rows))
		}
		p.Gap()
		p.Paragraph("%s", t.title)
		p.FitTable(t.header, rows)
	}
	if more := len(f.Slower) - len(first(f.Slower, top)); more > 0 {
		p.Gap()
		p.Paragraph("%d recurring jobs got slower; --top 0 shows them all.", len(f.Slower))
	}
}

func named(name string) string { return cmp.Or(name, "(not recorded)") }

func percent(share *float64) string {
	if share == nil {
		return "-"
	}
	// One failure in a thousand is not a success rate of 100%.
	if *share > 0.99 && *share < 1 {
		return fmt.Sprintf("%.1f%%", min(*share*100, 99.9))
	}
	return measure.Percent(*share)
}

const mbSecondsPerGBHour = 1024 * 3600

func gbHours(mbSeconds *float64) string {
	switch hours := orZero(mbSeconds) / mbSecondsPerGBHour; {
	case mbSeconds == nil:
		return "-"
	case hours > 0 && hours < 0.005:
		return "<0.01"
	case hours > 0 && hours < 1:
		return fmt.Sprintf("%.2f", hours)
	default:
		return measure.Number(hours)
	}
}

// writeCSV writes a row for each job, and one for each log that was not read.
func (f *figures) writeCSV(w io.Writer) error {
	header := strings.Fields(`id attempt engine name recurring user queue state cause start seconds queued_seconds
		held_mb_seconds used_mb_seconds wasted_mb_seconds held_core_seconds used_core_seconds cpu_seconds
		input_bytes output_bytes shuffle_read_bytes spilled_bytes tags source error`)
	var rows [][]string
	for _, r := range f.Jobs {
		var start, seconds string
		if !r.Start.IsZero() {
			start, seconds = r.Start.Format(time.RFC3339), cell(new(r.seconds()))
		}
		has := r.Resources
		rows = append(rows, []string{
			r.ID, r.Attempt, r.Engine, r.Name, r.Key, r.User, r.Queue, r.State, r.Cause, start, seconds, cell(r.Time.Queued),
			cell(has.HeldMBSeconds), cell(has.UsedMBSeconds), cell(r.WastedMBSeconds), cell(has.HeldCoreSeconds), cell(has.UsedCoreSeconds), cell(has.CPUSeconds),
			cell(has.InputBytes), cell(has.OutputBytes), cell(has.ShuffleReadBytes), cell(has.SpilledBytes), strings.Join(r.Tags, " "), r.Source, "",
		})
	}
	for _, p := range f.Unreadable {
		rows = append(rows, append(make([]string, len(header)-2), p.Source, p.Error))
	}
	return report.CSV(w, header, rows)
}

// cell is empty for what was not measured.
func cell[N int64 | float64](n *N) string {
	if n == nil {
		return ""
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(float64(*n), 'f', 3, 64), "0"), ".")
}
