package sim

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
)

// busyCapacityDay makes 50 leaves under 5 parents, and applications of 100
// containers in mixed sizes that ask for load times the cluster over a period.
func busyCapacityDay(b *testing.B, nodes, apps, period int, load float64, more ...string) (*Simulator, Workload) {
	b.Helper()
	const nodeMB, meanMB, containers = 65536, 2560, 100
	settings := []string{"root.queues=p0,p1,p2,p3,p4", "maximum-applications=1000000", "user-limit-factor=4", "minimum-user-limit-percent=25"}
	var leaves []string
	for p := range 5 {
		settings = append(settings, fmt.Sprintf("root.p%d.capacity=20", p), fmt.Sprintf("root.p%d.queues=q0,q1,q2,q3,q4,q5,q6,q7,q8,q9", p))
		for q := range 10 {
			leaves = append(leaves, fmt.Sprintf("root.p%d.q%d", p, q))
			settings = append(settings, leaves[len(leaves)-1]+".capacity=10")
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	mean := load * float64(nodes) * nodeMB * float64(period) / float64(apps*containers*meanMB)
	w := Workload{Apps: make([]App, apps)}
	for i := range w.Apps {
		w.Apps[i] = App{
			Name: fmt.Sprint("app", i), User: fmt.Sprint("user", random.IntN(40)), Queue: leaves[random.IntN(len(leaves))],
			At: i * period / apps, AM: megabytes(2048), Containers: containers, ContainerSize: megabytes(1024 * (1 + random.Int64N(4))),
			Duration: int(mean * (0.5 + random.Float64())),
		}
	}
	group := []cluster.NodeGroup{{Count: nodes, Size: cluster.Resource{MemoryMB: nodeMB, VCores: 32}}}
	return capacityOn(b, "3.4.1", group, append(settings, more...)...), w
}

func BenchmarkCapacity(b *testing.B) {
	const day = 86400
	everything := []string{
		"resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator", "yarn.resourcemanager.scheduler.monitor.enable=true",
	}
	for _, c := range []struct {
		name                string
		nodes, apps, period int
		load                float64
		more                []string
	}{
		{"hour", 1000, 2000, 3600, 0.85, nil},
		{"hour-overloaded", 1000, 2000, 3600, 2, nil},
		{"hour-user-limited", 1000, 2000, 3600, 0.85, []string{"user-limit-factor=0.1"}},
		{"hour-preempting", 1000, 2000, 3600, 1.2, everything},
		{"tenth", 500, 10_000, day, 0.85, nil},
		{"tenth-overloaded", 500, 10_000, day, 1.1, nil},
		{"day", 5000, 100_000, day, 0.85, nil},
		{"day-overloaded", 5000, 100_000, day, 1.1, nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, w := busyCapacityDay(b, c.nodes, c.apps, c.period, c.load, c.more...)
			b.ReportAllocs()
			for b.Loop() {
				if r, err := s.Run(b.Context(), w); err != nil || r.Verdict != Completes {
					b.Fatal(err, r.Verdict, r.Why)
				}
			}
		})
	}
}
