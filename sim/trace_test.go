package sim_test

import (
	"slices"
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/sim"
)

func traced(t *testing.T, nodeGB int64, w sim.Workload) (*sim.Result, *sim.Trace) {
	t.Helper()
	c, err := cluster.Load(cluster.Options{
		Set:   []cluster.Change{{Key: "yarn.resourcemanager.scheduler.class", Value: cluster.FIFO.Class()}},
		Nodes: []cluster.NodeGroup{{Count: 2, Size: gb.Times(nodeGB)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	s, err := sim.New(c)
	if err != nil {
		t.Fatal(err)
	}
	r, trace, err := s.RunTraced(t.Context(), w, nil)
	if err != nil {
		t.Fatal(err)
	}
	if plain, _ := s.Run(t.Context(), w); plain.Makespan != r.Makespan || r.Verdict != sim.Completes {
		t.Fatalf("traced: %s in %d s; plain: %d s", r.Verdict, r.Makespan, plain.Makespan)
	}
	return r, trace
}

func TestTraceNamesTheLimitAndAddsUp(t *testing.T) {
	// The first fills 4 GB from second 1. It ends at 5001, and its nodes say so at 5002.
	r, trace := traced(t, 2, sim.Workload{Apps: []sim.App{
		{AM: gb, Containers: 3, ContainerSize: gb, Duration: 5000},
		{AM: gb, At: 10, Duration: 100},
	}})
	if w := trace.Waits[1]; len(trace.Waits[0]) != 0 || len(w) != 1 ||
		w[0].From != 10 || w[0].To != 5002 || w[0].Limit != finding.ClusterFull || !w[0].ForAM {
		t.Errorf("waits: %+v", trace.Waits)
	}
	if got, want := r.Apps[0].MemorySeconds, int64(1024*(5002+3*5001)); got != want {
		t.Errorf("%d MB-seconds, want %d", got, want)
	}
	used := trace.Queues[0].Used
	if trace.Step != 8 || len(used) != len(trace.Total) || used[300] != 4096 || used[len(used)-2] != 1024 {
		t.Errorf("step %d, usage %v", trace.Step, used)
	}
}

func TestContainersTakeTheirOwnDurations(t *testing.T) {
	// Of three slots, one is busy from 1 to 101. The other two run the rest meanwhile.
	r, _ := traced(t, 2, sim.Workload{Apps: []sim.App{
		{AM: gb, Containers: 5, ContainerSize: gb, Durations: []int{100, 10, 20, 30, 40}},
	}})
	if got, want := r.Apps[0].MemorySeconds, int64(1024*(102+200+5)); r.Makespan != 101 || got != want {
		t.Errorf("ends at %d with %d MB-seconds, want 101 and %d", r.Makespan, got, want)
	}
}

func TestDynamicAllocationDoublesThenShrinks(t *testing.T) {
	app := sim.App{AM: gb, ContainerSize: gb, Dynamic: &sim.Dynamic{
		Backlog: 1, Idle: 60, Max: 10,
		Stages: []sim.Stage{{Tasks: 10, Durations: []int{100}}, {Tasks: 1, Durations: []int{200}}},
	}}
	r, trace := traced(t, 8, sim.Workload{Apps: []sim.App{app}})
	var executors []int64
	for _, second := range []int{1, 2, 3, 4, 5, 150, 170} {
		executors = append(executors, trace.Queues[0].Used[second]/1024-1)
	}
	if want := []int64{0, 1, 3, 7, 10, 10, 1}; !slices.Equal(executors, want) || r.Makespan != 305 {
		t.Errorf("executors %v and the end at %d, want %v and 305", executors, r.Makespan, want)
	}
	r, _ = traced(t, 8, sim.Workload{Apps: []sim.App{app}, Events: []sim.NodeEvent{{At: 50, Node: 1, State: sim.Lost}}})
	// The AM's node goes, so all ten tasks run again, in two waves on seven executors.
	if r.Makespan < 50+200+200 || r.Makespan > 460 {
		t.Errorf("after losing a node it ends at %d, want a little after 450", r.Makespan)
	}
}
