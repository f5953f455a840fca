package fairconf

import "github.com/yarndoc/yarndoc/cluster"

// profile is how one range of releases reads its settings.
type profile struct {
	// Syntax of resources.
	fractions, percentages, namedResources, strictResources bool

	// Elements and keys that the release knows.
	reservable, defaultMax, childMax, preemptionOptOut, containerMax bool
	assignmentLimits, typedIncrements, queueAMPreemption             bool
	globalAMPreemption                                               bool

	reservationACLs bool

	// What the release refuses to start with.
	noDottedNames, noEmptyNames, noTypedParentWithChildren bool
	noDefaultFIFO, noZeroIncrement, noParentAMShare        bool

	// checksPolicies leaves out a queue whose policy does not suit its parent's.
	checksPolicies bool
	// sharedPlacement is the placement that Fair shares with Capacity.
	sharedPlacement bool
	// primaryIsSecondary lets secondaryGroupExistingQueue match the primary group too.
	primaryIsSecondary bool
	// presetDefault creates root.default before the file is read.
	presetDefault bool
}

// history lists what each release changed.
var history = []struct {
	major, minor int
	change       func(*profile)
}{
	{2, 6, func(p *profile) { p.presetDefault = true }},
	{2, 7, func(p *profile) { p.reservable, p.noDottedNames, p.noTypedParentWithChildren = true, true, true }},
	{2, 8, func(p *profile) {
		p.fractions, p.defaultMax, p.assignmentLimits, p.noEmptyNames = true, true, true, true
	}},
	{2, 8, func(p *profile) { p.reservationACLs = true }},
	{2, 9, func(p *profile) {
		p.percentages, p.childMax, p.preemptionOptOut, p.checksPolicies = true, true, true, true
		p.noDefaultFIFO, p.noZeroIncrement, p.noTypedParentWithChildren = true, true, false
	}},
	{3, 1, func(p *profile) { p.typedIncrements = true }},
	{3, 2, func(p *profile) { p.namedResources, p.containerMax, p.noParentAMShare = true, true, true }},
	{3, 3, func(p *profile) { p.strictResources, p.sharedPlacement, p.queueAMPreemption = true, true, true }},
	{3, 4, func(p *profile) { p.globalAMPreemption, p.primaryIsSecondary, p.presetDefault = true, true, false }},
}

func profileOf(v cluster.Version) profile {
	var p profile
	for i, release := range history {
		if i == 0 || v.AtLeast(release.major, release.minor, 0) {
			release.change(&p)
		}
	}
	return p
}
