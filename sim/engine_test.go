package sim

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
)

// The expected times follow from the stepped ResourceManager's second: an AM
// that is placed at t asks at t, has containers from t+1, reports one done at
// t+1+duration, and the node gives it back a second later.

func megabytes(mb int64) cluster.Resource { return cluster.Resource{MemoryMB: mb, VCores: 1} }

// fifoOn is a FIFO cluster with one node of each size.
func fifoOn(t *testing.T, sizes ...int64) *Simulator {
	t.Helper()
	options := cluster.Options{Set: []cluster.Change{{Key: "yarn.resourcemanager.scheduler.class", Value: cluster.FIFO.Class()}}}
	for _, mb := range sizes {
		options.Nodes = append(options.Nodes, cluster.NodeGroup{Count: 1, Size: cluster.Resource{MemoryMB: mb, VCores: 8}})
	}
	c, err := cluster.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func plainApp(name string, containers int) App {
	return App{Name: name, AM: megabytes(1024), Containers: containers, ContainerSize: megabytes(1024), Duration: 10}
}

func launchers(n int, am int64, child App) []App {
	apps := make([]App, n)
	for i := range apps {
		apps[i] = App{Name: "launcher", AM: megabytes(am), Child: &child, ChildAfter: 5}
	}
	return apps
}

func played(t *testing.T, s *Simulator, w Workload, want Verdict) *Result {
	t.Helper()
	r, err := s.run(t.Context(), w, runOptions{everyHeartbeat: true})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != want {
		t.Fatalf("verdict %s, want %s: %+v", r.Verdict, want, r.Apps)
	}
	return r
}

func TestContainersRunInWaves(t *testing.T) {
	// Three fit beside the AM: they run from 1 to 11, and the next two from 12 to 22.
	r := played(t, fifoOn(t, 4096), Workload{Apps: []App{plainApp("a", 5)}}, Completes)
	if a := r.Apps[0]; a.Start != 0 || a.Finish != 22 || a.Granted != 5 || r.Makespan != 22 || r.Used.MemoryMB != 0 {
		t.Errorf("got %+v, makespan %d, used %v", a, r.Makespan, r.Used)
	}
}

func TestAfterWaitsForADetachedChild(t *testing.T) {
	first := launchers(1, 1024, plainApp("job", 1))[0]
	first.Detach = true
	next := plainApp("next", 1)
	next.After, next.Delay = []int{0}, 3
	r := played(t, fifoOn(t, 8192), Workload{Apps: []App{first, next}}, Completes)
	// Ready at 1, the job is submitted at 6, starts at 7 and ends at 18.
	if got := []int{r.Apps[0].Finish, r.Apps[1].Finish, r.Apps[2].Submit}; !slices.Equal(got, []int{6, 18, 21}) {
		t.Errorf("launcher's end, job's end and next submission are %v", got)
	}
}

func TestDeadlockNamesItsCycle(t *testing.T) {
	r := played(t, fifoOn(t, 4096), Workload{Apps: launchers(2, 2048, plainApp("job", 1))}, Deadlock)
	if !slices.Equal(r.Cycle, []int{0, 2}) || r.Apps[2].Wait.Limit != finding.ClusterFull {
		t.Fatalf("cycle %v, wait %+v", r.Cycle, r.Apps[2].Wait)
	}
	found := r.Findings()
	if len(found) != 1 || found[0].Rule != "launcher-deadlock" || !strings.HasPrefix(found[0].Message, "2 launchers") {
		t.Errorf("findings %+v", found)
	}
}

func TestAMsAloneCanFillACluster(t *testing.T) {
	r := played(t, fifoOn(t, 2048), Workload{Apps: []App{plainApp("a", 1), plainApp("b", 1)}}, Deadlock)
	if found := r.Findings(); len(found) != 1 || found[0].Rule != string(finding.ClusterFull) {
		t.Errorf("findings %+v", found)
	}
}

func TestLosingEveryNodeCanNeverBeMet(t *testing.T) {
	w := Workload{Apps: []App{plainApp("a", 1)}, Events: []NodeEvent{{At: 5, Node: 1, State: Unhealthy}}}
	r := played(t, fifoOn(t, 4096), w, Deadlock)
	if found := r.Findings(); len(r.Cycle) != 0 || len(found) != 1 || found[0].Rule != string(finding.NoActiveNodes) {
		t.Errorf("cycle %v, findings %+v", r.Cycle, found)
	}
	// Back at 100, the node takes the second AM at 101, whose task runs from 102.
	w.Events = append(w.Events, NodeEvent{At: 100, Node: 1, State: Healthy})
	if a := played(t, fifoOn(t, 4096), w, Completes).Apps[0]; a.Attempts != 2 || a.Finish != 112 {
		t.Errorf("got %+v", a)
	}
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct {
		am, container int64
		rule          string
	}{
		{8193, 1024, "request-above-maximum-allocation"},
		{1024, 8193, "request-above-maximum-allocation"},
		{4097, 1024, "container-fits-no-node"},
	} {
		app := App{Name: "a", AM: megabytes(tc.am), Containers: 1, ContainerSize: megabytes(tc.container)}
		s := fifoOn(t, 4096)
		if a := played(t, s, Workload{Apps: []App{app}}, Rejected).Apps[0]; a.State != Failed || a.Refusal.Rule != tc.rule {
			t.Errorf("%+v: got %+v", tc, a)
		}
		if g := s.Admit(app); g.Refusal == nil || g.Refusal.Rule != tc.rule || g.OfContainer != (tc.am == 1024) {
			t.Errorf("%+v: admitted as %+v", tc, g)
		}
	}
}

func TestLimitsOnARun(t *testing.T) {
	s, w := fifoOn(t, 4096), Workload{Apps: []App{plainApp("a", 50)}, Until: 30}
	if r := played(t, s, w, Unfinished); r.Makespan != 30 || r.Apps[0].State != Running {
		t.Errorf("got %+v", r)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := s.Run(ctx, w); err != nil || r.Verdict != Unfinished {
		t.Errorf("interrupted: %+v, %v", r, err)
	}
}

func TestInvalidWorkloads(t *testing.T) {
	loop := &App{Name: "loop"}
	loop.Child = loop
	for want, w := range map[string]Workload{
		"not before it": {Apps: []App{{After: []int{0}}}},
		"deep":          {Apps: []App{*loop}},
		"negative":      {Apps: []App{{At: -1}}},
		"names node 2":  {Events: []NodeEvent{{Node: 2, State: Lost}}},
		"unknown state": {Events: []NodeEvent{{Node: 1, State: "gone"}}},
		"awaits entry":  {Apps: []App{{Live: &Live{Awaits: []int{0}}}}},
	} {
		if _, err := fifoOn(t, 4096).Run(t.Context(), w); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLiveStateIsTakenOver(t *testing.T) {
	job := plainApp("job", 1)
	job.Live = &Live{}
	other := App{Name: "other", AM: megabytes(1024), Duration: 60, Live: &Live{AMNode: 1, Held: []Held{{1, megabytes(1024)}}}}
	w := Workload{Apps: []App{{Name: "launcher", AM: megabytes(2048), Live: &Live{AMNode: 1, Awaits: []int{1}}}, job, other}}
	s := fifoOn(t, 4096)
	now, err := s.Inspect(w)
	if err != nil {
		t.Fatal(err)
	}
	if wait := now.Apps[1].Wait; wait.Limit != finding.ClusterFull || !slices.Equal(wait.Holders, []int{0, 2}) {
		t.Errorf("the job waits for %+v", wait)
	}
	// The other application's task runs from 1 to 61, and its room is free at 62.
	if r := played(t, s, w, Completes); r.Apps[1].Start != 62 || r.Apps[0].Finish != 74 {
		t.Errorf("got %+v", r.Apps)
	}
	w.Apps[2].Live.Awaits = []int{1}
	w.Apps[0].Live.Awaits = nil
	w.Apps[0].AM, w.Apps[0].Duration = megabytes(1024), 60
	w.Apps[2].AM, w.Apps[2].Live.Held = megabytes(2048), []Held{{1, megabytes(1024)}}
	// Now the job's AM gets the only room that ever comes free, and its task none.
	if r := played(t, s, w, Deadlock); !slices.Equal(r.Cycle, []int{2, 1}) {
		t.Errorf("cycle %v", r.Cycle)
	}
}

func TestSearchFindsWhatOneOrderMisses(t *testing.T) {
	s := fifoOn(t, 4096)
	apps := launchers(2, 2048, plainApp("job", 1))
	apps[1].At = 1000
	played(t, s, Workload{Apps: apps}, Completes)
	w, err := s.FindDeadlock(t.Context(), apps)
	if err != nil || w == nil {
		t.Fatalf("got %v, %v", w, err)
	}
	played(t, s, w.Workload, Deadlock)
	if w, err = s.FindDeadlock(t.Context(), apps[:1]); err != nil || w != nil {
		t.Errorf("one launcher, its job's AM and a task fit in 4096 MB, yet got %v, %v", w, err)
	}
}

func TestSearchTriesFewerLaunchers(t *testing.T) {
	// In 14336 MB, three launchers of 3072 and one job's AM of 4096 leave room
	// for a task. Two launchers and both their jobs' AMs leave none.
	job := plainApp("job", 1)
	job.AM = megabytes(4096)
	s := fifoOn(t, 14336)
	w, err := s.FindDeadlock(t.Context(), launchers(3, 3072, job))
	if err != nil || w == nil {
		t.Fatalf("got %v, %v", w, err)
	}
	played(t, s, w.Workload, Deadlock)
}

func TestImpossibleInputIsAnError(t *testing.T) {
	s := fifoOn(t, 8192)
	awaiting := func(entry int) App { return App{AM: megabytes(1024), Live: &Live{AMNode: 1, Awaits: []int{entry}}} }
	for says, apps := range map[string][]App{
		"await each other": {awaiting(1), awaiting(0)},
		"both Dynamic":     {{Dynamic: &Dynamic{}, MapReduce: &MapReduce{Maps: Tasks{Count: -1}}}},
	} {
		if _, err := s.Run(t.Context(), Workload{Apps: apps}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	for _, count := range []int{-1, cluster.MaxNodes + 1} {
		if _, err := New(s.cluster.WithNodes([]cluster.NodeGroup{{Count: count}})); err == nil {
			t.Errorf("%d nodes were taken", count)
		}
	}
}
