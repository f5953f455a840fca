package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/parallel"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/whatif"
	"github.com/yarndoc/yarndoc/internal/whatif/fixes"
	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

// crowd is several apps, each at its widest stage and its full concurrency.
type crowd []member

type member struct {
	*View
	actions []*oozie.Action
	runs    int
}

// reportCoinciding warns of apps that are each safe alone, but deadlock if
// their coordinators run them at the same time.
func (p *Pass) reportCoinciding(safe []*View) {
	views := scheduled(safe)
	if len(views) < 2 {
		return
	}
	byQueue := byLauncherQueue(views)
	if !p.reportCrowds(byQueue) {
		p.reportCrowds(map[string][]*View{"": views})
	}
}

// scheduled keeps the apps that a coordinator starts. Another way to submit the
// same coordinator is an alternative, not an addition.
func scheduled(views []*View) []*View {
	bundled := map[string]bool{}
	for _, v := range views {
		if app := v.Plan.App; app.Bundle != "" {
			bundled[app.Coordinator] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(views), func(v *View) bool {
		app := v.Plan.App
		return app.Coordinator == "" || app.Variant > 0 || app.Bundle == "" && bundled[app.Coordinator]
	})
}

// byLauncherQueue lists the apps that have launchers in each queue.
func byLauncherQueue(views []*View) map[string][]*View {
	byQueue := map[string][]*View{}
	for _, v := range views {
		queues := map[string]bool{}
		for _, a := range v.Plan.Actions {
			if v.holdsAndWaits(a) {
				queues[v.Model.Admit(v.place(a).app).Queue] = true
			}
		}
		for queue := range queues {
			byQueue[queue] = append(byQueue[queue], v)
		}
	}
	return byQueue
}

// gather takes from each app the most that it can hold in a queue, or anywhere
// if queue is empty.
func (p *Pass) gather(views []*View, queue string, keep filter) crowd {
	var c crowd
	for _, v := range views {
		launcher := v.launchers(keep)
		actions, _ := v.Plan.Together.Widest(func(a *oozie.Action) int64 {
			if app, ok := launcher(a); ok && (queue == "" || v.Model.Admit(app).Queue == queue) {
				return v.Model.Held(app).MemoryMB
			}
			return 0
		})
		runs, _ := p.runs(v.Plan.App)
		if len(actions) > 0 && runs > 0 {
			// Beyond this, more runs only wait their turn.
			full := v.Model.AtOnce(v.place(actions[0]).app)/len(actions) + 1
			c = append(c, member{v, actions, min(runs, full)})
		}
	}
	return c
}

// count is the number of the crowd's launchers.
func (c crowd) count() (n int) {
	for _, m := range c {
		n += len(m.actions) * m.runs
	}
	return n
}

// planned is all that is kept of a crowd's plans.
type planned struct {
	launchers []sim.App
	heapsFit  bool
}

// launchers names each launcher by its member's index and its action. Changed
// gives a member's actions as they are to be played.
func (c crowd) launchers(changed func(member) []*oozie.Action) []sim.App {
	all := make([]sim.App, 0, c.count())
	for i, m := range c {
		for j, a := range changed(m) {
			app := m.simulated(a, m.place(m.actions[j]).standIns)
			app.Name = strconv.Itoa(i) + ":" + a.ID()
			for range m.runs {
				all = append(all, app)
			}
		}
	}
	return all
}

func (c crowd) today() []sim.App {
	return c.launchers(func(m member) []*oozie.Action { return m.actions })
}

// replan plans the members under a fix. Their jobs are planned anew only if the
// fix changes a setting that plans read, as an overlay has only launchers' keys.
func (c crowd) replan(on *cluster.Cluster, overlay map[string]string, jobsToo bool) *planned {
	all := &planned{heapsFit: true}
	all.launchers = c.launchers(func(m member) (actions []*oozie.Action) {
		launchers, plan := m.Plan.App.Launchers(on, overlay), m.Plan
		all.heapsFit = all.heapsFit && heapsFit(launchers)
		if jobsToo {
			plan = m.Plan.App.Plan(on, overlay)
		}
		for _, a := range m.actions {
			i := slices.Index(m.Plan.Actions, a)
			changed := *plan.Actions[i]
			changed.Launcher = launchers[i]
			actions = append(actions, &changed)
		}
		return actions
	})
	return all
}

// replanner remembers replan. Most fixes change only the scheduler, which no plan
// reads, so those with one overlay share their plans.
func (c crowd) replanner(now *cluster.Cluster) func(*cluster.Cluster, map[string]string) *planned {
	today, plans := readByPlans(now), map[[2]string]*planned{}
	return func(on *cluster.Cluster, overlay map[string]string) *planned {
		read := readByPlans(on)
		key := [2]string{read, fmt.Sprintf("%q", overlay)}
		if plans[key] == nil {
			plans[key] = c.replan(on, overlay, read != today)
		}
		return plans[key]
	}
}

// readByPlans spells out the settings of a cluster on which a plan depends.
func readByPlans(c *cluster.Cluster) string {
	var read []string
	for _, name := range slices.Concat(c.Keys("oozie."), c.Keys("mapred"), c.Keys("yarn.app.")) {
		hadoop, _ := c.Get(name)
		server, _ := c.OozieSite(name)
		read = append(read, name, hadoop.Value, server.Value)
	}
	return fmt.Sprintf("%q", read)
}

// actionOf is the action of one of the launchers.
func (c crowd) actionOf(app sim.App) *oozie.Action {
	index, id, _ := strings.Cut(app.Name, ":")
	i, _ := strconv.Atoi(index)
	return c[i].action(id)
}

// crowdSearch is the search for a deadlock among the apps of one queue. It has a
// fork of the model, so that queues are searched side by side.
type crowdSearch struct {
	queue string
	model *whatif.Model
	// crowds are tried in turn: the actions that submit a job for certain, then all.
	crowds []crowd
	// stuck is the first of them that deadlocks.
	stuck crowd
}

func (s *crowdSearch) run() {
	for _, c := range s.crowds {
		if s.model.WithEffort(whatif.Likely).Stuck(c.today()) {
			s.stuck = c
			return
		}
	}
}

// reportCrowds reports whether the apps of any of the queues deadlock together.
func (p *Pass) reportCrowds(byQueue map[string][]*View) (found bool) {
	var searches []*crowdSearch
	for _, queue := range slices.Sorted(maps.Keys(byQueue)) {
		s := &crowdSearch{queue: queue, model: p.Model.Fork()}
		for _, keep := range []filter{submitsForCertain, everyAction} {
			if c := p.gather(byQueue[queue], queue, keep); len(c) >= 2 {
				s.crowds = append(s.crowds, c)
			}
		}
		searches = append(searches, s)
	}
	parallel.For(len(searches), func(i int) { searches[i].run() })
	for _, s := range searches {
		if s.stuck != nil {
			found = true
			p.reportCrowd(s.queue, s.stuck)
		}
		p.Model.Join(s.model)
	}
	return found
}

// reportCrowd leaves the search for the fewest launchers and for fixes until the
// finding is wanted. That is most of lint's work, and one that is silenced or old needs none.
func (p *Pass) reportCrowd(queue string, c crowd) {
	heaviest := slices.MaxFunc(c, func(a, b member) int { return len(a.actions)*a.runs - len(b.actions)*b.runs })
	at, assumed := heaviest.Plan.App.Origin, p.assumedOf(c)
	part := rules.LauncherDeadlock.New(at, "if coordinators coincide, their launchers can deadlock in %s", cmp.Or(queue, "the cluster"))
	for _, member := range c {
		part.Related = append(part.Related, member.Plan.App.Origin)
	}
	assumed.apply(&part)
	p.report.addApart(p.Name+" coinciding in "+queue, p.Name, part, func() finding.Finding {
		m := p.Model.Fork()
		likely := m.WithEffort(whatif.Likely)
		f := describeDeadlock(likely, at, likely.Smallest([][]sim.App{c.today()}), c.actionOf)
		f.Message = "if coordinators coincide, " + f.Message
		f.Facts = append(f.Facts, finding.Fact{Label: "at once", Value: fmt.Sprintf("%d launchers, from %d coordinators", c.count(), len(c))})
		f.Related = slices.Clone(part.Related)
		assumed.apply(&f)
		return p.withCrowdFixes(f, m, c)
	})
}

func (p *Pass) assumedOf(c crowd) assumptions {
	var names, missing []string
	maybe := false
	for _, m := range c {
		names = append(names, m.Plan.App.Name)
		for _, a := range m.actions {
			missing, maybe = append(missing, missingOf(a)...), maybe || !submitsForCertain(a)
		}
	}
	var assumed assumptions
	assumed.add("enough runs of %s overlap, though each app alone is safe", words.Some(names, 3))
	if maybe {
		assumed.add("their java and shell actions each submit a YARN job and wait for it")
	}
	if len(missing) > 0 {
		assumed.add(standInClause, variables(missing))
	}
	assumed.ofCluster(p.Cluster)
	return assumed
}

func (p *Pass) withCrowdFixes(f finding.Finding, m *whatif.Model, c crowd) finding.Finding {
	replan := c.replanner(p.Cluster)
	p.advise(&f, fixes.Deadlock{
		Model: m, Actions: "each action of these apps",
		Together: func(on *cluster.Cluster, overlay map[string]string) [][]sim.App {
			return [][]sim.App{replan(on, overlay).launchers}
		},
		HeapsFit: func(on *cluster.Cluster, overlay map[string]string) bool {
			return replan(on, overlay).heapsFit
		},
	}, nil)
	return f
}
