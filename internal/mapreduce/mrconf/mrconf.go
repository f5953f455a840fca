// Package mrconf names the MapReduce AM's settings, and says how the AM differs
// between releases.
package mrconf

import "github.com/yarndoc/yarndoc/cluster"

// The settings that decide when reducers start and when they are killed.
const (
	Slowstart       = "mapreduce.job.reduce.slowstart.completedmaps"
	RampUpLimit     = "yarn.app.mapreduce.am.job.reduce.rampup.limit"
	PreemptionLimit = "yarn.app.mapreduce.am.job.reduce.preemption.limit"
	PreemptDelay    = "mapreduce.job.reducer.preempt.delay.sec"
	ForcedDelay     = "mapreduce.job.reducer.unconditional-preempt.delay.sec"
	MapLimit        = "mapreduce.job.running.map.limit"
	ReduceLimit     = "mapreduce.job.running.reduce.limit"
	EndWithReducers = "mapreduce.job.finish-when-all-reducers-done"
)

// Keys are all of those settings.
var Keys = []string{Slowstart, RampUpLimit, PreemptionLimit, PreemptDelay, ForcedDelay, MapLimit, ReduceLimit, EndWithReducers}

// The priorities of the AM's requests. The smallest is served first.
const (
	PriorityRerun  = 5
	PriorityReduce = 10
	PriorityMap    = 20
)

// Behaviour is what differs between the AMs of Hadoop's releases.
type Behaviour struct {
	// StaleAsks: to make room for maps it withdraws its requests for reducers
	// without telling the ResourceManager, and it trusts the headroom for ever.
	StaleAsks bool
	// RerunsUnneeded: it reruns a lost node's maps even with no reducer left.
	RerunsUnneeded bool
	// UrgentReruns: such reruns outrank reducers.
	UrgentReruns bool
	// DeductsAsks: it takes the reducers asked for off the headroom.
	DeductsAsks bool
	// TaskLimits: it knows MapLimit and ReduceLimit.
	TaskLimits bool
	// CanEndEarly: it knows EndWithReducers, whose default is EndsEarly.
	CanEndEarly, EndsEarly bool
}

var behaviours = []struct {
	since cluster.Version
	Behaviour
}{
	{release(2, 0, 0), Behaviour{StaleAsks: true, RerunsUnneeded: true}},
	{release(2, 6, 5), Behaviour{}},
	{release(2, 7, 0), Behaviour{StaleAsks: true, RerunsUnneeded: true, TaskLimits: true}},
	{release(2, 7, 3), Behaviour{UrgentReruns: true, TaskLimits: true}},
	{release(2, 7, 5), Behaviour{UrgentReruns: true, TaskLimits: true, CanEndEarly: true}},
	{release(2, 8, 0), Behaviour{UrgentReruns: true, TaskLimits: true, DeductsAsks: true}},
	{release(2, 8, 2), Behaviour{UrgentReruns: true, TaskLimits: true, DeductsAsks: true, CanEndEarly: true}},
	{release(3, 0, 0), Behaviour{UrgentReruns: true, TaskLimits: true, DeductsAsks: true, CanEndEarly: true, EndsEarly: true}},
}

func release(major, minor, patch int) cluster.Version {
	return cluster.Version{Major: major, Minor: minor, Patch: patch}
}

// BehaviourOf returns the behaviour of a release's AM.
func BehaviourOf(v cluster.Version) Behaviour {
	found := behaviours[0].Behaviour
	for _, b := range behaviours {
		if v.Compare(b.since) >= 0 {
			found = b.Behaviour
		}
	}
	return found
}
