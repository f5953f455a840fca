package check

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/queuetree"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/whatif"
	"github.com/yarndoc/yarndoc/internal/workload"
	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

// View is one app on one cluster.
type View struct {
	Model *whatif.Model
	Plan  *oozie.Plan

	byID   map[string]*oozie.Action
	placed map[*oozie.Action]*placement
	part   *part
	// overlaid remembers withSetting.
	overlaid map[[2]string]*View
}

// placement is an action as the simulator plays it.
type placement struct {
	app sim.App
	// ok is false if YARN refuses it, or if it cannot be played.
	ok bool
	// standIns replace queue names that the model cannot know.
	standIns map[string]string
}

func newView(m *whatif.Model, plan *oozie.Plan) *View {
	return &View{Model: m, Plan: plan, placed: map[*oozie.Action]*placement{}, part: partOf(plan)}
}

// cutShort is true for an app whose plan lacks sub-workflows because of a limit.
// What its launchers run into holds for the whole app, but what cures them may not.
func (v *View) cutShort() bool {
	return slices.ContainsFunc(v.Plan.Gaps, func(g oozie.Gap) bool { return g.Kind == oozie.GapLimit })
}

// action finds an action by its ID, or by the name of its launcher.
func (v *View) action(id string) *oozie.Action {
	if v.byID == nil {
		v.byID = make(map[string]*oozie.Action, len(v.Plan.Actions))
		for _, a := range v.Plan.Actions {
			v.byID[a.ID()] = a
		}
	}
	return v.byID[strings.TrimSuffix(id, " launcher")]
}

// actionsOf lists the actions of some launchers, each once.
func (v *View) actionsOf(launchers []sim.App) []*oozie.Action {
	var all []*oozie.Action
	for _, app := range launchers {
		if a := v.action(app.Name); !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	return all
}

// simulated gives the job one task at a time, the least with which it can end.
func (v *View) simulated(a *oozie.Action, standIns map[string]string) sim.App {
	app := workload.Action(a, v.Plan.App.User.Value)
	for x := &app; x != nil; x = x.Child {
		x.Containers = min(x.Containers, 1)
		if queue, ok := standIns[x.Queue]; ok {
			x.Queue = queue
		}
	}
	return app
}

func (v *View) place(a *oozie.Action) *placement {
	if p := v.placed[a]; p != nil {
		return p
	}
	p := &placement{}
	v.placed[a] = p
	if a.Launcher.Refused != nil {
		return p
	}
	p.app = v.simulated(a, nil)
	if a.Child != nil && v.needsStandIn(a, p.app) {
		p.standIns = map[string]string{}
		for x := &p.app; x != nil; x = x.Child {
			if noSuchQueue(v.Model.Admit(*x)) {
				p.standIns[x.Queue] = roomiestLeaf(v.Model)
			}
		}
		p.app = v.simulated(a, p.standIns)
	}
	p.ok = v.Model.Admits([]sim.App{p.app})
	return p
}

// needsStandIn is true where a launcher and its job share a queue that is not
// known, or whose name is not.
func (v *View) needsStandIn(a *oozie.Action, app sim.App) bool {
	if !noSuchQueue(v.Model.Admit(app)) && !noSuchQueue(v.Model.Admit(*app.Child)) {
		return false
	}
	if !QueuesKnown(v.Model.Cluster) {
		return app.Queue == app.Child.Queue
	}
	open := func(queue oozie.Value[string], x sim.App) bool {
		return queue.Certainty != oozie.Known || !noSuchQueue(v.Model.Admit(x))
	}
	return open(a.Launcher.Queue, app) && open(a.Child.Queue, *app.Child)
}

func noSuchQueue(g sim.Grant) bool {
	return g.Refusal != nil && g.Refusal.Rule == rules.UnknownQueue.ID
}

// withNodes gives ample nodes to a cluster whose size is not known.
func withNodes(m *whatif.Model) *whatif.Model {
	if nodes, _ := m.Cluster.Size(); nodes == 0 {
		ample := cluster.Resource{MemoryMB: 1 << 16, VCores: 64}
		for _, name := range settings.New(m.Cluster).OtherTypes() {
			ample.Other = ample.Other.With(name, 64)
		}
		return m.WithNodes(16, ample)
	}
	return m
}

// leaves lists the leaf queues, whether or not the cluster's size is known.
func leaves(m *whatif.Model) []sim.QueueState {
	return slices.DeleteFunc(slices.Clone(withNodes(m).Queues()), func(q sim.QueueState) bool { return !q.Leaf })
}

// roomiestLeaf is the queue in which a deadlock is the least likely.
func roomiestLeaf(m *whatif.Model) string {
	var best sim.QueueState
	for _, q := range leaves(m) {
		if best.Path == "" || q.Share.MemoryMB > best.Share.MemoryMB {
			best = q
		}
	}
	return queuetree.Of(m.Cluster).Shortest(best.Path)
}

// never returns the limit that an action cannot meet even on an idle cluster,
// with the application that waits for it.
func (v *View) never(a *oozie.Action) (*sim.AppResult, *sim.Wait) {
	p := v.place(a)
	if nodes, _ := v.Model.Cluster.Size(); nodes == 0 || !p.ok {
		return nil, nil
	}
	if stuck := v.Model.Deadlock([]sim.App{p.app}); stuck != nil {
		if app, wait := whatif.Cause(stuck); wait != nil && !waitsOnLauncher(stuck) {
			return app, wait
		}
	}
	return nil, nil
}

// waitsOnLauncher reports whether a deadlock's cycle has a launcher waiting for its job.
func waitsOnLauncher(r *sim.Result) bool {
	for at, i := range r.Cycle {
		if r.Apps[i].Child == r.Cycle[(at+1)%len(r.Cycle)] {
			return true
		}
	}
	return false
}

// holdsAndWaits reports whether an action can take part in a launcher
// deadlock. One that fails on its own has another finding.
func (v *View) holdsAndWaits(a *oozie.Action) bool {
	if !a.Waits || a.Child == nil || !v.place(a).ok {
		return false
	}
	_, wait := v.never(a)
	return wait == nil
}

// filter picks the actions that a search takes into account.
type filter func(*oozie.Action) bool

func everyAction(*oozie.Action) bool { return true }

// launchers turns the actions of a plan of this app into launchers. The plan
// may be one for changed settings: which actions count is settled by v's.
func (v *View) launchers(keep filter) func(*oozie.Action) (sim.App, bool) {
	return func(a *oozie.Action) (sim.App, bool) {
		own := v.action(a.ID())
		if own == nil || v.part.leavesOut(own) || !keep(own) || !v.holdsAndWaits(own) {
			return sim.App{}, false
		}
		if own == a {
			return v.place(a).app, true
		}
		return v.simulated(a, v.place(own).standIns), true
	}
}

// setsOf lists the sets of launchers that can be under way together in a group.
func setsOf(g *oozie.Group, launcher func(*oozie.Action) (sim.App, bool)) (sets [][]sim.App, all bool) {
	actions, all := workload.Sets(g, classOf(launcher))
	for _, set := range actions {
		sets = append(sets, appsOf(set, launcher))
	}
	return sets, all
}

func classOf(launcher func(*oozie.Action) (sim.App, bool)) workload.Class[whatif.Shape] {
	return func(a *oozie.Action) (whatif.Shape, int64, bool) {
		app, ok := launcher(a)
		return whatif.ShapeOf(app), asked(app), ok
	}
}

func asked(app sim.App) int64 {
	return app.AM.MemoryMB + int64(app.Containers)*app.ContainerSize.MemoryMB
}

func appsOf(actions []*oozie.Action, launcher func(*oozie.Action) (sim.App, bool)) []sim.App {
	apps := make([]sim.App, len(actions))
	for i, a := range actions {
		apps[i], _ = launcher(a)
	}
	return apps
}

// sets lists what one run of the app can have under way.
func (v *View) sets(keep filter) [][]sim.App {
	sets, _ := setsOf(v.Plan.Together, v.launchers(keep))
	return sets
}

// runs returns how many runs of the app overlap, and where that is set.
func (p *Pass) runs(app *oozie.App) (int, finding.Origin) {
	switch {
	case p.Runs > 0:
		return p.Runs, finding.Origin{Source: finding.FromFlag, Note: "--runs"}
	case app.Unlimited:
		return whatif.Unlimited, app.Concurrency.Origin
	}
	return int(app.Concurrency.Value), app.Concurrency.Origin
}
