package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/sim"
)

var gb = cluster.Resource{MemoryMB: 1024, VCores: 1}

// oneNode is Hadoop 3.4 on a node of 8 GB, with one queue whose AMs may take half.
func oneNode() *sim.Simulator {
	c, err := cluster.Load(cluster.Options{
		Hadoop: cluster.Version{Major: 3, Minor: 4},
		Nodes:  []cluster.NodeGroup{{Count: 1, Size: gb.Times(8)}},
		Set:    []cluster.Change{{Key: "yarn.scheduler.capacity.maximum-am-resource-percent", Value: "0.5"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	s, err := sim.New(c)
	if err != nil {
		log.Fatal(err)
	}
	return s
}

// Two launchers of 2 GB take the whole AM share before either job can start.
func Example() {
	c, err := cluster.Load(cluster.Options{
		Nodes: []cluster.NodeGroup{{Count: 1, Size: gb.Times(8)}},
		Set:   []cluster.Change{{Key: "yarn.scheduler.capacity.maximum-am-resource-percent", Value: "0.5"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	s, err := sim.New(c)
	if err != nil {
		log.Fatal(err)
	}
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
	// 2 launchers leave no room in root.default's AM share, so their jobs can never start
}

// The node takes one container a second, so the third starts at 3.
func ExampleSimulator_Run() {
	app := sim.App{Name: "report", AM: gb, Containers: 3, ContainerSize: gb, Duration: 60}
	result, err := oneNode().Run(context.Background(), sim.Workload{Apps: []sim.App{app}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, result.Apps[0].Queue, result.Apps[0].Finish)
	// Output: completes root.default 63
}

// The second AM waits for the AM share until the first has ended.
func ExampleSimulator_RunTraced() {
	app := sim.App{AM: gb.Times(3), Duration: 100}
	_, trace, err := oneNode().RunTraced(context.Background(), sim.Workload{Apps: []sim.App{app, app}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	wait := trace.Waits[1][0]
	fmt.Println(wait.From, "to", wait.To, wait.Limit)
	// Output: 0 to 102 am-limit
}

func ExampleSimulator_Admit() {
	s := oneNode()
	grant := s.Admit(sim.App{AM: cluster.Resource{MemoryMB: 1536, VCores: 1}})
	fmt.Println(grant.Queue, grant.AM)
	fmt.Println(s.Admit(sim.App{Queue: "etl", AM: gb}).Refusal.Rule)
	// Output:
	// root.default 2048 MB, 1 vcore
	// unknown-queue
}

// An hour apart the two complete. The search finds that they need not.
func ExampleSimulator_FindDeadlock() {
	job := sim.App{Name: "import", AM: gb, Duration: 60}
	witness, err := oneNode().FindDeadlock(context.Background(), []sim.App{
		{Name: "early", AM: gb.Times(2), Child: &job},
		{Name: "late", AM: gb.Times(2), Child: &job, At: 3600},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(witness.Result.Findings()[0].Rule)
	// Output: launcher-deadlock
}

func ExampleSimulator_Inspect() {
	result, err := oneNode().Inspect(sim.Workload{Apps: []sim.App{
		{Name: "running", AM: gb.Times(4), Live: &sim.Live{AMNode: 1}},
		{Name: "accepted", AM: gb, Live: &sim.Live{}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	wait := result.Apps[1].Wait
	fmt.Println(wait.Name, "is held by", result.Apps[wait.Holders[0]].Name)
	// Output: root.default's AM share is held by running
}
