package capacity

import "github.com/yarndoc/yarndoc/cluster"

// profile is how one range of releases schedules. What it reads from the
// settings is capacityconf's.
type profile struct {
	// byPartition is the allocator of 2.8: limits by partition, an AM limit for
	// each, borrowing of shared partitions and a cap on a user's AM limit.
	byPartition bool
	// commits is the two-step allocation of 2.9, with its user limit, its
	// withholding of a blocked queue's room and its order of queues.
	commits bool
	// floatShares compares dominant shares in 32 bits.
	floatShares bool
	// effective keeps a queue's sizes unrounded, and tests AMs and the need to
	// unreserve in each resource.
	effective bool

	swapsOnLabels     bool // a reservation can be swapped on any partition
	wholeAMBase       bool // the AM limit rests on L only if G fits in L
	flooredHeadroom   bool
	systemApps        bool // maximum-applications also caps the whole cluster
	queueMaxValidates bool
	queueMaxRounds    bool
	fitsNode          bool // a request must fit a node's total in each resource
	reservedEndsBeat  bool // serving a reservation ends the heartbeat
	fairByAttempt     bool // fair ordering breaks ties by the attempt's start
	namedByPath       bool // queues are known by their paths
	dividedAbsolute   bool // an absolute queue's share of the cluster is derived by dividing

	// weights is 3.4: a user-limit-factor of -1, room tested in each resource,
	// and each parent applying its own maximum.
	weights bool
	// asynchronous is the default of schedule-asynchronously.enable.
	asynchronous bool
}

// releases lists what changed, oldest first.
var releases = []struct {
	major, minor int
	change       func(*profile)
}{
	{0, 0, func(p *profile) { p.floatShares = true }},
	{2, 8, func(p *profile) { p.byPartition = true }},
	{2, 9, func(p *profile) { p.commits, p.systemApps = true, true }},
	{2, 10, func(p *profile) {
		p.floatShares = false
		p.swapsOnLabels, p.wholeAMBase, p.flooredHeadroom, p.queueMaxValidates = true, true, true, true
	}},
	// 2.10.2 came out after 3.1.3, and has fixes that the latter lacks.
	{3, 0, func(p *profile) { p.swapsOnLabels, p.wholeAMBase, p.flooredHeadroom = false, false, false }},
	{3, 1, func(p *profile) { p.effective, p.dividedAbsolute = true, true }},
	{3, 3, func(p *profile) {
		p.swapsOnLabels, p.wholeAMBase, p.flooredHeadroom, p.dividedAbsolute = true, true, true, false
		p.queueMaxRounds, p.fitsNode, p.reservedEndsBeat, p.fairByAttempt, p.namedByPath = true, true, true, true, true
	}},
	{3, 4, func(p *profile) { p.weights = true }},
	{3, 5, func(p *profile) { p.asynchronous = true }},
}

func profileOf(v cluster.Version) profile {
	var p profile
	for _, r := range releases {
		if v.AtLeast(r.major, r.minor, 0) {
			r.change(&p)
		}
	}
	return p
}
