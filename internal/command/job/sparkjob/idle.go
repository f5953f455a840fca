package sparkjob

import (
	"fmt"
	"slices"
	"sort"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/whatif/trial"
)

var (
	idleShare = measure.Define(rules.IdleExecutors.ID, "share", 0.4, "the part of the cores held")
	_         = measure.Define(rules.IdleExecutors.ID, "seconds", 15, "this rule's own default")
)

// startUp is how long an executor may wait for the first stage before it counts as idle.
const startUp = 10_000

func (r *run) checkIdle() {
	// In local mode the slots are the driver's own threads, and an idle one holds nothing.
	if r.conf.Local() || r.Resources.HeldCoreSeconds == nil || len(r.workers) == 0 || r.State == failed {
		return
	}
	held, used := *r.Resources.HeldCoreSeconds, *r.Resources.UsedCoreSeconds
	active := r.active()
	before := make([]eventlog.Millis, len(active)+1)
	for i, s := range active {
		before[i+1] = before[i] + s[1] - s[0]
	}
	// activeBy is how long stages had run by a time.
	activeBy := func(t eventlog.Millis) eventlog.Millis {
		i := sort.Search(len(active), func(i int) bool { return active[i][1] > t })
		if i == len(active) {
			return before[i]
		}
		return before[i] + max(t-active[i][0], 0)
	}
	firstStage := r.app.End
	if len(active) > 0 {
		firstStage = active[0][0]
	}
	var alone, excused float64
	unused := 0
	for _, w := range r.workers {
		alone += float64(w.Cores) * (w.life() - activeBy(w.to) + activeBy(w.from)).Seconds()
		excused += float64(w.Cores) * min(max(min(firstStage, w.to)-w.from, 0), startUp).Seconds()
		if w.busy == 0 {
			unused++
		}
	}
	// Slots that waited for a slow task are that task's cost.
	waited, tooFew := r.heldUp.Seconds()*float64(r.slots*r.cpus), 0.0
	for _, f := range r.Findings {
		switch lost := f.Cost.Seconds * float64(r.slots*r.cpus); f.Rule {
		case rules.DataSkew.ID, rules.Straggler.ID, rules.SlowRead.ID:
			waited += lost
		case rules.FewTasks.ID:
			tooFew = lost
		}
	}
	between := max(held-used-alone, 0)
	idle := alone + max(between-waited, 0) - excused
	// Its fixes take several replays, which are spared where it would be dropped.
	if idle <= 0 || ratio(idle, held) < r.Thresholds.Of(idleShare)/2 {
		return
	}
	share := "only " + words.Percent(ratio(used, held))
	if ratio(used, held) < 0.01 {
		share = "under 1%"
	}
	f := rules.IdleExecutors.New(nowhere, "tasks ran in %s of the time of %s", share, words.Count(r.slots, "slot"))
	f.Facts = []finding.Fact{
		fact("held", "%s, of which tasks used %s", words.CoreSeconds(held), words.CoreSeconds(used)),
		fact("no stage ran", "%s, in the %s that the driver was alone", words.CoreSeconds(alone), span(r.driverOnly())),
		fact("too few tasks", "%s, while stages ran", words.CoreSeconds(between)),
	}
	if unused > 0 {
		f.Facts = append(f.Facts, fact("never used", "%d of %s", unused, words.Count(len(r.workers), "executor")))
	}
	// Fewer slots would undo the better fix.
	wantsTasks := tooFew > idle/2
	if !wantsTasks {
		r.adviseOnIdle(&f, alone > between, unused)
	}
	cost := measure.Cost{CoreSeconds: idle, Share: ratio(idle, held)}
	if mb := r.Resources.HeldMBSeconds; mb != nil {
		master, _ := r.master()
		cost.MBSeconds = cost.Share * (*mb - master*r.duration().Seconds())
	}
	switch found := r.report(f, cost); {
	case wantsTasks:
		found.Follows = rules.FewTasks.ID
		note(&found.Finding, "The idle slots would have work if the stages had more tasks, as the %s finding says.", found.Follows)
	case r.costs(rules.GCHeavy):
		found.Follows = rules.GCHeavy.ID
	case r.costs(rules.LargeBroadcast):
		found.Follows = rules.LargeBroadcast.ID
	}
}

func (r *run) adviseOnIdle(f *finding.Finding, mostlyDriver bool, unused int) {
	if fewer, ok := r.fewerExecutors(); ok {
		f.Fixes = append(f.Fixes, fewer)
	}
	r.giveBack(f, unused)
	if mostlyDriver {
		f.Fixes = append(f.Fixes, measure.Fix("Move the driver's own work into tasks, or stop the session before it"))
	} else if len(f.Fixes) == 0 {
		f.Fixes = append(f.Fixes, measure.Fix("Give the stages at least %d tasks, or run independent jobs from several threads", r.slots))
	}
}

// fewerExecutors asks for the fewest with which the run takes at most a tenth longer.
// A saving of less than a tenth could not be told from noise.
func (r *run) fewerExecutors() (finding.Fix, bool) {
	now := r.units()
	n := 1 + sort.Search(now-1, func(i int) bool { return !r.tooSlow(r.whatIf(i + 1)) })
	asRun := trial.Outcome[WhatIf]{Faults: []trial.Fault{{ID: rules.IdleExecutors.ID, Size: *r.Resources.HeldCoreSeconds}}}
	v := trial.From(asRun, r.judgeCount).Try(n, trial.Goal{Targets: []string{rules.IdleExecutors.ID}, Under: 0.9})
	w := v.After
	var change string
	switch {
	case r.onDatabricks():
		change = "Give the cluster at most " + words.Count(n, "worker")
	case r.conf.True(sparkconf.Dynamic):
		change = r.set(r.atMost(n)...)
	case r.conf.Standalone():
		change = r.set(pair("spark.cores.max", w.Slots*r.cpus))
	default:
		change = r.set(pair(sparkconf.Instances, n))
	}
	f := v.Mark(measure.Fix("%s, so that fewer slots stand idle", change),
		fmt.Sprintf("%s in place of %s, holding %s", words.FineSeconds(w.Seconds), span(r.duration()), words.CoreSeconds(w.CoreSeconds)))
	return f, n < now && change != "" && v.Helps()
}

func (r *run) tooSlow(w WhatIf) bool { return w.Seconds > 1.1*r.duration().Seconds() }

// judgeCount replays the application on so many executors.
func (r *run) judgeCount(executors int) (trial.Outcome[WhatIf], bool) {
	w := r.whatIf(executors)
	o := trial.Outcome[WhatIf]{Seen: w, Faults: []trial.Fault{{ID: rules.IdleExecutors.ID, Size: w.CoreSeconds}}}
	if r.tooSlow(w) {
		o.Faults = append(o.Faults, trial.Fault{ID: "a longer run"})
	}
	if slices.ContainsFunc(r.app.Stages, (*eventlog.Stage).Persists) {
		o.Guesses = []string{"that its cache fits in fewer executors"}
	}
	return o, true
}

// atMost bounds dynamic allocation, which refuses to start with more executors than its maximum.
func (r *run) atMost(n int) []string {
	pairs := []string{pair(sparkconf.MaxExecutors, n)}
	for _, key := range []string{sparkconf.MinExecutors, sparkconf.InitialExecutors, sparkconf.Instances} {
		if now, _ := r.conf.Int(key); now > int64(n) {
			pairs = append(pairs, pair(key, n))
		}
	}
	return pairs
}

// giveBack adds what would have idle executors given back sooner, if anything.
func (r *run) giveBack(f *finding.Finding, unused int) {
	const (
		timeout       = "spark.dynamicAllocation.executorIdleTimeout"
		cachedTimeout = "spark.dynamicAllocation.cachedExecutorIdleTimeout"
		askedShare    = "spark.dynamicAllocation.executorAllocationRatio"
	)
	if len(r.conf) == 0 {
		return
	}
	// Databricks adds and removes whole workers itself, in place of dynamic allocation.
	if r.onDatabricks() {
		if r.units() > 1 && !r.conf.Is("spark.databricks.clusterUsageTags.clusterScalingType", "autoscaling") {
			note(f, "The cluster's autoscaling, which gives idle workers back, is off.")
		}
		return
	}
	var sooner []string
	idleFor := min(max(int(r.driverOnly().Seconds())/8, 10), 60)
	if now, ok := r.conf.Seconds(timeout); ok && now > float64(idleFor) {
		sooner = []string{fmt.Sprintf("%s=%ds", timeout, idleFor)}
	}
	if !r.conf.True(sparkconf.Dynamic) {
		keepFiles := sparkconf.ShuffleTracking
		if r.conf.True(sparkconf.ShuffleService) || !r.version.Behaviour().CanTrackShuffles {
			keepFiles = sparkconf.ShuffleService
		}
		set := r.set(slices.Concat([]string{pair(sparkconf.Dynamic, true), pair(keepFiles, true)}, r.atMost(r.units()), sooner)...)
		f.Fixes = append(f.Fixes, measure.Fix("%s, so that idle executors are given back", set))
		return
	}
	least, _ := r.conf.Int(sparkconf.MinExecutors)
	_, cacheExpires := r.conf.Given(cachedTimeout)
	_, asksForLess := r.conf.Given(askedShare)
	switch {
	case least > 1:
		f.Fixes = append(f.Fixes, measure.Fix("Set %s=1: the %d of the minimum are never given back", sparkconf.MinExecutors, least))
	case !cacheExpires && slices.ContainsFunc(r.app.Stages, (*eventlog.Stage).Persists):
		expire := measure.Fix("Set %s=%ds, or unpersist: an executor with cached blocks is never given back", cachedTimeout, 2*idleFor)
		f.Fixes = append(f.Fixes, measure.Costing(expire, "its blocks are computed again if they are read after that"))
	case !r.conf.True(sparkconf.ShuffleService) && r.Resources.ShuffleWriteBytes != nil && *r.Resources.ShuffleWriteBytes > 0:
		f.Fixes = append(f.Fixes, measure.Fix("Set %s=true: without the service, an executor with shuffle files is not given back", sparkconf.ShuffleService))
	case sooner != nil:
		f.Fixes = append(f.Fixes, measure.Fix("%s (it is %s), so that idle executors go sooner", r.set(sooner...), r.conf.Get(timeout).Text))
	case unused > 0 && !asksForLess && r.version.Behaviour().AllocationRatio:
		note(f, "Some executors ran no task. With %s=0.5, a burst of short tasks asks for half as many.", askedShare)
	}
}
