package lint_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/lint"
)

const (
	deadlock = "launcher-deadlock"
	// On tight and tightConf the AM limit is 5 × 8192 MB × 0.2 = 8192 MB: four
	// launchers of 2048 MB leave nothing for a job's AM.
	tight = "--nodes 5x8g:8 --hadoop 3.4 --oozie 5 "
)

var tightConf = files{"conf/capacity-scheduler.xml": oneQueue(capacity + "maximum-am-resource-percent=0.2"), "conf/yarn-site.xml": site()}

func TestDeadlockSeverity(t *testing.T) {
	decision := "  <decision name=\"pick\"><switch>"
	var branches string
	for i := range 4 {
		decision += fmt.Sprintf(`<case to="a%d">${fs:exists('/in/%[1]d')}</case>`, i)
		branches += action(fmt.Sprint("a", i), sqoop(), "end")
	}
	decision += "<default to=\"end\"/></switch></decision>\n"
	const app = "app/workflow.xml"
	for _, c := range []struct {
		name, flags string
		files       files
		want        finding.Severity
		says        string
	}{
		{"a fork that fits", tight, tightConf.and(files{app: fork(3, sqoop())}), "", ""},
		{"a fork too wide", tight, tightConf.and(files{app: fork(4, sqoop())}), finding.Error, "up to 3 launchers"},
		{"a decision's branches", tight, tightConf.and(files{app: workflow("pick", decision+branches)}), "", ""},
		{"overlapping runs", tight + "--runs 2", tightConf.and(files{app: fork(2, sqoop())}), finding.Error, "2 runs × 2"},
		{"a coordinator's concurrency", tight,
			tightConf.and(files{app: fork(1, sqoop()), "app/coordinator.xml": coordinator("daily", "hdfs://nn/app", 4)}),
			finding.Error, "<concurrency>3</concurrency>"},
		{"shell actions", tight, tightConf.and(files{app: fork(4, shell())}), finding.Warning, "each submit a YARN job"},
		{"an unknown queue name", tight, tightConf.and(files{app: fork(4, sqoop("mapreduce.job.queuename=${queue}"))}), finding.Warning, "${queue}"},
		{"no configuration", tight, files{app: fork(4, sqoop())}, finding.Warning, "no scheduler configuration"},
		// 5 AMs of 2048 MB are 0.2 of 51200 MB, which takes 7 nodes of 8192 MB, or
		// 6 as the limit is rounded up to the minimum allocation.
		{"no size", "--hadoop 3.4 --oozie 5", tightConf.and(files{app: fork(4, sqoop())}), finding.Info, "6 nodes of 8192 MB"},
		{"coordinators that coincide", tight, tightConf.and(files{
			"a/workflow.xml": fork(2, sqoop()), "a/coordinator.xml": coordinator("a", "hdfs://nn/a", 1),
			"b/workflow.xml": fork(2, sqoop()), "b/coordinator.xml": coordinator("b", "hdfs://nn/b", 1),
		}), finding.Warning, "if coordinators coincide"},
		{"apps that only share a queue", tight, tightConf.and(files{"a/workflow.xml": fork(2, sqoop()), "b/workflow.xml": fork(2, sqoop())}), "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			in(t, c.files)
			if r := run(t, c.flags); c.want == "" {
				none(t, r, deadlock)
			} else {
				mentions(t, only(t, r, deadlock, c.want), c.says)
			}
		})
	}
}

func TestEveryFixForADeadlockIsSimulatedAndRanked(t *testing.T) {
	in(t, tightConf.and(files{"app/workflow.xml": fork(4, sqoop())}))
	f := only(t, run(t, tight), deadlock, finding.Error)
	want := []string{"their own queue", "from 0.2 to 0.25", "Shrink the launchers", "at most 3 actions", "Fair Scheduler"}
	if len(f.Fixes) != len(want) {
		t.Fatalf("fixes: %+v", f.Fixes)
	}
	for i, fix := range f.Fixes {
		if !strings.Contains(fix.Summary, want[i]) || !fix.Checked || fix.Cost == "" || fix.Needs == "" {
			t.Errorf("fix %d should be %q, checked, with its cost and needs: %+v", i+1, want[i], fix)
		}
	}
	// 0.25 of 40960 MB holds 5 AMs, so 4 launchers pass and 8 do not.
	if got := f.Fixes[1].Result; got != "completes; deadlocks again at 2 runs" {
		t.Errorf("a larger AM share: %s", got)
	}
}

func TestMergingHiveActions(t *testing.T) {
	hive := `<hive xmlns="uri:oozie:hive-action:0.5">` + servers + "<script>q.hql</script></hive>"
	in(t, tightConf.and(files{"app/workflow.xml": fork(4, hive), "app/q.hql": "select 1;"}))
	mentions(t, only(t, run(t, tight), deadlock, finding.Error), "Merge the Hive actions a1, a2, a3 and a4")

	// One after another, they hold one launcher at a time, merged or not.
	write(t, files{"app/workflow.xml": workflow("a1", action("a1", hive, "a2")+action("a2", hive, "end"))})
	f := only(t, run(t, tight+"--runs 4"), deadlock, finding.Error)
	if notes := strings.Join(f.Notes, " "); !strings.Contains(notes, "no help") || !strings.Contains(notes, "merging consecutive Hive actions") {
		t.Errorf("notes: %s", notes)
	}
}

// Oozie 4 runs a shell action in a map beside the launcher's AM, and YARN
// rounds each of the two up to the minimum allocation.
func TestSmallShellLauncherOnOozie4(t *testing.T) {
	const rule = "launcher-below-minimum-allocation"
	in(t, files{"app/workflow.xml": fork(3, shell(
		"oozie.launcher.mapreduce.map.memory.mb=512", "oozie.launcher.yarn.app.mapreduce.am.resource.mb=512",
	)), "conf/yarn-site.xml": site("yarn.scheduler.minimum-allocation-mb=2048"), "conf/capacity-scheduler.xml": oneQueue()})
	f := only(t, run(t, "--oozie 4 --hadoop 2.7"), rule, finding.Warning)
	mentions(t, f, "512 + 512 MB", "2048 + 2048 = 4096 MB (4 GB)", "yarn.scheduler.minimum-allocation-mb=512", "holds 1024 MB (1 GB)")
	if len(f.Related) != 2 {
		t.Errorf("the other two actions should be related places: %v", f.Related)
	}
	none(t, run(t, "--oozie 4 --hadoop 2.7 --set yarn.scheduler.minimum-allocation-mb=512"), rule)

	write(t, fairConf("", "yarn.scheduler.minimum-allocation-mb=512"))
	mentions(t, only(t, run(t, "app --conf . --oozie 4 --hadoop 2.7"), rule, finding.Warning), "yarn.scheduler.increment-allocation-mb=512")
}

func TestRefusals(t *testing.T) {
	const above = "request-above-maximum-allocation"
	for _, c := range []struct {
		name, flags, setting, rule string
		conf                       files
		want                       finding.Severity
	}{
		{"above the maximum", tight, "oozie.launcher.memory.mb=9000", above, tightConf, finding.Error},
		{"above a maximum that is assumed", "--oozie 5", "oozie.launcher.memory.mb=9000", above, files{}, finding.Info},
		{"a key that only some versions read", "", "oozie.launcher.memory.mb=9000", above, tightConf, finding.Warning},
		{"no such queue", tight, "mapreduce.job.queuename=etl", "unknown-queue", tightConf, finding.Error},
		{"no such queue, on any version", "", "mapreduce.job.queuename=etl", "unknown-queue", tightConf, finding.Error},
		{"a queue, with no configuration", tight, "mapreduce.job.queuename=etl", "unknown-queue", files{}, ""},
		{"a queue that is a variable", tight, "mapreduce.job.queuename=${queue}", "unknown-queue", tightConf, ""},
		{"memory and vcores on different nodes", "--hadoop 3.4 --oozie 5 --nodes 4x8g:1 --nodes 4x2g:8 --set " + capacity +
			"resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
			"oozie.launcher.memory.mb=4096 oozie.launcher.vcores=4", "container-fits-no-node", tightConf, finding.Error},
	} {
		t.Run(c.name, func(t *testing.T) {
			in(t, c.conf.and(files{"app/workflow.xml": fork(3, sqoop(strings.Fields(c.setting)...))}))
			if r := run(t, c.flags); c.want == "" {
				none(t, r, c.rule)
			} else {
				only(t, r, c.rule, c.want)
			}
		})
	}
}

func TestEachFolderIsAClusterWithTheAppsNearestToIt(t *testing.T) {
	etl := site(capacity+"root.queues=etl", capacity+"root.etl.capacity=100")
	in(t, files{
		"one/conf/prod/capacity-scheduler.xml": etl, "one/conf/test/capacity-scheduler.xml": oneQueue(),
		"one/app/workflow.xml":            fork(1, sqoop("mapreduce.job.queuename=etl")),
		"two/conf/capacity-scheduler.xml": oneQueue(), "two/app/workflow.xml": fork(1, sqoop()),
	})
	r := run(t, "")
	if len(r.Clusters) != 3 || r.Apps != 2 {
		t.Fatalf("%d clusters and %d apps", len(r.Clusters), r.Apps)
	}
	mentions(t, only(t, r, "unknown-queue", finding.Error), "one/app/workflow.xml", "Cluster: one/conf/test.")
}

func TestEveryConfigurationFileIsLinted(t *testing.T) {
	wrongSum := site(capacity+"root.queues=a,b", capacity+"root.a.capacity=60", capacity+"root.b.capacity=50")
	in(t, files{
		"conf/capacity-scheduler.xml": oneQueue(), "conf/capacity-scheduler-next.xml": wrongSum,
		"other/yarn-site.xml": "<configuration>", "app/workflow.xml": fork(1, sqoop()),
	})
	r := run(t, "--conf conf")
	mentions(t, only(t, r, "capacity-sum", finding.Error), "capacity-scheduler-next.xml")
	mentions(t, only(t, r, "malformed-file", finding.Error), "other/yarn-site.xml")
}

func TestFallbackConfIsUsedOnlyWithNoOther(t *testing.T) {
	in(t, tightConf.and(files{"app/workflow.xml": fork(4, sqoop()), "roomy/capacity-scheduler.xml": oneQueue(capacity + "maximum-am-resource-percent=0.5")}))
	for paths, want := range map[string]int{"app": 1, "app roomy": 0, "app --conf roomy": 0} {
		o := with(t, tight+paths)
		o.FallbackConf = "conf"
		if r, err := lint.Run(t.Context(), o); err != nil || len(ofRule(r, deadlock)) != want {
			t.Errorf("%s: %v, want %d deadlocks", paths, err, want)
		}
	}
}

func TestNothingToLintIsSaidAndAMissingPathFails(t *testing.T) {
	in(t, files{"README": "", "broken.xml": "<a><b></a>"})
	only(t, run(t, ""), "not-checked", finding.Info)
	only(t, run(t, "broken.xml"), "malformed-file", finding.Error)
	if _, err := lint.Run(t.Context(), with(t, "nowhere")); !os.IsNotExist(err) {
		t.Errorf("got %v", err)
	}
}

func TestABuildsOutputIsLeftOut(t *testing.T) {
	in(t, files{"workflow.xml": fork(1, sqoop()), "target/classes/yarn-site.xml": "<broken", "target/classes/workflow.xml": "<broken"})
	none(t, run(t, ""), "malformed-file")
}

func TestALinkedLibFolderIsNotListed(t *testing.T) {
	const rule = "native-thread-explosion"
	app := fork(1, "<java>"+servers+"<main-class>Train</main-class></java>")
	in(t, files{"app/workflow.xml": app, "other/workflow.xml": app, "other/lib/nd4j-native-1.0.jar": ""})
	if err := os.Symlink("../other/lib", "app/lib"); err != nil {
		t.Skip("needs symbolic links")
	}
	none(t, run(t, "app"), rule)
	if r := run(t, "other"); len(ofRule(r, rule)) != 1 {
		t.Errorf("the library is not found in its own app:\n%s", show(r))
	}
}

func TestClustersThatSayTheSameShareAFinding(t *testing.T) {
	most := func(mb string) string { return site("yarn.scheduler.maximum-allocation-mb=" + mb) }
	in(t, files{
		"conf/a/yarn-site.xml": most("4096"), "conf/b/yarn-site.xml": most("4096"), "conf/c/yarn-site.xml": most("6144"),
		"app/workflow.xml": fork(1, sqoop("oozie.launcher.memory.mb=7000")),
	})
	found := ofRule(run(t, "--hadoop 3.4 --oozie 5"), "request-above-maximum-allocation")
	if len(found) != 2 {
		t.Fatalf("got %+v", found)
	}
	mentions(t, found[0], "4096", "Cluster: conf/a and conf/b.")
	mentions(t, found[1], "6144", "Cluster: conf/c.")
}
