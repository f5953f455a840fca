package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/job/failure"
	"github.com/yarndoc/yarndoc/internal/job/measure"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/words"
)

var (
	idleShare = measure.Define(rules.IdleExecutors.ID, "share", 0.4, "the part of the cores held")
	_         = measure.Define(rules.IdleExecutors.ID, "seconds", 15, "this rule's own default")
	_         = measure.Define(rules.MemoryWaste.ID, "share", 0.3, "the part of the memory held")
	_         = measure.Define(rules.MemoryWaste.ID, "seconds", 10, "this rule's own default")
	headroom  = measure.Define(rules.MemoryWaste.ID, "margin", 1.3, "the size to suggest, over the peak")
	leastSave = measure.Define(rules.MemoryWaste.ID, "min-mb", 1024, "the least saving in a container that is worth a change")
)

// startUp is how long an executor may wait for the first stage before it counts as idle.
const startUp = 10_000

func (r *run) checkIdle() {
	if r.Resources.HeldCoreSeconds == nil || len(r.workers) == 0 || r.State == failed {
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
	var waited, tooFew float64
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
	f := rules.IdleExecutors.New(nowhere, "tasks ran in only %s of the time of %s", words.Percent(ratio(used, held)), words.Count(r.slots, "slot"))
	f.Facts = []finding.Fact{
		fact("held", "%s, of which tasks used %s", measure.CoreSeconds(held), measure.CoreSeconds(used)),
		fact("no stage ran", "%s, in the %s that the driver was alone", measure.CoreSeconds(alone), span(r.driverOnly())),
		fact("too few tasks", "%s, while stages ran", measure.CoreSeconds(between)),
	}
	if unused > 0 && !r.conf.Local() {
		f.Facts = append(f.Facts, fact("never used", "%d of %s", unused, words.Count(len(r.workers), "executor")))
	}
	f.Fixes = r.idleFixes(alone > between)
	cost := measure.Cost{CoreSeconds: idle, Share: ratio(idle, held)}
	if mb := r.Resources.HeldMBSeconds; mb != nil {
		master, _ := r.master()
		cost.MBSeconds = cost.Share * (*mb - master*r.duration().Seconds())
	}
	switch found := r.report(f, cost); {
	case tooFew > idle/2:
		found.Follows = rules.FewTasks.ID
	case r.costs(rules.GCHeavy):
		found.Follows = rules.GCHeavy.ID
	}
}

func (r *run) idleFixes(mostlyDriver bool) (fixes []finding.Fix) {
	dynamic, now := r.conf.True(sparkconf.Dynamic), r.units()
	// The fewest executors with which it takes at most a tenth longer.
	fewest := 1 + sort.Search(now-1, func(i int) bool { return r.whatIf(i+1).Seconds <= 1.1*r.duration().Seconds() })
	if fewest < now {
		f, w := fix("Set %s=%d", sparkconf.Instances, fewest), r.whatIf(fewest)
		switch {
		case r.conf.Local():
			f = fix("Set spark.master=local[%d]", fewest*r.cpus)
		case dynamic:
			f = fix("Set %s=%d", sparkconf.MaxExecutors, fewest)
		case strings.HasPrefix(r.conf.Get("spark.master").Text, "spark:"):
			f = fix("Set spark.cores.max=%d", w.Slots*r.cpus)
		}
		f.Checked = true
		f.Result = fmt.Sprintf("%s in place of %s, holding %s", measure.Seconds(w.Seconds), span(r.duration()), measure.CoreSeconds(w.CoreSeconds))
		if w.CoreSeconds < *r.Resources.HeldCoreSeconds {
			fixes = append(fixes, f)
		}
	}
	const timeout = "spark.dynamicAllocation.executorIdleTimeout"
	idleFor := min(max(int(r.driverOnly().Seconds())/8, 10), 60)
	var release finding.Fix
	switch least, _ := r.conf.Int(sparkconf.MinExecutors); {
	case r.conf.Local():
	case !dynamic && (r.conf.True(sparkconf.ShuffleService) || !r.version.AtLeast(3, 0)):
		release = fix("Set %s=true, %s=true, %s=%d and %s=%ds, so that idle executors are given back",
			sparkconf.Dynamic, sparkconf.ShuffleService, sparkconf.MaxExecutors, now, timeout, idleFor)
	case !dynamic:
		release = fix("Set %s=true, %s=true, %s=%d and %s=%ds, so that idle executors are given back",
			sparkconf.Dynamic, sparkconf.ShuffleTracking, sparkconf.MaxExecutors, now, timeout, idleFor)
	case least > 1:
		release = fix("Set %s=1: the %d of the minimum are never given back", sparkconf.MinExecutors, least)
	case slices.ContainsFunc(r.app.Stages, cached):
		release = fix("Set spark.dynamicAllocation.cachedExecutorIdleTimeout=120s, or unpersist: an executor with cached blocks is never given back")
	case !r.conf.True(sparkconf.ShuffleService) && *r.Resources.ShuffleWriteBytes > 0:
		release = fix("Set %s=true: without the service, an executor with shuffle files is not given back", sparkconf.ShuffleService)
	default:
		release = fix("Set %s=%ds (it is %s)", timeout, max(idleFor/2, 10), r.conf.Get(timeout).Text)
	}
	if release.Summary != "" {
		fixes = append(fixes, release)
	}
	if mostlyDriver {
		fixes = append(fixes, fix("Move the driver's own work into tasks, or stop the session before it"))
	}
	return fixes
}

func (r *run) checkMemory() {
	short := r.Figures.Failures[failure.OutOfMemory]+r.Figures.Failures[failure.MemoryKill] > 0 || r.costs(rules.GCHeavy) || r.costs(rules.Spill)
	if r.Resources.UsedMBSeconds == nil || short || r.State == failed {
		return
	}
	var now sparkconf.Container
	var heap, outside int64
	var life float64
	for i := range r.workers {
		if w := &r.workers[i]; w.Profile == nil {
			now, _ = r.size(w)
			life, heap = life+w.life().Seconds(), max(heap, w.Peak.Heap)
			if p := w.Peak; p.JVMResident > 0 {
				outside = max(outside, max(p.JVMResident-p.Heap, p.OffHeap+p.Direct)+p.PythonResident+p.OtherResident)
			}
		}
	}
	key, _ := r.heap()
	margin, then := max(r.Thresholds.Of(headroom), 1), now
	// Spark keeps 300 MB of the heap for itself.
	then.HeapMB = min(max(roundUp(int64(float64(heap>>20)*margin)+300, 512), 1024), now.HeapMB)
	_, fixed := r.conf.Given(sparkconf.ExecutorOverhead)
	if need := max(roundUp(int64(float64(outside>>20)*margin), 128), 384); outside > 0 && fixed {
		then.OverheadMB = min(need, now.OverheadMB)
	}
	saved := r.granted(now) - r.granted(then)
	if heap == 0 || saved <= 0 || saved < r.Thresholds.Of(leastSave) {
		return
	}
	f := rules.MemoryWaste.New(nowhere, "no executor used more than %s of its heap of %s", measure.Bytes(heap), measure.Bytes(now.HeapMB<<20))
	f.Facts = []finding.Fact{r.conf.Fact(key), fact("container", "%.0f MB, for %s in all", r.granted(now), measure.Seconds(life))}
	var set []string
	if then.HeapMB < now.HeapMB {
		f.Facts = append(f.Facts, fact("heap needed", "%d MB = %d MB × %v + 300 MB, rounded up", then.HeapMB, heap>>20, margin))
		set = append(set, key+"="+sparkconf.Size(then.HeapMB))
	} else {
		f.Message = fmt.Sprintf("no executor used more than %s of its overhead of %s", measure.Bytes(outside), measure.Bytes(now.OverheadMB<<20))
	}
	// An overhead that follows the heap would shrink with it, unseen.
	if then.OverheadMB < now.OverheadMB || !fixed && now.OverheadMB > max(then.HeapMB/10, 384) {
		set = append(set, sparkconf.ExecutorOverhead+"="+sparkconf.Size(then.OverheadMB))
	}
	if outside > 0 {
		f.Facts = append(f.Facts, fact("outside the heap", "up to %s", measure.Bytes(outside)))
	}
	f.Fixes = []finding.Fix{{Summary: "Set " + words.List(set), Cost: "less room for a peak between samples, or for more data"}}
	// A fault that costs time comes first: mending it changes what memory is needed.
	worst := slices.MaxFunc(append([]measure.Finding{{}}, r.Findings...), func(a, b measure.Finding) int { return cmp.Compare(a.Cost.Seconds, b.Cost.Seconds) })
	r.report(f, measure.Cost{MBSeconds: saved * life, Share: ratio(saved*life, *r.Resources.HeldMBSeconds)}).Follows = worst.Rule
}

// copies tallies speculation.
type copies struct {
	launched, won int
	lost          eventlog.Millis
}

func (r *run) countCopies(s *eventlog.Stage) {
	if s.Killed+s.Failed == 0 && s.Succeeded <= s.NumTasks {
		return
	}
	done := map[int]bool{}
	for t := range s.Tasks() {
		if t.Speculative && t.Failure == nil && !done[t.Index] {
			r.speculation.launched, r.speculation.won = r.speculation.launched+1, r.speculation.won+1
		} else if t.Speculative {
			r.speculation.launched, r.speculation.lost = r.speculation.launched+1, r.speculation.lost+t.Duration()
		}
		if t.Failure == nil && r.conf.True("spark.speculation") {
			done[t.Index] = true
		}
	}
}

func (r *run) checkSpeculation() {
	c := r.speculation
	if c.lost == 0 || c.won*2 >= c.launched || r.Resources.HeldCoreSeconds == nil {
		return
	}
	const multiplier = "spark.speculation.multiplier"
	lost := c.lost.Seconds() * float64(r.cpus)
	f := rules.Speculation.New(nowhere, "%d of %s lost the race", c.launched-c.won, words.Count(c.launched, "speculative task"))
	f.Facts = []finding.Fact{fact("they ran", "%s", span(c.lost))}
	times, _ := r.conf.Float(multiplier)
	f.Fixes = []finding.Fix{fix("Set %s=%v and spark.speculation.quantile=0.95, so that only the worst get a copy", multiplier, max(2*times, 4))}
	if c.won == 0 {
		f.Fixes = slices.Insert(f.Fixes, 0, fix("Set spark.speculation=false"))
	}
	r.report(f, measure.Cost{CoreSeconds: lost, Share: ratio(lost, *r.Resources.HeldCoreSeconds)}).Follows = rules.DataSkew.ID
}
