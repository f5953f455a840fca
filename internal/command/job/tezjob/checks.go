package tezjob

import (
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/tez/history"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// fault is a finding about a vertex. Saves is how much sooner that vertex would have ended without it.
type fault struct {
	measure.Finding
	at    *vertex
	saves float64
}

// checker gathers the faults of one vertex.
type checker struct {
	*vertex
	measure.Thresholds
	found []fault
}

func withAdvice(f finding.Finding, facts []finding.Fact, fixes ...finding.Fix) finding.Finding {
	f.Facts = append(f.Facts, facts...)
	for _, fix := range fixes {
		if fix.Summary != "" {
			f.Fixes = append(f.Fixes, fix)
		}
	}
	return f
}

// delays adds a fault that made the vertex end so many seconds late.
func (c *checker) delays(seconds float64, f finding.Finding) {
	if seconds > 0 {
		c.found = append(c.found, fault{measure.Finding{Finding: f}, c.vertex, min(seconds, c.own().Seconds())})
	}
}

// occupies adds a fault that held containers so many seconds for nothing.
func (c *checker) occupies(seconds float64, f finding.Finding) {
	cost := measure.Cost{CoreSeconds: seconds * c.dag.cores(), MBSeconds: seconds * c.sizeMB, Share: seconds / max(c.dag.held(), 1e-3)}
	if seconds > 0 {
		c.found = append(c.found, fault{Finding: measure.Finding{Finding: f, Cost: cost, Keep: f.Rule == rules.TaskFailures.ID}, at: c.vertex})
	}
}

// slowdown is the delay from task time that is lost evenly over the vertex.
func (c *checker) slowdown(lost float64) float64 {
	return measure.Covered(spans(c.tasks, c.work)) * min(lost/max(seconds(c.tasks, c.work), 1e-3), 1)
}

// findings checks the tasks only of a DAG that succeeded: those of any other are no fair sample.
func (d *dag) findings(t measure.Thresholds) (found []measure.Finding) {
	switch {
	case d.State == history.Failed || d.State == history.Killed:
		found = measure.Free(d.outcome())
		if v := d.culprit(); v != nil {
			found[0].Stage = v.title()
		}
	case d.State == history.Succeeded && d.whole():
		found = t.Grade(d.costs(d.faults(t)), d.span.Seconds())
		for _, f := range found {
			f.Facts[0].Value = d.costInWords(f.Cost) // Grade puts the cost first
		}
		// A query can override any setting unrecorded, so none is known to be in force.
		measure.Reconcile(found, func(_, _ string) bool { return false })
	}
	if len(found) > 0 && d.Query != "" {
		found[0].Facts = append(found[0].Facts, finding.Fact{Label: d.queryLabel(), Value: words.OneLine(d.Query, 300)})
	}
	return found
}

// costInWords says what the share is of, as "the run" would be taken for the session.
func (d *dag) costInWords(c measure.Cost) string {
	if c.Seconds > 0 {
		return fmt.Sprintf("about %s, %s of the DAG's %s", words.FineSeconds(c.Seconds), words.Percent(c.Share), words.FineSeconds(d.span.Seconds()))
	}
	return fmt.Sprintf("%s, %s of the time of the DAG's tasks", words.CoreSeconds(c.CoreSeconds), words.Percent(c.Share))
}

func (d *dag) queryLabel() string {
	if d.Hive {
		return "query"
	}
	return "DAG"
}

func (d *dag) faults(t measure.Thresholds) (found []fault) {
	for _, v := range d.vertices {
		if len(v.tasks) == 0 {
			continue
		}
		c := &checker{vertex: v, Thresholds: t}
		s := v.spread(t)
		v.slowHosts, v.checked = s.Hosts, true
		c.outliers(s)
		c.gc(s)
		c.spill()
		c.tinyTasks()
		c.longTasks(s)
		c.earlyStart()
		c.retries()
		found = append(found, c.found...)
	}
	return found
}

// costs turns what each fault cost its vertex into what it cost the DAG: how
// much later that ends with the fault, once the others of its rule are mended.
// So a vertex that nothing waited for costs nothing, and two that are slow side by side both count.
func (d *dag) costs(faults []fault) (found []measure.Finding) {
	slacks, firstDelay := map[string]map[*vertex]float64{}, map[*vertex]int{}
	for i, f := range slices.Backward(faults) {
		if f.saves > 0 {
			firstDelay[f.at] = i
		}
	}
	for _, f := range faults {
		if f.saves > 0 {
			if slacks[f.Rule] == nil {
				slacks[f.Rule] = d.slackWithout(f.Rule, faults)
			}
			f.Cost = measure.Delay(max(f.saves-slacks[f.Rule][f.at], 0), d.span.Seconds())
		}
		// Tasks that start early wait longest for an input that is slow, which is the thing to mend.
		cause := len(faults)
		for _, input := range f.at.after {
			if i, delayed := firstDelay[input]; delayed {
				cause = min(cause, i)
			}
		}
		if f.Rule == rules.IdleExecutors.ID && cause < len(faults) {
			f.Follows = faults[cause].Rule
		}
		if f.Cost.Share > 0 {
			f.Stage = f.at.title()
			found = append(found, f.Finding)
		}
	}
	return found
}

// slackWithout is how much longer each vertex could take before the DAG would,
// once the faults of a rule are mended.
func (d *dag) slackWithout(rule string, faults []fault) map[*vertex]float64 {
	saved := map[*vertex]float64{}
	for _, f := range faults {
		if f.Rule == rule {
			saved[f.at] = max(saved[f.at], f.saves)
		}
	}
	ends, last := d.ends(func(v *vertex) float64 { return v.own().Seconds() - saved[v] })
	slack := map[*vertex]float64{}
	for _, v := range d.vertices {
		slack[v] = last - ends[v]
	}
	for _, v := range slices.Backward(d.vertices) {
		ready := v.inputsEnd(ends)
		for _, input := range v.after {
			slack[input] = min(slack[input], slack[v]+(ready-ends[input]))
		}
	}
	return slack
}

// some is "2 of the 40 tasks of Map 1".
func (v *vertex) some(n int) string {
	return fmt.Sprintf("%d of the %s of %s", n, words.Count(len(v.tasks), "task"), v.Name)
}

func (v *vertex) taskFacts() []finding.Fact {
	facts := []finding.Fact{{Label: "time", Value: measure.QuartilesBy(v.tasks, v.workMillis).Format(words.Millis)}}
	if len(v.tasks) == 1 {
		facts = nil
	}
	if input := v.input(); input > 0 {
		facts = append(facts, finding.Fact{Label: "data", Value: words.Bytes(input/int64(len(v.tasks))) + " a task, from " + v.reads()})
	}
	return facts
}

// reads names its tables, or else the vertices that feed it.
func (v *vertex) reads() string {
	names := slices.Clone(v.Sources)
	for _, e := range v.Inputs {
		names = append(names, e.From.Name)
	}
	if len(names) == 0 {
		return "its input"
	}
	return words.Some(names, 3)
}
