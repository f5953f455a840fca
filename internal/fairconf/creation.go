package fairconf

import (
	"slices"
	"unicode/utf16"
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
		set := slices.DeleteFunc(c.Queues(), func(q *Queue) bool { return q.Leaf != leaves || !q.Declared })
		buckets := uint32(16)
		for len(set) > int(buckets)/4*3 {
			buckets *= 2
		}
		slices.SortStableFunc(set, func(a, b *Queue) int { return int(javaHash(a.Path)%buckets) - int(javaHash(b.Path)%buckets) })
		for _, q := range set {
			create(q)
		}
	}
	return order
}

// javaHash is a string's hash code, spread as HashMap spreads it.
func javaHash(s string) uint32 {
	var h uint32
	for _, unit := range utf16.Encode([]rune(s)) {
		h = 31*h + uint32(unit)
	}
	return h ^ h>>16
}
