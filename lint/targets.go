package lint

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/lint/internal/check"
	"github.com/yarndoc/yarndoc/lint/internal/discover"
	"github.com/yarndoc/yarndoc/oozie"
)

// target is a cluster with the paths that it was loaded from.
type target struct {
	check.Target
	// outcome is set once the target has been checked.
	outcome check.Outcome
	env     string
	conf    []string
	// dir is the folder in which it was found, if it was not given.
	dir string
	// absDir is dir as an absolute path.
	absDir string
	// variant tells it from the other clusters that its files describe.
	variant string
	// borrowed is true for the machine's configuration, which is not under lint.
	borrowed bool
	// liveHadoop and liveOozie are true for a version that the running cluster gave.
	liveHadoop, liveOozie bool
	// liveSettings is true if the queues are the running cluster's.
	liveSettings bool
}

// targetsOf returns the clusters of an environment, each with its apps.
func (s *setup) targetsOf(e project.Environment, apps *oozie.Project, found []discover.Folder) ([]*target, error) {
	var targets []*target
	var failed error
	add := func(in discover.Folder, conf ...string) *target {
		o, dir := e.Cluster, in.Dir
		o.Paths, o.Variant = conf, cmp.Or(in.Variant, o.Variant)
		c, err := s.load(o)
		unnamed := "Hadoop's defaults"
		live := err == nil && s.Running != nil && !check.QueuesKnown(c)
		if live {
			o.Set, unnamed = slices.Concat(s.Running.Set, o.Set), "as it runs"
			c, err = s.load(o)
		}
		failed = cmp.Or(failed, err)
		t := &target{Target: check.Target{Cluster: c, Project: apps, Runs: e.Runs}, env: e.Name, conf: conf, dir: dir, variant: in.Variant, liveSettings: live}
		t.Name, t.absDir = e.Name, filetree.Abs(dir)
		if e.Name == "" || dir != "" {
			t.Name = strings.TrimSpace(e.Name + " " + cmp.Or(in.Name(), strings.Join(conf, " + "), unnamed))
		}
		if r, none := s.Running, (cluster.Version{}); r != nil {
			t.liveHadoop, t.liveOozie = r.Hadoop != none && s.Cluster.Hadoop == none, r.Oozie != none && s.Cluster.Oozie == none
		}
		if r, none := s.OozieServer, (cluster.Version{}); r != nil && r.Oozie != none {
			t.liveOozie = s.Cluster.Oozie == none
		}
		targets = append(targets, t)
		return t
	}
	servers := serversAmong(found)
	switch hosts := hostsAmong(found); {
	case len(e.Cluster.Paths) > 0 || len(e.Cluster.Files) > 0:
		add(discover.Folder{}, e.Cluster.Paths...)
	case len(hosts) > 0:
		for _, f := range hosts {
			add(f, slices.Concat(serverOf(f, servers), f.Paths())...)
		}
	case s.Running == nil && isFolder(s.FallbackConf):
		add(discover.Folder{}, append([]string{s.FallbackConf}, serverOf(discover.Folder{}, servers)...)...).borrowed = true
	default:
		add(discover.Folder{}, serverOf(discover.Folder{}, servers)...)
	}
	if failed != nil {
		return nil, failed
	}
	s.assign(e, apps, targets)
	return targets, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// hostsAmong picks the folders on whose clusters apps are checked. A client's
// files do only if there is nothing better.
func hostsAmong(found []discover.Folder) []discover.Folder {
	// A file of another form is often for a test cluster, so Hadoop's own come first.
	if own := slices.DeleteFunc(slices.Clone(found), func(f discover.Folder) bool { return f.Form }); len(own) < len(found) {
		if hosts := hostsAmong(own); len(hosts) > 0 {
			return hosts
		}
	}
	without := func(kinds ...cluster.FileKind) []discover.Folder {
		return slices.DeleteFunc(slices.Clone(found), func(f discover.Folder) bool { return f.Only(kinds...) })
	}
	if hosts := without(cluster.CoreSite, cluster.OozieSiteFile, cluster.MapredSite); len(hosts) > 0 {
		return hosts
	}
	return slices.DeleteFunc(without(cluster.CoreSite), isServer)
}

func isServer(f discover.Folder) bool {
	return f.Only(cluster.CoreSite, cluster.OozieSiteFile) && !f.Only(cluster.CoreSite)
}

// server is a folder of an Oozie server's configuration.
type server struct {
	absDir string
	paths  []string
}

func serversAmong(found []discover.Folder) (servers []server) {
	for _, f := range found {
		if isServer(f) {
			servers = append(servers, server{filetree.Abs(f.Dir), f.Paths()})
		}
	}
	return servers
}

// serverOf returns the Oozie server's configuration for a cluster that has
// none, if one folder of it is nearer than any other.
func serverOf(host discover.Folder, servers []server) []string {
	if slices.ContainsFunc(host.Files, func(f cluster.File) bool { return f.Kind == cluster.OozieSiteFile }) {
		return nil
	}
	if host.Dir != "" {
		servers = nearest(host.Dir, servers, func(s server) string { return s.absDir })
	}
	if len(servers) != 1 {
		return nil
	}
	return servers[0].paths
}

// nearest returns the items whose folders share the deepest folder with path.
// It is asked for every file of a repository, so it only compares text.
func nearest[T any](path string, items []T, absDir func(T) string) (near []T) {
	for dir := filetree.Abs(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, item := range items {
			if rest, ok := strings.CutPrefix(absDir(item), dir); ok && (rest == "" || rest[0] == filepath.Separator) {
				near = append(near, item)
			}
		}
		if len(near) > 0 {
			return near
		}
	}
	return items
}

func nearestTargets(path string, targets []*target) []*target {
	if len(targets) < 2 {
		return targets
	}
	return nearest(path, targets, func(t *target) string { return t.absDir })
}

// assign gives each cluster its apps. In a tree of several projects, an app is
// not checked on a cluster that other apps lie nearer to.
func (s *setup) assign(e project.Environment, all *oozie.Project, targets []*target) {
	near, claimed := map[string][]*target{}, map[*target]bool{}
	for _, f := range all.Files {
		near[f.Path] = nearestTargets(f.Path, targets)
		for _, t := range near[f.Path] {
			claimed[t] = true
		}
	}
	submitter := func(app *oozie.App) string { return cmp.Or(app.Bundle, app.Coordinator, app.Workflow) }
	apps := slices.DeleteFunc(slices.Clone(all.Apps), func(app *oozie.App) bool {
		return s.skips(submitter(app)) || app.Properties != "" && s.skips(app.Properties)
	})
	for _, t := range targets {
		t.Foreign = func(path string) bool {
			own, isDefinition := near[path]
			if !isDefinition {
				return false
			}
			ofOtherTarget := claimed[t] && !slices.Contains(own, t)
			return ofOtherTarget || !e.Apps.Empty() && !e.Apps.Match(path)
		}
		for _, app := range apps {
			if !t.Foreign(submitter(app)) || e.Apps.Match(app.Properties) {
				t.Apps = append(t.Apps, app)
			}
		}
	}
}

// bystanders are the clusters of the configuration that was found and that no
// target loaded. They are checked with no apps.
func (s *setup) bystanders(found []discover.Folder, targets []*target) ([]*target, error) {
	loaded := map[string]bool{}
	note := func(c *cluster.Cluster) {
		for _, f := range c.Files() {
			loaded[filetree.Abs(f.Path)] = true
		}
	}
	for _, t := range targets {
		note(t.Cluster)
	}
	var elsewhere []string // The environments that were not picked are not checked.
	for _, e := range s.project.Environments {
		if len(s.Environments) > 0 && !slices.Contains(s.Environments, e.Name) {
			elsewhere = append(elsewhere, e.Cluster.Paths...)
		}
	}
	var others []*target
	add := func(in discover.Folder, conf []string) error {
		o := cluster.Options{Paths: conf, Variant: in.Variant, Hadoop: s.Cluster.Hadoop, Oozie: s.Cluster.Oozie, Vendor: s.Cluster.Vendor}
		if len(s.envs) == 1 {
			o.Hadoop, o.Oozie, o.Vendor = s.envs[0].Cluster.Hadoop, s.envs[0].Cluster.Oozie, s.envs[0].Cluster.Vendor
		}
		c, err := s.load(o)
		if err == nil {
			note(c)
			others = append(others, &target{Target: check.Target{Cluster: c, Name: in.Name(), Project: &oozie.Project{}}, conf: conf, dir: in.Dir, variant: in.Variant})
		}
		return err
	}
	for _, f := range found {
		isLoaded := func(file cluster.File) bool { return loaded[filetree.Abs(file.Path)] || under(file.Path, elsewhere...) }
		isTarget := slices.ContainsFunc(targets, func(t *target) bool { return t.dir == f.Dir && t.variant == f.Variant })
		otherVariant := f.Variant != "" && !isTarget && !under(f.Dir, elsewhere...)
		if otherVariant || !slices.ContainsFunc(f.Files, isLoaded) {
			if err := add(f, f.Paths()); err != nil {
				return nil, err
			}
		}
		// What the folder's cluster left out is an alternative to the file of its kind.
		for _, file := range f.Files {
			if isLoaded(file) {
				continue
			}
			var conf []string
			for _, other := range f.Files {
				if other.Kind != file.Kind && filepath.Base(other.Path) == string(other.Kind)+".xml" {
					conf = append(conf, other.Path)
				}
			}
			if err := add(discover.Folder{Dir: file.Path}, append(conf, file.Path)); err != nil {
				return nil, err
			}
		}
	}
	return others, nil
}

// describe says what the cluster was taken to be.
func (t *target) describe() Cluster {
	c, scheduler := t.Cluster, t.Cluster.Scheduler()
	release := func(r cluster.Release, live bool) Basis {
		if live {
			r.Origin.Note = "from the running cluster"
		}
		return Basis{r.String(), cmp.Or(r.Origin.Note, r.Origin.String()), r.Known}
	}
	d := Cluster{
		Name: t.Name, Conf: append([]string{}, t.conf...), Hadoop: release(c.Hadoop(), t.liveHadoop), Oozie: release(c.Oozie(), t.liveOozie),
		Scheduler: Basis{string(scheduler.Kind), scheduler.Origin.String(), check.QueuesKnown(c)},
		Size:      Basis{"unknown", "give it with --nodes", false},
	}
	if spark := c.Spark(); spark.Version != (cluster.Version{}) {
		d.Spark = release(spark, false)
	}
	if scheduler.Unknown {
		d.Scheduler.Value, d.Scheduler.Why = "unknown", "the files do not settle its class"
	}
	if groups := c.Nodes(); len(groups) > 0 {
		nodes, total := c.Size()
		d.Size = Basis{Why: groups[0].Origin.String(), Known: true}
		for _, g := range groups {
			if g.Origin.Source == finding.Assumed {
				d.Size = Basis{Why: g.Origin.String()}
			}
		}
		d.Size.Value = fmt.Sprintf("%s, %v", words.Count(nodes, "node"), total)
	}
	return d
}
