package fairconf

import (
	"slices"

	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
)

// CreationOrder lists the queues that exist at start as Hadoop creates them:
// the leaves and then the parents, each as a hash set of paths yields them, with
// any missing ancestors first. Some ties between queues are broken by it.
func (c *Config) CreationOrder() []*Queue {
	order, listed := []*Queue{c.Root}, map[*Queue]bool{c.Root: true}
	var create func(q *Queue)
	create = func(q *Queue) {
		if !listed[q] {
			create(q.Parent)
			order, listed[q] = append(order, q), true
		}
	}
	if c.profile.presetDefault {
		create(c.byPath[defaultQueue])
	}
	for _, leaves := range []bool{true, false} {
		set := slices.DeleteFunc(c.Queues(), func(q *Queue) bool { return q.Leaf != leaves || q.listedAs == "" })
		hadoopconf.SortAsHashSet(set, func(q *Queue) string { return q.listedAs })
		for _, q := range set {
			create(q)
		}
	}
	return order
}
