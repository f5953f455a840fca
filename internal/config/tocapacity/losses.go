package tocapacity

import (
	"fmt"
	"math"
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/capacityconf"
	"github.com/yarndoc/yarndoc/internal/config/fairconf"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/input/memo"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// lost starts the finding of a cause, whose facts are then its places.
func lost(format string, args ...any) finding.Finding {
	return rules.NotCarriedOver.New(finding.Origin{}, format, args...)
}

// changed is lost for something that has a close stand-in.
func changed(format string, args ...any) finding.Finding {
	f := lost(format, args...)
	f.Severity = finding.Info
	return f
}

// addFact adds a place to a cause. The first is the finding's own.
func addFact(f *finding.Finding, label, value string, at finding.Origin) {
	if f.File == "" {
		f.File, f.Line, f.Column = at.File, at.Line, at.Column
	}
	f.Facts = append(f.Facts, finding.Fact{Label: label, Value: value, Origin: at})
}

func addSetting[T any](f *finding.Finding, v settings.Value[T], value string) {
	addFact(f, v.Key, value, v.Origin)
}

// keepSettings is keep, with each setting once, however many queues inherit it.
func (c *Conversion) keepSettings(causes ...finding.Finding) {
	for _, f := range causes {
		f.Facts = memo.Distinct(f.Facts, func(fact finding.Fact) string { return fact.Label })
		c.keep(f)
	}
}

// keep reports the causes that have a place.
func (c *Conversion) keep(causes ...finding.Finding) {
	for _, f := range causes {
		if len(f.Facts) > 0 {
			c.Findings = append(c.Findings, f)
		}
	}
}

func (c *Conversion) listLosses() {
	var queues []*fairconf.Queue
	for _, q := range c.root.all() {
		if !q.spare {
			queues = append(queues, q.fair)
		}
		if q.makesQueues() {
			queues = append(queues, c.fair.Undeclared(q.fair, anyName, true))
		}
	}
	c.lostRunningLimits(queues)
	c.lostSizes(queues)
	c.lostPolicies(queues)
	c.lostPreemption(queues)
	c.lostQueues()
	c.lostSiteSettings()
	slices.SortStableFunc(c.Findings, func(a, b finding.Finding) int { return mildness(a) - mildness(b) })
}

func mildness(f finding.Finding) int {
	if f.Severity == finding.Info {
		return 1
	}
	return 0
}

func (c *Conversion) lostRunningLimits(queues []*fairconf.Queue) {
	if settings.MaxParallelApps.In(c.to) {
		return
	}
	f := lost("Capacity has no limit on running applications before Hadoop 3.3.5, so only the AM shares hold them back")
	limits := []fairconf.Value[int64]{c.fair.AnyUserMaxApps()}
	for _, q := range queues {
		limits = append(limits, q.MaxApps)
	}
	for _, user := range c.fair.LimitedUsers() {
		limits = append(limits, c.fair.UserMaxApps(user))
	}
	for _, apps := range limits {
		if limited(apps) {
			addSetting(&f, apps, count(apps.V))
		}
	}
	c.keepSettings(f)
}

func (c *Conversion) lostSizes(queues []*fairconf.Queue) {
	unsized := lost("these amounts are left out, as Capacity needs them as parts of the cluster; give its size with --nodes")
	fixed := changed("these amounts became parts of today's %s, and will grow with the cluster", words.Megabytes(c.total.MemoryMB))
	uneven := lost("Capacity has one maximum for all resources, so these limits on vcores and other resources are not kept")
	onRoot := lost("Capacity's root always has the whole cluster")
	container := lost("a queue's largest container is carried over only in memory and vcores, and only from Hadoop 2.7")
	for _, q := range queues {
		memory, vcores := c.ceilings(q)
		most := q.Max.V
		switch {
		case !q.Max.Set:
		case q.Parent == nil:
			addSetting(&onRoot, q.Max, "dropped")
		case !most.Relative && c.total.MemoryMB == 0:
			addSetting(&unsized, q.Max, "no maximum")
		case !most.Relative && c.ceiling(q) < 1:
			addSetting(&fixed, q.Max, "at most "+words.SetPercent(float32(c.ceiling(q))))
		}
		// Without drf, the same part of the vcores is taken to be what was meant.
		const near = 0.05
		limitsVCores := vcores < 1 && (c.dominant || vcores < memory)
		if len(most.Named) > 0 || limitsVCores && math.Abs(vcores-c.ceiling(q)) > near {
			addSetting(&uneven, q.Max, fmt.Sprintf("%s of memory, %s of vcores", words.Percent(memory), words.Percent(vcores)))
		}
		switch least := q.Min.V; {
		case least == cluster.Resource{} || q.Parent == nil:
		case c.total.MemoryMB == 0:
			addSetting(&unsized, q.Min, "only the weight counts")
		default:
			addSetting(&fixed, q.Min, "at least "+words.FinePercent(float64(least.MemoryMB)/float64(c.total.MemoryMB))+", by memory alone")
		}
		if q.MaxContainer.Set && (!settings.QueueMaxMB.In(c.to) || limitsOther(q)) {
			addSetting(&container, q.MaxContainer, "dropped")
		}
	}
	c.keepSettings(unsized, uneven, onRoot, container, fixed)
}

func limitsOther(q *fairconf.Queue) bool {
	for _, n := range q.MaxContainer.V.Other.All() {
		if n < fairconf.Unlimited {
			return true
		}
	}
	return false
}

func (c *Conversion) lostPolicies(queues []*fairconf.Queue) {
	ordering := lost("Capacity serves a leaf's applications oldest first before Hadoop 2.8")
	drf := changed("vcores now count in every queue, and a leaf orders its applications by memory alone")
	weightless := changed("a weight of 0 became a thousandth of the largest sibling's, as Capacity starts one AM at a time without a guarantee")
	reserved := lost("reservations are not converted, and these queues are ordinary leaves")
	for _, q := range queues {
		if q.Leaf && q.Policy.V != fairconf.FIFO && !settings.Ordering.In(c.to) {
			addSetting(&ordering, q.Policy, string(q.Policy.V))
		}
		if q.Policy.V == fairconf.DRF && len(drf.Facts) == 0 {
			addSetting(&drf, q.Policy, string(q.Policy.V))
		}
		if q.Weight.V <= 0 && q.Parent != nil {
			addSetting(&weightless, q.Weight, "0")
		}
		if q.Reservable.Set {
			addSetting(&reserved, q.Reservable, "dropped")
		}
	}
	memory := changed("only memory limits a node from now on; Fair also stopped at its vcores")
	if !c.dominant {
		addSetting(&memory, c.fair.Root.Policy, string(c.fair.Root.Policy.V))
	}
	c.keepSettings(ordering, reserved, drf, weightless, memory)
}

func (c *Conversion) lostPreemption(queues []*fairconf.Queue) {
	if !c.preempts() {
		return
	}
	f := lost("Capacity preempts for any queue below its guarantee, after one wait for all, now %s; and not between a queue's own applications",
		words.Millis(c.killWaitMS))
	for _, timeout := range c.timeouts() {
		addSetting(&f, timeout, words.Seconds(int(timeout.V)))
	}
	for _, q := range queues {
		if q.FairShareThreshold.Set {
			addSetting(&f, q.FairShareThreshold, "dropped")
		}
	}
	if c.fair.PreemptionThreshold.Set {
		addSetting(&f, c.fair.PreemptionThreshold, "dropped")
	}
	r := settings.New(c.from)
	for _, key := range c.from.Keys(settings.AMPreemption.Key) {
		addSetting(&f, r.Text(key), "dropped; AMs are taken last")
	}
	c.keepSettings(f)
}

// lostQueues names the queues that were added, renamed or left out.
func (c *Conversion) lostQueues() {
	tree := changed("the tree of queues differs from the allocation file's")
	made := changed("a user's queue keeps its guarantee until a restart, and once the parent's is used up a new one gets none")
	for _, q := range c.fair.Queues() {
		if c.byFairPath[q.Path] == nil {
			addFact(&tree, q.Path, "left out, as a parent needs queues", q.Origin)
		}
	}
	for _, q := range c.root.all() {
		switch {
		case q.spare:
			addFact(&tree, q.path, "added and stopped: the others' maximums leave this part over", finding.Origin{})
		case q.name != words.AfterLastDot(q.fair.Path):
			addFact(&tree, q.fair.Path, "renamed to "+q.path, q.fair.Origin)
		case c.fair.Queue(q.fair.Path) == nil:
			addFact(&tree, q.path, "declared; Fair made it on demand", finding.Origin{})
		}
	}
	converted := settings.New(c.Cluster(c.Settings(nil)))
	for _, q := range c.root.all() {
		if q.creates == capacityconf.Managed {
			each := settings.Capacity.Under(c.Prefix(q.path + "." + anyName)).Read(converted)
			addFact(&made, q.path, each.V+"% for each", q.fair.Origin)
		}
	}
	c.keep(tree, made)
}

func (c *Conversion) lostSiteSettings() {
	r := settings.New(c.from)
	sizes := lost("Capacity rounds a container up to a multiple of the minimum allocation, so some containers grow")
	for _, rounding := range c.roundings() {
		if rounding.step.V < rounding.least.V {
			addSetting(&sizes, rounding.step, fmt.Sprintf("steps of %d %s become %d", rounding.step.V, rounding.unit, rounding.least.V))
		}
	}
	for _, step := range c.fair.IncrementOther {
		addSetting(&sizes, step.Value, "dropped")
	}
	dropped := lost("these settings have no equal under Capacity")
	for _, delay := range c.fair.Delays {
		addSetting(&dropped, delay, "dropped; set node-locality-delay")
	}
	if v := settings.WeightAdjuster.Read(r); v.V != "" {
		addSetting(&dropped, v, "dropped")
	}
	for _, v := range []fairconf.Value[float32]{c.fair.ReservableNodes, c.fair.ReservationMultiple} {
		if v.Set {
			addSetting(&dropped, v, "dropped; any request may reserve a node")
		}
	}
	awakened := lost("Fair ignores these settings and Capacity heeds them")
	if v := settings.LabelsEnabled.Read(r); v.V {
		addSetting(&awakened, v, "no queue is given a share of a labelled node")
	}
	if v := settings.ConfigStore.Read(r); v.V != settings.ConfigStore.Default {
		addSetting(&awakened, v, "a store that is not empty hides the new file")
	}
	acls := changed("%s is turned on, as Capacity heeds the queues' ACLs only then; it also enforces those of applications", settings.ACLsEnabled.Key)
	if c.mustEnableACLs() {
		addSetting(&acls, c.fair.Root.Submit, "not everyone")
	}
	c.keepSettings(sizes, dropped, awakened, acls)
}
