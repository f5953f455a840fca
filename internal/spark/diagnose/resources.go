package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/job/measure"
	"github.com/yarndoc/yarndoc/internal/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/spark/sparkconf"
	"github.com/yarndoc/yarndoc/sim"
)

// worker is an executor that could run tasks, with what its events leave out filled in.
type worker struct {
	*eventlog.Executor
	// Cores is the executor's, or else what its settings or its tasks show.
	Cores    int
	from, to eventlog.Millis
	// warm is when its first task ended, and busy the sum of its tasks' times.
	warm, busy eventlog.Millis
}

func (w *worker) life() eventlog.Millis { return w.to - w.from }

func (r *run) findWorkers() {
	cpus, _ := r.conf.Int(sparkconf.TaskCPUs)
	r.cpus, r.workerOf, r.running = int(max(cpus, 1)), map[*eventlog.Executor]int32{}, map[*eventlog.Stage][]eventlog.Task{}
	enter := func(e *eventlog.Executor) *worker {
		at, ok := r.workerOf[e]
		if !ok {
			at = int32(len(r.workers))
			from := min(max(e.Added, r.app.Start), r.app.End)
			r.workerOf[e] = at
			r.workers = append(r.workers, worker{Executor: e, Cores: e.Cores, from: from, to: min(max(cmp.Or(e.Removed, r.app.End), from), r.app.End)})
		}
		return &r.workers[at]
	}
	for _, e := range r.app.Executors {
		if e.Cores > 0 {
			enter(e)
		}
	}
	// An executor whose start is not in the log has as many slots as it was seen to use.
	seen := map[*eventlog.Executor][]change{}
	for t := range r.app.Tasks() {
		w := enter(t.Executor)
		w.warm = min(cmp.Or(w.warm, t.Finish), t.Finish)
		if w.Cores == 0 && len(seen[t.Executor]) < 2000 {
			// The next task is launched just before the end of the last is noted.
			margin := t.Duration() / 4
			seen[t.Executor] = append(seen[t.Executor], change{t.Launch + margin, 1}, change{t.Finish - margin, -1})
		}
	}
	for _, t := range r.app.Running {
		enter(t.Executor)
		r.running[t.Stage] = append(r.running[t.Stage], t)
	}
	var slots, count []change
	r.oneHost = true
	for i := range r.workers {
		w := &r.workers[i]
		if w.Cores == 0 {
			w.Cores, r.coresGuessed = max(highest(seen[w.Executor]), 1)*r.cpus, true
		}
		n, to := max(w.Cores/r.cpus, 1), max(w.to, w.from+1)
		slots, count = append(slots, change{w.from, n}, change{to, -n}), append(count, change{w.from, 1}, change{to, -1})
		r.oneHost, r.first = r.oneHost && w.Host == r.workers[0].Host, min(cmp.Or(r.first, w.from), w.from)
	}
	r.slots, r.Figures.Executors = highest(slots), highest(count)
}

// change is a step up or down in a count.
type change struct {
	at eventlog.Millis
	by int
}

func highest(changes []change) (most int) {
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), a.by-b.by) })
	now := 0
	for _, c := range changes {
		now += c.by
		most = max(most, now)
	}
	return most
}

// active merges the times in which some stage ran.
func (r *run) active() (spans [][2]eventlog.Millis) {
	for _, s := range r.plan.steps {
		if last := len(spans) - 1; last >= 0 && s.from <= spans[last][1] {
			spans[last][1] = max(spans[last][1], s.to)
		} else {
			spans = append(spans, [2]eventlog.Millis{s.from, s.to})
		}
	}
	return spans
}

func (r *run) driverOnly() eventlog.Millis {
	alone := r.duration()
	for _, s := range r.active() {
		alone -= s[1] - s[0]
	}
	return alone
}

func (r *run) missing(what, how string) {
	r.NotMeasured = append(r.NotMeasured, measure.Missing{What: what, Switch: how})
}

func (r *run) measureTime() {
	if r.duration() == 0 {
		return
	}
	driver := r.driverOnly()
	critical := min(max(r.plan.replay(unlimited, nil)-driver-r.plan.firstWait, 0), r.duration()-driver)
	r.Time = measure.Time{DriverOnly: new(driver.Seconds()), CriticalPath: new(critical.Seconds()), Rest: new((r.duration() - driver - critical).Seconds())}
	r.Figures.FirstExecutorSeconds = r.plan.firstWait.Seconds()
	var submitted eventlog.Millis
	if _, err := fmt.Sscan(r.conf.Get("spark.app.submitTime").Text, &submitted); err == nil && r.conf.ClusterMode() &&
		submitted > 0 && submitted <= r.app.Start && (r.app.Attempt == "" || r.app.Attempt == "1") {
		r.Time.Queued = new((r.app.Start - submitted).Seconds())
	}
}

// size is a worker's container. It is false if the settings do not give it.
func (r *run) size(w *worker) (sparkconf.Container, bool) {
	if w.ID == eventlog.DriverID {
		return r.container(sparkconf.Driver)
	}
	c, ok := r.container(sparkconf.Executor)
	if p := w.Profile; p != nil {
		c.HeapMB = cmp.Or(p.MemoryMB, c.HeapMB)
		c.OverheadMB = cmp.Or(p.OverheadMB, max(c.HeapMB/10, 384))
	}
	return c, ok
}

// container has no overhead where no cluster manager reserves any.
func (r *run) container(role string) (sparkconf.Container, bool) {
	c, ok := r.conf.Container(role, r.version)
	if master := r.conf.Get("spark.master").Text; r.conf.Local() || strings.HasPrefix(master, "spark:") || strings.HasPrefix(master, "local-cluster") {
		c.OverheadMB = 0
	}
	return c, ok && len(r.conf) > 0
}

// granted is a container's size after YARN's rounding, where that is known.
func (r *run) granted(c sparkconf.Container) float64 {
	mb, ok := r.grants[c]
	if !ok {
		if mb = c.MB(); r.conf.OnYARN() {
			mb = r.conf.Granted(r.YARN, c)
		}
		r.grants[c] = mb
	}
	return float64(mb)
}

// peakMB is the most that a process was seen to use, or 0.
func peakMB(p eventlog.Peak) float64 {
	return float64(max(p.JVMResident+p.PythonResident+p.OtherResident, p.Heap+p.OffHeap+p.Direct)) / (1 << 20)
}

// master is the container that the driver or the AM holds throughout, in MB,
// and the driver's peak if that is what it is.
func (r *run) master() (mb, peak float64) {
	if r.conf.ClusterMode() {
		c, _ := r.container(sparkconf.Driver)
		for _, e := range r.app.Executors {
			if e.ID == eventlog.DriverID {
				peak = peakMB(e.Peak)
			}
		}
		return r.granted(c), peak
	} else if r.conf.OnYARN() {
		c, _ := r.container(sparkconf.ClientAM)
		return r.granted(c), 0
	}
	return 0, 0
}

func (r *run) measureResources() {
	r.measureBytes()
	if r.duration() == 0 {
		return
	}
	var cores, busy, held, sampled, used float64
	sized, resident := len(r.conf) > 0, false
	for i := range r.workers {
		w := &r.workers[i]
		c, ok := r.size(w)
		mb, life := r.granted(c), w.life().Seconds()
		cores, busy, held = cores+float64(w.Cores)*life, busy+w.busy.Seconds()*float64(r.cpus), held+mb*life
		if peak := peakMB(w.Peak); peak > 0 {
			sampled, used = sampled+mb*life, used+min(peak, mb)*life
		}
		sized, resident = sized && ok, resident || w.Peak.JVMResident > 0
	}
	if r.Resources.UsedCoreSeconds = new(busy); r.coresGuessed {
		r.missing("cores held", "the start of the log, which has the executors")
	} else {
		r.Resources.HeldCoreSeconds, r.Resources.UsedCoreSeconds = new(cores), new(min(busy, cores))
	}
	if !sized {
		r.missing("memory held", "the start of the log, which has the settings")
		return
	}
	master, peak := r.master()
	r.Resources.HeldMBSeconds = new(held + master*r.duration().Seconds())
	switch {
	case len(r.workers) == 0:
	case sampled > 0 && sampled >= held/2:
		// Executors with no sample are taken to be like the others, and such a driver to be full.
		r.Resources.UsedMBSeconds = new(used*held/sampled + min(cmp.Or(peak, master), master)*r.duration().Seconds())
		if !resident {
			r.missing("memory outside the JVM", "spark.executor.processTreeMetrics.enabled=true")
		}
	case r.app.Version != "" && !r.version.AtLeast(3, 0):
		r.missing("memory used", "Spark 3.0 or later")
	default:
		r.missing("memory used", "spark.eventLog.logStageExecutorMetrics=true and spark.executor.metrics.pollingInterval=1s")
	}
	driverSampled := slices.ContainsFunc(r.app.Executors, func(e *eventlog.Executor) bool { return e.ID == eventlog.DriverID && e.Peak.Heap > 0 })
	if !driverSampled && !r.conf.Local() && len(r.workers) > 0 && r.version.AtLeast(3, 0) {
		r.missing("the driver's GC", "spark.eventLog.logStageExecutorMetrics=true")
	}
}

func (r *run) measureBytes() {
	var total eventlog.Metrics
	for _, s := range r.app.Stages {
		total.Add(&s.Total)
		if cached(s) {
			r.Figures.CachedInputBytes += s.Total.InputBytes
		}
	}
	res := &r.Resources
	res.InputBytes, res.OutputBytes, res.SpilledBytes = &total.InputBytes, &total.OutputBytes, &total.DiskSpilled
	res.ShuffleReadBytes, res.ShuffleWriteBytes = &total.ShuffleReadBytes, &total.ShuffleWriteBytes
	r.Figures.TaskRunSeconds, r.Figures.GCSeconds = total.Run.Seconds(), total.GC.Seconds()
	if r.app.HasCPUTime {
		res.CPUSeconds = new(float64(total.CPUNanos) / 1e9)
	} else if total.Run > 0 {
		r.missing("CPU time", "Spark 2.1 or later")
	}
}

// clusters are those that driversCluster has built, as a fleet's jobs share a few.
var clusters sync.Map

// driversCluster is YARN as the driver's copy of its settings has it, or nil.
func (r *run) driversCluster() *sim.Simulator {
	if !r.conf.OnYARN() || len(r.app.Hadoop) == 0 {
		return nil
	}
	set := map[string]string{
		// The driver's maximum is often a default that the ResourceManager does not have.
		"yarn.scheduler.maximum-allocation-mb": fmt.Sprint(math.MaxInt32), "yarn.scheduler.maximum-allocation-vcores": "65536",
	}
	for _, key := range []string{"yarn.scheduler.minimum-allocation-mb", "yarn.scheduler.increment-allocation-mb", "yarn.resourcemanager.scheduler.class"} {
		if value := r.app.Hadoop[key]; value != "" {
			set[key] = value
		}
	}
	known, ok := clusters.Load(fmt.Sprint(set))
	if !ok {
		var o cluster.Options
		for _, key := range slices.Sorted(maps.Keys(set)) {
			o.Set = append(o.Set, cluster.Change{Key: key, Value: set[key], Origin: finding.Origin{Source: finding.Assumed, Note: "the driver's copy"}})
		}
		c, _ := cluster.Load(o) // settings that do not load round nothing
		known, _ = clusters.LoadOrStore(fmt.Sprint(set), c)
	}
	if c, _ := known.(*cluster.Cluster); c != nil {
		if yarn, err := sim.New(c); err == nil {
			return yarn
		}
	}
	return nil
}
