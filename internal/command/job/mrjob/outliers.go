package mrjob

import (
	"fmt"
	"maps"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/mapreduce/jhist"
	"github.com/yarndoc/yarndoc/internal/engine/mapreduce/story"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	slowFactor = measure.Define(rules.Straggler.ID, "mapreduce-factor", 2, "a slow task's time over the median")
	skewFactor = measure.Define(rules.DataSkew.ID, "mapreduce-factor", 2, "a large task's data over the median")
)

func (p *phase) spread(t measure.Thresholds) measure.Spread {
	tasks := make([]measure.Task, len(p.tasks))
	for i, a := range p.tasks {
		tasks[i] = measure.Task{
			Start: a.Start.UnixMilli(), From: a.from.UnixMilli(), To: a.to.UnixMilli(), Host: a.Host, Stored: p.kind == jhist.Map,
			Bytes: p.bytes(a), Records: p.records(a), GC: a.count("GC_TIME_MILLIS"), CPU: a.count("CPU_MILLISECONDS"),
		}
	}
	return measure.SpreadOf(tasks, t.Of(slowFactor), t.Of(skewFactor))
}

// SlowHosts are those on which most tasks were slow, with as much data as the rest.
func (j *Job) SlowHosts(t measure.Thresholds) (hosts []measure.SlowHost) {
	for _, p := range j.phases() {
		hosts = measure.AddHosts(hosts, p.spread(t).Hosts)
	}
	return hosts
}

func (c *checker) outliers(s measure.Spread) {
	few := func(some []int) string {
		return fmt.Sprintf("%d of %s", len(some), words.Count(len(c.tasks), c.noun))
	}
	if len(s.Skewed) > 0 {
		f := rules.DataSkew.New(nowhere, "%s had far more data than the rest", few(s.Skewed))
		if c.kind == jhist.Map {
			f.Fixes = evenSplits(s.Bytes)
			f.Notes = []string{"A file that cannot be split, as gzip cannot, stays with one map until it is stored in a format that can."}
		} else {
			f.Fixes = []finding.Fix{measure.Fix("Find the keys that hold most of the records, then drop them, add a random suffix to them, or use a combiner")}
			f.Notes = []string{"Hive has hive.optimize.skewjoin and hive.groupby.skewindata for such keys."}
		}
		even := int64(1000 * sum(c.tasks, (*attempt).work) / float64(len(c.tasks)))
		c.add(f, c.delay(s.Tail(s.Skewed, even)), c.evidence(s, s.Skewed))
	}
	if len(s.Starved) > 0 {
		f := rules.SlowRead.New(nowhere, "%s took far longer on no more input, and mostly waited", few(s.Starved))
		f.Notes = []string{"Check the DataNodes that hold their blocks; each map's log names its split."}
		c.add(f, c.delay(s.Tail(s.Starved, s.Time.Median())), c.evidence(s, s.Starved), c.speculate()...)
	}
	if len(s.Laggards) == 0 {
		return
	}
	f := rules.Straggler.New(nowhere, "%s took far longer than the rest on no more data", few(s.Laggards))
	f.Notes = []string{"Look in their logs for a costly record or a call to another service."}
	if hosts := s.HostNames(); len(hosts) > 0 {
		f.Message += ", on " + words.Some(hosts, 3)
		f.Notes = []string{"Check the disks, network and load of " + words.Some(hosts, 3) + "."}
	} else if !c.counted() {
		f.Message = few(s.Laggards) + " took far longer than the rest"
		f.Notes = []string{"The job's .jhist file shows whether they had more data or shared a host."}
	}
	c.add(f, c.delay(s.Tail(s.Laggards, s.Time.Median())), c.evidence(s, s.Laggards), c.speculate()...)
}

// evenSplits are of the median's size or 32 MB, but small enough to divide the largest.
func evenSplits(bytes measure.Quartiles) []finding.Fix {
	sizeMB := min(max(bytes.Median()/mb, 32), bytes.Max()/2/mb)
	if sizeMB == 0 {
		return nil
	}
	return []finding.Fix{smallerSplits(float64(sizeMB * mb))}
}

// speculate is no fix for a job that is known to have had it on.
func (c *checker) speculate() []finding.Fix {
	key := c.setting("speculative")
	if on, _ := hadoopconf.ParseBool(c.conf[key].Value); on {
		return nil
	}
	return []finding.Fix{measure.Fix("Unless the tasks have side effects, run with %s=true, so that a copy runs elsewhere", key)}
}

func (c *checker) evidence(s measure.Spread, some []int) []finding.Fact {
	facts := []finding.Fact{{Label: "time", Value: s.Time.Format(words.Millis)}}
	worst := c.tasks[s.Slowest(some)]
	slowest := story.Short(worst.ID) + ", " + words.FineSeconds(worst.work())
	if c.counted() {
		facts = append(facts, finding.Fact{Label: "data", Value: s.Bytes.Format(words.Bytes)},
			finding.Fact{Label: "records", Value: s.Records.Format(func(n int64) string { return fmt.Sprint(n) })})
		slowest += " for " + words.Bytes(c.bytes(worst))
	}
	if worst.Host != "" {
		slowest += " on " + worst.Host
	}
	places := map[string]int{}
	for _, i := range some {
		if a := c.tasks[i]; a.Locality != "" && c.kind == jhist.Map {
			places[a.Locality]++
		}
	}
	facts = append(facts, finding.Fact{Label: "slowest", Value: slowest})
	if len(places) > 0 {
		facts = append(facts, finding.Fact{Label: "their locality", Value: counts(places)})
	}
	return facts
}

// counts gives "3 a and 1 b", the commonest first.
func counts(byName map[string]int) string {
	names := slices.Sorted(maps.Keys(byName))
	slices.SortStableFunc(names, func(a, b string) int { return byName[b] - byName[a] })
	for i, name := range names {
		names[i] = fmt.Sprintf("%d %s", byName[name], name)
	}
	return words.List(names)
}
