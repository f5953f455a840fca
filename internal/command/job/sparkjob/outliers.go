package sparkjob

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sqlplan"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	_              = measure.Define(rules.DataSkew.ID, "share", 0.05, "this rule's own default")
	skewRatio      = measure.Define(rules.DataSkew.ID, "ratio", 2, "a skewed task's data and time, over the median's")
	stragglerRatio = measure.Define(rules.Straggler.ID, "ratio", 3, "a straggler's time over the median's")
	hostRatio      = measure.Define(rules.Straggler.ID, "host-ratio", 1.75, "the same, where most tasks of one host are slow")
	readSize       = measure.Define(rules.SlowRead.ID, "min-mb", 8, "the least input of a task whose read is judged")
	readRate       = measure.Define(rules.SlowRead.ID, "mb-per-second", 1, "the rate below which a whole stage reads slowly")
)

const (
	// A task is not slow by less than leastExcess. One of an executor's first
	// also loads classes and starts Python, which takes up to warmUp.
	leastExcess, warmUp = 1000, 6000
)

// slowness is why a task took much longer than its stage's others.
type slowness uint8

const (
	usual slowness = iota
	// slowish is slow only if its host is to blame.
	slowish
	moreData
	sameData
	onSlowHost
	waitingForInput
	collecting
	shuffling
)

// load is its data over the median task's. The floors keep headers and a
// handful of records from looking like multiples.
func (s *stage) load(t *task) float64 {
	over := func(x, median, floor float32) float64 { return float64((x + floor) / (median + floor)) }
	return max(over(t.read, s.median.read, 256), over(t.records, s.median.records, 4), over(t.written, s.median.written, 4096), 1)
}

// expected is how long a task would have taken at the median's pace.
func (s *stage) expected(t *task) int32 {
	return min(t.time, ms(eventlog.Millis(float64(s.median.time)*s.load(t))))
}

func (r *run) markSlow(s *stage) {
	if s.good < 2 {
		return
	}
	skewed, slow := r.Thresholds.Of(skewRatio), r.Thresholds.Of(stragglerRatio)
	least, leastRead := min(r.Thresholds.Of(hostRatio), slow), float32(r.Thresholds.Of(readSize)*(1<<20))
	fromCache := s.Persists()
	storage := s.Total.ShuffleReadBytes == 0 && !fromCache
	from := r.plan.steps[s.step].from
	for i := range s.tasks {
		t := &s.tasks[i]
		run, allowed := t.run, int32(leastExcess)
		if run == 0 && !t.ok {
			run = t.time // it has not reported
		}
		if from+eventlog.Millis(t.launch) < r.workers[t.worker].warm {
			allowed = warmUp
		}
		excess := run - s.median.run
		if t.failed || t.guessed || excess < allowed {
			continue
		}
		load, times := s.load(t), float64(run)/float64(max(s.median.run, 1))
		readsIdly := storage && t.read >= leastRead && r.app.HasCPUTime && t.cpu < run/3
		switch pace := times / load; {
		// Compression hides much of a hot key, so time may grow far faster than bytes.
		case load >= skewed && times >= skewed && load*load*load >= min(times, 100):
			t.slow = moreData
		case t.gc > excess/2 && pace >= slow && t.gc >= t.shuffle:
			t.slow = collecting
		case t.shuffle > excess/2 && pace >= slow:
			t.slow = shuffling
		case s.good < 3 || t.gc > excess/2 || t.shuffle > excess/2:
		// It computed its partition, where most tasks found theirs in the cache.
		case fromCache && t.ok && t.read < s.median.read/2:
		case pace >= slow && readsIdly:
			t.slow = waitingForInput
		case pace >= slow:
			t.slow = sameData
		case pace >= least:
			t.slow = slowish
		}
	}
	r.unmarkStalls(s)
	r.markHosts(s)
}

func (t *task) end() int32 { return int32(min(int64(t.launch)+int64(t.time), math.MaxInt32)) }

// suspect is true of a task that was slow, and not for its data, GC or the shuffle.
func (t *task) suspect() bool {
	return t.slow != usual && t.slow != moreData && t.slow != collecting && t.slow != shuffling
}

// unmarkStalls clears the slow tasks that filled every slot at once and ended
// together, with the stage going on after them. The whole application stood
// still, as on a busy machine, and no slot waited for them.
func (r *run) unmarkStalls(s *stage) {
	var slow []*task
	for i := range s.tasks {
		if s.tasks[i].suspect() {
			slow = append(slow, &s.tasks[i])
		}
	}
	// The stride keeps the search linear where there are thousands of slots.
	for i, stride := 0, 1+r.slots/32; r.slots > 1 && i+r.slots <= len(slow); i += stride {
		wave := slow[i : i+r.slots]
		first, last := wave[0].end(), wave[0].end()
		for _, t := range wave {
			first, last = min(first, t.end()), max(last, t.end())
		}
		if began := wave[len(wave)-1].launch; last-first < (first-began)/2 && s.tasks[len(s.tasks)-1].launch >= first {
			for _, t := range wave {
				t.slow = usual
			}
			i += r.slots - stride
		}
	}
}

// marked counts the tasks that are slow in one of these ways, each with its
// copies as one, and finds the slowest.
func (s *stage) marked(kinds ...slowness) (n int, worst *task) {
	indexes := map[int32]bool{}
	for i := range s.tasks {
		if t := &s.tasks[i]; slices.Contains(kinds, t.slow) {
			indexes[t.index] = true
			if worst == nil || t.time > worst.time {
				worst = t
			}
		}
	}
	return len(indexes), worst
}

func (r *run) taskFact(t *task) finding.Fact {
	w, state := r.workers[t.worker], ""
	if !t.ok {
		state = " and did not finish"
	} else if t.remote {
		state = ", away from its data"
	}
	return fact("slowest", "task %d ran %s in %s%s", t.index, words.Millis(int64(t.time)), process(w.Executor), state)
}

// process names an executor, or the driver for nil.
func process(e *eventlog.Executor) string {
	if e == nil || e.ID == eventlog.DriverID {
		return "the driver"
	}
	return fmt.Sprintf("executor %s on %s", e.ID, e.Host)
}

func (r *run) skew(s *stage) fault {
	if n, _ := s.marked(moreData); n == 0 {
		return fault{}
	}
	var moved int64
	for _, t := range s.tasks {
		if t.slow == moreData {
			moved += int64(t.time - s.median.time)
		}
	}
	each := int32(moved / int64(len(s.tasks)))
	return fault{explain: r.explainSkew, without: s.times(func(t *task) int32 {
		if t.slow == moreData {
			return s.median.time + each
		}
		return t.time + each
	})}
}

func (r *run) explainSkew(s *stage) finding.Finding {
	n, worst := s.marked(moreData)
	more := "up to " + words.Number(s.load(worst))
	if s.load(worst) > 1000 {
		more = "over 1000" // the median has next to nothing
	}
	f := rules.DataSkew.New(nowhere, "%s waited for %s of %d with %s times the median's data", s.Title(), words.Count(n, "task"), s.good, more)
	f.Facts = []finding.Fact{s.timeFact(), s.readFact()}
	if q := s.quartiles(func(t *task) int64 { return int64(t.records) }); q.Max() > 0 {
		f.Facts = append(f.Facts, fact("records", "%s", q.Format(func(n int64) string { return fmt.Sprint(n) })))
	}
	wrote := worst.read < 2*s.median.read+256 && worst.records < 2*s.median.records+4
	if wrote {
		f.Facts = append(f.Facts, fact("data written", "%s", s.quartiles(func(t *task) int64 { return int64(t.written) }).Format(words.Bytes)))
	}
	f.Facts = append(f.Facts, r.taskFact(worst), s.localityFact())
	ways := min(max(int(math.Ceil(ratio(worst.time, max(s.median.time, 1)))), 2), max(2*r.slots, 8))
	switch {
	case s.Call.Library != "":
		note(&f, "The stage is inside %s. Look for a very common key or a very large partition in the data that is passed to it.", s.Call.Library)
	case wrote && s.Total.ShuffleReadBytes == 0:
		f.Fixes = []finding.Fix{measure.Fix("Spread the records that produce the most, with repartition(%d) before this step", max(s.NumTasks, 2*r.slots))}
	case s.Total.ShuffleReadBytes > 0:
		// Generated code hides a join's name, but not that it zips two shuffles.
		joins := (s.has("Join") || s.has("ZippedPartitionsRDD")) && s.has("ShuffledRowRDD")
		if s.Plan != nil {
			// Spark does not split a shuffle that the code asked for.
			joins = s.Plan.First(sqlplan.Join) != nil && len(s.Plan.Shuffles) > 1 && askedShuffle(s.Stage) == nil
		}
		if joins && r.version.Behaviour().SplitsSkewedJoins {
			f.Fixes = r.skewJoinFixes(s)
		}
		for join := range s.Plan.All(sqlplan.Join) {
			if small, _ := r.lopsided(join); small != nil {
				f.Fixes = slices.Insert(f.Fixes, 0, broadcastFix(small))
				break
			}
		}
		f.Fixes = append(f.Fixes, measure.Fix("Split the hot key %d ways: add a random salt to it, aggregate or join, then combine the parts", ways),
			measure.Fix("If the hot key is null or a placeholder, filter it out before the shuffle"))
	default:
		f.Fixes = []finding.Fix{measure.Fix("Split the largest input into %d or more parts (a gzip file or a Parquet row group is never split), or repartition right after reading it", ways)}
	}
	return f
}

func (r *run) skewJoinFixes(s *stage) []finding.Fix {
	const adaptive = "spark.sql.adaptive."
	var pairs []string
	// Where adaptive execution is on by default, so is its handling of skew.
	if _, given := r.conf.Given(adaptive + "enabled"); given || !r.version.Behaviour().Adaptive {
		pairs = []string{adaptive + "enabled=true"}
	}
	if _, given := r.conf.Given(adaptive + "skewJoin.enabled"); given {
		pairs = append(pairs, adaptive+"skewJoin.enabled=true")
	}
	mb := max(int64(s.median.read)>>20, 1)
	for _, size := range []struct {
		key       string
		mb, usual int64
	}{{adaptive + "skewJoin.skewedPartitionThresholdInBytes", 2 * mb, 256}, {adaptive + "advisoryPartitionSizeInBytes", mb, 64}} {
		if now, ok := r.conf.Bytes(size.key, 1); ok && size.mb < now>>20 || !ok && size.mb < size.usual {
			pairs = append(pairs, pair(size.key, sparkconf.Size(size.mb)))
		}
	}
	if set := r.set(pairs...); set != "" {
		return []finding.Fix{measure.Fix("%s, so that Spark splits the large partitions of a join", set)}
	}
	return nil
}

// atUsualPace is the fault of the tasks that are slow in one of these ways.
func (s *stage) atUsualPace(explain func(*stage) finding.Finding, kinds ...slowness) fault {
	if n, _ := s.marked(kinds...); n == 0 {
		return fault{}
	}
	return fault{explain: explain, without: s.times(func(t *task) int32 {
		if slices.Contains(kinds, t.slow) {
			return s.expected(t)
		}
		return t.time
	})}
}

func (r *run) stragglers(s *stage) fault {
	r.tallyHosts(s)
	return s.atUsualPace(r.explainStragglers, sameData, onSlowHost)
}

func (r *run) explainStragglers(s *stage) finding.Finding {
	n, worst := s.marked(sameData, onSlowHost)
	same := " on as much data"
	if s.Total.InputBytes+s.Total.ShuffleReadBytes == 0 || !worst.ok {
		same = ""
	} else if load := s.load(worst); load >= 1.5 {
		same = " on " + words.Number(load) + " times its data"
	}
	f := rules.Straggler.New(nowhere, "%s waited for %s of %d that took up to %s times the median's time%s",
		s.Title(), words.Count(n, "task"), min(cmp.Or(s.NumTasks, len(s.tasks)), len(s.tasks)),
		words.Number(ratio(worst.time, max(s.median.time, 1))), same)
	f.Facts = []finding.Fact{s.timeFact(), s.readFact(), r.taskFact(worst), s.localityFact()}
	host, evidence := r.culprit(s, worst)
	if host != "" {
		f.Message += "; " + host + " is to blame"
		f.Facts = append(f.Facts, evidence)
	}
	if host != "" && !r.oneHost {
		until := ""
		if r.version.Behaviour().ExcludesNodes && r.conf.OnYARN() {
			until = " Until then, spark.yarn.exclude.nodes keeps executors off it."
		}
		note(&f, "Have the disks, network and load of %s checked.%s", host, until)
	}
	if worst.slow != onSlowHost && host != r.place(worst) {
		note(&f, "If task %d is slow in every run, look in its partition for a costly record or a call that blocks.", worst.index)
	}
	f.Fixes = r.speculate()
	return f
}
