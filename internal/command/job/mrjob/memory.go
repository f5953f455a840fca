package mrjob

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/jvm"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/engine/mapreduce/jhist"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	plainSize  = measure.Define(rules.MemoryWaste.ID, "mapreduce-container-mb", 2048, "the largest container that is never reported")
	spillRatio = measure.Define(rules.Spill.ID, "mapreduce-ratio", 1.5, "the records that maps spill over those that they put out")
)

const (
	// heapShare is the part of a container that Hadoop 3 gives the heap.
	heapShare = 0.8
	// margin is the room that is left above the peak.
	margin = 1.5
)

// heapMB is 0 if no option sets it.
func (c *checker) heapMB() float64 {
	return float64(jvm.Parse(cmp.Or(c.conf[c.role.Options.Key].Value, c.conf[settings.ChildOptions.Key].Value)).HeapMB())
}

func (c *checker) resize(sizeMB float64) finding.Fix {
	return measure.Fix("Set %s=%.0f, and -Xmx%.0fm in %s", c.role.MB.Key, sizeMB, math.Floor(sizeMB*heapShare), c.role.Options.Key)
}

func (c *checker) sizeFacts() (facts []finding.Fact) {
	if c.sizeMB > 0 {
		facts = append(facts, finding.Fact{Label: "container", Value: fmt.Sprintf("%.0f MB", c.sizeMB)})
	}
	if heap := c.heapMB(); heap > 0 {
		facts = append(facts, finding.Fact{Label: "heap", Value: fmt.Sprintf("%.0f MB", heap)})
	}
	return facts
}

// gc is told by the phase as a whole or by the few tasks that it held up, whichever cost more.
func (c *checker) gc(s measure.Spread) {
	gc, held := c.count("GC_TIME_MILLIS")/1000, sum(c.tasks, (*attempt).held)
	if gc <= 0 || held <= 0 {
		return
	}
	facts := []finding.Fact{{Label: "GC time", Value: fmt.Sprintf("%s of %s, beside %s of CPU", words.FineSeconds(gc), words.FineSeconds(held), words.FineSeconds(c.count("CPU_MILLISECONDS")/1000))}}
	// A reducer also collects while it waits for the maps, which delays nothing.
	cost := c.slowdown(c.phase, gc/held*sum(c.tasks, (*attempt).work))
	f := rules.GCHeavy.New(nowhere, "%ss spent %s of their time collecting garbage", c.noun, words.Percent(min(gc/held, 1)))
	switch heap := c.heapMB(); {
	case heap > 0 && 2*heap <= c.sizeMB*heapShare && c.highestMB()-heap <= c.sizeMB*(1-heapShare):
		f.Fixes = []finding.Fix{measure.Fix("Set -Xmx%.0fm in %s, which the container already has room for", math.Floor(c.sizeMB*heapShare), c.role.Options.Key)}
	case c.sizeMB > 0:
		f.Fixes = []finding.Fix{c.resize(2 * c.sizeMB)}
	default:
		f.Notes = []string{"They need a larger -Xmx in " + c.role.Options.Key + ", and " + c.role.MB.Key + " with it. The job's _conf.xml has the sizes that they had."}
	}
	if tail := c.delay(s.Tail(s.Collecting, s.Time.Median())); len(s.Collecting) > 0 && tail.Share > cost.Share {
		f.Message = fmt.Sprintf("%d of %s took far longer than the rest, collecting garbage", len(s.Collecting), words.Count(len(c.tasks), c.noun))
		cost, facts = tail, append(c.evidence(s, s.Collecting), facts...)
	}
	c.add(f, cost, append(facts, c.sizeFacts()...))
}

// highestMB is the most that any attempt was seen with, its child processes included.
func (c *checker) highestMB() (peak float64) {
	for _, a := range c.attempts {
		peak = max(peak, c.peakMB(a))
	}
	return peak
}

// ranShort is true of an attempt that needed more than any sample shows.
func ranShort(a *attempt) bool {
	if a.State != jhist.Failed {
		return false
	}
	class := failure.Classify(a.Error).Name
	return class == failure.MemoryKill || class == failure.OutOfMemory
}

func (c *checker) memory() {
	if slices.ContainsFunc(c.attempts, ranShort) {
		return
	}
	peak, virtual := c.highestMB(), 0.0
	for _, a := range c.attempts {
		virtual = max(virtual, float64(a.count("VIRTUAL_MEMORY_BYTES"))/mb)
	}
	seen := "the largest of " + words.Count(len(c.tasks), c.noun)
	if peak == 0 {
		highest, _ := c.totals.Get(jhist.TaskCounters, string(c.kind)+"_PHYSICAL_MEMORY_BYTES_MAX")
		peak, virtual = float64(highest)/mb, c.count("VIRTUAL_MEMORY_BYTES")/mb/float64(len(c.tasks))
	}
	meanOnly := peak == 0
	if meanOnly {
		peak, seen = c.meanPeakMB(), "the mean; only the .jhist file has each task's"
	}
	if peak == 0 || c.sizeMB <= c.Of(plainSize) || c.history.Uber {
		return
	}
	need := max(peak*margin, c.conf.number(settings.SortMB.Key, 0)*2)
	// A smaller container also lowers the limit on address space, which shrinks only by the heap.
	if checked, set := hadoopconf.ParseBool(c.conf[settings.VirtualCheck.Key].Value); checked || !set {
		besideHeap := virtual - cmp.Or(c.heapMB(), c.sizeMB*heapShare)
		need = max(need, 1.1*besideHeap/max(numberOf(c.conf, settings.VirtualRatio)-heapShare, 0.1))
	}
	size := measure.Granted(func(key string) string { return c.conf[key].Value }, need)
	if size == 0 || size > c.sizeMB*3/4 {
		return
	}
	unused := (c.sizeMB - size) * c.heldSeconds()
	f := rules.MemoryWaste.New(nowhere, "%ss held %.0f MB each and used %.0f MB", c.noun, c.sizeMB, peak)
	if meanOnly && len(c.tasks) > 1 {
		f.Severity = finding.Info
	}
	c.add(f, measure.Cost{MBSeconds: unused, Share: unused / (c.maps.heldSeconds()*c.maps.sizeMB + c.reduces.heldSeconds()*c.reduces.sizeMB)},
		append(c.sizeFacts(), finding.Fact{Label: "resident", Value: fmt.Sprintf("%.0f MB, %s", peak, seen)}), c.resize(size))
}

// spill is about maps, which write their output once if it fits the sort buffer.
func (c *checker) spill() {
	out, spilled := c.count("MAP_OUTPUT_RECORDS"), c.count("SPILLED_RECORDS")
	if out <= 0 || spilled/out < max(c.Of(spillRatio), 1) {
		return
	}
	merging := sum(c.tasks, func(a *attempt) float64 {
		if a.MapEnd.IsZero() {
			return 0
		}
		return max(a.to.Sub(a.MapEnd).Seconds(), 0)
	})
	extra := (spilled/out - 1) * c.count("MAP_OUTPUT_MATERIALIZED_BYTES")
	facts := []finding.Fact{{Label: "records", Value: fmt.Sprintf("%.0f spilled, of %.0f put out", spilled, out)}}
	if merging > 0 {
		facts = append(facts, finding.Fact{Label: "last sort and merge", Value: words.FineSeconds(merging/float64(len(c.tasks))) + " a map"})
	}
	// The buffer has 16 bytes of index for each record.
	const index, largestBuffer = 16, 2047
	largest := (c.count("MAP_OUTPUT_BYTES") + index*out) / float64(len(c.tasks))
	for _, a := range c.tasks {
		largest = max(largest, float64(a.count("MAP_OUTPUT_BYTES")+index*a.count("MAP_OUTPUT_RECORDS")))
	}
	buffer := math.Ceil(largest / mb / numberOf(c.conf, settings.SpillPercent) * 1.05)
	fixes := []finding.Fix{measure.Fix("Give each map less input, with a lower %s", maxSplit)}
	if buffer <= largestBuffer {
		larger := measure.Fix("Set %s=%.0f, which holds a map's output", settings.SortMB.Key, buffer)
		if 2*buffer > cmp.Or(c.heapMB(), c.sizeMB*heapShare) {
			larger.Summary += fmt.Sprintf(", with a heap of %.0f MB or more", 2*buffer)
		}
		fixes = slices.Insert(fixes, 0, larger)
	}
	c.add(rules.Spill.New(nowhere, "maps wrote each record to disk %s times", words.Number(spilled/out)),
		c.slowdown(c.phase, max(merging, 2*extra/measure.DiskRate)), append(facts, c.conf.facts(settings.SortMB.Key)...), fixes...)
}
