package lint_test

import (
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/finding"
)

func TestSlipsInAPropertysMarkup(t *testing.T) {
	const rule, key = "malformed-property", "yarn.scheduler.minimum-allocation-mb"
	good := site(key + "=512")
	for _, tc := range [][4]string{
		{"3.4", "value>", "Value>", "did you mean <value>?"},
		{"2.7", "name>", "nmae>", "did you mean <name>?"},
		{"3.4", "property>", "proprety>", "reads only <property>"},
		{"2.7", "property>", "proprety>", ""},
		{"3.4", "</property>", "<name>yarn.acl.enable</name><value>true</value></property>", key + " is not set"},
		{"3.4", "</property>", "<source>x</source><tag>y</tag></property>", ""},
	} {
		in(t, files{"yarn-site.xml": strings.ReplaceAll(good, tc[1], tc[2])})
		if r := run(t, "--hadoop "+tc[0]); tc[3] == "" {
			none(t, r, rule)
		} else {
			mentions(t, only(t, r, rule, finding.Warning), tc[3])
		}
	}
}

func TestATasksHeapInAnAction(t *testing.T) {
	const rule, heap = "heap-exceeds-container", "mapreduce.map.java.opts=-Xmx2g"
	in(t, files{"workflow.xml": fork(2, sqoop(heap, "mapreduce.map.memory.mb=1024"))})
	mentions(t, only(t, run(t, ""), rule, finding.Warning), "heap of 2048 MB is larger than its container of 1024 MB")
	// YARN rounds 1100 MB up to 2048.
	in(t, files{"workflow.xml": fork(2, sqoop(heap, "mapreduce.map.memory.mb=1100"))})
	none(t, run(t, ""), rule)
	in(t, files{"workflow.xml": fork(2, sqoop(heap))})
	none(t, run(t, "--hadoop 2.7"), rule)
}

// Half of 24576 MB holds six AMs, so three runs of two launchers leave none for a job.
func TestRunsThatTheScheduleNeverMakes(t *testing.T) {
	for end, want := range map[string]finding.Severity{"2090-01-03": finding.Warning, "2090-01-04": finding.Error} {
		in(t, files{
			"capacity-scheduler.xml": oneQueue(capacity + "maximum-am-resource-percent=0.5"),
			"app/workflow.xml":       fork(2, sqoop()),
			"app/coordinator.xml":    strings.Replace(coordinator("c", "hdfs://nn/app", 3), "2091-01-01", end, 1),
		})
		only(t, run(t, "--hadoop 3.4 --oozie 5 --nodes 3x8g:8"), deadlock, want)
	}
}
