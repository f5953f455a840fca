package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/source"
	"github.com/yarndoc/yarndoc/sim"
)

// Read reads a scenario file. Its error names the file, the line and the cause.
func Read(path string) (*Scenario, error) {
	data, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*Scenario, error) {
	dec := yaml.NewDecoder(strings.NewReader(source.DecodeText(path, data).Text))
	var doc, next yaml.Node
	if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: the file is empty; a scenario starts with `version: 1`", path)
	} else if err != nil {
		return nil, syntaxError(path, err)
	}
	r := &reader{file: path}
	if err := dec.Decode(&next); err == nil && !isNull(next.Content[0]) {
		r.fail(&next, "a second YAML document starts here; a file holds one scenario")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, syntaxError(path, err)
	}
	s := r.scenario(doc.Content[0])
	if r.err != nil {
		return nil, r.err
	}
	return s, nil
}

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(path string, err error) error {
	at, cause := finding.Origin{File: path}, err.Error()
	if m := yamlLine.FindStringSubmatch(cause); m != nil {
		at.Line, _ = strconv.Atoi(m[1]) // no line gives 0
		cause = cause[len(m[0]):]
	}
	if strings.Contains(cause, "cannot start any token") {
		cause += " (YAML is indented with spaces, not tabs)"
	}
	return fmt.Errorf("%s: not valid YAML: %s", at, cause)
}

func (r *reader) scenario(root *yaml.Node) *Scenario {
	// The version comes first: a later one may have keys that this one lacks.
	var version *yaml.Node
	for _, p := range r.pairs(root, "a scenario") {
		if p.key.Value == "version" {
			version = p.value
		}
	}
	if version != nil && version.Value != "1" {
		r.fail(version, "this yarndoc reads scenarios of version 1, not %q", version.Value)
	}
	m := r.mapping(root, "a scenario", "version", "hadoop", "oozie", "conf", "set", "nodes", "hdfs-paths", "workload", "events", "until")
	if version == nil {
		r.fail(root, "a scenario needs `version: 1`")
	}
	s := &Scenario{
		Hadoop:    parsed(m, "hadoop", cluster.Version{}, cluster.ParseHadoop),
		Oozie:     parsed(m, "oozie", cluster.Version{}, cluster.ParseOozie),
		Until:     m.seconds("until", 0),
		HDFSPaths: map[string]string{},
	}
	if m.has("until") && s.Until == 0 {
		r.fail(m.values["until"], "until: must be later than 0")
	}
	for _, n := range m.list("conf") {
		s.Conf = append(s.Conf, r.path(n, "conf"))
	}
	for _, p := range r.pairs(m.values["set"], "set") {
		s.Set = append(s.Set, cluster.Change{Key: p.key.Value, Value: r.scalar(p.value, p.key.Value)})
	}
	for _, p := range r.pairs(m.values["hdfs-paths"], "hdfs-paths") {
		s.HDFSPaths[p.key.Value] = r.path(p.value, p.key.Value)
	}
	if m.has("nodes") {
		s.Nodes = r.nodes(m.list("nodes"))
	}
	s.Workload = r.workload(m.list("workload"))
	if len(s.Workload) == 0 {
		r.fail(cmp.Or(m.values["workload"], root), "a scenario needs a workload with at least one entry")
	}
	for i, n := range m.list("events") {
		if i == MaxEvents {
			r.fail(n, "a scenario may have at most %d events", MaxEvents)
			break
		}
		s.Events = append(s.Events, r.event(n))
	}
	return s
}

func (r *reader) nodes(items []*yaml.Node) []cluster.NodeGroup {
	groups, total := []cluster.NodeGroup{}, 0
	for _, n := range items {
		var g cluster.NodeGroup
		if n.Kind == yaml.ScalarNode {
			var err error
			if g, err = cluster.ParseNodes(n.Value); err != nil {
				r.fail(n, "nodes: %v", err)
			}
		} else {
			m := r.mapping(n, "a group of nodes", "count", "memory", "vcores", "label")
			g = cluster.NodeGroup{Count: m.number("count", 1, 0, cluster.MaxNodes), Size: m.size("memory", "vcores"), Label: m.text("label")}
		}
		if total += g.Count; total > cluster.MaxNodes {
			r.fail(n, "a cluster may have at most %d nodes", cluster.MaxNodes)
		}
		g.Origin = r.origin(n)
		groups = append(groups, g)
	}
	return groups
}

func (r *reader) event(n *yaml.Node) Event {
	m := r.mapping(n, "an event", "at", "node", "state")
	m.require("at", "node", "state")
	state := m.choice("state", string(sim.Unhealthy), string(sim.Healthy), string(sim.Lost), string(sim.Joined))
	return Event{
		NodeEvent: sim.NodeEvent{At: m.seconds("at", 0), Node: m.number("node", 1, 1, cluster.MaxNodes), State: sim.NodeState(state)},
		Origin:    r.origin(cmp.Or(m.values["node"], n)),
	}
}
