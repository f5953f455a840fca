package cluster

// fallback is a default in a span of releases. The first that holds is used.
type fallback struct {
	in    span
	value string
}

func all(value string) []fallback { return []fallback{{always, value}} }

// hadoopDefaults holds the defaults of the settings that bear on scheduling,
// as yarn-default.xml and mapred-default.xml give them.
var hadoopDefaults = map[string][]fallback{
	schedulerClassKey:                          all(capacityClass),
	"yarn.scheduler.minimum-allocation-mb":     all("1024"),
	"yarn.scheduler.minimum-allocation-vcores": all("1"),
	"yarn.scheduler.maximum-allocation-mb":     all("8192"),
	"yarn.scheduler.maximum-allocation-vcores": {{before(2, 8, 0), "32"}, {always, "4"}},
	nodeMemoryKey:                       {{before(2, 8, 0), "8192"}, {always, "-1"}},
	nodeVCoresKey:                       {{before(2, 8, 0), "8"}, {always, "-1"}},
	"yarn.app.mapreduce.am.resource.mb": all("1536"),
	"mapreduce.map.memory.mb":           {{before(3, 0, 0), "1024"}, {always, "-1"}},
	"mapreduce.reduce.memory.mb":        {{before(3, 0, 0), "1024"}, {always, "-1"}},
	"mapreduce.job.queuename":           all("default"),
}

// oozieDefaults holds the same for oozie-default.xml.
var oozieDefaults = map[string][]fallback{
	"oozie.launcher.default.memory.mb": {{since(5, 0, 0), "2048"}},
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

func defaultIn(table map[string][]fallback, key string, v Version) (string, bool) {
	for _, f := range table[key] {
		if f.in.holds(v) {
			return f.value, true
		}
	}
	return "", false
}
