package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/words"
)

// Report gathers findings, so that one cause is one finding however many
// actions, apps or clusters share it. The zero value is empty.
type Report struct {
	entries []*entry
	index   map[[2]string]*entry
}

type entry struct {
	finding.Finding
	clusters []string
	places   map[finding.Origin]bool
}

// Add records a finding about a file, whatever the cluster.
func (r *Report) Add(f finding.Finding) {
	r.add(fmt.Sprint(place(f), f.Line, f.Column, f.Message), "", f)
}

func (r *Report) add(cause, cluster string, f finding.Finding) {
	key := [2]string{f.Rule, cause}
	e := r.index[key]
	if e == nil {
		if r.index == nil {
			r.index = map[[2]string]*entry{}
		}
		e = &entry{Finding: f, places: map[finding.Origin]bool{}}
		r.index[key], r.entries = e, append(r.entries, e)
	}
	if !e.Severity.AtLeast(f.Severity) {
		e.Finding, e.clusters = f, nil
	}
	e.places[place(f)] = true
	for _, at := range f.Related {
		e.places[placeOnly(at)] = true
	}
	if cluster != "" && f.Severity == e.Severity && !slices.Contains(e.clusters, cluster) {
		e.clusters = append(e.clusters, cluster)
	}
}

func place(f finding.Finding) finding.Origin {
	return placeOnly(finding.Origin{File: f.File, Line: f.Line, Column: f.Column})
}

func placeOnly(at finding.Origin) finding.Origin {
	return finding.Origin{Source: finding.FromFile, File: at.File, Line: at.Line, Column: at.Column}
}

// Findings are the most severe first, then in order of place. It is never nil.
func (r *Report) Findings() []finding.Finding {
	all := make([]finding.Finding, 0, len(r.entries))
	for _, e := range r.entries {
		f := e.Finding
		f.Related = nil
		for at := range e.places {
			if at.File != "" && at != place(f) {
				f.Related = append(f.Related, at)
			}
		}
		slices.SortFunc(f.Related, comparePlaces)
		if len(e.clusters) > 0 {
			f.Notes = append(slices.Clip(f.Notes), "This is on the cluster in "+words.Some(e.clusters, 3)+".")
		}
		all = append(all, f)
	}
	slices.SortStableFunc(all, func(a, b finding.Finding) int {
		return cmp.Or(compareSeverity(a.Severity, b.Severity), comparePlaces(place(a), place(b)),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return all
}

// compareSeverity puts the more severe first.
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
