package tezjob

import (
	"cmp"
	"math"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/tez/history"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	manyTasks   = measure.Define(rules.TinyTasks.ID, "tez-tasks", 50, "the fewest tasks of a vertex that are reported")
	longSeconds = measure.Define(rules.FewTasks.ID, "tez-task-seconds", 60, "the least median time of a vertex's tasks")
	slowRate    = measure.Define(rules.SlowRead.ID, "tez-mb-per-second", 12.5, "the median rate below which tasks read slowly")
	slowSeconds = measure.Define(rules.SlowRead.ID, "tez-task-seconds", 60, "the least median time of such tasks")
	waitShare   = measure.Define(rules.IdleExecutors.ID, "tez-waiting", 0.25, "the part of a DAG's task time that a vertex spends waiting for its inputs")
	waitSeconds = measure.Define(rules.IdleExecutors.ID, "tez-wait-seconds", 30, "the least mean wait of those of its tasks that waited")
)

const (
	// goodSeconds is the time that a task is sized for.
	goodSeconds = 20
	// tinySeconds is the mean time above which a task's set-up does not matter.
	tinySeconds = 5
	// A vertex of handful tasks has few on any cluster, and one whose tasks take endless seconds on the largest.
	handful, endless = 8, 1800
	// manyRecords is enough for a task's work to be worth splitting, whatever their size.
	manyRecords = 100_000
)

// tinyTasks counts only a vertex that ran in many waves: with a container for each task, fewer would be no faster.
func (c *checker) tinyTasks() {
	n, work := float64(len(c.tasks)), seconds(c.tasks, c.work)
	slots := float64(max(measure.MostAtOnce(spans(c.tasks, c.span)), 1))
	if n < c.Of(manyTasks) || work/n >= tinySeconds || n < 4*slots {
		return
	}
	setUp, between := c.overhead()
	fewer := slots * math.Ceil(max(work-n*setUp, 1)/goodSeconds/slots)
	f := rules.TinyTasks.New(nowhere, "the %s of %s ran for %s each", words.Count(len(c.tasks), "task"), c.Name, words.FineSeconds(work/n))
	f.Facts = append(c.taskFacts(),
		finding.Fact{Label: "overhead", Value: words.FineSeconds(setUp) + " for the DAG's shortest task, and " + words.FineSeconds(between) + " between two in a container"},
		finding.Fact{Label: "at once", Value: words.Count(int(slots), "task")})
	c.delays((n-fewer)*(setUp+between)/slots, c.recount(f, int(fewer)))
}

// overhead is what a task costs whatever its data, in seconds.
func (v *vertex) overhead() (setUp, between float64) {
	setUp = 1
	for _, other := range v.dag.vertices {
		for _, a := range other.tasks {
			setUp = min(setUp, other.span(a).Seconds())
		}
	}
	var gaps []int64
	freed := map[*history.Container]int64{}
	for _, a := range slices.SortedFunc(slices.Values(v.tasks), func(a, b *history.Attempt) int { return cmp.Compare(a.Start, b.Start) }) {
		// With no reuse, it is the time to launch a container.
		since := max(freed[a.Container], a.Created)
		if freed[a.Container] == 0 {
			since = cmp.Or(a.Allocated, a.Start)
		}
		gaps, freed[a.Container] = append(gaps, max(a.Start-since, 0)), a.End
	}
	return setUp, float64(measure.QuartilesOf(gaps).Median()) / 1000
}

// longTasks tells tasks that waited for storage from tasks that had too much to do.
func (c *checker) longTasks(s measure.Spread) {
	median, work := float64(s.Time.Median())/1000, seconds(c.tasks, c.work)
	cpu, input := float64(c.total(history.CPUTime))/1000, float64(c.input())
	readsMuch := c.scans() && s.Bytes.Median() >= measure.ReadBytes
	mostlyIdle := cpu > 0 && cpu < work/4
	if readsMuch && mostlyIdle && median >= max(c.Of(slowSeconds), 1) && input/work < c.Of(slowRate)*mb {
		f := rules.SlowRead.New(nowhere, "%s read at %s/s, and computed for %s of its tasks' time", c.Name, words.Bytes(int64(input/work)), words.Percent(cpu/work))
		c.delays(c.slowdown(work-max(cpu, input/(c.Of(slowRate)*mb))),
			withAdvice(f, c.taskFacts(), findWait.with(c.reads())))
		return
	}
	if median < c.Of(longSeconds) {
		return
	}
	// Tasks that ran in waves already had all the room that there was, and those with little data cannot be split.
	oneWave := measure.Covered(spans(c.tasks, c.work)) < 1.5*float64(s.Time.Max())/1000
	few := len(c.tasks) <= max(handful, c.dag.session.mostContainers/4) || median >= endless
	divisible := s.Bytes.Median() >= measure.ReadBytes || s.Records.Median() >= manyRecords
	collecting := 2*float64(c.total(history.GCTime))/1000 > work
	if !oneWave || !few || !divisible || collecting {
		return
	}
	const mostTimes = 16
	times := min(max(math.Round(median/goodSeconds), 2), mostTimes)
	f := rules.FewTasks.New(nowhere, "the %s of %s ran for %s each", words.Count(len(c.tasks), "task"), c.Name, words.FineSeconds(median))
	if len(c.tasks) == 1 {
		f.Message = c.Name + " ran as one task, for " + words.FineSeconds(median)
	}
	f.Facts, f.Notes = c.taskFacts(), []string{"The gain needs room in the queue for more tasks at once."}
	c.delays(median-median/times, c.recount(f, int(times)*len(c.tasks)))
}

// earlyStart is about tasks that Tez starts before their inputs have ended. The time to fetch those is no waste.
func (c *checker) earlyStart() {
	early := slices.DeleteFunc(slices.Clone(c.tasks), func(a *history.Attempt) bool { return a.Start >= c.ready })
	// A container or two make no difference to a queue.
	const leastTasks = 3
	if c.scans() || len(early) < leastTasks {
		return
	}
	waited, n := seconds(early, c.span)-seconds(early, c.work), float64(len(early))
	idle := waited - float64(c.total(history.ShuffleRead))/(c.Of(slowRate)*mb+1)
	if idle/n < c.Of(waitSeconds) || idle < c.Of(waitShare)*c.dag.held() {
		return
	}
	f := rules.IdleExecutors.New(nowhere, "%s waited %s each for %s to end", c.some(len(early)), words.FineSeconds(waited/n), c.reads())
	c.occupies(idle, withAdvice(f, c.dag.session.settingFacts(minSourceKey, maxSourceKey), c.startLater()))
}
