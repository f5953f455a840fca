package submit

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/oozie/internal/appfiles"
)

// Set is everything that a tree submits. It is not safe for concurrent use.
type Set struct {
	Tree *appfiles.Tree
	// Jobs holds every submission, callers first.
	Jobs []*Job
	Apps []*App
	// Submissions are the application paths of the properties files.
	Submissions []Submission

	overrides Properties
	// used counts the jobs of each file, and called those that are sub-workflows.
	used, called map[*appfiles.File]int
	parsed       map[*appfiles.File]Properties
	parameters   map[*appfiles.File]map[string]*source.Element
	beside       map[string][]*appfiles.File
	scripts      map[string]*source.File
	pending      []pendingAction
	// repeated counts towards maxRepeatedNodes, and refusal is set once that is passed.
	repeated int
	refusal  error
}

// Submission is the definition that a properties file names.
type Submission struct {
	Properties *appfiles.File
	Kind       appfiles.Kind
	// Setting is the application path, with its variables replaced.
	Setting
	Lead appfiles.Lead
}

// PathKeys are the properties that name the definition to submit.
var PathKeys = map[appfiles.Kind]string{
	appfiles.Workflow:    "oozie.wf.application.path",
	appfiles.Coordinator: "oozie.coord.application.path",
	appfiles.Bundle:      "oozie.bundle.application.path",
}

// Build submits, on paper, what each properties file names, and then each
// definition that nothing else starts. overrides beat the properties files.
// It fails only past the limit on repeated nodes.
func Build(t *appfiles.Tree, overrides Properties) (*Set, error) {
	s := &Set{
		Tree: t, overrides: overrides, used: map[*appfiles.File]int{}, called: map[*appfiles.File]int{},
		parsed: map[*appfiles.File]Properties{}, parameters: map[*appfiles.File]map[string]*source.Element{},
		beside: map[string][]*appfiles.File{}, scripts: map[string]*source.File{},
	}
	for _, f := range t.Files {
		if f.Kind.IsDefinition() {
			s.beside[f.Dir()] = append(s.beside[f.Dir()], f)
		}
	}
	for _, f := range t.Files {
		if f.Kind == appfiles.Properties && f.Read() {
			s.submitProperties(f)
		}
	}
	// Callers mostly lie above what they call, so this order spares most repeats.
	files := slices.Clone(t.Files)
	slices.SortStableFunc(files, func(a, b *appfiles.File) int {
		return cmp.Compare(strings.Count(a.Path, string(filepath.Separator)), strings.Count(b.Path, string(filepath.Separator)))
	})
	for _, kind := range appfiles.Definitions {
		for _, f := range files {
			if f.Kind == kind && s.used[f] == 0 {
				s.submitAlone(f)
			}
		}
	}
	if s.refusal != nil {
		return nil, s.refusal
	}
	s.dropCalled()
	s.finish()
	return s, nil
}

func (s *Set) scopeOf(submitter *appfiles.File) *Scope {
	own := Properties{}
	maps.Copy(own, s.Properties(submitter))
	maps.Copy(own, s.overrides)
	return &Scope{own: own}
}

func (s *Set) submitProperties(props *appfiles.File) {
	scope := s.scopeOf(props)
	for _, kind := range appfiles.Definitions {
		set, ok := scope.Lookup(PathKeys[kind])
		if !ok {
			continue
		}
		set.Value, _ = scope.Get(set.Key)
		lead := s.Tree.Find(set.Value, kind, props, appfiles.Anchor{})
		if lead.File != nil && lead.File.Kind != kind {
			lead.File = nil
		}
		f := s.target(props, set.Value, kind, lead.File)
		if lead.Guessed {
			lead.File = f
		}
		s.Submissions = append(s.Submissions, Submission{props, kind, set, lead.Or(f)})
		if f != nil {
			j := s.newJob(f, s.scopeOf(props), nil, nil)
			j.Submitter, j.anchor = props, s.Tree.AnchorOf(set.Value, f)
			s.start(j)
			return
		}
	}
}

// target picks the definition that a properties file submits, given the one
// that its path leads to. Under a usual name it prefers the one beside it, as
// folders are often renamed on deployment.
func (s *Set) target(props *appfiles.File, path string, kind appfiles.Kind, found *appfiles.File) *appfiles.File {
	sibling := s.sibling(props, path, kind)
	if _, usual := appfiles.UsualProperties[filepath.Base(props.Path)]; usual && sibling != nil {
		return sibling
	}
	if f := cmp.Or(found, sibling); f != nil {
		return f
	}
	// Builds often keep the properties one level above the app, or in a folder beside it.
	parent := filepath.Dir(props.Dir())
	var near []*appfiles.File
	for dir, files := range s.beside {
		if dir == parent || filepath.Dir(dir) == props.Dir() {
			near = append(near, slices.DeleteFunc(slices.Clone(files), func(f *appfiles.File) bool { return f.Kind != kind })...)
		}
	}
	if len(near) == 1 && (!strings.HasSuffix(path, ".xml") || filepath.Base(path) == filepath.Base(near[0].Path)) {
		return near[0]
	}
	return nil
}

// sibling returns the definition beside a file that has the name that an HDFS path implies.
func (s *Set) sibling(of *appfiles.File, path string, kind appfiles.Kind) *appfiles.File {
	name := kind.FileName()
	if strings.HasSuffix(path, ".xml") {
		name = path[strings.LastIndex(path, "/")+1:]
	}
	for _, f := range s.beside[of.Dir()] {
		if f.Kind == kind && filepath.Base(f.Path) == name {
			return f
		}
	}
	return nil
}

// submitAlone submits a definition that no properties file names, with the
// properties beside it if they name nothing.
func (s *Set) submitAlone(f *appfiles.File) {
	var submitter *appfiles.File
	for _, name := range []string{"job.properties", string(f.Kind) + ".properties"} {
		if props := s.Tree.At(filepath.Join(f.Dir(), name)); props != nil && props.Read() && !s.NamesApp(props) {
			submitter = props
		}
	}
	j := s.newJob(f, s.scopeOf(submitter), nil, nil)
	j.Submitter = submitter
	s.start(j)
}

// NamesApp reports whether a properties file has an application path.
func (s *Set) NamesApp(props *appfiles.File) bool {
	for _, key := range PathKeys {
		if _, ok := s.Properties(props)[key]; ok {
			return true
		}
	}
	return false
}

// dropCalled removes the workflows that were submitted alone before their caller was met.
func (s *Set) dropCalled() {
	gone := func(j *Job) bool { return j.Submitter == nil && s.called[j.Top().File] > 0 }
	s.Jobs = slices.DeleteFunc(s.Jobs, gone)
	s.Apps = slices.DeleteFunc(s.Apps, func(a *App) bool { return gone(a.Top()) })
}

func (s *Set) start(j *Job) {
	s.Jobs = append(s.Jobs, j)
	switch {
	case j.Root == nil || s.refusal != nil:
	case j.File.Kind == appfiles.Bundle:
		for _, c := range j.Root.All("coordinator") {
			child := s.child(j, c, appfiles.Coordinator)
			if child != nil {
				child.Dormant = strings.EqualFold(j.Eval(c.Attr("enabled")), "false")
				s.start(child)
			}
		}
	case j.File.Kind == appfiles.Coordinator:
		app := &App{Coordinator: j, Workflow: s.child(j, j.Root.Child("action").Child("workflow"), appfiles.Workflow)}
		if app.Workflow != nil {
			s.Jobs = append(s.Jobs, app.Workflow)
		}
		s.addApp(app)
	default:
		s.addApp(&App{Workflow: j})
	}
}

func (s *Set) addApp(app *App) {
	s.expand(app)
	if !app.Top().Dormant {
		s.Apps = append(s.Apps, app)
	}
}

// child returns the job that a bundle's or a coordinator's element starts, or nil.
func (s *Set) child(j *Job, call *source.Element, kind appfiles.Kind) *Job {
	ref := call.Child("app-path")
	if ref == nil {
		return nil
	}
	f, gap := s.Find(j, ref, kind, "workflow")
	if f == nil {
		j.Unfound = append(j.Unfound, gap)
		return nil
	}
	return s.newJob(f, &Scope{own: j.configure(Properties{}, call.Child("configuration"), nil)}, j, call)
}
