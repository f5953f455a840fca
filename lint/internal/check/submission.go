package check

import (
	"slices"
	"sync"
	"time"

	"github.com/yarndoc/yarndoc/oozie"
)

// What Oozie would reject at submission, or accept and then trip over.
var _ = register("Oozie's definitions", func(p *Pass) {
	for _, f := range p.submission().Findings {
		p.report.Add(f)
	}
})

// checkDefinitions starts the check, which needs no simulator, beside the
// other rules. The function that it returns waits for the result.
func checkDefinitions(t Target) func() oozie.Report {
	result := sync.OnceValue(func() (report oozie.Report) {
		if t.Project != nil {
			report = t.Project.Check(t.Cluster, time.Now())
		}
		return report
	})
	go result()
	return result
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
