// Package oozie reads Oozie workflows, coordinators and bundles, and works out
// what their actions ask of YARN and which of them can run together.
//
// [Load] reads a tree into a [Project] and lists its apps. [Project.Check] finds
// what Oozie would reject, and [App.Plan] sizes one app's launchers and jobs for
// a cluster. Nothing here asks a server. What a file leaves open is a [Gap], and
// each [Value] says how sure it is and where it came from.
//
// Later releases may add fields and constants, so key struct literals and give
// switches a default.
package oozie

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/oozie/internal/appcheck"
	"github.com/yarndoc/yarndoc/oozie/internal/appfiles"
	"github.com/yarndoc/yarndoc/oozie/internal/el"
	"github.com/yarndoc/yarndoc/oozie/internal/submit"
	"github.com/yarndoc/yarndoc/oozie/internal/xsd"
)

// Kind is the kind of an Oozie definition.
type Kind string

// The kinds.
const (
	Workflow    Kind = "workflow"
	Coordinator Kind = "coordinator"
	Bundle      Kind = "bundle"
)

// KindOf tells a definition by its root element, or else by Oozie's usual file
// names. It returns "" for any other file, and reads only the file's start.
func KindOf(path string) Kind {
	if kind := appfiles.KindOf(path); kind.IsDefinition() {
		return Kind(kind)
	}
	return ""
}

// Options are what Load needs beyond the files.
type Options struct {
	// Properties override every app's job properties, as -D does in Oozie's client.
	Properties map[string]string
	// HDFSPaths maps HDFS prefixes, such as "/user/etl/apps", to local folders.
	HDFSPaths map[string]string
	// Contents stand in for the files at these paths, which need not exist.
	Contents map[string][]byte
}

// File is a definition that was found.
type File struct {
	Path string
	Kind Kind
}

// Project is a set of Oozie files, each parsed once. Its methods, and those of
// its apps, are safe for concurrent use.
type Project struct {
	// Files are the definitions among the given paths, malformed ones included.
	Files []File
	// Apps are what can be submitted, in a stable order.
	Apps []*App
	// Findings are the malformed-file findings.
	Findings []finding.Finding

	mu  sync.Mutex // guards set, which reads and resolves on demand
	set *submit.Set
}

// Load reads the given files and the trees under the given folders. Files that
// are not Oozie's are passed over. What lies beside a given file is read too,
// as it may hold the file's properties. Load fails only if a path cannot be read,
// or if the definitions multiply past the limit on repeated nodes.
func Load(paths []string, opts Options) (*Project, error) {
	t, err := appfiles.Open(paths, opts.HDFSPaths, opts.Contents)
	if err != nil {
		return nil, err
	}
	overrides := submit.Properties{}
	flag := finding.Origin{Source: finding.FromFlag, Note: "-D"}
	for key, value := range opts.Properties {
		overrides[key] = submit.Setting{Key: key, Value: strings.TrimSpace(value), Origin: flag, KeyOrigin: flag}
	}
	set, err := submit.Build(t, overrides)
	if err != nil {
		return nil, err
	}
	p := &Project{set: set}
	for _, f := range t.Files {
		if f.Given && f.Kind.IsDefinition() {
			p.Files = append(p.Files, File{f.Path, Kind(f.Kind)})
		}
		if f.Given && f.Err != nil {
			p.Findings = append(p.Findings, problem(f))
		}
	}
	variants := map[[2]*source.Element]int{}
	for _, a := range p.set.Apps {
		if touchesGiven(a) {
			app, key := newApp(a), [2]*source.Element{a.Top().Root, a.Top().Call}
			app.Variant = variants[key]
			variants[key]++
			p.Apps = append(p.Apps, app)
			p.noteUnread(a)
		}
	}
	slices.SortStableFunc(p.Apps, func(a, b *App) int { return cmp.Compare(a.Origin.File, b.Origin.File) })
	return p, nil
}

// Uses reports whether the project, or a check of it so far, rests on the content
// of a file. If not, an edit of that file does not call for a new Load.
func (p *Project) Uses(path string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.set != nil && p.set.Tree.Uses(path)
}

func problem(f *appfiles.File) finding.Finding {
	found := source.Problem(f.Path, f.Data, f.Err)
	if fault, ok := errors.AsType[*source.Error](f.Err); ok && f.Folder {
		found.Message = fault.Cause + ", so nothing in it was checked"
		found.Notes = []string{"Give the folder as a further path, or list it under ignore in .yarndoc.yaml."}
	}
	return found
}

// noteUnread reports the files outside the given paths that an app needs and
// that could not be read.
func (p *Project) noteUnread(a *submit.App) {
	for _, gap := range a.Gaps {
		f := gap.Unread
		if f == nil || f.Given || f.Err == nil {
			continue
		}
		if !slices.ContainsFunc(p.Findings, func(known finding.Finding) bool { return known.File == f.Path }) {
			p.Findings = append(p.Findings, problem(f))
		}
	}
}

// touchesGiven reports whether any of an app's files is among those asked for.
func touchesGiven(a *submit.App) bool {
	for _, j := range append(slices.Clip(a.Workflows), a.Top(), a.Top().Caller) {
		if j != nil && j.Given() {
			return true
		}
	}
	return false
}

// App is a workflow with the properties that it is submitted with: by a
// coordinator, which may be in a bundle, or directly.
type App struct {
	// Name is the coordinator's, or else the workflow's.
	Name string
	// Origin is the root element of the coordinator, or else of the workflow.
	Origin finding.Origin
	// Workflow, Coordinator, Bundle and Properties are file paths, empty where
	// there is none. Workflow is empty only if it is not in the tree.
	Workflow, Coordinator, Bundle, Properties string
	// Variant is 0 for the first properties file that submits this definition,
	// 1 for the next, and so on. Variants may be alternatives, such as test and
	// production, so they are not known to run side by side.
	Variant int
	// Concurrency is how many runs may overlap; 1 without a coordinator.
	Concurrency Value[int64]
	// Unlimited is true if the coordinator sets no bound; Concurrency is then negative.
	Unlimited bool
	// User is user.name; assumed to be "oozie" if no property gives it.
	User Value[string]
	// Schedule is when the coordinator starts runs; nil without one.
	Schedule *Schedule

	run   *submit.App
	since cluster.Version
}

func newApp(a *submit.App) *App {
	top := a.Top()
	app := &App{Name: top.Name(), Origin: top.Origin(), run: a}
	app.since = xsd.Needs(top.Root)
	seen := map[*appfiles.File]bool{}
	for _, j := range a.Workflows {
		if !seen[j.File] {
			seen[j.File] = true
			app.since = slices.MaxFunc([]cluster.Version{app.since, xsd.Needs(j.Root)}, cluster.Version.Compare)
		}
	}
	if a.Workflow != nil {
		app.Workflow = a.Workflow.File.Path
	}
	if top.Submitter != nil {
		app.Properties = top.Submitter.Path
	}
	app.Concurrency = Value[int64]{Value: 1, Origin: finding.Origin{Source: finding.Assumed, Note: "no coordinator"}}
	if a.Coordinator != nil {
		app.Coordinator, app.Schedule = top.File.Path, newSchedule(top)
		app.Concurrency = control(top, "concurrency", 1)
		app.Unlimited = app.Concurrency.Value < 0
	}
	if top.Caller != nil {
		app.Bundle = top.Caller.File.Path
	}
	app.User = Value[string]{Value: "oozie", Certainty: Assumed, Key: "user.name", Origin: finding.Origin{Source: finding.Assumed, Note: "no user.name"}}
	if user, ok := top.Scope.Get("user.name"); ok && user != "" && el.Known(user) {
		set, _ := top.Scope.Lookup("user.name")
		app.User = Value[string]{Value: user, Key: "user.name", Origin: set.Origin}
	}
	return app
}

// Report is what Check finds.
type Report struct {
	// Findings are what Oozie would reject at submission, each with Oozie's
	// error code, and what it would accept and then trip over.
	Findings []finding.Finding
	// Gaps are each app's variables and dataset files that are not in the tree.
	Gaps map[*App][]Gap
	// References are the files and variables that each job names. Those of two
	// states of a tree show what a change has broken.
	References []Reference
}

// Reference is a file, a variable or a script's parameter that one job names.
type Reference struct {
	// Kind is "variable", "parameter", or the part that a file plays, such as
	// "sub-workflow" or "script".
	Kind string
	// Name is that of the variable, or the file's path as the job has it.
	Name   string
	Origin finding.Origin
	// Submitter is the properties file, or else the outermost definition. Within
	// names the actions that lead from there to the reference.
	Submitter, Within string
	// Resolved is true if the tree has the file, or a value for the name.
	Resolved bool

	// Path is a file's path in HDFS, with no name node, and Target the file in
	// the tree. Guessed is true if Target only has a likely name or place.
	Path, Target string
	Guessed      bool
	// Open names the variables in Path that have no value.
	Open []string

	// Uses counts the places at which a definition has a variable.
	Uses int
	// Submitted is true if a properties file gives the job its values, and Sealed
	// if no value can come from outside the tree.
	Submitted, Sealed bool
}

// Check judges every definition as the cluster's Oozie would. If its version
// is not known, only what every version refuses is an error. now is the time
// of submission, from which a coordinator's backlog is counted.
func (p *Project) Check(c *cluster.Cluster, now time.Time) Report {
	report := Report{Gaps: map[*App][]Gap{}}
	if p.set == nil {
		return report
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	result := appcheck.Run(p.set, c, now)
	report.Findings = result.Findings
	report.References = slices.Grow(report.References, len(result.References))
	for _, r := range result.References {
		report.References = append(report.References, Reference(r))
	}
	for _, a := range p.Apps {
		seen := map[string]bool{}
		for _, j := range append([]*submit.Job{a.run.Top().Caller, a.run.Coordinator}, a.run.Workflows...) {
			for _, gap := range result.Unset[j] {
				if !seen[gap.Name] {
					seen[gap.Name] = true
					report.Gaps[a] = append(report.Gaps[a], gapOf(gap))
				}
			}
		}
	}
	return report
}
