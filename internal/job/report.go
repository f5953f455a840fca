package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/mapreduce/story"
	"github.com/yarndoc/yarndoc/internal/report"
	"github.com/yarndoc/yarndoc/internal/words"
)

// Report judges the jobs. Wrong is true if a finding is a warning or an error.
func Report(jobs []*Job) (r report.Report, wrong bool) {
	fields := struct {
		Jobs []Summary `json:"jobs"`
	}{}
	for _, j := range jobs {
		summary, found := j.Judge()
		for _, f := range found {
			if len(jobs) > 1 && j.ID != "" {
				f.Message = j.ID + ": " + f.Message
			}
			r.Findings = append(r.Findings, f)
		}
		fields.Jobs = append(fields.Jobs, summary)
	}
	wrong = slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Severity.AtLeast(finding.Warning) })
	r.Fields = fields
	r.Before = func(p *report.Printer) {
		for _, s := range fields.Jobs {
			p.Gap()
			s.print(p)
		}
	}
	if !wrong {
		r.After = func(p *report.Printer) { p.Paragraph("Nothing wrong was found.") }
	}
	return r, wrong
}

func (s *Summary) print(p *report.Printer) {
	if s.Engine == engineUnknown {
		p.Paragraph("%s: only what was said of its containers was read", cmp.Or(s.ID, "An application"))
		return
	}
	head, span := cmp.Or(s.ID, "A job with no id in its log"), story.Span(s.End.Sub(s.Start))
	if s.Name != "" {
		head += fmt.Sprintf(" (%s)", s.Name)
	}
	if s.State == StateUnknown {
		p.Paragraph("%s: %s of it were read", head, span)
	} else {
		p.Paragraph("%s: %s after %s", head, s.State, span)
	}
	zone := "UTC"
	if s.LocalTime {
		zone = "by the log's clock"
	}
	var facts []finding.Fact
	for _, row := range [][2]string{
		{"from", s.Start.Format(time.DateTime) + " " + zone}, {"user", s.User}, {"queue", s.Queue}, {"tasks", s.MapReduce.tasks()},
	} {
		if row[1] != "" {
			facts = append(facts, finding.Fact{Label: row[0], Value: row[1]})
		}
	}
	p.Facts(facts)
}

func (m *MapReduce) tasks() string {
	if m == nil {
		return ""
	}
	var parts []string
	if m.Maps+m.Reduces > 0 {
		parts = append(parts, words.Count(m.Maps, "map")+", "+words.Count(m.Reduces, "reducer"))
	}
	if m.Preempted > 0 && m.LoopCount == 0 {
		parts = append(parts, fmt.Sprintf("the AM preempted %s, which is no loop", words.Count(m.Preempted, "reducer")))
	}
	if m.FailureCount > 0 {
		parts = append(parts, words.Count(m.FailureCount, "failed attempt"))
	}
	return strings.Join(parts, "; ")
}
