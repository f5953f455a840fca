package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/whatif"
	"github.com/yarndoc/yarndoc/internal/workload"
	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

func (p *Pass) checkDeadlocks() {
	if nodes, _ := p.Model.Cluster.Size(); nodes == 0 {
		p.reportSizeNeeded()
		return
	}
	var found []*deadlock
	var safe []*View
	for _, v := range p.Views {
		if d := p.findDeadlock(v); d != nil {
			found = append(found, d)
		} else if v.part != nil {
			p.reportTooWide(v)
		} else if !v.cutShort() {
			safe = append(safe, v)
		}
	}
	p.reportDeadlocks(found)
	p.reportCoinciding(safe)
}

// deadlock is one app's deadlock on an otherwise idle cluster.
type deadlock struct {
	*View
	keep    filter
	assumed assumptions
	// runs may overlap, as runsAt says; first is the fewest that deadlock.
	runs, first int
	runsAt      finding.Origin
	// group is the smallest part of the workflow that deadlocks, width the most
	// launchers that one run of it has, and fewest the fewest that deadlock.
	group  *oozie.Group
	width  int
	fewest []sim.App
}

func (p *Pass) findDeadlock(v *View) *deadlock {
	d := &deadlock{View: v, keep: everyAction}
	d.runs, d.runsAt = p.runs(v.Plan.App)
	if d.runs == 0 {
		return nil
	}
	sets, all := setsOf(v.Plan.Together, v.launchers(everyAction))
	reach := v.Model.Runs(sets, d.runs)
	if reach.Deadlocks == 0 {
		p.reportUnsearched(v, d.runs, reach, all)
		return nil
	}

	// The fewer assumptions a deadlock needs, the more it is worth reporting.
	proven := v.provenDeadlock(d.runs)
	for _, keep := range []filter{proven, submitsForCertain, everyAction} {
		if keep == nil {
			continue
		}
		d.first = v.Model.Runs(v.sets(keep), d.runs).Deadlocks
		if d.first > 0 {
			d.keep = keep
			break
		}
	}
	d.narrow()
	if proven == nil {
		d.assumed.ofActions(v, d.actionsOf(d.fewest))
	}
	if concurrency := v.Plan.App.Concurrency; p.Runs == 0 && d.first > 1 && concurrency.Certainty != oozie.Known {
		d.assumed.add("the coordinator's concurrency is %d", concurrency.Value)
	}
	if n := scheduledRuns(v.Plan.App, d.first); p.Runs == 0 && n < d.first {
		d.assumed.add("the coordinator is given more time: from its start to its end it has only %s", words.Count(n, "run"))
	}
	d.assumed.ofCluster(p.Cluster)
	if _, wait := whatif.Cause(v.Model.Deadlock(d.fewest)); wait != nil {
		d.assumed.ofFacts(wait.Facts)
	}
	p.ofVersions(&d.assumed, v.Plan.App, p.forApp(v.Plan.App, func(other *View) bool { return other.provenDeadlock(d.runs) != nil }))
	return d
}

// scheduledRuns counts a coordinator's runs, no further than most. Where that is
// not known it is most.
func scheduledRuns(app *oozie.App, most int) int {
	s := app.Schedule
	if s == nil || s.Err != nil || most < 2 {
		return most
	}
	n := 0
	for range s.Times(s.Start, s.End) {
		n++
		if n == most {
			break
		}
	}
	return n
}

// narrow finds the smallest part of the workflow that deadlocks as soon as the
// whole does, so that the finding points at it, whoever calls it.
func (d *deadlock) narrow() {
	launcher := d.launchers(d.keep)
	d.group = d.Plan.Together
	for {
		i := slices.IndexFunc(d.group.Members, func(m *oozie.Group) bool { return d.stuckIn(m, launcher) })
		if i < 0 {
			break
		}
		d.group = d.group.Members[i]
	}
	sets, _ := setsOf(d.group, launcher)
	d.width, d.fewest = whatif.Widest(sets), d.Model.Smallest(whatif.Overlap(sets, d.first))
	if d.fewest == nil {
		// Only runs at different stages block each other.
		d.fewest = d.Model.Smallest(whatif.Overlap(d.sets(d.keep), d.first))
	}
}

func (d *deadlock) stuckIn(g *oozie.Group, launcher func(*oozie.Action) (sim.App, bool)) bool {
	sets, _ := setsOf(g, launcher)
	return d.Model.Stuck(whatif.Overlap(sets, d.first)...)
}

// others lists the other forks of the app that deadlock.
func (d *deadlock) others() []finding.Origin {
	var places []finding.Origin
	launcher := d.launchers(d.keep)
	var visit func(*oozie.Group) bool
	visit = func(g *oozie.Group) bool {
		if !d.stuckIn(g, launcher) {
			return false
		}
		inner := false
		for _, m := range g.Members {
			inner = visit(m) || inner
		}
		if !inner {
			places = append(places, placeOfGroup(g))
		}
		return true
	}
	visit(d.Plan.Together)
	return places
}

func placeOfGroup(g *oozie.Group) finding.Origin {
	if g.Kind == oozie.All {
		return g.Origin
	}
	return workload.Actions(g)[0].Origin
}

// at is the place to change: the concurrency if one run is safe, else the fork,
// else the action.
func (d *deadlock) at() finding.Origin {
	if d.first > 1 && d.runsAt.File != "" {
		return d.runsAt
	}
	return placeOfGroup(d.group)
}

// cause is the same for deadlocks that one change removes. If a single launcher
// is too many, the fault is the cluster's, whichever app shows it.
func (d *deadlock) cause() string {
	limit := ""
	if _, wait := whatif.Cause(d.Model.Deadlock(d.fewest)); wait != nil {
		limit = wait.Name
	}
	if len(d.fewest) == 1 {
		return limit
	}
	at := d.at()
	return fmt.Sprint(at.File, at.Line, at.Column, limit)
}

func (p *Pass) reportDeadlocks(found []*deadlock) {
	for _, same := range groupBy(found, (*deadlock).cause) {
		parts := make([]finding.Finding, len(same))
		for i, d := range same {
			parts[i] = rules.LauncherDeadlock.New(d.at(), "%s can deadlock", d.Plan.App.Name)
			d.assumed.apply(&parts[i])
		}
		p.ReportAll(p.Name+same[0].cause(), parts, func(kept []int) finding.Finding { return p.sharedDeadlock(pick(same, kept)) })
	}
}

// sharedDeadlock tells one cause through its surest and most demanding app.
func (p *Pass) sharedDeadlock(same []*deadlock) finding.Finding {
	demand := func(d *deadlock) int { return whatif.Widest(d.sets(d.keep)) * min(d.runs, whatif.MaxLaunchers) }
	worst := slices.MinFunc(same, func(a, b *deadlock) int {
		return cmp.Or(cmp.Compare(len(a.assumed), len(b.assumed)), cmp.Compare(demand(b), demand(a)))
	})
	f := p.deadlockFinding(worst)
	for _, d := range same {
		f.Related = append(append(f.Related, d.at()), d.others()...)
	}
	if len(same) > 1 {
		f.Notes = append(f.Notes, fmt.Sprintf("%d apps have this deadlock; the figures and fixes are for %s.",
			len(same), worst.Plan.App.Name))
	}
	return f
}

// reportUnsearched owns up to a search that had to stop early.
func (p *Pass) reportUnsearched(v *View, runs int, reach whatif.Reach, allSets bool) {
	app := v.Plan.App
	if reach.Tried < runs {
		p.Report("runs", rules.NotChecked.New(app.Origin,
			"%s has no launcher deadlock at up to %d overlapping runs; more were not tried", app.Name, reach.Tried))
	}
	if allSets {
		return
	}
	launcher := v.launchers(everyAction)
	envelope := appsOf(workload.Envelope(v.Plan.Together, classOf(launcher)), launcher)
	if v.Model.Runs([][]sim.App{envelope}, runs).Deadlocks > 0 {
		p.Report("sets", rules.NotChecked.New(app.Origin,
			"%s has too many mixes of unlike actions to try them all; the %d worst do not deadlock", app.Name, workload.MaxSets))
	}
}

// maxWidth bounds the launchers of one run that are played, as the time that a
// search takes grows with their square. A deadlock among some is one of all.
const maxWidth = 256

// part is what is played of an app that is too wide to play whole.
type part struct {
	played map[*oozie.Action]bool
	width  int
}

// partOf returns nil for an app that can be played whole.
func partOf(plan *oozie.Plan) *part {
	if len(plan.Actions) <= maxWidth {
		return nil
	}
	widest, _ := plan.Together.Widest(func(a *oozie.Action) int64 {
		if a.Waits && a.Child != nil {
			return 1
		}
		return 0
	})
	if len(widest) <= maxWidth {
		return nil
	}
	p := &part{played: map[*oozie.Action]bool{}, width: len(widest)}
	for _, a := range widest[:maxWidth] {
		p.played[a] = true
	}
	return p
}

func (p *part) leavesOut(a *oozie.Action) bool { return p != nil && !p.played[a] }

func (p *Pass) reportTooWide(v *View) {
	p.Report("", rules.NotChecked.New(v.Plan.App.Origin,
		"%s runs %d launchers at once, and yarndoc searches at most %d of them for a deadlock", v.Plan.App.Name, v.part.width, maxWidth))
}
