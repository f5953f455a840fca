package mrjob

import (
	"fmt"
	"math"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/engine/mapreduce/jhist"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/secret"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	manyTasks    = measure.Define(rules.TinyTasks.ID, "mapreduce-tasks", 50, "the fewest tasks that are reported")
	startSeconds = measure.Define(rules.TinyTasks.ID, "mapreduce-start-seconds", 3, "what starting a container and its JVM is taken to cost")
	longSeconds  = measure.Define(rules.FewTasks.ID, "mapreduce-task-seconds", 1800, "the median task time that is a warning; half of it is advice")
	slowRate     = measure.Define(rules.SlowRead.ID, "mapreduce-mb-per-second", 12.5, "the median rate below which maps read slowly")
	slowSeconds  = measure.Define(rules.SlowRead.ID, "mapreduce-task-seconds", 60, "the least median time of such maps")
	phaseSeconds = measure.Define(rules.ShuffleHeavy.ID, "mapreduce-phase-seconds", 20, "the least mean time of a shuffle or a sort that is reported")
	idleShare    = measure.Define(rules.IdleExecutors.ID, "mapreduce-waiting", 0.25, "the part of the job's core time that reducers spend waiting for maps")
	idleSeconds  = measure.Define(rules.IdleExecutors.ID, "mapreduce-wait-seconds", 30, "the least mean wait of those reducers")
	lostCopies   = measure.Define(rules.Speculation.ID, "mapreduce-copies", 10, "the fewest copies that lose")
	cacheBytes   = measure.Define(rules.LargeCacheFile.ID, "bytes", 500e6, "the largest file in the distributed cache")
)

// goodSeconds is the time that a task is sized for.
const goodSeconds = 300

const maxSplit = "mapreduce.input.fileinputformat.split.maxsize"

func smallerSplits(bytes float64) finding.Fix {
	return measure.Fix("Set %s=%.0f, on input that can be split", maxSplit, bytes)
}

func setReducers(n float64) finding.Fix { return measure.Fix("Set mapreduce.job.reduces=%.0f", n) }

func (c *checker) mean(of func(*attempt) float64) float64 {
	return sum(c.tasks, of) / float64(len(c.tasks))
}

// meanInput is 0 if it was not recorded.
func (c *checker) meanInput() float64 {
	n, _ := c.total(c.input)
	return float64(n) / float64(len(c.tasks))
}

func (c *checker) taskFacts() []finding.Fact {
	facts := []finding.Fact{{Label: "time", Value: measure.QuartilesBy(c.tasks, workMillis).Format(words.Millis)}}
	if input := c.meanInput(); input > 0 {
		facts = append(facts, finding.Fact{Label: "data", Value: words.Bytes(int64(input)) + " a " + c.noun})
	}
	return facts
}

func (c *checker) shortTasks() {
	n, mean, start := float64(len(c.tasks)), c.mean((*attempt).held), c.Of(startSeconds)
	if n < c.Of(manyTasks) || mean >= 60 {
		return
	}
	start = min(start, mean)
	// As many as would make the start a twentieth of each task.
	fewer := math.Ceil(n * max(mean-start, 0.1) / max(19*start, 60))
	merge := setReducers(fewer)
	if c.kind == jhist.Map {
		split := min(max(math.Ceil(c.meanInput()*n/fewer/(128*mb)), 1), 16) * 128 * mb
		merge = measure.Fix("Set mapreduce.input.fileinputformat.split.minsize=%.0f", split)
		if c.meanInput() < 64*mb {
			merge = measure.Fix("Read small files with CombineFileInputFormat, and set %s=%.0f", maxSplit, split)
		}
	}
	assumed := finding.Fact{Label: "start-up", Value: words.FineSeconds(start) + " a task", Origin: finding.Origin{Source: finding.Assumed, Note: "assumed"}}
	c.add(rules.TinyTasks.New(nowhere, "%s ran for %s each", words.Count(len(c.tasks), c.noun), words.FineSeconds(mean)),
		c.occupancy(c.phase, (n-fewer)*start), append(c.taskFacts(), assumed), merge)
}

// longTasks leaves alone a task with little data, such as an Oozie launcher's: more of them would not help.
func (c *checker) longTasks() {
	median := float64(measure.QuartilesBy(c.tasks, workMillis).Median()) / 1000
	if median < max(c.Of(longSeconds)/2, 2*goodSeconds) || c.meanInput() < measure.ReadBytes || c.starved() {
		return
	}
	f := rules.FewTasks.New(nowhere, "%s ran for %s each", words.Count(len(c.tasks), c.noun), words.FineSeconds(median))
	// Tasks that ran in waves already had all the room that there was.
	if median < c.Of(longSeconds) || c.busy() > 2*median {
		f.Severity = finding.Info
	}
	f.Notes = []string{"The gain needs room in the queue for more tasks at once. Shorter tasks also lose less when one fails."}
	times := math.Ceil(median / goodSeconds)
	split := setReducers(times * float64(len(c.tasks)))
	if c.kind == jhist.Map {
		split = smallerSplits(math.Ceil(c.meanInput()/times/mb) * mb)
	}
	c.add(f, c.delay(median-median/times), c.taskFacts(), split)
}

// starved reports whether the maps as a whole read slowly, and not for want of CPU.
func (c *checker) starved() bool {
	median, cpu := float64(measure.QuartilesBy(c.tasks, workMillis).Median())/1000, c.count("CPU_MILLISECONDS")/1000
	longMaps := c.kind == jhist.Map && median >= max(c.Of(slowSeconds), 1)
	readSlowly := c.meanInput() >= measure.ReadBytes && c.meanInput()/median < c.Of(slowRate)*mb
	mostlyIdle := cpu > 0 && cpu < sum(c.tasks, (*attempt).work)/4
	return longMaps && readSlowly && mostlyIdle
}

func (c *checker) speed() {
	work, cpu := sum(c.tasks, (*attempt).work), c.count("CPU_MILLISECONDS")/1000
	if !c.starved() {
		return
	}
	input := c.meanInput() * float64(len(c.tasks))
	f := rules.SlowRead.New(nowhere, "maps read at %s/s, and computed for %s of their time", words.Bytes(int64(input/work)), words.Percent(cpu/work))
	f.Notes = []string{
		"Check the storage that holds the input, and whether each map opens many small files.",
		"A map that waits for another service, or for a streaming script, looks the same.",
	}
	c.add(f, c.slowdown(c.phase, work-max(cpu, input/(c.Of(slowRate)*mb))), c.taskFacts())
}

// shuffle counts only the copying that was left when the maps had ended.
func (c *checker) shuffle() {
	var copying, sorting, reducing, n float64
	for _, a := range c.tasks {
		if !a.ShuffleEnd.IsZero() && !a.SortEnd.IsZero() {
			copying += max(a.ShuffleEnd.Sub(a.from).Seconds(), 0)
			sorting, reducing, n = sorting+a.SortEnd.Sub(a.ShuffleEnd).Seconds(), reducing+a.to.Sub(a.SortEnd).Seconds(), n+1
		}
	}
	if n < float64(len(c.tasks)) {
		return
	}
	facts := func(keys ...string) []finding.Fact {
		phases := fmt.Sprintf("shuffle %s, sort %s, reduce %s", words.FineSeconds(copying/n), words.FineSeconds(sorting/n), words.FineSeconds(reducing/n))
		return slices.Concat([]finding.Fact{{Label: "a reducer", Value: phases}}, c.taskFacts()[1:], c.conf.facts(keys...))
	}
	copies, compress, factor := settings.ParallelCopies.Key, settings.CompressOutput.Key, settings.SortFactor.Key
	if copying/n >= c.Of(phaseSeconds) && 2*copying >= reducing {
		fixes := []finding.Fix{measure.Fix("Shuffle less, with a combiner or by dropping columns in the map")}
		if on, _ := hadoopconf.ParseBool(c.conf[compress].Value); !on && c.count("REDUCE_SHUFFLE_BYTES") > 0.9*c.maps.count("MAP_OUTPUT_BYTES") {
			fixes = slices.Insert(fixes, 0, measure.Fix("Set %s=true, so that less is copied", compress))
		}
		f := rules.ShuffleHeavy.New(nowhere, "reducers copied map output for %s each, after the last map had ended", words.FineSeconds(copying/n))
		f.Notes = []string{fmt.Sprintf("A reducer copies from %.0f hosts at once. If the maps ran on many more, look at %s.", numberOf(c.conf, settings.ParallelCopies), copies)}
		c.add(f, c.slowdown(c.phase, copying), facts(copies, compress), fixes...)
	}
	if sorting/n >= c.Of(phaseSeconds) && 2*sorting >= reducing {
		f := rules.Spill.New(nowhere, "reducers merged their input for %s each before they could reduce", words.FineSeconds(sorting/n))
		f.Notes = []string{fmt.Sprintf("A pass merges %.0f files. If a reducer's log shows several passes, look at %s.", numberOf(c.conf, settings.SortFactor), factor)}
		c.add(f, c.slowdown(c.phase, sorting), facts(factor), measure.Fix("Set mapreduce.job.reduces=%d, so that each has less to merge", 2*len(c.tasks)))
	}
}

// earlyReducers takes the time that the copying needed off the wait.
func (c *checker) earlyReducers() {
	waited := sum(c.tasks, func(a *attempt) float64 { return a.held() - a.work() })
	idle := waited - c.count("REDUCE_SHUFFLE_BYTES")/(c.Of(slowRate)*mb+1)
	cost, n := c.occupancy(c.phase, idle), float64(len(c.tasks))
	if cost.Share < c.Of(idleShare) || idle/n < c.Of(idleSeconds) || c.conf.number(settings.Slowstart.Key, 0) >= 1 {
		return
	}
	value := "0.95"
	if c.conf.number(settings.Slowstart.Key, 0) >= 0.9 || len(c.maps.tasks) <= 20 {
		value = "1.0"
	}
	c.add(rules.IdleExecutors.New(nowhere, "%s waited %s each for the maps to end", words.Count(len(c.tasks), c.noun), words.FineSeconds(waited/n)),
		cost, slices.Concat(c.taskFacts()[1:], c.conf.facts(settings.Slowstart.Key)), measure.Fix("Set %s=%s, so that they start later", settings.Slowstart.Key, value))
}

func (c *checker) speculation() {
	var lost []*attempt
	won := 0
	for _, a := range c.attempts {
		if a.Speculative && a.State == jhist.Succeeded {
			won++
		} else if a.Speculative {
			lost = append(lost, a)
		}
	}
	if float64(len(lost)) >= c.Of(lostCopies) && len(lost) > 3*won {
		c.add(rules.Speculation.New(nowhere, "%d of %d speculative %ss lost their race", len(lost), len(lost)+won, c.noun),
			c.occupancy(c.phase, sum(lost, (*attempt).held)), nil, measure.Fix("Set %s=false, so that no copies run", c.setting("speculative")))
	}
}

// cache is advice until a limit is set, as no history has the time that localising took.
func (j *Job) cache(t measure.Thresholds) (found []finding.Finding) {
	for _, key := range []string{"mapreduce.job.cache.files", "mapreduce.job.cache.archives"} {
		names, sizes := hadoopconf.SplitTrimmed(j.conf[key].Value), hadoopconf.SplitTrimmed(j.conf[key+".filesizes"].Value)
		if j.conf[key].Value == "" || j.conf[key+".filesizes"].Value == "" {
			continue
		}
		if len(names) != len(sizes) {
			found = append(found, rules.IncompleteEvidence.New(nowhere, "%s has %s and %s, so their sizes were not checked",
				key, words.Count(len(names), "file"), words.Count(len(sizes), "size")).As(finding.GapMinor))
			continue
		}
		for i, name := range names {
			if size, err := hadoopconf.ParseInt(sizes[i], 64); err == nil && float64(size) > t.Of(cacheBytes) {
				f := rules.LargeCacheFile.New(nowhere, "every node that runs a task must first fetch %s, of %s", secret.Mask(name), words.Bytes(size))
				if _, configured := t.Origin(cacheBytes); configured {
					f.Severity = finding.Warning
				}
				f.Notes = []string{"Look at whether the tasks need all of it, and whether it could be joined in the reducers."}
				found = append(found, f)
			}
		}
	}
	return found
}
