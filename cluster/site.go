package cluster

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/hadoopconf"
)

type view int

const (
	daemonView view = iota
	capacityView
	clientView
	oozieView
	viewCount
)

type inputs struct{ files map[string][]byte }

func readInputs(o Options) (*inputs, error) {
	in := &inputs{map[string][]byte{}}
	for _, p := range o.Paths {
		if _, err := os.Stat(p); err != nil {
			return nil, err
		}
		names, _ := filepath.Glob(filepath.Join(p, "*.xml"))
		for _, name := range append(names, p) {
			if data, err := os.ReadFile(name); err == nil {
				in.files[name] = data
			}
		}
	}
	maps.Copy(in.files, o.Files)
	return in, nil
}

func (in *inputs) detectHadoop() Release {
	return Release{hadoopLines[len(hadoopLines)-1], finding.Origin{Source: finding.Assumed, Note: "the newest, by default"}, false}
}

func (in *inputs) detectOozie() Release {
	return Release{oozieLines[len(oozieLines)-1], finding.Origin{Source: finding.Assumed, Note: "the newest, by default"}, false}
}

type site struct {
	dialect     hadoopconf.Dialect
	views       [viewCount]hadoopconf.Layers
	files       []File
	problems    []finding.Finding
	allocations *Element
}

func (s *site) canonical(key string) string          { return key }
func (s *site) hides(view, string) bool              { return false }
func (s *site) actionConf(string) *hadoopconf.Layers { return &hadoopconf.Layers{} }

func newSite(in *inputs, _ Release) *site {
	s := &site{}
	add := func(defs ...hadoopconf.Definition) {
		for v := range s.views {
			s.views[v].Add(defs)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.files)) {
		doc := etree.NewDocument()
		at := finding.Origin{Source: finding.FromFile, File: name, Line: 1, Column: 1}
		if err := doc.ReadFromBytes(in.files[name]); err != nil || doc.Root() == nil {
			s.problems = append(s.problems, finding.New("malformed-file", finding.Error, at, "not XML"))
			continue
		}
		s.files = append(s.files, File{Path: name, Kind: FileKind(strings.TrimSuffix(filepath.Base(name), ".xml"))})
		if doc.Root().Tag == "allocations" {
			s.allocations = plain(doc.Root(), at)
		}
		for _, p := range doc.Root().SelectElements("property") {
			if n, v := p.SelectElement("name"), p.SelectElement("value"); n != nil && v != nil {
				add(hadoopconf.Definition{Key: strings.TrimSpace(n.Text()), Value: v.Text(), Origin: at})
			}
		}
	}
	if _, ok := s.views[capacityView].Lookup(capacityPrefix + "root.queues"); !ok {
		for key, value := range shippedQueues {
			if _, ok := s.views[capacityView].Lookup(key); !ok {
				add(hadoopconf.Definition{Key: key, Value: value, Origin: finding.Origin{Source: finding.Assumed, Note: "Hadoop's shipped capacity-scheduler.xml"}})
			}
		}
	}
	return s
}

func plain(e *etree.Element, at finding.Origin) *Element {
	out := &Element{Name: e.Tag, Text: strings.TrimSpace(e.Text()), Attrs: map[string]string{}, Origin: at}
	for _, a := range e.Attr {
		out.Attrs[a.Key] = a.Value
	}
	for _, child := range e.ChildElements() {
		out.Children = append(out.Children, plain(child, at))
	}
	return out
}
