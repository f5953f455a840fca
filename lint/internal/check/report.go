package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/memo"
	"github.com/yarndoc/yarndoc/internal/parallel"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/oozie"
)

// Report gathers what the rules find, place by place. Only once some places
// have been silenced does it merge the rest, so that one cause is one finding
// however many actions, apps or clusters share it. The zero value is empty.
type Report struct {
	// References are those of the apps that were checked.
	References []oozie.Reference

	groups []*group
}

// Part is a cause at one place on one cluster.
type Part struct {
	finding.Finding
	// Cluster is the target's name; it is empty for what holds on any cluster.
	Cluster string

	index int
}

// group is the parts that a rule reported in one call.
type group struct {
	cause string
	parts []Part
	// build makes one finding of the parts that are left, given their indexes.
	build func(kept []int) finding.Finding
	// apart is true if build shares nothing with the others, and may run beside them.
	apart bool
}

// Add records a finding about a file, whatever the cluster.
func (r *Report) Add(f finding.Finding) {
	r.add(fmt.Sprint(f.File, f.Line, f.Column, f.Message), "", f)
}

// AddShared records a finding that is merged with the others of its rule and cause.
func (r *Report) AddShared(cause string, f finding.Finding) { r.add(cause, "", f) }

// Revise changes what was reported, in each call whose parts are all picked.
// With a cause, they become one finding.
func (r *Report) Revise(picks func(Part) bool, cause string, change func(*finding.Finding)) {
	for _, g := range r.groups {
		if len(g.parts) == 0 || slices.ContainsFunc(g.parts, func(p Part) bool { return !picks(p) }) {
			continue
		}
		for i := range g.parts {
			change(&g.parts[i].Finding)
		}
		build := g.build
		g.cause, g.build = cmp.Or(cause, g.cause), func(kept []int) finding.Finding {
			f := build(kept)
			change(&f)
			return f
		}
	}
}

func (r *Report) add(cause, cluster string, f finding.Finding) {
	r.addAll(cause, cluster, []finding.Finding{f}, func([]int) finding.Finding { return f })
}

func (r *Report) addAll(cause, cluster string, parts []finding.Finding, build func([]int) finding.Finding) {
	g := &group{cause: cause, build: build}
	for i, f := range parts {
		g.parts = append(g.parts, Part{weighed(f), cluster, i})
	}
	r.groups = append(r.groups, g)
}

// addApart records a finding whose completion takes long, and may run beside others'.
func (r *Report) addApart(cause, cluster string, f finding.Finding, complete func() finding.Finding) {
	r.addAll(cause, cluster, []finding.Finding{f}, func([]int) finding.Finding { return complete() })
	r.groups[len(r.groups)-1].apart = true
}

// Parts lists the parts that are left.
func (r *Report) Parts() []Part {
	count := 0
	for _, g := range r.groups {
		count += len(g.parts)
	}
	all := make([]Part, 0, count)
	for _, g := range r.groups {
		all = append(all, g.parts...)
	}
	return all
}

// Drop removes some parts, visiting them in the order of Parts. It returns how
// many findings are gone altogether.
func (r *Report) Drop(drop func(Part) bool) int {
	before := r.count()
	for _, g := range r.groups {
		g.parts = slices.DeleteFunc(g.parts, drop)
	}
	return before - r.count()
}

func (r *Report) count() int {
	causes := map[[2]string]bool{}
	for _, g := range r.groups {
		if len(g.parts) > 0 {
			causes[[2]string{g.parts[0].Rule, g.cause}] = true
		}
	}
	return len(causes)
}

func (g *group) finding() finding.Finding {
	kept := make([]int, len(g.parts))
	for i, part := range g.parts {
		kept[i] = part.index
	}
	return weighed(g.build(kept))
}

// Findings merges the parts. With several clusters, each finding names its own.
func (r *Report) Findings(nameClusters bool) []finding.Finding {
	var merged []*entry
	index := map[[2]string]*entry{}
	left := slices.DeleteFunc(slices.Clone(r.groups), func(g *group) bool { return len(g.parts) == 0 })
	built := make([]finding.Finding, len(left))
	parallel.For(len(left), func(i int) {
		if left[i].apart {
			built[i] = left[i].finding()
		}
	})
	for i, g := range left {
		f := built[i]
		if !g.apart {
			f = g.finding()
		}
		key := [2]string{f.Rule, g.cause}
		if index[key] == nil {
			index[key] = &entry{Finding: f, edits: map[string][]finding.Edit{}}
			merged = append(merged, index[key])
		}
		index[key].merge(f, g.parts[0].Cluster)
	}
	merged = acrossClusters(merged)
	all := make([]finding.Finding, len(merged))
	for i, e := range merged {
		all[i] = e.finish(nameClusters)
	}
	return all
}

// acrossClusters makes one of the entries of several clusters that say the same.
// Their facts may come from different files, of which the first's are shown.
func acrossClusters(entries []*entry) []*entry {
	var kept []*entry
	for _, same := range groupBy(entries, (*entry).wording) {
		first := same[0]
		kept = append(kept, first)
		for _, e := range same[1:] {
			if len(e.clusters) == 0 || slices.ContainsFunc(e.clusters, func(name string) bool { return slices.Contains(first.clusters, name) }) {
				kept = append(kept, e)
				continue
			}
			first.clusters, first.places = append(first.clusters, e.clusters...), append(first.places, e.places...)
			for summary, edits := range e.edits {
				first.edits[summary] = append(first.edits[summary], edits...)
			}
		}
	}
	return kept
}

// wording is all that a reader sees of an entry, but for the origins of its facts.
func (e *entry) wording() string {
	parts := append([]string{e.Rule, string(e.Severity), fmt.Sprint(e.File, e.Line, e.Column), e.Message}, e.Notes...)
	for _, fact := range e.Facts {
		parts = append(parts, fact.Label, fact.Value)
	}
	for _, fix := range e.Fixes {
		parts = append(parts, fix.Summary, fix.Result)
	}
	return strings.Join(parts, "\x00")
}

type entry struct {
	finding.Finding
	clusters []string
	places   []finding.Origin
	// edits are those of every place, by the summary of their fix.
	edits map[string][]finding.Edit
}

func (e *entry) merge(f finding.Finding, cluster string) {
	if !e.Severity.AtLeast(f.Severity) {
		e.Finding, e.clusters = f, nil
	}
	e.places = append(e.places, place(f))
	for _, at := range f.Related {
		e.places = append(e.places, placeOnly(at))
	}
	if cluster != "" && f.Severity == e.Severity && !slices.Contains(e.clusters, cluster) {
		e.clusters = append(e.clusters, cluster)
	}
	for _, fix := range f.Fixes {
		e.edits[fix.Summary] = append(e.edits[fix.Summary], fix.Edits...)
	}
}

func (e *entry) finish(nameClusters bool) finding.Finding {
	f := e.Finding
	slices.SortFunc(e.places, comparePlaces)
	f.Related = slices.DeleteFunc(slices.Compact(e.places), func(at finding.Origin) bool { return at.File == "" || at == place(f) })
	if nameClusters && len(e.clusters) > 0 {
		f.Notes = append(slices.Clip(f.Notes), "Cluster: "+words.Some(e.clusters, 3)+".")
	}
	// The finding's own line is shown above its facts.
	f.Facts = slices.Clone(f.Facts)
	for i, fact := range f.Facts {
		if f.File != "" && fact.Origin.File == f.File && fact.Origin.Line == f.Line {
			f.Facts[i].Origin = finding.Origin{}
		}
	}
	f.Fixes = slices.Clone(f.Fixes)
	for i := range f.Fixes {
		f.Fixes[i].Edits = memo.Distinct(slices.Clone(e.edits[f.Fixes[i].Summary]), memo.Itself)
	}
	return f
}

func place(f finding.Finding) finding.Origin {
	return placeOnly(finding.Origin{File: f.File, Line: f.Line, Column: f.Column})
}

func placeOnly(at finding.Origin) finding.Origin {
	return finding.Origin{Source: finding.FromFile, File: at.File, Line: at.Line, Column: at.Column}
}

// Sort puts the most severe findings first, and then goes by place.
func Sort(findings []finding.Finding) {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(compareSeverity(a.Severity, b.Severity), comparePlaces(place(a), place(b)),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
}

func compareSeverity(a, b finding.Severity) int {
	switch {
	case a == b:
		return 0
	case a.AtLeast(b):
		return -1
	}
	return 1
}

func comparePlaces(a, b finding.Origin) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
