package forms

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/ansible"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/releases"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

var xmlTemplate = lazyregexp.New(`(?i)\.xml(\.j2|\.jinja2?)?$`)

// rendered reads a template of an Ansible role: each inventory is a cluster.
func rendered(only, path string, data []byte, tree filetree.Reader) (configs []Config, err error) {
	f := source.Decode(path, data)
	clusters, err := ansible.Render(f, tree, only)
	if err != nil {
		return nil, err
	}
	for _, from := range clusters {
		c := Config{Name: from.Inventory, Problems: slices.Clone(from.Problems)}
		var docs []*source.Document
		for _, host := range from.Hosts {
			doc, err := source.Parse(host.File)
			switch {
			case err != nil && host.Whole:
				return nil, err
			case err != nil:
				return nil, notXMLYet(path, err)
			}
			docs, c.Reads = append(docs, doc), append(c.Reads, slices.Sorted(maps.Keys(host.Sources))...)
		}
		c.Reads = slices.DeleteFunc(c.Reads, func(read string) bool { return read == path })
		c.Rendered, c.varying = docs[0], varying(docs, from.ManagerFirst)
		c.noteVarying()
		configs = append(configs, c)
	}
	return configs, nil
}

// notXMLYet makes a gap of a fault that may come of what could not be rendered.
func notXMLYet(path string, err error) error {
	fault := source.Problem(path, nil, err)
	at := finding.Origin{Source: finding.FromFile, File: fault.File, Line: fault.Line, Column: fault.Column}
	return &source.Error{Origin: at, Unsupported: true, Cause: "as far as this template can be rendered without a host, it is not XML (" + fault.Message + ")"}
}

// varying lists, as unknown, the settings in which the other hosts differ from
// the first. If that is the ResourceManager's, it settles the keys that it alone reads.
func varying(hosts []*source.Document, managerFirst bool) map[string]hadoopconf.Definition {
	read := func(doc *source.Document) map[string]hadoopconf.Definition {
		defs := map[string]hadoopconf.Definition{}
		for _, d := range hadoopconf.Release(releases.Newest).ReadXML(doc, NoIncludes).Definitions {
			defs[d.Key] = d
		}
		return defs
	}
	first, differing := read(hosts[0]), map[string]hadoopconf.Definition{}
	for _, doc := range hosts[1:] {
		other := read(doc)
		for _, d := range slices.Concat(slices.Collect(maps.Values(other)), slices.Collect(maps.Values(first))) {
			settled := managerFirst && (strings.HasPrefix(d.Key, "yarn.scheduler.") || strings.HasPrefix(d.Key, "yarn.resourcemanager."))
			if first[d.Key].Value != other[d.Key].Value && !settled {
				d.Unknown = true
				differing[d.Key] = d
			}
		}
	}
	return differing
}

// Settle makes unknown the definitions of a Rendered file that vary from host to
// host, and adds those that only other hosts have.
func (c *Config) Settle(defs []hadoopconf.Definition) []hadoopconf.Definition {
	others := maps.Clone(c.varying)
	for i, d := range defs {
		if c.Varies(d.Key) {
			defs[i].Unknown = true
			delete(others, d.Key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(others)) {
		defs = append(defs, others[key])
	}
	return defs
}
