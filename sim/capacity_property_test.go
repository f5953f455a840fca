package sim

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
)

// randomCapacityRun draws a run with the features that only Capacity has.
func randomCapacityRun(t *testing.T, seed uint64) (*Simulator, Workload) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	settings := []string{
		"root.queues=a,top", "root.a.capacity=30", "root.top.capacity=70", "root.top.queues=b,c", "root.top.b.capacity=60", "root.top.c.capacity=40",
		"yarn.cluster.max-application-priority=5", "yarn.node-labels.enabled=true", "maximum-am-resource-percent=" + pick("0.2", "0.6", "1"),
	}
	for queue, percent := range map[string]int{"root": 100, "root.a": 50, "root.top": 50, "root.top.b": 100} {
		settings = append(settings, fmt.Sprint(queue, ".accessible-node-labels.x.capacity=", percent))
	}
	for _, optional := range []string{
		"root.a.user-limit-factor=5", "root.top.b.user-limit-factor=5", "root.top.maximum-capacity=80", "root.a.maximum-capacity=50",
		"root.top.b.minimum-user-limit-percent=25", "root.top.b.user-settings.ann.weight=0.5", "root.a.ordering-policy=fair",
		"root.a.ordering-policy.fair.enable-size-based-weight=true", "root.ordering-policy=priority-utilization", "root.top.priority=1",
		"root.top.max-parallel-apps=3", "user.max-parallel-apps=4", "reservations-continue-look-all-nodes=false",
		"per-node-heartbeat.maximum-offswitch-assignments=3", "yarn.resourcemanager.scheduler.monitor.enable=true",
		"resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
	} {
		if random.IntN(3) == 0 {
			settings = append(settings, optional)
		}
	}
	node := func() cluster.Resource {
		return cluster.Resource{MemoryMB: 4096 + 1000*random.Int64N(8), VCores: 3 + random.Int64N(6)}
	}
	nodes := []cluster.NodeGroup{{Count: 1 + random.IntN(4), Size: node()}, {Count: 1, Size: node()}}
	labelled := random.IntN(2) == 0
	if labelled {
		nodes[1].Label, nodes[1].Shared = "x", random.IntN(2) == 0
	}
	size := func() cluster.Resource {
		return cluster.Resource{MemoryMB: 1024 * (1 + random.Int64N(3)), VCores: 1 + random.Int64N(2)}
	}
	app := func(name string) App {
		a := App{
			Name: name, User: pick("ann", "bob", "cy"), Queue: pick("a", "b", "b", "c"), At: random.IntN(40), Priority: random.IntN(3),
			AM: size(), Containers: random.IntN(8), ContainerSize: size(), Duration: random.IntN(60),
		}
		if labelled && a.Queue != "c" {
			a.Label = pick("", "", "x")
		}
		return a
	}
	var w Workload
	for i := range 1 + random.IntN(8) {
		a := app(fmt.Sprint("app", i))
		if random.IntN(3) == 0 {
			child := app(fmt.Sprint("child", i))
			a.Child, a.Containers, a.ChildAfter = &child, random.IntN(2), random.IntN(10)
		}
		w.Apps = append(w.Apps, a)
	}
	if random.IntN(3) == 0 {
		w.Events = []NodeEvent{{At: random.IntN(80), Node: 1, State: NodeState(pick("unhealthy", "lost", "joined"))}}
	}
	w.Until = 3000
	return capacityOn(t, pick(capacityVersions...), nodes, settings...), w
}

func TestCapacitySkipsOnlyIdleHeartbeatsAndExplainsEveryDeadlock(t *testing.T) {
	for seed := range sampled(300) {
		s, w := randomCapacityRun(t, seed)
		quick := bothWays(t, seed, s, w)
		for _, a := range quick.Apps {
			if quick.Verdict == Deadlock && a.Wait != nil && (a.Wait.Limit == "" || !a.Wait.Never && len(a.Wait.Holders) == 0) {
				t.Errorf("seed %d: nothing explains why %s waits for ever: %+v", seed, a.Name, a.Wait)
			}
		}
	}
}
