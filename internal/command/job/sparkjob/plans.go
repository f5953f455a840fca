package sparkjob

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sqlplan"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// planFault is a fault in what a query does, which may cost time in several stages.
type planFault struct {
	// step is the stage that it is told by.
	step int
	// saved is the task time that would go without it, by step, and driver the driver's.
	saved   map[int]eventlog.Millis
	driver  eventlog.Millis
	finding finding.Finding
}

func (f *planFault) weight() eventlog.Millis {
	sum := f.driver
	for _, saved := range f.saved {
		sum += saved
	}
	return sum
}

func inStep(step int, saved eventlog.Millis, f finding.Finding) planFault {
	return planFault{step: step, saved: map[int]eventlog.Millis{step: saved}, finding: f}
}

// checkPlans runs the checks that look at what the stages were asked to do.
func (r *run) checkPlans() {
	if n := r.app.PlansLeftOut; n > 0 {
		r.missing(fmt.Sprintf("the operators of %d of the queries", n), "plans that are whole and within yarndoc's limits")
	}
	r.reportPlan(r.schemaPasses(), "without that pass")
	r.reportPlan(r.repeatedScans(), "with the input read once")
	r.reportPlan(r.explodingJoins(), "with no more rows out than in")
	r.reportPlan(r.missedBroadcasts(), "with the large side not shuffled")
	r.reportPlan(r.largeBroadcasts(), "without building it")
	r.reportPlan(r.unprunedScans(), "with only the rows that are kept read")
	r.reportPlan(r.longFilters(), "with one look-up a row")
	r.reportPlan(r.smallFilesRead(), "with a few large files")
	if f := r.reportPlan(r.smallFilesWritten(), "with a few large files"); f != nil {
		f.Keep = true // later readers pay for them too
	}
}

// operators gives those of a kind, each with the first step that ran it to the end.
func (r *run) operators(kind sqlplan.Kind, visit func(step int, s *eventlog.Stage, o *sqlplan.Operator)) {
	seen := map[*sqlplan.Operator]bool{}
	for i, step := range r.plan.steps {
		if s := step.stage; ranWhole(s) {
			for o := range s.Plan.All(kind) {
				// The stage that samples for a sort runs a shuffle's operators, and writes nothing.
				sampling := s.Plan.Operators[0].Kind == sqlplan.Shuffle && s.Total.ShuffleWriteBytes == 0 && s.Plan.Operators[0].Rows > 0
				if !seen[o] && !sampling {
					seen[o] = true
					visit(i, s, o)
				}
			}
		}
	}
}

func ranWhole(s *eventlog.Stage) bool { return s.Attempt == 0 && s.Failure == "" && s.Succeeded > 0 }

// reportPlan makes one finding of a check's faults, told by the worst. It is nil if there is none.
func (r *run) reportPlan(faults []planFault, remedy string) *measure.Finding {
	if len(faults) == 0 {
		return nil
	}
	slices.SortStableFunc(faults, func(a, b planFault) int { return cmp.Compare(b.weight(), a.weight()) })
	saved := map[int]eventlog.Millis{}
	var driver eventlog.Millis
	var others []string
	worst, listed := faults[0], map[string]bool{}
	for _, f := range faults {
		if f.finding.Severity != worst.finding.Severity {
			continue
		}
		for step, time := range f.saved {
			saved[step] += time
		}
		driver += f.driver
		number := r.plan.steps[f.step].stage.Number()
		if f.step != worst.step && f.weight()*20 > worst.weight() && !listed[number] {
			others, listed[number] = append(others, number), true
		}
	}
	changed := map[int][]int32{}
	for step, time := range saved {
		changed[step] = shortened(r.plan.steps[step].tasks, time)
	}
	then := max(min(r.predict(r.slots, changed), r.duration())-min(driver, r.driverOnly()), 0)
	f := worst.finding
	f.Facts = slices.Concat(origins(r.plan.steps[worst.step].stage), f.Facts, alsoIn(others), []finding.Fact{r.replayFact(then, remedy)})
	for step := range saved {
		r.causes[step] = append(r.causes[step], f.Rule)
	}
	found := r.report(f, r.timeCost(r.duration()-then))
	found.Stage = r.plan.steps[worst.step].stage.Title()
	return found
}

// shortened takes some time off tasks, from each by its length.
func shortened(tasks []int32, by eventlog.Millis) []int32 {
	var sum eventlog.Millis
	for _, t := range tasks {
		sum += eventlog.Millis(t)
	}
	left := max(1-ratio(by, sum), 0)
	out := make([]int32, len(tasks))
	for i, t := range tasks {
		out[i] = int32(float64(t) * left)
	}
	return out
}

func alsoIn(stages []string) []finding.Fact {
	if len(stages) == 0 {
		return nil
	}
	return []finding.Fact{fact("also in", "%s: %s", words.Count(len(stages), "other stage"), words.Some(stages, 8))}
}

func (r *run) replayFact(then eventlog.Millis, remedy string) finding.Fact {
	return fact("replay", "%s in place of %s, %s", span(then), span(r.duration()), remedy)
}

// atMostOf is a share of a stage's task time, but no more than so many milliseconds.
// The bound keeps a stage that is slow for its own code from being blamed on its plan.
func atMostOf(s *eventlog.Stage, share, millis float64) eventlog.Millis {
	return eventlog.Millis(max(min(float64(s.Total.Run)*share, millis), 0))
}

// short is a table or a path for a sentence.
func short(name string) string { return words.OneLine(name, 160) }
