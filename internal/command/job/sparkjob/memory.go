package sparkjob

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/sparkmem"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	_         = measure.Define(rules.MemoryWaste.ID, "share", 0.3, "the part of the memory held")
	_         = measure.Define(rules.MemoryWaste.ID, "seconds", 10, "this rule's own default")
	headroom  = measure.Define(rules.MemoryWaste.ID, "margin", 1.3, "the size to suggest, over the peak")
	leastSave = measure.Define(rules.MemoryWaste.ID, "min-mb", 1024, "the least saving in a container that is worth a change")
)

// executionNeed is the most that an executor's tasks took at once, or would have
// but for a spill. Tasks report that exactly, where samples can miss it.
func (r *run) executionNeed() (most int64) {
	for _, s := range r.app.Stages {
		sum, tasks := s.Total.PeakExecution+s.Total.MemorySpilled, int64(s.Succeeded+s.Failed+s.Killed)
		if sum <= 0 {
			continue
		}
		for t := range s.Tasks() {
			if w := &r.workers[r.workerOf[t.Executor]]; w.Profile == nil {
				// Its neighbours are taken to be average, and the tasks to be spread over the executors.
				atOnce := min(int64(w.Cores/r.cpus), roundUp(tasks, int64(r.units()))/int64(r.units()))
				if r.conf.Local() {
					atOnce = min(int64(r.slots), tasks)
				}
				most = max(most, t.PeakExecution+t.MemorySpilled+max(atOnce-1, 0)*(sum/tasks))
			}
		}
	}
	return most
}

func (r *run) checkMemory() {
	short := r.Figures.Failures[failure.OutOfMemory]+r.Figures.Failures[failure.MemoryKill] > 0 || r.costs(rules.GCHeavy) || r.costs(rules.Spill)
	if r.Resources.UsedMBSeconds == nil || short || r.State == failed {
		return
	}
	var now sparkconf.Container
	var heap, pool, outside int64
	var life float64
	var whose string
	for i := range r.workers {
		if w := &r.workers[i]; w.Profile == nil {
			now, _ = r.size(w)
			life, heap, pool = life+w.life().Seconds(), max(heap, w.Peak.Heap), max(pool, w.Peak.Execution+w.Peak.Storage)
			if p := w.Peak; p.JVMResident > 0 && outsideHeap(p) > outside {
				outside, whose = outsideHeap(p), children(p)
			}
		}
	}
	pool = max(pool, r.executionNeed())
	key, _ := r.heap()
	margin, then := max(r.Thresholds.Of(headroom), 1), now
	needMB, sum := float64(heap>>20)*margin, fmt.Sprintf("%d MB × %v", heap>>20, margin)
	// Sorts and the cache may use only a fraction of the heap, and would spill in less.
	if fraction, ok := r.conf.Float(sparkconf.MemoryFraction); ok && fraction > 0 && float64(pool>>20)/fraction > needMB {
		needMB, sum = float64(pool>>20)/fraction, fmt.Sprintf("%d MB for execution and cache / %v", pool>>20, fraction)
	}
	// Spark keeps 300 MB of the heap for itself.
	then.HeapMB = min(max(roundUp(int64(min(needMB, 1<<40))+300, 512), 1024), now.HeapMB)
	_, fixed := r.conf.Given(sparkconf.ExecutorOverhead)
	need := max(roundUp(int64(float64(outside>>20)*margin), 128), 384)
	if now.OverheadMB > 0 && outside>>20 > now.OverheadMB+now.OtherMB {
		// What lies outside the heap has been living in the heap's unused part.
		then.OverheadMB = need - now.OtherMB
	} else if outside > 0 && fixed {
		then.OverheadMB = min(need, now.OverheadMB)
	}
	saved := r.granted(now) - r.granted(then)
	if heap == 0 || saved <= 0 || saved < r.Thresholds.Of(leastSave) {
		return
	}
	f := rules.MemoryWaste.New(nowhere, "no executor used more than %s of its heap of %s", words.Bytes(heap), words.Bytes(now.HeapMB<<20))
	if r.conf.Local() {
		f.Message = fmt.Sprintf("the driver used at most %s of its heap of %s", words.Bytes(heap), words.Bytes(now.HeapMB<<20))
	}
	f.Facts = []finding.Fact{r.conf.Fact(key), fact("container", "%.0f MB, for %s in all", r.granted(now), words.FineSeconds(life))}
	var set []string
	if then.HeapMB < now.HeapMB {
		f.Facts = append(f.Facts, fact("heap needed", "%d MB = %s + 300 MB, rounded up", then.HeapMB, sum))
		set = append(set, key+"="+sparkconf.Size(then.HeapMB))
	} else {
		f.Message = fmt.Sprintf("no executor used more than %s of its overhead of %s", words.Bytes(outside), words.Bytes(now.OverheadMB<<20))
	}
	// An overhead that follows the heap would shrink with it, unseen.
	if then.OverheadMB != now.OverheadMB || !fixed && now.OverheadMB > sparkmem.DefaultOverhead(then.HeapMB) {
		set = append(set, pair(sparkconf.ExecutorOverhead, sparkconf.Size(then.OverheadMB)))
	}
	if !fixed && len(set) > 1 && then.OverheadMB == now.OverheadMB {
		f.Notes = []string{"The overhead is set to what it is now, as it would otherwise shrink with the heap."}
	}
	if outside > 0 {
		f.Facts = append(f.Facts, fact("outside the heap", "up to %s%s", words.Bytes(outside), whose))
	}
	f.Fixes = []finding.Fix{measure.Costing(measure.Fix("Set %s, to give up what is not used", words.List(set)), "less room for a peak between samples, or for more data")}
	// A fault that costs time comes first: mending it changes what memory is needed.
	bySeconds := func(a, b measure.Finding) int { return cmp.Compare(a.Cost.Seconds, b.Cost.Seconds) }
	worst := slices.MaxFunc(append([]measure.Finding{{}}, r.Findings...), bySeconds)
	r.report(f, measure.Cost{MBSeconds: saved * life, Share: ratio(saved*life, *r.Resources.HeldMBSeconds)}).Follows = worst.Rule
}
