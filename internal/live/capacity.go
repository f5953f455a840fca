package live

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/dotted"
	"github.com/yarndoc/yarndoc/yarnclient"
)

const (
	calculatorKey = capacityPrefix + "resource-calculator"
	amPercentKey  = "maximum-am-resource-percent"
	// unassigned takes what the queues that were made on demand leave of their parent.
	unassigned = "_unassigned"
)

// capacitySettings writes the queues as the ResourceManager shows them.
func (m *Model) capacitySettings() {
	s, children := m.settings, m.children()
	// Every queue that matters exists by now.
	s.drop(func(key string) bool {
		return strings.Contains(key, ".auto-") || strings.Contains(key, "template.") || strings.HasSuffix(key, ".reservable")
	})
	for i := range m.Evidence.Scheduler.Queues {
		q := &m.Evidence.Scheduler.Queues[i]
		key := capacityPrefix + q.Path + "."
		var names []string
		for _, child := range children[q.Path] {
			names = append(names, dotted.Last(child.Path))
		}
		s.set(key+"queues", strings.Join(names, ","), reported)
		for _, p := range q.Capacity.Partitions {
			m.partitionSettings(q, p)
		}
		if q.MaxRunning != nil {
			s.setNumber(key+"max-parallel-apps", float64(*q.MaxRunning), s.number(-1, capacityPrefix+"max-parallel-apps"), reported)
		}
		if q.State == "STOPPED" || q.State == "DRAINING" {
			s.set(key+"state", "STOPPED", reported)
		}
		s.setNumber(key+"priority", float64(q.Capacity.Priority), 0, reported)
		if labels := q.Capacity.Labels; q.Path != "root" && len(labels) > 0 && !slices.Equal(labels, []string{"*"}) {
			s.set(key+"accessible-node-labels", strings.Join(labels, ","), reported)
		}
		if q.Leaf {
			m.leafSettings(q, key)
		}
	}
	if m.usesLabels() {
		s.set("yarn.node-labels.enabled", "true", reported)
	}
	if _, known := s.get(calculatorKey); !known && m.countsVCores() {
		s.set(calculatorKey, "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator", inferred("limits in vcores"))
	}
	if top := m.topPriority(); top > 0 {
		const key = "yarn.cluster.max-application-priority"
		s.setNumber(key, max(s.number(0, key), float64(top)), 0, inferred("applications' priorities"))
	}
}

func (m *Model) topPriority() int {
	top := 0
	for _, a := range m.Evidence.Apps {
		top = max(top, a.Priority)
	}
	return top
}

func (m *Model) usesLabels() bool {
	for _, a := range m.Evidence.Apps {
		if ask := a.Ask(); a.AMLabel != "" || ask != nil && ask.Label != "" {
			return true
		}
	}
	return slices.ContainsFunc(m.Nodes, func(n *yarnclient.Node) bool { return n.Label != "" })
}

func partitionKey(q *yarnclient.Queue, label string) string {
	if label == "" {
		return capacityPrefix + q.Path + "."
	}
	return capacityPrefix + q.Path + ".accessible-node-labels." + label + "."
}

func (m *Model) partitionSettings(q *yarnclient.Queue, p yarnclient.Partition) {
	s, key := m.settings, partitionKey(q, p.Label)
	vector := func(r cluster.Resource) string { return fmt.Sprintf("[memory=%d,vcores=%d]", r.MemoryMB, r.VCores) }
	switch {
	case q.Path == "root" && p.Label == "":
		return
	case q.Path != "root" && p.Configured.MemoryMB > 0:
		s.set(key+"capacity", vector(p.Configured), reported)
	case q.Capacity.Weight > 0 && p.Label == "":
		s.set(key+"capacity", decimal(q.Capacity.Weight)+"w", reported)
	default:
		s.setNumber(key+"capacity", p.Capacity, -1, reported)
	}
	if q.Path != "root" && p.ConfiguredMax.MemoryMB > 0 {
		s.set(key+"maximum-capacity", vector(p.ConfiguredMax), reported)
	} else if p.Max > 0 || p.Capacity == 0 && p.Configured.MemoryMB == 0 {
		s.setNumber(key+"maximum-capacity", p.Max, 100, reported)
	}
	if q.Leaf && p.AMPercent != nil {
		s.setNumber(key+amPercentKey, *p.AMPercent/100, m.amPercent(q), reported)
	}
}

// amPercent is a leaf's share for AMs as the settings stand.
func (m *Model) amPercent(q *yarnclient.Queue) float64 {
	return m.settings.number(0.1, partitionKey(q, "")+amPercentKey, capacityPrefix+amPercentKey)
}

func (m *Model) leafSettings(q *yarnclient.Queue, key string) {
	s, c := m.settings, q.Capacity
	s.setNumber(key+"minimum-user-limit-percent", c.UserLimitPercent, 100, reported)
	s.setNumber(key+"user-limit-factor", c.UserLimitFactor, 1, reported)
	if q.Policy == "fair" {
		s.set(key+"ordering-policy", q.Policy, reported)
	}
	for _, u := range c.Users {
		if u.Weight > 0 {
			s.setNumber(key+"user-settings."+u.Name+".weight", u.Weight, 1, reported)
		}
	}
}

// countsVCores tells the calculator, which no reply names, by its effect: with
// memory alone, every limit and every container has at most one vcore.
func (m *Model) countsVCores() bool {
	for _, q := range m.Evidence.Scheduler.Queues {
		if q.AMLimit != nil && q.AMLimit.VCores > 1 ||
			slices.ContainsFunc(q.Capacity.Users, func(u yarnclient.QueueUser) bool { return u.Limit.VCores > 1 }) {
			return true
		}
	}
	for _, a := range m.Evidence.Apps {
		if a.Containers > 0 && a.Allocated.VCores > int64(a.Containers) {
			return true
		}
	}
	return false
}

// mixesModes reports whether a percentage has a sibling that is sized in
// resources. It is then set as a part of what that one leaves, but shown as a
// part of the whole parent.
func (m *Model) mixesModes() bool {
	absolute := func(q *yarnclient.Queue) bool { return q.Capacity.Partitions[0].Configured.MemoryMB > 0 }
	percentage := func(q *yarnclient.Queue) bool {
		return !absolute(q) && q.Capacity.Weight == 0 && q.Capacity.Partitions[0].Capacity > 0
	}
	for _, siblings := range m.children() {
		if slices.ContainsFunc(siblings, absolute) && slices.ContainsFunc(siblings, percentage) {
			return true
		}
	}
	return false
}

// capacityAsPercentages restates every capacity as the share that it comes to
// now. That serves where the settings would not load as they are shown, as with
// mixed modes or queues that were made on demand.
func (m *Model) capacityAsPercentages() {
	s, origin := m.settings, inferred("the queues' present sizes")
	s.drop(func(key string) bool {
		return strings.HasPrefix(key, capacityPrefix+"root.") && strings.HasSuffix(key, "capacity") || strings.HasSuffix(key, "legacy-queue-mode.enabled")
	})
	// A label that root has no part of is only named; any setting for it would make it count.
	if root := m.queues["root"]; root != nil {
		s.drop(func(key string) bool {
			_, rest, found := strings.Cut(key, ".accessible-node-labels.")
			return found && !slices.ContainsFunc(root.Capacity.Partitions, func(p yarnclient.Partition) bool { return strings.HasPrefix(rest, p.Label+".") })
		})
	}
	for path, children := range m.children() {
		parent := m.queues[path]
		if parent == nil {
			continue
		}
		padded := false
		for _, whole := range parent.Capacity.Partitions {
			if path == "root" && whole.Label != "" {
				s.set(partitionKey(parent, whole.Label)+"capacity", "100", origin)
			}
			sum := 0.0
			for _, q := range children {
				sum += partition(q, whole.Label).Absolute
			}
			left := 100.0
			for _, q := range children {
				p, key := partition(q, whole.Label), partitionKey(q, whole.Label)
				share := math.Floor(1e6*p.Absolute/max(whole.Absolute, sum, 1e-9)) / 1e4
				left -= share
				s.set(key+"capacity", decimal(share), origin)
				s.set(key+"maximum-capacity", decimal(max(share, min(100*p.AbsoluteMax/max(whole.AbsoluteMax, 1e-9), 100))), origin)
			}
			if left > 0.01 && (whole.Absolute > 0 || path == "root") {
				s.set(partitionKey(&yarnclient.Queue{Path: path + "." + unassigned}, whole.Label)+"capacity", decimal(left), origin)
				padded = true
			}
		}
		if key := capacityPrefix + path + ".queues"; padded {
			names, _ := s.get(key)
			s.set(key, names+","+unassigned, origin)
		}
	}
}

func partition(q *yarnclient.Queue, label string) yarnclient.Partition {
	for _, p := range q.Capacity.Partitions {
		if p.Label == label {
			return p
		}
	}
	// Root shows no absolute figures in some versions, and others have none here.
	return yarnclient.Partition{Label: label}
}

// inferAMPercents serves Hadoop before 2.8, which shows the AM limits but not
// the share that makes them.
func (m *Model) inferAMPercents() error {
	var unknown []*yarnclient.Queue
	var whole []cluster.Change
	for i := range m.Evidence.Scheduler.Queues {
		if q := &m.Evidence.Scheduler.Queues[i]; q.Leaf && q.AMLimit != nil && q.Capacity.Partitions[0].AMPercent == nil {
			unknown, whole = append(unknown, q), append(whole, cluster.Change{Key: partitionKey(q, "") + amPercentKey, Value: "1"})
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	states, _, err := m.inspect(whole, nil)
	if err != nil {
		return err
	}
	step := m.settings.number(1024, "yarn.scheduler.minimum-allocation-mb")
	for _, q := range unknown {
		// A limit is rounded up, so it allows a range of shares. The user's limit
		// is the surer guide: the queue's depends on what the others used a moment ago.
		limit, base := float64(q.AMLimit.MemoryMB), float64(states[q.Path].AMLimit.MemoryMB)
		low, high := (limit-step)/base, limit/base
		if c := q.Capacity; c.UserAMLimit != nil && c.UserLimitPercent == 100 && c.UserLimitFactor > 0 {
			limit, base := float64(c.UserAMLimit.MemoryMB), float64(states[q.Path].Share.MemoryMB)*c.UserLimitFactor
			if from, to := (limit-step)/base, limit/base; max(low, from) < min(high, to) {
				low, high = max(low, from), min(high, to)
			} else if base > 0 {
				low, high = from, to
			}
		}
		if now := m.amPercent(q); !math.IsNaN(high-low) && !math.IsInf(high, 0) && (now <= low || now > high+1e-6) {
			m.settings.set(partitionKey(q, "")+amPercentKey, decimal(roundest(low, high)), inferred("the AM limit"))
		}
	}
	return m.load()
}

// inferParallelLimits finds max-parallel-apps where no reply shows it: the
// applications that it holds back are neither active nor pending.
func (m *Model) inferParallelLimits() error {
	held := m.pick(func(a *app) bool { return a.uncounted })
	if len(held) == 0 {
		return nil
	}
	_, waits, err := m.inspect(nil, held)
	if err != nil {
		return err
	}
	count := func(test func(*app) bool) int {
		return len(m.pick(func(a *app) bool { return !a.uncounted && test(a) }))
	}
	for _, a := range held {
		if w := waits[a.ID]; w == nil || w.Never || w.Limit == finding.MaxRunningApps {
			continue
		}
		key, running := capacityPrefix+"user."+a.User, count(func(b *app) bool { return b.User == a.User })
		// A Hadoop that does not show the queue's limit leaves both open.
		if inQueue := count(func(b *app) bool { return b.queue == a.queue }); inQueue > 0 && a.queue.Policy == "" || running == 0 {
			key, running = capacityPrefix+a.queue.Path, inQueue
		}
		m.settings.set(key+".max-parallel-apps", strconv.Itoa(running), inferred("the applications held back"))
		m.assume("no reply shows whose max-parallel-apps holds %s back; give --conf with capacity-scheduler.xml", a.ID)
	}
	return m.load()
}
