package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/command/job"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// merge gives one record for each job, whatever the order of the records.
func merge(records []Record) (merged []Record) {
	for _, sameID := range partition(records, Record.key) {
		for _, app := range apart(sameID) {
			merged = append(merged, best(app))
		}
	}
	return merged
}

// apart sorts the records of one id, the fullest first, and splits them by
// application: two whole event logs that start at different times are of two.
func apart(records []Record) (apps [][]Record) {
	slices.SortStableFunc(records, fuller)
	whole := func(r Record) bool { return r.Job != nil && r.Job.Engine == "spark" && len(r.Job.Gaps) == 0 }
	starts := map[int64]int{}
	for _, r := range records {
		at, known := 0, false
		if r.Job != nil {
			at, known = starts[r.Job.Start.UnixMilli()]
		}
		if len(apps) == 0 || !known && whole(r) && whole(apps[0][0]) {
			at, apps = len(apps), append(apps, nil)
		}
		apps[at] = append(apps[at], r)
		if whole(r) {
			starts[r.Job.Start.UnixMilli()] = at
		}
	}
	return apps
}

// best takes the first record of a job. An AM's or a NodeManager's log shows
// faults that a history lacks, so those are added.
func best(all []Record) Record {
	first := all[0]
	if first.Job == nil || len(all) == 1 {
		return first
	}
	j, known := *first.Job, map[string]bool{}
	j.Faults = slices.Clip(j.Faults)
	for _, f := range j.Faults {
		known[f.Rule] = true
	}
	for _, r := range all[1:] {
		if r.Job == nil || !r.Job.LocalTime && !r.Job.Start.IsZero() {
			continue
		}
		for _, f := range r.Job.Faults {
			if !known[f.Rule] {
				known[f.Rule], j.Faults = true, append(j.Faults, f)
			}
		}
	}
	if len(j.Faults) > len(first.Job.Faults) {
		j.tag()
	}
	first.Job = &j
	return first
}

func fuller(a, b Record) int {
	rank := func(r Record) (n int) {
		if r.Job == nil {
			return -1
		}
		for _, has := range []bool{r.Job.State != job.StateUnknown, r.Job.Resources.HeldMBSeconds != nil, !r.Job.LocalTime, len(r.Job.Gaps) == 0} {
			n *= 2
			if has {
				n++
			}
		}
		return n
	}
	order := rank(b) - rank(a)
	if order == 0 && a.Job != nil {
		order = b.Job.End.Compare(a.Job.End)
	}
	order = cmp.Or(order, cmp.Compare(a.Log.Name, b.Log.Name))
	if order != 0 {
		return order
	}
	// The same log, judged twice. Either will do, if it is always the same one.
	x, _ := json.Marshal(a)
	y, _ := json.Marshal(b)
	return bytes.Compare(y, x)
}

// markRetried fails each attempt after which YARN started another, as job.Read
// does. No one log shows that, so no summary holds it.
func markRetried(runs []*run) {
	last := map[string]*run{}
	for _, r := range runs {
		if known, ok := last[r.ID]; strings.HasPrefix(r.ID, "application_") && (!ok || yarnclient.CompareIDs(r.Attempt, known.Attempt) > 0) {
			last[r.ID] = r
		}
	}
	for _, r := range runs {
		if latest, ok := last[r.ID]; ok && r.Attempt != "" && r.Attempt != latest.Attempt && !r.failed() {
			if r.State == succeeded && latest.State == succeeded && len(latest.Gaps) == 0 {
				latest.Gaps = []string{"it may have failed too: an earlier attempt did, with a log that ends as cleanly"}
				latest.tag()
			}
			r.State, r.Cause = failed, failure.Unknown
			r.Faults = append(slices.Clip(r.Faults), job.Fault{Rule: rules.JobFailed.ID, Severity: finding.Error})
			r.tag()
		}
	}
}
