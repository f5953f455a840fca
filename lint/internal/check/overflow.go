package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/whatif"
	"github.com/yarndoc/yarndoc/internal/whatif/fixes"
	"github.com/yarndoc/yarndoc/internal/whatif/trial"
	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

// overflow is an app whose launchers and jobs are more applications than the
// Capacity Scheduler takes. It rejects the rest, so this is no deadlock.
type overflow struct {
	*View
	assumed assumptions
	at      finding.Origin
	runs    int
	runsAt  finding.Origin
	// set is the launchers at once, of which the first fewest are too many already.
	set    []sim.App
	fewest int
	// victim is the application that is rejected.
	victim *sim.AppResult
}

func (p *Pass) checkOverflows() {
	if p.Cluster.Scheduler().Kind != cluster.Capacity {
		return
	}
	var found []*overflow
	for _, v := range p.Views {
		if o := p.findOverflow(v); o != nil {
			found = append(found, o)
		}
	}
	for _, same := range groupBy(found, func(o *overflow) string { return o.victim.Refusal.Message }) {
		parts := make([]finding.Finding, len(same))
		for i, o := range same {
			parts[i] = rules.TooManyApps.New(o.at, "%s has more applications at once than YARN takes", o.Plan.App.Name)
			o.assumed.apply(&parts[i])
		}
		p.ReportAll(p.Name+same[0].victim.Refusal.Message, parts, func(kept []int) finding.Finding { return p.overflowFinding(pick(same, kept)) })
	}
}

func (p *Pass) findOverflow(v *View) *overflow {
	o := &overflow{View: v}
	o.runs, o.runsAt = p.runs(v.Plan.App)
	switch {
	case o.runs == whatif.Unlimited:
		o.runs = 1 // Every limit is too low for runs without end, so that would tell nothing.
	case p.Runs == 0:
		o.runs = scheduledRuns(v.Plan.App, min(o.runs, whatif.MaxLaunchers))
	}
	provenIn := func(v *View) filter {
		return v.proven(func(keep filter) bool { return p.overflowing(v, keep, o.runs) != nil })
	}
	if o.runs == 0 || p.overflowing(v, everyAction, o.runs) == nil {
		return nil
	}
	proven := provenIn(v)
	var keep filter
	for _, keep = range []filter{proven, submitsForCertain, everyAction} {
		if keep != nil {
			o.set = p.overflowing(v, keep, o.runs)
			if o.set != nil {
				break
			}
		}
	}
	o.fewest = whatif.Least(1, len(o.set), func(n int) bool { return p.rejects(v.Model, o.set[:n]) })
	o.victim = p.rejected(v.Model, o.set[:o.fewest])
	if o.victim == nil {
		return nil
	}
	o.at = widestPlace(v.Plan.Together, v.applications(keep))
	if o.runsAt.File != "" && p.overflowing(v, keep, 1) == nil {
		o.at = o.runsAt
	}
	if proven == nil {
		o.ofActions()
	}
	if nodes, _ := v.Model.Cluster.Size(); nodes == 0 {
		o.assumed.add("the cluster has room to start these launchers (give its size with --nodes)")
	}
	o.assumed.ofCluster(p.Cluster)
	o.assumed.ofFacts(o.victim.Refusal.Facts)
	p.ofVersions(&o.assumed, v.Plan.App, p.forApp(v.Plan.App, func(other *View) bool { return provenIn(other) != nil }))
	return o
}

// ofActions says why the overflow is not proven.
func (o *overflow) ofActions() {
	actions := o.actionsOf(o.set[:o.fewest])
	withJobs := slices.DeleteFunc(slices.Clone(actions), func(a *oozie.Action) bool { return a.Child == nil })
	if len(withJobs) < len(actions) {
		o.assumed.add("the actions that submit no job last long enough to overlap")
	}
	if len(withJobs) > 0 {
		o.assumed.ofActions(o.View, withJobs)
	}
}

// applications is launchers for a count, in which those that do not wait for a job are too.
func (v *View) applications(keep filter) func(*oozie.Action) (sim.App, bool) {
	return func(a *oozie.Action) (sim.App, bool) {
		placed := v.place(a)
		return placed.app, placed.ok && keep(a)
	}
}

// overflowing returns launchers that can be under way together and are too many, or nil.
func (p *Pass) overflowing(v *View, keep filter, runs int) []sim.App {
	sets, _ := setsOf(v.Plan.Together, v.applications(keep))
	for _, set := range whatif.Overlap(sets, min(runs, whatif.MaxLaunchers/max(whatif.Widest(sets), 1))) {
		if p.rejects(v.Model, set) {
			return set
		}
	}
	return nil
}

// load is a set of launchers on a model, without their names and their order.
type load struct {
	model  *whatif.Model
	counts string
}

// rejects is rejected for those who need only know whether there is one.
func (p *Pass) rejects(m *whatif.Model, set []sim.App) bool {
	counts := map[int]int{}
	for _, app := range set {
		shape := whatif.ShapeOf(app)
		if _, seen := p.shapes[shape]; !seen {
			p.shapes[shape] = len(p.shapes)
		}
		counts[p.shapes[shape]]++
	}
	key := load{m, fmt.Sprint(counts)}
	if _, played := p.rejections[key]; !played {
		p.rejections[key] = p.rejected(m, set) != nil
	}
	return p.rejections[key]
}

// rejected starts the launchers together, lets each submit its job before any
// job ends, and returns the first application that is one too many, or nil.
func (p *Pass) rejected(m *whatif.Model, set []sim.App) *sim.AppResult {
	startUp := 3 * (len(set) + 2)
	w := sim.Workload{Apps: slices.Clone(set), Until: 2 * startUp, Explain: []int{}}
	for i := range w.Apps {
		if app := &w.Apps[i]; app.Child == nil {
			app.Duration = w.Until
		} else {
			job := *app.Child
			job.Duration, app.Child, app.ChildAfter = w.Until, &job, startUp
		}
	}
	r, err := withNodes(m).Sim.Run(m.Context(), w)
	if err != nil {
		p.Report("", rules.NotChecked.New(finding.Origin{}, "the number of applications could not be checked in full: %v", err))
		return nil
	}
	for i, a := range r.Apps {
		if a.Refusal != nil && a.Refusal.Rule == rules.TooManyApps.ID {
			return &r.Apps[i]
		}
	}
	return nil
}

// overflowFinding tells one limit through its surest and most demanding app.
func (p *Pass) overflowFinding(same []*overflow) finding.Finding {
	o := slices.MinFunc(same, func(a, b *overflow) int {
		return cmp.Or(cmp.Compare(len(a.assumed), len(b.assumed)), cmp.Compare(len(b.set), len(a.set)))
	})
	what := "a launcher"
	if o.victim.Parent != sim.None {
		what = "a launcher's job"
	}
	f := rules.TooManyApps.New(o.at, "with %s at once YARN rejects %s: %s", words.Count(o.fewest, "launcher"), what, o.victim.Refusal.Message)
	atOnce := finding.Fact{Label: "at once", Value: words.Count(len(o.set), "launcher")}
	if o.runs > 1 {
		atOnce.Value, atOnce.Origin = fmt.Sprintf("%s, in %d runs", atOnce.Value, o.runs), o.runsAt
	}
	f.Facts = append(slices.Clone(o.victim.Refusal.Facts), atOnce)
	f.Notes = []string{fmt.Sprintf("Safe here: up to %s at once. A launcher and its job count as two applications.", words.Count(o.fewest-1, "launcher"))}
	for _, other := range same {
		f.Related = append(f.Related, other.at)
	}
	o.assumed.apply(&f)
	if o.cutShort() {
		return f
	}
	if fix, ok := p.higherLimit(o); ok {
		if f.Severity != finding.Error {
			fix.Edits = nil
		}
		f.Fixes = []finding.Fix{fix}
	}
	return f
}

// mostApplications is the highest limit that a fix tries.
const mostApplications = 1 << 20

// higherLimit finds the least maximum-applications under which none of the
// app's is rejected: the queue's own, or else the whole cluster's.
func (p *Pass) higherLimit(o *overflow) (finding.Fix, bool) {
	app := o.set[o.victim.Entry]
	if o.victim.Parent != sim.None {
		app = *app.Child
	}
	rejects := func(m *whatif.Model) bool {
		return !m.Admits(o.set) || p.overflowing(newView(m, o.Plan), everyAction, o.runs) != nil
	}
	rejection := trial.Fault{ID: "applications are rejected"}
	judge := func(m *whatif.Model) (out trial.Outcome[struct{}], judged bool) {
		// The rejections may be all that keeps the launchers from a deadlock.
		switch nodes, _ := m.Cluster.Size(); {
		case rejects(m):
			out.Faults = []trial.Fault{rejection}
		case nodes > 0 && m.Runs(o.sets(everyAction), o.runs).Deadlocks > 0:
			out.Faults = []trial.Fault{{ID: "the launchers can deadlock"}}
		}
		return out, true
	}
	own := settings.MaxApps.Of(o.Model.Admit(app).Queue).Key
	for _, key := range []string{own, settings.ClusterMaxApps.Key} {
		change := func(n int) []cluster.Change { return []cluster.Change{{Key: key, Value: strconv.Itoa(n)}} }
		takes := func(n int) bool { return !rejects(o.Model.With(change(n)...)) }
		if !takes(mostApplications) {
			continue
		}
		changes := change(whatif.Least(1, mostApplications, takes))
		fix := finding.Fix{Summary: "Take more applications: " + fixes.Describe(p.Cluster, changes), Needs: finding.Refresh}
		fix.Edits, _ = fixes.Edits(p.Cluster, changes)
		fix = trial.New(o.Model, judge).Try(o.Model.With(changes...), trial.Remove(rejection.ID)).Mark(fix, "none is rejected")
		return fix, true
	}
	return finding.Fix{}, false
}
