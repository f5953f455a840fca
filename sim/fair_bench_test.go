package sim

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
)

// BenchmarkFair plays 2,000 applications with 200,000 containers on 1,000 nodes.
// At a load of 3 they ask for three times what the cluster has, so most wait.
func BenchmarkFair(b *testing.B) {
	const fs = "yarn.scheduler.fair."
	for _, c := range []struct {
		name, hadoop string
		queues       int
		set          []string
	}{
		{"fair", "3.4", 10, nil},
		{"drf", "3.4", 10, []string{"fair.defaultQueueSchedulingPolicy=drf", fs + "assignmultiple=true"}},
		{"drf-2.7", "2.7", 10, []string{"fair.defaultQueueSchedulingPolicy=drf"}},
		{"limits", "3.4", 10, []string{"fair.root.q0.maxResources=5%", "fair.queueMaxAMShareDefault=0.02", "fair.userMaxAppsDefault=5"}},
		{"queues", "3.4", 500, nil},
		{"preemption", "3.4", 10, []string{fs + "preemption=true", "fair.defaultFairSharePreemptionTimeout=30"}},
		{"preemption-2.7", "2.7", 10, []string{fs + "preemption=true", "fair.defaultFairSharePreemptionTimeout=30"}},
	} {
		for _, load := range []float64{0.9, 3} {
			b.Run(fmt.Sprintf("%s/load=%g", c.name, load), func(b *testing.B) {
				s, w := fairOn(b, c.hadoop, "1000x32768:32", "", c.set...), fairLoad(c.queues, load)
				for b.Loop() {
					if r, err := s.Run(b.Context(), w); err != nil || r.Verdict != Completes {
						b.Fatal(r.Verdict, err)
					}
				}
			})
		}
	}
}

func fairLoad(queues int, load float64) Workload {
	const apps, tasks, meanMB, meanSeconds, clusterMB = 2000, 100, 2560, 300, 1000 * 32768
	random := rand.New(rand.NewPCG(1, 1))
	span := int(apps * tasks * meanMB * meanSeconds / clusterMB / load)
	var w Workload
	for i := range apps {
		w.Apps = append(w.Apps, App{
			Name: fmt.Sprint("app", i), User: fmt.Sprint("user", random.IntN(50)), Queue: fmt.Sprint("q", random.IntN(queues)),
			At: random.IntN(span), AM: megabytes(2048), Containers: 1 + random.IntN(2*tasks), Duration: 1 + random.IntN(2*meanSeconds),
			ContainerSize: cluster.Resource{MemoryMB: 1024 * (1 + random.Int64N(4)), VCores: 1 + random.Int64N(2)},
		})
	}
	return w
}
