package fairconf

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
)

// The files are made up. What each release makes of them is read from its source.

func load(tb testing.TB, hadoop, allocations string) (*Config, []finding.Finding) {
	tb.Helper()
	options := cluster.Options{Files: map[string][]byte{"fair-scheduler.xml": []byte("<allocations>" + allocations + "</allocations>")}}
	options.Hadoop, _ = cluster.ParseHadoop(hadoop)
	c, err := cluster.Load(options)
	if err != nil {
		tb.Fatal(err)
	}
	return Load(c)
}

func TestAmounts(t *testing.T) {
	const refused = "refused"
	for text, want := range map[string][3]string{ // on 2.7, 3.1 and 3.4
		"10240 mb, 4 vcores":        {"10240:4", "10240:4", "10240:4"},
		"4 VCores,10240MB":          {"10240:4", "10240:4", "10240:4"},
		"10 gb, 4 vcores":           {refused, refused, refused},
		"10240 mb":                  {refused, refused, refused},
		"1024.5 mb, 4 vcores":       {"5:4", "1024:4", "1024:4"},
		"50%":                       {refused, "5000:50", "5000:50"},
		"50% memory, 25% cpu":       {refused, "5000:25", "5000:25"},
		"memory-mb=10240, vcores=4": {refused, refused, "10240:4"},
		"memory-mb=10240":           {refused, refused, "10240:-1"},
		"memory-mb=10Gi, vcores=4":  {refused, refused, refused},
		"3000000000 mb, 4 vcores":   {refused, refused, refused},
	} {
		for i, hadoop := range []string{"2.7", "3.1", "3.4"} {
			c, problems := load(t, hadoop, `<queue name="q"><maxResources>`+text+`</maxResources></queue>`)
			size := c.Queue("root.q").Max.V.Of(cluster.Resource{MemoryMB: 10000, VCores: 100})
			got := fmt.Sprintf("%d:%d", size.MemoryMB, size.VCores)
			if len(problems) > 0 && problems[0].Severity == finding.Error {
				got = refused
			}
			if got != want[i] {
				t.Errorf("%q on %s: got %s, want %s", text, hadoop, got, want[i])
			}
		}
	}
}

func TestEveryProblemIsReportedAtItsLine(t *testing.T) {
	_, problems := load(t, "3.4", `
		<queue name="a.b"/>
		<queue name="p"><queue name="c"/>
			<maxAMShare>0.2</maxAMShare></queue>
		<queue name="w"><weight>heavy</weight>
			<maxRunningApps/>
			<maxAmShare>0.2</maxAmShare>
			<maxResources>memory-mb=1024</maxResources></queue>
		<queue name="d"><schedulingPolicy>drf</schedulingPolicy></queue>
		<queuePlacementPolicy><rule name="user"/>
			<rule name="default"/></queuePlacementPolicy>`)
	slices.SortFunc(problems, func(a, b finding.Finding) int { return a.Line - b.Line })
	var got []string
	for _, f := range problems {
		got = append(got, fmt.Sprint(f.Line, " ", f.Severity))
	}
	want := []string{"2 error", "4 error", "5 error", "6 error", "7 warning", "8 warning", "9 warning", "11 error"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\n%+v", diff, problems)
	}
}

func TestWhatIsInherited(t *testing.T) {
	c, _ := load(t, "3.4", `<queueMaxAppsDefault>7</queueMaxAppsDefault>
		<queue name="p"><weight>3</weight><maxRunningApps>2</maxRunningApps><fairSharePreemptionTimeout>60</fairSharePreemptionTimeout>
			<allowPreemptionFrom>false</allowPreemptionFrom><maxChildResources>2048 mb, 2 vcores</maxChildResources>
			<queue name="c"><allowPreemptionFrom>true</allowPreemptionFrom></queue></queue>`)
	q := c.Queue("root.p.c")
	if q.Weight.V != 1 || q.MaxApps.V != 7 || c.Root.MaxApps.V != 7 || q.FairShareTimeout.V != 60 || q.Preemptable.V || q.Max.Set {
		t.Errorf("got %+v", q)
	}
	placer := c.NewPlacer()
	if made, _ := placer.Place("p.new", "ann", nil); made.Max.V.Fixed.MemoryMB != 2048 || made.Max.Key != "fair.root.p.maxChildResources" {
		t.Errorf("got %+v", made.Max)
	}
}

func TestPlacement(t *testing.T) {
	const queues = `<queue name="etl"/><queue name="staff" type="parent"/>`
	for _, c := range []struct{ hadoop, rules, requested, user, groups, want string }{
		{"3.4", "", "default", "a.b", "", "root.a_dot_b"},
		{"3.4", "", "typo", "ann", "", "root.typo"},
		{"3.4", "", "staff", "ann", "", ""},
		{"3.4", "", "etl.below", "ann", "", ""},
		{"2.7", "", ".etl", "ann", "", ""},
		{"3.4", `<rule name="specified" create="false"/><rule name="reject"/>`, "root.etl", "ann", "", "root.etl"},
		{"3.4", `<rule name="specified" create="false"/><rule name="reject"/>`, "typo", "ann", "", ""},
		{"2.7", `<rule name="primaryGroup" create="false"/><rule name="default"/>`, "x", "ann", "etl", "root.etl"},
		{"3.3", `<rule name="secondaryGroupExistingQueue"/><rule name="default"/>`, "x", "ann", "guests etl", "root.etl"},
		{"3.3", `<rule name="secondaryGroupExistingQueue"/><rule name="default"/>`, "x", "ann", "etl guests", "root.default"},
		{"3.4", `<rule name="secondaryGroupExistingQueue"/><rule name="default"/>`, "x", "ann", "etl guests", "root.etl"},
		{"3.1", `<rule name="nestedUserQueue"><rule name="primaryGroup"/></rule><rule name="default"/>`, "x", "ann", "staff", "root.staff.ann"},
		{"3.1", `<rule name="nestedUserQueue"><rule name="primaryGroup"/></rule><rule name="default"/>`, "x", "ann", "etl", "root.default"},
	} {
		file := queues
		if c.rules != "" {
			file += "<queuePlacementPolicy>" + c.rules + "</queuePlacementPolicy>"
		}
		conf, problems := load(t, c.hadoop, file)
		placer, got := conf.NewPlacer(), ""
		if q, rejection := placer.Place(c.requested, c.user, strings.Fields(c.groups)); rejection == nil {
			got = q.Path
		}
		if got != c.want || len(problems) > 0 {
			t.Errorf("%+v: got %q, %v", c, got, problems)
		}
	}
}

func TestACLs(t *testing.T) {
	for text, want := range map[string]bool{"ann": true, "bob,ann ": true, " etl": true, "bob *": true, " ann": false, "etl": false, " ": false} {
		if got := hadoopconf.ParseACL(text).Admits("ann", []string{"etl"}); got != want {
			t.Errorf("%q admits ann of etl: %t", text, got)
		}
	}
}

// fixtures/difftest/kept has what real ResourceManagers make of such a file.
func TestATopQueueWithCapitalsIsReported(t *testing.T) {
	c, problems := load(t, "3.4", `<queue name="Root"><queue name="a"><weight>3</weight></queue></queue>`)
	if len(problems) != 1 || problems[0].Severity != finding.Warning || c.Queue("root.Root.a").Weight.V != 1 || len(c.CreationOrder()) != 3 {
		t.Errorf("got %v, and the queues %v", problems, c.CreationOrder())
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(`<queue name="a"><queue name=""><maxResources>50% cpu, 1.5% memory</maxResources></queue></queue>`, "a.b", uint8(0))
	f.Add(`<queue name="root"><pool name="default"><queue name="x"><minResources>vcores=1</minResources></queue></pool></queue>`, "root", uint8(4))
	f.Add(`<queuePlacementPolicy><rule name="nestedUserQueue"><rule name="default" queue="p"/></rule></queuePlacementPolicy>`, "", uint8(5))
	f.Fuzz(func(t *testing.T, allocations, requested string, release uint8) {
		c, _ := load(t, []string{"2.6", "2.7", "2.10", "3.1", "3.3", "3.4"}[release%6], allocations)
		if created, all := len(c.CreationOrder()), len(c.Queues()); created != all {
			t.Errorf("%d of %d queues are created", created, all)
		}
		placer := c.NewPlacer()
		if q, rejection := placer.Place(requested, requested, nil); rejection == nil && !q.Leaf {
			t.Errorf("%q is placed in the parent %s", requested, q.Path)
		}
	})
}
