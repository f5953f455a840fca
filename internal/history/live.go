package history

import (
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/evidence"
	"github.com/yarndoc/yarndoc/internal/live"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/scenario"
	"github.com/yarndoc/yarndoc/internal/simulate"
	"github.com/yarndoc/yarndoc/internal/words"
	"github.com/yarndoc/yarndoc/internal/workload"
)

// Live is a cluster as it stands, for a simulation to start from, with what had
// to be assumed of it.
func Live(e *evidence.Evidence) (*simulate.Live, []finding.Finding, error) {
	model, err := live.New(e)
	if err != nil {
		return nil, nil, fmt.Errorf("the cluster cannot be simulated: %w", err)
	}
	byID, v := map[string]*evidence.App{}, live.Variant{Drain: true, Tasks: true, Refreshed: true}
	for i := range e.Apps {
		byID[e.Apps[i].ID], v.Keep = &e.Apps[i], append(v.Keep, e.Apps[i].ID)
	}
	apps := model.Workload(v).Apps
	for i := range apps {
		app, seen := &apps[i], byID[apps[i].Name]
		if !seen.HasAM() {
			continue
		}
		if ask := seen.Ask(); ask != nil {
			app.Containers = min(ask.Count, scenario.MaxContainers)
		}
		// What it holds and what it asks for share the time that is left, wave by wave.
		held := max(len(app.Live.Held), 1)
		app.Duration = max(timeLeft(seen)*held/(held+app.Containers), workload.Work)
	}
	gaps := slices.Clone(model.Gaps)
	if len(apps) > 0 {
		f := rules.Assumption.New(finding.Origin{}, "the time left to %s is an estimate", words.Count(len(apps), "live application"))
		f.Notes = []string{"It follows from the progress that each reports, or else equals the time that it has run. " +
			"One that has not started gets a single task of a minute."}
		gaps = append(gaps, f)
	}
	return &simulate.Live{Cluster: model.Cluster, Apps: apps}, gaps, nil
}

// timeLeft trusts only MapReduce's progress: Spark reports a constant 10%.
func timeLeft(a *evidence.App) int {
	ran := seconds(a.Elapsed - (max(a.Launched, a.Started) - a.Started))
	if a.Type == "MAPREDUCE" && a.Progress > 5 && a.Progress < 100 {
		ran = int(float64(ran) * (100 - a.Progress) / a.Progress)
	}
	return min(ran, scenario.MaxSeconds)
}
