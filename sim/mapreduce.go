package sim

import (
	"errors"
	"fmt"

	"github.com/yarndoc/yarndoc/cluster"
)

// MapReduce makes an App a MapReduce job, whose AM acts as that of the
// cluster's Hadoop version does. The App's Containers, ContainerSize, Duration
// and Child are then not used.
type MapReduce struct {
	Maps, Reduces Tasks
	// Slowstart is the share of the maps that must end before reducers are
	// asked for. If nil, it is the value of its setting.
	Slowstart *float64
	// Conf has the job's own values of the AM's settings, such as
	// mapreduce.job.running.reduce.limit. The others are the cluster's.
	Conf map[string]string
}

// Tasks are a job's maps or its reducers.
type Tasks struct {
	Count int
	// Size is as asked for, before YARN rounds it.
	Size cluster.Resource
	// Duration is the seconds that one takes. For a reducer they count from the
	// end of its shuffle, which needs the output of every map.
	Duration int
	// Durations, if not empty, replaces Duration: the tasks take these in turn,
	// repeated if there are too few.
	Durations []int
}

// MapReduceResult is what became of a MapReduce job's tasks. Times are seconds.
type MapReduceResult struct {
	// MapsEnded is when all maps had first finished, or None.
	MapsEnded int
	// Preempted counts the reducers that the AM killed to make room for maps.
	// At the first of them it held Reducers, and had been told of Headroom.
	Preempted, Reducers int
	Headroom            cluster.Resource
	// Rejected counts containers that came for reducers no longer scheduled.
	Rejected int
	// Loops counts the times that reducers were killed and their room did not
	// go to the maps.
	Loops int
	// Stall is the longest time in which maps waited and none ran, in the worst
	// loop or, with none, after any kill or loss. StallFrom is that episode's start.
	Stall, StallFrom int
	// LostSeconds is the container time of attempts that were killed or revoked.
	LostSeconds int64
	Losses      []NodeLoss

	// The rest is the state at the end. BlockedMaps wait while no map runs, and
	// BlockedReducers hold containers while they wait for those maps.
	BlockedMaps, BlockedReducers int
	// AMNode counts from 1; it is 0 if no AM runs.
	AMNode int
	Nodes  []NodeShare
}

// NodeLoss is what one failure of a node cost a job.
type NodeLoss struct {
	// Node counts from 1.
	Node, At int
	// Revoked are finished maps, and Killed running tasks of either kind.
	Revoked, Killed int
}

// NodeShare is the finished maps and the running reducers of a job on one node.
type NodeShare struct {
	Node, Outputs, Reducers int
}

const maxTasks = 10_000_000

func (j *MapReduce) validate() error {
	for _, tasks := range []Tasks{j.Maps, j.Reduces} {
		switch {
		case tasks.Count < 0 || tasks.Count > maxTasks:
			return fmt.Errorf("%d tasks are not between 0 and the limit of %d", tasks.Count, maxTasks)
		case !isTime(tasks.Duration) || !areTimes(tasks.Durations):
			return errors.New("a task's time is negative or over 100 years")
		case tasks.Count > 0 && tasks.Size.MemoryMB <= 0:
			return errors.New("a task has no memory")
		}
	}
	return nil
}
