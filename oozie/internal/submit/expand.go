package submit

import (
	"cmp"
	"slices"

	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/oozie/internal/appfiles"
	"github.com/yarndoc/yarndoc/oozie/internal/el"
	"github.com/yarndoc/yarndoc/oozie/internal/flow"
)

// App is a workflow with its sub-workflows inlined.
type App struct {
	// Either may be nil, but not both.
	Coordinator, Workflow *Job
	// Workflows are the jobs that a run can start, the top one first.
	Workflows []*Job
	// Actions are those with a launcher; flow's task n is Actions[n-1].
	Actions []*Action
	Flow    *flow.Result
	Gaps    []Gap

	start        *flow.Node
	nodes, tasks int
	// overflowed is true once the app has passed maxNodes, and must be laid out again.
	overflowed bool
	// once is set for that second layout. It has the sub-workflows that are in it.
	once map[*appfiles.File]bool
}

// Top returns the coordinator, or else the workflow.
func (a *App) Top() *Job { return cmp.Or(a.Coordinator, a.Workflow) }

// expand lays out the graph of an app. Its actions are evaluated later, by finish,
// so that little is lost if the layout passes a limit.
func (s *Set) expand(app *App) {
	switch w := app.Workflow; {
	case w == nil:
		app.Gaps = append(app.Gaps, app.Coordinator.Unfound...)
	case w.Root == nil:
		app.Gaps = append(app.Gaps, Gap{Kind: "workflow", Name: w.File.Path, Reason: "it is malformed", Origin: w.Call.Origin(), Unread: w.File})
	default:
		jobs, pending := len(s.Jobs), len(s.pending)
		app.start = s.inline(app, w, nil)
		if app.overflowed {
			for _, dropped := range s.Jobs[jobs:] {
				s.used[dropped.File]--
				s.called[dropped.File]--
			}
			s.Jobs, s.pending, w.Unfound = s.Jobs[:jobs], s.pending[:pending], nil
			*app = App{Coordinator: app.Coordinator, Workflow: w, once: map[*appfiles.File]bool{}}
			app.start = s.inline(app, w, nil)
		}
	}
}

// pendingAction is an action with a launcher that has its place in a graph.
type pendingAction struct {
	in      *inliner
	element *source.Element
}

// finish evaluates the actions of the apps that were laid out, and analyses their graphs.
func (s *Set) finish() {
	for _, a := range s.pending {
		a.in.app.Actions = append(a.in.app.Actions, a.in.evaluate(a.element, Body(a.element)))
	}
	s.pending = nil
	for _, app := range s.Apps {
		app.Flow = flow.Analyse(app.start)
	}
}

// inliner turns one workflow job into a graph.
type inliner struct {
	*Set
	app      *App
	job      *Job
	path     []string
	elements map[string]*source.Element
	built    map[*source.Element]*flow.Node
	shared   *Shared
	// globals are the <global> sections in force, and passed those that its sub-workflows get.
	globals, passed []*source.Element
}

func (s *Set) inline(app *App, j *Job, path []string) *flow.Node {
	in := &inliner{
		Set: s, app: app, job: j, path: path, globals: j.Globals(), passed: j.Passes(),
		elements: Nodes(j.Root), built: map[*source.Element]*flow.Node{},
	}
	app.Workflows, j.reached = append(app.Workflows, j), in.built
	app.nodes += nodesOf(j)
	start := in.node(j.Root.Child("start").Attr("to"))
	// A sub-workflow that this run skips is still not a top-level workflow.
	for _, e := range j.Root.Children {
		if call := e.Child("sub-workflow"); call != nil && in.built[e] == nil {
			if f, _ := in.callee(call); f != nil && s.called[f] == 0 {
				child := in.call(f, call)
				child.Dormant = true
				if child.Root != nil {
					s.inline(&App{}, child, nil)
				}
			}
		}
	}
	return start
}

// Nodes indexes a workflow's nodes by name. Of two with one name, the first counts.
func Nodes(root *source.Element) map[string]*source.Element {
	nodes := make(map[string]*source.Element, len(root.Children))
	for _, e := range root.Children {
		if _, isNode := NodeKinds[e.Name]; isNode && nodes[e.Attr("name")] == nil && e.Attribute("name") != nil {
			nodes[e.Attr("name")] = e
		}
	}
	return nodes
}

// NodeKinds are the elements that are named nodes.
var NodeKinds = map[string]flow.Kind{
	"end": flow.End, "kill": flow.Kill, "action": flow.Action, "decision": flow.Decision, "fork": flow.Fork, "join": flow.Join,
}

// Body returns the element that says what an <action> does, or nil.
func Body(action *source.Element) *source.Element {
	for _, e := range action.Children {
		if e.Name != "ok" && e.Name != "error" && e.Name != "info" {
			return e
		}
	}
	return nil
}

// Globals returns the <global> sections in force, outermost first.
func (j *Job) Globals() []*source.Element {
	if own := j.Root.Child("global"); own != nil {
		return append(slices.Clip(j.Inherited), own)
	}
	return j.Inherited
}

// Passes returns the <global> sections that the job's sub-workflows inherit.
// They travel in an oozie.* property, which every sub-workflow gets once any
// one of them has <propagate-configuration/>.
func (j *Job) Passes() []*source.Element {
	for _, e := range j.Root.Children {
		if e.Child("sub-workflow").Child("propagate-configuration") != nil {
			return j.Globals()
		}
	}
	return j.Inherited
}

func (in *inliner) node(name string) *flow.Node {
	e := in.elements[name]
	if e == nil || in.built[e] != nil {
		return in.built[e]
	}
	n := &flow.Node{Kind: NodeKinds[e.Name], Name: name, Origin: e.Origin()}
	in.built[e] = n
	var next []string
	switch n.Kind {
	case flow.Action:
		in.action(n, e)
		next = []string{e.Child("ok").Attr("to")}
	case flow.Decision:
		next = in.branches(e.Child("switch"))
	case flow.Fork:
		for _, path := range e.All("path") {
			next = append(next, path.Attr("start"))
		}
	case flow.Join:
		next = []string{e.Attr("to")}
	default:
	}
	for _, to := range next {
		n.Next = append(n.Next, in.node(to))
	}
	if n.Kind == flow.Action {
		n.Error = in.node(e.Child("error").Attr("to"))
	}
	return n
}

// branches returns the targets that a decision may choose.
func (in *inliner) branches(choice *source.Element) []string {
	var targets []string
	seen := map[string]bool{}
	add := func(e *source.Element) {
		if to := e.Attr("to"); !seen[to] {
			seen[to], targets = true, append(targets, to)
		}
	}
	for _, c := range choice.All("case") {
		value := in.job.Eval(c.Text)
		if value == "true" {
			add(c)
			return targets
		}
		if !el.Known(value) {
			add(c)
			for _, name := range Variables(value) {
				in.app.Gaps = append(in.app.Gaps, Gap{Kind: "variable", Name: name, Origin: c.TextOrigin()})
			}
		}
	}
	add(choice.Child("default"))
	return targets
}

// Variables returns the holes in a value that a property could fill.
func Variables(value string) []string {
	return slices.DeleteFunc(el.Missing(value), func(name string) bool { return name == "" || name[len(name)-1] == ')' })
}

func (in *inliner) action(n *flow.Node, e *source.Element) {
	body := Body(e)
	if body == nil {
		return
	}
	switch launches, known := Types[body.Name]; {
	case launches:
		in.pending = append(in.pending, pendingAction{in, e})
		in.app.tasks++
		n.Task = in.app.tasks
	case !known:
		in.app.Gaps = append(in.app.Gaps, Gap{Kind: "action-type", Name: body.Name, Reason: "it is not one of Apache Oozie's", Origin: body.Origin()})
	case body.Name == "ssh" && len(in.commands(body)) > 0:
		in.app.Gaps = append(in.app.Gaps, Gap{Kind: "ssh-job", Name: n.Name, Reason: "it submits a job from another host, which is not counted", Origin: body.Origin()})
	case body.Name == "sub-workflow":
		n.Sub = in.subWorkflow(n.Name, body)
	}
}

// Recursive is the reason of the gap for a workflow that calls itself.
const Recursive = "it calls itself"

func (in *inliner) callee(call *source.Element) (*appfiles.File, Gap) {
	ref := call.Child("app-path")
	if ref == nil {
		return nil, Gap{Kind: "sub-workflow", Reason: "it has no <app-path>", Origin: call.Origin()}
	}
	f, gap := in.Find(in.job, ref, appfiles.Workflow, "sub-workflow")
	if f != nil && in.job.Within(f) {
		return nil, Gap{Kind: "sub-workflow", Name: f.Path, Reason: Recursive, Origin: ref.TextOrigin()}
	}
	return f, gap
}

func (in *inliner) subWorkflow(name string, call *source.Element) *flow.Node {
	f, gap := in.callee(call)
	if f == nil {
		gap.Branches = branchesAt(in.job.Root, name)
		in.job.Unfound = append(in.job.Unfound, gap)
	} else if limit, past := in.limitAt(f, call.Origin()); past {
		gap = limit
	} else if child := in.call(f, call); child.Root != nil {
		return in.inline(in.app, child, append(slices.Clip(in.path), name))
	} else {
		gap = Gap{Kind: "sub-workflow", Name: f.Path, Reason: "it is malformed", Origin: call.Origin(), Unread: f}
	}
	in.app.Gaps = append(in.app.Gaps, gap)
	return nil
}

// branchesAt counts the branches of the fork of which a node starts one, if any.
func branchesAt(workflow *source.Element, node string) int {
	for _, fork := range workflow.All("fork") {
		if slices.ContainsFunc(fork.Children, func(path *source.Element) bool { return path.Attr("start") == node }) {
			return len(fork.Children)
		}
	}
	return 0
}

// call starts a sub-workflow, whose <configuration> has <global>'s merged in.
func (in *inliner) call(f *appfiles.File, call *source.Element) *Job {
	scope := &Scope{own: Properties{}, sealed: call.Child("propagate-configuration") == nil}
	for _, global := range in.globals {
		in.job.configure(scope.own, global.Child("configuration"), nil)
	}
	in.job.configure(scope.own, call.Child("configuration"), nil)
	child := in.newJob(f, scope, in.job, call)
	child.Inherited = in.passed
	in.called[f]++
	in.Jobs = append(in.Jobs, child)
	return child
}
