package capacityconf

import "github.com/yarndoc/yarndoc/cluster"

// dialect is a generation of the queue mappings.
type dialect uint8

const (
	leafNames    dialect = iota // a target is a leaf's short name
	parentNames                 // or parent.leaf, under a parent that creates queues
	queuePaths                  // or a path, and may depend on secondary groups
	mappingRules                // rules with fallbacks, which may be written in JSON
)

// profile is what one range of releases reads and refuses.
type profile struct {
	mappings dialect

	ordering                           bool // ordering-policy, application priorities, AM shares per label
	userWeights                        bool
	queuePriorities                    bool // also global-queue-max-application and the caps on a heartbeat
	inheritedLifetimes                 bool
	partitionOrdering, pendingOrdering bool // fifo-with-partitions, fifo-for-pending-apps
	emptyAmounts                       bool // brackets with no memory in them still count as an amount
	inheritedState                     bool
	optionalACLs                       bool // ACLs count only with yarn.acl.enable
	absolute                           bool // bracketed capacities, and 0 for a missing one
	managedParents                     bool // auto-create-child-queue
	fullPaths                          bool // queues may be named by path, and leaves may share a name
	parallelApps                       bool
	inheritedMaximum                   bool // maximum-allocation, and its inheritance
	rootHasAllLabels                   bool // root's capacity is 100 on every label
	weights                            bool // also auto-queue-creation-v2 and global user limits

	// Which of these is refused: a capacity above the queue's maximum-capacity,
	// as shares of the parent or as shares of the cluster.
	relativeMaximum, absoluteMaximum bool
}

// releases lists what changed, oldest first.
var releases = []struct {
	since  cluster.Version
	change func(*profile)
}{
	{cluster.Version{}, func(p *profile) { p.relativeMaximum, p.absoluteMaximum = true, true }},
	{cluster.Version{Major: 2, Minor: 8}, func(p *profile) { p.ordering, p.optionalACLs, p.relativeMaximum = true, true, false }},
	{cluster.Version{Major: 2, Minor: 8, Patch: 2}, func(p *profile) { p.userWeights = true }},
	{cluster.Version{Major: 2, Minor: 9}, func(p *profile) { p.queuePriorities, p.inheritedState = true, true }},
	{cluster.Version{Major: 2, Minor: 10}, func(p *profile) { p.partitionOrdering = true }},
	{cluster.Version{Major: 2, Minor: 10, Patch: 1}, func(p *profile) { p.inheritedLifetimes, p.partitionOrdering = true, true }},
	{cluster.Version{Major: 3}, func(p *profile) { p.inheritedLifetimes, p.partitionOrdering = false, false }},
	{cluster.Version{Major: 3, Minor: 1}, func(p *profile) { p.absolute, p.managedParents, p.mappings = true, true, parentNames }},
	{cluster.Version{Major: 3, Minor: 1, Patch: 4}, func(p *profile) { p.inheritedLifetimes, p.partitionOrdering = true, true }},
	{cluster.Version{Major: 3, Minor: 2}, func(p *profile) { p.inheritedLifetimes, p.partitionOrdering = false, false }},
	{cluster.Version{Major: 3, Minor: 2, Patch: 2}, func(p *profile) { p.inheritedLifetimes, p.partitionOrdering, p.pendingOrdering = true, true, true }},
	{cluster.Version{Major: 3, Minor: 3}, func(p *profile) {
		p.fullPaths, p.inheritedMaximum, p.rootHasAllLabels, p.mappings = true, true, true, queuePaths
	}},
	{cluster.Version{Major: 3, Minor: 3, Patch: 5}, func(p *profile) { p.parallelApps = true }},
	{cluster.Version{Major: 3, Minor: 4}, func(p *profile) { p.weights, p.absoluteMaximum, p.mappings = true, false, mappingRules }},
	{cluster.Version{Major: 3, Minor: 5}, func(p *profile) { p.emptyAmounts = true }},
}

func profileOf(v cluster.Version) profile {
	var p profile
	for _, r := range releases {
		if v.Compare(r.since) >= 0 {
			r.change(&p)
		}
	}
	return p
}
