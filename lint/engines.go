package lint

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/forms"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/input/yamlfile"
	"github.com/yarndoc/yarndoc/lint/internal/discover"
	"github.com/yarndoc/yarndoc/oozie"
)

// engines are in the order of their layers: Hive lays its file over Tez's.
var engines = []string{"flink", "tez", "hive"}

// loadEngines gives each cluster the defaults of its engines, and Spark's version.
// Found are the engines' files under lint.
func (v *survey) loadEngines(found []string) {
	near := v.engineFiles(v.outsideApps(found))
	for _, t := range v.targets {
		var settings []cluster.Setting
		for _, engine := range engines {
			if path := cmp.Or(besideCluster(t.Cluster, engine), near[engineOn{t, engine}]); path != "" {
				v.checked[path] = true
				settings = append(settings, v.readEngine(path)...)
			}
		}
		// Several files are alternatives, and nothing says which one an app gets.
		if len(t.SparkDefaults) == 1 {
			settings = append(settings, entriesOf(t.SparkDefaults[0])...)
		}
		if len(settings) > 0 {
			t.Cluster = t.Cluster.WithEngineSettings(settings)
		}
		if !t.Cluster.Spark().Known {
			t.Cluster = t.Cluster.WithSpark(v.detectSpark(t))
		}
	}
}

// outsideApps leaves out the files in or under an app's folder, which are that app's.
func (v *survey) outsideApps(paths []string) []string {
	appFolders := map[string]bool{}
	for _, t := range v.targets {
		for _, f := range t.Project.Files {
			appFolders[filepath.Dir(f.Path)] = true
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool {
		dir := filepath.Dir(path)
		for !appFolders[dir] && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		return appFolders[dir]
	})
}

// engineOn is an engine on one cluster.
type engineOn struct {
	target *target
	engine string
}

// engineFiles gives each engine the file that lies nearest to its cluster, or "" if several do.
func (v *survey) engineFiles(found []string) map[engineOn]string {
	near := map[engineOn]string{}
	for _, path := range found {
		engine := discover.EngineOf(path)
		for _, t := range nearestTargets(path, v.targets) {
			if _, several := near[engineOn{t, engine}]; several {
				near[engineOn{t, engine}] = ""
			} else {
				near[engineOn{t, engine}] = path
			}
		}
	}
	return near
}

// loadVendorsSpark takes Spark's defaults from the form that describes a cluster, as EMR's and Dataproc's can.
func (v *survey) loadVendorsSpark(t *target) {
	for _, f := range t.Cluster.Files() {
		if f.Kind != cluster.MixedFile || !f.Partial || f.Included {
			continue
		}
		// The cluster reports a file that cannot be read.
		data, _ := v.content(f.Path)
		configs, _ := forms.Read(f.Path, data, filetree.Reader{})
		i := slices.IndexFunc(configs, func(c forms.Config) bool { return c.Name == t.variant })
		if i >= 0 && len(configs[i].Spark) > 0 {
			t.SparkDefaults = append(t.SparkDefaults, &source.Properties{File: source.DecodeText(f.Path, data), Entries: configs[i].Spark})
		}
	}
}

// loadScript gives a script's calls of spark-submit to the clusters nearest to it.
// Most scripts have none, and are not among the files under lint.
func (v *survey) loadScript(path string) {
	data, err := v.content(path)
	if err != nil {
		v.report.Add(remark(finding.Origin{Source: finding.FromFile, File: path}, "this script was not searched for spark-submit: %v", err))
		return
	}
	if !bytes.Contains(data, []byte("-submit")) {
		return
	}
	calls := oozie.SparkCalls(path, data)
	if len(calls) == 0 {
		return
	}
	v.checked[path] = true
	for _, t := range nearestTargets(path, v.targets) {
		t.SparkCalls = append(t.SparkCalls, calls...)
	}
}

// besideCluster leaves out links, which may lead out of the given folders. One
// that stays inside is among the files that were found.
func besideCluster(c *cluster.Cluster, engine string) string {
	name := engine + "-site.xml"
	if engine == "flink" {
		name = "flink-conf.yaml"
	}
	for _, f := range slices.Backward(c.Files()) {
		if f.Kind != cluster.YarnSite && f.Kind != cluster.CapacityFile || f.Included {
			continue
		}
		path := filepath.Join(filepath.Dir(f.Path), name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

func (v *survey) readEngine(path string) []cluster.Setting {
	parse := v.siteSettings
	switch filepath.Base(path) {
	case "flink-conf.yaml":
		parse = flinkSettings
	case "config.yaml":
		parse = nestedSettings
	}
	data, err := v.content(path)
	var settings []cluster.Setting
	if err == nil {
		settings, err = parse(path, data)
	}
	if err != nil {
		v.report.Add(source.Problem(path, data, err))
	}
	return settings
}

func (v *survey) siteSettings(path string, data []byte) (settings []cluster.Setting, err error) {
	site, err := cluster.Load(cluster.Options{Paths: []string{path}, Contents: map[string][]byte{path: data}})
	if err != nil {
		return nil, err
	}
	for _, f := range site.Problems() {
		if f.Severity == finding.Error {
			v.report.Add(f)
		}
	}
	for _, key := range slices.Concat(site.Keys("hive."), site.Keys("tez.")) {
		s, _ := site.Get(key)
		settings = append(settings, s)
	}
	return settings, nil
}

// flinkSettings reads lines of "key: value", as Flink does with this file.
func flinkSettings(path string, data []byte) ([]cluster.Setting, error) {
	file, err := source.ParseProperties(path, data)
	if err != nil {
		return nil, err
	}
	settings := entriesOf(file)
	for i, s := range settings {
		settings[i].Value, _, _ = strings.Cut(s.Value, "#")
	}
	return settings, nil
}

// nestedSettings reads YAML in which a key may be split at any of its dots, as
// Flink does from 1.19.
func nestedSettings(path string, data []byte) (settings []cluster.Setting, err error) {
	var walk func(key string, n *yaml.Node)
	walk = func(key string, n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			at := yamlfile.Place(path, n)
			settings = append(settings, cluster.Setting{Key: key, Value: n.Value, Raw: n.Value, Origin: at, Unknown: hadoopconf.HasPlaceholder(n.Value)})
		}
		if n.Kind == yaml.MappingNode {
			for _, p := range yamlfile.Entries(n) {
				walk(strings.TrimPrefix(key+"."+p.Key.Value, "."), p.Value)
			}
		}
	}
	documents, err := yamlfile.Documents(source.DecodeText(path, data))
	for _, root := range documents {
		walk("", root)
	}
	return settings, err
}

func entriesOf(file *source.Properties) (settings []cluster.Setting) {
	for _, e := range file.Entries {
		settings = append(settings, cluster.Setting{Key: e.Key, Value: e.Value, Raw: e.Value, Origin: e.ValueOrigin, Unknown: hadoopconf.HasPlaceholder(e.Value)})
	}
	return settings
}
