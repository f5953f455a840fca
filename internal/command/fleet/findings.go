package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/command/job"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// examples is how many jobs a finding names.
const examples = 3

// findings has one for each cause, however many jobs it befell.
func (f *Figures) findings(top int, t measure.Thresholds) (found []finding.Finding) {
	if f.Total.Failed > 0 {
		found = append(found, f.failures())
	}
	for _, h := range f.SlowHosts {
		if float64(h.Jobs) >= t.Of(hostJobs) {
			slow := rules.SlowHost.New(finding.Origin{}, "%s slowed %s", h.Host, words.Count(h.Jobs, "job"))
			slow.Facts = []finding.Fact{
				{Label: "slow tasks", Value: fmt.Sprintf("%d, by %s in all", h.Tasks, words.FineSeconds(h.Seconds))},
				{Label: "latest", Value: h.Latest},
			}
			slow.Fixes = []finding.Fix{{Summary: "Check its disks, its network and what else runs on it, or take it out of service"}}
			found = append(found, slow)
		}
	}
	for _, s := range first(f.Slower, top) {
		found = append(found, s.finding())
	}
	hits := f.hits()
	for _, c := range tally(f.Jobs, (*run).faults) {
		found = append(found, faultFinding(c, hits[c.Name]))
	}
	// By name, errors come before warnings.
	slices.SortStableFunc(found, func(a, b finding.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return append(found, f.gaps(top)...)
}

func (f *Figures) failures() finding.Finding {
	found := rules.JobFailed.New(finding.Origin{}, "%d of %s failed", f.Total.Failed, words.Count(f.Total.Jobs, "job"))
	for _, c := range f.Failures {
		found.Facts = append(found.Facts, finding.Fact{Label: c.Name, Value: fmt.Sprintf("%s, latest %s", words.Count(c.Jobs, "job"), c.Latest)})
		if at := slices.IndexFunc(failure.Classes(), func(k failure.Class) bool { return k.Name == c.Name }); at >= 0 && len(found.Fixes) < examples {
			found.Fixes = append(found.Fixes, finding.Fix{Summary: failure.Classes()[at].Advice + " (" + c.Name + ")"})
		}
	}
	return found
}

// hit is a run's first fault of some rule.
type hit struct {
	*run
	job.Fault
}

// hits are by rule, the latest first.
func (f *Figures) hits() map[string][]hit {
	byRule := map[string][]hit{}
	for _, r := range slices.Backward(f.Jobs) {
		for _, x := range r.Faults {
			if hits := byRule[x.Rule]; len(hits) == 0 || hits[len(hits)-1].run != r {
				byRule[x.Rule] = append(hits, hit{r, x})
			}
		}
	}
	return byRule
}

func faultFinding(c count, hits []hit) finding.Finding {
	severity := finding.Warning
	if slices.ContainsFunc(hits, func(h hit) bool { return h.Severity == finding.Error }) {
		severity = finding.Error
	}
	slices.SortStableFunc(hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(b.Fault.Cost.Seconds, a.Fault.Cost.Seconds), cmp.Compare(b.Fault.Cost.MBSeconds, a.Fault.Cost.MBSeconds),
			cmp.Compare(b.Fault.Cost.CoreSeconds, a.Fault.Cost.CoreSeconds))
	})
	rule, _ := rules.Lookup(c.Name)
	found := finding.New(c.Name, severity, finding.Origin{}, "in %s: %s", words.Count(c.Jobs, "job"), cmp.Or(rule.Summary, c.Name))
	for _, h := range first(hits, examples) {
		what := cmp.Or(h.Key, h.Engine)
		if h.Fault.Cost != (measure.Cost{}) {
			what = h.Fault.Cost.String()
		}
		found.Facts = append(found.Facts, finding.Fact{Label: h.label(), Value: what})
	}
	return found
}

func (s slowing) finding() finding.Finding {
	found := rules.JobGotSlower.New(finding.Origin{}, "%s took %s, against a usual %s", s.Name, words.FineSeconds(s.Seconds), words.FineSeconds(s.UsualSeconds))
	add := func(label, format string, args ...any) {
		found.Facts = append(found.Facts, finding.Fact{Label: label, Value: fmt.Sprintf(format, args...)})
	}
	add("run", "%s, by %s", s.ID, named(s.User))
	add("usual", "the median of the %s before it", words.Count(s.EarlierRuns, "run"))
	if s.Streak > 1 {
		add("slower", "%d runs in a row", s.Streak)
	}
	if s.InputBytes != nil && s.UsualInputBytes != nil {
		add("input", "%s, against a usual %s", words.Bytes(*s.InputBytes), words.Bytes(*s.UsualInputBytes))
	}
	if len(s.NewFaults) > 0 {
		add("new faults", "%s", words.List(s.NewFaults))
	}
	return found
}

// first is all the items if n is 0.
func first[T any](items []T, n int) []T {
	if n == 0 {
		return items
	}
	return items[:min(n, len(items))]
}
