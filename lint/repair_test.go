package lint_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/lint"
)

func fix(t *testing.T, o lint.Options) *lint.Repair {
	t.Helper()
	r, err := lint.Fix(t.Context(), o)
	if err == nil {
		err = r.Write()
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFixMendsADeadlockAcrossFilesOnce(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	original := "<!-- 夜間 -->\r\n" + strings.ReplaceAll(fork(4, sqoop()), "\n", "\r\n")
	saved, _ := utf16.NewEncoder().String(original)
	in(t, tightConf.and(files{"app/workflow.xml": saved}))
	if r := fix(t, with(t, tight)); len(r.Changes) != 2 || len(r.Fixed) != 1 {
		t.Fatalf("%d changes for %d fixes; declined: %q", len(r.Changes), len(r.Fixed), r.Declined)
	}
	added := "<configuration><property><name>oozie.launcher.queue</name><value>launchers</value></property></configuration>"
	want, _ := utf16.NewEncoder().String(strings.ReplaceAll(original, "<command>", added+"<command>"))
	if got := read(t, "app/workflow.xml"); got != want {
		t.Errorf("got %q", got)
	}
	none(t, run(t, tight+"--runs 50"), deadlock)
	if again := fix(t, with(t, tight)); len(again.Changes) > 0 {
		t.Errorf("a second run changes %s", again.Changes[0].Path)
	}
}

func TestFixLeavesTheMachinesConfigurationAlone(t *testing.T) {
	in(t, tightConf.and(files{"app/workflow.xml": fork(1, sqoop()), "app/coordinator.xml": coordinator("daily", "hdfs://nn/app", 4)}))
	o := with(t, tight+"app")
	o.FallbackConf = "conf"
	if r := fix(t, o); len(r.Changes) != 1 || read(t, "app/coordinator.xml") != coordinator("daily", "hdfs://nn/app", 3) {
		t.Errorf("changes: %q", r.Changes)
	}
}

func TestFixMakesNoChangeOnAnAssumption(t *testing.T) {
	in(t, tightConf.and(files{"app/workflow.xml": fork(4, shell("oozie.launcher.mapreduce.map.memory.mb=4096"))}))
	if r := fix(t, with(t, "--nodes 5x8g:8")); len(r.Changes) > 0 || !r.After.Fails(finding.Warning) {
		t.Errorf("changes: %q", r.Changes)
	}
}

func TestFixThatWouldBringAnErrorIsDeclined(t *testing.T) {
	const old = "oozie.launcher.mapred.job.queue.name="
	in(t, tightConf.and(files{"app/workflow.xml": fork(1, sqoop(old+"gone"))}))
	if r := fix(t, with(t, tight)); len(r.Changes) > 0 || len(r.Declined) != 1 || !strings.Contains(r.Declined[0], unknownQueue) {
		t.Errorf("%d changes; declined: %q", len(r.Changes), r.Declined)
	}
	write(t, files{"app/workflow.xml": fork(1, sqoop(old+"a")), "conf/capacity-scheduler.xml": site(
		capacity+"root.queues=default,a", capacity+"root.default.capacity=50", capacity+"root.a.capacity=50")})
	if fix(t, with(t, tight)); read(t, "app/workflow.xml") != fork(1, sqoop("oozie.launcher.queue=a")) {
		t.Errorf("got %s", read(t, "app/workflow.xml"))
	}
}

func TestWriteChangesAllFilesOrNone(t *testing.T) {
	for name, spoil := range map[string]func(string) error{
		"changed since": func(path string) error { return os.WriteFile(path, []byte(oneQueue()), 0o644) },
		"read-only":     func(path string) error { return os.Chmod(path, 0o444) },
	} {
		t.Run(name, func(t *testing.T) {
			in(t, files{"a.xml": "old", "b.xml": "old"})
			r := lint.Repair{Changes: []lint.Change{{Path: "a.xml", Old: []byte("old"), New: []byte("new")}, {Path: "b.xml", Old: []byte("old"), New: []byte("new")}}}
			if err := spoil("b.xml"); err != nil {
				t.Fatal(err)
			}
			if err := r.Write(); err == nil || read(t, "a.xml") != "old" {
				t.Errorf("error %v, and a.xml holds %q", err, read(t, "a.xml"))
			}
		})
	}
}
