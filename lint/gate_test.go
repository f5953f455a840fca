package lint_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/testkit/testenv"
	"github.com/yarndoc/yarndoc/lint"
)

const unknownQueue = "unknown-queue"

func inQueue(queue string) string { return sqoop("mapreduce.job.queuename=" + queue) }

// two makes a workflow of two actions, each of which can have a comment before it.
func two(beforeFirst, first, beforeSecond, second string) string {
	return workflow("a", beforeFirst+action("a", first, "b")+beforeSecond+action("b", second, "end"))
}

func TestACommentSilencesOnlyItsOwnPlace(t *testing.T) {
	const comment = "  <!-- yarndoc:ignore unknown-queue it is made at deployment -->\n"
	in(t, tightConf.and(files{"app/workflow.xml": two(comment, inQueue("etl"), "", inQueue("etl"))}))
	if f := only(t, run(t, tight), unknownQueue, finding.Error); !strings.Contains(f.Message, " of b:") || len(f.Related) > 0 {
		t.Errorf("got %+v", f)
	}
	write(t, files{"app/workflow.xml": two(comment, inQueue("etl"), comment, inQueue("etl"))})
	if r := run(t, tight); len(r.Findings) > 0 || r.Silenced != 1 {
		t.Errorf("%d silenced, and:\n%s", r.Silenced, show(r))
	}
	write(t, files{"app/workflow.xml": two(comment, sqoop(), "", inQueue("etl"))})
	r := run(t, tight)
	only(t, r, unknownQueue, finding.Error)
	only(t, r, "unused-suppression", finding.Warning)
}

func TestACommentIsNotStaleForWantOfNodes(t *testing.T) {
	in(t, tightConf.and(files{"app/workflow.xml": "<!-- yarndoc:ignore-file launcher-deadlock a larger cluster is coming -->\n" + fork(4, sqoop())}))
	for _, flags := range []string{tight, ""} {
		if r := run(t, flags); len(r.Findings) > 0 {
			t.Errorf("%q:\n%s", flags, show(r))
		}
	}
}

func TestEnvironments(t *testing.T) {
	in(t, tightConf.and(files{
		"apps/nightly/workflow.xml": fork(4, inQueue("${queue}")),
		"apps/old/workflow.xml":     "<workflow-app",
		".yarndoc.yaml": `version: 1
hadoop: "3.4"
oozie: "5"
conf: conf
variables: {queue: default}
ignore: [apps/old]
environments:
  prod: {nodes: 50x8g:8}
  test: {nodes: 5x8g:8}
`,
	}))
	for _, paths := range []string{"", "apps/nightly"} {
		r := run(t, paths)
		mentions(t, only(t, r, deadlock, finding.Error), "Cluster: test.")
		none(t, r, "malformed-file")
	}
	none(t, run(t, "--env prod"), deadlock)
	none(t, run(t, "--nodes 50x8g:8"), deadlock)
	only(t, run(t, "--env prod -D queue=etl"), unknownQueue, finding.Error)
	if _, err := lint.Run(t.Context(), with(t, "--env prd")); err == nil || !strings.Contains(err.Error(), `"prod"`) {
		t.Errorf("got %v", err)
	}
	t.Chdir("apps/nightly")
	only(t, run(t, ""), deadlock, finding.Error)
}

func TestSeveritiesAndIgnores(t *testing.T) {
	in(t, tightConf.and(files{"a/workflow.xml": fork(1, inQueue("etl")), "b/workflow.xml": fork(1, inQueue("etl"))}))
	write(t, files{".yarndoc.yaml": "version: 1\nseverities: {unknown-queue: warning}\nignore: [{rules: unknown-queue, files: a}]"})
	if f := only(t, run(t, tight), unknownQueue, finding.Warning); f.File != filepath.Join("b", "workflow.xml") || len(f.Related) > 0 {
		t.Errorf("got %+v", f)
	}
}

func TestBaselineSurvivesMovedLinesAndHidesNothingNew(t *testing.T) {
	in(t, tightConf.and(files{"app/workflow.xml": two("", inQueue("etl"), "", sqoop()), "more/workflow.xml": fork(1, inQueue("adhoc"))}))
	const flags = tight + "--conf conf --baseline known.json "
	if _, err := lint.Run(t.Context(), with(t, flags)); err == nil {
		t.Error("a missing baseline should be an error")
	}
	for _, paths := range []string{"", "app"} { // The second must keep the entries of more/.
		o := with(t, flags+paths)
		o.UpdateBaseline = true
		if _, err := lint.Run(t.Context(), o); err != nil {
			t.Fatal(err)
		}
	}
	write(t, files{"app/workflow.xml": two("\n\n<!-- moved -->\n", inQueue("etl"), "", sqoop())})
	if r := run(t, flags); len(r.Findings) > 0 || r.Baselined != 2 {
		t.Errorf("%d in the baseline, and:\n%s", r.Baselined, show(r))
	}
	write(t, files{"app/workflow.xml": two("", sqoop(), "", inQueue("etl"))})
	r := run(t, flags)
	if mentions(t, only(t, r, unknownQueue, finding.Error), " of b:"); r.Mended != 2 { // the launcher and the job of a
		t.Errorf("%d mended", r.Mended)
	}
}

func prefixed(dir string, all files) files {
	out := files{}
	for name, text := range all {
		out[dir+"/"+name] = text
	}
	return out
}

var (
	beforeChange = files{
		"conf/capacity-scheduler.xml": oneQueue(capacity + "maximum-am-resource-percent=0.5"),
		"apps/wide/workflow.xml":      fork(4, sqoop()),
		"apps/lost/workflow.xml":      fork(1, inQueue("etl")),
	}
	theChange = files{
		"conf/capacity-scheduler.xml": tightConf["conf/capacity-scheduler.xml"],
		"apps/lost/workflow.xml":      "\n\n" + fork(1, inQueue("etl")),
	}
)

func wantOnlyTheNewDeadlock(t *testing.T, flags string) {
	t.Helper()
	r := run(t, tight+flags)
	mentions(t, only(t, r, deadlock, finding.Error), "This change brings the deadlock")
	if none(t, r, unknownQueue); r.Unchanged != 1 {
		t.Errorf("%s: %d unchanged", flags, r.Unchanged)
	}
}

func TestBaseFolder(t *testing.T) {
	in(t, prefixed("old", beforeChange).and(prefixed("new", beforeChange.and(theChange))))
	wantOnlyTheNewDeadlock(t, "new --base old")
	wantOnlyTheNewDeadlock(t, "new/apps --conf new/conf --base old")
	wantOnlyTheNewDeadlock(t, "new/apps --conf new/conf --base old/conf")
	t.Chdir("new")
	wantOnlyTheNewDeadlock(t, "apps conf --base ../old")

	// Another wrong name in the same place is a new error.
	write(t, files{"apps/lost/workflow.xml": fork(1, inQueue("elt"))})
	only(t, run(t, tight+"--base ../old"), unknownQueue, finding.Error)
}

func git(t *testing.T, lines ...string) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "git")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, line := range lines {
		args := append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, strings.Fields(line)...)
		if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, out)
		}
	}
}

func TestBaseRevision(t *testing.T) {
	in(t, beforeChange)
	git(t, "init -q", "add .", "commit -qm before")
	write(t, theChange)
	wantOnlyTheNewDeadlock(t, "--base HEAD")
	t.Chdir("apps")
	wantOnlyTheNewDeadlock(t, "--conf ../conf --base HEAD")

	write(t, files{"fresh/workflow.xml": fork(1, inQueue("etl"))})
	only(t, run(t, tight+"fresh --conf ../conf --base HEAD"), unknownQueue, finding.Error)
	for _, base := range []string{"nowhere", "--output=x"} {
		if _, err := lint.Run(t.Context(), lint.Options{Base: base}); err == nil || !strings.Contains(err.Error(), "neither a folder nor a Git revision") {
			t.Errorf("%s: got %v", base, err)
		}
	}
}

func TestBaseHasItsOwnSettings(t *testing.T) {
	settings := "version: 1\nhadoop: '3.4'\noozie: '5'\nconf: conf\nnodes: "
	in(t, tightConf.and(files{"app/workflow.xml": fork(4, sqoop()), ".yarndoc.yaml": settings + "50x8g:8"}))
	git(t, "init -q", "add .", "commit -qm before")
	write(t, files{".yarndoc.yaml": settings + "5x8g:8"})
	only(t, run(t, "--base HEAD"), deadlock, finding.Error)
}

func TestContentsStandInForAFile(t *testing.T) {
	in(t, tightConf.and(files{"app/workflow.xml": fork(1, inQueue("${queue}")), "app/job.properties": "queue=default\noozie.wf.application.path=hdfs://nn/app"}))
	o := with(t, tight+"app/workflow.xml --conf conf")
	o.Only, o.Contents = "app/workflow.xml", map[string][]byte{"app/workflow.xml": []byte(fork(4, inQueue("${queue}")))}
	r, err := lint.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	only(t, r, deadlock, finding.Error)
}

func TestABaselinedMissingFileHidesNoOther(t *testing.T) {
	hive := func(script string) string {
		return `<hive xmlns="uri:oozie:hive-action:0.5">` + servers + "<script>" + script + "</script></hive>"
	}
	all := files{}
	for _, name := range strings.Fields("a b c d e f g h i j k l") {
		all[name+"/workflow.xml"] = fork(1, hive(name+".hql"))
	}
	in(t, all)
	o := with(t, "--baseline known.json")
	o.UpdateBaseline = true
	if _, err := lint.Run(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	write(t, files{"z/workflow.xml": fork(1, hive("z.hql"))})
	if f := only(t, run(t, "--baseline known.json"), "missing-file", finding.Info); f.File != filepath.Join("z", "workflow.xml") {
		t.Errorf("got %+v", f)
	}
}

func TestARunningClusterGivesWhatTheFilesDoNot(t *testing.T) {
	in(t, files{"app/workflow.xml": fork(4, sqoop()), "conf/capacity-scheduler.xml": oneQueue(capacity + "maximum-am-resource-percent=0.5")})
	running := with(t, tight+"--set "+capacity+"root.queues=default --set "+capacity+"root.default.capacity=100 --set "+capacity+"maximum-am-resource-percent=0.2").Cluster
	for paths, fails := range map[string]bool{"app": true, "app conf": false, "app --nodes 50x8g:8": false} {
		o := with(t, paths)
		o.Running = &running
		if r, err := lint.Run(t.Context(), o); err != nil || r.Fails(finding.Error) != fails {
			t.Errorf("%s: %v\n%s", paths, err, show(r))
		}
	}
}

// Clusters share the check of the definitions only where their Oozie servers are alike.
func TestEachOozieServerJudgesTheDefinitions(t *testing.T) {
	const limit = "oozie.service.WorkflowAppService.WorkflowDefinitionMaxLength="
	in(t, files{
		"apps/a/workflow.xml":  fork(2, sqoop()),
		"roomy/oozie-site.xml": site(limit + "100000"), "strict/oozie-site.xml": site(limit + "100"),
		".yarndoc.yaml": "version: 1\nenvironments:\n  a: {conf: roomy}\n  b: {conf: strict}\n  c: {conf: roomy}\n",
	})
	only(t, run(t, ""), "workflow-too-large", finding.Error)
	none(t, run(t, "--env a --env c"), "workflow-too-large")
}
