package cluster

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/forms"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/input/memo"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// parse reads a file as one of the forms in which teams keep settings, or else
// as one of Hadoop's own.
func (t *tree) parse(path string, data []byte) *parsed {
	configs, err := forms.ReadFor(t.variant, path, data, filetree.Reader{Roots: t.roots, Content: t.content})
	if err != nil {
		// With no data, the fault is not put down to a template's marks.
		return &parsed{path: path, form: &forms.Config{}, err: err}
	}
	if len(configs) == 0 {
		return parse(path, data)
	}
	i := slices.IndexFunc(configs, func(c forms.Config) bool { return c.Name == t.variant })
	c := configs[max(i, 0)]
	if i < 0 && len(configs) > 1 {
		c.Problems = append(c.Problems, finding.New(hadoopconf.RuleUnread, finding.Warning, wholeFile(path),
			"this file describes %s, and only the first, %s, was read", words.Count(len(configs), "cluster"), c.Name).As(finding.GapMayHide))
	}
	return &parsed{path: path, data: data, form: &c, doc: c.Rendered}
}

// listReads enters the other files from which a form has values, and what is wrong in them.
func (s *site) listReads(f *input) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(f.form.Reads))) {
		s.files = append(s.files, File{Path: path, Kind: f.kind, Included: true})
	}
	s.problems = append(s.problems, f.form.Problems...)
}

// addForm adds each of Hadoop's files that a form holds, in Hadoop's order.
func (s *site) addForm(f *input) {
	if !s.list(f, f.err, f.form.Open) {
		return
	}
	s.open, s.partial = s.open || f.form.Open, s.partial || f.form.Open
	s.piece = s.piece || f.form.Open && !f.form.Whole && f.form.SetsQueues()
	before := len(s.definitions)
	for _, kind := range loadOrder {
		for _, part := range f.form.Parts {
			if part.Type == string(kind) || part.Type == "" && kind == MixedFile {
				s.addPart(f, kind, part)
			}
		}
	}
	s.noteTemplate(f.unknownAmong(s.definitions[before:]))
}

func (s *site) addPart(f *input, kind FileKind, part forms.Part) {
	switch {
	case part.XML == nil:
		s.add(f, kind, part.Definitions)
	case kind == FairFile:
		s.addAllocations(&input{parsed: &parsed{path: f.path, doc: part.XML}, kind: kind})
	default:
		content := s.release.ReadXML(part.XML, forms.NoIncludes)
		s.problems = slices.Concat(s.problems, content.Problems, content.Slips)
		s.has[kind], s.hidden[kind] = true, s.hidden[kind] || content.Incomplete
		s.add(f, kind, content.Definitions)
	}
}

const (
	minimumPrefix = "yarn.scheduler.minimum-allocation-"
	maximumPrefix = "yarn.scheduler.maximum-allocation-"
)

// AssumingDefaults returns a copy in which Hadoop's defaults stand in for the
// scheduler's settings that a vendor's form lacks, and that are otherwise
// Unknown. It returns c itself if the files lie over no unseen defaults.
func (c *Cluster) AssumingDefaults() *Cluster {
	if !c.site.open || c.onDefaults {
		return c
	}
	return memo.Get(c, func() *Cluster {
		next := c.copy()
		next.onDefaults = true
		return next
	})
}

// vendorMaySet reports whether unseen defaults may have a key of YARN's. They
// can have none of a queue that only the user knows of.
func (s *site) vendorMaySet(key string) bool {
	// Vendors give the bounds by their usual keys, and not by these rarer ones.
	otherSpelling := strings.HasPrefix(key, hadoopconf.ResourceTypesKey+".")
	if !s.open || !strings.HasPrefix(key, "yarn.") || otherSpelling {
		return false
	}
	below, isQueues := strings.CutPrefix(key, hadoopconf.CapacityPrefix+"root.")
	queue, _, isChilds := strings.Cut(below, ".")
	return !isQueues || !isChilds || queue == "default" || queue == hadoopconf.LabelsName
}

// vendorSets reports whether Hadoop's default cannot even stand in for a key that
// the files lack. Vendors size the nodes and the jobs, and ship a queue.
func (s *site) vendorSets(key string) bool {
	if s.piece && shapesQueues(key) {
		return true
	}
	if _, shipped := hadoopconf.ShippedQueues[key]; shipped {
		_, hasQueues := s.views[capacityView].Lookup(hadoopconf.RootQueuesKey)
		return hasQueues && key == hadoopconf.ShippedShareKey
	}
	for _, prefix := range []string{minimumPrefix, maximumPrefix} {
		if resource, ok := strings.CutPrefix(key, prefix); ok {
			return s.bound(minimumPrefix+resource) > s.bound(maximumPrefix+resource)
		}
	}
	home := homeKind(key)
	return home == MapredSite || home == CoreSite || strings.HasPrefix(key, "yarn.nodemanager.") || key == "yarn.application.classpath"
}

// shapesQueues reports whether a key lists queues, or gives one its share.
func shapesQueues(key string) bool {
	below, isQueues := strings.CutPrefix(key, hadoopconf.CapacityPrefix+"root.")
	if !isQueues || strings.Contains(below, hadoopconf.LabelsName) {
		return false
	}
	name := words.AfterLastDot(below)
	return key == hadoopconf.RootQueuesKey || name != below && name == words.AfterLastDot(hadoopconf.ShippedShareKey)
}

// bound is a bound on allocations as the files have it, or else Hadoop.
func (s *site) bound(key string) int64 {
	def, set := s.views[daemonView].Lookup(key)
	if !set {
		def.Value, _ = s.release.Default(key)
	}
	n, _ := hadoopconf.ParseInt(def.Value, 32) // A bad value has its own finding.
	return n
}

// unknownAmong returns the places of the values that a template decides.
func (p *parsed) unknownAmong(defs []Definition) (places []finding.Origin) {
	for _, d := range defs {
		// One that differs between hosts has a note of its own.
		if d.Unknown && (p.form == nil || !p.form.Varies(d.Key)) {
			places = append(places, d.Origin)
		}
	}
	return places
}
