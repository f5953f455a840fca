package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/sim"
)

// Two launchers of 2 GB fill a 4 GB cluster before either job can start.
func ExampleSimulator_Run() {
	c, err := cluster.Load(cluster.Options{
		Nodes: []cluster.NodeGroup{{Count: 1, Size: cluster.Resource{MemoryMB: 4096, VCores: 8}}},
		Set:   []cluster.Change{{Key: "yarn.resourcemanager.scheduler.class", Value: cluster.FIFO.Class()}},
	})
	if err != nil {
		log.Fatal(err)
	}
	s, err := sim.New(c)
	if err != nil {
		log.Fatal(err)
	}
	gb := cluster.Resource{MemoryMB: 1024, VCores: 1}
	job := sim.App{Name: "import", AM: gb, Containers: 4, ContainerSize: gb, Duration: 60}
	launcher := sim.App{Name: "launcher", AM: gb.Times(2), Child: &job}

	result, err := s.Run(context.Background(), sim.Workload{Apps: []sim.App{launcher, launcher}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	fmt.Println(result.Findings()[0].Message)
	// Output:
	// deadlock
	// 2 launchers leave no room in the cluster's memory, so their jobs can never start
}
