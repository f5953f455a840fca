//go:build linux

package guard

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// trial is a command on some files, and a pattern for what it must say.
type trial struct {
	name       string
	files      files
	line, want string
}

const mb = 1 << 20

func try(t *testing.T, light, costly []trial) {
	if *heavy {
		light = append(light, costly...)
	}
	for _, c := range light {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			newBox(t, c.files).run(c.line).says(c.want)
		})
	}
}

// numbered adds n files, each of which is told the number of the next.
func numbered(n int, name string, text func(next int) any, more files) files {
	for i := range n {
		more[fmt.Sprintf(name, i)] = text(i + 1)
	}
	return more
}

const capacity = "yarn.scheduler.capacity."

func TestLimitsOfConfiguration(t *testing.T) {
	one := func(name string, c any, want string) trial {
		return trial{name, files{"yarn-site.xml": c}, "lint --nodes 5", want}
	}
	form := func(name, path string, c any, want string) trial {
		return trial{name, files{path: c}, "lint --nodes 5", want}
	}
	const emrMark = "# classification = \"yarn-site\"\n"
	entities := join(`<!DOCTYPE c [<!ENTITY e0 "aaaaaaaaaa">`, times(9, `<!ENTITY e¶ "&e§;&e§;&e§;&e§;&e§;&e§;&e§;&e§;&e§;&e§;">`), "]>")
	const includes = `<xi:include href="i%d.xml"/>`
	const slip = "<property><name>yarn.scheduler.minimum-allocation-mb§</name><value>1</value></property>"
	try(t, []trial{
		one("size", site(times(16*mb, " ")), `yarn-site.xml.* limit of 16 MiB`),
		one("deepest", site(times(255, "<a>"), times(255, "</a>")), `Checked 1 file: 1 info`),
		one("depth", site(times(100_000, "<a>")), `yarn-site.xml:2.* deeper than .* 256`),
		one("attributes", site("<a", times(257, ` a§=""`), "/>"), `yarn-site.xml:2.* attributes .* 256`),
		one("nested entities", join(entities, site(property("a", "&e9;"))), `yarn-site.xml:2.* does not expand &e9;`),
		one("repeated entity", join(`<!DOCTYPE c [<!ENTITY e "`, times(4000, "a"), `">]>`, site(times(5000, "&e;"))), `yarn-site.xml:2.* entities expand`),
		one("include cycle", site(`<xi:include href="yarn-site.xml"/>`), `yarn-site.xml:2.* circle`),
		one("variable cycle", site(property("yarn.scheduler.minimum-allocation-mb", "${a}"), property("a", "${b}"), property("b", "${a}")), `yarn-site.xml:2`),
		one("variables double", site(property("yarn.scheduler.minimum-allocation-mb", "${v0}"), times(60, property("v§", "${v¶}${v¶}"))), `yarn-site.xml:2`),
		{"includes multiply", numbered(12, "i%d.xml", func(next int) any { return site(times(10, fmt.Sprintf(includes, next))) },
			files{"yarn-site.xml": site(fmt.Sprintf(includes, 0)), "i12.xml": site()}), "lint", `i\d+.xml:2.* limit of 256 files`},
		{"queues nest", files{"capacity-scheduler.xml": site(func() (all string) {
			for depth := range 70 {
				queue := capacity + "root" + strings.Repeat(".q", depth)
				all += property(queue+".queues", "q") + property(queue+".q.capacity", "100")
			}
			return all
		}())}, "lint --nodes 5", `capacity-scheduler.xml:\d.* limit of 20000, or of 64 levels(?s:.*)1 file: 1 error`},
		form("number in Terraform", "a.tf", join(emrMark, "a = 1e99999999"), `no .*app|othing`),
		form("signs in Terraform", "a.tf", join(emrMark, "a = ", times(60_000, "-"), "1"), `a.tf:1.* limit of 50000`),
		form("long script", "a.sh", join(emrMark, times(mb/2, "a ")), `a.sh:1.* limit of 1 MiB`),
		form("clusters", "compose.yaml", join("services:\n", times(300, "  s§: {image: a, environment: [YARN_CONF_yarn_scheduler_a=§]}\n")), `compose.yaml:1.* limit of 256`),
		{"nested JSON", files{"conf.json": times(mb, "[")}, "lint --conf conf.json", `conf.json`},
		{"odd files", files{
			"yarn-site.xml": fifo{}, "mapred-site.xml": link("/dev/zero"), "core-site.xml": link("core-site.xml"), "loop": link("."), "spark-defaults.conf": fifo{},
			"a/workflow.xml": fifo{}, "a/job.properties": fifo{}, "b/workflow.xml": link("/dev/zero"), "b/lib": fifo{}, "action-conf": fifo{}, "x.xml": fifo{},
		}, "lint", `a/workflow.xml.* not a regular file`},
		{"lib is a pipe", files{"workflow.xml": fork(2, sqoop), "lib": fifo{}}, "lint", `1 app`},
		{"settings are a pipe", files{".yarndoc.yaml": fifo{}}, "lint", `.yarndoc.yaml.* not a regular file`},
		{"baseline is a pipe", files{".yarndoc.yaml": "version: 1\nbaseline: b.json", "b.json": fifo{}}, "lint --update-baseline", `b.json.* not a regular file`},
		{"endless input", nil, "lint - </dev/zero", `standard input .* limit of 16 MiB`},
		{"settings nest", files{".yarndoc.yaml": times(100_000, "[")}, "lint", `.yarndoc.yaml.* depth`},
		{"environments", files{".yarndoc.yaml": join("version: 1\nenvironments:\n", times(65, "  e§: {}\n"))}, "lint", `.yarndoc.yaml:67.* at most 64`},
		{"nodes", nil, "lint --nodes 100001", `100,?000`},
	}, []trial{
		form("large file of clusters", "compose.yaml", join("services:\n", times(200, "  s§: {image: a, environment: [YARN_CONF_yarn_scheduler_a=§]}\n"), times(mb/2, "#\n")),
			`compose.yaml:1.* limit of 128 MiB`),
		one("elements", site(times(4*mb-100, "<a/>")), `yarn-site.xml:2.* elements .*limit`),
		one("comments", site(times(2*mb-100, "a<!---->")), `yarn-site.xml:2.* elements .*limit`),
		one("many properties", site(times(50_000, property("a§", "1"))), `1 file`),
		one("slips on one line", site(times(10_000, slip)), `yarn-site.xml:2`),
		one("one key again and again", site(times(10_000, property("yarn.nodemanager.resource.memory-mb", "§"))), `yarn-site.xml`),
		one("long values by reference", site("<property><name>v</name><value>", times(mb-100, "a"), "</value></property>", times(5000, property("yarn.a§", "${v}"))), `1 file`),
		{"many queues", files{"capacity-scheduler.xml": site("<property><name>"+capacity+"root.queues</name><value>z", times(2000, ",q§"), "</value></property>",
			property(capacity+"root.z.capacity", "1w"), times(2000, property(capacity+"root.q§.capacity", "1w"))), "app/workflow.xml": fork(2, sqoop)}, "lint --nodes 100x64g:16", `only the first 2000 of 2002 queues`},
		{"fair queues", files{"fair-scheduler.xml": join("<allocations>", times(20_001, `<queue name="q§"/>`), "</allocations>"), "app/workflow.xml": fork(2, sqoop)},
			"lint --nodes 100x64g:16", `fair-scheduler.xml:1.* limit of 20000`},
		{"large files together", numbered(6, "c%d/yarn-site.xml", func(int) any { return site(times(450_000, "<a/>")) }, files{}), "lint", `6 files`},
		{"large inventory", files{
			"site.yml": "- {hosts: all, roles: [yarn]}", "group_vars/all.yml": "mb: 4096", "hosts": times(200, "[rack§]\nn§-[01:50].invalid\n"),
			"roles/yarn/tasks/main.yml": "[]", "roles/yarn/templates/yarn-site.xml.j2": site(property("yarn.nodemanager.resource.memory-mb", "{{ mb }}")),
		}, "lint", `no findings`},
		{"Spark's settings", files{"spark-defaults.conf": times(100_000, "spark.executor.memor§ 1\n")}, "lint", `1 file`},
		{"large settings", files{".yarndoc.yaml": join("version: 1\nignore: [", times(7*mb, "a,"), "]")}, "lint", `.yarndoc.yaml.* limit`},
		{"aliases multiply", files{".yarndoc.yaml": join("version: 1\nignore:\n- &a {files: [", times(30_000, "a,"), "]}\n", times(30_000, "- *a\n"))}, "lint", `.yarndoc.yaml:\d.* aliases`},
		{"merges multiply", files{".yarndoc.yaml": join("version: 1\nenvironments:\n  e: {set: &m0 {a: 1}}\n", times(15, "  e§: {set: &m¶ {<<: [*m§,*m§,*m§,*m§,*m§,*m§,*m§,*m§]}}\n"))},
			"lint", `.yarndoc.yaml:\d.* aliases`},
	})
}

func coordinator(frequency, controls string) string {
	return `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="` + frequency + `" start="2020-01-01T00:00Z" end="9999-01-01T00:00Z" timezone="UTC">` +
		"<controls>" + controls + "</controls><action><workflow><app-path>hdfs://nn/app</app-path></workflow></action></coordinator-app>"
}

func TestLimitsOfWorkflows(t *testing.T) {
	const line = "lint --nodes 5x8g:8"
	one := func(name string, c any, want string) trial {
		return trial{name, files{"app/workflow.xml": c, "app/job.properties": submitted, "conf/capacity-scheduler.xml": queues}, line, want}
	}
	says := func(message ...any) content {
		return workflow("k", `<kill name="k"><message>`, join(message...), "</message></kill>")
	}
	calls := func(levels, width int) files {
		return numbered(levels, "w%d/workflow.xml", func(next int) any { return fork(width, subWorkflow(fmt.Sprint("hdfs://nn/w", next))) },
			files{fmt.Sprintf("w%d/workflow.xml", levels): fork(2, sqoop), "conf/capacity-scheduler.xml": queues})
	}
	bundle := func(coordinators, width int) files {
		return files{"app/workflow.xml": fork(width, sqoop), "c/coordinator.xml": coordinator("60", ""), "bundle.xml": join(
			`<bundle-app xmlns="uri:oozie:bundle:0.2" name="b">`, times(coordinators, `<coordinator name="c§"><app-path>hdfs://nn/c</app-path></coordinator>`), "</bundle-app>")}
	}
	nested := func(n int) content {
		return workflow("f0", times(n, `<fork name="f§"><path start="a§"/><path start="f¶"/></fork>`+action("a§", sqoop, "j§")+`<join name="j¶" to="j§"/>`),
			action(fmt.Sprint("f", n), sqoop, fmt.Sprint("j", n-1)), `<join name="j0" to="end"/>`)
	}
	diamonds := func(n int) content {
		return workflow("d0", times(n, `<decision name="d§"><switch><case to="a§">${fs:exists('/a')}</case><default to="b§"/></switch></decision>`+
			action("a§", sqoop, "d¶")+action("b§", sqoop, "d¶")), action(fmt.Sprint("d", n), sqoop, "end"))
	}
	sized := `<sqoop xmlns="uri:oozie:sqoop-action:1.0"><launcher><memory.mb>1§</memory.mb></launcher><command>import</command></sqoop>`
	busy := files{"app/workflow.xml": fork(2, sqoop), "coordinator.xml": coordinator("* * * * *", "<concurrency>2000000000</concurrency>"), "conf/capacity-scheduler.xml": queues}
	try(t, []trial{
		one("cycle of nodes", workflow("a", action("a", sqoop, "b"), action("b", sqoop, "a")), `workflow.xml:\d.* a -> b -> a|a → b → a`),
		one("calls itself", fork(2, subWorkflow("hdfs://nn/app")), `workflow.xml:\d.*sub-workflow`),
		one("nested expression", says("${", times(50_000, "("), "}"), `workflow.xml:2`),
		one("decisions multiply", diamonds(60), `1 app`),
		one("forks nest", nested(12), `launcher-deadlock`),
		{"properties double", files{"workflow.xml": says("${v0}"), "job.properties": join(submitted, times(60, "v§=${v¶}${v¶}\n"), "v60=a")}, line, `job.properties`},
		{"calls multiply", calls(10, 10), "lint w0 --hdfs-path /=. --conf conf --nodes 5x8g:8", `No fix was simulated.*workflow.xml:\d.* limit of 50000 nodes`},
		{"bundle multiplies", bundle(200, 3000), line, `app/workflow.xml.* limit of 500000 nodes`},
		{"endless overlap", busy, line, `launcher-deadlock`},
		{"runs", busy, line + " --runs 100001", `--runs .* 100000`},
	}, []trial{
		one("widest fork that gets fixes", fork(256, sqoop), `launcher-deadlock.* Fixes`),
		one("wide fork", fork(1000, sqoop), `workflow.xml:2.*launcher-deadlock.* limit is 256`),
		one("wider fork", fork(4000, sqoop), `workflow.xml:2.*launcher-deadlock`),
		one("fork of many sizes", fork(300, sized), `launcher-deadlock`),
		one("long chain", workflow("a0", times(15_000, action("a§", sqoop, "a¶")), action("a15000", sqoop, "end")), `1 app`),
		one("nodes", workflow("a0", times(51_000, action("a§", "<fs/>", "a¶")), action("a51000", sqoop, "end")), `workflow.xml:1.*E0736`),
		one("many decisions", diamonds(5000), `1 app`),
		one("forks nest deep", nested(1000), `1 app`),
		one("many faults", workflow("a0", times(10_000, action("a§", "<sqop/>", "b§"))), `1 app`),
		{"calls nest", calls(60, 2), line, `workflow.xml:\d.*(deep|limit|more than)`},
		{"calls multiply in many apps", numbered(20, "w0/job%d.properties", func(int) any { return "oozie.wf.application.path=hdfs://nn/w0" }, calls(4, 10)), line, `workflow.xml.* limit of 500000 nodes`},
		{"simulated calls multiply", calls(10, 10), "simulate w0 --hdfs-path /=. --conf conf --nodes 5x8g:8", `limit|more than`},
		{"most runs on most nodes", busy, "lint --nodes 100000x64g:16 --runs 100000", `1 app`},
		{"wide fork on a large cluster", files{"app/workflow.xml": fork(1000, sqoop), "conf/capacity-scheduler.xml": queues}, "lint --nodes 300x64g:16", `workflow.xml:1.* at most 256`},
		{"many properties", files{"workflow.xml": fork(2, sqoop), "job.properties": join(submitted, times(200_000, "a§=${b}\n"))}, line, `job.properties|1 app`},
		{"ten years of minutes", busy, "import . --days 3650 --nodes 5", `200,?000|workload`},
		{"simulated ten years", busy, "simulate . --days 3650 --nodes 5", `200,?000`},
	})
}

func TestLimitsOfSimulation(t *testing.T) {
	scenario := func(nodes string, entries ...any) files {
		return files{"s.yaml": join("version: 1\nnodes: [", nodes, "]\nworkload:\n", join(entries...))}
	}
	const line = "simulate s.yaml"
	small := scenario("3x8g:8", "- {name: a, app: {containers: 2}}\n")
	try(t, []trial{
		{"apps", scenario("3x8g:8", "- {name: a, count: 200001, app: {}}"), line, `s.yaml:4.* 200,?000`},
		{"containers", scenario("3x8g:8", "- {name: a, app: {containers: 1000001}}"), line, `s.yaml:4.* 1,?000,?000`},
		{"time", scenario("3x8g:8", "- {name: a, at: 99999999999h, app: {}}"), line, `s.yaml:4`},
		{"nodes", scenario("60000x8g:8, 60000x8g:8", "- {name: a, app: {}}"), line, `s.yaml:2.* 100,?000`},
		{"child of itself", scenario("3x8g:8", "- {name: a, app: &a {child: {app: *a}}}"), line, `s.yaml:4`},
		{"endless scenario", files{"s.yaml": link("/dev/zero")}, line, `s.yaml.* (regular|limit|larger)`},
		{"points", small, "sweep s.yaml --vary nodes=1..10001", `10,?000`},
		{"points on two axes", small, "sweep s.yaml --vary nodes=1..5000 --vary runs=1..5000", `10,?000`},
		{"seeds", small, "compare s.yaml --with nodes=4 --seeds 1001", `--seeds .* 1000`},
		{"load", small, "compare s.yaml --with load=1e9", `load.* 100`},
		{"search", small, "solve nodes s.yaml --up-to 100001", `--up-to .* 100000`},
	}, []trial{
		{"entries", scenario("3x8g:8", times(200_001, "- {name: a§, at: §s, app: {containers: 1, duration: 10s}}\n")), line, `s.yaml:200004.* 200,?000`},
		{"most apps", scenario("100x64g:16", "- {name: a, count: 200000, every: 10s, app: {containers: 1, duration: 10s}}"), line, `completes`},
		{"most apps at once", scenario("10x64g:16", "- {name: a, count: 200000, app: {containers: 1, duration: 10s}}"), line, `completes|rejected`},
		{"most containers on most nodes", scenario("100000x64g:16", "- {name: a, app: {containers: 1000000, duration: 1h}}"), line, `completes`},
		{"most tasks", scenario("3x8g:8", "- {name: a, mapreduce: {maps: {count: 1000000, duration: 1m}, reduces: {count: 1000000, duration: 1m}}}"), line, `completes`},
		{"all containers", scenario("3x8g:8", "- {name: a, count: 200000, app: {containers: 1000000}}"), line, `s.yaml.* containers`},
		{"most of all containers", scenario("100x64g:16", "- {name: a, count: 490, app: {containers: 1000000, duration: 1s}}"), line, `s.yaml.* containers`},
		{"drawn durations", scenario("3x8g:8", "- {name: a, count: 200000, app: {containers: 1000000, duration: {mean: 1m}}}"), line, `s.yaml.* containers`},
		{"dependencies", scenario("3x8g:8", "- {name: a, count: 99999, app: {}}\n- {name: b, count: 99998, after: a, app: {}}"), line, `s.yaml:5.* dependencies`},
		{"dense scenario", scenario("3x8g:8", "- {name: a, at: [", times(23*mb, "1,"), "], app: {}}"), line, `s.yaml.* commas and lines`},
		{"large scenario", scenario("3x8g:8", "- {name: a, at: [", times(32*mb, "1,"), "], app: {}}"), line, `s.yaml.* at most 64 MiB`},
		{"most points", small, "sweep s.yaml --vary nodes=1..100 --vary runs=1..100", `p95`},
	})
}

func gzipped(parts ...any) content {
	return func(w io.Writer) {
		z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		join(parts...)(z)
		z.Close()
	}
}

// bomb packs a head, and then 200 GB of text, with zstd.
func bomb(head, text string) content {
	return func(w io.Writer) {
		z, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
		var plain bytes.Buffer
		times(mb/len(text), text)(&plain)
		join(string(z.EncodeAll([]byte(head), nil)), times(200_000, string(z.EncodeAll(plain.Bytes(), nil))))(w)
	}
}

func zipped(name string, claimed uint64, c content) content {
	return func(w io.Writer) {
		z := zip.NewWriter(w)
		f, _ := z.CreateHeader(&zip.FileHeader{Name: name})
		c(f)
		_, _ = z.CreateRaw(&zip.FileHeader{Name: "more", Method: zip.Deflate, UncompressedSize64: claimed})
		z.Close()
	}
}

const (
	sparkStart = `{"Event":"SparkListenerApplicationStart","App Name":"a","App ID":"application_1700000000000_0001","Timestamp":1700000000000}` + "\n"
	tezStart   = `{"entity":"dag_1700000000000_0001_1","entitytype":"TEZ_DAG_ID","events":[{"ts":1700000000000,"eventtype":"DAG_STARTED"}]}` + "\n"
	amStart    = "2024-01-01 00:00:00,000 INFO [main] org.apache.hadoop.mapreduce.v2.app.MRAppMaster: Created MRAppMaster for application appattempt_1700000000000_0001_000001\n"
)

func TestLimitsOfLogs(t *testing.T) {
	one := func(name string, c any, want string) trial {
		return trial{name, files{"a.log": c}, "job a.log", `a.log.* ` + want}
	}
	avro := func(field string) string {
		return "Avro-Binary\n" + `{"type":"record","name":"E","fields":[{"name":"a","type":` + field + "}]}\n"
	}
	const huge = "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f"
	snapshot := func(body ...any) files {
		return files{"s.json": gzipped(`{"version":1,"info":{},`, join(body...), "}")}
	}
	try(t, []trial{
		one("layers", gzipped(gzipped(gzipped(gzipped(sparkStart)))), `packed more than 3`),
		one("lz4 block", "LZ4Block\x20\x01\x00\x00\x00\xff\xff\xff\x7f\x00\x00\x00\x00a", `lz4.* damaged`),
		one("snappy block", "\x82SNAPPY\x00\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x05\xff\xff\xff\xff\x07", `snappy.* damaged`),
		one("lzf block", "ZV\x01\x00\x03\xff\xff\xe0\xff\x00", `lzf.* damaged`),
		one("zstd window", "\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00", `window`),
		one("zip that claims much", zipped("local-1", 1<<40, join(sparkStart)), `unpacks to more`),
		one("zip in a zip", zipped("eventLogs-a.zip", 0, zipped("local-1", 0, join(sparkStart))), `archive inside`),
		one("endless array", avro(`{"type":"array","items":"null"}`)+huge, `too large`),
		one("endless record", avro(`"E"`)+"a", `too (large|deep)`),
		one("endless string", avro(`"string"`)+huge, `damaged`),
		one("nested event", join(sparkStart, `{"Event":"SparkListenerJobStart","a":`, times(100_000, "["), "\n"), `.*skipped`),
		{"odd files", files{"logs/a.log": fifo{}, "logs/b.jhist": link("/dev/zero"), "logs/loop": link("."), "logs/local-1": sparkStart}, "fleet logs", `1 job`},
		{"odd histories", files{"logs/a.jhist": fifo{}, "logs/loop": link(".")}, "import logs", `logs`},
		{"long summary", files{"a.jsonl": join(`{"summary":1,`, times(5*mb, " "))}, "fleet a.jsonl", `a.jsonl.* limit of 4`},
		{"endless summaries", nil, "fleet --reduce </dev/zero", `limit of 4`},
		{"nested snapshot", snapshot(`"apps":`, times(100_000, "[")), "why-stuck --snapshot s.json", `s.json.* depth`},
		{"objects in a snapshot", snapshot(`"apps":[`, times(mb, "{},"), "{}]"), "why-stuck --snapshot s.json", `s.json.* limit`},
		{"endless trace", nil, "import /dev/zero", `/dev/zero`},
		{"tasks in a trace", files{"t.json": `{"job.tasks":[{"count":99999999999,"container.duration.ms":1}]}`}, "import t.json", `t.json.* tasks`},
	}, []trial{
		one("packed line", bomb(sparkStart, "a"), `1,?000 times`),
		one("packed empty lines", bomb(sparkStart, "\n"), `1,?000 times`),
		one("packed AM log", bomb(amStart, "a\n"), `1,?000 times`),
		one("packed twice", gzipped(bomb(sparkStart, "a")), `1,?000 times`),
		one("long event", join(sparkStart, `{"Event":"SparkListenerJobStart","a":"`, times(33*mb, "a"), "\"}\n"), `.*limit of 32`),
		one("event of many values", join(sparkStart, `{"Event":"SparkListenerJobStart","a":[`, times(15*mb, "0,"), "0]}\n"), `.*limit`),
		one("history of many values", join("Avro-Json\n{}\n", `{"type":"JOB_SUBMITTED","event":[`, times(15*mb, "0,"), "0]}\n"), `.*limit`),
		one("long event of Tez", join(tezStart, `{"a":"`, times(33*mb, "a"), "\"}\n"), `.*limit of 32`),
		one("Tez event of many values", join(tezStart, `{"a":[`, times(15*mb, "0,"), "0]}\n", tezStart), `.*limit`),
		one("packed Tez history", bomb(tezStart, "\n"), `1,?000 times`),
		{"large table", files{"t.csv": join("submit,duration\n", times(257*mb/4, "1,1\n"))}, "import t.csv", `t.csv.* limit`},
		{"values in a list of applications", files{"a.json": join(`{"apps":{"app":[`, times(30*mb, "{},"), "{}]}}")}, "import a.json", `a.json.* limit`},
		{"most stages", files{"a.log": join(sparkStart, times(100_000, `{"Event":"SparkListenerStageSubmitted","Stage Info":{"Stage ID":§,"Number of Tasks":2000000000,"Parent IDs":[¶],"Submission Time":1700000000001}}`+"\n"))},
			"job a.log", `application_1700000000000_0001`},
		{"endless snapshot", nil, "why-stuck --snapshot /dev/zero", `/dev/zero.* limit`},
		{"values in a snapshot", snapshot(`"apps":[{"id":"a","tags":[`, times(40*mb, `"",`), `""]}]`), "why-stuck --snapshot s.json", `s.json.* limit`},
		{"packed trace", files{"t.json": join(gzipped(`{"job.id":"`), times(1000, packedMegabytes()))}, "import t.json", `t.json.* limit`},
		{"counts in a trace", files{"t.json": times(49, `{"job.tasks":[{"count":999999,"container.duration.ms":1000}]}`)}, "import t.json", `workload|limit`},
		{"endless dump", nil, "threads /dev/zero", `/dev/zero.* limit of 128`},
		{"threads in a dump", files{"d.txt": times(3*mb, "TID ¶:\n")}, "threads d.txt", `d.txt.* limit`},
		{"threads in a capture", files{"c.json": join(`{"yarndocThreads":1,"threads":[`, times(40*mb, "{},"), "{}]}")}, "threads c.json", `c.json.* limit`},
		{"endless tree", nil, "threads d.txt --deps /dev/zero", `/dev/zero.* limit of 32`},
	})
}

// packedMegabytes is a gzip member that holds four megabytes of one letter.
func packedMegabytes() string {
	var packed bytes.Buffer
	gzipped(times(4*mb, "a"))(&packed)
	return packed.String()
}
