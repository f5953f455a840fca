// Package mrjob finds what made a MapReduce job slow or wasteful. It covers
// Dr. Elephant's checks, but grades each by its share of the run.
package mrjob

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/engine/mapreduce/jhist"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
)

// Job is a history, arranged for the checks.
type Job struct {
	history       *jhist.Job
	conf          Conf
	maps, reduces *phase
	// Start is when the first AM started, and End when the history ends.
	Start, End time.Time
}

// phase is the maps or the reducers.
type phase struct {
	kind jhist.Kind
	// noun is for prose, and key for the names of settings.
	noun, key string
	role      settings.Role
	// attempts are all that had a container, and tasks those whose output counted.
	attempts, tasks []*attempt
	totals          jhist.Counters
	// sizeMB is 0 if it is not known.
	sizeMB, cores float64
	end           time.Time
	// longest is the most work of one task, whose failed attempts come one after another.
	longest float64
}

type attempt struct {
	*jhist.Attempt
	// from is when it could get on with its work: for a reducer, once the maps had ended.
	from, to time.Time
}

func (a *attempt) held() float64 { return a.to.Sub(a.Start).Seconds() }
func (a *attempt) work() float64 { return a.to.Sub(a.from).Seconds() }

func (a *attempt) count(name string) int64 {
	n, _ := a.Counters.Get(jhist.TaskCounters, name)
	return n
}

// New arranges a history. The configuration may be nil.
func New(h *jhist.Job, conf Conf) *Job {
	j := &Job{history: h, conf: conf, Start: cmp.Or(h.Launched, h.Submitted), End: jhist.Later(h.Finished, h.Last)}
	if len(h.AMs) > 0 && !h.AMs[0].Start.IsZero() {
		j.Start = h.AMs[0].Start
	}
	j.maps = j.newPhase(&phase{kind: jhist.Map, noun: "map", key: "map", role: settings.Map, totals: h.MapCounters}, time.Time{})
	mapsEnd := j.maps.end
	if len(j.maps.tasks) < h.Maps {
		mapsEnd = j.End
	}
	j.reduces = j.newPhase(&phase{kind: jhist.Reduce, noun: "reducer", key: "reduce", role: settings.Reduce, totals: h.ReduceCounters}, mapsEnd)
	return j
}

// Conf is nil for a nil Job, which is one whose history was not read.
func (j *Job) Conf() Conf {
	if j == nil {
		return nil
	}
	return j.conf
}

func (j *Job) newPhase(p *phase, ready time.Time) *phase {
	for _, t := range j.history.Tasks {
		var failed, last float64
		for _, a := range t.Attempts {
			if t.Kind != p.kind || a.Start.IsZero() {
				continue
			}
			to := jhist.Later(a.Start, cmp.Or(a.Finish, j.End))
			one := &attempt{a, jhist.Earlier(jhist.Later(a.Start, ready), to), to}
			p.attempts = append(p.attempts, one)
			if a == t.Successful() {
				p.tasks, p.end = append(p.tasks, one), jhist.Later(p.end, to)
			}
			if a.State == jhist.Failed {
				failed += one.work()
			} else if a.State == jhist.Succeeded || j.history.State != jhist.Succeeded {
				last = max(last, one.work())
			}
		}
		p.longest = max(p.longest, failed+last)
	}
	// The job's counters give the containers' size even with no configuration.
	counter := func(name string) float64 {
		n, _ := j.history.Counters.Get(jhist.JobCounters, name+"MILLIS_"+string(p.kind)+"S")
		return float64(n)
	}
	p.sizeMB, p.cores = j.conf.number(p.role.MB.Key, 0), numberOf(j.conf, p.role.VCores)
	if millis := counter(""); millis > 0 && counter("MB_") > 0 {
		p.sizeMB, p.cores = counter("MB_")/millis, max(counter("VCORES_")/millis, 1)
	}
	if j.history.Uber {
		p.sizeMB = j.conf.number(settings.AMMB.Key, 0)
	}
	return p
}

func (p *phase) setting(name string) string { return "mapreduce." + p.key + "." + name }

func (j *Job) phases() []*phase { return []*phase{j.maps, j.reduces} }

func sum(attempts []*attempt, of func(*attempt) float64) (total float64) {
	for _, a := range attempts {
		total += of(a)
	}
	return total
}

func workMillis(a *attempt) int64 { return a.to.Sub(a.from).Milliseconds() }

// total sums a counter over the tasks. JobHistory gives only such sums.
func (p *phase) total(of func(jhist.Counters) (int64, bool)) (total int64, found bool) {
	for _, a := range p.tasks {
		n, ok := of(a.Counters)
		total, found = total+n, found || ok
	}
	if found {
		return total, true
	}
	return of(p.totals)
}

func counter(name string) func(jhist.Counters) (int64, bool) {
	return func(c jhist.Counters) (int64, bool) { return c.Get(jhist.TaskCounters, name) }
}

func (p *phase) count(name string) float64 {
	n, _ := p.total(counter(name))
	return float64(n)
}

// stored sums the bytes on every file system but the local one, which has the
// spills. What the input or output format counted stands in where there is no other.
func stored(name string) func(jhist.Counters) (int64, bool) {
	return func(counters jhist.Counters) (int64, bool) {
		var remote, format int64
		for _, c := range counters {
			if c.Group == jhist.FileSystemCounters && strings.HasSuffix(c.Name, "_"+name) && c.Name != "FILE_"+name {
				remote += c.Value
			} else if c.Name == name && strings.HasSuffix(c.Group, "FormatCounter") {
				format += c.Value
			}
		}
		return cmp.Or(remote, format), len(counters) > 0
	}
}

// input reads the counters for a task's data.
func (p *phase) input(c jhist.Counters) (int64, bool) {
	if p.kind == jhist.Map {
		return stored("BYTES_READ")(c)
	}
	return c.Get(jhist.TaskCounters, "REDUCE_SHUFFLE_BYTES")
}

func (p *phase) bytes(a *attempt) int64 {
	n, _ := p.input(a.Counters)
	return n
}

func (p *phase) records(a *attempt) int64 { return a.count(string(p.kind) + "_INPUT_RECORDS") }

// counted reports whether each task has counters of its own.
func (p *phase) counted() bool {
	return slices.ContainsFunc(p.tasks, func(a *attempt) bool { return len(a.Counters) > 0 })
}

// busy is the time in which any of its tasks was at work.
func (p *phase) busy() float64 {
	spans := make([]measure.Span, len(p.tasks))
	for i, a := range p.tasks {
		spans[i] = measure.Span{From: a.from.UnixMilli(), To: a.to.UnixMilli()}
	}
	return measure.Covered(spans)
}

func (j *Job) seconds() float64 { return max(j.End.Sub(j.Start).Seconds(), 0) }

// delay is the cost of ending so many seconds late.
func (j *Job) delay(seconds float64) measure.Cost {
	return measure.Delay(seconds, j.seconds())
}

// slowdown is the cost of task time that is lost evenly over a phase.
func (j *Job) slowdown(p *phase, lost float64) measure.Cost {
	return j.delay(p.busy() * min(lost/max(sum(p.tasks, (*attempt).work), 1e-3), 1))
}

// occupancy is the cost of holding a phase's containers so long for nothing.
func (j *Job) occupancy(p *phase, seconds float64) measure.Cost {
	cost := measure.Cost{CoreSeconds: seconds * p.cores, MBSeconds: seconds * p.sizeMB}
	if held := j.maps.heldSeconds()*j.maps.cores + j.reduces.heldSeconds()*j.reduces.cores; held > 0 {
		cost.Share = cost.CoreSeconds / held
	}
	return cost
}

func (p *phase) heldSeconds() float64 { return sum(p.attempts, (*attempt).held) }

// Findings applies every check to a job that succeeded: the tasks of any other
// are no fair sample. In a job that looped, what the reducers lost is the loop's cost.
func (j *Job) Findings(t measure.Thresholds, looped bool) (found []measure.Finding) {
	if j.history.State != jhist.Succeeded {
		return nil
	}
	for _, p := range j.phases() {
		if len(p.tasks) == 0 {
			continue
		}
		c := &checker{Job: j, phase: p, Thresholds: t}
		s := p.spread(t)
		c.outliers(s)
		c.gc(s)
		c.memory()
		c.shortTasks()
		c.longTasks()
		c.speculation()
		c.retries()
		if p.kind == jhist.Map {
			c.speed()
			c.spill()
		} else {
			c.shuffle()
		}
		if p.kind != jhist.Map && !looped {
			c.earlyReducers()
		}
		found = append(found, c.found...)
	}
	if query := j.conf.query(); query != "" && len(found) > 0 {
		worst := 0
		for i, f := range found {
			if f.Cost.Share > found[worst].Cost.Share {
				worst = i
			}
		}
		found[worst].Notes = append(found[worst].Notes, queryNote+query)
	}
	return append(found, measure.Free(j.cache(t)...)...)
}

const queryNote = "The job is part of this Hive statement: "

// checker gathers the findings of one phase.
type checker struct {
	*Job
	*phase
	measure.Thresholds
	found []measure.Finding
}

// add drops what cost nothing, which Grade would take for a finding with no cost.
func (c *checker) add(f finding.Finding, cost measure.Cost, facts []finding.Fact, fixes ...finding.Fix) {
	if cost.Share <= 0 {
		return
	}
	f.Facts, f.Fixes = facts, append(f.Fixes, fixes...)
	c.found = append(c.found, measure.Finding{Finding: f, Cost: cost, Keep: f.Severity == finding.Info, Stage: c.title()})
}

var nowhere finding.Origin
