// Package scenario reads the file that tells simulate what happens to a
// cluster. It is strict: a key that it does not know is an error.
package scenario

import (
	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/sim"
)

// The limits of a scenario.
const (
	// MaxApps bounds the applications that a scenario submits, jobs aside.
	MaxApps = 200_000
	// MaxContainers bounds the containers, maps or reduces of one application.
	MaxContainers = 1_000_000
	// MaxEvents bounds the changes to nodes.
	MaxEvents = 100_000
	// maxSeconds is ten years.
	maxSeconds = 10 * 365 * 24 * 3600
	// maxChildren bounds a chain of launchers that launch launchers.
	maxChildren = 8
)

// Unset stands for a number that the file leaves out, where 0 has a meaning.
const Unset = -1

// Scenario is a file's content. Paths are ready to open, and times are seconds.
type Scenario struct {
	// Hadoop and Oozie are zero if the file gives none.
	Hadoop, Oozie cluster.Version
	Conf          []string
	Set           []cluster.Change
	// Nodes is nil if the file does not have the key.
	Nodes     []cluster.NodeGroup
	HDFSPaths map[string]string
	Workload  []Entry
	Events    []Event
	Until     int
}

// Entry is something that is submitted Count times. Exactly one of Workflow,
// App and MapReduce is set.
type Entry struct {
	// Name may be empty for a workflow, which then takes its app's.
	Name, User, Queue string
	At, Count, Every  int
	Origin            finding.Origin

	Workflow  *Workflow
	App       *App
	MapReduce *MapReduce
}

// Workflow is an Oozie app.
type Workflow struct {
	Path       string
	Properties map[string]string
	// Concurrency replaces the coordinator's, unless it is 0.
	Concurrency int
	Actions     []Action
}

// Action holds what a workflow does not say about one of its actions.
type Action struct {
	// Name is the action's name or id, or "*" for all.
	Name   string
	Origin finding.Origin
	// Duration and Containers may be Unset.
	Duration, Containers int
	// Submits is nil unless the file says whether the action submits a job.
	Submits *bool
}

// Tasks are containers of one size. A zero in Size, or a Duration that is
// Unset, is left to the defaults.
type Tasks struct {
	Count    int
	Size     cluster.Resource
	Duration int
}

// App is any YARN application. With a Child it is a launcher.
type App struct {
	// Name, User and Queue are a child's own, and may be empty.
	Name, User, Queue string
	AM                cluster.Resource
	Tasks
	Priority int
	Label    string
	Child    *App
	// After is how long a child's launcher takes to submit it.
	After int
}

// MapReduce is a job whose reducers wait for its maps.
type MapReduce struct {
	AM            cluster.Resource
	Maps, Reduces Tasks
	// Slowstart may be Unset.
	Slowstart float64
	Priority  int
}

// Event is a change to a node.
type Event struct {
	sim.NodeEvent
	// Origin is the place of the node's number.
	Origin finding.Origin
}
