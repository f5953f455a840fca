// Package submit works out what a tree of files submits: each bundle, coordinator,
// workflow and sub-workflow, with the properties that it gets.
package submit

import (
	"cmp"
	"path/filepath"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/oozie/internal/appfiles"
	"github.com/yarndoc/yarndoc/oozie/internal/el"
	"github.com/yarndoc/yarndoc/oozie/internal/flow"
)

// Job is one submission of a definition.
type Job struct {
	File *appfiles.File
	// Root is nil if the file is malformed, or is not of its kind.
	Root  *source.Element
	Scope *Scope
	// Submitter is the properties file at the top of the chain of callers, or nil.
	Submitter *appfiles.File
	// Caller is the job that starts it, and Call the element that does.
	Caller *Job
	Call   *source.Element
	// Defaults is its config-default.xml or the like, or nil.
	Defaults *appfiles.File
	// Inherited are the <global> sections that reach a sub-workflow, outermost first.
	Inherited []*source.Element
	// Dormant is true for a sub-workflow that no run with these properties reaches.
	Dormant bool
	// Unfound are its references to files that are not in the tree.
	Unfound []Gap

	anchor  appfiles.Anchor
	reached map[*source.Element]*flow.Node
}

// Reaches reports whether a run with this job's properties can come to a node of its workflow.
func (j *Job) Reaches(node *source.Element) bool { return !j.Dormant && j.reached[node] != nil }

// Sealed returns the nearest job, from this one up, that does not inherit its caller's properties, or nil.
func (j *Job) Sealed() *Job {
	for j != nil && !j.Scope.sealed {
		j = j.Caller
	}
	return j
}

// Gap is a reference that could not be followed.
type Gap struct {
	Kind, Name, Reason string
	Origin             finding.Origin
	// Unread is the file, if it is in the tree and could not be read.
	Unread *appfiles.File
	// Branches is the width of the fork of which a sub-workflow starts a branch.
	Branches int
}

// DefaultsName is the name of the file of default properties beside each kind of definition.
var DefaultsName = map[appfiles.Kind]string{
	appfiles.Workflow:    "config-default.xml",
	appfiles.Coordinator: "coord-config-default.xml",
	appfiles.Bundle:      "bundle-config-default.xml",
}

func (s *Set) newJob(f *appfiles.File, scope *Scope, caller *Job, call *source.Element) *Job {
	j := &Job{File: f, Scope: scope, Caller: caller, Call: call}
	if caller != nil {
		j.Submitter, j.anchor, j.Dormant = caller.Submitter, caller.anchor, caller.Dormant
		scope.parent = caller.Scope
	}
	j.Defaults = s.Tree.At(filepath.Join(f.Dir(), DefaultsName[f.Kind]))
	scope.defaults = s.Properties(j.Defaults)
	if f.Read() && f.Doc.Root.Name == f.Kind.Root() {
		j.Root = f.Doc.Root
		scope.parameters = s.parametersOf(f)
		if s.used[f] > 0 {
			s.countRepeat(j)
		}
	}
	s.used[f]++
	return j
}

// Properties returns a file's properties; none for nil.
func (s *Set) Properties(f *appfiles.File) Properties {
	props, ok := s.parsed[f]
	if !ok {
		props = PropertiesOf(f)
		s.parsed[f] = props
	}
	return props
}

func (s *Set) parametersOf(f *appfiles.File) map[string]*source.Element {
	defaults, ok := s.parameters[f]
	if !ok {
		defaults = map[string]*source.Element{}
		for _, p := range f.Doc.Root.Child("parameters").All("property") {
			if name, value := Text(p.Child("name")), p.Child("value"); value != nil && defaults[name] == nil {
				defaults[name] = value
			}
		}
		s.parameters[f] = defaults
	}
	return defaults
}

// Text returns an element's text, trimmed; "" for nil.
func Text(e *source.Element) string {
	if e == nil {
		return ""
	}
	return el.Trim(e.Text)
}

// Property implements el.Env.
func (j *Job) Property(name string) (string, bool) { return j.Scope.Get(name) }

// Complete implements el.Env: a properties file is taken to be the whole submission.
func (j *Job) Complete() bool { return j.Submitter != nil }

// Function implements el.Env.
func (j *Job) Function(name string, _ []string) (any, bool) {
	switch name {
	case "wf:appPath":
		return appfiles.AppPath(j.File), true
	case "wf:user", "coord:user":
		if user, ok := j.Scope.Get("user.name"); ok {
			return user, true
		}
		return el.Hole("user.name"), true
	case "wf:name":
		return j.Root.Attr("name"), el.IsName(j.Root.Attr("name"))
	}
	return nil, false
}

// Eval returns a text with its EL evaluated, trimmed.
func (j *Job) Eval(text string) string { return el.Trim(el.Eval(el.Trim(text), j)) }

// Setting evaluates an element's text; nil gives the zero Setting. A text that
// is one variable has that variable's place, which is the line to change.
func (j *Job) Setting(key string, e *source.Element) Setting {
	if e == nil {
		return Setting{}
	}
	s := Setting{Key: key, Value: j.Eval(e.Text), Origin: e.TextOrigin()}
	s.KeyOrigin = s.Origin
	if name, ok := el.SoleVariable(Text(e)); ok {
		if v, ok := j.Scope.Lookup(name); ok {
			s.Origin = v.Origin
		}
	}
	return s
}

// Name returns the definition's name, or else its folder's.
func (j *Job) Name() string {
	return cmp.Or(el.Show(j.Eval(j.Root.Attr("name"))), filepath.Base(j.File.Dir()))
}

// Given reports whether the job's definition, or its properties, are among the files asked for.
func (j *Job) Given() bool {
	return j.File.Given || j.Submitter != nil && j.Submitter.Given || j.Defaults != nil && j.Defaults.Given
}

// Origin is the place of the root element, or else the file.
func (j *Job) Origin() finding.Origin {
	if j.Root == nil {
		return finding.Origin{Source: finding.FromFile, File: j.File.Path}
	}
	return j.Root.Origin()
}

// configure adds to into the properties of a <configuration> whose keys are wanted.
func (j *Job) configure(into Properties, configuration *source.Element, wanted func(string) bool) Properties {
	for name, value := range pairs(configuration) {
		if key := j.Eval(name.Text); wanted == nil || wanted(key) {
			s := j.Setting(key, value)
			if s.Value == "" {
				continue
			}
			s.KeyOrigin = name.TextOrigin()
			into[key] = s
		}
	}
	return into
}

// Follow returns where an HDFS path in a job's definition leads.
func (s *Set) Follow(j *Job, path string, kind appfiles.Kind) appfiles.Lead {
	lead := s.Tree.Find(path, kind, j.File, j.anchor)
	switch {
	case lead.File != nil && kind.IsDefinition() && lead.File.Kind != kind:
		lead.File, lead.Why = nil, "it is not a "+string(kind)
	case lead.Guessed && j.Within(lead.File):
		lead = appfiles.Lead{Path: lead.Path, Why: "no other file in the tree matches"}
	}
	if kind.IsDefinition() && j.File.Kind != appfiles.Workflow {
		return lead.Or(s.sibling(j.File, path, kind))
	}
	return lead
}

// Within reports whether a file is the job's definition, or that of a job that starts it.
func (j *Job) Within(f *appfiles.File) bool {
	return j != nil && (j.File == f || j.Caller.Within(f))
}

// Top returns the job that is submitted, and that starts this one.
func (j *Job) Top() *Job {
	for j.Caller != nil {
		j = j.Caller
	}
	return j
}

// Find returns the file that an element's text refers to, or else a gap.
func (s *Set) Find(j *Job, ref *source.Element, kind appfiles.Kind, gapKind string) (*appfiles.File, Gap) {
	path := j.Eval(Text(ref))
	lead := s.Follow(j, path, kind)
	if lead.File != nil {
		return lead.File, Gap{}
	}
	return nil, Gap{Kind: gapKind, Name: el.Show(path), Reason: lead.Why, Origin: ref.TextOrigin()}
}
