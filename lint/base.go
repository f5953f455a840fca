package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/memo"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/lint/internal/before"
	"github.com/yarndoc/yarndoc/lint/internal/known"
	"github.com/yarndoc/yarndoc/oozie"
)

// earlier is what lint makes of the state before the change.
type earlier struct {
	*before.State
	entries  []known.Entry
	clusters map[string]*cluster.Cluster
	// references have the names that their files have now, but for their targets.
	references []oozie.Reference
	// renamed takes the absolute path that a file or a folder had to the one that it has,
	// and oldNames takes it back.
	renamed, oldNames map[string]string
}

// openBase lints the state before the change, once, and gives each target its
// earlier self.
func (v *survey) openBase(ctx context.Context) error {
	if v.Base == "" {
		return nil
	}
	if v.UpdateBaseline {
		return errors.New("a baseline holds every finding, so it cannot be updated with a base")
	}
	if v.base == nil {
		paths := v.trees()
		if v.setup.Config != "" {
			paths = append(paths, v.setup.Config)
		}
		state, err := before.Open(ctx, v.Base, paths, slices.Sorted(maps.Keys(v.checked)))
		if err != nil {
			return err
		}
		v.base = &earlier{State: state, clusters: map[string]*cluster.Cluster{}}
		if err := v.base.survey(ctx, v); err != nil {
			return fmt.Errorf("in the base %s: %w", v.Base, err)
		}
	}
	for _, t := range v.targets {
		t.Base = v.base.clusters[t.key(filetree.Abs)]
	}
	return nil
}

func (b *earlier) survey(ctx context.Context, now *survey) error {
	s := b.setupFor(now.setup)
	if len(s.Paths) == 0 {
		// All that is under lint is new, but its cluster may not be.
		empty, err := os.MkdirTemp("", "yarndoc-base-")
		if err != nil {
			return err
		}
		defer os.Remove(empty)
		s.Paths = []string{empty}
	}
	v, err := s.survey(ctx)
	if err != nil {
		return err
	}
	b.renamed = b.Renames(v.sources(), now.sources())
	b.oldNames = map[string]string{}
	for old, is := range b.renamed {
		b.oldNames[is] = old
	}
	b.entries = v.entries(b.now)
	b.references = v.report.References
	present := remembering(b.Present)
	for i := range b.references {
		r := &b.references[i]
		r.Origin.File, r.Submitter = b.follow(present(r.Origin.File)), b.follow(present(r.Submitter))
		if r.Target != "" {
			r.Target = present(r.Target)
		}
	}
	for _, t := range v.targets {
		if len(t.conf) > 0 {
			b.clusters[t.key(b.now)] = t.Cluster
		}
	}
	return nil
}

// sources are the files that a survey has read as definitions, configuration or properties.
func (v *survey) sources() before.Files {
	return before.Files{Paths: slices.Sorted(maps.Keys(v.used())), Inside: v.holds}
}

// remembering works out each path once, as many references share one.
func remembering(convert func(path string) string) func(string) string {
	var known memo.Map[string, string]
	return func(path string) string { return known.Get(path, func() string { return convert(path) }) }
}

// now gives the absolute path that a file or a folder of the base has after the change.
func (b *earlier) now(path string) string { return b.follow(b.Present(path)) }

func (b *earlier) follow(path string) string { return cmp.Or(b.renamed[path], path) }

// formerly is Earlier for a file that may have been renamed.
func (b *earlier) formerly(path string) (string, bool) {
	return b.Earlier(cmp.Or(b.oldNames[filetree.Abs(path)], path))
}

// setupFor points a setup at the earlier state. That state's own .yarndoc.yaml
// is used if it can be, since a change to it can be the cause of a finding.
func (b *earlier) setupFor(now *setup) *setup {
	s := &setup{Options: now.Options, project: now.project}
	s.Base, s.Baseline, s.Only, s.Contents = "", "", "", nil
	s.Paths, s.Cluster.Paths, s.HDFSPaths = b.all(now.Paths), b.all(now.Cluster.Paths), b.mapped(now.HDFSPaths)
	if path, ok := b.Earlier(now.Config); ok && now.Config != "" {
		if file, err := project.Read(path); err == nil {
			s.Config, s.project = path, file
			if s.chooseEnvironments() == nil {
				return s
			}
		}
	}
	s.project, s.envs = now.project, slices.Clone(now.envs)
	for i := range s.envs {
		e := &s.envs[i]
		e.Cluster.Paths, e.Paths, e.Apps = b.all(e.Cluster.Paths), b.mapped(e.Paths), project.Patterns{}
	}
	return s
}

// all returns the earlier states of the paths that were there.
func (b *earlier) all(paths []string) []string {
	var out []string
	for _, path := range paths {
		if path, ok := b.Earlier(path); ok {
			out = append(out, path)
		}
	}
	return out
}

func (b *earlier) mapped(folders map[string]string) map[string]string {
	out := map[string]string{}
	for remote, local := range folders {
		if path, ok := b.Earlier(local); ok {
			out[remote] = path
		}
	}
	return out
}

func (v *survey) dropUnchanged() {
	if v.base != nil {
		now := v.entries(filetree.Abs)
		old, _ := known.Match(v.base.entries, now, true)
		for i, p := range v.report.Parts() {
			// An edit to a file that could not be checked is new, and was not checked.
			editedUnchecked := p.Gap == finding.GapMayHide && v.edited(p.File)
			// Gaps that have no place differ only in what they say.
			anotherGap := p.Rule == rules.NotChecked.ID && p.File == "" && !slices.Contains(v.base.entries, now[i])
			if editedUnchecked || anotherGap {
				delete(old, now[i])
			}
		}
		v.Unchanged = v.dropOld(now, old)
	}
}

// annotate says that a deadlock is the change's doing, and names the places of
// a revision as Git does, since their copies will be gone. b may be nil.
func (b *earlier) annotate(f *finding.Finding, name string) {
	if b == nil {
		return
	}
	if _, existed := b.formerly(f.File); existed && f.Rule == rules.LauncherDeadlock.ID && f.Severity != finding.Info &&
		!slices.ContainsFunc(b.entries, func(e known.Entry) bool {
			return e.Rule == f.Rule && e.Severity != finding.Info && e.File == filetree.Abs(f.File) || e.Rule == rules.NotChecked.ID
		}) {
		f.Notes = append(slices.Clip(f.Notes), "This change brings the deadlock: "+name+" does not have it.")
	}
	if !b.Temporary {
		return
	}
	rename := func(text string) string { return strings.ReplaceAll(text, b.Dir+string(filepath.Separator), name+":") }
	gone := func(at finding.Origin) bool { return at.File != "" && under(at.File, b.Dir) }
	f.Message, f.Notes, f.Facts = rename(f.Message), slices.Clone(f.Notes), slices.Clone(f.Facts)
	for i := range f.Notes {
		f.Notes[i] = rename(f.Notes[i])
	}
	for i, fact := range f.Facts {
		if gone(fact.Origin) {
			f.Facts[i].Origin = finding.Origin{Source: finding.FromFile, Note: rename(fact.Origin.String())}
		}
	}
	f.Related = slices.DeleteFunc(f.Related, gone)
	if at := (finding.Origin{File: f.File, Line: f.Line}); gone(at) {
		f.Notes = append(f.Notes, "It was at "+rename(at.String())+".")
		f.File, f.Line, f.Column = "", 0, 0
	}
}
