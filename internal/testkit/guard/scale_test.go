//go:build linux

package guard

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// The inputs here are sized so that work which grew with their square would take many times as long.

// each makes a file for every number below n, with § in its path and text for that number.
func each(n int, path, text string) files {
	all := files{}
	for i := range n {
		number := strings.NewReplacer("§", fmt.Sprint(i), "¶", fmt.Sprint(i+1))
		all[number.Replace(path)] = number.Replace(text)
	}
	return all
}

func together(sets ...files) files {
	all := files{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

func written(c content) string {
	var text strings.Builder
	c(&text)
	return text.String()
}

const nodeMB = "yarn.nodemanager.resource.memory-mb"

func TestLargeRepositories(t *testing.T) {
	yarnSite := written(site(property(nodeMB, "8192")))
	clusters := each(500, "c§/conf/yarn-site.xml", yarnSite)
	importing := func(table, more any) content {
		return workflow("a", `<action name="a"><sqoop xmlns="uri:oozie:sqoop-action:1.0"><command>import --table `, table, "</command>\n", more,
			`</sqoop><ok to="end"/><error to="fail"/></action>`)
	}
	// Each app has a finding, which is new unless the app is known to have moved.
	faulty := func(table string) string {
		return written(workflow("a", action("a", "<sqop/>", "nowhere"), "\n<!--\n", table, "\n-->\n"))
	}
	const base = "lint new --base old"
	try(t, nil, []trial{
		{"engines of many clusters", together(clusters, each(500, "c§/hive/hive-site.xml", written(site()))), "lint", `1000 files`},
		{"scripts of many clusters", together(clusters, each(5000, "bin/s§.sh", "echo\n"), each(500, "c§/run.sh", "spark-submit a.jar\n")), "lint", `1000 files`},
		{"servers of many clusters", together(each(2000, "c§/conf/yarn-site.xml", yarnSite), each(2000, "c§/oozie/oozie-site.xml", written(site()))), "lint", `4000 files`},
		{"apps move", together(each(5000, "old/a§/workflow.xml", faulty("t§")), each(5000, "new/b§/workflow.xml", faulty("t§"))), base, `5000 apps in 5000 files: no findings.* Not shown: 3 that old has too`},
		{"apps move and change", together(each(1000, "old/x/a§/workflow.xml", faulty("t§")), each(1000, "new/y/a§/workflow.xml", faulty("u§"))), base, `1000 apps in 1000 files: no findings.* Not shown: 3 that old has too`},
		{"variables change", together(files{
			"old/a/workflow.xml": importing(times(3000, "${aaaa§} "), ""), "new/a/workflow.xml": importing(times(3000, "${bbbb§} "), ""),
			"old/a/job.properties": join(submitted, times(3000, "aaaa§=1\n")), "new/a/job.properties": join(submitted, times(3000, "aaaa§=1\n")),
		}), base, `3000 errors`},
		{"files change", files{
			"old/a/workflow.xml": importing("t", times(5000, "<file>a§.txt</file>\n")), "new/a/workflow.xml": importing("t", times(5000, "<file>b§.txt</file>\n")),
		}, base, `1 app`},
		{"comments", files{"yarn-site.xml": site(times(80_000, "<!-- yarndoc:ignore unknown-queue why -->\n"+property("a§", "1")))}, "lint", `1 file`},
		{"edits", files{"yarn-site.xml": site(times(10_000, property(nodeMB, "§")))}, "lint --fix", `Changed yarn-site.xml.* Checked 1 file: 1 info`},
		{"secrets with comments", files{"yarn-site.xml": site(times(2, property(nodeMB, "8192")),
			times(3000, "<property><name>a§.password</name><value>b</value><!-- c --></property>\n"))}, "lint --diff", `After: 1 info`},
	})
}

func TestLargeForms(t *testing.T) {
	const template = "roles/yarn/templates/yarn-site.xml.j2"
	ansible := func(name, want string, more ...files) trial {
		return trial{name, together(append([]files{{
			"site.yml": "- {hosts: all, roles: [yarn]}", "group_vars/all.yml": "mb: 4096", "hosts": "[a]\nh.invalid\n",
			"roles/yarn/tasks/main.yml": "[]", template: site(property(nodeMB, "{{ mb }}")),
		}}, more...)...), "lint", want}
	}
	jinja := func(name, want string, variables any, text ...any) trial {
		return ansible(name, want, files{template: site(text...), "group_vars/all.yml": variables})
	}
	const fine, tooMuch = `no findings`, `yarn-site.xml.j2:1.* limit of 16 MiB`
	try(t, []trial{
		jinja("open comments", `j2:2:1.* never closed`, "", times(50_000, "{# {{ a }}")),
		jinja("open raws", `j2:2:1.* no endraw`, "", times(50_000, "{% raw %}")),
		jinja("names of a loop", tooMuch, "", "{% for ", times(20_000, "a§,"), "b in ", times(20_000, "c§ "), "%}{% endfor %}"),
	}, []trial{
		ansible("plays", fine, files{"site.yml": times(500, "- {hosts: all, roles: [r§], tasks: [{include_role: {name: r§}}]}\n")},
			each(500, "roles/r§/defaults/main.yml", "a§: 1\nb§: 1\n"), each(500, "roles/r§/meta/main.yml", "dependencies: [yarn]")),
		ansible("included variables", fine, files{"roles/yarn/tasks/main.yml": times(1000, "- include_vars: v§.yml\n")}, each(1000, "vars/v§.yml", "v§: 1")),
		ansible("dependencies", fine, files{"site.yml": join("- {hosts: all, roles: [yarn", times(1000, ",r§"), "]}")}, each(1000, "roles/r§/meta/main.yml", "dependencies: [r¶]")),
		ansible("plays of many hosts", fine, files{"site.yml": times(500, "- {hosts: 'g§:other', roles: [yarn]}\n"), "hosts": times(500, "[g§]\nn§-[01:20].invalid\n")}),
		ansible("variables of a group", fine, files{"hosts": join("[a]\nh.invalid\n[a:vars]\n", times(50_000, "v§=1\n"))}),
		jinja("combine", fine, join("d:\n", times(150_000, "  k§: 1\n")), "{% set x = d|combine(d) %}"),
		jinja("pattern that looks ahead", `Checked 1 file: no findings`, join("t: ", times(100_000, "a")), `{% set x = t|regex_replace("a*b|a", "c") %}`),
		jinja("names in a loop", tooMuch, "", times(20_000, "{% set a§ = 1 %}"), "{% for i in range(100000) %}{% endfor %}"),
		{"services of one file", files{"compose.yaml": join("services:\n", times(10_000, "  s§: {image: a, env_file: h.env}\n")),
			"h.env": times(900, "YARN_CONF_yarn_scheduler_a§=1\n")}, "lint", `2 files`},
		{"services of Cloudera", files{"t.json": join(`{"services":[`, times(20_000, `{"serviceType":"YARN"},`), "{}]}")}, "lint", `0 files`},
		{"roles of Cloudera", files{"t.json": join(`{"services":[{"type":"YARN","config":{"items":[{"name":"yarn_service_config_safety_valve","value":"`,
			times(900, strings.TrimSpace(property("yarn.nodemanager.a§", "1"))), `"}]},"roles":[`, times(20_000, `{"type":"NODEMANAGER"},`), "{}]}]}")}, "lint", `1 file`},
		{"template on one line", files{"t.json": join(`[{"classification":"yarn-site","properties":{"yarn.scheduler.a": ${x}`, times(20_000, `, "yarn.a§": "1"`), "}}]")}, "lint", `1 file`},
	})
}

func TestLargeMigrations(t *testing.T) {
	fair := property("yarn.resourcemanager.scheduler.class", "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler")
	const line = "migrate --conf c --into out --nodes 100x64g:16 --hadoop 3.3.6 --to 3.3.0"
	try(t, nil, []trial{
		{"settings to remove", files{"c/yarn-site.xml": site(fair, times(10_000, property("yarn.scheduler.fair.a§", "1"))), "c/fair-scheduler.xml": "<allocations/>"}, line, `written`},
		{"queues and users", files{"c/yarn-site.xml": site(fair), "c/fair-scheduler.xml": join("<allocations>",
			times(19_000, `<queue name="q§"><maxRunningApps>5</maxRunningApps></queue>`+"\n"),
			times(50_000, `<user name="u§"><maxRunningApps>3</maxRunningApps></user>`+"\n"), "</allocations>")}, line, `written`},
	})
}

func tezEvent(entity, kind, millis, info string) string {
	return `{"entity":"` + entity + `","entitytype":"TEZ_DAG_ID","events":[{"ts":` + millis + `,"eventtype":"` + kind + `"}],"otherinfo":{` + info + "}}\n"
}

// tezTask is a task of 89 s in a container of its own. Its times start with the given digits.
func tezTask(attempt, container, time, end string) string {
	return tezEvent(attempt, "TASK_ATTEMPT_STARTED", time+"01000", `"containerId":"`+container+`"`) + tezEvent(attempt, "TASK_ATTEMPT_FINISHED", time+"90000", end)
}

func historyEvent(kind, record, fields string) string {
	return `{"type":"` + kind + `","event":{"org.apache.hadoop.mapreduce.jobhistory.` + record + `":{` + fields + "}}}\n"
}

func TestLargeJobs(t *testing.T) {
	const (
		app       = "1700000000000_0001"
		container = "container_" + app + "_01_00000§"
		kill      = "Container [pid=1,containerID=" + container + "] is running beyond physical memory limits. Current usage: 2.1 GB of 2 GB physical memory used;"
		succeeded = `"status":"SUCCEEDED"`
		collects  = succeeded + `,"counters":{"counterGroups":[{"counterGroupName":"org.apache.tez.common.counters.TaskCounter","counters":[{"counterName":"GC_TIME_MILLIS","counterValue":40000}]}]}`
	)
	one := func(name, want string, parts ...any) trial {
		return trial{name, files{"a.log": join(parts...)}, "job a.log", want}
	}
	failing := func(n int, message string) content {
		const job, task = `"jobid":"job_` + app + `"`, `"taskType":"MAP","taskid":"task_` + app + `_m_00000§"`
		const attempt = task + `,"attemptId":"attempt_` + app + `_m_00000§_`
		return join("Avro-Json\n{}\n", historyEvent("JOB_SUBMITTED", "JobSubmitted", job+`,"submitTime":1700000000000`), times(n,
			historyEvent("MAP_ATTEMPT_STARTED", "TaskAttemptStarted", attempt+`0","startTime":1700000001000`)+
				historyEvent("MAP_ATTEMPT_FAILED", "TaskAttemptUnsuccessfulCompletion", attempt+`0","finishTime":1700000008000,"status":"FAILED","error":"`+message+`"`)+
				historyEvent("MAP_ATTEMPT_STARTED", "TaskAttemptStarted", attempt+`1","startTime":1700000009000`)+
				historyEvent("MAP_ATTEMPT_FINISHED", "MapAttemptFinished", attempt+`1","finishTime":1700000020000,"taskStatus":"SUCCEEDED"`)),
			historyEvent("JOB_FINISHED", "JobFinished", job+`,"finishTime":1700000030000`))
	}
	dagEnds := tezEvent("dag_"+app+"_1", "DAG_FINISHED", "1700000090000", succeeded)
	const query = `{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLExecution%s","executionId":0,"time":1700000000001`
	try(t, nil, []trial{
		one("kills of many applications", `application_1700000000000_10001999`, times(2000, strings.Replace(kill, "_0001", "_1000§", 1)+"\n")),
		one("kills of MapReduce", `50000 containers were killed`, failing(50_000, kill)),
		one("traces of MapReduce", `5000 map attempts failed`, failing(5000, `java.lang.RuntimeException: bad row`+strings.Repeat(`\n\tat a.ExecMapper.map(ExecMapper.java:179)`, 40))),
		one("kills of Tez", `50000 containers were killed`, tezStart,
			times(50_000, tezTask("attempt_"+app+"_1_00_§_0", container, "17000000", `"status":"FAILED","diagnostics":"`+kill+`"`))),
		one("DAGs", `20000 DAGs`, times(20_000, tezEvent("dag_"+app+"_¶", "DAG_SUBMITTED", "¶000000", "")+
			tezTask("attempt_"+app+"_¶_00_0_0", container, "¶0", succeeded)+tezEvent("dag_"+app+"_¶", "DAG_FINISHED", "¶090000", succeeded))),
		one("DAGs with no end", `100000 DAGs`, times(100_000, tezEvent("dag_"+app+"_¶", "DAG_STARTED", "1700000000000", ""))),
		one("vertices", `10000 vertices`, tezStart, times(10_000, tezTask("attempt_"+app+"_1_§_0_0", container, "17000000", collects)), dagEnds),
		one("stages of one query", `50000 stages`, sparkStart, fmt.Sprintf(query, "Start"), `,"physicalPlanDescription":"","sparkPlanInfo":{"nodeName":"Union","children":[`,
			times(50_000, `{"nodeName":"Exchange","metrics":[{"name":"data size","accumulatorId":§}]},`), "{}]}}\n",
			times(50_000, `{"Event":"SparkListenerJobStart","Job ID":§,"Stage IDs":[§],"Properties":{"spark.sql.execution.id":"0"}}`+"\n"+
				`{"Event":"SparkListenerStageSubmitted","Stage Info":{"Stage ID":§}}`+"\n"+`{"Event":"SparkListenerJobEnd","Job ID":§}`+"\n"),
			fmt.Sprintf(query, "End"), "}\n"),
		{"message of many lines", files{"a.log": join("java.lang.RuntimeException:\n", times(120_000, "more words of the message:\n"))}, "why-stuck a.log", `RuntimeException`},
		{"faults in a summary", files{"a.jsonl": join(`{"summary":1,"log":{"name":"a"},"job":{"id":"a","engine":"spark","state":"SUCCEEDED","faults":[`,
			times(50_000, `{"rule":"r§","severity":"warning"},`), `{"rule":"a","severity":"warning"}],"slowHosts":[`, times(50_000, `{"host":"h§"},`), "{}]}}\n")}, "fleet a.jsonl", `1 job`},
		{"libraries", files{"c.json": join(`{"yarndocThreads":1,"threads":[`, times(20_000, `{"id":¶,"library":"l§"},`), `{}],"libraries":[`,
			times(20_000, `"/lib/libmkl§.so",`), `""]}`)}, "threads c.json", `20001 threads`},
		{"processes", files{"ps.txt": join("UID PID LWP CMD\n", times(100_000, "u 1 1§ java\n"), times(100_000, "u 2§ 2§ sh\n"))}, "threads ps.txt", `100000 threads`},
	})
}

func TestManyHoldersInASnapshot(t *testing.T) {
	const app = `{"id":"application_1700000000000_%s00000§","user":"u","queue":"default","detailed":true,"started":1700000000000,"elapsed":99999999,"am":{"memoryMB":1024,"vcores":1},`
	try(t, nil, []trial{{"streams", files{"s.json": join(`{"version":1,"takenAt":1700099999999,"info":{"hadoopVersion":"3.3.6"},"scheduler":{"kind":"capacity","queues":[`,
		`{"path":"root","capacity":{"partitions":[{"capacity":100,"max":100,"absolute":100,"absoluteMax":100}]}},`,
		`{"path":"root.default","leaf":true,"active":5001,"pending":200,"state":"RUNNING","capacity":{"partitions":[{"capacity":100,"max":100,"absolute":100,"absoluteMax":100,"amPercent":10}],"userLimitPercent":100,"userLimitFactor":1}}]},`,
		`"nodes":[{"id":"n.invalid:1","state":"RUNNING","total":{"memoryMB":20480000,"vcores":20000},"used":{"memoryMB":5120000,"vcores":5000}}],"apps":[`,
		times(5000, fmt.Sprintf(app, "1")+`"type":"Apache Flink","state":"RUNNING","launched":1700000000001,"containers":1,"allocated":{"memoryMB":1024,"vcores":1}},`),
		times(200, fmt.Sprintf(app, "2")+`"state":"ACCEPTED","later":{"afterMillis":3000,"pending":1,"state":"ACCEPTED"},"requests":[{"size":{"memoryMB":1024,"vcores":1},"count":1}]},`),
		`{"id":"application_1700000000000_999999999999","user":"u","queue":"default","state":"RUNNING","detailed":true}]}`)}, "why-stuck --snapshot s.json", `5000 applications that do not end`}})
}
