package importer

import (
	"cmp"
	"math"
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/live"
	"github.com/yarndoc/yarndoc/internal/live/evidence"
	"github.com/yarndoc/yarndoc/internal/workload"
	"github.com/yarndoc/yarndoc/internal/workload/scenario"
	"github.com/yarndoc/yarndoc/sim"
)

// addRunning takes in the applications that have not ended, as load.
func (im *Import) addRunning(model *live.Model) {
	e := model.Evidence
	for _, now := range liveApps(model) {
		seen := e.App(now.Name)
		if seen.Hidden() {
			continue // the evidence has a gap for these
		}
		if j := im.Window.unfinished(seen, seen.Started+seen.Elapsed, &now); j != nil {
			j.service = j.service || model.LongLived(seen.ID)
			im.add(j)
		}
	}
}

// unfinished is the job of an application that was last seen at a time, and had not
// ended within the window, or nil. Now is how it stands, or nil if it has ended since.
func (w Window) unfinished(a *evidence.App, last int64, now *sim.App) *job {
	from, to := w.millis()
	if a.Started >= to {
		return nil
	}
	launched := max(a.Launched, a.Started)
	j := &job{id: a.ID, name: a.Name, user: a.User, queue: a.Queue, submit: max(a.Started, from), finish: max(min(last, to-1), from), unfinished: true}
	if a.Launched > 0 {
		j.start = min(max(a.Launched, from), j.finish)
	}
	// Its totals are cut down to the part that lies in the window.
	part, share := *a, min(float64(j.ran())/float64(max(seconds(last-launched), 1)), 1)
	scaleTotals(&part, share)
	j.seen = &part
	holds := now == nil || a.HasAM()
	j.standing, j.service = holds && launched <= from, holds && live.IsSession(a.Type, a.Name)
	if now != nil && (j.standing || a.Ask() != nil || a.MemorySeconds <= 0) {
		j.asItStands(now)
	}
	return j
}

// scaleTotals leaves an application a share of what it used.
func scaleTotals(a *evidence.App, share float64) {
	a.MemorySeconds, a.VCoreSeconds = int64(float64(a.MemorySeconds)*share), int64(float64(a.VCoreSeconds)*share)
}

// asItStands gives a job the containers that it holds and those that it asks
// for, where its totals so far would not show what it needs.
func (j *job) asItStands(now *sim.App) {
	a := j.seen
	j.app = &scenario.App{AM: now.AM, Priority: now.Priority, Label: now.Label}
	j.estimated = []string{"containers", "duration"}
	held, size := 0, now.ContainerSize
	if a.Containers > 1 {
		// An inferred AM that leaves the others nothing is one container like them.
		if now.AM.MemoryMB >= a.Allocated.MemoryMB {
			j.app.AM = evenShare(a.Allocated, a.Containers)
		}
		held = a.Containers - 1
		size = evenShare(a.Allocated.Sub(j.app.AM), held)
	}
	switch {
	case j.standing && held > 0:
		// What it gets beyond that is room that others leave, so it is no need.
		j.app.Count, j.estimated = held, []string{"containers"}
		if mean := float64(a.MemorySeconds)/float64(j.ran()) - float64(j.app.AM.MemoryMB); mean > 0 {
			// One that has grown needs what it holds, however low its mean.
			j.app.Count = max(int(math.Round(mean/float64(size.MemoryMB))), held)
		}
	case held > 0:
		j.app.Count, j.app.Duration = held, scenario.Fixed(j.ran())
	case now.Containers > 0:
		// It has yet to get a task, so it is no service, however long it has waited.
		j.standing = false
		j.app.Count, j.app.Duration = now.Containers, scenario.Fixed(workload.Work)
	default:
		j.app.Duration = scenario.Fixed(j.ran())
	}
	if j.app.Count > 0 {
		j.app.Count, j.app.Size = min(j.app.Count, scenario.MaxContainers), size
	}
}

func evenShare(all cluster.Resource, containers int) cluster.Resource {
	return cluster.Resource{MemoryMB: max(all.MemoryMB/int64(containers), 1), VCores: max(all.VCores/int64(containers), 1)}
}

// stand makes a standing app of a job that held its room whatever else went on.
func (j *job) stand() {
	if !j.stands() || j.app.MapReduce != nil {
		return
	}
	if j.work > 0 {
		j.app.Count = max(int(math.Round(j.work/float64(j.ran()))), 1)
	}
	j.work, j.app.Standing, j.app.Duration = 0, true, scenario.Duration{}
	if !j.unfinished {
		j.app.Lasts = max(seconds(j.finish-cmp.Or(j.placed, j.start, j.submit)), 1)
	}
}

// warmUp is the milliseconds in which the standing jobs get their containers,
// one from each node at each heartbeat, before the others come.
func (im *Import) warmUp() int64 {
	const startUp = 2
	containers, nodes := 0, 0
	for _, j := range im.jobs {
		switch {
		case !j.standing:
		case j.seen != nil:
			containers += max(j.seen.Containers, 1)
		default:
			containers += 1 + j.attempts[0].policy.Min
		}
	}
	if containers == 0 {
		return 0
	}
	for _, g := range im.found.Nodes {
		nodes += g.Count
	}
	return int64(startUp+containers/max(nodes, 1)) * 1000
}

// placeStanding starts the standing jobs just before the first of the others.
func (im *Import) placeStanding() {
	first := int64(math.MaxInt64)
	for _, j := range im.jobs {
		if !j.standing {
			first = min(first, j.submit)
		}
	}
	if first == math.MaxInt64 {
		return
	}
	first -= im.warmUp()
	for _, j := range im.jobs {
		if !j.standing {
			continue
		}
		j.placed = first
		// One whose stages are played keeps their times.
		if slices.ContainsFunc(j.attempts, func(a *attempt) bool { return len(a.stages) > 0 }) {
			j.placed = min(first, j.submit)
		}
	}
}
