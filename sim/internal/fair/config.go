// Package fair models Hadoop's FairScheduler.
package fair

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/fairconf"
	"github.com/yarndoc/yarndoc/internal/config/queuetree"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/releases"
	"github.com/yarndoc/yarndoc/sim/internal/yarn"
)

type resource = yarn.Resource

type config struct {
	*fairconf.Config
	profile
	allocation yarn.Allocation
	// reservable is the least request that may reserve a node.
	reservable resource
	// initial are the queues in the order in which Hadoop creates them.
	initial []*fairconf.Queue
	// initialByPath are the same queues in the order in which a result lists them.
	initialByPath []*fairconf.Queue
	// replaysSorts is true if the order of some queues depends on their last.
	replaysSorts bool
	// types are the resources beside memory and vcores, in Hadoop's order.
	types []string
}

// Load reads the scheduler's settings. The Config is nil if some are not known.
func Load(c *cluster.Cluster) (yarn.Config, []finding.Finding) {
	tree := queuetree.Of(c)
	conf := tree.Fair
	r := settings.New(c)
	allocation, bounds := yarn.ReadAllocation(r, yarn.ZeroMinimum)
	problems := slices.Concat(tree.Problems, r.Problems(), bounds)
	if conf.Unknown {
		return nil, slices.DeleteFunc(problems, func(f finding.Finding) bool { return f.Severity == finding.Warning && f.Gap == "" })
	}
	allocation.Step = tree.Step
	made := &config{
		Config: conf, profile: history.At(c.Hadoop().Version), allocation: allocation,
		reservable: yarn.Scale(allocation.Step.Resource(), float64(conf.ReservationMultiple.V)),
		initial:    conf.CreationOrder(), types: yarn.TypesInOrder(r),
	}
	made.initialByPath = sortedByPath(made.initial)
	made.replaysSorts = slices.ContainsFunc(made.initial, func(q *fairconf.Queue) bool {
		return !q.Leaf && q.Policy.V == fairconf.DRF && !made.drfByName || made.misordered(q)
	})
	return made, problems
}

// sortedByPath puts each queue right before those below it.
func sortedByPath(queues []*fairconf.Queue) []*fairconf.Queue {
	steps := make(map[*fairconf.Queue][]string, len(queues))
	for _, q := range queues {
		steps[q] = stepsOf(q)
	}
	return slices.SortedFunc(slices.Values(queues), func(a, b *fairconf.Queue) int { return slices.Compare(steps[a], steps[b]) })
}

func stepsOf(q *fairconf.Queue) []string { return strings.Split(q.Path, ".") }

// misordered reports whether Hadoop's comparison of q with its siblings is no order.
func (c *config) misordered(q *fairconf.Queue) bool {
	return c.drfMixesUsage && len(c.types) == 0 && q.Parent != nil && q.Parent.Policy.V == fairconf.DRF && q.Min.V != resource{}
}

// OthersGap implements yarn.Config.
func (c *config) OthersGap() string {
	if c.Preemption.V {
		return "preemption has not been checked against Hadoop with it"
	}
	return ""
}

func (c *config) Gaps(r *settings.Reader) []yarn.Gap {
	var gaps []yarn.Gap
	add := func(b yarn.Bearing, at finding.Origin, format string, args ...any) {
		gaps = append(gaps, yarn.NewGap(b, at, format, args...))
	}
	if v := c.Continuous; v.V {
		gaps = append(gaps, yarn.KeyGap(yarn.OnNothing, v.Key, v.Origin, "is on, so containers come sooner than in the model"))
	}
	if v := c.UpdateIntervalMS; v.V > 1000 {
		gaps = append(gaps, yarn.KeyGap(yarn.OnNothing, v.Key, v.Origin, "is %d, and the model renews fair shares each second", v.V))
	}
	for _, v := range c.Delays {
		gaps = append(gaps, yarn.KeyGap(yarn.OnNothing, v.Key, v.Origin, "is set, and the model's requests name no host, so none waits for one"))
	}
	if v := settings.WeightAdjuster.Read(r); v.V != "" && !c.preemptsForApps {
		add(yarn.OnNothing, v.Origin, "the model leaves out the weight adjuster %s", v.V)
	}
	if v := c.Preemption; v.V && !releases.Compared(r.Cluster().Hadoop().Version) {
		add(yarn.OnDeadlocks, v.Origin, "preemption has not been checked against Hadoop %v; the model has that of a nearby release", r.Cluster().Hadoop().Version)
	}
	if at := slices.IndexFunc(c.Rules, func(r fairconf.Rule) bool { return r.ByGroup() }); at >= 0 {
		namedFirst := slices.ContainsFunc(c.Rules[:at], func(r fairconf.Rule) bool { return r.Name == fairconf.Specified })
		add(yarn.OfGroups(!namedFirst), c.Rules[at].Origin, "placement goes by group; a user whose groups are not given is taken to have one, of the user's name")
	}
	nodes := r.Cluster().Nodes()
	if at := slices.IndexFunc(nodes, func(g cluster.NodeGroup) bool { return g.Label != "" }); at >= 0 {
		add(yarn.OnNothing, nodes[at].Origin, "the Fair Scheduler has no node labels, so the model ignores the label %q", nodes[at].Label)
	}
	queues := c.initial[1:]
	if at := slices.IndexFunc(queues, func(q *fairconf.Queue) bool { return q.Reservable.Set }); at >= 0 {
		add(yarn.OnNothing, queues[at].Reservable.Origin, "%s is reservable, and the model leaves out the reservation system", queues[at].Path)
	}
	weightless := func(q *fairconf.Queue) bool {
		return q.Weight.V <= 0 && (!c.wideFair || q.Parent.Policy.V == fairconf.DRF)
	}
	if at := slices.IndexFunc(queues, weightless); at >= 0 {
		add(yarn.OnNothing, queues[at].Weight.Origin, "%s has no weight, with which Hadoop's order of queues is not defined here; the model serves it last", queues[at].Path)
	}
	if at := slices.IndexFunc(queues, c.misordered); at >= 0 {
		add(yarn.OnNothing, queues[at].Min.Origin, "this release compares minResources under drf inconsistently, so %s may be served sooner or later than in the model", queues[at].Path)
	}
	return gaps
}
