package forms

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

var (
	// Apache's images take YARN-SITE.XML_yarn.scheduler.maximum-allocation-mb.
	apacheVariable = lazyregexp.New(`^((?i)[a-z-]+)\.(?i:xml)_(.+)$`)
	// Big Data Europe's take YARN_CONF_yarn_scheduler_maximum___allocation___mb.
	underscoredVariable = lazyregexp.New(`^(CORE|YARN|MAPRED|CAPACITY)(?:_SCHED|_SCHEDULER)?_CONF_([a-z].*)$`)
	underscoredFiles    = map[string]string{"CORE": "core-site", "YARN": "yarn-site", "MAPRED": "mapred-site", "CAPACITY": "capacity-scheduler"}
	underscores         = strings.NewReplacer("___", "-", "__", "_", "_", ".")
)

// setVariables adds the variables from which an image writes Hadoop's files.
func (c *Config) setVariables(variables []source.Value) {
	for _, v := range variables {
		if m := apacheVariable.FindStringSubmatch(v.Name); m != nil && slices.Contains(fileTypes, strings.ToLower(m[1])) {
			c.set(strings.ToLower(m[1]), m[2], v)
		} else if m := underscoredVariable.FindStringSubmatch(v.Name); m != nil {
			c.set(underscoredFiles[m[1]], underscores.Replace(m[2]), v)
		}
	}
}

// environment reads an environment file, or such variables anywhere in YAML.
func environment(d document) (configs []Config) {
	walk(d.root, "", func(v source.Value, owner string) bool {
		// A pod may have more of them from elsewhere.
		c := Config{Name: owner, Open: d.language != asLines}
		c.setVariables(entries(v))
		if len(c.Parts) > 0 {
			configs = append(configs, c)
		}
		return true
	})
	return configs
}

// compose reads the services of a Compose file. The cluster is what its
// ResourceManager has, with a NodeManager's own settings; if no service is named
// so, each is a cluster.
func compose(d document) (configs []Config) {
	if len(d.root.Members) == 0 {
		return nil
	}
	services := d.root.Members[0].Get("services").Members
	find := func(daemon string) int {
		return slices.IndexFunc(services, func(s source.Value) bool {
			words := s.Name + s.Get("image").Text + s.Get("command").Text
			for _, word := range s.Get("command").Members {
				words += word.Text
			}
			return strings.Contains(notLetter.ReplaceAllString(strings.ToLower(words), ""), daemon)
		})
	}
	manager, node := find("resourcemanager"), find("nodemanager")
	if manager < 0 {
		read := map[string]bool{}
		for _, s := range services {
			// Services that only name the same files have the same settings.
			var own Config
			if own.setVariables(entries(s.Get("environment"))); len(own.Parts) == 0 {
				names := strings.Join(envFiles(s), "\n")
				if read[names] {
					continue
				}
				read[names] = true
			}
			c := d.service(s)
			if !slices.ContainsFunc(configs, func(other Config) bool { return reflect.DeepEqual(other.Parts, c.Parts) }) {
				configs = append(configs, c)
			}
			if len(configs) > maxClusters+1 {
				break // Read refuses so many, even if one is of the services without settings.
			}
		}
		return configs
	}
	c := d.service(services[manager])
	if node >= 0 {
		own := d.service(services[node])
		for _, p := range own.Parts {
			for _, def := range p.Definitions {
				if strings.HasPrefix(def.Key, "yarn.nodemanager.") {
					c.define(p.Type, def)
				}
			}
		}
		c.Reads = append(c.Reads, own.Reads...)
	}
	return []Config{c}
}

func envFiles(service source.Value) (names []string) {
	for _, file := range append([]source.Value{service.Get("env_file")}, service.Get("env_file").Members...) {
		if name := cmp.Or(file.Text, file.Get("path").Text); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// service lays a service's variables over those of its files.
func (d document) service(s source.Value) Config {
	// One with no image of its own adds to a service of another file.
	adds := s.Get("extends").Shape != source.Null || s.Get("image").Shape == source.Null && s.Get("build").Shape == source.Null
	c := Config{Name: s.Name, Open: adds}
	for _, name := range envFiles(s) {
		path := filepath.Join(filepath.Dir(d.path), filepath.FromSlash(name))
		data, err := d.tree.Read(path)
		if err != nil {
			// Such a file is often kept out of the repository.
			c.Open = true
			continue
		}
		c.Reads = append(c.Reads, path)
		lines, err := parseLines(source.DecodeText(path, data))
		if err != nil {
			c.Open, c.Problems = true, append(c.Problems, source.Problem(path, data, err))
			continue
		}
		c.setVariables(lines.Members[0].Members)
	}
	c.setVariables(entries(s.Get("environment")))
	return c
}

// configMaps reads Kubernetes' ConfigMaps, and any other mapping of the names of
// Hadoop's files to their text. Neighbours that hold different files are one cluster.
func configMaps(d document) (configs []Config) {
	for _, doc := range d.root.Members {
		walk(doc, doc.Get("metadata").Get("name").Text, func(v source.Value, owner string) bool {
			c := Config{Name: owner}
			for _, m := range v.Members {
				fileType, isXML := strings.CutSuffix(m.Name, ".xml")
				// A value with no markup is the path of such a file.
				if isXML && slices.Contains(fileTypes, fileType) && strings.Contains(m.Text, "<") {
					c.embed(fileType, m.File())
				}
			}
			if len(c.Parts)+len(c.Problems) > 0 {
				configs = joined(configs, c, len(d.root.Members) > 1)
			}
			return true
		})
	}
	return configs
}

// joined adds c to the last of some clusters, if that may be and has none of its
// files, and else as one more.
func joined(configs []Config, c Config, may bool) []Config {
	if len(configs) == 0 || !may {
		return append(configs, c)
	}
	last := &configs[len(configs)-1]
	for _, p := range c.Parts {
		if slices.ContainsFunc(last.Parts, func(q Part) bool { return q.Type == p.Type }) {
			return append(configs, c)
		}
	}
	last.Parts, last.Problems, last.Open = append(last.Parts, c.Parts...), append(last.Problems, c.Problems...), last.Open || c.Open
	return configs
}
