package cluster

// fallback is a default in a span of releases.
type fallback struct {
	in    span
	value string
}

// oozieDefaults holds the defaults of oozie-default.xml that bear on scheduling.
var oozieDefaults = map[string]fallback{
	"oozie.launcher.default.memory.mb":    {since(5, 0, 0), "2048"},
	"oozie.launcher.default.vcores":       {since(5, 0, 0), "1"},
	"oozie.launcher.default.priority":     {since(5, 0, 0), "0"},
	"oozie.launcher.default.queue":        {since(5, 0, 0), "default"},
	"oozie.launcher.default.max.attempts": {since(5, 0, 0), "2"},
}

// shippedQueues is the single queue of the capacity-scheduler.xml that comes
// with Hadoop. Without any such file a ResourceManager does not start, so a
// missing one means that yarndoc was not shown it.
var shippedQueues = map[string]string{
	"yarn.scheduler.capacity.root.queues":                    "default",
	"yarn.scheduler.capacity.root.default.capacity":          "100",
	"yarn.scheduler.capacity.root.default.maximum-capacity":  "100",
	"yarn.scheduler.capacity.root.default.user-limit-factor": "1",
	"yarn.scheduler.capacity.maximum-am-resource-percent":    "0.1",
}
