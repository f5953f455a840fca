package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/input/yamlfile"
	"github.com/yarndoc/yarndoc/sim"
)

// Read reads a scenario file. Its error names the file, the line and the cause.
func Read(path string) (*Scenario, error) {
	data, err := source.Head(path, maxFileSize+1)
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: a scenario may be at most %d MiB", path, maxFileSize>>20)
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*Scenario, error) {
	if s, err := parseInPieces(path, data); !errors.Is(err, yamlfile.ErrWhole) {
		return s, err
	}
	r, root, err := yamlfile.Open(path, data, "a scenario")
	if err != nil {
		return nil, err
	}
	return read(r, root, nil)
}

// parseInPieces saves time and memory on a long workload.
func parseInPieces(path string, data []byte) (*Scenario, error) {
	r, root, entries, err := yamlfile.OpenLong(path, data, "workload", MaxApps)
	if excess, ok := errors.AsType[yamlfile.TooManyItems](err); ok {
		return nil, fmt.Errorf("%s:%d: "+tooManyApps, path, excess.Line, MaxApps)
	} else if err != nil {
		return nil, err
	}
	return read(r, root, entries)
}

func read(r *yamlfile.Reader, root *yaml.Node, entries iter.Seq[*yaml.Node]) (*Scenario, error) {
	s := (&reader{Reader: r}).scenario(root, entries)
	if r.Err != nil {
		return nil, r.Err
	}
	return s, nil
}

// scenario takes the workload's entries from the root, unless they are given.
func (r *reader) scenario(root *yaml.Node, entries iter.Seq[*yaml.Node]) *Scenario {
	// The version comes first: a later one may have keys that this one lacks.
	var version *yaml.Node
	for _, p := range r.Pairs(root, "a scenario") {
		if p.Key.Value == "version" {
			version = p.Value
		}
		if p.Key.Value == "takenAt" {
			r.Fail(p.Key, "this is a snapshot, not a scenario; give it with --snapshot")
		}
	}
	if version != nil && version.Value != "1" {
		r.Fail(version, "this yarndoc reads scenarios of version 1, not %q", version.Value)
	}
	m := r.mapping(root, "a scenario", "")
	if version == nil {
		r.Fail(root, "a scenario needs `version: 1`")
	}
	s := &Scenario{
		Hadoop:    yamlfile.Parsed(m.Mapping, "hadoop", cluster.Version{}, cluster.ParseHadoop),
		Oozie:     yamlfile.Parsed(m.Mapping, "oozie", cluster.Version{}, cluster.ParseOozie),
		Until:     m.seconds("until", 0),
		Seed:      m.Number("seed", 0, 0, math.MaxInt32),
		Settings:  r.changes(m, "settings"),
		Set:       r.changes(m, "set"),
		HDFSPaths: map[string]string{},
	}
	if m.Has("until") && s.Until == 0 {
		r.Fail(m.Values["until"], "until: must be later than 0")
	}
	for _, n := range m.List("conf") {
		s.Conf = append(s.Conf, r.path(n, "conf"))
	}
	for _, p := range r.Pairs(m.Values["hdfs-paths"], "hdfs-paths") {
		s.HDFSPaths[p.Key.Value] = r.path(p.Value, p.Key.Value)
	}
	if m.Has("nodes") {
		s.Nodes = project.ReadNodes(r.Reader, m.List("nodes"))
	}
	if entries == nil {
		entries = slices.Values(m.List("workload"))
	}
	s.Workload = r.workload(entries)
	if len(s.Workload) == 0 {
		r.Fail(cmp.Or(m.Values["workload"], root), "a scenario needs a workload with at least one entry")
	}
	for i, n := range m.List("events") {
		if i == MaxEvents {
			r.Fail(n, "a scenario may have at most %d events", MaxEvents)
			break
		}
		s.Events = append(s.Events, r.event(n))
	}
	for _, n := range m.List("gaps") {
		gap := r.mapping(n, "a gap", "gap")
		gap.Require("missing")
		s.Gaps = append(s.Gaps, Gap{Missing: gap.Text("missing"), Remedy: gap.Text("remedy"), Origin: r.Origin(n)})
	}
	s.Random = r.random
	return s
}

func (r *reader) event(n *yaml.Node) Event {
	m := r.mapping(n, "an event", "event")
	m.Require("at", "node", "state")
	state := m.Choice("state", string(sim.Unhealthy), string(sim.Healthy), string(sim.Lost), string(sim.Joined))
	return Event{
		NodeEvent: sim.NodeEvent{At: m.seconds("at", 0), Node: m.Number("node", 1, 1, cluster.MaxNodes), State: sim.NodeState(state)},
		Origin:    r.Origin(cmp.Or(m.Values["node"], n)),
	}
}
