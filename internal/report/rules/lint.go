package rules

import "github.com/yarndoc/yarndoc/finding"

// LauncherDeadlock is reported in lint/internal/check/deadlock.go by reportDeadlocks and lint/internal/check/deadlock_cluster_size.go by sizeFinding and lint/internal/check/deadlock_coincide.go by reportCrowd and lint/internal/check/deadlock_text.go by describeDeadlock and sim/findings.go by cycleFinding.
var LauncherDeadlock = add(Rule{
	ID: "launcher-deadlock", Severity: finding.Error, Lint: true,
	Summary: "Oozie launchers hold everything that their own jobs need",
	Explanation: `An Oozie action starts a launcher, which keeps its containers while it waits
		for the job that it submitted. With a wide enough fork, or enough runs at once, launchers
		use up the queue's AM share, a user limit or a count of applications. Their jobs then
		never start, and the queue stops until someone kills something, often with most of the
		cluster idle.

		Lint searches for the worst order of events. It is an error when one app, at its own
		concurrency, can deadlock an otherwise idle cluster. It is a warning when that needs an
		assumption, such as a ` + "`shell`" + ` action that may submit a job, or several coordinators
		that coincide. With no cluster size it says how large a cluster the app needs.`,
	Bad: `# flags: --nodes 5x8g:8 --runs 4
yarn.scheduler.capacity.maximum-am-resource-percent=0.2
<sqoop xmlns="uri:oozie:sqoop-action:1.0">
  <command>import --table orders</command>
</sqoop>`,
	Good: `# flags: --nodes 5x8g:8 --runs 4
yarn.scheduler.capacity.maximum-am-resource-percent=0.3
<sqoop xmlns="uri:oozie:sqoop-action:1.0">
  <command>import --table orders</command>
</sqoop>`,
})

// LauncherBelowMinimum is reported in lint/internal/check/below_minimum.go by belowMinimum.
var LauncherBelowMinimum = add(Rule{
	ID: "launcher-below-minimum-allocation", Severity: finding.Warning, Lint: true,
	Summary: "a launcher asks for less than YARN's smallest container",
	Explanation: `YARN rounds every request up: to the minimum allocation under the Capacity and
		FIFO schedulers, and also to the increment under the Fair Scheduler. A launcher that was
		made small to save room holds as much as before. The finding names the setting that makes
		the saving real on this scheduler.`,
	Bad: `yarn.scheduler.minimum-allocation-mb=1024
<shell xmlns="uri:oozie:shell-action:1.0">
  <launcher><memory.mb>512</memory.mb></launcher>
  <exec>date</exec>
</shell>`,
	Good: `yarn.scheduler.minimum-allocation-mb=512
<shell xmlns="uri:oozie:shell-action:1.0">
  <launcher><memory.mb>512</memory.mb></launcher>
  <exec>date</exec>
</shell>`,
})

// LauncherHeap is reported in lint/internal/check/heap.go by checkLauncherHeaps.
var LauncherHeap = add(Rule{
	ID: "launcher-heap-exceeds-container", Severity: finding.Warning, Lint: true,
	Summary: "a launcher's heap is larger than its container",
	Explanation: `The JVM lets its heap grow to ` + "`-Xmx`" + ` before it collects in earnest, and the
		NodeManager kills a container that uses more than it was granted. Such a launcher works on
		small inputs and is killed on large ones. A heap of about 80% of the container leaves room
		for the rest of the JVM.`,
	Bad: `<shell xmlns="uri:oozie:shell-action:1.0">
  <launcher><memory.mb>2048</memory.mb><java-opts>-Xmx4g</java-opts></launcher>
  <exec>date</exec>
</shell>`,
	Good: `<shell xmlns="uri:oozie:shell-action:1.0">
  <launcher><memory.mb>5120</memory.mb><java-opts>-Xmx4g</java-opts></launcher>
  <exec>date</exec>
</shell>`,
})

// LauncherSettingIgnored is reported in lint/internal/check/ignored.go by checkIgnoredSettings, ignoredFinding.
var LauncherSettingIgnored = add(Rule{
	ID: "launcher-setting-ignored", Severity: finding.Warning, Lint: true,
	Summary: "a launcher setting has no effect on this version of Oozie",
	Explanation: `Oozie 4 runs a launcher as a MapReduce job, and Oozie 5 as a YARN application
		of its own, so each has its own keys. Neither complains of a key that it does not read:
		the launcher just gets the default size or queue.`,
	Bad: `# flags: --oozie 4
<shell xmlns="uri:oozie:shell-action:0.3">
  <job-tracker>rm:8032</job-tracker><name-node>hdfs://nn</name-node>
  <configuration><property>
    <name>oozie.launcher.memory.mb</name><value>4096</value>
  </property></configuration>
  <exec>date</exec>
</shell>`,
	Good: `# flags: --oozie 4
<shell xmlns="uri:oozie:shell-action:0.3">
  <job-tracker>rm:8032</job-tracker><name-node>hdfs://nn</name-node>
  <configuration><property>
    <name>oozie.launcher.mapreduce.map.memory.mb</name><value>4096</value>
  </property></configuration>
  <exec>date</exec>
</shell>`,
})

// LauncherSettingInvalid is reported in lint/internal/check/ignored.go by checkInvalidSettings.
var LauncherSettingInvalid = add(Rule{
	ID: "launcher-setting-invalid", Severity: finding.Error, Lint: true,
	Summary: "a launcher setting makes the action fail before it reaches YARN",
	Explanation: `Oozie accepts the workflow, and reads the launcher's size only when it starts
		the action. Sizes are whole numbers of MB, with no unit.`,
	Bad: `# flags: --oozie 5
<shell xmlns="uri:oozie:shell-action:1.0">
  <configuration><property>
    <name>oozie.launcher.memory.mb</name><value>2g</value>
  </property></configuration>
  <exec>date</exec>
</shell>`,
	Good: `# flags: --oozie 5
<shell xmlns="uri:oozie:shell-action:1.0">
  <configuration><property>
    <name>oozie.launcher.memory.mb</name><value>2048</value>
  </property></configuration>
  <exec>date</exec>
</shell>`,
})

// UnresolvedVariable is reported in lint/internal/check/gaps.go by sumUpGaps.
var UnresolvedVariable = add(Rule{
	ID: "unresolved-variable", Severity: finding.Info, Gap: finding.GapMayHide, Lint: true,
	Summary: "a variable that bears on a size, a queue or a path has no value",
	Explanation: `Its value comes from somewhere that lint was not shown, such as the build or
		the submitting script. A default stands in for it, and no error rests on it. Give the value
		with ` + "`-D name=value`, or under `variables` in `.yarndoc.yaml`.",
	Bad: `<shell xmlns="uri:oozie:shell-action:1.0">
  <launcher><queue>${queue}</queue></launcher>
  <exec>date</exec>
</shell>`,
	Good: `# flags: -D queue=default
<shell xmlns="uri:oozie:shell-action:1.0">
  <launcher><queue>${queue}</queue></launcher>
  <exec>date</exec>
</shell>`,
})

// UnresolvedReference is reported in lint/internal/check/gaps.go by sumUpGaps.
var UnresolvedReference = add(Rule{
	ID: "unresolved-reference", Severity: finding.Info, Gap: finding.GapMayHide, Lint: true,
	Summary: "a sub-workflow, a job-xml or an action type could not be followed",
	Explanation: `What lies behind it was not checked, and its launchers were not counted. Map
		the HDFS path to a folder with ` + "`--hdfs-path`, or under `hdfs-paths` in `.yarndoc.yaml`.\n\n" +
		"If it starts a branch of a fork that would deadlock with one launcher to a branch, lint exits with 2.",
	Bad: `<sub-workflow><app-path>hdfs://nn/apps/load</app-path></sub-workflow>`,
	Good: `# flags: --hdfs-path /apps/load=child
<sub-workflow><app-path>hdfs://nn/apps/load</app-path></sub-workflow>
# file: child/workflow.xml
<fs><mkdir path="hdfs://nn/tmp/out"/></fs>`,
})

// NotChecked is reported in internal/config/keycheck/keys.go by maySearch and lint/internal/check/config.go by checkConfiguration, noteAssumedQueues, checkStep and lint/internal/check/deadlock.go by reportUnsearched, reportTooWide and lint/internal/check/deadlock_cluster_size.go by reportNoSizeEnough and lint/internal/check/gaps.go by sumUpGaps and lint/internal/check/mapreduce.go by checkReduceKillLoops and lint/internal/check/overflow.go by rejected and lint/internal/check/pass.go by Run and lint/internal/confcheck/sizes.go by amRoom and lint/unread.go by remark, nothingChecked and oozie/internal/appcheck/forks.go by forks and oozie/internal/appcheck/schemas.go by schema.
var NotChecked = add(Rule{
	ID: "not-checked", Severity: finding.Error, Gap: finding.GapMayHide, Lint: true,
	Summary: "lint had to leave a check out, or cut it short",
	Explanation: `The finding says what was left out and why. The absence of other findings proves
		nothing about that part, so a check that stopped at a limit is an error. Silence it once
		you have judged that part yourself.

		If the cluster cannot be simulated, or no file was found to check, the finding is milder,
		and lint exits with 2 unless something else fails it.`,
	Bad: `yarn.resourcemanager.scheduler.class=com.example.OwnScheduler
<shell xmlns="uri:oozie:shell-action:1.0"><exec>date</exec></shell>`,
	Good: `yarn.scheduler.minimum-allocation-mb=1024
<shell xmlns="uri:oozie:shell-action:1.0"><exec>date</exec></shell>`,
})

// InvalidSuppression is reported in lint/internal/mute/mute.go by add.
var InvalidSuppression = add(Rule{
	ID: "invalid-suppression", Severity: finding.Warning, Lint: true,
	Summary: "a comment that should silence a rule names none, or gives no reason",
	Explanation: "`yarndoc:ignore RULE REASON`" + ` in a comment silences a rule for the element that
		follows, and ` + "`yarndoc:ignore-file`" + ` for the whole file. The reason is for the next
		reader, and the comment does nothing without it.`,
	Bad: `<shell xmlns="uri:oozie:shell-action:1.0">
  <!-- yarndoc:ignore launcher-below-minimum-allocation -->
  <launcher><memory.mb>512</memory.mb></launcher>
  <exec>date</exec>
</shell>`,
	Good: `<shell xmlns="uri:oozie:shell-action:1.0">
  <!-- yarndoc:ignore launcher-below-minimum-allocation it helps in prod -->
  <launcher><memory.mb>512</memory.mb></launcher>
  <exec>date</exec>
</shell>`,
})

// UnusedSuppression is reported in lint/internal/mute/mute.go by Unused.
var UnusedSuppression = add(Rule{
	ID: "unused-suppression", Severity: finding.Warning, Lint: true,
	Summary: "a comment silences a rule that has nothing to report there",
	Explanation: `The fault has been mended, or the comment is in the wrong place. Left there, it
		would hide the fault's return.`,
	Bad: `<shell xmlns="uri:oozie:shell-action:1.0">
  <!-- yarndoc:ignore launcher-below-minimum-allocation it helps in prod -->
  <launcher><memory.mb>1024</memory.mb></launcher>
  <exec>date</exec>
</shell>`,
	Good: `<shell xmlns="uri:oozie:shell-action:1.0">
  <launcher><memory.mb>1024</memory.mb></launcher>
  <exec>date</exec>
</shell>`,
})
