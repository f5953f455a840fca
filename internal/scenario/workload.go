package scenario

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"
)

func (r *reader) workload(items []*yaml.Node) []Entry {
	var entries []Entry
	total := 0
	for i, n := range items {
		e := r.entry(n)
		if e.Name == "" && e.Workflow == nil {
			e.Name = fmt.Sprintf("app%d", i+1)
		}
		if total += e.Count; total > MaxApps {
			r.fail(n, "a scenario may submit at most %d applications", MaxApps)
		}
		if int64(e.At)+int64(e.Count-1)*int64(e.Every) > maxSeconds {
			r.fail(n, "the last of these would be submitted after more than ten years")
		}
		if r.err != nil {
			break
		}
		entries = append(entries, e)
	}
	return entries
}

func (r *reader) entry(n *yaml.Node) Entry {
	m := r.mapping(n, "a workload entry", "name", "at", "user", "queue", "count", "every",
		"workflow", "app", "mapreduce", "properties", "concurrency", "actions")
	e := Entry{
		Name: m.text("name"), User: m.text("user"), Queue: m.text("queue"), Origin: r.origin(n),
		At: m.seconds("at", 0), Count: m.number("count", 1, 1, MaxApps), Every: m.seconds("every", 0),
	}
	kinds := 0
	if m.has("workflow") {
		kinds, e.Workflow = kinds+1, r.workflow(m)
	}
	if m.has("app") {
		kinds, e.App = kinds+1, r.app(m.values["app"], 0)
	}
	if m.has("mapreduce") {
		kinds, e.MapReduce = kinds+1, r.mapReduce(m.values["mapreduce"])
	}
	if kinds != 1 {
		r.fail(n, "a workload entry needs exactly one of workflow, app and mapreduce")
	}
	for _, key := range []string{"properties", "concurrency", "actions"} {
		if m.has(key) && e.Workflow == nil {
			r.fail(m.values[key], "%s: only an entry with a workflow takes this", key)
		}
	}
	return e
}

func (r *reader) workflow(m mapping) *Workflow {
	w := &Workflow{
		Path:        r.path(m.values["workflow"], "workflow"),
		Concurrency: m.number("concurrency", 0, 1, MaxApps),
		Properties:  map[string]string{},
	}
	for _, p := range r.pairs(m.values["properties"], "properties") {
		w.Properties[p.key.Value] = r.scalar(p.value, p.key.Value)
	}
	for _, p := range r.pairs(m.values["actions"], "actions") {
		am := r.mapping(p.value, "an action", "duration", "containers", "submits")
		a := Action{
			Name: p.key.Value, Origin: r.origin(p.key),
			Duration: am.seconds("duration", Unset), Containers: am.number("containers", Unset, 0, MaxContainers),
		}
		if am.has("submits") {
			a.Submits = new(am.choice("submits", "true", "false") == "true")
		}
		w.Actions = append(w.Actions, a)
	}
	return w
}

func (r *reader) app(n *yaml.Node, depth int) *App {
	what, keys := "an app", []string{"am", "am-vcores", "containers", "memory", "vcores", "duration", "priority", "label", "child"}
	if depth > 0 {
		what, keys = "a child", append(keys, "name", "user", "queue", "after")
	}
	m := r.mapping(n, what, keys...)
	a := &App{
		Name: m.text("name"), User: m.text("user"), Queue: m.text("queue"), After: m.seconds("after", 0),
		AM: m.size("am", "am-vcores"), Tasks: m.tasks("containers", 0),
		Priority: m.number("priority", 0, math.MinInt32, math.MaxInt32), Label: m.text("label"),
	}
	switch {
	case !m.has("child"):
	case depth == maxChildren:
		r.fail(n, "children may be nested at most %d deep", maxChildren)
	case m.has("duration"):
		r.fail(m.values["duration"], "duration: a launcher lasts as long as its child, so give the child the duration")
	default:
		a.Child = r.app(m.values["child"], depth+1)
	}
	return a
}

func (r *reader) mapReduce(n *yaml.Node) *MapReduce {
	m := r.mapping(n, "a mapreduce job", "am", "am-vcores", "maps", "reduces", "slowstart", "priority")
	if !m.has("reduces") {
		m.require("maps")
	}
	phase := func(key string) Tasks {
		if !m.has(key) {
			return Tasks{}
		}
		return r.mapping(m.values[key], key, "count", "memory", "vcores", "duration").tasks("count", 1)
	}
	return &MapReduce{
		AM: m.size("am", "am-vcores"), Maps: phase("maps"), Reduces: phase("reduces"),
		Slowstart: parsed(m, "slowstart", Unset, parseFraction),
		Priority:  m.number("priority", 0, math.MinInt32, math.MaxInt32),
	}
}

func (m mapping) tasks(countKey string, count int) Tasks {
	return Tasks{
		Count:    m.number(countKey, count, 0, MaxContainers),
		Size:     m.size("memory", "vcores"),
		Duration: m.seconds("duration", Unset),
	}
}

func parseFraction(s string) (float64, error) {
	if f, err := strconv.ParseFloat(s, 64); err == nil && f >= 0 && f <= 1 {
		return f, nil
	}
	return 0, errors.New(strconv.Quote(s) + " is not a fraction from 0 to 1, such as 0.8")
}
