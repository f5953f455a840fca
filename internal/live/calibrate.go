package live

import (
	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/sim"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// maxKinds bounds the applications whose waits are explained at once.
const maxKinds = 200

// calibrate finds the settings that no reply shows from their effects. It asks
// the simulator what each would do, so the arithmetic stays there.
func (m *Model) calibrate() error {
	var steps []func() error
	switch m.Evidence.Scheduler.Kind {
	case cluster.Capacity:
		steps = append(steps, m.inferAMPercents, m.inferParallelLimits)
	case cluster.Fair:
		steps = append(steps, m.inferAMShares, m.inferUserLimits)
	default:
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// inspect lays the applications out under changed settings. It returns the
// queues by path, and the waits of some applications by id.
func (m *Model) inspect(changes []cluster.Change, explain []*app) (map[string]sim.QueueState, map[string]*sim.Wait, error) {
	s, err := sim.New(m.Cluster.With(changes...))
	if err != nil {
		return nil, nil, err
	}
	v := Variant{Explain: []string{}}
	for _, a := range explain[:min(len(explain), maxKinds)] {
		v.Explain = append(v.Explain, a.ID)
	}
	r, err := s.Inspect(m.Workload(v))
	if err != nil {
		return nil, nil, err
	}
	states, waits := map[string]sim.QueueState{}, map[string]*sim.Wait{}
	for _, q := range r.Queues {
		states[q.Path] = q
	}
	for _, a := range r.Apps {
		if a.Wait != nil {
			waits[a.Name] = a.Wait
		}
	}
	return states, waits, nil
}

func (m *Model) pick(test func(*app) bool) []*app {
	var picked []*app
	for _, a := range m.apps {
		if test(a) {
			picked = append(picked, a)
		}
	}
	return picked
}

// kinds picks the oldest of the applications that a scheduler cannot tell apart.
func (m *Model) kinds(test func(*app) bool) []*app {
	type kind struct {
		queue *yarnclient.Queue
		user  string
		am    cluster.Resource
	}
	seen := map[kind]bool{}
	return m.pick(func(a *app) bool {
		k := kind{a.queue, a.User, a.am}
		if !test(a) || seen[k] {
			return false
		}
		seen[k] = true
		return true
	})
}
