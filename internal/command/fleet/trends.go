package fleet

import (
	"cmp"
	"slices"

	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/report/rules"
)

var (
	slowerFactor = measure.Define(rules.JobGotSlower.ID, "factor", 1.5, "a run's time over the median of the runs before it")
	slowerBy     = measure.Define(rules.JobGotSlower.ID, "seconds", 30, "the least time by which it is longer")
	slowerAfter  = measure.Define(rules.JobGotSlower.ID, "runs", 3, "the fewest earlier runs to compare with")
	hostJobs     = measure.Define(rules.SlowHost.ID, "jobs", 3, "the jobs that a host must slow to be a warning")
)

// baselineRuns is how far back a run is compared.
const baselineRuns = 20

// slowing is a run that took much longer than those before it.
type slowing struct {
	Name         string  `json:"name"`
	User         string  `json:"user,omitempty"`
	ID           string  `json:"id"`
	Seconds      float64 `json:"seconds"`
	UsualSeconds float64 `json:"usualSeconds"`
	EarlierRuns  int     `json:"earlierRuns"`
	// Streak counts the slower runs in a row, which end with this one.
	Streak          int    `json:"streak"`
	InputBytes      *int64 `json:"inputBytes,omitempty"`
	UsualInputBytes *int64 `json:"usualInputBytes,omitempty"`
	// NewFaults are those that most of the earlier runs lacked.
	NewFaults []string `json:"newFaults,omitempty"`
}

// series are the runs of each recurring job that succeeded, in order.
func series(runs []*run) [][]*run {
	return partition(slices.DeleteFunc(slices.Clone(runs), func(r *run) bool {
		return r.State != succeeded || r.Key == "" || !r.timed()
	}), recurrence)
}

func markSlower(all []*run, t measure.Thresholds) {
	for _, runs := range series(all) {
		for i, r := range runs {
			earlier := runs[max(i-baselineRuns, 0):i]
			if i == 0 || float64(i) < t.Of(slowerAfter) {
				continue
			}
			r.slowing = r.compare(earlier, t)
			if r.slowing == nil {
				continue
			}
			if last := runs[i-1].slowing; last != nil {
				r.slowing.Streak += last.Streak
			}
			r.addTag(tagSlower)
		}
	}
}

func (r *run) compare(earlier []*run, t measure.Thresholds) *slowing {
	var millis, inputs []int64
	for _, e := range earlier {
		millis = append(millis, e.End.Sub(e.Start).Milliseconds())
		if e.Resources.InputBytes != nil {
			inputs = append(inputs, *e.Resources.InputBytes)
		}
	}
	q := measure.QuartilesOf(millis)
	// Tukey's fence keeps quiet about a job whose time has always varied.
	usual, fence := float64(q.Median())/1000, float64(q[3])/1000+1.5*float64(q[3]-q[1])/1000
	if took := r.seconds(); took < usual*t.Of(slowerFactor) || took < usual+t.Of(slowerBy) || took <= fence {
		return nil
	}
	s := &slowing{
		Name: r.Key, User: r.User, ID: r.label(), Seconds: r.seconds(), UsualSeconds: usual,
		EarlierRuns: len(earlier), Streak: 1, InputBytes: r.Resources.InputBytes,
	}
	if len(inputs) > 0 {
		s.UsualInputBytes = new(measure.QuartilesOf(inputs).Median())
	}
	before := tally(earlier, (*run).faults)
	s.NewFaults = slices.DeleteFunc(r.faults(), func(rule string) bool {
		return slices.ContainsFunc(before, func(c count) bool { return c.Name == rule && 2*c.Jobs > len(earlier) })
	})
	return s
}

// slowerNow lists the recurring jobs whose latest run was slower.
func slowerNow(all []*run) []slowing {
	found := []slowing{}
	for _, runs := range series(all) {
		if s := runs[len(runs)-1].slowing; s != nil {
			found = append(found, *s)
		}
	}
	slices.SortStableFunc(found, func(a, b slowing) int { return cmp.Compare(b.Seconds-b.UsualSeconds, a.Seconds-a.UsualSeconds) })
	return found
}

// host is one that was slow in some jobs, with the sum of what it cost them.
type host struct {
	measure.SlowHost
	Jobs   int    `json:"jobs"`
	Latest string `json:"latest"`
}

func slowHosts(runs []*run) []host {
	lost := map[string]measure.SlowHost{}
	hosts := []host{}
	for _, c := range tally(runs, func(r *run) (names []string) {
		for _, h := range r.SlowHosts {
			lost[h.Host] = measure.SlowHost{Host: h.Host, Tasks: lost[h.Host].Tasks + h.Tasks, Seconds: lost[h.Host].Seconds + h.Seconds}
			names = append(names, h.Host)
		}
		return distinct(names)
	}) {
		hosts = append(hosts, host{lost[c.Name], c.Jobs, c.Latest})
	}
	return hosts
}
