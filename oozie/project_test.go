package oozie_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarndoc/yarndoc/oozie"
)

// tree shows a group with "|" between members that run together.
func tree(g *oozie.Group) string {
	if g.Kind == oozie.Leaf {
		return g.Action.ID()
	}
	var members []string
	for _, m := range g.Members {
		members = append(members, tree(m))
	}
	return "(" + strings.Join(members, map[oozie.GroupKind]string{oozie.OneOf: " ", oozie.All: "|"}[g.Kind]) + ")"
}

func TestTogether(t *testing.T) {
	for want, nodes := range map[string][]string{
		"(a b)":           {step("a", "b"), step("b", "end"), step("lost", "end")},
		"((b|(c d)) e)":   {fork("a", "e", "b", "c"), step("b", "a-join"), step("c", "d"), step("d", "a-join"), step("e", "end")},
		"(b c)":           {decision("a", "${x}", "b", "c"), step("b", "end"), step("c", "end")},
		"(c)":             {decision("a", "${1 gt 2}", "b", "c"), step("b", "end"), step("c", "end")},
		"((b|(d|e)))":     {fork("a", "end", "b", "c"), step("b", "a-join"), fork("c", "a-join", "d", "e"), step("d", "c-join"), step("e", "c-join")},
		"(((b alert)|c))": {fork("a", "end", "b", "c"), action("b", java, "a-join", "alert"), action("c", java, "a-join", "alert"), step("alert", "fail")},
		"(a loop)":        {step("a", "loop"), step("loop", "a")},
	} {
		expect(t, "the tree", tree(plan(t, on(t, "5"), files{"workflow.xml": workflow("", nodes...)}).Together), want)
	}
}

func TestStepsTakeTheWidestBranch(t *testing.T) {
	p := plan(t, on(t, "5"), files{"workflow.xml": workflow("",
		step("a", "which"), decision("which", "${x}", "one", "f"), step("one", "last"),
		fork("f", "last", "b", "c"), step("b", "f-join"), step("c", "f-join"), action("last", java, "end", "alert"), step("alert", "fail"))})
	var steps, guarded []string
	for _, s := range p.Steps {
		steps = append(steps, fmt.Sprint(s.Action.Name, s.After))
	}
	for _, a := range p.Actions {
		if a.Guard == p.Choices[0].Origin {
			guarded = append(guarded, a.Name)
		}
		expect(t, a.Name+" is on an error path", a.OnError, a.Name == "alert")
	}
	expect(t, "steps", fmt.Sprint(steps), "[a[] b[0] c[0] last[1 2]]")
	expect(t, "choice", p.Choices[0].Decision+" "+p.Choices[0].To, "which f")
	expect(t, "guarded", fmt.Sprint(guarded), "[one b c]")
}

func TestHiveRuns(t *testing.T) {
	hive := func(name, ok string) string { return action(name, "<hive/>", ok, "fail") }
	p := plan(t, on(t, "5"), files{"workflow.xml": workflow("", hive("a", "b"), hive("b", "c"), step("c", "d"), hive("d", "end"))})
	if len(p.HiveRuns) != 1 || len(p.HiveRuns[0]) != 2 || p.HiveRuns[0][1].Name != "b" {
		t.Errorf("runs = %v, want a and b", p.HiveRuns)
	}
}

var queueFromVariable = single("", element("java", conf(own+"queue=${q}")))["workflow.xml"]

func TestVariablesInOrderOfPriority(t *testing.T) {
	tree := files{"workflow.xml": strings.Replace(queueFromVariable, "<global>",
		"<parameters><property><name>q</name><value>1</value></property></parameters><global>", 1)}
	var opts oozie.Options
	for i, add := range []func(){
		func() {},
		func() { tree["config-default.xml"] = conf("q=2") },
		func() { tree["job.properties"] = "oozie.coord.application.path=/x\nq=${a.b}\na.b : 3 " },
		func() { opts.Properties = map[string]string{"a.b": "4"} },
		func() { tree["coordinator.xml"] = coordinator(daily, "", "/x", conf("q=${coord:conf('a.b') + 1}")) },
	} {
		if add(); i == 2 {
			tree["coordinator.xml"] = coordinator(daily, "", "/x", "")
		}
		p, err := oozie.Load([]string{write(t, tree)}, opts)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "the winner", p.Apps[0].Plan(on(t, "5"), nil).Actions[0].Launcher.Queue.Value, fmt.Sprint(i+1))
	}
}

func TestSubWorkflows(t *testing.T) {
	for _, c := range []struct{ version, path, rest, want string }{
		{"5", "${wf:appPath()}/child", "<propagate-configuration/>", "parent 512:1"},
		{"4.1", "${wf:appPath()}/child", "<propagate-configuration/>", "default 1536:1+1024:1"},
		{"5", "${nameNode}/user/${wf:user()}/apps/child/workflow.xml", conf("q=passed"), "passed 2048:1"},
		{"5", "hdfs://nn/deployed/main/child", "", "default 2048:1"},
	} {
		p := plan(t, on(t, c.version), files{
			"main/workflow.xml":       workflow(conf(own+"memory.mb=512"), action("a", call(c.path, c.rest), "end", "fail")),
			"main/job.properties":     "oozie.wf.application.path=hdfs://nn/deployed/main\nq=parent",
			"main/child/workflow.xml": queueFromVariable,
		})
		expect(t, c.path, p.Actions[0].ID()+" "+shape(p.Actions[0].Launcher), "a/a "+c.want)
	}
}

func TestPathMappingsAndAmbiguity(t *testing.T) {
	dir := write(t, files{
		"main/workflow.xml":    single("", call("/apps/child", ""))["workflow.xml"],
		"x/child/workflow.xml": queueFromVariable, "y/child/workflow.xml": queueFromVariable,
	})
	expect(t, "two matches", gaps(load(t, dir).Apps[0].Plan(on(t, "5"), nil)), "sub-workflow /apps/child")
	p, err := oozie.Load([]string{dir}, oozie.Options{HDFSPaths: map[string]string{"hdfs://nn/apps": filepath.Join(dir, "y")}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "mapped", p.Apps[0].Plan(on(t, "5"), nil).Actions[0].Origin.File, filepath.Join(dir, "y", "child", "workflow.xml"))
}

func TestRecursionAndMultiplyingForksAreBounded(t *testing.T) {
	expect(t, "recursion", plan(t, on(t, "5"), single("", call("${wf:appPath()}", ""))).Gaps[0].Kind, oozie.GapSubWorkflow)

	tree := files{"w40/workflow.xml": workflow("", step("a", "end"))}
	for i := range 40 {
		next := call(fmt.Sprint("/apps/w", i+1), "")
		tree[fmt.Sprintf("w%d/workflow.xml", i)] = workflow("", fork("a", "end", "b", "c"), action("b", next, "a-join", "fail"), action("c", next, "a-join", "fail"))
	}
	p := plan(t, on(t, "5"), tree)
	if len(p.Actions) != 1 || gaps(p) != "limit sub-workflows" {
		t.Errorf("%d actions of 2^40, with gaps %q; only w40 has one, and it is called once", len(p.Actions), gaps(p))
	}
}

func TestAWorkflowThatOnlyTheDroppedLayoutCalledIsStillAnApp(t *testing.T) {
	to := func(name string) string { return call("/apps/pick", conf("next="+name)) }
	tree := files{
		"top/workflow.xml":  workflow("", action("a", to("first"), "b", "fail"), action("b", to("second"), "c", "fail"), action("c", call("/apps/w0", ""), "end", "fail")),
		"pick/workflow.xml": single("", call("/apps/${next}", ""))["workflow.xml"], "w20/workflow.xml": queueFromVariable,
		"first/workflow.xml": queueFromVariable, "second/workflow.xml": queueFromVariable,
	}
	for i := range 20 {
		next := call(fmt.Sprint("/apps/w", i+1), "")
		tree[fmt.Sprintf("w%d/workflow.xml", i)] = workflow("", action("a", next, "b", "fail"), action("b", next, "end", "fail"))
	}
	tree["top/job.properties"] = "oozie.wf.application.path=/apps/top"
	var apps []string
	for _, app := range load(t, write(t, tree)).Apps {
		apps = append(apps, filepath.Base(filepath.Dir(app.Workflow)))
	}
	expect(t, "apps", fmt.Sprint(apps), "[second top]")
}

func TestBundlesCoordinatorsAndVariants(t *testing.T) {
	entry := func(name, more string) string {
		return fmt.Sprintf(`<coordinator name=%q %s><app-path>/apps/c/coordinator.xml</app-path>%s</coordinator>`, name, more, conf("q="+name))
	}
	p := load(t, write(t, files{
		"bundle.xml":        `<bundle-app xmlns="uri:oozie:bundle:0.2" name="b">` + entry("x", "") + entry("off", `enabled="false"`) + `</bundle-app>`,
		"prod.properties":   "oozie.bundle.application.path=/apps/bundle.xml\nn=3\nuser.name=etl",
		"test.properties":   "oozie.bundle.application.path=/apps/bundle.xml\nn=-1",
		"c/coordinator.xml": coordinator(daily, "<concurrency>${n}</concurrency>", "/apps/w", ""),
		"w/workflow.xml":    queueFromVariable,
	}))
	var got []string
	for _, a := range p.Apps {
		got = append(got, fmt.Sprint(a.Variant, " ", a.User.Value, " ", a.Concurrency.Value, a.Unlimited, " ", a.Plan(on(t, "5"), nil).Actions[0].Launcher.Queue.Value))
	}
	expect(t, "apps", strings.Join(got, "; "), "0 etl 3 false x; 1 oozie -1 true x")
}

func TestDiscovery(t *testing.T) {
	outside := write(t, files{"workflow.xml": queueFromVariable})
	dir := write(t, files{
		"a/nightly.XML": "<!-- <configuration> -->" + queueFromVariable, "b/workflow.xml": "not XML", "build/workflow.xml": queueFromVariable,
		"pom.xml": "<project/>", "target/workflow.xml": queueFromVariable, ".git/workflow.xml": queueFromVariable, "log4j.properties": `a=\u12`,
		"c/workflow.xml": single("", call("${wf:appPath()}/../../"+filepath.Base(outside), ""))["workflow.xml"],
	})
	for link, target := range map[string]string{"loop": dir, "out": outside, "workflow.xml": filepath.Join(outside, "workflow.xml")} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("needs symbolic links")
		}
	}
	p := load(t, dir)
	var got []string
	for _, f := range p.Files {
		got = append(got, filepath.ToSlash(strings.TrimPrefix(f.Path, dir)))
	}
	expect(t, "files", fmt.Sprint(got), "[/a/nightly.XML /b/workflow.xml /build/workflow.xml /c/workflow.xml /workflow.xml]")
	expect(t, "findings", fmt.Sprint(len(p.Findings), p.Findings[0].Severity, " ", p.Findings[1].Severity), "3error warning")
	expect(t, "actions read from outside", len(p.Apps[2].Plan(on(t, "5"), nil).Actions), 0)
	expect(t, "kind", oozie.KindOf(p.Files[0].Path), oozie.Workflow)
}

func TestOneFileComesWithWhatIsBesideIt(t *testing.T) {
	dir := write(t, files{"workflow.xml": "stale", "job.properties": "q=etl", "other.xml": queueFromVariable})
	path := filepath.Join(dir, "workflow.xml")
	p, err := oozie.Load([]string{path}, oozie.Options{Contents: map[string][]byte{path: []byte(queueFromVariable)}})
	if err != nil || len(p.Apps) != 1 || len(p.Files) != 1 {
		t.Fatalf("got %+v, %v; want one app", p, err)
	}
	expect(t, "queue", p.Apps[0].Plan(on(t, "5"), nil).Actions[0].Launcher.Queue.Value, "etl")
}

// Berlin's clocks go forward on 31 March 2030, a Sunday.
func TestNominalTimes(t *testing.T) {
	for _, c := range []struct{ frequency, start, zone, from, want string }{
		{"90", "01-01T00:00", "UTC", "06-01T00:01", "06-01T01:30 06-01T03:00 06-01T04:30"},
		{"${coord:hours(24)}", "03-30T05:00", "Europe/Berlin", "01-01T00:00", "03-30T05:00 03-31T05:00 04-01T05:00"},
		{"${coord:days(1)}", "03-30T05:00", "Europe/Berlin", "01-01T00:00", "03-30T05:00 03-31T04:00 04-01T04:00"},
		{"${coord:months(1)}", "01-31T00:00", "UTC", "01-01T00:00", "01-31T00:00 02-28T00:00 03-31T00:00"},
		{"${coord:endOfDays(1)}", "01-01T10:00", "GMT+08:00", "01-01T00:00", "01-01T16:00 01-02T16:00 01-03T16:00"},
		{"${coord:endOfWeeks(1)}", "03-20T10:00", "UTC", "01-01T00:00", "03-24T00:00 03-31T00:00 04-07T00:00"},
		{"${coord:endOfMonths(2)}", "01-15T10:00", "UTC", "01-01T00:00", "02-01T00:00 04-01T00:00 06-01T00:00"},
		{"30 2 * * MON-FRI", "03-29T02:30", "Asia/Tokyo", "01-01T00:00", "03-29T02:30 04-01T02:30 04-02T02:30"},
		{"0 0 2 * 1", "03-30T00:00", "UTC", "01-01T00:00", "03-31T00:00 04-02T00:00 04-07T00:00"},
		{"0 0 LW * ?", "02-01T00:00", "UTC", "01-01T00:00", "02-28T00:00 03-29T00:00 04-30T00:00"},
		{"0 0 ? * 6#1", "03-01T00:01", "UTC", "01-01T00:00", "04-05T00:00 05-03T00:00 06-07T00:00"},
		{"0 23-1 * * *", "12-31T02:00", "UTC", "01-01T00:00", "12-31T23:00"},
		{"${unknown}", "01-01T00:00", "UTC", "01-01T00:00", ""},
	} {
		attributes := fmt.Sprintf(`frequency=%q start="2030-%sZ" end="2031-01-01T00:00Z" timezone=%q`, c.frequency, c.start, c.zone)
		s := load(t, write(t, files{"coordinator.xml": coordinator(attributes, "<throttle>0</throttle>", "/x", "")})).Apps[0].Schedule
		from, _ := time.Parse("2006-01-02T15:04", "2030-"+c.from)
		var got []string
		for at := range s.Times(from, from.AddDate(5, 0, 0)) {
			if got = append(got, at.Format("01-02T15:04")); len(got) == 3 {
				break
			}
		}
		if !slices.Equal(got, strings.Fields(c.want)) || (s.Err != nil) != (c.want == "") || s.Throttle.Value != 500 {
			t.Errorf("%s: got %v, %v, throttle %d; want %s", c.frequency, got, s.Err, s.Throttle.Value, c.want)
		}
	}
}
