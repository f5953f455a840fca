package sim

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/yarndoc/yarndoc/cluster"
)

// randomRun draws a small cluster and workload for one of the schedulers.
func randomRun(t *testing.T, kind cluster.SchedulerKind, seed uint64) (*Simulator, Workload) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	const cs = "yarn.scheduler.capacity."
	share := 10 + random.IntN(81)
	options := cluster.Options{}
	options.Hadoop, _ = cluster.ParseHadoop(pick("2.7", "2.10", "3.1", "3.4"))
	for _, kv := range [][2]string{
		{"yarn.resourcemanager.scheduler.class", kind.Class()},
		{"yarn.scheduler.minimum-allocation-mb", pick("512", "1024")},
		{"yarn.resourcemanager.scheduler.monitor.enable", pick("false", "false", "true")},
		{"yarn.scheduler.fair.assignmultiple", pick("false", "true")},
		{cs + "resource-calculator", "org.apache.hadoop.yarn.util.resource." + pick("Default", "Dominant") + "ResourceCalculator"},
		{cs + "maximum-am-resource-percent", pick("0.1", "0.5", "1")},
		{cs + "root.queues", "a,b"},
		{cs + "root.a.capacity", fmt.Sprint(share)},
		{cs + "root.b.capacity", fmt.Sprint(100 - share)},
		{cs + "root.a.user-limit-factor", pick("1", "4")},
		{cs + "root.b.minimum-user-limit-percent", pick("100", "25")},
		{"fair.root.a.weight", pick("1", "3")},
		{"fair.root.a.maxRunningApps", pick("3", "100")},
		{"fair.root.b.maxAMShare", pick("0.3", "0.5", "-1")},
		{"fair.root.b.maxResources", pick("8192 mb, 8 vcores", "65536 mb, 64 vcores")},
	} {
		options.Set = append(options.Set, cluster.Change{Key: kv[0], Value: kv[1]})
	}
	nodes := 1 + random.IntN(6)
	for range nodes {
		size := cluster.Resource{MemoryMB: 2048 * (2 + random.Int64N(6)), VCores: 2 + random.Int64N(8)}
		options.Nodes = append(options.Nodes, cluster.NodeGroup{Count: 1, Size: size})
	}
	c, err := cluster.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(c)
	if err != nil {
		t.Fatal(err)
	}

	size := func() cluster.Resource {
		return cluster.Resource{MemoryMB: 512 * (1 + random.Int64N(7)), VCores: 1 + random.Int64N(2)}
	}
	app := func(name string) App {
		return App{
			Name: name, User: pick("ann", "bob"), Queue: pick("a", "b"), At: random.IntN(40),
			AM: size(), Containers: random.IntN(8), ContainerSize: size(), Duration: random.IntN(30),
		}
	}
	var w Workload
	for i := range 1 + random.IntN(10) {
		a := app(fmt.Sprint("app", i))
		if random.IntN(3) == 0 {
			child := app(fmt.Sprint("child", i))
			a.Child, a.Containers, a.ChildAfter, a.Detach = &child, random.IntN(2), random.IntN(10), random.IntN(4) == 0
		}
		w.Apps = append(w.Apps, a)
	}
	for range random.IntN(3) {
		state := NodeState(pick("unhealthy", "lost", "healthy", "joined"))
		w.Events = append(w.Events, NodeEvent{At: random.IntN(80), Node: 1 + random.IntN(nodes), State: state})
	}
	return s, w
}

// sampled is how many of some seeds are played: all in CI, and else the first few.
func sampled(seeds uint64) uint64 {
	if os.Getenv("CI") == "" {
		return seeds / 10
	}
	return seeds
}

// bothWays plays a workload with every heartbeat, which checks after each second
// that nothing is negative, no node is overfull and usage adds up the tree. The
// usual run, which it returns, must give the same.
func bothWays(t *testing.T, seed uint64, s *Simulator, w Workload) *Result {
	t.Helper()
	full, err := s.run(t.Context(), w, runOptions{everyHeartbeat: true})
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	quick, err := s.Run(t.Context(), w)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	if encoded(t, full) != encoded(t, quick) {
		t.Fatalf("seed %d (-every heartbeat, +skipping):\n%s", seed, cmp.Diff(full, quick))
	}
	return quick
}

func eachRandomRun(t *testing.T, seeds uint64, check func(t *testing.T, seed uint64, s *Simulator, w Workload)) {
	t.Helper()
	for kind := range schedulers {
		t.Run(string(kind), func(t *testing.T) {
			for seed := range sampled(seeds) {
				s, w := randomRun(t, kind, seed)
				check(t, seed, s, w)
			}
		})
	}
}

func TestSkippingHeartbeatsChangesNothing(t *testing.T) {
	eachRandomRun(t, 400, func(t *testing.T, seed uint64, s *Simulator, w Workload) {
		w.Until = 5000
		bothWays(t, seed, s, w)
	})
}

func TestSameInputGivesSameBytes(t *testing.T) {
	eachRandomRun(t, 100, func(t *testing.T, seed uint64, s *Simulator, w Workload) {
		var runs [2]string
		for i := range runs {
			r, err := s.Run(t.Context(), w)
			if err != nil {
				t.Fatal(err)
			}
			runs[i] = encoded(t, r) + encoded(t, r.Findings())
		}
		if runs[0] != runs[1] {
			t.Fatalf("seed %d gave two results", seed)
		}
	})
}

func TestEveryDeadlockIsExplainedAndEveryWitnessReplays(t *testing.T) {
	eachRandomRun(t, 100, func(t *testing.T, seed uint64, s *Simulator, w Workload) {
		witness, err := s.FindDeadlock(t.Context(), w.Apps)
		if err != nil {
			t.Fatal(err)
		}
		if witness == nil {
			return
		}
		again, err := s.Run(t.Context(), witness.Workload)
		if err != nil {
			t.Fatal(err)
		}
		if again.Verdict != Deadlock || len(again.Findings()) == 0 || encoded(t, again) != encoded(t, witness.Result) {
			t.Fatalf("seed %d (-witness, +replay):\n%s", seed, cmp.Diff(witness.Result, again))
		}
	})
}

func encoded(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
