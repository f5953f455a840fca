// Package release holds the differences between Oozie's releases.
package release

import "github.com/yarndoc/yarndoc/cluster"

// Feature is a behaviour, as the first release that has it.
type Feature cluster.Version

// In reports whether a release has the feature.
func (f Feature) In(v cluster.Version) bool { return v.Compare(cluster.Version(f)) >= 0 }

// The releases that changed something.
var (
	V40 = Feature{Major: 4}
	V41 = Feature{Major: 4, Minor: 1}
	V42 = Feature{Major: 4, Minor: 2}
	V43 = Feature{Major: 4, Minor: 3}
	V50 = Feature{Major: 5}
	V51 = Feature{Major: 5, Minor: 1}
	V52 = Feature{Major: 5, Minor: 2}
)

// The features.
var (
	// DefaultsReachActions: config-default.xml is copied into each action's configuration.
	DefaultsReachActions = V41
	// UberByDefault: launchers but shell's run inside their AM.
	UberByDefault = V42
	// GlobalReachesSubWorkflows: a caller's <global> is passed on.
	GlobalReachesSubWorkflows = V43
	// LauncherIsAM: a launcher is a plain YARN application, not a MapReduce job.
	LauncherIsAM = V50
	// DefaultHeap: a launcher with no heap option gets 80% of its memory.
	DefaultHeap = V51
	// LongNodeNames: a node's name may have 128 characters, not 50.
	LongNodeNames = V43
	// ErrorPathsStayApart: what follows an error handler's ok transition is still on an error path.
	ErrorPathsStayApart = V50
	// BoundedCronSteps: Quartz refuses a step that is larger than its field.
	BoundedCronSteps = V50
	// JobTrackerKeysAllowed: an action's configuration may set the job tracker's address.
	JobTrackerKeysAllowed = V50
	// ModernEL: expressions are EL 3.0, not JSP 2.0.
	ModernEL = V52
	// OwnJobXMLWins: an action's <job-xml> is read after <global>'s, not before.
	OwnJobXMLWins = V52
)
