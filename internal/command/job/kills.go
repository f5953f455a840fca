package job

import (
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/mapreduce/jhist"
	"github.com/yarndoc/yarndoc/internal/engine/memkill"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// engineUnknown is for an application of which only messages were read.
const engineUnknown = "unknown"

// withKills gives each kill to its job, which it adds if need be.
func withKills(jobs []*Job, kills []memkill.Kill, source string) []*Job {
	byApp := map[string]*Job{}
	for _, j := range slices.Backward(jobs) {
		byApp[appOf(j.ID)] = j
	}
	for _, k := range kills {
		app := appOf(k.Container)
		owner := byApp[app]
		if len(jobs) == 1 && (byApp[""] != nil || k.Container == "") {
			owner = jobs[0]
		} else if owner == nil {
			owner = &Job{Summary: Summary{ID: app, Engine: engineUnknown, State: StateUnknown, Sources: []string{source}}}
			byApp[app], jobs = owner, append(jobs, owner)
		}
		owner.Kills = append(owner.Kills, k)
	}
	return jobs
}

func appOf(text string) string {
	id, _ := yarnclient.ParseID(text)
	return id.Value
}

func killsIn(h *jhist.Job) []memkill.Kill {
	kills := memkill.Parse(h.Diagnostics)
	for _, task := range h.Tasks {
		for _, attempt := range task.Attempts {
			if attempt.State == jhist.Failed {
				kills = append(kills, memkill.Parse(attempt.Error)...)
			}
		}
	}
	return memkill.Merge(nil, kills)
}

func checkKills(j *Job) []finding.Finding {
	kills := j.Kills
	if j.Session != nil && j.Session.WithoutHive() {
		kills = memkill.WithoutHive(kills)
	}
	found := memkill.Findings(kills, j.Name)
	for i := range found {
		if j.State == succeeded {
			found[i].Severity = finding.Warning
		}
	}
	return found
}
