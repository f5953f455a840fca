package tezjob

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/engine/memkill"
	"github.com/yarndoc/yarndoc/internal/engine/tez/history"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// lost is true of an attempt that failed, or that the cluster ended. Tez itself
// kills those that lose a race, and those of a DAG that has failed.
func lost(a *history.Attempt) bool {
	if a.Failure == nil {
		return false
	}
	return a.State == history.Failed || a.Failure.Cause == "EXTERNAL_PREEMPTION" || a.Failure.Cause == "NODE_FAILED"
}

func ranShort(a *history.Attempt) bool {
	if !lost(a) {
		return false
	}
	class := failure.Classify(a.Failure.Diagnostics).Name
	return class == failure.MemoryKill || class == failure.OutOfMemory
}

// losses are the attempts that were lost, the earliest first.
func (v *vertex) losses() []*history.Attempt {
	all := slices.DeleteFunc(slices.Clone(v.Attempts), func(a *history.Attempt) bool { return !lost(a) })
	slices.SortStableFunc(all, func(a, b *history.Attempt) int { return cmp.Compare(a.End, b.End) })
	return all
}

// maxExamined bounds the failures whose text is searched, as thousands say the same.
const maxExamined = 100

// firstCause is the first failure that is no echo of another. The given text stands in where no attempt has one.
func firstCause(attempts []*history.Attempt, otherwise string) (failure.Cause, *history.Attempt) {
	for _, a := range attempts[:min(len(attempts), maxExamined)] {
		if cause := failure.Find(a.Failure.Diagnostics); !cause.Echo {
			return cause, a
		}
	}
	if len(attempts) > 0 {
		return failure.Find(attempts[0].Failure.Diagnostics), attempts[0]
	}
	return failure.Find(otherwise), nil
}

// culprit is the vertex that failed first, or nil.
func (d *dag) culprit() (first *vertex) {
	for _, v := range d.vertices {
		if v.State == history.Failed && (first == nil || v.End < first.End) {
			first = v
		}
	}
	return first
}

// cause looks first at the tasks that ran out of attempts.
func (d *dag) cause() (failure.Cause, *history.Attempt) {
	v := d.culprit()
	if v == nil {
		return firstCause(nil, d.Diagnostics)
	}
	done := map[int32]bool{}
	for _, a := range v.tasks {
		done[a.Task] = true
	}
	fatal := slices.DeleteFunc(v.losses(), func(a *history.Attempt) bool { return done[a.Task] })
	return firstCause(fatal, cmp.Or(v.Diagnostics, d.Diagnostics))
}

// Cause is the class of the failure that ended its last DAG, if that failed.
func (s *Session) Cause() string {
	if s.State() != history.Failed {
		return ""
	}
	cause, _ := s.dags[len(s.dags)-1].cause()
	return cause.Name
}

// Kills are the containers that NodeManagers killed for memory.
func (s *Session) Kills() (kills []memkill.Kill) {
	for _, d := range s.dags {
		for _, v := range d.vertices {
			for _, a := range v.losses() {
				kills = append(kills, memkill.Parse(a.Failure.Diagnostics)...)
			}
		}
	}
	return memkill.Merge(nil, kills)
}

func (d *dag) outcome() finding.Finding {
	said := finding.Fact{Label: "Tez said", Value: cmp.Or(words.OneLine(d.Diagnostics, 300), "nothing")}
	if d.State == history.Killed {
		return withAdvice(rules.JobKilled.New(nowhere, "the DAG was killed after %s", words.FineSeconds(d.span.Seconds())), []finding.Fact{said})
	}
	f, v := rules.JobFailed.New(nowhere, "the DAG failed"), d.culprit()
	if v != nil {
		f.Message += " in " + v.Name
	}
	cause, attempt := d.cause()
	if !cause.Known() {
		return withAdvice(f, []finding.Fact{said}, finding.Fix{Summary: cause.Advice})
	}
	f.Message += ": " + cause.What
	return v.explain(f, cause, attempt)
}

// explain adds a failure's cause and advice. The attempt is nil if the failure was no task's.
func (v *vertex) explain(f finding.Finding, cause failure.Cause, a *history.Attempt) finding.Finding {
	if a != nil {
		f.Facts = append(f.Facts, finding.Fact{Label: "the first", Value: fmt.Sprintf("attempt %d of task %d, on %s", a.Number, a.Task, cmp.Or(host(a), "no host"))})
	}
	if a != nil && cause.Name == failure.OutOfMemory {
		cause.Advice = cmp.Or(v.doubleHeap().Summary, cause.Advice)
		f.Facts = append(f.Facts, v.sizeFacts()...)
	}
	cause.Explain(&f)
	if a != nil && !cause.Known() {
		f.Facts = append(f.Facts, finding.Fact{Label: "Tez said", Value: cmp.Or(words.OneLine(a.Failure.Diagnostics, 300), a.Failure.Cause)})
	}
	return f
}

func (c *checker) retries() {
	failed := c.losses()
	if len(failed) == 0 {
		return
	}
	cause, first := firstCause(failed, "")
	f := rules.TaskFailures.New(nowhere, "%s of %s failed, and the work was done again", words.Count(len(failed), "attempt"), c.Name)
	started := slices.DeleteFunc(slices.Clone(failed), func(a *history.Attempt) bool { return a.Start == 0 })
	c.occupies(max(seconds(started, c.span), 1e-3), c.explain(f, cause, first))
}
