package yarn

import "github.com/yarndoc/yarndoc/cluster"

// profile is what differs between releases in the code that all schedulers share.
type profile struct {
	since cluster.Version
	// maxVCores is the default of yarn.scheduler.maximum-allocation-vcores.
	maxVCores int64
	// resourceTypes says that yarn.resource-types.* can set the bounds.
	resourceTypes bool
	// awaitsNodes says that a killed container keeps its room until its node reports the end.
	awaitsNodes bool
}

var profiles = []profile{
	{maxVCores: 32},
	{since: cluster.Version{Major: 2, Minor: 8}, maxVCores: 4, awaitsNodes: true},
	{since: cluster.Version{Major: 2, Minor: 10}, maxVCores: 4, awaitsNodes: true, resourceTypes: true},
}

func profileOf(v cluster.Version) profile {
	found := profiles[0]
	for _, p := range profiles {
		if v.Compare(p.since) >= 0 {
			found = p
		}
	}
	return found
}
