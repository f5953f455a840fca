package sim

import (
	"cmp"
	"context"
)

// pauseBetweenTurns is ample time for the nodes to be rid of killed containers.
const pauseBetweenTurns = 60

// RunInTurns gives each group of applications the idle cluster for some seconds,
// and then kills what is left of it. It returns each group's applications as they
// were at the end of its turn. Their times and indexes count through all turns.
//
// It is for many small questions about a large cluster, for each of which Run
// would set up every node and queue anew. A queue that one turn makes stays.
func (s *Simulator) RunInTurns(ctx context.Context, groups [][]App, seconds int) ([][]AppResult, error) {
	period := seconds + pauseBetweenTurns
	var w Workload
	for turn, group := range groups {
		for _, app := range group {
			app.At, app.After, app.Live = turn*period, nil, nil
			w.Apps = append(w.Apps, app)
		}
	}
	if err := s.runnable(w); err != nil {
		return nil, err
	}
	e := newEngine(s, w, runOptions{})
	defer e.discard()
	results := make([][]AppResult, len(groups))
	for turn := range groups {
		first := len(e.masters)
		e.workload.Until = turn*period + max(seconds, 1)
		_, err := e.play(ctx)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, m := range e.masters[first:] {
			r := m.result()
			if m.waits() {
				r.Wait = m.explainWait()
			}
			results[turn] = append(results[turn], r)
		}
		for _, m := range e.masters[first:] {
			if !m.over() {
				m.kill()
			}
		}
		e.world.Now++
	}
	return results, nil
}
