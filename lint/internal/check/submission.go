package check

import (
	"slices"
	"time"

	"github.com/yarndoc/yarndoc/oozie"
)

// What Oozie would reject at submission, or accept and then trip over.
var _ = register("Oozie's definitions", func(p *Pass) {
	for _, f := range p.submission().Findings {
		p.report.Add(f)
	}
})

func (p *Pass) submission() *oozie.Report {
	if p.checked == nil {
		if p.checked = new(oozie.Report); p.Project != nil {
			*p.checked = p.Project.Check(p.Cluster, time.Now())
		}
	}
	return p.checked
}

// gapsOf returns what an app's plan and the check of its files had to do without, each once.
func (p *Pass) gapsOf(v *View) []oozie.Gap {
	gaps := slices.Clip(v.Plan.Gaps)
	for _, gap := range p.submission().Gaps[v.Plan.App] {
		if !slices.ContainsFunc(v.Plan.Gaps, func(g oozie.Gap) bool { return g.Kind == gap.Kind && g.Name == gap.Name }) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}
