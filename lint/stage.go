package lint

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/edit"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/whatif/trial"
	"github.com/yarndoc/yarndoc/lint/internal/check"
	"github.com/yarndoc/yarndoc/lint/internal/confcheck"
	"github.com/yarndoc/yarndoc/lint/internal/known"
	"github.com/yarndoc/yarndoc/oozie"
)

// stage is the files after some fixes, on which the next can be tried.
type stage struct {
	// survey is what the user asked lint to look at.
	*survey
	// wide also has the environments and apps that the user left out, but that
	// may share a file. It is the same survey if there are none.
	wide func() (*survey, error)
	// edited holds the changed files by their real paths.
	edited map[string]editedFile
}

type editedFile struct {
	path string
	data []byte
}

// newStage takes the setup of the wide survey, or nil.
func newStage(ctx context.Context, v *survey, wide *setup) *stage {
	return &stage{survey: v, edited: map[string]editedFile{}, wide: sync.OnceValues(func() (*survey, error) {
		if wide == nil {
			return v, nil
		}
		return wide.survey(ctx)
	})}
}

// wider returns a setup with every environment of .yarndoc.yaml and, with
// allApps, all that lies under that file's folder. It is nil if that is no more.
func (s *setup) wider(allApps bool) *setup {
	w := *s
	w.Environments, w.Base, w.base, w.Baseline, w.UpdateBaseline = nil, "", nil, "", false
	for _, e := range s.project.Environments {
		leftOut := len(s.Environments) > 0 && !slices.Contains(s.Environments, e.Name)
		replaced := len(s.Cluster.Paths) > 0 && len(e.Cluster.Paths) > 0
		if leftOut || replaced {
			w.envs = append(slices.Clip(w.envs), e)
		}
	}
	root := filepath.Dir(s.Config)
	moreApps := allApps && s.Config != "" && !under(root, s.Paths...)
	if moreApps {
		w.Paths = append(slices.DeleteFunc(slices.Clone(s.Paths), func(path string) bool { return under(path, root) }), root)
		w.Contents = map[string][]byte{}
		for path, data := range s.Contents {
			w.Contents[w.spell(path)] = data
		}
	}
	if !moreApps && len(w.envs) == len(s.envs) {
		return nil
	}
	return &w
}

// spell gives a path as a search of the trees comes upon it.
func (s *setup) spell(path string) string {
	for _, dir := range s.trees() {
		if rel, ok := filetree.Under(dir, path); ok {
			return filepath.Join(dir, rel)
		}
	}
	return path
}

// again surveys the files as they are edited, under each name by which v read
// them: environments often share a file through links.
func (v *survey) again(ctx context.Context, edited map[string]editedFile) (*survey, error) {
	s := *v.setup
	s.Contents, s.UpdateBaseline = maps.Clone(s.Contents), false
	names := slices.Collect(maps.Keys(v.checked))
	for _, t := range v.targets {
		for _, d := range t.Cluster.Definitions() {
			names = append(names, d.KeyOrigin.File)
		}
	}
	for _, file := range edited {
		names = append(names, s.spell(file.path))
	}
	slices.Sort(names)
	var changed []string
	for _, name := range slices.Compact(names) {
		if file, ok := edited[filetree.Real(name)]; ok {
			s.Contents[name], changed = file.data, append(changed, name)
		}
	}
	// A fix adds no file or comment, and changes no file's kind, so the search need not be repeated.
	next := &survey{
		setup: &s, checked: map[string]bool{}, files: v.files.With(s.Contents),
		commented: maps.Clone(v.commented), found: v.found, projects: maps.Clone(v.projects),
	}
	maps.DeleteFunc(next.projects, func(_ string, p *oozie.Project) bool { return slices.ContainsFunc(changed, p.Uses) })
	if err := next.load(); err != nil {
		return nil, err
	}
	next.submitted = slices.DeleteFunc(slices.Clone(v.submitted), func(s submitted) bool { return slices.ContainsFunc(changed, s.project.Uses) })
	return next, next.check(ctx)
}

// try makes some fixes in memory, and lints everything again.
func (st *stage) try(ctx context.Context, batch []candidate) refusal {
	changed, err := edit.Apply(st.files, editsOf(batch))
	switch {
	case err != nil:
		return refusal{why: err.Error()}
	case len(changed) == 0:
		return refusal{why: "it takes a choice between settings that disagree"}
	}
	edited := maps.Clone(st.edited)
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		edited[filetree.Real(path)] = editedFile{path, changed[path]}
	}
	wide, err := st.wide()
	if err != nil {
		return refusal{why: "the rest of the project could not be checked: " + err.Error()}
	}
	goal := trial.Goal{Under: 1}
	for _, c := range batch {
		goal.Targets = append(goal.Targets, c.Rule)
	}
	before := trial.Outcome[*stage]{Faults: slices.Concat(st.tally(goal.Targets), st.faults(wide))}
	v := trial.From(before, func(edited map[string]editedFile) (o trial.Outcome[*stage], judged bool) {
		next, err := st.again(ctx, edited)
		nextWide := next
		if err == nil && wide != st.survey {
			nextWide, err = wide.again(ctx, edited)
		}
		if err != nil {
			return o, false
		}
		o.Seen = &stage{next, func() (*survey, error) { return nextWide, nil }, edited}
		o.Faults = slices.Concat(next.tally(goal.Targets), o.Seen.faults(nextWide), lostMemory(wide, nextWide))
		return o, true
	}).Try(edited, goal)
	return refusal{v.Why(), v}
}

// tally measures what is reported of some rules: each place counts, and an error twice.
func (v *survey) tally(rules []string) (faults []trial.Fault) {
	for _, p := range v.report.Parts() {
		if slices.Contains(rules, p.Rule) {
			size := 1 + len(p.Related)
			if p.Severity == finding.Error {
				size *= 2
			}
			faults = append(faults, trial.Fault{ID: p.Rule, Text: "the finding", Size: float64(size)})
		}
	}
	return faults
}

// faults are what is reported, and all that the wide survey found. A fault that
// is silenced, old or in another file is a harm all the same.
func (st *stage) faults(wide *survey) []trial.Fault {
	return slices.Concat(wide.faultsOf("found", wide.unsilenced), st.faultsOf("reported", st.report.Parts()))
}

// faultsOf knows each part by its place, which outlasts edits elsewhere.
func (v *survey) faultsOf(view string, parts []check.Part) (faults []trial.Fault) {
	for _, p := range parts {
		hides := p.Gap == finding.GapMayHide || p.Gap == finding.GapDecisive
		if !hides && !p.Severity.AtLeast(finding.Warning) && !v.project.Severities[p.Rule].AtLeast(finding.Warning) {
			continue
		}
		e := known.Of(p.Finding, p.Cluster, v.files.Get(p.File), p.File)
		f := trial.Fault{
			ID:   fmt.Sprintf("%q", []string{view, e.Cluster, e.File, e.Place, e.Rule}),
			Text: fmt.Sprintf("%s [%s]", p.Message, p.Rule),
			Size: float64(1 + len(p.Related)),
		}
		if p.Cluster != "" && len(v.targets) > 1 {
			f.Text = "on " + p.Cluster + ", " + f.Text
		}
		faults = append(faults, f)
		// An error is a second fault, so that a warning may not grow into one.
		if p.Severity == finding.Error {
			f.ID += " as an error"
			faults = append(faults, f)
		}
	}
	return faults
}

// lostMemory finds, on each cluster, a setting or an action that has less memory than before.
func lostMemory(before, after *survey) (faults []trial.Fault) {
	lose := func(loss string) {
		if loss != "" {
			faults = append(faults, trial.Fault{ID: loss})
		}
	}
	for i, was := range before.targets[:min(len(before.targets), len(after.targets))] {
		is := after.targets[i]
		lose(confcheck.LostMemory(was.Cluster, is.Cluster))
		actions := map[actionKey]*oozie.Action{}
		for _, plan := range is.outcome.Plans {
			for _, a := range plan.Actions {
				actions[keyOfAction(plan.App, a)] = a
			}
		}
		for _, plan := range was.outcome.Plans {
			for _, a := range plan.Actions {
				lose(check.LostMemory(a, actions[keyOfAction(plan.App, a)]))
			}
		}
	}
	return faults
}

// actionKey is the same for an action before and after an edit.
type actionKey struct{ bundle, coordinator, workflow, properties, app, id string }

func keyOfAction(app *oozie.App, a *oozie.Action) actionKey {
	return actionKey{app.Bundle, app.Coordinator, app.Workflow, app.Properties, app.Name, a.ID()}
}
