package scenario

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/internal/yamlfile"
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
			r.Fail(n, "a scenario may submit at most %d applications", MaxApps)
		}
		if int64(e.At)+int64(e.Count-1)*int64(e.Every) > maxSeconds {
			r.Fail(n, "the last of these would be submitted after more than ten years")
		}
		if r.Err != nil {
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
		Name: m.Text("name"), User: m.Text("user"), Queue: m.Text("queue"), Origin: r.Origin(n),
		At: m.seconds("at", 0), Count: m.Number("count", 1, 1, MaxApps), Every: m.seconds("every", 0),
	}
	kinds := 0
	if m.Has("workflow") {
		kinds, e.Workflow = kinds+1, r.workflow(m)
	}
	if m.Has("app") {
		kinds, e.App = kinds+1, r.app(m.Values["app"], 0)
	}
	if m.Has("mapreduce") {
		kinds, e.MapReduce = kinds+1, r.mapReduce(m.Values["mapreduce"])
	}
	if kinds != 1 {
		r.Fail(n, "a workload entry needs exactly one of workflow, app and mapreduce")
	}
	for _, key := range []string{"properties", "concurrency", "actions"} {
		if m.Has(key) && e.Workflow == nil {
			r.Fail(m.Values[key], "%s: only an entry with a workflow takes this", key)
		}
	}
	return e
}

func (r *reader) workflow(m mapping) *Workflow {
	w := &Workflow{
		Path:        r.path(m.Values["workflow"], "workflow"),
		Concurrency: m.Number("concurrency", 0, 1, MaxApps),
		Properties:  map[string]string{},
	}
	for _, p := range r.Pairs(m.Values["properties"], "properties") {
		w.Properties[p.Key.Value] = r.Scalar(p.Value, p.Key.Value)
	}
	for _, p := range r.Pairs(m.Values["actions"], "actions") {
		am := r.mapping(p.Value, "an action", "duration", "containers", "submits")
		a := Action{
			Name: p.Key.Value, Origin: r.Origin(p.Key),
			Duration: am.seconds("duration", Unset), Containers: am.Number("containers", Unset, 0, MaxContainers),
		}
		if am.Has("submits") {
			a.Submits = new(am.Choice("submits", "true", "false") == "true")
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
		Name: m.Text("name"), User: m.Text("user"), Queue: m.Text("queue"), After: m.seconds("after", 0),
		AM: m.Size("am", "am-vcores"), Tasks: m.tasks("containers", 0),
		Priority: m.Number("priority", 0, math.MinInt32, math.MaxInt32), Label: m.Text("label"),
	}
	switch {
	case !m.Has("child"):
	case depth == maxChildren:
		r.Fail(n, "children may be nested at most %d deep", maxChildren)
	case m.Has("duration"):
		r.Fail(m.Values["duration"], "duration: a launcher lasts as long as its child, so give the child the duration")
	default:
		a.Child = r.app(m.Values["child"], depth+1)
	}
	return a
}

func (r *reader) mapReduce(n *yaml.Node) *MapReduce {
	m := r.mapping(n, "a mapreduce job", "am", "am-vcores", "maps", "reduces", "slowstart", "priority")
	if !m.Has("reduces") {
		m.Require("maps")
	}
	phase := func(key string) Tasks {
		if !m.Has(key) {
			return Tasks{}
		}
		return r.mapping(m.Values[key], key, "count", "memory", "vcores", "duration").tasks("count", 1)
	}
	return &MapReduce{
		AM: m.Size("am", "am-vcores"), Maps: phase("maps"), Reduces: phase("reduces"),
		Slowstart: yamlfile.Parsed(m.Mapping, "slowstart", Unset, parseFraction),
		Priority:  m.Number("priority", 0, math.MinInt32, math.MaxInt32),
	}
}

func (m mapping) tasks(countKey string, count int) Tasks {
	return Tasks{
		Count:    m.Number(countKey, count, 0, MaxContainers),
		Size:     m.Size("memory", "vcores"),
		Duration: m.seconds("duration", Unset),
	}
}

func parseFraction(s string) (float64, error) {
	if f, err := strconv.ParseFloat(s, 64); err == nil && f >= 0 && f <= 1 {
		return f, nil
	}
	return 0, errors.New(strconv.Quote(s) + " is not a fraction from 0 to 1, such as 0.8")
}
