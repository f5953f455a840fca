package check

import (
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/whatif"
	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

const (
	// mostNodes is the largest cluster that is tried.
	mostNodes = 8192
	// sizesShown bounds the rows of the finding.
	sizesShown = 8
)

// need is the smallest cluster on which an app does not deadlock.
type need struct {
	*View
	nodes, width int
	size         cluster.Resource
	maybe        bool
}

func (n need) memoryMB() int64 { return int64(n.nodes) * n.size.MemoryMB }

// reportSizeNeeded is the deadlock rule for a cluster whose size is not known.
func (p *Pass) reportSizeNeeded() {
	var needs []need
	for _, v := range p.Views {
		runs, runsAt := p.runs(v.Plan.App)
		sets := v.sets(everyAction)
		if len(sets) == 0 || runs == 0 || v.cutShort() {
			continue
		}
		if v.part != nil {
			p.reportTooWide(v)
			continue
		}
		n := need{View: v, size: p.nodeSizeFor(sets), width: whatif.Widest(sets) * min(runs, whatif.MaxLaunchers)}
		n.maybe = whatif.Widest(v.sets(submitsForCertain)) < whatif.Widest(sets)
		safeOn := func(nodes int) bool {
			m := p.Model.WithNodes(nodes, n.size)
			return m.Admits(sets...) && m.Runs(sets, runs) == whatif.Reach{Tried: runs}
		}
		most := mostNodes
		if runs == whatif.Unlimited {
			// More nodes only hold more launchers. A queue of their own works early or never.
			most = 64
		}
		n.nodes = whatif.Least(1, most, safeOn)
		if n.nodes > 0 {
			needs = append(needs, n)
		} else {
			p.reportNoSizeEnough(n, most, runs, runsAt)
		}
	}
	if len(needs) > 0 {
		p.Report(p.Name+" size", p.sizeFinding(needs))
	}
}

// nodeSizeFor is the configured size of a node, enlarged to hold any one container.
func (p *Pass) nodeSizeFor(sets [][]sim.App) cluster.Resource {
	size, _ := p.Cluster.NodeSize()
	for _, app := range slices.Concat(sets...) {
		for x := &app; x != nil; x = x.Child {
			g := p.Model.Admit(*x)
			size = size.Max(g.AM).Max(g.ContainerSize).Max(x.AM).Max(x.ContainerSize)
		}
	}
	return size
}

func (p *Pass) reportNoSizeEnough(n need, nodes, runs int, runsAt finding.Origin) {
	m := p.Model.WithNodes(nodes, n.size)
	d := &deadlock{View: newView(m, n.Plan), keep: everyAction, runs: runs, runsAt: runsAt}
	d.first = m.Runs(d.sets(everyAction), runs).Deadlocks
	if d.first == 0 {
		p.Report("no size", finding.New(rules.NotChecked.ID, finding.Info, n.Plan.App.Origin,
			"no cluster size was found on which %s can run (give yours with --nodes)", n.Plan.App.Name).As(finding.GapMinor))
		return
	}
	d.narrow()
	f := describeDeadlock(m, d.at(), d.fewest, func(app sim.App) *oozie.Action { return d.action(app.Name) })
	f.Message = fmt.Sprintf("even on %d nodes, %s", nodes, f.Message)
	f.Facts = append(f.Facts, d.demand()...)
	if d.provenDeadlock(runs) == nil {
		d.assumed.ofActions(d.View, d.actionsOf(d.fewest))
	}
	d.assumed.add("the cluster is no larger than that; give its size with --nodes to have fixes simulated")
	d.assumed.ofCluster(p.Cluster)
	d.assumed.apply(&f)
	p.Report(p.Name+d.cause(), f)
}

// sizeFinding sums all apps up, the most demanding first.
func (p *Pass) sizeFinding(needs []need) finding.Finding {
	slices.SortStableFunc(needs, func(a, b need) int { return int(b.memoryMB() - a.memoryMB()) })
	top := needs[0]
	f := finding.New(rules.LauncherDeadlock.ID, finding.Info, widestPlace(top.Plan.Together, top.launchers(everyAction)),
		"%s needs a cluster of at least %d MB (%s of %d MB) to be safe from a launcher deadlock",
		top.Plan.App.Name, top.memoryMB(), words.Count(top.nodes, "node"), top.size.MemoryMB)
	maybe := false
	for start := 0; start < len(needs); {
		var names []string
		first := needs[start]
		for ; start < len(needs) && needs[start].memoryMB() == first.memoryMB(); start++ {
			if n := needs[start]; !slices.Contains(names, n.Plan.App.Name) {
				names, maybe = append(names, n.Plan.App.Name), maybe || n.maybe
			}
		}
		if len(needs) > 1 && len(f.Facts) < sizesShown {
			f.Facts = append(f.Facts, finding.Fact{Label: fmt.Sprintf("%d MB", first.memoryMB()), Value: words.Some(names, 1)})
		}
	}
	f.Notes = []string{fmt.Sprintf("It runs %s at once. Give the cluster's size with --nodes to have it checked.",
		words.Count(top.width, "launcher"))}
	var assumed assumptions
	if maybe {
		assumed.add("java and shell actions each submit a YARN job")
	}
	assumed.ofCluster(p.Cluster)
	assumed.apply(&f)
	return f
}

// widestPlace is the fork of a group's widest stage, or else its action.
func widestPlace(g *oozie.Group, launcher func(*oozie.Action) (sim.App, bool)) finding.Origin {
	width := func(g *oozie.Group) int {
		sets, _ := setsOf(g, launcher)
		return whatif.Widest(sets)
	}
	for {
		widest := width(g)
		i := slices.IndexFunc(g.Members, func(m *oozie.Group) bool { return width(m) == widest })
		if i < 0 {
			return placeOfGroup(g)
		}
		g = g.Members[i]
	}
}
