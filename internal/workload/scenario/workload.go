package scenario

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/input/yamlfile"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

const tooManyApps = "a scenario may submit at most %d applications"

func (r *reader) workload(items iter.Seq[*yaml.Node]) []Entry {
	var entries []Entry
	total, named := 0, map[string]bool{}
	for n := range items {
		e := r.entry(n, named)
		if e.Name == "" && e.Workflow == nil {
			e.Name = fmt.Sprintf("app%d", len(entries)+1)
		}
		total += e.Count
		if total > MaxApps {
			r.Fail(n, tooManyApps, MaxApps)
		}
		if r.Err != nil {
			break
		}
		entries, named[e.Name] = append(entries, e), true
	}
	return entries
}

func (r *reader) entry(n *yaml.Node, earlier map[string]bool) Entry {
	m := r.mapping(n, "a workload entry", "entry")
	e := Entry{
		Name: m.Text("name"), User: m.Text("user"), Queue: m.Text("queue"), Origin: r.Origin(n),
		Group: m.Text("part-of"), Groups: r.texts(m, "groups"), Estimated: r.texts(m, "estimated"), After: r.texts(m, "after"),
		At: r.times(m, "at"), Count: m.Number("count", 1, 1, MaxApps), Every: r.duration(m, "every"),
		Concurrency: m.Number("concurrency", 0, 1, MaxApps),
		Delay:       m.seconds("delay", 0), Deadline: m.seconds("deadline", 0), Actual: r.actual(m),
	}
	if len(e.At) > 1 {
		e.Count = len(e.At)
		r.refuse(m, "an entry whose `at` is a list has one submission for each time", "count", "every")
	}
	if e.Count > 1 || m.Has("workflow") {
		r.refuse(m, "only an entry of one application takes this", "actual")
	}
	if m.Has("deadline") && e.Deadline == 0 {
		r.Fail(m.Values["deadline"], "deadline: must be later than 0")
	}
	if !m.Has("after") {
		r.refuse(m, "only an entry with `after` takes this", "delay")
	}
	for _, name := range e.After {
		if r.Err == nil && (name == "" || !earlier[name]) {
			r.Fail(m.Values["after"], "after: no entry above this one is named %q%s", name, words.Hint(name, slices.Sorted(maps.Keys(earlier))))
		}
	}
	kinds := 0
	if m.Has("workflow") {
		kinds, e.Workflow = kinds+1, r.workflow(m)
	} else {
		r.refuse(m, "only an entry with a workflow takes this", "coordinator", "properties", "actions")
	}
	if m.Has("app") {
		kinds, e.App = kinds+1, r.app(r.mapping(m.Values["app"], "an app", "app"), 0)
	}
	if m.Has("mapreduce") {
		kinds, e.App = kinds+1, r.mapReduce(m.Values["mapreduce"])
	}
	if kinds != 1 {
		r.Fail(n, "a workload entry needs exactly one of workflow, app and mapreduce")
	}
	return e
}

func (r *reader) actual(of mapping) *Actual {
	n := of.Values["actual"]
	if n == nil {
		return nil
	}
	m := r.mapping(n, "actual", "actual")
	m.Require("submit")
	a := &Actual{Submit: m.seconds("submit", 0), Start: m.seconds("start", Unset), Finish: m.seconds("finish", Unset)}
	if a.Start != Unset && a.Start < a.Submit || a.Finish != Unset && a.Finish < max(a.Submit, a.Start) {
		r.Fail(n, "actual: submit, start and finish must be in that order")
	}
	return a
}

func (r *reader) workflow(m mapping) *Workflow {
	w := &Workflow{
		Path:        r.path(m.Values["workflow"], "workflow"),
		Coordinator: m.Text("coordinator"), Properties: r.dictionary(m, "properties"),
	}
	for _, p := range r.Pairs(m.Values["actions"], "actions") {
		am := r.mapping(p.Value, "an action", "action")
		a := Action{
			Name: p.Key.Value, Origin: r.Origin(p.Key),
			Duration: r.duration(am, "duration"), Containers: am.Number("containers", Unset, 0, MaxContainers),
		}
		if am.Has("submits") {
			a.Submits = new(am.Flag("submits"))
		}
		w.Actions = append(w.Actions, a)
	}
	return w
}

func (r *reader) app(m mapping, depth int) *App {
	a := &App{
		AM: project.ReadSize(m.Mapping, "am", "am-vcores", "am-resources"), Tasks: r.tasks(m, "containers", 0),
		Priority: m.priority(), Label: m.Text("label"),
		Lasts: m.seconds("lasts", 0), Startup: m.seconds("startup", 0), Shutdown: m.seconds("shutdown", 0),
	}
	a.Standing = m.Has("standing") && m.Flag("standing")
	if a.Standing {
		r.refuse(m, "a standing app only holds its containers, for the whole run", "duration", "child", "shutdown")
	} else {
		r.refuse(m, "only a standing app takes this", "lasts")
	}
	if m.Has("dynamic") {
		a.Dynamic = r.dynamic(m.Values["dynamic"])
		r.refuse(m, "the stages of a dynamic app settle this", "containers", "duration", "child")
	}
	if n := m.Values["child"]; n != nil && depth == maxChildren {
		r.Fail(n, "children may be nested at most %d deep", maxChildren)
	} else if n != nil {
		r.refuse(m, "a launcher lasts as long as its child, so give the child the duration", "duration", "shutdown")
		a.Child = r.child(n, depth+1)
	}
	return a
}

func (r *reader) child(n *yaml.Node, depth int) *Child {
	m := r.mapping(n, "a child", "child")
	c := &Child{
		Name: m.Text("name"), User: m.Text("user"), Queue: m.Text("queue"),
		After: m.seconds("after", 0), Detach: m.Flag("detach"), Actual: r.actual(m),
	}
	if m.Has("mapreduce") {
		r.refuse(m, "a MapReduce child has this under `mapreduce`", keys()["app"]...)
		c.App = r.mapReduce(m.Values["mapreduce"])
	} else {
		c.App = r.app(m, depth)
	}
	return c
}

// Spark's defaults for schedulerBacklogTimeout and executorIdleTimeout.
const (
	DefaultBacklog = 1
	DefaultIdle    = 60
)

func (r *reader) dynamic(n *yaml.Node) *Dynamic {
	m := r.mapping(n, "dynamic", "dynamic")
	d := &Dynamic{
		Min: m.Number("min", 0, 0, MaxContainers), Initial: m.Number("initial", 0, 0, MaxContainers),
		Max:     m.Number("max", 0, 1, MaxContainers),
		Backlog: m.seconds("backlog", DefaultBacklog), Idle: m.seconds("idle", DefaultIdle),
		Slots: m.Number("slots", 0, 1, MaxContainers), AtOnce: m.Flag("at-once"),
		Launch: m.seconds("launch", 0), Patience: m.seconds("patience", 0),
	}
	if d.Max > 0 && d.Max < max(d.Min, d.Initial) {
		r.Fail(m.Values["max"], "max: %d is below min or initial", d.Max)
	}
	for i, item := range m.List("stages") {
		d.Stages = append(d.Stages, r.stage(item, i))
	}
	if len(d.Stages) == 0 {
		r.Fail(n, "dynamic needs at least one of `stages`")
	}
	return d
}

// stage reads a stage that has some earlier ones before it.
func (r *reader) stage(n *yaml.Node, earlier int) Stage {
	m := r.mapping(n, "a stage", "stage")
	s := Stage{
		Count: m.Number("tasks", 0, 1, MaxContainers), Duration: r.duration(m, "duration"),
		Longest: m.seconds("longest", 0), Pause: m.seconds("pause", 0),
	}
	if s.Pause == 0 || m.Has("tasks") || m.Has("duration") || m.Has("longest") {
		m.Require("tasks", "duration")
	}
	for _, text := range r.texts(m, "after") {
		before, err := strconv.Atoi(text)
		if err != nil || before < 0 || before > earlier {
			r.Fail(m.Values["after"], "after: %q is not the number of an earlier stage, counting from 1, or 0 for none", text)
		}
		s.After = append(s.After, before)
	}
	return s
}

func (r *reader) mapReduce(n *yaml.Node) *App {
	m := r.mapping(n, "a mapreduce job", "mapreduce")
	if !m.Has("reduces") {
		m.Require("maps")
	}
	phase := func(key string) Tasks {
		if !m.Has(key) {
			return Tasks{}
		}
		return r.tasks(r.mapping(m.Values[key], key, "tasks"), "count", 1)
	}
	return &App{
		AM: project.ReadSize(m.Mapping, "am", "am-vcores", "am-resources"), Priority: m.priority(),
		Startup: m.seconds("startup", 0), Shutdown: m.seconds("shutdown", 0),
		MapReduce: &MapReduce{
			Maps: phase("maps"), Reduces: phase("reduces"), Set: r.dictionary(m, "set"),
			Slowstart: yamlfile.Parsed(m.Mapping, "slowstart", nil, parseFraction),
		},
	}
}

func (r *reader) tasks(m mapping, countKey string, count int) Tasks {
	return Tasks{
		Count:    m.Number(countKey, count, 0, MaxContainers),
		Size:     project.ReadSize(m.Mapping, "memory", "vcores", "resources"),
		Duration: r.duration(m, "duration"),
	}
}

func (m mapping) priority() int { return m.Number("priority", 0, math.MinInt32, math.MaxInt32) }

func parseFraction(s string) (*float64, error) {
	if f, err := strconv.ParseFloat(s, 64); err == nil && f >= 0 && f <= 1 {
		return &f, nil
	}
	return nil, errors.New(strconv.Quote(s) + " is not a fraction from 0 to 1, such as 0.8")
}
