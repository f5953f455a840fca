package sim

import "github.com/yarndoc/yarndoc/cluster"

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
	// Duration is the seconds that one takes. A reducer's count from the end
	// of its shuffle, which needs the output of every map.
	Duration int
}
