package sparkjob

import (
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	gcShare      = measure.Define(rules.GCHeavy.ID, "task-share", 0.15, "GC's part of a stage's task time, or of the driver's life")
	shuffleShare = measure.Define(rules.ShuffleHeavy.ID, "task-share", 0.25, "the shuffle's part of a stage's task time")
	tinyMillis   = measure.Define(rules.TinyTasks.ID, "median-ms", 300, "the median time below which tasks are tiny")
	tinyOverhead = measure.Define(rules.TinyTasks.ID, "overhead", 0.1, "the part of task time spent starting and ending, from which tasks of under a second are tiny too")
	tinyCount    = measure.Define(rules.TinyTasks.ID, "tasks", 100, "the fewest such tasks in a stage")
	fewShare     = measure.Define(rules.FewTasks.ID, "slot-share", 0.5, "the part of the slots at or below which a stage has too few tasks")
	fewSeconds   = measure.Define(rules.FewTasks.ID, "task-seconds", 10, "the shortest task that is worth splitting")
	_            = measure.Define(rules.FewTasks.ID, "share", 0.2, "this rule's own default")
)

// less takes a part out of every task, but for those whose size is the fault.
func (s *stage) less(part func(*task) int32) []int32 {
	return s.times(func(t *task) int32 {
		if t.slow == moreData {
			return t.time
		}
		return t.time - part(t)
	})
}

// inFewTasks is an overhead that is small in the stage's sum, but held up some of its tasks.
func (r *run) inFewTasks(s *stage, kind slowness, part func(*task) int32, doing string, explain func(*stage) finding.Finding) fault {
	if n, _ := s.marked(kind); n == 0 {
		return fault{}
	}
	without := s.times(func(t *task) int32 {
		if t.slow == kind {
			return max(t.time-part(t), s.expected(t))
		}
		return t.time
	})
	return fault{without: without, fewTasks: true, explain: func(s *stage) finding.Finding {
		f := explain(s)
		n, worst := s.marked(kind)
		f.Message = fmt.Sprintf("%s waited for %s of %d that spent up to %s %s", s.Title(), words.Count(n, "task"), s.good, words.Millis(int64(part(worst))), doing)
		f.Facts = slices.Concat([]finding.Fact{s.timeFact(), r.taskFact(worst)}, f.Facts)
		return f
	}}
}

// heap is the key that sizes the JVM in which tasks run, and its value in MB.
func (r *run) heap() (key string, mb int64) {
	key = sparkconf.ExecutorMemory
	if r.conf.Local() {
		key = sparkconf.DriverMemory
	}
	mb, _ = r.conf.MB(key)
	return key, mb
}

func doubled(key string, mb int64) finding.Fix {
	return measure.Costing(measure.Fix("Set %s=%s, for a larger heap", key, sparkconf.Size(roundUp(max(2*mb, 1024), 512))), "twice the memory for each such container")
}

func (r *run) garbage(s *stage) fault {
	if s.Total.GC == 0 || ratio(s.Total.GC, s.time) < r.Thresholds.Of(gcShare) {
		return r.inFewTasks(s, collecting, func(t *task) int32 { return t.gc }, "collecting garbage", r.explainGarbage)
	}
	return fault{without: s.less(func(t *task) int32 { return t.gc }), explain: r.explainGarbage}
}

func (r *run) explainGarbage(s *stage) finding.Finding {
	key, mb := r.heap()
	f := rules.GCHeavy.New(nowhere, "the tasks of %s spent %s of their time collecting garbage", s.Title(), words.Percent(min(ratio(s.Total.GC, s.time), 1)))
	f.Facts = []finding.Fact{fact("GC time", "%s of %s", span(s.Total.GC), span(s.time)), r.conf.Fact(key)}
	if s.Peak.Heap > 0 {
		f.Facts = append(f.Facts, fact("peak heap", "%s, with up to %s cached", words.Bytes(s.Peak.Heap), words.Bytes(s.Peak.Storage)))
	}
	f.Fixes = []finding.Fix{doubled(key, mb)}
	if cores := r.workers[0].Cores; cores >= 4*r.cpus && !r.conf.Local() {
		note(&f, "Fewer tasks would share a heap with %s=%d.", sparkconf.ExecutorCores, cores/2)
	}
	if slices.ContainsFunc(s.RDDs, func(d eventlog.StageRDD) bool { return d.Level.Memory && d.Level.Deserialized }) && !s.sql() && s.Call.Library == "" {
		note(&f, "The stage uses a cache of objects. MEMORY_AND_DISK_SER would keep each partition as one.")
	}
	return f
}

func (r *run) checkDriverGC() {
	driver := r.app.Driver()
	if driver == nil || driver.Cores > 0 {
		return
	}
	peak := driver.Peak
	share := min(ratio(peak.GC, r.duration()), 1)
	if peak.GC == 0 || share < r.Thresholds.Of(gcShare) {
		return
	}
	mb, _ := r.conf.MB(sparkconf.DriverMemory)
	f := rules.GCHeavy.New(nowhere, "the driver spent %s of the run collecting garbage", words.Percent(share))
	f.Facts = []finding.Fact{
		fact("GC time", "%s of %s", span(peak.GC), span(r.duration())), fact("peak heap", "%s", words.Bytes(peak.Heap)), r.conf.Fact(sparkconf.DriverMemory),
	}
	f.Fixes = []finding.Fix{doubled(sparkconf.DriverMemory, mb)}
	note(&f, "Look at how much the driver collects and broadcasts.")
	r.report(f, r.timeCost(peak.GC))
}

// slowestSpill is a rate, in bytes on disk a millisecond, below which a task
// cannot have been busy spilling.
const slowestSpill = 100

// spill takes a task that spilled all its data to have spent half its time on that.
func (r *run) spill(s *stage) fault {
	if s.Total.DiskSpilled == 0 {
		return fault{}
	}
	return fault{explain: r.explainSpill, without: s.less(func(t *task) int32 {
		part := min(t.spilled/max(t.read, t.written, 1), 1)
		return int32(min(float32(t.run)*part/2, t.spilled/slowestSpill))
	})}
}

func (r *run) explainSpill(s *stage) finding.Finding {
	var spillers int
	var most int64
	for t := range s.Tasks() {
		if t.DiskSpilled > 0 {
			spillers, most = spillers+1, max(most, t.MemorySpilled)
		}
	}
	key, mb := r.heap()
	f := rules.Spill.New(nowhere, "%s of %d in %s spilled %s to disk", words.Count(spillers, "task"), len(s.tasks), s.Title(), words.Bytes(s.Total.DiskSpilled))
	f.Facts = []finding.Fact{fact("in memory", "that was %s, and up to %s in one task", words.Bytes(s.Total.MemorySpilled), words.Bytes(most)), s.readFact()}
	w := r.workers[s.tasks[0].worker]
	slots := int64(max(w.Cores/r.cpus, 1))
	room := w.MaxMemory / slots
	times := int64(2)
	if room > 0 {
		f.Facts = append(f.Facts, fact("room", "%s a task = %s for execution and cache / %s", words.Bytes(room), words.Bytes(w.MaxMemory), words.Count(int(slots), "slot")))
		// A task holds one roomful beside what it spilled.
		times = min(max((most+most/4)/room+2, 2), 100)
	}
	f.Facts = append(f.Facts, r.conf.Fact(key), r.conf.Fact(sparkconf.MemoryFraction))
	f.Notes = []string{"Spark does not time a spill. The cost takes it to be half the time of a task that spills all its data."}
	if fraction, ok := r.conf.Float(sparkconf.MemoryFraction); ok && fraction < 0.5 {
		f.Fixes = append(f.Fixes, measure.Fix("Set %s=0.6, the default", sparkconf.MemoryFraction))
	}
	if s.has("PythonRDD") && s.Total.PeakExecution == 0 && most < room {
		f.Fixes = append(f.Fixes, measure.Fix("Set spark.python.worker.memory=%s, since it is Python that spills, and raise the overhead by as much for each core", r.twice("spark.python.worker.memory", 512)))
	}
	f.Fixes = append(f.Fixes, r.partitions(s, roundUp(int64(s.NumTasks)*times, int64(max(r.slots, 1)))), doubled(key, mb))
	return f
}

// twice is a size setting doubled.
func (r *run) twice(key string, usualMB int64) string {
	if mb, ok := r.conf.MB(key); ok && mb > 0 {
		usualMB = mb
	}
	return sparkconf.Size(2 * usualMB)
}

func (s *stage) shuffleWrite() eventlog.Millis {
	return eventlog.Millis(s.Total.ShuffleWriteNanos / 1e6)
}

func (r *run) shuffle(s *stage) fault {
	if spent := s.Total.FetchWait + s.shuffleWrite(); spent == 0 || ratio(spent, s.time) < r.Thresholds.Of(shuffleShare) {
		return r.inFewTasks(s, shuffling, func(t *task) int32 { return t.shuffle }, "on the shuffle", r.explainShuffle)
	}
	return fault{without: s.less(func(t *task) int32 { return t.shuffle }), explain: r.explainShuffle}
}

func (r *run) explainShuffle(s *stage) finding.Finding {
	const buffer, inFlight, bypass = "spark.shuffle.file.buffer", "spark.reducer.maxSizeInFlight", "spark.shuffle.sort.bypassMergeThreshold"
	wait, write, total := s.Total.FetchWait, s.shuffleWrite(), &s.Total
	f := rules.ShuffleHeavy.New(nowhere, "the tasks of %s spent %s of their time on the shuffle", s.Title(), words.Percent(min(ratio(wait+write, s.time), 1)))
	if total.ShuffleReadBytes > 0 {
		f.Facts = append(f.Facts, fact("fetch wait", "%s of %s, for %s in %d blocks, %s of it remote",
			span(wait), span(s.time), words.Bytes(total.ShuffleReadBytes), total.ShuffleBlocks, words.Bytes(total.ShuffleRemoteBytes)))
	}
	if total.ShuffleWriteBytes > 0 {
		f.Facts = append(f.Facts, fact("writing", "%s of %s, for %s", span(write), span(s.time), words.Bytes(total.ShuffleWriteBytes)))
	}
	if !r.conf.True("spark.shuffle.compress") {
		f.Fixes = append(f.Fixes, measure.Fix("Set spark.shuffle.compress=true, the default"))
	}
	smallFiles := false
	if wait > write {
		f.Facts = append(f.Facts, r.conf.Fact(inFlight))
		note(&f, "If the network has room to spare, a higher %s fetches more at once.", inFlight)
		if block := total.ShuffleReadBytes / max(total.ShuffleBlocks, 1); block < 32<<10 && s.NumTasks > 4*r.slots {
			fewer := r.partitions(s, int64(max(s.NumTasks/4, 2*r.slots)))
			fewer.Summary += fmt.Sprintf("; a block is now only %s", words.Bytes(block))
			f.Fixes = append(f.Fixes, fewer)
		}
		if r.conf.True(sparkconf.ShuffleService) {
			note(&f, "Have the load on the NodeManagers' shuffle service checked.")
		}
	} else {
		f.Facts = append(f.Facts, r.conf.Fact(buffer))
		most, _ := r.conf.Int(bypass)
		files := r.readers(s)
		smallFiles = files > 1 && int64(files) <= most && total.ShuffleWriteBytes/int64(files*len(s.tasks)) < 64<<10
		if smallFiles {
			f.Fixes = append(f.Fixes, measure.Fix("Set %s=%d: each task now opens a small file for each of %d partitions", bypass, min(files-1, 50), files))
		}
		if size, _ := r.conf.Bytes(buffer, 1<<10); size < 1<<20 {
			note(&f, "If the disks are slow to seek, a larger %s makes fewer writes.", buffer)
		}
	}
	// With a small file open for each partition, Kryo took far more CPU than Java's serializer.
	if _, given := r.conf.Given("spark.serializer"); !given && !smallFiles && !s.sql() && !s.has("Python") {
		f.Fixes = append(f.Fixes, measure.Fix("Set spark.serializer=org.apache.spark.serializer.KryoSerializer, which writes less"))
	}
	if s.Call.Library == "" {
		f.Fixes = append(f.Fixes, measure.Fix("Shuffle less: filter, drop columns and aggregate first, or broadcast the small side of a join"))
	}
	return f
}

// readers is the number of tasks of the stage that reads this one's output.
func (r *run) readers(s *stage) int {
	for _, other := range r.app.Stages {
		if slices.Contains(other.Parents, s.ID) {
			return other.NumTasks
		}
	}
	return 0
}

// setUp is how much of a task's own run time is taken to be the same whatever its size.
const setUp = 50

func (r *run) tinyTasks(s *stage) fault {
	// On a busy machine, or with a Python worker to call, even an empty task takes a while.
	mostlyOverhead := s.median.time < 1000 && ratio(s.time-s.Total.Run, s.time) >= r.Thresholds.Of(tinyOverhead)
	tiny := float64(s.median.time) < r.Thresholds.Of(tinyMillis) || mostlyOverhead
	if !tiny || float64(s.good) < r.Thresholds.Of(tinyCount) || s.good < 8*r.slots {
		return fault{}
	}
	return fault{explain: r.explainTinyTasks, without: s.times(func(t *task) int32 { return t.run - min(s.median.run, setUp) })}
}

func (r *run) explainTinyTasks(s *stage) finding.Finding {
	f := rules.TinyTasks.New(nowhere, "%s has %d tasks of about %s on %s", s.Title(), s.good, words.Millis(int64(s.median.time)), words.Count(r.slots, "slot"))
	f.Facts = []finding.Fact{s.timeFact(), s.readFact(), fact("overhead", "%s of %s went on starting and ending them", span(max(s.time-s.Total.Run, 0)), span(s.time))}
	f.Notes = []string{fmt.Sprintf("The cost also takes up to %d ms of each task's own run to be set-up.", setUp)}
	// Tasks of about five seconds, but enough of them to fill every slot twice.
	slots := int64(max(r.slots, 1))
	f.Fixes = []finding.Fix{r.partitions(s, roundUp(max(int64(s.Total.Run)/5000, 2*slots), slots))}
	return f
}

func (r *run) fewTasks(s *stage) fault {
	// A retry of a stage runs only the tasks that are missing.
	whole := s.good > 0 && s.Attempt <= 0 && s.Failed == 0
	few := float64(max(s.NumTasks, s.good)) <= r.Thresholds.Of(fewShare)*float64(r.slots)
	long := float64(s.median.run) >= 1000*r.Thresholds.Of(fewSeconds)
	if !whole || !few || !long {
		return fault{}
	}
	pieces := min(r.slots, 1000*len(s.tasks))
	each := ms(s.Total.Run/eventlog.Millis(pieces)) + s.median.time - s.median.run
	return fault{without: slices.Repeat([]int32{each}, pieces), explain: func(s *stage) finding.Finding {
		f := rules.FewTasks.New(nowhere, "%s has %s for %d slots", s.Title(), words.Count(s.good, "task"), r.slots)
		if cause := r.cause(s); cause != "" {
			f.Message += ", because of " + cause
		}
		f.Facts = []finding.Fact{s.timeFact(), s.readFact()}
		f.Fixes = []finding.Fix{r.partitions(s, 2*int64(r.slots))}
		return f
	}}
}
