// Package forms reads a cluster's settings from the forms in which teams keep
// them, where that is not Hadoop's own XML. Each value keeps the place that a
// person would edit.
package forms

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/releases"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// Config is the configuration of one cluster.
type Config struct {
	// Name tells it from the others of its file.
	Name  string
	Parts []Part
	// Rendered is set, with no Parts, for a template of one of Hadoop's own files.
	Rendered *source.Document
	// varying has the settings that differ from host to host.
	varying map[string]hadoopconf.Definition
	// Open is true if it lies over settings that cannot be seen, such as a
	// vendor's defaults, so that what it lacks is unknown.
	Open bool
	// Whole is true for an Open one that has only a vendor's defaults under it.
	// Any other may be one piece of several, and lack settings of its own queues.
	Whole bool
	// Spark is what it writes to spark-defaults.conf. A value that is not known is a placeholder.
	Spark []source.Property
	// Stack is the distribution that it names, such as "CDH-5.11".
	Stack hadoopconf.Definition
	// Reads are the other files from which it has values.
	Reads    []string
	Problems []finding.Finding
}

// Part is what a form says of one of Hadoop's files.
type Part struct {
	// Type is that file's name without ".xml", or "" if the form does not say.
	Type        string
	Definitions []hadoopconf.Definition
	// XML, if set, is the whole file, and there are no Definitions.
	XML *source.Document
	// index has the place of each key among the Definitions.
	index map[string]int
}

// A form finds the clusters that a document describes in its way.
type form func(d document) []Config

// all are the forms. The first that finds a cluster has the document.
var all = []form{emr, dataproc, cloudera, blueprint, configMaps, compose, environment, dictionaries}

// document is a parsed file.
type document struct {
	path     string
	language *language
	// root is a list of the file's documents.
	root source.Value
	tree filetree.Reader
}

// Read returns the clusters that a file describes, or none if it is of no form.
// Its error is a *source.Error, for a malformed file that holds YARN's settings.
func Read(path string, data []byte, tree filetree.Reader) ([]Config, error) {
	return ReadFor("", path, data, tree)
}

// ReadFor is Read for those who want the cluster of one name. If the file has
// that, the others may be left out.
func ReadFor(name, path string, data []byte, tree filetree.Reader) ([]Config, error) {
	if xmlTemplate.MatchString(path) {
		return rendered(name, path, data, tree)
	}
	f := source.DecodeText(path, data)
	s := languageOf(f)
	if s == nil {
		return nil, nil
	}
	root, err := s.parse(f)
	switch {
	case err == nil:
	case !s.holds.MatchString(f.Text):
		return nil, nil
	case s == asYAML && isTemplate(f), s == asBlueprint && hadoopconf.HasPlaceholder(f.Text):
		return []Config{{Open: true, Problems: problemsOf(f, err)}}, nil
	default:
		return nil, err
	}
	for _, read := range all {
		if configs := slices.DeleteFunc(read(document{path, s, root, tree}), Config.aside); len(configs) > 0 {
			if err := checkClusters(f, len(configs)); err != nil {
				return nil, err
			}
			return named(configs), nil
		}
	}
	return nil, nil
}

// named gives each of several clusters a name of its own.
func named(configs []Config) []Config {
	if len(configs) == 1 {
		configs[0].Name = ""
		return configs
	}
	count := map[string]int{}
	for i := range configs {
		name := cmp.Or(configs[i].Name, "cluster")
		count[name]++
		if count[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, count[name])
		}
		configs[i].Name = name
	}
	return configs
}

// schedulingKey is a setting of YARN's daemons.
var schedulingKey = lazyregexp.New(`^yarn\.(resourcemanager|nodemanager|scheduler)\.`)

// aside reports whether it says nothing about YARN but where to find it, as a
// client's settings do.
func (c Config) aside() bool {
	return len(c.Problems) == 0 && !slices.ContainsFunc(c.Parts, func(p Part) bool {
		return p.XML != nil && p.Type != "core-site" || slices.ContainsFunc(p.Definitions, func(d hadoopconf.Definition) bool {
			locates := strings.Contains(d.Key, "address") || strings.Contains(d.Key, "hostname")
			onlyAnAddress := locates && p.Type == ""
			return schedulingKey.MatchString(d.Key) && !onlyAnAddress
		})
	})
}

// set adds a setting to one of Hadoop's files. As in a dictionary, it takes the
// place of an earlier one of its key.
func (c *Config) set(fileType, key string, v source.Value) {
	if v.Shape == source.Null {
		return
	}
	if hadoopconf.HasPlaceholder(key) {
		c.Open, c.Whole = true, false
		return
	}
	c.define(fileType, definition(key, v))
}

func (c *Config) setSpark(key string, v source.Value) {
	d := definition(key, v)
	c.Spark = append(c.Spark, source.Property{Key: d.Key, Value: d.Value, Origin: d.KeyOrigin, ValueOrigin: d.Origin})
}

func definition(key string, v source.Value) hadoopconf.Definition {
	d := hadoopconf.Definition{Key: hadoopconf.Trim(key), Value: v.Text, Origin: v.At, KeyOrigin: v.NameAt}
	if v.Shape != source.Scalar {
		d.Value = placeholder
	}
	// The tool that holds the form may fill in a ${}, before Hadoop can.
	d.Unknown = hadoopconf.Templated(key, d.Value) || toolVariable.MatchString(d.Value)
	return d
}

var toolVariable = lazyregexp.New(`\$[{(A-Za-z_]`)

func (c *Config) define(fileType string, d hadoopconf.Definition) {
	i := slices.IndexFunc(c.Parts, func(p Part) bool { return p.Type == fileType && p.XML == nil })
	if i < 0 {
		i, c.Parts = len(c.Parts), append(c.Parts, Part{Type: fileType})
	}
	p := &c.Parts[i]
	if at, seen := p.index[d.Key]; seen {
		p.Definitions[at] = d
		return
	}
	if p.index == nil {
		p.index = map[string]int{}
	}
	p.index[d.Key], p.Definitions = len(p.Definitions), append(p.Definitions, d)
}

// SetsQueues reports whether it has a setting of one of the Capacity Scheduler's queues.
func (c *Config) SetsQueues() bool {
	return slices.ContainsFunc(c.Parts, func(p Part) bool {
		return slices.ContainsFunc(p.Definitions, func(d hadoopconf.Definition) bool {
			return strings.HasPrefix(d.Key, hadoopconf.CapacityPrefix+"root.")
		})
	})
}

// Varies reports whether a key is unknown because hosts differ in it.
func (c *Config) Varies(key string) bool {
	_, varies := c.varying[key]
	return varies
}

// noteVarying says once which settings were passed over because hosts differ in them.
func (c *Config) noteVarying() {
	keys := slices.Sorted(maps.Keys(c.varying))
	if len(keys) > 0 {
		c.Problems = append(c.Problems, finding.New(hadoopconf.RuleUnread, finding.Info, c.varying[keys[0]].Origin,
			"hosts differ in %s, which was therefore not checked", words.Some(keys, 2)).As(finding.GapMinor))
	}
}

// placeholder stands for a value that a tool has yet to work out.
const placeholder = "((computed))"

// fileTypes are Hadoop's files that bear on scheduling.
var fileTypes = []string{"core-site", "mapred-site", "yarn-site", "resource-types", "capacity-scheduler", "fair-scheduler", "oozie-site"}

var notLetter = lazyregexp.New(`[^a-z]`)

// typeNamed returns the file that a name such as yarn_site, yarnSite or
// hadoop_yarn_site_conf stands for, or "".
func typeNamed(name string) string {
	letters := notLetter.ReplaceAllString(strings.ToLower(name), "")
	for _, fileType := range fileTypes {
		if strings.Contains(letters, strings.ReplaceAll(fileType, "-", "")) {
			return fileType
		}
	}
	return ""
}

// walk visits a value and, where visit returns true, its members. Owner is the
// nearest name that tells the value from others like it.
func walk(v source.Value, owner string, visit func(v source.Value, owner string) bool) {
	if !visit(v, owner) {
		return
	}
	if v.Name != "" && !slices.Contains(commonNames, strings.ToLower(v.Name)) {
		owner = v.Name
	}
	for _, m := range v.Members {
		walk(m, owner, visit)
	}
}

// commonNames are the fields that lie between a resource and its settings.
var commonNames = strings.Fields("properties configurations config cluster_config software_config softwareconfig spec template containers")

// problemsOf reports a text inside a form that cannot be parsed. If it is a
// template, that may be why, and it is no fault.
func problemsOf(f *source.File, err error) []finding.Finding {
	mark := strings.Index(f.Text, placeholder)
	if t, ok := source.FindTemplate(f.Text); ok {
		mark = t.Span.Start
	}
	if mark >= 0 {
		return []finding.Finding{finding.New(source.RuleUnrendered, finding.Info, f.Origin(mark),
			"this text is an unrendered template, so it was not checked")}
	}
	return []finding.Finding{source.Problem(f.Path, nil, err)}
}

// embed adds a whole file of Hadoop's that a value holds.
func (c *Config) embed(fileType string, f *source.File) {
	doc, err := source.Parse(f)
	if err != nil {
		c.Open, c.Problems = true, append(c.Problems, problemsOf(f, err)...)
		return
	}
	c.Parts = append(c.Parts, Part{Type: fileType, XML: doc})
}

var errNoIncludes = errors.New("yarndoc follows no include from inside another file")

// NoIncludes is the hadoopconf.Opener for the XML of a Part.
func NoIncludes(string, string) (*source.Document, error) { return nil, errNoIncludes }

// Written returns the setting of a key whose value starts at a place, if the
// file is of a form and has one.
func Written(path string, data []byte, key string, at finding.Origin) (hadoopconf.Definition, bool) {
	configs, _ := Read(path, data, filetree.Reader{})
	for _, c := range configs {
		for _, p := range c.Parts {
			if p.XML != nil {
				p.Definitions = hadoopconf.Release(releases.Newest).ReadXML(p.XML, NoIncludes).Definitions
			}
			for _, d := range p.Definitions {
				if d.Key == key && !d.Unknown && (at.Line == 0 || at.Line == d.Origin.Line || at.Line == d.KeyOrigin.Line) {
					return d, true
				}
			}
		}
	}
	return hadoopconf.Definition{}, false
}
