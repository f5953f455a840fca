package sparkjob

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/memkill"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

const succeeded, failed, killed = "SUCCEEDED", "FAILED", "KILLED"

// mishap is a way in which tasks failed, an executor's loss, or a job's last word.
type mishap struct {
	failure.Class
	message string
	at      eventlog.Millis
	line    int
	// tasks is how many failed so. Executor is nil for what the driver said.
	tasks    int
	stage    *eventlog.Stage
	executor *eventlog.Executor
	from     string
}

func (m mishap) stageTitle() string {
	if m.stage == nil {
		return ""
	}
	return m.stage.Title()
}

// released are the reasons of an executor that Spark itself let go.
var released = lazyregexp.New(`(?i)killed by driver|explicit termination|idle|requested by|exited with code 0\b|exit status: 0\b|resize|autoscal|finished decommissioning|^$`)

// mishaps are in the log's order.
func (r *run) mishaps() (all []mishap) {
	r.Figures.Failures = map[string]int{}
	for _, f := range r.app.Failures {
		if f.Kill() {
			continue
		}
		m := mishap{failure.Classify(f.Reason + ": " + f.Message), cmp.Or(f.Message, f.Reason), f.At, f.Line, f.Count, f.Stage, f.Executor, f.From}
		// A fetch fails with whatever befell the other side, such as a missing file.
		if f.Reason == eventlog.FetchFailed && m.Name != failure.DirectMemory && m.Name != failure.OutOfMemory {
			m.Class = failure.Classify(f.Reason)
		}
		r.Figures.Failures[m.Name] += f.Count
		all = append(all, m)
	}
	var lastJob eventlog.Millis
	for _, j := range r.app.Jobs {
		lastJob = max(lastJob, cmp.Or(j.Completed, r.app.End))
	}
	for _, e := range r.app.Executors {
		if !released.MatchString(e.RemovedReason) && (e.Removed <= lastJob || lastJob == 0) && len(all) < 2000 {
			class := failure.Classify(eventlog.ExecutorLost + ": " + e.RemovedReason)
			all = append(all, mishap{Class: class, message: e.RemovedReason, at: e.Removed, line: e.RemovedLine, executor: e})
		}
	}
	slices.SortStableFunc(all, func(a, b mishap) int { return a.line - b.line })
	for _, m := range all {
		if m.Name == failure.MemoryKill && m.tasks == 0 {
			r.Kills = append(r.Kills, memkill.Parse(m.message)...)
		}
	}
	r.Kills = memkill.Merge(nil, r.Kills)
	return all
}

// firstCause is the earliest mishap that is what the last word says or, if that
// is only an echo, the earliest that is none. Those since `from` come first.
func firstCause(all []mishap, last mishap, from eventlog.Millis) mishap {
	tests := []func(mishap) bool{func(m mishap) bool { return m.Name == last.Name }}
	if last.Echo || last.Name == failure.Killed {
		tests = []func(mishap) bool{
			func(m mishap) bool { return !m.Echo && m.Name != failure.ApplicationCode },
			func(m mishap) bool { return m.Name == failure.ExecutorLost },
			func(m mishap) bool { return m.Name == last.Name || last.Name == failure.Unknown },
		}
	}
	for _, test := range tests {
		for _, since := range []eventlog.Millis{from, 0} {
			for _, m := range all {
				inWindow := m.at >= since && m.line <= last.line && (since > 0 || last.Echo)
				if inWindow && test(m) {
					return m
				}
			}
		}
	}
	return last
}

var cancelled = lazyregexp.New(`(?i)^(\[\w+\] )?Job \d+ cancelled`)

// ending is how the log shows an application to have gone wrong.
type ending struct {
	// first is the first job to fail, of count. Last is the last to end.
	first, last *eventlog.Job
	count       int
	// query is the last one, if it failed.
	query  *eventlog.Query
	exited bool
}

// ending passes over the jobs that Spark cancels of its own accord: only a
// cancellation by the end of the application counts.
func (r *run) ending() (e ending) {
	for _, j := range r.app.Jobs {
		if j.Failed && cancelled.MatchString(j.Error) && !strings.Contains(j.Error, "shut down") {
			continue
		}
		if j.Failed {
			e.count++
			if e.first == nil || j.EndLine < e.first.EndLine {
				e.first = j
			}
		}
		if j.EndLine > 0 && (e.last == nil || j.EndLine > e.last.EndLine) {
			e.last = j
		}
	}
	if n := len(r.app.Queries); n > 0 && r.app.Queries[n-1].Error != "" {
		e.query = r.app.Queries[n-1]
	}
	e.exited = r.app.ExitCode != nil && *r.app.ExitCode != 0
	return e
}

// blameless are the losses that Spark on YARN does not count against the application.
var blameless = lazyregexp.New(`(?i)preempted|exit status: -10[0-25-7]\b|decommission`)

// lostTooManyExecutors reports whether Spark's AM has reached the limit at which
// it gives up. It then stops the context, and tells YARN that it FAILED.
func (r *run) lostTooManyExecutors() bool {
	if !r.conf.OnYARN() {
		return false
	}
	executors, given := r.conf.Int(sparkconf.Instances)
	if r.conf.True(sparkconf.Dynamic) {
		executors, given = r.conf.Int(sparkconf.MaxExecutors)
		if !given {
			executors = math.MaxInt32
		}
	} else if !given {
		executors = 0
	}
	limit := max(2*executors, 3)
	for _, key := range []string{"spark.yarn.max.executor.failures", "spark.executor.maxNumFailures"} {
		if n, ok := r.conf.Int(key); ok && !r.version.Ignores(key) {
			limit = n
		}
	}
	var lost int64
	for _, e := range r.app.Executors {
		if !released.MatchString(e.RemovedReason) && !blameless.MatchString(e.RemovedReason) {
			lost++
		}
	}
	return lost >= max(limit, 1)
}

// state is empty if the log does not say.
func (r *run) state(e ending) string {
	lastFailed := e.last != nil && e.last.Failed
	switch {
	case r.FinalStatus == failed || r.FinalStatus == killed:
		return r.FinalStatus
	case lastFailed && cancelled.MatchString(e.first.Error) && !e.exited && !r.lostTooManyExecutors():
		return killed
	case e.exited, lastFailed && (r.app.Ended || e.last == r.app.Jobs[len(r.app.Jobs)-1]), e.query != nil && r.app.Ended:
		return failed
	case r.app.Ended || r.FinalStatus == succeeded:
		return succeeded
	}
	return ""
}

// checkFailures settles the application's state, and explains its first failure.
func (r *run) checkFailures() {
	all, end := r.mishaps(), r.ending()
	first, query := end.first, end.query
	r.State = r.state(end)
	word := mishap{at: r.app.End, line: math.MaxInt}
	what, from := "the application", r.app.Start
	switch {
	case first != nil:
		word.message, word.at, word.line = first.Error, first.Completed, first.EndLine
		what, from = fmt.Sprintf("job %d", first.ID), max(first.Submitted, 1)
		if at := slices.IndexFunc(first.Stages, func(s *eventlog.Stage) bool { return s.Failure != "" }); at >= 0 {
			word.stage = first.Stages[at]
		}
	case r.State != failed && r.State != killed:
		r.checkRecovered(all)
		return
	case query != nil:
		word.message, what = query.Error, fmt.Sprintf("query %d", query.ID)
	case r.Diagnostics != "":
		word.message = r.Diagnostics
	case end.exited:
		word.message = fmt.Sprintf("the driver ended with exit code %d", *r.app.ExitCode)
	}
	word.Class = failure.Classify(word.message)
	cause := firstCause(all, word, from)
	f := rules.JobFailed.New(nowhere, "%s failed: %s", what, cause.What)
	if r.State != failed && cause.Name == failure.Killed || r.State == killed && first == nil {
		f = rules.JobKilled.New(nowhere, "%s was stopped before it was done", what)
	}
	if r.State == failed || r.State == killed {
		r.Cause = cause.Name
	} else {
		f.Notes = append(f.Notes, "The application went on after that.")
	}
	r.explainCause(&f, cause, all)
	if said, _, _ := strings.Cut(word.message, ", most recent failure"); cause.line != word.line && !strings.Contains(cause.message, said) {
		f.Facts = append(f.Facts, fact("last word", "%s", words.OneLine(said, 240)))
	}
	if query != nil && first == nil {
		f.Facts = append(f.Facts, fact("query", "%s", words.OneLine(query.Text, 400)))
	}
	if r.State == failed && r.lostTooManyExecutors() {
		f.Notes = append(f.Notes, "As many executors failed as Spark allows, at which it ends the application as FAILED.")
	}
	if end.count > 1 {
		f.Facts = append(f.Facts, fact("failed jobs", "%d of %d", end.count, len(r.app.Jobs)))
	}
	r.report(f, measure.Cost{}).Stage = cause.stageTitle()
}

// checkRecovered reports the failures that the application outlived.
func (r *run) checkRecovered(all []mishap) {
	if len(all) == 0 {
		return
	}
	cause := firstCause(all, mishap{Class: failure.Classify(""), line: math.MaxInt}, 1)
	if cause.Name == failure.ApplicationCode && r.State == succeeded {
		cause.Advice, cause.Followed = "The retries passed, so look at what the tasks call, or at the host, before the data", false
	}
	changed, broke := map[int][]int32{}, map[int]bool{}
	for _, s := range r.app.Stages {
		broke[s.ID] = broke[s.ID] || s.Failure != ""
	}
	for i, step := range r.plan.steps {
		if step.stage.Attempt > 0 && !broke[step.stage.ID] {
			changed[i] = []int32{} // it only made lost output again
		} else if step.stage.Failed > 0 {
			changed[i] = r.load(i).times(func(t *task) int32 {
				if t.failed {
					return 0
				}
				return t.time
			})
		}
	}
	f := rules.TaskFailures.New(nowhere, "%s failed: %s", words.Count(r.Figures.FailedTasks, "task"), cause.What)
	if r.Figures.FailedTasks == 0 {
		f.Message = "an executor was lost between tasks: " + cause.What
	}
	r.explainCause(&f, cause, all)
	cost := measure.Cost{}
	if lost := r.duration() - r.predict(r.slots, changed); lost > 0 && ratio(lost, r.duration()) >= 0.005 {
		cost = r.timeCost(lost)
	} else {
		f.Severity = finding.Info
	}
	found := r.report(f, cost)
	found.Keep, found.Stage = true, cause.stageTitle()
}

func (r *run) explainCause(f *finding.Finding, cause mishap, all []mishap) {
	// Kills are counted by the executors' removals, which a log may lack.
	if cause.Name == failure.MemoryKill && len(r.Kills) == 0 {
		r.Kills = memkill.Parse(cause.message)
	}
	f.Facts = append(f.Facts, fact("first cause", "%s, %s into the run, in %s", cause.Name, span(max(cause.at-r.app.Start, 0)), process(cause.executor)))
	if cause.message != "" {
		f.Facts = append(f.Facts, fact("it said", "%s", gist(cause.message)))
	}
	if cause.from != "" {
		f.Facts = append(f.Facts, fact("fetching from", "%s", cause.from))
	}
	if cause.stage != nil {
		f.Facts = append(f.Facts, origins(cause.stage)...)
	}
	var causes, echoes []string
	counted, lost := map[string]bool{}, 0
	for _, m := range all {
		switch n := r.Figures.Failures[m.Name]; {
		case m.tasks == 0:
			lost++
		case counted[m.Name]:
		case m.Echo && m.Name != cause.Name:
			echoes, counted[m.Name] = append(echoes, fmt.Sprintf("%d %s", n, m.Name)), true
		default:
			causes, counted[m.Name] = append(causes, fmt.Sprintf("%d %s", n, m.Name)), true
		}
	}
	for _, row := range [][2]string{{"failed tasks", strings.Join(causes, ", ")}, {"echoes", strings.Join(echoes, ", ")}, {"failed on", r.failingHost()}, {"excluded", r.excluded()}} {
		if row[1] != "" {
			f.Facts = append(f.Facts, fact(row[0], "%s", row[1]))
		}
	}
	if lost > 0 {
		f.Facts = append(f.Facts, fact("lost", "%s", words.Count(lost, "executor")))
	}
	keys, fixes := r.remedies(cause)
	for _, key := range keys {
		f.Facts = append(f.Facts, r.conf.Fact(key))
	}
	f.Fixes = append(f.Fixes, fixes...)
	cause.Advise(f)
}

// excluded lists the executors that Spark stopped giving tasks to.
func (r *run) excluded() string {
	var names []string
	for _, e := range r.app.Executors {
		if e.Excluded {
			names = append(names, process(e))
		}
	}
	return words.Some(names, 3)
}

// failingHost names the one host on which tasks failed, if there are others.
func (r *run) failingHost() string {
	if r.oneHost || r.Figures.FailedTasks-r.Figures.Failures[failure.FetchFailed] < 3 {
		return ""
	}
	host := ""
	for _, s := range r.app.Stages {
		if s.Failed == 0 {
			continue
		}
		for t := range s.Tasks() {
			if t.Failure == nil || t.Failure.Kill() || t.Failure.Reason == eventlog.FetchFailed {
				continue
			}
			host = cmp.Or(host, t.Executor.Host)
			if host != t.Executor.Host {
				return ""
			}
		}
	}
	if host == "" {
		return ""
	}
	return host + " alone"
}

// gist is a message's first line and its last, which is the root cause in Java and in Python.
func gist(message string) string {
	lines := strings.Split(message, "\n")
	if end := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "Driver stacktrace") }); end > 0 {
		lines = lines[:end]
	}
	lines = slices.DeleteFunc(lines, func(l string) bool { return len(lines) > 1 && strings.HasPrefix(l, "SQLSTATE:") })
	if len(lines) <= 1 {
		return words.OneLine(strings.Join(lines, ""), 400)
	}
	return words.OneLine(strings.TrimSuffix(lines[0], "Traceback (most recent call last):"), 240) + " ... " + words.OneLine(lines[len(lines)-1], 240)
}
