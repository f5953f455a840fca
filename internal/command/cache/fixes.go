package cache

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/whatif/trial"
)

// candidate is a fix with the setup that tries it.
type candidate struct {
	finding.Fix
	setup setup
	left  float64
}

func (t *trace) advise(f *finding.Finding, o *observer, missed []*dataset) {
	lostExecutors := 2*o.losses[executorGone] > o.total.misses()
	if lostExecutors {
		t.keepExecutors(f)
	}
	f.Fixes = append(f.Fixes, t.replayedFixes(missed)...)
	if len(f.Fixes) == 0 && !lostExecutors {
		for _, c := range t.diskFix(missed) {
			f.Fixes = append(f.Fixes, c.Fix)
		}
		t.moreMemory(f)
	}
	if objects := slices.DeleteFunc(slices.Clone(missed), func(d *dataset) bool { return !d.Level.Deserialized }); len(objects) > 0 && t.collecting() {
		f.Notes = append(f.Notes, "At MEMORY_AND_DISK_SER, "+list(objects)+" would be smaller and give the collector less to trace, but each read would deserialise.")
	}
}

// moreMemory is for when no replay says how much would do.
func (t *trace) moreMemory(f *finding.Finding) {
	key := t.memory.heapKey
	heap := t.memory.settings.Get(key).Text
	if t.memory.settings.Local() {
		f.Notes = append(f.Notes, fmt.Sprintf("A local master keeps its cache in the driver. To hold more, raise %s from %s.", key, heap))
		return
	}
	more := runExecutors("more")
	more.Summary += fmt.Sprintf(", or raise %s from %s", key, heap)
	f.Fixes = append(f.Fixes, more)
}

// replayedFixes are those that save a fifth or more of the time lost in the replay,
// the best first, and among equals the cheapest.
func (t *trace) replayedFixes(missed []*dataset) (fixes []finding.Fix) {
	if !t.replayable() {
		return nil
	}
	replays := trial.New(t.asRun(), t.judge)
	var good []candidate
	for _, c := range slices.Concat(t.codeFixes(), t.splitFixes(), t.sizeFixes(), t.diskFix(missed)) {
		v := replays.Try(c.setup, trial.Goal{Targets: []string{rules.CacheEviction.ID}, Under: 0.8})
		if !v.Works() {
			continue
		}
		c.left = v.After.seconds()
		c.Fix = v.Mark(c.Fix, fmt.Sprintf("hit ratio %s → %s; %s; saves %s of task time",
			words.Percent(v.Before.HitRatio), words.Percent(v.After.HitRatio), outcome(&v.After), words.FineSeconds(v.Before.seconds()-c.left)))
		good = append(good, c)
	}
	slices.SortStableFunc(good, func(a, b candidate) int { return cmp.Compare(a.left, b.left) })
	for _, c := range good {
		fixes = append(fixes, c.Fix)
	}
	return fixes
}

// judge replays a setup. Its one fault is the task time that misses cost.
func (t *trace) judge(s setup) (trial.Outcome[Counts], bool) {
	o := trial.Outcome[Counts]{Seen: t.replay(s).counts}
	if lost := o.Seen.seconds(); lost > 0 {
		o.Faults = []trial.Fault{{ID: rules.CacheEviction.ID, Size: lost}}
	}
	return o, !t.exhausted()
}

func (t *trace) keepExecutors(f *finding.Finding) {
	const key = "spark.dynamicAllocation.cachedExecutorIdleTimeout"
	if v, ok := t.memory.settings.Given(key); ok && t.memory.settings.True(sparkconf.Dynamic) {
		f.Fixes = append(f.Fixes, measure.Costing(measure.Fix("Unset %s, which at %s gives back executors that hold blocks", key, v.Text), "they are held while idle"))
	} else {
		f.Notes = append(f.Notes, "Find out why executors were lost, with `yarndoc job`. A level such as MEMORY_AND_DISK_2 keeps a second copy of each block.")
	}
}

func doNotPersist(unread []*dataset) finding.Fix {
	return measure.Fix("Do not persist %s, which nothing reads again", list(unread))
}

func runExecutors(howMany string) finding.Fix {
	return measure.Fix("Run %s executors of this size", howMany)
}

// collecting reports whether GC takes too much for the pool to grow in the same heap.
func (t *trace) collecting() bool {
	var gc, run float64
	for _, s := range t.stages {
		gc, run = gc+s.Total.GC.Seconds(), run+s.Total.Run.Seconds()
	}
	return gc > t.memory.gcLow*run
}

func setOf(sets []*dataset) map[*dataset]bool {
	set := map[*dataset]bool{}
	for _, d := range sets {
		set[d] = true
	}
	return set
}

// codeFixes free what is held for nothing.
func (t *trace) codeFixes() (out []candidate) {
	if unread := t.those(readOnce); len(unread) > 0 {
		s := t.asRun()
		s.skipped = setOf(unread)
		out = append(out, candidate{Fix: doNotPersist(unread), setup: s})
	}
	last := 0
	for _, d := range t.datasets {
		if d.counts.misses() > 0 {
			last = max(last, d.lastStep)
		}
	}
	done := t.those(func(d *dataset) bool {
		return d.counts.Reads > d.counts.First && d.lastStep < last && d.lastStage != t.steps[last].stage
	})
	if len(done) > 0 {
		slices.SortStableFunc(done, func(a, b *dataset) int { return cmp.Compare(b.bytes, a.bytes) })
		places := make([]string, len(done))
		for i, d := range done {
			places[i] = fmt.Sprintf("%s after stage %d (%s)", title(d.RDD), d.lastStage.ID, d.lastStage.Name)
		}
		s := t.asRun()
		s.released = setOf(done)
		out = append(out, candidate{Fix: measure.Fix("Unpersist %s", words.Some(places, 3)), setup: s})
	}
	return out
}

// splitFixes keep execution from evicting the cache.
func (t *trace) splitFixes() []candidate {
	s := t.asRun()
	s.protected = 0.8
	if t.memory.legacy || t.memory.storageFraction >= s.protected {
		return nil
	}
	protect := measure.Fix("Set %s=%g, so that execution evicts less", storageFractionKey, s.protected)
	return []candidate{{Fix: measure.Costing(protect, "sorts and aggregations spill sooner"), setup: s}}
}

// sizeFixes give the pool that is needed and a tenth more, as sizes are Spark's estimates.
func (t *trace) sizeFixes() (out []candidate) {
	m, s := t.memory, t.asRun()
	s.pool = t.needed() * 11 / 10
	if s.pool <= m.pool {
		return nil
	}
	pool := words.Bytes(s.pool)
	if f := m.fractionFor(s.pool); f <= maxFraction && !t.collecting() {
		share := measure.Fix("Set %s=%g, for a pool of %s", m.fractionKey, f, pool)
		out = append(out, candidate{Fix: measure.Costing(share, "less heap for the tasks' own objects"), setup: s})
	}
	more := runExecutors(words.Number(float64(s.pool)/float64(m.pool)) + " times as many")
	if heap := m.heapFor(s.pool); heap <= maxHeapMB || m.settings.Local() {
		more = measure.Fix("Set %s=%s, for a pool of %s", m.heapKey, sparkconf.Size(heap), pool)
	}
	return append(out, candidate{Fix: measure.Costing(more, "more of the cluster's memory"), setup: s})
}

func (t *trace) diskFix(missed []*dataset) []candidate {
	sets := slices.DeleteFunc(slices.Clone(missed), func(d *dataset) bool { return d.Level.Disk })
	if len(sets) == 0 {
		return nil
	}
	s, level := t.asRun(), sets[0].Level
	s.toDisk, level.Disk = setOf(sets), true
	return []candidate{{Fix: measure.Costing(measure.Fix("Persist %s at %s", list(sets), levelName(level)), "local disk, and the time to write to it"), setup: s}}
}
